/* The simulation's loop: it picks a thread, and one of the actions that the thread's state allows. */
#include "synth/simulation.h"

#include <string.h>

#define MOST_ACTIONS 64
#define MOST_GENERATION_EVENTS 200000

/* A trace's own mix of actions. Leaving some out altogether makes the rest reach states, such as deep
 * regions or all goroutines blocked, that an even mix all but never does. */
typedef struct {
    const gt_action *actions[MOST_ACTIONS];
    size_t weights[MOST_ACTIONS];
    size_t count;
} action_mix;

static void add_actions(action_mix *mix, const gt_sim *sim, gt_rng *rng, const gt_action *actions)
{
    for (const gt_action *action = actions; action->run && mix->count < MOST_ACTIONS; action++) {
        size_t factor = gt_random_below(rng, 8);
        mix->actions[mix->count] = action;
        mix->weights[mix->count] = action->weight * (action->need == GT_USUAL ? factor : GT_MAX(factor, 2));
        mix->count += gt_sim_format_has(sim, action->type) &&
                      (action->need < 0 || gt_sim_has(sim, (gt_corner)action->need));
    }
}

static unsigned state_of(const gt_thread *thread)
{
    if (!thread->goroutine)
        return thread->proc ? GT_WHEN_PROC_ONLY : GT_WHEN_IDLE;
    if (thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING)
        return GT_WHEN_RUNNING;
    if (!thread->proc)
        return GT_WHEN_SYSCALL_NO_PROC;
    return thread->proc->status == GOTRACE_PROC_SYSCALL ? GT_WHEN_SYSCALL : GT_WHEN_SYSCALL_NEW_PROC;
}

/* Every state has a required action, so there is always one to pick. */
static const gt_action *pick_action(const action_mix *mix, gt_rng *rng, unsigned state)
{
    size_t running_totals[MOST_ACTIONS] = {0};
    size_t total = 0;
    for (size_t i = 0; i < mix->count; i++)
        running_totals[i] = total += mix->actions[i]->when & state ? mix->weights[i] : 0;
    size_t choice = gt_random_below(rng, total);
    size_t index = 0;
    while (index + 1 < mix->count && running_totals[index] <= choice)
        index++;
    return mix->actions[index];
}

/* Threads with a proc do most of the work. */
static uint64_t pick_thread(gt_sim *sim)
{
    size_t choice = gt_random_below(sim->rng, 4 * sim->thread_count);
    size_t index = choice / 4;
    for (size_t left = choice % 4 ? sim->thread_count : 0;
         left && !gt_sim_held(sim, sim->threads[index].id)->proc; left--)
        index = (index + 1) % sim->thread_count;
    return sim->threads[index].id;
}

static gotrace_status run_simulation(gt_sim *sim)
{
    action_mix mix = {.count = 0};
    gt_rng seeded = gt_rng_from_seed(gt_random_up_to(sim->rng, UINT32_MAX));
    gt_sim_randomize(sim);
    add_actions(&mix, sim, &seeded, gt_scheduler_actions);
    add_actions(&mix, sim, &seeded, gt_collector_actions);
    add_actions(&mix, sim, &seeded, gt_user_actions);
    gt_writer_take_habits(sim->writer, (gt_sim_has(sim, GT_LATE_SYSCALL_EXITS) ? GT_HABIT_LATE_EXITS : 0U) |
                                           (gt_sim_has(sim, GT_LOCAL_EVENTS) ? GT_HABIT_LOCAL_EVENTS : 0U) |
                                           (gt_sim_has(sim, GT_PADDED_STACKS) ? GT_HABIT_PADDED_STACKS : 0U));
    gt_sim_emit_initial_statuses(sim);
    while (sim->status == GOTRACE_OK && !gt_generator_is_done(sim->generator)) {
        uint64_t thread = pick_thread(sim);
        const gt_action *action = pick_action(&mix, sim->rng, state_of(gt_sim_held(sim, thread)));
        if (gt_sim_allows(sim, thread, action->type))
            action->run(sim, thread, action->type);
        if (sim->generation_events >= MOST_GENERATION_EVENTS && !gt_model_has_pauses(sim->model))
            gt_sim_end_generation(sim);
    }
    return sim->status == GOTRACE_OK ? gotrace_writer_finish(sim->writer) : sim->status;
}

gotrace_status gt_generate_run(gt_generator *generator)
{
    gt_memory *memory = &generator->memory;
    gt_sim *sim = gt_allocate(memory, sizeof *sim);
    if (!sim)
        return memory->failure->error.status;
    memset(sim, 0, sizeof *sim);
    sim->generator = generator;
    sim->rng = &generator->rng;
    gotrace_writer_options options = {
        .size = sizeof options,
        .version = generator->format->format.version,
        .generation_size = UINT64_MAX, /* the simulation ends its generations itself */
        .max_memory = (size_t)GT_MAX(memory->limit - memory->used, 1),
        .allocator = &memory->allocator,
    };
    gotrace_status status = gotrace_writer_create(&sim->writer, &options);
    if (status == GOTRACE_OK) {
        gotrace_writer_to_callback(sim->writer, generator->write, generator->context);
        gt_writer_keep_ties(sim->writer);
        sim->model = gt_writer_model(sim->writer);
        status = run_simulation(sim);
    }
    gotrace_writer_destroy(sim->writer);
    return status;
}
