#include "filter/selection.h"

#include "filter/procs.h"

/* What the output has of a goroutine. */
enum presence {
    ABSENT,
    SHOWN, /* In its true state. */
    PARKED /* Blocked, whatever it does. */
};

struct goroutine {
    gt_node node;
    struct membership member;
    enum presence presence;
    bool is_in_syscall;
    bool is_assisting; /* In the output, as the next two. */
    size_t open_pauses;
    size_t open_regions;
    gt_vector regions; /* For each open one in the input, a byte that says whether it is shown. */
};

static const gotrace_resolved filtered_out = {.texts = {{"filtered out", sizeof "filtered out" - 1}}};
static const gotrace_resolved in_coroutine = {.texts = {{"coroutine", sizeof "coroutine" - 1}}};

/* Coming and going */

/* NULL if it is not listed. */
static struct goroutine *meet(struct selection *selection, uint64_t id)
{
    if (!scope_meet(&selection->scope, id))
        return NULL;
    return must_have(
        gt_map_find_or_put(&selection->memory.memory, &selection->goroutines, id, sizeof(struct goroutine)));
}

static void forget(struct selection *selection, struct goroutine *goroutine)
{
    gt_vector_free(&selection->memory.memory, &goroutine->regions);
    if (goroutine->presence == PARKED)
        *goroutine = (struct goroutine){goroutine->node, .presence = PARKED};
    else
        gt_map_remove(&selection->goroutines, goroutine);
}

static bool is_shown(const struct goroutine *goroutine)
{
    return goroutine && goroutine->presence == SHOWN;
}

static bool is_at_work(const struct selection *selection, const struct goroutine *goroutine)
{
    return scope_is_at_work(&selection->scope, &goroutine->member);
}

/* Whether the goroutine that performs an event can start or stop there. */
static bool runs(const struct goroutine *actor, const gotrace_event *event)
{
    return actor && !actor->is_in_syscall && event->proc != GOTRACE_NONE;
}

static void show(struct selection *selection, struct goroutine *actor, const gotrace_event *event)
{
    if (!runs(actor, event) || is_shown(actor))
        return;
    gotrace_type type = actor->presence == PARKED ? GOTRACE_EV_GO_UNBLOCK : GOTRACE_EV_GO_CREATE;
    (void)excerpt_make_up(&selection->excerpt, event, type, actor->node.id);
    (void)excerpt_make_up(&selection->excerpt, event, GOTRACE_EV_GO_START, actor->node.id);
    actor->presence = SHOWN;
}

/* Shows or parks a goroutine that runs, as its work demands. What it began while shown is shown to its end.
 */
static void adjust(struct selection *selection, struct goroutine *actor, const gotrace_event *event)
{
    if (!runs(actor, event))
        return;
    if (is_at_work(selection, actor)) {
        show(selection, actor, event);
    } else if (is_shown(actor) && !actor->is_assisting && !actor->open_pauses && !actor->open_regions) {
        excerpt_make_up(&selection->excerpt, event, GOTRACE_EV_GO_BLOCK, 0)->resolved = &filtered_out;
        actor->presence = PARKED;
    }
}

/* Go's viewer needs GOMAXPROCS, and only a goroutine that runs can give it. */
static void restate_gomaxprocs(struct selection *selection, const struct goroutine *actor,
                               const gotrace_event *event)
{
    if (selection->gomaxprocs != selection->shown_gomaxprocs && is_shown(actor) && runs(actor, event)) {
        (void)excerpt_make_up(&selection->excerpt, event, GOTRACE_EV_PROCS_CHANGE, selection->gomaxprocs);
        selection->shown_gomaxprocs = selection->gomaxprocs;
    }
}

static void keep_if(struct selection *selection, const gotrace_event *event, bool stays)
{
    if (stays)
        (void)excerpt_keep(&selection->excerpt, event);
}

/* The scheduler's events */

static struct goroutine *target_of(const struct selection *selection, const gotrace_event *event)
{
    return gt_map_find(&selection->goroutines, event->args[ARG_SUBJECT]);
}

static void create(struct selection *selection, const struct goroutine *creator, const gotrace_event *event)
{
    struct goroutine *created = meet(selection, event->args[ARG_SUBJECT]);
    if (!created)
        return;
    created->member = scope_inherit(&selection->scope, creator ? &creator->member : &(struct membership){0});
    created->is_in_syscall = event->type == GOTRACE_EV_GO_CREATE_SYSCALL;
    if (created->presence == ABSENT && is_at_work(selection, created)) {
        created->presence = SHOWN;
        (void)excerpt_keep(&selection->excerpt, event);
    }
}

static void state(struct selection *selection, const gotrace_event *event)
{
    struct goroutine *stated = meet(selection, event->args[ARG_SUBJECT]);
    if (!stated)
        return;
    stated->is_in_syscall = event->args[ARG_GOROUTINE_STATUS] == GOTRACE_GOROUTINE_SYSCALL;
    if (stated->presence == ABSENT && selection->scope.tasks.wanted == 0)
        stated->presence = SHOWN;
    keep_if(selection, event, is_shown(stated));
}

