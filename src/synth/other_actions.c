/* The actions that leave the scheduler as it is: the collector's, annotations, samples and generations. */
#include "synth/simulation.h"

static void toggle_gc(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    if (sim->in_gc == (type == GOTRACE_EV_GC_BEGIN))
        return;
    sim->in_gc = !sim->in_gc;
    GT_SIM_EMIT(sim, thread, type);
}

static void begin_pause(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    static const char *const reasons[] = {"GC sweep termination", "GC mark termination", "read mem stats",
                                          "GOMAXPROCS", "unknown"};
    if (sim->stw_goroutine)
        return;
    sim->stw_goroutine = thread->goroutine;
    const char *reason = GT_PICK(sim->rng, reasons);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_TEXT(REASON, reason));
}

static void end_pause(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    if (sim->stw_goroutine != thread->goroutine)
        return;
    sim->stw_goroutine = NULL;
    GT_SIM_EMIT(sim, thread, type);
}

static void begin_sweep(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    if (!thread->proc->sweeping)
        GT_SIM_EMIT(sim, thread, type);
    thread->proc->sweeping = true;
}

static void end_sweep(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    if (!thread->proc->sweeping)
        return;
    thread->proc->sweeping = false;
    uint64_t pages = gt_random_below(sim->rng, 64);
    uint64_t freed = gt_random_up_to(sim->rng, pages);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(SWEPT, pages << 13),
                GOTRACE_NUMBER(RECLAIMED, freed << 13));
}

static void toggle_assist(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    bool begins = type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN;
    if (thread->goroutine->assisting == begins || (begins && !sim->in_gc))
        return;
    thread->goroutine->assisting = begins;
    GT_SIM_EMIT(sim, thread, type);
}

static void measure_heap(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    sim->heap = (sim->heap + (gt_random_below(sim->rng, 256) << 13)) % (UINT64_C(1) << 27);
    uint64_t usual = type == GOTRACE_EV_HEAP_GOAL ? 2 * sim->heap : sim->heap;
    uint64_t bytes = gt_one_in(sim->rng, 32) ? gt_random_boundary(sim->rng) : usual;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(BYTES, bytes));
}

static void change_procs(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    uint64_t procs = gt_one_in(sim->rng, 4) ? gt_random_length(sim->rng, 1024) : sim->proc_count;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(PROCS, procs));
}

static void label(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    static const char *const labels[] = {"GC (dedicated)", "GC (fractional)", "GC (idle)", ""};
    const char *text = GT_PICK(sim->rng, labels);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_TEXT(LABEL, text));
}

/* An open task or the background, or now and then a task that the trace never shows. */
static uint64_t some_task(gt_sim *sim)
{
    return gt_one_in(sim->rng, 32) ? gt_sim_new_id(sim) : GT_PICK(sim->rng, sim->tasks);
}

static void begin_task(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    uint64_t *task = &GT_PICK(sim->rng, sim->tasks);
    if (*task)
        return;
    uint64_t parent = some_task(sim);
    gotrace_text name = gt_sim_text(sim);
    *task = gt_sim_new_id(sim);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TASK, *task), GOTRACE_NUMBER(PARENT, parent),
                GOTRACE_BYTES(NAME, name.data, name.size));
}

/* Its regions and children may well be open still. */
static void end_task(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    uint64_t *task = &GT_PICK(sim->rng, sim->tasks);
    if (*task)
        GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TASK, *task));
    *task = 0;
}

static gt_sim_region make_region(gt_sim *sim)
{
    gt_sim_region region = {.task = some_task(sim)};
    region.name = gt_sim_text(sim);
    return region;
}

static void toggle_region(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    gt_sim_goroutine *goroutine = thread->goroutine;
    gt_sim_region region;
    if (type == GOTRACE_EV_USER_REGION_BEGIN && goroutine->depth < GT_SIM_DEPTH) {
        region = make_region(sim);
        goroutine->regions[goroutine->depth++] = region;
    } else if (type == GOTRACE_EV_USER_REGION_END && goroutine->depth) {
        region = goroutine->regions[--goroutine->depth];
    } else if (type == GOTRACE_EV_USER_REGION_END && goroutine->inherited) {
        region = make_region(sim);
        goroutine->inherited--;
    } else {
        return;
    }
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TASK, region.task),
                GOTRACE_BYTES(NAME, region.name.data, region.name.size));
}

static void write_log(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    uint64_t task = some_task(sim);
    gotrace_text key = gt_sim_text(sim);
    gotrace_text value = gt_sim_text(sim);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TASK, task), GOTRACE_BYTES(KEY, key.data, key.size),
                GOTRACE_BYTES(VALUE, value.data, value.size));
}

static void sample(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    GT_SIM_EMIT(sim, thread, type);
}

/* The writer ends generations in every format, though only the latest has a record for it. */
static void end_generation(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    (void)thread, (void)type;
    if (gt_one_in(sim->rng, 4))
        gt_sim_end_generation(sim);
}

/* clang-format off */
const gt_action gt_other_actions[] = {
    {toggle_gc,      GOTRACE_EV_GC_BEGIN,             GT_WHEN_RUNNING,      2,  false},
    {toggle_gc,      GOTRACE_EV_GC_END,               GT_WHEN_RUNNING,      2,  false},
    {begin_pause,    GOTRACE_EV_STW_BEGIN,            GT_WHEN_RUNNING,      1,  false},
    {end_pause,      GOTRACE_EV_STW_END,              GT_WHEN_RUNNING,      30, true},
    {begin_sweep,    GOTRACE_EV_GC_SWEEP_BEGIN,       GT_WHEN_PROC_RUNNING, 2,  false},
    {end_sweep,      GOTRACE_EV_GC_SWEEP_END,         GT_WHEN_PROC_RUNNING, 12, true},
    {toggle_assist,  GOTRACE_EV_GC_MARK_ASSIST_BEGIN, GT_WHEN_RUNNING,      3,  false},
    {toggle_assist,  GOTRACE_EV_GC_MARK_ASSIST_END,   GT_WHEN_RUNNING,      8,  false},
    {measure_heap,   GOTRACE_EV_HEAP_ALLOC,           GT_WHEN_PROC_RUNNING, 5,  false},
    {measure_heap,   GOTRACE_EV_HEAP_GOAL,            GT_WHEN_PROC_RUNNING, 1,  false},
    {change_procs,   GOTRACE_EV_PROCS_CHANGE,         GT_WHEN_RUNNING,      1,  false},
    {label,          GOTRACE_EV_GO_LABEL,             GT_WHEN_RUNNING,      1,  false},
    {begin_task,     GOTRACE_EV_USER_TASK_BEGIN,      GT_WHEN_RUNNING,      5,  false},
    {end_task,       GOTRACE_EV_USER_TASK_END,        GT_WHEN_RUNNING,      4,  false},
    {toggle_region,  GOTRACE_EV_USER_REGION_BEGIN,    GT_WHEN_RUNNING,      6,  false},
    {toggle_region,  GOTRACE_EV_USER_REGION_END,      GT_WHEN_RUNNING,      8,  false},
    {write_log,      GOTRACE_EV_USER_LOG,             GT_WHEN_RUNNING,      3,  false},
    {sample,         GOTRACE_EV_CPU_SAMPLE,           GT_WHEN_ANY,          1,  false},
    {end_generation, GOTRACE_EV_EVENT_BATCH,          GT_WHEN_PROC_RUNNING, 1,  false},
    {0},
};
/* clang-format on */
