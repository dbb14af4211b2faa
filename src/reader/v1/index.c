#include "reader/v1/index.h"

#include <inttypes.h>

/* The second pass holds one segment for each proc. */
#define SEGMENT_SIZE 32768

bool gt_v1_index_begin(gt_v1_index *index)
{
    gt_source *source = gt_decoder_source(index->decoder);
    if (gt_source_seek(source, source->position) == 0)
        return true;
    gt_fail(&index->generation->context->failure, GOTRACE_E_UNSUPPORTED, 0,
            "a trace of format 1.%u keeps its tables at its end, and can only be ordered from a source that "
            "can seek; from Go 1.22 on, traces can be ordered as they arrive",
            index->generation->format->format.version);
    return false;
}

/* Extends the open segment to an event's end, or opens one at it. */
static bool add_event(gt_v1_index *index, const gotrace_event *event, uint64_t end)
{
    if (GT_UNLIKELY(!index->segment || end - index->segment->offset > SEGMENT_SIZE)) {
        gt_segment segment = {.offset = event->offset,
                              .ticks = index->ticks,
                              .seq = index->seq,
                              .continues_batch = index->batch_has_segment};
        index->batch_has_segment = true;
        if (!(index->segment = gt_generation_add_segment(index->generation, index->proc, segment)))
            return false;
    }
    index->segment->size = (size_t)(end - index->segment->offset);
    index->ticks = index->segment->last_ticks = event->ticks;
    index->seq += event->args[0];
    return true;
}

static bool note_late_exit(gt_v1_index *index, const gotrace_event *event)
{
    uint64_t ticks = gt_event_number(event, GOTRACE_FIELD_TICKS);
    if (ticks == 0 || ticks >= event->ticks)
        return true;
    gt_late_exit *exit = gt_generation_take(index->generation, sizeof *exit);
    if (!exit)
        return false;
    exit->goroutine = gt_event_number(event, GOTRACE_FIELD_TARGET);
    exit->seq = index->generation->format->global_sequence ? 0 : gt_event_number(event, GOTRACE_FIELD_SEQ);
    return gt_heap_push(&index->generation->context->memory, &index->late_exits,
                        (gt_heap_entry){ticks, event->offset, exit});
}

/* Stray bytes that read as a Frequency soon lead to a fault, or to another. */
static void mark_frequency_near(const gt_v1_index *index, uint64_t offset)
{
    const uint64_t near = 64;
    gt_frequency *frequency = gt_latest_frequency(index->generation);
    if (frequency && offset - frequency->offset < near)
        frequency->out_of_place = true;
}

static bool add_record(gt_v1_index *index, const gotrace_event *record, uint64_t end, gt_failure *refusal)
{
    gt_generation *generation = index->generation;
    gotrace_event kept = *record;
    generation->context->offset = record->offset;
    switch (record->type) {
    case GOTRACE_EV_EVENT_BATCH:
        *index = (gt_v1_index){index->decoder,         generation,
                               index->late_exits,      .proc = record->proc,
                               .ticks = record->ticks, .batch_offset = record->offset};
        gotrace_event_number(record, GOTRACE_FIELD_SEQ, &index->seq);
        return true;
    case GOTRACE_EV_FREQUENCY:
        mark_frequency_near(index, record->offset);
        if (!gt_generation_add_record(generation, record, 0, refusal))
            return false;
        /* From format 1.7 on it comes before the tables. */
        gt_latest_frequency(generation)->out_of_place =
            index->last_type == GOTRACE_EV_STACK && !generation->format->global_sequence;
        return true;
    case GOTRACE_EV_STRING:
    case GOTRACE_EV_STACK:
        if (record->type == GOTRACE_EV_STACK && !index->batch_has_segment)
            generation->stack_table_ticks = index->ticks;
        kept.data =
            gt_arena_copy(&generation->context->memory, &generation->memory, record->data, record->data_size);
        return kept.data && gt_generation_add_record(generation, &kept, 0, refusal);
    case GOTRACE_EV_CPU_SAMPLE:
        index->ticks += record->args[generation->format->dt_index];
        index->segment = NULL;
        return gt_generation_add_record(generation, record, end - record->offset, refusal);
    case GOTRACE_EV_TIMER_GOROUTINE:
        return true;
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return note_late_exit(index, record) && add_event(index, record, end);
    default:
        return add_event(index, record, end);
    }
}

