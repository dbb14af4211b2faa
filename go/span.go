package gotrace

// #include "gotrace.h"
import "C"

import "time"

// A Span is something that lasted: a goroutine's state or life, a region, a task, a cycle of the collector, a pause,
// an assist or a sweep. It may be kept. Spans share their stacks, so do not change one.
type Span struct {
	Kind  SpanKind
	Flags SpanFlags
	Start uint64 // On the clock of Event.Time.
	End   uint64

	Goroutine uint64 // Whose it is, or who began it; or None.
	Proc      uint64 // Where it began, or None.
	Task      uint64 // Of a task, its id. Otherwise that of the goroutine's innermost region, or 0.
	Parent    uint64 // Of a task: its parent's id, or 0.
	Cause     uint64 // A goroutine, as the kind says; or None.

	Name string
	// Function is that in which the goroutine began. If that was before the trace, it is empty until a stack
	// shows it.
	Function   string
	Stack      []Frame // Where it began; for a state, where the goroutine was last seen.
	CauseStack []Frame // Where its cause was.
}

// Duration returns how long the span lasted.
func (s Span) Duration() time.Duration { return time.Duration(s.End - s.Start) }

// Spans returns the spans of some kinds, or with 0 of all, for a range loop. Each comes when it ends, and those that
// are still open come last. After them comes any failure, with an empty span.
//
// It reads from the position on, and knows nothing of what came before. It reads ahead, so after a break only a seek
// gives a known position. It needs all events, and refuses a file that has ReaderOptions.Types.
func (f *File) Spans(kinds SpanKind) func(yield func(Span, error) bool) {
	return func(yield func(Span, error) bool) {
		err := f.use(func() error {
			if f.types != (TypeSet{}) {
				return misuse("spans need all events, so leave ReaderOptions.Types out")
			}
			options := C.gotrace_timeline_options{
				size: C.sizeof_gotrace_timeline_options, kinds: C.uint32_t(kinds), max_memory: f.maxMemory,
			}
			var c *C.gotrace_timeline
			if status := C.gotrace_timeline_create(&c, &options); status != C.GOTRACE_OK {
				return errorOfOptions(status, "the kinds of span, or MaxMemory")
			}
			defer C.gotrace_timeline_destroy(c)
			return (&timeline{c: c}).follow(f, yield)
		})
		if err != nil {
			yield(Span{}, err)
		}
	}
}

// mostCopies bounds the memory for a trace whose texts never repeat.
const mostCopies = 1 << 16

// A timeline copies each text and stack of the library's once. There, equal ones have one address.
type timeline struct {
	c      *C.gotrace_timeline
	texts  map[*C.char]string
	stacks map[*C.gotrace_stack][]Frame
}

func (t *timeline) follow(f *File, yield func(Span, error) bool) error {
	spans := make([]C.gotrace_span, 256)
	for !f.isClosed.Load() {
		var count C.size_t
		switch C.gotrace_timeline_read(t.c, &spans[0], C.size_t(len(spans)), &count) {
		case C.GOTRACE_OK:
		case C.GOTRACE_NEED_INPUT:
			t.feed(f)
		case C.GOTRACE_END:
			return f.result()
		default:
			return errorOf(C.gotrace_timeline_error(t.c))
		}
		for i := 0; i < int(count) && !f.isClosed.Load(); i++ {
			if !yield(t.span(&spans[i]), nil) {
				return nil
			}
		}
	}
	return errFileClosed()
}

// feed leaves a failure for the next read to report.
func (t *timeline) feed(f *File) {
	if t.texts == nil || len(t.texts)+len(t.stacks) > mostCopies {
		C.gotrace_timeline_trim(t.c)
		t.texts, t.stacks = map[*C.char]string{}, map[*C.gotrace_stack][]Frame{}
	}
	if !f.fill() {
		C.gotrace_timeline_finish(t.c)
		return
	}
	C.gotrace_timeline_feed(t.c, &f.pending[0].c, C.size_t(len(f.pending)))
	f.pass(len(f.pending))
}

func (t *timeline) span(c *C.gotrace_span) Span {
	return Span{
		Kind:       SpanKind(c.kind),
		Flags:      SpanFlags(c.flags),
		Start:      uint64(c.from),
		End:        uint64(c.until),
		Goroutine:  uint64(c.goroutine),
		Proc:       uint64(c.proc),
		Task:       uint64(c.task),
		Parent:     uint64(c.parent),
		Cause:      uint64(c.cause),
		Name:       t.text(c.name),
		Function:   t.text(c.function),
		Stack:      t.stack(c.stack),
		CauseStack: t.stack(c.cause_stack),
	}
}

func (t *timeline) text(c C.gotrace_text) string {
	if c.size == 0 {
		return ""
	}
	text, isCopied := t.texts[c.data]
	if !isCopied {
		text = string(bytesOf(c))
		t.texts[c.data] = text
	}
	return text
}

func (t *timeline) stack(c *C.gotrace_stack) []Frame {
	if c.count == 0 {
		return nil
	}
	frames, isCopied := t.stacks[c]
	if !isCopied {
		clone := cloneStack(*c)
		frames = framesOf(&clone)
		t.stacks[c] = frames
	}
	return frames
}
