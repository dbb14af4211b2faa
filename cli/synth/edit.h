/* The ways to make a trace smaller or simpler. Each reads a trace in memory, and writes a candidate. */
#ifndef CLI_SYNTH_EDIT_H
#define CLI_SYNTH_EDIT_H

#include "core/text.h"

#include <gotrace/gotrace.h>

/* Each works on the items from `first` up to `end`. */
enum edit_kind {
    /* On the ordered events of a valid trace. The writer keeps the result valid: it leaves out what an edit
     * has made impossible. */
    DROP_EVENTS,
    FOLD_EVENTS,      /* All before `end` become the statuses that the trace opens with. */
    DROP_SCHEDULING,  /* Each goroutine that does anything else runs throughout, on a thread of its own. */
    DROP_EVENT_TYPES, /* The items are types. */
    /* On records, up to any damage. In a valid v1 trace, sequence numbers follow. */
    DROP_RECORDS,
    DROP_RECORD_TYPES,
    DROP_LATE_RECORDS, /* The items are slices of the trace's time, of which all from `first` on go. */
    DROP_GOROUTINES,   /* Only in a valid v1 trace, as the next. */
    DROP_TURNS,        /* A turn takes a goroutine from runnable to runnable, or a range from begin to end. */
    /* On the damaged tail. */
    DROP_BYTES,
    /* On the values in records, up to any damage. */
    CLEAR_STACKS, /* The items are ids. They become 0, and their definitions go. */
    CLEAR_STRINGS,
    CUT_STACK,     /* The items are the frames of one stack. */
    CUT_TEXT,      /* The items are the bytes of one text. */
    NAME_TEXTS,    /* Each becomes a letter. */
    LOWER_NUMBERS, /* The items are ids and amounts, each with all its uses. */
    CLOSE_GAPS,    /* The items are the gaps between times. Their order stays, and so do ties. */

    FIRST_RECORD_EDIT = DROP_RECORDS,
    FIRST_VALUE_EDIT = CLEAR_STACKS
};

struct edit {
    enum edit_kind kind;
    size_t first;
    size_t end;
    size_t which; /* The stack or text to cut, counted in the order of the file. */
};

static inline bool edit_covers(struct edit edit, size_t item)
{
    return edit.first <= item && item < edit.end;
}

/* What a trace is, by our decoder and strict reader. */
struct trace_info {
    enum { DAMAGED, LEXICALLY_VALID, VALID } soundness;
    size_t size;
    size_t whole; /* The size without the damaged tail, which in v2 starts with the batch at fault. */
    size_t records;
    size_t stacks, texts; /* The records that hold one. */
    size_t events;        /* If it is valid. */
    uint64_t first_ticks, last_ticks;
};

struct editor {
    const gotrace_format *format;
    gotrace_decoder *decoder;
    gotrace_encoder *encoder;
    gotrace_reader *reader;
    gotrace_writer *writer;
    void *memory;
    gotrace_builder *builder;
};

void editor_open(struct editor *editor, const gotrace_format *format);
void editor_close(struct editor *editor);

struct trace_info editor_inspect(const struct editor *editor, gotrace_text trace);

/* How many things in a valid v1 trace our reader takes, and Go's parser may not. 0 for any other trace. */
size_t editor_count_oddities(const struct editor *editor, gotrace_text trace, const struct trace_info *info);

/* How many items a trace has for an edit, whatever its range; 0 if it does not apply. */
size_t editor_count_items(const struct editor *editor, gotrace_text trace, const struct trace_info *info,
                          struct edit edit);

/* Replaces the contents of `out`. Returns false if there is no result. */
bool editor_apply(const struct editor *editor, gotrace_text trace, const struct trace_info *info,
                  struct edit edit, struct text *out);

#endif
