#include "reader/v1/upgrade.h"

#include "versions/known_rows.h"

static uint8_t arg_of(const gt_row *row, gotrace_field field)
{
    int index = gt_row_find(row, field);
    return index >= 0 && index < row->schema.arg_count ? (uint8_t)index : GT_NO_ARG;
}

static gt_v1_plan plan_of(const gt_format *format, const gt_row *row)
{
    gt_v1_plan plan = {
        .seq = format->global_sequence ? GT_NO_ARG : arg_of(row, GOTRACE_FIELD_SEQ),
        .label = arg_of(row, GOTRACE_FIELD_LABEL),
        .reason = row->implied_text_count == 1 ? gt_row_implied_text(row, NULL) : (gotrace_text){NULL, 0},
    };
    const gotrace_schema *successor =
        row->schema.type < GT_V2_TYPE_LIMIT ? &gt_v2_rows[row->schema.type].schema : NULL;
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++)
        plan.successor_args[i] = successor && i < successor->arg_count
                                     ? arg_of(row, (gotrace_field)successor->fields[i].field)
                                     : GT_NO_ARG;
    return plan;
}

void gt_upgrade_begin(gt_upgrade *upgrade, const gt_format *format)
{
    upgrade->target_arg = format->dt_index + 1U;
    /* Of two rows for a type, the first has every field. */
    for (const gt_row *row = NULL; (row = gt_format_next_row(format, row));)
        if (!upgrade->plans[row->schema.wire_type].label)
            upgrade->plans[row->schema.wire_type] = plan_of(format, row);
}

static gotrace_resolved *slot_resolved(const gt_upgrade *upgrade)
{
    return gt_queue_slot_resolved(&upgrade->delivery->queue);
}

static bool has_failed(const gt_upgrade *upgrade)
{
    return gt_has_failed(upgrade->delivery->context);
}

/* Gives the event in the slot texts and stacks of its own, which may then be changed. */
static bool resolve(gt_upgrade *upgrade, gotrace_event *event)
{
    return gt_resolve_into(&upgrade->delivery->resolver, event, NULL, slot_resolved(upgrade)) ||
           gt_policy_missing_ids(upgrade->delivery->policy, event);
}

static gotrace_event *translate(gt_upgrade *upgrade, const gotrace_event *old)
{
    gotrace_event *event =
        gt_upgrade_translate(upgrade, old, old->type, upgrade->delivery->resolver.signatures[old->type]);
    return resolve(upgrade, event) ? event : NULL;
}

static bool deliver(gt_upgrade *upgrade, gt_thread *thread)
{
    return gt_upgrade_deliver(upgrade, thread, gt_queue_slot(&upgrade->delivery->queue)->type);
}

static bool upgrade_alike(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event)
{
    return gt_upgrade_alike(upgrade, proc, event, event->type,
                            upgrade->delivery->resolver.signatures[event->type]);
}

bool gt_upgrade_refused(gt_upgrade *upgrade, gt_thread *thread, gt_fault fault)
{
    gotrace_event event = *gt_queue_slot(&upgrade->delivery->queue);
    gotrace_resolved resolved = event.resolved ? *event.resolved : (gotrace_resolved){0};
    event.resolved = event.resolved ? &resolved : NULL;
    bool breaks_v1_too =
        fault == GT_ALREADY_OPEN || fault == GT_NOT_OPEN || fault == GT_REGION_MISMATCH || fault == GT_FAILED;
    return (breaks_v1_too ? gt_policy_misfit : gt_policy_unrecorded)(upgrade->delivery->policy, thread,
                                                                     &event, fault);
}

/* Delivers an event that stands for the record at hand, in other words. */
bool gt_upgrade_restate(gt_upgrade *upgrade, gt_thread *thread, gotrace_type type, uint64_t subject)
{
    gotrace_event *event = gt_queue_slot(&upgrade->delivery->queue);
    *event = gt_event_of_type(type);
    event->args[GT_ARG_SUBJECT] = subject;
    event->offset = upgrade->delivery->context->offset;
    event->ticks = upgrade->inventor->ticks;
    return resolve(upgrade, event) && deliver(upgrade, thread);
}

/* Procs and threads */

static bool is_in_blocked_syscall(const gt_thread *thread)
{
    return thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_SYSCALL &&
           (!thread->proc || thread->proc->status != GOTRACE_PROC_SYSCALL);
}

