/* The actions that pass procs and goroutines around. */
#include "synth/simulation.h"

#include <string.h>

static void start_proc(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    gt_sim_proc *proc = gt_sim_find_proc(sim, 0);
    if (proc)
        GT_SIM_EMIT(sim, thread, GOTRACE_EV_PROC_STATUS, GOTRACE_NUMBER(PROC, proc->id),
                    GOTRACE_NUMBER(STATUS, GOTRACE_PROC_IDLE));
    else if (!(proc = gt_sim_find_proc(sim, GOTRACE_PROC_IDLE)))
        return;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(PROC, proc->id));
    proc->status = GOTRACE_PROC_RUNNING;
    thread->proc = proc;
}

static void stop_proc(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    if (thread->proc->sweeping)
        return;
    GT_SIM_EMIT(sim, thread, type);
    thread->proc->status = GOTRACE_PROC_IDLE;
    thread->proc = NULL;
}

/* The victim may be the thief itself. */
static void steal_proc(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    gt_sim_proc *proc = gt_sim_find_proc(sim, GOTRACE_PROC_ABANDONED);
    if (!proc && !(proc = gt_sim_find_proc(sim, GOTRACE_PROC_SYSCALL)))
        return;
    gt_sim_thread *victim = &sim->no_thread;
    for (size_t i = 0; i < sim->thread_count; i++)
        victim = sim->threads[i].proc == proc ? &sim->threads[i] : victim;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(PROC, proc->id), GOTRACE_NUMBER(THREAD, victim->id));
    proc->status = GOTRACE_PROC_IDLE;
    victim->proc = NULL;
}

/* The thread exits and another starts, in time under an id that has been used before. */
static void replace_thread(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    (void)sim, (void)type;
    uint64_t id = thread->id;
    thread->id = thread->spare_id;
    thread->spare_id = id;
}

static void create(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    gt_sim_goroutine *created = gt_sim_find_goroutine(sim, 0);
    if (!created)
        return;
    /* Callbacks from C take turns on a few goroutines, whose ids come back. */
    bool is_callback = type == GOTRACE_EV_GO_CREATE_SYSCALL;
    uint64_t id = is_callback && created->id ? created->id : gt_sim_new_id(sim);
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TARGET, id));
    *created = (gt_sim_goroutine){.id = id, .status = GOTRACE_GOROUTINE_RUNNABLE};
    if (type == GOTRACE_EV_GO_CREATE_BLOCKED)
        created->status = GOTRACE_GOROUTINE_WAITING;
    if (is_callback) {
        created->status = GOTRACE_GOROUTINE_SYSCALL;
        thread->goroutine = created;
    }
}

static void set_running(gt_sim_thread *thread, gt_sim_goroutine *goroutine)
{
    goroutine->status = GOTRACE_GOROUTINE_RUNNING;
    thread->goroutine = goroutine;
}

static void release_goroutine(gt_sim_thread *thread, unsigned status)
{
    thread->goroutine->status = status;
    thread->goroutine = NULL;
}

/* A goroutine keeps running while it has the world stopped, and does not end in the middle of an assist. */
static bool may_leave(const gt_sim *sim, const gt_sim_thread *thread, bool ends)
{
    return sim->stw_goroutine != thread->goroutine && !(ends && thread->goroutine->assisting);
}

static void start(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    gt_sim_goroutine *target = gt_sim_find_goroutine(sim, GOTRACE_GOROUTINE_RUNNABLE);
    if (!target)
        return;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TARGET, target->id));
    set_running(thread, target);
}

static void stop_or_block(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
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
    if (!may_leave(sim, thread, false))
        return;
    bool blocks_it = type == GOTRACE_EV_GO_BLOCK;
    const char *usual = blocks_it ? GT_PICK(sim->rng, blocks) : GT_PICK(sim->rng, stops);
    gotrace_text reason = gt_one_in(sim->rng, 32) ? gt_sim_text(sim) : (gotrace_text){usual, strlen(usual)};
    GT_SIM_EMIT(sim, thread, type, GOTRACE_BYTES(REASON, reason.data, reason.size));
    release_goroutine(thread, blocks_it ? GOTRACE_GOROUTINE_WAITING : GOTRACE_GOROUTINE_RUNNABLE);
}

static void destroy(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    if (!may_leave(sim, thread, true))
        return;
    GT_SIM_EMIT(sim, thread, type);
    release_goroutine(thread, 0);
    if (type == GOTRACE_EV_GO_DESTROY_SYSCALL && thread->proc) {
        thread->proc->status = GOTRACE_PROC_ABANDONED;
        thread->proc = NULL;
    }
}

