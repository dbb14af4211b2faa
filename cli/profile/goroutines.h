/* What a profile keeps of each goroutine while it lives. */
#ifndef CLI_PROFILE_GOROUTINES_H
#define CLI_PROFILE_GOROUTINES_H

#include "profile/scope.h"

struct goroutine {
    uint64_t id;
    uint64_t since; /* Its time before this has been entered. */
    uint32_t stack; /* Where it was last seen, or 0. */
    uint32_t shown; /* The same, if that was in its present state. */
    uint32_t entry; /* Its first function, if a status gave that alone. */
    bool is_alive;
    bool lacks_stack;    /* It stopped without a stack, which a status may yet give. */
    bool predates_trace; /* It existed before the trace. */
    bool may_reuse_id;   /* It may be a C thread's, whose id serves again for each call into Go. */
    bool has_run;
    struct membership member;
    struct pending *pending; /* The builder's; mostly NULL. */
};

struct goroutines {
    struct goroutine *items; /* The first stands in for any that is unknown, and is never alive. */
    uint32_t count;
    uint32_t first_unused; /* An unused one has the next in its `entry`. */
    gt_map by_id;
};

void goroutines_init(struct goroutines *goroutines);
void goroutines_free(struct goroutines *goroutines);

/* The pointer lasts until the next goroutine is added. */
static inline struct goroutine *goroutines_find(const struct goroutines *goroutines, uint64_t id)
{
    return &goroutines->items[id_map_get(&goroutines->by_id, id)];
}

/* One that is alive and otherwise blank. It takes the place of any that has the id. */
struct goroutine *goroutines_add(struct goroutines *goroutines, uint64_t id);
void goroutines_remove(struct goroutines *goroutines, struct goroutine *goroutine);

#endif
