#include "reader/invent.h"

#include <inttypes.h>

/* NOLINTBEGIN(misc-no-recursion): a ProcsChange is invented after a ProcStart, and needs none itself. */

static gt_thread *no_thread(const gt_inventor *inventor)
{
    return gt_model_no_thread(inventor->model);
}

gt_fault gt_deliver_out_of_turn(gt_inventor *inventor, gt_thread *thread, const gotrace_event *event)
{
    bool is_v1 = gt_generation_is_v1(inventor->delivery->generation);
    gt_fault fault = gt_deliver(inventor->delivery, thread, event, is_v1 ? GT_ASSIGN_SEQ : GT_SKIP_SEQ);
    if (!fault)
        gt_keep_gomaxprocs_above_procs(inventor, thread, event);
    return fault;
}

void gt_invent_event(gt_inventor *inventor, gt_thread *thread, gotrace_event event)
{
    gt_context *context = inventor->delivery->context;
    event.schema = &gt_v2_rows[event.type].schema;
    event.flags = GOTRACE_INVENTED;
    event.offset = context->offset;
    event.ticks = inventor->ticks;
    if (!thread)
        return;
    gt_give_context(&event, thread);
    if (gt_deliver_out_of_turn(inventor, thread, &event) || !inventor->warns)
        return;
    bool of_proc = event.type >= GOTRACE_EV_PROC_START && event.type <= GOTRACE_EV_PROC_STATUS;
    uint64_t id = of_proc ? event.proc : event.goroutine;
    gotrace_event_number(&event, of_proc ? GOTRACE_FIELD_PROC : GOTRACE_FIELD_TARGET, &id);
    GT_WARN(&context->warnings, GOTRACE_WARNING_INVENTED, event.type, event.offset,
            "invented %s for %s %" PRId64, event.schema->wire_name, of_proc ? "proc" : "goroutine",
            (int64_t)id);
}

void gt_invent(gt_inventor *inventor, gt_thread *thread, gotrace_type type, uint64_t subject)
{
    gt_invent_event(inventor, thread,
                    (gotrace_event){.type = (uint16_t)type, .args[GT_ARG_SUBJECT] = subject});
}

void gt_invent_proc_status(gt_inventor *inventor, gt_thread *thread, uint64_t id, unsigned status)
{
    gotrace_event event = {.type = GOTRACE_EV_PROC_STATUS,
                           .args = {[GT_ARG_SUBJECT] = id, [GT_ARG_PROC_STATUS] = status}};
    gt_invent_event(inventor, thread, event);
}

static void invent_status(gt_inventor *inventor, gt_thread *thread, uint64_t id, unsigned status)
{
    if (!thread)
        return;
    gotrace_event event = gt_event_of_type(GOTRACE_EV_GO_STATUS);
    event.args[GT_ARG_SUBJECT] = id;
    event.args[GT_ARG_STATUS_THREAD] = thread->node.id;
    event.args[GT_ARG_GOROUTINE_STATUS] = status;
    /* Only another thread's status can put a goroutine on a new one in any generation. */
    gt_invent_event(inventor, status == GOTRACE_GOROUTINE_SYSCALL ? no_thread(inventor) : thread, event);
}

uint64_t gt_spare_id(gt_inventor *inventor)
{
    return gt_model_spare_id(inventor->model, &inventor->ids_used);
}

uint64_t gt_spare_proc_id(gt_inventor *inventor)
{
    uint64_t id;
    do {
        id = gt_model_spare_proc_id(inventor->model, inventor->next_proc_id);
        inventor->next_proc_id = id + 1;
    } while (gt_map_find(inventor->procs_to_come, id));
    return id;
}

/* A goroutine is made up for the moment if none runs. */
static void invent_procs_change(gt_inventor *inventor, gt_thread *thread, uint64_t procs)
{
    inventor->gomaxprocs = procs;
    const bool has_goroutine = thread->goroutine;
    GT_EACH (const gt_proc, proc, gt_model_procs(inventor->model))
        if (!has_goroutine && proc->holder && proc->holder->goroutine &&
            (!thread->goroutine || proc->node.id < thread->proc_id))
            thread = proc->holder;
    uint64_t made_up = thread->goroutine ? GOTRACE_NONE : gt_spare_id(inventor);
    if (made_up != GOTRACE_NONE) {
        gt_invent(inventor, thread, GOTRACE_EV_GO_CREATE, made_up);
        gt_invent(inventor, thread, GOTRACE_EV_GO_START, made_up);
    }
    gt_invent(inventor, thread, GOTRACE_EV_PROCS_CHANGE, procs);
    if (made_up != GOTRACE_NONE)
        gt_invent(inventor, thread, GOTRACE_EV_GO_DESTROY, 0);
}

