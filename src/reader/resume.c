/* After a bad record, salvage looks for where sound ones go on: a long chain of them is no accident. */
#include "reader/reader.h"

size_t gt_find_sound_records(gotrace_reader *reader, const uint8_t *bytes, size_t size, size_t first,
                             size_t limit, gt_section section)
{
    /* Short records need a longer chain. One that starts out of step soon falls into it, so its first
     * records are not trusted. */
    const size_t chain = section == GT_SECTION_EVENTS || reader->v1 ? 16 : 4;
    const size_t untrusted = chain / 4;
    /* Bytes made to look almost sound would otherwise be parsed over and over. */
    const uint64_t most_effort = 16 * gotrace_decoder_offset(reader->decoder) + (1 << 16);
    for (size_t start = first; start < limit && reader->effort < most_effort; start++) {
        gt_place place = {0};
        gotrace_event record;
        gt_failure failure;
        size_t at = start;
        size_t length = 0;
        size_t trusted = size;
        for (size_t step; length < chain && (step = size - at) &&
                          gt_batch_record_parse(&reader->decoder->grammar, &section, &place, bytes + at,
                                                &step, &record, &failure) == GOTRACE_OK;) {
            at += step;
            trusted = ++length == untrusted ? at : trusted;
        }
        if (length == chain || (at == size && length > untrusted))
            return trusted;
        reader->effort += 1 + at - start;
    }
    return size;
}

size_t gt_find_header(const gotrace_decoder *decoder, const uint8_t *bytes, size_t size, size_t limit)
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
