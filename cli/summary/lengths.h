/* How long tasks, or regions, lasted, by name. */
#ifndef CLI_SUMMARY_LENGTHS_H
#define CLI_SUMMARY_LENGTHS_H

#include "summary/percentiles.h"
#include "summary/store.h"
#include "timeline/period.h"

struct named_lengths {
    gt_node node;
    gotrace_text name;
    gt_vector lengths;           /* Of uint64_t. */
    struct percentiles complete; /* Of those with both ends in the period. */
    uint64_t partial;            /* The others that overlap it. */
};

/* The one of some partial spans that has the most time in the period, cut to that; or all zeros. */
struct longest_partial {
    struct instance instance;
    gotrace_text name;
};

/* All zeros is an empty one. */
struct lengths {
    gt_map by_name;
    gt_vector ranked;                  /* Pointers to the records, by falling total. */
    struct longest_partial earlier;    /* Of those that began before the period. */
    struct longest_partial unfinished; /* Of those that begin in it, and do not end in it. */
};

void lengths_add(struct lengths *lengths, gt_memory *memory, struct period period, const gotrace_span *span);

/* Finds the percentiles, and fills `ranked`. */
void lengths_finish(struct lengths *lengths, gt_memory *memory);

static inline const struct named_lengths *lengths_at(const struct lengths *lengths, size_t rank)
{
    return ((struct named_lengths **)lengths->ranked.data)[rank];
}

/* The name that has the longest of all; NULL if none is complete. */
const struct named_lengths *lengths_slowest(const struct lengths *lengths);

#endif
