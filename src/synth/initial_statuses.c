/* A trace starts in the middle of things: in system calls, a collection, sweeps, assists and regions. */
#include "synth/simulation.h"

/* `emitter` is the thread that writes the status, and `owner` the one that it is on, if any. */
static void emit_goroutine_status(gt_sim *sim, uint64_t emitter, uint64_t owner, gt_sim_goroutine *goroutine,
                                  unsigned status)
{
    gt_rng *rng = sim->rng;
    goroutine->id = gt_sim_new_id(sim, GT_HUGE_GOROUTINE_IDS);
    size_t regions = 1 + gt_random_below(rng, 3);
    goroutine->inherited = gt_sim_strays(sim, GT_REGIONS_AT_START, 2) ? regions : 0;
    bool has_stack = gt_sim_format_has(sim, GOTRACE_EV_GO_STATUS_STACK) && gt_one_in(rng, 2);
    GT_SIM_EMIT(sim, emitter, has_stack ? GOTRACE_EV_GO_STATUS_STACK : GOTRACE_EV_GO_STATUS,
                GOTRACE_NUMBER(TARGET, goroutine->id), GOTRACE_NUMBER(STATUS, status),
                GOTRACE_NUMBER(THREAD, owner));
    if (gt_sim_strays(sim, GT_GC_AT_START, 3) &&
        (status != GOTRACE_GOROUTINE_SYSCALL || gt_sim_has(sim, GT_ASSISTS_IN_SYSCALLS)))
        GT_SIM_EMIT(sim, emitter, GOTRACE_EV_GC_MARK_ASSIST_ACTIVE, GOTRACE_NUMBER(TARGET, goroutine->id));
}

static void emit_proc_status(gt_sim *sim, uint64_t emitter, uint64_t proc, unsigned status)
{
    GT_SIM_EMIT(sim, emitter, GOTRACE_EV_PROC_STATUS, GOTRACE_NUMBER(PROC, proc),
                GOTRACE_NUMBER(STATUS, status));
    if (status == GOTRACE_PROC_RUNNING && gt_sim_strays(sim, GT_GC_AT_START, 3))
        GT_SIM_EMIT(sim, emitter, GOTRACE_EV_GC_SWEEP_ACTIVE, GOTRACE_NUMBER(PROC, proc));
}

static void emit_thread_statuses(gt_sim *sim, uint64_t thread, bool is_running)
{
    static const struct {
        uint8_t proc, goroutine;
    } states[] = {
        {GOTRACE_PROC_RUNNING, GOTRACE_GOROUTINE_RUNNING},
        {GOTRACE_PROC_RUNNING, GOTRACE_GOROUTINE_RUNNING},
        {GOTRACE_PROC_RUNNING, 0},
        {GOTRACE_PROC_SYSCALL, GOTRACE_GOROUTINE_SYSCALL},
        {0, GOTRACE_GOROUTINE_SYSCALL},
        {0, 0},
        {0, 0},
    };
    size_t choice = gt_random_below(sim->rng, GT_COUNT(states));
    if (is_running ||
        (states[choice].goroutine == GOTRACE_GOROUTINE_SYSCALL && !gt_sim_has(sim, GT_SYSCALLS_AT_START)))
        choice = 0;
    const uint64_t *proc = states[choice].proc ? gt_sim_find_proc(sim, 0) : NULL;
    gt_sim_goroutine *goroutine = states[choice].goroutine ? gt_sim_find_goroutine(sim, 0) : NULL;
    if ((states[choice].proc && !proc) || (states[choice].goroutine && !goroutine))
        return;
    if (proc)
        emit_proc_status(sim, thread, *proc, states[choice].proc);
    if (goroutine)
        emit_goroutine_status(sim, proc || gt_one_in(sim->rng, 2) ? thread : GOTRACE_NONE, thread, goroutine,
                              states[choice].goroutine);
}

static void state_gomaxprocs(gt_sim *sim)
{
    GT_SIM_EMIT(sim, sim->threads[0].id, GOTRACE_EV_PROCS_CHANGE, GOTRACE_NUMBER(PROCS, sim->proc_count));
}

void gt_sim_emit_initial_statuses(gt_sim *sim)
{
    gt_rng *rng = sim->rng;
    sim->opening = true;
    emit_thread_statuses(sim, sim->threads[0].id, true); /* This one has started the trace. */
    if (!gt_sim_has(sim, GT_NO_GOMAXPROCS))
        state_gomaxprocs(sim);
    for (size_t i = 1; i < sim->thread_count; i++)
        emit_thread_statuses(sim, sim->threads[i].id, false);
    if (gt_sim_has(sim, GT_GC_AT_START))
        GT_SIM_EMIT(sim, sim->threads[0].id, GOTRACE_EV_GC_ACTIVE);

    const uint64_t *proc = gt_sim_strays(sim, GT_ABANDONED_PROCS, 2) ? gt_sim_find_proc(sim, 0) : NULL;
    if (proc)
        emit_proc_status(sim, sim->threads[0].id, *proc, GOTRACE_PROC_ABANDONED);
    gt_sim_goroutine *goroutine;
    for (size_t left = gt_random_below(rng, 6); left && (goroutine = gt_sim_find_goroutine(sim, 0)); left--)
        emit_goroutine_status(sim, GOTRACE_NONE, GOTRACE_NONE, goroutine,
                              gt_one_in(rng, 2) ? GOTRACE_GOROUTINE_RUNNABLE : GOTRACE_GOROUTINE_WAITING);
    uint64_t task = gt_sim_new_id(sim, GT_HUGE_TASK_IDS);
    sim->tasks[0] = gt_sim_strays(sim, GT_UNKNOWN_TASKS, 2) ? task : 0;
    /* From 1.22 on, Go's reader takes the first of a v1 trace for the end of its prologue, and drops it. */
    if (sim->generator->format->format.family == 1 && !gt_sim_has(sim, GT_GOMAXPROCS_ONCE))
        state_gomaxprocs(sim);
    sim->opening = false;
}
