#include "profile/table.h"

#include "common/hash.h"

#include <stdlib.h>

uint32_t table_intern(struct table *table, const void *data, size_t size)
{
    data = size > 0 ? data : "";
    /* Entries whose hashes collide take the keys that follow. */
    uint64_t key = gt_hash(data, size, (uintptr_t)table);
    for (uint32_t found; (found = id_map_get(&table->by_hash, key)) != 0; key++) {
        const struct table_entry *entry = &table->entries[found - 1];
        if (entry->size == size && memcmp(entry->data, data, size) == 0)
            return found - 1;
    }
    table->entries = room_for_one(table->entries, table->count, sizeof *table->entries);
    table->entries[table->count] = (struct table_entry){memcpy(must_allocate(size + 1, 1), data, size), size};
    id_map_set(&table->by_hash, key, table->count + 1);
    return table->count++;
}

void table_free(struct table *table)
{
    for (uint32_t i = 0; i < table->count; i++)
        free(table->entries[i].data);
    free(table->entries);
    map_free(&table->by_hash);
    *table = (struct table){0};
}
