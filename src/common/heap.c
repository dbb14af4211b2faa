#include "common/heap.h"

#include <stdlib.h>

static bool precedes(const gt_heap_entry *a, const gt_heap_entry *b)
{
    return GT_UNLIKELY(a->key == b->key) ? a->rank < b->rank : a->key < b->key;
}

bool gt_heap_push(gt_memory *memory, gt_heap *heap, gt_heap_entry entry)
{
    size_t hole = heap->entries.size / sizeof entry;
    if (!gt_vector_append(memory, &heap->entries, sizeof entry))
        return false;
    gt_heap_entry *entries = heap->entries.data;
    for (; hole && precedes(&entry, &entries[(hole - 1) / 2]); hole = (hole - 1) / 2)
        entries[hole] = entries[(hole - 1) / 2];
    entries[hole] = entry;
    return true;
}

void gt_heap_replace(gt_heap *heap, gt_heap_entry entry)
{
    gt_heap_entry *entries = heap->entries.data;
    size_t count = heap->entries.size / sizeof entry;
    size_t hole = 0;
    for (size_t child = 1; child < count; hole = child, child = 2 * child + 1) {
        child += child + 1 < count && precedes(&entries[child + 1], &entries[child]);
        if (!precedes(&entries[child], &entry))
            break;
        entries[hole] = entries[child];
    }
    entries[hole] = entry;
}

void gt_heap_pop(gt_heap *heap)
{
    heap->entries.size -= sizeof(gt_heap_entry);
    const gt_heap_entry *entries = heap->entries.data;
    gt_heap_replace(heap, entries[heap->entries.size / sizeof *entries]);
}

static int compare(const void *a, const void *b)
{
    return precedes(b, a) - precedes(a, b);
}

gt_heap_entry *gt_heap_sort(gt_heap *heap)
{
    if (heap->entries.size)
        qsort(heap->entries.data, heap->entries.size / sizeof(gt_heap_entry), sizeof(gt_heap_entry), compare);
    return heap->entries.data;
}
