package gotrace

// #include "gotrace.h"
import "C"

import "fmt"

// ReaderOptions configure a reader. Nil and zero values mean the defaults.
type ReaderOptions struct {
	Mode          Mode
	MaxMemory     uint64 // Bytes held at once, outside Go's heap; by default 4 GiB.
	MaxRecordSize uint64 // As a decoder's.
	// Types are those to deliver; by default all. The others are still checked, but cost less.
	Types TypeSet
	// Frequency is the ticks in a second, for a trace that has lost its own. Without it, only ModeSalvage goes
	// on, and assumes one.
	Frequency uint64
}

func (o *ReaderOptions) inC() (C.gotrace_reader_options, TypeSet) {
	if o == nil {
		o = new(ReaderOptions)
	}
	return C.gotrace_reader_options{
		size:            C.sizeof_gotrace_reader_options,
		mode:            C.uint32_t(o.Mode),
		max_memory:      clampSize(o.MaxMemory),
		max_record_size: C.uint64_t(o.MaxRecordSize),
		frequency:       C.uint64_t(o.Frequency),
	}, o.Types
}

// tell spares a reader most of the other types. Some still come.
func (s *TypeSet) tell(reader *C.gotrace_reader) {
	var types [C.GOTRACE_TYPE_LIMIT]C.gotrace_type
	chosen := types[:0]
	for t := range types {
		if s.has(Type(t)) {
			chosen = append(chosen, C.gotrace_type(t))
		}
	}
	C.gotrace_reader_want(reader, &types[0], C.size_t(len(chosen)))
}

// formatOf returns the version of the format that Go 1.release writes.
func formatOf(release int) (C.uint32_t, error) {
	if format := C.gotrace_format_find(C.uint(release)); format != nil && int(C.uint(release)) == release {
		return C.uint32_t(format.version), nil
	}
	return 0, &Error{Kind: ErrUnsupported, Message: fmt.Sprintf(
		"there is no format for Version %d: give the N of Go 1.N, from %d to %d",
		release, C.gotrace_format_at(0).first_release, C.gotrace_format_find(0).last_release)}
}
