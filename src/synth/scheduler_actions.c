/* The actions that pass procs and goroutines around. */
#include "synth/simulation.h"

#include <string.h>

#define FOREVER GT_V1_FINAL_REASON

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

static void steal_proc(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    const uint64_t *proc = gt_sim_find_proc(sim, GOTRACE_PROC_ABANDONED);
    if (!proc && !(proc = gt_sim_find_proc(sim, GOTRACE_PROC_SYSCALL)))
        return;
    const gt_thread *victim = gt_model_find_proc(sim->model, *proc)->holder;
    if (victim && !gt_sim_has(sim, victim->node.id == thread ? GT_SELF_STEALS : GT_STOLEN_PROCS))
        return;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(PROC, *proc),
                GOTRACE_NUMBER(THREAD, victim ? victim->node.id : GOTRACE_NONE));
}

/* The thread exits and another starts. */
static void replace_thread(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    (void)type;
    uint64_t fresh = gt_sim_new_id(sim, GT_HUGE_THREAD_IDS);
    uint64_t spare = gt_sim_has(sim, GT_REUSED_THREAD_IDS) ? thread : fresh;
    for (gt_sim_thread *place = sim->threads; place < sim->threads + sim->thread_count; place++)
        if (place->id == thread)
            *place = (gt_sim_thread){.id = place->spare_id, .spare_id = spare};
}

static void create(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    gt_sim_goroutine *created = gt_sim_find_goroutine(sim, 0);
    if (!created)
        return;
    /* Callbacks from C take turns on a few goroutines, whose ids come back. */
    bool reuses =
        type == GOTRACE_EV_GO_CREATE_SYSCALL && created->id && gt_sim_has(sim, GT_REUSED_GOROUTINE_IDS);
    uint64_t fresh = gt_sim_new_id(sim, GT_HUGE_GOROUTINE_IDS);
    *created =
        (gt_sim_goroutine){.id = reuses ? created->id : fresh, .is_worker = reuses && created->is_worker};
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TARGET, created->id));
}

static void start(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    gt_sim_goroutine *target = gt_sim_find_goroutine(sim, GOTRACE_GOROUTINE_RUNNABLE);
    if (!target)
        return;
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TARGET, target->id));
    gt_sim_offer_work(sim, thread);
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
                                         "unspecified",
                                         "preempted",
                                         "GC mark assist wait for work",
                                         "system goroutine wait"};
    const char *usual = type == GOTRACE_EV_GO_BLOCK ? GT_PICK(sim->rng, blocks) : GT_PICK(sim->rng, stops);
    gotrace_text odd = gt_one_in(sim->rng, 2) ? gt_sim_text(sim) : (gotrace_text){FOREVER, strlen(FOREVER)};
    gotrace_text reason = gt_sim_strays(sim, GT_ODD_REASONS, 16) ? odd : (gotrace_text){usual, strlen(usual)};
    GT_SIM_EMIT(sim, thread, type, GOTRACE_BYTES(REASON, reason.data, reason.size));
}

/* Only one in a trace does, so that the rest have work. */
static void block_forever(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    gt_sim_goroutine *place = gt_sim_place(sim, thread);
    if (place != sim->goroutines)
        return;
    place->is_stuck = true;
    gt_sim_emit_text(sim, thread, type, FOREVER);
}

static void unblock(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    gt_sim_goroutine *target = gt_sim_find_goroutine(sim, GOTRACE_GOROUTINE_WAITING);
    if (!target)
        return;
    uint64_t waker = gt_sim_strays(sim, GT_THREADLESS_WAKEUPS, 16) ? GOTRACE_NONE : thread;
    GT_SIM_EMIT(sim, waker, type, GOTRACE_NUMBER(TARGET, target->id));
}

/* Go's parser takes out these four records, so nothing of the goroutine's may come between them. */
static void wake_in_vain(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    gt_sim_goroutine *target = gt_sim_find_goroutine(sim, GOTRACE_GOROUTINE_WAITING);
    if (!target)
        return;
    GT_SIM_EMIT(sim, thread, GOTRACE_EV_GO_UNBLOCK, GOTRACE_NUMBER(TARGET, target->id));
    GT_SIM_EMIT(sim, thread, type, GOTRACE_NUMBER(TARGET, target->id));
    if (sim->status == GOTRACE_OK && sim->generator->events_left)
        gt_writer_call_futile(sim->writer, target->id);
    gt_sim_emit_text(sim, thread, GOTRACE_EV_GO_BLOCK, "chan receive");
}

