/* The moves that pass procs and goroutines around. */
#include "synth/world.h"

#include <string.h>

static void start_proc(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    gt_world_proc *proc = gt_world_find_proc(world, 0);
    if (proc)
        GT_WORLD_EMIT(world, thread, GOTRACE_EV_PROC_STATUS, GOTRACE_NUMBER(PROC, proc->id),
                      GOTRACE_NUMBER(STATUS, GOTRACE_PROC_IDLE));
    else if (!(proc = gt_world_find_proc(world, GOTRACE_PROC_IDLE)))
        return;
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(PROC, proc->id));
    proc->status = GOTRACE_PROC_RUNNING;
    thread->proc = proc;
}

static void stop_proc(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    if (thread->proc->sweeping)
        return;
    GT_WORLD_EMIT(world, thread, type);
    thread->proc->status = GOTRACE_PROC_IDLE;
    thread->proc = NULL;
}

/* The victim may be the thief itself. */
static void steal_proc(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    gt_world_proc *proc = gt_world_find_proc(world, GOTRACE_PROC_ABANDONED);
    if (!proc && !(proc = gt_world_find_proc(world, GOTRACE_PROC_SYSCALL)))
        return;
    gt_world_thread *victim = &world->no_thread;
    for (size_t i = 0; i < world->thread_count; i++)
        victim = world->threads[i].proc == proc ? &world->threads[i] : victim;
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(PROC, proc->id), GOTRACE_NUMBER(THREAD, victim->id));
    proc->status = GOTRACE_PROC_IDLE;
    victim->proc = NULL;
}

/* The thread exits and another starts, in time under an id that has been used before. */
static void replace_thread(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    (void)world, (void)type;
    uint64_t id = thread->id;
    thread->id = thread->spare_id;
    thread->spare_id = id;
}

static void create(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    gt_world_goroutine *created = gt_world_find_goroutine(world, 0);
    if (!created)
        return;
    /* Callbacks from C take turns on a few goroutines, whose ids come back. */
    bool is_callback = type == GOTRACE_EV_GO_CREATE_SYSCALL;
    uint64_t id = is_callback && created->id ? created->id : gt_world_new_id(world);
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(TARGET, id));
    *created = (gt_world_goroutine){.id = id, .status = GOTRACE_GOROUTINE_RUNNABLE};
    if (type == GOTRACE_EV_GO_CREATE_BLOCKED)
        created->status = GOTRACE_GOROUTINE_WAITING;
    if (is_callback) {
        created->status = GOTRACE_GOROUTINE_SYSCALL;
        thread->goroutine = created;
    }
}

static void run(gt_world_thread *thread, gt_world_goroutine *goroutine)
{
    goroutine->status = GOTRACE_GOROUTINE_RUNNING;
    thread->goroutine = goroutine;
}

static void let_go(gt_world_thread *thread, unsigned status)
{
    thread->goroutine->status = status;
    thread->goroutine = NULL;
}

/* A goroutine sees its pause through, and does not end in the middle of an assist. */
static bool may_leave(const gt_world *world, const gt_world_thread *thread, bool ends)
{
    return world->pauser != thread->goroutine && !(ends && thread->goroutine->assisting);
}

static void start(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    gt_world_goroutine *target = gt_world_find_goroutine(world, GOTRACE_GOROUTINE_RUNNABLE);
    if (!target)
        return;
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(TARGET, target->id));
    run(thread, target);
}

static void pause_goroutine(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    static const char *const stops[] = {"runtime.Gosched", "preempted"};
    static const char *const blocks[] = {"chan receive",
                                         "chan send",
                                         "select",
                                         "sync",
                                         "network",
                                         "sleep",
                                         "sync.(*Cond).Wait",
                                         "forever",
                                         "unspecified",
                                         "preempted",
                                         "GC mark assist wait for work",
                                         "system goroutine wait"};
    if (!may_leave(world, thread, false))
        return;
    bool blocks_it = type == GOTRACE_EV_GO_BLOCK;
    const char *usual = blocks_it ? GT_PICK(world->dice, blocks) : GT_PICK(world->dice, stops);
    gotrace_text reason =
        gt_one_in(world->dice, 32) ? gt_world_text(world) : (gotrace_text){usual, strlen(usual)};
    GT_WORLD_EMIT(world, thread, type, GOTRACE_BYTES(REASON, reason.data, reason.size));
    let_go(thread, blocks_it ? GOTRACE_GOROUTINE_WAITING : GOTRACE_GOROUTINE_RUNNABLE);
}

