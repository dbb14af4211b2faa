/* The rarer events as v1 records, or as the nearest that v1 has; emit.c has the common ones. */
#include "writer/v1/state.h"

static uint64_t subject_of(gt_v1_step step)
{
    return step.event->args[GT_ARG_SUBJECT];
}

static uint64_t stack_of(gotrace_writer *writer, const gotrace_event *event)
{
    return gt_intern_stack(writer, gt_v1_resolved(event)->stacks);
}

/* For an event that is about no goroutine, and so no reason to take one out of its system call. */
static gt_v1_proc *proc_for_world(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_proc *proc = gt_v1_proc_of(writer, step.proc);
    return proc->goroutine ? proc : gt_v1_any_running(writer);
}

/* Procs */

static void steal_proc(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_proc *proc = gt_map_find(&writer->v1->procs, subject_of(step));
    gt_v1_warn(writer, GT_V1_LOSS_STEAL);
    if (proc)
        gt_v1_stop_proc(writer, proc);
}

static void change_procs(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_proc *proc = proc_for_world(writer, step);
    gt_v1_put_gomaxprocs(writer, proc, step.event->args[GT_ARG_PROCS], stack_of(writer, step.event));
}

/* Goroutines */

static void state_goroutine(gotrace_writer *writer, gt_v1_step step)
{
    const gt_v1_goroutine *known = gt_v1_find_goroutine(writer, subject_of(step));
    if (!known || known->status == GT_V1_BETWEEN_CALLBACKS) {
        gt_v1_list(writer, gt_model_live(&writer->model, subject_of(step)));
        if (step.event->type == GOTRACE_EV_GO_STATUS_STACK && gt_v1_resolved(step.event)->stacks[0].count > 1)
            gt_v1_warn(writer, GT_V1_LOSS_STATUS_STACK);
    }
    if (step.event->args[GT_ARG_GOROUTINE_STATUS] == GOTRACE_GOROUTINE_RUNNING)
        gt_v1_follow_thread(writer, step.thread);
}

static void switch_goroutine(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_proc *proc = gt_v1_acting_proc(writer, step);
    gt_v1_goroutine *target = gt_v1_find_goroutine(writer, subject_of(step));
    if (!target || !proc->goroutine)
        return;
    gt_v1_warn(writer, GT_V1_LOSS_SWITCH);
    gt_v1_make_runnable(writer, proc, target, 0);
    if (step.event->type == GOTRACE_EV_GO_SWITCH) {
        gt_v1_leave(writer, proc, GOTRACE_GOROUTINE_WAITING);
        GT_V1_PUT(writer, proc, GO_BLOCK, 0, 0);
    } else {
        gt_v1_leave(writer, proc, GT_GOROUTINE_GONE);
        GT_V1_PUT(writer, proc, GO_DESTROY, 0);
    }
    gt_v1_start(writer, proc, target);
}

/* The label joins the start that it follows. */
static void label_goroutine(gotrace_writer *writer, gt_v1_step step)
{
    const gt_v1_form *form = &writer->v1->forms.labelled_start;
    if (!form->row) {
        gt_v1_warn(writer, GOTRACE_EV_GO_LABEL);
        return;
    }
    gt_v1_proc *proc = gt_v1_acting_proc(writer, step);
    const uint8_t *bytes = proc->bytes.data;
    if (!proc->goroutine || gt_writer_is_broken(writer) ||
        (bytes[proc->last_record] != GT_V1_FORM(writer, GO_START)->first_byte &&
         bytes[proc->last_record] != writer->v1->forms.local[GOTRACE_EV_GO_START].first_byte)) {
        gt_v1_warn(writer, GT_V1_LOSS_LABEL);
        return;
    }
    const uint64_t args[GOTRACE_MAX_ARGS] = {0, proc->goroutine->id, proc->goroutine->seq - 1,
                                             gt_intern_text(writer, gt_event_name(step.event))};
    gt_v1_replace_last(writer, proc, form, args);
}

/* System calls. Callbacks from C take turns on a few goroutines, which to v1 never end. */

static void begin_callback(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_writer *v1 = writer->v1;
    gt_v1_goroutine *goroutine = gt_v1_find_goroutine(writer, subject_of(step));
    if (goroutine) {
        goroutine->status = GOTRACE_GOROUTINE_SYSCALL;
    } else if (!v1->first_started) { /* Until a proc has started, any creation reads as part of the prologue.
                                      */
        gt_v1_list(writer, gt_model_live(&writer->model, subject_of(step)));
    } else if ((goroutine = gt_v1_add_goroutine(writer, subject_of(step)))) {
        /* So does one on a proc that has never started, before any goroutine has. */
        gt_v1_proc *proc = v1->has_run ? &v1->no_proc : v1->first_started;
        const uint64_t entry = gt_v1_entry(writer, NULL);
        GT_V1_PUT(writer, proc, GO_CREATE, 0, goroutine->id, entry, 0);
        gt_v1_create_as(writer, proc, goroutine, GOTRACE_GOROUTINE_SYSCALL);
    }
}

