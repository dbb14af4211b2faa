/* The fewest records that bring a goroutine or proc of the file into the state that the model has it in. Most
 * events find both as they need them, and do not come here. */
#include "writer/v1/state.h"

void gt_v1_start_proc(gotrace_writer *writer, gt_v1_proc *proc, uint64_t thread)
{
    gt_v1_writer *v1 = writer->v1;
    if (proc->started)
        return;
    if (!v1->first_started)
        v1->first_started = v1->host = proc;
    proc->started = true;
    GT_V1_PUT(writer, proc, PROC_START, 0, thread);
}

void gt_v1_block_in_syscall(gotrace_writer *writer, gt_v1_proc *proc)
{
    gt_v1_leave(writer, proc, GOTRACE_GOROUTINE_SYSCALL);
    GT_V1_PUT(writer, proc, GO_SYS_BLOCK, 0);
}

void gt_v1_vacate(gotrace_writer *writer, gt_v1_proc *proc)
{
    if (!proc->goroutine)
        return;
    const gt_goroutine *in_model = gt_model_live(&writer->model, proc->goroutine->node.id);
    if (in_model && in_model->status == GOTRACE_GOROUTINE_SYSCALL) {
        gt_v1_block_in_syscall(writer, proc);
        return;
    }
    gt_v1_leave(writer, proc, GOTRACE_GOROUTINE_RUNNABLE);
    GT_V1_PUT(writer, proc, GO_STOP, 0, 0);
}

static void take_proc_away(gotrace_writer *writer, gt_v1_proc *proc)
{
    const gt_v1_goroutine *goroutine = proc->goroutine;
    gt_v1_vacate(writer, proc);
    if (goroutine && goroutine->status == GOTRACE_GOROUTINE_RUNNABLE)
        gt_v1_warn(writer, GT_V1_LOSS_NO_PROC);
}

void gt_v1_stop_proc(gotrace_writer *writer, gt_v1_proc *proc)
{
    take_proc_away(writer, proc);
    if (proc->started)
        GT_V1_PUT(writer, proc, PROC_STOP, 0);
    proc->started = false;
}

void gt_v1_create_as(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine, unsigned status)
{
    const gt_v1_forms *forms = &writer->v1->forms;
    GT_V1_PUT_AS(writer, proc, status == GOTRACE_GOROUTINE_WAITING ? &forms->waiting : &forms->in_syscall, 0,
                 goroutine->id);
    goroutine->status = (uint8_t)status;
    goroutine->seq++;
}

/* In format 1.5 the record gives a place in the global sequence, not in the goroutine's. Its local form is of
 * no use: Go's parser lays that to the wrong goroutine, and refuses the trace. */
static void exit_syscall(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine)
{
    const gt_v1_exit exit = gt_v1_take_exit(writer, goroutine);
    const uint64_t seq = writer->format->global_sequence ? exit.seq : goroutine->seq;
    GT_V1_PUT(writer, proc, GO_SYSCALL_END_BLOCKED, 0, goroutine->id, seq, exit.time);
    goroutine->seq++;
    goroutine->status = GOTRACE_GOROUTINE_RUNNABLE;
}

static void create_again(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine)
{
    const gt_goroutine *in_model = gt_model_live(&writer->model, goroutine->node.id);
    const uint64_t entry = gt_v1_entry(writer, in_model ? gt_kept_stack(in_model) : NULL);
    const uint64_t stack = gt_v1_blank_stack(writer);
    gt_v1_renumber(writer, goroutine);
    goroutine->owes_ranges = true;
    GT_V1_PUT(writer, proc, GO_CREATE, 0, goroutine->id, entry, stack);
    gt_v1_create_as(writer, proc, goroutine, GOTRACE_GOROUTINE_WAITING);
}

void gt_v1_make_runnable(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine, uint64_t stack)
{
    if (goroutine->proc)
        take_proc_away(writer, goroutine->proc);
    if (goroutine->status == GT_V1_BLOCKED_FOR_GOOD)
        create_again(writer, proc, goroutine);
    if (goroutine->status == GOTRACE_GOROUTINE_WAITING)
        gt_v1_unblock(writer, proc, goroutine, stack);
    else if (goroutine->status != GOTRACE_GOROUTINE_RUNNABLE)
        exit_syscall(writer, proc, goroutine);
}

void gt_v1_run_on(gotrace_writer *writer, gt_v1_proc *proc, gt_v1_goroutine *goroutine, uint64_t thread)
{
    if (proc->goroutine == goroutine)
        return;
    gt_v1_start_proc(writer, proc, thread);
    take_proc_away(writer, proc);
    gt_v1_make_runnable(writer, proc, goroutine, 0);
    gt_v1_start(writer, proc, goroutine);
}

void gt_v1_follow_thread(gotrace_writer *writer, const gt_thread *thread)
{
    if (!thread->proc)
        return;
    gt_v1_proc *proc = gt_v1_proc_of(writer, thread->proc);
    const bool runs = thread->goroutine && thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING;
    gt_v1_goroutine *goroutine = runs ? gt_v1_find_goroutine(writer, thread->goroutine->node.id) : NULL;
    gt_v1_start_proc(writer, proc, thread->node.id);
    if (goroutine && !proc->goroutine && !goroutine->proc)
        gt_v1_run_on(writer, proc, goroutine, thread->node.id);
    gt_v1_restate(writer, proc);
}

gt_v1_proc *gt_v1_run_actor(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_goroutine *goroutine =
        step.proc && step.actor != GOTRACE_NONE ? gt_v1_find_goroutine(writer, step.actor) : NULL;
    if (!goroutine)
        return &writer->v1->no_proc;
    gt_v1_proc *proc = gt_v1_proc_of(writer, step.proc);
    gt_v1_run_on(writer, proc, goroutine, step.thread->node.id);
    return proc;
}
