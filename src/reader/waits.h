/* What the head of a stream waits for, and what ends its wait. */
#ifndef GT_WAITS_H
#define GT_WAITS_H

#include "reader/deliver.h"
#include "reader/stream.h"

/* The stream that goes next, or NULL. With `*is_overdue` it is one that has waited in vain, and is still
 * parked. */
gt_stream *gt_next_stream(gt_delivery *delivery, bool *is_overdue);

/* Parks the current v2 stream, whose head the model has told to wait. */
bool gt_park_stream(gt_delivery *delivery, const gt_thread *thread, const gotrace_event *head, gt_fault wait);
/* Wakes the v2 streams that a delivered event lets go on. */
bool gt_wake_streams(gt_delivery *delivery, const gotrace_event *event);

#endif
