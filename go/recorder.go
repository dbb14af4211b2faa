package gotrace

// #include "gotrace.h"
import "C"

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"runtime/trace"
	"sync"
	"time"
)

const defaultMaxSize = 32 << 20

// RecorderOptions configure a recorder. Zero values mean the defaults.
//
// The callbacks run one at a time on the recorder's own goroutine, where nothing fires a rule. A slow one delays
// the recorder and never the program. One that panics is reported to OnError.
type RecorderOptions struct {
	// Rules say when to take a snapshot, such as "stw>5ms" or "goroutines>+25%,min=1000".
	Rules []string
	// MaxSize caps the window, and so a snapshot; by default 32 MiB. As much again may wait for a recorder that
	// has fallen behind, before generations are dropped.
	MaxSize int64
	// MaxAge is how far a snapshot looks back; by default 10 s.
	MaxAge time.Duration
	// After is how long to go on recording after a cause.
	After time.Duration

	// OnSnapshot is given each snapshot. An error that it returns goes to OnError.
	OnSnapshot func(*Snapshot) error
	// OnEvent, if set, sees every event in order, and returns true to ask for a snapshot. After a panic it
	// is not called again.
	OnEvent func(*Event) bool
	// OnError is told of dropped generations, of failed callbacks, and of a trace.Stop by other code, which ends the
	// recorder. By default the standard logger is.
	OnError func(error)
}

// RecorderStats count what a recorder has done.
type RecorderStats struct {
	Generations uint64 // Judged and kept.
	Dropped     uint64 // Generations that were too large or damaged, or came while the recorder was behind.
	Snapshots   uint64
	Memory      uint64 // Bytes that the library holds now, outside Go's heap.
}

// A Recorder traces this program and keeps the latest part. Its methods may be called from any goroutine, and
// from its callbacks.
type Recorder struct {
	queue    *queue
	stopping sync.Once
	done     chan struct{}

	lock      sync.Mutex
	worker    uint64 // its goroutine
	rules     []string
	newRules  bool
	stats     RecorderStats
	unmatched []string
	err       error
}

// StartRecorder begins to trace the program, until Stop. It takes the one place that runtime/trace.Start has, so it
// fails if the program is being traced, and /debug/pprof/trace fails while it runs. Before Go 1.22 it fails
// with ErrUnsupported.
func StartRecorder(options RecorderOptions) (*Recorder, error) {
	if options.MaxSize < 0 || options.MaxAge < 0 || options.After < 0 {
		return nil, misuse("MaxSize, MaxAge and After cannot be negative")
	}
	if options.MaxSize == 0 {
		options.MaxSize = defaultMaxSize
	}
	r := &Recorder{queue: newQueue(math.MaxInt32), done: make(chan struct{})}
	if options.MaxSize < math.MaxInt32 {
		r.queue.limit = int(options.MaxSize)
	}
	if err := r.SetRules(options.Rules...); err != nil {
		return nil, err
	}
	if err := trace.Start(r.queue); err != nil {
		return nil, fmt.Errorf("gotrace: %w", err)
	}
	started := make(chan error, 1)
	go (&worker{recorder: r, options: options}).run(started)
	if err := <-started; err != nil {
		return nil, r.Stop()
	}
	return r, nil
}

// SetRules replaces the rules, from the next generation that is judged. Averages and cooldowns carry on. If a
// rule is wrong, the old ones stay.
func (r *Recorder) SetRules(rules ...string) error {
	// The worker's own recorder may be busy for long, so a spare one checks the rules.
	var spare *C.gotrace_recorder
	if status := C.gotrace_recorder_create(&spare, nil); status != C.GOTRACE_OK {
		return errorOfStatus(status)
	}
	defer C.gotrace_recorder_destroy(spare)
	if err := setRules(spare, rules); err != nil {
		return err
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	r.rules, r.newRules = append([]string(nil), rules...), true
	return nil
}

// Request asks for a snapshot that holds this moment, and returns at once. The label is logged in the trace,
// and is the report's subject.
func (r *Recorder) Request(label string) {
	select {
	case <-r.done:
	default:
		trace.Log(context.Background(), C.GOTRACE_REQUEST_CATEGORY, label)
	}
}

// Stats returns the counts so far.
func (r *Recorder) Stats() RecorderStats {
	skipped := r.queue.skippedGenerations()
	r.lock.Lock()
	defer r.lock.Unlock()
	stats := r.stats
	stats.Dropped += skipped
	return stats
}

// UnmatchedRules returns the rules in force whose name has matched nothing so far, and so may be misspelt.
func (r *Recorder) UnmatchedRules() []string {
	r.lock.Lock()
	defer r.lock.Unlock()
	return append([]string(nil), r.unmatched...)
}

// Stop ends the trace, and waits until the rest is judged and any snapshot delivered; in a callback it does not
// wait for that. It returns the failure that stopped the recorder early, if one did.
//
// If other code has called trace.Stop, the result is ErrMisuse, and a trace that was started since goes on. To be
// sure whose trace is running, Stop may first wait for the runtime's next write, which takes up to a second.
func (r *Recorder) Stop() error {
	r.stopTracing(r.queue.ownsTrace)
	r.lock.Lock()
	inCallback := r.worker == currentGoroutine()
	r.lock.Unlock()
	if !inCallback {
		<-r.done
	}
	r.lock.Lock()
	defer r.lock.Unlock()
	return r.err
}

// currentGoroutine returns the id that the trace knows the caller by. A stack dump starts with it.
func currentGoroutine() (id uint64) {
	var dump [40]byte
	_, _ = fmt.Sscanf(string(dump[:runtime.Stack(dump[:], false)]), "goroutine %d", &id)
	return id
}
