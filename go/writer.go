package gotrace

// #include "glue.h"
import "C"

import (
	"io"
	"runtime"
	"runtime/cgo"
	"sync"
)

// WriterOptions configure a writer. Nil and zero values mean the defaults.
type WriterOptions struct {
	Version   int    // The N of the release, Go 1.N, whose format to write; by default the latest.
	MaxMemory uint64 // Bytes held at once, outside Go's heap; by default 4 GiB.
}

// A Writer turns ordered events into a trace that Go's tools open. It takes those of a [File], of [NewReader] and of
// [NewEvent], and supplies batches, tables and sequence numbers. What the format cannot hold becomes a warning.
//
// The events must make sense: a proc begins with EvProcStatus, a goroutine with its creation or EvGoStatus, and
// times do not decrease. So a filter may drop logs, but not a goroutine's starts.
type Writer struct {
	lock     sync.Mutex
	c        *C.gotrace_writer
	out      *output
	handle   cgo.Handle
	scratch  block
	warnings []Warning
	closeErr error
}

// NewWriter returns a writer of one trace to w. Only after Close is that whole.
func NewWriter(w io.Writer, options *WriterOptions) (*Writer, error) {
	if options == nil {
		options = new(WriterOptions)
	}
	version, err := formatOf(options.Version)
	if err != nil {
		return nil, err
	}
	settings := C.gotrace_writer_options{
		size: C.sizeof_gotrace_writer_options, version: version, max_memory: clampSize(options.MaxMemory),
	}
	var c *C.gotrace_writer
	if status := C.gotrace_writer_create(&c, &settings); status != C.GOTRACE_OK {
		return nil, errorOfOptions(status, "MaxMemory")
	}
	writer := &Writer{c: c, out: &output{to: w}}
	writer.handle = cgo.NewHandle(writer.out)
	C.glue_writer_to(c, C.uintptr_t(writer.handle))
	runtime.SetFinalizer(writer, (*Writer).release)
	return writer, nil
}

// use runs a call to the library's writer.
func (w *Writer) use(call func() C.gotrace_status) error {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.c == nil {
		return misuse("the writer is closed")
	}
	return w.errorOf(call())
}

func (w *Writer) errorOf(status C.gotrace_status) error {
	switch {
	case status >= 0:
		return nil
	case status == C.GOTRACE_E_IO && w.out.err != nil:
		return w.out.err
	}
	return errorOf(C.gotrace_writer_error(w.c))
}

// Write writes an event, and keeps nothing of it. One that is impossible at this point is left out with ErrMisuse,
// and the writer can go on. Any other failure repeats.
func (w *Writer) Write(e *Event) error {
	if e == nil {
		return misuse("the event is nil")
	}
	return w.use(func() C.gotrace_status { return C.gotrace_writer_emit(w.c, e.forC(&w.scratch)) })
}

// Skip follows an event without writing it, and is allowed until the first Write. So a trace can start in the middle
// of another: it opens with the goroutines and procs as the skipped events have left them. It needs all
// of those, so read from the start and do not seek.
func (w *Writer) Skip(e *Event) error {
	if e == nil {
		return misuse("the event is nil")
	}
	return w.use(func() C.gotrace_status { return C.gotrace_writer_skip(w.c, e.forC(&w.scratch)) })
}

func (w *Writer) writeAll(events []Event) error {
	return w.use(func() C.gotrace_status {
		var taken C.size_t
		return C.gotrace_writer_write(w.c, &events[0].c, C.size_t(len(events)), &taken)
	})
}

// Warnings returns what the writer has changed or left out so far, also after Close.
func (w *Writer) Warnings() []Warning {
	w.lock.Lock()
	defer w.lock.Unlock()
	w.noteWarnings()
	return w.warnings
}

func (w *Writer) noteWarnings() {
	if w.c != nil {
		w.warnings = listWarnings(func(i C.size_t) *C.gotrace_warning { return C.gotrace_writer_warning(w.c, i) })
	}
}

// Close writes the rest of the trace and frees the writer. It does not close the io.Writer. Called again, it only
// repeats its result.
func (w *Writer) Close() error {
	w.lock.Lock()
	defer w.lock.Unlock()
	if w.c != nil {
		w.closeErr = w.errorOf(C.gotrace_writer_finish(w.c))
		w.release()
	}
	return w.closeErr
}

func (w *Writer) release() {
	if w.c != nil {
		w.noteWarnings()
		C.gotrace_writer_destroy(w.c)
		w.c = nil
		w.handle.Delete()
	}
}
