#include "generation/id_table.h"

typedef struct {
    gt_node node;
    void *entry;
} pointer_node;

void gt_id_table_clear(gt_id_table *table, size_t expected)
{
    table->small.size = table->first_gap = 0;
    table->count = expected;
    gt_map_clear(&table->large);
}

bool gt_id_table_put(gt_memory *memory, gt_id_table *table, uint64_t id, void *entry)
{
    const uint64_t head_start = 1024;
    if (id >= head_start + 8 * (uint64_t)table->count++) {
        pointer_node *added = gt_map_put(memory, &table->large, id, sizeof *added);
        if (added)
            added->entry = entry;
        return added;
    }
    size_t length = table->small.size / sizeof entry;
    if (id >= length && !gt_vector_append(memory, &table->small, ((size_t)id + 1 - length) * sizeof entry))
        return false;
    void **small = table->small.data;
    for (; length < id; length++)
        small[length] = NULL;
    small[id] = entry;
    while (table->first_gap < table->small.size / sizeof entry && small[table->first_gap])
        table->first_gap++;
    return true;
}

void *gt_id_table_find_large(const gt_id_table *table, uint64_t id)
{
    const pointer_node *found = gt_map_find(&table->large, id);
    return found ? found->entry : NULL;
}
