#include "reader/merge.h"

#include "common/hash.h"

/* The streams that wait for one state, in a ring. More than one can only when an id is used again. */
struct gt_wait {
    gt_node node;
    gt_turn *first;
};

void gt_merge_clear(gt_merge *merge)
{
    gt_map_clear(&merge->waits);
    merge->ready.entries.size = 0;
    merge->parked_by_time.entries.size = 0;
    merge->current = NULL;
    merge->parked = NULL;
}

uint64_t gt_wait_key(unsigned what, uint64_t id, uint64_t seq)
{
    const uint64_t state[] = {id, seq};
    return gt_hash(state, sizeof state, what);
}

bool gt_merge_add(gt_merge *merge, gt_turn *stream)
{
    return gt_heap_push(merge->memory, &merge->ready, (gt_heap_entry){stream->key, stream->rank, stream});
}

/* An entry is stale if its stream has been woken since; the rank tells parkings apart. */
static void find_earliest_parked(gt_merge *merge)
{
    const gt_heap_entry *top;
    while ((top = gt_heap_top(&merge->parked_by_time)) && top->rank != ((const gt_turn *)top->item)->parking)
        gt_heap_pop(&merge->parked_by_time);
    merge->parked = top ? top->item : NULL;
}

bool gt_merge_park(gt_merge *merge, uint64_t key)
{
    gt_turn *stream = merge->current;
    stream->parking = ++merge->parkings;
    struct gt_wait *wait = gt_map_find_or_put(merge->memory, &merge->waits, key, sizeof *wait);
    if (!wait || !gt_heap_push(merge->memory, &merge->parked_by_time,
                               (gt_heap_entry){stream->key, stream->parking, stream}))
        return false;
    gt_turn *first = wait->first;
    stream->next_waiter = first ? first : stream;
    stream->previous_waiter = first ? first->previous_waiter : stream;
    stream->next_waiter->previous_waiter = stream;
    stream->previous_waiter->next_waiter = stream;
    if (!first || stream->key < first->key)
        wait->first = stream;
    stream->wait = wait;
    find_earliest_parked(merge);
    merge->current = NULL;
    return true;
}

gt_turn *gt_merge_waiter(const gt_merge *merge, uint64_t key)
{
    const struct gt_wait *wait = gt_map_find(&merge->waits, key);
    return wait ? wait->first : NULL;
}

static void unpark(gt_merge *merge, gt_turn *stream)
{
    stream->next_waiter->previous_waiter = stream->previous_waiter;
    stream->previous_waiter->next_waiter = stream->next_waiter;
    if (stream->next_waiter == stream)
        gt_map_remove(&merge->waits, stream->wait);
    else if (stream->wait->first == stream)
        stream->wait->first = stream->next_waiter;
    stream->parking = 0;
    find_earliest_parked(merge);
}

bool gt_merge_wake(gt_merge *merge, gt_turn *stream)
{
    unpark(merge, stream);
    return gt_merge_add(merge, stream);
}

bool gt_merge_put_first(gt_merge *merge, gt_turn *stream)
{
    gt_turn *displaced = merge->current;
    unpark(merge, stream);
    merge->current = stream;
    return !displaced || gt_merge_add(merge, displaced);
}
