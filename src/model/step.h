/* The events that make up most of any trace, inline, so that a caller that knows the type pays for that
 * type alone. Every handler, here and in step.c, checks first and commits last. */
#ifndef GT_STEP_H
#define GT_STEP_H

#include "model/model.h"

/* One event on its way into the model. */
typedef struct {
    gt_model *model;
    gt_thread *thread;
    unsigned type;
    uint64_t *args;
    const gotrace_text *name; /* its first text */
    gt_numbering numbering;
} gt_step;

/* With NULL, the thread lets go. */
GT_HOT_INLINE void gt_hold_proc(gt_thread *thread, gt_proc *proc)
{
    gt_proc *old = thread->proc;
    if (old) {
        old->holders--;
        old->holder = old->holder == thread ? NULL : old->holder;
    }
    thread->proc = proc && proc->node.id != GOTRACE_NONE && thread->node.id != GOTRACE_NONE ? proc : NULL;
    thread->proc_id = thread->proc ? proc->node.id : GOTRACE_NONE;
    if (thread->proc) {
        proc->holders++;
        proc->holder = thread;
    }
}

GT_HOT_INLINE void gt_hold_goroutine(gt_model *model, gt_thread *thread, gt_goroutine *goroutine)
{
    gt_goroutine *old = thread->goroutine;
    if (old) {
        old->holder = old->holder == thread ? NULL : old->holder;
        if (--old->holders == 0 && old->status == GT_GOROUTINE_GONE)
            gt_map_remove(&model->goroutines, old);
    }
    bool holds = goroutine && goroutine->node.id != GOTRACE_NONE && thread->node.id != GOTRACE_NONE;
    thread->goroutine = holds ? goroutine : NULL;
    thread->goroutine_id = holds ? goroutine->node.id : GOTRACE_NONE;
    if (holds) {
        goroutine->holders++;
        goroutine->holder = thread;
    }
}

GT_HOT_INLINE uint64_t gt_step_subject(const gt_step *s)
{
    return s->args[GT_ARG_SUBJECT];
}

GT_HOT_INLINE bool gt_step_is_next(const gt_step *s, const gt_counter *counter, size_t arg)
{
    if (s->numbering == GT_CHECK_SEQ)
        return s->args[arg] == counter->value + 1 && gt_model_is_stated(s->model, counter);
    return s->numbering != GT_ASSIGN_SEQ_IF_STATED || gt_model_is_stated(s->model, counter);
}

GT_HOT_INLINE void gt_step_count(const gt_step *s, uint64_t *value, size_t arg)
{
    if (s->numbering != GT_SKIP_SEQ)
        s->args[arg] = ++*value;
}

GT_HOT_INLINE gt_fault gt_step_check_needs(const gt_step *s, unsigned needs)
{
    if ((needs & GT_NEEDS_THREAD) && s->thread->node.id == GOTRACE_NONE)
        return GT_LACKS_THREAD;
    if ((needs & GT_NEEDS_PROC) && !s->thread->proc)
        return GT_LACKS_PROC;
    if ((needs & GT_NEEDS_GOROUTINE) && !s->thread->goroutine)
        return GT_LACKS_GOROUTINE;
    return GT_FINE;
}

GT_HOT_INLINE gt_fault gt_step_check_context(const gt_step *s)
{
    if (GT_LIKELY(s->thread->proc && s->thread->goroutine))
        return GT_FINE;
    return gt_step_check_needs(s, gt_v2_rows[s->type].needs);
}

GT_HOT_INLINE gt_fault gt_step_check_running(const gt_step *s)
{
    gt_fault fault = gt_step_check_needs(s, GT_NEEDS_THREAD | GT_NEEDS_PROC | GT_NEEDS_GOROUTINE);
    return fault || s->thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING ? fault : GT_NOT_RUNNING;
}

GT_HOT_INLINE gt_fault gt_step_check_in_syscall(const gt_step *s)
{
    gt_fault fault = gt_step_check_context(s);
    return fault || s->thread->goroutine->status == GOTRACE_GOROUTINE_SYSCALL ? fault : GT_NOT_IN_SYSCALL;
}

/* The event's target, if it has the status and it is the event's turn. */
GT_HOT_INLINE gt_goroutine *gt_step_ready_target(const gt_step *s, gotrace_goroutine_status status)
{
    gt_goroutine *target = gt_map_find(&s->model->goroutines, gt_step_subject(s));
    return target && target->status == status && gt_step_is_next(s, &target->counter, GT_ARG_SEQ) ? target
                                                                                                  : NULL;
}

GT_HOT_INLINE void gt_step_run_target(const gt_step *s, gt_goroutine *target)
{
    gt_step_count(s, &target->counter.value, GT_ARG_SEQ);
    target->status = GOTRACE_GOROUTINE_RUNNING;
    gt_hold_goroutine(s->model, s->thread, target);
}

/* The thread's goroutine takes a status in which no thread holds it. */
GT_HOT_INLINE void gt_step_leave(const gt_step *s, uint8_t status)
{
    gt_goroutine *goroutine = s->thread->goroutine;
    gt_hold_goroutine(s->model, s->thread, NULL);
    if (status == GT_GOROUTINE_GONE)
        gt_goroutine_end(s->model, goroutine);
    else
        goroutine->status = status;
}

GT_HOT_INLINE gt_fault gt_step_start_goroutine(const gt_step *s)
{
    gt_goroutine *target = gt_step_ready_target(s, GOTRACE_GOROUTINE_RUNNABLE);
    if (!target)
        return GT_AWAITS_RUNNABLE;
    if (GT_UNLIKELY(!s->thread->proc || s->thread->goroutine))
        return s->thread->proc ? GT_HAS_GOROUTINE : gt_step_check_context(s);
    gt_step_run_target(s, target);
    return GT_FINE;
}

