/* What each of the rarer events needs, and what it changes; step.h has the common ones. */
#include "model/step.h"

#include "common/hash.h"

/* Go has one pause at a time. The bound keeps a crafted list of them short. */
#define MOST_PAUSES 64

/* Procs */

static gt_fault state_proc(const gt_step *s)
{
    uint64_t status = s->args[GT_ARG_PROC_STATUS];
    if (status < GOTRACE_PROC_RUNNING || status > GOTRACE_PROC_ABANDONED)
        return GT_NO_SUCH_STATUS;
    gt_proc *proc = gt_model_proc(s->model, gt_step_subject(s));
    if (!proc)
        return GT_FAILED;
    /* A thief that states a proc does not know whose it is; we may. */
    bool stated_by_thief =
        status == GOTRACE_PROC_ABANDONED && proc->status == GOTRACE_PROC_SYSCALL && proc->holders;
    if (proc->status && proc->status != status && !stated_by_thief)
        return GT_PROC_STATUS_DIFFERS;
    proc->status = proc->status ? proc->status : (uint8_t)status;
    gt_model_note_stated(s->model, &proc->counter);
    if (status == GOTRACE_PROC_RUNNING || status == GOTRACE_PROC_SYSCALL)
        gt_hold_proc(s->thread, proc);
    return GT_FINE;
}

static gt_fault start_proc(const gt_step *s)
{
    if (s->thread->proc)
        return GT_AWAITS_STEAL;
    gt_proc *proc = gt_map_find(&s->model->procs, gt_step_subject(s));
    if (!proc || proc->status != GOTRACE_PROC_IDLE || !gt_step_is_next(s, &proc->counter, GT_ARG_SEQ))
        return GT_AWAITS_IDLE_PROC;
    gt_fault fault = gt_step_check_context(s);
    if (fault)
        return fault;
    gt_step_count(s, &proc->counter.value, GT_ARG_SEQ);
    proc->status = GOTRACE_PROC_RUNNING;
    gt_hold_proc(s->thread, proc);
    return GT_FINE;
}

static gt_fault stop_proc(const gt_step *s)
{
    gt_proc *proc = s->thread->proc;
    if (!proc)
        return gt_step_check_context(s);
    if (proc->status != GOTRACE_PROC_RUNNING && proc->status != GOTRACE_PROC_SYSCALL)
        return GT_PROC_NOT_RUNNING;
    proc->status = GOTRACE_PROC_IDLE;
    gt_hold_proc(s->thread, NULL);
    return GT_FINE;
}

static gt_fault steal_proc(const gt_step *s)
{
    gt_proc *proc = gt_map_find(&s->model->procs, gt_step_subject(s));
    if (!proc || (proc->status != GOTRACE_PROC_SYSCALL && proc->status != GOTRACE_PROC_ABANDONED) ||
        !gt_step_is_next(s, &proc->counter, GT_ARG_SEQ))
        return GT_AWAITS_SYSCALL_PROC;
    gt_fault fault = gt_step_check_context(s);
    if (fault)
        return fault;
    if (proc->status == GOTRACE_PROC_SYSCALL) {
        gt_thread *victim = gt_map_find(&s->model->threads, s->args[GT_ARG_VICTIM]);
        if (!victim || victim->proc != proc)
            return GT_WRONG_VICTIM;
        gt_hold_proc(victim, NULL);
    }
    gt_step_count(s, &proc->counter.value, GT_ARG_SEQ);
    proc->status = GOTRACE_PROC_IDLE;
    return GT_FINE;
}

/* Goroutines */

static gt_goroutine *begin_counting(const gt_step *s, uint64_t status)
{
    gt_goroutine *goroutine =
        gt_map_find_or_put(s->model->memory, &s->model->goroutines, gt_step_subject(s), sizeof *goroutine);
    if (goroutine) {
        goroutine->status = (uint8_t)status;
        gt_model_note_stated(s->model, &goroutine->counter);
    }
    return goroutine;
}

