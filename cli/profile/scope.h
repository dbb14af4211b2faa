/* Which goroutines are in the tasks and regions that the user named, as the events go by. */
#ifndef CLI_PROFILE_SCOPE_H
#define CLI_PROFILE_SCOPE_H

#include "core/command.h"
#include "profile/table.h"

#include <gotrace/event.h>

/* The names that one option asks for. */
struct name_filter {
    const char *option;
    struct table names; /* Those asked for, then a few others from the trace, to suggest. */
    uint32_t wanted;    /* How many were asked for. With none, everything passes. */
    bool *has_matched;  /* For each of those. */
    bool matched;       /* Any. */
};

/* An interval in which one goroutine has chosen tasks open. Those that it starts meanwhile share it. */
struct task_period {
    uint64_t open_tasks;
    uint64_t end;
};

struct scope {
    struct name_filter tasks;
    struct name_filter regions;
    gt_map chosen_tasks;  /* By task: 2 * its period, plus 1 while it is open. */
    gt_map past_tasks;    /* Chosen ones that ended with their periods, as bits: a server has millions. */
    uint32_t past_period; /* Any that is over. */
    struct task_period *periods;
    uint32_t period_count;
};

/* A goroutine's part in it. A zeroed one is in nothing. Periods are numbered from 1. */
struct membership {
    uint32_t depth;         /* Of open regions. */
    uint32_t region_depth;  /* That of the outermost region with a chosen name, or 0. */
    uint32_t task_depth;    /* That of the outermost region of a chosen task, or 0. */
    uint32_t region_period; /* That task's. */
    uint32_t period;
    bool is_inherited; /* The period came from its creator. */
};

/* From --task and --region. The scope must not move afterwards. */
void scope_init(struct scope *scope, const struct call *call);
void scope_free(struct scope *scope);

/* Follow the begin or end of a task or region. Returns true at the end of a chosen region that began
 * before the trace: the goroutine has been in it all along. */
bool scope_follow(struct scope *scope, struct membership *member, const gotrace_event *event, uint64_t now);

struct membership scope_inherit(const struct scope *scope, const struct membership *creator);

static inline bool scope_has_region(const struct scope *scope, const struct membership *member)
{
    return scope->regions.wanted == 0 || member->region_depth > 0;
}

/* Whether a task that has begun is one of those named, or a subtask of one. */
bool scope_has_task(const struct scope *scope, uint64_t task);

/* When the goroutine's work for the chosen tasks ended: 0 if it did none, UINT64_MAX if it goes on. */
static inline uint64_t scope_task_end(const struct scope *scope, const struct membership *member)
{
    if (scope->tasks.wanted == 0 || member->task_depth > 0)
        return UINT64_MAX;
    return member->period ? scope->periods[member->period - 1].end : 0;
}

/* Returns false, after saying which names `trace` does have, if an option matched nothing. Warns of a
 * single name that did not. */
bool scope_was_found(const struct scope *scope, const char *trace);

#endif
