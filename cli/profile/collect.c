#include "profile/collect.h"

#include "common/hash.h"
#include "timeline/wait_reason.h"

#include <stdlib.h>

struct collector {
    struct profile_builder *builder;
    struct dictionary *dictionary;
    bool go_compatible;
    bool follows_runs; /* It matters where running goroutines are. */
    uint64_t now;
    uint64_t cpu_samples;
    struct activity running, runnable, in_syscall, in_coroutine, unstarted, unexplained;
    gt_map stacks_by_digest; /* To the index plus 1. */
    gt_map goroutines_by_id;
    struct goroutine *goroutines; /* The first stands in for any that is unknown, and is always GONE. */
    uint32_t goroutine_count;
    uint32_t first_unused;                   /* An unused one has the next in its `entry`. */
    uint8_t target_args[GOTRACE_TYPE_LIMIT]; /* By type: which of `args` is the target. */
};

/* Once, since gotrace_event_number would search the schema at every event. */
static void find_target_args(struct collector *collector)
{
    const gotrace_schema *schema = NULL;
    for (size_t i = 0; (schema = gotrace_format_schema_at(gotrace_format_find(0), i)); i++)
        for (uint8_t arg = 0; arg < schema->arg_count; arg++)
            if (schema->fields[arg].field == GOTRACE_FIELD_TARGET)
                collector->target_args[schema->type] = arg;
}

static inline uint64_t target_of(const struct collector *collector, const gotrace_event *event)
{
    return event->args[collector->target_args[event->type]];
}

static uint32_t add_stack(struct collector *collector, const gotrace_stack *stack)
{
    uint32_t index = intern_frames(collector->dictionary, stack->frames, stack->count);
    if (stack->digest != 0)
        id_map_set(&collector->stacks_by_digest, stack->digest, index + 1);
    return index;
}

static inline const gotrace_stack *frames_of(const gotrace_event *event)
{
    static const gotrace_stack none;
    return event->resolved ? &event->resolved->stacks[0] : &none;
}

static inline uint32_t stack_of(struct collector *collector, const gotrace_event *event, size_t slot)
{
    if (!event->resolved || event->resolved->stacks[slot].count == 0)
        return 0;
    const gotrace_stack *stack = &event->resolved->stacks[slot];
    uint32_t found = id_map_get(&collector->stacks_by_digest, stack->digest);
    return found ? found - 1 : add_stack(collector, stack);
}

/* The pointer lasts until the next goroutine is added. */
static inline struct goroutine *find_goroutine(struct collector *collector, uint64_t id)
{
    return &collector->goroutines[id_map_get(&collector->goroutines_by_id, id)];
}

static struct goroutine *add_goroutine(struct collector *collector, uint64_t id)
{
    uint32_t index = id_map_get(&collector->goroutines_by_id, id);
    if (index != 0 && collector->goroutines[index].pending) {
        builder_discard_pending(&collector->goroutines[index]);
    } else if (index == 0 && collector->first_unused != 0) {
        index = collector->first_unused;
        collector->first_unused = collector->goroutines[index].entry;
    } else if (index == 0) {
        index = collector->goroutine_count++;
        collector->goroutines = room_for_one(collector->goroutines, index, sizeof *collector->goroutines);
    }
    id_map_set(&collector->goroutines_by_id, id, index);
    collector->goroutines[index] = (struct goroutine){0};
    return &collector->goroutines[index];
}

/* End what the goroutine was doing. Its next interval is charged to `stack`. */
static inline void begin_interval(struct collector *collector, struct goroutine *goroutine,
                                  struct activity activity, uint32_t stack)
{
    if (builder_counts(collector->builder, goroutine->current.activity.kind))
        builder_end_interval(collector->builder, goroutine, collector->now);
    if (goroutine != collector->goroutines)
        goroutine->current = (struct interval){.from = collector->now, .activity = activity, .stack = stack};
}

/* A running goroutine shows where it is. Its run so far is charged there. */
static inline void set_running_stack(struct collector *collector, struct goroutine *goroutine, uint32_t stack,
                                     const gotrace_stack *frames)
{
    if (stack == 0)
        return;
    if (goroutine->stack == 0 && goroutine->pending)
        builder_add_stackless_intervals(collector->builder, goroutine, stack,
                                        guess_reason_from_next_stack(frames));
    goroutine->stack = goroutine->current.stack = stack;
}