static void destroy(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    if (!may_leave(world, thread, true))
        return;
    GT_WORLD_EMIT(world, thread, type);
    let_go(thread, 0);
    if (type == GOTRACE_EV_GO_DESTROY_SYSCALL && thread->proc) {
        thread->proc->status = GOTRACE_PROC_ABANDONED;
        thread->proc = NULL;
    }
}

static void unblock(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    gt_world_goroutine *target = gt_world_find_goroutine(world, GOTRACE_GOROUTINE_WAITING);
    if (!target)
        return;
    const gt_world_thread *waker = gt_one_in(world->dice, 16) ? &world->no_thread : thread;
    GT_WORLD_EMIT(world, waker, type, GOTRACE_NUMBER(TARGET, target->id));
    target->status = GOTRACE_GOROUTINE_RUNNABLE;
}

static void switch_to(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    bool ends = type == GOTRACE_EV_GO_SWITCH_DESTROY;
    gt_world_goroutine *target = gt_world_find_goroutine(world, GOTRACE_GOROUTINE_WAITING);
    if (!target || !may_leave(world, thread, ends))
        return;
    GT_WORLD_EMIT(world, thread, type, GOTRACE_NUMBER(TARGET, target->id));
    let_go(thread, ends ? 0 : GOTRACE_GOROUTINE_WAITING);
    run(thread, target);
}

static void begin_syscall(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    if (thread->proc->sweeping || !may_leave(world, thread, false))
        return;
    GT_WORLD_EMIT(world, thread, type);
    thread->goroutine->status = GOTRACE_GOROUTINE_SYSCALL;
    thread->proc->status = GOTRACE_PROC_SYSCALL;
}

static void end_syscall(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    GT_WORLD_EMIT(world, thread, type);
    thread->goroutine->status = GOTRACE_GOROUTINE_RUNNING;
    thread->proc->status = GOTRACE_PROC_RUNNING;
}

static void end_blocked_syscall(gt_world *world, gt_world_thread *thread, gotrace_type type)
{
    GT_WORLD_EMIT(world, thread, type);
    let_go(thread, GOTRACE_GOROUTINE_RUNNABLE);
}

/* clang-format off */
const gt_move gt_scheduling_moves[] = {
    {start_proc,          GOTRACE_EV_PROC_START,             GT_WHEN_EMPTY | GT_WHEN_STRANDED,     12, true},
    {stop_proc,           GOTRACE_EV_PROC_STOP,              GT_WHEN_LOOKING | GT_WHEN_CALLING,    4,  true},
    {steal_proc,          GOTRACE_EV_PROC_STEAL,             GT_WHEN_EVER,                         3,  true},
    {replace_thread,      GOTRACE_EV_PROC_START,             GT_WHEN_EMPTY,                        2,  false},
    {create,              GOTRACE_EV_GO_CREATE,              GT_WHEN_WORKING,                      6,  true},
    {create,              GOTRACE_EV_GO_CREATE_BLOCKED,      GT_WHEN_RUNNING,                      2,  false},
    {create,              GOTRACE_EV_GO_CREATE_SYSCALL,      GT_WHEN_EMPTY,                        1,  false},
    {start,               GOTRACE_EV_GO_START,               GT_WHEN_LOOKING,                      40, true},
    {pause_goroutine,     GOTRACE_EV_GO_STOP,                GT_WHEN_RUNNING,                      4,  true},
    {pause_goroutine,     GOTRACE_EV_GO_BLOCK,               GT_WHEN_RUNNING,                      10, false},
    {destroy,             GOTRACE_EV_GO_DESTROY,             GT_WHEN_RUNNING,                      3,  false},
    {destroy,             GOTRACE_EV_GO_DESTROY_SYSCALL,     GT_WHEN_CALLING | GT_WHEN_STRANDED,   2,  false},
    {unblock,             GOTRACE_EV_GO_UNBLOCK,             GT_WHEN_EVER,                         6,  true},
    {switch_to,           GOTRACE_EV_GO_SWITCH,              GT_WHEN_RUNNING,                      4,  false},
    {switch_to,           GOTRACE_EV_GO_SWITCH_DESTROY,      GT_WHEN_RUNNING,                      2,  false},
    {begin_syscall,       GOTRACE_EV_GO_SYSCALL_BEGIN,       GT_WHEN_RUNNING,                      8,  false},
    {end_syscall,         GOTRACE_EV_GO_SYSCALL_END,         GT_WHEN_CALLING,                      10, true},
    {end_blocked_syscall, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, GT_WHEN_STRANDED | GT_WHEN_RETURNING, 10, true},
    {0},
};
/* clang-format on */
