//go:build cgo && go1.23

// These are inside the package, so that nothing here names its module. Elsewhere, put "gotrace." before its names.

package gotrace

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"path"
	"time"
)

// exampleTrace is of a goroutine that logs a secret in a task of 3 ms.
func exampleTrace() *bytes.Buffer {
	var trace bytes.Buffer
	w, _ := NewWriter(&trace, nil)
	for i, step := range []struct {
		Type
		Fields
	}{
		{EvProcStatus, Fields{FieldProc: 0, FieldStatus: ProcRunning}},
		{EvGoStatus, Fields{FieldTarget: 1, FieldThread: 7, FieldStatus: GoroutineRunning}},
		{EvUserTaskBegin, Fields{FieldTask: 1, FieldName: "login"}},
		{EvUserLog, Fields{FieldTask: 1, FieldKey: "user", FieldValue: "gopher"}},
		{EvUserLog, Fields{FieldTask: 1, FieldKey: "password", FieldValue: "hunter2"}},
		{EvUserTaskEnd, Fields{FieldTask: 1}},
	} {
		event, _ := NewEvent(step.Type, uint64(i+1)*1e6, 7, step.Fields)
		w.Write(event)
	}
	w.Close()
	return &trace
}

func ExampleFile_Events() {
	file, err := OpenReader(exampleTrace(), &ReaderOptions{Types: TypesOf(EvUserLog)})
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	for event, err := range file.Events() {
		if err != nil {
			log.Fatal(err)
		}
		key, _ := event.Text(FieldKey)
		fmt.Printf("goroutine %d logs %s\n", event.Goroutine(), key)
	}
	// Output:
	// goroutine 1 logs user
	// goroutine 1 logs password
}

func ExampleFile_SeekTime() {
	file, err := OpenReader(exampleTrace(), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	start, err := file.StartTime()
	if err == nil {
		err = file.SeekTime(start + uint64(4500*time.Microsecond))
	}
	if err != nil {
		log.Fatal(err)
	}
	for event, err := range file.Events() {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(event.Type())
	}
	// Output:
	// UserTaskEnd
	// EndOfGeneration
}

func ExampleFile_Spans() {
	file, err := OpenReader(exampleTrace(), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	for span, err := range file.Spans(SpanTask | SpanRegion) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(span.Kind, span.Name, span.Duration())
	}
	// Output: Task login 3ms
}

// A filter that hides what was logged.
func ExampleWriter() {
	file, err := OpenReader(exampleTrace(), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	var safe bytes.Buffer
	w, err := NewWriter(&safe, nil)
	if err != nil {
		log.Fatal(err)
	}
	for event, err := range file.Events() {
		if err != nil {
			log.Fatal(err)
		}
		if event.Type() == EvUserLog {
			if err := event.SetText(FieldValue, "hidden"); err != nil {
				log.Fatal(err)
			}
		}
		if err := w.Write(event); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytes.Contains(safe.Bytes(), []byte("password")), bytes.Contains(safe.Bytes(), []byte("hunter2")))
	// Output: true false
}

// A trace of only the time from 4 ms on.
func ExampleWriter_Skip() {
	file, err := OpenReader(exampleTrace(), nil)
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	start, err := file.StartTime()
	if err != nil {
		log.Fatal(err)
	}
	var slice bytes.Buffer
	w, err := NewWriter(&slice, nil)
	if err != nil {
		log.Fatal(err)
	}
	for event, err := range file.Events() {
		if err == nil && event.Time() < start+uint64(4*time.Millisecond) {
			err = w.Skip(event)
		} else if err == nil {
			err = w.Write(event)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	fmt.Println(bytes.Contains(slice.Bytes(), []byte("gopher")), bytes.Contains(slice.Bytes(), []byte("password")))
	// Output: false true
}

func ExampleEvent_SetStack() {
	event, err := NewEvent(EvGoBlock, 1500, 7, Fields{
		FieldStack: []Frame{NewFrame(0x401000, "main.produce", "/home/gopher/main.go", 12)},
	})
	if err != nil {
		log.Fatal(err)
	}
	frames, _ := event.Stack(FieldStack)
	var short []Frame // An event's own frames must not be changed.
	for _, f := range frames {
		short = append(short, NewFrame(f.PC(), string(f.Function()), path.Base(string(f.File())), f.Line()))
	}
	if err := event.SetStack(FieldStack, short); err != nil {
		log.Fatal(err)
	}
	fmt.Println(event.Fields()[FieldStack])
	// Output: [main.produce main.go:12]
}

func ExampleNewEvent() {
	event, err := NewEvent(EvGoBlock, 1500, 7, Fields{
		FieldReason: "chan send",
		FieldStack:  []Frame{NewFrame(0x401000, "main.produce", "main.go", 12)},
	})
	if err != nil {
		log.Fatal(err)
	}
	reason, _ := event.Text(FieldReason)
	frames, _ := event.Stack(FieldStack)
	fmt.Printf("%v on %s in %s\n", event.Type(), reason, frames[0].Function())
	// Output: GoBlock on chan send in main.produce
}

func ExampleConvert() {
	var old bytes.Buffer
	if _, err := Convert(&old, exampleTrace(), &ConvertOptions{Version: 21}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.13s\n", old.Bytes())
	// Output: go 1.21 trace
}

func ExampleRepair() {
	damaged, err := os.Open("crashed.trace")
	if err != nil {
		log.Fatal(err)
	}
	defer damaged.Close()
	var repaired bytes.Buffer
	warnings, err := Repair(&repaired, damaged, nil)
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range warnings {
		log.Print(warning)
	}
}

func ExampleGenerate() {
	trace, err := Generate(7, &GenerateOptions{Version: 22, Avoid: []string{"huge-proc-ids"}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%.13s\n", trace)
	// Output: go 1.22 trace
}

func ExampleStartRecorder() {
	recorder, err := StartRecorder(RecorderOptions{
		Rules: []string{"region:checkout>200ms", "goroutines>+25%,min=1000"},
		OnSnapshot: func(s *Snapshot) error {
			_, err := s.Save("traces")
			return err
		},
	})
	if err != nil {
		log.Fatal(err)
	}
	defer recorder.Stop()
}
