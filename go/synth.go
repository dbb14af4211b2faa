package gotrace

// #include <stdlib.h>
// #include "glue.h"
import "C"

import (
	"bytes"
	"fmt"
	"runtime/cgo"
	"strings"
	"unsafe"
)

// GenerateOptions configure the generator. Nil and zero values mean the defaults.
type GenerateOptions struct {
	Version int    // As a writer's.
	Events  uint64 // How many to make up; by default 1000. Framing, tables and restated statuses come on top.
	// Avoid names corners, which valid traces may hold and real ones seldom do, such as "huge-proc-ids". With "all"
	// the trace is one that a runtime might have written. A wrong name gives an error that lists the right ones.
	Avoid []string
}

// Generate makes up a valid trace: the run of a model scheduler that moves at random. With one release of the
// package, the same arguments give the same bytes on every machine, and the same as `gotrace gen`.
func Generate(seed uint64, options *GenerateOptions) ([]byte, error) {
	return generate(seed, nil, 0, options)
}

// GenerateFromBytes is Generate for `go test -fuzz`: the fuzzer's bytes make the choices, about ten for an event, so
// every input is a valid trace. It ends when they run out, if that is before Events.
func GenerateFromBytes(data []byte, options *GenerateOptions) ([]byte, error) {
	if len(data) == 0 {
		return generate(0, new(byte), 0, options)
	}
	return generate(0, &data[0], len(data), options)
}

func generate(seed uint64, data *byte, size int, options *GenerateOptions) ([]byte, error) {
	if options == nil {
		options = new(GenerateOptions)
	}
	settings := C.gotrace_generate_options{size: C.sizeof_gotrace_generate_options, events: C.uint64_t(options.Events)}
	var err error
	if settings.version, err = formatOf(options.Version); err != nil {
		return nil, err
	}
	if settings.avoid, err = cornerBits(options.Avoid); err != nil {
		return nil, err
	}
	var trace bytes.Buffer
	handle := cgo.NewHandle(&output{to: &trace})
	defer handle.Delete()
	status := C.glue_generate(C.uint64_t(seed), unsafe.Pointer(data), C.size_t(size), &settings, C.uintptr_t(handle))
	if status == C.GOTRACE_E_IO { // The buffer could not grow.
		status = C.GOTRACE_E_NO_MEMORY
	}
	if status != C.GOTRACE_OK {
		return nil, errorOfStatus(status)
	}
	return trace.Bytes(), nil
}

func cornerBits(names []string) (bits C.uint64_t, err error) {
	for _, name := range names {
		text := C.CString(name)
		corner := C.gotrace_corner_find(text)
		C.free(unsafe.Pointer(text))
		switch {
		case name == "all":
			bits = C.GOTRACE_ALL_CORNERS
		case corner != nil:
			bits |= corner.bit
		default:
			return 0, misuse(fmt.Sprintf("there is no corner %q, only: %s", name, cornerNames()))
		}
	}
	return bits, nil
}

func cornerNames() string {
	names := []string{"all"}
	for i := C.size_t(0); C.gotrace_corner_at(i) != nil; i++ {
		names = append(names, C.GoString(C.gotrace_corner_at(i).name))
	}
	return strings.Join(names, ", ")
}

// Mutate returns a trace with one edit: records are dropped, repeated, swapped, spliced, inserted or retyped, or a
// value is set to a boundary. The result has the same format and gets past a parser's framing, but need not make
// sense. Anything but an uncompressed trace is replaced by a short one. The argument does not change.
func Mutate(trace []byte, seed uint64) ([]byte, error) {
	// Padding the size of every batch can triple a trace of empty ones, and a new text may be as long as a batch.
	mutant := make([]byte, 3*len(trace)+1<<17)
	copy(mutant, trace)
	size := C.gotrace_mutate((*C.uint8_t)(&mutant[0]), C.size_t(len(trace)), C.size_t(len(mutant)), C.uint64_t(seed))
	if size == 0 {
		return nil, errorOfStatus(C.GOTRACE_E_NO_MEMORY)
	}
	return append([]byte(nil), mutant[:size]...), nil
}
