/* What each event needs, and what it changes. Every handler checks first and commits last. */
#include "model/model.h"

#include "common/hash.h"

/* Go has one pause at a time. The bound keeps a crafted list of them short. */
#define MOST_PAUSES 64

/* One event on its way into the model. */
typedef struct {
    gt_model *model;
    gt_thread *thread;
    gotrace_event *event;
    gt_numbering numbering;
} step;

GT_HOT_INLINE void hold_proc(gt_thread *thread, gt_proc *proc)
{
    gt_proc *old = thread->proc;
    if (old) {
        old->holders--;
        old->holder = old->holder == thread ? NULL : old->holder;
    }
    thread->proc = proc && proc->node.id != GOTRACE_NONE && thread->node.id != GOTRACE_NONE ? proc : NULL;
    if (thread->proc) {
        proc->holders++;
        proc->holder = thread;
    }
}

GT_HOT_INLINE void hold_goroutine(gt_model *model, gt_thread *thread, gt_goroutine *goroutine)
{
    gt_goroutine *old = thread->goroutine;
    if (old) {
        old->holder = old->holder == thread ? NULL : old->holder;
        if (--old->holders == 0 && old->status == GT_GOROUTINE_GONE)
            gt_map_remove(&model->goroutines, old);
    }
    bool holds = goroutine && goroutine->node.id != GOTRACE_NONE && thread->node.id != GOTRACE_NONE;
    thread->goroutine = holds ? goroutine : NULL;
    if (holds) {
        goroutine->holders++;
        goroutine->holder = thread;
    }
}

void gt_hold_proc(gt_thread *thread, gt_proc *proc)
{
    hold_proc(thread, proc);
}

void gt_hold_goroutine(gt_model *model, gt_thread *thread, gt_goroutine *goroutine)
{
    hold_goroutine(model, thread, goroutine);
}

GT_HOT_INLINE uint64_t subject(const step *s)
{
    return s->event->args[GT_ARG_SUBJECT];
}

GT_HOT_INLINE bool is_next(const step *s, const gt_counter *counter, size_t arg)
{
    return s->numbering != GT_CHECK_SEQ ||
           (s->event->args[arg] == counter->value + 1 && counter->generation == s->model->generation);
}

GT_HOT_INLINE void count(const step *s, uint64_t *value, size_t arg)
{
    if (s->numbering != GT_SKIP_SEQ)
        s->event->args[arg] = ++*value;
}

GT_HOT_INLINE gt_fault check_needs(const step *s, unsigned needs)
{
    if ((needs & GT_NEEDS_THREAD) && s->thread->node.id == GOTRACE_NONE)
        return GT_LACKS_THREAD;
    if ((needs & GT_NEEDS_PROC) && !s->thread->proc)
        return GT_LACKS_PROC;
    if ((needs & GT_NEEDS_GOROUTINE) && !s->thread->goroutine)
        return GT_LACKS_GOROUTINE;
    return GT_FINE;
}

GT_HOT_INLINE gt_fault check_context(const step *s)
{
    if (GT_LIKELY(s->thread->proc && s->thread->goroutine))
        return GT_FINE;
    return check_needs(s, gt_v2_rows[s->event->type].needs);
}

GT_HOT_INLINE gt_fault check_running(const step *s)
{
    gt_fault fault = check_needs(s, GT_NEEDS_THREAD | GT_NEEDS_PROC | GT_NEEDS_GOROUTINE);
    return fault || s->thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING ? fault : GT_NOT_RUNNING;
}

GT_HOT_INLINE gt_fault check_in_syscall(const step *s)
{
    gt_fault fault = check_context(s);
    return fault || s->thread->goroutine->status == GOTRACE_GOROUTINE_SYSCALL ? fault : GT_NOT_IN_SYSCALL;
}

/* The event's target, if it has the status and it is the event's turn. */
GT_HOT_INLINE gt_goroutine *ready_target(const step *s, gotrace_goroutine_status status)
{
    gt_goroutine *target = gt_map_find(&s->model->goroutines, subject(s));
    return target && target->status == status && is_next(s, &target->counter, GT_ARG_SEQ) ? target : NULL;
}

/* Procs */

