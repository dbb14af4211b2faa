/* Ordered events until the caller takes them, and the time that they are stamped with. */
#ifndef GT_QUEUE_H
#define GT_QUEUE_H

#include "common/memory.h"
#include "generation/clock.h"

#include <string.h>

/* Ordering pauses at this many events; the rest of the queue is for those that its last step invents. */
#define GT_QUEUE_FILL 64
#define GT_QUEUE_SIZE 256

typedef struct {
    gotrace_event events[GT_QUEUE_SIZE];
    gotrace_resolved resolved[GT_QUEUE_SIZE];
    bool wanted[GT_V2_TYPE_LIMIT];
    size_t next, count; /* from here on, a restart clears all */
    gt_arena scratch;   /* what these events borrow that no table holds */
    gt_clock clock;
    uint64_t time;                     /* of the latest event */
    uint16_t flags;                    /* for every event */
    uint64_t counts[GT_V2_TYPE_LIMIT]; /* of events, wanted or not */
} gt_queue;

/* Where the next event is built. */
static inline gotrace_event *gt_queue_slot(gt_queue *queue)
{
    return &queue->events[queue->count];
}

static inline gotrace_resolved *gt_queue_slot_resolved(gt_queue *queue)
{
    return &queue->resolved[queue->count];
}

/* Times never decrease, so an event that is stamped too early gets that of the one before. */
GT_HOT_INLINE void gt_queue_advance_time(gt_queue *queue, uint64_t ticks)
{
    uint64_t time = gt_clock_time(&queue->clock, ticks);
    queue->time = GT_MAX(queue->time, time);
}

/* Stamps the event in the slot, and keeps it if it is wanted. */
GT_HOT_INLINE void gt_queue_push(gt_queue *queue, unsigned type)
{
    gotrace_event *event = gt_queue_slot(queue);
    event->time = queue->time;
    event->flags |= queue->flags;
    queue->counts[type]++;
    queue->count += queue->wanted[type];
}

/* Forgets the events so far, but not their time, so that those to come open the trace. */
static inline void gt_queue_reopen(gt_queue *queue)
{
    queue->next = queue->count = 0;
    queue->flags |= GOTRACE_OPENING;
    memset(queue->counts, 0, sizeof queue->counts);
}

/* Counts in the events of the part before. */
static inline void gt_queue_join(const gt_queue *before, gt_queue *after)
{
    after->time = GT_MAX(after->time, before->time);
    for (size_t type = 0; type < GT_COUNT(after->counts); type++)
        after->counts[type] += before->counts[type];
}

#endif