static void name_timer(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    (void)type;
    gt_writer_name_timer(sim->writer, gt_sim_held(sim, thread)->goroutine_id);
}

/* The writer ends generations in every v2 format, though only the latest has a record for it. */
static void end_generation(gt_sim *sim, uint64_t thread, gotrace_type type)
{
    (void)thread, (void)type;
    if (gt_one_in(sim->rng, 4) &&
        (!gt_model_has_pauses(sim->model) || gt_sim_has(sim, GT_PAUSES_ACROSS_GENERATIONS)))
        gt_sim_end_generation(sim);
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
    {start_proc,       GOTRACE_EV_PROC_START,             GT_WHEN_IDLE | GT_WHEN_SYSCALL_NO_PROC,             12, GT_REQUIRED},
    {gt_sim_emit_bare, GOTRACE_EV_PROC_STOP,              GT_WHEN_PROC_ONLY | GT_WHEN_SYSCALL,                4,  GT_REQUIRED},
    {steal_proc,       GOTRACE_EV_PROC_STEAL,             GT_WHEN_ANY,                                        3,  GT_REQUIRED},
    {replace_thread,   GOTRACE_EV_PROC_START,             GT_WHEN_IDLE,                                       2,  GT_USUAL},
    {create,           GOTRACE_EV_GO_CREATE,              GT_WHEN_PROC_RUNNING,                               6,  GT_REQUIRED},
    {create,           GOTRACE_EV_GO_CREATE_BLOCKED,      GT_WHEN_RUNNING,                                    2,  GT_COROUTINES},
    {create,           GOTRACE_EV_GO_CREATE_SYSCALL,      GT_WHEN_IDLE,                                       1,  GT_CALLBACKS},
    {start,            GOTRACE_EV_GO_START,               GT_WHEN_PROC_ONLY,                                  40, GT_REQUIRED},
    {stop_or_block,    GOTRACE_EV_GO_STOP,                GT_WHEN_RUNNING,                                    4,  GT_REQUIRED},
    {stop_or_block,    GOTRACE_EV_GO_BLOCK,               GT_WHEN_RUNNING,                                    10, GT_USUAL},
    {block_forever,    GOTRACE_EV_GO_BLOCK,               GT_WHEN_RUNNING,                                    1,  GT_USUAL},
    {gt_sim_emit_bare, GOTRACE_EV_GO_DESTROY,             GT_WHEN_RUNNING,                                    3,  GT_USUAL},
    {gt_sim_emit_bare, GOTRACE_EV_GO_DESTROY_SYSCALL,     GT_WHEN_SYSCALL | GT_WHEN_SYSCALL_NO_PROC,          2,  GT_CALLBACKS},
    {unblock,          GOTRACE_EV_GO_UNBLOCK,             GT_WHEN_ANY,                                        6,  GT_REQUIRED},
    {wake_in_vain,     GOTRACE_EV_GO_START,               GT_WHEN_PROC_ONLY,                                  3,  GT_FUTILE_WAKEUPS},
    {name_timer,       GOTRACE_EV_GO_UNBLOCK,             GT_WHEN_RUNNING,                                    1,  GT_TIMER_GOROUTINES},
    {switch_to,        GOTRACE_EV_GO_SWITCH,              GT_WHEN_RUNNING,                                    4,  GT_COROUTINES},
    {switch_to,        GOTRACE_EV_GO_SWITCH_DESTROY,      GT_WHEN_RUNNING,                                    2,  GT_COROUTINES},
    {gt_sim_emit_bare, GOTRACE_EV_GO_SYSCALL_BEGIN,       GT_WHEN_RUNNING,                                    8,  GT_USUAL},
    {gt_sim_emit_bare, GOTRACE_EV_GO_SYSCALL_END,         GT_WHEN_SYSCALL,                                    10, GT_REQUIRED},
    {gt_sim_emit_bare, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, GT_WHEN_SYSCALL_NO_PROC | GT_WHEN_SYSCALL_NEW_PROC, 10, GT_REQUIRED},
    {gt_sim_emit_bare, GOTRACE_EV_CPU_SAMPLE,             GT_WHEN_ANY,                                        1,  GT_USUAL},
    {end_generation,   GOTRACE_EV_EVENT_BATCH,            GT_WHEN_PROC_RUNNING,                               1,  GT_SHORT_GENERATIONS},
    {0},
};
/* clang-format on */
