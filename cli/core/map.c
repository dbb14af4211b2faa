#include "core/map.h"

void own_memory_init(struct own_memory *own)
{
    own->offset = 0;
    (void)gt_memory_init(&own->memory, NULL, UINT64_MAX, &own->failure, &own->offset);
}

static struct own_memory shared;

void *map_add(gt_map *map, uint64_t id, size_t record_size)
{
    if (!shared.memory.limit)
        own_memory_init(&shared);
    return must_have(gt_map_put(&shared.memory, map, id, record_size));
}

void map_free(gt_map *map)
{
    gt_map_free(&shared.memory, map);
}

void id_map_set(gt_map *map, uint64_t id, uint32_t value)
{
    struct id_record *record = gt_map_find(map, id);
    if (!record && value == 0)
        return;
    if (!record)
        record = map_add(map, id, sizeof *record);
    record->value = value;
    if (value == 0)
        gt_map_remove(map, record);
}