bool gt_upgrade_syscall_exit(gt_upgrade *upgrade, uint64_t id, bool recorded)
{
    gt_goroutine *goroutine = gt_model_live(&upgrade->delivery->model, id);
    gt_thread *thread = goroutine ? goroutine->holder : NULL;
    if (!thread || !is_in_blocked_syscall(thread))
        return true;
    goroutine->owner = thread; /* For when v1 records the exit. */
    if (recorded)
        return gt_upgrade_restate(upgrade, thread, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, 0);
    gt_invent(upgrade->inventor, thread, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, 0);
    return !has_failed(upgrade);
}

static bool is_free(const gt_thread *thread)
{
    return thread && !thread->proc && thread->node.id != GOTRACE_NONE &&
           (!thread->goroutine || is_in_blocked_syscall(thread));
}

/* Chooses who runs a proc from now on: `wanted`, unless that thread is busy. */
static gt_thread *choose_thread(gt_upgrade *upgrade, gt_upgrade_proc *proc, gt_thread *wanted)
{
    if (proc->id == GOTRACE_NONE)
        proc->id = gt_spare_proc_id(upgrade->inventor);
    if (!is_free(wanted) && !(is_free(proc->spare) && !proc->spare->goroutine))
        proc->spare = gt_spare_thread(upgrade->inventor);
    proc->out_of_syscall = NULL;
    return proc->thread = is_free(wanted) ? wanted : proc->spare;
}

static bool start_proc(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event)
{
    uint64_t id = GOTRACE_NONE;
    gotrace_event_number(event, GOTRACE_FIELD_THREAD, &id);
    if (upgrade->prologue == proc)
        upgrade->prologue = NULL;
    if (gt_v1_is_held(proc))
        gt_make_proc_idle(upgrade->inventor, proc->id);
    gt_thread *named = gt_model_thread(&upgrade->delivery->model, id);
    gt_thread *thread = named ? choose_thread(upgrade, proc, named) : NULL;
    if (!thread)
        return false;
    gt_make_proc_idle(upgrade->inventor, proc->id);
    return !has_failed(upgrade) && gt_upgrade_restate(upgrade, thread, GOTRACE_EV_PROC_START, proc->id);
}

gt_thread *gt_upgrade_find_thread(gt_upgrade *upgrade, gt_upgrade_proc *proc, unsigned type)
{
    unsigned needs = gt_v2_rows[type].needs;
    if ((needs & GT_NEEDS_GOROUTINE) && proc->goroutine == GOTRACE_NONE)
        return gt_spare_thread_with_goroutine(upgrade->inventor);
    if (!gt_v1_is_held(proc) && !needs)
        return gt_model_no_thread(&upgrade->delivery->model);
    if (!gt_v1_is_held(proc)) {
        gt_thread *thread = choose_thread(upgrade, proc, proc->out_of_syscall);
        gt_give_proc(upgrade->inventor, thread, proc->id);
    }
    if (proc->thread && is_in_blocked_syscall(proc->thread)) {
        /* A thread that starts a goroutine has left its call, though v1 may not say so until much later.
         * Other work proves nothing: on its way into the call, a thread borrows its proc back to allocate. */
        if (type == GOTRACE_EV_GO_START)
            gt_upgrade_syscall_exit(upgrade, proc->thread->goroutine->node.id, false);
        else if (type == GOTRACE_EV_GO_UNBLOCK)
            return gt_model_no_thread(&upgrade->delivery->model);
        else if (type == GOTRACE_EV_GO_CREATE)
            return gt_spare_thread_with_proc(upgrade->inventor);
    }
    return has_failed(upgrade) ? NULL : proc->thread;
}

/* Work on a stopped proc had to start it. */
bool gt_upgrade_stop_proc_again(gt_upgrade *upgrade, const gt_upgrade_proc *proc)
{
    if (gt_v1_is_held(proc) && !proc->thread->goroutine)
        gt_invent(upgrade->inventor, proc->thread, GOTRACE_EV_PROC_STOP, 0);
    return !has_failed(upgrade);
}

/* Goroutines */

/* Format 1.5 gives the entry's address for a stack. One past it reads like any return address. */
static bool give_entry_stack(gt_upgrade *upgrade, const gotrace_event *old)
{
    uint64_t pc;
    if (!gotrace_event_number(old, GOTRACE_FIELD_PC, &pc))
        return true;
    gotrace_frame *frame =
        gt_arena_take(&upgrade->delivery->context->memory, &upgrade->delivery->queue.scratch, sizeof *frame);
    if (frame) {
        *frame = (gotrace_frame){.pc = pc + 1};
        slot_resolved(upgrade)->stacks[1] = (gotrace_stack){frame, 1, 0};
    }
    return frame;
}

