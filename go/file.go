package gotrace

// #include "glue.h"
import "C"

import (
	"io"
	"os"
	"runtime"
	"runtime/cgo"
	"sync"
	"sync/atomic"
)

// A File is an open trace, and a position in it. It holds at most about one generation in memory.
//
// It serves one call or loop at a time, and refuses another with ErrMisuse. Only Close and Version may be called
// from any goroutine, and they, StartTime and Warnings from within a loop.
type File struct {
	lent Event // first, where it is aligned and so faster to copy to

	lock     sync.Mutex
	isBusy   bool
	isClosed atomic.Bool
	warnings []Warning

	in      *input
	handle  cgo.Handle
	c       *C.glue_stream
	types   TypeSet
	version int

	maxMemory C.size_t // for a timeline too

	hasBegun  bool
	startTime uint64
	startErr  error
	pending   []Event // taken from C, and not yet passed
	end       error   // what follows them: nil for more, or io.EOF, or a failure
	from      uint64  // events before this time are passed over
	passed    uint64  // no event from this time on is behind the position
}

// Open opens a trace of any format, which may be compressed with gzip.
func Open(path string, options *ReaderOptions) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, failedIO(err)
	}
	return open(newInput(file, true), options)
}

// OpenReader is Open for a trace that starts where r stands. Close does not close r.
//
// A trace from before Go 1.22 keeps its tables at its end. So if it is compressed, or r cannot seek, it is first
// copied to a temporary file. A later one is read as it comes.
func OpenReader(r io.Reader, options *ReaderOptions) (*File, error) {
	return open(newInput(r, false), options)
}

