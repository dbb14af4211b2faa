#include "commands/opening.h"

#include <search.h>
#include <stdlib.h>

static int compare_ids(const void *left, const void *right)
{
    const uint64_t *a = left;
    const uint64_t *b = right;
    return (*a > *b) - (*a < *b);
}

/* Returns whether the goroutine is new. */
static bool add_goroutine(struct opening *opening, uint64_t id)
{
    if (tfind(&id, &opening->named, compare_ids))
        return false;
    uint64_t *key = must_allocate(1, sizeof *key);
    *key = id;
    if (!tsearch(key, &opening->named, compare_ids))
        exit(fail("out of memory"));
    return true;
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
        return opening->named && target == opening->revealed;
    default:
        return false;
    }
}

void opening_free(struct opening *opening)
{
    while (opening->named) {
        uint64_t *key = *(uint64_t **)opening->named; /* A node starts with its key. */
        (void)tdelete(key, &opening->named, compare_ids);
        free(key);
    }
}
