/* What all moves draw on: ids, texts, stacks and the clock. */
#include "synth/world.h"

#include <string.h>

/* Go's reader scales times in floating point, which is exact below 2^53. */
#define LATE_TIME (UINT64_C(1) << 52)

/* The writer takes a few nanoseconds for a generation's statuses. If they were not free, it would push the
 * next events together, into ties that were not meant. */
#define TIME_FOR_STATUSES 16

bool gt_world_has(const gt_world *world, gotrace_type type)
{
    return gt_format_has(world->commission->format, &gt_v2_rows[type]);
}

/* Never the same twice, and never 0 or GOTRACE_NONE. */
uint64_t gt_world_new_id(gt_world *world)
{
    uint64_t serial = ++world->ids_used;
    if (!world->has_huge_ids || gt_one_in(world->dice, 2))
        return serial;
    static const uint64_t bases[] = {UINT64_C(1) << 48, UINT64_C(1) << 53, UINT64_C(1) << 63};
    return gt_one_in(world->dice, 3) ? UINT64_MAX - serial : GT_PICK(world->dice, bases) + serial;
}

gotrace_text gt_world_text(gt_world *world)
{
    return GT_PICK(world->dice, world->texts);
}

/* Go's reader knows a frame by its address, so each has its own. */
static void make_frames(gt_world *world, gt_dice *dice)
{
    static const char *const functions[] = {"main.main",      "main.(*server).handle",  "main.work.func1",
                                            "runtime.gopark", "net/http.(*conn).serve", "sort.Slice[...]"};
    static const char *const files[] = {"/src/app/main.go", "C:/Program Files/Go/src/runtime/proc.go",
                                        "x.go"};
    uint64_t base = world->has_huge_ids ? UINT64_MAX - 0xffff : 0x401000;
    for (size_t i = 0; i < GT_COUNT(world->frames); i++) {
        const char *function = GT_PICK(dice, functions);
        const char *file = GT_PICK(dice, files);
        gotrace_frame *frame = &world->frames[i];
        *frame = (gotrace_frame){base + 16 * i, i + 1, {function, strlen(function)}, {file, strlen(file)}};
        if (gt_one_in(dice, 16)) {
            gotrace_text odd = GT_PICK(dice, world->texts);
            frame->function = odd.size ? odd : frame->function;
            frame->file = GT_PICK(dice, world->texts);
            frame->line = gt_roll_boundary(dice);
        }
    }
}

void gt_world_furnish(gt_world *world)
{
    gt_dice *dice = world->dice;
    world->thread_count = (size_t)gt_roll_length(dice, GT_WORLD_THREADS - 1) + 1;
    world->proc_count = (size_t)gt_roll_length(dice, GT_WORLD_PROCS);
    world->goroutine_count = (size_t)gt_roll_length(dice, GT_WORLD_GOROUTINES - 3) + 3;
    world->has_huge_ids = gt_one_in(dice, 4);
    world->tie_odds = gt_one_in(dice, 4) ? 2 : 32;
    world->time = TIME_FOR_STATUSES + gt_roll_length(dice, LATE_TIME / 2);
    world->no_thread.id = GOTRACE_NONE;
    for (size_t i = 0; i < world->thread_count; i++) {
        world->threads[i].id = i == 0 ? 0 : gt_world_new_id(world);
        world->threads[i].spare_id = gt_world_new_id(world);
    }
    for (size_t i = 0; i < world->proc_count; i++)
        world->procs[i].id = world->has_huge_ids && i > 0 ? gt_world_new_id(world) : i;

    gt_dice filler = gt_dice_of_seed(gt_roll(dice, 1 << 16)); /* so all of these cost a fuzzer two bytes */
    for (size_t i = 0; i < GT_COUNT(world->texts); i++)
        world->texts[i] = gt_random_text(&filler, world->text_room[i]);
    make_frames(world, &filler);
}

gt_world_goroutine *gt_world_find_goroutine(gt_world *world, unsigned status)
{
    size_t start = gt_roll(world->dice, world->goroutine_count);
    for (size_t i = 0; i < world->goroutine_count; i++) {
        gt_world_goroutine *goroutine = &world->goroutines[(start + i) % world->goroutine_count];
        if (goroutine->status == status)
            return goroutine;
    }
    return NULL;
}