static gt_fault state_proc(const step *s)
{
    uint64_t status = s->event->args[GT_ARG_PROC_STATUS];
    if (status < GOTRACE_PROC_RUNNING || status > GOTRACE_PROC_ABANDONED)
        return GT_NO_SUCH_STATUS;
    gt_proc *proc = gt_model_proc(s->model, subject(s));
    if (!proc)
        return GT_FAILED;
    /* A thief that states a proc does not know whose it is; we may. */
    bool stated_by_thief =
        status == GOTRACE_PROC_ABANDONED && proc->status == GOTRACE_PROC_SYSCALL && proc->holders;
    if (proc->status && proc->status != status && !stated_by_thief)
        return GT_PROC_STATUS_DIFFERS;
    proc->status = proc->status ? proc->status : (uint8_t)status;
    proc->counter = (gt_counter){0, s->model->generation};
    if (status == GOTRACE_PROC_RUNNING || status == GOTRACE_PROC_SYSCALL)
        hold_proc(s->thread, proc);
    return GT_FINE;
}

static gt_fault start_proc(const step *s)
{
    if (s->thread->proc)
        return GT_AWAITS_STEAL;
    gt_proc *proc = gt_map_find(&s->model->procs, subject(s));
    if (!proc || proc->status != GOTRACE_PROC_IDLE || !is_next(s, &proc->counter, GT_ARG_SEQ))
        return GT_AWAITS_IDLE_PROC;
    gt_fault fault = check_context(s);
    if (fault)
        return fault;
    count(s, &proc->counter.value, GT_ARG_SEQ);
    proc->status = GOTRACE_PROC_RUNNING;
    hold_proc(s->thread, proc);
    return GT_FINE;
}

static gt_fault stop_proc(const step *s)
{
    gt_proc *proc = s->thread->proc;
    if (!proc)
        return check_context(s);
    if (proc->status != GOTRACE_PROC_RUNNING && proc->status != GOTRACE_PROC_SYSCALL)
        return GT_PROC_NOT_RUNNING;
    proc->status = GOTRACE_PROC_IDLE;
    hold_proc(s->thread, NULL);
    return GT_FINE;
}

static gt_fault steal_proc(const step *s)
{
    gt_proc *proc = gt_map_find(&s->model->procs, subject(s));
    if (!proc || (proc->status != GOTRACE_PROC_SYSCALL && proc->status != GOTRACE_PROC_ABANDONED) ||
        !is_next(s, &proc->counter, GT_ARG_SEQ))
        return GT_AWAITS_SYSCALL_PROC;
    gt_fault fault = check_context(s);
    if (fault)
        return fault;
    if (proc->status == GOTRACE_PROC_SYSCALL) {
        gt_thread *victim = gt_map_find(&s->model->threads, s->event->args[GT_ARG_VICTIM]);
        if (!victim || victim->proc != proc)
            return GT_WRONG_VICTIM;
        hold_proc(victim, NULL);
    }
    count(s, &proc->counter.value, GT_ARG_SEQ);
    proc->status = GOTRACE_PROC_IDLE;
    return GT_FINE;
}

/* Goroutines */

static gt_goroutine *begin_counting(const step *s, uint64_t status)
{
    gt_goroutine *goroutine = gt_map_find_or_add(&s->model->goroutines, subject(s));
    if (goroutine) {
        goroutine->status = (uint8_t)status;
        goroutine->counter = (gt_counter){0, s->model->generation};
    }
    return goroutine;
}

static gt_fault state_goroutine(const step *s)
{
    uint64_t status = s->event->args[GT_ARG_GOROUTINE_STATUS];
    if (status < GOTRACE_GOROUTINE_RUNNABLE || status > GOTRACE_GOROUTINE_WAITING)
        return GT_NO_SUCH_STATUS;
    gt_goroutine *goroutine = gt_model_live(s->model, subject(s));
    if (goroutine && goroutine->status != status)
        return GT_GOROUTINE_STATUS_DIFFERS;
    if (!goroutine && !gt_model_is_opening(s->model))
        return GT_NEVER_CREATED;

    gt_thread *holder = status == GOTRACE_GOROUTINE_RUNNING ? s->thread : NULL;
    if (status == GOTRACE_GOROUTINE_SYSCALL) {
        if (!(holder = gt_model_thread(s->model, s->event->args[GT_ARG_STATUS_THREAD])))
            return GT_FAILED;
        uint64_t held = holder->goroutine ? holder->goroutine->node.id : GOTRACE_NONE;
        bool free_to_bind = holder == s->thread ? gt_model_is_opening(s->model) : !holder->seen;
        if (holder == &s->model->no_thread || (!free_to_bind && held != subject(s)))
            return GT_WRONG_SYSCALL_THREAD;
    }
    if (!(goroutine = begin_counting(s, status)))
        return GT_FAILED;
    if (holder) {
        holder->seen = true;
        hold_goroutine(s->model, holder, goroutine);
    }
    return GT_FINE;
}

