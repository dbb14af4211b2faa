/* Goroutines by the function that they began in, and where their time went. */
#ifndef CLI_SUMMARY_GROUPS_H
#define CLI_SUMMARY_GROUPS_H

#include "summary/store.h"
#include "timeline/period.h"

enum { STATE_RUNNING, STATE_RUNNABLE, STATE_SYSCALL, STATE_BLOCKED, STATE_COUNT };

/* The time of a group's spans of one kind and name. */
struct state_time {
    gt_node node;
    uint32_t kind;
    gotrace_text name;
    uint64_t time;
    struct state_time *next; /* Of the same group. */
};

/* Of the goroutines that were created in the period and outlive it. */
struct growth {
    uint64_t survivors;              /* 0 unless the group keeps growing. */
    const gotrace_stack *created_at; /* The commonest place, and how many share it. */
    uint64_t created_there;
    gotrace_text wait_reason; /* The same for those that are blocked, or in a system call, at the end. */
    gotrace_stack waiting_at;
    uint64_t waiting_there;
};

struct group {
    gt_node node;
    gotrace_text function; /* Empty if the trace does not tell. */
    uint64_t count, created, alive;
    struct state_time *states;
    /* groups_finish makes these of the states. */
    uint64_t times[STATE_COUNT];
    struct state_time *reasons; /* The waits, each name once, by falling time. */
    struct growth growth;
};

/* All zeros is an empty one. */
struct groups {
    gt_map by_function;
    gt_map by_goroutine; /* A group of its own for each whose function is not known yet. */
    gt_map state_times;  /* Of all groups. */
    gt_vector ranked;    /* Pointers to the groups: the growing ones first, and then the busiest. */
};

/* `owner` is an address that stands for the group. Odd factors spread the parts over 64 bits, so that no two
 * ids meet. */
static inline uint64_t id_of_state(const void *owner, uint32_t kind, gotrace_text name)
{
    return (uintptr_t)owner * UINT64_C(0xd6e8feb86659fd93) + kind * UINT64_C(0xa0761d6478bd642f) +
           (uintptr_t)name.data;
}

/* For groups_add_state. */
void groups_add_new_state(struct groups *groups, gt_memory *memory, const gotrace_span *span, uint64_t time);

/* Most spans come here, and their kinds cannot be predicted. So all take the same steps. */
static inline void groups_add_state(struct groups *groups, gt_memory *memory, const gotrace_span *span,
                                    uint64_t time)
{
    struct state_time *state =
        gt_map_find(&groups->state_times, id_of_state(span->function.data, span->kind, span->name));
    if (GT_LIKELY(state))
        state->time = saturated_sum(state->time, time);
    else
        groups_add_new_state(groups, memory, span, time);
}

/* Returns its group. */
struct group *groups_add_life(struct groups *groups, gt_memory *memory, struct period period,
                              const gotrace_span *life);

/* Fills `ranked`. */
void groups_finish(struct groups *groups, gt_memory *memory);

static inline size_t groups_count(const struct groups *groups)
{
    return LENGTH(&groups->ranked, struct group *);
}

static inline const struct group *groups_at(const struct groups *groups, size_t rank)
{
    return ((struct group **)groups->ranked.data)[rank];
}

/* The reason of a wait, or "unknown". */
gotrace_text reason_or_unknown(gotrace_text reason);

#endif