/* Turns the GoCreate in the free slot into the status of a goroutine that already existed. */
static void recast_as_status(gt_upgrade *upgrade, uint64_t status, const gt_thread *thread)
{
    gotrace_event *event = gt_queue_slot(&upgrade->delivery->queue);
    gotrace_resolved *resolved = slot_resolved(upgrade);
    uint64_t entry = event->args[upgrade->delivery->resolver.signatures[event->type].stacks[1]];
    event->type = GOTRACE_EV_GO_STATUS_STACK;
    event->schema = &gt_v2_rows[event->type].schema;
    event->args[GT_ARG_STATUS_THREAD] = thread->node.id;
    event->args[GT_ARG_GOROUTINE_STATUS] = status;
    event->args[upgrade->delivery->resolver.signatures[event->type].stacks[0]] = entry;
    *resolved = (gotrace_resolved){.stacks = {resolved->stacks[1]}};
}

static bool create(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event,
                   const gotrace_event *next)
{
    uint64_t id = gt_v1_target_of(upgrade, event);
    uint64_t status = GOTRACE_GOROUTINE_RUNNABLE;
    if (next && next->type == GOTRACE_EV_GO_STATUS && gt_v1_target_of(upgrade, next) == id)
        gotrace_event_number(next, GOTRACE_FIELD_STATUS, &status);
    bool existed = (upgrade->delivery->queue.flags & GOTRACE_OPENING) && !proc->thread &&
                   !gt_model_live(&upgrade->delivery->model, id);
    gt_thread *thread = status == GOTRACE_GOROUTINE_SYSCALL ? gt_spare_thread(upgrade->inventor)
                        : existed                           ? gt_model_no_thread(&upgrade->delivery->model)
                                  : gt_upgrade_thread_for(upgrade, proc, event->type);
    if (!thread)
        return false;
    if (!existed && status == GOTRACE_GOROUTINE_SYSCALL)
        return gt_upgrade_restate(upgrade, thread, GOTRACE_EV_GO_CREATE_SYSCALL, id);
    gotrace_event *created = translate(upgrade, event);
    if (!created || !give_entry_stack(upgrade, event))
        return false;
    if (existed) {
        upgrade->prologue = proc;
        recast_as_status(upgrade, status, thread);
    } else if (status == GOTRACE_GOROUTINE_WAITING) {
        created->type = GOTRACE_EV_GO_CREATE_BLOCKED;
        created->schema = &gt_v2_rows[created->type].schema;
    }
    return deliver(upgrade, thread) && (proc->started || gt_upgrade_stop_proc_again(upgrade, proc));
}

/* GoWaiting and GoInSyscall have been dealt with, unless they stand apart from their GoCreate. */
static bool confirm_status(gt_upgrade *upgrade, const gotrace_event *event)
{
    uint64_t id = gt_v1_target_of(upgrade, event);
    uint64_t status = gt_event_number(event, GOTRACE_FIELD_STATUS);
    const gt_goroutine *goroutine = gt_model_live(&upgrade->delivery->model, id);
    if (goroutine && goroutine->status == status)
        return true;
    gt_thread *thread = status == GOTRACE_GOROUTINE_SYSCALL ? gt_spare_thread(upgrade->inventor) : NULL;
    gt_give_goroutine_status(upgrade->inventor, id, (unsigned)status, thread);
    if (thread && thread->proc)
        gt_invent(upgrade->inventor, thread, GOTRACE_EV_PROC_STOP, 0);
    return !has_failed(upgrade);
}

/* System calls */

static bool block_in_syscall(gt_upgrade *upgrade, gt_upgrade_proc *proc)
{
    proc->goroutine = GOTRACE_NONE;
    if (!gt_v1_is_held(proc))
        return true;
    gt_thread *thread = proc->thread;
    /* Work at a safe point can come between the call and the block. */
    if (thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING)
        gt_invent(upgrade->inventor, thread, GOTRACE_EV_GO_SYSCALL_BEGIN, 0);
    return !has_failed(upgrade) && gt_upgrade_restate(upgrade, thread, GOTRACE_EV_PROC_STOP, 0);
}