static void destroy(struct selection *selection, struct goroutine *actor, const gotrace_event *event)
{
    if (!actor)
        return;
    if (actor->presence == PARKED) /* Or every generation would restate it. */
        show(selection, actor, event);
    if (is_shown(actor) && event->type == GOTRACE_EV_GO_DESTROY)
        (void)excerpt_keep(&selection->excerpt, event);
    else if (is_shown(actor))
        (void)excerpt_make_up(&selection->excerpt, event, GOTRACE_EV_GO_DESTROY, 0);
    forget(selection, actor);
}

/* With only one of the two shown, its half is spelled out. */
static void switch_coroutines(struct selection *selection, struct goroutine *actor,
                              const gotrace_event *event)
{
    struct excerpt *excerpt = &selection->excerpt;
    const struct goroutine *target = target_of(selection, event);
    bool ends = event->type == GOTRACE_EV_GO_SWITCH_DESTROY;
    if (is_shown(actor) && is_shown(target)) {
        (void)excerpt_keep(excerpt, event);
        if (ends)
            forget(selection, actor);
        return;
    }
    if (ends)
        destroy(selection, actor, event);
    else if (is_shown(actor))
        excerpt_make_up(excerpt, event, GOTRACE_EV_GO_BLOCK, 0)->resolved = &in_coroutine;
    if (is_shown(target)) {
        (void)excerpt_make_up(excerpt, event, GOTRACE_EV_GO_UNBLOCK, target->node.id);
        (void)excerpt_make_up(excerpt, event, GOTRACE_EV_GO_START, target->node.id);
    }
}

static void follow_syscall(struct selection *selection, struct goroutine *actor, const gotrace_event *event)
{
    procs_follow(&selection->procs, &selection->excerpt, event, is_shown(actor));
    if (actor && event->type == GOTRACE_EV_GO_DESTROY_SYSCALL)
        forget(selection, actor);
    else if (actor)
        actor->is_in_syscall = event->type == GOTRACE_EV_GO_SYSCALL_BEGIN;
}

/* Ranges and annotations. These return whether the event stays. */

static bool follow_assist(struct goroutine *goroutine, const gotrace_event *event)
{
    if (!is_shown(goroutine))
        return false;
    bool was_assisting = goroutine->is_assisting;
    /* Later, an Active event may be of an assist that began unseen. */
    if (event->type != GOTRACE_EV_GC_MARK_ASSIST_ACTIVE || (event->flags & GOTRACE_OPENING))
        goroutine->is_assisting = event->type != GOTRACE_EV_GC_MARK_ASSIST_END;
    return was_assisting || goroutine->is_assisting;
}

static bool follow_pause(struct goroutine *actor, const gotrace_event *event)
{
    if (!is_shown(actor) || (event->type == GOTRACE_EV_STW_END && actor->open_pauses == 0))
        return false;
    actor->open_pauses =
        event->type == GOTRACE_EV_STW_BEGIN ? actor->open_pauses + 1 : actor->open_pauses - 1;
    return true;
}

static bool follow_task(struct selection *selection, const gotrace_event *event, bool stays)
{
    uint64_t task = event->args[ARG_SUBJECT];
    bool begins = event->type == GOTRACE_EV_USER_TASK_BEGIN;
    if (!stays || (begins && id_map_get(&selection->open_tasks, task))) /* Its id was never given back. */
        return false;
    id_map_set(&selection->open_tasks, task, begins);
    return true;
}

static bool follow_region(struct selection *selection, struct goroutine *actor, const gotrace_event *event,
                          bool stays)
{
    if (event->type == GOTRACE_EV_USER_REGION_BEGIN) {
        *(uint8_t *)must_have(gt_vector_append(&selection->memory.memory, &actor->regions, 1)) = stays;
        actor->open_regions += stays;
    } else if (actor->regions.size > 0) {
        stays = ((const uint8_t *)actor->regions.data)[--actor->regions.size];
        actor->open_regions -= stays;
    }
    return stays;
}

static bool follow_annotation(struct selection *selection, struct goroutine *actor,
                              const gotrace_event *event)
{
    struct scope *scope = &selection->scope;
    uint64_t task = event->args[ARG_SUBJECT];
    if (scope->tasks.wanted > 0 && event->type != GOTRACE_EV_USER_LOG)
        (void)scope_follow(scope, actor ? &actor->member : &(struct membership){0}, event, event->time);
    if (!actor)
        return false;
    bool is_chosen = scope_has_task(scope, task);
    if (is_chosen) /* Any goroutine may log for a task, or end it. */
        show(selection, actor, event);
    bool stays = is_shown(actor) && (is_chosen || task == 0 || scope->tasks.wanted == 0);
    if (event->type == GOTRACE_EV_USER_TASK_BEGIN || event->type == GOTRACE_EV_USER_TASK_END)
        return follow_task(selection, event, stays);
    return event->type == GOTRACE_EV_USER_LOG ? stays : follow_region(selection, actor, event, stays);
}

