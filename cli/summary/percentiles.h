/* What a summary tells of many spans of a kind. */
#ifndef CLI_SUMMARY_PERCENTILES_H
#define CLI_SUMMARY_PERCENTILES_H

#include "core/base.h"

#include <gotrace/timeline.h>

/* Enough of a span to find it again. */
struct instance {
    uint64_t from, until;
    uint64_t goroutine, task;
};

struct percentiles {
    uint64_t count, total;
    uint64_t p50, p90, p99, max;
    struct instance slowest; /* Of several, the first to end. */
};

/* Keeps all but the three percentiles up to date. */
static inline void percentiles_count(struct percentiles *percentiles, const gotrace_span *span)
{
    uint64_t length = span->until - span->from;
    percentiles->total = saturated_sum(percentiles->total, length);
    if (percentiles->count++ > 0 && length <= percentiles->max)
        return;
    percentiles->max = length;
    percentiles->slowest = (struct instance){span->from, span->until, span->goroutine, span->task};
}

/* The length at a rank, which counts from 1 for the shortest. */
typedef uint64_t length_at_fn(const void *source, uint64_t rank);

/* By nearest rank. */
static inline void percentiles_find(struct percentiles *percentiles, length_at_fn *length_at,
                                    const void *source)
{
    if (percentiles->count == 0)
        return;
    percentiles->p50 = length_at(source, (percentiles->count * 50 + 99) / 100);
    percentiles->p90 = length_at(source, (percentiles->count * 90 + 99) / 100);
    percentiles->p99 = length_at(source, (percentiles->count * 99 + 99) / 100);
}

#endif
