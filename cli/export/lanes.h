/* Slices on one track must nest. So things that overlap freely each take the first of some lanes that has
 * been free since they began. */
#ifndef CLI_EXPORT_LANES_H
#define CLI_EXPORT_LANES_H

#include "core/base.h"

#define LANE_IN_USE UINT64_MAX

/* A zeroed one has none. */
struct lanes {
    uint32_t *ids; /* What each lane is to the caller. */
    uint32_t count;
    /* A tree of the earliest times from which lanes are free, with the lanes as its `leaves` leaves. */
    uint64_t *free_from;
    size_t leaves;
};

/* The first lane that is free from a time on; `count` if none is. */
uint32_t lanes_find(const struct lanes *lanes, uint64_t from);
/* Returns the new lane, which is in use. */
uint32_t lanes_add(struct lanes *lanes, uint32_t id);
void lanes_set_free(struct lanes *lanes, uint32_t lane, uint64_t from);
void lanes_free(struct lanes *lanes);

#endif