GT_HOT_INLINE gt_fault gt_step_stop_goroutine(const gt_step *s, uint8_t status)
{
    gt_fault fault = gt_step_check_running(s);
    if (!fault)
        gt_step_leave(s, status);
    return fault;
}

GT_HOT_INLINE gt_fault gt_step_unblock_goroutine(const gt_step *s)
{
    gt_goroutine *target = gt_step_ready_target(s, GOTRACE_GOROUTINE_WAITING);
    if (!target)
        return GT_AWAITS_WAITING;
    gt_step_count(s, &target->counter.value, GT_ARG_SEQ);
    target->status = GOTRACE_GOROUTINE_RUNNABLE;
    return GT_FINE;
}

GT_HOT_INLINE gt_fault gt_step_begin_syscall(const gt_step *s)
{
    gt_fault fault = gt_step_check_running(s);
    if (fault)
        return fault;
    gt_proc *proc = s->thread->proc;
    if (!gt_step_is_next(s, &proc->counter, GT_ARG_LONE_SEQ))
        return GT_SYSCALL_OUT_OF_TURN;
    gt_step_count(s, &proc->counter.value, GT_ARG_LONE_SEQ);
    s->thread->goroutine->status = GOTRACE_GOROUTINE_SYSCALL;
    proc->status = GOTRACE_PROC_SYSCALL;
    return GT_FINE;
}

GT_HOT_INLINE gt_fault gt_step_end_syscall(const gt_step *s)
{
    gt_fault fault = gt_step_check_in_syscall(s);
    if (fault)
        return fault;
    if (s->thread->proc->status != GOTRACE_PROC_SYSCALL)
        return GT_PROC_NOT_IN_SYSCALL;
    s->thread->goroutine->status = GOTRACE_GOROUTINE_RUNNING;
    s->thread->proc->status = GOTRACE_PROC_RUNNING;
    return GT_FINE;
}

gt_fault gt_step_create_goroutine(const gt_step *s, gotrace_goroutine_status status);
/* Ends the innermost region, if there is one. Returns false if that is another. */
bool gt_region_close(gt_model *model, gt_range **regions, uint64_t task, gotrace_text name);
gt_fault gt_step_rare(const gt_step *s);
/* The same, and notes what the event says of the time before the part. */
gt_fault gt_part_step(const gt_step *s);

/* The types that the functions above handle, as in `switch (type) { GT_COMMON_TYPES(CASE) }`. */
#define GT_COMMON_TYPES(each)                                                                                \
    each(GOTRACE_EV_GO_START) each(GOTRACE_EV_GO_STOP) each(GOTRACE_EV_GO_BLOCK) each(GOTRACE_EV_GO_UNBLOCK) \
        each(GOTRACE_EV_GO_SYSCALL_BEGIN) each(GOTRACE_EV_GO_SYSCALL_END) each(GOTRACE_EV_HEAP_ALLOC)        \
            each(GOTRACE_EV_GO_CREATE) each(GOTRACE_EV_GO_DESTROY)

/* Nearly all the rest of a service's trace. */
#define GT_FREQUENT_TYPES(each)                                                                              \
    each(GOTRACE_EV_PROC_START) each(GOTRACE_EV_PROC_STOP) each(GOTRACE_EV_GC_SWEEP_BEGIN)                   \
        each(GOTRACE_EV_GC_SWEEP_END) each(GOTRACE_EV_GC_MARK_ASSIST_BEGIN)                                  \
            each(GOTRACE_EV_GC_MARK_ASSIST_END) each(GOTRACE_EV_USER_TASK_BEGIN)                             \
                each(GOTRACE_EV_USER_TASK_END) each(GOTRACE_EV_USER_REGION_BEGIN)                            \
                    each(GOTRACE_EV_USER_REGION_END) each(GOTRACE_EV_USER_LOG)

/* Lets a thread perform an event. After a fault nothing has changed. */
GT_HOT_INLINE gt_fault gt_model_step(gt_model *model, gt_thread *thread, unsigned type, uint64_t *args,
                                     const gotrace_text *name, gt_numbering numbering)
{
    gt_step s = {model, thread, type, NULL, name, numbering};
    s.args = args;
    if (!gt_is_status_or_active(type) || thread->seen == GT_UNSEEN)
        thread->seen = gt_is_status_or_active(type) ? GT_SEEN_IN_STATUSES : GT_SEEN_ACTING;
    switch (type) {
    case GOTRACE_EV_GO_START:
        return gt_step_start_goroutine(&s);
    case GOTRACE_EV_GO_STOP:
        return gt_step_stop_goroutine(&s, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_BLOCK:
        return gt_step_stop_goroutine(&s, GOTRACE_GOROUTINE_WAITING);
    case GOTRACE_EV_GO_UNBLOCK:
        return gt_step_unblock_goroutine(&s);
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        return gt_step_begin_syscall(&s);
    case GOTRACE_EV_GO_SYSCALL_END:
        return gt_step_end_syscall(&s);
    case GOTRACE_EV_GO_CREATE:
        return gt_step_create_goroutine(&s, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_DESTROY:
        return gt_step_stop_goroutine(&s, GT_GOROUTINE_GONE);
    case GOTRACE_EV_HEAP_ALLOC:
        return gt_step_check_context(&s);
    default:
        return model->part ? gt_part_step(&s) : gt_step_rare(&s);
    }
}

#endif
