package gotrace

import (
	"fmt"
	"strings"
)

// None stands for no thread, proc or goroutine, or for one that is not known.
const None = ^uint64(0)

// A Type is a kind of event, in the vocabulary of Go 1.26 whatever the trace's format.
type Type uint16

// String returns the type's name, such as "GoBlock".
func (t Type) String() string { return nameOr(t.name(), "Type", uint64(t)) }

// A TypeSet is a choice of types. Its zero value has them all.
type TypeSet struct {
	lacks [8]uint64
}

// TypesOf returns the set that has only these types, and so with no argument an empty one.
func TypesOf(types ...Type) (set TypeSet) {
	for i := range set.lacks {
		set.lacks[i] = ^uint64(0)
	}
	for _, t := range types {
		if int(t/64) < len(set.lacks) {
			set.lacks[t/64] &^= 1 << (t % 64)
		}
	}
	return set
}

func (s *TypeSet) has(t Type) bool {
	return int(t/64) < len(s.lacks) && s.lacks[t/64]&(1<<(t%64)) == 0
}

// A Field names a number, text or stack of an event.
type Field uint16

// String returns the field's name, such as "TargetStack".
func (f Field) String() string { return nameOr(f.name(), "Field", uint64(f)) }

// Fields hold the values of an event: for a number any integer, for a text a string or []byte, and for a stack a
// []Frame.
type Fields map[Field]any

// EventFlags say which of an event's time, thread, proc and goroutine are known, and how the event came about.
type EventFlags uint16

// String returns the flags' names, such as "KnowsTime|Invented".
func (f EventFlags) String() string { return bitNames(f, EventFlags.name) }

// A Mode says what a reader does at a fault.
type Mode uint32

// A SpanKind says what a span is. Each is a bit, so that a choice of kinds is their union.
type SpanKind uint32

// SpanStates are the states of a goroutine. They cover its life once, without gaps.
const SpanStates = SpanRunning | SpanRunnable | SpanSyscall | SpanWaiting

// String returns the kind's name, such as "Runnable". Those of a union have "|" between them.
func (k SpanKind) String() string { return bitNames(k, SpanKind.name) }

// SpanFlags say how a span began and ended.
type SpanFlags uint32

// String returns the flags' names, such as "BeganBefore|Open".
func (f SpanFlags) String() string { return bitNames(f, SpanFlags.name) }

func bitNames[Bits ~uint16 | ~uint32](bits Bits, name func(Bits) string) string {
	if bits == 0 {
		return "0"
	}
	var names []string
	for ; bits != 0; bits &= bits - 1 {
		names = append(names, nameOr(name(bits&-bits), "", uint64(bits&-bits)))
	}
	return strings.Join(names, "|")
}

func nameOr(name, goType string, value uint64) string {
	if name == "" {
		return fmt.Sprintf("%s(%d)", goType, value)
	}
	return name
}
