/* What the reader keeps for a v1 trace, beside the model of the v2 trace that it is becoming. */
#ifndef GT_V1_H
#define GT_V1_H

#include "reader/reader.h"

#include <string.h>

/* An index into args that always finds 0. */
#define GT_NO_ARG (GOTRACE_MAX_ARGS - 1)

/* How to read one wire type. Its members are indexes into args. */
typedef struct {
    uint8_t target;
    uint8_t seq; /* GT_NO_ARG where the sequence number is implied or global */
    uint8_t label;
    uint8_t successor_args[GOTRACE_MAX_ARGS];
    gotrace_text reason; /* if the type implies one */
} gt_v1_plan;

/* A goroutine as v1 sees it. */
typedef struct {
    gt_node node;
    uint64_t seq;      /* of its next start or wakeup */
    uint64_t blocked;  /* the ticks when its system call blocked */
    gt_thread *thread; /* that made that call */
    uint8_t status;    /* runnable, running, waiting or GT_GOROUTINE_GONE */
    bool in_syscall;
} gt_v1_goroutine;

struct gt_v1_proc {
    uint64_t id;        /* in the model */
    uint64_t goroutine; /* GOTRACE_NONE for none */
    gt_thread *thread;  /* the one that ran it last */
    gt_thread *heir;    /* one that has left a system call, and may have taken it unannounced */
    gt_thread *spare;
    gt_thread *pauser;
    bool started;
    bool pausing;
};

/* A GoSysExit that was recorded after the fact. */
typedef struct {
    uint64_t goroutine;
    uint64_t seq;
} gt_late_exit;

struct gt_v1 {
    gt_v1_plan plans[GT_V1_TYPE_MASK + 1];
    gt_map goroutines;
    gt_heap late_exits; /* by true time, ranked by offset */
    uint64_t gc_cycles; /* begun so far */
    bool gc_running;
    uint64_t latest; /* ticks */
    bool pausing;
    gt_thread *pauser;
    const gt_v1_proc *prologue; /* the proc that is listing the goroutines */
};

static inline const gt_v1_plan *gt_v1_plan_of(const gt_v1 *v1, const gotrace_event *event)
{
    return &v1->plans[event->schema->wire_type];
}

static inline bool gt_v1_is_held(const gt_v1_proc *proc)
{
    return proc->thread && proc->thread->proc && proc->thread->proc->node.id == proc->id;
}

/* Gives `event` the fields of its successor, as far as `old` has them. */
GT_HOT_INLINE void gt_v1_translate(gotrace_event *event, const gotrace_event *old, unsigned type,
                                   const gt_v1_plan *plan)
{
    event->schema = &gt_v2_rows[type].schema;
    event->resolved = NULL;
    event->data = NULL;
    event->data_size = 0;
    event->type = (uint16_t)type;
    event->flags = 0;
#pragma GCC unroll 6
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++)
        event->args[i] = old->args[plan->successor_args[i]];
    event->offset = old->offset;
    event->ticks = old->ticks;
}

/* v1 does not say how long a call took that kept its proc. The one that was just delivered ends 1 ns after
 * it began, since any later end would bill the goroutine's own work to it. */
GT_HOT_INLINE void gt_v1_end_short_syscall(gotrace_reader *reader, gt_thread *thread)
{
    gotrace_event *end = gt_slot(reader);
    *end = end[-1];
    end->schema = &gt_v2_rows[GOTRACE_EV_GO_SYSCALL_END].schema;
    end->type = GOTRACE_EV_GO_SYSCALL_END;
    end->resolved = NULL;
    end->flags = GOTRACE_INVENTED;
    memset(end->args, 0, sizeof end->args);
    reader->time += reader->time < GT_LAST_TIME;
    gt_commit(reader, thread, GOTRACE_EV_GO_SYSCALL_END, GT_ASSIGN_SEQ);
}

/* v1_upgrade.c */

/* Delivers the v2 events that a v1 event stands for. `next` is the same proc's next, or NULL. */
bool gt_v1_upgrade(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event,
                   const gotrace_event *next);
/* Delivers the end of a goroutine's blocked system call, unless that is done. It is invented unless
 * `recorded`. */
bool gt_v1_end_syscall(gotrace_reader *reader, uint64_t id, bool recorded);

#endif
