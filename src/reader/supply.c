/* Invents the fewest events that take a goroutine or proc from the state it has to the one it needs. */
#include "reader/reader.h"

#include <inttypes.h>

void gt_invent_event(gotrace_reader *reader, gt_thread *thread, gotrace_event event)
{
    event.flags = GOTRACE_INVENTED;
    event.offset = reader->offset;
    event.ticks = reader->ticks;
    /* In v1 the reader numbers every event. In v2 the file's own numbers must go on to fit. */
    const gotrace_event *invented = gt_slot(reader);
    if (!thread || gt_perform(reader, thread, &event, reader->v1 ? GT_ASSIGN_SEQ : GT_SKIP_SEQ) ||
        !reader->repairs)
        return;
    uint64_t id = invented->goroutine;
    bool of_proc = event.type >= GOTRACE_EV_PROC_START && event.type <= GOTRACE_EV_PROC_STATUS;
    if (!gotrace_event_number(invented, of_proc ? GOTRACE_FIELD_PROC : GOTRACE_FIELD_TARGET, &id) && of_proc)
        id = invented->proc;
    GT_WARN(&reader->warnings, GOTRACE_WARNING_INVENTED, event.type, reader->offset,
            "invented %s for %s %" PRId64, event.schema->wire_name, of_proc ? "proc" : "goroutine",
            (int64_t)id);
}

void gt_invent(gotrace_reader *reader, gt_thread *thread, gotrace_type type, uint64_t first, uint64_t second)
{
    gotrace_event event = gt_event_of_type(type);
    event.args[1] = first;
    event.args[2] = second;
    gt_invent_event(reader, thread, event);
}

static void invent_status(gotrace_reader *reader, gt_thread *thread, uint64_t id, unsigned status)
{
    if (!thread)
        return;
    gotrace_event event = gt_event_of_type(GOTRACE_EV_GO_STATUS);
    event.args[GT_ARG_SUBJECT] = id;
    event.args[GT_ARG_STATUS_THREAD] = thread->node.id;
    event.args[GT_ARG_GOROUTINE_STATUS] = status;
    /* Only another thread's status can put a goroutine on a new one in any generation. */
    gt_invent_event(reader, status == GOTRACE_GOROUTINE_SYSCALL ? &reader->model.no_thread : thread, event);
}

uint64_t gt_spare_id(gotrace_reader *reader)
{
    return gt_model_spare_id(&reader->model, &reader->stand_ins.ids_used);
}

uint64_t gt_spare_proc_id(gotrace_reader *reader)
{
    const gt_map *to_come = reader->v1 ? &reader->merge.streams : &reader->proc_census;
    uint64_t id;
    do {
        id = gt_model_spare_proc_id(&reader->model, reader->stand_ins.next_proc_id);
        reader->stand_ins.next_proc_id = id + 1;
    } while (gt_map_find(to_come, id));
    return id;
}

bool gt_renumber_proc(gotrace_reader *reader, gotrace_event *event)
{
    const uint64_t most_made_up = 1 << 20;
    int arg = gt_row_find(gt_row_of(event->schema), GOTRACE_FIELD_PROC);
    if (arg < 0 || event->args[arg] - GT_FIRST_SPARE_ID >= most_made_up)
        return true;
    gt_renumbered_proc *proc = gt_map_find(&reader->renumbered_procs, event->args[arg]);
    if (!proc) {
        if (!(proc = gt_map_add(&reader->renumbered_procs, event->args[arg])))
            return false;
        proc->id = gt_spare_proc_id(reader);
        reader->stand_ins.covers_procs = true;
        GT_WARN(&reader->warnings, GOTRACE_WARNING_REWRITTEN, 0, event->offset,
                "proc %" PRIu64 " became proc %" PRIu64
                ", since go tool trace draws every proc up to the highest",
                proc->node.id, proc->id);
    }
    event->args[arg] = proc->id;
    return true;
}

/* A goroutine is made up for the moment if none runs. */
static void invent_procs_change(gotrace_reader *reader, gt_thread *thread, uint64_t procs)
{
    reader->stand_ins.procs = procs;
    GT_EACH (const gt_proc, proc, &reader->model.procs)
        thread = !thread->goroutine && proc->holder && proc->holder->goroutine ? proc->holder : thread;
    uint64_t made_up = thread->goroutine ? GOTRACE_NONE : gt_spare_id(reader);
    if (made_up != GOTRACE_NONE) {
        gt_invent(reader, thread, GOTRACE_EV_GO_CREATE, made_up, 0);
        gt_invent(reader, thread, GOTRACE_EV_GO_START, made_up, 0);
    }
    gt_invent(reader, thread, GOTRACE_EV_PROCS_CHANGE, procs, 0);
    if (made_up != GOTRACE_NONE)
        gt_invent(reader, thread, GOTRACE_EV_GO_DESTROY, 0, 0);
}

