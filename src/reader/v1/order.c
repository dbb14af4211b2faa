#include "reader/v1/order.h"

#include "reader/v1/index.h"
#include "reader/v1/rules.h"
#include "versions/known_rows.h"

#include <string.h>

/* A stream's proc, and its next events, decoded. */
typedef struct {
    gt_upgrade_proc proc;
    const gotrace_event *head, *end; /* NULL after the last */
    size_t capacity;
    gotrace_event events[]; /* the first keeps the head before, until that has been upgraded */
} v1_stream;

GT_HOT_INLINE void key_head(const gt_v1_order *order, gt_stream *stream, const gotrace_event *head)
{
    stream->turn.ticks = head->ticks;
    stream->turn.key = GT_UNLIKELY(order->format->global_sequence) ? head->time : head->ticks;
}

/* Decodes the next events, and passes over the tables' records among them. */
static bool refill(gt_v1_order *order, gt_stream *stream)
{
    v1_stream *own = stream->owner;
    size_t count = 0;
    own->head = own->end = NULL;
    while (count == 0 || !(own->events[1].flags & GOTRACE_KNOWS_TICKS)) {
        if (stream->at == stream->end && !gt_stream_enter_segment(order->streams, stream)) {
            gt_merge_drop_current(&order->delivery->merge);
            return !gt_has_failed(order->delivery->context);
        }
        if (!(count = gt_stream_decode(order->streams, stream, own->events + 1, own->capacity)))
            return false;
    }
    own->head = own->events + 1;
    own->end = own->head + count;
    /* A record has no time, so that member is free for the sequence number of format 1.5. */
    for (size_t i = 1; order->format->global_sequence && i <= count; i++)
        own->events[i].time = stream->seq += own->events[i].args[0];
    key_head(order, stream, own->head);
    return true;
}

/* Moves past the head, and returns where that is kept. NULL is a failure. The next may not be keyed yet. */
GT_HOT_INLINE const gotrace_event *advance(gt_v1_order *order, gt_stream *stream, v1_stream *own,
                                           const gotrace_event *head, unsigned type)
{
    gt_delivery *delivery = order->delivery;
    own->head = head + 1;
    if (GT_LIKELY(own->head < own->end && (type != GOTRACE_EV_USER_LOG || !delivery->queue.wanted[type])))
        return head;
    gotrace_event *kept = memcpy(own->events, head, sizeof *head);
    /* The stream's buffer may be reused before the event is taken. */
    if (kept->data && !(kept->data = gt_arena_copy(&delivery->context->memory, &delivery->queue.scratch,
                                                   kept->data, kept->data_size)))
        return NULL;
    return own->head < own->end || refill(order, stream) ? kept : NULL;
}

GT_HOT_INLINE bool take_as(gt_v1_order *order, gt_stream *stream, v1_stream *own, const gotrace_event *event,
                           unsigned type, gt_signature signature)
{
    gt_delivery *delivery = order->delivery;
    delivery->context->offset = event->offset;
    order->upgrade.inventor->ticks = event->ticks;
    order->upgrade.inventor->warns = false;
    const gt_v1_plan *plan = gt_v1_plan_of(&order->upgrade, event);
    gt_v1_order_step s = {order, stream->id, &own->proc, event, plan, type, 0, NULL};
    if (signature.target || type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED) {
        s.target_id = gt_v1_target_of(&order->upgrade, event);
        s.target = gt_map_find(&order->goroutines, s.target_id);
    }
    gt_v1_need wanted = gt_v1_need_of(&s);
    if (GT_UNLIKELY(!gt_v1_is_met(&s, wanted))) {
        /* In format 1.5 the file gives the whole order, so waiting is already a fault. */
        if (!order->is_overdue && !(order->format->global_sequence && order->upgrade.is_strict)) {
            key_head(order, stream, event);
            gt_merge_park(&delivery->merge, gt_wait_key(wanted.what, s.target_id, wanted.seq));
            return false;
        }
        if (!gt_v1_report(s, true, gt_v1_explain_need(s, wanted).text))
            return false;
    }
    return gt_v1_check_time(&s) && gt_v1_follow(&s, wanted) &&
           (event = advance(order, stream, own, event, type)) &&
           gt_upgrade_event(&order->upgrade, s.proc, event, own->head, type, signature);
}

/* Returns false if the head is parked instead, too. */
GT_HOT_INLINE bool take_head(gt_v1_order *order, gt_stream *stream, v1_stream *own, const gotrace_event *head)
{
    unsigned type = head->type;
    switch (type) {
#define CASE(type)                                                                                           \
    case type:                                                                                               \
        return take_as(order, stream, own, head, type, gt_known_signature(type));
        GT_COMMON_TYPES(CASE)
        GT_FREQUENT_TYPES(CASE)
#undef CASE
    default:
        return take_as(order, stream, own, head, type,
                       order->delivery->resolver.signatures[type % GT_V2_TYPE_LIMIT]);
    }
}

