/* Gathers one v2 generation: its tables decoded, and its threads' batches as they are. */
#include "reader/reader.h"

#include <inttypes.h>
#include <string.h>

static bool add_clock_record(gotrace_reader *reader, const gotrace_event *record)
{
    gt_generation *generation = &reader->generation;
    bool is_snapshot = record->type == GOTRACE_EV_CLOCK_SNAPSHOT;
    if (is_snapshot ? generation->has_snapshot : generation->has_frequency)
        return gt_refuse_record(reader, record->type, "generation %" PRIu64 " has a second %s record",
                                generation->number, record->schema->wire_name);
    if (is_snapshot) {
        generation->snapshot = *record;
        generation->has_snapshot = true;
    } else {
        gt_note_frequency(generation, record);
    }
    return true;
}

static bool add_table_record(gotrace_reader *reader, const gotrace_event *record, size_t size)
{
    reader->offset = record->offset;
    switch (record->type) {
    case GOTRACE_EV_STRING:
    case GOTRACE_EV_STACK:
        return gt_tables_add(reader, record);
    case GOTRACE_EV_CPU_SAMPLE:
        return gt_add_aside(reader, record, size);
    case GOTRACE_EV_FREQUENCY:
    case GOTRACE_EV_CLOCK_SNAPSHOT:
        return add_clock_record(reader, record);
    default:
        return true;
    }
}

/* Calls `visit` for the records of a payload, and returns the size of those that are sound. */
static size_t each_record(gotrace_reader *reader, gt_failure *failure,
                          bool (*visit)(gotrace_reader *, const gotrace_event *, size_t))
{
    const gt_grammar *grammar = &reader->decoder->grammar;
    const gt_incoming *batch = &reader->incoming;
    gt_place place = {batch->offset, batch->header.ticks, batch->header.thread, GOTRACE_NONE};
    gt_section section = GT_SECTION_TOP;
    size_t done = 0;
    gotrace_event record;
    for (size_t size; (size = batch->size - done); done += size)
        if (gt_batch_record_parse(grammar, &section, &place, batch->bytes + done, &size, &record, failure) ||
            !visit(reader, &record, size))
            break;
    return done;
}

static bool count_event(gotrace_reader *reader, const gotrace_event *event, size_t size)
{
    (void)size;
    gt_census_count(reader, event);
    return !gt_has_failed(reader);
}

/* Deals with what follows a payload's sound records. If it is `cut`, that has been reported. */
static bool accept_rest(gotrace_reader *reader, size_t sound, bool cut, const gt_failure *failure)
{
    size_t rest = reader->incoming.size - sound;
    return !gt_has_failed(reader) && (rest == 0 || cut || gt_skip_damage(reader, &failure->error, rest));
}

/* `cut` says that the input ended inside the batch. */
static bool add_batch(gotrace_reader *reader, bool cut)
{
    gt_generation *generation = &reader->generation;
    gt_incoming *batch = &reader->incoming;
    gt_failure failure;
    const gt_row *first = batch->size ? reader->decoder->grammar.rows[batch->bytes[0]] : NULL;
    gt_section section = first ? (gt_section)first->section : GT_SECTION_EVENTS;
    batch->state = GT_NO_BATCH;
    generation->end = batch->offset + batch->size;
    generation->latest_batch = GT_MAX(generation->latest_batch, batch->header.ticks);
    generation->ends_with_strings = section == GT_SECTION_STRINGS && !cut;
    generation->has_strings |= generation->ends_with_strings;
    if (section == GT_SECTION_EVENTS) {
        gt_segment segment = {.bytes = batch->bytes, .offset = batch->offset, .ticks = batch->header.ticks};
        /* Only salvage looks at a thread's events before their turn. */
        segment.size = gt_is_salvaging(reader) ? each_record(reader, &failure, count_event) : batch->size;
        return gt_stream_extend(reader, batch->header.thread, segment) &&
               accept_rest(reader, segment.size, cut, &failure);
    }
    return accept_rest(reader, each_record(reader, &failure, add_table_record), cut, &failure);
}

/* Starts on the batch whose header is in. */
static bool accept_batch(gotrace_reader *reader)
{
    gt_incoming *batch = &reader->incoming;
    gotrace_event *header = &batch->header;
    uint64_t size = header->data_size;
    reader->offset = header->offset;
    gotrace_event_number(header, GOTRACE_FIELD_SIZE, &size);
    batch->offset = gotrace_decoder_offset(reader->decoder);
    batch->size = 0;
    batch->state = GT_BATCH_COMING;
    if (!(batch->bytes = gt_generation_take(reader, size)))
        return false;
    if (header->type == GOTRACE_EV_EVENT_BATCH)
        return true;
    if (size)
        header->data = memcpy(batch->bytes, header->data, (size_t)size);
    else
        header->data = NULL;
    batch->state = GT_NO_BATCH;
    reader->generation.end = batch->offset;
    return gt_add_aside(reader, header, batch->offset - header->offset);
}

static bool is_empty(const gotrace_reader *reader)
{
    return reader->generation.number == 0;
}

/* Without an end marker, a generation is known to be whole by the tables that the runtime ends it with. */
static bool looks_whole(const gotrace_reader *reader)
{
    const gt_generation *generation = &reader->generation;
    return generation->ends_with_strings && generation->has_frequency &&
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
        add_batch(reader, true);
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
    const uint64_t most_lost = 1000;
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
    /* A wild number in the middle of a generation is more likely damage than a new one. */
    bool ends = !is_empty(reader) && (looks_whole(reader) || number - generation->number <= most_lost);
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
    if (is_empty(reader) || (!has_events && marked && (reader->delivered || gt_is_strict(reader))))
        return false;
    if (!marked && generation->has_frequency &&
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
    if (!gt_has_failed(reader))
        accept_batch(reader);
    return false;
}

static gotrace_status take_payload(gotrace_reader *reader)
{
    gt_incoming *batch = &reader->incoming;
    const uint8_t *bytes;
    size_t size;
    gotrace_status status;
    for (; (status = gt_decoder_take_payload(reader->decoder, &bytes, &size)) == GOTRACE_OK;
         batch->size += size)
        memcpy(batch->bytes + batch->size, bytes, size);
    if (status == GOTRACE_END)
        add_batch(reader, false);
    return status == GOTRACE_END ? GOTRACE_OK : status;
}

static gotrace_status close_generation(gotrace_reader *reader)
{
    const gt_generation *generation = &reader->generation;
    if (reader->format->has_sync && generation->has_frequency && !generation->has_snapshot &&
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
            status = take_payload(reader);
        else if (batch->state == GT_NO_BATCH)
            status = gotrace_decoder_next(reader->decoder, &batch->header);

        if (status == GOTRACE_NEED_INPUT)
            return status;
        if (status == GOTRACE_END)
            return meet_end(reader) ? close_generation(reader) : end_of_input(reader);
        if (status < 0 ? meet_fault(reader, gotrace_decoder_error(reader->decoder))
                       : !in_payload && take_top_record(reader))
            return close_generation(reader);
    }
    return reader->failure.error.status;
}
