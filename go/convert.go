package gotrace

import "C"

import "io"

// ConvertOptions configure Convert and Repair. Nil and zero values mean the defaults.
type ConvertOptions struct {
	Version   int    // As a writer's.
	MaxMemory uint64 // For the reader, and as much for the writer.
	Frequency uint64 // As a reader's.
}

// Convert writes the trace in src, which it reads as [OpenReader] does, to dst in the latest format or in another.
// The warnings say what was mended, and what the format could not hold.
//
// If src is damaged, dst gets the readable part as a whole trace, or nothing if there is none, and the error names
// the damage.
func Convert(dst io.Writer, src io.Reader, options *ConvertOptions) ([]Warning, error) {
	return rewrite(dst, src, options, ModeLenient)
}

// Repair is Convert for a damaged trace. It keeps all that can be kept, and the warnings say what it dropped and
// invented. Damage is an error only if no event could be saved.
func Repair(dst io.Writer, src io.Reader, options *ConvertOptions) ([]Warning, error) {
	return rewrite(dst, src, options, ModeSalvage)
}

func rewrite(dst io.Writer, src io.Reader, options *ConvertOptions, mode Mode) ([]Warning, error) {
	if options == nil {
		options = new(ConvertOptions)
	}
	w, err := NewWriter(dst, &WriterOptions{Version: options.Version, MaxMemory: options.MaxMemory})
	if err != nil {
		return nil, err
	}
	defer w.release()
	f, err := OpenReader(src, &ReaderOptions{Mode: mode, MaxMemory: options.MaxMemory, Frequency: options.Frequency})
	if err != nil {
		return nil, err
	}
	defer f.Close()
	err = f.use(func() error { return copyEvents(w, f) })
	warnings := append(f.Warnings(), w.Warnings()...)
	if err != nil {
		return warnings, err
	}
	if damage, ok := f.end.(*Error); ok && mode == ModeSalvage && (damage.Kind == ErrTruncated || damage.Kind == ErrCorrupt) {
		return append(warnings, Warning{1, damage.Offset, damage.Message, WarningSkipped}), nil
	}
	return warnings, f.result()
}

// copyEvents ends the trace wherever the file ends.
func copyEvents(w *Writer, f *File) error {
	if !f.fill() {
		if err := f.result(); err != nil {
			return err
		}
		return &Error{Kind: ErrTruncated, Message: "there is no event to write"}
	}
	for ; f.fill(); f.pass(len(f.pending)) {
		if err := w.writeAll(f.pending); err != nil {
			return err
		}
	}
	return w.Close()
}
