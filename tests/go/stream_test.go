package tests

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/trace"
	"strings"
	"testing"

	"gotrace"
)

type opener func(func(*gotrace.Event)) *gotrace.Stream

func newDecoder(handle func(*gotrace.Event)) *gotrace.Stream { return gotrace.NewDecoder(handle, nil) }
func newReader(handle func(*gotrace.Event)) *gotrace.Stream  { return gotrace.NewReader(handle, nil) }

func pour(stream *gotrace.Stream, data []byte, chunk int) error {
	for ; len(data) > chunk; data = data[chunk:] {
		stream.Write(data[:chunk])
	}
	stream.Write(data)
	return stream.Close()
}

func textOf(e *gotrace.Event, field gotrace.Field) string {
	text, _ := e.Text(field)
	return string(text)
}

func TestStreamDecodesEveryRecordHoweverSplit(t *testing.T) {
	for _, name := range []string{"go1.5/tour.trace", "go1.21/long-region.trace", "go1.26/allocfree.trace"} {
		var transcripts [2]strings.Builder
		count := 0
		for i, chunk := range []int{7, 1 << 20} {
			count = 0
			must(t, pour(newDecoder(func(e *gotrace.Event) {
				count++
				fmt.Fprintln(&transcripts[i], e.Offset(), e, textOf(e, gotrace.FieldData))
			}), testdata(t, name), chunk))
		}
		stats := command(t, nil, "stats", "--json", testdataPath(name))
		if !strings.Contains(strings.ReplaceAll(string(stats), " ", ""), fmt.Sprintf(`"events":%d,`, count)) {
			t.Errorf("%s: %d events, but the command says %.200s", name, count, stats)
		}
		if transcripts[0].String() != transcripts[1].String() {
			t.Errorf("%s: the split changes the events", name)
		}
	}
}

func TestStreamGivesWhatOldTypesImply(t *testing.T) {
	seen := map[string]bool{}
	must(t, pour(newDecoder(func(e *gotrace.Event) {
		status, _ := e.Number(gotrace.FieldStatus)
		seen[fmt.Sprint(e.Type(), " ", textOf(e, gotrace.FieldReason), status)] = true
	}), testdata(t, "go1.21/tour.trace"), 4096))
	for _, want := range []string{"GoBlock chan send0", "STWBegin read mem stats0", "STWBegin GOMAXPROCS0", "GoStatus 4"} {
		if !seen[want] {
			t.Errorf("no %q among %v", want, seen)
		}
	}
}

func TestStreamNeitherAllocatesNorCallsCForEachEvent(t *testing.T) {
	for _, test := range []struct {
		open opener
		name string
	}{
		{newDecoder, "go1.21/tour.trace"},
		{newDecoder, "go1.26/tour.trace"},
		{newReader, "go1.26/tour.trace"},
	} {
		data := testdata(t, test.name)
		var events, calls int64
		allocations := testing.AllocsPerRun(1, func() {
			events, calls = 0, -runtime.NumCgoCall()
			must(t, pour(test.open(func(e *gotrace.Event) {
				events++
				e.Number(gotrace.FieldTarget)
				e.Text(gotrace.FieldReason)
				e.Stack(gotrace.FieldStack)
			}), data, len(data)))
			calls += runtime.NumCgoCall()
		})
		if allocations > 10 || events < 1000 || calls > events/25 {
			t.Errorf("%s: %v allocations and %d calls for %d events", test.name, allocations, calls, events)
		}
	}
}

func TestStreamDecodesThisProcess(t *testing.T) {
	found := false
	decoder := newDecoder(func(e *gotrace.Event) {
		found = found || textOf(e, gotrace.FieldData) == "a live category"
	})
	must(t, trace.Start(decoder))
	trace.Log(context.Background(), "a live category", "x")
	trace.Stop()
	must(t, decoder.Close())
	if !found {
		t.Error("the log's category did not come")
	}
}

