/* The arrays and tables of one file's summary. They share a memory, and go with it. Adding to one ends the
 * program when memory runs out. */
#ifndef CLI_SUMMARY_STORE_H
#define CLI_SUMMARY_STORE_H

#include "core/map.h"

#include <stdlib.h>
#include <string.h>

#define LENGTH(vector, type) ((vector)->size / sizeof(type))

#define APPEND(memory, vector, type) ((type *)must_have(gt_vector_append(memory, vector, sizeof(type))))

/* The record with an id, which is zeroed if it is new. */
static inline void *record_for(gt_memory *memory, gt_map *map, uint64_t id, size_t size)
{
    void *record = gt_map_find(map, id);
    return record ? record : must_have(gt_map_put(memory, map, id, size));
}

/* The timeline gives equal texts one address. */
static inline uint64_t id_of_text(gotrace_text text)
{
    return text.size ? (uintptr_t)text.data : 0;
}

static inline void sort_vector(gt_vector *vector, size_t item_size,
                               int (*compare)(const void *, const void *))
{
    if (vector->size)
        qsort(vector->data, vector->size / item_size, item_size, compare);
}

static inline int compare_numbers(uint64_t a, uint64_t b)
{
    return (a > b) - (a < b);
}

static inline int compare_texts(gotrace_text a, gotrace_text b)
{
    int order = a.size && b.size ? memcmp(a.data, b.data, MIN(a.size, b.size)) : 0;
    return order ? order : compare_numbers(a.size, b.size);
}

#endif
