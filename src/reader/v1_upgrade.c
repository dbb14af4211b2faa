/* Turns ordered v1 events into the v2 events that the runtime would have written.
 *
 * v1 follows procs and v2 follows threads. A proc's events go to the thread that its latest ProcStart
 * names, and a goroutine in a system call stays with the thread that entered it. */
#include "reader/v1.h"

/* Builds an event's successor in the queue's free slot. NULL is a failure. */
static gotrace_event *translate(gotrace_reader *reader, const gotrace_event *old)
{
    const gt_v1_plan *plan = gt_v1_plan_of(reader->v1, old);
    gotrace_event *event = gt_slot(reader);
    gotrace_resolved *resolved = gt_slot_resolved(reader);
    gt_v1_translate(event, old, old->type, plan);
    if (!gt_tables_resolve(&reader->tables, event, resolved) && !gt_report_missing_ids(reader, event))
        return NULL;
    if (plan->reason.size)
        resolved->texts[0] = plan->reason;
    return event;
}

/* The faults that v1's own rules forbid too. Any other comes from what v1 does not record. */
static bool is_v1_fault(gt_fault fault)
{
    return fault == GT_ALREADY_OPEN || fault == GT_NOT_OPEN || fault == GT_REGION_MISMATCH ||
           fault == GT_FAILED;
}

GT_COLD static bool recover(gotrace_reader *reader, gt_thread *thread, gt_fault fault)
{
    gotrace_event event = *gt_slot(reader);
    gotrace_resolved resolved = *gt_slot_resolved(reader);
    event.resolved = event.resolved ? &resolved : NULL;
    return is_v1_fault(fault) ? gt_mend(reader, thread, &event, fault)
                              : gt_force(reader, thread, &event, fault);
}

/* Delivers the event in the free slot. */
static bool commit(gotrace_reader *reader, gt_thread *thread)
{
    gt_fault fault = gt_commit(reader, thread, gt_slot(reader)->type, GT_ASSIGN_SEQ);
    if (!fault && gt_is_salvaging(reader))
        gt_supply_gomaxprocs(reader, thread, gt_slot(reader) - 1);
    return !fault || recover(reader, thread, fault);
}

/* Delivers an event that stands for the record at hand, in other words. */
static bool restate(gotrace_reader *reader, gt_thread *thread, gotrace_type type, uint64_t first)
{
    gotrace_event *event = gt_slot(reader);
    *event = gt_event_of_type(type);
    event->args[1] = first;
    event->offset = reader->offset;
    event->ticks = reader->ticks;
    if (!gt_tables_resolve(&reader->tables, event, gt_slot_resolved(reader)) &&
        !gt_report_missing_ids(reader, event))
        return false;
    return commit(reader, thread);
}

static bool is_in_blocked_syscall(const gt_thread *thread)
{
    return thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_SYSCALL &&
           (!thread->proc || thread->proc->status != GOTRACE_PROC_SYSCALL);
}

bool gt_v1_end_syscall(gotrace_reader *reader, uint64_t id, bool recorded)
{
    const gt_goroutine *goroutine = gt_model_live(&reader->model, id);
    gt_thread *thread = goroutine ? goroutine->holder : NULL;
    if (!thread || !is_in_blocked_syscall(thread))
        return true;
    gt_v1_goroutine *old = gt_map_find(&reader->v1->goroutines, id);
    if (old)
        old->thread = thread;
    if (recorded)
        return restate(reader, thread, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, 0);
    gt_invent(reader, thread, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, 0, 0);
    return !gt_has_failed(reader);
}

static bool is_free(const gt_thread *thread)
{
    return thread && !thread->proc && thread->node.id != GOTRACE_NONE &&
           (!thread->goroutine || is_in_blocked_syscall(thread));
}

/* Chooses who runs a proc from now on: `wanted`, unless that thread is busy. */
static gt_thread *choose_thread(gotrace_reader *reader, gt_v1_proc *proc, gt_thread *wanted)
{
    if (proc->id == GOTRACE_NONE)
        proc->id = gt_spare_proc_id(reader);
    if (!is_free(wanted) && !(is_free(proc->spare) && !proc->spare->goroutine))
        proc->spare = gt_spare_thread(reader);
    proc->heir = NULL;
    return proc->thread = is_free(wanted) ? wanted : proc->spare;
}

