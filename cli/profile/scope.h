/* Which goroutines the user listed, and which are in the chosen tasks and regions, as the events go by. */
#ifndef CLI_PROFILE_SCOPE_H
#define CLI_PROFILE_SCOPE_H

#include "commands/lists.h"
#include "profile/instances.h"
#include "profile/table.h"

#include <gotrace/event.h>

/* The tasks or regions that one option asks for. */
struct name_filter {
    const char *option;
    bool is_on;         /* Otherwise no goroutine needs to be in one. */
    struct table names; /* Those asked for, then a few others from the trace, to suggest. */
    uint32_t wanted;    /* How many were asked for. With none, any name will do. */
    bool *has_matched;  /* For each of those. */
    bool matched;       /* Any. */
    bool wants_slow;    /* Only those in `slow`. */
    struct instances slow;
};

/* An interval in which one goroutine has chosen tasks open. Those that it starts meanwhile share it. */
struct task_period {
    uint64_t open_tasks;
    uint64_t end;
};

struct scope {
    gt_map listed;    /* The ids of --goroutine. With none, any goroutine will do. */
    uint64_t task_id; /* One that is chosen whatever its name, or 0. */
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
void scope_init(struct scope *scope, const struct call *call, const struct id_list *goroutines);
/* Of one task, which may have begun before the trace. */
void scope_init_for_task(struct scope *scope, uint64_t id);
void scope_free(struct scope *scope);

bool filter_allows(const struct name_filter *filter, gotrace_text name);

static inline bool scope_has_goroutine(const struct scope *scope, uint64_t id)
{
    return scope->listed.count == 0 || id_map_get(&scope->listed, id) != 0;
}

/* The same, and notes that the trace has the goroutine. */
bool scope_meet(struct scope *scope, uint64_t id);

/* Follow the begin or end of a task or region. Returns true at the end of a chosen region that began
 * before the trace: the goroutine has been in it all along. */
bool scope_follow(struct scope *scope, struct membership *member, const gotrace_event *event, uint64_t now);

struct membership scope_inherit(const struct scope *scope, const struct membership *creator);

static inline bool scope_has_region(const struct scope *scope, const struct membership *member)
{
    return !scope->regions.is_on || member->region_depth > 0;
}

/* Whether a task that has begun is one of those named, or a subtask of one. */
bool scope_has_task(const struct scope *scope, uint64_t task);

/* When the goroutine's work for the chosen tasks ended: 0 if it did none, UINT64_MAX if it goes on. */
static inline uint64_t scope_task_end(const struct scope *scope, const struct membership *member)
{
    if (!scope->tasks.is_on || member->task_depth > 0)
        return UINT64_MAX;
    return member->period ? scope->periods[member->period - 1].end : 0;
}

static inline bool scope_is_at_work(const struct scope *scope, const struct membership *member)
{
    return scope_task_end(scope, member) == UINT64_MAX;
}

/* Returns false, after saying which names `trace` does have, if an option matched nothing. Warns of a
 * single name or goroutine that did not. */
bool scope_was_found(const struct scope *scope, const char *trace);

#endif
