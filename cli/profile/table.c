#include "profile/table.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

void *room_for_one(void *items, size_t count, size_t size)
{
    if (count >= INT32_MAX) /* OTLP's indices are signed. Memory runs out long before. */
        exit(fail("the profile has too many entries"));
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? must_resize(items, MAX(2 * count, 1), size) : items;
}

static void grow(struct id_map *map)
{
    size_t old_size = map->slots ? map->mask + 1 : 0;
    struct id_slot *old = map->slots;
    map->mask = MAX(2 * old_size, 4) - 1;
    map->slots = must_allocate(map->mask + 1, sizeof *map->slots);
    for (size_t i = 0; i < old_size; i++)
        if (old[i].value != 0)
            *id_map_slot(map, old[i].key) = old[i];
    free(old);
}

void id_map_set(struct id_map *map, uint64_t key, uint32_t value)
{
    /* A probe that goes on is a mispredicted branch, so maps that fit the cache are kept sparse. */
    size_t slots_per_key = map->count >= 8 && map->count < 1024 ? 8 : 2;
    if (!map->slots || map->count * slots_per_key > map->mask)
        grow(map);
    struct id_slot *slot = id_map_slot(map, key);
    map->count += slot->value == 0;
    *slot = (struct id_slot){key, value};
}

void id_map_remove(struct id_map *map, uint64_t key)
{
    if (id_map_get(map, key) == 0)
        return;
    size_t hole = (size_t)(id_map_slot(map, key) - map->slots);
    for (size_t at = (hole + 1) & map->mask; map->slots[at].value != 0; at = (at + 1) & map->mask) {
        size_t from_home = (at - id_map_home(map, map->slots[at].key)) & map->mask;
        if (from_home >= ((at - hole) & map->mask)) {
            map->slots[hole] = map->slots[at];
            hole = at;
        }
    }
    map->slots[hole].value = 0;
    map->count--;
}

void id_map_free(struct id_map *map)
{
    free(map->slots);
    *map = (struct id_map){0};
}

uint32_t table_intern(struct table *table, const void *data, size_t size)
{
    data = size > 0 ? data : "";
    /* Entries whose hashes collide take the keys that follow. */
    uint64_t key = XXH3_64bits_withSeed(data, size, (uintptr_t)table);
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
    id_map_free(&table->by_hash);
    *table = (struct table){0};
}
