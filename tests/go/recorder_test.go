package tests

import (
	"context"
	"errors"
	"io"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/trace"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"gotrace"
)

var background = context.Background()

// A recording saves each snapshot and notes each error.
type recording struct {
	*gotrace.Recorder
	lock      sync.Mutex
	snapshots []*gotrace.Snapshot
	paths     []string
	errors    []error
}

func record(t *testing.T, options gotrace.RecorderOptions) *recording {
	r, folder, then := new(recording), t.TempDir(), options.OnSnapshot
	options.OnSnapshot = func(s *gotrace.Snapshot) error {
		path, err := s.Save(folder)
		r.lock.Lock()
		r.snapshots, r.paths = append(r.snapshots, s), append(r.paths, path)
		r.lock.Unlock()
		if err == nil && then != nil {
			err = then(s)
		}
		return err
	}
	options.OnError = func(err error) {
		r.lock.Lock()
		defer r.lock.Unlock()
		r.errors = append(r.errors, err)
	}
	var err error
	r.Recorder, err = gotrace.StartRecorder(options)
	must(t, err)
	t.Cleanup(func() { r.Stop() })
	return r
}

func (r *recording) awaitGenerations(t *testing.T, more uint64) {
	goal := r.Stats().Generations + more
	await(t, "generations", func() bool { return r.Stats().Generations >= goal })
}

// stop fails unless the snapshots' reports have these subjects.
func (r *recording) stop(t *testing.T, subjects ...string) {
	t.Helper()
	must(t, r.Stop())
	var got []string
	for _, snapshot := range r.snapshots {
		for _, report := range snapshot.Reports {
			got = append(got, report.Subject)
		}
	}
	if strings.Join(got, "|") != strings.Join(subjects, "|") || len(got) != len(subjects) {
		t.Fatalf("got %q, not %q; errors: %v", got, subjects, r.errors)
	}
}

func sleepInSyscall(d time.Duration) {
	for left := syscall.NsecToTimespec(int64(d)); syscall.Nanosleep(&left, &left) == syscall.EINTR; {
	}
}

func TestRecorderTakesRequestsAndNewRules(t *testing.T) {
	r := record(t, gotrace.RecorderOptions{Rules: []string{"log:old"}})
	if _, err := gotrace.StartRecorder(gotrace.RecorderOptions{}); err == nil {
		t.Error("two recorders run")
	}
	if err := r.SetRules("log", "stw>5"); !errors.Is(err, gotrace.ErrMisuse) {
		t.Errorf("got %v", err)
	}
	r.Request("by hand")
	await(t, "a snapshot", func() bool { return r.Stats().Snapshots == 1 })
	must(t, r.SetRules("log:new"))
	r.awaitGenerations(t, 2)
	trace.Log(background, "old", "no")
	trace.Log(background, "new", "yes")
	r.stop(t, "by hand", "yes")
	if !strings.Contains(parsedByGo(t, r.paths[0]), "by hand") {
		t.Error("the request is not in its snapshot")
	}
	if _, err := r.snapshots[0].WriteTo(io.Discard); !errors.Is(err, gotrace.ErrMisuse) {
		t.Errorf("writing an expired snapshot gave %v", err)
	}
	if at := r.snapshots[1].Reports[0].WallTime; hasRelease("go1.25") && time.Since(at).Abs() > 10*time.Minute {
		t.Errorf("the wall time is %v", at)
	}
}

func TestRecorderLetsACallbackAsk(t *testing.T) {
	r := record(t, gotrace.RecorderOptions{OnEvent: func(e *gotrace.Event) bool {
		return e.Type() == gotrace.EvUserRegionBegin && textOf(e, gotrace.FieldName) == "wanted"
	}})
	trace.WithRegion(background, "other", func() { r.awaitGenerations(t, 2) })
	trace.WithRegion(background, "wanted", func() {})
	r.stop(t, "")
	if report := r.snapshots[0].Reports[0]; report.Rule != "request" || report.Goroutine == gotrace.None {
		t.Errorf("got %+v", report)
	}
}

