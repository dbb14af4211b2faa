/* Events that the model would take, but that salvage does not believe as they stand. */
#include "reader/repair/repair.h"

#include <inttypes.h>

bool gt_policy_screens(const gt_policy *policy, unsigned type)
{
    return gt_is_salvaging(policy) && ((type >= GOTRACE_EV_PROCS_CHANGE && type <= GOTRACE_EV_PROC_STATUS) ||
                                       type == GOTRACE_EV_GC_SWEEP_ACTIVE || type == GOTRACE_EV_GO_STATUS ||
                                       type == GOTRACE_EV_GO_STATUS_STACK);
}

/* Release 1.0 made up procs with huge ids. */
static bool renumber_proc(gt_policy *policy, gotrace_event *event)
{
    const uint64_t most_made_up = 1 << 20;
    int arg = gt_row_find(gt_row_of(event->schema), GOTRACE_FIELD_PROC);
    if (arg < 0 || event->args[arg] - GT_FIRST_SPARE_ID >= most_made_up)
        return true;
    struct {
        gt_node node;
        uint64_t id;
    } *proc = gt_map_find(&policy->renumbered_procs, event->args[arg]);
    if (!proc) {
        if (!(proc = gt_map_put(&policy->context->memory, &policy->renumbered_procs, event->args[arg],
                                sizeof *proc)))
            return false;
        proc->id = gt_spare_proc_id(policy->inventor);
        policy->inventor->raises_gomaxprocs = true;
        GT_POLICY_WARN(policy, REWRITTEN, 0, event->offset,
                       "proc %" PRIu64 " became proc %" PRIu64
                       ", since go tool trace draws every proc up to the highest",
                       proc->node.id, proc->id);
    }
    event->args[arg] = proc->id;
    return true;
}

/* Whether the event names a proc or a GOMAXPROCS that only stray bytes can account for. */
static bool is_absurd(const gt_policy *policy, const gotrace_event *event)
{
    uint64_t id;
    if (event->type == GOTRACE_EV_PROCS_CHANGE)
        return gotrace_event_number(event, GOTRACE_FIELD_PROCS, &id) && (id == 0 || id > GT_MOST_REAL_PROCS);
    if (!gotrace_event_number(event, GOTRACE_FIELD_PROC, &id) || gt_model_find_proc(policy->model, id))
        return false;
    const gt_event_count *proc = gt_map_find(&policy->proc_counts, id);
    return gt_is_absurd_proc(id, policy->proc_counts.count, proc ? proc->count - 1 : 0);
}

bool gt_policy_screen(gt_policy *policy, gotrace_event *event)
{
    if (!gt_is_salvaging(policy))
        return true;
    if (!renumber_proc(policy, event))
        return false;
    if (!policy->damage.has_wrong_bytes || !is_absurd(policy, event))
        return true;
    gt_policy_refuse_record(
        policy, event->type,
        gt_say("%s has a proc or GOMAXPROCS that nothing else bears out", event->schema->wire_name).text);
    return false;
}

/* After a loss, a status may name a new holder for something that a thread still holds. The model would
 * let both hold it, as Go's reader does. */
gt_fault gt_policy_find_fault(const gt_policy *policy, const gt_thread *thread, const gotrace_event *event)
{
    uint64_t id = event->args[GT_ARG_SUBJECT];
    if (!gt_is_salvaging(policy))
        return GT_FINE;
    if (event->type == GOTRACE_EV_PROC_STATUS) {
        uint64_t status = event->args[GT_ARG_PROC_STATUS];
        const gt_proc *proc = gt_model_find_proc(policy->model, id);
        bool binds = status == GOTRACE_PROC_RUNNING || status == GOTRACE_PROC_SYSCALL;
        return binds && proc != thread->proc && (thread->proc || (proc && proc->holder)) ? GT_RIVAL_HOLDER
                                                                                         : GT_FINE;
    }
    if (event->type != GOTRACE_EV_GO_STATUS && event->type != GOTRACE_EV_GO_STATUS_STACK)
        return GT_FINE;
    const gt_goroutine *goroutine = gt_model_live(policy->model, id);
    bool binds = event->args[GT_ARG_GOROUTINE_STATUS] == GOTRACE_GOROUTINE_RUNNING;
    if (event->args[GT_ARG_GOROUTINE_STATUS] == GOTRACE_GOROUTINE_SYSCALL) {
        binds = true;
        thread = gt_map_find(gt_model_threads(policy->model), event->args[GT_ARG_STATUS_THREAD]);
        thread = thread ? thread : gt_model_no_thread(policy->model);
    }
    return binds && goroutine != thread->goroutine && (thread->goroutine || goroutine->holder)
               ? GT_RIVAL_HOLDER
               : GT_FINE;
}
