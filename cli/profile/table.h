/* The two containers that profiles are built from. A zeroed one is empty. */
#ifndef CLI_PROFILE_TABLE_H
#define CLI_PROFILE_TABLE_H

#include "core/base.h"

/* Make room for one more item in an array that has only ever grown by this call. */
void *room_for_one(void *items, size_t count, size_t size);

/* From any 64-bit key to a number other than 0. */

struct id_slot {
    uint64_t key;
    uint32_t value; /* 0 in a free slot. */
};

struct id_map {
    struct id_slot *slots;
    size_t mask;
    size_t count;
};

/* The slots' address is the seed, so that no trace can be made for its ids to collide. */
static inline size_t id_map_home(const struct id_map *map, uint64_t key)
{
    const uint64_t odd = 0x9e3779b97f4a7c15;
    uint64_t mixed = (key ^ (uintptr_t)map->slots) * odd;
    return (size_t)((mixed ^ mixed >> 32) * odd >> 32) & map->mask;
}

/* The key's slot, or the free one where it belongs. */
static inline struct id_slot *id_map_slot(const struct id_map *map, uint64_t key)
{
    size_t at = id_map_home(map, key);
    while (map->slots[at].key != key && map->slots[at].value != 0)
        at = (at + 1) & map->mask;
    return &map->slots[at];
}

/* Returns 0 if the key is absent. */
static inline uint32_t id_map_get(const struct id_map *map, uint64_t key)
{
    return map->slots ? id_map_slot(map, key)->value : 0;
}

void id_map_set(struct id_map *map, uint64_t key, uint32_t value);
void id_map_remove(struct id_map *map, uint64_t key);
void id_map_free(struct id_map *map);

/* Runs of bytes, each stored once, and numbered from 0 in order of arrival. A table in use must not move. */

struct table_entry {
    void *data; /* It never moves, is aligned for any type, and has a NUL after it. */
    size_t size;
};

struct table {
    struct table_entry *entries;
    uint32_t count;
    struct id_map by_hash;
};

uint32_t table_intern(struct table *table, const void *data, size_t size);
void table_free(struct table *table);

#endif
