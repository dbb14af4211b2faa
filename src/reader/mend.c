/* Events that the model refuses. One rule serves all damage: believe the event, supply the state that it
 * needs, and try again. Only an event that still makes no sense is dropped. */
#include "reader/reader.h"

/* An event has only so many needs. */
#define MOST_TRIES 6
/* How deep an end may reach for its region. */
#define MOST_CROSSED 16

static void invent_region_event(gotrace_reader *reader, gt_thread *thread, gotrace_type type, uint64_t task,
                                gotrace_text name)
{
    gotrace_event event = gt_event_of_type(type);
    gotrace_resolved resolved = {.texts = {name}};
    event.args[GT_ARG_SUBJECT] = task;
    event.resolved = &resolved;
    gt_invent_event(reader, thread, event);
}

/* An end of an outer region: those inside it end with it, and begin again. An end of no open region goes. */
static bool renest_regions(gotrace_reader *reader, gt_thread *thread, const gotrace_event *end)
{
    struct {
        uint64_t task;
        gotrace_text name;
    } inner[MOST_CROSSED];
    size_t depth = 0;
    const gt_range *region = thread->goroutine->regions;
    for (; region && depth < MOST_CROSSED && !gt_range_is_ended_by(region, end);
         region = region->outer, depth++) {
        inner[depth].task = region->key;
        inner[depth].name = gt_range_name(region);
    }
    bool is_open = region && gt_range_is_ended_by(region, end);
    GT_WARN(&reader->warnings, GOTRACE_WARNING_REGION, 0, end->offset, "%s; %s",
            gt_model_explain(&reader->model, thread, end, GT_REGION_MISMATCH).text,
            is_open ? "that one was ended first and begun again"
                    : "the end was left out, as its region is not open");
    if (!is_open)
        return true;
    reader->repairs = false;
    /* In v2 every text lasts for its generation, which the recorder relies on. */
    gt_arena *names = reader->v1 ? &reader->queue.scratch : &reader->generation_memory;
    for (size_t i = 0; i < depth; i++) {
        gotrace_text *name = &inner[i].name;
        if (!(name->data = gt_arena_copy(&reader->memory, names, name->data, name->size)))
            return false;
        invent_region_event(reader, thread, GOTRACE_EV_USER_REGION_END, inner[i].task, *name);
    }
    gt_perform(reader, thread, end, GT_SKIP_SEQ);
    while (depth--)
        invent_region_event(reader, thread, GOTRACE_EV_USER_REGION_BEGIN, inner[depth].task,
                            inner[depth].name);
    return !gt_has_failed(reader);
}

/* The counter that the event's sequence number belongs to, or that its status starts; or NULL. */
static gt_counter *counter_of(const gotrace_reader *reader, const gt_thread *thread,
                              const gotrace_event *event)
{
    uint64_t id;
    gt_proc *proc = event->type == GOTRACE_EV_GO_SYSCALL_BEGIN ? thread->proc : NULL;
    if (gotrace_event_number(event, GOTRACE_FIELD_PROC, &id))
        proc = gt_map_find(&reader->model.procs, id);
    gt_goroutine *goroutine =
        gotrace_event_number(event, GOTRACE_FIELD_TARGET, &id) ? gt_model_live(&reader->model, id) : NULL;
    return proc ? &proc->counter : goroutine ? &goroutine->counter : NULL;
}

/* Whether the goroutine or proc has gone past the event, which came too late. */
static bool is_overtaken(const gotrace_reader *reader, const gt_thread *thread, const gotrace_event *event)
{
    const gt_counter *counter = counter_of(reader, thread, event);
    uint64_t seq;
    return !reader->v1 && counter && gotrace_event_number(event, GOTRACE_FIELD_SEQ, &seq) &&
           counter->generation == reader->model.generation && seq <= counter->value;
}

