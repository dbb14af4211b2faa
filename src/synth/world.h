/* A small Go program that does things at random: its threads, procs and goroutines, and their moves.
 *
 * It knows only enough to choose what a runtime could do next. The writer numbers the events, and checks
 * them against the scheduler's full state machine. */
#ifndef GT_WORLD_H
#define GT_WORLD_H

#include <gotrace/writer.h>

#include "synth/generate.h"

#define GT_WORLD_THREADS 12
#define GT_WORLD_PROCS 8
#define GT_WORLD_GOROUTINES 64
#define GT_WORLD_TASKS 8
#define GT_WORLD_DEPTH 12
#define GT_WORLD_FRAMES (2 * GT_V2_MAX_FRAMES)
#define GT_WORLD_TEXTS 32

typedef struct {
    uint64_t task;
    gotrace_text name;
} gt_world_region;

typedef struct {
    uint64_t id;
    unsigned status; /* a gotrace_goroutine_status; 0 for a free place */
    bool assisting;
    size_t inherited; /* regions that were open before the trace began */
    size_t depth;
    gt_world_region regions[GT_WORLD_DEPTH];
} gt_world_goroutine;

typedef struct {
    uint64_t id;
    unsigned status; /* a gotrace_proc_status; 0 until the trace has stated it */
    bool sweeping;
} gt_world_proc;

typedef struct {
    uint64_t id;
    uint64_t spare_id; /* that of a thread that has exited, or has yet to start */
    gt_world_proc *proc;
    gt_world_goroutine *goroutine;
} gt_world_thread;

typedef struct {
    gt_commission *commission;
    gt_dice *dice;
    gotrace_writer *writer;
    gotrace_status status; /* the writer's first failure */

    gt_world_thread threads[GT_WORLD_THREADS];
    gt_world_thread no_thread;
    gt_world_proc procs[GT_WORLD_PROCS];
    gt_world_goroutine goroutines[GT_WORLD_GOROUTINES];
    uint64_t tasks[GT_WORLD_TASKS]; /* the open ones; 0 for a free place */
    size_t thread_count, proc_count, goroutine_count;
    const gt_world_goroutine *pauser; /* the one that has stopped the world */
    bool collecting;
    bool opening;
    bool has_huge_ids;
    uint64_t ids_used;
    uint64_t heap;
    uint64_t generation_events;

    uint64_t time;
    uint64_t tied_thread; /* that of the latest event */
    bool ties_threads;    /* events of several threads have this time */
    bool ties_freely;     /* all events of this time may be tied with other threads' */
    size_t tie_odds;

    gotrace_text texts[GT_WORLD_TEXTS];
    gotrace_frame frames[GT_WORLD_FRAMES];
    char text_room[GT_WORLD_TEXTS][GT_V2_MAX_TEXT];
    gotrace_builder builder;
} gt_world;

/* What a thread holds. */
enum {
    GT_WHEN_EMPTY = 1 << 0,
    GT_WHEN_LOOKING = 1 << 1,   /* a proc alone */
    GT_WHEN_RUNNING = 1 << 2,   /* a proc and a running goroutine */
    GT_WHEN_CALLING = 1 << 3,   /* both, in a system call */
    GT_WHEN_STRANDED = 1 << 4,  /* a goroutine in a system call, and no proc */
    GT_WHEN_RETURNING = 1 << 5, /* that, and a new proc */
    GT_WHEN_WORKING = GT_WHEN_LOOKING | GT_WHEN_RUNNING,
    GT_WHEN_EVER = (1 << 6) - 1
};

/* Something that a thread may do. `make` does nothing if the world turns out not to allow it. */
typedef struct {
    void (*make)(gt_world *world, gt_world_thread *thread, gotrace_type type);
    gotrace_type type; /* a format without it has no such move */
    uint8_t when;
    uint8_t weight;
    bool vital; /* without it the world could come to a halt, so every trace has it */
} gt_move;

/* Both end with a move whose `make` is NULL. */
extern const gt_move gt_scheduling_moves[];
extern const gt_move gt_activity_moves[];

/* world.c */

/* Makes up the ids, texts and frames. All else must be set, or zero. */
void gt_world_furnish(gt_world *world);

bool gt_world_has(const gt_world *world, gotrace_type type);
uint64_t gt_world_new_id(gt_world *world);
gotrace_text gt_world_text(gt_world *world);

/* One with this status, or NULL. Status 0 finds a free place, or a proc that is not stated yet. */
gt_world_goroutine *gt_world_find_goroutine(gt_world *world, unsigned status);
gt_world_proc *gt_world_find_proc(gt_world *world, unsigned status);

/* Writes an event of the thread, with a time and stacks made up for it. No value may roll the dice. */
#define GT_WORLD_EMIT(world, thread, ...)                                                                    \
    gt_world_emit(world, thread, GOTRACE_BUILD(&(world)->builder, 0, __VA_ARGS__))
void gt_world_emit(gt_world *world, const gt_world_thread *thread, gotrace_status built);

void gt_world_end_generation(gt_world *world);

/* opening.c */

/* States what was under way when the trace began. */
void gt_world_open(gt_world *world);

#endif
