/* The library's hash table, for one thread of the command. Here, adding to one ends the program when memory
 * runs out. */
#ifndef CLI_MAP_H
#define CLI_MAP_H

#include "common/map.h"
#include "core/base.h"

/* Memory with no limit, for the tables of one thread. It must not move, and goes with gt_memory_end. */
struct own_memory {
    gt_memory memory;
    gt_failure failure;
    uint64_t offset;
};

void own_memory_init(struct own_memory *own);

/* As gt_map_put and gt_map_free, for the main thread alone. */
void *map_add(gt_map *map, uint64_t id, size_t record_size);
void map_free(gt_map *map);

/* A map from ids to numbers, in which 0 stands for an id that is absent. */

struct id_record {
    gt_node node;
    uint32_t value;
};

static inline uint32_t id_map_get(const gt_map *map, uint64_t id)
{
    const struct id_record *record = gt_map_find(map, id);
    return record ? record->value : 0;
}

void id_map_set(gt_map *map, uint64_t id, uint32_t value);

#endif
