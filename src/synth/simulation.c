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
    const gt_format *format = sim->generator->format;
    switch (type) {
    case GOTRACE_EV_USER_REGION_END:
        return gt_format_row(format, GOTRACE_EV_USER_REGION_BEGIN);
    case GOTRACE_EV_GO_CREATE_SYSCALL:
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
    case GOTRACE_EV_GO_SYSCALL_END:
    case GOTRACE_EV_GO_LABEL:
        return true; /* The writer says these in other records, where it has to. */
    default:
        return gt_format_row(format, type);
    }
}

/* Never the same twice, and never 0 or GOTRACE_NONE. */
uint64_t gt_sim_new_id(gt_sim *sim, gt_corner huge)
{
    static const uint64_t bases[] = {
        0, 0, 0, 0, UINT64_C(1) << 48, UINT64_C(1) << 53, UINT64_C(1) << 63, UINT64_MAX};
    uint64_t serial = ++sim->ids_used;
    uint64_t base = GT_PICK(sim->rng, bases);
    return !gt_sim_has(sim, huge) ? serial : base == UINT64_MAX ? base - serial : base + serial;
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
    bool is_huge = gt_sim_has(sim, GT_HUGE_NUMBERS);
    uint64_t base = is_huge ? UINT64_MAX - 0xffff : 0x401000;
    for (size_t i = 0; i < GT_COUNT(sim->frames); i++) {
        const char *function = GT_PICK(rng, functions);
        const char *file = GT_PICK(rng, files);
        gotrace_frame *frame = &sim->frames[i];
        *frame = (gotrace_frame){base + 16 * i, i + 1, {function, strlen(function)}, {file, strlen(file)}};
        if (gt_one_in(rng, 16)) {
            gotrace_text odd = GT_PICK(rng, sim->texts);
            frame->function = odd.size ? odd : frame->function;
            frame->file = GT_PICK(rng, sim->texts);
            uint64_t line = gt_random_boundary(rng);
            frame->line = is_huge ? line : frame->line;
        }
    }
}

/* A quarter, a half or three quarters of them, so that they come both alone and together. */
static uint64_t choose_corners(gt_rng *rng)
{
    uint64_t half = gt_random_up_to(rng, UINT64_MAX);
    uint64_t another = gt_random_up_to(rng, UINT64_MAX);
    const uint64_t choices[] = {half & another, half, half | another};
    return GT_PICK(rng, choices);
}

void gt_sim_randomize(gt_sim *sim)
{
    gt_rng *rng = sim->rng;
    sim->corners = choose_corners(rng) & sim->generator->corners;
    sim->thread_count = (size_t)gt_random_length(rng, GT_SIM_THREADS - 1) + 1;
    sim->proc_count = (size_t)gt_random_length(rng, GT_SIM_PROCS);
    sim->goroutine_count = (size_t)gt_random_length(rng, GT_SIM_GOROUTINES - 3) + 3;
    sim->tie_odds = gt_one_in(rng, 2) ? 2 : 32;
    uint64_t start = gt_random_up_to(rng, LATE_TIME / 2);
    sim->time = TIME_FOR_STATUSES + (gt_sim_has(sim, GT_LATE_CLOCK) ? start : start % GT_NS_PER_SECOND);
    for (size_t i = 0; i < sim->thread_count; i++) {
        sim->threads[i].id = gt_sim_new_id(sim, GT_HUGE_THREAD_IDS);
        sim->threads[i].spare_id = gt_sim_new_id(sim, GT_HUGE_THREAD_IDS);
    }
    if (gt_sim_has(sim, GT_HUGE_THREAD_IDS))
        sim->threads[0].id = 0;
    for (size_t i = 0; i < sim->proc_count; i++) {
        uint64_t id = gt_sim_new_id(sim, GT_HUGE_PROC_IDS);
        sim->procs[i] = id > sim->ids_used ? id : i;
    }

    uint64_t seed = gt_random_below(rng, 1 << 16) << 8; /* so all of these cost a fuzzer two bytes */
    for (size_t i = 0; i < GT_COUNT(sim->texts); i++)
        sim->texts[i] = gt_random_text(&(gt_rng){.seed = ++seed}, sim->corners, sim->text_room[i]);
    make_frames(sim, &(gt_rng){.seed = ++seed});
}