static inline void stop_running(struct collector *collector, const gotrace_event *event,
                                struct activity activity)
{
    struct goroutine *goroutine = find_goroutine(collector, event->goroutine);
    uint32_t stack = stack_of(collector, event, 0);
    set_running_stack(collector, goroutine, stack, frames_of(event));
    goroutine->lacks_stack = stack == 0;
    if (goroutine->lacks_stack)
        goroutine->stack = builder_root_stack(collector->builder, goroutine->stack);
    begin_interval(collector, goroutine, activity, stack);
}

static inline void start_running(struct collector *collector, struct goroutine *goroutine)
{
    if (collector->go_compatible && !goroutine->has_run) {
        goroutine->current.activity.kind = GONE;
        if (goroutine->pending)
            builder_discard_pending(goroutine);
    }
    begin_interval(collector, goroutine, collector->running, 0);
    goroutine->has_run = true;
}

/* The wait for a proc is charged to the event's goroutine in a sched profile, as Go does it. */
static inline void make_runnable(struct collector *collector, struct goroutine *goroutine,
                                 const gotrace_event *event)
{
    uint32_t stack = collector->builder->profile->type == PROFILE_SCHED ? stack_of(collector, event, 0) : 0;
    begin_interval(collector, goroutine, collector->runnable,
                   stack || collector->go_compatible ? stack : goroutine->stack);
}

static void set_wait_reason(struct collector *collector, struct goroutine *goroutine, const char *reason)
{
    if (reason && goroutine->current.activity.kind == UNEXPLAINED && !collector->go_compatible)
        goroutine->current.activity =
            builder_wait_activity(collector->builder, (gotrace_text){reason, strlen(reason)});
}

static inline void unblock(struct collector *collector, const gotrace_event *event)
{
    struct goroutine *goroutine = find_goroutine(collector, target_of(collector, event));
    if (goroutine->current.activity.kind == UNEXPLAINED)
        set_wait_reason(collector, goroutine, guess_reason_from_waker(frames_of(event)));
    make_runnable(collector, goroutine, event);
}

static void create(struct collector *collector, const gotrace_event *event)
{
    struct membership member =
        scope_inherit(collector->builder->scope, &find_goroutine(collector, event->goroutine)->member);
    struct goroutine *goroutine = add_goroutine(collector, target_of(collector, event));
    goroutine->member = member;
    goroutine->stack = stack_of(collector, event, 1);
    goroutine->may_reuse_id = event->type == GOTRACE_EV_GO_CREATE_SYSCALL;
    if (event->type == GOTRACE_EV_GO_CREATE)
        make_runnable(collector, goroutine, event);
    else if (event->type == GOTRACE_EV_GO_CREATE_BLOCKED)
        begin_interval(collector, goroutine, collector->unstarted, goroutine->stack);
    else
        begin_interval(collector, goroutine, collector->in_syscall, 0);
}

static void destroy(struct collector *collector, const gotrace_event *event)
{
    uint32_t index = id_map_get(&collector->goroutines_by_id, event->goroutine);
    struct goroutine *goroutine = &collector->goroutines[index];
    begin_interval(collector, goroutine, (struct activity){.kind = GONE}, 0);
    if (index == 0 || (collector->go_compatible && goroutine->may_reuse_id))
        return;
    builder_finish_goroutine(collector->builder, goroutine);
    id_map_set(&collector->goroutines_by_id, event->goroutine, 0);
    goroutine->entry = collector->first_unused;
    collector->first_unused = index;
}

static void switch_coroutines(struct collector *collector, const gotrace_event *event)
{
    struct goroutine *target = find_goroutine(collector, target_of(collector, event));
    set_wait_reason(collector, target, "coroutine");
    if (collector->go_compatible)
        make_runnable(collector, target, event);
    start_running(collector, target);
    if (event->type == GOTRACE_EV_GO_SWITCH)
        stop_running(collector, event, collector->in_coroutine);
    else
        destroy(collector, event);
}

/* The runtime states a goroutine when something first happens to it, or else as the generation ends.
 * Either way it has been in that state since the trace began. */
