/* The time that a command covers, and how a span lies in it. */
#ifndef CLI_TIMELINE_PERIOD_H
#define CLI_TIMELINE_PERIOD_H

#include "commands/range.h"
#include "core/base.h"

#include <gotrace/timeline.h>

/* On the library's clock; `until` is outside it. It may reach past the trace's last event. */
struct period {
    uint64_t from, until;
};

static inline struct period period_of(struct range range, uint64_t origin)
{
    return (struct period){saturated_sum(origin, range.from), saturated_sum(origin, range.until)};
}

/* Whether reading may stop after this event. A generation may tell of its idle goroutines only at its end. */
static inline bool tells_all_before(const gotrace_event *event, uint64_t time)
{
    return event->type == GOTRACE_EV_END_OF_GENERATION && event->time > time;
}

static inline bool overlaps(struct period period, const gotrace_span *span)
{
    return span->from < period.until && span->until >= period.from;
}

static inline bool begins_within(struct period period, const gotrace_span *span)
{
    return !(span->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE) && span->from >= period.from;
}

static inline bool ends_within(struct period period, const gotrace_span *span)
{
    return !(span->flags & (GOTRACE_SPAN_FLAG_OPEN | GOTRACE_SPAN_FLAG_ABANDONED)) &&
           span->until < period.until;
}

static inline bool lies_within(struct period period, const gotrace_span *span)
{
    return begins_within(period, span) && ends_within(period, span);
}

/* Of a span that overlaps. */
static inline uint64_t time_within(struct period period, const gotrace_span *span)
{
    return MIN(span->until, period.until) - MAX(span->from, period.from);
}

#endif
