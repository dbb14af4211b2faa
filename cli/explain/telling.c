#include "explain/telling.h"

#include "core/pipeline.h"
#include "core/report.h"
#include "core/thread.h"
#include "timeline/following.h"

#include <stdlib.h>

/* An instance, in the order in which they end. */
struct turn {
    const struct instance *instance;
    uint64_t earliest; /* The start of any from this one on. */
};

struct telling {
    const struct call *call;
    const struct instances *instances;
    story_fn *take;
    void *context;
    struct turn *turns;
    size_t count, told;
    struct following following;
    struct past past;
    uint64_t procs;
    uint64_t next_forgetting; /* After the instances: at this many spans. */
    bool has_sought;          /* The reading has passed over the trace's start. */
    bool lacks_start;         /* And a path has met a state that began there. */
    bool has_failed;
};

static int compare_turns(const void *one, const void *other)
{
    const struct instance *a = ((const struct turn *)one)->instance;
    const struct instance *b = ((const struct turn *)other)->instance;
    return a->until != b->until ? (a->until < b->until ? -1 : 1) : (a > b) - (a < b);
}

static struct turn *list_turns(const struct ranking *ranking)
{
    struct turn *turns = must_allocate(ranking->count, sizeof *turns);
    for (size_t i = 0; i < ranking->count; i++)
        turns[i].instance = &ranking->slowest[i];
    qsort(turns, ranking->count, sizeof *turns, compare_turns);
    uint64_t earliest = UINT64_MAX;
    for (size_t i = ranking->count; i-- > 0;)
        turns[i].earliest = earliest = MIN(earliest, turns[i].instance->from);
    return turns;
}

static bool is_needed(const struct telling *telling, uint64_t from, uint64_t until)
{
    return telling->told < telling->count && until >= telling->turns[telling->told].earliest &&
           from <= telling->turns[telling->count - 1].instance->until;
}

static void keep_spans(void *context, const gotrace_span *spans, size_t count)
{
    struct telling *telling = context;
    for (const gotrace_span *span = spans; span < spans + count; span++)
        /* A wait may be ended by a goroutine that is created only after the instance. */
        if (span->kind == GOTRACE_SPAN_LIFE
                ? is_needed(telling, 0, span->until)
                : span->from < span->until && is_needed(telling, span->from, span->until))
            past_add(&telling->past, span);
}

static void keep_events(struct telling *telling, const gotrace_event *events, size_t count)
{
    const uint64_t until = telling->turns[telling->told].instance->until;
    for (const gotrace_event *event = events; event < events + count; event++) {
        if (event->type == GOTRACE_EV_USER_LOG && is_needed(telling, event->time, event->time))
            past_add_log(&telling->past, event);
        if (event->type == GOTRACE_EV_PROCS_CHANGE && (event->time <= until || telling->procs == 0))
            (void)gotrace_event_number(event, GOTRACE_FIELD_PROCS, &telling->procs);
    }
}

/* Who ends a wait is known only at its end, which may lie past the instance's. */
static bool can_be_told(const struct telling *telling, const struct instance *instance, uint64_t now)
{
    gotrace_span state;
    if (now <= MAX(instance->until, instance->alive_at))
        return false;
    return gotrace_timeline_state(telling->following.timeline, instance->goroutine, &state)
               ? state.from >= instance->until
               : gt_map_find(&telling->past.tracks, instance->goroutine) != NULL;
}

static bool reaches_before_reading(const struct path *path)
{
    for (size_t i = 0; i < path->step_count; i++)
        if (!path->steps[i].span || (path->steps[i].span->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE))
            return true;
    for (size_t i = 0; i < path->visit_count; i++)
        if (path->visits[i].wait && (path->visits[i].wait->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE))
            return true;
    return false;
}

static void tell_next(struct telling *telling)
{
    struct story story = {telling->turns[telling->told].instance, &telling->past,
                          .origin = telling->following.reading->origin, .procs = telling->procs};
    path_find(&story.path, &telling->past, story.instance);
    telling->lacks_start |= telling->has_sought && reaches_before_reading(&story.path);
    telling->take(telling->context, &story, (size_t)(story.instance - telling->instances->chosen.slowest));
    story_free(&story);
    telling->told++;
}

/* The spans that are open are added only for now. */
static void tell_those_past(struct telling *telling, uint64_t now)
{
    if (!can_be_told(telling, telling->turns[telling->told].instance, now))
        return;
    const uint32_t closed = telling->past.span_count;
    gotrace_span span;
    for (size_t position = 0; gotrace_timeline_next_open(telling->following.timeline, &position, &span);)
        keep_spans(telling, &span, 1);
    do
        tell_next(telling);
    while (telling->told < telling->count &&
           can_be_told(telling, telling->turns[telling->told].instance, now));
    past_truncate(&telling->past, closed);
}

static bool is_done(const struct telling *telling)
{
    return telling->has_failed || telling->lacks_start || telling->told == telling->count;
}

/* Of the goroutines that come after the instances, only those matter that have ended a wait, or may yet, and
 * their creators. Returns what that has cost. */