static gt_fault state_goroutine(const gt_step *s)
{
    uint64_t status = s->args[GT_ARG_GOROUTINE_STATUS];
    if (status < GOTRACE_GOROUTINE_RUNNABLE || status > GOTRACE_GOROUTINE_WAITING)
        return GT_NO_SUCH_STATUS;
    gt_goroutine *goroutine = gt_model_live(s->model, gt_step_subject(s));
    if (goroutine && goroutine->status != status)
        return GT_GOROUTINE_STATUS_DIFFERS;
    if (!goroutine && !gt_model_is_opening(s->model))
        return GT_NEVER_CREATED;

    gt_thread *holder = status == GOTRACE_GOROUTINE_RUNNING ? s->thread : NULL;
    if (status == GOTRACE_GOROUTINE_SYSCALL) {
        if (!(holder = gt_model_thread(s->model, s->args[GT_ARG_STATUS_THREAD])))
            return GT_FAILED;
        bool free_to_bind = holder == s->thread ? gt_model_is_opening(s->model) : !holder->seen;
        if (holder == &s->model->no_thread || (!free_to_bind && holder->goroutine_id != gt_step_subject(s)))
            return GT_WRONG_SYSCALL_THREAD;
    }
    if (!(goroutine = begin_counting(s, status)))
        return GT_FAILED;
    if (holder) {
        holder->seen = holder->seen ? holder->seen : GT_SEEN_IN_STATUSES;
        gt_hold_goroutine(s->model, holder, goroutine);
    }
    return GT_FINE;
}

gt_fault gt_step_create_goroutine(const gt_step *s, gotrace_goroutine_status status)
{
    const gt_goroutine *creator = s->thread->goroutine;
    gt_fault fault = gt_step_check_context(s);
    if (fault)
        return fault;
    if (creator && status == GOTRACE_GOROUTINE_SYSCALL)
        return GT_HAS_GOROUTINE;
    if (creator && creator->status != GOTRACE_GOROUTINE_RUNNING && creator->status != GT_GOROUTINE_GONE)
        return GT_NOT_RUNNING;
    if (gt_model_live(s->model, gt_step_subject(s)))
        return GT_ALREADY_EXISTS;
    gt_goroutine *created = begin_counting(s, status);
    if (!created)
        return GT_FAILED;
    if (status == GOTRACE_GOROUTINE_SYSCALL)
        gt_hold_goroutine(s->model, s->thread, created);
    return GT_FINE;
}

static gt_fault switch_goroutine(const gt_step *s, uint8_t status)
{
    gt_fault fault = gt_step_check_running(s);
    if (fault)
        return fault;
    gt_goroutine *target = gt_step_ready_target(s, GOTRACE_GOROUTINE_WAITING);
    if (!target)
        return GT_AWAITS_WAITING;
    gt_step_leave(s, status);
    gt_step_run_target(s, target);
    return GT_FINE;
}

/* System calls */

static gt_fault end_blocked_syscall(const gt_step *s)
{
    if (s->thread->proc && s->thread->proc->status == GOTRACE_PROC_SYSCALL)
        return GT_AWAITS_STEAL;
    gt_fault fault = gt_step_check_in_syscall(s);
    if (!fault)
        gt_step_leave(s, GOTRACE_GOROUTINE_RUNNABLE);
    return fault;
}

static gt_fault destroy_in_syscall(const gt_step *s)
{
    gt_proc *proc = s->thread->proc;
    gt_fault fault = gt_step_check_in_syscall(s);
    if (fault)
        return fault;
    if (proc && proc->status != GOTRACE_PROC_SYSCALL)
        return GT_PROC_NOT_IN_SYSCALL;
    if (proc)
        proc->status = GOTRACE_PROC_ABANDONED;
    gt_hold_proc(s->thread, NULL);
    gt_step_leave(s, GT_GOROUTINE_GONE);
    return GT_FINE;
}

