/* The one event that every layer reads and writes, whatever the format. */
#ifndef GOTRACE_EVENT_H
#define GOTRACE_EVENT_H

#include <gotrace/format.h>

#ifdef __cplusplus
extern "C" {
#endif

/** No thread, proc or goroutine. The formats reserve this value, so it is never an id. */
#define GOTRACE_NONE UINT64_MAX

#define GOTRACE_MAX_ARGS 6

/** Bits of gotrace_event.flags. */
enum gotrace_event_flag {
    /* Each of these says that the member of its name is known. Without it, a time is 0 and an id is
     * GOTRACE_NONE; with it, GOTRACE_NONE means that there is none. */
    GOTRACE_KNOWS_TICKS = 1 << 0,
    GOTRACE_KNOWS_TIME = 1 << 1,
    GOTRACE_KNOWS_THREAD = 1 << 2,
    GOTRACE_KNOWS_PROC = 1 << 3,
    GOTRACE_KNOWS_GOROUTINE = 1 << 4,

    /** The reader made this event up; `offset` is that of its cause. */
    GOTRACE_INVENTED = 1 << 5,
    /** Part of the trace's opening, in which statuses may still reveal goroutines that existed before
     *  it began. From the first event without this flag, every live goroutine is known. */
    GOTRACE_OPENING = 1 << 6,
    /** A v1 Stack whose length is padded to ten bytes, as from Go 1.20. */
    GOTRACE_PADDED = 1 << 7
};

/** A call in a stack. In format 1.5 only `pc` is known. */
typedef struct gotrace_frame {
    uint64_t pc;
    uint64_t line;
    gotrace_text function;
    gotrace_text file;
} gotrace_frame;

/** Borrowed frames, from the innermost call outwards. */
typedef struct gotrace_stack {
    const gotrace_frame *frames;
    size_t count;
    /** A hash of the frames, to key caches by within one process; 0 if there is none. Clear it when you
     *  change them. */
    uint64_t digest;
} gotrace_stack;

/** What an event's ids stand for. To build or redact an event, point it at one of your own. */
typedef struct gotrace_resolved {
    /** [0] is the reason, label, name or key; [1] is a log's value. From Go 1.22, the runtime keeps only
     *  the first 1,024 bytes of each. */
    gotrace_text texts[2];
    gotrace_stack stacks[2]; /**< [0] is `stack`; [1] is `target_stack`. */
} gotrace_resolved;

/** An event. It never grows, and needs no reset between uses. Its pointers are borrowed: the call that
 *  fills it says for how long. */
typedef struct gotrace_event {
    const gotrace_schema *schema;     /**< Says what `args` and `data` hold. */
    const gotrace_resolved *resolved; /**< From the reader, on events with a text or stack; else NULL. */
    const uint8_t *data;              /**< The record's inline text or encoded frames; else NULL. */
    uint32_t data_size;
    uint16_t type;  /**< A gotrace_type. */
    uint16_t flags; /**< Bits of gotrace_event_flag. */

    uint64_t args[GOTRACE_MAX_ARGS]; /**< As on the wire, then zeros. Read them by gotrace_event_number. */

    uint64_t offset; /**< Of the record's first byte in the trace. */
    uint64_t ticks;  /**< When it happened, in units of the trace's clock. */
    /** The same in nanoseconds since tick 0 of that clock, which is neither the trace's start nor 1970.
     *  The reader raises it where it would otherwise decrease. */
    uint64_t time;

    /* Who acted, as things stood just before the event. */
    uint64_t thread;
    uint64_t proc;
    uint64_t goroutine;
} gotrace_event;

/** A frame as a Stack record holds it, with the ids of String records for its names. */
typedef struct gotrace_wire_frame {
    uint64_t pc;
    uint64_t function_id;
    uint64_t file_id;
    uint64_t line;
} gotrace_wire_frame;

/** Read a number, or the id of a text or stack. Returns false, and leaves `*value` alone, if the event
 *  has no such number. */
GOTRACE_API bool gotrace_event_number(const gotrace_event *event, gotrace_field field, uint64_t *value);

/** Read a text: resolved, inline, or implied by a v1 type. It lives as long as the event's pointers.
 *  Returns false, and leaves `*text` alone, if the event has no such field or only its id. */
GOTRACE_API bool gotrace_event_text(const gotrace_event *event, gotrace_field field, gotrace_text *text);

/** Read a resolved stack, which may be empty. It lives as long as the event's pointers.
 *  Returns false, and leaves `*stack` alone, if the event has no such field or only its id. */
GOTRACE_API bool gotrace_event_stack(const gotrace_event *event, gotrace_field field, gotrace_stack *stack);

/** Step through the frames of a Stack record. Start with `*position` at 0. Returns false after the last. */
GOTRACE_API bool gotrace_event_next_frame(const gotrace_event *event, size_t *position,
                                          gotrace_wire_frame *frame);

/** Copy an event with all that it borrows, which goes into `memory` (any alignment). Returns the bytes
 *  needed; if that is more than `size`, nothing is copied. The copy lives as long as `memory`. */
GOTRACE_API size_t gotrace_event_copy(gotrace_event *copy, const gotrace_event *event, void *memory,
                                      size_t size);

/** Describe an event on one line, for people: its type, context and fields, with texts escaped. Works
 *  as snprintf does: returns the full length, and terminates `buffer` unless `size` is 0. */
GOTRACE_API size_t gotrace_event_describe(const gotrace_event *event, char *buffer, size_t size);

#ifdef __cplusplus
}
#endif
#endif
