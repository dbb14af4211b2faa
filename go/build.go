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
	if t == EvCPUSample {
		e.c.flags |= C.GOTRACE_KNOWS_PROC | C.GOTRACE_KNOWS_GOROUTINE
	}
	for field, value := range fields {
		if err := e.set(field, value); err != nil {
			return nil, err
		}
	}
	return e, nil
}

func (e *Event) set(field Field, value any) error {
	switch value := value.(type) {
	case string:
		return e.SetText(field, value)
	case []byte:
		return e.SetText(field, string(value))
	case []Frame:
		return e.SetStack(field, value)
	}
	switch number := reflect.ValueOf(value); {
	case number.CanUint():
		return e.SetNumber(field, number.Uint())
	case number.CanInt() && number.Int() >= 0:
		return e.SetNumber(field, uint64(number.Int()))
	}
	return misuse(fmt.Sprintf("the value for Field%v is %#v, which is no integer from 0, text or stack", field, value))
}

// Fields returns the event's numbers as uint64, and copies of its texts and stacks as string and []Frame. Where a
// decoder has only an id, that is a number.
func (e *Event) Fields() Fields {
	fields, clone := Fields{}, e.Clone()
	for _, described := range e.schemaFields() {
		field := Field(described.field)
		if text, ok := clone.Text(field); ok {
			fields[field] = string(text)
		} else if frames, ok := clone.Stack(field); ok {
			fields[field] = frames
		} else if number, ok := clone.Number(field); ok {
			fields[field] = number
		}
	}
	return fields
}

func (e *Event) lacks(what string, field Field) error {
	return misuse(fmt.Sprintf("this %v has no %s Field%v", e.Type(), what, field))
}

// SetTime changes the time at which a writer puts the event.
func (e *Event) SetTime(time uint64) {
	e.c.time = C.uint64_t(time)
	e.c.flags |= C.GOTRACE_KNOWS_TIME
}

// SetThread changes the thread that acted. The writer finds the proc and the goroutine from that.
func (e *Event) SetThread(thread uint64) {
	e.c.thread = C.uint64_t(thread)
	e.c.flags |= C.GOTRACE_KNOWS_THREAD
}

// SetNumber changes a number, or fails with ErrMisuse if the event has none in that field. A writer takes no notice
// of FieldSeq, FieldDT and FieldTicks.
func (e *Event) SetNumber(field Field, number uint64) error {
	index, found := e.find(field)
	if found == nil || found.storage != C.GOTRACE_STORAGE_NUMBER {
		return e.lacks("number", field)
	}
	e.c.args[index] = C.uint64_t(number)
	// The writer takes these from a sample's context.
	switch {
	case e.Type() != EvCPUSample:
	case field == FieldThread:
		e.c.thread = C.uint64_t(number)
	case field == FieldProc:
		e.c.proc = C.uint64_t(number)
	case field == FieldTarget && number == 0:
		e.c.goroutine = C.GOTRACE_NONE
	case field == FieldTarget:
		e.c.goroutine = C.uint64_t(number)
	}
	return nil
}

// SetText changes a text, or fails with ErrMisuse if the event has none in that field.
func (e *Event) SetText(field Field, text string) error {
	_, found := e.find(field)
	switch {
	case found != nil && found.storage == C.GOTRACE_STORAGE_STRING_ID && e.c.resolved != nil:
		e.ownResolved().texts[found.slot] = cloneText(text)
	case found != nil && found.storage == C.GOTRACE_STORAGE_INLINE_TEXT && uint64(len(text)) < 1<<32:
		e.c.data, e.c.data_size = (*C.uint8_t)(unsafe.Pointer(cloneText(text).data)), C.uint32_t(len(text))
		e.c.flags |= pointsIntoGo
	default:
		return e.lacks("text", field)
	}
	return nil
}

// SetStack changes a stack to a copy of the frames, or fails with ErrMisuse if the event has none in that field. To
// edit the frames that [Event.Stack] gives, copy them to a slice of your own first.
func (e *Event) SetStack(field Field, frames []Frame) error {
	_, found := e.find(field)
	if found == nil || found.storage != C.GOTRACE_STORAGE_STACK_ID || e.c.resolved == nil {
		return e.lacks("stack", field)
	}
	e.ownResolved().stacks[found.slot] = cloneStack(stackOf(frames))
	return nil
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