/* Moves the count on to the event, delivered or not, so that those after it can follow. */
static bool catch_up(gotrace_reader *reader, const gt_thread *thread, const gotrace_event *event)
{
    gt_model *model = &reader->model;
    gt_counter *counter = counter_of(reader, thread, event);
    uint64_t seq = 0;
    bool counts = gotrace_event_number(event, GOTRACE_FIELD_SEQ, &seq);
    if (counter && !is_overtaken(reader, thread, event) &&
        (counts || counter->generation != model->generation))
        *counter = (gt_counter){seq, model->generation};
    else if (event->type >= GOTRACE_EV_GC_ACTIVE && event->type <= GOTRACE_EV_GC_END)
        model->gc_seq = seq;
    return !reader->merge.parked || gt_v2_wake(reader, event);
}

/* Returns false if the steal has lost its point. */
static bool prepare_steal(gotrace_reader *reader, gotrace_event *steal)
{
    uint64_t id = steal->args[GT_ARG_SUBJECT];
    const gt_proc *proc = gt_map_find(&reader->model.procs, id);
    if (!proc) {
        gt_invent(reader, &reader->model.no_thread, GOTRACE_EV_PROC_STATUS, id, GOTRACE_PROC_ABANDONED);
        return true;
    }
    if (proc->status == GOTRACE_PROC_RUNNING && proc->holder && proc->holder->goroutine)
        gt_invent(reader, proc->holder, GOTRACE_EV_GO_SYSCALL_BEGIN, 0, 0);
    if (proc->status == GOTRACE_PROC_SYSCALL && proc->holder) {
        steal->args[GT_ARG_VICTIM] = proc->holder->node.id;
        return true;
    }
    gt_supply_idle_proc(reader, id);
    return false;
}

/* Returns false if the status is then of no more use. */
static bool prepare_proc_status(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event)
{
    uint64_t id = event->args[GT_ARG_SUBJECT];
    uint64_t status = event->args[GT_ARG_PROC_STATUS];
    if (status == GOTRACE_PROC_ABANDONED)
        return false;
    if (status == GOTRACE_PROC_IDLE || thread == &reader->model.no_thread) {
        gt_supply_idle_proc(reader, id);
        return status == GOTRACE_PROC_IDLE;
    }
    if (thread->proc && thread->proc->status != status)
        gt_invent(reader, thread, GOTRACE_EV_PROC_STOP, 0, 0);
    gt_supply_held_proc(reader, thread, id);
    return status == GOTRACE_PROC_RUNNING;
}

static bool prepare_status(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event)
{
    if (event->type == GOTRACE_EV_PROC_STATUS)
        return prepare_proc_status(reader, thread, event);
    unsigned status = (unsigned)event->args[GT_ARG_GOROUTINE_STATUS];
    if (status == GOTRACE_GOROUTINE_SYSCALL)
        thread = gt_model_thread(&reader->model, event->args[GT_ARG_STATUS_THREAD]);
    gt_supply_goroutine(reader, event->args[GT_ARG_SUBJECT], status, thread);
    return true;
}