/* Go's viewer needs a ProcsChange, and has room only for the procs below it. */
void gt_supply_gomaxprocs(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event)
{
    const uint64_t most_procs = 4096;
    gt_stand_ins *stand_ins = &reader->stand_ins;
    if (event->type == GOTRACE_EV_PROCS_CHANGE && !(event->flags & GOTRACE_INVENTED))
        stand_ins->procs = event->args[GT_ARG_PROCS];
    else if (event->type != GOTRACE_EV_PROC_START && event->type != GOTRACE_EV_PROC_STATUS)
        return;
    if (!stand_ins->covers_procs || !thread->proc ||
        (!stand_ins->procs && reader->generation.has_procs_change))
        return;
    uint64_t needed = thread->proc->node.id < most_procs ? thread->proc->node.id + 1 : 0;
    if (!stand_ins->procs)
        needed = GT_MAX(needed, reader->v1 ? reader->merge.streams.count : reader->proc_census.count);
    if (event->type == GOTRACE_EV_PROCS_CHANGE)
        GT_EACH (const gt_proc, proc, &reader->model.procs)
            needed = proc->holder && proc->node.id < most_procs ? GT_MAX(needed, proc->node.id + 1) : needed;
    if (needed > stand_ins->procs) {
        bool repairs = reader->repairs;
        reader->repairs = true;
        invent_procs_change(reader, thread, needed);
        reader->repairs = repairs;
    }
}

gt_thread *gt_spare_thread(gotrace_reader *reader)
{
    return gt_has_failed(reader) ? NULL : gt_model_thread(&reader->model, gt_spare_id(reader));
}

void gt_supply_idle_proc(gotrace_reader *reader, uint64_t id)
{
    gt_proc *proc = gt_map_find(&reader->model.procs, id);
    if (!proc) {
        gt_invent(reader, &reader->model.no_thread, GOTRACE_EV_PROC_STATUS, id, GOTRACE_PROC_IDLE);
    } else if (proc->status == GOTRACE_PROC_ABANDONED) {
        gotrace_event steal = gt_event_of_type(GOTRACE_EV_PROC_STEAL);
        steal.args[GT_ARG_SUBJECT] = id;
        steal.args[GT_ARG_VICTIM] = GOTRACE_NONE;
        gt_invent_event(reader, gt_supply_helper(reader), steal);
    } else if (proc->status != GOTRACE_PROC_IDLE) {
        if (!proc->holder)
            gt_invent(reader, gt_spare_thread(reader), GOTRACE_EV_PROC_STATUS, id, proc->status);
        gt_invent(reader, proc->holder, GOTRACE_EV_PROC_STOP, 0, 0);
    }
}

void gt_supply_held_proc(gotrace_reader *reader, gt_thread *thread, uint64_t id)
{
    if (!thread || (thread->proc && thread->proc->node.id == id))
        return;
    if (thread->proc)
        gt_invent(reader, thread, GOTRACE_EV_PROC_STOP, 0, 0);
    gt_supply_idle_proc(reader, id);
    gt_invent(reader, thread, GOTRACE_EV_PROC_START, id, 0);
}

void gt_supply_any_proc(gotrace_reader *reader, gt_thread *thread)
{
    if (!thread || thread->proc)
        return;
    /* One spare serves again once it is idle, so that their number stays small. */
    gt_stand_ins *stand_ins = &reader->stand_ins;
    bool is_free = stand_ins->proc && stand_ins->proc->status == GOTRACE_PROC_IDLE;
    gt_supply_held_proc(reader, thread, is_free ? stand_ins->proc->node.id : gt_spare_proc_id(reader));
    stand_ins->proc = thread->proc;
}

gt_thread *gt_supply_helper(gotrace_reader *reader)
{
    gt_thread **helper = &reader->stand_ins.helper;
    if (!*helper || (*helper)->goroutine)
        *helper = gt_spare_thread(reader);
    gt_supply_any_proc(reader, *helper);
    return *helper;
}

gt_thread *gt_supply_bystander(gotrace_reader *reader)
{
    gt_thread **bystander = &reader->stand_ins.bystander;
    if (!*bystander && (*bystander = gt_spare_thread(reader)))
        gt_supply_goroutine(reader, gt_spare_id(reader), GOTRACE_GOROUTINE_RUNNING, *bystander);
    return *bystander;
}

/* The thread of a goroutine that is running or in a system call. */
static gt_thread *holder_of(gotrace_reader *reader, gt_goroutine *goroutine)
{
    if (!goroutine->holder)
        invent_status(reader, gt_spare_thread(reader), goroutine->node.id, goroutine->status);
    return goroutine->holder;
}

