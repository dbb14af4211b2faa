/* Streams of events, one for each thread (v2) or proc (v1), and the choice of which goes next.
 *
 * A stream whose head cannot happen yet is parked under the exact state that it waits for, and woken
 * when that comes about. So no head is tried again in vain, however many streams there are. */
#ifndef GT_MERGE_H
#define GT_MERGE_H

#include "common/heap.h"
#include "decoder/run.h"
#include "model/model.h"

/* A stretch of one stream's records. */
typedef struct gt_segment {
    struct gt_segment *next;
    const uint8_t *bytes; /* NULL if they are to be read from the source */
    uint64_t offset;
    uint64_t ticks; /* the clock at its start */
    uint64_t seq;   /* format 1.5: the global sequence number there */
    size_t size;

    /* For salvage. */
    uint64_t last_ticks;
    bool continues; /* the batch of the segment before */
    bool suspect;   /* its batch is damaged */
    bool doubtful;  /* its ticks are wild */
} gt_segment;

typedef struct gt_v1_proc gt_v1_proc;

typedef struct gt_stream {
    gt_node node;
    gotrace_event *head, *end; /* decoded and not yet taken; NULL once there are no more */
    uint64_t key;              /* the head's place in the order: its ticks, or its sequence number */
    uint64_t rank;
    gt_thread *thread; /* v2 */
    gt_v1_proc *proc;  /* v1 */

    gt_run run;
    gt_segment *upcoming, *last;
    gotrace_event *events;
    size_t capacity;
    uint8_t *buffer;

    struct gt_wait *wait; /* NULL unless it is parked */
    struct gt_stream *previous_waiter, *next_waiter;
    uint64_t parking;
} gt_stream;

typedef struct {
    gt_map streams;
    gt_stream *current; /* ready, and kept out of the heap because it tends to go several times */
    gt_heap ready;
    gt_map waits;
    size_t parked;
    uint64_t parkings;
    gt_heap parked_by_time; /* with entries for streams that were woken since */
    gt_memory *memory;
} gt_merge;

void gt_merge_init(gt_merge *merge, gt_memory *memory);
void gt_merge_free(gt_merge *merge);
void gt_merge_clear(gt_merge *merge);

/* Names a state to wait for. */
uint64_t gt_wait_key(unsigned what, uint64_t id, uint64_t seq);

bool gt_merge_add(gt_merge *merge, gt_stream *stream);
/* Parks the current stream. */
bool gt_merge_park(gt_merge *merge, uint64_t key);
/* The first stream that waits for a state, or NULL. */
gt_stream *gt_merge_waiter(const gt_merge *merge, uint64_t key);
bool gt_merge_wake(gt_merge *merge, gt_stream *stream);
/* The parked stream with the earliest head. There must be one. */
gt_stream *gt_merge_longest_parked(gt_merge *merge);
/* Wakes a stream and makes it the current one. */
bool gt_merge_force(gt_merge *merge, gt_stream *stream);

/* Makes the ready stream with the earliest head the current one. NULL if none is ready. */
GT_HOT_INLINE gt_stream *gt_merge_pick(gt_merge *merge)
{
    gt_stream *current = merge->current;
    const gt_heap_entry *top = gt_heap_top(&merge->ready);
    if (!top || (current && current->key <= top->key))
        return current;
    merge->current = top->item;
    if (current)
        gt_heap_replace(&merge->ready, (gt_heap_entry){current->key, current->rank, current});
    else
        gt_heap_pop(&merge->ready);
    return merge->current;
}

#endif
