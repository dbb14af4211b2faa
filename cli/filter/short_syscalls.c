#include "filter/short_syscalls.h"

#include "filter/arguments.h"

/* In place of a type. */
enum { REMOVED = 0 };

struct open_call {
    gt_node node;
    uint64_t position; /* Of its begin, among all events. */
    uint64_t time;
    uint64_t proc;
};

static size_t held_count(const struct short_syscalls *syscalls)
{
    return syscalls->held.end - syscalls->held.first;
}

/* `events` follow those that are held. */
static gotrace_event *event_at(struct short_syscalls *syscalls, gotrace_event *events, uint64_t position)
{
    size_t index = (size_t)(position - syscalls->passed);
    return index < held_count(syscalls) ? &syscalls->held.events[syscalls->held.first + index]
                                        : &events[index - held_count(syscalls)];
}

static void settle(struct short_syscalls *syscalls, struct open_call *call)
{
    if (call)
        gt_map_remove(&syscalls->open_calls, call);
}

static void begin_call(struct short_syscalls *syscalls, const gotrace_event *event, uint64_t position)
{
    settle(syscalls, gt_map_find(&syscalls->open_calls, event->thread));
    struct open_call *call = map_add(&syscalls->open_calls, event->thread, sizeof *call);
    *call = (struct open_call){call->node, position, event->time, event->proc};
}

static void end_call(struct short_syscalls *syscalls, gotrace_event *events, gotrace_event *end)
{
    struct open_call *call = gt_map_find(&syscalls->open_calls, end->thread);
    if (call && end->time - call->time < syscalls->least) {
        event_at(syscalls, events, call->position)->type = end->type = REMOVED;
        syscalls->removed++;
    }
    settle(syscalls, call);
}

static void lose_proc(struct short_syscalls *syscalls, uint64_t thread, uint64_t proc)
{
    struct open_call *call = gt_map_find(&syscalls->open_calls, thread);
    settle(syscalls, call && call->proc == proc ? call : NULL);
}

/* Such a status would be false without the call. With it, the writer makes its own. */
static bool restates_open_call(struct short_syscalls *syscalls, const gotrace_event *event)
{
    if (event->type != GOTRACE_EV_PROC_STATUS)
        return event->args[ARG_GOROUTINE_STATUS] == GOTRACE_GOROUTINE_SYSCALL &&
               gt_map_find(&syscalls->open_calls, event->args[ARG_STATUS_THREAD]);
    if (!gt_map_find(&syscalls->stated_procs, event->args[ARG_SUBJECT]))
        return !map_add(&syscalls->stated_procs, event->args[ARG_SUBJECT], sizeof(gt_node));
    return event->args[ARG_PROC_STATUS] == GOTRACE_PROC_ABANDONED ||
           (event->args[ARG_PROC_STATUS] == GOTRACE_PROC_SYSCALL &&
            gt_map_find(&syscalls->open_calls, event->thread));
}

static void mark_short_calls(struct short_syscalls *syscalls, gotrace_event *events, size_t count)
{
    for (gotrace_event *event = events; event < events + count; event++) {
        switch (event->type) {
        case GOTRACE_EV_GO_SYSCALL_BEGIN:
            begin_call(syscalls, event, syscalls->passed + held_count(syscalls) + (size_t)(event - events));
            break;
        case GOTRACE_EV_GO_SYSCALL_END:
            end_call(syscalls, events, event);
            break;
        case GOTRACE_EV_PROC_STOP:
        case GOTRACE_EV_GO_DESTROY_SYSCALL:
            lose_proc(syscalls, event->thread, event->proc);
            break;
        case GOTRACE_EV_PROC_STEAL:
            lose_proc(syscalls, event->args[ARG_VICTIM], event->args[ARG_SUBJECT]);
            break;
        case GOTRACE_EV_PROC_STATUS:
        case GOTRACE_EV_GO_STATUS:
        case GOTRACE_EV_GO_STATUS_STACK:
            event->type = restates_open_call(syscalls, event) ? REMOVED : event->type;
            break;
        default:
            break;
        }
    }
}

static bool pass_on(struct short_syscalls *syscalls, gotrace_event *events, size_t count)
{
    gotrace_event *kept = events;
    for (gotrace_event *event = events; event < events + count; event++)
        if (event->type != REMOVED && kept++ != event)
            kept[-1] = *event;
    syscalls->passed += count;
    return stage_pass_on(&syscalls->stage, events, (size_t)(kept - events));
}

static bool release(struct short_syscalls *syscalls, size_t count)
{
    bool is_well = count == 0 || pass_on(syscalls, &syscalls->held.events[syscalls->held.first], count);
    held_events_release(&syscalls->held, count);
    return is_well;
}

static bool take(struct stage *stage, gotrace_event *events, size_t count)
{
    struct short_syscalls *syscalls = (struct short_syscalls *)stage;
    const bool ends_generation = events[count - 1].type == GOTRACE_EV_END_OF_GENERATION;
    mark_short_calls(syscalls, events, count);
    struct open_call *oldest = NULL;
    while ((oldest = (struct open_call *)syscalls->open_calls.first) &&
           events[count - 1].time - oldest->time >= syscalls->least)
        settle(syscalls, oldest);

    size_t ready = oldest ? (size_t)(oldest->position - syscalls->passed) : held_count(syscalls) + count;
    size_t ready_held = MIN(ready, held_count(syscalls));
    if (!release(syscalls, ready_held) || !pass_on(syscalls, events, ready - ready_held))
        return false;
    for (size_t i = ready - ready_held; i < count; i++)
        held_events_add(&syscalls->held, &events[i]);
    if (ends_generation)
        held_events_outlast_generation(&syscalls->held);
    return is_within_limit(syscalls->call, syscalls->held.size);
}

static bool finish(struct stage *stage)
{
    struct short_syscalls *syscalls = (struct short_syscalls *)stage;
    return release(syscalls, held_count(syscalls));
}

void short_syscalls_init(struct short_syscalls *syscalls, const struct call *call)
{
    *syscalls = (struct short_syscalls){.stage = {.take = take, .finish = finish},
                                        .call = call,
                                        .least = option_number(call, "min-syscall", 0)};
}

void short_syscalls_free(struct short_syscalls *syscalls)
{
    map_free(&syscalls->open_calls);
    map_free(&syscalls->stated_procs);
    held_events_free(&syscalls->held);
}