/* Takes a running goroutine off its thread, with GoStop, GoBlock or GoDestroy. */
static void take_off(gotrace_reader *reader, gt_goroutine *goroutine, gotrace_type type)
{
    gt_thread *thread = holder_of(reader, goroutine);
    bool borrows = thread && !thread->proc;
    gt_supply_any_proc(reader, thread);
    gt_invent(reader, thread, type, 0, 0);
    if (borrows)
        gt_invent(reader, thread, GOTRACE_EV_PROC_STOP, 0, 0);
}

/* Leaves the goroutine running if it still has its proc, and runnable otherwise. */
static void leave_syscall(gotrace_reader *reader, gt_goroutine *goroutine)
{
    gt_thread *thread = holder_of(reader, goroutine);
    bool keeps_proc = thread && thread->proc && thread->proc->status == GOTRACE_PROC_SYSCALL;
    gt_invent(reader, thread, keeps_proc ? GOTRACE_EV_GO_SYSCALL_END : GOTRACE_EV_GO_SYSCALL_END_BLOCKED, 0,
              0);
}

static void make_runnable(gotrace_reader *reader, gt_goroutine *goroutine)
{
    if (goroutine->status == GOTRACE_GOROUTINE_RUNNING)
        take_off(reader, goroutine, GOTRACE_EV_GO_STOP);
    else if (goroutine->status == GOTRACE_GOROUTINE_WAITING)
        gt_invent(reader, &reader->model.no_thread, GOTRACE_EV_GO_UNBLOCK, goroutine->node.id, 0);
}

void gt_supply_free_thread(gotrace_reader *reader, gt_thread *thread)
{
    if (thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_SYSCALL)
        leave_syscall(reader, thread->goroutine);
    /* Most goroutines leave a thread by blocking. */
    if (thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING)
        take_off(reader, thread->goroutine, GOTRACE_EV_GO_BLOCK);
}

static void run_on(gotrace_reader *reader, gt_goroutine *goroutine, gt_thread *thread)
{
    if (!thread || (goroutine->status == GOTRACE_GOROUTINE_RUNNING && goroutine == thread->goroutine))
        return;
    make_runnable(reader, goroutine);
    gt_supply_free_thread(reader, thread);
    gt_supply_any_proc(reader, thread);
    gt_invent(reader, thread, GOTRACE_EV_GO_START, goroutine->node.id, 0);
}

static gt_goroutine *bring_to_life(gotrace_reader *reader, uint64_t id, unsigned status, gt_thread *thread)
{
    bool waits = status == GOTRACE_GOROUTINE_WAITING;
    if (status == GOTRACE_GOROUTINE_SYSCALL) {
        gt_supply_free_thread(reader, thread);
        gt_invent(reader, thread, GOTRACE_EV_GO_CREATE_SYSCALL, id, 0);
    } else if (reader->flags & GOTRACE_OPENING) {
        invent_status(reader, &reader->model.no_thread, id, waits ? status : GOTRACE_GOROUTINE_RUNNABLE);
    } else {
        gt_invent(reader, gt_supply_helper(reader),
                  waits ? GOTRACE_EV_GO_CREATE_BLOCKED : GOTRACE_EV_GO_CREATE, id, 0);
    }
    return gt_model_live(&reader->model, id);
}

void gt_supply_goroutine(gotrace_reader *reader, uint64_t id, unsigned status, gt_thread *thread)
{
    bool held = status == GOTRACE_GOROUTINE_RUNNING || status == GOTRACE_GOROUTINE_SYSCALL;
    if (id == GOTRACE_NONE || (held && (!thread || thread == &reader->model.no_thread)))
        return;
    gt_goroutine *goroutine = gt_model_live(&reader->model, id);
    if (!goroutine && status != GT_GOROUTINE_GONE)
        goroutine = bring_to_life(reader, id, status, thread);
    if (!goroutine || (goroutine->status == status && (!held || thread->goroutine == goroutine)))
        return;
    if (goroutine->status == GOTRACE_GOROUTINE_SYSCALL)
        leave_syscall(reader, goroutine);
    if (status == GOTRACE_GOROUTINE_RUNNABLE) {
        make_runnable(reader, goroutine);
    } else if (held) {
        run_on(reader, goroutine, thread);
        if (status == GOTRACE_GOROUTINE_SYSCALL) {
            gt_supply_any_proc(reader, thread);
            gt_invent(reader, thread, GOTRACE_EV_GO_SYSCALL_BEGIN, 0, 0);
        }
    } else {
        if (goroutine->status != GOTRACE_GOROUTINE_RUNNING)
            run_on(reader, goroutine, gt_supply_helper(reader));
        if (goroutine->status == GOTRACE_GOROUTINE_RUNNING)
            take_off(reader, goroutine,
                     status == GT_GOROUTINE_GONE ? GOTRACE_EV_GO_DESTROY : GOTRACE_EV_GO_BLOCK);
    }
}
