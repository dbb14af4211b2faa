/* Gathers the batches of one v2 generation, and finds where it ends and whether it is whole. */
#include "reader/reader.h"

#include <inttypes.h>

static bool is_empty(const gotrace_reader *reader)
{
    return reader->generation.number == 0;
}

static bool has_nothing_to_salvage(const gotrace_reader *reader)
{
    return gt_is_salvaging(reader) && !reader->generation.frequency.offset && !reader->merge.streams.count &&
           !gt_heap_top(&reader->asides);
}

/* Without an end marker, a generation is known to be whole by the tables that the runtime ends it with. */
static bool looks_whole(const gotrace_reader *reader)
{
    const gt_generation *generation = &reader->generation;
    return generation->ends_with_strings && generation->frequency.offset &&
           reader->incoming.state != GT_BATCH_COMING;
}

/* A fault between batches, or in one that is coming in. Returns whether the generation ends there. */
static bool meet_fault(gotrace_reader *reader, const gotrace_error *fault)
{
    if (!gt_is_salvaging(reader) && !reader->format->ends_generations && looks_whole(reader)) {
        gt_fail_as(&reader->postponed, fault);
        return true;
    }
    if (gt_begin_skipping(reader, fault) && reader->incoming.state == GT_BATCH_COMING)
        gt_v2_add_batch(reader, true);
    return false;
}

/* Bytes that were skipped after a generation's last batch cost it nothing. */
static void end_skipping(gotrace_reader *reader, uint64_t offset)
{
    bool lossy = reader->generation.lossy;
    gt_end_skipping(reader, offset);
    reader->generation.lossy &= lossy || !looks_whole(reader);
}

/* Returns whether the generation ends before a batch with another number. */
static bool change_generation(gotrace_reader *reader, uint64_t number)
{

    gt_generation *generation = &reader->generation;
    bool follows = number == generation->number + 1 && number != 0;
    if (follows && !reader->format->ends_generations)
        return true;
    gt_failure fault;
    uint64_t offset = reader->incoming.header.offset;
    if (number == 0)
        gt_fail(&fault, GOTRACE_E_CORRUPT, offset, "a batch is of generation 0, which does not exist");
    else
        gt_fail(&fault, GOTRACE_E_CORRUPT, offset,
                "a batch of generation %" PRIu64 " follows generation %" PRIu64 "%s", number,
                generation->number, follows ? ", which has not ended" : "");
    if (!gt_is_salvaging(reader))
        return meet_fault(reader, &fault.error);
    /* An odd number amid a generation is taken for damage, unless the next batch has it too. After just
     * one batch, that one's may be the damaged number. */
    bool ends =
        !is_empty(reader) && (looks_whole(reader) || follows || (number && number == generation->odd_number));
    generation->odd_number = number;
    if (!ends && number && generation->batches == 1)
        generation->number = number;
    bool lossy = generation->lossy;
    gt_skip_damage(reader, &fault.error, 0);
    generation->lossy = lossy || (ends && !looks_whole(reader));
    return ends;
}

static bool refers_to_tables(const gotrace_reader *reader)
{
    const gt_grammar *grammar = &reader->decoder->grammar;
    gt_failure failure;
    gotrace_event event;
    gotrace_resolved resolved;
    GT_EACH (const gt_stream, stream, &reader->merge.streams)
        for (const gt_segment *segment = stream->upcoming; segment; segment = segment->next) {
            gt_place place = {0};
            for (size_t size; (size = segment->size - (size_t)place.offset) &&
                              gt_record_parse(grammar, &place, segment->bytes + place.offset, &size, &event,
                                              &failure) == GOTRACE_OK;)
                if (!gt_tables_resolve(&reader->tables, &event, &resolved))
                    return true;
        }
    return false;
}