static void end_callback(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_writer *v1 = writer->v1;
    gt_v1_goroutine *goroutine = gt_v1_find_goroutine(writer, step.actor);
    if (!goroutine)
        return;
    gt_v1_warn(writer, GT_V1_LOSS_CALLBACK_END);
    if (goroutine == v1->in_pause) {
        gt_v1_warn(writer, GT_V1_LOSS_PAUSE_END);
        gt_v1_run_on(writer, goroutine->proc ? goroutine->proc : v1->first_started, goroutine,
                     step.thread->node.id);
        gt_v1_end_pause(writer, goroutine->proc);
    }
    if (goroutine->proc)
        gt_v1_block_in_syscall(writer, goroutine->proc);
    if (step.proc)
        gt_v1_stop_proc(writer, gt_v1_proc_of(writer, step.proc));
    /* The next callback must not inherit what this one left open. */
    if (goroutine->status == GOTRACE_GOROUTINE_SYSCALL && !goroutine->assisting && !step.had_regions)
        goroutine->status = GT_V1_BETWEEN_CALLBACKS;
    else
        gt_map_remove(&v1->goroutines, goroutine);
}

static void end_blocked_syscall(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_goroutine *goroutine = gt_v1_find_goroutine(writer, step.actor);
    if (goroutine && !gt_v1_defer_exit(writer, goroutine))
        gt_v1_make_runnable(writer, gt_v1_proc_of(writer, step.proc), goroutine, 0);
}

/* The collector */

static void state_range(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_writer *v1 = writer->v1;
    gt_v1_goroutine *goroutine;
    gt_v1_proc *proc = NULL;
    if (step.event->type == GOTRACE_EV_GC_SWEEP_ACTIVE) {
        proc = gt_map_find(&v1->procs, subject_of(step));
    } else if (step.event->type == GOTRACE_EV_GC_ACTIVE) {
        v1->owes = true;
        proc = gt_v1_any_running(writer);
    } else if ((goroutine = gt_v1_find_goroutine(writer, subject_of(step)))) {
        goroutine->owes_ranges = true;
        proc = goroutine->proc;
    }
    if (proc && proc != &v1->no_proc)
        gt_v1_restate(writer, proc);
}

static void begin_sweep(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_proc *proc = gt_v1_proc_of(writer, step.proc);
    gt_v1_begin_sweep(writer, proc, stack_of(writer, step.event));
}

static void begin_pause(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_step step)
{
    const gt_range *pause = step.thread->goroutine->pauses;
    while (pause->outer)
        pause = pause->outer;
    if (gt_v1_begin_pause(writer, proc, pause) && gt_v1_resolved(step.event)->stacks[0].count)
        gt_v1_warn(writer, GT_V1_LOSS_PAUSE_STACK);
}

static void end_pause(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_step step)
{
    const gt_range *pause = step.thread->goroutine->pauses;
    while (pause && pause->key != writer->v1->pause_key)
        pause = pause->outer;
    if (!pause && proc->goroutine == writer->v1->in_pause)
        gt_v1_end_pause(writer, proc);
}

static void change_range(gotrace_writer *writer, gt_v1_step step)
{
    const gotrace_event *event = step.event;
    gt_v1_proc *proc = gt_v1_acting_proc(writer, step);
    if (!proc->goroutine)
        return;
    if (event->type == GOTRACE_EV_STW_BEGIN) {
        begin_pause(writer, proc, step);
    } else if (event->type == GOTRACE_EV_STW_END) {
        end_pause(writer, proc, step);
    } else if (event->type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN) {
        gt_v1_begin_assist(writer, proc, stack_of(writer, event));
    } else if (proc->goroutine->assisting) {
        GT_V1_PUT(writer, proc, GC_MARK_ASSIST_END, 0);
        proc->goroutine->assisting = false;
    }
}

/* Annotations */

static void annotate(gotrace_writer *writer, gt_v1_step step)
{
    const gotrace_event *event = step.event;
    gt_v1_proc *proc = gt_v1_acting_proc(writer, step);
    const uint64_t task = subject_of(step);
    const uint64_t name =
        event->type == GOTRACE_EV_USER_TASK_END ? 0 : gt_intern_text(writer, gt_event_name(event));
    uint64_t stack = stack_of(writer, event);
    if (!stack && event->type == GOTRACE_EV_USER_REGION_BEGIN)
        stack = gt_v1_blank_stack(writer);
    switch (event->type) {
    case GOTRACE_EV_USER_TASK_BEGIN:
        GT_V1_PUT(writer, proc, USER_TASK_BEGIN, 0, task, event->args[GT_ARG_PARENT], name, stack);
        break;
    case GOTRACE_EV_USER_TASK_END:
        GT_V1_PUT(writer, proc, USER_TASK_END, 0, task, stack);
        break;
    case GOTRACE_EV_USER_LOG:
        GT_V1_PUT(writer, proc, USER_LOG, 0, task, name, stack);
        gt_v1_put_text(writer, proc, gt_v1_resolved(event)->texts[1]);
        break;
    default:
        GT_V1_PUT(writer, proc, USER_REGION_BEGIN, 0, task, event->type == GOTRACE_EV_USER_REGION_END, name,
                  stack);
    }
}

