#include "explain/telling.h"

#include "core/pipeline.h"
#include "core/report.h"
#include "core/thread.h"
#include "explain/rereading.h"

#include <stdlib.h>

/* An instance, in the order in which they end. */
struct turn {
    const struct instance *instance;
    uint64_t earliest; /* The start of any from this one on. */
};

struct telling {
    const struct call *call;
    struct rereading *second;
    const struct instances *instances;
    story_fn *take;
    void *context;
    struct turn *turns;
    size_t count, told;
    struct past past;
    uint64_t next_forgetting; /* After the instances: at this many spans. */
    bool lacks_start;         /* A path has met a state that began in what was passed over. */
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
    rereading_note_procs(telling->second, events, count, telling->turns[telling->told].instance->until);
    for (const gotrace_event *event = events; event < events + count; event++)
        if (event->type == GOTRACE_EV_USER_LOG && is_needed(telling, event->time, event->time))
            past_add_log(&telling->past, event);
}

/* Who ends a wait is known only at its end, which may lie past the instance's. */
static bool can_be_told(const struct telling *telling, const struct instance *instance, uint64_t now)
{
    gotrace_span state;
    if (now <= MAX(instance->until, instance->alive_at))
        return false;
    return gotrace_timeline_state(telling->second->following.timeline, instance->goroutine, &state)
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
                          .origin = telling->second->reading.origin, .procs = telling->second->procs};
    path_find(&story.path, &telling->past, story.instance);
    telling->lacks_start |= telling->second->has_sought && reaches_before_reading(&story.path);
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
    for (size_t position = 0;
         gotrace_timeline_next_open(telling->second->following.timeline, &position, &span);)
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
    while (gotrace_timeline_next_open(telling->second->following.timeline, &position, &span))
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
        gotrace_timeline_trim(telling->second->following.timeline);
}

static bool take_block(void *context, const struct block *block)
{
    struct telling *telling = context;
    if (!block_await_turn(block))
        return false;
    const uint64_t now = block->events[block->count - 1].time;
    keep_events(telling, block->events, block->count);
    telling->has_failed = !following_feed(&telling->second->following, block->events, block->count) ||
                          !is_within_limit(telling->call, past_size(&telling->past));
    if (!telling->has_failed)
        tell_those_past(telling, now);
    if (!is_done(telling))
        forget_what_is_past(telling, now);
    return !is_done(telling);
}

static void read_and_tell(struct telling *telling, bool may_seek)
{
    struct rereading *second = telling->second;
    telling->told = telling->next_forgetting = 0;
    telling->lacks_start = false;
    telling->has_failed =
        !rereading_go_before(second, telling->turns->earliest, may_seek, keep_spans, telling);
    past_init(&telling->past);
    if (!telling->has_failed)
        pipeline_run(&second->reading, UINT64_MAX, MIN(job_count(telling->call), 2), take_block, telling);
    if (!is_done(telling))
        telling->has_failed = !following_finish(&second->following);
    while (!is_done(telling))
        tell_next(telling);
    past_free(&telling->past);
}

bool tell_stories(struct instances *instances, const struct call *call, struct reading *reading,
                  const struct selector *selector, story_fn *take, void *context)
{
    struct rereading second;
    struct telling telling = {call, &second, instances, take, context, .has_failed = true};
    *instances = (struct instances){0};
    if (!rereading_open(&second, reading, job_count(call)))
        return false;
    if (instances_find(instances, reading, selector, job_count(call))) {
        telling.turns = list_turns(&instances->chosen);
        telling.count = instances->chosen.count;
        read_and_tell(&telling, true);
    }
    if (telling.lacks_start)
        read_and_tell(&telling, false);
    free(telling.turns);
    rereading_close(&second);
    return !telling.has_failed;
}
