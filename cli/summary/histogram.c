#include "summary/histogram.h"

void histogram_add(struct histogram *histogram, const gotrace_span *const *spans, size_t count)
{
    struct percentiles percentiles = histogram->percentiles;
    for (size_t i = 0; i < count; i++) {
        uint64_t length = spans[i]->until - spans[i]->from;
        unsigned dropped_bits =
            (unsigned)(63 - HISTOGRAM_BITS - __builtin_clzll(length | 1 << HISTOGRAM_BITS));
        histogram->buckets[(dropped_bits << HISTOGRAM_BITS) + (length >> dropped_bits)]++;
        percentiles_count(&percentiles, spans[i]);
    }
    histogram->percentiles = percentiles;
}

static uint64_t longest_in_bucket(size_t bucket)
{
    size_t dropped_bits = MAX(bucket >> HISTOGRAM_BITS, 1) - 1;
    uint64_t kept = bucket - (dropped_bits << HISTOGRAM_BITS);
    return ((kept + 1) << dropped_bits) - 1;
}

static uint64_t length_at(const void *source, uint64_t rank)
{
    const struct histogram *histogram = source;
    size_t bucket = 0;
    while (rank > histogram->buckets[bucket])
        rank -= histogram->buckets[bucket++];
    return MIN(longest_in_bucket(bucket), histogram->percentiles.max);
}

void histogram_finish(struct histogram *histogram)
{
    percentiles_find(&histogram->percentiles, length_at, histogram);
}
