/* The encoder's public face: its life, and the careful way to write an event. */
#include "encoder/encoder.h"

#include "common/options.h"

#include <stdalign.h>
#include <string.h>

#define MEMORY_SIZE (alignof(gotrace_encoder) - 1 + sizeof(gotrace_encoder))

static gotrace_status settle_options(gotrace_encoder_options *options, const gotrace_encoder_options *given)
{
    gotrace_status status = gt_options_copy(options, sizeof *options, given);
    if (status == GOTRACE_OK &&
        (!gotrace_format_find(options->version) || options->flags & ~(uint32_t)GOTRACE_ENCODER_VERBATIM))
        return GOTRACE_E_UNSUPPORTED;
    return status;
}

size_t gotrace_encoder_size(const gotrace_encoder_options *options)
{
    gotrace_encoder_options settled;
    return settle_options(&settled, options) == GOTRACE_OK ? MEMORY_SIZE : 0;
}

/* Makes the tables for plain.c. */
static void plan_plain_records(gotrace_encoder *encoder)
{
    bool v1 = gt_encoder_is_v1(encoder);
    encoder->knows_owner = v1 ? GOTRACE_KNOWS_PROC : GOTRACE_KNOWS_THREAD;
    memset(encoder->plain, 0, sizeof encoder->plain);
    memset(encoder->upgrades, 0, sizeof encoder->upgrades);
    for (const gt_row *row = NULL; (row = gt_format_next_row(encoder->format, row));) {
        bool region = row->layout == GT_LAYOUT_REGION;
        if ((row->layout != GT_LAYOUT_TIMED && !region) || row->section == GT_SECTION_SYNC ||
            encoder->plain[row->schema.wire_type].schema)
            continue;
        uint8_t first_byte = gt_row_first_byte(encoder->format, row);
        encoder->plain[row->schema.wire_type] = (gt_plain_record){
            .schema = &row->schema,
            .first_byte = first_byte,
            .has_length = v1 && first_byte >> GT_V1_COUNT_SHIFT == GT_V1_LENGTH_FOLLOWS,
            .arg_count = row->schema.arg_count,
            .mode_index = region ? (uint8_t)gt_row_find(row, GOTRACE_FIELD_MODE) : 0,
        };
    }
}

gotrace_status gotrace_encoder_init(gotrace_encoder **encoder, void *memory, size_t size,
                                    const gotrace_encoder_options *options)
{
    gotrace_encoder_options settled;
    *encoder = NULL;
    gotrace_status status = settle_options(&settled, options);
    if (status != GOTRACE_OK)
        return status;
    if (!memory || size < MEMORY_SIZE)
        return GOTRACE_E_MISUSE;
    gotrace_encoder *made = (void *)((char *)memory + -(uintptr_t)memory % alignof(gotrace_encoder));
    made->format = gt_format_of(gotrace_format_find(settled.version));
    made->verbatim = settled.flags & GOTRACE_ENCODER_VERBATIM;
    plan_plain_records(made);
    gotrace_encoder_reset(made);
    *encoder = made;
    return GOTRACE_OK;
}

void gotrace_encoder_reset(gotrace_encoder *encoder)
{
    memset(encoder, 0, offsetof(gotrace_encoder, format));
    gt_format_header(encoder->format, encoder->buffer);
    encoder->at = encoder->buffer + GOTRACE_HEADER_SIZE;
    encoder->plain_end = encoder->buffer;
    encoder->generation = 1;
    encoder->string_ids.small_used = 0;
    memset(encoder->string_ids.large, 0, sizeof encoder->string_ids.large);
    gt_failure_clear(&encoder->failure);
}

static void start_writing(gotrace_encoder *encoder, gt_sink sink)
{
    gotrace_encoder_reset(encoder);
    encoder->sink = sink;
}

void gotrace_encoder_to_memory(gotrace_encoder *encoder, void *memory, size_t size)
{
    start_writing(encoder, (gt_sink){GT_SINK_MEMORY, .memory = memory, .size = size});
}

void gotrace_encoder_to_fd(gotrace_encoder *encoder, int fd)
{
    start_writing(encoder, (gt_sink){GT_SINK_FD, .fd = fd});
}

void gotrace_encoder_to_callback(gotrace_encoder *encoder, gotrace_write_fn write, void *context)
{
    start_writing(encoder, (gt_sink){GT_SINK_CALLBACK, .write = write, .context = context});
}

