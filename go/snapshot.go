package gotrace

// #include "gotrace.h"
import "C"

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"
	"unsafe"
)

// A Report is one cause of a snapshot.
type Report struct {
	Rule      string    // As it was given, or "request".
	Unit      string    // Of the next three: "ns", "bytes", "percent" or "count".
	Reading   float64   // The level, the generation's longest duration, or its number of matching logs.
	Average   float64   // Of a level's last ten readings before this one; otherwise 0.
	Threshold float64   // What the reading passed.
	Time      uint64    // On Event.Time's clock: a duration's end, the first log or a request; else the generation's end.
	WallTime  time.Time // The same on the wall clock, from Go 1.25 on; otherwise zero.
	Goroutine uint64    // The one concerned, or None.
	Subject   string    // A name, a reason, a system call's function, a log's message or a label.
	Open      bool      // The duration was still running at Time.
	Task      uint64    // The id of a task, or of the one that a region or log belongs to; otherwise 0.
	StartTime uint64    // On the clock of Time: where the duration began, or a level's generation; else Time.
}

// A Snapshot is a valid trace, and why it was taken. Its fields may be kept, but the trace is in the recorder's
// memory and can be written only until OnSnapshot returns.
type Snapshot struct {
	Reports     []Report // At least one, and at most one for each rule.
	Size        int64
	Generations int
	Duration    time.Duration
	// StartTime is that of the first event, on the clock of Report.Time. The gotrace command counts from it.
	StartTime uint64

	lock  sync.RWMutex
	parts []C.gotrace_text
}

func newSnapshot(c *C.gotrace_snapshot) *Snapshot {
	s := &Snapshot{
		Size:        int64(c.size),
		Generations: int(c.generations),
		Duration:    time.Duration(c.end_time - c.start_time),
		StartTime:   uint64(c.start_time),
		parts:       unsafe.Slice(c.parts, c.part_count),
	}
	for _, r := range unsafe.Slice(c.reports, c.report_count) {
		report := Report{
			Rule:      C.GoString(r.rule),
			Unit:      C.GoString(r.unit),
			Reading:   float64(r.reading),
			Average:   float64(r.average),
			Threshold: float64(r.threshold),
			Time:      uint64(r.time),
			Goroutine: uint64(r.goroutine),
			Subject:   string(bytesOf(r.subject)),
			Open:      bool(r.open),
			Task:      uint64(r.task),
			StartTime: uint64(r.start_time),
		}
		if r.wall_time != 0 {
			report.WallTime = time.Unix(0, int64(r.wall_time))
		}
		s.Reports = append(s.Reports, report)
	}
	return s
}

func (s *Snapshot) expire() {
	s.lock.Lock()
	defer s.lock.Unlock()
	s.parts = nil
}

// WriteTo writes the trace.
func (s *Snapshot) WriteTo(w io.Writer) (written int64, err error) {
	s.lock.RLock()
	defer s.lock.RUnlock()
	if s.parts == nil {
		return 0, misuse("a snapshot can be written only until OnSnapshot returns")
	}
	for _, part := range s.parts {
		n, err := w.Write(bytesOf(part))
		if written += int64(n); err != nil {
			return written, err
		}
	}
	return written, nil
}

// Save writes the trace to a new file in a folder, which is made if need be, and returns the file's path. The
// name gives the time and the first report's metric. Only the owner may read it. A failure leaves no file.
func (s *Snapshot) Save(folder string) (string, error) {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return "", err
	}
	file, err := os.CreateTemp(folder, ".gotrace-*")
	if err != nil {
		return "", err
	}
	defer os.Remove(file.Name())
	_, err = s.WriteTo(file)
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return "", err
	}
	metric := strings.FieldsFunc(s.Reports[0].Rule, func(r rune) bool { return r < 'a' || r > 'z' })[0]
	stamp := time.Now().UTC().Format("20060102T150405.000000Z")
	path := filepath.Join(folder, fmt.Sprintf("gotrace-%s-%s.trace", stamp, metric))
	if err := os.Rename(file.Name(), path); err != nil {
		return "", err
	}
	return path, nil
}
