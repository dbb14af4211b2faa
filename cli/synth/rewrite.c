#include "synth/rewrite.h"

#include <stdlib.h>

enum { TIME_SLICES = 1 << 30 };

void rewriter_open(struct rewriter *rewriter, const gotrace_format *format)
{
    gotrace_encoder_options encoding = {.size = sizeof encoding, .version = format->version};
    gotrace_reader_options reading = {.size = sizeof reading, .mode = GOTRACE_MODE_STRICT};
    gotrace_writer_options writing = {.size = sizeof writing, .version = format->version};
    size_t decoder_size = gotrace_decoder_size(NULL);
    size_t encoder_size = gotrace_encoder_size(&encoding);
    char *memory = must_allocate(decoder_size + encoder_size, 1);
    *rewriter = (struct rewriter){.format = format, .memory = memory};
    rewriter->builder = must_allocate(1, sizeof *rewriter->builder);
    (void)gotrace_decoder_init(&rewriter->decoder, memory, decoder_size, NULL);
    (void)gotrace_encoder_init(&rewriter->encoder, memory + decoder_size, encoder_size, &encoding);
    if (gotrace_reader_create(&rewriter->reader, &reading) != GOTRACE_OK ||
        (format->family == 2 && gotrace_writer_create(&rewriter->writer, &writing) != GOTRACE_OK))
        exit(fail("out of memory"));
}

void rewriter_close(struct rewriter *rewriter)
{
    gotrace_reader_destroy(rewriter->reader);
    gotrace_writer_destroy(rewriter->writer);
    free(rewriter->memory);
    free(rewriter->builder);
}

/* Batches and samples have times too, but the tables that they may head must stay. */
static bool is_on_timeline(const gotrace_event *record)
{
    return record->flags & GOTRACE_KNOWS_TICKS && record->type != GOTRACE_EV_EVENT_BATCH &&
           record->type != GOTRACE_EV_CLOCK_SNAPSHOT;
}

/* Returns whether the trace is lexically valid. */
static bool inspect_records(gotrace_decoder *decoder, struct traits *traits)
{
    uint64_t batch_start = 0;
    uint64_t batch_end = 0;
    for (gotrace_event record; gotrace_decoder_next(decoder, &record) == GOTRACE_OK; traits->records++) {
        uint64_t size = 0;
        if (gotrace_event_number(&record, GOTRACE_FIELD_SIZE, &size)) {
            batch_start = record.offset;
            batch_end = gotrace_decoder_offset(decoder) + size;
        }
        if (is_on_timeline(&record)) {
            traits->first_ticks = MIN(traits->first_ticks, record.ticks);
            traits->last_ticks = MAX(traits->last_ticks, record.ticks);
        }
    }
    uint64_t readable = gotrace_decoder_offset(decoder);
    traits->whole = (size_t)(readable < batch_end ? batch_start : readable);
    return gotrace_decoder_error(decoder)->status == GOTRACE_OK;
}

struct traits rewriter_inspect(const struct rewriter *rewriter, gotrace_text trace)
{
    struct traits traits = {.size = trace.size, .first_ticks = UINT64_MAX};
    gotrace_decoder_from_memory(rewriter->decoder, trace.data, trace.size);
    if (!inspect_records(rewriter->decoder, &traits))
        return traits;
    gotrace_reader_from_memory(rewriter->reader, trace.data, trace.size);
    for (gotrace_event event; gotrace_reader_next(rewriter->reader, &event) == GOTRACE_OK;)
        traits.events++;
    traits.soundness = gotrace_reader_error(rewriter->reader)->status == GOTRACE_OK ? VALID : LEXICALLY_VALID;
    return traits;
}

size_t rewriter_items(const struct rewriter *rewriter, const struct traits *traits, enum edit_kind kind)
{
    if (kind < DROP_RECORDS && (traits->soundness != VALID || !rewriter->writer))
        return 0;
    switch (kind) {
    case DROP_SCHEDULING:
        return 1;
    case DROP_EVENT_TYPES:
    case DROP_RECORD_TYPES:
        return GOTRACE_TYPE_LIMIT;
    case DROP_BYTES:
        return traits->size - traits->whole;
    case DROP_RECORDS:
        return traits->records;
    case DROP_LATE_RECORDS:
        return traits->first_ticks < traits->last_ticks
                   ? (size_t)MIN(traits->last_ticks - traits->first_ticks, TIME_SLICES)
                   : 0;
    default:
        return traits->events;
    }
}

static int append(void *text, const void *data, size_t size)
{
    text_bytes(text, data, size);
    return 0;
}

static bool covers(struct edit edit, size_t item)
{
    return edit.first <= item && item < edit.end;
}

static bool is_scheduling(unsigned type)
{
    return (type >= GOTRACE_EV_PROC_START && type <= GOTRACE_EV_GO_STATUS) ||
           (type >= GOTRACE_EV_GO_SWITCH && type <= GOTRACE_EV_GO_STATUS_STACK) ||
           type == GOTRACE_EV_END_OF_GENERATION || type == GOTRACE_EV_CLOCK_SNAPSHOT;
}

