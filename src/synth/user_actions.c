/* The actions that annotate: tasks, regions and logs. */
#include "synth/simulation.h"

#include <string.h>

/* An open task or the background, or now and then a task that the trace never shows. */
static uint64_t some_task(gt_sim *sim)
{
    uint64_t known = GT_PICK(sim->rng, sim->tasks);
    uint64_t unknown = gt_sim_new_id(sim, GT_HUGE_TASK_IDS);
    return gt_sim_strays(sim, GT_UNKNOWN_TASKS, 16) ? unknown : known;
}

static void begin_task(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t *task = &GT_PICK(sim->rng, sim->tasks);
    if (*task)
        return;
    uint64_t parent = some_task(sim);
    gotrace_text name = gt_sim_text(sim);
    *task = gt_sim_new_id(sim, GT_HUGE_TASK_IDS);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TASK, *task), GOTRACE_NUMBER(PARENT, parent),
                GOTRACE_BYTES(NAME, name.data, name.size));
}

static bool has_open_regions(const gt_sim *sim, uint64_t task)
{
    uint64_t owner;
    gotrace_text name;
    GT_EACH (const gt_goroutine, goroutine, gt_model_goroutines(sim->model))
        for (size_t depth = 0; gt_region_at(goroutine->regions, depth, &owner, &name); depth++)
            if (owner == task)
                return true;
    return false;
}

/* Its children may well be open still. */
static void end_task(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    uint64_t *task = &GT_PICK(sim->rng, sim->tasks);
    if (!*task || (!gt_sim_has(sim, GT_TASKS_END_EARLY) && has_open_regions(sim, *task)))
        return;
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
    const gt_range *region = gt_sim_held(sim, thread)->goroutine->regions;
    gt_sim_goroutine *place = gt_sim_place(sim, thread);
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

/* clang-format off */
const gt_action gt_user_actions[] = {
    {begin_task,   GOTRACE_EV_USER_TASK_BEGIN,   GT_WHEN_RUNNING, 5, GT_USUAL},
    {end_task,     GOTRACE_EV_USER_TASK_END,     GT_WHEN_RUNNING, 4, GT_USUAL},
    {begin_region, GOTRACE_EV_USER_REGION_BEGIN, GT_WHEN_RUNNING, 6, GT_USUAL},
    {end_region,   GOTRACE_EV_USER_REGION_END,   GT_WHEN_RUNNING, 8, GT_USUAL},
    {write_log,    GOTRACE_EV_USER_LOG,          GT_WHEN_RUNNING, 3, GT_USUAL},
    {0},
};
/* clang-format on */