/* A system call ends at its true time, if its goroutine is indeed in that call by then. */
static void take_late_exit(gt_v1_order *order)
{
    const gt_heap_entry due = *gt_heap_top(order->late_exits);
    const gt_late_exit *exit = due.item;
    const gt_v1_order_goroutine *goroutine = gt_map_find(&order->goroutines, exit->goroutine);
    gt_heap_pop(order->late_exits);
    if (!goroutine || !goroutine->in_syscall || (exit->seq && exit->seq != goroutine->seq))
        return;
    order->delivery->context->offset = due.rank;
    order->upgrade.inventor->ticks = due.key;
    order->upgrade.inventor->warns = false;
    gt_upgrade_syscall_exit(&order->upgrade, exit->goroutine, true);
}

/* Takes the stream's head, and its next events before `until`. Returns false if the run has to end. */
GT_HOT_INLINE bool take_stream(gt_v1_order *order, gt_stream *stream, uint64_t until)
{
    const gt_queue *queue = &order->delivery->queue;
    v1_stream *own = stream->owner;
    const gotrace_event *head = own->head;
    bool goes_on;
    do {
        goes_on = take_head(order, stream, own, head) && queue->count < GT_QUEUE_FILL;
        if (GT_UNLIKELY(!(head = own->head)))
            return goes_on;
    } while (GT_LIKELY(goes_on) && head->ticks < until);
    key_head(order, stream, head);
    return goes_on;
}

/* Takes the stream's head, and more for as long as no stream waits and nothing else is due. */
static void take_run(gt_v1_order *order, gt_stream *stream, uint64_t due)
{
    gt_merge *merge = &order->delivery->merge;
    const bool is_single = merge->parked || order->is_overdue;
    /* In format 1.5 ticks do not give the order. */
    const uint64_t until = is_single || order->format->global_sequence ? 0 : due;
    while (take_stream(order, stream, GT_MIN(until, gt_heap_least_key(&merge->ready))) && !is_single &&
           (stream = gt_stream_of(gt_merge_pick(merge))) && stream->turn.ticks <= due)
        continue;
    gt_upgrade_catch_up(&order->upgrade);
}

void gt_v1_order_continue(gt_v1_order *order)
{
    gt_delivery *delivery = order->delivery;
    while (gt_delivery_has_room(delivery)) {
        gt_stream *stream = gt_next_stream(delivery, &order->is_overdue);
        uint64_t next_exit = stream ? gt_heap_least_key(order->late_exits) : UINT64_MAX;
        uint64_t due = GT_MIN(next_exit, gt_side_event_due(delivery));
        if (stream && stream->turn.ticks <= due) {
            if (!order->is_overdue || gt_merge_put_first(&delivery->merge, &stream->turn))
                take_run(order, stream, due);
        } else if (next_exit < gt_side_event_due(delivery)) {
            take_late_exit(order);
        } else if (delivery->side_event_count) {
            gt_deliver_side_event(delivery);
        } else {
            gt_deliver_end(delivery);
        }
    }
}

bool gt_v1_order_begin(gt_v1_order *order, gt_inventor *inventor, gt_streams *streams, gt_heap *late_exits,
                       bool is_strict)
{
    gt_delivery *delivery = inventor->delivery;
    *order = (gt_v1_order){delivery, streams, late_exits, delivery->generation->format,
                           .upgrade = {delivery, inventor, .is_strict = is_strict}};
    inventor->procs_to_come = &delivery->generation->tracks;
    gt_upgrade_begin(&order->upgrade, order->format);
    for (size_t i = 0; i < streams->count; i++) {
        gt_stream *stream = &streams->all[i];
        /* Many short streams must not cost far more than their bytes. */
        size_t capacity = (size_t)GT_MIN(1 + gt_stream_remaining(stream) / 32, 256);
        v1_stream *own = stream->owner = gt_arena_take(&delivery->context->memory, &streams->memory,
                                                       sizeof *own + (1 + capacity) * sizeof *own->events);
        if (!own)
            return false;
        *own = (v1_stream){.proc = {.id = stream->id, .goroutine = GOTRACE_NONE}, .capacity = capacity};
        if (!refill(order, stream) || (own->head && !gt_merge_add(&delivery->merge, &stream->turn)))
            return false;
    }
    return !gt_has_failed(delivery->context);
}

uint64_t gt_v1_order_decoded_ahead(const gt_stream *stream)
{
    const v1_stream *own = stream->owner;
    return own->head ? gt_stream_offset(stream, stream->at) - own->head->offset : 0;
}
