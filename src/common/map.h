/* A hash table from 64-bit ids to records that never move, and that it lists in the order they came.
 * All zeros is an empty one. */
#ifndef GT_MAP_H
#define GT_MAP_H

#include "common/memory.h"

/* The first member of every record. */
typedef struct gt_node {
    uint64_t id;
    struct gt_node *chain;
    struct gt_node *previous, *next;
} gt_node;

typedef struct {
    gt_node **buckets;
    uint64_t multiplier;
    unsigned shift;
    size_t count;
    gt_node *first, *last;
    gt_node *spare;
    gt_arena records;
} gt_map;

void gt_map_free(gt_memory *memory, gt_map *map);
/* Removes every record, in time proportional to their number, and keeps the memory. */
void gt_map_clear(gt_map *map);

/* Adds a zeroed record for an id that has none. All of a map's have one size. NULL if memory is refused. */
void *gt_map_put(gt_memory *memory, gt_map *map, uint64_t id, size_t size);
/* For records that have a gotrace_text right after their node: finds the one with this text, or adds one with
 * a copy in `arena`. A `salt` other than 0 always adds one. */
void *gt_map_intern(gt_memory *memory, gt_map *map, gt_arena *arena, gotrace_text text, uint64_t salt,
                    size_t size);
void gt_map_remove(gt_map *map, void *record);

/* Lists the records so far by id. */
void gt_map_sort(gt_map *map);

static inline gt_node **gt_map_bucket(const gt_map *map, uint64_t id)
{
    return &map->buckets[id * map->multiplier >> map->shift];
}

static inline void *gt_map_find(const gt_map *map, uint64_t id)
{
    gt_node *node = map->buckets ? *gt_map_bucket(map, id) : NULL;
    while (node && GT_UNLIKELY(node->id != id))
        node = node->chain;
    return node;
}

static inline void *gt_map_find_or_put(gt_memory *memory, gt_map *map, uint64_t id, size_t size)
{
    void *record = gt_map_find(map, id);
    return record ? record : gt_map_put(memory, map, id, size);
}

/* The loop's body may remove `name`, if it adds nothing after that. */
#define GT_EACH(type, name, map)                                                                             \
    for (type *name = (void *)(map)->first; name; name = (void *)((const gt_node *)name)->next) /* NOLINT */

#endif
