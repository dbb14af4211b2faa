//go:build cgo

package gotrace

import (
	"runtime/trace"
	"time"
)

// Anyone may call trace.Stop, and then trace.Start with a writer of their own. The runtime does not tell the old
// writer, nor say whose trace is running. But a running trace writes every generation, which is at most 2.1 s.
//
// Silence is counted in polls and not by the clock, since the whole process may have been frozen.
const (
	pollPeriod  = 200 * time.Millisecond
	silentPolls = 40
)

func errStoppedByOther() error {
	return misuse("the recorder has ended, since other code called trace.Stop")
}

// A silence counts the polls since the last write.
type silence struct{ polls, whileOff int }

func (s *silence) poll() {
	if s.polls++; !trace.IsEnabled() {
		s.whileOff++
	}
}

// Up to Go 1.24, tracing counts as off while its last generation is still being written.
func (s *silence) meansEnd() bool { return s.polls >= silentPolls || s.whileOff >= 2 }

// ownsTrace waits until it is clear whether the running trace is the one that writes to the queue.
func (q *queue) ownsTrace() bool {
	const stepsPerPoll = 20
	before, _ := q.progress()
	for step, quiet := 1, new(silence); !quiet.meansEnd(); step++ {
		if writes, isOpen := q.progress(); (isOpen || writes > before) && trace.IsEnabled() {
			return true
		}
		if time.Sleep(pollPeriod / stepsPerPoll); step%stepsPerPoll == 0 {
			quiet.poll()
		}
	}
	return false
}

// stopTracing ends the trace if `isOurs` says so. Only the first call counts.
func (r *Recorder) stopTracing(isOurs func() bool) {
	r.stopping.Do(func() {
		ours := isOurs()
		if ours {
			trace.Stop()
		}
		r.queue.close(!ours)
	})
}
