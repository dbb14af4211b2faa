#include "profile/builder.h"

#include "timeline/place.h"

#include <stdlib.h>

void builder_init(struct profile_builder *builder)
{
    static const unsigned kinds[] = {
        [PROFILE_CPU] = 0,
        [PROFILE_SCHED] = 1U << RUNNABLE,
        [PROFILE_SYNC] = 1U << ON_SYNC | 1U << ON_NOTHING | 1U << UNEXPLAINED,
        [PROFILE_NET] = 1U << ON_NETWORK | 1U << UNEXPLAINED,
        [PROFILE_SYSCALL] = 1U << IN_SYSCALL,
        [PROFILE_WALL] = ~(1U << IN_COLLECTOR),
        [PROFILE_GC] = 1U << IN_COLLECTOR,
    };
    builder->counted = kinds[builder->profile->type];
    if (builder->go_compatible)
        builder->counted &= ~(1U << ON_NOTHING | 1U << UNEXPLAINED);
}

void builder_finish(struct profile_builder *builder)
{
    if (builder->lost_occurrences)
        builder->profile->samples.occurrence_count = 0;
    table_free(&builder->reasons);
    free(builder->activities);
}

struct activity builder_activity(struct profile_builder *builder, enum activity_kind kind, const char *state)
{
    const struct profile *profile = builder->profile;
    return (struct activity){kind, has_states(profile->type) ? intern_string(profile->dictionary, state) : 0};
}

static enum activity_kind kind_of_wait(const char *reason)
{
    if (strcmp(reason, "network") == 0)
        return ON_NETWORK;
    if (strstr(reason, "chan") || strstr(reason, "sync") || strstr(reason, "select"))
        return ON_SYNC;
    return strcmp(reason, "forever") == 0 ? ON_NOTHING : ON_OTHER;
}

struct activity builder_wait_activity(struct profile_builder *builder, gotrace_text reason)
{
    uint32_t known = builder->reasons.count;
    uint32_t index = table_intern(&builder->reasons, reason.data, reason.size);
    if (index == known) {
        struct text state = {0};
        text_escaped(&state, reason);
        const char *name = state.size > 0 ? text_terminated(&state) : "unspecified";
        builder->activities = room_for_one(builder->activities, known, sizeof *builder->activities);
        builder->activities[index] = builder_activity(builder, kind_of_wait(name), name);
        text_free(&state);
    }
    return builder->activities[index];
}

uint32_t builder_root_stack(struct profile_builder *builder, uint32_t stack)
{
    struct stack whole = stack_at(builder->profile->dictionary, stack);
    if (whole.depth <= 1)
        return stack;
    return intern_stack(builder->profile->dictionary, (struct stack){&whole.locations[whole.depth - 1], 1});
}

static struct pending *pending_of(struct goroutine *goroutine)
{
    if (!goroutine->pending)
        goroutine->pending = must_allocate(1, sizeof *goroutine->pending);
    return goroutine->pending;
}

/* Go counts only what follows the first run of the last goroutine to have an id, or all if that never ran. */
static struct sample_set *samples_within_scope(struct profile_builder *builder, struct goroutine *goroutine)
{
    if (builder->go_compatible && (goroutine->may_reuse_id || !goroutine->has_run))
        return &pending_of(goroutine)->provisional;
    return &builder->profile->samples;
}

static inline void add_sample(struct profile_builder *builder, struct goroutine *goroutine,
                              struct sample sample, uint64_t time)
{
    bool is_inside = scope_has_region(builder->scope, &goroutine->member);
    if (!is_inside && !goroutine->predates_trace)
        return;
    struct sample_set *set =
        is_inside ? samples_within_scope(builder, goroutine) : &pending_of(goroutine)->outside;
    uint32_t index = samples_add(set, sample);
    if (builder->occurrences_left == 0) {
        builder->lost_occurrences = true;
        return;
    }
    builder->occurrences_left--;
    samples_add_occurrence(set, (struct occurrence){time, sample.nanoseconds, index});
}

static uint64_t counted_until(const struct profile_builder *builder, const struct goroutine *goroutine)
{
    uint64_t task_end = scope_task_end(builder->scope, &goroutine->member);
    return MIN(builder->range.until, task_end);
}

