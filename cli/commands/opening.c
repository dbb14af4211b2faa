#include "commands/opening.h"

/* Returns whether the goroutine is new. */
static bool add_goroutine(struct opening *opening, uint64_t id)
{
    return !gt_map_find(&opening->goroutines, id) && map_add(&opening->goroutines, id, sizeof(gt_node));
}

bool opening_is_first_status(struct opening *opening, const gotrace_event *event)
{
    uint64_t target = GOTRACE_NONE;
    (void)gotrace_event_number(event, GOTRACE_FIELD_TARGET, &target);
    switch (event->type) {
    case GOTRACE_EV_GO_CREATE:
    case GOTRACE_EV_GO_CREATE_BLOCKED:
    case GOTRACE_EV_GO_CREATE_SYSCALL:
        (void)add_goroutine(opening, target);
        return false;
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        opening->revealed = add_goroutine(opening, target) ? target : GOTRACE_NONE;
        return opening->revealed != GOTRACE_NONE;
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
        return opening->goroutines.count > 0 && target == opening->revealed;
    default:
        return false;
    }
}

void opening_free(struct opening *opening)
{
    map_free(&opening->goroutines);
}
