/* The critical path of an interval of one goroutine.
 *
 * Time in which it ran, was runnable or was in a system call is its own, and so is a wait that a timer or the
 * network ended. A wait that another goroutine ended belongs to that one's path over the same time, and the
 * time before a goroutine existed to its creator's. */
#ifndef CLI_EXPLAIN_PATH_H
#define CLI_EXPLAIN_PATH_H

#include "explain/instances.h"
#include "explain/past.h"

/* A time for which the path follows a goroutine. Visit 0 is of the one that is explained. */
struct visit {
    struct track *track;
    const struct past_span *life; /* NULL if it is not known. */
    uint64_t from, until;
    uint32_t parent;              /* The visit of the goroutine that this one woke or created. */
    const struct past_span *wait; /* That goroutine's, or NULL if it was created. */
    /* Of the visits from 0 to this one: the first after 0; the first with a wait for the collector, and the
     * last with any wait. Each is 0 if there is none. */
    uint32_t first, first_for_collector, last_waiting;
};

struct step {
    uint64_t from, until;
    const struct past_span *span; /* NULL where the goroutine did not exist, and none was its cause. */
    const gotrace_stack *stack;   /* For a run, the next that is known. Never NULL. */
    uint32_t visit;
    bool is_in_assist;
};

/* It borrows from the past, until that changes. */
struct path {
    struct step *steps; /* In order of time. They cover the interval once. */
    size_t step_count;
    struct visit *visits;
    size_t visit_count;
};

void path_find(struct path *path, struct past *past, const struct instance *instance);
void path_free(struct path *path);

/* Where the goroutine of a visit after 0 woke or created the one before. */
const gotrace_stack *visit_stack(const struct path *path, const struct visit *visit);

/* The function that the goroutine began in; failing that, the outermost one in a stack of its own. */
gotrace_text visit_function(const struct visit *visit, const gotrace_stack *stack);

/* Whether the name of one of the innermost calls starts with this. */
bool is_inside(const gotrace_stack *stack, const char *function);

#endif
