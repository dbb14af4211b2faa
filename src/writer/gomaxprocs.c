/* GOMAXPROCS in a trace that holds only part of its stream. Go's viewer fails without a ProcsChange, and
 * only a thread with a proc and a goroutine can write one. */
#include "writer/state.h"

void gt_restate_procs_on(gotrace_writer *writer, gt_thread *thread)
{
    if (!writer->owes_procs || !thread->proc || !thread->goroutine)
        return;
    GT_PUT(writer, thread, PROCS_CHANGE, writer->procs, 0);
    writer->owes_procs = false;
}

void gt_restate_procs(gotrace_writer *writer)
{
    GT_EACH (gt_thread, thread, gt_model_threads(&writer->model))
        gt_restate_procs_on(writer, thread);
}

void gt_force_procs_change(gotrace_writer *writer)
{
    gt_restate_procs(writer);
    if (!writer->owes_procs)
        return;
    /* Nothing runs in this trace, so a goroutine has to, for an instant. No event follows in this file, and
     * the next one knows nothing of it, so the model is left out. */
    gt_model *model = &writer->model;
    uint64_t used = 0;
    uint64_t goroutine = gt_model_spare_id(model, &used);
    gt_thread *thread = gt_model_thread(model, goroutine);
    if (!thread)
        return;
    uint64_t proc = gt_model_spare_proc_id(model, 0);
    GT_EACH (const gt_proc, known, gt_model_procs(model))
        proc = known->status == GOTRACE_PROC_IDLE ? GT_MIN(proc, known->node.id) : proc;
    writer->time++;
    GT_PUT(writer, thread, PROC_STATUS, proc, GOTRACE_PROC_IDLE);
    GT_PUT(writer, thread, PROC_START, proc, 1);
    GT_PUT(writer, thread, GO_CREATE, goroutine, 0, 0);
    GT_PUT(writer, thread, GO_START, goroutine, 1);
    GT_PUT(writer, thread, PROCS_CHANGE, writer->procs, 0);
    GT_PUT(writer, thread, GO_DESTROY, 0);
    GT_PUT(writer, thread, PROC_STOP, 0);
}
