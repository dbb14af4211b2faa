#include "profile/samples.h"

#include <stdlib.h>

uint32_t samples_add_empty(struct sample_set *set, uint32_t stack, uint32_t state)
{
    set->items = room_for_one(set->items, set->count, sizeof *set->items);
    set->items[set->count] = (struct sample){.stack = stack, .state = state};
    id_map_set(&set->by_key, sample_key(stack, state), set->count + 1);
    return set->count++;
}

void samples_add_occurrence(struct sample_set *set, struct occurrence occurrence)
{
    set->occurrences = room_for_one(set->occurrences, set->occurrence_count, sizeof occurrence);
    set->occurrences[set->occurrence_count++] = occurrence;
}

void samples_move(struct sample_set *into, struct sample_set *from)
{
    uint32_t *moved = must_allocate(from->count, sizeof *moved);
    for (uint32_t i = 0; i < from->count; i++)
        moved[i] = samples_add(into, from->items[i]);
    for (size_t i = 0; i < from->occurrence_count; i++) {
        struct occurrence occurrence = from->occurrences[i];
        occurrence.sample = moved[occurrence.sample];
        samples_add_occurrence(into, occurrence);
    }
    free(moved);
    samples_free(from);
}

void samples_free(struct sample_set *set)
{
    free(set->items);
    free(set->occurrences);
    map_free(&set->by_key);
    *set = (struct sample_set){0};
}
