/* The actions of the garbage collector, and the other pauses. */
#include "synth/simulation.h"

/* Enough for the end of a sweep, of a run and of a proc on every thread, and for the pause itself. */
#define MOST_PAUSE_EVENTS (3 * GT_SIM_THREADS + 5)

static void end_sweep(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t pages = gt_random_below(sim->rng, 64);
    uint64_t freed = gt_random_up_to(sim->rng, pages);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(SWEPT, pages << 13),
                GOTRACE_NUMBER(RECLAIMED, freed << 13));
}

static void give_up_proc(gt_sim *sim, uint64_t thread)
{
    const gt_thread *held = gt_sim_held(sim, thread);
    if (!held->proc)
        return;
    if (held->proc->sweeping)
        end_sweep(sim, thread, GOTRACE_EV_GC_SWEEP_END);
    if (held->goroutine && held->goroutine->status == GOTRACE_GOROUTINE_RUNNING)
        gt_sim_emit_text(sim, thread, GOTRACE_EV_GO_STOP, "preempted");
    else if (held->goroutine && held->proc->status == GOTRACE_PROC_RUNNING)
        GT_SIM_EMIT(sim, thread, GOTRACE_EV_GO_SYSCALL_END_BLOCKED);
    GT_SIM_EMIT(sim, thread, GOTRACE_EV_PROC_STOP);
}

/* A whole pause, as a runtime makes one. `type` is the event that it is for. */
static void stop_the_world(gt_sim *sim, uint64_t thread, gotrace_type type, const char *reason)
{
    if (sim->generator->events_left < MOST_PAUSE_EVENTS || !gt_one_in(sim->rng, 2))
        return;
    if (type == GOTRACE_EV_GC_BEGIN)
        GT_SIM_EMIT(sim, thread, type);
    gt_sim_emit_text(sim, thread, GOTRACE_EV_STW_BEGIN, reason);
    for (size_t i = 0; i < sim->thread_count; i++)
        if (sim->threads[i].id != thread)
            give_up_proc(sim, sim->threads[i].id);
    if (gt_sim_strays(sim, GT_PAUSES_ACROSS_GENERATIONS, 4))
        gt_sim_end_generation(sim);
    if (type == GOTRACE_EV_GC_END)
        GT_SIM_EMIT(sim, thread, type);
    GT_SIM_EMIT(sim, thread, GOTRACE_EV_PROCS_CHANGE, GOTRACE_NUMBER(PROCS, sim->proc_count));
    GT_SIM_EMIT(sim, thread, GOTRACE_EV_STW_END);
}

static void begin_or_end_cycle(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    if (gt_sim_has(sim, GT_BUSY_PAUSES))
        GT_SIM_EMIT(sim, thread, type);
    else
        stop_the_world(sim, thread, type,
                       type == GOTRACE_EV_GC_BEGIN ? "GC sweep termination" : "GC mark termination");
}

static void begin_pause(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    static const char *const any[] = {"GC sweep termination", "GC mark termination", "GOMAXPROCS", "unknown"};
    static const char *const outside_gc[] = {"read mem stats", "goroutine profile", "write heap dump"};
    if (gt_sim_has(sim, GT_BUSY_PAUSES))
        gt_sim_emit_text(sim, thread, type, GT_PICK(sim->rng, any));
    else
        stop_the_world(sim, thread, type, GT_PICK(sim->rng, outside_gc));
}

static void change_procs(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t procs = gt_random_length(sim->rng, gt_one_in(sim->rng, 4) ? 1024 : sim->proc_count);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(PROCS, procs));
}

static void measure_heap(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    sim->heap = (sim->heap + (gt_random_below(sim->rng, 256) << 13)) % (UINT64_C(1) << 27);
    uint64_t usual = type == GOTRACE_EV_HEAP_GOAL ? 2 * sim->heap : sim->heap;
    uint64_t odd = gt_random_boundary(sim->rng);
    uint64_t bytes = gt_sim_strays(sim, GT_HUGE_NUMBERS, 16) ? odd : usual;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(BYTES, bytes));
}

static void label(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    static const char *const labels[] = {"GC (dedicated)", "GC (fractional)", "GC (idle)"};
    const char *usual = GT_PICK(sim->rng, labels);
    gt_sim_place(sim, thread)->is_worker = true;
    gt_sim_emit_text(sim, thread, type, gt_sim_strays(sim, GT_EMPTY_TEXTS, 8) ? "" : usual);
}

void gt_sim_offer_work(gt_sim *sim, uint64_t thread)
{
    const gt_goroutine *started = gt_sim_held(sim, thread)->goroutine;
    if (started && !started->assisting && gt_model_gc(sim->model) == GT_GC_RUNNING &&
        (gt_sim_place(sim, thread) - sim->goroutines) % 3 == 1)
        label(sim, thread, GOTRACE_EV_GO_LABEL);
}

/* clang-format off */
const gt_action gt_collector_actions[] = {
    {begin_or_end_cycle, GOTRACE_EV_GC_BEGIN,             GT_WHEN_RUNNING,      2,  GT_USUAL},
    {begin_or_end_cycle, GOTRACE_EV_GC_END,               GT_WHEN_RUNNING,      2,  GT_USUAL},
    {begin_pause,        GOTRACE_EV_STW_BEGIN,            GT_WHEN_RUNNING,      1,  GT_USUAL},
    {gt_sim_emit_bare,   GOTRACE_EV_STW_END,              GT_WHEN_RUNNING,      30, GT_REQUIRED},
    {gt_sim_emit_bare,   GOTRACE_EV_GC_SWEEP_BEGIN,       GT_WHEN_PROC_RUNNING, 2,  GT_USUAL},
    {end_sweep,          GOTRACE_EV_GC_SWEEP_END,         GT_WHEN_PROC_RUNNING, 12, GT_REQUIRED},
    {gt_sim_emit_bare,   GOTRACE_EV_GC_MARK_ASSIST_BEGIN, GT_WHEN_RUNNING,      3,  GT_USUAL},
    {gt_sim_emit_bare,   GOTRACE_EV_GC_MARK_ASSIST_END,   GT_WHEN_RUNNING,      8,  GT_USUAL},
    {measure_heap,       GOTRACE_EV_HEAP_ALLOC,           GT_WHEN_PROC_RUNNING, 5,  GT_USUAL},
    {measure_heap,       GOTRACE_EV_HEAP_GOAL,            GT_WHEN_PROC_RUNNING, 1,  GT_USUAL},
    {change_procs,       GOTRACE_EV_PROCS_CHANGE,         GT_WHEN_RUNNING,      1,  GT_LOW_GOMAXPROCS},
    {label,              GOTRACE_EV_GO_LABEL,             GT_WHEN_RUNNING,      1,  GT_STRAY_LABELS},
    {0},
};
/* clang-format on */
