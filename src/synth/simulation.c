/* What all actions use: ids, texts, stacks and the clock. */
#include "synth/simulation.h"

#include <string.h>

/* Go's reader scales times in floating point, which is exact below 2^53. */
#define LATE_TIME (UINT64_C(1) << 52)

/* The writer takes a few nanoseconds for a generation's statuses. If they were not free, it would push the
 * next events together, into ties that were not meant. */
#define TIME_FOR_STATUSES 16

bool gt_sim_format_has(const gt_sim *sim, gotrace_type type)
{
    return gt_format_row(sim->generator->format, type);
}

/* Never the same twice, and never 0 or GOTRACE_NONE. */
uint64_t gt_sim_new_id(gt_sim *sim)
{
    uint64_t serial = ++sim->ids_used;
    if (!sim->has_huge_ids || gt_one_in(sim->rng, 2))
        return serial;
    static const uint64_t bases[] = {UINT64_C(1) << 48, UINT64_C(1) << 53, UINT64_C(1) << 63};
    return gt_one_in(sim->rng, 3) ? UINT64_MAX - serial : GT_PICK(sim->rng, bases) + serial;
}

gotrace_text gt_sim_text(gt_sim *sim)
{
    return GT_PICK(sim->rng, sim->texts);
}

/* Go's reader knows a frame by its address, so each has its own. */
static void make_frames(gt_sim *sim, gt_rng *rng)
{
    static const char *const functions[] = {"main.main",      "main.(*server).handle",  "main.work.func1",
                                            "runtime.gopark", "net/http.(*conn).serve", "sort.Slice[...]"};
    static const char *const files[] = {"/src/app/main.go", "C:/Program Files/Go/src/runtime/proc.go",
                                        "x.go"};
    uint64_t base = sim->has_huge_ids ? UINT64_MAX - 0xffff : 0x401000;
    for (size_t i = 0; i < GT_COUNT(sim->frames); i++) {
        const char *function = GT_PICK(rng, functions);
        const char *file = GT_PICK(rng, files);
        gotrace_frame *frame = &sim->frames[i];
        *frame = (gotrace_frame){base + 16 * i, i + 1, {function, strlen(function)}, {file, strlen(file)}};
        if (gt_one_in(rng, 16)) {
            gotrace_text odd = GT_PICK(rng, sim->texts);
            frame->function = odd.size ? odd : frame->function;
            frame->file = GT_PICK(rng, sim->texts);
            frame->line = gt_random_boundary(rng);
        }
    }
}

void gt_sim_randomize(gt_sim *sim)
{
    gt_rng *rng = sim->rng;
    sim->thread_count = (size_t)gt_random_length(rng, GT_SIM_THREADS - 1) + 1;
    sim->proc_count = (size_t)gt_random_length(rng, GT_SIM_PROCS);
    sim->goroutine_count = (size_t)gt_random_length(rng, GT_SIM_GOROUTINES - 3) + 3;
    sim->has_huge_ids = gt_one_in(rng, 4);
    sim->tie_odds = gt_one_in(rng, 4) ? 2 : 32;
    sim->time = TIME_FOR_STATUSES + gt_random_length(rng, LATE_TIME / 2);
    for (size_t i = 0; i < sim->thread_count; i++) {
        sim->threads[i].id = i == 0 ? 0 : gt_sim_new_id(sim);
        sim->threads[i].spare_id = gt_sim_new_id(sim);
    }
    for (size_t i = 0; i < sim->proc_count; i++)
        sim->procs[i] = sim->has_huge_ids && i > 0 ? gt_sim_new_id(sim) : i;

    gt_rng seeded =
        gt_rng_from_seed(gt_random_below(rng, 1 << 16)); /* so all of these cost a fuzzer two bytes */
    for (size_t i = 0; i < GT_COUNT(sim->texts); i++)
        sim->texts[i] = gt_random_text(&seeded, sim->text_room[i]);
    make_frames(sim, &seeded);
}

const gt_thread *gt_sim_held(const gt_sim *sim, uint64_t thread)
{
    static const gt_thread unseen = {.proc_id = GOTRACE_NONE, .goroutine_id = GOTRACE_NONE};
    const gt_thread *seen = gt_map_find(gt_model_threads(sim->model), thread);
    return seen ? seen : &unseen;
}

/* A proc keeps running while it sweeps, and a goroutine while it has the world stopped. No goroutine ends in
 * the middle of an assist. */
