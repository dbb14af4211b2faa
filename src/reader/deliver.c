/* The way into the queue, and the events that belong to no thread. */
#include "reader/reader.h"

gt_fault gt_perform(gotrace_reader *reader, gt_thread *thread, const gotrace_event *event,
                    gt_numbering numbering)
{
    if (gt_has_failed(reader))
        return GT_FAILED;
    if (reader->queue.count + 1 >= GT_QUEUE_SIZE) {
        gt_fail(&reader->failure, GOTRACE_E_LIMIT, reader->offset,
                "an event needs too many others to be supplied");
        return GT_FAILED;
    }
    gotrace_event *slot = gt_slot(reader);
    gotrace_resolved *resolved = gt_slot_resolved(reader);
    gt_references references = reader->tables.references[event->type];
    *resolved = event->resolved ? *event->resolved : (gotrace_resolved){0};
    *slot = *event;
    slot->resolved = references.texts[0] || references.stacks[0] ? resolved : NULL;
    gt_fault fault = gt_commit(reader, thread, event->type, numbering);
    if (!fault && reader->merge.parked && !reader->v1 && !gt_v2_wake(reader, slot))
        return GT_FAILED;
    if (!fault && gt_is_salvaging(reader))
        gt_supply_gomaxprocs(reader, thread, slot);
    return fault;
}

/* Delivers an event that the model has no part in, at the time of the latest one. */
static gotrace_event *deliver_plainly(gotrace_reader *reader, const gotrace_event *event)
{
    gotrace_event *slot = gt_slot(reader);
    *slot = *event;
    slot->time = reader->time;
    slot->flags |= reader->flags;
    reader->queue.count++;
    return slot;
}

static void advance_time(gotrace_reader *reader, uint64_t ticks)
{
    uint64_t time = gt_clock_time(&reader->clock, ticks);
    reader->time = GT_MAX(reader->time, time);
}

bool gt_add_aside(gotrace_reader *reader, const gotrace_event *event, uint64_t size)
{
    gt_aside *aside = gt_generation_take(reader, sizeof *aside);
    if (!aside)
        return false;
    *aside = (gt_aside){*event, size};
    uint64_t key = event->type == GOTRACE_EV_CPU_SAMPLE ? event->ticks : 0;
    return gt_heap_push(&reader->memory, &reader->asides, (gt_heap_entry){key, event->offset, aside});
}

/* A v1 sample names no thread, but its proc has one. */
static gotrace_event upgrade_sample(const gotrace_reader *reader, const gotrace_event *old)
{
    gotrace_event sample = *old;
    const gt_proc *proc = gt_map_find(&reader->model.procs, old->proc);
    sample.thread = proc && proc->holder ? proc->holder->node.id : GOTRACE_NONE;
    sample.schema = &gt_v2_rows[GOTRACE_EV_CPU_SAMPLE].schema;
    for (size_t i = 0; i < sample.schema->arg_count; i++)
        if (!gotrace_event_number(old, (gotrace_field)sample.schema->fields[i].field, &sample.args[i]))
            sample.args[i] = sample.thread;
    return sample;
}

bool gt_deliver_aside(gotrace_reader *reader)
{
    const gt_aside *aside = gt_heap_top(&reader->asides)->item;
    gotrace_event event = reader->v1 ? upgrade_sample(reader, &aside->event) : aside->event;
    reader->offset = event.offset;
    if (!gt_tables_resolve(&reader->tables, &event, gt_slot_resolved(reader)) &&
        !gt_report_missing_ids(reader, &event))
        return false;
    if (event.type == GOTRACE_EV_CPU_SAMPLE)
        advance_time(reader, event.ticks);
    deliver_plainly(reader, &event);
    gt_heap_pop(&reader->asides);
    return true;
}

/* The snapshot has to come first, so its time may have to move. Its clocks then move with it. */
static void deliver_snapshot(gotrace_reader *reader)
{
    gotrace_event *snapshot = deliver_plainly(reader, &reader->generation.snapshot);
    snapshot->thread = GOTRACE_NONE;
    gt_snapshot_move(snapshot->args, gt_clock_time(&reader->clock, snapshot->ticks), snapshot->time);
}

static uint64_t first_ticks(const gotrace_reader *reader)
{
    uint64_t first = reader->generation.has_snapshot ? reader->generation.snapshot.ticks : UINT64_MAX;
    GT_EACH (const gt_stream, stream, &reader->merge.streams)
        first = stream->head ? GT_MIN(first, stream->head->ticks) : first;
    const gt_heap_entry *asides = reader->asides.entries.data;
    for (size_t i = 0; i < reader->asides.entries.size / sizeof *asides; i++)
        first = asides[i].key ? GT_MIN(first, asides[i].key) : first;
    return first;
}

bool gt_begin_ordering(gotrace_reader *reader)
{
    if (gt_is_salvaging(reader))
        gt_census_close(reader);
    if (gt_has_failed(reader) || !gt_settle_clock(reader) || !gt_tables_close(reader) ||
        !gt_streams_open(reader))
        return false;
    reader->stage = GT_ORDERING;
    uint64_t first = reader->v1 ? UINT64_MAX : first_ticks(reader);
    if (first != UINT64_MAX) {
        if (gt_is_salvaging(reader))
            gt_keep_pace(reader);
        advance_time(reader, first);
    }
    if (reader->generation.has_snapshot)
        deliver_snapshot(reader);
    return true;
}

bool gt_end_generation(gotrace_reader *reader)
{
    gotrace_event end = gt_event_of_type(GOTRACE_EV_END_OF_GENERATION);
    end.thread = end.proc = end.goroutine = GOTRACE_NONE;
    end.flags = reader->generation.has_end ? 0 : GOTRACE_INVENTED;
    end.offset = reader->generation.end - reader->generation.has_end;
    deliver_plainly(reader, &end)->flags &= (uint16_t)~GOTRACE_KNOWS_TICKS;
    reader->flags &= (uint16_t)~GOTRACE_OPENING;
    reader->model.generation++;
    reader->delivered = reader->generation.end;
    reader->generation.begun = false;
    reader->stage = reader->v1 ? GT_ENDED : GT_LOADING;
    return true;
}

bool gt_begin_generation(gotrace_reader *reader)
{
    reader->generation = (gt_generation){.begun = true};
    reader->asides.entries.size = 0;
    gt_arena_rewind(&reader->generation_memory);
    gt_merge_clear(&reader->merge);
    gt_map_clear(&reader->proc_census);
    gt_map oldest = reader->batches_seen[1];
    gt_map_clear(&oldest);
    reader->batches_seen[1] = reader->batches_seen[0];
    reader->batches_seen[0] = oldest;
    return gt_tables_clear(reader);
}
