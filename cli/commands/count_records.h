/* Counts the records of a trace by type. */
#ifndef CLI_COUNT_RECORDS_H
#define CLI_COUNT_RECORDS_H

#include "core/decoding.h"

enum { RECENT_BANKS = 4 };

struct stats {
    const char *first_string; /* Of the format. */
    uint64_t counts[GOTRACE_TYPE_LIMIT];
    uint64_t sizes[GOTRACE_TYPE_LIMIT];
    uint64_t first; /* In ticks. */
    uint64_t last;
    uint64_t frequency;
    bool has_runtime_strings; /* A string table opens as those of a v2 runtime do. */
    uint64_t bytes;
    unsigned last_type;
    /* While counting: the size and count of each type's latest events in one word, which takes one addition.
     * Events take turns at the banks, so that few wait for an earlier one's sum. */
    uint64_t recent[RECENT_BANKS][GOTRACE_TYPE_LIMIT];
    size_t recent_count;
};

/* Decodes to the end, or to a failure. Up to `jobs` threads (at most MOST_JOBS) share a large file; returns
 * whether their counts could be used. */
bool count_records(struct stats *stats, struct decoding *decoding, size_t jobs);

#endif
