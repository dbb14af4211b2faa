// Package gotrace reads and writes Go execution traces, in every format from Go 1.5 to 1.26.
//
// [Open] reads a file as ordered events, or as spans of time:
//
//	file, err := gotrace.Open("trace.out", nil)
//	if err != nil {
//		return err
//	}
//	defer file.Close()
//	for event, err := range file.Events() {
//		if err != nil {
//			return err
//		}
//		fmt.Println(event)
//	}
//
// A [Writer] turns events back into a trace, and [Convert] and [Repair] do both in one call. [Generate] and [Mutate]
// make traces for testing a consumer.
//
// Inside a running program, [StartRecorder] keeps the last seconds of its trace and hands them over when a rule
// fires. [NewDecoder] and [NewReader] make writers for runtime/trace.Start that call a function with each event.
//
// The package carries its C library, and needs only cgo. Without cgo it compiles, and whatever would start work
// fails with [ErrUnsupported].
package gotrace
