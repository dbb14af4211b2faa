package tests

import (
	"bytes"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"gotrace"
)

func gzipped(t *testing.T, data []byte) []byte {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write(data)
	must(t, w.Close())
	return packed.Bytes()
}

// pipe hides that a reader can seek.
func pipe(data []byte) io.Reader { return iotest.HalfReader(bytes.NewReader(data)) }

// sources gives a trace in each way that takes another path through the package.
func sources(t *testing.T, data []byte) map[string]io.Reader {
	behindOthers := bytes.NewReader(append([]byte("other"), data...))
	behindOthers.Seek(5, io.SeekStart)
	return map[string]io.Reader{
		"plain": behindOthers, "pipe": pipe(data),
		"gzip": bytes.NewReader(gzipped(t, data)), "gzip pipe": pipe(gzipped(t, data)),
	}
}

type mark struct {
	kind            gotrace.Type
	time, goroutine uint64
}

func marks(t *testing.T, file *gotrace.File) (list []mark) {
	t.Helper()
	must(t, each(file.Events(), func(e *gotrace.Event) { list = append(list, mark{e.Type(), e.Time(), e.Goroutine()}) }))
	return list
}

func TestFileHasTheEventsOfDumpInEveryFormat(t *testing.T) {
	paths, _ := filepath.Glob(testdataPath("go1.*/tour.trace"))
	versions := map[int]bool{}
	for _, path := range paths {
		file, err := gotrace.Open(path, nil)
		must(t, err)
		versions[file.Version()] = true
		start, err := file.StartTime()
		must(t, err)
		var got, want []string
		must(t, each(file.Events(), func(e *gotrace.Event) {
			frames, _ := e.Stack(gotrace.FieldStack)
			got = append(got, fmt.Sprint(e.Type(), e.Time()-start, textOf(e, gotrace.FieldReason), len(frames)))
		}))
		must(t, file.Close())
		for lines := json.NewDecoder(bytes.NewReader(command(t, nil, "dump", "--json", path))); lines.More(); {
			var line struct {
				Type, Reason string
				Time         uint64
				Stack        []struct{}
			}
			must(t, lines.Decode(&line))
			want = append(want, fmt.Sprint(line.Type, " ", line.Time, line.Reason, len(line.Stack)))
		}
		same(t, path, got, want)
	}
	if len(versions) != 12 {
		t.Errorf("the formats are %v", versions)
	}
}