static gt_fault create_goroutine(const step *s, gotrace_goroutine_status status)
{
    const gt_goroutine *creator = s->thread->goroutine;
    gt_fault fault = check_context(s);
    if (fault)
        return fault;
    if (creator && status == GOTRACE_GOROUTINE_SYSCALL)
        return GT_HAS_GOROUTINE;
    if (creator && creator->status != GOTRACE_GOROUTINE_RUNNING && creator->status != GT_GOROUTINE_GONE)
        return GT_NOT_RUNNING;
    if (gt_model_live(s->model, subject(s)))
        return GT_ALREADY_EXISTS;
    gt_goroutine *created = begin_counting(s, status);
    if (!created)
        return GT_FAILED;
    if (status == GOTRACE_GOROUTINE_SYSCALL)
        hold_goroutine(s->model, s->thread, created);
    return GT_FINE;
}

GT_HOT_INLINE void run_target(const step *s, gt_goroutine *target)
{
    count(s, &target->counter.value, GT_ARG_SEQ);
    target->status = GOTRACE_GOROUTINE_RUNNING;
    hold_goroutine(s->model, s->thread, target);
}

/* The thread's goroutine takes a status in which no thread holds it. */
GT_HOT_INLINE void leave(const step *s, uint8_t status)
{
    gt_goroutine *goroutine = s->thread->goroutine;
    hold_goroutine(s->model, s->thread, NULL);
    if (status == GT_GOROUTINE_GONE)
        gt_goroutine_end(s->model, goroutine);
    else
        goroutine->status = status;
}

GT_HOT_INLINE gt_fault start_goroutine(const step *s)
{
    gt_goroutine *target = ready_target(s, GOTRACE_GOROUTINE_RUNNABLE);
    if (!target)
        return GT_AWAITS_RUNNABLE;
    if (GT_UNLIKELY(!s->thread->proc || s->thread->goroutine))
        return s->thread->proc ? GT_HAS_GOROUTINE : check_context(s);
    run_target(s, target);
    return GT_FINE;
}

GT_HOT_INLINE gt_fault stop_goroutine(const step *s, uint8_t status)
{
    gt_fault fault = check_running(s);
    if (!fault)
        leave(s, status);
    return fault;
}

GT_HOT_INLINE gt_fault unblock_goroutine(const step *s)
{
    gt_goroutine *target = ready_target(s, GOTRACE_GOROUTINE_WAITING);
    if (!target)
        return GT_AWAITS_WAITING;
    count(s, &target->counter.value, GT_ARG_SEQ);
    target->status = GOTRACE_GOROUTINE_RUNNABLE;
    return GT_FINE;
}

static gt_fault switch_goroutine(const step *s, uint8_t status)
{
    gt_fault fault = check_running(s);
    if (fault)
        return fault;
    gt_goroutine *target = ready_target(s, GOTRACE_GOROUTINE_WAITING);
    if (!target)
        return GT_AWAITS_WAITING;
    leave(s, status);
    run_target(s, target);
    return GT_FINE;
}

/* System calls */

GT_HOT_INLINE gt_fault begin_syscall(const step *s)
{
    gt_fault fault = check_running(s);
    if (fault)
        return fault;
    gt_proc *proc = s->thread->proc;
    if (!is_next(s, &proc->counter, GT_ARG_LONE_SEQ))
        return GT_SYSCALL_OUT_OF_TURN;
    count(s, &proc->counter.value, GT_ARG_LONE_SEQ);
    s->thread->goroutine->status = GOTRACE_GOROUTINE_SYSCALL;
    proc->status = GOTRACE_PROC_SYSCALL;
    return GT_FINE;
}

GT_HOT_INLINE gt_fault end_syscall(const step *s)
{
    gt_fault fault = check_in_syscall(s);
    if (fault)
        return fault;
    if (s->thread->proc->status != GOTRACE_PROC_SYSCALL)
        return GT_PROC_NOT_IN_SYSCALL;
    s->thread->goroutine->status = GOTRACE_GOROUTINE_RUNNING;
    s->thread->proc->status = GOTRACE_PROC_RUNNING;
    return GT_FINE;
}

static gt_fault end_blocked_syscall(const step *s)
{
    if (s->thread->proc && s->thread->proc->status == GOTRACE_PROC_SYSCALL)
        return GT_AWAITS_STEAL;
    gt_fault fault = check_in_syscall(s);
    if (!fault)
        leave(s, GOTRACE_GOROUTINE_RUNNABLE);
    return fault;
}

