/* Statuses that let a generation be read without those before it.
 *
 * Procs, and the goroutines that threads hold, are stated at once. Any other goroutine is stated as the
 * runtime does it, before its first event or at the generation's end; that leaves the stream's own
 * status, which may have a stack, the chance to be the only one. */
#include "writer/state.h"

static void restate_proc(gotrace_writer *writer, gt_thread *author, gt_proc *proc)
{
    GT_PUT(writer, author, PROC_STATUS, proc->node.id, proc->status);
    if (proc->sweeping && !gt_model_is_stated(&writer->model, &proc->counter))
        GT_PUT(writer, author, GC_SWEEP_ACTIVE, proc->node.id);
    gt_model_note_stated(&writer->model, &proc->counter);
}

void gt_note_stated(gotrace_writer *writer, gt_thread *author, gt_goroutine *goroutine)
{
    gt_model_note_stated(&writer->model, &goroutine->counter);
    writer->unstated--;
    if (goroutine->assisting)
        GT_PUT(writer, author, GC_MARK_ASSIST_ACTIVE, goroutine->node.id);
}

static uint64_t intern_wait_stack(gotrace_writer *writer, const gt_goroutine *goroutine)
{
    const gotrace_stack *stack = gt_wait_stack(goroutine);
    return stack && gt_writes_type(writer, GOTRACE_EV_GO_STATUS_STACK) ? gt_intern_stack(writer, stack) : 0;
}

void gt_restate_goroutine(gotrace_writer *writer, gt_thread *author, gt_goroutine *goroutine)
{
    uint64_t holder = author->goroutine == goroutine ? author->node.id : GOTRACE_NONE;
    uint64_t stack = intern_wait_stack(writer, goroutine);
    if (stack)
        GT_PUT(writer, author, GO_STATUS_STACK, goroutine->node.id, holder, goroutine->status, stack);
    else
        GT_PUT(writer, author, GO_STATUS, goroutine->node.id, holder, goroutine->status);
    if (!gt_model_is_stated(&writer->model, &goroutine->counter))
        gt_note_stated(writer, author, goroutine);
}

void gt_restate_running(gotrace_writer *writer, gt_thread *thread)
{
    if (!thread->proc || !thread->goroutine)
        return;
    if (writer->owes_gc_active)
        GT_PUT(writer, thread, GC_ACTIVE, gt_model_count_gc_active(&writer->model));
    writer->owes_gc_active = false;
    for (gt_range *pause = thread->goroutine->pauses; pause; pause = pause->outer)
        if (pause->key & GT_UNWRITTEN_PAUSE) {
            pause->key = gt_define_text(writer, gt_range_name(pause), 0);
            GT_PUT(writer, thread, STW_BEGIN, pause->key, 0);
        }
}

/* Go's reader looks a pause's reason up in the generation where it ends, so the id has to live on. */
static void carry_pauses(gotrace_writer *writer)
{
    GT_EACH (gt_goroutine, goroutine, gt_model_goroutines(&writer->model))
        for (gt_range *pause = goroutine->pauses; pause; pause = pause->outer) {
            if (gt_model_is_opening(&writer->model))
                pause->key = GT_UNWRITTEN_PAUSE | writer->pause_keys++;
            else if (!(pause->key & GT_UNWRITTEN_PAUSE))
                gt_define_text(writer, gt_range_name(pause), pause->key);
        }
}

/* A status binds only what is running or in a system call. A thread can hold anything else only in a
 * stream where two held the same; that carries over between generations, but not into a new trace. */
static void restate_thread(gotrace_writer *writer, gt_thread *thread)
{
    bool opening = gt_model_is_opening(&writer->model);
    unsigned status = thread->proc ? thread->proc->status : 0;
    if (status == GOTRACE_PROC_RUNNING || status == GOTRACE_PROC_SYSCALL)
        restate_proc(writer, thread, thread->proc);
    else if (opening)
        gt_hold_proc(thread, NULL);
    status = thread->goroutine ? thread->goroutine->status : 0;
    if (status == GOTRACE_GOROUTINE_RUNNING || status == GOTRACE_GOROUTINE_SYSCALL)
        gt_restate_goroutine(writer, thread, thread->goroutine);
    else if (opening)
        gt_hold_goroutine(&writer->model, thread, NULL);
    gt_restate_running(writer, thread);
}

