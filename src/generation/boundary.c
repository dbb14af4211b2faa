#include "generation/boundary.h"

#include <gotrace/generation.h>

#include <inttypes.h>

gt_boundary gt_find_boundary(const gt_outline *outline, const gt_format *format, const gotrace_event *record,
                             gt_failure *fault)
{
    uint64_t number = gt_event_number(record, GOTRACE_FIELD_GENERATION);
    bool follows = number == outline->number + 1;
    if (record->type == GOTRACE_EV_END_OF_GENERATION) {
        if (outline->number)
            return GT_END_MARKER;
        gt_fail(fault, GOTRACE_E_CORRUPT, record->offset, "a generation ends before it has begun");
    } else if (number == 0) {
        gt_fail(fault, GOTRACE_E_CORRUPT, record->offset, "a batch is of generation 0, which does not exist");
    } else if (outline->number == 0 || number == outline->number) {
        return GT_OWN_BATCH;
    } else if (follows && !format->ends_generations) {
        return GT_NEXT_BATCH;
    } else {
        gt_fail(fault, GOTRACE_E_CORRUPT, record->offset,
                "a batch of generation %" PRIu64 " follows generation %" PRIu64 "%s", number, outline->number,
                follows ? ", which has not ended" : "");
    }
    return GT_STRAY_RECORD;
}

void gt_outline_extend(gt_outline *outline, const gotrace_event *record, uint64_t end)
{
    if (outline->number == 0) {
        outline->number = GT_MAX(gt_event_number(record, GOTRACE_FIELD_GENERATION), 1);
        outline->start = record->offset;
    }
    outline->end = end;
    outline->has_end_marker = record->type == GOTRACE_EV_END_OF_GENERATION;
    outline->ends_with_strings &= record->type != GOTRACE_EV_EVENT_BATCH;
}

void gt_outline_add_section(gt_outline *outline, gt_section section)
{
    outline->has_clock |= section == GT_SECTION_SYNC;
    outline->has_strings |= outline->ends_with_strings = section == GT_SECTION_STRINGS;
}

bool gt_parse_top_record(const gt_grammar *grammar, uint64_t offset, const uint8_t *bytes, size_t *size,
                         gotrace_event *record)
{
    const gt_row *row = *size ? grammar->rows[*bytes] : NULL;
    gt_place place = {.offset = offset};
    gt_failure failure;
    if (!row || row->section != GT_SECTION_TOP)
        return false;
    /* An experiment's payload is part of its record, whose size is then what the parser asks for. */
    bool may_lack_payload = row->layout == GT_LAYOUT_EXPERIMENT && *size >= GT_MOST_BATCH_HEADER;
    gotrace_status status = gt_record_parse(grammar, &place, bytes, size, record, &failure);
    *size += (size_t)gt_event_number(record, GOTRACE_FIELD_SIZE);
    return status == GOTRACE_OK || (status == GOTRACE_NEED_INPUT && may_lack_payload);
}

uint64_t gotrace_generation_of_batch(const void *data, size_t size)
{
    gt_grammar grammar;
    gotrace_event header;
    gt_grammar_init(&grammar, gt_format_of(gotrace_format_find(0)), GT_MOST_BATCH_HEADER + GT_V2_MAX_BATCH);
    return gt_parse_top_record(&grammar, 0, data, &size, &header)
               ? gt_event_number(&header, GOTRACE_FIELD_GENERATION)
               : 0;
}
