/* Some of the instances of tasks or regions, by when they lasted. A zeroed set is empty. */
#ifndef CLI_PROFILE_INSTANCES_H
#define CLI_PROFILE_INSTANCES_H

#include "core/base.h"

struct instance {
    uint64_t owner; /* A task's id, or a region's goroutine. */
    uint64_t from;
    uint64_t until;
};

struct instances {
    struct instance *items; /* The owner of the set frees it. */
    size_t count;
};

void instances_add(struct instances *set, struct instance instance);

/* Between the last addition and the first question. */
void instances_sort(struct instances *set);

/* Whether one of the owner's instances has begun by that time, and ends after it. */
bool instances_cover(const struct instances *set, uint64_t owner, uint64_t time);

#endif
