#include "reader/order.h"

#include "decoder/plain.h"
#include "versions/known_rows.h"

/* What a run does with an event. */
enum { CHECK, FILL, STOP, VARIOUS };

static bool is_thread_event(const gt_row *row)
{
    return row && row->section == GT_SECTION_EVENTS;
}

void gt_order_plan(gt_order *order)
{
    const gt_delivery *delivery = order->delivery;
    for (unsigned type = 0; type < GT_COUNT(order->handling); type++) {
        const gt_row *row = order->streams->grammar->rows[type];
        bool is_plain =
            is_thread_event(row) && row == &gt_v2_rows[type] && !gt_policy_screens(delivery->policy, type);
        order->handling[type] = !is_plain ? STOP : delivery->queue.wanted[type] ? FILL : CHECK;
    }
    order->common_handling = order->handling[GOTRACE_EV_GO_START];
#define COMPARE(type)                                                                                        \
    order->common_handling =                                                                                 \
        order->handling[type] == order->common_handling ? order->common_handling : VARIOUS;
    GT_COMMON_TYPES(COMPARE)
#undef COMPARE
}

/* Finds the time of a stream's head. Returns false if there is none, too. */
static bool key_head(gt_order *order, gt_stream *stream)
{
    if (stream->at == stream->end && !gt_stream_enter_segment(order->streams, stream))
        return false;
    const uint8_t *at = stream->at + 1;
    uint64_t dt = 0;
    gotrace_event refused;
    if (!is_thread_event(order->streams->grammar->rows[*stream->at]) || !gt_plain_varint(&at, &dt) ||
        at > stream->end)
        return gt_stream_parse(order->streams, stream, &refused);
    stream->turn.key = stream->turn.ticks = stream->ticks + dt;
    return true;
}

/* The same for the current stream, which leaves the merge if it has no head. */
static void key_current(gt_order *order, gt_stream *stream)
{
    if (!key_head(order, stream))
        gt_merge_drop_current(&order->delivery->merge);
}

bool gt_order_begin(gt_order *order)
{
    gt_delivery *delivery = order->delivery;
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    for (size_t i = 0; i < order->streams->count; i++) {
        gt_stream *stream = &order->streams->all[i];
        if (key_head(order, stream) && gt_merge_add(&delivery->merge, &stream->turn)) {
            first = GT_MIN(first, stream->turn.ticks);
            last = GT_MAX(last, stream->turn.ticks);
        }
        if (gt_has_failed(delivery->context))
            return false;
    }
    gt_policy_place_generation(delivery->policy, first, last);
    gt_deliver_start(delivery, first);
    return true;
}

/* Runs: each event is decoded, checked and filled in one go, by code that knows its type. */

typedef struct {
    gt_order *order;
    gt_delivery *delivery;
    gt_stream *stream;
    gt_thread *thread;
    const uint8_t *head, *at, *end; /* `at` is past the head's `dt` */
    uint64_t dt;
    uint64_t limit, left; /* ticks: up to which the stream may go on, and from its head to that */
    gotrace_event *event, *events_end;
    gotrace_resolved *resolved;
} run;

GT_HOT_INLINE bool fill(const run *r, unsigned type, gt_signature signature, const uint64_t *args)
{
    gt_queue *queue = &r->delivery->queue;
    gotrace_event *event = r->event;
    gt_event_begin(event, type, queue->flags, args);
    event->offset = gt_stream_offset(r->stream, r->head);
    event->ticks = r->limit - r->left;
    event->time = GT_MAX(gt_clock_time(&queue->clock, event->ticks), queue->time);
    gt_give_context(event, r->thread);
    return gt_resolve(&r->delivery->resolver, event, signature, NULL, r->resolved);
}

/* Takes the head, or returns false and leaves all as it was. */
GT_HOT_INLINE bool take_as(run *r, unsigned type, gt_signature signature, unsigned handling)
{
    const gt_tables *tables = r->delivery->resolver.tables;
    uint64_t args[GOTRACE_MAX_ARGS] = {r->dt};
#pragma GCC unroll 6
    for (size_t i = 1; i < GOTRACE_MAX_ARGS; i++)
        if (i < signature.count && GT_UNLIKELY(!gt_plain_varint(&r->at, &args[i])))
            return false;
    if (GT_UNLIKELY(r->at > r->end || handling == STOP))
        return false;
    if (GT_UNLIKELY(handling == CHECK ? !gt_tables_have(tables, signature, args)
                                      : r->event == r->events_end || !fill(r, type, signature, args)))
        return false;
    if (GT_UNLIKELY(gt_model_step(&r->delivery->model, r->thread, type, args,
                                  gt_first_text(tables, signature, args), GT_CHECK_SEQ)))
        return false;
    r->delivery->queue.counts[type]++;
    r->event += handling == FILL;
    r->resolved += handling == FILL;
    return true;
}

/* `common` is the handling of all common types, or VARIOUS. */
GT_HOT_INLINE bool take(run *r, unsigned common)
{
    const uint8_t *handling = r->order->handling;
    const unsigned type = *r->head;
    switch (type) {
#define CASE(type)                                                                                           \
    case type:                                                                                               \
        return take_as(r, type, gt_known_signature(type), common == VARIOUS ? handling[type] : common);
        GT_COMMON_TYPES(CASE)
#undef CASE
#define CASE(type)                                                                                           \
    case type:                                                                                               \
        return take_as(r, type, gt_known_signature(type), handling[type]);
        GT_FREQUENT_TYPES(CASE)
#undef CASE
    default:
        return handling[type] != STOP &&
               take_as(r, type, r->delivery->resolver.signatures[type], handling[type]);
    }
}

