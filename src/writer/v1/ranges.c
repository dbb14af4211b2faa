/* GC cycles, sweeps, assists and pauses. v1 cannot say that one is already open, so such a one is begun as
 * soon as its goroutine or proc runs. */
#include "writer/v1/state.h"

void gt_v1_put_gomaxprocs(gotrace_writer *writer, gt_v1_proc *proc, uint64_t procs, uint64_t stack)
{
    GT_V1_PUT(writer, proc, PROCS_CHANGE, 0, procs, stack);
    if (!writer->v1->gomaxprocs_time)
        writer->v1->gomaxprocs_time = writer->time;
}

uint64_t gt_v1_gomaxprocs(const gotrace_writer *writer)
{
    const uint64_t seen = GT_MAX(writer->v1->proc_id_limit, gt_model_procs(&writer->model)->count);
    return writer->procs ? writer->procs : GT_MAX(seen, 1);
}

/* Go's viewer looks a proc up by its id at any work for the collector, and has none before this record. */
void gt_v1_state_gomaxprocs(gotrace_writer *writer, gt_v1_proc *proc)
{
    if (GT_UNLIKELY(!writer->v1->gomaxprocs_time))
        gt_v1_put_gomaxprocs(writer, proc->goroutine ? proc : gt_v1_any_running(writer),
                             gt_v1_gomaxprocs(writer), 0);
}

gt_v1_proc *gt_v1_any_running(gotrace_writer *writer)
{
    GT_EACH (gt_v1_proc, proc, &writer->v1->procs)
        if (proc->goroutine)
            return proc;
    return &writer->v1->no_proc;
}

void gt_v1_begin_gc(gotrace_writer *writer, gt_v1_proc *proc, uint64_t stack)
{
    gt_v1_writer *v1 = writer->v1;
    if (v1->in_gc)
        return;
    GT_V1_PUT(writer, proc, GC_BEGIN, 0, v1->gc_cycles, stack);
    v1->gc_cycles++;
    v1->in_gc = true;
}

void gt_v1_end_gc(gotrace_writer *writer, gt_v1_proc *proc)
{
    if (writer->v1->in_gc)
        GT_V1_PUT(writer, proc, GC_END, 0);
    writer->v1->in_gc = false;
}

void gt_v1_begin_sweep(gotrace_writer *writer, gt_v1_proc *proc, uint64_t stack)
{
    if (proc->sweeping)
        return;
    gt_v1_state_gomaxprocs(writer, proc);
    GT_V1_PUT(writer, proc, GC_SWEEP_BEGIN, 0, stack);
    proc->sweeping = true;
}

void gt_v1_end_sweep(gotrace_writer *writer, gt_v1_proc *proc, uint64_t swept, uint64_t reclaimed)
{
    if (!proc->sweeping)
        return;
    if ((swept || reclaimed) && !GT_V1_FORM(writer, GC_SWEEP_END)->is_as_in_last)
        gt_v1_warn(writer, GT_V1_LOSS_SWEEP_COUNTS);
    GT_V1_PUT(writer, proc, GC_SWEEP_END, 0, swept, reclaimed);
    proc->sweeping = false;
}

void gt_v1_begin_assist(gotrace_writer *writer, gt_v1_proc *proc, uint64_t stack)
{
    if (proc->goroutine->assisting)
        return;
    gt_v1_state_gomaxprocs(writer, proc);
    GT_V1_PUT(writer, proc, GC_MARK_ASSIST_BEGIN, 0, stack);
    proc->goroutine->assisting = true;
}

bool gt_v1_begin_pause(gotrace_writer *writer, gt_v1_proc *proc, const gt_range *pause)
{
    gt_v1_writer *v1 = writer->v1;
    const gt_v1_form *form = GT_V1_FORM(writer, STW_BEGIN);
    const gotrace_text reason = gt_range_name(pause);
    const gotrace_text unknown = {GT_V1_UNKNOWN_REASON, sizeof GT_V1_UNKNOWN_REASON - 1};
    uint64_t args[GOTRACE_MAX_ARGS] = {0};
    const bool has_reason = gt_row_imply_text(form->row, reason, args);
    if (v1->in_pause || !(has_reason || gt_row_imply_text(form->row, unknown, args))) {
        gt_v1_warn_of(writer, GT_V1_LOSS_PAUSE, reason);
        return false;
    }
    if (!has_reason)
        gt_v1_warn_of(writer, GT_V1_LOSS_PAUSE_REASON, reason);
    GT_V1_PUT_AS(writer, proc, form, 0, args[GT_ARG_PAUSE_KIND]);
    v1->in_pause = proc->goroutine;
    v1->pause_key = pause->key;
    return true;
}

void gt_v1_end_pause(gotrace_writer *writer, gt_v1_proc *proc)
{
    GT_V1_PUT(writer, proc, STW_END, 0);
    writer->v1->in_pause = NULL;
}

static void restate_goroutine(gotrace_writer *writer, gt_v1_proc *proc)
{
    gt_v1_goroutine *goroutine = proc->goroutine;
    const gt_goroutine *in_model = gt_model_live(&writer->model, goroutine->node.id);
    goroutine->owes_ranges = false;
    if (in_model && in_model->assisting && !goroutine->assisting &&
        GT_V1_FORM(writer, GC_MARK_ASSIST_BEGIN)->row) {
        gt_v1_warn(writer, GT_V1_LOSS_OPEN_AT_START);
        gt_v1_begin_assist(writer, proc, 0);
    }
    if (in_model && in_model->pauses && !writer->v1->in_pause &&
        gt_v1_begin_pause(writer, proc, in_model->pauses))
        gt_v1_warn(writer, GT_V1_LOSS_OPEN_AT_START);
}

void gt_v1_restate(gotrace_writer *writer, gt_v1_proc *proc)
{
    gt_v1_writer *v1 = writer->v1;
    if (v1->owes && (proc->goroutine || proc == &v1->no_proc)) {
        v1->owes = false;
        if (writer->procs)
            gt_v1_state_gomaxprocs(writer, proc);
        if (gt_model_gc(&writer->model) == GT_GC_RUNNING && !v1->in_gc) {
            gt_v1_warn(writer, GT_V1_LOSS_OPEN_AT_START);
            gt_v1_begin_gc(writer, proc, 0);
        }
    }
    if (proc->started && proc->in_model && proc->in_model->sweeping && !proc->sweeping) {
        gt_v1_warn(writer, GT_V1_LOSS_OPEN_AT_START);
        gt_v1_begin_sweep(writer, proc, 0);
    }
    if (proc->goroutine && proc->goroutine->owes_ranges)
        restate_goroutine(writer, proc);
}