static bool exit_syscall(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event)
{
    uint64_t id = gt_v1_target_of(upgrade, event);
    if (!gt_upgrade_syscall_exit(upgrade, id, true))
        return false;
    const gt_goroutine *goroutine = gt_model_live(&upgrade->delivery->model, id);
    proc->out_of_syscall = goroutine ? goroutine->owner : NULL;
    if (upgrade->inventor->warns)
        gt_give_goroutine_status(upgrade->inventor, id, GOTRACE_GOROUTINE_RUNNABLE, NULL);
    return !has_failed(upgrade);
}

/* The collector */

static bool begin_pause(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event)
{
    /* Of the procs that each record the pause, one has a goroutine. */
    if (upgrade->delivery->generation->format->pauses_per_proc && proc->goroutine == GOTRACE_NONE)
        return true;
    gt_thread *thread = gt_upgrade_thread_for(upgrade, proc, event->type);
    if (!thread || !translate(upgrade, event))
        return false;
    gotrace_event_text(event, GOTRACE_FIELD_REASON, &slot_resolved(upgrade)->texts[0]);
    proc->in_pause = upgrade->in_pause = thread;
    return deliver(upgrade, thread);
}

static bool is_pausing(const gt_thread *thread)
{
    return thread && thread->proc && thread->goroutine && thread->goroutine->pauses;
}

/* A pause has to end on the goroutine that began it, which may have changed procs. */
static bool end_pause(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event)
{
    gt_thread *thread = gt_v1_is_held(proc) && is_pausing(proc->thread) ? proc->thread : proc->in_pause;
    proc->in_pause = NULL;
    if (upgrade->delivery->generation->format->pauses_per_proc && !is_pausing(thread))
        return true;
    thread = is_pausing(thread) ? thread : upgrade->in_pause;
    if (!is_pausing(thread))
        return upgrade->is_strict || gt_policy_refuse_record(upgrade->delivery->policy, event->type,
                                                             "a pause ends that has not begun");
    return translate(upgrade, event) && deliver(upgrade, thread);
}

static bool end_assist(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event)
{
    const gt_thread *thread = gt_upgrade_thread_for(upgrade, proc, event->type);
    if (!thread)
        return false;
    /* One that began before the trace has no place in v2 any more. */
    return !thread->goroutine || !thread->goroutine->assisting || upgrade_alike(upgrade, proc, event);
}

static bool log_value(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event)
{
    gt_thread *thread = gt_upgrade_thread_for(upgrade, proc, event->type);
    if (thread && gt_upgrade_unseen(upgrade, thread, event, GOTRACE_EV_USER_LOG,
                                    gt_known_signature(GOTRACE_EV_USER_LOG)))
        return true;
    if (!thread || !translate(upgrade, event))
        return false;
    gotrace_event_text(event, GOTRACE_FIELD_VALUE, &slot_resolved(upgrade)->texts[1]);
    return deliver(upgrade, thread);
}

bool gt_upgrade_rare(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event,
                     const gotrace_event *next)
{
    gotrace_event screened;
    switch (event->type) {
    case GOTRACE_EV_PROC_START:
        return start_proc(upgrade, proc, event);
    case GOTRACE_EV_PROC_STOP:
        proc->goroutine = GOTRACE_NONE;
        if (gt_v1_is_held(proc) && !is_in_blocked_syscall(proc->thread))
            gt_take_goroutine_off(upgrade->inventor, proc->thread);
        return !has_failed(upgrade) &&
               (!gt_v1_is_held(proc) || gt_upgrade_restate(upgrade, proc->thread, GOTRACE_EV_PROC_STOP, 0));
    case GOTRACE_EV_GO_CREATE:
        return create(upgrade, proc, event, next);
    case GOTRACE_EV_GO_STATUS:
        return confirm_status(upgrade, event);
    case GOTRACE_EV_GO_SYS_BLOCK:
        return block_in_syscall(upgrade, proc);
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return exit_syscall(upgrade, proc, event);
    case GOTRACE_EV_STW_BEGIN:
        return begin_pause(upgrade, proc, event);
    case GOTRACE_EV_STW_END:
        return end_pause(upgrade, proc, event);
    case GOTRACE_EV_GC_MARK_ASSIST_END:
        return end_assist(upgrade, proc, event);
    case GOTRACE_EV_USER_LOG:
        return log_value(upgrade, proc, event);
    case GOTRACE_EV_PROCS_CHANGE:
        screened = *event;
        return gt_policy_screen(upgrade->delivery->policy, &screened) ? upgrade_alike(upgrade, proc, event)
                                                                      : !has_failed(upgrade);
    case GOTRACE_EV_FUTILE_WAKEUP:
        return true;
    default:
        return upgrade_alike(upgrade, proc, event);
    }
}