/* Takes a stream's events up to the limit. Returns false if the run has to end. */
GT_HOT_INLINE bool run_stream(run *r, gt_stream *stream, unsigned common)
{
    r->stream = stream;
    r->thread = stream->owner;
    r->end = stream->end;
    r->left = r->limit - stream->ticks;
    bool is_later = false;
    for (r->head = stream->at;; r->head = r->at) {
        r->at = r->head + 1;
        if (GT_UNLIKELY(!gt_plain_varint(&r->at, &r->dt)) || (is_later = r->dt > r->left))
            break;
        r->left -= r->dt;
        if (GT_UNLIKELY(!take(r, common))) {
            r->left += r->dt;
            break;
        }
    }
    const bool has_moved = r->head != stream->at;
    stream->at = r->head;
    stream->ticks = r->limit - r->left;
    if (GT_LIKELY(has_moved))
        gt_queue_advance_time(&r->delivery->queue, stream->ticks);
    if (GT_LIKELY(is_later && r->at <= r->end && r->order->handling[*r->head] != STOP))
        stream->turn.key = stream->turn.ticks = stream->ticks + r->dt;
    else
        key_current(r->order, stream);
    return has_moved && (is_later || r->head == r->end) && !gt_has_failed(r->delivery->context);
}

GT_HOT_INLINE size_t run_streams(gt_order *order, gotrace_event *events, gotrace_resolved *resolved,
                                 size_t capacity, unsigned common)
{
    gt_merge *merge = &order->delivery->merge;
    const uint64_t due = gt_side_event_due(order->delivery);
    run r = {order, order->delivery, .event = events, .events_end = events + capacity, .resolved = resolved};
    for (gt_stream *stream; (stream = gt_stream_of(gt_merge_pick(merge))) && stream->owner;) {
        r.limit = GT_MIN(due, gt_heap_least_key(&merge->ready));
        if (stream->ticks > r.limit || !run_stream(&r, stream, common))
            break;
    }
    return (size_t)(r.event - events);
}

size_t gt_order_run(gt_order *order, gotrace_event *events, gotrace_resolved *resolved, size_t capacity)
{
    gt_delivery *delivery = order->delivery;
    if (delivery->merge.parked)
        return 0;
    size_t count = order->common_handling == CHECK  ? run_streams(order, events, resolved, capacity, CHECK)
                   : order->common_handling == FILL ? run_streams(order, events, resolved, capacity, FILL)
                                                    : run_streams(order, events, resolved, capacity, VARIOUS);
    /* A run does not keep the context's offset, but stops in front of the event that has met a limit. */
    const gt_stream *stream = gt_stream_of(delivery->merge.current);
    if (stream && gt_has_failed(delivery->context))
        delivery->context->failure.error.offset = gt_stream_offset(stream, stream->at);
    return count;
}

/* Single steps, for whatever has ended a run. */

/* Delivers a head, or has the policy deal with it. Returns false if it is parked instead, too. */
static bool deliver_head(gt_order *order, gt_thread *thread, gotrace_event *event, bool is_overdue)
{
    gt_delivery *delivery = order->delivery;
    gt_policy *policy = delivery->policy;
    gotrace_resolved resolved;
    if (!gt_policy_screen(policy, event))
        return !gt_has_failed(delivery->context);
    bool complete = gt_resolve_into(&delivery->resolver, event, NULL, &resolved);
    if (!complete && !gt_policy_bears_missing_ids(policy))
        return gt_policy_missing_ids(policy, event);
    gt_fault fault = gt_policy_find_fault(policy, thread, event);
    if (!fault && !(fault = gt_deliver(delivery, thread, event, GT_CHECK_SEQ)))
        gt_keep_gomaxprocs_above_procs(order->inventor, thread, event);
    if (fault && fault <= GT_LAST_WAIT && !is_overdue) {
        gt_park_stream(delivery, thread, event, fault);
        return false;
    }
    return (!fault || gt_policy_misfit(policy, thread, event, fault)) &&
           (complete || gt_policy_missing_ids(policy, event));
}

static void take_head(gt_order *order, gt_stream *stream, bool is_overdue)
{
    gotrace_event event;
    size_t size = gt_stream_parse(order->streams, stream, &event);
    if (size == 0)
        return;
    const gt_row *latest = &gt_v2_rows[event.type];
    if (event.schema != &latest->schema)
        gt_row_convert_args(gt_row_of(event.schema), event.args, latest, event.args);
    event.schema = &latest->schema;
    order->delivery->context->offset = event.offset;
    order->inventor->ticks = event.ticks;
    if (!stream->owner)
        stream->owner = gt_model_thread(&order->delivery->model, stream->id);
    if (!stream->owner || !deliver_head(order, stream->owner, &event, is_overdue))
        return;
    stream->at += size;
    stream->ticks = event.ticks;
    key_current(order, stream);
}

static void take_step(gt_order *order)
{
    gt_delivery *delivery = order->delivery;
    bool is_overdue;
    gt_stream *stream = gt_next_stream(delivery, &is_overdue);
    if (delivery->side_event_count && (!stream || gt_side_event_due(delivery) < stream->turn.key))
        gt_deliver_side_event(delivery);
    else if (!stream)
        gt_deliver_end(delivery);
    else if (!is_overdue || gt_merge_put_first(&delivery->merge, &stream->turn))
        take_head(order, stream, is_overdue);
}

void gt_order_continue(gt_order *order)
{
    gt_queue *queue = &order->delivery->queue;
    while (gt_delivery_has_room(order->delivery)) {
        queue->count += gt_order_run(order, gt_queue_slot(queue), gt_queue_slot_resolved(queue),
                                     GT_QUEUE_FILL - queue->count);
        if (gt_delivery_has_room(order->delivery))
            take_step(order);
    }
}
