package gotrace

// #include "gotrace.h"
import "C"

import (
	"io"
	"runtime/cgo"
	"unsafe"
)

// An output takes what the library writes.
type output struct {
	to  io.Writer
	err error // behind GOTRACE_E_IO
}

//export gotraceWrite
func gotraceWrite(handle C.uintptr_t, data unsafe.Pointer, size C.size_t) C.int {
	out := cgo.Handle(handle).Value().(*output)
	return attempt(&out.err, func() error {
		written, err := out.to.Write(unsafe.Slice((*byte)(data), size))
		if err == nil && written < int(size) {
			err = io.ErrShortWrite
		}
		return failedIO(err)
	})
}
