package gotrace

// #include <stdlib.h>
// #include "glue.h"
import "C"

import (
	"log"
	"runtime"
	"runtime/cgo"
	"runtime/trace"
	"strings"
	"time"
	"unsafe"
)

// A worker is the one goroutine that uses the library's recorder.
type worker struct {
	recorder *Recorder
	options  RecorderOptions
	handle   cgo.Handle
	c        *C.gotrace_recorder
	lent     Event
}

func setRules(c *C.gotrace_recorder, rules []string) error {
	texts := make([]*C.char, len(rules)+1)
	for i, rule := range rules {
		if strings.Contains(rule, "\x00") {
			return misuse("a rule holds a NUL byte")
		}
		texts[i] = C.CString(rule)
		defer C.free(unsafe.Pointer(texts[i]))
	}
	return check(c, C.gotrace_recorder_set_rules(c, &texts[0], C.size_t(len(rules))))
}

func check(c *C.gotrace_recorder, status C.gotrace_status) error {
	if status == C.GOTRACE_OK {
		return nil
	}
	return errorOf(C.gotrace_recorder_error(c))
}

// run sends one result to `started`, once the trace's header has shown whether it can be recorded.
func (w *worker) run(started chan<- error) {
	// With a thread of its own, the cost of recording can be told from the program's.
	runtime.LockOSThread()
	w.handle = cgo.NewHandle(w)
	err := w.open()
	if err != nil {
		w.recorder.stopTracing(trace.IsEnabled) // It has only just begun, and before Go 1.22 may never write.
	}
	started <- err
	if err == nil {
		err = w.record()
		w.report(err)
	}
	w.close(err)
}

func (w *worker) close(err error) {
	r := w.recorder
	r.stopTracing(r.queue.ownsTrace)
	C.gotrace_recorder_destroy(w.c)
	w.handle.Delete()
	r.lock.Lock()
	r.err, r.stats.Memory = err, 0
	r.lock.Unlock()
	close(r.done)
}

func (w *worker) open() error {
	r := w.recorder
	self := currentGoroutine()
	r.lock.Lock()
	r.worker = self
	r.lock.Unlock()
	options := C.gotrace_recorder_options{
		max_size: C.uint64_t(w.options.MaxSize),
		max_age:  C.uint64_t(w.options.MaxAge),
		after:    C.uint64_t(w.options.After),
	}
	var c *C.gotrace_recorder
	if status := C.glue_recorder_create(&c, options, C.uintptr_t(w.handle), w.options.OnEvent != nil); status != C.GOTRACE_OK {
		return errorOfStatus(status)
	}
	w.c = c
	if err := w.ignore(self); err != nil {
		return err
	}
	return w.feed(<-r.queue.header)
}

func (w *worker) ignore(goroutine uint64) error {
	return check(w.c, C.gotrace_recorder_ignore(w.c, C.uint64_t(goroutine)))
}

func (w *worker) record() error {
	poll := time.NewTicker(pollPeriod)
	defer poll.Stop()
	var data []byte
	for ignored, isOver := uint64(0), false; ; {
		var writer uint64
		if data, writer = w.recorder.queue.take(data, poll.C); len(data) == 0 {
			if isOver {
				break
			}
			// Someone else has stopped the trace, or this waits for a Stop whose last bytes are yet to be taken.
			w.recorder.stopTracing(func() bool { return false })
			isOver = true
			continue
		}
		if writer != ignored {
			if err := w.ignore(writer); err != nil {
				return err
			}
			ignored = writer
		}
		if err := w.feed(data); err != nil {
			return err
		}
	}
	w.takeRules()
	defer w.publishStats()
	status := C.gotrace_recorder_finish(w.c)
	if w.recorder.queue.isLost() {
		return errStoppedByOther()
	}
	// The last generation is cut short if the recorder is behind, or a FlightRecorder keeps the trace going.
	if status != C.GOTRACE_E_TRUNCATED {
		return check(w.c, status)
	}
	return nil
}

func (w *worker) feed(data []byte) error {
	w.takeRules()
	defer w.publishStats()
	return check(w.c, C.gotrace_recorder_feed(w.c, unsafe.Pointer(&data[0]), C.size_t(len(data))))
}

func (w *worker) takeRules() {
	r := w.recorder
	r.lock.Lock()
	rules, changed := r.rules, r.newRules
	r.newRules = false
	r.lock.Unlock()
	if changed {
		w.report(setRules(w.c, rules))
	}
}

func (w *worker) publishStats() {
	c := C.gotrace_recorder_statistics(w.c)
	w.recorder.lock.Lock()
	defer w.recorder.lock.Unlock()
	w.recorder.stats = RecorderStats{uint64(c.generations), uint64(c.dropped), uint64(c.snapshots), uint64(c.memory)}
	w.recorder.unmatched = w.recorder.unmatched[:0]
	for i := C.size_t(0); ; i++ {
		rule := C.gotrace_recorder_unmatched_rule(w.c, i)
		if rule == nil {
			return
		}
		w.recorder.unmatched = append(w.recorder.unmatched, C.GoString(rule))
	}
}

func (w *worker) report(err error) {
	if err != nil && w.options.OnError != nil {
		err = w.protect(func() error { w.options.OnError(err); return nil })
	}
	if err != nil {
		log.Print(err)
	}
}

// protect lets nothing unwind through C. A panic becomes an error. runtime.Goexit cannot be undone, and would
// crash the tracer on the frames that it leaves behind, so the goroutine stays here for good.
func (w *worker) protect(call func() error) (err error) {
	returned := false
	defer func() {
		if !returned && err == nil {
			go w.close(misuse("a callback ended the recorder's goroutine"))
			select {}
		}
	}()
	defer catch(&err)
	err = call()
	returned = true
	return err
}

func workerOf(handle C.uintptr_t) *worker { return cgo.Handle(handle).Value().(*worker) }

//export gotraceOnSnapshot
func gotraceOnSnapshot(handle C.uintptr_t, c unsafe.Pointer) {
	w := workerOf(handle)
	w.publishStats()
	if w.options.OnSnapshot != nil {
		snapshot := newSnapshot((*C.gotrace_snapshot)(c))
		w.report(w.protect(func() error {
			defer snapshot.expire()
			return w.options.OnSnapshot(snapshot)
		}))
	}
	w.takeRules()
}

//export gotraceOnEvents
func gotraceOnEvents(handle C.uintptr_t, first unsafe.Pointer, count C.size_t) {
	w := workerOf(handle)
	if w.options.OnEvent == nil {
		return
	}
	events := eventsAt((*C.gotrace_event)(first), count)
	err := w.protect(func() error {
		defer w.lent.clear()
		var cause *Event
		for i := range events {
			if w.lent = events[i]; w.options.OnEvent(&w.lent) && cause == nil {
				cause = &events[i]
				C.gotrace_recorder_request(w.c, nil, &cause.c)
			}
		}
		return nil
	})
	if err != nil {
		w.options.OnEvent = nil // It might panic a million times a second.
		w.report(err)
	}
}

//export gotraceOnDrop
func gotraceOnDrop(handle C.uintptr_t, cause unsafe.Pointer) {
	workerOf(handle).report(errorOf((*C.gotrace_error)(cause)))
}
