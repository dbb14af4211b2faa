#include "profile/tally.h"

#include <stdlib.h>

uint32_t tally_begin_sample(struct tally *tally, uint32_t stack, uint32_t state)
{
    tally->samples = room_for_one(tally->samples, tally->sample_count, sizeof *tally->samples);
    tally->samples[tally->sample_count] = (struct sample){.stack = stack, .state = state};
    id_map_set(&tally->by_key, tally_key(stack, state), tally->sample_count + 1);
    return tally->sample_count++;
}

void tally_add_moment(struct tally *tally, struct moment moment)
{
    tally->moments = room_for_one(tally->moments, tally->moment_count, sizeof moment);
    tally->moments[tally->moment_count++] = moment;
}

void tally_move(struct tally *into, struct tally *from)
{
    uint32_t *moved = must_allocate(from->sample_count, sizeof *moved);
    for (uint32_t i = 0; i < from->sample_count; i++)
        moved[i] = tally_add(into, from->samples[i]);
    for (size_t i = 0; i < from->moment_count; i++) {
        struct moment moment = from->moments[i];
        moment.sample = moved[moment.sample];
        tally_add_moment(into, moment);
    }
    free(moved);
    tally_free(from);
}

void tally_free(struct tally *tally)
{
    free(tally->samples);
    free(tally->moments);
    gt_map_free(&tally->by_key);
    *tally = (struct tally){0};
}
