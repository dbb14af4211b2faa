/* The ways to make a trace smaller. Each reads a trace in memory, and writes a candidate. */
#ifndef CLI_SYNTH_REWRITE_H
#define CLI_SYNTH_REWRITE_H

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
struct traits {
    enum { DAMAGED, LEXICALLY_VALID, VALID } soundness;
    size_t size;
    size_t whole; /* The size without the damaged tail, which in v2 starts with the batch at fault. */
    size_t records;
    size_t events; /* If it is valid. */
    uint64_t first_ticks, last_ticks;
};

struct rewriter {
    const gotrace_format *format;
    gotrace_decoder *decoder;
    gotrace_encoder *encoder;
    gotrace_reader *reader;
    gotrace_writer *writer; /* NULL for v1. */
    void *memory;
    gotrace_builder *builder;
};

void rewriter_open(struct rewriter *rewriter, const gotrace_format *format);
void rewriter_close(struct rewriter *rewriter);

struct traits rewriter_inspect(const struct rewriter *rewriter, gotrace_text trace);

/* How many items a trace has for this kind of edit; 0 if it does not apply. */
size_t rewriter_items(const struct rewriter *rewriter, const struct traits *traits, enum edit_kind kind);

/* Replaces the contents of `out`. Returns false if there is no result. */
bool rewriter_apply(const struct rewriter *rewriter, gotrace_text trace, const struct traits *traits,
                    struct edit edit, struct text *out);

#endif
