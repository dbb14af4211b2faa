/* Time, added up by stack and state. A zeroed set is empty. */
#ifndef CLI_PROFILE_SAMPLES_H
#define CLI_PROFILE_SAMPLES_H

#include "profile/table.h"

struct sample {
    uint32_t stack;
    uint32_t state; /* A string; 0 unless the profile has_states. */
    uint64_t count;
    uint64_t nanoseconds;
};

/* One of the waits, runs or CPU samples that a sample sums. */
struct occurrence {
    uint64_t time; /* Of its start, since the trace's first event. */
    uint64_t nanoseconds;
    uint32_t sample;
};

struct sample_set {
    struct sample *items;
    uint32_t count;
    gt_map by_key;
    struct occurrence *occurrences;
    size_t occurrence_count;
};

uint32_t samples_add_empty(struct sample_set *set, uint32_t stack, uint32_t state);

static inline uint64_t sample_key(uint32_t stack, uint32_t state)
{
    return (uint64_t)state << 32 | stack;
}

/* Returns the index of the sample that grew. */
static inline uint32_t samples_add(struct sample_set *set, struct sample more)
{
    uint32_t found = id_map_get(&set->by_key, sample_key(more.stack, more.state));
    uint32_t index = found ? found - 1 : samples_add_empty(set, more.stack, more.state);
    struct sample *sample = &set->items[index];
    sample->count += more.count;
    sample->nanoseconds = saturated_sum(sample->nanoseconds, more.nanoseconds);
    return index;
}

void samples_add_occurrence(struct sample_set *set, struct occurrence occurrence);

/* Add all of `from`, and empty it. */
void samples_move(struct sample_set *into, struct sample_set *from);

void samples_free(struct sample_set *set);

#endif
