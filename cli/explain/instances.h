/* The first pass: which tasks, regions or lives of goroutines are to be explained. */
#ifndef CLI_EXPLAIN_INSTANCES_H
#define CLI_EXPLAIN_INSTANCES_H

#include "core/reading.h"
#include "core/text.h"
#include "explain/selector.h"

#define PARTIAL_SPAN (GOTRACE_SPAN_FLAG_BEGAN_BEFORE | GOTRACE_SPAN_FLAG_OPEN | GOTRACE_SPAN_FLAG_ABANDONED)

/* Its times are the library's, and within the range. */
struct instance {
    uint32_t kind;
    uint32_t flags;  /* Those of its span. */
    bool is_clipped; /* By the range. */
    uint64_t from, until;
    uint64_t goroutine; /* The one whose path is followed. */
    uint64_t beginner;  /* Of a task, or GOTRACE_NONE. */
    uint64_t alive_at;  /* A time at which that one lived, which may lie outside the range. */
    uint64_t task;
    struct text name; /* Of a goroutine, its function. */
};

/* Instances that compete. */
struct ranking {
    struct instance *slowest; /* First the slowest. */
    size_t count;
    uint64_t seen, total; /* The number of all, and their time. */
    uint64_t bar;         /* One must take longer to be among the slowest, once enough are known. */
};

struct instances {
    struct ranking chosen;
    /* Of those with an end outside the trace, which were passed over, the slowest if it is slower than all.
     */
    struct instance longer;
    bool has_longer;
    bool are_alike; /* The chosen have one name, and all their time counts. */
};

/* For a reading that has not begun, and that can be rewound. Returns false after saying why there
 * are none, and what could be chosen. */
bool instances_find(struct instances *instances, struct reading *reading, const struct selector *selector,
                    size_t jobs);
void instances_free(struct instances *instances);

static inline uint64_t instance_length(const struct instance *instance)
{
    return instance->until - instance->from;
}

#endif