func open(in *input, options *ReaderOptions) (*File, error) {
	settings, types := options.inC()
	var c *C.glue_stream
	if status := C.glue_stream_create(&c, nil, &settings); status != C.GOTRACE_OK {
		in.close()
		return nil, errorOfOptions(status, readerOptions)
	}
	f := &File{in: in, handle: cgo.NewHandle(in), c: c, types: types, maxMemory: settings.max_memory}
	runtime.SetFinalizer(f, (*File).Close)
	if err := f.rewind(); err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

// rewind has the library read the trace's header.
func (f *File) rewind() error {
	if err := f.in.rewind(); err != nil {
		return err
	}
	C.glue_reader_from(f.c.reader, C.uintptr_t(f.handle), f.in.seeker != nil)
	var version C.uint
	if C.gotrace_reader_version(f.c.reader, &version) != C.GOTRACE_OK {
		return f.failure()
	}
	if !f.hasBegun {
		f.version = int(version)
	}
	if f.in.isOurs {
		// Once it is asked for a generation, a reader leaves batches in the file until they are due.
		C.gotrace_reader_generation(f.c.reader, 0, new(C.gotrace_generation))
	}
	head := f.in.head
	f.in.head = nil
	if head == nil || C.gotrace_format_find(version).family != 1 {
		return nil
	}
	if err := f.in.spool(head); err != nil {
		return err
	}
	return f.rewind()
}

func (f *File) failure() error {
	switch cause := C.gotrace_reader_error(f.c.reader); {
	case f.isClosed.Load():
		return errFileClosed()
	case cause.status == C.GOTRACE_E_IO && f.in.err != nil:
		return f.in.err
	case f.in.damage != nil && (cause.status == C.GOTRACE_OK || cause.status == C.GOTRACE_E_TRUNCATED):
		return f.in.damage
	case cause.status == C.GOTRACE_OK:
		return io.EOF
	default:
		return errorOf(cause)
	}
}

// use runs a call that needs the reader, which a Close meanwhile leaves in place.
func (f *File) use(call func() error) error {
	if err := f.enter(); err != nil {
		return err
	}
	defer f.leave()
	if !f.hasBegun {
		f.begin()
	}
	return call()
}

func (f *File) enter() error {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.c == nil || f.isClosed.Load() {
		return errFileClosed()
	}
	if f.isBusy {
		return misuse("the file is in use by a loop, or by another goroutine")
	}
	f.isBusy = true
	return nil
}

func (f *File) leave() {
	f.lock.Lock()
	defer f.lock.Unlock()
	f.lent.clear()
	if f.isBusy = false; f.isClosed.Load() {
		f.release()
	}
}

func errFileClosed() error { return misuse("the file is closed") }

// begin looks at the first event, whatever its type.
func (f *File) begin() {
	if f.hasBegun = true; f.fill() {
		f.startTime = f.pending[0].Time()
	} else {
		f.startErr = f.result()
	}
	f.types.tell(f.c.reader)
}

// fill reports whether there is a pending event, at `from` or later.
func (f *File) fill() bool {
	for {
		for len(f.pending) > 0 && f.pending[0].Time() < f.from {
			f.pass(1)
		}
		if len(f.pending) > 0 || f.end != nil {
			return len(f.pending) > 0
		}
		if C.glue_stream_take(f.c) != C.GOTRACE_OK {
			f.end = f.failure()
		}
		f.pending = eventsAt(f.c.events, f.c.count)
	}
}

func (f *File) pass(count int) {
	if count > 0 {
		f.passed = f.pending[count-1].Time() + 1
		f.pending = f.pending[count:]
	}
}

// result is what a loop ends with, once fill has failed.
func (f *File) result() error {
	if f.end == io.EOF {
		return nil
	}
	return f.end
}

// Events returns the events from the position on, for a range loop. They come in causal order, as those of Go 1.26
// whatever the format, with times that never decrease. A failure comes last, with a nil event. After a break, the
// next loop goes on from there.
//
// No event costs an allocation or a call to C. Each is valid only for its turn of the loop.
//
// Before Go 1.23, call the result with a function that returns true to go on.
func (f *File) Events() func(yield func(*Event, error) bool) {
	return func(yield func(*Event, error) bool) {
		if err := f.use(func() error { return f.lend(yield) }); err != nil {
			yield(nil, err)
		}
	}
}

// lend is no closure, since the compiler inlines no calls in one that it has copied into the caller.
func (f *File) lend(yield func(*Event, error) bool) error {
	lent := 0 // of the pending events
	defer func() { f.pass(lent) }()
	wantsAll := f.types == TypeSet{}
	for ; f.fill(); lent = 0 {
		events := f.pending
		for i := range events {
			f.lent, lent = events[i], i+1
			if (wantsAll || f.types.has(f.lent.Type())) && !yield(&f.lent, nil) {
				return nil
			}
			if f.isClosed.Load() {
				return errFileClosed()
			}
		}
		f.pass(lent)
	}
	return f.result()
}

// Version returns the trace's format: the N of its header, "go 1.N trace".
func (f *File) Version() int { return f.version }

// StartTime returns the time of the trace's first event, from which the gotrace command counts.
func (f *File) StartTime() (uint64, error) {
	if !f.hasBegun || f.isClosed.Load() {
		if err := f.use(func() error { return nil }); err != nil {
			return 0, err
		}
	}
	return f.startTime, f.startErr
}

// SeekTime moves to the first event at this time or later, on the clock of [Event.Time]. So 0 is the start.
//
// From Go 1.22 on, a trace that is not compressed is entered near that time, and damage before it goes unseen. Any
// other is read up to there, if need be from its start; where the io.Reader cannot seek, going back fails with
// ErrUnsupported. A [Writer] cannot start at such a position: see [Writer.Skip].
func (f *File) SeekTime(time uint64) error {
	return f.use(func() error {
		switch status := C.gotrace_reader_seek_time(f.c.reader, C.uint64_t(time)); {
		case status == C.GOTRACE_OK:
			f.pending, f.end, f.passed = nil, nil, time
		case status != C.GOTRACE_E_UNSUPPORTED:
			f.pending, f.end = nil, f.failure()
			return f.result()
		case time >= f.passed:
		case !f.in.canRewind():
			return &Error{Kind: ErrUnsupported, Message: "cannot go back in a trace whose reader cannot seek"}
		default:
			f.pending, f.passed = nil, 0
			if f.end = f.rewind(); f.end != nil {
				return f.end
			}
		}
		f.from = time
		return nil
	})
}

// Warnings returns what the reader has mended, also after Close. A seek that jumps or goes back forgets them.
func (f *File) Warnings() []Warning {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.c != nil {
		return warningsOf(f.c.reader)
	}
	return f.warnings
}

// Close frees the file. A loop that is under way ends at its next turn, with ErrMisuse, as does any later use. One that
// waits for the io.Reader of OpenReader ends only when that returns.
func (f *File) Close() error {
	f.lock.Lock()
	defer f.lock.Unlock()
	if f.isClosed.Store(true); f.isBusy {
		f.in.interrupt()
		return nil
	}
	return f.release()
}

func (f *File) release() error {
	if f.c == nil {
		return nil
	}
	f.warnings = warningsOf(f.c.reader)
	C.glue_stream_destroy(f.c)
	f.c, f.pending = nil, nil
	f.handle.Delete()
	return f.in.close()
}