static gt_fault destroy_in_syscall(const step *s)
{
    gt_proc *proc = s->thread->proc;
    gt_fault fault = check_in_syscall(s);
    if (fault)
        return fault;
    if (proc && proc->status != GOTRACE_PROC_SYSCALL)
        return GT_PROC_NOT_IN_SYSCALL;
    if (proc)
        proc->status = GOTRACE_PROC_ABANDONED;
    hold_proc(s->thread, NULL);
    leave(s, GT_GOROUTINE_GONE);
    return GT_FINE;
}

/* The collector */

static gt_fault step_gc(const step *s)
{
    gt_model *model = s->model;
    unsigned type = s->event->type;
    bool reveals = type == GOTRACE_EV_GC_ACTIVE && gt_model_is_opening(model);
    if (reveals && model->gc != GT_GC_UNKNOWN)
        return GT_GC_ALREADY_KNOWN;
    if (reveals || (type == GOTRACE_EV_GC_BEGIN && model->gc == GT_GC_UNKNOWN)) {
        if (s->numbering == GT_CHECK_SEQ)
            model->gc_seq = s->event->args[GT_ARG_LONE_SEQ] - 1;
    } else {
        if (s->numbering == GT_CHECK_SEQ && s->event->args[GT_ARG_LONE_SEQ] != model->gc_seq + 1)
            return GT_AWAITS_GC;
        if ((model->gc == GT_GC_RUNNING) == (type == GOTRACE_EV_GC_BEGIN))
            return type == GOTRACE_EV_GC_BEGIN ? GT_ALREADY_OPEN : GT_GC_NOT_RUNNING;
        gt_fault fault = check_context(s);
        if (fault)
            return fault;
    }
    count(s, &model->gc_seq, GT_ARG_LONE_SEQ);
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
static gt_fault state_range(const step *s, bool *open)
{
    if (!open)
        return GT_UNKNOWN_SUBJECT;
    if (gt_model_is_opening(s->model))
        return toggle(open, true);
    return *open ? GT_FINE : GT_NOT_OPEN;
}

static gt_fault state_sweep(const step *s)
{
    gt_proc *proc = gt_map_find(&s->model->procs, subject(s));
    return state_range(s, proc ? &proc->sweeping : NULL);
}

static gt_fault state_assist(const step *s)
{
    gt_goroutine *goroutine = gt_model_live(s->model, subject(s));
    return state_range(s, goroutine ? &goroutine->assisting : NULL);
}

static gt_fault begin_pause(const step *s, gt_goroutine *goroutine)
{
    uint64_t kind = s->event->args[GT_ARG_PAUSE_KIND];
    gt_range **link = &goroutine->pauses;
    for (size_t depth = 1; *link; link = &(*link)->outer, depth++)
        if ((*link)->key == kind || depth == MOST_PAUSES)
            return GT_ALREADY_OPEN;
    if (!(*link = gt_range_open(s->model, kind, gt_event_name(s->event))))
        return GT_FAILED;
    s->model->open_pauses++;
    return GT_FINE;
}

static gt_fault end_pause(const step *s, gt_goroutine *goroutine)
{
    if (!goroutine->pauses)
        return GT_NOT_OPEN;
    gt_range_close(s->model, &goroutine->pauses);
    s->model->open_pauses--;
    return GT_FINE;
}

/* Annotations */

static gt_fault begin_region(const step *s, gt_goroutine *goroutine)
{
    gt_range *region = gt_range_open(s->model, subject(s), gt_event_name(s->event));
    if (!region)
        return GT_FAILED;
    region->outer = goroutine->regions;
    goroutine->regions = region;
    return GT_FINE;
}

bool gt_range_is_ended_by(const gt_range *region, const gotrace_event *end)
{
    return region->key == end->args[GT_ARG_SUBJECT] &&
           gt_same_text(gt_range_name(region), gt_event_name(end));
}

static gt_fault end_region(const step *s, gt_goroutine *goroutine)
{
    if (!goroutine->regions)
        return GT_FINE; /* It began before the trace. */
    if (!gt_range_is_ended_by(goroutine->regions, s->event))
        return GT_REGION_MISMATCH;
    gt_range_close(s->model, &goroutine->regions);
    return GT_FINE;
}

static gt_fault change_task(const step *s, bool begins)
{
    gt_map *tasks = &s->model->tasks;
    gt_node *task = gt_map_find(tasks, subject(s));
    if (begins)
        return task ? GT_ALREADY_OPEN : gt_map_add(tasks, subject(s)) ? GT_FINE : GT_FAILED;
    if (task)
        gt_map_remove(tasks, task);
    return GT_FINE;
}

/* The events that open and close a range on the thread's goroutine. */
static gt_fault change_range(const step *s)
{
    gt_goroutine *goroutine = s->thread->goroutine;
    gt_fault fault = check_context(s);
    if (fault || goroutine->status == GT_GOROUTINE_GONE)
        return fault ? fault : GT_NOT_RUNNING;
    switch (s->event->type) {
    case GOTRACE_EV_STW_BEGIN:
        return begin_pause(s, goroutine);
    case GOTRACE_EV_STW_END:
        return end_pause(s, goroutine);
    case GOTRACE_EV_USER_REGION_BEGIN:
        return begin_region(s, goroutine);
    case GOTRACE_EV_USER_REGION_END:
        return end_region(s, goroutine);
    default:
        return toggle(&goroutine->assisting, s->event->type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN);
    }
}

static gt_fault apply_rare(step s)
{
    unsigned type = s.event->type;
    gt_fault fault;
    switch (type) {
    case GOTRACE_EV_PROC_STATUS:
        return state_proc(&s);
    case GOTRACE_EV_PROC_START:
        return start_proc(&s);
    case GOTRACE_EV_PROC_STOP:
        return stop_proc(&s);
    case GOTRACE_EV_PROC_STEAL:
        return steal_proc(&s);
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        return state_goroutine(&s);
    case GOTRACE_EV_GO_CREATE:
        return create_goroutine(&s, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_CREATE_BLOCKED:
        return create_goroutine(&s, GOTRACE_GOROUTINE_WAITING);
    case GOTRACE_EV_GO_CREATE_SYSCALL:
        return create_goroutine(&s, GOTRACE_GOROUTINE_SYSCALL);
    case GOTRACE_EV_GO_DESTROY:
        return stop_goroutine(&s, GT_GOROUTINE_GONE);
    case GOTRACE_EV_GO_SWITCH:
        return switch_goroutine(&s, GOTRACE_GOROUTINE_WAITING);
    case GOTRACE_EV_GO_SWITCH_DESTROY:
        return switch_goroutine(&s, GT_GOROUTINE_GONE);
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return end_blocked_syscall(&s);
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        return destroy_in_syscall(&s);
    case GOTRACE_EV_GC_ACTIVE:
    case GOTRACE_EV_GC_BEGIN:
    case GOTRACE_EV_GC_END:
        return step_gc(&s);
    case GOTRACE_EV_GC_SWEEP_ACTIVE:
        return state_sweep(&s);
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
        return state_assist(&s);
    case GOTRACE_EV_GC_SWEEP_BEGIN:
    case GOTRACE_EV_GC_SWEEP_END:
        fault = check_context(&s);
        return fault ? fault : toggle(&s.thread->proc->sweeping, type == GOTRACE_EV_GC_SWEEP_BEGIN);
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
        fault = check_context(&s);
        return fault ? fault : change_task(&s, type == GOTRACE_EV_USER_TASK_BEGIN);
    case GOTRACE_EV_STW_BEGIN:
    case GOTRACE_EV_STW_END:
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
    case GOTRACE_EV_GC_MARK_ASSIST_END:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
        return change_range(&s);
    default: /* Any other event of a thread changes nothing. */
        return type < GT_V2_ROW_COUNT && gt_v2_rows[type].section == GT_SECTION_EVENTS ? check_context(&s)
                                                                                       : GT_NOT_AN_EVENT;
    }
}

gt_fault gt_model_apply(gt_model *model, gt_thread *thread, gotrace_event *event, gt_numbering numbering)
{
    const step s = {model, thread, event, numbering};
    thread->seen = true;
    switch (event->type) {
    case GOTRACE_EV_GO_START:
        return start_goroutine(&s);
    case GOTRACE_EV_GO_STOP:
        return stop_goroutine(&s, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_BLOCK:
        return stop_goroutine(&s, GOTRACE_GOROUTINE_WAITING);
    case GOTRACE_EV_GO_UNBLOCK:
        return unblock_goroutine(&s);
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        return begin_syscall(&s);
    case GOTRACE_EV_GO_SYSCALL_END:
        return end_syscall(&s);
    case GOTRACE_EV_HEAP_ALLOC:
        return check_context(&s);
    default:
        return apply_rare(s);
    }
}