func TestRecorderReportsATaskAndAWait(t *testing.T) {
	r := record(t, gotrace.RecorderOptions{Rules: []string{"task:slow>10ms", "block:sync>10ms"}})
	var lock sync.Mutex
	lock.Lock()
	_, task := trace.NewTask(background, "slow")
	time.AfterFunc(200*time.Millisecond, lock.Unlock)
	lock.Lock()
	task.End()
	must(t, r.Stop())
	tasks := map[string]uint64{}
	for _, snapshot := range r.snapshots {
		for _, report := range snapshot.Reports {
			tasks[report.Subject] = report.Task
			if report.StartTime < snapshot.StartTime || float64(report.Time-report.StartTime) != report.Reading {
				t.Errorf("got %+v", report)
			}
		}
	}
	if len(tasks) != 2 || tasks["slow"] == 0 || tasks["sync"] != 0 {
		t.Errorf("got %v", tasks)
	}
}

func TestRecorderFiresNothingItself(t *testing.T) {
	misbehave := func() {
		trace.Log(background, "own", "no")
		_, task := trace.NewTask(background, "own")
		trace.WithRegion(background, "own", func() { sleepInSyscall(6 * generation) })
		task.End()
		runtime.ReadMemStats(new(runtime.MemStats))
	}
	r := record(t, gotrace.RecorderOptions{
		Rules:      []string{"syscall>500ms", "region>1ms", "task>1ms", "log", "stw:read mem stats>0", "stw:* trace>0"},
		OnSnapshot: func(*gotrace.Snapshot) error { misbehave(); return nil },
	})
	signal.Notify(make(chan os.Signal, 1), syscall.SIGUSR2) // Its goroutine waits in a system call.
	r.Request("first")
	r.awaitGenerations(t, 12)
	sleepInSyscall(6 * generation)
	r.stop(t, "first", "syscall.Nanosleep")
}

func TestRecorderDropsGenerationsRatherThanWait(t *testing.T) {
	release := make(chan struct{})
	r := record(t, gotrace.RecorderOptions{MaxSize: 200 << 10, OnSnapshot: func(*gotrace.Snapshot) error {
		<-release
		return nil
	}})
	r.Request("stall")
	await(t, "a stall", func() bool { return r.Stats().Snapshots == 1 })
	await(t, "drops", func() bool {
		trace.Log(background, "filler", strings.Repeat("x", 1000)+time.Now().String())
		trace.Log(background, time.Now().String()+strings.Repeat("x", 1000), "filler")
		return r.Stats().Dropped >= 3
	})
	close(release)
	r.awaitError(t)
	r.awaitGenerations(t, 2)
	r.Request("later")
	r.stop(t, "stall", "later")
	if events := parsedByGo(t, r.paths[1]); !strings.Contains(events, `"later"`) || strings.Contains(events, `"stall"`) {
		t.Error("the second snapshot is not the window after the gap")
	}
	if len(r.errors) != 1 || !errors.Is(r.errors[0], gotrace.ErrTruncated) {
		t.Errorf("got %v", r.errors)
	}
}

func TestRecorderSurvivesItsCallbacks(t *testing.T) {
	blocked := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(blocked, nil, 0o600))
	r := record(t, gotrace.RecorderOptions{
		OnEvent: func(*gotrace.Event) bool { panic("event") },
		OnSnapshot: func(s *gotrace.Snapshot) error {
			if s.Reports[0].Subject == "panic" {
				panic("snapshot")
			}
			full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
			if err == nil {
				defer full.Close()
				_, err = s.WriteTo(full)
			}
			if path, err := s.Save(blocked); err == nil {
				t.Error("saved as ", path)
			}
			return err
		},
	})
	r.Request("panic")
	await(t, "a snapshot", func() bool { return r.Stats().Snapshots == 1 })
	r.Request("full")
	r.stop(t, "panic", "full")
	if len(r.errors) != 3 || !errors.Is(r.errors[0], gotrace.ErrPanic) || !errors.Is(r.errors[1], gotrace.ErrPanic) ||
		!errors.Is(r.errors[2], syscall.ENOSPC) {
		t.Errorf("got %v", r.errors)
	}
}