/* Returns false if the format has no record for the event. */
static bool put_alike(gotrace_writer *writer, gt_v1_step step)
{
    const gotrace_event *event = step.event;
    if (!writer->v1->forms.of_type[event->type].row)
        return false;
    switch (event->type) {
    case GOTRACE_EV_PROC_START:
        gt_v1_follow_thread(writer, step.thread);
        return true;
    case GOTRACE_EV_PROC_STOP:
        gt_v1_stop_proc(writer, gt_v1_proc_of(writer, step.proc));
        return true;
    case GOTRACE_EV_PROCS_CHANGE:
        change_procs(writer, step);
        return true;
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        end_blocked_syscall(writer, step);
        return true;
    case GOTRACE_EV_HEAP_GOAL:
        GT_V1_PUT(writer, gt_v1_proc_of(writer, step.proc), HEAP_GOAL, 0, event->args[GT_ARG_BYTES]);
        return true;
    case GOTRACE_EV_GC_SWEEP_BEGIN:
        begin_sweep(writer, step);
        return true;
    case GOTRACE_EV_GC_SWEEP_END:
        gt_v1_end_sweep(writer, gt_v1_proc_of(writer, step.proc), event->args[GT_ARG_BYTES],
                        event->args[GT_ARG_RECLAIMED]);
        return true;
    case GOTRACE_EV_GC_BEGIN:
        gt_v1_begin_gc(writer, proc_for_world(writer, step), stack_of(writer, event));
        return true;
    case GOTRACE_EV_GC_END:
        gt_v1_end_gc(writer, proc_for_world(writer, step));
        return true;
    case GOTRACE_EV_STW_BEGIN:
    case GOTRACE_EV_STW_END:
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
    case GOTRACE_EV_GC_MARK_ASSIST_END:
        change_range(writer, step);
        return true;
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
    case GOTRACE_EV_USER_LOG:
        annotate(writer, step);
        return true;
    default:
        return false;
    }
}

void gt_v1_downgrade(gotrace_writer *writer, gt_v1_step step)
{
    switch (step.event->type) {
    case GOTRACE_EV_PROC_STATUS:
        gt_v1_follow_thread(writer, step.thread);
        break;
    case GOTRACE_EV_PROC_STEAL:
        steal_proc(writer, step);
        break;
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        state_goroutine(writer, step);
        break;
    case GOTRACE_EV_GO_SWITCH:
    case GOTRACE_EV_GO_SWITCH_DESTROY:
        switch_goroutine(writer, step);
        break;
    case GOTRACE_EV_GO_LABEL:
        label_goroutine(writer, step);
        break;
    case GOTRACE_EV_GO_CREATE_SYSCALL:
        begin_callback(writer, step);
        break;
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        end_callback(writer, step);
        break;
    case GOTRACE_EV_GC_ACTIVE:
    case GOTRACE_EV_GC_SWEEP_ACTIVE:
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
        state_range(writer, step);
        break;
    default:
        if (!put_alike(writer, step))
            gt_v1_warn(writer, step.event->type);
    }
}

/* Go's parser takes a goroutine that a sample names to exist, and then refuses its creation. */
void gt_v1_put_sample(gotrace_writer *writer, const gotrace_event *event)
{
    gt_v1_writer *v1 = writer->v1;
    const gt_v1_goroutine *known = gt_v1_find_goroutine(writer, event->goroutine);
    uint64_t goroutine = known ? known->id : event->goroutine == GOTRACE_NONE ? 0 : event->goroutine;
    if (goroutine && !gt_v1_has_had_goroutine(v1, goroutine)) {
        gt_v1_warn(writer, GT_V1_LOSS_SAMPLE_GOROUTINE);
        goroutine = 0;
    }
    const uint64_t time = GT_MAX(event->time, writer->time + 1);
    const uint64_t args[GOTRACE_MAX_ARGS] = {
        0, time, event->proc == GOTRACE_NONE ? GOTRACE_NONE : gt_v1_add_proc(writer, event->proc)->id,
        goroutine, stack_of(writer, event)};
    gt_v1_put_at(writer, &v1->samples, GT_V1_FORM(writer, CPU_SAMPLE), args, time, 0);
}