static bool start_proc(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event)
{
    uint64_t id = GOTRACE_NONE;
    gotrace_event_number(event, GOTRACE_FIELD_THREAD, &id);
    if (reader->v1->prologue == proc)
        reader->v1->prologue = NULL;
    if (gt_v1_is_held(proc))
        gt_supply_idle_proc(reader, proc->id);
    gt_thread *named = gt_model_thread(&reader->model, id);
    gt_thread *thread = named ? choose_thread(reader, proc, named) : NULL;
    if (!thread)
        return false;
    gt_supply_idle_proc(reader, proc->id);
    return !gt_has_failed(reader) && restate(reader, thread, GOTRACE_EV_PROC_START, proc->id);
}

/* The thread that is to perform an event of the proc. NULL is a failure. */
static gt_thread *actor(gotrace_reader *reader, gt_v1_proc *proc, unsigned type)
{
    unsigned needs = gt_v2_rows[type].needs;
    if ((needs & GT_NEEDS_GOROUTINE) && proc->goroutine == GOTRACE_NONE)
        return gt_supply_bystander(reader);
    if (!gt_v1_is_held(proc) && !needs)
        return &reader->model.no_thread;
    if (!gt_v1_is_held(proc)) {
        gt_thread *thread = choose_thread(reader, proc, proc->heir);
        gt_supply_held_proc(reader, thread, proc->id);
    }
    if (proc->thread && is_in_blocked_syscall(proc->thread)) {
        /* A thread that starts a goroutine has left its call, though v1 may not say so until much later.
         * Other work proves nothing: on its way into the call, a thread borrows its proc back to allocate. */
        if (type == GOTRACE_EV_GO_START)
            gt_v1_end_syscall(reader, proc->thread->goroutine->node.id, false);
        else if (type == GOTRACE_EV_GO_UNBLOCK)
            return &reader->model.no_thread;
        else if (type == GOTRACE_EV_GO_CREATE)
            return gt_supply_helper(reader);
    }
    return gt_has_failed(reader) ? NULL : proc->thread;
}

/* Work on a stopped proc had to start it. */
static bool give_back(gotrace_reader *reader, const gt_v1_proc *proc)
{
    if (gt_v1_is_held(proc) && !proc->thread->goroutine)
        gt_invent(reader, proc->thread, GOTRACE_EV_PROC_STOP, 0, 0);
    return !gt_has_failed(reader);
}

static bool perform(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event)
{
    gt_thread *thread = actor(reader, proc, event->type);
    return thread && translate(reader, event) && commit(reader, thread) &&
           (proc->started || give_back(reader, proc));
}

/* Goroutines */

/* Format 1.5 gives the entry's address for a stack. One past it reads like any return address. */
static bool give_entry_stack(gotrace_reader *reader, const gotrace_event *old)
{
    uint64_t pc;
    if (!gotrace_event_number(old, GOTRACE_FIELD_PC, &pc))
        return true;
    gotrace_frame *frame = gt_arena_take(&reader->memory, &reader->queue.scratch, sizeof *frame);
    if (frame) {
        *frame = (gotrace_frame){.pc = pc + 1};
        gt_slot_resolved(reader)->stacks[1] = (gotrace_stack){frame, 1, 0};
    }
    return frame;
}

/* Turns the GoCreate in the free slot into the status of a goroutine that already existed. */
static void recast_as_status(gotrace_reader *reader, uint64_t status, const gt_thread *thread)
{
    gotrace_event *event = gt_slot(reader);
    gotrace_resolved *resolved = gt_slot_resolved(reader);
    uint64_t entry = event->args[reader->tables.references[event->type].stacks[1]];
    event->type = GOTRACE_EV_GO_STATUS_STACK;
    event->schema = &gt_v2_rows[event->type].schema;
    event->args[GT_ARG_STATUS_THREAD] = thread->node.id;
    event->args[GT_ARG_GOROUTINE_STATUS] = status;
    event->args[reader->tables.references[event->type].stacks[0]] = entry;
    *resolved = (gotrace_resolved){.stacks = {resolved->stacks[1]}};
}

