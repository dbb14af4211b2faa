#include "summary/figures.h"

#include "core/pipeline.h"
#include "core/thread.h"
#include "core/values.h"

/* Events between two looks at the open spans, if those are fewer. */
enum { EVENTS_BETWEEN_SETTLING = 1 << 16 };

struct gathering {
    struct figures *figures;
    const struct call *call;
    uint64_t now;
    size_t events_until_settling;
};

static void add_state(struct figures *figures, gt_memory *memory, const gotrace_span *span)
{
    groups_add_state(&figures->groups, memory, figures->period, span);
    if (!ends_within(figures->period, span))
        turnover_add_last_state(&figures->turnover, memory, span);
    else if (span->kind == GOTRACE_SPAN_RUNNABLE && begins_within(figures->period, span))
        histogram_add(&figures->scheduling, span);
}

static void take_spans(void *context, const gotrace_span *spans, size_t count)
{
    struct figures *figures = context;
    gt_memory *memory = &figures->own.memory;
    struct period period = figures->period;
    for (const gotrace_span *span = spans; span < spans + count; span++) {
        if (!overlaps(period, span))
            continue;
        if (may_be_collectors(span))
            utilization_add(&figures->utilization, memory, period, span);
        if (span->kind & GOTRACE_SPAN_STATES)
            add_state(figures, memory, span);
        else if (span->kind == GOTRACE_SPAN_LIFE)
            turnover_add_life(&figures->turnover, memory, period, span,
                              groups_add_life(&figures->groups, memory, period, span));
        else if (span->kind & (GOTRACE_SPAN_TASK | GOTRACE_SPAN_REGION))
            lengths_add(span->kind == GOTRACE_SPAN_TASK ? &figures->tasks : &figures->regions, memory, period,
                        span);
        else
            collector_add(&figures->collector, period, span);
    }
}

static void settle_utilization(struct gathering *gathering)
{
    struct figures *figures = gathering->figures;
    size_t open = 0;
    gotrace_span span;
    for (size_t at = 0; gotrace_timeline_next_open(figures->following.timeline, &at, &span); open++)
        if (may_be_collectors(&span))
            utilization_add(&figures->utilization, &figures->own.memory, figures->period, &span);
    utilization_settle(&figures->utilization, &figures->own.memory, gathering->now);
    gathering->events_until_settling = MAX(open, EVENTS_BETWEEN_SETTLING);
}

static void note_procs(struct figures *figures, const gotrace_event *events, size_t count)
{
    uint64_t procs = 0;
    for (const gotrace_event *event = events; event < events + count; event++)
        if (event->type == GOTRACE_EV_PROCS_CHANGE &&
            gotrace_event_number(event, GOTRACE_FIELD_PROCS, &procs))
            utilization_set_procs(&figures->utilization, &figures->own.memory, figures->period, event->time,
                                  procs);
}

/* It settles at the same events however they are handed over, so a pipe gives what a file does. */
static bool follow(struct gathering *gathering, const gotrace_event *events, size_t count)
{
    struct figures *figures = gathering->figures;
    for (size_t some = 0; count > 0; events += some, count -= some) {
        some = MIN(count, gathering->events_until_settling);
        note_procs(figures, events, some);
        if (!following_feed(&figures->following, events, some))
            return false;
        gathering->now = events[some - 1].time;
        gathering->events_until_settling -= some;
        if (gathering->events_until_settling == 0)
            settle_utilization(gathering);
    }
    return is_within_limit(gathering->call, figures->own.memory.used);
}

static bool follow_block(void *context, const struct block *block)
{
    return block_await_turn(block) && follow(context, block->events, block->count);
}

/* The first event past the range shows that what is open lasts to its end. An idle goroutine may be named
 * much later, but only among the opening events. */
static bool follow_past_range(struct gathering *gathering, struct reading *reading)
{
    for (const gotrace_event *event; (event = reading_next(reading));) {
        if (!follow(gathering, event, 1))
            return false;
        if (!(event->flags & GOTRACE_OPENING))
            break;
    }
    return true;
}

static void finish(struct figures *figures, uint64_t last_time)
{
    gt_memory *memory = &figures->own.memory;
    figures->is_whole = figures->period.from == figures->origin && last_time < figures->period.until;
    figures->period.until = MIN(figures->period.until, last_time);
    find_growth(&figures->turnover, memory, figures->period);
    groups_finish(&figures->groups, memory);
    lengths_finish(&figures->tasks, memory);
    lengths_finish(&figures->regions, memory);
    utilization_finish(&figures->utilization, memory, figures->period.until);
    histogram_finish(&figures->scheduling);
}

/* It never seeks: what a goroutine waits for, and what a task is called, may be told long before the range.
 * Returns whether the range has any of the trace. */
static bool gather(struct figures *figures, struct reading *reading, const struct call *call,
                   struct range range)
{
    if (!reading_find_origin(reading) ||
        !following_open(&figures->following, reading, 0, take_spans, figures))
        return false;
    figures->origin = reading->origin;
    figures->period = (struct period){saturated_sum(reading->origin, range.from),
                                      saturated_sum(reading->origin, range.until)};
    struct gathering gathering = {figures, call, .events_until_settling = EVENTS_BETWEEN_SETTLING};
    pipeline_run(reading, range.until, MIN(job_count(call), 2), follow_block, &gathering);
    reading->is_abandoned = reading->is_abandoned || !follow_past_range(&gathering, reading) ||
                            !following_finish(&figures->following);
    if (reading->is_abandoned)
        return false;
    if (gathering.now < figures->period.from) {
        say("%s: --from lies after the last event, which is at %s", figures->name,
            show_duration(gathering.now - figures->origin).text);
        return false;
    }
    finish(figures, gathering.now);
    return true;
}

int figures_gather(struct figures **figures, const struct call *call, struct range range)
{
    *figures = NULL;
    struct reading reading;
    if (!reading_open(&reading, call, GOTRACE_MODE_LENIENT))
        return EXIT_FAILED;
    struct figures *made = must_allocate(1, sizeof *made);
    made->path = call->operand;
    made->name = input_name(reading.input);
    made->format = reading.format;
    own_memory_init(&made->own);
    bool has_figures = gather(made, &reading, call, range);
    int status = reading_close(&reading, has_figures);
    if (!has_figures || !has_result(status)) {
        figures_free(made);
        return EXIT_FAILED;
    }
    made->is_damaged = status == EXIT_PARTIAL;
    *figures = made;
    return status;
}

void figures_free(struct figures *figures)
{
    following_close(&figures->following);
    gt_memory_end(figures->own.memory);
    free(figures);
}