/* The collector */

static gt_fault step_gc(const gt_step *s)
{
    gt_model *model = s->model;
    unsigned type = s->type;
    bool may_reveal = gt_model_is_opening(model) || (model->starts_midway && model->gc == GT_GC_UNKNOWN);
    bool reveals = type == GOTRACE_EV_GC_ACTIVE && may_reveal;
    if (reveals && model->gc != GT_GC_UNKNOWN)
        return GT_GC_ALREADY_KNOWN;
    if (reveals || (type == GOTRACE_EV_GC_BEGIN && model->gc == GT_GC_UNKNOWN)) {
        if (s->numbering == GT_CHECK_SEQ)
            model->gc_seq = s->args[GT_ARG_LONE_SEQ] - 1;
    } else {
        if (s->numbering == GT_CHECK_SEQ && s->args[GT_ARG_LONE_SEQ] != model->gc_seq + 1)
            return GT_AWAITS_GC;
        if ((model->gc == GT_GC_RUNNING) == (type == GOTRACE_EV_GC_BEGIN))
            return type == GOTRACE_EV_GC_BEGIN ? GT_ALREADY_OPEN : GT_GC_NOT_RUNNING;
        gt_fault fault = gt_step_check_context(s);
        if (fault)
            return fault;
    }
    gt_step_count(s, &model->gc_seq, GT_ARG_LONE_SEQ);
    model->gc = type == GOTRACE_EV_GC_END ? GT_GC_STOPPED : GT_GC_RUNNING;
    return GT_FINE;
}

static gt_fault toggle(bool *open, bool opens)
{
    if (*open == opens)
        return opens ? GT_ALREADY_OPEN : GT_NOT_OPEN;
    *open = opens;
    return GT_FINE;
}

/* An Active event reveals a range in the first generation, and later only confirms it. */
static gt_fault state_range(const gt_step *s)
{
    bool of_proc = s->type == GOTRACE_EV_GC_SWEEP_ACTIVE;
    gt_proc *proc = of_proc ? gt_model_find_proc(s->model, gt_step_subject(s)) : NULL;
    gt_goroutine *goroutine = of_proc ? NULL : gt_model_live(s->model, gt_step_subject(s));
    if (!proc && !goroutine)
        return GT_UNKNOWN_SUBJECT;
    bool *open = proc ? &proc->sweeping : &goroutine->assisting;
    if (gt_model_is_opening(s->model))
        return toggle(open, true);
    return *open ? GT_FINE : GT_NOT_OPEN;
}

static gt_fault begin_pause(const gt_step *s, gt_goroutine *goroutine)
{
    uint64_t kind = s->args[GT_ARG_PAUSE_KIND];
    gt_range **link = &goroutine->pauses;
    for (size_t depth = 1; *link; link = &(*link)->outer, depth++)
        if ((*link)->key == kind || depth == MOST_PAUSES)
            return GT_ALREADY_OPEN;
    if (!(*link = gt_range_open(s->model, kind, *s->name, 0)))
        return GT_FAILED;
    s->model->open_pauses++;
    return GT_FINE;
}

static gt_fault end_pause(const gt_step *s, gt_goroutine *goroutine)
{
    if (!goroutine->pauses) /* No event restates one. */
        return s->model->starts_midway ? GT_FINE : GT_NOT_OPEN;
    gt_range_close(s->model, &goroutine->pauses);
    s->model->open_pauses--;
    return GT_FINE;
}

/* Annotations */

bool gt_region_close(gt_model *model, gt_range **regions, uint64_t task, gotrace_text name)
{
    if (!*regions)
        return true; /* It began before the trace. */
    if ((*regions)->key != task || !gt_same_text(gt_range_name(*regions), name))
        return false;
    gt_range_close(model, regions);
    return true;
}