static inline void add_within_limits(struct profile_builder *builder, struct goroutine *goroutine,
                                     struct interval interval)
{
    uint64_t limit = counted_until(builder, goroutine);
    uint64_t from = MAX(interval.from, builder->range.from);
    uint64_t until = MIN(interval.until, limit);
    /* A wait can be too short for the clock to tell, and still be one. */
    bool is_instant = interval.until == interval.from && from == interval.from && from < limit &&
                      builder->profile->type != PROFILE_WALL;
    if (from < until || is_instant)
        add_sample(builder, goroutine,
                   (struct sample){interval.stack, interval.activity.state, 1, until - from}, from);
}

/* `root` is the goroutine's outermost call, if that is known. */
static void add_stackless_interval(struct profile_builder *builder, struct goroutine *goroutine,
                                   struct interval interval, uint32_t root)
{
    struct dictionary *dictionary = builder->profile->dictionary;
    struct stack outer = stack_at(dictionary, root);
    if (interval.activity.kind == UNEXPLAINED && builder->profile->type != PROFILE_WALL) {
        uint32_t function = name_of(dictionary, root ? outer.locations[0] : 0);
        builder->unexplained += interval.until > builder->range.from &&
                                !is_system_goroutine(table_text(&dictionary->strings, function));
    } else if (builder_counts(builder, interval.activity.kind)) {
        gotrace_frame unknown = {.function = {UNKNOWN_FRAME, strlen(UNKNOWN_FRAME)}};
        uint32_t locations[] = {intern_frame(dictionary, &unknown), root ? outer.locations[0] : 0};
        interval.stack = intern_stack(dictionary, (struct stack){locations, root ? 2 : 1});
        add_within_limits(builder, goroutine, interval);
    }
}

static void await_stack(struct profile_builder *builder, struct goroutine *goroutine,
                        struct interval interval)
{
    struct pending *pending = goroutine->is_alive ? pending_of(goroutine) : NULL;
    if (pending && pending->stackless_count < COUNT(pending->stackless))
        pending->stackless[pending->stackless_count++] = interval;
    else
        add_stackless_interval(builder, goroutine, interval, goroutine->entry);
}

void builder_add_interval(struct profile_builder *builder, struct goroutine *goroutine,
                          struct interval interval)
{
    if (builder->go_compatible) {
        if (interval.activity.kind == RUNNABLE && !goroutine->has_run)
            return; /* It ends in the first run. */
        /* Go's reader moves events apart that have one time. */
        interval.until += interval.from == interval.until;
    } else if (interval.stack == 0 && goroutine->stack == 0) {
        await_stack(builder, goroutine, interval);
        return;
    } else if (interval.stack == 0) {
        interval.stack = builder_root_stack(builder, goroutine->stack);
    }
    add_within_limits(builder, goroutine, interval);
}

void builder_add_cpu_sample(struct profile_builder *builder, struct goroutine *goroutine, uint32_t stack,
                            uint64_t now)
{
    if (now >= builder->range.from && now < counted_until(builder, goroutine))
        add_sample(builder, goroutine, (struct sample){stack, 0, 1, builder->profile->period}, now);
}

void builder_add_stackless_intervals(struct profile_builder *builder, struct goroutine *goroutine,
                                     uint32_t stack, const char *reason)
{
    struct pending *pending = goroutine->pending;
    for (size_t i = 0; i < pending->stackless_count; i++) {
        struct interval interval = pending->stackless[i];
        if (reason && interval.activity.kind == UNEXPLAINED)
            interval.activity = builder_wait_activity(builder, (gotrace_text){reason, strlen(reason)});
        add_stackless_interval(builder, goroutine, interval,
                               stack ? builder_root_stack(builder, stack) : goroutine->entry);
    }
    pending->stackless_count = 0;
}

void builder_add_outside_samples(struct profile_builder *builder, struct goroutine *goroutine)
{
    samples_move(samples_within_scope(builder, goroutine), &goroutine->pending->outside);
}

void builder_discard_pending(struct goroutine *goroutine)
{
    if (!goroutine->pending)
        return;
    samples_free(&goroutine->pending->outside);
    samples_free(&goroutine->pending->provisional);
    free(goroutine->pending);
    goroutine->pending = NULL;
}

void builder_finish_goroutine(struct profile_builder *builder, struct goroutine *goroutine)
{
    if (!goroutine->pending)
        return;
    builder_add_stackless_intervals(builder, goroutine, 0, NULL);
    samples_move(&builder->profile->samples, &goroutine->pending->provisional);
    builder_discard_pending(goroutine);
}
