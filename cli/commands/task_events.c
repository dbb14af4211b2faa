#include "commands/task_events.h"

struct worker {
    gt_node node;
    struct membership member;
};

void task_events_init(struct task_events *task, uint64_t id)
{
    *task = (struct task_events){0};
    scope_init_for_task(&task->scope, id);
}

void task_events_free(struct task_events *task)
{
    scope_free(&task->scope);
    map_free(&task->goroutines);
}

static struct membership *member_of(struct task_events *task, uint64_t id)
{
    struct worker *worker = gt_map_find(&task->goroutines, id);
    if (!worker)
        worker = map_add(&task->goroutines, id, sizeof *worker);
    return &worker->member;
}

static bool is_at_work(const struct task_events *task, uint64_t id)
{
    const struct worker *worker = gt_map_find(&task->goroutines, id);
    return worker && scope_is_at_work(&task->scope, &worker->member);
}

bool task_events_follow(struct task_events *task, const gotrace_event *event)
{
    uint64_t target = GOTRACE_NONE;
    uint64_t named = 0;
    (void)gotrace_event_number(event, GOTRACE_FIELD_TARGET, &target);
    (void)gotrace_event_number(event, GOTRACE_FIELD_TASK, &named);
    struct worker *actor = gt_map_find(&task->goroutines, event->goroutine);
    bool belongs = is_at_work(task, event->goroutine) || is_at_work(task, target);
    switch (event->type) {
    case GOTRACE_EV_GO_CREATE:
    case GOTRACE_EV_GO_CREATE_BLOCKED:
        if (actor)
            *member_of(task, target) = scope_inherit(&task->scope, &actor->member);
        break;
    case GOTRACE_EV_GO_DESTROY:
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
    case GOTRACE_EV_GO_SWITCH_DESTROY:
        if (actor)
            gt_map_remove(&task->goroutines, actor);
        break;
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
        (void)scope_follow(&task->scope, member_of(task, event->goroutine), event, event->time);
        break;
    default:
        break;
    }
    belongs = belongs || (named != 0 && scope_has_task(&task->scope, named));
    task->has_any |= belongs;
    return belongs;
}
