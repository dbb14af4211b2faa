/* Merges the threads of a v2 generation: by time, but never an event before what it needs. */
#include "reader/reader.h"

#include <string.h>

/* The runtime can stamp an event a moment before its cause, when a thread is held up in between. */
#define USUAL_SKEW_NS 10000

static uint64_t wait_key(const gt_thread *thread, const gotrace_event *event, gt_fault wait)
{
    if (wait == GT_AWAITS_STEAL)
        return gt_wait_key(wait, thread->node.id, 0);
    if (wait == GT_AWAITS_GC)
        return gt_wait_key(wait, 0, event->args[GT_ARG_LONE_SEQ]);
    return gt_wait_key(wait, event->args[GT_ARG_SUBJECT], event->args[GT_ARG_SEQ]);
}

static bool wake(gotrace_reader *reader, const gotrace_event *cause, gt_fault wait, uint64_t id, uint64_t seq)
{
    gt_stream *stream = gt_merge_waiter(&reader->merge, gt_wait_key(wait, id, seq));
    if (!stream)
        return true;
    uint64_t early = cause->ticks > stream->key ? cause->ticks - stream->key : 0;
    bool of_goroutine = wait == GT_AWAITS_RUNNABLE || wait == GT_AWAITS_WAITING;
    if (of_goroutine && gt_clock_span(&reader->clock, early) > USUAL_SKEW_NS)
        gt_report_skew(reader, stream, stream->head->offset, early);
    return gt_merge_wake(&reader->merge, stream);
}

static bool wake_for_goroutine(gotrace_reader *reader, const gotrace_event *cause, uint64_t id)
{
    const gt_goroutine *goroutine = gt_model_live(&reader->model, id);
    if (!goroutine || goroutine->holders)
        return true;
    gt_fault wait = goroutine->status == GOTRACE_GOROUTINE_RUNNABLE ? GT_AWAITS_RUNNABLE : GT_AWAITS_WAITING;
    return wake(reader, cause, wait, id, goroutine->counter.value + 1);
}

static bool wake_for_proc(gotrace_reader *reader, const gotrace_event *cause, uint64_t id)
{
    const gt_proc *proc = gt_map_find(&reader->model.procs, id);
    if (!proc || proc->status == GOTRACE_PROC_RUNNING)
        return true;
    gt_fault wait = proc->status == GOTRACE_PROC_IDLE ? GT_AWAITS_IDLE_PROC : GT_AWAITS_SYSCALL_PROC;
    return wake(reader, cause, wait, id, proc->counter.value + 1);
}

bool gt_v2_wake(gotrace_reader *reader, const gotrace_event *event)
{
    uint64_t subject = event->args[GT_ARG_SUBJECT];
    unsigned subject_field =
        event->schema->arg_count > GT_ARG_SUBJECT ? event->schema->fields[GT_ARG_SUBJECT].field : 0;
    uint64_t freed = event->type == GOTRACE_EV_PROC_STEAL ? event->args[GT_ARG_VICTIM] : event->thread;
    return wake_for_goroutine(reader, event, event->goroutine) && wake_for_proc(reader, event, event->proc) &&
           (subject_field != GOTRACE_FIELD_TARGET || wake_for_goroutine(reader, event, subject)) &&
           (subject_field != GOTRACE_FIELD_PROC || wake_for_proc(reader, event, subject)) &&
           (subject_field != GOTRACE_FIELD_SEQ ||
            wake(reader, event, GT_AWAITS_GC, 0, reader->model.gc_seq + 1)) &&
           ((event->type != GOTRACE_EV_PROC_STEAL && event->type != GOTRACE_EV_PROC_STOP) ||
            wake(reader, event, GT_AWAITS_STEAL, freed, 0));
}

/* After a loss, a status may name a new holder for something that a thread still holds. The model would
 * let both hold it, as Go's reader does. */
static gt_fault rivalry(const gotrace_reader *reader, const gt_thread *thread, const gotrace_event *event)
{
    uint64_t id = event->args[GT_ARG_SUBJECT];
    if (event->type == GOTRACE_EV_PROC_STATUS) {
        uint64_t status = event->args[GT_ARG_PROC_STATUS];
        const gt_proc *proc = gt_map_find(&reader->model.procs, id);
        bool binds = status == GOTRACE_PROC_RUNNING || status == GOTRACE_PROC_SYSCALL;
        return binds && proc != thread->proc && (thread->proc || (proc && proc->holder)) ? GT_RIVAL_HOLDER
                                                                                         : GT_FINE;
    }
    if (event->type != GOTRACE_EV_GO_STATUS && event->type != GOTRACE_EV_GO_STATUS_STACK)
        return GT_FINE;
    const gt_goroutine *goroutine = gt_model_live(&reader->model, id);
    bool binds = event->args[GT_ARG_GOROUTINE_STATUS] == GOTRACE_GOROUTINE_RUNNING;
    if (event->args[GT_ARG_GOROUTINE_STATUS] == GOTRACE_GOROUTINE_SYSCALL) {
        binds = true;
        thread = gt_map_find(&reader->model.threads, event->args[GT_ARG_STATUS_THREAD]);
        thread = thread ? thread : &reader->model.no_thread;
    }
    return binds && goroutine != thread->goroutine && (thread->goroutine || goroutine->holder)
               ? GT_RIVAL_HOLDER
               : GT_FINE;
}

