/* The actions that pass procs and goroutines around. */
#include "synth/simulation.h"

#include <string.h>

static void start_proc(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    const uint64_t *proc = gt_sim_find_proc(sim, 0);
    if (proc)
        GT_SIM_EMIT(sim, thread, GOTRACE_EV_PROC_STATUS, GOTRACE_NUMBER(PROC, *proc),
                    GOTRACE_NUMBER(STATUS, GOTRACE_PROC_IDLE));
    else if (!(proc = gt_sim_find_proc(sim, GOTRACE_PROC_IDLE)))
        return;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(PROC, *proc));
}

/* The victim may be the thief itself. */
static void steal_proc(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    const uint64_t *proc = gt_sim_find_proc(sim, GOTRACE_PROC_ABANDONED);
    if (!proc && !(proc = gt_sim_find_proc(sim, GOTRACE_PROC_SYSCALL)))
        return;
    const gt_thread *victim = gt_model_find_proc(sim->model, *proc)->holder;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(PROC, *proc),
                GOTRACE_NUMBER(THREAD, victim ? victim->node.id : GOTRACE_NONE));
}

/* The thread exits and another starts, in time under an id that has been used before. */
static void replace_thread(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    (void)type;
    for (gt_sim_thread *place = sim->threads; place < sim->threads + sim->thread_count; place++)
        if (place->id == thread)
            *place = (gt_sim_thread){.id = place->spare_id, .spare_id = thread};
}

static void create(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    gt_sim_goroutine *created = gt_sim_find_goroutine(sim, 0);
    if (!created)
        return;
    /* Callbacks from C take turns on a few goroutines, whose ids come back. */
    bool is_callback = type == GOTRACE_EV_GO_CREATE_SYSCALL;
    *created = (gt_sim_goroutine){.id = is_callback && created->id ? created->id : gt_sim_new_id(sim)};
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TARGET, created->id));
}

static void start(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    gt_sim_goroutine *target = gt_sim_find_goroutine(sim, GOTRACE_GOROUTINE_RUNNABLE);
    if (target)
        GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TARGET, target->id));
}

static void stop_or_block(gt_sim *sim, uint64_t thread, gotrace_type type)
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
    const char *usual = type == GOTRACE_EV_GO_BLOCK ? GT_PICK(sim->rng, blocks) : GT_PICK(sim->rng, stops);
    gotrace_text reason = gt_one_in(sim->rng, 32) ? gt_sim_text(sim) : (gotrace_text){usual, strlen(usual)};
    GT_SIM_EMIT(sim, thread, type, GOTRACE_BYTES(REASON, reason.data, reason.size));
}

static void unblock(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    gt_sim_goroutine *target = gt_sim_find_goroutine(sim, GOTRACE_GOROUTINE_WAITING);
    if (!target)
        return;
    uint64_t waker = gt_one_in(sim->rng, 16) ? GOTRACE_NONE : thread;
    GT_SIM_EMIT(sim, waker, type, GOTRACE_NUMBER(TARGET, target->id));
}

static void switch_to(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    bool ends = type == GOTRACE_EV_GO_SWITCH_DESTROY;
    gt_sim_goroutine *target = gt_sim_find_goroutine(sim, GOTRACE_GOROUTINE_WAITING);
    if (target && gt_sim_allows(sim, thread, ends ? GOTRACE_EV_GO_DESTROY : GOTRACE_EV_GO_BLOCK))
        GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TARGET, target->id));
}

/* clang-format off */
const gt_action gt_scheduler_actions[] = {
    {start_proc,       GOTRACE_EV_PROC_START,             GT_WHEN_IDLE | GT_WHEN_SYSCALL_NO_PROC,             12, true},
    {gt_sim_emit_bare, GOTRACE_EV_PROC_STOP,              GT_WHEN_PROC_ONLY | GT_WHEN_SYSCALL,                4,  true},
    {steal_proc,       GOTRACE_EV_PROC_STEAL,             GT_WHEN_ANY,                                        3,  true},
    {replace_thread,   GOTRACE_EV_PROC_START,             GT_WHEN_IDLE,                                       2,  false},
    {create,           GOTRACE_EV_GO_CREATE,              GT_WHEN_PROC_RUNNING,                               6,  true},
    {create,           GOTRACE_EV_GO_CREATE_BLOCKED,      GT_WHEN_RUNNING,                                    2,  false},
    {create,           GOTRACE_EV_GO_CREATE_SYSCALL,      GT_WHEN_IDLE,                                       1,  false},
    {start,            GOTRACE_EV_GO_START,               GT_WHEN_PROC_ONLY,                                  40, true},
    {stop_or_block,    GOTRACE_EV_GO_STOP,                GT_WHEN_RUNNING,                                    4,  true},
    {stop_or_block,    GOTRACE_EV_GO_BLOCK,               GT_WHEN_RUNNING,                                    10, false},
    {gt_sim_emit_bare, GOTRACE_EV_GO_DESTROY,             GT_WHEN_RUNNING,                                    3,  false},
    {gt_sim_emit_bare, GOTRACE_EV_GO_DESTROY_SYSCALL,     GT_WHEN_SYSCALL | GT_WHEN_SYSCALL_NO_PROC,          2,  false},
    {unblock,          GOTRACE_EV_GO_UNBLOCK,             GT_WHEN_ANY,                                        6,  true},
    {switch_to,        GOTRACE_EV_GO_SWITCH,              GT_WHEN_RUNNING,                                    4,  false},
    {switch_to,        GOTRACE_EV_GO_SWITCH_DESTROY,      GT_WHEN_RUNNING,                                    2,  false},
    {gt_sim_emit_bare, GOTRACE_EV_GO_SYSCALL_BEGIN,       GT_WHEN_RUNNING,                                    8,  false},
    {gt_sim_emit_bare, GOTRACE_EV_GO_SYSCALL_END,         GT_WHEN_SYSCALL,                                    10, true},
    {gt_sim_emit_bare, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, GT_WHEN_SYSCALL_NO_PROC | GT_WHEN_SYSCALL_NEW_PROC, 10, true},
    {0},
};
/* clang-format on */
