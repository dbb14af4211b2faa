package gotrace

// #include <errno.h>
// #include "gotrace.h"
import "C"

import (
	"bytes"
	"compress/flate"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/cgo"
	"unsafe"
)

// An input gives the library the bytes of a trace, from whatever the caller has.
type input struct {
	given  io.Reader
	start  int64 // where it stood, or -1 if it cannot seek
	isOurs bool  // to close
	copy   *os.File

	trace  io.Reader // not compressed
	seeker io.Seeker // of trace, or nil
	origin int64     // of the trace in that
	count  uint64    // bytes read

	head *bytes.Buffer // if not nil, gets what is read, in case the trace must be spooled

	err    error  // behind GOTRACE_E_IO
	damage *Error // why the trace ended early
	end    error  // what the next read returns
}

func newInput(given io.Reader, isOurs bool) *input {
	in := &input{given: given, isOurs: isOurs, start: -1}
	if seeker, ok := given.(io.Seeker); ok {
		if start, err := seeker.Seek(0, io.SeekCurrent); err == nil {
			in.start = start
		}
	}
	return in
}

func (in *input) canRewind() bool { return in.start >= 0 || in.seeker != nil }

// rewind goes to the trace's first byte. The first call is possible on any input.
func (in *input) rewind() error {
	if in.seeker != nil {
		return in.seek(0)
	}
	if in.start >= 0 {
		if _, err := in.given.(io.Seeker).Seek(in.start, io.SeekStart); err != nil {
			return failedIO(err)
		}
	}
	in.trace, in.count, in.damage, in.end, in.head = in.given, 0, nil, nil, nil
	var magic [2]byte
	size, err := io.ReadFull(in, magic[:])
	if size < len(magic) && in.end != io.EOF {
		return failedIO(err)
	}
	rest := in.given
	if in.end != nil {
		rest = &input{end: in.end}
	}
	in.count, in.end, in.head = 0, nil, new(bytes.Buffer)
	in.trace = io.MultiReader(bytes.NewReader(magic[:size]), rest)
	if magic == [2]byte{0x1f, 0x8b} {
		return in.decompress()
	}
	if in.start < 0 {
		return nil
	}
	in.trace, in.seeker, in.origin, in.head = in.given, in.given.(io.Seeker), in.start, nil
	return in.seek(0)
}

func (in *input) decompress() error {
	plain, err := gzip.NewReader(in.trace)
	if damage := gzipDamage(err, 0); damage != nil {
		return damage
	}
	in.trace = plain
	return failedIO(err)
}

func gzipDamage(err error, offset uint64) *Error {
	var corrupt flate.CorruptInputError
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return &Error{ErrTruncated, offset, "the gzip stream is cut short"}
	case errors.Is(err, gzip.ErrChecksum), errors.Is(err, gzip.ErrHeader), errors.As(err, &corrupt):
		return &Error{ErrCorrupt, offset, fmt.Sprintf("the gzip stream is damaged (%v)", err)}
	}
	return nil
}

// Read ends the trace where a gzip stream is damaged or a download is cut, so that what came before can be used.
// Its error repeats, since one that comes with bytes may be passed over.
func (in *input) Read(p []byte) (size int, err error) {
	if in.end != nil {
		return 0, in.end
	}
	size, err = in.trace.Read(p)
	if in.count += uint64(size); in.head != nil {
		in.head.Write(p[:size])
	}
	var damage *Error
	if _, isGzip := in.trace.(*gzip.Reader); isGzip && err != nil {
		damage = gzipDamage(err, in.count)
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		damage = &Error{ErrTruncated, in.count, "the input is cut short"}
	}
	if damage != nil {
		in.damage, err = damage, io.EOF
	}
	in.end = err
	return size, err
}

func (in *input) seek(offset uint64) error {
	if in.end == io.EOF {
		in.end = nil
	}
	_, err := in.seeker.Seek(in.origin+int64(offset), io.SeekStart)
	return failedIO(err)
}

// spool copies the trace, with what has been read of it, to a file that can seek.
func (in *input) spool(head io.Reader) (err error) {
	if in.copy, err = os.CreateTemp("", "gotrace-*"); err == nil {
		os.Remove(in.copy.Name()) // Windows refuses until it is closed.
		_, err = io.Copy(in.copy, io.MultiReader(head, in))
	}
	if err != nil {
		return fmt.Errorf("gotrace: cannot copy a trace from before Go 1.22 to a file that can seek: %w", err)
	}
	in.trace, in.seeker = in.copy, in.copy
	return in.seek(0)
}

// interrupt ends a read that another goroutine waits in, if the file is ours.
func (in *input) interrupt() {
	if in.isOurs {
		in.given.(io.Closer).Close()
	}
}

func (in *input) close() error {
	if in.copy != nil {
		in.copy.Close()
		os.Remove(in.copy.Name())
	}
	if in.isOurs {
		return failedIO(in.given.(io.Closer).Close())
	}
	return nil
}

// attempt tells C whether a call failed, and keeps the cause. No panic unwinds through C.
func attempt(cause *error, call func() error) C.int {
	var err error
	func() {
		defer catch(&err)
		err = call()
	}()
	if err == nil {
		return 0
	}
	*cause = err
	return C.EIO
}

//export gotraceRead
func gotraceRead(handle C.uintptr_t, buffer unsafe.Pointer, capacity C.size_t, size *C.size_t) C.int {
	in := cgo.Handle(handle).Value().(*input)
	return attempt(&in.err, func() error {
		got, err := io.ReadAtLeast(in, unsafe.Slice((*byte)(buffer), capacity), 1)
		if *size = C.size_t(got); err == io.EOF {
			return nil
		}
		return failedIO(err)
	})
}

//export gotraceSeek
func gotraceSeek(handle C.uintptr_t, offset C.uint64_t) C.int {
	in := cgo.Handle(handle).Value().(*input)
	return attempt(&in.err, func() error { return in.seek(uint64(offset)) })
}
