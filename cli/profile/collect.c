#include "profile/collect.h"

#include "common/hash.h"
#include "timeline/following.h"
#include "timeline/wait_reason.h"

enum { GC_SPANS = GOTRACE_SPAN_ASSIST | GOTRACE_SPAN_SWEEP | GOTRACE_SPAN_PAUSE };

struct collector {
    struct profile_builder *builder;
    struct dictionary *dictionary;
    struct following following;
    struct goroutines goroutines;
    uint64_t now; /* Of the event in hand. */
    uint64_t cpu_samples;
    struct activity running, runnable, in_syscall, unstarted, unexplained, assist, sweep, pause;
};

/* Spans */

static struct activity wait_activity(struct collector *collector, const gotrace_span *span)
{
    if (span->flags & GOTRACE_SPAN_CREATED)
        return collector->unstarted;
    if (!(span->flags & GOTRACE_SPAN_BEGAN_BEFORE))
        return builder_wait_activity(collector->builder, span->name);
    gotrace_text reason = wait_of(span).reason;
    bool is_explained = (reason.size > 0 || span->stack->count > 1) && !collector->builder->go_compatible;
    return is_explained ? builder_wait_activity(collector->builder, reason) : collector->unexplained;
}

static inline void enter(struct collector *collector, struct goroutine *goroutine, struct activity activity,
                         uint32_t stack, uint64_t until)
{
    if (builder_counts(collector->builder, activity.kind) &&
        scope_has_goroutine(collector->builder->scope, goroutine->id))
        builder_add_interval(collector->builder, goroutine,
                             (struct interval){goroutine->since, until, activity, stack});
    goroutine->since = until;
}

/* The goroutine is at `stack`, which stands for `frames`. */
static inline void see(struct collector *collector, struct goroutine *goroutine, uint32_t stack,
                       const gotrace_stack *frames)
{
    if (stack == 0)
        return;
    if (goroutine->stack == 0 && goroutine->pending)
        builder_add_stackless_intervals(collector->builder, goroutine, stack,
                                        guess_reason_from_next_stack(frames));
    goroutine->stack = goroutine->shown = stack;
}

/* A run is charged to the stack at its end. */
static inline void enter_run(struct collector *collector, struct goroutine *goroutine, uint32_t stack,
                             const gotrace_stack *frames, uint64_t until)
{
    builder_note_run(collector->builder, goroutine);
    see(collector, goroutine, stack, frames);
    enter(collector, goroutine, collector->running, goroutine->shown, until);
    goroutine->shown = 0;
}

static inline void take_run(struct collector *collector, struct goroutine *goroutine,
                            const gotrace_span *span, uint64_t until)
{
    if (span->cause == GOTRACE_NONE && !(span->flags & GOTRACE_SPAN_OPEN))
        return; /* It goes on, with another proc. */
    uint32_t stack = intern_frames(collector->dictionary, span->cause_stack);
    enter_run(collector, goroutine, stack, span->cause_stack, until);
    goroutine->shown = stack;
    goroutine->lacks_stack = stack == 0;
    if (goroutine->lacks_stack)
        goroutine->stack = builder_root_stack(collector->builder, goroutine->stack);
}

static inline void take_wait(struct collector *collector, struct goroutine *goroutine,
                             const gotrace_span *span, uint64_t until)
{
    struct activity activity = span->kind == GOTRACE_SPAN_RUNNABLE  ? collector->runnable
                               : span->kind == GOTRACE_SPAN_SYSCALL ? collector->in_syscall
                                                                    : wait_activity(collector, span);
    uint32_t stack = collector->builder->go_compatible ? goroutine->shown : goroutine->stack;
    /* In a sched profile the wait for a proc is charged to the waker, as Go does it. */
    if (span->kind == GOTRACE_SPAN_RUNNABLE && collector->builder->profile->type == PROFILE_SCHED) {
        uint32_t waker = intern_frames(collector->dictionary, span->cause_stack);
        stack = waker ? waker : stack;
    }
    enter(collector, goroutine, activity, stack, until);
    goroutine->shown = 0;
}

static void take_gc_work(struct collector *collector, struct goroutine *goroutine, const gotrace_span *span,
                         uint64_t until)
{
    struct interval interval = {
        .from = until - (span->until - span->from),
        .until = until,
        .activity = span->kind == GOTRACE_SPAN_ASSIST  ? collector->assist
                    : span->kind == GOTRACE_SPAN_SWEEP ? collector->sweep
                                                       : collector->pause,
        .stack = intern_frames(collector->dictionary, span->stack),
    };
    if (scope_has_goroutine(collector->builder->scope, span->goroutine))
        builder_add_interval(collector->builder, goroutine, interval);
}

static void end_life(struct collector *collector, struct goroutine *goroutine)
{
    goroutine->is_alive = false;
    if (collector->builder->go_compatible && goroutine->may_reuse_id)
        return;
    builder_finish_goroutine(collector->builder, goroutine);
    goroutines_remove(&collector->goroutines, goroutine);
}

