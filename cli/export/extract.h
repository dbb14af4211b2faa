/* The part of a trace that is exported: a range of time, and perhaps only some work and what it waited for.
 */
#ifndef CLI_EXPORT_EXTRACT_H
#define CLI_EXPORT_EXTRACT_H

#include "core/map.h"
#include "core/reading.h"
#include "explain/selector.h"
#include "timeline/period.h"

/* It must not move. */
struct extract {
    struct reading *reading;
    struct range range;
    bool is_of_work;
    struct own_memory own;
    gt_map goroutines; /* The times at which the work's paths visit each. */
    gt_map tasks;      /* Those that were chosen, and their subtasks. */
};

/* For a reading that has not begun. With a selector, the range shrinks to the work. Returns false after
 * saying why there is none. Free it either way. */
bool extract_find(struct extract *extract, const struct call *call, struct reading *reading,
                  const struct selector *selector);
void extract_free(struct extract *extract);

/* Call it for the events before the timeline gets them. Returns false if the rest of the trace is of no use.
 */
bool extract_follow(struct extract *extract, const gotrace_event *events, size_t count);

bool extract_has_work(const struct extract *extract, uint64_t goroutine, uint64_t task, struct range time);

/* The range on the library's clock. */
static inline struct period extract_period(const struct extract *extract)
{
    return period_of(extract->range, extract->reading->origin);
}

/* The time of a span that overlaps it, as it is exported: from the trace's first event, and cut to the range.
 */
static inline struct range extract_time(const struct extract *extract, const gotrace_span *span)
{
    const uint64_t origin = extract->reading->origin;
    return (struct range){MAX(span->from - origin, extract->range.from),
                          MIN(span->until - origin, extract->range.until)};
}

#endif
