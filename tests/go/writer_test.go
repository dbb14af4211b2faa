package tests

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"gotrace"
)

var releases = []int{5, 7, 8, 9, 10, 11, 19, 21, 22, 23, 25, 26}

var strict = &gotrace.ReaderOptions{Mode: gotrace.ModeStrict}

type emitter func(gotrace.Type, gotrace.Fields)

func newWriter(t *testing.T, to io.Writer, release int) *gotrace.Writer {
	t.Helper()
	w, err := gotrace.NewWriter(to, &gotrace.WriterOptions{Version: release})
	must(t, err)
	return w
}

// story returns a trace in which goroutine 1 runs on thread 7, and does a thing every microsecond.
func story(t *testing.T, release int, tell func(emitter)) []byte {
	var trace bytes.Buffer
	w, now := newWriter(t, &trace, release), uint64(0)
	write := func(kind gotrace.Type, fields gotrace.Fields) {
		now += 1000
		e, err := gotrace.NewEvent(kind, now, 7, fields)
		must(t, err)
		must(t, w.Write(e))
	}
	write(gotrace.EvProcStatus, gotrace.Fields{gotrace.FieldProc: 0, gotrace.FieldStatus: gotrace.ProcRunning})
	write(gotrace.EvGoStatus, gotrace.Fields{
		gotrace.FieldTarget: 1, gotrace.FieldThread: 7, gotrace.FieldStatus: gotrace.GoroutineRunning})
	tell(write)
	must(t, w.Close())
	return trace.Bytes()
}

func TestWriterTakesBuiltEvents(t *testing.T) {
	stack := []gotrace.Frame{gotrace.NewFrame(0x10, "main.inner", "a.go", 3), gotrace.NewFrame(0x20, "main.main", "b.go", 9)}
	for _, release := range []int{21, 26} {
		trace := story(t, release, func(write emitter) {
			write(gotrace.EvUserLog, gotrace.Fields{
				gotrace.FieldKey: "key", gotrace.FieldValue: []byte("a\x00b"), gotrace.FieldStack: stack})
			write(gotrace.EvCPUSample, gotrace.Fields{
				gotrace.FieldProc: 0, gotrace.FieldTarget: uint8(1), gotrace.FieldStack: stack[1:]})
			write(gotrace.EvGoBlock, gotrace.Fields{gotrace.FieldReason: "chan send"})
		})
		var got []string
		options := &gotrace.ReaderOptions{
			Mode: gotrace.ModeStrict, Types: gotrace.TypesOf(gotrace.EvUserLog, gotrace.EvCPUSample, gotrace.EvGoBlock)}
		must(t, each(open(t, bytes.NewReader(trace), options).Events(), func(e *gotrace.Event) {
			texts := textOf(e, gotrace.FieldKey) + textOf(e, gotrace.FieldValue) + textOf(e, gotrace.FieldReason)
			got = append(got, fmt.Sprint(e.Type(), e.Goroutine(), " ", texts, describeWhole(e)[len(e.String()):]))
		}))
		same(t, fmt.Sprint(release), got, []string{
			"UserLog 1 keya\x00b 16 main.inner a.go:3 32 main.main b.go:9",
			"CPUSample 1  32 main.main b.go:9",
			"GoBlock 1 chan send",
		})
	}
}

