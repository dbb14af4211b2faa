/* Where records may stand, and how to find a batch again after damage. */
#include "decoder/state.h"

#include "common/line.h"
#include "common/varint.h"

#include <string.h>

static const char *const section_names[] = {
    [GT_SECTION_TOP] = "at the start of a batch",   [GT_SECTION_EVENTS] = "among a thread's events",
    [GT_SECTION_STACKS] = "in the stack table",     [GT_SECTION_STRINGS] = "in the string table",
    [GT_SECTION_SAMPLES] = "among the CPU samples", [GT_SECTION_SYNC] = "among the clock records",
};

gotrace_status gt_section_admit(const gt_grammar *grammar, gt_section *section, uint8_t first_byte,
                                uint64_t offset, gt_failure *failure)
{
    const gt_row *row = grammar->rows[first_byte];
    if (!row)
        return GOTRACE_OK; /* The parser refuses it. */
    bool marker = row->layout == GT_LAYOUT_MARKER;
    bool opens = marker || row->section == GT_SECTION_EVENTS ||
                 (row->section == GT_SECTION_SYNC && !grammar->format->has_sync);
    if (*section == GT_SECTION_TOP ? !opens : marker || row->section != *section)
        return gt_fail(failure, GOTRACE_E_CORRUPT, offset, "%s record cannot stand %s", row->schema.wire_name,
                       section_names[*section]);
    *section = (gt_section)row->section;
    return GOTRACE_OK;
}

gotrace_status gt_decoder_refuse(gotrace_decoder *decoder, const uint8_t *bytes, size_t size)
{
    gt_failure *failure = &decoder->failure;
    const uint64_t offset = decoder->run.place.offset;
    const size_t convincing = 8;
    size_t length = 0;
    while (length < size && (bytes[length] == '\t' || (bytes[length] >= ' ' && bytes[length] < 0x7f)))
        length++;
    size_t zeros = 0;
    while (zeros < size && bytes[zeros] == 0)
        zeros++;
    if (zeros >= convincing)
        return gt_fail(failure, GOTRACE_E_CORRUPT, offset,
                       "zeros stand where a batch should start, as in a file that was not fully written");
    if (length >= convincing || (length && length < size && (bytes[length] == '\n' || bytes[length] == '\r')))
        return gt_fail(failure, GOTRACE_E_CORRUPT, offset,
                       "what stands between two batches looks like text, %s; did the program write other "
                       "output to the same file?",
                       gt_quote((gotrace_text){(const char *)bytes, length}).text);
    return gt_fail(failure, GOTRACE_E_CORRUPT, offset, "byte 0x%02x stands where a batch should start",
                   bytes[0]);
}

gotrace_status gt_refuse_overrun(const gotrace_event *event, gt_failure *failure)
{
    return gt_fail(failure, GOTRACE_E_CORRUPT, event->offset, "%s record runs past the end of its batch",
                   event->schema->wire_name);
}

gotrace_status gt_batch_record_parse(const gt_grammar *grammar, gt_section *section, gt_place *place,
                                     const uint8_t *bytes, size_t *size, gotrace_event *event,
                                     gt_failure *failure)
{
    gotrace_status status = GOTRACE_OK;
    if (grammar->format->format.family == 2)
        status = gt_section_admit(grammar, section, *bytes, place->offset, failure);
    if (status == GOTRACE_OK)
        status = gt_record_parse(grammar, place, bytes, size, event, failure);
    return status == GOTRACE_NEED_INPUT ? gt_refuse_overrun(event, failure) : status;
}

gt_last_batch gt_batch_note(const gotrace_event *batch, const uint8_t *header, size_t size)
{
    gt_last_batch note = {.ticks = batch->ticks, .known = true};
    gotrace_event_number(batch, GOTRACE_FIELD_GENERATION, &note.generation);
    note.padded = size > GT_VARINT_MAX && header[size - 1] == 0 && header[size - 2] == 0x80;
    return note;
}

bool gt_batch_is_plausible(const gt_last_batch *last, const gotrace_event *batch, const uint8_t *header,
                           size_t size)
{
    const uint64_t most_ticks_apart = UINT64_C(1) << 38; /* hours */
    const uint64_t most_generations_apart = 1000;
    gt_last_batch next = gt_batch_note(batch, header, size);
    bool near_in_time = last->known
                            ? GT_DISTANCE(next.ticks, last->ticks) < most_ticks_apart &&
                                  next.ticks >= last->ticks / 2 && next.ticks / 4 <= last->ticks + 1000
                            : next.ticks >> 28 != 0;
    if (batch->flags & GOTRACE_KNOWS_PROC)
        return near_in_time && (batch->proc < GT_MOST_REAL_PROCS || batch->proc == GOTRACE_NONE);
    if (next.generation == 0 ||
        (last->known && GT_DISTANCE(next.generation, last->generation) > most_generations_apart))
        return false;
    /* The runtime's padded size is all but unmistakable. */
    return next.padded || (last->known && near_in_time && next.generation - last->generation < 2);
}

gt_section gt_batch_section(const gt_grammar *grammar, uint8_t first_byte)
{
    const gt_row *first = grammar->rows[first_byte];
    return first && first->section != GT_SECTION_TOP ? (gt_section)first->section : GT_SECTION_EVENTS;
}

size_t gt_decoder_find_header(const gotrace_decoder *decoder, const uint8_t *bytes, size_t size, size_t limit)
{
    for (size_t at = 0; at < limit; at++) {
        gt_place place = {0};
        gotrace_event header;
        gt_failure failure;
        size_t length = size - at;
        const gt_row *row = decoder->grammar.rows[bytes[at]];
        if (row && row->layout == GT_LAYOUT_BATCH &&
            gt_record_parse(&decoder->grammar, &place, bytes + at, &length, &header, &failure) ==
                GOTRACE_OK &&
            gt_batch_is_plausible(&decoder->last_batch, &header, bytes + at, length))
            return at;
    }
    return limit;
}

bool gt_decoder_may_follow(const gotrace_decoder *decoder, const uint8_t *bytes, size_t size)
{
    static const uint8_t padding[] = {0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0};
    /* Without the runtime's padding, headers are too hard to tell from records. */
    if (!decoder->last_batch.padded)
        return true;
    if (size && bytes[0] == GOTRACE_EV_END_OF_GENERATION) {
        bytes++;
        size--;
    }
    for (size_t at = 0; at + sizeof padding <= size && bytes[0] == GOTRACE_EV_EXPERIMENTAL_BATCH; at++)
        if (memcmp(bytes + at, padding, sizeof padding) == 0)
            return true;
    return size == 0 || gt_decoder_find_header(decoder, bytes, size, 1) == 0;
}