static struct goroutine *add_existing_goroutine(struct collector *collector, const gotrace_event *event)
{
    uint64_t status = 0;
    (void)gotrace_event_number(event, GOTRACE_FIELD_STATUS, &status);
    struct goroutine *goroutine = add_goroutine(collector, target_of(collector, event));
    goroutine->predates_trace = goroutine->lacks_stack = goroutine->may_reuse_id = true;
    goroutine->has_run = status == GOTRACE_GOROUTINE_RUNNING;
    goroutine->current.from =
        (event->flags & GOTRACE_OPENING) && !collector->go_compatible ? 0 : collector->now;
    goroutine->current.activity = status == GOTRACE_GOROUTINE_RUNNING    ? collector->running
                                  : status == GOTRACE_GOROUTINE_RUNNABLE ? collector->runnable
                                  : status == GOTRACE_GOROUTINE_SYSCALL  ? collector->in_syscall
                                                                         : collector->unexplained;
    return goroutine;
}

static void handle_status(struct collector *collector, const gotrace_event *event)
{
    struct goroutine *goroutine = find_goroutine(collector, target_of(collector, event));
    if (goroutine->current.activity.kind == GONE)
        goroutine = add_existing_goroutine(collector, event);
    if (!goroutine->lacks_stack || collector->go_compatible)
        return;
    gotrace_stack stack = *frames_of(event);
    if (stack.count == 1)
        goroutine->entry = stack_of(collector, event, 0); /* All that v1 tells of a goroutine. */
    if (stack.count <= 1)
        return;
    set_wait_reason(collector, goroutine, guess_reason_from_own_stack(&stack));
    if (goroutine->current.activity.kind == UNEXPLAINED)
        goroutine->current.activity = builder_wait_activity(collector->builder, (gotrace_text){0});
    uint32_t charged = goroutine->current.stack;
    bool is_wakers = charged != 0 && goroutine->current.activity.kind == RUNNABLE;
    set_running_stack(collector, goroutine, add_stack(collector, &stack), &stack);
    goroutine->current.stack = is_wakers ? charged : goroutine->stack;
    goroutine->lacks_stack = false;
}

/* Ends an interval of running where it shows a stack, and begins another. */
static void split_running_interval(struct collector *collector, struct goroutine *goroutine, uint32_t stack,
                                   const gotrace_event *event)
{
    if (goroutine->current.activity.kind != RUNNING)
        return;
    set_running_stack(collector, goroutine, stack, frames_of(event));
    begin_interval(collector, goroutine, collector->running, 0);
}

/* Only CPU samples show the runtime's outermost calls. */
static size_t depth_without_runtime_roots(const gotrace_stack *stack)
{
    size_t depth = stack->count;
    while (depth > 1 && (gt_text_is(stack->frames[depth - 1].function, "runtime.goexit") ||
                         gt_text_is(stack->frames[depth - 1].function, "runtime.main")))
        depth--;
    return depth;
}

static void handle_cpu_sample(struct collector *collector, const gotrace_event *event)
{
    struct goroutine *goroutine = find_goroutine(collector, event->goroutine);
    collector->cpu_samples++;
    if (collector->builder->profile->type == PROFILE_CPU) {
        builder_add_cpu_sample(collector->builder, goroutine, stack_of(collector, event, 0), collector->now);
    } else if (collector->follows_runs) {
        struct stack stack = stack_at(collector->dictionary, stack_of(collector, event, 0));
        stack.depth = MIN(stack.depth, depth_without_runtime_roots(frames_of(event)));
        split_running_interval(collector, goroutine, intern_stack(collector->dictionary, stack), event);
    }
}

static void handle_annotation(struct collector *collector, const gotrace_event *event)
{
    struct goroutine *goroutine = find_goroutine(collector, event->goroutine);
    if (goroutine == collector->goroutines)
        return;
    if (collector->follows_runs || goroutine->stack == 0)
        split_running_interval(collector, goroutine, stack_of(collector, event, 0), event);
    if (goroutine->stack == 0 && goroutine->pending) /* What came before must be judged by the old scope. */
        builder_add_stackless_intervals(collector->builder, goroutine, 0, NULL);
    if (scope_follow(collector->builder->scope, &goroutine->member, event, collector->now) &&
        goroutine->pending)
        builder_add_outside_samples(collector->builder, goroutine);
}