void gt_restate_threads(gotrace_writer *writer)
{
    gt_model *model = &writer->model;
    bool opening = gt_model_is_opening(model);
    writer->unstated = gt_model_goroutines(model)->count;
    writer->owes_gc_active = gt_model_gc(model) == GT_GC_RUNNING && !opening;
    if (opening && gt_model_gc(model) == GT_GC_RUNNING)
        GT_PUT(writer, gt_model_no_thread(model), GC_ACTIVE, gt_model_count_gc_active(model));
    if ((writer->owes_pauses = gt_model_has_pauses(model)))
        carry_pauses(writer);
    /* So that the trace's size counts them before they are stated. */
    GT_EACH (const gt_goroutine, goroutine, gt_model_goroutines(model))
        intern_wait_stack(writer, goroutine);
    GT_EACH (gt_thread, thread, gt_model_threads(model))
        restate_thread(writer, thread);
    GT_EACH (gt_proc, proc, gt_model_procs(model))
        if (!gt_model_is_stated(&writer->model, &proc->counter))
            restate_proc(writer, gt_model_no_thread(model), proc);
}

void gt_restate_the_rest(gotrace_writer *writer)
{
    gt_model *model = &writer->model;
    GT_EACH (gt_goroutine, goroutine, gt_model_goroutines(model)) {
        if (!writer->unstated)
            break;
        if (gt_model_is_stated(&writer->model, &goroutine->counter) || goroutine->status == GT_GOROUTINE_GONE)
            continue;
        /* No status can say that a goroutine is in a system call on no thread. */
        if (goroutine->status != GOTRACE_GOROUTINE_SYSCALL)
            gt_restate_goroutine(writer, gt_model_no_thread(model), goroutine);
        else if (gt_model_is_opening(model))
            gt_goroutine_end(model, goroutine);
    }
    writer->unstated = 0;
}

static bool repeats_proc_status(const gotrace_writer *writer, const gt_thread *thread,
                                const gotrace_event *event)
{
    const gt_proc *proc = gt_model_find_proc(&writer->model, event->args[GT_ARG_SUBJECT]);
    uint64_t status = event->args[GT_ARG_PROC_STATUS];
    if (!proc || status == GOTRACE_PROC_IDLE)
        return proc && proc->status == status;
    if (status == GOTRACE_PROC_ABANDONED)
        return proc->status == status || (proc->status == GOTRACE_PROC_SYSCALL && proc->holders);
    return proc->status == status && thread->proc == proc;
}

static bool repeats_goroutine_status(const gotrace_writer *writer, const gt_thread *thread,
                                     const gotrace_event *event)
{
    const gt_goroutine *goroutine = gt_model_live(&writer->model, event->args[GT_ARG_SUBJECT]);
    bool adds_stack = event->type == GOTRACE_EV_GO_STATUS_STACK && gt_writes_type(writer, event->type) &&
                      event->resolved && event->resolved->stacks[0].count;
    if (!goroutine || goroutine->status != event->args[GT_ARG_GOROUTINE_STATUS] ||
        (adds_stack && !gt_wait_stack(goroutine)) || !gt_model_is_stated(&writer->model, &goroutine->counter))
        return false;
    if (goroutine->status == GOTRACE_GOROUTINE_SYSCALL)
        thread = gt_map_find(gt_model_threads(&writer->model), event->args[GT_ARG_STATUS_THREAD]);
    else if (goroutine->status != GOTRACE_GOROUTINE_RUNNING)
        return true;
    return thread && thread->goroutine == goroutine;
}

bool gt_is_redundant(const gotrace_writer *writer, const gt_thread *thread, const gotrace_event *event)
{
    const gt_proc *proc;
    const gt_goroutine *goroutine;
    switch (event->type) {
    case GOTRACE_EV_PROC_STATUS:
        return repeats_proc_status(writer, thread, event);
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        return repeats_goroutine_status(writer, thread, event);
    case GOTRACE_EV_GC_ACTIVE:
        return gt_model_gc(&writer->model) == GT_GC_RUNNING;
    case GOTRACE_EV_GC_SWEEP_ACTIVE:
        proc = gt_model_find_proc(&writer->model, event->args[GT_ARG_SUBJECT]);
        return proc && proc->sweeping;
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
        goroutine = gt_model_live(&writer->model, event->args[GT_ARG_SUBJECT]);
        return goroutine && goroutine->assisting;
    default:
        return false;
    }
}