func TestStreamOrdersThisProcess(t *testing.T) {
	var value string
	var inThisTest bool
	reader := newReader(func(e *gotrace.Event) {
		if e.Type() == gotrace.EvUserLog && e.Goroutine() != gotrace.None && e.Time() > 0 {
			value = textOf(e, gotrace.FieldValue)
			frames, _ := e.Stack(gotrace.FieldStack)
			for i := range frames {
				inThisTest = inThisTest || bytes.HasSuffix(frames[i].Function(), []byte(t.Name())) &&
					bytes.HasSuffix(frames[i].File(), []byte("stream_test.go")) && frames[i].Line() > 0
			}
		}
	})
	must(t, trace.Start(reader))
	trace.Log(context.Background(), "key", "value")
	trace.Stop()
	err := reader.Close()
	if hasRelease("go1.22") {
		if err != nil || value != "value" || !inThisTest {
			t.Errorf("got %v, %q, %v", err, value, inThisTest)
		}
		return
	}
	_, startErr := gotrace.StartRecorder(gotrace.RecorderOptions{})
	for _, err := range []error{err, startErr} {
		if !errors.Is(err, gotrace.ErrUnsupported) || !strings.Contains(err.Error(), "Go 1.22") || trace.IsEnabled() {
			t.Errorf("got %v", err)
		}
	}
}

func TestStreamSurvivesBadInputAndPanics(t *testing.T) {
	for _, open := range []opener{newDecoder, newReader} {
		for name, want := range map[string]error{
			"not-traces/pprof.out":          gotrace.ErrNotATrace,
			"not-traces/newer-go.out":       gotrace.ErrUnsupported,
			"damaged/cut-1.23.trace":        gotrace.ErrTruncated,
			"damaged/stray-text-1.26.trace": gotrace.ErrCorrupt,
		} {
			if err := pour(open(func(*gotrace.Event) {}), testdata(t, name), 1000); !errors.Is(err, want) {
				t.Errorf("%s: got %v", name, err)
			}
		}
		stream := open(func(*gotrace.Event) { panic("oops") })
		if err := pour(stream, testdata(t, "go1.26/tour.trace"), 1000); !errors.Is(err, gotrace.ErrPanic) {
			t.Errorf("got %v", err)
		}
		if _, err := stream.Write([]byte("more")); err == nil {
			t.Error("a closed stream took bytes")
		}
	}
}

func TestStreamTakesOptionsAndKeepsWarnings(t *testing.T) {
	crossed, ignore := testdata(t, "damaged/regions-crossed-1.26.trace"), func(*gotrace.Event) {}
	lenient := newReader(ignore)
	must(t, pour(lenient, crossed, 1000))
	if warnings := lenient.Warnings(); len(warnings) == 0 || !strings.Contains(warnings[0].Message, "region") {
		t.Errorf("got %v", warnings)
	}
	for want, stream := range map[error]*gotrace.Stream{
		gotrace.ErrCorrupt: gotrace.NewReader(ignore, &gotrace.ReaderOptions{Mode: gotrace.ModeStrict}),
		gotrace.ErrLimit:   gotrace.NewReader(ignore, &gotrace.ReaderOptions{MaxMemory: 1000}),
		gotrace.ErrMisuse:  gotrace.NewDecoder(ignore, &gotrace.DecoderOptions{MaxRecordSize: 1}),
	} {
		if err := pour(stream, crossed, 1000); !errors.Is(err, want) {
			t.Errorf("got %v, not %v", err, want)
		}
	}
}

func TestStreamDeliversTheChosenTypes(t *testing.T) {
	data := testdata(t, "go1.26/generations.trace")
	var want, got []string
	must(t, pour(newReader(func(e *gotrace.Event) {
		if e.Type() == gotrace.EvGoBlock {
			want = append(want, e.String())
		}
	}), data, 1000))
	options := &gotrace.ReaderOptions{Types: gotrace.TypesOf(gotrace.EvGoBlock)}
	must(t, pour(gotrace.NewReader(func(e *gotrace.Event) { got = append(got, e.String()) }, options), data, 1000))
	same(t, "blocks", got, want)
}

// The package's names for types are derived from their constants, and the library's stand in a table.
func TestStreamNamesTypesAsTheLibraryDoes(t *testing.T) {
	seen := map[gotrace.Type]bool{}
	for _, name := range []string{"go1.5/tour.trace", "go1.26/tour.trace", "go1.26/allocfree.trace"} {
		must(t, pour(newDecoder(func(e *gotrace.Event) {
			if !seen[e.Type()] && !strings.Contains(" "+e.String()+" ", " "+e.Type().String()+" ") {
				t.Errorf("%v is described as %v", e.Type(), e)
			}
			seen[e.Type()] = true
		}), testdata(t, name), 1<<20))
	}
	if len(seen) < 50 || gotrace.Type(400).String() != "Type(400)" {
		t.Errorf("%d types, and %v", len(seen), gotrace.Type(400))
	}
}
