/* How many spans were open, on average, in each of some equal steps of time. Spans may come in any order. The
 * steps widen as the time grows, so their number stays within AVERAGE_STEPS. */
#ifndef CLI_EXPORT_AVERAGES_H
#define CLI_EXPORT_AVERAGES_H

#include "core/base.h"

enum { AVERAGE_STEPS = 1 << 15 };

/* It starts zeroed. */
struct averages {
    unsigned shift; /* A step has 2^shift ns. */
    struct {
        int64_t change; /* Of the number that are open. */
        double time;    /* What the changes add within the step. */
    } steps[AVERAGE_STEPS];
};

void averages_add(struct averages *averages, uint64_t from, uint64_t until);

typedef void average_fn(void *context, uint64_t time, double average);

/* Gives the first step, and then each that differs from the one before, up to a time that no span passes. */
void averages_list(const struct averages *averages, uint64_t end, average_fn *take, void *context);

#endif
