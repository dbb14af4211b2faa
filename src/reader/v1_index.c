/* The first pass over a v1 trace: it keeps the tables, the CPU samples and the late exits from system
 * calls, and of all other events only where they are. */
#include "reader/v1.h"

#include "common/hash.h"

#include <inttypes.h>

/* The second pass holds one segment for each proc. */
#define SEGMENT_SIZE 32768

typedef struct {
    gt_segment *segment; /* the open one */
    uint64_t proc;
    uint64_t ticks, seq; /* before the next record */
    uint64_t batch_offset;
    gt_frequency frequency; /* the latest, until what follows it is known */
    unsigned last_type;
    bool continues;   /* the batch has a segment already */
    bool first_event; /* of the batch is yet to come */
    bool repeated;    /* the batch is a copy of an earlier one */
} indexer;

static uint8_t arg_of(const gt_row *row, gotrace_field field)
{
    int index = gt_row_find(row, field);
    return index >= 0 && index < row->schema.arg_count ? (uint8_t)index : GT_NO_ARG;
}

static gt_v1_plan plan_of(const gt_format *format, const gt_row *row)
{
    gt_v1_plan plan = {
        .target = arg_of(row, GOTRACE_FIELD_TARGET),
        .seq = format->global_sequence ? GT_NO_ARG : arg_of(row, GOTRACE_FIELD_SEQ),
        .label = arg_of(row, GOTRACE_FIELD_LABEL),
        .reason = row->implied_text_count == 1 ? gt_row_implied_text(row, NULL) : (gotrace_text){NULL, 0},
    };
    const gotrace_schema *successor =
        row->schema.type < GT_V2_ROW_COUNT ? &gt_v2_rows[row->schema.type].schema : NULL;
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++)
        plan.successor_args[i] = successor && i < successor->arg_count
                                     ? arg_of(row, (gotrace_field)successor->fields[i].field)
                                     : GT_NO_ARG;
    return plan;
}

static bool begin(gotrace_reader *reader)
{
    gt_source *source = &reader->decoder->input.source;
    if (gt_source_seek(source, source->position) != 0) {
        gt_fail(
            &reader->failure, GOTRACE_E_UNSUPPORTED, 0,
            "a trace of format 1.%u keeps its tables at its end, and can only be ordered from a source that "
            "can seek; from Go 1.22 on, traces can be ordered as they arrive",
            reader->format->format.version);
        return false;
    }
    gt_v1 *v1 = gt_allocate(&reader->memory, sizeof *v1);
    if (!v1)
        return false;
    *v1 = (gt_v1){0};
    gt_map_init(&v1->goroutines, &reader->memory, sizeof(gt_v1_goroutine));
    size_t position = 0;
    for (const gt_row *row; (row = gt_format_next_row(reader->format, &position));)
        if (!v1->plans[row->schema.wire_type].target) /* Of two rows for a type, the first has every field. */
            v1->plans[row->schema.wire_type] = plan_of(reader->format, row);
    reader->v1 = v1;
    return gt_begin_generation(reader);
}

void gt_v1_free(gotrace_reader *reader)
{
    if (!reader->v1)
        return;
    gt_map_free(&reader->v1->goroutines);
    gt_vector_free(&reader->memory, &reader->v1->late_exits.entries);
    gt_release(&reader->memory, reader->v1, sizeof *reader->v1);
    reader->v1 = NULL;
}

static bool note_late_exit(gotrace_reader *reader, const gotrace_event *event)
{
    const gt_v1_plan *plan = gt_v1_plan_of(reader->v1, event);
    uint64_t ticks = 0;
    gotrace_event_number(event, GOTRACE_FIELD_TICKS, &ticks);
    if (ticks == 0 || ticks >= event->ticks)
        return true;
    gt_late_exit *exit = gt_generation_take(reader, sizeof *exit);
    if (!exit)
        return false;
    *exit = (gt_late_exit){event->args[plan->target], event->args[plan->seq]};
    return gt_heap_push(&reader->memory, &reader->v1->late_exits,
                        (gt_heap_entry){ticks, event->offset, exit});
}

static bool note_table_record(gotrace_reader *reader, const gotrace_event *record)
{
    gotrace_event kept = *record;
    kept.data = gt_arena_copy(&reader->memory, &reader->generation_memory, record->data, record->data_size);
    return kept.data && gt_tables_add(reader, &kept);
}

/* Extends the open segment to an event's end, or opens one at it. */
static bool note_event(gotrace_reader *reader, indexer *index, const gotrace_event *event, uint64_t end)
{
    if (GT_UNLIKELY(!index->segment || end - index->segment->offset > SEGMENT_SIZE)) {
        gt_segment segment = {
            .offset = event->offset, .ticks = index->ticks, .seq = index->seq, .continues = index->continues};
        index->continues = true;
        const gt_source *source = &reader->decoder->input.source;
        segment.bytes = source->kind == GT_SOURCE_MEMORY ? source->data + event->offset : NULL;
        if (!(index->segment = gt_stream_extend(reader, index->proc, segment)))
            return false;
    }
    index->segment->size = (size_t)(end - index->segment->offset);
    index->ticks = index->segment->last_ticks = event->ticks;
    index->seq += event->args[0];
    return true;
}