/* Returns whether there is a generation to deliver. */
static bool meet_end(gotrace_reader *reader)
{
    gt_generation *generation = &reader->generation;
    uint64_t offset = gotrace_decoder_offset(reader->decoder);
    bool reported = reader->skips;
    end_skipping(reader, offset);
    bool has_events = reader->merge.streams.count;
    bool marked = reader->format->ends_generations;
    /* A program that exits while tracing leaves the opening of a generation. Go's reader ignores that. */
    if (is_empty(reader) || has_nothing_to_salvage(reader) ||
        (!has_events && marked && (reader->delivered || gt_is_strict(reader))))
        return false;
    if (!marked && generation->frequency.offset &&
        (generation->has_strings || gt_is_strict(reader) || !refers_to_tables(reader)))
        return true;
    gt_failure fault;
    gt_fail(&fault, GOTRACE_E_TRUNCATED, offset,
            "the input ends before generation %" PRIu64 " does; was trace.Stop called?", generation->number);
    return (reported || gt_skip_damage(reader, &fault.error, 0)) && (has_events || !reader->delivered);
}

/* Returns whether the generation is over. */
static bool take_top_record(gotrace_reader *reader)
{
    gt_generation *generation = &reader->generation;
    const gotrace_event *record = &reader->incoming.header;
    uint64_t number = 0;
    end_skipping(reader, record->offset);
    if (!gotrace_event_number(record, GOTRACE_FIELD_GENERATION, &number)) {
        reader->offset = record->offset;
        if (is_empty(reader)) {
            gt_refuse_record(reader, record->type, "a generation ends before it has begun");
            return false;
        }
        generation->end = record->offset + 1;
        return generation->has_end = true;
    }
    reader->incoming.state = GT_BATCH_AHEAD;
    if ((number == 0 || (!is_empty(reader) && number != generation->number)) &&
        change_generation(reader, number))
        return true;
    if (is_empty(reader))
        generation->number = GT_MAX(number, 1);
    generation->batches++;
    if (!gt_has_failed(reader))
        gt_v2_accept_batch(reader);
    return false;
}

static gotrace_status close_generation(gotrace_reader *reader)
{
    const gt_generation *generation = &reader->generation;
    if (reader->format->has_sync && generation->frequency.offset && !generation->has_snapshot &&
        gt_is_strict(reader))
        return gt_fail(&reader->failure, GOTRACE_E_CORRUPT, generation->end,
                       "generation %" PRIu64 " has no ClockSnapshot", generation->number);
    if (reader->format->has_sync && !generation->has_snapshot && !generation->lossy)
        GT_WARN(&reader->warnings, GOTRACE_WARNING_SKIPPED, 1, generation->end,
                "generation %" PRIu64 " has no ClockSnapshot, and so no wall clock", generation->number);
    if (gt_is_salvaging(reader) && !gt_has_failed(reader))
        gt_carry_reasons(reader);
    return reader->failure.error.status;
}

/* With nothing left, salvage has failed only if it found nothing at all. */
static gotrace_status end_of_input(gotrace_reader *reader)
{
    if (gt_has_failed(reader))
        return reader->failure.error.status;
    if (!reader->delivered && reader->postponed.error.status)
        return gt_fail_as(&reader->failure, &reader->postponed.error);
    reader->delivered = gotrace_decoder_offset(reader->decoder);
    return GOTRACE_END;
}

gotrace_status gt_v2_load(gotrace_reader *reader)
{
    gt_incoming *batch = &reader->incoming;
    if (reader->postponed.error.status && !gt_is_salvaging(reader))
        return gt_fail_as(&reader->failure, &reader->postponed.error);
    if (!reader->generation.begun)
        gt_begin_generation(reader);
    while (!gt_has_failed(reader)) {
        bool in_payload = batch->state == GT_BATCH_COMING;
        gotrace_status status = GOTRACE_OK;
        if (in_payload)
            status = gt_v2_take_payload(reader);
        else if (batch->state == GT_NO_BATCH)
            status = gotrace_decoder_next(reader->decoder, &batch->header);

        if (status == GOTRACE_NEED_INPUT)
            return status;
        if (status == GOTRACE_END)
            return meet_end(reader) ? close_generation(reader) : end_of_input(reader);
        bool ends = status < 0 ? meet_fault(reader, gotrace_decoder_error(reader->decoder))
                               : !in_payload && take_top_record(reader);
        if (ends && !has_nothing_to_salvage(reader))
            return close_generation(reader);
        if (ends)
            gt_begin_generation(reader);
    }
    return reader->failure.error.status;
}
