/* A block of events is read, followed by the timeline, and counted. Each of the three steps takes the blocks
 * in order, and goes on beside the other two. */
#include "summary/gather.h"

#include "core/pipeline.h"
#include "core/text.h"
#include "core/thread.h"
#include "core/values.h"

enum {
    STEPS = 3,
    /* Events between two looks at the open spans, if those are fewer. */
    EVENTS_BETWEEN_SETTLING = 1 << 16
};

/* What following a block leaves to be counted. */
struct followed {
    _Alignas(64) struct text closed; /* Spans. */
    struct text open;                /* Those that figures_settle takes. */
    bool settles;
    struct text procs_changes; /* Events. */
};

struct gathering {
    struct followed followed[STEPS]; /* By job. */
    struct figures *figures;
    const struct call *call;
    uint64_t now;
    size_t events_until_settling;
};

static void take_spans(void *figures, const gotrace_span *spans, size_t count)
{
    figures_add_spans(figures, spans, count);
}

/* Returns how many are open. */
static size_t keep_open_spans(struct followed *followed, const gotrace_timeline *timeline)
{
    size_t count = 0;
    gotrace_span span;
    for (size_t at = 0; gotrace_timeline_next_open(timeline, &at, &span); count++)
        if (may_be_collectors(&span))
            text_bytes(&followed->open, (const char *)&span, sizeof span);
    return count;
}

/* A few at a time, so that the second look at them finds them in the cache. */
static bool feed(struct following *following, struct followed *followed, const struct block *block)
{
    const gotrace_event *end = block->events + block->count;
    for (const gotrace_event *event = block->events; event < end;) {
        const gotrace_event *fed = event + MIN(end - event, EVENTS_AT_ONCE);
        if (!following_feed(following, event, (size_t)(fed - event)))
            return false;
        for (; event < fed; event++)
            if (event->type == GOTRACE_EV_PROCS_CHANGE)
                text_bytes(&followed->procs_changes, (const char *)event, sizeof *event);
    }
    return true;
}

static bool follow(struct gathering *gathering, struct followed *followed, const struct block *block)
{
    struct following *following = &gathering->figures->following;
    followed->closed.size = followed->open.size = followed->procs_changes.size = 0;
    following->store = &followed->closed;
    bool is_followed = feed(following, followed, block);
    following->store = NULL;
    gathering->now = block->events[block->count - 1].time;
    followed->settles = block->count >= gathering->events_until_settling;
    if (followed->settles) {
        size_t open = keep_open_spans(followed, following->timeline);
        gathering->events_until_settling = MAX(open, EVENTS_BETWEEN_SETTLING);
    } else {
        gathering->events_until_settling -= block->count;
    }
    return is_followed;
}

static void count(struct figures *figures, const struct followed *followed, const struct block *block)
{
    figures_add_procs_changes(figures, (const void *)followed->procs_changes.data,
                              followed->procs_changes.size / sizeof(gotrace_event));
    figures_add_spans(figures, (const void *)followed->closed.data,
                      followed->closed.size / sizeof(gotrace_span));
    if (followed->settles)
        figures_settle(figures, (const void *)followed->open.data, followed->open.size / sizeof(gotrace_span),
                       block->events[block->count - 1].time);
}

static bool follow_and_count(void *context, const struct block *block)
{
    struct gathering *gathering = context;
    struct followed *followed = &gathering->followed[block->job];
    if (!block_await_turn(block) || !follow(gathering, followed, block))
        return false;
    block_end_turn(block);
    if (!block_await_turn(block))
        return false;
    count(gathering->figures, followed, block);
    return is_within_limit(gathering->call, gathering->figures->own.memory.used);
}

/* What comes past the range shows that what is open lasts to its end, and names goroutines. */
static bool follow_past_range(struct gathering *gathering, struct reading *reading)
{
    for (const gotrace_event *event; (event = reading_next(reading));) {
        if (!following_feed(&gathering->figures->following, event, 1))
            return false;
        gathering->now = event->time;
        if (tells_all_before(event, gathering->figures->period.until))
            break;
    }
    return true;
}

/* It never seeks: what a goroutine waits for, and what a task is called, may be told long before the range.
 * Returns whether there are figures. */
static bool gather(struct gathering *gathering, struct reading *reading, struct range range)
{
    struct figures *figures = gathering->figures;
    if (!reading_find_origin(reading) ||
        !following_open(&figures->following, reading, FIGURES_SPANS, take_spans, figures))
        return false;
    /* Sweeps are not counted, but one's stack may be the first to show a goroutine's function. */
    gotrace_type types[GOTRACE_TYPE_LIMIT] = {GOTRACE_EV_PROCS_CHANGE, GOTRACE_EV_GC_SWEEP_BEGIN};
    gotrace_reader_want(reading->reader, types, following_types(&figures->following, types, 2));
    figures->origin = reading->origin;
    figures->period = period_of(range, reading->origin);
    pipeline_run(reading, range.until, MIN(job_count(gathering->call), STEPS), follow_and_count, gathering);
    reading->is_abandoned = reading->is_abandoned || !follow_past_range(gathering, reading) ||
                            !following_finish(&figures->following);
    if (reading->is_abandoned || !reading_has_reached(reading, range.from))
        return false;
    figures_finish(figures, gathering->now);
    return true;
}

int gather_figures(struct figures **figures, const struct call *call, struct range range)
{
    *figures = NULL;
    struct reading reading;
    if (!reading_open(&reading, call, GOTRACE_MODE_LENIENT))
        return EXIT_FAILED;
    struct figures *made = figures_create();
    made->path = call->operand;
    made->name = input_name(reading.input);
    made->format = reading.format;
    struct gathering gathering = {
        .figures = made, .call = call, .events_until_settling = EVENTS_BETWEEN_SETTLING};
    bool has_figures = gather(&gathering, &reading, range);
    for (size_t i = 0; i < STEPS; i++) {
        text_free(&gathering.followed[i].closed);
        text_free(&gathering.followed[i].open);
        text_free(&gathering.followed[i].procs_changes);
    }
    int status = reading_close(&reading, has_figures);
    if (!has_figures || !has_result(status)) {
        figures_free(made);
        return EXIT_FAILED;
    }
    made->is_damaged = status == EXIT_PARTIAL;
    *figures = made;
    return status;
}
