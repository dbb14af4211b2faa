/* The actions that leave the scheduler as it is: the collector's, annotations, samples and generations. */
#include "synth/simulation.h"

#include <string.h>

static void begin_pause(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    static const char *const reasons[] = {"GC sweep termination", "GC mark termination", "read mem stats",
                                          "GOMAXPROCS", "unknown"};
    const char *reason = GT_PICK(sim->rng, reasons);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_TEXT(REASON, reason));
}

static void end_sweep(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t pages = gt_random_below(sim->rng, 64);
    uint64_t freed = gt_random_up_to(sim->rng, pages);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(SWEPT, pages << 13),
                GOTRACE_NUMBER(RECLAIMED, freed << 13));
}

static void measure_heap(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    sim->heap = (sim->heap + (gt_random_below(sim->rng, 256) << 13)) % (UINT64_C(1) << 27);
    uint64_t usual = type == GOTRACE_EV_HEAP_GOAL ? 2 * sim->heap : sim->heap;
    uint64_t bytes = gt_one_in(sim->rng, 32) ? gt_random_boundary(sim->rng) : usual;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(BYTES, bytes));
}

static void change_procs(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t procs = gt_one_in(sim->rng, 4) ? gt_random_length(sim->rng, 1024) : sim->proc_count;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(PROCS, procs));
}

static void label(gt_sim *sim, uint64_t thread, gotrace_type type)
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

static void begin_task(gt_sim *sim, uint64_t thread, gotrace_type type)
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
static void end_task(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t *task = &GT_PICK(sim->rng, sim->tasks);
    if (*task)
        GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TASK, *task));
    *task = 0;
}

static void emit_new_region(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t task = some_task(sim);
    gotrace_text name = gt_sim_text(sim);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TASK, task), GOTRACE_BYTES(NAME, name.data, name.size));
}

static void begin_region(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t task;
    gotrace_text name;
    if (!gt_region_at(gt_sim_held(sim, thread)->goroutine->regions, GT_SIM_DEPTH - 1, &task, &name))
        emit_new_region(sim, thread, type);
}

static void end_region(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    const gt_goroutine *goroutine = gt_sim_held(sim, thread)->goroutine;
    const gt_range *region = goroutine->regions;
    gt_sim_goroutine *place = sim->goroutines;
    while (place->id != goroutine->node.id)
        place++;
    if (region) {
        char name[GT_V2_MAX_TEXT]; /* The model's goes with the region. */
        memcpy(name, region->name, region->name_size);
        GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TASK, region->key),
                    GOTRACE_BYTES(NAME, name, region->name_size));
    } else if (place->inherited) {
        place->inherited--;
        emit_new_region(sim, thread, type);
    }
}

static void write_log(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t task = some_task(sim);
    gotrace_text key = gt_sim_text(sim);
    gotrace_text value = gt_sim_text(sim);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TASK, task), GOTRACE_BYTES(KEY, key.data, key.size),
                GOTRACE_BYTES(VALUE, value.data, value.size));
}

/* The writer ends generations in every format, though only the latest has a record for it. */
static void end_generation(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    (void)thread, (void)type;
    if (gt_one_in(sim->rng, 4))
        gt_sim_end_generation(sim);
}

/* clang-format off */
const gt_action gt_other_actions[] = {
    {gt_sim_emit_bare, GOTRACE_EV_GC_BEGIN,             GT_WHEN_RUNNING,      2,  false},
    {gt_sim_emit_bare, GOTRACE_EV_GC_END,               GT_WHEN_RUNNING,      2,  false},
    {begin_pause,      GOTRACE_EV_STW_BEGIN,            GT_WHEN_RUNNING,      1,  false},
    {gt_sim_emit_bare, GOTRACE_EV_STW_END,              GT_WHEN_RUNNING,      30, true},
    {gt_sim_emit_bare, GOTRACE_EV_GC_SWEEP_BEGIN,       GT_WHEN_PROC_RUNNING, 2,  false},
    {end_sweep,        GOTRACE_EV_GC_SWEEP_END,         GT_WHEN_PROC_RUNNING, 12, true},
    {gt_sim_emit_bare, GOTRACE_EV_GC_MARK_ASSIST_BEGIN, GT_WHEN_RUNNING,      3,  false},
    {gt_sim_emit_bare, GOTRACE_EV_GC_MARK_ASSIST_END,   GT_WHEN_RUNNING,      8,  false},
    {measure_heap,     GOTRACE_EV_HEAP_ALLOC,           GT_WHEN_PROC_RUNNING, 5,  false},
    {measure_heap,     GOTRACE_EV_HEAP_GOAL,            GT_WHEN_PROC_RUNNING, 1,  false},
    {change_procs,     GOTRACE_EV_PROCS_CHANGE,         GT_WHEN_RUNNING,      1,  false},
    {label,            GOTRACE_EV_GO_LABEL,             GT_WHEN_RUNNING,      1,  false},
    {begin_task,       GOTRACE_EV_USER_TASK_BEGIN,      GT_WHEN_RUNNING,      5,  false},
    {end_task,         GOTRACE_EV_USER_TASK_END,        GT_WHEN_RUNNING,      4,  false},
    {begin_region,     GOTRACE_EV_USER_REGION_BEGIN,    GT_WHEN_RUNNING,      6,  false},
    {end_region,       GOTRACE_EV_USER_REGION_END,      GT_WHEN_RUNNING,      8,  false},
    {write_log,        GOTRACE_EV_USER_LOG,             GT_WHEN_RUNNING,      3,  false},
    {gt_sim_emit_bare, GOTRACE_EV_CPU_SAMPLE,           GT_WHEN_ANY,          1,  false},
    {end_generation,   GOTRACE_EV_EVENT_BATCH,          GT_WHEN_PROC_RUNNING, 1,  false},
    {0},
};
/* clang-format on */
