package gotrace

// #include "gotrace.h"
import "C"

import (
	"fmt"
	"reflect"
	"unsafe"
)

// NewEvent builds an event for a [Writer], at a time in nanoseconds and on a thread. The fields that are left out
// are 0 or empty. It needs no FieldSeq, which the writer supplies.
func NewEvent(t Type, time, thread uint64, fields Fields) (*Event, error) {
	schema := C.gotrace_format_schema(C.gotrace_format_find(0), C.uint(t))
	if schema == nil || !C.gotrace_type_is_ordered(C.uint(t)) {
		return nil, misuse(fmt.Sprintf("a writer takes no event of type %v", t))
	}
	e := &Event{C.gotrace_event{
		schema:    schema,
		resolved:  new(C.gotrace_resolved),
		_type:     C.uint16_t(t),
		flags:     C.GOTRACE_KNOWS_TIME | C.GOTRACE_KNOWS_THREAD | pointsIntoGo,
		time:      C.uint64_t(time),
		thread:    C.uint64_t(thread),
		proc:      C.GOTRACE_NONE,
		goroutine: C.GOTRACE_NONE,
	}}
	for field, value := range fields {
		if !e.set(field, value) {
			name := C.GoString(C.gotrace_field_name(C.uint(field)))
			return nil, misuse(fmt.Sprintf("%v has no field %q that can be the %T %v", t, name, value, value))
		}
	}
	if t == EvCPUSample {
		e.placeSample(fields)
	}
	return e, nil
}

// The writer takes a sample's proc and goroutine from its context.
func (e *Event) placeSample(fields Fields) {
	if proc, _ := e.Number(FieldProc); fields[FieldProc] != nil {
		e.c.proc = C.uint64_t(proc)
	}
	if target, _ := e.Number(FieldTarget); target != 0 {
		e.c.goroutine = C.uint64_t(target)
	}
	e.c.flags |= C.GOTRACE_KNOWS_PROC | C.GOTRACE_KNOWS_GOROUTINE
}

func (e *Event) set(field Field, value any) bool {
	switch value := value.(type) {
	case string:
		return e.SetText(field, value)
	case []byte:
		return e.SetText(field, string(value))
	case []Frame:
		return e.SetStack(field, value)
	}
	number := reflect.ValueOf(value)
	return number.CanUint() && e.SetNumber(field, number.Uint()) ||
		number.CanInt() && number.Int() >= 0 && e.SetNumber(field, uint64(number.Int()))
}

// SetNumber changes a number, and reports whether the event has it.
func (e *Event) SetNumber(field Field, number uint64) bool {
	index, found := e.find(field)
	if found == nil || found.storage != C.GOTRACE_STORAGE_NUMBER {
		return false
	}
	e.c.args[index] = C.uint64_t(number)
	return true
}

// SetText changes a text, and reports whether the event has it. Of most texts a decoder has only the id.
func (e *Event) SetText(field Field, text string) bool {
	_, found := e.find(field)
	switch {
	case found != nil && found.storage == C.GOTRACE_STORAGE_STRING_ID && e.c.resolved != nil:
		e.ownResolved().texts[found.slot] = cloneText(text)
	case found != nil && found.storage == C.GOTRACE_STORAGE_INLINE_TEXT && uint64(len(text)) < 1<<32:
		e.c.data, e.c.data_size = (*C.uint8_t)(unsafe.Pointer(cloneText(text).data)), C.uint32_t(len(text))
		e.c.flags |= pointsIntoGo
	default:
		return false
	}
	return true
}

// SetStack changes a stack to a copy of the frames, and reports whether the event has it.
func (e *Event) SetStack(field Field, frames []Frame) bool {
	_, found := e.find(field)
	if found == nil || found.storage != C.GOTRACE_STORAGE_STACK_ID || e.c.resolved == nil {
		return false
	}
	e.ownResolved().stacks[found.slot] = stackOf(cloneStack(stackOf(frames)))
	return true
}

// ownResolved makes a copy to change, since other events may share the original.
func (e *Event) ownResolved() *C.gotrace_resolved {
	own := *e.c.resolved
	e.c.resolved = &own
	e.c.flags |= pointsIntoGo
	return &own
}

// NewFrame returns a frame for a stack.
func NewFrame(pc uint64, function, file string, line uint64) Frame {
	return Frame{C.gotrace_frame{
		pc: C.uint64_t(pc), function: cloneText(function), file: cloneText(file), line: C.uint64_t(line),
	}}
}

func cloneText(text string) C.gotrace_text {
	if text == "" {
		return C.gotrace_text{}
	}
	return C.gotrace_text{data: (*C.char)(unsafe.Pointer(&[]byte(text)[0])), size: C.size_t(len(text))}
}

func stackOf(frames []Frame) C.gotrace_stack {
	if len(frames) == 0 {
		return C.gotrace_stack{}
	}
	return C.gotrace_stack{frames: &frames[0].c, count: C.size_t(len(frames))}
}
