/* A priority queue; all zeros is an empty one. Ties go by rank, so the order is the same everywhere. */
#ifndef GT_HEAP_H
#define GT_HEAP_H

#include "common/memory.h"

typedef struct {
    uint64_t key;
    uint64_t rank;
    void *item;
} gt_heap_entry;

typedef struct {
    gt_vector entries;
} gt_heap;

bool gt_heap_push(gt_memory *memory, gt_heap *heap, gt_heap_entry entry);
/* Removes the least entry, and puts `entry` in. */
void gt_heap_replace(gt_heap *heap, gt_heap_entry entry);
void gt_heap_pop(gt_heap *heap);
/* Returns the entries, least first. They are still a heap. */
gt_heap_entry *gt_heap_sort(gt_heap *heap);

/* The same, inline for an entry that stays the least, as when two items take turns. */
static inline void gt_heap_replace_top(gt_heap *heap, gt_heap_entry entry)
{
    gt_heap_entry *entries = heap->entries.data;
    if (heap->entries.size >= 3 * sizeof entry && entry.key < GT_MIN(entries[1].key, entries[2].key))
        entries[0] = entry;
    else
        gt_heap_replace(heap, entry);
}

/* The least entry, or NULL. */
static inline const gt_heap_entry *gt_heap_top(const gt_heap *heap)
{
    return heap->entries.size ? heap->entries.data : NULL;
}

static inline size_t gt_heap_count(const gt_heap *heap)
{
    return heap->entries.size / sizeof(gt_heap_entry);
}

static inline uint64_t gt_heap_least_key(const gt_heap *heap)
{
    return heap->entries.size ? gt_heap_top(heap)->key : UINT64_MAX;
}

#endif
