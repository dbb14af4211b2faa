// Measures reading through the Go package:
//
//	go test -bench . -args TRACE...
package bench

import (
	"flag"
	"path/filepath"
	"runtime"
	"testing"

	"gotrace"
)

// measure runs a loop over each trace, and reports what one of its turns costs.
func measure(b *testing.B, unit string, loop func(*testing.B, *gotrace.File) (turns int)) {
	if flag.NArg() == 0 {
		b.Fatal("name some traces after -args")
	}
	for _, path := range flag.Args() {
		b.Run(filepath.Base(path), func(b *testing.B) {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			turns := 0
			for range b.N {
				file, err := gotrace.Open(path, nil)
				if err != nil {
					b.Fatal(err)
				}
				turns += loop(b, file)
				file.Close()
			}
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(b.Elapsed())/float64(turns), "ns/"+unit)
			b.ReportMetric(float64(after.Mallocs-before.Mallocs)/float64(turns), "allocs/"+unit)
		})
	}
}

func BenchmarkEvents(b *testing.B) {
	measure(b, "event", func(b *testing.B, file *gotrace.File) (events int) {
		var latest uint64
		for event, err := range file.Events() {
			if err != nil || event.Time() < latest {
				b.Fatal(event, err)
			}
			latest = event.Time()
			events++
		}
		return events
	})
}

func BenchmarkSpans(b *testing.B) {
	measure(b, "span", func(b *testing.B, file *gotrace.File) (spans int) {
		for _, err := range file.Spans(0) {
			if err != nil {
				b.Fatal(err)
			}
			spans++
		}
		return spans
	})
}