static void unblock(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    gt_sim_goroutine *target = gt_sim_find_goroutine(sim, GOTRACE_GOROUTINE_WAITING);
    if (!target)
        return;
    const gt_sim_thread *waker = gt_one_in(sim->rng, 16) ? &sim->no_thread : thread;
    GT_SIM_EMIT(sim, waker, type, GOTRACE_NUMBER(TARGET, target->id));
    target->status = GOTRACE_GOROUTINE_RUNNABLE;
}

static void switch_to(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    bool ends = type == GOTRACE_EV_GO_SWITCH_DESTROY;
    gt_sim_goroutine *target = gt_sim_find_goroutine(sim, GOTRACE_GOROUTINE_WAITING);
    if (!target || !may_leave(sim, thread, ends))
        return;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TARGET, target->id));
    release_goroutine(thread, ends ? 0 : GOTRACE_GOROUTINE_WAITING);
    set_running(thread, target);
}

static void begin_syscall(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    if (thread->proc->sweeping || !may_leave(sim, thread, false))
        return;
    GT_SIM_EMIT(sim, thread, type);
    thread->goroutine->status = GOTRACE_GOROUTINE_SYSCALL;
    thread->proc->status = GOTRACE_PROC_SYSCALL;
}

static void end_syscall(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    GT_SIM_EMIT(sim, thread, type);
    thread->goroutine->status = GOTRACE_GOROUTINE_RUNNING;
    thread->proc->status = GOTRACE_PROC_RUNNING;
}

static void end_blocked_syscall(gt_sim *sim, gt_sim_thread *thread, gotrace_type type)
{
    GT_SIM_EMIT(sim, thread, type);
    release_goroutine(thread, GOTRACE_GOROUTINE_RUNNABLE);
}

/* clang-format off */
const gt_action gt_scheduler_actions[] = {
    {start_proc,          GOTRACE_EV_PROC_START,             GT_WHEN_IDLE | GT_WHEN_SYSCALL_NO_PROC,             12, true},
    {stop_proc,           GOTRACE_EV_PROC_STOP,              GT_WHEN_PROC_ONLY | GT_WHEN_SYSCALL,                4,  true},
    {steal_proc,          GOTRACE_EV_PROC_STEAL,             GT_WHEN_ANY,                                        3,  true},
    {replace_thread,      GOTRACE_EV_PROC_START,             GT_WHEN_IDLE,                                       2,  false},
    {create,              GOTRACE_EV_GO_CREATE,              GT_WHEN_PROC_RUNNING,                               6,  true},
    {create,              GOTRACE_EV_GO_CREATE_BLOCKED,      GT_WHEN_RUNNING,                                    2,  false},
    {create,              GOTRACE_EV_GO_CREATE_SYSCALL,      GT_WHEN_IDLE,                                       1,  false},
    {start,               GOTRACE_EV_GO_START,               GT_WHEN_PROC_ONLY,                                  40, true},
    {stop_or_block,       GOTRACE_EV_GO_STOP,                GT_WHEN_RUNNING,                                    4,  true},
    {stop_or_block,       GOTRACE_EV_GO_BLOCK,               GT_WHEN_RUNNING,                                    10, false},
    {destroy,             GOTRACE_EV_GO_DESTROY,             GT_WHEN_RUNNING,                                    3,  false},
    {destroy,             GOTRACE_EV_GO_DESTROY_SYSCALL,     GT_WHEN_SYSCALL | GT_WHEN_SYSCALL_NO_PROC,          2,  false},
    {unblock,             GOTRACE_EV_GO_UNBLOCK,             GT_WHEN_ANY,                                        6,  true},
    {switch_to,           GOTRACE_EV_GO_SWITCH,              GT_WHEN_RUNNING,                                    4,  false},
    {switch_to,           GOTRACE_EV_GO_SWITCH_DESTROY,      GT_WHEN_RUNNING,                                    2,  false},
    {begin_syscall,       GOTRACE_EV_GO_SYSCALL_BEGIN,       GT_WHEN_RUNNING,                                    8,  false},
    {end_syscall,         GOTRACE_EV_GO_SYSCALL_END,         GT_WHEN_SYSCALL,                                    10, true},
    {end_blocked_syscall, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, GT_WHEN_SYSCALL_NO_PROC | GT_WHEN_SYSCALL_NEW_PROC, 10, true},
    {0},
};
/* clang-format on */
