/* The ways to make a trace smaller. Each reads a trace in memory, and writes a candidate. */
#ifndef CLI_SYNTH_EDIT_H
#define CLI_SYNTH_EDIT_H

#include "core/text.h"

#include <gotrace/gotrace.h>

/* Each works on the items from `first` up to `end`. */
enum edit_kind {
    /* On the ordered events of a valid v2 trace. The writer keeps the result valid: it leaves out what an
     * edit has made impossible. */
    DROP_EVENTS,
    FOLD_EVENTS,      /* All before `end` become the statuses that the trace opens with. */
    DROP_SCHEDULING,  /* Each goroutine that does anything else runs throughout, on a thread of its own. */
    DROP_EVENT_TYPES, /* The items are types. */
    DROP_STACKS,
    DROP_TEXTS,
    /* On records, up to any damage. */
    DROP_RECORDS,
    DROP_RECORD_TYPES,
    DROP_LATE_RECORDS, /* The items are slices of the trace's time, of which all from `first` on go. */
    /* On the damaged tail. */
    DROP_BYTES
};

struct edit {
    enum edit_kind kind;
    size_t first;
    size_t end;
};

/* What a trace is, by our decoder and strict reader. */
struct trace_info {
    enum { DAMAGED, LEXICALLY_VALID, VALID } soundness;
    size_t size;
    size_t whole; /* The size without the damaged tail, which in v2 starts with the batch at fault. */
    size_t records;
    size_t events; /* If it is valid. */
    uint64_t first_ticks, last_ticks;
};

struct editor {
    const gotrace_format *format;
    gotrace_decoder *decoder;
    gotrace_encoder *encoder;
    gotrace_reader *reader;
    gotrace_writer *writer; /* NULL for v1. */
    void *memory;
    gotrace_builder *builder;
};

void editor_open(struct editor *editor, const gotrace_format *format);
void editor_close(struct editor *editor);

struct trace_info editor_inspect(const struct editor *editor, gotrace_text trace);

/* How many items a trace has for this kind of edit; 0 if it does not apply. */
size_t editor_count_items(const struct editor *editor, const struct trace_info *info, enum edit_kind kind);

/* Replaces the contents of `out`. Returns false if there is no result. */
bool editor_apply(const struct editor *editor, gotrace_text trace, const struct trace_info *info,
                  struct edit edit, struct text *out);

#endif