/* Supplies the other end of a range. Returns false for an Active event, which is neither. */
static bool prepare_range(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event)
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
            gt_invent(reader, thread, pairs[i][event->type == pairs[i][0]], task, 0);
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
static bool prepare(gotrace_reader *reader, gt_thread *thread, gotrace_event *event, gt_fault fault)
{
    uint64_t subject = event->args[GT_ARG_SUBJECT];
    switch (fault) {
    case GT_AWAITS_RUNNABLE:
        gt_supply_goroutine(reader, subject, GOTRACE_GOROUTINE_RUNNABLE, NULL);
        return true;
    case GT_AWAITS_WAITING:
        if (event->type == GOTRACE_EV_GO_UNBLOCK && is_overtaken(reader, thread, event))
            return false;
        gt_supply_goroutine(reader, subject, GOTRACE_GOROUTINE_WAITING, NULL);
        return true;
    case GT_AWAITS_IDLE_PROC:
        gt_supply_idle_proc(reader, subject);
        return true;
    case GT_AWAITS_SYSCALL_PROC:
    case GT_WRONG_VICTIM:
        return !is_overtaken(reader, thread, event) && prepare_steal(reader, event);
    case GT_AWAITS_STEAL:
        gt_invent(reader, thread, GOTRACE_EV_PROC_STOP, 0, 0);
        return true;
    case GT_LACKS_PROC:
        gt_supply_any_proc(reader, thread);
        return true;
    case GT_LACKS_GOROUTINE:
        gt_supply_goroutine(reader, gt_spare_id(reader),
                            ends_syscall(event) ? GOTRACE_GOROUTINE_SYSCALL : GOTRACE_GOROUTINE_RUNNING,
                            thread);
        return true;
    case GT_HAS_GOROUTINE:
        gt_supply_free_thread(reader, thread);
        return true;
    case GT_NOT_RUNNING:
    case GT_PROC_NOT_IN_SYSCALL:
        if (thread->goroutine->status == GT_GOROUTINE_GONE)
            return false;
        gt_supply_goroutine(reader, thread->goroutine->node.id, GOTRACE_GOROUTINE_RUNNING, thread);
        return true;
    case GT_NOT_IN_SYSCALL:
        gt_supply_any_proc(reader, thread);
        gt_invent(reader, thread, GOTRACE_EV_GO_SYSCALL_BEGIN, 0, 0);
        return true;
    case GT_PROC_STATUS_DIFFERS:
    case GT_GOROUTINE_STATUS_DIFFERS:
    case GT_NEVER_CREATED:
    case GT_WRONG_SYSCALL_THREAD:
    case GT_RIVAL_HOLDER:
        return prepare_status(reader, thread, event);
    case GT_ALREADY_EXISTS:
        gt_supply_goroutine(reader, subject, GT_GOROUTINE_GONE, NULL);
        return true;
    case GT_ALREADY_OPEN:
    case GT_NOT_OPEN:
    case GT_GC_NOT_RUNNING:
        return prepare_range(reader, thread, event);
    default:
        return false;
    }
}

bool gt_force(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event, gt_fault fault)
{
    gotrace_event believed = *event;
    gt_numbering numbering = reader->v1 ? GT_ASSIGN_SEQ : GT_SKIP_SEQ;
    bool reports = reader->repairs;
    /* Often only its sequence number is wrong. */
    if (fault != GT_RIVAL_HOLDER &&
        (event->type != GOTRACE_EV_GO_UNBLOCK || !is_overtaken(reader, thread, event)))
        fault = gt_perform(reader, thread, &believed, numbering);

    for (int tries = 0; fault && fault != GT_FAILED; tries++) {
        if (fault == GT_REGION_MISMATCH)
            return renest_regions(reader, thread, &believed);
        gt_explanation why = gt_model_explain(&reader->model, thread, &believed, fault);
        if (tries == MOST_TRIES || !prepare(reader, thread, &believed, fault)) {
            if (reports)
                gt_refuse_record(reader, event->type, "%s", why.text);
            break;
        }
        fault = gt_perform(reader, thread, &believed, numbering);
    }
    believed.thread = thread->node.id;
    return !gt_has_failed(reader) && (reader->v1 || catch_up(reader, thread, &believed));
}

bool gt_mend(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event, gt_fault fault)
{
    if (fault == GT_FAILED)
        return false;
    if (fault == GT_REGION_MISMATCH && !gt_is_strict(reader))
        return renest_regions(reader, thread, event);
    if (!gt_is_salvaging(reader)) {
        gt_fail(&reader->failure, GOTRACE_E_CORRUPT, event->offset, "%s%s",
                fault <= GT_LAST_WAIT ? "no thread can go on: " : "",
                gt_model_explain(&reader->model, thread, event, fault).text);
        return false;
    }
    GT_WARN(&reader->warnings, GOTRACE_WARNING_MISFIT, 0, event->offset,
            "an event does not fit those before it: %s",
            gt_model_explain(&reader->model, thread, event, fault).text);
    reader->repairs = reader->generation.lossy = reader->stand_ins.covers_procs = true;
    return gt_force(reader, thread, event, fault);
}
