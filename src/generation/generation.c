#include "generation/generation.h"

#include <inttypes.h>

bool gt_generation_begin(gt_generation *generation)
{
    generation->outline = (gt_outline){0};
    generation->snapshot = (gotrace_event){0};
    generation->stack_table_ticks = 0;
    generation->side_events.entries.size = generation->frequencies.size = 0;
    gt_map_clear(&generation->tracks);
    gt_arena_rewind(&generation->memory);
    return gt_tables_begin(&generation->tables, &generation->context->memory);
}

bool gt_generation_close(gt_generation *generation)
{
    gt_heap_sort(&generation->side_events);
    return gt_tables_close(&generation->tables);
}

void *gt_generation_take(gt_generation *generation, uint64_t size)
{
    return gt_arena_take(&generation->context->memory, &generation->memory, size);
}

gt_segment *gt_generation_add_segment(gt_generation *generation, uint64_t owner, gt_segment segment)
{
    gt_track *track = gt_map_find(&generation->tracks, owner);
    if (!track && generation->tracks.count > generation->max_tracks) { /* One is that of no thread or proc. */
        gt_fail(&generation->context->failure, GOTRACE_E_LIMIT, segment.offset,
                "the trace has more %s than the limit of %" PRIu64,
                gt_generation_is_v1(generation) ? "procs" : "threads", generation->max_tracks);
        return NULL;
    }
    gt_memory *memory = &generation->context->memory;
    gt_segment *added = gt_arena_copy(memory, &generation->memory, &segment, sizeof segment);
    if (!added || (!track && !(track = gt_map_put(memory, &generation->tracks, owner, sizeof *track))))
        return NULL;
    *(track->last ? &track->last->next : &track->first) = added;
    return track->last = added;
}

static bool add_clock_record(gt_generation *generation, const gotrace_event *record, gt_failure *refusal)
{
    const gt_frequency *latest = gt_latest_frequency(generation);
    bool is_snapshot = record->type == GOTRACE_EV_CLOCK_SNAPSHOT;
    if (is_snapshot ? generation->snapshot.schema != NULL
                    : latest && !latest->out_of_place && !gt_generation_is_v1(generation)) {
        gt_fail(refusal, GOTRACE_E_CORRUPT, record->offset, "generation %" PRIu64 " has a second %s record",
                generation->outline.number, record->schema->wire_name);
        return false;
    }
    if (is_snapshot) {
        generation->snapshot = *record;
        return true;
    }
    const gt_frequency added = {record->args[0], record->offset, false};
    return gt_vector_add(&generation->context->memory, &generation->frequencies, &added, sizeof added);
}

static bool add_side_event(gt_generation *generation, const gotrace_event *record, uint64_t size)
{
    gt_memory *memory = &generation->context->memory;
    gt_side_event *added =
        gt_arena_copy(memory, &generation->memory, &(gt_side_event){*record, size}, sizeof *added);
    uint64_t key = record->type == GOTRACE_EV_CPU_SAMPLE ? record->ticks : 0;
    return added &&
           gt_heap_push(memory, &generation->side_events, (gt_heap_entry){key, record->offset, added});
}

bool gt_generation_add_record(gt_generation *generation, const gotrace_event *record, uint64_t size,
                              gt_failure *refusal)
{
    generation->context->offset = record->offset;
    switch (record->type) {
    case GOTRACE_EV_STRING:
    case GOTRACE_EV_STACK:
        return gt_tables_define(&generation->tables, record, generation->format, refusal);
    case GOTRACE_EV_FREQUENCY:
    case GOTRACE_EV_CLOCK_SNAPSHOT:
        return add_clock_record(generation, record, refusal);
    case GOTRACE_EV_CPU_SAMPLE:
    case GOTRACE_EV_EXPERIMENTAL_BATCH:
        return add_side_event(generation, record, size);
    default:
        return true;
    }
}
