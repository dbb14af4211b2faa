#include "profile/collect.h"

#include "common/hash.h"
#include "core/pipeline.h"
#include "profile/charge.h"
#include "timeline/following.h"
#include "timeline/wait_reason.h"

struct collector {
    struct charger charger;
    struct following following;
    uint64_t now; /* Of the event in hand. */
    uint64_t cpu_samples;
};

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

static struct goroutine *find(const struct collector *collector, uint64_t id)
{
    return goroutines_find(&collector->charger.goroutines, id);
}

static uint32_t intern(const struct collector *collector, const gotrace_stack *frames)
{
    return intern_frames(collector->charger.dictionary, frames);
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
    builder_discard_pending(find(collector, id));
    struct goroutine *goroutine = goroutines_add(&collector->charger.goroutines, id);
    goroutine->since = since;
    (void)scope_meet(collector->charger.builder->scope, id);
    return goroutine;
}

static void handle_creation(struct collector *collector, const gotrace_event *event)
{
    struct membership member =
        scope_inherit(collector->charger.builder->scope, &find(collector, event->goroutine)->member);
    struct goroutine *goroutine = begin_life(collector, target_of(event), collector->now);
    goroutine->member = member;
    goroutine->stack = intern(collector, frames_of(event, 1));
    goroutine->may_reuse_id = event->type == GOTRACE_EV_GO_CREATE_SYSCALL;
}

static void handle_status(struct collector *collector, const gotrace_event *event)
{
    bool go_compatible = collector->charger.builder->go_compatible;
    uint64_t id = target_of(event);
    struct goroutine *goroutine = find(collector, id);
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
        goroutine->entry = intern(collector, &frames);
    if (frames.count <= 1)
        return;
    (void)guess_reason_from_own_stack(&frames); /* For the stack that it leaves. */
    charger_see(&collector->charger, goroutine, intern(collector, &frames), &frames);
    goroutine->lacks_stack = false;
}

/* To Go's reader, a coroutine is runnable for an instant before it runs. */
static void handle_switch(struct collector *collector, const gotrace_event *event)
{
    if (collector->charger.builder->go_compatible)
        charge(&collector->charger, find(collector, target_of(event)), collector->charger.runnable, 0,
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
    struct profile_builder *builder = collector->charger.builder;
    struct goroutine *goroutine = find(collector, event->goroutine);
    const gotrace_stack *frames = frames_of(event, 0);
    collector->cpu_samples++;
    if (builder->profile->type == PROFILE_CPU && scope_has_goroutine(builder->scope, event->goroutine)) {
        builder_add_cpu_sample(builder, goroutine, intern(collector, frames), collector->now);
    } else if (builder_counts(builder, RUNNING) && is_running(collector, goroutine)) {
        struct stack stack = stack_at(collector->charger.dictionary, intern(collector, frames));
        stack.depth = MIN(stack.depth, depth_without_runtime_roots(frames));
        charge_run(&collector->charger, goroutine, intern_stack(collector->charger.dictionary, stack), frames,
                   collector->now);
    }
}

static void handle_annotation(struct collector *collector, const gotrace_event *event)
{
    struct profile_builder *builder = collector->charger.builder;
    struct goroutine *goroutine = find(collector, event->goroutine);
    const gotrace_stack *frames = frames_of(event, 0);
    if (goroutine == collector->charger.goroutines.items)
        return;
    if ((builder_counts(builder, RUNNING) || goroutine->stack == 0) && is_running(collector, goroutine))
        charge_run(&collector->charger, goroutine, intern(collector, frames), frames, collector->now);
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
    struct profile *profile = collector->charger.builder->profile;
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

/* The timeline stops after each event that has a handler, which thus finds things as that event left them. */
static bool take_events(struct collector *collector, const gotrace_event *unfed, const gotrace_event *end)
{
    for (const gotrace_event *event = unfed; event < end; event++) {
        if (!handlers[event->type])
            continue;
        if (!following_feed(&collector->following, unfed, (size_t)(event + 1 - unfed)))
            return false;
        unfed = event + 1;
        collector->now = event->time - collector->following.reading->origin;
        handlers[event->type](collector, event);
    }
    return following_feed(&collector->following, unfed, (size_t)(end - unfed));
}

static bool take_block(void *context, const struct block *block)
{
    struct collector *collector = context;
    if (!block_await_turn(block) || !take_events(collector, block->events, block->events + block->count))
        return false;
    gotrace_timeline_trim(collector->following.timeline);
    return true;
}

uint64_t collect(struct reading *reading, struct profile_builder *builder, size_t jobs)
{
    struct collector collector = {0};
    struct charger *charger = &collector.charger;
    if (!following_open(&collector.following, reading, kinds_to_charge(builder->profile->type), charge_spans,
                        charger))
        return 0;
    (void)reading_find_origin(reading);
    charger_init(charger, builder, reading->origin);
    pipeline_run(reading, UINT64_MAX, MIN(jobs, 2), take_block, &collector);
    charger_finish(charger, collector.following.timeline);
    following_close(&collector.following);

    struct profile *profile = builder->profile;
    uint64_t end = reading->latest - reading->origin;
    profile->start = MIN(builder->range.from, end);
    profile->duration = MIN(builder->range.until, end) - profile->start;
    return collector.cpu_samples;
}