static void take_spans(void *context, const gotrace_span *spans, size_t count)
{
    struct collector *collector = context;
    for (const gotrace_span *span = spans; span < spans + count; span++) {
        struct goroutine *goroutine = goroutines_find(&collector->goroutines, span->goroutine);
        uint64_t until = span->until - collector->following.reading->origin;
        if (span->kind & GC_SPANS)
            take_gc_work(collector, goroutine, span, until);
        else if (!goroutine->is_alive)
            continue;
        else if (span->kind == GOTRACE_SPAN_RUNNING)
            take_run(collector, goroutine, span, until);
        else if (span->kind == GOTRACE_SPAN_LIFE)
            end_life(collector, goroutine);
        else
            take_wait(collector, goroutine, span, until);
    }
}

/* Events. The timeline has followed each, and its spans have been taken. */

static const gotrace_stack *frames_of(const gotrace_event *event, size_t slot)
{
    static const gotrace_stack none;
    return event->resolved ? &event->resolved->stacks[slot] : &none;
}

static uint64_t target_of(const gotrace_event *event)
{
    uint64_t target = GOTRACE_NONE;
    (void)gotrace_event_number(event, GOTRACE_FIELD_TARGET, &target);
    return target;
}

static bool is_running(const struct collector *collector, const struct goroutine *goroutine)
{
    gotrace_span state;
    return goroutine->is_alive &&
           gotrace_timeline_state(collector->following.timeline, goroutine->id, &state) &&
           state.kind == GOTRACE_SPAN_RUNNING;
}

static struct goroutine *begin_life(struct collector *collector, uint64_t id, uint64_t since)
{
    builder_discard_pending(goroutines_find(&collector->goroutines, id));
    struct goroutine *goroutine = goroutines_add(&collector->goroutines, id);
    goroutine->since = since;
    (void)scope_meet(collector->builder->scope, id);
    return goroutine;
}

static void handle_creation(struct collector *collector, const gotrace_event *event)
{
    struct membership member = scope_inherit(
        collector->builder->scope, &goroutines_find(&collector->goroutines, event->goroutine)->member);
    struct goroutine *goroutine = begin_life(collector, target_of(event), collector->now);
    goroutine->member = member;
    goroutine->stack = intern_frames(collector->dictionary, frames_of(event, 1));
    goroutine->may_reuse_id = event->type == GOTRACE_EV_GO_CREATE_SYSCALL;
}

static void handle_status(struct collector *collector, const gotrace_event *event)
{
    bool go_compatible = collector->builder->go_compatible;
    uint64_t id = target_of(event);
    struct goroutine *goroutine = goroutines_find(&collector->goroutines, id);
    if (!goroutine->is_alive) {
        /* The runtime states a goroutine when something first happens to it, or else as the generation ends.
         * Go counts from then. */
        bool is_from_start = (event->flags & GOTRACE_OPENING) && !go_compatible;
        goroutine = begin_life(collector, id, is_from_start ? 0 : collector->now);
        goroutine->predates_trace = goroutine->lacks_stack = goroutine->may_reuse_id = true;
    }
    if (!goroutine->lacks_stack || go_compatible)
        return;
    gotrace_stack frames = *frames_of(event, 0);
    if (frames.count == 1) /* All that v1 tells of a goroutine. */
        goroutine->entry = intern_frames(collector->dictionary, &frames);
    if (frames.count <= 1)
        return;
    (void)guess_reason_from_own_stack(&frames); /* For the stack that it leaves. */
    see(collector, goroutine, intern_frames(collector->dictionary, &frames), &frames);
    goroutine->lacks_stack = false;
}

/* To Go's reader, a coroutine is runnable for an instant before it runs. */
static void handle_switch(struct collector *collector, const gotrace_event *event)
{
    if (collector->builder->go_compatible)
        enter(collector, goroutines_find(&collector->goroutines, target_of(event)), collector->runnable, 0,
              collector->now);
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
    struct profile_builder *builder = collector->builder;
    struct goroutine *goroutine = goroutines_find(&collector->goroutines, event->goroutine);
    const gotrace_stack *frames = frames_of(event, 0);
    collector->cpu_samples++;
    if (builder->profile->type == PROFILE_CPU && scope_has_goroutine(builder->scope, event->goroutine)) {
        builder_add_cpu_sample(builder, goroutine, intern_frames(collector->dictionary, frames),
                               collector->now);
    } else if (builder_counts(builder, RUNNING) && is_running(collector, goroutine)) {
        struct stack stack = stack_at(collector->dictionary, intern_frames(collector->dictionary, frames));
        stack.depth = MIN(stack.depth, depth_without_runtime_roots(frames));
        enter_run(collector, goroutine, intern_stack(collector->dictionary, stack), frames, collector->now);
    }
}

