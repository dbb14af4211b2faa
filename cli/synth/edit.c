#include "synth/edit.h"

#include <stdlib.h>

enum { TIME_SLICES = 1 << 30 };

void editor_open(struct editor *editor, const gotrace_format *format)
{
    gotrace_encoder_options encoding = {.size = sizeof encoding, .version = format->version};
    gotrace_reader_options reading = {.size = sizeof reading, .mode = GOTRACE_MODE_STRICT};
    gotrace_writer_options writing = {.size = sizeof writing, .version = format->version};
    size_t decoder_size = gotrace_decoder_size(NULL);
    size_t encoder_size = gotrace_encoder_size(&encoding);
    char *memory = must_allocate(decoder_size + encoder_size, 1);
    *editor = (struct editor){.format = format, .memory = memory};
    editor->builder = must_allocate(1, sizeof *editor->builder);
    (void)gotrace_decoder_init(&editor->decoder, memory, decoder_size, NULL);
    (void)gotrace_encoder_init(&editor->encoder, memory + decoder_size, encoder_size, &encoding);
    if (gotrace_reader_create(&editor->reader, &reading) != GOTRACE_OK ||
        (format->family == 2 && gotrace_writer_create(&editor->writer, &writing) != GOTRACE_OK))
        exit(fail("out of memory"));
}

void editor_close(struct editor *editor)
{
    gotrace_reader_destroy(editor->reader);
    gotrace_writer_destroy(editor->writer);
    free(editor->memory);
    free(editor->builder);
}

/* Batches and samples have times too, but the tables that they may head must stay. */
static bool is_on_timeline(const gotrace_event *record)
{
    return record->flags & GOTRACE_KNOWS_TICKS && record->type != GOTRACE_EV_EVENT_BATCH &&
           record->type != GOTRACE_EV_CLOCK_SNAPSHOT;
}

/* Returns whether the trace is lexically valid. */
static bool inspect_records(gotrace_decoder *decoder, struct trace_info *info)
{
    uint64_t batch_start = 0;
    uint64_t batch_end = 0;
    for (gotrace_event record; gotrace_decoder_next(decoder, &record) == GOTRACE_OK; info->records++) {
        uint64_t size = 0;
        if (gotrace_event_number(&record, GOTRACE_FIELD_SIZE, &size)) {
            batch_start = record.offset;
            batch_end = gotrace_decoder_offset(decoder) + size;
        }
        if (is_on_timeline(&record)) {
            info->first_ticks = MIN(info->first_ticks, record.ticks);
            info->last_ticks = MAX(info->last_ticks, record.ticks);
        }
    }
    uint64_t readable = gotrace_decoder_offset(decoder);
    info->whole = (size_t)(readable < batch_end ? batch_start : readable);
    return gotrace_decoder_error(decoder)->status == GOTRACE_OK;
}

struct trace_info editor_inspect(const struct editor *editor, gotrace_text trace)
{
    struct trace_info info = {.size = trace.size, .first_ticks = UINT64_MAX};
    gotrace_decoder_from_memory(editor->decoder, trace.data, trace.size);
    if (!inspect_records(editor->decoder, &info))
        return info;
    gotrace_reader_from_memory(editor->reader, trace.data, trace.size);
    for (gotrace_event event; gotrace_reader_next(editor->reader, &event) == GOTRACE_OK;)
        info.events++;
    info.soundness = gotrace_reader_error(editor->reader)->status == GOTRACE_OK ? VALID : LEXICALLY_VALID;
    return info;
}