static gotrace_status emit_built(const struct rewriter *rewriter, const gotrace_event *cause)
{
    gotrace_event *event = &rewriter->builder->event;
    event->time = cause->time;
    event->thread = cause->thread;
    event->flags = GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD | GOTRACE_OPENING;
    return gotrace_writer_emit(rewriter->writer, event);
}

/* The goroutine's id serves for its thread and its proc too. They are stated once an event needs them. */
static gotrace_status emit_unscheduled(const struct rewriter *rewriter, gotrace_event *event)
{
    if (is_scheduling(event->type))
        return GOTRACE_OK;
    uint64_t id = event->thread = event->goroutine == GOTRACE_NONE ? 0 : event->goroutine;
    event->flags |= GOTRACE_OPENING;
    gotrace_status status = gotrace_writer_emit(rewriter->writer, event);
    if (status != GOTRACE_E_MISUSE)
        return status;
    (void)GOTRACE_BUILD(rewriter->builder, 0, GOTRACE_EV_PROC_STATUS, GOTRACE_NUMBER(PROC, id),
                        GOTRACE_NUMBER(STATUS, GOTRACE_PROC_RUNNING));
    (void)emit_built(rewriter, event);
    (void)GOTRACE_BUILD(rewriter->builder, 0, GOTRACE_EV_GO_STATUS, GOTRACE_NUMBER(TARGET, id),
                        GOTRACE_NUMBER(THREAD, id), GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_RUNNING));
    if (event->goroutine != GOTRACE_NONE)
        (void)emit_built(rewriter, event);
    return gotrace_writer_emit(rewriter->writer, event);
}

static gotrace_status pass_event(const struct rewriter *rewriter, struct edit edit, size_t index,
                                 gotrace_event event)
{
    gotrace_resolved less = event.resolved ? *event.resolved : (gotrace_resolved){0};
    if (edit.kind == DROP_SCHEDULING)
        return emit_unscheduled(rewriter, &event);
    if (edit.kind == FOLD_EVENTS && index < edit.end)
        return gotrace_writer_skip(rewriter->writer, &event);
    if (covers(edit, edit.kind == DROP_EVENT_TYPES ? event.type : index)) {
        if (edit.kind == DROP_STACKS)
            less.stacks[0] = less.stacks[1] = (gotrace_stack){0};
        else if (edit.kind == DROP_TEXTS)
            less.texts[0] = less.texts[1] = (gotrace_text){0};
        else
            return GOTRACE_OK;
        event.resolved = &less;
    }
    return gotrace_writer_emit(rewriter->writer, &event);
}

static bool rewrite_events(const struct rewriter *rewriter, gotrace_text trace, struct edit edit,
                           struct text *out)
{
    gotrace_reader_from_memory(rewriter->reader, trace.data, trace.size);
    gotrace_writer_reset(rewriter->writer);
    gotrace_writer_to_callback(rewriter->writer, append, out);
    gotrace_event event;
    for (size_t i = 0; gotrace_reader_next(rewriter->reader, &event) == GOTRACE_OK; i++)
        (void)pass_event(rewriter, edit, i, event); /* A failure that matters repeats at the finish. */
    return gotrace_writer_finish(rewriter->writer) == GOTRACE_OK;
}

static bool rewrite_records(const struct rewriter *rewriter, gotrace_text trace, const struct traits *traits,
                            struct edit edit, struct text *out)
{
    uint64_t slice = (traits->last_ticks - traits->first_ticks) / TIME_SLICES + 1;
    gotrace_decoder_from_memory(rewriter->decoder, trace.data, traits->whole);
    gotrace_encoder_to_callback(rewriter->encoder, append, out);
    gotrace_event record;
    for (size_t i = 0; gotrace_decoder_next(rewriter->decoder, &record) == GOTRACE_OK; i++) {
        bool goes = edit.kind == DROP_LATE_RECORDS
                        ? is_on_timeline(&record) && (record.ticks - traits->first_ticks) / slice > edit.first
                        : covers(edit, edit.kind == DROP_RECORD_TYPES ? record.type : i);
        if (!goes)
            (void)gotrace_encoder_emit(rewriter->encoder, &record);
    }
    if (traits->soundness != DAMAGED)
        return gotrace_encoder_finish(rewriter->encoder) == GOTRACE_OK;
    (void)gotrace_encoder_flush(rewriter->encoder);
    text_bytes(out, trace.data + traits->whole, trace.size - traits->whole);
    return true;
}

bool rewriter_apply(const struct rewriter *rewriter, gotrace_text trace, const struct traits *traits,
                    struct edit edit, struct text *out)
{
    out->size = 0;
    if (edit.kind < DROP_RECORDS)
        return rewrite_events(rewriter, trace, edit, out);
    if (edit.kind < DROP_BYTES)
        return rewrite_records(rewriter, trace, traits, edit, out);
    text_bytes(out, trace.data, traits->whole + edit.first);
    text_bytes(out, trace.data + traits->whole + edit.end, trace.size - traits->whole - edit.end);
    return true;
}
