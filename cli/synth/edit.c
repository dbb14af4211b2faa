#include "synth/edit.h"

#include "synth/contents.h"
#include "synth/events.h"
#include "synth/history.h"
#include "synth/numbers.h"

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
        gotrace_writer_create(&editor->writer, &writing) != GOTRACE_OK)
        exit(fail("out of memory"));
}

void editor_close(struct editor *editor)
{
    gotrace_reader_destroy(editor->reader);
    gotrace_writer_destroy(editor->writer);
    free(editor->memory);
    free(editor->builder);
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
        info->stacks += record.type == GOTRACE_EV_STACK;
        info->texts += holds_text(&record);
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

static bool has_history(const struct editor *editor, const struct trace_info *info)
{
    return editor->format->family == 1 && info->soundness == VALID;
}

size_t editor_count_oddities(const struct editor *editor, gotrace_text trace, const struct trace_info *info)
{
    if (!has_history(editor, info))
        return 0;
    struct records records = records_load(editor, trace, info);
    struct history history = history_of(&records);
    size_t oddities = history_count_oddities(&history);
    history_free(&history);
    records_free(&records);
    return oddities;
}

/* Returns how many items there were. */
static size_t edit_values(const struct records *records, const struct trace_info *info, struct edit edit)
{
    switch (edit.kind) {
    case CUT_STACK:
        return contents_cut_stack(records, edit);
    case CUT_TEXT:
        return contents_cut_text(records, edit);
    case NAME_TEXTS:
        return contents_name_texts(records, edit);
    case LOWER_NUMBERS:
        return numbers_lower(records, edit, info->soundness == VALID);
    case CLOSE_GAPS:
        return numbers_close_gaps(records, edit);
    default:
        return numbers_clear(records, edit);
    }
}

static size_t count_in_records(const struct editor *editor, gotrace_text trace, const struct trace_info *info,
                               struct edit edit)
{
    struct records records = records_load(editor, trace, info);
    size_t count = 0;
    if (edit.kind >= FIRST_VALUE_EDIT) {
        count = edit_values(&records, info, (struct edit){edit.kind, .which = edit.which});
    } else {
        struct history history = history_of(&records);
        count = edit.kind == DROP_TURNS ? history.turns : history.goroutines;
        history_free(&history);
    }
    records_free(&records);
    return count;
}

size_t editor_count_items(const struct editor *editor, gotrace_text trace, const struct trace_info *info,
                          struct edit edit)
{
    if (edit.kind < FIRST_RECORD_EDIT && info->soundness != VALID)
        return 0;
    switch (edit.kind) {
    case DROP_EVENTS:
    case FOLD_EVENTS:
        return info->events;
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
    case DROP_GOROUTINES:
    case DROP_TURNS:
        return has_history(editor, info) ? count_in_records(editor, trace, info, edit) : 0;
    default:
        return count_in_records(editor, trace, info, edit);
    }
}

static void mark_dropped(const struct records *records, const struct trace_info *info, struct edit edit)
{
    uint64_t slice = (info->last_ticks - info->first_ticks) / TIME_SLICES + 1;
    for (size_t i = 0; i < records->count; i++) {
        const gotrace_event *record = &records->items[i].event;
        records->items[i].is_dropped =
            edit.kind == DROP_LATE_RECORDS
                ? is_on_timeline(record) && (record->ticks - info->first_ticks) / slice > edit.first
                : edit_covers(edit, edit.kind == DROP_RECORD_TYPES ? record->type : i);
    }
}

static void drop_records(const struct editor *editor, const struct records *records,
                         const struct trace_info *info, struct edit edit)
{
    if (!has_history(editor, info)) {
        mark_dropped(records, info, edit);
        return;
    }
    struct history history = history_of(records);
    if (edit.kind == DROP_GOROUTINES || edit.kind == DROP_TURNS)
        history_drop(&history, edit);
    else
        mark_dropped(records, info, edit);
    history_renumber(&history);
    history_free(&history);
}

static int append(void *text, const void *data, size_t size)
{
    text_bytes(text, data, size);
    return 0;
}

static bool rewrite_records(const struct editor *editor, gotrace_text trace, const struct trace_info *info,
                            struct edit edit, struct text *out)
{
    struct records records = records_load(editor, trace, info);
    if (edit.kind >= FIRST_VALUE_EDIT)
        (void)edit_values(&records, info, edit);
    else
        drop_records(editor, &records, info, edit);
    gotrace_encoder_to_callback(editor->encoder, append, out);
    records_emit(editor, &records);
    records_free(&records);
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
    if (edit.kind < FIRST_RECORD_EDIT) {
        gotrace_writer_reset(editor->writer);
        gotrace_writer_to_callback(editor->writer, append, out);
        events_edit(editor, trace, edit);
        return gotrace_writer_finish(editor->writer) == GOTRACE_OK;
    }
    if (edit.kind != DROP_BYTES)
        return rewrite_records(editor, trace, info, edit, out);
    text_bytes(out, trace.data, info->whole + edit.first);
    text_bytes(out, trace.data + info->whole + edit.end, trace.size - info->whole - edit.end);
    return true;
}
