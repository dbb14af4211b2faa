// Package gotrace reads the execution trace of a running program from inside that program.
//
// [StartRecorder] runs a recorder, which keeps the last seconds of the trace and hands them over when a rule fires:
//
//	recorder, err := gotrace.StartRecorder(gotrace.RecorderOptions{
//		Rules: []string{"region:checkout>200ms", "goroutines>+25%,min=1000"},
//		OnSnapshot: func(s *gotrace.Snapshot) error {
//			_, err := s.Save("traces")
//			return err
//		},
//	})
//
// [NewDecoder] and [NewReader] make writers for runtime/trace.Start that call a function with each event.
//
// The package needs cgo, and the gotrace library where pkg-config finds it.
package gotrace

// #cgo pkg-config: gotrace
import "C"