gt_world_proc *gt_world_find_proc(gt_world *world, unsigned status)
{
    size_t start = gt_roll(world->dice, world->proc_count);
    for (size_t i = 0; i < world->proc_count; i++) {
        gt_world_proc *proc = &world->procs[(start + i) % world->proc_count];
        if (proc->status == status)
            return proc;
    }
    return NULL;
}

/* Few enough stacks that they recur, as a program's do. */
static gotrace_stack make_stack(gt_world *world)
{
    static const uint8_t depths[16] = {0, 1, 1, 2, 2, 3, 3, 3, 4, 5, 6, 8, 12, 0, 1, GT_V2_MAX_FRAMES};
    size_t choice = gt_roll(world->dice, 256);
    size_t first = choice / GT_COUNT(depths) * 8;
    return (gotrace_stack){&world->frames[first], depths[choice % GT_COUNT(depths)], 0};
}

/* Whether an event neither waits for another thread nor changes what one holds, so that a reader may take
 * it before or after any other such event. A sequence number is not enough: where the earliest event has
 * to wait for one with the same time, Go's reader may overlook that one and fail. */
static bool ties_freely(unsigned type)
{
    switch (type) {
    case GOTRACE_EV_PROC_STOP:
    case GOTRACE_EV_GO_STOP:
    case GOTRACE_EV_GO_BLOCK:
    case GOTRACE_EV_GO_LABEL:
    case GOTRACE_EV_GC_SWEEP_BEGIN:
    case GOTRACE_EV_GC_SWEEP_END:
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
    case GOTRACE_EV_GC_MARK_ASSIST_END:
    case GOTRACE_EV_HEAP_ALLOC:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
    case GOTRACE_EV_USER_LOG:
        return true;
    default:
        return false;
    }
}

static void advance_clock(gt_world *world, const gotrace_event *event)
{
    bool other_threads = world->ties_threads || event->thread != world->tied_thread;
    bool freely = world->ties_freely && ties_freely(event->type);
    world->tied_thread = event->thread;
    if ((freely || !other_threads) && gt_one_in(world->dice, world->tie_odds)) {
        world->ties_threads = other_threads;
        world->ties_freely = freely;
        return;
    }
    uint64_t step = gt_roll(world->dice, 256);
    bool sleeps = step == 255 && world->time < LATE_TIME;
    world->time += sleeps ? gt_roll_length(world->dice, UINT64_C(1) << 38) : 1 + step * step / 8;
    world->ties_threads = false;
    world->ties_freely = ties_freely(event->type);
}

void gt_world_emit(gt_world *world, const gt_world_thread *thread, gotrace_status built)
{
    if (world->status == GOTRACE_OK)
        world->status = built;
    if (world->status != GOTRACE_OK || world->commission->events_left == 0)
        return;
    world->commission->events_left--;
    world->generation_events++;
    gotrace_event *event = &world->builder.event;
    for (size_t i = 0; i < event->schema->arg_count; i++) {
        const gotrace_schema_field *field = &event->schema->fields[i];
        if (field->storage == GOTRACE_STORAGE_STACK_ID) {
            world->builder.resolved.stacks[field->slot] = make_stack(world);
            event->resolved = &world->builder.resolved;
        }
    }
    event->thread = thread->id;
    event->proc = thread->proc ? thread->proc->id : GOTRACE_NONE;
    event->goroutine = thread->goroutine ? thread->goroutine->id : GOTRACE_NONE;
    advance_clock(world, event);
    event->time = world->time;
    event->flags = GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD | GOTRACE_KNOWS_PROC | GOTRACE_KNOWS_GOROUTINE |
                   (world->opening ? GOTRACE_OPENING : 0);
    world->status = gotrace_writer_emit(world->writer, event);
}

void gt_world_end_generation(gt_world *world)
{
    GT_WORLD_EMIT(world, &world->no_thread, GOTRACE_EV_END_OF_GENERATION);
    world->time += TIME_FOR_STATUSES;
    world->generation_events = 0;
}