size_t editor_count_items(const struct editor *editor, const struct trace_info *info, enum edit_kind kind)
{
    if (kind < DROP_RECORDS && (info->soundness != VALID || !editor->writer))
        return 0;
    switch (kind) {
    case DROP_SCHEDULING:
        return 1;
    case DROP_EVENT_TYPES:
    case DROP_RECORD_TYPES:
        return GOTRACE_TYPE_LIMIT;
    case DROP_BYTES:
        return info->size - info->whole;
    case DROP_RECORDS:
        return info->records;
    case DROP_LATE_RECORDS:
        return info->first_ticks < info->last_ticks
                   ? (size_t)MIN(info->last_ticks - info->first_ticks, TIME_SLICES)
                   : 0;
    default:
        return info->events;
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

static gotrace_status emit_built(const struct editor *editor, const gotrace_event *cause)
{
    gotrace_event *event = &editor->builder->event;
    event->time = cause->time;
    event->thread = cause->thread;
    event->flags = GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD | GOTRACE_OPENING;
    return gotrace_writer_emit(editor->writer, event);
}

/* The goroutine's id serves for its thread and its proc too. They are stated once an event needs them. */
static gotrace_status emit_unscheduled(const struct editor *editor, gotrace_event *event)
{
    if (is_scheduling(event->type))
        return GOTRACE_OK;
    uint64_t id = event->thread = event->goroutine == GOTRACE_NONE ? 0 : event->goroutine;
    event->flags |= GOTRACE_OPENING;
    gotrace_status status = gotrace_writer_emit(editor->writer, event);
    if (status != GOTRACE_E_MISUSE)
        return status;
    (void)GOTRACE_BUILD(editor->builder, 0, GOTRACE_EV_PROC_STATUS, GOTRACE_NUMBER(PROC, id),
                        GOTRACE_NUMBER(STATUS, GOTRACE_PROC_RUNNING));
    (void)emit_built(editor, event);
    (void)GOTRACE_BUILD(editor->builder, 0, GOTRACE_EV_GO_STATUS, GOTRACE_NUMBER(TARGET, id),
                        GOTRACE_NUMBER(THREAD, id), GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_RUNNING));
    if (event->goroutine != GOTRACE_NONE)
        (void)emit_built(editor, event);
    return gotrace_writer_emit(editor->writer, event);
}

static gotrace_status pass_event(const struct editor *editor, struct edit edit, size_t index,
                                 gotrace_event event)
{
    gotrace_resolved less = event.resolved ? *event.resolved : (gotrace_resolved){0};
    if (edit.kind == DROP_SCHEDULING)
        return emit_unscheduled(editor, &event);
    if (edit.kind == FOLD_EVENTS && index < edit.end)
        return gotrace_writer_skip(editor->writer, &event);
    if (covers(edit, edit.kind == DROP_EVENT_TYPES ? event.type : index)) {
        if (edit.kind == DROP_STACKS)
            less.stacks[0] = less.stacks[1] = (gotrace_stack){0};
        else if (edit.kind == DROP_TEXTS)
            less.texts[0] = less.texts[1] = (gotrace_text){0};
        else
            return GOTRACE_OK;
        event.resolved = &less;
    }
    return gotrace_writer_emit(editor->writer, &event);
}

static bool rewrite_events(const struct editor *editor, gotrace_text trace, struct edit edit,
                           struct text *out)
{
    gotrace_reader_from_memory(editor->reader, trace.data, trace.size);
    gotrace_writer_reset(editor->writer);
    gotrace_writer_to_callback(editor->writer, append, out);
    gotrace_event event;
    for (size_t i = 0; gotrace_reader_next(editor->reader, &event) == GOTRACE_OK; i++)
        (void)pass_event(editor, edit, i, event); /* A failure that matters repeats at the finish. */
    return gotrace_writer_finish(editor->writer) == GOTRACE_OK;
}

static bool rewrite_records(const struct editor *editor, gotrace_text trace, const struct trace_info *info,
                            struct edit edit, struct text *out)
{
    uint64_t slice = (info->last_ticks - info->first_ticks) / TIME_SLICES + 1;
    gotrace_decoder_from_memory(editor->decoder, trace.data, info->whole);
    gotrace_encoder_to_callback(editor->encoder, append, out);
    gotrace_event record;
    for (size_t i = 0; gotrace_decoder_next(editor->decoder, &record) == GOTRACE_OK; i++) {
        bool goes = edit.kind == DROP_LATE_RECORDS
                        ? is_on_timeline(&record) && (record.ticks - info->first_ticks) / slice > edit.first
                        : covers(edit, edit.kind == DROP_RECORD_TYPES ? record.type : i);
        if (!goes)
            (void)gotrace_encoder_emit(editor->encoder, &record);
    }
    if (info->soundness != DAMAGED)
        return gotrace_encoder_finish(editor->encoder) == GOTRACE_OK;
    (void)gotrace_encoder_flush(editor->encoder);
    text_bytes(out, trace.data + info->whole, trace.size - info->whole);
    return true;
}

bool editor_apply(const struct editor *editor, gotrace_text trace, const struct trace_info *info,
                  struct edit edit, struct text *out)
{
    out->size = 0;
    if (edit.kind < DROP_RECORDS)
        return rewrite_events(editor, trace, edit, out);
    if (edit.kind < DROP_BYTES)
        return rewrite_records(editor, trace, info, edit, out);
    text_bytes(out, trace.data, info->whole + edit.first);
    text_bytes(out, trace.data + info->whole + edit.end, trace.size - info->whole - edit.end);
    return true;
}
