/* Pointers by id. The runtime counts ids from 1, so nearly all fit an array that is a few times their number.
 */
#ifndef GT_ID_TABLE_H
#define GT_ID_TABLE_H

#include "common/map.h"

typedef struct {
    gt_vector small; /* of pointers, by id */
    gt_map large;
    size_t count;
    size_t first_gap; /* the lowest id that `small` lacks */
} gt_id_table;

/* Empties the table. `expected` entries may come in any order. */
void gt_id_table_clear(gt_id_table *table, size_t expected);
/* For an id that has no entry. */
bool gt_id_table_put(gt_memory *memory, gt_id_table *table, uint64_t id, void *entry);

GT_PURE void *gt_id_table_find_large(const gt_id_table *table, uint64_t id);

static inline void *gt_id_table_find(const gt_id_table *table, uint64_t id)
{
    void *const *small = table->small.data;
    void *entry = GT_LIKELY(id < table->small.size / sizeof *small) ? small[id] : NULL;
    return GT_LIKELY(entry) ? entry : gt_id_table_find_large(table, id);
}

static inline bool gt_id_table_has(const gt_id_table *table, uint64_t id)
{
    return GT_LIKELY(id < table->first_gap) || gt_id_table_find(table, id);
}

#endif
