#include "generation/index.h"

#include "generation/loader.h"

/* A batch's header, and a Frequency behind a Sync. */
#define LOOK (GT_MOST_BATCH_HEADER + 16)

/* Points at LOOK bytes or more, or as many as there are, and returns their number. */
static size_t look_at(gt_index *index, uint64_t offset, const uint8_t **bytes)
{
    uint64_t window_end = index->window_offset + index->window_size;
    if (offset + LOOK > window_end || offset < index->window_offset) {
        /* Small batches come in a row, and so do large ones. */
        index->window_size = offset < window_end + LOOK ? sizeof index->window : 8 * LOOK;
        index->window_offset = offset;
        int problem =
            gt_source_read_at(gt_decoder_source(index->decoder), offset, index->window, &index->window_size);
        if (problem)
            gt_fail_io(&index->failure, problem, offset, "list the generations");
    }
    *bytes = index->window + (offset - index->window_offset);
    return index->window_size - (size_t)(offset - index->window_offset);
}

static void note_batch(gt_index *index, gt_outline *outline, gt_index_entry *entry,
                       const gotrace_event *header)
{
    const gt_grammar *grammar = gt_decoder_grammar(index->decoder);
    uint64_t payload = gt_event_number(header, GOTRACE_FIELD_SIZE);
    const uint8_t *bytes;
    size_t left = look_at(index, outline->end - payload, &bytes);
    left = (size_t)GT_MIN(left, payload);
    gt_section section = left ? gt_batch_section(grammar, *bytes) : GT_SECTION_EVENTS;
    gt_outline_add_section(outline, section);
    entry->ticks = GT_MIN(entry->ticks, header->ticks);
    for (gt_record_cursor cursor = {grammar, bytes, .size = left};
         section == GT_SECTION_SYNC && gt_next_record(&cursor);)
        gotrace_event_number(&cursor.record, GOTRACE_FIELD_FREQUENCY, &entry->frequency);
}

/* Returns whether a whole generation starts at the entry's `start`. */
static bool scan_generation(gt_index *index, gt_index_entry *entry)
{
    const gt_grammar *grammar = gt_decoder_grammar(index->decoder);
    gt_outline outline = {0};
    gt_boundary boundary = GT_OWN_BATCH;
    const uint8_t *bytes;
    for (entry->end = entry->start; boundary == GT_OWN_BATCH;) {
        gotrace_event record;
        gt_failure fault;
        size_t size = look_at(index, entry->end, &bytes);
        boundary = gt_parse_top_record(grammar, entry->end, bytes, &size, &record)
                       ? gt_find_boundary(&outline, grammar->format, &record, &fault)
                       : GT_STRAY_RECORD;
        if (boundary == GT_OWN_BATCH || boundary == GT_END_MARKER)
            gt_outline_extend(&outline, &record, entry->end += size);
        if (boundary == GT_OWN_BATCH && record.type == GOTRACE_EV_EVENT_BATCH)
            note_batch(index, &outline, entry, &record);
    }
    entry->number = outline.number;
    return boundary != GT_STRAY_RECORD ||
           (gt_outline_may_end(&outline, grammar->format) && look_at(index, entry->end - 1, &bytes));
}

const gt_index_entry *gt_index_find(gt_index *index, gt_context *context, size_t position)
{
    gt_failure_clear(&index->failure);
    for (size_t count; position >= (count = index->entries.size / sizeof(gt_index_entry));) {
        const gt_index_entry *entries = index->entries.data;
        gt_index_entry entry = {.start = count ? entries[count - 1].end : GOTRACE_HEADER_SIZE,
                                .ticks = UINT64_MAX};
        bool is_whole = !index->is_complete && scan_generation(index, &entry);
        if (index->failure.error.status) {
            gt_fail_as(&context->failure, &index->failure.error);
            return NULL;
        }
        index->is_complete = !is_whole;
        if (!is_whole || !gt_vector_add(&context->memory, &index->entries, &entry, sizeof entry))
            return NULL;
    }
    return (const gt_index_entry *)index->entries.data + position;
}