func TestWriterRefusesWhatMakesNoSense(t *testing.T) {
	for _, fields := range []gotrace.Fields{
		{gotrace.FieldReason: "absent"}, {gotrace.FieldTask: "text"}, {gotrace.FieldTask: -1}, {gotrace.FieldTask: 1.5},
		{gotrace.FieldKey: 3}, {gotrace.FieldStack: "text"}, {gotrace.FieldTask: nil}, {999: 1},
	} {
		_, err := gotrace.NewEvent(gotrace.EvUserLog, 0, 0, fields)
		failsWith(t, err, gotrace.ErrMisuse)
	}
	for _, kind := range []gotrace.Type{0, gotrace.EvString, gotrace.EvGoSysBlock, 60000} {
		_, err := gotrace.NewEvent(kind, 0, 0, nil)
		failsWith(t, err, gotrace.ErrMisuse)
	}
	for _, release := range []int{-1, 4, 121} {
		_, err := gotrace.NewWriter(io.Discard, &gotrace.WriterOptions{Version: release})
		failsWith(t, err, gotrace.ErrUnsupported)
	}
	w := newWriter(t, io.Discard, 0)
	start, err := gotrace.NewEvent(gotrace.EvGoStart, 1, 1, gotrace.Fields{gotrace.FieldTarget: 5})
	must(t, err)
	for _, e := range []*gotrace.Event{start, nil, new(gotrace.Event)} {
		failsWith(t, w.Write(e), gotrace.ErrMisuse)
	}
	must(t, w.Close())
	must(t, w.Close())
	failsWith(t, w.Write(start), gotrace.ErrMisuse)
	failsWith(t, new(gotrace.Writer).Skip(start), gotrace.ErrMisuse)
}

func TestWriterChangesTextsAndStacks(t *testing.T) {
	for _, release := range []int{21, 26} {
		var trace bytes.Buffer
		w, logs := newWriter(t, &trace, release), 0
		must(t, each(openTestdata(t, "go1.26/tour.trace", nil).Events(), func(e *gotrace.Event) {
			if e.SetText(gotrace.FieldValue, strings.Repeat("x", logs%50)) == nil {
				must(t, e.SetStack(gotrace.FieldStack, []gotrace.Frame{gotrace.NewFrame(uint64(logs+1), "f", "f.go", uint64(logs))}))
				must(t, e.SetNumber(gotrace.FieldTask, 0))
				logs++
				runtime.GC()
			}
			must(t, w.Write(e))
		}))
		must(t, w.Close())
		seen := 0
		must(t, each(open(t, &trace, strict).Events(), func(e *gotrace.Event) {
			if e.Type() != gotrace.EvUserLog {
				return
			}
			frames, _ := e.Stack(gotrace.FieldStack)
			task, _ := e.Number(gotrace.FieldTask)
			if textOf(e, gotrace.FieldValue) != strings.Repeat("x", seen%50) || task != 0 ||
				len(frames) != 1 || frames[0].Line() != uint64(seen) {
				t.Errorf("log %d is %s", seen, describeWhole(e))
			}
			seen++
		}))
		if seen != logs || logs == 0 {
			t.Errorf("%d of %d logs", seen, logs)
		}
	}
}

func TestWriterMovesSamples(t *testing.T) {
	var trace bytes.Buffer
	var got, want []string
	w := newWriter(t, &trace, 0)
	must(t, each(openTestdata(t, "go1.26/tour.trace", nil).Events(), func(e *gotrace.Event) {
		if e.SetTime(e.Time() + 1e9); e.Type() == gotrace.EvCPUSample {
			e.SetThread(77)
			must(t, e.SetNumber(gotrace.FieldTarget, 1))
			want = append(want, fmt.Sprint(e.Time()/1000, 77, 1, e.Fields()[gotrace.FieldStack]))
		}
		must(t, w.Write(e))
	}))
	must(t, w.Close())
	must(t, each(open(t, &trace, strict).Events(), func(e *gotrace.Event) {
		if f := e.Fields(); e.Type() == gotrace.EvCPUSample {
			got = append(got, fmt.Sprint(e.Time()/1000, f[gotrace.FieldThread], f[gotrace.FieldTarget], f[gotrace.FieldStack]))
		}
	}))
	same(t, "samples", got, want)
}

func TestWriterStartsInTheMiddle(t *testing.T) {
	all := marks(t, openTestdata(t, "go1.26/busy.trace", nil))
	middle := all[len(all)/2].time
	var trace bytes.Buffer
	w, blocks := newWriter(t, &trace, 0), 0
	must(t, each(openTestdata(t, "go1.26/busy.trace", nil).Events(), func(e *gotrace.Event) {
		if e.Time() < middle {
			must(t, w.Skip(e))
		} else if must(t, w.Write(e)); e.Type() == gotrace.EvGoBlock {
			blocks++
		}
	}))
	must(t, w.Close())
	options := &gotrace.ReaderOptions{Mode: gotrace.ModeStrict, Types: gotrace.TypesOf(gotrace.EvGoBlock)}
	if got := marks(t, open(t, &trace, options)); len(got) != blocks || got[0].time < middle {
		t.Errorf("%d blocks, not %d", len(got), blocks)
	}
}