static gt_fault change_task(const gt_step *s, bool begins)
{
    gt_map *tasks = &s->model->tasks;
    gt_node *task = gt_map_find(tasks, gt_step_subject(s));
    if (begins && task)
        return GT_ALREADY_OPEN;
    if (begins)
        return gt_map_put(s->model->memory, tasks, gt_step_subject(s), sizeof *task) ? GT_FINE : GT_FAILED;
    if (task)
        gt_map_remove(tasks, task);
    return GT_FINE;
}

/* The events that open and close a range on the thread's goroutine. */
static gt_fault change_range(const gt_step *s)
{
    gt_goroutine *goroutine = s->thread->goroutine;
    gt_fault fault = gt_step_check_context(s);
    if (fault || goroutine->status == GT_GOROUTINE_GONE)
        return fault ? fault : GT_NOT_RUNNING;
    switch (s->type) {
    case GOTRACE_EV_STW_BEGIN:
        return begin_pause(s, goroutine);
    case GOTRACE_EV_STW_END:
        return end_pause(s, goroutine);
    case GOTRACE_EV_USER_REGION_BEGIN:
        return gt_region_open(s->model, &goroutine->regions, gt_step_subject(s), *s->name) ? GT_FINE
                                                                                           : GT_FAILED;
    case GOTRACE_EV_USER_REGION_END:
        return gt_region_close(s->model, &goroutine->regions, gt_step_subject(s), *s->name)
                   ? GT_FINE
                   : GT_REGION_MISMATCH;
    default:
        return toggle(&goroutine->assisting, s->type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN);
    }
}

gt_fault gt_step_rare(const gt_step *s)
{
    unsigned type = s->type;
    gt_fault fault;
    switch (type) {
    case GOTRACE_EV_PROC_STATUS:
        return state_proc(s);
    case GOTRACE_EV_PROC_START:
        return start_proc(s);
    case GOTRACE_EV_PROC_STOP:
        return stop_proc(s);
    case GOTRACE_EV_PROC_STEAL:
        return steal_proc(s);
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        return state_goroutine(s);
    case GOTRACE_EV_GO_CREATE_BLOCKED:
        return gt_step_create_goroutine(s, GOTRACE_GOROUTINE_WAITING);
    case GOTRACE_EV_GO_CREATE_SYSCALL:
        return gt_step_create_goroutine(s, GOTRACE_GOROUTINE_SYSCALL);
    case GOTRACE_EV_GO_SWITCH:
        return switch_goroutine(s, GOTRACE_GOROUTINE_WAITING);
    case GOTRACE_EV_GO_SWITCH_DESTROY:
        return switch_goroutine(s, GT_GOROUTINE_GONE);
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return end_blocked_syscall(s);
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        return destroy_in_syscall(s);
    case GOTRACE_EV_GC_ACTIVE:
    case GOTRACE_EV_GC_BEGIN:
    case GOTRACE_EV_GC_END:
        return step_gc(s);
    case GOTRACE_EV_GC_SWEEP_ACTIVE:
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
        return state_range(s);
    case GOTRACE_EV_GC_SWEEP_BEGIN:
    case GOTRACE_EV_GC_SWEEP_END:
        fault = gt_step_check_context(s);
        return fault ? fault : toggle(&s->thread->proc->sweeping, type == GOTRACE_EV_GC_SWEEP_BEGIN);
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
        fault = gt_step_check_context(s);
        return fault ? fault : change_task(s, type == GOTRACE_EV_USER_TASK_BEGIN);
    case GOTRACE_EV_STW_BEGIN:
    case GOTRACE_EV_STW_END:
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
    case GOTRACE_EV_GC_MARK_ASSIST_END:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
        return change_range(s);
    default: /* Any other event of a thread changes nothing. */
        return type < GT_V2_TYPE_LIMIT && gt_v2_rows[type].section == GT_SECTION_EVENTS
                   ? gt_step_check_context(s)
                   : GT_NOT_AN_EVENT;
    }
}
