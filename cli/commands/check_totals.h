/* What `check` counts while it orders a trace. */
#ifndef CLI_CHECK_TOTALS_H
#define CLI_CHECK_TOTALS_H

#include "core/reading.h"
#include "core/text.h"

struct pause {
    uint64_t start, end;
    struct text reason;
};

struct totals {
    uint64_t generations;
    uint64_t goroutines;
    uint64_t gc_cycles;
    gotrace_type first_gc_event; /* Or 0. */
    uint64_t stackless_samples;  /* CPU samples whose stack has an id, but no frames. */
    bool in_pause, has_pause;    /* Whether each of these is known. */
    struct pause current, longest;
};

/* Reads to the end, or to a failure, in up to `jobs` parts at once. Returns how many parts have joined. */
size_t totals_collect(struct totals *totals, struct reading *reading, size_t jobs);
void totals_free(struct totals *totals);

#endif