/* Go's viewer needs a ProcsChange, and has room only for the procs below it. */
void gt_keep_gomaxprocs_above_procs(gt_inventor *inventor, gt_thread *thread, const gotrace_event *event)
{
    if (event->type == GOTRACE_EV_PROCS_CHANGE && !(event->flags & GOTRACE_INVENTED))
        inventor->gomaxprocs = event->args[GT_ARG_PROCS];
    else if (event->type != GOTRACE_EV_PROC_START && event->type != GOTRACE_EV_PROC_STATUS)
        return;
    if (!inventor->raises_gomaxprocs || !thread->proc ||
        (!inventor->gomaxprocs && inventor->awaits_procs_change))
        return;
    uint64_t needed = thread->proc->node.id < GT_MOST_REAL_PROCS ? thread->proc->node.id + 1 : 0;
    if (!inventor->gomaxprocs)
        needed = GT_MAX(needed, inventor->procs_to_come->count);
    if (event->type == GOTRACE_EV_PROCS_CHANGE)
        GT_EACH (const gt_proc, proc, gt_model_procs(inventor->model))
            needed = proc->holder && proc->node.id < GT_MOST_REAL_PROCS ? GT_MAX(needed, proc->node.id + 1)
                                                                        : needed;
    if (needed > inventor->gomaxprocs) {
        bool warns = inventor->warns;
        inventor->warns = true;
        invent_procs_change(inventor, thread, needed);
        inventor->warns = warns;
    }
}

gt_thread *gt_spare_thread(gt_inventor *inventor)
{
    return gt_has_failed(inventor->delivery->context)
               ? NULL
               : gt_model_thread(inventor->model, gt_spare_id(inventor));
}

void gt_make_proc_idle(gt_inventor *inventor, uint64_t id)
{
    gt_proc *proc = gt_model_find_proc(inventor->model, id);
    if (!proc) {
        gt_invent_proc_status(inventor, no_thread(inventor), id, GOTRACE_PROC_IDLE);
    } else if (proc->status == GOTRACE_PROC_ABANDONED) {
        gotrace_event steal = {.type = GOTRACE_EV_PROC_STEAL,
                               .args = {[GT_ARG_SUBJECT] = id, [GT_ARG_VICTIM] = GOTRACE_NONE}};
        gt_invent_event(inventor, gt_spare_thread_with_proc(inventor), steal);
    } else if (proc->status != GOTRACE_PROC_IDLE) {
        if (!proc->holder)
            gt_invent_proc_status(inventor, gt_spare_thread(inventor), id, proc->status);
        gt_invent(inventor, proc->holder, GOTRACE_EV_PROC_STOP, 0);
    }
}

void gt_give_proc(gt_inventor *inventor, gt_thread *thread, uint64_t id)
{
    if (!thread || (thread->proc && thread->proc->node.id == id))
        return;
    if (thread->proc)
        gt_invent(inventor, thread, GOTRACE_EV_PROC_STOP, 0);
    gt_make_proc_idle(inventor, id);
    gt_invent(inventor, thread, GOTRACE_EV_PROC_START, id);
}

void gt_give_any_proc(gt_inventor *inventor, gt_thread *thread)
{
    if (!thread || thread->proc)
        return;
    /* One spare serves again once it is idle, so that their number stays small. */
    bool is_free = inventor->spare_proc && inventor->spare_proc->status == GOTRACE_PROC_IDLE;
    gt_give_proc(inventor, thread, is_free ? inventor->spare_proc->node.id : gt_spare_proc_id(inventor));
    inventor->spare_proc = thread->proc;
}

gt_thread *gt_spare_thread_with_proc(gt_inventor *inventor)
{
    gt_thread **spare = &inventor->thread_with_proc;
    if (!*spare || (*spare)->goroutine)
        *spare = gt_spare_thread(inventor);
    gt_give_any_proc(inventor, *spare);
    return *spare;
}

gt_thread *gt_spare_thread_with_goroutine(gt_inventor *inventor)
{
    gt_thread **spare = &inventor->thread_with_goroutine;
    if (!*spare && (*spare = gt_spare_thread(inventor)))
        gt_give_goroutine_status(inventor, gt_spare_id(inventor), GOTRACE_GOROUTINE_RUNNING, *spare);
    return *spare;
}

/* The thread of a goroutine that is running or in a system call. */
static gt_thread *holder_of(gt_inventor *inventor, gt_goroutine *goroutine)
{
    if (!goroutine->holder)
        invent_status(inventor, gt_spare_thread(inventor), goroutine->node.id, goroutine->status);
    return goroutine->holder;
}

/* Takes a running goroutine off its thread, with GoStop, GoBlock or GoDestroy. */
static void take_off(gt_inventor *inventor, gt_goroutine *goroutine, gotrace_type type)
{
    gt_thread *thread = holder_of(inventor, goroutine);
    bool borrows = thread && !thread->proc;
    gt_give_any_proc(inventor, thread);
    gt_invent(inventor, thread, type, 0);
    if (borrows)
        gt_invent(inventor, thread, GOTRACE_EV_PROC_STOP, 0);
}

