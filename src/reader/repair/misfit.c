/* Events that the model refuses. One rule serves all damage: believe the event, supply the state that it
 * needs, and try again. Only an event that still makes no sense is dropped. */
#include "reader/repair/repair.h"

/* An event has only so many needs. */
#define MOST_TRIES 6

static bool is_overtaken(const gt_policy *policy, const gt_thread *thread, const gotrace_event *event)
{
    return !gt_generation_is_v1(policy->generation) && gt_model_is_overtaken(policy->model, thread, event);
}

/* Returns false if the steal has lost its point. */
static bool prepare_steal(gt_policy *policy, gotrace_event *steal)
{
    uint64_t id = steal->args[GT_ARG_SUBJECT];
    const gt_proc *proc = gt_model_find_proc(policy->model, id);
    if (!proc) {
        gt_invent_proc_status(policy->inventor, gt_model_no_thread(policy->model), id,
                              GOTRACE_PROC_ABANDONED);
        return true;
    }
    if (proc->status == GOTRACE_PROC_RUNNING && proc->holder && proc->holder->goroutine)
        gt_invent(policy->inventor, proc->holder, GOTRACE_EV_GO_SYSCALL_BEGIN, 0);
    if (proc->status == GOTRACE_PROC_SYSCALL && proc->holder) {
        steal->args[GT_ARG_VICTIM] = proc->holder->node.id;
        return true;
    }
    gt_make_proc_idle(policy->inventor, id);
    return false;
}

/* Returns false if the status is then of no more use. */
static bool prepare_proc_status(gt_policy *policy, gt_thread *thread, const gotrace_event *event)
{
    uint64_t id = event->args[GT_ARG_SUBJECT];
    uint64_t status = event->args[GT_ARG_PROC_STATUS];
    if (status == GOTRACE_PROC_ABANDONED)
        return false;
    if (status == GOTRACE_PROC_IDLE || thread == gt_model_no_thread(policy->model)) {
        gt_make_proc_idle(policy->inventor, id);
        return status == GOTRACE_PROC_IDLE;
    }
    if (thread->proc && thread->proc->status != status)
        gt_invent(policy->inventor, thread, GOTRACE_EV_PROC_STOP, 0);
    gt_give_proc(policy->inventor, thread, id);
    return status == GOTRACE_PROC_RUNNING;
}

static bool prepare_status(gt_policy *policy, gt_thread *thread, const gotrace_event *event)
{
    if (event->type == GOTRACE_EV_PROC_STATUS)
        return prepare_proc_status(policy, thread, event);
    unsigned status = (unsigned)event->args[GT_ARG_GOROUTINE_STATUS];
    if (status == GOTRACE_GOROUTINE_SYSCALL)
        thread = gt_model_thread(policy->model, event->args[GT_ARG_STATUS_THREAD]);
    gt_give_goroutine_status(policy->inventor, event->args[GT_ARG_SUBJECT], status, thread);
    return true;
}

/* Supplies the other end of a range. Returns false for an Active event, which is neither. */
static bool prepare_range(gt_policy *policy, gt_thread *thread, const gotrace_event *event)
{
    static const uint8_t pairs[][2] = {
        {GOTRACE_EV_STW_BEGIN, GOTRACE_EV_STW_END},
        {GOTRACE_EV_GC_BEGIN, GOTRACE_EV_GC_END},
        {GOTRACE_EV_GC_SWEEP_BEGIN, GOTRACE_EV_GC_SWEEP_END},
        {GOTRACE_EV_GC_MARK_ASSIST_BEGIN, GOTRACE_EV_GC_MARK_ASSIST_END},
        {GOTRACE_EV_USER_TASK_BEGIN, GOTRACE_EV_USER_TASK_END},
    };
    uint64_t task = event->type == GOTRACE_EV_USER_TASK_BEGIN ? event->args[GT_ARG_SUBJECT] : 0;
    for (size_t i = 0; i < GT_COUNT(pairs); i++)
        if (event->type == pairs[i][0] || event->type == pairs[i][1]) {
            gt_invent(policy->inventor, thread, pairs[i][event->type == pairs[i][0]], task);
            return true;
        }
    return false;
}

static bool ends_syscall(const gotrace_event *event)
{
    return event->type == GOTRACE_EV_GO_SYSCALL_END || event->type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED ||
           event->type == GOTRACE_EV_GO_DESTROY_SYSCALL;
}

