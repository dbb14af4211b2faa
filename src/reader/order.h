/* Merges the threads of a v2 generation: by time, but never an event before what it needs. */
#ifndef GT_ORDER_H
#define GT_ORDER_H

#include "reader/invent.h"

typedef struct {
    gt_delivery *delivery;
    gt_streams *streams;
    gt_inventor *inventor;
    uint8_t handling[256]; /* by a record's first byte */
    uint8_t common_handling;
} gt_order;

/* For when the format is known, and whenever other types are wanted. */
void gt_order_plan(gt_order *order);
/* Starts on a generation whose streams are open. */
bool gt_order_begin(gt_order *order);
/* Fills the queue. */
void gt_order_continue(gt_order *order);
/* Orders straight into `events`, for as long as no stream waits, no side event is due and nothing is amiss.
 * Returns how many it filled. Each has the use of its entry in `resolved`. */
size_t gt_order_run(gt_order *order, gotrace_event *events, gotrace_resolved *resolved, size_t capacity);

#endif