type failingWriter struct{ fail func() (int, error) }

func (w failingWriter) Write([]byte) (int, error) { return w.fail() }

func TestWriterPassesOnFailuresOfItsOutput(t *testing.T) {
	for want, fail := range map[error]func() (int, error){
		os.ErrPermission: func() (int, error) { return 0, os.ErrPermission },
		io.ErrShortWrite: func() (int, error) { return 0, nil },
		gotrace.ErrPanic: func() (int, error) { panic("oops") },
	} {
		_, err := gotrace.Repair(failingWriter{fail}, pipe(testdata(t, "go1.26/tour.trace")), nil)
		failsWith(t, err, want)
		w := newWriter(t, failingWriter{fail}, 0)
		failsWith(t, w.Close(), want)
		failsWith(t, w.Close(), want)
	}
}

// The command has another hash, so this also shows that no output depends on that.
func TestWriterGivesTheBytesOfTheCommand(t *testing.T) {
	for _, name := range []string{"go1.5/tour.trace", "go1.26/generations.trace"} {
		data := testdata(t, name)
		for _, release := range releases {
			want := command(t, data, "convert", "-", "--to", fmt.Sprint("1.", release), "-o", "-")
			var converted, copied bytes.Buffer
			_, err := gotrace.Convert(&converted, pipe(gzipped(t, data)), &gotrace.ConvertOptions{Version: release})
			must(t, err)
			same(t, fmt.Sprint(name, " to ", release), converted.Bytes(), want)
			w := newWriter(t, &copied, release)
			must(t, each(open(t, bytes.NewReader(data), nil).Events(), func(e *gotrace.Event) { must(t, w.Write(e.Clone())) }))
			must(t, w.Close())
			same(t, fmt.Sprint("clones of ", name, " to ", release), copied.Bytes(), want)
		}
	}
	damaged, _ := filepath.Glob(testdataPath("damaged/*.trace"))
	for _, path := range append(damaged, testdataPath("reports/junk-frequency-1.19.trace")) {
		data, err := os.ReadFile(path)
		must(t, err)
		var repaired bytes.Buffer
		warnings, err := gotrace.Repair(&repaired, bytes.NewReader(data), nil)
		must(t, err)
		same(t, path, repaired.Bytes(), command(t, nil, "repair", path, "-o", "-"))
		if len(warnings) == 0 && !strings.HasSuffix(path, "killed-1.22.trace") {
			t.Errorf("%s gave no warning", path)
		}
	}
}

func TestWriterConvertsTheReadablePart(t *testing.T) {
	var out bytes.Buffer
	_, err := gotrace.Convert(&out, pipe(testdata(t, "damaged/cut-first-generation-1.26.trace")), nil)
	if failsWith(t, err, gotrace.ErrTruncated); out.Len() > 0 {
		t.Errorf("%d bytes for no event", out.Len())
	}
	_, err = gotrace.Convert(&out, pipe(testdata(t, "damaged/cut-1.23.trace")), nil)
	failsWith(t, err, gotrace.ErrTruncated)
	if len(marks(t, open(t, &out, strict))) == 0 {
		t.Error("nothing was converted")
	}

	packed := gzipped(t, testdata(t, "go1.21/tour.trace"))
	warnings, err := gotrace.Repair(&out, pipe(packed[:len(packed)/2]), &gotrace.ConvertOptions{Frequency: 1e6})
	must(t, err)
	if !strings.Contains(fmt.Sprint(warnings), "gzip stream is cut short") || !hasWarning(warnings, gotrace.WarningFrequency) {
		t.Errorf("the warnings are %v", warnings)
	}
	if len(marks(t, open(t, &out, strict))) == 0 {
		t.Error("nothing was repaired")
	}
}
