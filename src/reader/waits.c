/* What the head of a stream waits for, and what ends its wait. */
#include "reader/deliver.h"

/* The runtime can stamp an event a moment before its cause, when a thread is held up in between. */
#define USUAL_SKEW_NS 10000

gt_stream *gt_next_stream(gt_delivery *delivery, bool *is_overdue)
{
    gt_turn *ready = gt_merge_pick(&delivery->merge);
    gt_turn *waiting = delivery->merge.parked;
    *is_overdue =
        waiting && gt_policy_stops_waiting(delivery->policy, waiting->ticks, ready ? &ready->ticks : NULL);
    return gt_stream_of(*is_overdue ? waiting : ready);
}

bool gt_park_stream(gt_delivery *delivery, const gt_thread *thread, const gotrace_event *head, gt_fault wait)
{
    uint64_t key = wait == GT_AWAITS_STEAL ? gt_wait_key(wait, thread->node.id, 0)
                   : wait == GT_AWAITS_GC
                       ? gt_wait_key(wait, 0, head->args[GT_ARG_LONE_SEQ])
                       : gt_wait_key(wait, head->args[GT_ARG_SUBJECT], head->args[GT_ARG_SEQ]);
    return gt_merge_park(&delivery->merge, key);
}

static bool wake(gt_delivery *delivery, const gotrace_event *cause, gt_fault wait, uint64_t id, uint64_t seq)
{
    gt_stream *stream = gt_stream_of(gt_merge_waiter(&delivery->merge, gt_wait_key(wait, id, seq)));
    if (!stream)
        return true;
    uint64_t early = cause->ticks > stream->turn.ticks ? cause->ticks - stream->turn.ticks : 0;
    bool of_goroutine = wait == GT_AWAITS_RUNNABLE || wait == GT_AWAITS_WAITING;
    if (of_goroutine && gt_clock_span(&delivery->queue.clock, early) > USUAL_SKEW_NS)
        gt_policy_clock_skew(delivery->policy, stream->id, gt_stream_offset(stream, stream->at), early);
    return gt_merge_wake(&delivery->merge, &stream->turn);
}

static bool wake_for_goroutine(gt_delivery *delivery, const gotrace_event *cause, uint64_t id)
{
    const gt_goroutine *goroutine = gt_model_live(&delivery->model, id);
    if (!goroutine || goroutine->holders)
        return true;
    gt_fault wait = goroutine->status == GOTRACE_GOROUTINE_RUNNABLE ? GT_AWAITS_RUNNABLE : GT_AWAITS_WAITING;
    return wake(delivery, cause, wait, id, goroutine->counter.value + 1);
}

static bool wake_for_proc(gt_delivery *delivery, const gotrace_event *cause, uint64_t id)
{
    const gt_proc *proc = gt_model_find_proc(&delivery->model, id);
    if (!proc || proc->status == GOTRACE_PROC_RUNNING)
        return true;
    gt_fault wait = proc->status == GOTRACE_PROC_IDLE ? GT_AWAITS_IDLE_PROC : GT_AWAITS_SYSCALL_PROC;
    return wake(delivery, cause, wait, id, proc->counter.value + 1);
}

bool gt_wake_streams(gt_delivery *delivery, const gotrace_event *event)
{
    if (GT_LIKELY(!delivery->merge.parked) || gt_generation_is_v1(delivery->generation))
        return true;
    uint64_t subject = event->args[GT_ARG_SUBJECT];
    unsigned subject_field =
        event->schema->arg_count > GT_ARG_SUBJECT ? event->schema->fields[GT_ARG_SUBJECT].field : 0;
    uint64_t freed = event->type == GOTRACE_EV_PROC_STEAL ? event->args[GT_ARG_VICTIM] : event->thread;
    return wake_for_goroutine(delivery, event, event->goroutine) &&
           wake_for_proc(delivery, event, event->proc) &&
           (subject_field != GOTRACE_FIELD_TARGET || wake_for_goroutine(delivery, event, subject)) &&
           (subject_field != GOTRACE_FIELD_PROC || wake_for_proc(delivery, event, subject)) &&
           (subject_field != GOTRACE_FIELD_SEQ ||
            wake(delivery, event, GT_AWAITS_GC, 0, gt_model_gc_seq(&delivery->model) + 1)) &&
           ((event->type != GOTRACE_EV_PROC_STEAL && event->type != GOTRACE_EV_PROC_STOP) ||
            wake(delivery, event, GT_AWAITS_STEAL, freed, 0));
}
