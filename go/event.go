package gotrace

// #include "gotrace.h"
import "C"

import (
	"fmt"
	"strconv"
	"sync"
	"unsafe"
)

// An Event is lent to a callback, or to one turn of a loop. It, its texts and its stacks are valid only until that
// ends; [Event.Clone] makes one to keep. Reading it neither allocates nor calls C, except in String and Fields.
type Event struct {
	c C.gotrace_event
}

func eventsAt(first *C.gotrace_event, count C.size_t) []Event {
	return unsafe.Slice((*Event)(unsafe.Pointer(first)), count)
}

// clear ends a loan, so that a pointer kept by mistake leads to no freed memory.
func (e *Event) clear() { *e = Event{} }

// Type returns what happened.
func (e *Event) Type() Type { return Type(e.c._type) }

// Flags returns what is known of the event, and how it came about.
func (e *Event) Flags() EventFlags {
	return EventFlags(e.c.flags &^ (pointsIntoGo | C.GOTRACE_PADDED))
}

// Offset returns where the event's record starts in the stream.
func (e *Event) Offset() uint64 { return uint64(e.c.offset) }

// Ticks returns when it happened, in units of the trace's clock.
func (e *Event) Ticks() uint64 { return uint64(e.c.ticks) }

// Time returns when it happened, in nanoseconds from an arbitrary origin. A decoder does not know, and gives 0.
func (e *Event) Time() uint64 { return uint64(e.c.time) }

// Thread returns the thread that acted, or None.
func (e *Event) Thread() uint64 { return uint64(e.c.thread) }

// Proc returns the proc that the thread held just before the event, or None.
func (e *Event) Proc() uint64 { return uint64(e.c.proc) }

// Goroutine returns the goroutine that the thread ran just before the event, or None.
func (e *Event) Goroutine() uint64 { return uint64(e.c.goroutine) }

func (e *Event) schemaFields() []C.gotrace_schema_field {
	if e.c.schema == nil {
		return nil
	}
	return unsafe.Slice(e.c.schema.fields, e.c.schema.field_count)
}

func (e *Event) find(field Field) (int, *C.gotrace_schema_field) {
	fields := e.schemaFields()
	for i := range fields {
		if Field(fields[i].field) == field {
			return i, &fields[i]
		}
	}
	return 0, nil
}

// Number returns a number, or the id of a text or stack, and whether the event has it.
func (e *Event) Number(field Field) (uint64, bool) {
	switch index, found := e.find(field); {
	case found != nil && index < int(e.c.schema.arg_count):
		return uint64(e.c.args[index]), true
	case found != nil && found.storage == C.GOTRACE_STORAGE_IMPLIED:
		value := e.implied(field)
		return uint64(value.number), bool(value.isNumber)
	}
	return 0, false
}

// Text returns a text, and whether the event has it. Of most texts a decoder has only the id. The bytes need
// not be UTF-8, and must not be changed.
func (e *Event) Text(field Field) ([]byte, bool) {
	switch _, found := e.find(field); {
	case found == nil:
	case found.storage == C.GOTRACE_STORAGE_STRING_ID && e.c.resolved != nil:
		return bytesOf(e.c.resolved.texts[found.slot]), true
	case found.storage == C.GOTRACE_STORAGE_INLINE_TEXT:
		return unsafe.Slice((*byte)(e.c.data), e.c.data_size), true
	case found.storage == C.GOTRACE_STORAGE_IMPLIED:
		value := e.implied(field)
		return bytesOf(value.text), !bool(value.isNumber)
	}
	return nil, false
}

// Stack returns a stack, which may be empty, and whether the event has it. A decoder has only the id. The frames
// are shared with other events, and must not be changed; see [Event.SetStack].
func (e *Event) Stack(field Field) ([]Frame, bool) {
	_, found := e.find(field)
	if found == nil || found.storage != C.GOTRACE_STORAGE_STACK_ID || e.c.resolved == nil {
		return nil, false
	}
	return framesOf(&e.c.resolved.stacks[found.slot]), true
}

// String describes the event on one line, with its texts escaped.
func (e *Event) String() string {
	c := e.forC(new(block))
	line := make([]byte, C.gotrace_event_describe(c, nil, 0)+1)
	return string(line[:C.gotrace_event_describe(c, (*C.char)(unsafe.Pointer(&line[0])), C.size_t(len(line)))])
}

// A Frame is a call in a stack, which starts with the innermost. Its bytes last as long as the stack.
type Frame struct {
	c C.gotrace_frame
}

// PC returns the address of the call.
func (f *Frame) PC() uint64 { return uint64(f.c.pc) }

// Function returns the function's name, with its package.
func (f *Frame) Function() []byte { return bytesOf(f.c.function) }

// File returns the path of the source file.
func (f *Frame) File() []byte { return bytesOf(f.c.file) }

// Line returns the line in that file.
func (f *Frame) Line() uint64 { return uint64(f.c.line) }

// String gives the function, the file and the line, with the texts escaped.
func (f Frame) String() string {
	text := strconv.Quote(fmt.Sprintf("%s %s:%d", f.Function(), f.File(), f.Line()))
	return text[1 : len(text)-1]
}

func framesOf(stack *C.gotrace_stack) []Frame {
	return unsafe.Slice((*Frame)(unsafe.Pointer(stack.frames)), stack.count)
}

func bytesOf(text C.gotrace_text) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(text.data)), text.size)
}

// What a v1 record's type stands for is known only to the library, which is asked once for each.
type impliedKey struct {
	schema *C.gotrace_schema
	field  Field
	kind   uint8
}

type impliedValue struct {
	text     C.gotrace_text // static
	number   C.uint64_t
	isNumber C.bool
}

var (
	impliedLock   sync.Mutex
	impliedValues = map[impliedKey]*impliedValue{}
)

func (e *Event) implied(field Field) *impliedValue {
	key := impliedKey{e.c.schema, field, 255}
	if kind, _ := e.Number(FieldKind); kind < 255 {
		key.kind = uint8(kind)
	}
	impliedLock.Lock()
	defer impliedLock.Unlock()
	value := impliedValues[key]
	if value == nil {
		value = new(impliedValue)
		c := e.forC(new(block))
		value.isNumber = C.gotrace_event_number(c, C.gotrace_field(field), &value.number)
		C.gotrace_event_text(c, C.gotrace_field(field), &value.text)
		impliedValues[key] = value
	}
	return value
}
