/* The tables that profiles are built from. A zeroed one is empty. */
#ifndef CLI_PROFILE_TABLE_H
#define CLI_PROFILE_TABLE_H

#include "core/map.h"

/* Runs of bytes, each stored once, and numbered from 0 in order of arrival. A table in use must not move. */

struct table_entry {
    void *data; /* It never moves, is aligned for any type, and has a NUL after it. */
    size_t size;
};

struct table {
    struct table_entry *entries;
    uint32_t count;
    gt_map by_hash;
};

/* About what an entry takes beyond its bytes. */
enum { TABLE_ENTRY_COST = 128 };

uint32_t table_intern(struct table *table, const void *data, size_t size);

static inline gotrace_text table_text(const struct table *table, uint32_t index)
{
    return (gotrace_text){table->entries[index].data, table->entries[index].size};
}

void table_free(struct table *table);

#endif
