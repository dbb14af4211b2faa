package gotrace

// #include "gotrace.h"
import "C"

import "unsafe"

// pointsIntoGo is the flag of an event that was cloned, built or changed. C never sees it.
const pointsIntoGo = 1 << 15

// A block is the unused part of one allocation that the collector does not scan. What is copied into it points
// only at the same allocation, so any pointer into it keeps all alive, and C may be given one.
type block []byte

func newBlock(size int) block {
	words := make([]uint64, size/8+1)
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
}

// take keeps the alignment as long as structs come before texts.
func (b *block) take(size int) unsafe.Pointer {
	if size == 0 {
		return nil
	}
	start := unsafe.Pointer(&(*b)[0])
	*b = (*b)[size:]
	return start
}

func (b *block) copyText(text []byte) C.gotrace_text {
	copy(*b, text)
	return C.gotrace_text{data: (*C.char)(b.take(len(text))), size: C.size_t(len(text))}
}

// copyFrames leaves their texts where they are.
func (b *block) copyFrames(stack *C.gotrace_stack) {
	frames := framesOf(stack)
	stack.frames = (*C.gotrace_frame)(b.take(len(frames) * C.sizeof_gotrace_frame))
	copy(framesOf(stack), frames)
}

func (b *block) copyTextsOf(stack *C.gotrace_stack) {
	frames := framesOf(stack)
	for i := range frames {
		frames[i].c.function = b.copyText(frames[i].Function())
		frames[i].c.file = b.copyText(frames[i].File())
	}
}

func sizeOfStack(stack *C.gotrace_stack) (size int) {
	for _, frame := range framesOf(stack) {
		size += C.sizeof_gotrace_frame + int(frame.c.function.size+frame.c.file.size)
	}
	return size
}

func cloneStack(stack C.gotrace_stack) []Frame {
	room := newBlock(sizeOfStack(&stack))
	room.copyFrames(&stack)
	room.copyTextsOf(&stack)
	return framesOf(&stack)
}

func (e *Event) borrowedSize() int {
	size := int(e.c.data_size)
	if r := e.c.resolved; r != nil {
		size += C.sizeof_gotrace_resolved
		for slot := range r.texts {
			size += int(r.texts[slot].size) + sizeOfStack(&r.stacks[slot])
		}
	}
	return size
}

func (e *Event) copyBorrowed(room block) C.gotrace_event {
	c := e.c
	if c.resolved != nil {
		c.resolved = (*C.gotrace_resolved)(room.take(C.sizeof_gotrace_resolved))
		r := c.resolved
		*r = *e.c.resolved
		for slot := range r.stacks {
			room.copyFrames(&r.stacks[slot])
		}
		for slot := range r.stacks {
			room.copyTextsOf(&r.stacks[slot])
			r.texts[slot] = room.copyText(bytesOf(r.texts[slot]))
		}
	}
	c.data = (*C.uint8_t)(unsafe.Pointer(room.copyText(unsafe.Slice((*byte)(c.data), c.data_size)).data))
	return c
}

// Clone returns a copy that has its own texts and stacks, and is valid for good.
func (e *Event) Clone() *Event {
	clone := &Event{e.copyBorrowed(newBlock(e.borrowedSize()))}
	clone.c.flags |= pointsIntoGo
	return clone
}

// forC returns the event in a form that cgo lets C have. It lasts until the scratch is used again.
func (e *Event) forC(scratch *block) *C.gotrace_event {
	size := int(C.sizeof_gotrace_event)
	if e.c.flags&pointsIntoGo != 0 {
		size += e.borrowedSize()
	}
	if len(*scratch) <= size {
		*scratch = newBlock(2 * size)
	}
	room := *scratch
	c := (*C.gotrace_event)(room.take(C.sizeof_gotrace_event))
	if e.c.flags&pointsIntoGo == 0 {
		*c = e.c
		return c
	}
	// The collector is shown each pointer that is overwritten, so no old text may pass for one.
	for i := range room[:size-C.sizeof_gotrace_event] {
		room[i] = 0
	}
	*c = e.copyBorrowed(room)
	c.flags &^= pointsIntoGo
	return c
}
