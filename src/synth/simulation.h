/* A simulated Go program: its threads, procs and goroutines, and the actions that they take at random.
 *
 * It makes up their ids, and chooses what a runtime could do next. Their state is in the writer's model.
 *
 * A corner that only changes values takes the same draws whether it is on or off. So a seed tells the same
 * story without it, which is how a failure can be laid to that corner. */
#ifndef GT_SIMULATION_H
#define GT_SIMULATION_H

#include "synth/generate.h"
#include "writer/writer.h"

#define GT_SIM_THREADS 12
#define GT_SIM_PROCS 8
#define GT_SIM_GOROUTINES 64
#define GT_SIM_TASKS 8
#define GT_SIM_DEPTH 12
#define GT_SIM_FRAMES (2 * GT_V2_MAX_FRAMES)
#define GT_SIM_TEXTS 32

/* A place for a goroutine, which is free unless one of that id lives. */
typedef struct {
    uint64_t id;
    size_t inherited; /* regions that were open before the trace began */
    bool is_worker;   /* it has been labelled */
    bool is_stuck;    /* it has blocked for ever */
} gt_sim_goroutine;

typedef struct {
    uint64_t id;
    uint64_t spare_id; /* that of a thread that has exited, or has yet to start */
} gt_sim_thread;

typedef struct {
    gt_generator *generator;
    gt_rng *rng;
    gotrace_writer *writer;
    const gt_model *model;
    gotrace_status status; /* the writer's first failure */

    gt_sim_thread threads[GT_SIM_THREADS];
    uint64_t procs[GT_SIM_PROCS];
    gt_sim_goroutine goroutines[GT_SIM_GOROUTINES];
    uint64_t tasks[GT_SIM_TASKS]; /* the open ones; 0 for a free place */
    size_t thread_count, proc_count, goroutine_count;
    uint64_t corners; /* the bits of this trace's */
    bool opening;
    uint64_t ids_used;
    uint64_t heap;
    uint64_t generation_events;

    uint64_t time;
    uint64_t tied_thread; /* that of the latest event */
    bool ties_threads;    /* events of several threads have this time */
    bool ties_freely;     /* all events of this time may be tied with other threads' */
    size_t tie_odds;

    gotrace_text texts[GT_SIM_TEXTS];
    gotrace_frame frames[GT_SIM_FRAMES];
    char text_room[GT_SIM_TEXTS][GT_V2_MAX_TEXT];
    gotrace_builder builder;
} gt_sim;

/* What a thread holds. */
enum {
    GT_WHEN_IDLE = 1 << 0,
    GT_WHEN_PROC_ONLY = 1 << 1,        /* a proc alone */
    GT_WHEN_RUNNING = 1 << 2,          /* a proc and a running goroutine */
    GT_WHEN_SYSCALL = 1 << 3,          /* both, in a system call */
    GT_WHEN_SYSCALL_NO_PROC = 1 << 4,  /* a goroutine in a system call, and no proc */
    GT_WHEN_SYSCALL_NEW_PROC = 1 << 5, /* that, and a new proc */
    GT_WHEN_PROC_RUNNING = GT_WHEN_PROC_ONLY | GT_WHEN_RUNNING,
    GT_WHEN_ANY = (1 << 6) - 1
};

/* Something that a thread may do, if gt_sim_allows it. `run` does nothing if it finds no one to do it to. */
typedef struct {
    void (*run)(gt_sim *sim, uint64_t thread, gotrace_type type);
    gotrace_type type; /* a format that cannot say it has no such action */
    uint8_t when;
    uint8_t weight;
    int need; /* a gt_corner, without which a trace lacks the action; or one of these */
} gt_action;

enum {
    GT_USUAL = -1,
    GT_REQUIRED = -2 /* without it the program could deadlock, so every trace has it */
};

/* Each ends with an action whose `run` is NULL. */
extern const gt_action gt_scheduler_actions[];
extern const gt_action gt_collector_actions[];
extern const gt_action gt_user_actions[];

static inline bool gt_sim_has(const gt_sim *sim, gt_corner corner)
{
    return sim->corners & GT_CORNER_BIT(corner);
}

/* Now and then, in a trace with the corner. */
static inline bool gt_sim_strays(gt_sim *sim, gt_corner corner, size_t odds)
{
    return gt_one_in(sim->rng, odds) && gt_sim_has(sim, corner);
}

/* simulation.c */

/* Chooses the corners, and makes up the ids, texts and frames. All else must be set, or zero. */
void gt_sim_randomize(gt_sim *sim);

bool gt_sim_format_has(const gt_sim *sim, gotrace_type type);
/* `huge` is the corner for this kind of id. */
uint64_t gt_sim_new_id(gt_sim *sim, gt_corner huge);
gotrace_text gt_sim_text(gt_sim *sim);

/* What the thread holds. */
const gt_thread *gt_sim_held(const gt_sim *sim, uint64_t thread);
/* That of the goroutine that the thread holds. */
gt_sim_goroutine *gt_sim_place(gt_sim *sim, uint64_t thread);
/* Whether the ranges that are open, and the corners, let the thread write such an event. */
bool gt_sim_allows(gt_sim *sim, uint64_t thread, gotrace_type type);

/* One with this status, or NULL. Status 0 finds a free place, or a proc that is not stated yet. */
gt_sim_goroutine *gt_sim_find_goroutine(gt_sim *sim, unsigned status);
const uint64_t *gt_sim_find_proc(gt_sim *sim, unsigned status);

/* Writes an event of the thread, with a time and stacks made up for it. No value may use the rng. */
#define GT_SIM_EMIT(sim, thread, ...) gt_sim_emit(sim, thread, GOTRACE_BUILD(&(sim)->builder, 0, __VA_ARGS__))
void gt_sim_emit(gt_sim *sim, uint64_t thread, gotrace_status built);
/* With its one text. */
void gt_sim_emit_text(gt_sim *sim, uint64_t thread, gotrace_type type, const char *text);
/* The action for an event that needs no values. */
void gt_sim_emit_bare(gt_sim *sim, uint64_t thread, gotrace_type type);

void gt_sim_end_generation(gt_sim *sim);

/* collector_actions.c */

/* Makes a worker of the goroutine that has just started, now and then. */
void gt_sim_offer_work(gt_sim *sim, uint64_t thread);

/* initial_statuses.c */

/* States what was under way when the trace began. */
void gt_sim_emit_initial_statuses(gt_sim *sim);

#endif
