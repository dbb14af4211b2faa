/* Minimum mutator utilization: the least share of the procs' time that the collector left to the program, in
 * any window of a given length. The collector takes all procs in its pauses, and one for each worker or
 * assist that runs; an idle worker takes none. */
#ifndef CLI_SUMMARY_UTILIZATION_H
#define CLI_SUMMARY_UTILIZATION_H

#include "common/heap.h"
#include "summary/store.h"
#include "timeline/period.h"

enum { WINDOW_1MS, WINDOW_10MS, WINDOW_100MS, WINDOW_COUNT };
extern const uint64_t window_lengths[WINDOW_COUNT];

struct window {
    double least;  /* The result, from 0 to 1. */
    uint64_t from; /* Where the first such window begins. */
    uint64_t most_taken;
    size_t step; /* The first at which no window has begun yet. */
};

/* All zeros is a new one. */
struct utilization {
    bool is_known; /* After utilization_finish: whether the period has any time with a known GOMAXPROCS. */
    struct window windows[WINDOW_COUNT];
    uint64_t procs; /* GOMAXPROCS, as of `settled`; 0 if unknown. */

    uint64_t settled;  /* All before this time has been counted. */
    gt_vector changes; /* Those since, in any order. */
    gt_heap by_time;   /* Their times, each with its position as the rank. */
    int64_t busy_procs, pauses;
    uint64_t start;  /* Of the first step. */
    gt_vector steps; /* The collector's share over time, for as far back as a window reaches. */
};

bool is_collectors_pause(const gotrace_span *pause);

/* Whether utilization_add has any use for a span. Few pass. */
static inline bool may_be_collectors(const gotrace_span *span)
{
    /* No branch on the kind, which cannot be predicted. */
    uint32_t kinds =
        GOTRACE_SPAN_PAUSE | GOTRACE_SPAN_ASSIST | (span->name.size > 0 ? GOTRACE_SPAN_RUNNING : 0);
    return (span->kind & kinds) | (span->flags & GOTRACE_SPAN_FLAG_IN_ASSIST);
}

void utilization_add(struct utilization *utilization, gt_memory *memory, struct period period,
                     const gotrace_span *span);
void utilization_set_procs(struct utilization *utilization, gt_memory *memory, struct period period,
                           uint64_t time, uint64_t procs);

/* Counts all up to `now`, and lets go of it. The spans that are open must have been added as they are so far;
 * when they are added again, only their rest counts. */
void utilization_settle(struct utilization *utilization, gt_memory *memory, uint64_t now);

/* `end` is that of the period, or of the trace if that comes first. */
void utilization_finish(struct utilization *utilization, gt_memory *memory, uint64_t end);

#endif