static size_t mark_possible_wakers(struct telling *telling)
{
    struct past *past = &telling->past;
    gotrace_span span;
    size_t position = 0;
    while (gotrace_timeline_next_open(telling->following.timeline, &position, &span))
        if (span.kind == GOTRACE_SPAN_LIFE)
            past_mark(past, span.cause);
    for (uint32_t i = 1; i < past->span_count; i++)
        if (past->spans[i].kind == GOTRACE_SPAN_WAITING)
            past_mark(past, past->spans[i].cause);
    for (size_t i = telling->told; i < telling->count; i++)
        past_mark(past, telling->turns[i].instance->goroutine);
    return position + telling->count;
}

static void forget_what_is_past(struct telling *telling, uint64_t now)
{
    struct past *past = &telling->past;
    const uint64_t earliest = telling->turns[telling->told].earliest;
    const uint64_t latest = telling->turns[telling->count - 1].instance->until;
    if (now > latest && past->span_count > telling->next_forgetting) {
        const size_t cost = mark_possible_wakers(telling);
        past_forget(past, earliest, latest);
        telling->next_forgetting = 2 * (uint64_t)past->span_count + cost;
    } else if (past->span_count > 1 && past->spans[past->span_count / 2].until < earliest) {
        past_forget(past, earliest, UINT64_MAX);
    }
    if (now < earliest && past->span_count == 1 && past->tracks.count == 0)
        gotrace_timeline_trim(telling->following.timeline);
}

static bool take_block(void *context, const struct block *block)
{
    struct telling *telling = context;
    if (!block_await_turn(block))
        return false;
    const uint64_t now = block->events[block->count - 1].time;
    keep_events(telling, block->events, block->count);
    telling->has_failed = !following_feed(&telling->following, block->events, block->count) ||
                          !is_within_limit(telling->call, past_size(&telling->past));
    if (!telling->has_failed)
        tell_those_past(telling, now);
    if (!is_done(telling))
        forget_what_is_past(telling, now);
    return !is_done(telling);
}

/* A generation restates what each goroutine does, but not since when, why or where. So the reading starts one
 * generation early. */
static bool seek_before_instances(const struct telling *telling, struct reading *reading)
{
    size_t generation = reading_generation_at(reading, telling->turns->earliest - reading->origin);
    if (generation > 1)
        reading_seek_generation(reading, generation - 1);
    return generation > 1;
}

static void want_events(const struct telling *telling, struct reading *reading)
{
    gotrace_type types[GOTRACE_TYPE_LIMIT] = {GOTRACE_EV_USER_LOG, GOTRACE_EV_PROCS_CHANGE};
    if (reading_find_origin(reading))
        gotrace_reader_want(reading->reader, types, following_types(&telling->following, types, 2));
}

static void read_and_tell(struct telling *telling, struct reading *reading, bool may_seek)
{
    const uint32_t kinds = GOTRACE_SPAN_STATES | GOTRACE_SPAN_LIFE | GOTRACE_SPAN_REGION |
                           GOTRACE_SPAN_PAUSE | GOTRACE_SPAN_ASSIST;
    reading->is_abandoned = false;
    reading_rewind(reading);
    telling->told = 0;
    telling->procs = telling->next_forgetting = 0;
    telling->lacks_start = false;
    telling->has_sought = may_seek && seek_before_instances(telling, reading);
    telling->has_failed = !following_open(&telling->following, reading, kinds, keep_spans, telling);
    past_init(&telling->past);
    if (!telling->has_failed) {
        want_events(telling, reading);
        pipeline_run(reading, UINT64_MAX, MIN(job_count(telling->call), 2), take_block, telling);
    }
    if (!is_done(telling))
        telling->has_failed = !following_finish(&telling->following);
    while (!is_done(telling))
        tell_next(telling);
    past_free(&telling->past);
    following_close(&telling->following);
}

/* The reader that stays is the one with a failure to report, if any has. */
static void end_second_reading(struct reading *first, const struct reading *second)
{
    const bool has_failed_anew =
        !second->is_abandoned && gotrace_reader_error(second->reader)->status != GOTRACE_OK &&
        gotrace_reader_error(second->reader)->status != gotrace_reader_error(first->reader)->status;
    gotrace_reader_destroy(has_failed_anew ? first->reader : second->reader);
    first->reader = has_failed_anew ? second->reader : first->reader;
}

bool tell_stories(const struct call *call, struct reading *reading, const struct instances *instances,
                  story_fn *take, void *context)
{
    struct reading second = *reading;
    gotrace_status status = gotrace_reader_create(&second.reader, &reading->options);
    if (status != GOTRACE_OK) {
        report_no_start(status);
        return false;
    }
    struct telling telling = {
        call, instances, take, context, list_turns(&instances->chosen), .count = instances->chosen.count};
    read_and_tell(&telling, &second, true);
    if (telling.lacks_start)
        read_and_tell(&telling, &second, false);
    end_second_reading(reading, &second);
    free(telling.turns);
    return !telling.has_failed;
}
