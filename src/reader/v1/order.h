/* The second pass over a v1 trace: merges its procs by time, but never an event before its goroutine is ready
 * for it, and checks the rules that only v1 has. */
#ifndef GT_V1_ORDER_H
#define GT_V1_ORDER_H

#include "reader/v1/upgrade.h"

typedef struct {
    gt_delivery *delivery;
    gt_streams *streams;
    gt_heap *late_exits;
    const gt_format *format;
    gt_upgrade upgrade;
    bool is_overdue; /* the head at hand has waited in vain */

    /* The state of rules.h. */
    gt_map goroutines;
    uint64_t gc_cycles; /* begun so far */
    bool gc_running;
    bool pausing;
    uint64_t latest; /* ticks */
} gt_v1_order;

/* Starts on the trace, whose streams are open. */
bool gt_v1_order_begin(gt_v1_order *order, gt_inventor *inventor, gt_streams *streams, gt_heap *late_exits,
                       bool is_strict);
/* The bytes that a stream has passed, and whose events are yet to be taken. */
uint64_t gt_v1_order_decoded_ahead(const gt_stream *stream);
/* Fills the queue. */
void gt_v1_order_continue(gt_v1_order *order);

#endif