/* Returns the goroutine that the event's thread has afterwards, if that may have to be adjusted. */
static struct goroutine *follow(struct selection *selection, struct goroutine *actor,
                                const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_GO_START:
        actor = target_of(selection, event);
        keep_if(selection, event, is_shown(actor));
        return actor;
    case GOTRACE_EV_GO_UNBLOCK:
        keep_if(selection, event, is_shown(target_of(selection, event)));
        return NULL;
    case GOTRACE_EV_GO_CREATE:
    case GOTRACE_EV_GO_CREATE_BLOCKED:
    case GOTRACE_EV_GO_CREATE_SYSCALL:
        create(selection, actor, event);
        return NULL;
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        state(selection, event);
        return NULL;
    case GOTRACE_EV_GO_DESTROY:
        destroy(selection, actor, event);
        return NULL;
    case GOTRACE_EV_GO_SWITCH:
    case GOTRACE_EV_GO_SWITCH_DESTROY:
        switch_coroutines(selection, actor, event);
        return target_of(selection, event);
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
    case GOTRACE_EV_GO_SYSCALL_END:
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        follow_syscall(selection, actor, event);
        return event->type == GOTRACE_EV_GO_SYSCALL_END ? actor : NULL;
    case GOTRACE_EV_PROC_STATUS:
    case GOTRACE_EV_PROC_START:
    case GOTRACE_EV_PROC_STOP:
    case GOTRACE_EV_PROC_STEAL:
    case GOTRACE_EV_GC_SWEEP_BEGIN:
    case GOTRACE_EV_GC_SWEEP_END:
        procs_follow(&selection->procs, &selection->excerpt, event, is_shown(actor));
        return NULL;
    case GOTRACE_EV_GC_ACTIVE: /* One goroutine begins a cycle, and another ends it. */
    case GOTRACE_EV_GC_BEGIN:
    case GOTRACE_EV_GC_END:
    case GOTRACE_EV_GC_SWEEP_ACTIVE:
        return NULL;
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
        keep_if(selection, event, follow_assist(target_of(selection, event), event));
        return NULL;
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
    case GOTRACE_EV_GC_MARK_ASSIST_END:
        keep_if(selection, event, follow_assist(actor, event));
        return actor;
    case GOTRACE_EV_STW_BEGIN:
    case GOTRACE_EV_STW_END:
        keep_if(selection, event, follow_pause(actor, event));
        return actor;
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
    case GOTRACE_EV_USER_LOG:
        keep_if(selection, event, follow_annotation(selection, actor, event));
        return actor;
    case GOTRACE_EV_PROCS_CHANGE:
        selection->gomaxprocs = event->args[ARG_SUBJECT];
        selection->shown_gomaxprocs = is_shown(actor) ? selection->gomaxprocs : selection->shown_gomaxprocs;
        keep_if(selection, event, is_shown(actor));
        return NULL;
    case GOTRACE_EV_CLOCK_SNAPSHOT:
        keep_if(selection, event, true);
        return NULL;
    case GOTRACE_EV_END_OF_GENERATION: /* If the opening never ends, the writer supplies GOMAXPROCS. */
        keep_if(selection, event, selection->shown_gomaxprocs != 0);
        return NULL;
    case GOTRACE_EV_CPU_SAMPLE:
        keep_if(selection, event, is_shown(actor) && is_at_work(selection, actor));
        return NULL;
    default:
        keep_if(selection, event, is_shown(actor));
        return NULL;
    }
}

static bool pass_on(struct selection *selection)
{
    size_t count = selection->excerpt.count;
    selection->excerpt.count = 0;
    return stage_pass_on(&selection->stage, selection->excerpt.events, count);
}

static bool take(struct stage *stage, gotrace_event *events, size_t count)
{
    struct selection *selection = (struct selection *)stage;
    for (const gotrace_event *event = events; event < events + count; event++) {
        struct goroutine *actor = gt_map_find(&selection->goroutines, event->goroutine);
        /* Another goroutine may have ended the task. A sample's thread need not have the goroutine yet. */
        if (is_shown(actor) && event->type != GOTRACE_EV_CPU_SAMPLE && event->type != GOTRACE_EV_GO_DESTROY)
            adjust(selection, actor, event);
        actor = follow(selection, actor, event);
        adjust(selection, actor, event);
        restate_gomaxprocs(selection, actor, event);
        if (selection->excerpt.count >= EVENTS_AT_ONCE && !pass_on(selection))
            return false;
    }
    selection->taken += count;
    return pass_on(selection) && is_within_limit(selection->call, selection->memory.memory.used);
}

static bool finish(struct stage *stage)
{
    const struct selection *selection = (struct selection *)stage;
    return scope_was_found(&selection->scope, selection->trace);
}

void selection_init(struct selection *selection, const struct call *call, const struct id_list *goroutines,
                    const char *trace)
{
    *selection = (struct selection){.stage = {.take = take, .finish = finish}, .call = call, .trace = trace};
    scope_init(&selection->scope, call, goroutines);
    own_memory_init(&selection->memory);
}

void selection_free(struct selection *selection)
{
    gt_memory_end(selection->memory.memory);
    scope_free(&selection->scope);
    map_free(&selection->procs);
    map_free(&selection->open_tasks);
}
