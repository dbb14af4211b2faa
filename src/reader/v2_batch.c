/* One v2 batch, from its header to the tables or stream that it adds to. */
#include "reader/reader.h"

#include "common/hash.h"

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

/* After a bad record, finds where sound ones go on: a long chain of them is no accident. A chain that
 * starts out of step soon falls into it, so its first records are not trusted. */
static size_t find_sound_records(const gotrace_reader *reader, size_t bad, gt_section section, size_t *effort)
{
    const size_t size = reader->incoming.size;
    const size_t chain = section == GT_SECTION_EVENTS ? 16 : 4;
    const size_t untrusted = chain / 4;
    gotrace_event record;
    gt_failure failure;
    for (size_t start = bad + 1; start < size && *effort; start++) {
        cursor c = {.section = section, .at = start};
        size_t length = 0;
        size_t trusted = size;
        while (length < chain && parse_next(reader, &c, &record, &failure))
            trusted = ++length == untrusted ? c.at : trusted;
        if (length == chain || (c.at == size && length > untrusted))
            return trusted;
        *effort -= GT_MIN(*effort, 1 + c.at - start);
    }
    return size;
}

static bool add_segment(gotrace_reader *reader, size_t start, size_t end, uint64_t ticks)
{
    const gt_incoming *batch = &reader->incoming;
    gt_segment segment = {
        .bytes = batch->bytes + start, .offset = batch->offset + start, .ticks = ticks, .size = end - start};
    return gt_stream_extend(reader, batch->header.thread, segment);
}

/* If the batch is `cut` short, that has been reported, and its last record may be a part of one. */
static bool add_records(gotrace_reader *reader, gt_section section, bool cut)
{
    const gt_incoming *batch = &reader->incoming;
    cursor c = {
        .place = {.ticks = batch->header.ticks, .thread = batch->header.thread, .proc = GOTRACE_NONE}};
    size_t effort = 16 * batch->size;
    gotrace_event record;
    gt_failure failure;
    do {
        const cursor start = c;
        for (size_t at = c.at; parse_next(reader, &c, &record, &failure); at = c.at)
            if (!add_record(reader, &record, c.at - at))
                return false;
        if (section == GT_SECTION_EVENTS && !add_segment(reader, start.at, c.at, start.place.ticks))
            return false;
        size_t bad = c.at;
        c.section = section;
        c.at = gt_is_salvaging(reader) ? find_sound_records(reader, bad, section, &effort) : batch->size;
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
    batch->state = GT_BATCH_COMING;
    if (!(batch->bytes = gt_generation_take(reader, size + GT_MOST_BATCH_HEADER)))
        return false;
    if (header->type == GOTRACE_EV_EVENT_BATCH)
        return true;
    header->data = size ? memcpy(batch->bytes, header->data, (size_t)size) : NULL;
    batch->state = GT_NO_BATCH;
    reader->generation.end = batch->offset;
    return gt_add_aside(reader, header, batch->offset - header->offset);
}

/* Where a batch's header starts in the first `limit` of some bytes, or `limit`. */
static size_t find_header(const gotrace_decoder *decoder, const uint8_t *bytes, size_t size, size_t limit)
{
    for (size_t at = 0; at < limit; at++) {
        gt_place place = {0};
        gotrace_event header;
        gt_failure failure;
        size_t length = size - at;
        if (bytes[at] == GOTRACE_EV_EVENT_BATCH &&
            gt_record_parse(&decoder->grammar, &place, bytes + at, &length, &header, &failure) ==
                GOTRACE_OK &&
            gt_batch_is_plausible(&decoder->last_batch, &header, bytes + at, length))
            return at;
    }
    return limit;
}

/* A batch that has lost bytes swallows the start of the next. That is given back. Sets *cut if so. */
static gotrace_status mind_next_batch(gotrace_reader *reader, bool *cut)
{
    gt_incoming *batch = &reader->incoming;
    const uint8_t *next;
    size_t size;
    gotrace_status status = gt_decoder_peek(reader->decoder, GT_MOST_BATCH_HEADER, &next, &size);
    if (status != GOTRACE_OK && status != GOTRACE_END)
        return status;
    size = GT_MIN(size, GT_MOST_BATCH_HEADER);
    if (size == 0 || !reader->decoder->last_batch.padded || find_header(reader->decoder, next, size, 1) == 0)
        return GOTRACE_OK;
    memcpy(batch->bytes + batch->size, next, size);
    size_t kept = find_header(reader->decoder, batch->bytes, batch->size + size, batch->size);
    if (kept < batch->size &&
        gt_decoder_take_back(reader->decoder, batch->bytes + kept, batch->size - kept)) {
        gt_failure fault;
        gt_fail(&fault, GOTRACE_E_CORRUPT, batch->header.offset,
                "a batch is %zu bytes shorter than it claims", batch->size - kept);
        *cut = gt_skip_damage(reader, &fault.error, 0);
        batch->size = kept;
    }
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
    bool cut = false;
    status = gt_is_salvaging(reader) ? mind_next_batch(reader, &cut) : GOTRACE_OK;
    if (status == GOTRACE_OK)
        gt_v2_add_batch(reader, cut);
    return status;
}
