/* Percentiles in constant memory, for spans that are too many to keep. They are less than 1% too high. */
#ifndef CLI_SUMMARY_HISTOGRAM_H
#define CLI_SUMMARY_HISTOGRAM_H

#include "summary/percentiles.h"

/* Each power of two has 2^7 buckets. */
enum { HISTOGRAM_BITS = 7 };

/* All zeros is an empty one. */
struct histogram {
    struct percentiles percentiles;
    uint64_t buckets[(64 - HISTOGRAM_BITS + 1) << HISTOGRAM_BITS];
};

void histogram_add(struct histogram *histogram, const gotrace_span *const *spans, size_t count);
void histogram_finish(struct histogram *histogram);

#endif
