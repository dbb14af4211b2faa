/* One v2 batch, from its header to the tables or stream that it adds to. */
#include "reader/reader.h"

#include "common/hash.h"

#include <inttypes.h>
#include <string.h>

/* What salvage sees past a batch: an EndOfGeneration and a header. */
#define LOOKAHEAD (1 + GT_MOST_BATCH_HEADER)

static bool add_clock_record(gotrace_reader *reader, const gotrace_event *record)
{
    gt_generation *generation = &reader->generation;
    bool is_snapshot = record->type == GOTRACE_EV_CLOCK_SNAPSHOT;
    if (is_snapshot ? generation->has_snapshot
                    : generation->frequency.offset && !generation->frequency.out_of_place)
        return gt_refuse_record(reader, record->type, "generation %" PRIu64 " has a second %s record",
                                generation->number, record->schema->wire_name);
    if (is_snapshot) {
        generation->snapshot = *record;
        generation->has_snapshot = true;
    } else {
        gt_offer_frequency(reader, (gt_frequency){record->args[0], record->offset, false});
    }
    return true;
}

static bool add_record(gotrace_reader *reader, const gotrace_event *record, size_t size)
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
        gt_census_count(reader, record);
        return !gt_has_failed(reader);
    }
}

/* A position in the payload. */
typedef struct {
    gt_place place;
    gt_section section;
    size_t at;
} cursor;

static bool parse_next(const gotrace_reader *reader, cursor *c, gotrace_event *record, gt_failure *failure)
{
    const gt_incoming *batch = &reader->incoming;
    size_t size = batch->size - c->at;
    c->place.offset = batch->offset + c->at;
    bool sound = size && gt_batch_record_parse(&reader->decoder->grammar, &c->section, &c->place,
                                               batch->bytes + c->at, &size, record, failure) == GOTRACE_OK;
    c->at += sound ? size : 0;
    return sound;
}

static gt_segment *add_segment(gotrace_reader *reader, size_t start, size_t end, uint64_t ticks)
{
    const gt_incoming *batch = &reader->incoming;
    gt_segment segment = {.bytes = batch->bytes + start,
                          .offset = batch->offset + start,
                          .ticks = ticks,
                          .size = end - start,
                          .continues = start > 0};
    return gt_stream_extend(reader, batch->header.thread, segment);
}

/* If the batch is `cut` short, that has been reported, and its last record may be a part of one. */
static bool add_records(gotrace_reader *reader, gt_section section, bool cut)
{
    const gt_incoming *batch = &reader->incoming;
    cursor c = {
        .place = {.ticks = batch->header.ticks, .thread = batch->header.thread, .proc = GOTRACE_NONE}};
    gotrace_event record;
    gt_failure failure;
    do {
        const cursor start = c;
        for (size_t at = c.at; parse_next(reader, &c, &record, &failure); at = c.at)
            if (!add_record(reader, &record, c.at - at))
                return false;
        gt_segment *segment =
            section == GT_SECTION_EVENTS ? add_segment(reader, start.at, c.at, start.place.ticks) : NULL;
        if (gt_has_failed(reader))
            return false;
        if (segment) {
            segment->last_ticks = c.place.ticks;
            segment->suspect = start.at > 0 || c.at < batch->size || batch->is_out_of_step;
        }
        gt_frequency *frequency = &reader->generation.frequency;
        frequency->out_of_place |=
            frequency->offset >= batch->offset && (c.at < batch->size || batch->is_out_of_step);
        size_t bad = c.at;
        c.section = section;
        c.at = gt_is_salvaging(reader)
                   ? gt_find_sound_records(reader, batch->bytes, batch->size, bad + 1, batch->size, section)
                   : batch->size;
        if (bad < c.at && !(cut && c.at == batch->size) &&
            !gt_skip_damage(reader, &failure.error, c.at - bad))
            return false;
    } while (c.at < batch->size);
    return true;
}

static bool is_repeated(gotrace_reader *reader)
{
    const gt_incoming *batch = &reader->incoming;
    uint64_t header = gt_hash(batch->header.args, sizeof batch->header.args, 0);
    return batch->size > 1 &&
           gt_note_batch(reader, gt_hash(batch->bytes, batch->size, header), batch->header.offset);
}

