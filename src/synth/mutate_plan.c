/* The kinds of edit, and the choice of one. */
#include "synth/mutate.h"

#include <string.h>

static void skip_records(gt_mutation *m, size_t count)
{
    gotrace_event events[64];
    size_t got = 0;
    gt_mutation_rewind(m);
    while (count &&
           gotrace_decoder_read(m->decoder, events, GT_MIN(count, GT_COUNT(events)), &got) == GOTRACE_OK)
        count -= got;
}

/* Has the patch insert a copy of up to `size` records. */
static void copy_records(gt_mutation *m, gt_record_patch *patch, size_t from, size_t size)
{
    skip_records(m, from);
    patch->repeats = 1;
    patch->inserted_count = GT_MIN(size, m->count - from);
    for (size_t i = 0; i < patch->inserted_count; i++)
        gotrace_decoder_next(m->decoder, &patch->inserted[i]);
}

/* Any record of a type that the source has, though `count` may cut it off. */
static size_t pick_of_type(gt_mutation *m, size_t type)
{
    size_t left = gt_random_below(&m->rng, m->counts[type]);
    size_t index = 0;
    gt_mutation_rewind(m);
    for (gotrace_event event; gotrace_decoder_next(m->decoder, &event) == GOTRACE_OK; index++)
        if (event.type == type && left-- == 0)
            break;
    return index % m->count;
}

/* A few types make up most of a trace, so half the time each type is as likely as the next. */
static size_t pick_record(gt_mutation *m)
{
    if (gt_one_in(&m->rng, 2))
        return gt_random_below(&m->rng, m->count);
    size_t type;
    do
        type = gt_random_below(&m->rng, GOTRACE_TYPE_LIMIT);
    while (m->counts[type] == 0);
    return pick_of_type(m, type);
}

static size_t pick_size(gt_mutation *m, size_t most)
{
    return gt_one_in(&m->rng, 2) ? (size_t)gt_random_length(&m->rng, most) : 1;
}

/* Mostly a neighbour, which is likely to be of the same thread and goroutine. */
static size_t pick_partner(gt_mutation *m, size_t index)
{
    if (gt_one_in(&m->rng, 4))
        return pick_record(m);
    size_t distance = pick_size(m, 16);
    return gt_one_in(&m->rng, 2) ? index - GT_MIN(distance, index) : GT_MIN(index + distance, m->count - 1);
}

/* The record at the patch's place, in the builder, to be changed and then kept. */
static gotrace_event *take_record(gt_mutation *m, gt_record_patch *patch)
{
    copy_records(m, patch, patch->at, 1);
    patch->removed = 1;
    m->builder.event = patch->inserted[0];
    return &m->builder.event;
}

static void keep_record(gt_mutation *m, gt_record_patch *patch)
{
    patch->repeats = patch->inserted_count = 1;
    patch->inserted[0] = m->builder.event;
}

/* Inserted records that take no time leave the order between threads as it was. */
static void maybe_zero_dt(gt_mutation *m, gt_record_patch *patch)
{
    bool keeps_time = gt_one_in(&m->rng, 4);
    for (size_t i = 0; i < patch->inserted_count && !keeps_time; i++) {
        uint64_t *dt = gt_mutation_dt(m, &patch->inserted[i]);
        if (dt)
            *dt = 0;
    }
}

static void drop(gt_mutation *m, gt_record_patch *patch)
{
    patch->removed = pick_size(m, m->count - patch->at);
}

static void repeat(gt_mutation *m, gt_record_patch *patch)
{
    copy_records(m, patch, patch->at, pick_size(m, GT_MOST_INSERTED));
    maybe_zero_dt(m, patch);
    patch->repeats = pick_size(m, 256);
}

/* Two records change places, and the times stay where they were. */
static void swap(gt_mutation *m, gt_record_patch *patch)
{
    gt_record_patch *other = patch + 1;
    other->at = pick_partner(m, patch->at);
    if (other->at == patch->at)
        return;
    copy_records(m, patch, other->at, 1);
    copy_records(m, other, patch->at, 1);
    patch->removed = other->removed = 1;
    uint64_t *first = gt_mutation_dt(m, patch->inserted);
    uint64_t *second = gt_mutation_dt(m, other->inserted);
    if (first && second) {
        uint64_t dt = *first;
        *first = *second;
        *second = dt;
    }
}

/* A run of records is copied or moved here. */
static void splice(gt_mutation *m, gt_record_patch *patch)
{
    size_t from = pick_partner(m, patch->at);
    copy_records(m, patch, from, pick_size(m, GT_MOST_INSERTED));
    maybe_zero_dt(m, patch);
    bool overlaps = from <= patch->at && patch->at < from + patch->inserted_count;
    if (!overlaps && gt_one_in(&m->rng, 2)) {
        patch[1].at = from;
        patch[1].removed = patch->inserted_count;
    }
}

static void insert(gt_mutation *m, gt_record_patch *patch)
{
    gt_random_record(&m->rng, m->format, gt_random_row(&m->rng, m->format), &m->builder);
    keep_record(m, patch);
    maybe_zero_dt(m, patch);
}

/* Another type, with the fields that the two share. */
static void retype(gt_mutation *m, gt_record_patch *patch)
{
    const gotrace_event old = *take_record(m, patch);
    gt_random_record(&m->rng, m->format, gt_random_row(&m->rng, m->format), &m->builder);
    gotrace_event *event = &m->builder.event;
    for (size_t i = 0; i < event->schema->arg_count; i++) {
        uint64_t value;
        if (gotrace_event_number(&old, (gotrace_field)event->schema->fields[i].field, &value))
            gt_set_argument(event, i, value);
    }
    keep_record(m, patch);
}

static uint64_t borrow_value(gt_mutation *m, size_t type, size_t index)
{
    gotrace_event other;
    skip_records(m, pick_of_type(m, type));
    gotrace_decoder_next(m->decoder, &other);
    return other.args[index];
}

/* A number becomes a boundary, a small or a nearby one, or that of another record of the type. */
static void change_value(gt_mutation *m, gt_record_patch *patch)
{
    gt_rng *rng = &m->rng;
    gotrace_event *event = take_record(m, patch);
    bool changed = gt_one_in(rng, 2) && gt_random_data(rng, m->format, &m->builder);
    if (!changed && event->schema->arg_count) {
        size_t index = gt_random_below(rng, event->schema->arg_count);
        size_t way = gt_random_below(rng, 5);
        gt_set_argument(event, index,
                        way < 2    ? gt_random_boundary(rng)
                        : way == 2 ? gt_random_number(rng)
                        : way == 3 ? event->args[index] + gt_random_below(rng, 5) - 2
                                   : borrow_value(m, event->type, index));
    }
    keep_record(m, patch);
}

void gt_mutation_plan(gt_mutation *mutation)
{
    static void (*const edits[])(gt_mutation *, gt_record_patch *) = {
        drop,   drop,   repeat, swap,         swap,         swap,         splice,
        splice, insert, retype, change_value, change_value, change_value,
    };
    memset(mutation->patches, 0, sizeof mutation->patches);
    if (mutation->count == 0) {
        insert(mutation, mutation->patches);
        return;
    }
    mutation->patches[0].at = pick_record(mutation);
    GT_PICK(&mutation->rng, edits)(mutation, mutation->patches);
}
