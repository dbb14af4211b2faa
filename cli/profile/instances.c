#include "profile/instances.h"

#include <stdlib.h>

void instances_add(struct instances *set, struct instance instance)
{
    set->items = room_for_one(set->items, set->count, sizeof instance);
    set->items[set->count++] = instance;
}

static int by_owner_and_start(const void *left, const void *right)
{
    const struct instance *a = left;
    const struct instance *b = right;
    if (a->owner != b->owner)
        return a->owner < b->owner ? -1 : 1;
    return (a->from > b->from) - (a->from < b->from);
}

void instances_sort(struct instances *set)
{
    if (set->count > 0)
        qsort(set->items, set->count, sizeof *set->items, by_owner_and_start);
    /* Each takes on the end of any that it lies in, so that the last to have begun can answer for all. */
    for (size_t i = 1; i < set->count; i++)
        if (set->items[i].owner == set->items[i - 1].owner)
            set->items[i].until = MAX(set->items[i].until, set->items[i - 1].until);
}

bool instances_cover(const struct instances *set, uint64_t owner, uint64_t time)
{
    const struct instance moment = {owner, time, time};
    size_t begun = 0;
    for (size_t end = set->count; begun < end;) {
        size_t middle = begun + (end - begun) / 2;
        if (by_owner_and_start(&set->items[middle], &moment) <= 0)
            begun = middle + 1;
        else
            end = middle;
    }
    return begun > 0 && set->items[begun - 1].owner == owner && time < set->items[begun - 1].until;
}
