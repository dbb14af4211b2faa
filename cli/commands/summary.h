/* What `check` counts while it orders a trace. */
#ifndef CLI_SUMMARY_H
#define CLI_SUMMARY_H

#include "core/reading.h"
#include "core/text.h"

struct summary {
    uint64_t generations;
    uint64_t goroutines;
    uint64_t gc_cycles;
    uint64_t stackless_samples; /* CPU samples whose stack has an id, but no frames. */
    bool in_pause;
    uint64_t pause_start;
    struct text pause_reason;
    bool has_pause; /* One has ended, so the rest is known. */
    uint64_t longest_pause;
    uint64_t longest_start;
    struct text longest_reason;
};

/* Reads to the end, or to a failure. */
void summary_collect(struct summary *summary, struct reading *reading);
void summary_free(struct summary *summary);

#endif
