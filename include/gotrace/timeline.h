/* The timeline: the reader's events in, and the things that lasted out. From release 1.1.
 *
 * A span comes out when it closes, so spans are in order of `until`. The states of a goroutine cover its life
 * once, without gaps, and its life comes after them and after its regions, pauses and assists. Those that are
 * open at the end come last. Memory follows the spans that are open, and the number of different texts and
 * stacks. */
#ifndef GOTRACE_TIMELINE_H
#define GOTRACE_TIMELINE_H

#include <gotrace/reader.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gotrace_timeline gotrace_timeline;

/** What a span is. Each is a bit, so that a set of kinds is their sum. The comments say what its `name` and
 *  `cause` are, where it has them. */
typedef enum gotrace_span_kind {
    /** A goroutine runs. `name`: a GC worker's label. `cause`: the goroutine itself, where it stopped. */
    GOTRACE_SPAN_RUNNING = 1 << 0,
    /** A goroutine waits for a proc. `name`: why it stopped, if it did. `cause`: who woke or created it. */
    GOTRACE_SPAN_RUNNABLE = 1 << 1,
    /** A goroutine is in a system call. `name`: the innermost function. */
    GOTRACE_SPAN_SYSCALL = 1 << 2,
    /** A goroutine is blocked. `name`: the reason, or "coroutine". `cause`: who woke it. */
    GOTRACE_SPAN_WAITING = 1 << 3,

    /** A goroutine exists. `cause`: who created it. */
    GOTRACE_SPAN_LIFE = 1 << 4,
    /** A region, with its `name`. `cause`: the goroutine itself, where it ended the region. */
    GOTRACE_SPAN_REGION = 1 << 5,
    /** A task, with its `name`. `cause`: who ended it. */
    GOTRACE_SPAN_TASK = 1 << 6,
    /** A cycle of the collector, to the end of marking. */
    GOTRACE_SPAN_GC = 1 << 7,
    /** The whole program stands still. `name`: the reason. */
    GOTRACE_SPAN_PAUSE = 1 << 8,
    /** A goroutine helps the collector mark, or waits to. */
    GOTRACE_SPAN_ASSIST = 1 << 9,
    /** A proc sweeps. */
    GOTRACE_SPAN_SWEEP = 1 << 10
} gotrace_span_kind;

#define GOTRACE_SPAN_STATES                                                                                  \
    (GOTRACE_SPAN_RUNNING | GOTRACE_SPAN_RUNNABLE | GOTRACE_SPAN_SYSCALL | GOTRACE_SPAN_WAITING)

/** Bits of gotrace_span.flags. */
enum gotrace_span_flag {
    /** No event began it. `from` is that of its goroutine's life, or else the time of the first event. */
    GOTRACE_SPAN_FLAG_BEGAN_BEFORE = 1 << 0,
    /** No event has ended it. `until` is the time of the latest. */
    GOTRACE_SPAN_FLAG_OPEN = 1 << 1,
    /** A region, pause or assist whose goroutine ended inside it, at `until`. */
    GOTRACE_SPAN_FLAG_ABANDONED = 1 << 2,
    /** The state in which a goroutine was created. */
    GOTRACE_SPAN_FLAG_CREATED = 1 << 3,
    /** A state other than running that lies within an assist. */
    GOTRACE_SPAN_FLAG_IN_ASSIST = 1 << 4
};

/** Something that lasted. It never grows. Its texts and stacks belong to the timeline, and last until that is
 *  reset or trimmed. Equal texts have one address, and so do stacks with one digest, so addresses can key a
 *  table. */
typedef struct gotrace_span {
    uint32_t kind;  /**< A gotrace_span_kind. */
    uint32_t flags; /**< Bits of gotrace_span_flag. */

    /* On the clock of gotrace_event.time. */
    uint64_t from, until;
    uint64_t first_seen; /**< When an event first showed it: `from`, unless it began before. */

    uint64_t goroutine; /**< Whose it is, or who began it; or GOTRACE_NONE. */
    /** Where it began, or GOTRACE_NONE. A goroutine that changes procs as it runs begins a new span. */
    uint64_t proc;
    uint64_t task;   /**< Of a task, its id. Otherwise that of the goroutine's innermost region, or 0. */
    uint64_t parent; /**< Of a task: its parent's id, or 0. */
    uint64_t cause;  /**< A goroutine, as the kind says; or GOTRACE_NONE. */

    gotrace_text name;
    /** The function in which the goroutine began. If that was before the trace, it is empty until one of the
     *  goroutine's stacks shows it, so its life is the span that knows best. If it was created at a frame
     *  with no name, as in format 1.5, this is the address, such as "0x401000". */
    gotrace_text function;
    /* Neither is NULL, but either may be empty. */
    const gotrace_stack *stack;       /**< Where it began; for a state, where the goroutine was last seen. */
    const gotrace_stack *cause_stack; /**< Where its cause was. */
} gotrace_span;