const gt_thread *gt_sim_held(const gt_sim *sim, uint64_t thread)
{
    static const gt_thread unseen = {.proc_id = GOTRACE_NONE, .goroutine_id = GOTRACE_NONE};
    const gt_thread *seen = gt_map_find(gt_model_threads(sim->model), thread);
    return seen ? seen : &unseen;
}

gt_sim_goroutine *gt_sim_place(gt_sim *sim, uint64_t thread)
{
    uint64_t id = gt_sim_held(sim, thread)->goroutine_id;
    gt_sim_goroutine *place = sim->goroutines;
    while (place->id != id)
        place++;
    return place;
}

/* A proc keeps running while it sweeps, and a goroutine while it has the world stopped. No goroutine ends in
 * the middle of an assist. */
bool gt_sim_allows(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    const gt_thread *held = gt_sim_held(sim, thread);
    bool sweeps = held->proc && held->proc->sweeping;
    bool pauses = held->goroutine && held->goroutine->pauses;
    bool assists = held->goroutine && held->goroutine->assisting;
    bool leaves_regions = held->goroutine && held->goroutine->regions;
    bool in_gc = gt_model_gc(sim->model) == GT_GC_RUNNING;
    if (sweeps && !gt_sim_has(sim, GT_BUSY_SWEEPS))
        return type == GOTRACE_EV_GC_SWEEP_END || type == GOTRACE_EV_CPU_SAMPLE;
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
        return !pauses && !sweeps && (!assists || gt_sim_has(sim, GT_ASSISTS_IN_SYSCALLS)) &&
               (!gt_sim_place(sim, thread)->is_worker || gt_sim_has(sim, GT_WORKERS_IN_SYSCALLS));
    case GOTRACE_EV_GO_DESTROY:
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        return !pauses && !assists && (!leaves_regions || gt_sim_has(sim, GT_UNENDED_REGIONS)) &&
               (type == GOTRACE_EV_GO_DESTROY || !held->proc || gt_sim_has(sim, GT_ABANDONED_PROCS));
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
        if (status == (goroutine ? goroutine->status : 0) && !place->is_stuck)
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
    uint32_t depth = depths[choice % GT_COUNT(depths)];
    bool is_avoided = (depth == 0 && !gt_sim_has(sim, GT_EMPTY_STACKS)) ||
                      (depth == GT_V2_MAX_FRAMES && !gt_sim_has(sim, GT_DEEP_STACKS));
    return (gotrace_stack){&sim->frames[first], is_avoided ? 2 : depth, 0};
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
    uint64_t step = gt_random_below(sim->rng, 256);
    uint64_t gap = step == 255 ? gt_random_length(sim->rng, UINT64_C(1) << 38) : 0;
    if (gt_sim_strays(sim, GT_TIED_TIMES, sim->tie_odds) && (freely || !other_threads)) {
        sim->ties_threads = other_threads;
        sim->ties_freely = freely;
        return;
    }
    bool sleeps = gap && gt_sim_has(sim, GT_LONG_GAPS) && sim->time < LATE_TIME;
    sim->time += sleeps ? gap : 1 + step * step / 8;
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

void gt_sim_emit_text(gt_sim *sim, uint64_t thread, gotrace_type type, const char *text)
{
    if (type == GOTRACE_EV_GO_LABEL)
        GT_SIM_EMIT(sim, thread, type, GOTRACE_TEXT(LABEL, text));
    else
        GT_SIM_EMIT(sim, thread, type, GOTRACE_TEXT(REASON, text));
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