static bool note_rare_record(gotrace_reader *reader, indexer *index, const gotrace_event *record,
                             uint64_t end)
{
    reader->offset = record->offset;
    switch (record->type) {
    case GOTRACE_EV_EVENT_BATCH:
        *index = (indexer){.frequency = index->frequency,
                           .proc = record->proc,
                           .ticks = record->ticks,
                           .batch_offset = record->offset};
        gotrace_event_number(record, GOTRACE_FIELD_SEQ, &index->seq);
        index->first_event = true;
        return true;
    case GOTRACE_EV_FREQUENCY:
        /* From format 1.7 on it comes before the tables. */
        index->frequency =
            (gt_frequency){record->args[0], record->offset,
                           index->last_type == GOTRACE_EV_STACK && !reader->format->global_sequence};
        return true;
    case GOTRACE_EV_STRING:
    case GOTRACE_EV_STACK:
        if (record->type == GOTRACE_EV_STACK && !index->continues)
            reader->generation.closing_ticks = index->ticks;
        return note_table_record(reader, record);
    case GOTRACE_EV_CPU_SAMPLE:
        index->ticks += record->args[reader->format->dt_index];
        index->segment = NULL;
        return gt_add_aside(reader, record, end - record->offset);
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return note_late_exit(reader, record) && note_event(reader, index, record, end);
    default:
        return record->type == GOTRACE_EV_TIMER_GOROUTINE || note_event(reader, index, record, end);
    }
}

/* Go 1.11 to 1.21 cut a text that is too long for a buffer, but claim three bytes more than they write.
 * Those are then the start of the next Batch or Frequency record. */
#define FALSE_EXCESS 3

static bool has_false_length(const gotrace_event *record, const indexer *index, uint64_t end)
{
    const uint64_t least_full_buffer = 64400;
    const uint64_t most_full_buffer = 65536 + FALSE_EXCESS;
    if (record->data_size < least_full_buffer - 100 || end - index->batch_offset < least_full_buffer ||
        end - index->batch_offset > most_full_buffer)
        return false;
    const uint8_t *tail = record->data + record->data_size - FALSE_EXCESS;
    const uint8_t batch = 0x41;
    const uint8_t frequency = 0x02;
    return tail[2] >= 0x80 && (tail[0] == batch || (tail[0] == frequency && tail[1] >= 0x80));
}

static bool resume_at(gotrace_reader *reader, uint64_t offset)
{
    gt_source source = reader->decoder->input.source;
    int problem = gt_source_seek(&source, offset);
    gt_place place = reader->decoder->run.place;
    gt_decoder_resume(reader->decoder, offset);
    place.offset = offset;
    reader->decoder->run.place = place;
    reader->decoder->input.source = source;
    if (problem)
        gt_fail_io(&reader->failure, problem, offset, "seek in the trace");
    return !problem;
}

static bool skip_false_text(gotrace_reader *reader, const gotrace_event *record, uint64_t end)
{
    gt_failure fault;
    gt_fail(&fault, GOTRACE_E_CORRUPT, record->offset,
            "%s record has a false length: it claims %" PRIu32
            " bytes and holds %d fewer, as Go 1.11 to 1.21 "
            "write a text that is too long for their buffer",
            record->schema->wire_name, record->data_size, FALSE_EXCESS);
    return gt_skip_damage(reader, &fault.error, end - FALSE_EXCESS - record->offset) &&
           resume_at(reader, end - FALSE_EXCESS);
}

/* A batch is known by its proc, its time and its first event. */
static bool is_worth_salvaging(gotrace_reader *reader, indexer *index, const gotrace_event *record)
{
    if (!gt_row_has_dt(gt_row_of(record->schema)))
        return true;
    if (index->first_event) {
        const uint64_t facts[] = {index->proc, index->ticks, index->seq, record->type};
        uint64_t hash = gt_hash(record->args, sizeof record->args, gt_hash(facts, sizeof facts, 0));
        index->repeated = gt_note_batch(reader, hash, index->batch_offset);
        index->first_event = false;
    }
    if (!index->repeated)
        gt_census_count(reader, record);
    return !index->repeated;
}

GT_HOT_INLINE bool is_rare(const gotrace_event *record)
{
    const uint64_t rare =
        ((UINT64_C(2) << GOTRACE_EV_FREQUENCY) - 1) | UINT64_C(1) << GOTRACE_EV_GO_SYSCALL_END_BLOCKED;
    return record->type == GOTRACE_EV_TIMER_GOROUTINE || (record->type < 64 && rare >> record->type & 1);
}

