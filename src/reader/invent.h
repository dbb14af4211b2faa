/* Invents the fewest events that take a goroutine or proc from the state it has to the one it needs: those
 * that v1 does not record, and those that damage has lost. These functions do nothing after a failure, and
 * may fall short in states that no runtime reaches. */
#ifndef GT_INVENT_H
#define GT_INVENT_H

#include "reader/deliver.h"

typedef struct {
    gt_delivery *delivery;
    gt_model *model;
    uint64_t ticks; /* of the record at hand, which is the cause */
    bool warns;     /* the events make up for a fault */

    uint64_t ids_used;
    uint64_t next_proc_id;
    const gt_map *procs_to_come; /* whose ids are not spare */
    gt_proc *spare_proc;
    gt_thread *thread_with_proc, *thread_with_goroutine;

    uint64_t gomaxprocs;      /* as delivered */
    bool raises_gomaxprocs;   /* procs may be in use that the trace's own leaves out */
    bool awaits_procs_change; /* this generation has one */
} gt_inventor;

/* Delivers an event that stands outside the file's sequence numbers, as all do in v1. */
gt_fault gt_deliver_out_of_turn(gt_inventor *inventor, gt_thread *thread, const gotrace_event *event);
/* The event needs no schema. `thread` may be NULL, after a failure. */
void gt_invent_event(gt_inventor *inventor, gt_thread *thread, gotrace_event event);
/* An event with no text or stack, and perhaps a subject. */
void gt_invent(gt_inventor *inventor, gt_thread *thread, gotrace_type type, uint64_t subject);
void gt_invent_proc_status(gt_inventor *inventor, gt_thread *thread, uint64_t id, unsigned status);

/* To be told of each delivered event that may change the procs in use or GOMAXPROCS. */
void gt_keep_gomaxprocs_above_procs(gt_inventor *inventor, gt_thread *thread, const gotrace_event *event);

uint64_t gt_spare_id(gt_inventor *inventor);
uint64_t gt_spare_proc_id(gt_inventor *inventor);
/* Made-up threads: a new one that holds nothing; one with a proc alone; one that also runs a goroutine. */
gt_thread *gt_spare_thread(gt_inventor *inventor);
gt_thread *gt_spare_thread_with_proc(gt_inventor *inventor);
gt_thread *gt_spare_thread_with_goroutine(gt_inventor *inventor);

void gt_make_proc_idle(gt_inventor *inventor, uint64_t id);
void gt_give_proc(gt_inventor *inventor, gt_thread *thread, uint64_t id);
void gt_give_any_proc(gt_inventor *inventor, gt_thread *thread);
void gt_take_goroutine_off(gt_inventor *inventor, gt_thread *thread);
/* `thread` matters for the statuses in which one holds the goroutine. GT_GOROUTINE_GONE ends it. */
void gt_give_goroutine_status(gt_inventor *inventor, uint64_t id, unsigned status, gt_thread *thread);

#endif
