/* Time, added up by stack and state. A zeroed tally is empty. */
#ifndef CLI_PROFILE_TALLY_H
#define CLI_PROFILE_TALLY_H

#include "profile/table.h"

struct sample {
    uint32_t stack;
    uint32_t state; /* A string; 0 except in a wall profile. */
    uint64_t count;
    uint64_t nanoseconds;
};

/* One of the waits, runs or CPU samples that a sample sums. */
struct moment {
    uint64_t time; /* Of its start, since the trace's first event. */
    uint64_t nanoseconds;
    uint32_t sample;
};

struct tally {
    struct sample *samples;
    uint32_t sample_count;
    gt_map by_key;
    struct moment *moments;
    size_t moment_count;
};

static inline uint64_t saturated_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

uint32_t tally_begin_sample(struct tally *tally, uint32_t stack, uint32_t state);

static inline uint64_t tally_key(uint32_t stack, uint32_t state)
{
    return (uint64_t)state << 32 | stack;
}

/* Returns the index of the sample that grew. */
static inline uint32_t tally_add(struct tally *tally, struct sample more)
{
    uint32_t found = id_map_get(&tally->by_key, tally_key(more.stack, more.state));
    uint32_t index = found ? found - 1 : tally_begin_sample(tally, more.stack, more.state);
    struct sample *sample = &tally->samples[index];
    sample->count += more.count;
    sample->nanoseconds = saturated_sum(sample->nanoseconds, more.nanoseconds);
    return index;
}

void tally_add_moment(struct tally *tally, struct moment moment);

/* Add all of `from`, and empty it. */
void tally_move(struct tally *into, struct tally *from);

void tally_free(struct tally *tally);

#endif
