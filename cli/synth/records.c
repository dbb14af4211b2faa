#include "synth/records.h"

#include <stdlib.h>

uint64_t *record_number(struct record *record, gotrace_field field)
{
    const gotrace_schema *schema = record->event.schema;
    for (size_t i = 0; i < schema->arg_count; i++)
        if (schema->fields[i].field == field)
            return &record->event.args[i];
    return NULL;
}

static void load_frames(struct record *stack)
{
    size_t count = (size_t)*record_number(stack, GOTRACE_FIELD_FRAMES);
    stack->frames = must_allocate(count + 1, sizeof *stack->frames);
    for (size_t i = 0, position = 0; i < count; i++)
        (void)gotrace_event_next_frame(&stack->event, &position, &stack->frames[i]);
}

struct records records_load(const struct editor *editor, gotrace_text trace, const struct trace_info *info)
{
    struct records records = {editor->format, must_allocate(info->records + 1, sizeof(struct record)), 0};
    uint64_t seq = 0;
    gotrace_decoder_from_memory(editor->decoder, trace.data, info->whole);
    for (; records.count < info->records; records.count++) {
        struct record *record = &records.items[records.count];
        gotrace_event *event = &record->event;
        if (gotrace_decoder_next(editor->decoder, event) != GOTRACE_OK)
            break;
        /* The decoder's pointer lasts only until the next call. Data ends its record. */
        if (event->data)
            event->data =
                (const uint8_t *)trace.data + gotrace_decoder_offset(editor->decoder) - event->data_size;
        uint64_t *dseq = record_number(record, GOTRACE_FIELD_DSEQ);
        if (dseq)
            *dseq = seq += *dseq;
        else if (event->type == GOTRACE_EV_EVENT_BATCH)
            (void)gotrace_event_number(event, GOTRACE_FIELD_SEQ, &seq);
        else if (event->type == GOTRACE_EV_STACK)
            load_frames(record);
    }
    return records;
}

static const gotrace_event *build_stack(const struct editor *editor, struct record *stack)
{
    (void)GOTRACE_BUILD(editor->builder, editor->format->version, GOTRACE_EV_STACK,
                        GOTRACE_NUMBER(ID, *record_number(stack, GOTRACE_FIELD_ID)),
                        GOTRACE_FRAMES(stack->frames, *record_number(stack, GOTRACE_FIELD_FRAMES)));
    editor->builder->event.flags |= stack->event.flags & GOTRACE_PADDED;
    return &editor->builder->event;
}

void records_emit(const struct editor *editor, const struct records *records)
{
    uint64_t proc = 0;
    uint64_t seq = 0;
    for (size_t i = 0; i < records->count; i++) {
        struct record record = records->items[i];
        if (record.is_dropped)
            continue;
        uint64_t *dseq = record_number(&record, GOTRACE_FIELD_DSEQ);
        if (dseq) {
            /* On another proc the encoder supplies a batch, which counts from 0. */
            uint64_t before = record.event.proc == proc ? seq : 0;
            seq = *dseq;
            *dseq -= before;
        } else if (record.event.type == GOTRACE_EV_EVENT_BATCH) {
            (void)gotrace_event_number(&record.event, GOTRACE_FIELD_SEQ, &seq);
        }
        if (record.event.flags & GOTRACE_KNOWS_PROC)
            proc = record.event.proc;
        (void)gotrace_encoder_emit(editor->encoder,
                                   record.frames ? build_stack(editor, &record) : &record.event);
    }
}

void records_free(struct records *records)
{
    for (size_t i = 0; i < records->count; i++)
        free(records->items[i].frames);
    free(records->items);
}
