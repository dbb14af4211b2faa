package gotrace

// #include "gotrace.h"
import "C"

var kinds = map[C.gotrace_status]error{
	C.GOTRACE_E_TRUNCATED:   ErrTruncated,
	C.GOTRACE_E_CORRUPT:     ErrCorrupt,
	C.GOTRACE_E_UNSUPPORTED: ErrUnsupported,
	C.GOTRACE_E_NOT_A_TRACE: ErrNotATrace,
	C.GOTRACE_E_LIMIT:       ErrLimit,
	C.GOTRACE_E_NO_MEMORY:   ErrNoMemory,
	C.GOTRACE_E_MISUSE:      ErrMisuse,
}

func errorOf(cause *C.gotrace_error) error {
	return &Error{kinds[cause.status], uint64(cause.offset), C.GoString(cause.message)}
}

func errorOfStatus(status C.gotrace_status) error {
	return &Error{Kind: kinds[status], Message: C.GoString(C.gotrace_status_name(status))}
}

const readerOptions = "Mode, MaxMemory, MaxRecordSize (from 128 bytes to 1 GiB) and Frequency"

// errorOfOptions is for a create function, which does not say which option it refuses.
func errorOfOptions(status C.gotrace_status, suspects string) error {
	err := errorOfStatus(status)
	if status != C.GOTRACE_E_NO_MEMORY {
		err.(*Error).Message += ": check " + suspects
	}
	return err
}

func listWarnings(at func(C.size_t) *C.gotrace_warning) (warnings []Warning) {
	for {
		w := at(C.size_t(len(warnings)))
		if w == nil {
			return warnings
		}
		warnings = append(warnings, Warning{uint64(w.count), uint64(w.offset), C.GoString(w.message), WarningKind(w.kind)})
	}
}

func warningsOf(reader *C.gotrace_reader) []Warning {
	return listWarnings(func(i C.size_t) *C.gotrace_warning { return C.gotrace_reader_warning(reader, i) })
}

// clampSize is for a limit that may be more than a 32-bit machine can count.
func clampSize(size uint64) C.size_t {
	if uint64(C.size_t(size)) != size {
		return ^C.size_t(0)
	}
	return C.size_t(size)
}
