package gotrace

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

var errNoCgo = &Error{
	Kind: ErrUnsupported,
	Message: "cgo is needed: build with CGO_ENABLED=1 and a C compiler, " +
		"or record the program from outside with `gotrace watch`",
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

// A WarningKind says what sort of change a Warning is about.
type WarningKind uint32

// String returns the kind's name, such as "ClockSkew".
func (k WarningKind) String() string { return nameOr(k.name(), "WarningKind", uint64(k)) }

// A Warning says what a reader or writer changed in order to go on, and stands for Count cases like it.
type Warning struct {
	Count   uint64
	Offset  uint64 // Of the case that the message describes.
	Message string
	Kind    WarningKind
}

// String gives the place and the message, and how many cases there are.
func (w Warning) String() string {
	text := fmt.Sprintf("at byte %d: %s", w.Offset, w.Message)
	if w.Count > 1 {
		text += fmt.Sprintf(" (and %d like it)", w.Count-1)
	}
	return text
}

// failedIO passes on a failure of the caller's reader or writer, or of a file.
func failedIO(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("gotrace: %w", err)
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
