/* The way of an ordered event: through the model, and into the queue. */
#ifndef GT_DELIVER_H
#define GT_DELIVER_H

#include "generation/generation.h"
#include "model/step.h"
#include "reader/policy.h"
#include "reader/queue.h"
#include "reader/resolve.h"
#include "reader/stream.h"

typedef struct {
    gt_queue queue; /* first */
    gt_model model;
    gt_resolver resolver;
    gt_merge merge;
    const gt_generation *generation;
    const gt_heap_entry *side_events; /* those to come */
    size_t side_event_count;
    bool is_under_way; /* the generation has begun, and not ended */
    gt_policy *policy;
    gt_context *context;
} gt_delivery;

/* `queue.wanted` is left as it is. */
void gt_delivery_init(gt_delivery *delivery, const gt_generation *generation, gt_policy *policy,
                      uint64_t max_threads, uint64_t max_procs);

/* Takes up the generation, which is closed, with no stream ready. */
void gt_delivery_begin(gt_delivery *delivery, uint64_t frequency);
/* Delivers its ClockSnapshot, if it has one. `first` is the ticks of its streams' earliest head. */
void gt_deliver_start(gt_delivery *delivery, uint64_t first);
bool gt_deliver_side_event(gt_delivery *delivery);
void gt_deliver_end(gt_delivery *delivery);

/* Copies an event into the slot and delivers it. In v2, the streams that waited for it are woken. */
gt_fault gt_deliver(gt_delivery *delivery, gt_thread *thread, const gotrace_event *event,
                    gt_numbering numbering);

/* waits.c */

/* The stream that goes next, or NULL. With `*is_overdue` it is one that has waited in vain, and is still
 * parked. */
gt_stream *gt_next_stream(gt_delivery *delivery, bool *is_overdue);

/* Parks the current v2 stream, whose head the model has told to wait. */
bool gt_park_stream(gt_delivery *delivery, const gt_thread *thread, const gotrace_event *head, gt_fault wait);
/* Wakes the v2 streams that a delivered event lets go on. */
bool gt_wake_streams(gt_delivery *delivery, const gotrace_event *event);

/* The ticks at which the next side event is due. */
static inline uint64_t gt_side_event_due(const gt_delivery *delivery)
{
    return delivery->side_event_count ? delivery->side_events->key : UINT64_MAX;
}

static inline bool gt_delivery_has_room(const gt_delivery *delivery)
{
    return delivery->is_under_way && delivery->queue.count < GT_QUEUE_FILL &&
           !gt_has_failed(delivery->context);
}

/* Fills in all that comes before an event's offset. */
GT_HOT_INLINE void gt_event_begin(gotrace_event *event, unsigned type, uint16_t flags, const uint64_t *args)
{
    event->schema = &gt_v2_rows[type].schema;
    event->resolved = NULL;
    event->data = NULL;
    event->data_size = 0;
    event->type = (uint16_t)type;
    event->flags = flags;
#pragma GCC unroll 6
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++)
        event->args[i] = args[i];
}

GT_HOT_INLINE void gt_give_context(gotrace_event *event, const gt_thread *thread)
{
    event->thread = thread->node.id;
    event->proc = thread->proc_id;
    event->goroutine = thread->goroutine_id;
}

/* Lets a thread perform the event in the slot, and delivers it unless that is a fault. */
GT_HOT_INLINE gt_fault gt_deliver_slot(gt_delivery *delivery, gt_thread *thread, unsigned type,
                                       gt_numbering numbering)
{
    static const gotrace_resolved nothing;
    gotrace_event *event = gt_queue_slot(&delivery->queue);
    const gotrace_text *name = (event->resolved ? event->resolved : &nothing)->texts;
    gt_give_context(event, thread);
    gt_fault fault = gt_model_step(&delivery->model, thread, type, event->args, name, numbering);
    if (GT_UNLIKELY(fault))
        return fault;
    gt_queue_advance_time(&delivery->queue, event->ticks);
    gt_queue_push(&delivery->queue, type);
    return GT_FINE;
}

#endif
