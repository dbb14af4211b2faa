package gotrace

// #include "glue.h"
import "C"

import (
	"math"
	"runtime/trace"
	"sync"
	"time"
	"unsafe"
)

// A queue stands between the runtime's writer, which must never wait, and the worker. The runtime writes the
// header and then one batch at a time.
//
// When the queue is full it drops the rest of the generation and at least the whole of the next. The gap in
// their numbers then tells the library to discard the part that it has, and to start a new window.
type queue struct {
	lock    sync.Mutex
	changed chan struct{}
	limit   int
	waiting []byte
	taken   int // bytes that the worker has
	closed  bool
	lost    bool // it was closed because someone else had stopped the trace

	writes uint64
	isOpen bool // the last write began a generation, so more must follow

	header     chan []byte // the first write goes here
	hasHeader  bool
	writer     uint64 // the runtime's goroutine
	generation uint64
	dropping   bool
	resumeAt   uint64 // the first generation that may be taken again
	skipped    uint64 // generations of which nothing was taken
}

func newQueue(limit int) *queue {
	return &queue{limit: limit, changed: make(chan struct{}, 1), header: make(chan []byte, 1)}
}

// generationOf returns the generation of a batch, or 0 for anything else.
func generationOf(batch []byte) uint64 {
	if len(batch) == 0 {
		return 0
	}
	return uint64(C.gotrace_generation_of_batch(unsafe.Pointer(&batch[0]), C.size_t(len(batch))))
}

func (q *queue) admits(p []byte) bool {
	held := len(q.waiting) + q.taken
	generation := generationOf(p)
	if q.isOpen = generation != 0 && generation != q.generation; q.isOpen {
		// Up to Go 1.25 only this batch shows that the last generation is whole, so it passes the limit.
		q.generation = generation
		q.dropping = q.dropping && (generation < q.resumeAt || held > q.limit/2)
		if q.dropping {
			q.skipped++
		}
	} else if !q.dropping && len(p) > 1 && held+len(p) > q.limit {
		q.dropping, q.resumeAt = true, q.generation+2
	}
	return !q.dropping
}

func (q *queue) Write(p []byte) (int, error) {
	q.lock.Lock()
	defer q.lock.Unlock()
	if !q.hasHeader {
		q.hasHeader, q.isOpen = true, true
		q.header <- append([]byte(nil), p...)
		return len(p), nil
	}
	if q.writer == 0 {
		q.writer = currentGoroutine()
	}
	q.writes++
	if !q.closed && q.admits(p) {
		q.waiting = append(q.waiting, p...)
	}
	if q.lost && generationOf(p) > q.generation && trace.IsEnabled() {
		// The trace had only stalled, and nobody else will stop it.
		q.generation = math.MaxUint64
		go trace.Stop()
	}
	q.signal()
	return len(p), nil
}

func (q *queue) signal() {
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

// take waits for bytes, and returns none once the queue is empty and either closed or no longer written to. It is
// given back the last ones.
func (q *queue) take(done []byte, poll <-chan time.Time) (data []byte, writer uint64) {
	q.lock.Lock()
	defer q.lock.Unlock()
	q.taken = 0
	for quiet := (silence{}); len(q.waiting) == 0 && !q.closed && !quiet.meansEnd(); q.lock.Lock() {
		q.lock.Unlock()
		select {
		case <-q.changed:
			quiet = silence{}
		case <-poll:
			quiet.poll()
		}
	}
	data, q.waiting, q.taken = q.waiting, done[:0], len(q.waiting)
	return data, q.writer
}

func (q *queue) close(lost bool) {
	q.lock.Lock()
	defer q.lock.Unlock()
	q.closed, q.lost = true, lost
	q.signal()
}

func (q *queue) isLost() bool {
	q.lock.Lock()
	defer q.lock.Unlock()
	return q.lost
}

func (q *queue) progress() (writes uint64, isOpen bool) {
	q.lock.Lock()
	defer q.lock.Unlock()
	return q.writes, q.isOpen
}

func (q *queue) skippedGenerations() uint64 {
	q.lock.Lock()
	defer q.lock.Unlock()
	return q.skipped
}