func TestRecorderMayBeEndedByACallback(t *testing.T) {
	recorders := make(chan *recording, 1)
	r := record(t, gotrace.RecorderOptions{OnSnapshot: func(*gotrace.Snapshot) error { return (<-recorders).Stop() }})
	recorders <- r
	r.Request("stop")
	await(t, "the end", func() bool { return !trace.IsEnabled() })
	r.stop(t, "stop")

	r = record(t, gotrace.RecorderOptions{OnSnapshot: func(*gotrace.Snapshot) error { runtime.Goexit(); return nil }})
	r.Request("exit")
	await(t, "the end", func() bool { return !trace.IsEnabled() })
	if err := r.Stop(); !errors.Is(err, gotrace.ErrMisuse) {
		t.Errorf("got %v", err)
	}
}

func (r *recording) awaitError(t *testing.T) {
	t.Helper()
	await(t, "an error", func() bool {
		r.lock.Lock()
		defer r.lock.Unlock()
		return len(r.errors) > 0
	})
}

func TestRecorderNoticesAForeignStop(t *testing.T) {
	r := record(t, gotrace.RecorderOptions{Rules: []string{"log"}, After: time.Hour})
	trace.Log(background, "owed", "yes")
	trace.Stop()
	r.awaitError(t)
	if err := r.Stop(); !errors.Is(err, gotrace.ErrMisuse) || len(r.errors) != 1 || r.errors[0] != err {
		t.Errorf("Stop gave %v, and OnError %v", err, r.errors)
	}
	if len(r.paths) != 1 || !strings.Contains(parsedByGo(t, r.paths[0]), "owed") {
		t.Errorf("the snapshots are %q", r.paths)
	}
}

func TestRecorderLeavesAForeignTraceRunning(t *testing.T) {
	for _, waitsForError := range []bool{false, true} {
		r := record(t, gotrace.RecorderOptions{})
		r.awaitGenerations(t, 1)
		trace.Stop()
		var foreign output
		must(t, trace.Start(&foreign))
		if waitsForError {
			r.awaitError(t)
		}
		err := r.Stop()
		trace.Log(background, "foreign", "still running")
		trace.Stop()
		if !errors.Is(err, gotrace.ErrMisuse) || !strings.Contains(foreign.String(), "still running") {
			t.Errorf("Stop gave %v, and left a trace of %d bytes", err, len(foreign.String()))
		}
	}
}

func TestRecorderJudgesCrossedRegions(t *testing.T) {
	r := record(t, gotrace.RecorderOptions{Rules: []string{"region:inner>0"}})
	outer, inner := trace.StartRegion(background, "outer"), trace.StartRegion(background, "inner")
	outer.End()
	inner.End()
	r.stop(t, "inner")
	if events := parsedByGo(t, r.paths[0]); !strings.Contains(events, `"outer"`) || len(r.errors) > 0 {
		t.Errorf("the snapshot lacks the outer region, or there are errors: %v", r.errors)
	}
}

func TestRecorderListsUnmatchedRules(t *testing.T) {
	r := record(t, gotrace.RecorderOptions{Rules: []string{"region:checkout>1h", "region:chekout>1h", "stw>1h"}})
	trace.WithRegion(background, "checkout", func() {})
	r.stop(t)
	if got := r.UnmatchedRules(); len(got) != 1 || got[0] != "region:chekout>1h" {
		t.Errorf("got %q", got)
	}
}

func TestRecorderIsSafeForConcurrentUse(t *testing.T) {
	r := record(t, gotrace.RecorderOptions{OnEvent: func(*gotrace.Event) bool { return false }})
	var group sync.WaitGroup
	for i := 0; i < 4; i++ {
		group.Add(1)
		go func() {
			defer group.Done()
			for ; r.Stats().Snapshots < 3; time.Sleep(generation / 10) {
				r.Request("busy")
				if err := r.SetRules("sched>1h"); err != nil {
					t.Error(err)
				}
			}
			if err := r.Stop(); err != nil {
				t.Error(err)
			}
		}()
	}
	group.Wait()
	if len(r.errors) > 0 {
		t.Error(r.errors)
	}
}