/* Supplies what a fault calls for. Returns false if nothing can help the event. */
static bool prepare(gt_policy *policy, gt_thread *thread, gotrace_event *event, gt_fault fault)
{
    uint64_t subject = event->args[GT_ARG_SUBJECT];
    switch (fault) {
    case GT_AWAITS_RUNNABLE:
        gt_give_goroutine_status(policy->inventor, subject, GOTRACE_GOROUTINE_RUNNABLE, NULL);
        return true;
    case GT_AWAITS_WAITING:
        if (event->type == GOTRACE_EV_GO_UNBLOCK && is_overtaken(policy, thread, event))
            return false;
        gt_give_goroutine_status(policy->inventor, subject, GOTRACE_GOROUTINE_WAITING, NULL);
        return true;
    case GT_AWAITS_IDLE_PROC:
        gt_make_proc_idle(policy->inventor, subject);
        return true;
    case GT_AWAITS_SYSCALL_PROC:
    case GT_WRONG_VICTIM:
        return !is_overtaken(policy, thread, event) && prepare_steal(policy, event);
    case GT_AWAITS_STEAL:
        gt_invent(policy->inventor, thread, GOTRACE_EV_PROC_STOP, 0);
        return true;
    case GT_LACKS_PROC:
        gt_give_any_proc(policy->inventor, thread);
        return true;
    case GT_LACKS_GOROUTINE:
        gt_give_goroutine_status(policy->inventor, gt_spare_id(policy->inventor),
                                 ends_syscall(event) ? GOTRACE_GOROUTINE_SYSCALL : GOTRACE_GOROUTINE_RUNNING,
                                 thread);
        return true;
    case GT_HAS_GOROUTINE:
        gt_take_goroutine_off(policy->inventor, thread);
        return true;
    case GT_NOT_RUNNING:
    case GT_PROC_NOT_IN_SYSCALL:
        if (thread->goroutine->status == GT_GOROUTINE_GONE)
            return false;
        gt_give_goroutine_status(policy->inventor, thread->goroutine->node.id, GOTRACE_GOROUTINE_RUNNING,
                                 thread);
        return true;
    case GT_NOT_IN_SYSCALL:
        gt_give_any_proc(policy->inventor, thread);
        gt_invent(policy->inventor, thread, GOTRACE_EV_GO_SYSCALL_BEGIN, 0);
        return true;
    case GT_PROC_STATUS_DIFFERS:
    case GT_GOROUTINE_STATUS_DIFFERS:
    case GT_NEVER_CREATED:
    case GT_WRONG_SYSCALL_THREAD:
    case GT_RIVAL_HOLDER:
        return prepare_status(policy, thread, event);
    case GT_ALREADY_EXISTS:
        gt_give_goroutine_status(policy->inventor, subject, GT_GOROUTINE_GONE, NULL);
        return true;
    case GT_ALREADY_OPEN:
    case GT_NOT_OPEN:
    case GT_GC_NOT_RUNNING:
        return prepare_range(policy, thread, event);
    default:
        return false;
    }
}

bool gt_policy_unrecorded(gt_policy *policy, gt_thread *thread, const gotrace_event *event, gt_fault fault)
{
    gotrace_event believed = *event;
    bool reports = policy->inventor->warns;
    /* Often only its sequence number is wrong. */
    if (fault != GT_RIVAL_HOLDER &&
        (event->type != GOTRACE_EV_GO_UNBLOCK || !is_overtaken(policy, thread, event)))
        fault = gt_deliver_out_of_turn(policy->inventor, thread, &believed);

    for (int tries = 0; fault && fault != GT_FAILED; tries++) {
        if (fault == GT_REGION_MISMATCH)
            return gt_renest_regions(policy, thread, &believed);
        gt_message why = gt_model_explain(policy->model, thread, &believed, fault);
        if (tries == MOST_TRIES || !prepare(policy, thread, &believed, fault)) {
            if (reports)
                gt_policy_refuse_record(policy, event->type, why.text);
            break;
        }
        fault = gt_deliver_out_of_turn(policy->inventor, thread, &believed);
    }
    if (gt_has_failed(policy->context) || gt_generation_is_v1(policy->generation))
        return !gt_has_failed(policy->context);
    believed.thread = thread->node.id;
    gt_model_catch_up(policy->model, thread, &believed);
    return gt_wake_streams(policy->delivery, &believed);
}

bool gt_policy_misfit(gt_policy *policy, gt_thread *thread, const gotrace_event *event, gt_fault fault)
{
    if (fault == GT_FAILED)
        return false;
    if (fault == GT_REGION_MISMATCH && !gt_is_strict(policy))
        return gt_renest_regions(policy, thread, event);
    if (!gt_policy_report_misfit(policy, fault <= GT_LAST_WAIT,
                                 gt_model_explain(policy->model, thread, event, fault).text))
        return false;
    policy->damage.lacks_events = true;
    return gt_policy_unrecorded(policy, thread, event, fault);
}