static bool create(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event,
                   const gotrace_event *next)
{
    uint64_t id = event->args[gt_v1_plan_of(reader->v1, event)->target];
    uint64_t status = GOTRACE_GOROUTINE_RUNNABLE;
    if (next && next->type == GOTRACE_EV_GO_STATUS &&
        next->args[gt_v1_plan_of(reader->v1, next)->target] == id)
        gotrace_event_number(next, GOTRACE_FIELD_STATUS, &status);
    bool existed = (reader->flags & GOTRACE_OPENING) && !proc->thread && !gt_model_live(&reader->model, id);
    gt_thread *thread = status == GOTRACE_GOROUTINE_SYSCALL ? gt_spare_thread(reader)
                        : existed                           ? &reader->model.no_thread
                                                            : actor(reader, proc, event->type);
    if (!thread)
        return false;
    if (!existed && status == GOTRACE_GOROUTINE_SYSCALL)
        return restate(reader, thread, GOTRACE_EV_GO_CREATE_SYSCALL, id);
    gotrace_event *created = translate(reader, event);
    if (!created || !give_entry_stack(reader, event))
        return false;
    if (existed) {
        reader->v1->prologue = proc;
        recast_as_status(reader, status, thread);
    } else if (status == GOTRACE_GOROUTINE_WAITING) {
        created->type = GOTRACE_EV_GO_CREATE_BLOCKED;
        created->schema = &gt_v2_rows[created->type].schema;
    }
    return commit(reader, thread) && (proc->started || give_back(reader, proc));
}

/* GoWaiting and GoInSyscall have been dealt with, unless they stand apart from their GoCreate. */
static bool confirm_status(gotrace_reader *reader, const gotrace_event *event)
{
    uint64_t id = event->args[gt_v1_plan_of(reader->v1, event)->target];
    uint64_t status = 0;
    gotrace_event_number(event, GOTRACE_FIELD_STATUS, &status);
    const gt_goroutine *goroutine = gt_model_live(&reader->model, id);
    if (goroutine && goroutine->status == status)
        return true;
    gt_thread *thread = status == GOTRACE_GOROUTINE_SYSCALL ? gt_spare_thread(reader) : NULL;
    gt_supply_goroutine(reader, id, (unsigned)status, thread);
    if (thread && thread->proc)
        gt_invent(reader, thread, GOTRACE_EV_PROC_STOP, 0, 0);
    return !gt_has_failed(reader);
}

static bool start(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event)
{
    const gt_v1_plan *plan = gt_v1_plan_of(reader->v1, event);
    if (!reader->v1->prologue)
        reader->flags &= (uint16_t)~GOTRACE_OPENING;
    if (!perform(reader, proc, event))
        return false;
    proc->goroutine = event->args[plan->target];
    return plan->label == GT_NO_ARG ||
           restate(reader, proc->thread, GOTRACE_EV_GO_LABEL, event->args[plan->label]);
}

static bool leave(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event)
{
    if (proc->goroutine == GOTRACE_NONE)
        return gt_refuse_record(reader, event->type, "%s needs a goroutine, but the proc runs none",
                                event->schema->wire_name);
    bool done = perform(reader, proc, event);
    proc->goroutine = GOTRACE_NONE;
    return done;
}

/* System calls */

static bool enter_syscall(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event,
                          const gotrace_event *next)
{
    if (proc->goroutine == GOTRACE_NONE)
        return leave(reader, proc, event);
    if (!perform(reader, proc, event))
        return false;
    if (next && next->type == GOTRACE_EV_GO_SYS_BLOCK)
        return true;
    if (reader->queue.count && gt_slot(reader)[-1].type == GOTRACE_EV_GO_SYSCALL_BEGIN)
        gt_v1_end_short_syscall(reader, proc->thread);
    return true;
}

static bool block_in_syscall(gotrace_reader *reader, gt_v1_proc *proc)
{
    proc->goroutine = GOTRACE_NONE;
    if (!gt_v1_is_held(proc))
        return true;
    gt_thread *thread = proc->thread;
    /* Work at a safe point can come between the call and the block. */
    if (thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING)
        gt_invent(reader, thread, GOTRACE_EV_GO_SYSCALL_BEGIN, 0, 0);
    return !gt_has_failed(reader) && restate(reader, thread, GOTRACE_EV_PROC_STOP, 0);
}

