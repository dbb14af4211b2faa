package gotrace

// #include "gotrace.h"
import "C"

import "unsafe"

// pointsIntoGo is the flag of an event that was cloned, built or changed. C never sees it.
const pointsIntoGo = 1 << 15

// A block is the unused part of one allocation that the collector does not scan.
type block []byte

func newBlock(size int) block {
	words := make([]uint64, size/8+1)
	return unsafe.Slice((*byte)(unsafe.Pointer(&words[0])), 8*len(words))
}

func (b *block) take(size int) unsafe.Pointer {
	start := unsafe.Pointer(&(*b)[0])
	*b = (*b)[size:]
	return start
}

// A copier makes deep copies. Without a block for them, structs are ordinary allocations.
type copier struct {
	structs, texts block
}

func (to *copier) text(text []byte) C.gotrace_text {
	if len(text) == 0 {
		return C.gotrace_text{}
	}
	copy(to.texts, text)
	return C.gotrace_text{data: (*C.char)(to.texts.take(len(text))), size: C.size_t(len(text))}
}

func allocate[T any](to *copier, count int) []T {
	if to.structs == nil {
		return make([]T, count)
	}
	return unsafe.Slice((*T)(to.structs.take(count*int(unsafe.Sizeof(*new(T))))), count)
}

func (to *copier) stack(stack C.gotrace_stack) C.gotrace_stack {
	if stack.count == 0 {
		return C.gotrace_stack{}
	}
	copies := allocate[Frame](to, int(stack.count))
	for i, frame := range framesOf(&stack) {
		frame.c.function, frame.c.file = to.text(frame.Function()), to.text(frame.File())
		copies[i] = frame
	}
	// No digest, since the copy may be changed.
	return C.gotrace_stack{frames: &copies[0].c, count: stack.count}
}

func (to *copier) event(c C.gotrace_event) C.gotrace_event {
	if from := c.resolved; from != nil {
		c.resolved = &allocate[resolved](to, 1)[0].c
		for slot := range from.texts {
			c.resolved.texts[slot] = to.text(bytesOf(from.texts[slot]))
			c.resolved.stacks[slot] = to.stack(from.stacks[slot])
		}
	}
	c.data = (*C.uint8_t)(unsafe.Pointer(to.text(unsafe.Slice((*byte)(c.data), c.data_size)).data))
	return c
}

type resolved struct{ c C.gotrace_resolved }

func textSizeOf(stack *C.gotrace_stack) (size int) {
	for _, frame := range framesOf(stack) {
		size += int(frame.c.function.size + frame.c.file.size)
	}
	return size
}

func cloneStack(stack C.gotrace_stack) C.gotrace_stack {
	return (&copier{texts: newBlock(textSizeOf(&stack))}).stack(stack)
}

func (e *Event) borrowedSizes() (structs, texts int) {
	if r := e.c.resolved; r != nil {
		structs = C.sizeof_gotrace_resolved
		for slot := range r.texts {
			structs += int(r.stacks[slot].count) * C.sizeof_gotrace_frame
			texts += int(r.texts[slot].size) + textSizeOf(&r.stacks[slot])
		}
	}
	return structs, texts + int(e.c.data_size)
}

// Clone returns a copy that has its own texts and stacks, and is valid for good.
func (e *Event) Clone() *Event {
	_, size := e.borrowedSizes()
	clone := &Event{(&copier{texts: newBlock(size)}).event(e.c)}
	clone.c.flags |= pointsIntoGo
	return clone
}

// forC returns the event in a form that cgo lets C have: one allocation, which points only at itself and at C's
// memory. It lasts until the scratch is used again.
func (e *Event) forC(scratch *block) *C.gotrace_event {
	isMixed := e.c.flags&pointsIntoGo != 0
	var structs, texts int
	if isMixed {
		structs, texts = e.borrowedSizes()
	}
	if size := C.sizeof_gotrace_event + structs + texts; len(*scratch) <= size {
		*scratch = newBlock(2 * size)
	}
	room := *scratch
	c := (*C.gotrace_event)(room.take(C.sizeof_gotrace_event))
	if !isMixed {
		*c = e.c
		return c
	}
	// The collector is shown each pointer that is overwritten, so no old text may pass for one.
	for i := range room[:structs] {
		room[i] = 0
	}
	*c = (&copier{room, room[structs:]}).event(e.c)
	c.flags &^= pointsIntoGo
	return c
}
