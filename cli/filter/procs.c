#include "filter/procs.h"

/* As the output has it. */
struct proc {
    gt_node node;
    uint64_t status; /* 0 before the first. An abandoned proc counts as in a system call. */
    bool is_sweeping;
};

static struct proc *find_proc(gt_map *procs, uint64_t id)
{
    struct proc *proc = gt_map_find(procs, id);
    return proc ? proc : map_add(procs, id, sizeof *proc);
}

static void state(struct proc *proc, struct excerpt *excerpt, const gotrace_event *event)
{
    uint64_t status = event->args[ARG_PROC_STATUS];
    if (proc->status == 0)
        proc->status = status == GOTRACE_PROC_ABANDONED ? GOTRACE_PROC_SYSCALL : status;
    if (status != GOTRACE_PROC_ABANDONED)
        excerpt_keep(excerpt, event)->args[ARG_PROC_STATUS] = proc->status;
    else if (proc->status == GOTRACE_PROC_SYSCALL)
        (void)excerpt_keep(excerpt, event);
}

static void steal(struct proc *proc, struct excerpt *excerpt, const gotrace_event *event)
{
    if (proc->status == GOTRACE_PROC_SYSCALL) {
        (void)excerpt_keep(excerpt, event);
    } else if (proc->status == GOTRACE_PROC_RUNNING) {
        gotrace_event *stop = excerpt_make_up(excerpt, event, GOTRACE_EV_PROC_STOP, 0);
        stop->thread = event->args[ARG_VICTIM];
        stop->proc = proc->node.id;
    }
    proc->status = GOTRACE_PROC_IDLE;
}

/* Returns whether the event stays. */
static bool follow_own_proc(struct proc *proc, struct excerpt *excerpt, const gotrace_event *event,
                            bool is_seen)
{
    switch (event->type) {
    case GOTRACE_EV_PROC_STOP:
        proc->status = GOTRACE_PROC_IDLE;
        return true;
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        proc->status = is_seen ? GOTRACE_PROC_SYSCALL : proc->status;
        return is_seen;
    case GOTRACE_EV_GO_SYSCALL_END:
        /* The call began before the trace, and the proc's status did not say whose it was. */
        if (!is_seen && proc->status == GOTRACE_PROC_SYSCALL) {
            (void)excerpt_make_up(excerpt, event, GOTRACE_EV_PROC_STOP, 0);
            (void)excerpt_make_up(excerpt, event, GOTRACE_EV_PROC_START, proc->node.id);
        }
        proc->status = GOTRACE_PROC_RUNNING;
        return is_seen;
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        if (!is_seen && event->proc != GOTRACE_NONE) {
            (void)excerpt_make_up(excerpt, event, GOTRACE_EV_PROC_STOP, 0);
            proc->status = GOTRACE_PROC_IDLE;
        }
        return is_seen;
    case GOTRACE_EV_GC_SWEEP_BEGIN:
        return proc->is_sweeping = is_seen;
    case GOTRACE_EV_GC_SWEEP_END:
        is_seen = proc->is_sweeping;
        proc->is_sweeping = false;
        return is_seen;
    default:
        return is_seen;
    }
}

void procs_follow(gt_map *procs, struct excerpt *excerpt, const gotrace_event *event, bool is_seen)
{
    switch (event->type) {
    case GOTRACE_EV_PROC_STATUS:
        state(find_proc(procs, event->args[ARG_SUBJECT]), excerpt, event);
        break;
    case GOTRACE_EV_PROC_STEAL:
        steal(find_proc(procs, event->args[ARG_SUBJECT]), excerpt, event);
        break;
    case GOTRACE_EV_PROC_START:
        find_proc(procs, event->args[ARG_SUBJECT])->status = GOTRACE_PROC_RUNNING;
        (void)excerpt_keep(excerpt, event);
        break;
    default:
        if (follow_own_proc(find_proc(procs, event->proc), excerpt, event, is_seen))
            (void)excerpt_keep(excerpt, event);
    }
}