static bool exit_syscall(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event)
{
    uint64_t id = event->args[gt_v1_plan_of(reader->v1, event)->target];
    if (!gt_v1_end_syscall(reader, id, true))
        return false;
    const gt_v1_goroutine *goroutine = gt_map_find(&reader->v1->goroutines, id);
    proc->heir = goroutine ? goroutine->thread : NULL;
    if (reader->repairs)
        gt_supply_goroutine(reader, id, GOTRACE_GOROUTINE_RUNNABLE, NULL);
    return !gt_has_failed(reader);
}

/* The collector */

static bool begin_pause(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event)
{
    /* Of the procs that each record the pause, one has a goroutine. */
    if (reader->format->pauses_per_proc && proc->goroutine == GOTRACE_NONE)
        return true;
    gt_thread *thread = actor(reader, proc, event->type);
    if (!thread || !translate(reader, event))
        return false;
    gotrace_event_text(event, GOTRACE_FIELD_REASON, &gt_slot_resolved(reader)->texts[0]);
    proc->pauser = reader->v1->pauser = thread;
    return commit(reader, thread);
}

static bool is_pausing(const gt_thread *thread)
{
    return thread && thread->proc && thread->goroutine && thread->goroutine->pauses;
}

/* A pause has to end on the goroutine that began it, which may have changed procs. */
static bool end_pause(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event)
{
    gt_thread *thread = gt_v1_is_held(proc) && is_pausing(proc->thread) ? proc->thread : proc->pauser;
    proc->pauser = NULL;
    if (reader->format->pauses_per_proc && !is_pausing(thread))
        return true;
    thread = is_pausing(thread) ? thread : reader->v1->pauser;
    if (!is_pausing(thread))
        return gt_is_strict(reader) ||
               gt_refuse_record(reader, event->type, "a pause ends that has not begun");
    return translate(reader, event) && commit(reader, thread);
}

static bool end_assist(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event)
{
    const gt_thread *thread = actor(reader, proc, event->type);
    if (!thread)
        return false;
    /* One that began before the trace has no place in v2 any more. */
    return !thread->goroutine || !thread->goroutine->assisting || perform(reader, proc, event);
}

static bool log_value(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event)
{
    gt_thread *thread = actor(reader, proc, event->type);
    if (!thread || !translate(reader, event))
        return false;
    gotrace_event_text(event, GOTRACE_FIELD_VALUE, &gt_slot_resolved(reader)->texts[1]);
    return commit(reader, thread);
}

bool gt_v1_upgrade(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event,
                   const gotrace_event *next)
{
    switch (event->type) {
    case GOTRACE_EV_PROC_START:
        return start_proc(reader, proc, event);
    case GOTRACE_EV_PROC_STOP:
        proc->goroutine = GOTRACE_NONE;
        if (gt_v1_is_held(proc) && !is_in_blocked_syscall(proc->thread))
            gt_supply_free_thread(reader, proc->thread);
        return !gt_has_failed(reader) &&
               (!gt_v1_is_held(proc) || restate(reader, proc->thread, GOTRACE_EV_PROC_STOP, 0));
    case GOTRACE_EV_GO_CREATE:
        return create(reader, proc, event, next);
    case GOTRACE_EV_GO_STATUS:
        return confirm_status(reader, event);
    case GOTRACE_EV_GO_START:
        return start(reader, proc, event);
    case GOTRACE_EV_GO_STOP:
    case GOTRACE_EV_GO_BLOCK:
    case GOTRACE_EV_GO_DESTROY:
        return leave(reader, proc, event);
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        return enter_syscall(reader, proc, event, next);
    case GOTRACE_EV_GO_SYS_BLOCK:
        return block_in_syscall(reader, proc);
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return exit_syscall(reader, proc, event);
    case GOTRACE_EV_STW_BEGIN:
        return begin_pause(reader, proc, event);
    case GOTRACE_EV_STW_END:
        return end_pause(reader, proc, event);
    case GOTRACE_EV_GC_MARK_ASSIST_END:
        return end_assist(reader, proc, event);
    case GOTRACE_EV_USER_LOG:
        return log_value(reader, proc, event);
    case GOTRACE_EV_PROCS_CHANGE:
        if (gt_census_finds_absurd(reader, event))
            return gt_refuse_record(reader, event->type, "no program has the GOMAXPROCS that it gives");
        return perform(reader, proc, event);
    case GOTRACE_EV_FUTILE_WAKEUP:
        return true;
    default:
        return perform(reader, proc, event);
    }
}
