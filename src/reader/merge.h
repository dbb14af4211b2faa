/* The choice of which stream goes next.
 *
 * A stream whose head cannot happen yet is parked under the exact state that it waits for, and woken
 * when that comes about. So no head is tried again in vain, however many streams there are. */
#ifndef GT_MERGE_H
#define GT_MERGE_H

#include "common/heap.h"
#include "common/map.h"

/* A stream's place in the order. */
typedef struct gt_turn {
    uint64_t key;         /* of its head: the ticks, or in format 1.5 the sequence number */
    uint64_t rank;        /* decides ties */
    uint64_t ticks;       /* of its head */
    struct gt_wait *wait; /* while it is parked */
    struct gt_turn *previous_waiter, *next_waiter;
    uint64_t parking; /* 0 unless it is parked */
} gt_turn;

typedef struct {
    gt_turn *current; /* ready, and kept out of the heap because it tends to go several times */
    gt_heap ready;
    gt_map waits;
    gt_turn *parked; /* the one with the earliest head, or NULL */
    uint64_t parkings;
    gt_heap parked_by_time; /* with entries for streams that were woken since */
    gt_memory *memory;
} gt_merge;

void gt_merge_clear(gt_merge *merge);

/* Names a state to wait for. */
uint64_t gt_wait_key(unsigned what, uint64_t id, uint64_t seq);

bool gt_merge_add(gt_merge *merge, gt_turn *stream);
/* Parks the current stream. */
bool gt_merge_park(gt_merge *merge, uint64_t key);
/* The first stream that waits for a state, or NULL. */
gt_turn *gt_merge_waiter(const gt_merge *merge, uint64_t key);
bool gt_merge_wake(gt_merge *merge, gt_turn *stream);
/* Wakes a stream and makes it the current one. */
bool gt_merge_put_first(gt_merge *merge, gt_turn *stream);

/* For a current stream that has no more events. */
static inline void gt_merge_drop_current(gt_merge *merge)
{
    merge->current = NULL;
}

/* Makes the ready stream with the earliest head the current one. NULL if none is ready. */
GT_HOT_INLINE gt_turn *gt_merge_pick(gt_merge *merge)
{
    gt_turn *current = merge->current;
    const gt_heap_entry *top = gt_heap_top(&merge->ready);
    if (!top || (current && current->key <= top->key))
        return current;
    merge->current = top->item;
    if (current)
        gt_heap_replace_top(&merge->ready, (gt_heap_entry){current->key, current->rank, current});
    else
        gt_heap_pop(&merge->ready);
    return merge->current;
}

#endif
