package gotrace

// #include <gotrace/base.h>
import "C"

import (
	"errors"
	"fmt"
	"runtime/debug"
)

// The kinds of failure, for errors.Is.
var (
	ErrTruncated   = errors.New("truncated")
	ErrCorrupt     = errors.New("corrupt")
	ErrUnsupported = errors.New("unsupported")
	ErrNotATrace   = errors.New("not a trace")
	ErrLimit       = errors.New("over a limit")
	ErrNoMemory    = errors.New("out of memory")
	ErrMisuse      = errors.New("misuse")
	ErrPanic       = errors.New("a callback panicked")
)

var kinds = map[C.gotrace_status]error{
	C.GOTRACE_E_TRUNCATED:   ErrTruncated,
	C.GOTRACE_E_CORRUPT:     ErrCorrupt,
	C.GOTRACE_E_UNSUPPORTED: ErrUnsupported,
	C.GOTRACE_E_NOT_A_TRACE: ErrNotATrace,
	C.GOTRACE_E_LIMIT:       ErrLimit,
	C.GOTRACE_E_NO_MEMORY:   ErrNoMemory,
	C.GOTRACE_E_MISUSE:      ErrMisuse,
}

// An Error is a failure with its cause and place.
type Error struct {
	Kind    error  // One of the Err variables.
	Offset  uint64 // Of the culprit in the stream, or in a rule.
	Message string
}

func (e *Error) Error() string {
	if e.Offset == 0 || e.Kind == ErrMisuse {
		return "gotrace: " + e.Message
	}
	return fmt.Sprintf("gotrace: at byte %d: %s", e.Offset, e.Message)
}

// Unwrap returns the error's kind.
func (e *Error) Unwrap() error { return e.Kind }

func errorOf(cause *C.gotrace_error) error {
	return &Error{kinds[cause.status], uint64(cause.offset), C.GoString(cause.message)}
}

func errorOfStatus(status C.gotrace_status) error {
	return &Error{Kind: kinds[status], Message: C.GoString(C.gotrace_status_name(status))}
}

func misuse(message string) error {
	return &Error{Kind: ErrMisuse, Message: message}
}

// catch, when deferred, turns a panic into *err.
func catch(err *error) {
	if value := recover(); value != nil {
		*err = &Error{Kind: ErrPanic, Message: fmt.Sprintf("%v: %v\n%s", ErrPanic, value, debug.Stack())}
	}
}
