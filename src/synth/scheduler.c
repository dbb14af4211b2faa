/* The model scheduler: it picks a thread, and one of the moves that the thread's state allows. */
#include "synth/world.h"

#include "writer/writer.h"

#include <string.h>

#define MOST_MOVES 64
#define MOST_GENERATION_EVENTS 200000

/* A trace's own mix of moves. Leaving some out altogether makes the rest reach states, such as deep
 * regions or a world of blocked goroutines, that an even mix all but never does. */
typedef struct {
    const gt_move *moves[MOST_MOVES];
    size_t weights[MOST_MOVES];
    size_t count;
} repertoire;

static void add_moves(repertoire *mix, const gt_world *world, gt_dice *dice, const gt_move *moves)
{
    for (const gt_move *move = moves; move->make && mix->count < MOST_MOVES; move++) {
        size_t factor = gt_roll(dice, 8);
        mix->moves[mix->count] = move;
        mix->weights[mix->count] = move->weight * (move->vital ? GT_MAX(factor, 2) : factor);
        mix->count += gt_world_has(world, move->type);
    }
}

static unsigned state_of(const gt_world_thread *thread)
{
    if (!thread->goroutine)
        return thread->proc ? GT_WHEN_LOOKING : GT_WHEN_EMPTY;
    if (thread->goroutine->status == GOTRACE_GOROUTINE_RUNNING)
        return GT_WHEN_RUNNING;
    if (!thread->proc)
        return GT_WHEN_STRANDED;
    return thread->proc->status == GOTRACE_PROC_SYSCALL ? GT_WHEN_CALLING : GT_WHEN_RETURNING;
}

/* Every state has a vital move, so there is always one to pick. */
static const gt_move *pick_move(const repertoire *mix, gt_dice *dice, unsigned state)
{
    size_t reach[MOST_MOVES] = {0};
    size_t total = 0;
    for (size_t i = 0; i < mix->count; i++)
        reach[i] = total += mix->moves[i]->when & state ? mix->weights[i] : 0;
    size_t choice = gt_roll(dice, total);
    size_t index = 0;
    while (index + 1 < mix->count && reach[index] <= choice)
        index++;
    return mix->moves[index];
}

/* Threads with a proc do most of the work. */
static gt_world_thread *pick_thread(gt_world *world)
{
    size_t choice = gt_roll(world->dice, 4 * world->thread_count);
    size_t index = choice / 4;
    for (size_t left = choice % 4 ? world->thread_count : 0; left && !world->threads[index].proc; left--)
        index = (index + 1) % world->thread_count;
    return &world->threads[index];
}

static gotrace_status run(gt_world *world)
{
    repertoire mix = {.count = 0};
    gt_dice filler = gt_dice_of_seed(gt_roll_up_to(world->dice, UINT32_MAX));
    add_moves(&mix, world, &filler, gt_scheduling_moves);
    add_moves(&mix, world, &filler, gt_activity_moves);
    gt_world_furnish(world);
    gt_world_open(world);
    while (world->status == GOTRACE_OK && !gt_commission_is_done(world->commission)) {
        gt_world_thread *thread = pick_thread(world);
        const gt_move *move = pick_move(&mix, world->dice, state_of(thread));
        move->make(world, thread, move->type);
        if (world->generation_events >= MOST_GENERATION_EVENTS)
            gt_world_end_generation(world);
    }
    return world->status == GOTRACE_OK ? gotrace_writer_finish(world->writer) : world->status;
}

gotrace_status gt_generate_v2(gt_commission *commission)
{
    gt_memory *memory = &commission->memory;
    gt_world *world = gt_allocate(memory, sizeof *world);
    if (!world)
        return memory->failure->error.status;
    memset(world, 0, sizeof *world);
    world->commission = commission;
    world->dice = &commission->dice;
    gotrace_writer_options options = {
        .size = sizeof options,
        .version = commission->format->format.version,
        .generation_size = UINT64_MAX, /* the world ends its generations itself */
        .max_memory = (size_t)GT_MAX(memory->limit - memory->used, 1),
        .allocator = &memory->allocator,
    };
    gotrace_status status = gotrace_writer_create(&world->writer, &options);
    if (status == GOTRACE_OK) {
        gotrace_writer_to_callback(world->writer, commission->write, commission->context);
        world->writer->keeps_ties = true;
        status = run(world);
    }
    gotrace_writer_destroy(world->writer);
    gt_release(memory, world, sizeof *world);
    return status;
}
