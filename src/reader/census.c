/* Salvage learns here, before it orders anything, whether events are lost: a goroutine then has
 * fewer events than its highest sequence number. Finding out only once every stream is stuck would hold
 * the waiting ones back, and their times with them. */
#include "reader/reader.h"

typedef struct {
    gt_node node;
    uint64_t count;
    uint64_t highest;
    uint64_t last_seq, last_proc; /* v1 */
} tally;

void gt_census_init(gt_map *census, gt_memory *memory)
{
    gt_map_init(census, memory, sizeof(tally));
}

void gt_census_count(gotrace_reader *reader, const gotrace_event *event)
{
    uint64_t id;
    uint64_t seq = 0;
    reader->generation.has_procs_change |= event->type == GOTRACE_EV_PROCS_CHANGE;
    tally *proc = gotrace_event_number(event, GOTRACE_FIELD_PROC, &id)
                      ? gt_map_find_or_add(&reader->proc_census, id)
                      : NULL;
    if (proc)
        proc->count++;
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
        /* A v1 batch has no size that would show a stretch of it to come twice. */
        if (reader->v1 && seq && event->type == GOTRACE_EV_GO_START) {
            reader->generation.garbled |= found->last_proc == event->proc && seq <= found->last_seq;
            found->last_proc = event->proc;
            found->last_seq = seq;
        }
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
    /* A v1 trace that has its tables is not cut short, so what it lacks was in its middle. */
    generation->garbled |= reader->v1 && generation->lossy && reader->tables.first_stack;
    reader->stand_ins.covers_procs |= generation->lossy || generation->garbled;
}

bool gt_census_finds_absurd(const gotrace_reader *reader, const gotrace_event *event)
{
    const uint64_t most_procs = 4096;
    uint64_t id;
    if (!reader->generation.garbled)
        return false;
    if (event->type == GOTRACE_EV_PROCS_CHANGE)
        return gotrace_event_number(event, GOTRACE_FIELD_PROCS, &id) && (id == 0 || id > most_procs);
    if (!gotrace_event_number(event, GOTRACE_FIELD_PROC, &id) || gt_map_find(&reader->model.procs, id))
        return false;
    const tally *proc = gt_map_find(&reader->proc_census, id);
    return gt_is_absurd_proc(id, reader->proc_census.count, proc ? proc->count - 1 : 0);
}