static void handle_annotation(struct collector *collector, const gotrace_event *event)
{
    struct profile_builder *builder = collector->builder;
    struct goroutine *goroutine = goroutines_find(&collector->goroutines, event->goroutine);
    const gotrace_stack *frames = frames_of(event, 0);
    if (goroutine == collector->goroutines.items)
        return;
    if ((builder_counts(builder, RUNNING) || goroutine->stack == 0) && is_running(collector, goroutine))
        enter_run(collector, goroutine, intern_frames(collector->dictionary, frames), frames, collector->now);
    if (goroutine->stack == 0 && goroutine->pending) /* What came before must be judged by the old scope. */
        builder_add_stackless_intervals(builder, goroutine, 0, NULL);
    if (scope_follow(builder->scope, &goroutine->member, event, collector->now) && goroutine->pending)
        builder_add_outside_samples(builder, goroutine);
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

static void (*const handlers[GOTRACE_TYPE_LIMIT])(struct collector *, const gotrace_event *) = {
    [GOTRACE_EV_GO_CREATE] = handle_creation,
    [GOTRACE_EV_GO_CREATE_BLOCKED] = handle_creation,
    [GOTRACE_EV_GO_CREATE_SYSCALL] = handle_creation,
    [GOTRACE_EV_GO_STATUS] = handle_status,
    [GOTRACE_EV_GO_STATUS_STACK] = handle_status,
    [GOTRACE_EV_GO_SWITCH] = handle_switch,
    [GOTRACE_EV_GO_SWITCH_DESTROY] = handle_switch,
    [GOTRACE_EV_CPU_SAMPLE] = handle_cpu_sample,
    [GOTRACE_EV_USER_TASK_BEGIN] = handle_annotation,
    [GOTRACE_EV_USER_TASK_END] = handle_annotation,
    [GOTRACE_EV_USER_REGION_BEGIN] = handle_annotation,
    [GOTRACE_EV_USER_REGION_END] = handle_annotation,
    [GOTRACE_EV_CLOCK_SNAPSHOT] = handle_clock_snapshot,
};

/* The timeline goes only as far as the next event that has a handler, which thus finds things as they were
 * then. */
static bool take_events(struct collector *collector, const struct reading *reading)
{
    const gotrace_event *end = reading->events + reading->count;
    const gotrace_event *unfed = reading->events;
    for (const gotrace_event *event = unfed; event < end; event++) {
        if (!handlers[event->type])
            continue;
        if (!following_feed(&collector->following, unfed, (size_t)(event + 1 - unfed)))
            return false;
        unfed = event + 1;
        collector->now = event->time - reading->origin;
        handlers[event->type](collector, event);
    }
    return following_feed(&collector->following, unfed, (size_t)(end - unfed));
}

static void take_open_spans(struct collector *collector)
{
    const gotrace_timeline *timeline = collector->following.timeline;
    gotrace_span span;
    for (size_t position = 0; gotrace_timeline_next_open(timeline, &position, &span);)
        if (span.kind & GC_SPANS)
            take_spans(collector, &span, 1);
    for (uint32_t i = 1; i < collector->goroutines.count; i++) {
        struct goroutine *goroutine = &collector->goroutines.items[i];
        /* Go leaves out the waits that are open, but a run still tells that the earlier ones do not count. */
        if (goroutine->is_alive && gotrace_timeline_state(timeline, goroutine->id, &span) &&
            (!collector->builder->go_compatible || span.kind == GOTRACE_SPAN_RUNNING))
            take_spans(collector, &span, 1);
        builder_finish_goroutine(collector->builder, goroutine);
    }
}

uint64_t collect(struct reading *reading, struct profile_builder *builder)
{
    struct profile *profile = builder->profile;
    struct collector collector = {
        .builder = builder,
        .dictionary = profile->dictionary,
        .running = builder_activity(builder, RUNNING, STATE_RUNNING),
        .runnable = builder_activity(builder, RUNNABLE, STATE_RUNNABLE),
        .in_syscall = builder_activity(builder, IN_SYSCALL, STATE_SYSCALL),
        .unstarted = builder_activity(builder, ON_OTHER, "not started"),
        .unexplained = builder_activity(builder, UNEXPLAINED, "waiting"),
        .assist = builder_activity(builder, IN_COLLECTOR, "assist"),
        .sweep = builder_activity(builder, IN_COLLECTOR, "sweep"),
        .pause = builder_activity(builder, IN_COLLECTOR, "pause"),
    };
    uint32_t kinds = GOTRACE_SPAN_LIFE | (profile->type == PROFILE_CPU ? 0 : GOTRACE_SPAN_STATES) |
                     (profile->type == PROFILE_GC ? GC_SPANS : 0);
    if (!following_open(&collector.following, reading, kinds, take_spans, &collector))
        return 0;
    goroutines_init(&collector.goroutines);
    while (reading_fill(reading) && take_events(&collector, reading))
        gotrace_timeline_trim(collector.following.timeline);
    take_open_spans(&collector);
    uint64_t end = reading->latest - reading->origin;
    profile->start = MIN(builder->range.from, end);
    profile->duration = MIN(builder->range.until, end) - profile->start;

    following_close(&collector.following);
    goroutines_free(&collector.goroutines);
    return collector.cpu_samples;
}
