#include "summary/collector.h"

#include "summary/utilization.h"

void collector_add(struct collector *collector, struct period period, const gotrace_span *span)
{
    struct spent *spent = span->kind == GOTRACE_SPAN_GC       ? &collector->cycles
                          : span->kind == GOTRACE_SPAN_ASSIST ? &collector->assists
                          : is_collectors_pause(span)         ? &collector->pauses
                                                              : &collector->other_pauses;
    uint64_t time = time_within(period, span);
    spent->total = saturated_sum(spent->total, time);
    if (spent->count++ > 0 && time <= spent->longest)
        return;
    spent->longest = time;
    spent->longest_from = MAX(span->from, period.from);
    spent->longest_name = span->name;
}