static void handle_clock_snapshot(struct collector *collector, const gotrace_event *event)
{
    /* A clock from before 1980 was made up by a converter. One after 2255 would overflow. */
    const uint64_t earliest = 315532800;
    const uint64_t latest = 9000000000;
    const uint64_t second = 1000000000;
    uint64_t sec = 0;
    uint64_t nsec = 0;
    (void)gotrace_event_number(event, GOTRACE_FIELD_SEC, &sec);
    (void)gotrace_event_number(event, GOTRACE_FIELD_NSEC, &nsec);
    struct profile *profile = collector->builder->profile;
    if (profile->unix_origin == 0 && sec >= earliest && sec < latest && nsec < second &&
        collector->now < sec * second)
        profile->unix_origin = sec * second + nsec - collector->now;
}

static inline void handle_event(struct collector *collector, const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_GO_START:
        start_running(collector, find_goroutine(collector, target_of(collector, event)));
        break;
    case GOTRACE_EV_GO_SYSCALL_END:
        start_running(collector, find_goroutine(collector, event->goroutine));
        break;
    case GOTRACE_EV_GO_BLOCK:
        stop_running(collector, event,
                     builder_wait_activity(collector->builder,
                                           event->resolved ? event->resolved->texts[0] : (gotrace_text){0}));
        break;
    case GOTRACE_EV_GO_STOP:
        stop_running(collector, event, collector->runnable);
        break;
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        stop_running(collector, event, collector->in_syscall);
        break;
    case GOTRACE_EV_GO_UNBLOCK:
        unblock(collector, event);
        break;
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        make_runnable(collector, find_goroutine(collector, event->goroutine), event);
        break;
    case GOTRACE_EV_GO_CREATE:
    case GOTRACE_EV_GO_CREATE_BLOCKED:
    case GOTRACE_EV_GO_CREATE_SYSCALL:
        create(collector, event);
        break;
    case GOTRACE_EV_GO_DESTROY:
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        destroy(collector, event);
        break;
    case GOTRACE_EV_GO_SWITCH:
    case GOTRACE_EV_GO_SWITCH_DESTROY:
        switch_coroutines(collector, event);
        break;
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        handle_status(collector, event);
        break;
    case GOTRACE_EV_CPU_SAMPLE:
        handle_cpu_sample(collector, event);
        break;
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
        handle_annotation(collector, event);
        break;
    case GOTRACE_EV_CLOCK_SNAPSHOT:
        handle_clock_snapshot(collector, event);
        break;
    default:
        break;
    }
}

uint64_t collect(struct reading *reading, struct profile_builder *builder)
{
    struct profile *profile = builder->profile;
    struct collector collector = {
        .builder = builder,
        .dictionary = profile->dictionary,
        .go_compatible = builder->go_compatible,
        .follows_runs = builder_counts(builder, RUNNING),
        .running = builder_activity(builder, RUNNING, STATE_RUNNING),
        .runnable = builder_activity(builder, RUNNABLE, STATE_RUNNABLE),
        .in_syscall = builder_activity(builder, IN_SYSCALL, STATE_SYSCALL),
        .in_coroutine = builder_activity(builder, ON_OTHER, "coroutine"),
        .unstarted = builder_activity(builder, ON_OTHER, "not started"),
        .unexplained = builder_activity(builder, UNEXPLAINED, "waiting"),
        .goroutines = must_allocate(1, sizeof *collector.goroutines),
        .goroutine_count = 1,
    };
    find_target_args(&collector);
    while (reading_fill(reading)) {
        for (size_t i = 0; i < reading->count; i++) {
            collector.now = reading->events[i].time - reading->origin;
            handle_event(&collector, &reading->events[i]);
        }
    }
    for (uint32_t i = 1; i < collector.goroutine_count; i++) {
        if (!collector.go_compatible)
            begin_interval(&collector, &collector.goroutines[i], (struct activity){.kind = GONE}, 0);
        builder_finish_goroutine(builder, &collector.goroutines[i]);
    }
    profile->start = MIN(builder->range.from, collector.now);
    profile->duration = MIN(builder->range.until, collector.now) - profile->start;

    map_free(&collector.stacks_by_digest);
    map_free(&collector.goroutines_by_id);
    free(collector.goroutines);
    return collector.cpu_samples;
}