/* A runtime writes no event right after the frequency. Stray bytes that read as one soon lead to a fault. */
static void weigh_frequency(gotrace_reader *reader, indexer *index, const gotrace_event *next,
                            uint64_t offset)
{
    const uint64_t near = 64;
    gt_frequency *frequency = &index->frequency;
    if (!frequency->offset)
        return;
    frequency->out_of_place |=
        next && index->last_type == GOTRACE_EV_FREQUENCY && gt_row_has_dt(gt_row_of(next->schema));
    if (next && next->type != GOTRACE_EV_FREQUENCY && offset - frequency->offset < near)
        return;
    frequency->out_of_place |= offset - frequency->offset < near && (next || offset != UINT64_MAX);
    gt_offer_frequency(reader, *frequency);
    frequency->offset = 0;
}

static bool note_records(gotrace_reader *reader, indexer *index, const gotrace_event *records, size_t count)
{
    const gotrace_event *last = records + count - 1;
    for (const gotrace_event *record = records; record <= last; record++) {
        uint64_t end = record < last ? record[1].offset : gotrace_decoder_offset(reader->decoder);
        if (has_false_length(record, index, end))
            return skip_false_text(reader, record, end);
        weigh_frequency(reader, index, record, record->offset);
        if (gt_is_salvaging(reader) && !is_worth_salvaging(reader, index, record))
            continue;
        if (!(is_rare(record) ? note_rare_record : note_event)(reader, index, record, end))
            return false;
        index->last_type = record->type;
    }
    return true;
}

/* A v1 batch has no size, so a long gap may hide the start of another proc's. Only after a short one are
 * the records known to be of the same batch. */
static void pass_fault(gotrace_reader *reader, indexer *index)
{
    const size_t short_gap = 256;
    gotrace_decoder *decoder = reader->decoder;
    const size_t lookahead = GT_MIN(8192, decoder->grammar.max_record_size);
    gt_failure fault;
    gt_fail_as(&fault, gotrace_decoder_error(decoder));
    index->segment = NULL;
    weigh_frequency(reader, index, NULL,
                    fault.error.status == GOTRACE_E_TRUNCATED ? UINT64_MAX : fault.error.offset);
    const uint8_t *bytes = NULL;
    size_t size = 0;
    if (gt_is_salvaging(reader) && fault.error.status == GOTRACE_E_CORRUPT && decoder->stage == GT_AT_RECORD)
        gt_decoder_peek(decoder, lookahead, &bytes, &size);
    size = GT_MIN(size, lookahead);
    size_t gap = gt_find_sound_records(reader, bytes, size, 1, GT_MIN(size, short_gap), GT_SECTION_TOP);
    if (gap == size || gt_find_header(decoder, bytes, size, gap) < gap)
        gt_begin_skipping(reader, gotrace_decoder_error(decoder));
    else if (gt_skip_damage(reader, &fault.error, gap))
        resume_at(reader, fault.error.offset + gap);
}

/* Lengthens the open segment by the events that need no look. Returns how many to decode after them. */
static size_t skim(gotrace_reader *reader, indexer *index)
{
    const gt_place *place = &reader->decoder->run.place;
    uint64_t start = place->offset;
    if (gt_is_salvaging(reader) || !index->segment ||
        !gt_decoder_skim(reader->decoder, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, SEGMENT_SIZE))
        return GT_QUEUE_FILL;
    if (place->offset > start) {
        index->segment->size = (size_t)(place->offset - index->segment->offset);
        index->ticks = place->ticks;
    }
    return 1;
}

gotrace_status gt_v1_index(gotrace_reader *reader)
{
    indexer index = {0};
    gotrace_event *records = reader->queue.events; /* idle until the second pass */
    gotrace_status status = begin(reader) ? GOTRACE_OK : reader->failure.error.status;
    while (!gt_has_failed(reader) && status != GOTRACE_END) {
        size_t count;
        status = gotrace_decoder_read(reader->decoder, records, skim(reader, &index), &count);
        if (status >= 0) {
            gt_end_skipping(reader, count ? records[0].offset : gotrace_decoder_offset(reader->decoder));
            if (count)
                note_records(reader, &index, records, count);
        } else {
            pass_fault(reader, &index);
        }
    }
    weigh_frequency(reader, &index, NULL, UINT64_MAX);
    reader->generation.end = gotrace_decoder_offset(reader->decoder);
    if (gt_has_failed(reader) || reader->merge.streams.count || gt_heap_top(&reader->asides))
        return reader->failure.error.status;
    if (reader->postponed.error.status)
        return gt_fail_as(&reader->failure, &reader->postponed.error);
    return gt_fail(&reader->failure, GOTRACE_E_TRUNCATED, reader->generation.end, "the trace has no events");
}
