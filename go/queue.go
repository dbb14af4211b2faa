package gotrace

import (
	"encoding/binary"
	"sync"
)

// A queue stands between the runtime's writer, which must never wait, and the worker. The runtime writes the
// header and then one batch at a time.
//
// When the queue is full it drops the rest of the generation and at least the whole of the next. The gap in
// their numbers then tells the library to discard the part that it has, and to start a new window.
type queue struct {
	lock    sync.Mutex
	changed sync.Cond
	limit   int
	waiting []byte
	taken   int // bytes that the worker has
	closed  bool

	header     chan []byte // the first write goes here
	hasHeader  bool
	writer     uint64 // the runtime's goroutine
	generation uint64
	dropping   bool
	resumeAt   uint64 // the first generation that may be taken again
	skipped    uint64 // generations of which nothing was taken
}

func newQueue(limit int) *queue {
	q := &queue{limit: limit, header: make(chan []byte, 1)}
	q.changed.L = &q.lock
	return q
}

// generationOf returns the generation of a batch, or 0 for anything else.
func generationOf(batch []byte) (generation uint64) {
	if len(batch) > 2 && Type(batch[0]) == EvEventBatch {
		generation, _ = binary.Uvarint(batch[1:])
	} else if len(batch) > 2 && Type(batch[0]) == EvExperimentalBatch {
		generation, _ = binary.Uvarint(batch[2:])
	}
	return generation
}

func (q *queue) admits(p []byte) bool {
	held := len(q.waiting) + q.taken
	generation := generationOf(p)
	if generation != 0 && generation != q.generation {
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
		q.hasHeader = true
		q.header <- append([]byte(nil), p...)
		return len(p), nil
	}
	if q.writer == 0 {
		q.writer = currentGoroutine()
	}
	if !q.closed && q.admits(p) {
		q.waiting = append(q.waiting, p...)
		q.changed.Signal()
	}
	return len(p), nil
}

// take waits for bytes, and returns none once the queue is closed and empty. It is given back the last ones.
func (q *queue) take(done []byte) (data []byte, writer uint64) {
	q.lock.Lock()
	defer q.lock.Unlock()
	q.taken = 0
	for len(q.waiting) == 0 && !q.closed {
		q.changed.Wait()
	}
	data, q.waiting, q.taken = q.waiting, done[:0], len(q.waiting)
	return data, q.writer
}

func (q *queue) close() {
	q.lock.Lock()
	defer q.lock.Unlock()
	q.closed = true
	q.changed.Signal()
}

func (q *queue) skippedGenerations() uint64 {
	q.lock.Lock()
	defer q.lock.Unlock()
	return q.skipped
}