static gotrace_status check_ready(gotrace_encoder *encoder, uint64_t offset)
{
    if (encoder->failure.error.status == GOTRACE_E_IO)
        return GOTRACE_E_IO;
    if (encoder->sink.kind == GT_SINK_NONE)
        return gt_fail(&encoder->failure, GOTRACE_E_MISUSE, offset, "the encoder has no output");
    if (encoder->finished)
        return gt_fail(&encoder->failure, GOTRACE_E_MISUSE, offset, "the trace is finished");
    return GOTRACE_OK;
}

/* Ends every call that may have written: says how far plain records may now go, and reports a failed write.
 */
static gotrace_status conclude(gotrace_encoder *encoder, gotrace_status status)
{
    encoder->plain_end = encoder->buffer;
    if (encoder->failure.error.status == GOTRACE_E_IO)
        return GOTRACE_E_IO;
    if (encoder->finished || !encoder->in_batch)
        return status;
    if (gt_encoder_is_v1(encoder))
        encoder->plain_end = encoder->buffer + sizeof encoder->buffer - GT_MOST_HEAD_SIZE;
    else if (encoder->section == GT_SECTION_EVENTS)
        encoder->plain_end = encoder->payload + GT_V2_MAX_BATCH - GT_MOST_HEAD_SIZE;
    return status;
}

/* Whether the event has a text or stack that no id stands for. */
static bool has_only_resolved(const gotrace_event *event)
{
    const gotrace_schema *schema = event->schema;
    for (size_t i = 0; event->resolved && i < schema->arg_count; i++) {
        const gotrace_schema_field *field = &schema->fields[i];
        if (event->args[i] == 0 &&
            ((field->storage == GOTRACE_STORAGE_STRING_ID && event->resolved->texts[field->slot].size) ||
             (field->storage == GOTRACE_STORAGE_STACK_ID && event->resolved->stacks[field->slot].count)))
            return true;
    }
    return false;
}

gotrace_status gt_emit_carefully(gotrace_encoder *encoder, const gotrace_event *event)
{
    const gotrace_schema *schema = event->schema;
    unsigned version = encoder->format->format.version;
    gotrace_status status = check_ready(encoder, event->offset);
    if (status != GOTRACE_OK)
        return status;
    if (!schema)
        return gt_fail(&encoder->failure, GOTRACE_E_MISUSE, event->offset,
                       "the event has no schema; did building it fail?");
    if (schema->first_version > version)
        return gt_fail(&encoder->failure, GOTRACE_E_UNSUPPORTED, event->offset,
                       "this %s record dates from format 1.%u, and format 1.%u cannot hold it",
                       schema->wire_name, schema->first_version, version);

    gt_draft draft = {
        .row = gt_row_of(schema),
        .data = event->data,
        .data_size = event->data_size,
        .origin = schema,
        .offset = event->offset,
        .padded = event->flags & GOTRACE_PADDED,
        .lossy = has_only_resolved(event),
    };
    memcpy(draft.args, event->args, sizeof draft.args);
    if (!gt_format_has(encoder->format, draft.row) && !gt_draft_upgrade(&draft, encoder->format))
        return GOTRACE_LOSSY;
    status = gt_draft_check(encoder, &draft);
    if (status == GOTRACE_OK)
        status = gt_frame_record(encoder, &draft, event);
    return conclude(encoder, status == GOTRACE_OK && draft.lossy ? GOTRACE_LOSSY : status);
}

gotrace_status gotrace_encoder_flush(gotrace_encoder *encoder)
{
    gotrace_status status = check_ready(encoder, gotrace_encoder_offset(encoder));
    if (status != GOTRACE_OK)
        return status;
    if (!encoder->verbatim)
        gt_frame_end_batch(encoder);
    gt_output_drain(encoder);
    return conclude(encoder, GOTRACE_OK);
}

gotrace_status gotrace_encoder_finish(gotrace_encoder *encoder)
{
    gotrace_status status = check_ready(encoder, gotrace_encoder_offset(encoder));
    if (status != GOTRACE_OK)
        return status;
    encoder->finished = true;
    return conclude(encoder, gt_frame_end_trace(encoder));
}

const gotrace_error *gotrace_encoder_error(const gotrace_encoder *encoder)
{
    return &encoder->failure.error;
}