func TestFileReadsAndSeeksInAnySource(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	for _, name := range []string{"go1.21/tour.trace", "go1.26/generations.trace"} {
		all := marks(t, openTestdata(t, name, nil))
		from := func(time uint64) []mark {
			rest := all
			for rest[0].time < time {
				rest = rest[1:]
			}
			return rest
		}
		for kind, source := range sources(t, testdata(t, name)) {
			same(t, name+" "+kind, marks(t, open(t, source, nil)), all)
		}
		for kind, source := range sources(t, testdata(t, name)) {
			file := open(t, source, nil)
			late := all[len(all)*3/4].time
			must(t, file.SeekTime(late+5000))
			must(t, file.SeekTime(late+6000))
			same(t, name+" "+kind, marks(t, file), from(late+6000))
			if strings.HasSuffix(kind, "pipe") && file.Version() > 21 {
				failsWith(t, file.SeekTime(late), gotrace.ErrUnsupported)
				continue
			}
			for _, time := range []uint64{late, 0, all[len(all)/3].time + 1} {
				must(t, file.SeekTime(gotrace.None))
				if rest := marks(t, file); rest != nil {
					t.Errorf("%s %s: %d events past the end", name, kind, len(rest))
				}
				must(t, file.SeekTime(time))
				same(t, name+" "+kind, marks(t, file), from(time))
			}
		}
	}
	if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestFileGoesOnAfterABreak(t *testing.T) {
	file := openTestdata(t, "go1.26/busy.trace", nil)
	var got []mark
	for before := -1; before < len(got); {
		before = len(got)
		file.Events()(func(e *gotrace.Event, err error) bool {
			must(t, err)
			got = append(got, mark{e.Type(), e.Time(), e.Goroutine()})
			return len(got)%100 != 0
		})
	}
	same(t, "events", got, marks(t, openTestdata(t, "go1.26/busy.trace", nil)))
}

func TestFileGoesOnAfterAPanicInTheLoop(t *testing.T) {
	file := openTestdata(t, "go1.26/busy.trace", nil)
	var got []mark
	func() {
		defer func() { _ = recover() }()
		file.Events()(func(e *gotrace.Event, err error) bool {
			if got = append(got, mark{e.Type(), e.Time(), e.Goroutine()}); len(got) == 1000 {
				panic("enough")
			}
			return true
		})
	}()
	same(t, "events", append(got, marks(t, file)...), marks(t, openTestdata(t, "go1.26/busy.trace", nil)))
}

func TestFileDeliversTheChosenTypes(t *testing.T) {
	options := &gotrace.ReaderOptions{Types: gotrace.TypesOf(gotrace.EvUserLog, gotrace.EvGoBlock)}
	for _, name := range []string{"go1.11/tour.trace", "go1.26/generations.trace"} {
		all := marks(t, openTestdata(t, name, nil))
		file := openTestdata(t, name, options)
		for _, from := range []uint64{0, all[len(all)/2].time} {
			var want []mark
			for _, m := range all {
				if m.time >= from && (m.kind == gotrace.EvUserLog || m.kind == gotrace.EvGoBlock) {
					want = append(want, m)
				}
			}
			must(t, file.SeekTime(from))
			same(t, name, marks(t, file), want)
		}
		if start, err := file.StartTime(); err != nil || start != all[0].time {
			t.Errorf("%s starts at %d, not %d: %v", name, start, all[0].time, err)
		}
		failsWith(t, each(file.Spans(0), func(gotrace.Span) {}), gotrace.ErrMisuse)
	}
}

func TestFileNeitherAllocatesNorCallsCForEachEvent(t *testing.T) {
	for _, name := range []string{"go1.21/tour.trace", "go1.26/tour.trace"} {
		file := openTestdata(t, name, nil)
		var events, calls int64
		allocations := testing.AllocsPerRun(1, func() {
			events, calls = 0, -runtime.NumCgoCall()
			must(t, file.SeekTime(0))
			must(t, each(file.Events(), func(e *gotrace.Event) {
				events++
				e.Text(gotrace.FieldReason)
				e.Stack(gotrace.FieldStack)
			}))
			calls += runtime.NumCgoCall()
		})
		if int64(allocations) > events/100 || events < 1000 || calls > events/25 {
			t.Errorf("%s: %v allocations and %d calls for %d events", name, allocations, calls, events)
		}
	}
}

func TestFileNamesWhatItCannotOpen(t *testing.T) {
	for name, want := range map[string]error{
		"not-traces/pprof.out":    gotrace.ErrNotATrace,
		"not-traces/newer-go.out": gotrace.ErrUnsupported,
		"absent":                  fs.ErrNotExist,
	} {
		_, err := gotrace.Open(testdataPath(name), nil)
		failsWith(t, err, want)
	}
	for _, data := range []string{"", "g", "\x1f\x8b", "\x1f\x8bnot gzip at all"} {
		var cause *gotrace.Error
		if _, err := gotrace.OpenReader(strings.NewReader(data), nil); !errors.As(err, &cause) {
			t.Errorf("%q: got %v", data, err)
		}
	}
	for _, data := range []string{"g", "go"} {
		_, err := gotrace.OpenReader(&failingOnce{[]byte(data)}, nil)
		failsWith(t, err, os.ErrInvalid)
	}
	_, err := gotrace.Open(testdataPath("go1.26/tour.trace"), &gotrace.ReaderOptions{Mode: 9})
	failsWith(t, err, gotrace.ErrUnsupported)
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("oops") }

// failingOnce gives its error together with its last bytes, and then a clean end.
type failingOnce struct{ data []byte }

func (r *failingOnce) Read(p []byte) (int, error) {
	if len(r.data) == 0 {
		return 0, io.EOF
	}
	size := copy(p, r.data)
	if r.data = r.data[size:]; len(r.data) == 0 {
		return size, os.ErrInvalid
	}
	return size, nil
}

func TestFileGivesTheEventsBeforeAFailure(t *testing.T) {
	data := testdata(t, "go1.26/generations.trace")
	most := data[:len(data)-100]
	packed := gzipped(t, data)
	wrongSum := append([]byte(nil), packed...)
	wrongSum[len(wrongSum)-6]++
	for source, want := range map[io.Reader]error{
		bytes.NewReader(most):                   gotrace.ErrTruncated,
		bytes.NewReader(packed[:len(packed)-4]): gotrace.ErrTruncated,
		bytes.NewReader(packed[:len(packed)/2]): gotrace.ErrTruncated,
		bytes.NewReader(wrongSum):               gotrace.ErrCorrupt,

		io.MultiReader(pipe(most), iotest.ErrReader(os.ErrPermission)):    os.ErrPermission,
		io.MultiReader(pipe(data), iotest.ErrReader(io.ErrUnexpectedEOF)): gotrace.ErrTruncated,
		io.MultiReader(&failingOnce{data}):                                os.ErrInvalid,
		io.MultiReader(pipe(most), panickingReader{}):                     gotrace.ErrPanic,
	} {
		file, count := open(t, source, nil), 0
		for turn := 0; turn < 2; turn++ {
			failsWith(t, each(file.Events(), func(*gotrace.Event) { count++ }), want)
		}
		if count == 0 {
			t.Errorf("no event came before %v", want)
		}
	}
}

func TestFileShowsFlagsAndKindsOfWarning(t *testing.T) {
	file := openTestdata(t, "damaged/cgo-callbacks-1.21.trace", &gotrace.ReaderOptions{Mode: gotrace.ModeSalvage})
	var flags gotrace.EventFlags
	must(t, each(file.Events(), func(e *gotrace.Event) { flags |= e.Clone().Flags() }))
	must(t, file.Close())
	if flags.String() != "KnowsTicks|KnowsTime|KnowsThread|KnowsProc|KnowsGoroutine|Invented|Opening" {
		t.Errorf("the flags are %v", flags)
	}
	if !hasWarning(file.Warnings(), gotrace.WarningInvented) {
		t.Errorf("the warnings are %v", file.Warnings())
	}
}

func hasWarning(warnings []gotrace.Warning, kind gotrace.WarningKind) bool {
	return len(warnings) > 0 && (warnings[0].Kind == kind || hasWarning(warnings[1:], kind))
}

func describeWhole(e *gotrace.Event) string {
	text := e.String()
	for _, field := range []gotrace.Field{gotrace.FieldStack, gotrace.FieldTargetStack} {
		frames, _ := e.Stack(field)
		for i := range frames {
			text += fmt.Sprintf(" %d %s %s:%d", frames[i].PC(), frames[i].Function(), frames[i].File(), frames[i].Line())
		}
	}
	return text
}

func TestFileIsOutlastedByClones(t *testing.T) {
	var clones []*gotrace.Event
	var got, want []string
	keep := func(e *gotrace.Event) {
		clones, want = append(clones, e.Clone().Clone()), append(want, describeWhole(e))
	}
	file := openTestdata(t, "go1.26/allocfree.trace", nil)
	must(t, each(file.Events(), keep))
	must(t, file.Close())
	must(t, pour(newDecoder(keep), testdata(t, "go1.21/tour.trace"), 1000))
	runtime.GC()
	marks(t, openTestdata(t, "go1.26/tour.trace", nil))
	for _, clone := range clones {
		got = append(got, describeWhole(clone))
	}
	same(t, "clones", got, want)
}

func TestFileLetsAClonesFramesBeChanged(t *testing.T) {
	var clones []*gotrace.Event
	options := &gotrace.ReaderOptions{Types: gotrace.TypesOf(gotrace.EvUserTaskBegin)}
	must(t, each(openTestdata(t, "go1.26/busy.trace", options).Events(), func(e *gotrace.Event) {
		clone := e.Clone()
		frames, _ := clone.Stack(gotrace.FieldStack)
		frames[0] = gotrace.NewFrame(1, strings.Repeat("f", 40), "a\nb", 2)
		clones = append(clones, clone)
	}))
	runtime.GC()
	var got, want []string
	for _, clone := range clones {
		want = append(want, strings.Repeat("f", 40)+` a\nb:2`, strings.Repeat("x", 40))
		frames, _ := clone.Stack(gotrace.FieldStack)
		got = append(got, frames[0].String(), strings.Repeat("x", 40))
	}
	same(t, "frames", got, want)
}

func TestFileEndsAWaitingLoopAtClose(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer r.Close()
	defer w.Close()
	go w.Write(testdata(t, "go1.26/cgo-callbacks.trace"))
	file, err := gotrace.Open(fmt.Sprint("/dev/fd/", r.Fd()), nil)
	must(t, err)
	failsWith(t, each(file.Events(), func(e *gotrace.Event) {
		if e.Type() == gotrace.EvEndOfGeneration {
			time.AfterFunc(10*time.Millisecond, func() { file.Close() })
		}
	}), gotrace.ErrMisuse)
}

func TestFileRefusesUseAfterClose(t *testing.T) {
	file := openTestdata(t, "go1.26/tour.trace", nil)
	var kept *gotrace.Event
	turns := 0
	failsWith(t, each(file.Events(), func(e *gotrace.Event) {
		if turns++; e.Type() == gotrace.EvUserLog {
			failsWith(t, file.SeekTime(0), gotrace.ErrMisuse)
			if start, err := file.StartTime(); err != nil || start >= e.Time() {
				t.Errorf("the start is at %d: %v", start, err)
			}
			before := describeWhole(e)
			must(t, file.Close())
			if kept = e; describeWhole(e) != before {
				t.Error("Close has changed the event in hand")
			}
			turns = 0
		}
	}), gotrace.ErrMisuse)
	if _, has := kept.Text(gotrace.FieldValue); has || turns != 0 || kept.Clone().String() == "" {
		t.Errorf("%d turns after Close, and the event is %v", turns, kept)
	}
	for _, closed := range []*gotrace.File{file, new(gotrace.File)} {
		_, err := closed.StartTime()
		failsWith(t, err, gotrace.ErrMisuse)
		failsWith(t, closed.SeekTime(0), gotrace.ErrMisuse)
		failsWith(t, each(closed.Events(), nil), gotrace.ErrMisuse)
		failsWith(t, each(closed.Spans(0), nil), gotrace.ErrMisuse)
		must(t, closed.Close())
	}
}

func TestFileMayBeClosedByAnotherGoroutine(t *testing.T) {
	file := openTestdata(t, "go1.26/generations.trace", nil)
	go file.Close()
	var err error
	for err == nil {
		if err = each(file.Events(), func(e *gotrace.Event) { describeWhole(e) }); err == nil {
			err = file.SeekTime(0)
		}
	}
	failsWith(t, err, gotrace.ErrMisuse)
}

func TestFileHasSpans(t *testing.T) {
	for _, name := range []string{"planted/mutex-refreshCache-1.21.trace", "planted/mutex-refreshCache-1.26.trace"} {
		file := openTestdata(t, name, nil)
		var spans []gotrace.Span
		must(t, each(file.Spans(gotrace.SpanTask|gotrace.SpanWaiting), func(s gotrace.Span) { spans = append(spans, s) }))
		must(t, file.Close())
		var tasks, slow, causes []string
		for _, s := range spans {
			isSlow := s.Duration().Milliseconds() >= 60
			if s.Kind == gotrace.SpanTask {
				if tasks = append(tasks, s.Name); isSlow {
					slow = append(slow, fmt.Sprint(s.Kind, len(tasks)))
				}
			}
			for i := 0; isSlow && s.Name == "sync" && i < len(s.CauseStack); i++ {
				causes = append(causes, string(s.CauseStack[i].Function()))
			}
		}
		same(t, name, tasks, strings.Fields(strings.Repeat("request ", 40)))
		same(t, name, slow, []string{"Task 24"})
		if !strings.Contains(fmt.Sprint(causes), "main.refreshCache") {
			t.Errorf("%s: the lock was released in %v", name, causes)
		}
	}
}

func TestFileGivesOpenSpansBeforeAFailure(t *testing.T) {
	data := testdata(t, "go1.26/generations.trace")
	var last gotrace.Span
	file := open(t, bytes.NewReader(data[:len(data)-100]), nil)
	failsWith(t, each(file.Spans(gotrace.SpanStates), func(s gotrace.Span) { last = s }), gotrace.ErrTruncated)
	if last.Flags&gotrace.SpanFlagOpen == 0 {
		t.Errorf("the last span is %+v", last)
	}
}

// So many that the timeline is trimmed, which gives addresses to other texts.
func TestFileKeepsManyNamesApart(t *testing.T) {
	var got, want []string
	trace := story(t, 0, func(write emitter) {
		for i := 1; i <= 70000; i++ {
			want = append(want, fmt.Sprint("task ", i))
			write(gotrace.EvUserTaskBegin, gotrace.Fields{gotrace.FieldTask: i, gotrace.FieldName: want[i-1]})
			write(gotrace.EvUserTaskEnd, gotrace.Fields{gotrace.FieldTask: i})
		}
	})
	spans := open(t, bytes.NewReader(trace), nil).Spans(gotrace.SpanTask)
	must(t, each(spans, func(s gotrace.Span) { got = append(got, s.Name) }))
	same(t, "tasks", got, want)
}
