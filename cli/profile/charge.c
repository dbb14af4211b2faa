#include "profile/charge.h"

#include "timeline/wait_reason.h"

enum { GC_SPANS = GOTRACE_SPAN_ASSIST | GOTRACE_SPAN_SWEEP | GOTRACE_SPAN_PAUSE };

uint32_t kinds_to_charge(enum profile_type type)
{
    return GOTRACE_SPAN_LIFE | (type == PROFILE_CPU ? 0 : GOTRACE_SPAN_STATES) |
           (type == PROFILE_GC ? GC_SPANS : 0);
}

void charger_init(struct charger *charger, struct profile_builder *builder, uint64_t origin)
{
    *charger = (struct charger){
        .builder = builder,
        .dictionary = builder->profile->dictionary,
        .origin = origin,
        .running = builder_activity(builder, RUNNING, STATE_RUNNING),
        .runnable = builder_activity(builder, RUNNABLE, STATE_RUNNABLE),
        .in_syscall = builder_activity(builder, IN_SYSCALL, STATE_SYSCALL),
        .unstarted = builder_activity(builder, ON_OTHER, "not started"),
        .unexplained = builder_activity(builder, UNEXPLAINED, "waiting"),
        .assist = builder_activity(builder, IN_COLLECTOR, "assist"),
        .sweep = builder_activity(builder, IN_COLLECTOR, "sweep"),
        .pause = builder_activity(builder, IN_COLLECTOR, "pause"),
    };
    goroutines_init(&charger->goroutines);
}

static struct activity wait_activity(struct charger *charger, const gotrace_span *span)
{
    if (span->flags & GOTRACE_SPAN_FLAG_CREATED)
        return charger->unstarted;
    if (!(span->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE))
        return builder_wait_activity(charger->builder, span->name);
    gotrace_text reason = wait_of(span).reason;
    bool is_explained = (reason.size > 0 || span->stack->count > 1) && !charger->builder->go_compatible;
    return is_explained ? builder_wait_activity(charger->builder, reason) : charger->unexplained;
}

void charge(struct charger *charger, struct goroutine *goroutine, struct activity activity, uint32_t stack,
            uint64_t until)
{
    if (builder_counts(charger->builder, activity.kind) &&
        scope_has_goroutine(charger->builder->scope, goroutine->id))
        builder_add_interval(charger->builder, goroutine,
                             (struct interval){goroutine->since, until, activity, stack});
    goroutine->since = until;
}

void charger_see(struct charger *charger, struct goroutine *goroutine, uint32_t stack,
                 const gotrace_stack *frames)
{
    if (stack == 0)
        return;
    if (goroutine->stack == 0 && goroutine->pending)
        builder_add_stackless_intervals(charger->builder, goroutine, stack,
                                        guess_reason_from_next_stack(frames));
    goroutine->stack = goroutine->shown = stack;
}

/* A run is charged to the stack at its end. */
void charge_run(struct charger *charger, struct goroutine *goroutine, uint32_t stack,
                const gotrace_stack *frames, uint64_t until)
{
    builder_note_run(charger->builder, goroutine);
    charger_see(charger, goroutine, stack, frames);
    charge(charger, goroutine, charger->running, goroutine->shown, until);
    goroutine->shown = 0;
}

static inline void take_run(struct charger *charger, struct goroutine *goroutine, const gotrace_span *span,
                            uint64_t until)
{
    if (span->cause == GOTRACE_NONE && !(span->flags & GOTRACE_SPAN_FLAG_OPEN))
        return; /* It goes on, with another proc. */
    uint32_t stack = intern_frames(charger->dictionary, span->cause_stack);
    charge_run(charger, goroutine, stack, span->cause_stack, until);
    goroutine->shown = stack;
    goroutine->lacks_stack = stack == 0;
    if (goroutine->lacks_stack)
        goroutine->stack = builder_root_stack(charger->builder, goroutine->stack);
}

static inline void take_wait(struct charger *charger, struct goroutine *goroutine, const gotrace_span *span,
                             uint64_t until)
{
    struct activity activity = span->kind == GOTRACE_SPAN_RUNNABLE  ? charger->runnable
                               : span->kind == GOTRACE_SPAN_SYSCALL ? charger->in_syscall
                                                                    : wait_activity(charger, span);
    uint32_t stack = charger->builder->go_compatible ? goroutine->shown : goroutine->stack;
    /* In a sched profile the wait for a proc is charged to the waker, as Go does it. */
    if (span->kind == GOTRACE_SPAN_RUNNABLE && charger->builder->profile->type == PROFILE_SCHED) {
        uint32_t waker = intern_frames(charger->dictionary, span->cause_stack);
        stack = waker ? waker : stack;
    }
    charge(charger, goroutine, activity, stack, until);
    goroutine->shown = 0;
}

static void take_gc_work(struct charger *charger, struct goroutine *goroutine, const gotrace_span *span,
                         uint64_t until)
{
    struct interval interval = {
        .from = until - (span->until - span->from),
        .until = until,
        .activity = span->kind == GOTRACE_SPAN_ASSIST  ? charger->assist
                    : span->kind == GOTRACE_SPAN_SWEEP ? charger->sweep
                                                       : charger->pause,
        .stack = intern_frames(charger->dictionary, span->stack),
    };
    if (scope_has_goroutine(charger->builder->scope, span->goroutine))
        builder_add_interval(charger->builder, goroutine, interval);
}

static void end_life(struct charger *charger, struct goroutine *goroutine)
{
    goroutine->is_alive = false;
    if (charger->builder->go_compatible && goroutine->may_reuse_id)
        return;
    builder_finish_goroutine(charger->builder, goroutine);
    goroutines_remove(&charger->goroutines, goroutine);
}

void charge_spans(void *context, const gotrace_span *spans, size_t count)
{
    struct charger *charger = context;
    for (const gotrace_span *span = spans; span < spans + count; span++) {
        struct goroutine *goroutine = goroutines_find(&charger->goroutines, span->goroutine);
        uint64_t until = span->until - charger->origin;
        if (span->kind & GC_SPANS)
            take_gc_work(charger, goroutine, span, until);
        else if (!goroutine->is_alive)
            continue;
        else if (span->kind == GOTRACE_SPAN_RUNNING)
            take_run(charger, goroutine, span, until);
        else if (span->kind == GOTRACE_SPAN_LIFE)
            end_life(charger, goroutine);
        else
            take_wait(charger, goroutine, span, until);
    }
}

void charger_finish(struct charger *charger, const gotrace_timeline *timeline)
{
    gotrace_span span;
    for (size_t position = 0; gotrace_timeline_next_open(timeline, &position, &span);)
        if (span.kind & GC_SPANS)
            charge_spans(charger, &span, 1);
    for (uint32_t i = 1; i < charger->goroutines.count; i++) {
        struct goroutine *goroutine = &charger->goroutines.items[i];
        /* Go leaves out the waits that are open, but a run still tells that the earlier ones do not count. */
        if (goroutine->is_alive && gotrace_timeline_state(timeline, goroutine->id, &span) &&
            (!charger->builder->go_compatible || span.kind == GOTRACE_SPAN_RUNNING))
            charge_spans(charger, &span, 1);
        builder_finish_goroutine(charger->builder, goroutine);
    }
    goroutines_free(&charger->goroutines);
}
