#include "reader/deliver.h"

#include <string.h>

void gt_delivery_init(gt_delivery *delivery, const gt_generation *generation, gt_policy *policy,
                      uint64_t max_threads, uint64_t max_procs)
{
    const size_t kept = offsetof(gt_delivery, queue.next);
    memset((char *)delivery + kept, 0, sizeof *delivery - kept);
    delivery->queue.flags = GOTRACE_KNOWS_TICKS | GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD |
                            GOTRACE_KNOWS_PROC | GOTRACE_KNOWS_GOROUTINE | GOTRACE_OPENING;
    delivery->generation = generation;
    delivery->policy = policy;
    delivery->context = generation->context;
    gt_model_init(&delivery->model, &delivery->context->memory, max_threads, max_procs);
    gt_resolver_init(&delivery->resolver, &generation->tables);
    delivery->merge.memory = &delivery->context->memory;
}

void gt_delivery_begin(gt_delivery *delivery, uint64_t frequency)
{
    gt_clock_set_frequency(&delivery->queue.clock, frequency);
    gt_resolver_clear(&delivery->resolver);
    gt_merge_clear(&delivery->merge);
    delivery->side_events = gt_heap_top(&delivery->generation->side_events);
    delivery->side_event_count = gt_heap_count(&delivery->generation->side_events);
    delivery->is_under_way = true;
}

void gt_deliver_start(gt_delivery *delivery, uint64_t first)
{
    gt_queue *queue = &delivery->queue;
    const gotrace_event *snapshot = &delivery->generation->snapshot;
    for (size_t i = 0; i < delivery->side_event_count && delivery->side_events[i].key < first; i++)
        first = delivery->side_events[i].key ? delivery->side_events[i].key : first;
    first = snapshot->schema ? GT_MIN(first, snapshot->ticks) : first;
    if (first != UINT64_MAX)
        gt_queue_advance_time(queue, first);
    if (!snapshot->schema)
        return;
    /* It has to come first, so its time may have to move. Its clocks then move with it. */
    gotrace_event *event = gt_queue_slot(queue);
    *event = *snapshot;
    event->thread = GOTRACE_NONE;
    gt_snapshot_move(event->args, gt_clock_time(&queue->clock, event->ticks), queue->time);
    gt_queue_push(queue, event->type);
}

/* A v1 sample names no thread, but its proc has one. */
static void upgrade_sample(const gt_delivery *delivery, gotrace_event *sample)
{
    const gt_row *row = &gt_v2_rows[GOTRACE_EV_CPU_SAMPLE];
    const gt_proc *proc = gt_model_find_proc(&delivery->model, sample->proc);
    gt_row_convert_args(gt_row_of(sample->schema), sample->args, row, sample->args);
    sample->schema = &row->schema;
    sample->thread = proc && proc->holder ? proc->holder->node.id : GOTRACE_NONE;
    sample->args[gt_row_find(row, GOTRACE_FIELD_THREAD)] = sample->thread;
}

bool gt_deliver_side_event(gt_delivery *delivery)
{
    gt_queue *queue = &delivery->queue;
    gotrace_event *event = gt_queue_slot(queue);
    *event = ((const gt_side_event *)delivery->side_events->item)->event;
    if (gt_generation_is_v1(delivery->generation))
        upgrade_sample(delivery, event);
    delivery->context->offset = event->offset;
    if (!gt_resolve_into(&delivery->resolver, event, NULL, gt_queue_slot_resolved(queue)) &&
        !gt_policy_missing_ids(delivery->policy, event))
        return false;
    if (event->type == GOTRACE_EV_CPU_SAMPLE)
        gt_queue_advance_time(queue, event->ticks);
    gt_queue_push(queue, event->type);
    delivery->side_events++;
    delivery->side_event_count--;
    return true;
}

void gt_deliver_end(gt_delivery *delivery)
{
    const gt_outline *outline = &delivery->generation->outline;
    gotrace_event *end = gt_queue_slot(&delivery->queue);
    *end = gt_event_of_type(GOTRACE_EV_END_OF_GENERATION);
    end->thread = end->proc = end->goroutine = GOTRACE_NONE;
    end->flags = outline->has_end_marker ? 0 : GOTRACE_INVENTED;
    end->offset = outline->end - outline->has_end_marker;
    gt_queue_push(&delivery->queue, end->type);
    end->flags &= (uint16_t)~GOTRACE_KNOWS_TICKS;
    delivery->queue.flags &= (uint16_t)~GOTRACE_OPENING;
    gt_model_next_generation(&delivery->model);
    delivery->is_under_way = false;
}

gt_fault gt_deliver(gt_delivery *delivery, gt_thread *thread, const gotrace_event *event,
                    gt_numbering numbering)
{
    gt_queue *queue = &delivery->queue;
    gt_context *context = delivery->context;
    if (queue->count + 1 >= GT_QUEUE_SIZE && !gt_has_failed(context))
        gt_fail(&context->failure, GOTRACE_E_LIMIT, context->offset,
                "an event needs too many others to be supplied");
    if (gt_has_failed(context))
        return GT_FAILED;
    gotrace_event *slot = gt_queue_slot(queue);
    gotrace_resolved *resolved = gt_queue_slot_resolved(queue);
    gt_signature signature = delivery->resolver.signatures[event->type];
    *resolved = event->resolved ? *event->resolved : (gotrace_resolved){0};
    *slot = *event;
    slot->resolved = signature.texts[0] || signature.stacks[0] ? resolved : NULL;
    gt_fault fault = gt_deliver_slot(delivery, thread, event->type, numbering);
    return fault || gt_wake_streams(delivery, slot) ? fault : GT_FAILED;
}
