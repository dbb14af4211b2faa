#include "summary/figures.h"

struct figures *figures_create(void)
{
    struct figures *figures = must_allocate(1, sizeof *figures);
    own_memory_init(&figures->own);
    return figures;
}

GT_NOINLINE static void add_span(struct figures *figures, struct period period, const gotrace_span *span)
{
    gt_memory *memory = &figures->own.memory;
    if (may_be_collectors(span))
        utilization_add(&figures->utilization, memory, period, span);
    if (span->kind & GOTRACE_SPAN_STATES) {
        groups_add_state(&figures->groups, memory, span, time_within(period, span));
        if (!ends_within(period, span))
            turnover_add_last_state(&figures->turnover, memory, span);
    } else if (span->kind == GOTRACE_SPAN_LIFE) {
        turnover_add_life(&figures->turnover, memory, period, span,
                          groups_add_life(&figures->groups, memory, period, span));
    } else if (span->kind & (GOTRACE_SPAN_TASK | GOTRACE_SPAN_REGION)) {
        lengths_add(span->kind == GOTRACE_SPAN_TASK ? &figures->tasks : &figures->regions, memory, period,
                    span);
    } else {
        collector_add(&figures->collector, period, span);
    }
}

void figures_add_spans(struct figures *figures, const gotrace_span *spans, size_t count)
{
    const struct period period = figures->period;
    for (size_t at = 0; at < count;) {
        /* These are set aside without a branch, which would often be mispredicted. */
        const gotrace_span *runnable[EVENTS_AT_ONCE];
        size_t runnable_count = 0;
        for (size_t end = MIN(count, at + COUNT(runnable)); at < end; at++) {
            const gotrace_span *span = &spans[at];
            const bool is_whole = lies_within(period, span);
            runnable[runnable_count] = span;
            runnable_count += is_whole & (span->kind == GOTRACE_SPAN_RUNNABLE);
            /* This is all that add_span would do for most. */
            if (GT_LIKELY(is_whole && (span->kind & GOTRACE_SPAN_STATES) && !may_be_collectors(span)))
                groups_add_state(&figures->groups, &figures->own.memory, span, span->until - span->from);
            else if (overlaps(period, span))
                add_span(figures, period, span);
        }
        histogram_add(&figures->scheduling, runnable, runnable_count);
    }
}

void figures_add_procs_changes(struct figures *figures, const gotrace_event *events, size_t count)
{
    uint64_t procs = 0;
    for (size_t i = 0; i < count; i++)
        if (gotrace_event_number(&events[i], GOTRACE_FIELD_PROCS, &procs))
            utilization_set_procs(&figures->utilization, &figures->own.memory, figures->period,
                                  events[i].time, procs);
}

void figures_settle(struct figures *figures, const gotrace_span *open, size_t count, uint64_t now)
{
    for (size_t i = 0; i < count; i++)
        utilization_add(&figures->utilization, &figures->own.memory, figures->period, &open[i]);
    utilization_settle(&figures->utilization, &figures->own.memory, now);
}

void figures_finish(struct figures *figures, uint64_t last_time)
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

void figures_free(struct figures *figures)
{
    following_close(&figures->following);
    gt_memory_end(figures->own.memory);
    free(figures);
}
