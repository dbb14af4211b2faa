package gotrace

// /* Go compiles C as for a shared library, in which only hidden functions are inlined. */
// #cgo CFLAGS: -fvisibility=hidden
// #include "glue.h"
import "C"

import (
	"runtime"
	"sync"
	"unsafe"
)

// A Stream takes a trace as an io.Writer, split anywhere, and calls a function with each event. The function
// runs inside Write and Close, so under trace.Start it must not call trace.Stop, and while it runs the runtime's
// buffers pile up. If it panics, the stream fails with ErrPanic.
type Stream struct {
	lock     sync.Mutex
	c        *C.glue_stream
	handle   func(*Event)
	types    TypeSet
	lent     Event
	err      error
	warnings []Warning
}

// DecoderOptions configure a decoder. Nil and zero values mean the defaults.
type DecoderOptions struct {
	MaxRecordSize uint64 // From 128 bytes to 1 GiB; by default 1 MiB.
}

// NewDecoder returns a stream of the records of any format, in the order of the file and as soon as they come.
// They know their ticks, and their thread or proc; texts and stacks are ids. A wrong option fails the stream.
func NewDecoder(handle func(*Event), options *DecoderOptions) *Stream {
	c := C.gotrace_decoder_options{size: C.sizeof_gotrace_decoder_options}
	if options != nil {
		c.max_record_size = C.uint64_t(options.MaxRecordSize)
	}
	return newStream(handle, &c, nil)
}

// NewReader returns a stream of events in causal order, with times, goroutines, texts and stacks. They come a
// generation at a time, about once a second. The trace must be from Go 1.22 or later. A wrong option fails the
// stream.
func NewReader(handle func(*Event), options *ReaderOptions) *Stream {
	c, types := options.inC()
	s := newStream(handle, nil, &c)
	if s.types = types; s.c != nil {
		types.tell(s.c.reader)
	}
	return s
}

func newStream(handle func(*Event), decoding *C.gotrace_decoder_options, reading *C.gotrace_reader_options) *Stream {
	var c *C.glue_stream
	if status := C.glue_stream_create(&c, decoding, reading); status != C.GOTRACE_OK {
		return &Stream{err: errorOfOptions(status, readerOptions)}
	}
	s := &Stream{c: c, handle: handle}
	runtime.SetFinalizer(s, (*Stream).release)
	return s
}

func (s *Stream) release() {
	if s.c != nil {
		s.noteWarnings()
		C.glue_stream_destroy(s.c)
		s.c = nil
	}
}

func (s *Stream) noteWarnings() {
	if s.c != nil && s.c.reader != nil {
		s.warnings = warningsOf(s.c.reader)
	}
}

// Warnings returns a reader's warnings so far, also after Close. The stream's function must not call it.
func (s *Stream) Warnings() []Warning {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.noteWarnings()
	return s.warnings
}

func (s *Stream) drain(fed int) {
	defer catch(&s.err)
	defer s.lent.clear()
	C.glue_stream_feed(s.c, C.size_t(fed))
	var status C.gotrace_status
	for status == C.GOTRACE_OK {
		status = C.glue_stream_take(s.c)
		events := eventsAt(s.c.events, s.c.count)
		for i := range events {
			if s.lent = events[i]; s.types.has(s.lent.Type()) {
				s.handle(&s.lent)
			}
		}
	}
	if status < 0 {
		s.err = errorOf(C.glue_stream_error(s.c))
	}
}

// Write takes the next bytes of the trace. After a failure it does nothing but return the same error.
func (s *Stream) Write(p []byte) (n int, err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.c == nil && s.err == nil {
		return 0, misuse("the stream is closed")
	}
	for s.err == nil && n < len(p) {
		size := copy(unsafe.Slice((*byte)(&s.c.chunk[0]), len(s.c.chunk)), p[n:])
		s.drain(size)
		n += size
	}
	return n, s.err
}

// Close ends the trace, delivers its last events and frees the stream. Call it after trace.Stop. It returns
// the first failure, which matters since the runtime ignores those of Write.
func (s *Stream) Close() error {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.c != nil && s.err == nil {
		s.drain(0)
	}
	s.release()
	return s.err
}