bool gt_v2_add_batch(gotrace_reader *reader, bool cut)
{
    gt_generation *generation = &reader->generation;
    gt_incoming *batch = &reader->incoming;
    const gt_row *first = batch->size ? reader->decoder->grammar.rows[batch->bytes[0]] : NULL;
    gt_section section =
        first && first->section != GT_SECTION_TOP ? (gt_section)first->section : GT_SECTION_EVENTS;
    batch->state = GT_NO_BATCH;
    generation->end = batch->offset + batch->size;
    generation->ends_with_strings = section == GT_SECTION_STRINGS && !cut;
    if (gt_is_salvaging(reader) && is_repeated(reader))
        return !gt_has_failed(reader);
    generation->has_strings |= generation->ends_with_strings;
    if (section == GT_SECTION_STACKS)
        generation->closing_ticks = GT_MAX(generation->closing_ticks, batch->header.ticks);
    /* Only salvage looks at a thread's events before their turn. */
    if (section == GT_SECTION_EVENTS && !gt_is_salvaging(reader))
        return add_segment(reader, 0, batch->size, batch->header.ticks);
    return add_records(reader, section, cut);
}

bool gt_v2_accept_batch(gotrace_reader *reader)
{
    gt_incoming *batch = &reader->incoming;
    gotrace_event *header = &batch->header;
    uint64_t size = header->data_size;
    reader->offset = header->offset;
    gotrace_event_number(header, GOTRACE_FIELD_SIZE, &size);
    batch->offset = gotrace_decoder_offset(reader->decoder);
    batch->size = 0;
    batch->is_out_of_step = false;
    batch->state = GT_BATCH_COMING;
    if (!(batch->bytes = gt_generation_take(reader, size + LOOKAHEAD)))
        return false;
    if (header->type == GOTRACE_EV_EVENT_BATCH)
        return true;
    header->data = size ? memcpy(batch->bytes, header->data, (size_t)size) : NULL;
    batch->state = GT_NO_BATCH;
    reader->generation.end = batch->offset;
    return gt_add_aside(reader, header, batch->offset - header->offset);
}

/* Whether some bytes, of which there are enough for a header, start what may follow a batch. */
static bool may_follow(const gotrace_decoder *decoder, const uint8_t *bytes, size_t size)
{
    static const uint8_t padding[] = {0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0};
    if (size && bytes[0] == GOTRACE_EV_END_OF_GENERATION) {
        bytes++;
        size--;
    }
    for (size_t at = 0; at + sizeof padding <= size && bytes[0] == GOTRACE_EV_EXPERIMENTAL_BATCH; at++)
        if (memcmp(bytes + at, padding, sizeof padding) == 0)
            return true;
    return size == 0 || gt_find_header(decoder, bytes, size, 1) == 0;
}

/* A batch that has lost bytes swallows the start of the next, which is given back. After one that has
 * gained some, or has a damaged header, come bytes that could pass for anything. */
static gotrace_status add_with_care(gotrace_reader *reader)
{
    gotrace_decoder *decoder = reader->decoder;
    gt_incoming *batch = &reader->incoming;
    const uint8_t *ahead;
    size_t size;
    gotrace_status status = gt_decoder_peek(decoder, LOOKAHEAD, &ahead, &size);
    if (status != GOTRACE_OK && status != GOTRACE_END)
        return status;
    uint8_t *next = batch->bytes + batch->size;
    if ((size = GT_MIN(size, LOOKAHEAD)))
        memcpy(next, ahead, size);
    /* Without the runtime's padding, headers are too hard to tell from records. */
    bool in_step = !decoder->last_batch.padded || may_follow(decoder, next, size);
    batch->is_out_of_step = !in_step;
    size_t kept =
        in_step ? batch->size : gt_find_header(decoder, batch->bytes, batch->size + size, batch->size);
    bool cut = kept < batch->size && gt_decoder_take_back(decoder, batch->bytes + kept, batch->size - kept);
    if (cut) {
        gt_failure fault;
        gt_fail(&fault, GOTRACE_E_CORRUPT, batch->header.offset,
                "a batch is %zu bytes shorter than it claims", batch->size - kept);
        gt_skip_damage(reader, &fault.error, 0);
        batch->size = kept;
    }
    if (!gt_v2_add_batch(reader, cut) || in_step || cut || status == GOTRACE_END)
        return GOTRACE_OK;
    const gt_row *row = decoder->grammar.rows[next[0]];
    bool ends = next[0] == GOTRACE_EV_END_OF_GENERATION && reader->generation.ends_with_strings;
    if (row && row->section == GT_SECTION_TOP && !ends)
        return gt_refuse_stray(next, size, batch->offset + batch->size, &decoder->failure);
    return GOTRACE_OK;
}

gotrace_status gt_v2_take_payload(gotrace_reader *reader)
{
    gt_incoming *batch = &reader->incoming;
    const uint8_t *bytes;
    size_t size;
    gotrace_status status;
    for (; (status = gt_decoder_take_payload(reader->decoder, &bytes, &size)) == GOTRACE_OK;
         batch->size += size)
        memcpy(batch->bytes + batch->size, bytes, size);
    if (status != GOTRACE_END)
        return status;
    if (gt_is_salvaging(reader))
        return add_with_care(reader);
    gt_v2_add_batch(reader, false);
    return GOTRACE_OK;
}
