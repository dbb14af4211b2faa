// A program written against the Go package of release 1.0.0, which uses every exported name. Its argument is the
// path of testdata/. What it expects of those traces is what Go's own reader finds in them.
package main

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"runtime/trace"
	"strings"
	"time"

	"gotrace"
)

// The exact signatures, which a call alone would not hold: a program may keep a function in a variable.
var (
	_ func(func(*gotrace.Event), *gotrace.DecoderOptions) *gotrace.Stream = gotrace.NewDecoder
	_ func(func(*gotrace.Event), *gotrace.ReaderOptions) *gotrace.Stream  = gotrace.NewReader
	_ func(gotrace.RecorderOptions) (*gotrace.Recorder, error)            = gotrace.StartRecorder

	_ io.WriteCloser = (*gotrace.Stream)(nil)
	_ io.WriterTo    = (*gotrace.Snapshot)(nil)
	_ interface {
		SetRules(...string) error
		Request(string)
		Stats() gotrace.RecorderStats
		Stop() error
	} = (*gotrace.Recorder)(nil)
)

// want fails unless the two are equal, and does not compile unless they are of one type.
func want[T comparable](what string, got, wanted T) {
	if got != wanted {
		log.Fatalf("%s: got %v, want %v", what, got, wanted)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func load(name string) []byte {
	return must(os.ReadFile(filepath.Join(os.Args[1], name)))
}

func feed(stream *gotrace.Stream, data []byte) error {
	_, _ = stream.Write(data) // Close repeats the failure.
	return stream.Close()
}

func ignore(*gotrace.Event) {}

func checkConstants() {
	for constant, number := range types {
		want(constant.String(), uint16(constant), number)
	}
	for constant, number := range fields {
		want("a field", uint16(constant), number)
	}
	want("a type's name", gotrace.EvGoBlock.String(), "GoBlock")
	want("None", gotrace.None, uint64(1<<64-1))
	want("the modes", [...]gotrace.Mode{gotrace.ModeLenient, gotrace.ModeStrict, gotrace.ModeSalvage},
		[...]gotrace.Mode{0, 1, 2})
}

func checkDecoder() {
	records := 0
	stream := gotrace.NewDecoder(func(e *gotrace.Event) {
		if records++; records == 1 {
			want("the first record", e.Type(), gotrace.EvEventBatch)
			want("its offset", e.Offset(), uint64(16))
			want("its ticks", e.Ticks(), uint64(15086917792))
			want("its thread", e.Thread(), gotrace.None)
		}
	}, &gotrace.DecoderOptions{MaxRecordSize: uint64(1 << 16)})
	want("decoding", feed(stream, load("planted/mutex-refreshCache-1.26.trace")), nil)
	want("records", records, 429)
}

func checkReader() {
	tasks := 0
	stream := gotrace.NewReader(func(e *gotrace.Event) {
		if e.Type() != gotrace.EvUserTaskBegin {
			return
		}
		if tasks++; tasks > 1 {
			return
		}
		task, _ := e.Number(gotrace.FieldTask)
		name, _ := e.Text(gotrace.FieldName)
		stack, found := e.Stack(gotrace.FieldStack)
		want("the task", task, uint64(1))
		want("its name", string(name), "request")
		want("its time", e.Time(), uint64(965562810048))
		want("its context", [...]uint64{e.Thread(), e.Proc(), e.Goroutine()}, [...]uint64{2715, 0, 1})
		want("its description", strings.Contains(e.String(), "request"), true)
		want("its stack", found && len(stack) == 1, true)
		var frame *gotrace.Frame = &stack[0]
		want("the function", string(frame.Function()), "main.main")
		want("the file", string(frame.File()), "planted/main.go")
		want("the line and address", [...]uint64{frame.Line(), frame.PC()}, [...]uint64{182, 4945774})
	}, &gotrace.ReaderOptions{Mode: gotrace.ModeStrict, MaxMemory: uint64(1 << 30), MaxRecordSize: uint64(1 << 16)})
	want("reading", feed(stream, load("planted/mutex-refreshCache-1.26.trace")), nil)
	want("tasks", tasks, 40)
	want("warnings", len(stream.Warnings()), 0)

	stream = gotrace.NewReader(ignore, nil)
	want("reading crossed regions", feed(stream, load("damaged/regions-crossed-1.26.trace")), nil)
	var warning gotrace.Warning = stream.Warnings()[0]
	want("their warning", warning.Count > uint64(0) && warning.Offset > uint64(16) && warning.Message != "", true)
}

func checkErrors() {
	tour := load("go1.26/tour.trace")
	read := func(options gotrace.ReaderOptions, data []byte) error {
		return feed(gotrace.NewReader(ignore, &options), data)
	}
	for kind, err := range map[error]error{
		gotrace.ErrTruncated:   read(gotrace.ReaderOptions{}, tour[:1000]),
		gotrace.ErrCorrupt:     read(gotrace.ReaderOptions{}, load("damaged/stray-text-1.26.trace")),
		gotrace.ErrUnsupported: read(gotrace.ReaderOptions{}, []byte("go 1.99 trace\x00\x00\x00")),
		gotrace.ErrNotATrace:   read(gotrace.ReaderOptions{}, load("not-traces/error-text.out")),
		gotrace.ErrLimit:       read(gotrace.ReaderOptions{MaxMemory: 1}, tour),
		gotrace.ErrMisuse:      read(gotrace.ReaderOptions{MaxRecordSize: 1}, tour),
		gotrace.ErrPanic:       feed(gotrace.NewDecoder(func(*gotrace.Event) { panic("on purpose") }, nil), tour),
		gotrace.ErrNoMemory:    &gotrace.Error{Kind: gotrace.ErrNoMemory, Offset: uint64(16), Message: "made up"},
	} {
		var detail *gotrace.Error
		want(kind.Error(), errors.Is(err, kind) && errors.As(err, &detail), true)
		want("its kind", detail.Kind == kind && detail.Unwrap() == kind, true)
		want("its message", strings.Contains(detail.Error(), detail.Message), true)
	}
}

func checkSnapshot(s *gotrace.Snapshot, folder string, start time.Time) {
	var written bytes.Buffer
	want("the snapshot's size", must(s.WriteTo(&written)), s.Size)
	want("its file", bytes.Equal(must(os.ReadFile(must(s.Save(folder)))), written.Bytes()), true)
	var first, last uint64
	generations := 0
	stream := gotrace.NewReader(func(e *gotrace.Event) {
		if last = e.Time(); first == 0 {
			first = last
		}
		if e.Type() == gotrace.EvEndOfGeneration {
			generations++
		}
	}, &gotrace.ReaderOptions{Mode: gotrace.ModeStrict})
	want("reading it", feed(stream, written.Bytes()), nil)
	want("its generations", s.Generations, generations)
	want("its start", s.StartTime, first)
	want("its duration", s.Duration, time.Duration(last-first))
	for _, r := range s.Reports {
		want("a report's time", first <= r.Time && r.Time <= last, true)
		want("its wall time", r.WallTime.IsZero() || r.WallTime.Sub(start).Abs() < time.Hour, true)
	}
}

func checkRecorder() {
	folder := must(os.MkdirTemp("", "promise"))
	defer os.RemoveAll(folder)
	start, logs, snapshots := time.Now(), 0, uint64(0)
	reports := map[string]gotrace.Report{}
	recorder := must(gotrace.StartRecorder(gotrace.RecorderOptions{
		Rules:   []string{"log:order~late"},
		MaxSize: int64(1 << 24),
		MaxAge:  time.Hour,
		After:   time.Millisecond,
		OnSnapshot: func(s *gotrace.Snapshot) error {
			checkSnapshot(s, folder, start)
			snapshots++
			for _, report := range s.Reports {
				reports[report.Rule] = report
			}
			return nil
		},
		OnEvent: func(e *gotrace.Event) bool {
			if key, _ := e.Text(gotrace.FieldKey); string(key) == "order" {
				logs++
			}
			return false
		},
		OnError: func(err error) { log.Fatal(err) },
	}))
	want("a wrong rule", errors.Is(recorder.SetRules("no-such-metric>1"), gotrace.ErrMisuse), true)
	trace.Log(context.Background(), "order", "too late")
	recorder.Request("by hand")
	want("stopping", recorder.Stop(), nil)

	r := reports["log:order~late"]
	want("the report", [...]string{r.Unit, r.Subject}, [...]string{"count", "too late"})
	want("its figures", [...]float64{r.Reading, r.Average, r.Threshold}, [...]float64{1, 0, 0})
	want("its goroutine", r.Goroutine, uint64(1))
	want("its end", r.Open, false)
	want("the request", reports["request"].Subject, "by hand")
	want("logs", logs, 1)
	stats := recorder.Stats()
	want("the counts", [...]uint64{stats.Snapshots, stats.Dropped}, [...]uint64{snapshots, 0})
	want("the other counts", stats.Generations > uint64(0) && stats.Memory < uint64(1<<30), true)
}

func main() {
	checkConstants()
	checkDecoder()
	checkReader()
	checkErrors()
	checkRecorder()
}