bool gt_v1_index_add(gt_v1_index *index, const gotrace_event *record, uint64_t end, gt_failure *refusal)
{
    /* A runtime writes no event right after the frequency. */
    if (GT_UNLIKELY(index->last_type == GOTRACE_EV_FREQUENCY) && gt_row_has_dt(gt_row_of(record->schema)))
        gt_latest_frequency(index->generation)->out_of_place = true;
    bool added = add_record(index, record, end, refusal);
    index->last_type = record->type;
    return added;
}

void gt_v1_index_break(gt_v1_index *index, uint64_t offset, bool is_damaged)
{
    index->segment = NULL;
    if (is_damaged)
        mark_frequency_near(index, offset);
}

/* The bytes that a text claims falsely are the start of the next Batch or Frequency record. */
bool gt_v1_check_length(const gt_v1_index *index, const gotrace_event *record, uint64_t end,
                        gt_failure *refusal)
{
    const gt_format *format = index->generation->format;
    if (GT_LIKELY(record->data_size < GT_V1_LEAST_FULL_BATCH - 100) ||
        end - index->batch_offset < GT_V1_LEAST_FULL_BATCH ||
        end - index->batch_offset > GT_V1_MAX_BATCH + GT_V1_FALSE_EXCESS)
        return true;
    const uint8_t *tail = record->data + record->data_size - GT_V1_FALSE_EXCESS;
    uint8_t batch = gt_row_first_byte(format, gt_format_row(format, GOTRACE_EV_EVENT_BATCH));
    uint8_t frequency = gt_row_first_byte(format, gt_format_row(format, GOTRACE_EV_FREQUENCY));
    if (tail[2] < 0x80 || (tail[0] != batch && (tail[0] != frequency || tail[1] < 0x80)))
        return true;
    gt_fail(refusal, GOTRACE_E_CORRUPT, record->offset,
            "%s record has a false length: it claims %" PRIu32
            " bytes and holds %d fewer, as Go 1.11 to 1.21 "
            "write a text that is too long for their buffer",
            record->schema->wire_name, record->data_size, GT_V1_FALSE_EXCESS);
    return false;
}

/* Lengthens the open segment by the events that need no look. Returns false if that is no faster. */
static bool skim(gt_v1_index *index)
{
    uint64_t start = gotrace_decoder_offset(index->decoder);
    /* What follows these two says whether a frequency is in its place. */
    bool may_skim =
        index->segment && index->last_type != GOTRACE_EV_FREQUENCY && index->last_type != GOTRACE_EV_STACK;
    const gt_place *place =
        may_skim ? gt_decoder_skim(index->decoder, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, SEGMENT_SIZE) : NULL;
    if (place && place->offset > start) {
        index->segment->size = (size_t)(place->offset - index->segment->offset);
        index->ticks = place->ticks;
    }
    return place;
}

gotrace_status gt_v1_index_read(gt_v1_index *index)
{
    gt_failure *failure = &index->generation->context->failure;
    gotrace_event records[32];
    size_t count;
    gotrace_status status;
    while ((status = gotrace_decoder_read(index->decoder, records, skim(index) ? 1 : GT_COUNT(records),
                                          &count)) == GOTRACE_OK)
        for (size_t i = 0; i < count; i++) {
            uint64_t end = i + 1 < count ? records[i + 1].offset : gotrace_decoder_offset(index->decoder);
            if (!gt_v1_check_length(index, &records[i], end, failure) ||
                !gt_v1_index_add(index, &records[i], end, failure))
                return failure->error.status;
        }
    return status < 0 ? gt_fail_as(failure, gotrace_decoder_error(index->decoder)) : status;
}