bool gt_sim_allows(const gt_sim *sim, uint64_t thread, gotrace_type type)
{
    const gt_thread *held = gt_sim_held(sim, thread);
    bool sweeps = held->proc && held->proc->sweeping;
    bool pauses = held->goroutine && held->goroutine->pauses;
    bool assists = held->goroutine && held->goroutine->assisting;
    bool in_gc = gt_model_gc(sim->model) == GT_GC_RUNNING;
    switch (type) {
    case GOTRACE_EV_PROC_STOP:
    case GOTRACE_EV_GC_SWEEP_BEGIN:
        return !sweeps;
    case GOTRACE_EV_GC_SWEEP_END:
        return sweeps;
    case GOTRACE_EV_GO_STOP:
    case GOTRACE_EV_GO_BLOCK:
        return !pauses;
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        return !pauses && !sweeps;
    case GOTRACE_EV_GO_DESTROY:
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        return !pauses && !assists;
    case GOTRACE_EV_GC_BEGIN:
        return !in_gc;
    case GOTRACE_EV_GC_END:
        return in_gc;
    case GOTRACE_EV_STW_BEGIN:
        return !gt_model_has_pauses(sim->model);
    case GOTRACE_EV_STW_END:
        return pauses;
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
        return in_gc && !assists;
    case GOTRACE_EV_GC_MARK_ASSIST_END:
        return assists;
    default:
        return true;
    }
}

gt_sim_goroutine *gt_sim_find_goroutine(gt_sim *sim, unsigned status)
{
    size_t start = gt_random_below(sim->rng, sim->goroutine_count);
    for (size_t i = 0; i < sim->goroutine_count; i++) {
        gt_sim_goroutine *place = &sim->goroutines[(start + i) % sim->goroutine_count];
        const gt_goroutine *goroutine = gt_model_live(sim->model, place->id);
        if (status == (goroutine ? goroutine->status : 0))
            return place;
    }
    return NULL;
}

const uint64_t *gt_sim_find_proc(gt_sim *sim, unsigned status)
{
    size_t start = gt_random_below(sim->rng, sim->proc_count);
    for (size_t i = 0; i < sim->proc_count; i++) {
        const uint64_t *id = &sim->procs[(start + i) % sim->proc_count];
        const gt_proc *proc = gt_model_find_proc(sim->model, *id);
        if (status == (proc ? proc->status : 0))
            return id;
    }
    return NULL;
}

/* Few enough stacks that they recur, as a program's do. */
static gotrace_stack make_stack(gt_sim *sim)
{
    static const uint8_t depths[16] = {0, 1, 1, 2, 2, 3, 3, 3, 4, 5, 6, 8, 12, 0, 1, GT_V2_MAX_FRAMES};
    size_t choice = gt_random_below(sim->rng, 256);
    size_t first = choice / GT_COUNT(depths) * 8;
    return (gotrace_stack){&sim->frames[first], depths[choice % GT_COUNT(depths)], 0};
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

static void advance_clock(gt_sim *sim, const gotrace_event *event)
{
    bool other_threads = sim->ties_threads || event->thread != sim->tied_thread;
    bool freely = sim->ties_freely && ties_freely(event->type);
    sim->tied_thread = event->thread;
    if ((freely || !other_threads) && gt_one_in(sim->rng, sim->tie_odds)) {
        sim->ties_threads = other_threads;
        sim->ties_freely = freely;
        return;
    }
    uint64_t step = gt_random_below(sim->rng, 256);
    bool sleeps = step == 255 && sim->time < LATE_TIME;
    sim->time += sleeps ? gt_random_length(sim->rng, UINT64_C(1) << 38) : 1 + step * step / 8;
    sim->ties_threads = false;
    sim->ties_freely = ties_freely(event->type);
}

void gt_sim_emit(gt_sim *sim, uint64_t thread, gotrace_status built)
{
    if (sim->status == GOTRACE_OK)
        sim->status = built;
    if (sim->status != GOTRACE_OK || sim->generator->events_left == 0)
        return;
    sim->generator->events_left--;
    sim->generation_events++;
    gotrace_event *event = &sim->builder.event;
    for (size_t i = 0; i < event->schema->arg_count; i++) {
        const gotrace_schema_field *field = &event->schema->fields[i];
        if (field->storage == GOTRACE_STORAGE_STACK_ID) {
            sim->builder.resolved.stacks[field->slot] = make_stack(sim);
            event->resolved = &sim->builder.resolved;
        }
    }
    const gt_thread *held = gt_sim_held(sim, thread);
    event->thread = thread;
    event->proc = held->proc_id;
    event->goroutine = held->goroutine_id;
    advance_clock(sim, event);
    event->time = sim->time;
    event->flags = GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD | GOTRACE_KNOWS_PROC | GOTRACE_KNOWS_GOROUTINE |
                   (sim->opening ? GOTRACE_OPENING : 0);
    sim->status = gotrace_writer_emit(sim->writer, event);
}

void gt_sim_emit_bare(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    GT_SIM_EMIT(sim, thread, type);
}

void gt_sim_end_generation(gt_sim *sim)
{
    GT_SIM_EMIT(sim, GOTRACE_NONE, GOTRACE_EV_END_OF_GENERATION);
    sim->time += TIME_FOR_STATUSES;
    sim->generation_events = 0;
}
