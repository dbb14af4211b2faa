/* Salvage learns here, before it orders anything, whether events are lost: a goroutine then has
 * fewer events than its highest sequence number. Finding out only once every stream is stuck would hold
 * the waiting ones back, and their times with them. */
#include "reader/reader.h"

typedef struct {
    gt_node node;
    uint64_t count;
    uint64_t highest;
} tally;

void gt_census_init(gt_map *census, gt_memory *memory)
{
    gt_map_init(census, memory, sizeof(tally));
}

void gt_census_count(gotrace_reader *reader, const gotrace_event *event)
{
    uint64_t id;
    uint64_t seq = 0;
    /* v1 counts a goroutine's status too, and leaves the number out where it is the obvious one. */
    bool counts = gotrace_event_number(event, GOTRACE_FIELD_SEQ, &seq) ||
                  (reader->v1 && event->type != GOTRACE_EV_GO_CREATE);
    if (!reader->v1 && event->type >= GOTRACE_EV_GC_ACTIVE && event->type <= GOTRACE_EV_GC_END) {
        reader->generation.gc_events++;
        reader->generation.highest_gc_seq = GT_MAX(reader->generation.highest_gc_seq, seq);
    }
    if (!counts || reader->format->global_sequence || !gotrace_event_number(event, GOTRACE_FIELD_TARGET, &id))
        return;
    tally *found = gt_map_find_or_add(&reader->census, id);
    if (found) {
        found->count++;
        found->highest = GT_MAX(found->highest, seq);
    }
}

void gt_census_close(gotrace_reader *reader)
{
    gt_generation *generation = &reader->generation;
    /* The collector's count, and the generations', run on from one generation to the next. */
    generation->lossy |= reader->model.gc != GT_GC_UNKNOWN &&
                         generation->highest_gc_seq > reader->model.gc_seq + generation->gc_events;
    generation->lossy |= reader->last_number && generation->number != reader->last_number + 1;
    reader->last_number = generation->number;
    GT_EACH (const tally, each, &reader->census)
        generation->lossy |= each->count < each->highest;
    gt_map_clear(&reader->census);
}
