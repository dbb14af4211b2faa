package gotrace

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
	err      error
	warnings []Warning
}

// DecoderOptions configure a decoder. Nil and zero values mean the defaults.
type DecoderOptions struct {
	MaxRecordSize uint64 // From 128 bytes to 1 GiB; by default 1 MiB.
}

// A Mode says what a reader does at a fault.
type Mode uint32

// The modes.
const (
	ModeLenient Mode = C.GOTRACE_MODE_LENIENT // Mend what loses no scheduler event, and stop at anything else.
	ModeStrict  Mode = C.GOTRACE_MODE_STRICT  // Stop wherever Go's own reader would.
	ModeSalvage Mode = C.GOTRACE_MODE_SALVAGE // Keep all that can be kept.
)

// ReaderOptions configure a reader. Nil and zero values mean the defaults.
type ReaderOptions struct {
	Mode          Mode
	MaxMemory     uint64 // Bytes held at once, outside Go's heap; by default 4 GiB.
	MaxRecordSize uint64 // As a decoder's.
}

// A Warning says what a reader changed in order to go on, and stands for Count cases like it.
type Warning struct {
	Count   uint64
	Offset  uint64 // Of the case that the message describes.
	Message string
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
	c := C.gotrace_reader_options{size: C.sizeof_gotrace_reader_options}
	if options != nil {
		c.mode = C.uint32_t(options.Mode)
		c.max_record_size = C.uint64_t(options.MaxRecordSize)
		if c.max_memory = C.size_t(options.MaxMemory); uint64(c.max_memory) != options.MaxMemory {
			c.max_memory = ^C.size_t(0)
		}
	}
	return newStream(handle, nil, &c)
}

func newStream(handle func(*Event), decoding *C.gotrace_decoder_options, reading *C.gotrace_reader_options) *Stream {
	var c *C.glue_stream
	if status := C.glue_stream_create(&c, decoding, reading); status != C.GOTRACE_OK {
		return &Stream{err: errorOfStatus(status)}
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
	if s.c == nil || s.c.reader == nil {
		return
	}
	s.warnings = nil
	for {
		w := C.gotrace_reader_warning(s.c.reader, C.size_t(len(s.warnings)))
		if w == nil {
			return
		}
		s.warnings = append(s.warnings, Warning{uint64(w.count), uint64(w.offset), C.GoString(w.message)})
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
	C.glue_stream_feed(s.c, C.size_t(fed))
	var status C.gotrace_status
	for status == C.GOTRACE_OK {
		status = C.glue_stream_take(s.c)
		events := eventsAt(&s.c.events[0], s.c.count)
		for i := range events {
			s.handle(&events[i])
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