typedef struct gotrace_timeline_options {
    uint32_t size;                      /**< sizeof this struct. */
    uint32_t kinds;                     /**< The kinds to yield; by default all. Fewer are faster. */
    const gotrace_allocator *allocator; /**< Copied; by default malloc and free. */
    size_t max_memory;                  /**< Bytes held at once; by default 4 GiB. */
} gotrace_timeline_options;

/** Make a timeline, to be fed or given a reader.
 *  @retval GOTRACE_OK             `*timeline` is the caller's to destroy. Otherwise it is NULL.
 *  @retval GOTRACE_E_MISUSE       The allocator is incomplete.
 *  @retval GOTRACE_E_UNSUPPORTED  An option or a kind is of a later release.
 *  @retval GOTRACE_E_NO_MEMORY, GOTRACE_E_LIMIT */
GOTRACE_API gotrace_status gotrace_timeline_create(gotrace_timeline **timeline,
                                                   const gotrace_timeline_options *options);

/** Free a timeline and all that its spans borrow. NULL is allowed. */
GOTRACE_API void gotrace_timeline_destroy(gotrace_timeline *timeline);

/** Reset, and pull events from a reader, which must outlast the reading. If it fails, the open spans still
 *  come, and then its failure is the timeline's. */
GOTRACE_API void gotrace_timeline_from_reader(gotrace_timeline *timeline, gotrace_reader *reader);

/** Follow the next events of a reader, which may start anywhere in a trace. Nothing of them is borrowed. The
 *  spans that they close are held until they are taken.
 *  @retval GOTRACE_E_MISUSE  Input is finished, or there is a reader: nothing changes, not even the error.
 *                            Or an event is not as the reader yields them, which is a failure.
 *  @retval <0                See gotrace_timeline_error. It repeats until a reset. */
GOTRACE_API gotrace_status gotrace_timeline_feed(gotrace_timeline *timeline, const gotrace_event *events,
                                                 size_t count);

/** Whether events of a type bear on the timeline's spans. The others may be left out, as gotrace_reader_want
 *  does, but for the first event and the last, which say how long the trace is. A `function` from
 *  before the trace may then be found later, or not at all. */
GOTRACE_API bool gotrace_timeline_needs(const gotrace_timeline *timeline, unsigned type);

/** Say that no more events come, or that no more are to be pulled. */
GOTRACE_API void gotrace_timeline_finish(gotrace_timeline *timeline);

/** Take one span.
 *  @retval GOTRACE_OK          `*span` is filled.
 *  @retval GOTRACE_NEED_INPUT  Feed or finish the timeline, or the reader that it pulls from.
 *  @retval GOTRACE_END         There are no more spans.
 *  @retval <0                  See gotrace_timeline_error. It repeats until a reset. */
GOTRACE_API gotrace_status gotrace_timeline_next(gotrace_timeline *timeline, gotrace_span *span);

/** Take up to `capacity` spans (at least 1), which is faster. Results are those of gotrace_timeline_next:
 *  with GOTRACE_OK `*count` is at least 1, otherwise it is 0. */
GOTRACE_API gotrace_status gotrace_timeline_read(gotrace_timeline *timeline, gotrace_span *spans,
                                                 size_t capacity, size_t *count);

/** Step through the spans that are open after the latest event, in no order that means anything. Start with
 *  `*position` at 0, and again after each event. Returns false after the last. */
GOTRACE_API bool gotrace_timeline_next_open(const gotrace_timeline *timeline, size_t *position,
                                            gotrace_span *span);

/** Find a goroutine's state after the latest event. Returns false if it is not known to be alive, or if no
 *  state is among the kinds. */
GOTRACE_API bool gotrace_timeline_state(const gotrace_timeline *timeline, uint64_t goroutine,
                                        gotrace_span *span);

/** Let go of the texts and stacks of all spans that were taken, so that an endless stream needs no more
 *  memory as it goes. Call it as often as you like: it works only when that pays, and when no closed span
 *  waits to be taken. It needs room for a second copy of what the open spans have. */
GOTRACE_API void gotrace_timeline_trim(gotrace_timeline *timeline);

/** The failure that stopped the timeline; never NULL. */
GOTRACE_API const gotrace_error *gotrace_timeline_error(const gotrace_timeline *timeline);

/** Forget the reader, the spans and the error, to be fed a new trace. The options stay. */
GOTRACE_API void gotrace_timeline_reset(gotrace_timeline *timeline);

#ifdef __cplusplus
}
#endif
#endif
