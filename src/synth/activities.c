/* The moves that leave the scheduler as it is: the collector's, annotations, samples and generations. */
#include "synth/world.h"

static void toggle_gc(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    if (world->collecting == (type == GOTRACE_EV_GC_BEGIN))
        return;
    world->collecting = !world->collecting;
    GT_WORLD_EMIT(world, thread, type);
}

static void begin_pause(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    static const char *const reasons[] = {"GC sweep termination", "GC mark termination", "read mem stats",
                                          "GOMAXPROCS", "unknown"};
    if (world->pauser)
        return;
    world->pauser = thread->goroutine;
    const char *reason = GT_PICK(world->dice, reasons);
    GT_WORLD_EMIT(world, thread, type, GOTRACE_TEXT(REASON, reason));
}

static void end_pause(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    if (world->pauser != thread->goroutine)
        return;
    world->pauser = NULL;
    GT_WORLD_EMIT(world, thread, type);
}

static void begin_sweep(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    if (!thread->proc->sweeping)
        GT_WORLD_EMIT(world, thread, type);
    thread->proc->sweeping = true;
}

static void end_sweep(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    if (!thread->proc->sweeping)
        return;
    thread->proc->sweeping = false;
    uint64_t pages = gt_roll(world->dice, 64);
    uint64_t freed = gt_roll_up_to(world->dice, pages);
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(SWEPT, pages << 13),
                  GOTRACE_NUMBER(RECLAIMED, freed << 13));
}

static void toggle_assist(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    bool begins = type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN;
    if (thread->goroutine->assisting == begins || (begins && !world->collecting))
        return;
    thread->goroutine->assisting = begins;
    GT_WORLD_EMIT(world, thread, type);
}

static void measure_heap(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    world->heap = (world->heap + (gt_roll(world->dice, 256) << 13)) % (UINT64_C(1) << 27);
    uint64_t usual = type == GOTRACE_EV_HEAP_GOAL ? 2 * world->heap : world->heap;
    uint64_t bytes = gt_one_in(world->dice, 32) ? gt_roll_boundary(world->dice) : usual;
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(BYTES, bytes));
}

static void change_procs(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    uint64_t procs = gt_one_in(world->dice, 4) ? gt_roll_length(world->dice, 1024) : world->proc_count;
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(PROCS, procs));
}

static void label(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    static const char *const labels[] = {"GC (dedicated)", "GC (fractional)", "GC (idle)", ""};
    const char *text = GT_PICK(world->dice, labels);
    GT_WORLD_EMIT(world, thread, type, GOTRACE_TEXT(LABEL, text));
}

/* An open task or the background, or now and then a task that the trace never shows. */
static uint64_t some_task(gt_world *world)
{
    return gt_one_in(world->dice, 32) ? gt_world_new_id(world) : GT_PICK(world->dice, world->tasks);
}

static void begin_task(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    uint64_t *task = &GT_PICK(world->dice, world->tasks);
    if (*task)
        return;
    uint64_t parent = some_task(world);
    gotrace_text name = gt_world_text(world);
    *task = gt_world_new_id(world);
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(TASK, *task), GOTRACE_NUMBER(PARENT, parent),
                  GOTRACE_BYTES(NAME, name.data, name.size));
}

/* Its regions and children may well be open still. */
static void end_task(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    uint64_t *task = &GT_PICK(world->dice, world->tasks);
    if (*task)
        GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(TASK, *task));
    *task = 0;
}

static gt_world_region make_region(gt_world *world)
{
    gt_world_region region = {.task = some_task(world)};
    region.name = gt_world_text(world);
    return region;
}

static void toggle_region(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    gt_world_goroutine *goroutine = thread->goroutine;
    gt_world_region region;
    if (type == GOTRACE_EV_USER_REGION_BEGIN && goroutine->depth < GT_WORLD_DEPTH) {
        region = make_region(world);
        goroutine->regions[goroutine->depth++] = region;
    } else if (type == GOTRACE_EV_USER_REGION_END && goroutine->depth) {
        region = goroutine->regions[--goroutine->depth];
    } else if (type == GOTRACE_EV_USER_REGION_END && goroutine->inherited) {
        region = make_region(world);
        goroutine->inherited--;
    } else {
        return;
    }
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(TASK, region.task),
                  GOTRACE_BYTES(NAME, region.name.data, region.name.size));
}

static void write_log(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    uint64_t task = some_task(world);
    gotrace_text key = gt_world_text(world);
    gotrace_text value = gt_world_text(world);
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(TASK, task), GOTRACE_BYTES(KEY, key.data, key.size),
                  GOTRACE_BYTES(VALUE, value.data, value.size));
}

static void sample(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    GT_WORLD_EMIT(world, thread, type);
}

/* The writer ends generations in every format, though only the latest has a record for it. */
static void end_generation(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    (void)thread, (void)type;
    if (gt_one_in(world->dice, 4))
        gt_world_end_generation(world);
}

/* clang-format off */
const gt_move gt_activity_moves[] = {
    {toggle_gc,      GOTRACE_EV_GC_BEGIN,             GT_WHEN_RUNNING, 2,  false},
    {toggle_gc,      GOTRACE_EV_GC_END,               GT_WHEN_RUNNING, 2,  false},
    {begin_pause,    GOTRACE_EV_STW_BEGIN,            GT_WHEN_RUNNING, 1,  false},
    {end_pause,      GOTRACE_EV_STW_END,              GT_WHEN_RUNNING, 30, true},
    {begin_sweep,    GOTRACE_EV_GC_SWEEP_BEGIN,       GT_WHEN_WORKING, 2,  false},
    {end_sweep,      GOTRACE_EV_GC_SWEEP_END,         GT_WHEN_WORKING, 12, true},
    {toggle_assist,  GOTRACE_EV_GC_MARK_ASSIST_BEGIN, GT_WHEN_RUNNING, 3,  false},
    {toggle_assist,  GOTRACE_EV_GC_MARK_ASSIST_END,   GT_WHEN_RUNNING, 8,  false},
    {measure_heap,   GOTRACE_EV_HEAP_ALLOC,           GT_WHEN_WORKING, 5,  false},
    {measure_heap,   GOTRACE_EV_HEAP_GOAL,            GT_WHEN_WORKING, 1,  false},
    {change_procs,   GOTRACE_EV_PROCS_CHANGE,         GT_WHEN_RUNNING, 1,  false},
    {label,          GOTRACE_EV_GO_LABEL,             GT_WHEN_RUNNING, 1,  false},
    {begin_task,     GOTRACE_EV_USER_TASK_BEGIN,      GT_WHEN_RUNNING, 5,  false},
    {end_task,       GOTRACE_EV_USER_TASK_END,        GT_WHEN_RUNNING, 4,  false},
    {toggle_region,  GOTRACE_EV_USER_REGION_BEGIN,    GT_WHEN_RUNNING, 6,  false},
    {toggle_region,  GOTRACE_EV_USER_REGION_END,      GT_WHEN_RUNNING, 8,  false},
    {write_log,      GOTRACE_EV_USER_LOG,             GT_WHEN_RUNNING, 3,  false},
    {sample,         GOTRACE_EV_CPU_SAMPLE,           GT_WHEN_EVER,    1,  false},
    {end_generation, GOTRACE_EV_EVENT_BATCH,          GT_WHEN_WORKING, 1,  false},
    {0},
};
/* clang-format on */