/* Leaves the goroutine running if it still has its proc, and runnable otherwise. */
static void leave_syscall(gt_inventor *inventor, gt_goroutine *goroutine)
{
    gt_thread *thread = holder_of(inventor, goroutine);
    bool keeps_proc = thread && thread->proc && thread->proc->status == GOTRACE_PROC_SYSCALL;
    gt_invent(inventor, thread, keeps_proc ? GOTRACE_EV_GO_SYSCALL_END : GOTRACE_EV_GO_SYSCALL_END_BLOCKED,
              0);
}

static void make_runnable(gt_inventor *inventor, gt_goroutine *goroutine)
{
    if (goroutine->status == GOTRACE_GOROUTINE_RUNNING)
        take_off(inventor, goroutine, GOTRACE_EV_GO_STOP);
    else if (goroutine->status == GOTRACE_GOROUTINE_WAITING)
        gt_invent(inventor, no_thread(inventor), GOTRACE_EV_GO_UNBLOCK, goroutine->node.id);
}

void gt_take_goroutine_off(gt_inventor *inventor, gt_thread *thread)
{
    if (thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_SYSCALL)
        leave_syscall(inventor, thread->goroutine);
    /* Most goroutines leave a thread by blocking. */
    if (thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING)
        take_off(inventor, thread->goroutine, GOTRACE_EV_GO_BLOCK);
}

static void run_on(gt_inventor *inventor, gt_goroutine *goroutine, gt_thread *thread)
{
    if (!thread || (goroutine->status == GOTRACE_GOROUTINE_RUNNING && goroutine == thread->goroutine))
        return;
    make_runnable(inventor, goroutine);
    gt_take_goroutine_off(inventor, thread);
    gt_give_any_proc(inventor, thread);
    gt_invent(inventor, thread, GOTRACE_EV_GO_START, goroutine->node.id);
}

static gt_goroutine *bring_to_life(gt_inventor *inventor, uint64_t id, unsigned status, gt_thread *thread)
{
    bool waits = status == GOTRACE_GOROUTINE_WAITING;
    if (status == GOTRACE_GOROUTINE_SYSCALL) {
        gt_take_goroutine_off(inventor, thread);
        gt_invent(inventor, thread, GOTRACE_EV_GO_CREATE_SYSCALL, id);
    } else if ((inventor->delivery->queue.flags & GOTRACE_OPENING) && gt_model_is_opening(inventor->model)) {
        invent_status(inventor, no_thread(inventor), id, waits ? status : GOTRACE_GOROUTINE_RUNNABLE);
    } else {
        gt_invent(inventor, gt_spare_thread_with_proc(inventor),
                  waits ? GOTRACE_EV_GO_CREATE_BLOCKED : GOTRACE_EV_GO_CREATE, id);
    }
    return gt_model_live(inventor->model, id);
}

void gt_give_goroutine_status(gt_inventor *inventor, uint64_t id, unsigned status, gt_thread *thread)
{
    bool held = status == GOTRACE_GOROUTINE_RUNNING || status == GOTRACE_GOROUTINE_SYSCALL;
    if (id == GOTRACE_NONE || (held && (!thread || thread == no_thread(inventor))))
        return;
    gt_goroutine *goroutine = gt_model_live(inventor->model, id);
    if (!goroutine && status != GT_GOROUTINE_GONE)
        goroutine = bring_to_life(inventor, id, status, thread);
    if (!goroutine || (goroutine->status == status && (!held || thread->goroutine == goroutine)))
        return;
    if (goroutine->status == GOTRACE_GOROUTINE_SYSCALL)
        leave_syscall(inventor, goroutine);
    if (status == GOTRACE_GOROUTINE_RUNNABLE) {
        make_runnable(inventor, goroutine);
    } else if (held) {
        run_on(inventor, goroutine, thread);
        if (status == GOTRACE_GOROUTINE_SYSCALL) {
            gt_give_any_proc(inventor, thread);
            gt_invent(inventor, thread, GOTRACE_EV_GO_SYSCALL_BEGIN, 0);
        }
    } else {
        if (goroutine->status != GOTRACE_GOROUTINE_RUNNING)
            run_on(inventor, goroutine, gt_spare_thread_with_proc(inventor));
        if (goroutine->status == GOTRACE_GOROUTINE_RUNNING)
            take_off(inventor, goroutine,
                     status == GT_GOROUTINE_GONE ? GOTRACE_EV_GO_DESTROY : GOTRACE_EV_GO_BLOCK);
    }
}

/* NOLINTEND(misc-no-recursion) */
