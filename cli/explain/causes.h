/* The steps of a path, added up by why they took time. Steps have one cause if the instance waited for them
 * in the same place, and they did the same thing in the same place. */
#ifndef CLI_EXPLAIN_CAUSES_H
#define CLI_EXPLAIN_CAUSES_H

#include "explain/path.h"

struct cause {
    uint64_t time;
    struct step example; /* The longest, as it is told: see told_step. */
    size_t step_count;
    uint32_t number;
};

struct causes {
    struct cause *all; /* First the longest. */
    size_t count;
    uint32_t *of_steps; /* The number of each step's cause. */
};

/* What the collector did while a goroutine waited for it is no help to anyone, so there the step is that
 * wait. */
struct step told_step(const struct path *path, const struct step *step);

void causes_find(struct causes *causes, const struct path *path);
void causes_free(struct causes *causes);

/* The steps of one, in order of time. The caller frees the array. */
const struct step **cause_steps(const struct causes *causes, const struct cause *cause,
                                const struct path *path);

#endif
