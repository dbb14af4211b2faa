/* A trace starts in the middle of things: in system calls, a collection, sweeps, assists and regions. */
#include "synth/world.h"

/* `witness` is the thread that states it, and `holder` the one that it is on, if any. */
static void state_goroutine(gt_world *world, const gt_world_thread *witness, gt_world_thread *holder,
                            gt_world_goroutine *goroutine, unsigned status)
{
    gt_dice *dice = world->dice;
    *goroutine = (gt_world_goroutine){.id = gt_world_new_id(world), .status = status};
    goroutine->inherited = gt_one_in(dice, 4) ? 1 + gt_roll(dice, 3) : 0;
    bool has_stack = gt_world_has(world, GOTRACE_EV_GO_STATUS_STACK) && gt_one_in(dice, 2);
    GT_WORLD_EMIT(world, witness, has_stack ? GOTRACE_EV_GO_STATUS_STACK : GOTRACE_EV_GO_STATUS,
                  GOTRACE_NUMBER(TARGET, goroutine->id), GOTRACE_NUMBER(STATUS, status),
                  GOTRACE_NUMBER(THREAD, holder ? holder->id : GOTRACE_NONE));
    if (holder)
        holder->goroutine = goroutine;
    goroutine->assisting = world->collecting && gt_one_in(dice, 3);
    if (goroutine->assisting)
        GT_WORLD_EMIT(world, witness, GOTRACE_EV_GC_MARK_ASSIST_ACTIVE,
                      GOTRACE_NUMBER(TARGET, goroutine->id));
}

static void state_proc(gt_world *world, const gt_world_thread *witness, gt_world_proc *proc, unsigned status)
{
    proc->status = status;
    GT_WORLD_EMIT(world, witness, GOTRACE_EV_PROC_STATUS, GOTRACE_NUMBER(PROC, proc->id),
                  GOTRACE_NUMBER(STATUS, status));
    proc->sweeping = status == GOTRACE_PROC_RUNNING && gt_one_in(world->dice, 5);
    if (proc->sweeping)
        GT_WORLD_EMIT(world, witness, GOTRACE_EV_GC_SWEEP_ACTIVE, GOTRACE_NUMBER(PROC, proc->id));
}

static void open_thread(gt_world *world, gt_world_thread *thread)
{
    static const struct {
        uint8_t proc, goroutine;
    } holdings[] = {
        {GOTRACE_PROC_RUNNING, GOTRACE_GOROUTINE_RUNNING},
        {GOTRACE_PROC_RUNNING, GOTRACE_GOROUTINE_RUNNING},
        {GOTRACE_PROC_RUNNING, 0},
        {GOTRACE_PROC_SYSCALL, GOTRACE_GOROUTINE_SYSCALL},
        {0, GOTRACE_GOROUTINE_SYSCALL},
        {0, 0},
        {0, 0},
    };
    size_t choice = gt_roll(world->dice, GT_COUNT(holdings));
    gt_world_proc *proc = holdings[choice].proc ? gt_world_find_proc(world, 0) : NULL;
    gt_world_goroutine *goroutine = holdings[choice].goroutine ? gt_world_find_goroutine(world, 0) : NULL;
    if ((holdings[choice].proc && !proc) || (holdings[choice].goroutine && !goroutine))
        return;
    if (proc)
        state_proc(world, thread, proc, holdings[choice].proc);
    thread->proc = proc;
    if (goroutine)
        state_goroutine(world, proc || gt_one_in(world->dice, 2) ? thread : &world->no_thread, thread,
                        goroutine, holdings[choice].goroutine);
}

void gt_world_open(gt_world *world)
{
    gt_dice *dice = world->dice;
    world->opening = true;
    world->collecting = gt_one_in(dice, 4);
    for (size_t i = 0; i < world->thread_count; i++)
        open_thread(world, &world->threads[i]);
    if (world->collecting)
        GT_WORLD_EMIT(world, world->threads, GOTRACE_EV_GC_ACTIVE);

    gt_world_proc *proc = gt_one_in(dice, 4) ? gt_world_find_proc(world, 0) : NULL;
    if (proc)
        state_proc(world, world->threads, proc, GOTRACE_PROC_ABANDONED);
    gt_world_goroutine *goroutine;
    for (size_t left = gt_roll(dice, 6); left && (goroutine = gt_world_find_goroutine(world, 0)); left--)
        state_goroutine(world, &world->no_thread, NULL, goroutine,
                        gt_one_in(dice, 2) ? GOTRACE_GOROUTINE_RUNNABLE : GOTRACE_GOROUTINE_WAITING);
    if (gt_one_in(dice, 3))
        world->tasks[0] = gt_world_new_id(world);
    world->opening = false;
}
