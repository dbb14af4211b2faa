#include "core/map.h"

void *map_add(gt_map *map, uint64_t id, size_t record_size)
{
    static gt_failure failure;
    static const uint64_t offset;
    static gt_memory memory;
    if (!memory.limit)
        (void)gt_memory_init(&memory, NULL, UINT64_MAX, &failure, &offset);
    if (!map->memory)
        gt_map_init(map, &memory, record_size);
    return must_have(gt_map_add(map, id));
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
