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
	lock   sync.Mutex
	c      *C.glue_stream
	handle func(*Event)
	err    error
}

// NewDecoder returns a stream of the records of any format, in the order of the file and as soon as they come.
// They know their ticks, and their thread or proc; texts and stacks are ids.
func NewDecoder(handle func(*Event)) *Stream { return newStream(handle, false) }

// NewReader returns a stream of events in causal order, with times, goroutines, texts and stacks. They come a
// generation at a time, about once a second. The trace must be from Go 1.22 or later.
func NewReader(handle func(*Event)) *Stream { return newStream(handle, true) }

func newStream(handle func(*Event), ordered bool) *Stream {
	s := &Stream{c: C.glue_stream_create(C.bool(ordered)), handle: handle}
	if s.c == nil {
		s.err = errorOfStatus(C.GOTRACE_E_NO_MEMORY)
	}
	runtime.SetFinalizer(s, (*Stream).release)
	return s
}

func (s *Stream) release() {
	if s.c != nil {
		C.glue_stream_destroy(s.c)
		s.c = nil
	}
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