/* The head of the current stream, when it is anything but plain sailing. */
GT_NOINLINE static bool take_carefully(gotrace_reader *reader, gt_stream *stream, bool forced)
{
    gotrace_event event = *stream->head;
    gotrace_resolved resolved;
    reader->offset = event.offset;
    reader->ticks = event.ticks;
    if (!stream->thread && !(stream->thread = gt_model_thread(&reader->model, stream->node.id)))
        return false;
    if (gt_is_salvaging(reader) && !gt_renumber_proc(reader, &event))
        return false;
    if (gt_census_finds_absurd(reader, &event))
        return gt_refuse_record(reader, event.type, "%s has a proc or GOMAXPROCS that nothing else bears out",
                                event.schema->wire_name) &&
               gt_stream_advance(reader, stream);
    bool complete = gt_tables_resolve(&reader->tables, &event, &resolved);
    if (!complete && gt_is_strict(reader))
        return gt_report_missing_ids(reader, &event);
    gt_fault fault = gt_is_salvaging(reader) ? rivalry(reader, stream->thread, &event) : GT_FINE;
    if (!fault)
        fault = gt_perform(reader, stream->thread, &event, GT_CHECK_SEQ);
    if (fault && fault <= GT_LAST_WAIT && !forced)
        return gt_merge_park(&reader->merge, wait_key(stream->thread, &event, fault));
    return (!fault || gt_mend(reader, stream->thread, &event, fault)) &&
           (complete || gt_report_missing_ids(reader, &event)) && gt_stream_advance(reader, stream);
}

GT_HOT_INLINE bool take_as(gotrace_reader *reader, gt_thread *thread, gotrace_event *event,
                           gotrace_resolved *resolved, unsigned type)
{
    return gt_tables_share(&reader->tables, event, type, NULL, resolved) &&
           !gt_enact(reader, thread, event, type, GT_CHECK_SEQ);
}

static bool needs_care(const gotrace_reader *reader, const gt_thread *thread, const gotrace_event *event)
{
    return (event->type >= GOTRACE_EV_PROCS_CHANGE && event->type <= GOTRACE_EV_PROC_STATUS) ||
           event->type == GOTRACE_EV_GC_SWEEP_ACTIVE || rivalry(reader, thread, event);
}

/* One jump on the type, after which the processor can foresee every branch. */
GT_HOT_INLINE bool take_plainly(gotrace_reader *reader, const gt_stream *stream, gotrace_event *event,
                                gotrace_resolved *resolved)
{
    const gotrace_event *head = stream->head;
    memcpy(event, head, offsetof(gotrace_event, time));
#define TAKE(type) take_as(reader, stream->thread, event, resolved, type)
    switch (head->type) {
        GT_COMMON_CASES(TAKE);
    default:
        reader->offset = head->offset;
        return !(gt_is_salvaging(reader) && needs_care(reader, stream->thread, head)) && TAKE(head->type);
    }
#undef TAKE
}

size_t gt_v2_take_plainly(gotrace_reader *reader, gotrace_event *events, gotrace_resolved *resolved,
                          size_t capacity)
{
    if (reader->merge.parked)
        return 0;
    const uint64_t due = gt_heap_least_key(&reader->asides);
    gotrace_event *event = events;
    for (gt_stream *stream;
         event < events + capacity && (stream = gt_merge_pick(&reader->merge)) && stream->thread;) {
        /* A stream goes on until another is earlier, without a look at the heap. */
        const uint64_t limit = GT_MIN(due, gt_heap_least_key(&reader->merge.ready));
        if (stream->key > limit)
            break;
        do {
            if (GT_UNLIKELY(!take_plainly(reader, stream, event, resolved++)))
                return (size_t)(event - events);
            event++;
            if (GT_UNLIKELY(!gt_stream_advance(reader, stream)))
                return (size_t)(event - events);
        } while (stream->head && stream->key <= limit && event < events + capacity);
    }
    return (size_t)(event - events);
}

static bool take_one(gotrace_reader *reader)
{
    gt_merge *merge = &reader->merge;
    gt_stream *stream = gt_merge_pick(merge);
    gt_stream *forced = merge->parked ? gt_stream_to_force(reader, stream) : NULL;
    stream = forced ? forced : stream;
    if (gt_heap_top(&reader->asides) && (!stream || gt_heap_least_key(&reader->asides) < stream->key))
        return gt_deliver_aside(reader);
    if (!stream)
        return gt_end_generation(reader);
    return (!forced || gt_merge_force(merge, forced)) && take_carefully(reader, stream, forced);
}

bool gt_v2_order(gotrace_reader *reader)
{
    gt_queue *queue = &reader->queue;
    while (reader->stage == GT_ORDERING && queue->count < GT_QUEUE_FILL && !gt_has_failed(reader)) {
        queue->count += gt_v2_take_plainly(reader, gt_slot(reader), gt_slot_resolved(reader),
                                           GT_QUEUE_FILL - queue->count);
        if (queue->count < GT_QUEUE_FILL && !gt_has_failed(reader))
            take_one(reader);
    }
    return !gt_has_failed(reader);
}
