/* One record of any kind: what makes it invalid, and its bytes. */
#include "encoder/batch.h"
#include "encoder/encoder.h"

#include <inttypes.h>
#include <string.h>

#define REFUSE(code, format, ...)                                                                            \
    gt_fail(&encoder->failure, code, draft->offset, "%s record " format, draft->row->schema.wire_name,       \
            __VA_ARGS__)

static size_t varint_size(uint64_t value)
{
    size_t size = 1;
    for (; value >= 0x80; value >>= 7)
        size++;
    return size;
}

static size_t args_size(const gt_draft *draft)
{
    size_t size = 0;
    for (size_t i = 0; i < draft->row->schema.arg_count; i++)
        size += varint_size(draft->args[i]);
    return size;
}

static bool has_text(const gt_row *row)
{
    return row->layout == GT_LAYOUT_STRING || row->layout == GT_LAYOUT_LOG ||
           row->layout == GT_LAYOUT_EXPERIMENT;
}

static bool take_frame(const gt_draft *draft, size_t *position, gotrace_wire_frame *frame)
{
    const gotrace_event stack = {draft->origin, .data = draft->data, .data_size = (uint32_t)draft->data_size,
                                 .type = GOTRACE_EV_STACK};
    return gotrace_event_next_frame(&stack, position, frame);
}

uint8_t *gt_frame_put(uint8_t *at, const gt_format *format, const gotrace_wire_frame *frame)
{
    at = gt_varint_put(at, frame->pc);
    if (format->frame_args == 1)
        return at;
    return gt_varint_put(gt_varint_put(gt_varint_put(at, frame->function_id), frame->file_id), frame->line);
}

static gotrace_status check_frames(gotrace_encoder *encoder, gt_draft *draft)
{
    uint64_t most = encoder->format->most_frames;
    uint64_t stated = draft->args[1];
    if (stated > most && !draft->upgraded)
        return REFUSE(GOTRACE_E_LIMIT, "has %" PRIu64 " frames; format 1.%u allows %" PRIu64, stated,
                      encoder->format->format.version, most);
    uint64_t count = 0;
    size_t position = 0;
    uint8_t bytes[4 * GT_VARINT_MAX];
    for (gotrace_wire_frame frame; take_frame(draft, &position, &frame); count++)
        draft->frames_size +=
            count < most ? (size_t)(gt_frame_put(bytes, encoder->format, &frame) - bytes) : 0;
    if (count != stated || position != draft->data_size)
        return REFUSE(GOTRACE_E_MISUSE, "says that it has %" PRIu64 " frames, which its data does not hold",
                      stated);
    draft->lossy |= count > most;
    draft->args[1] = GT_MIN(count, most);
    return GOTRACE_OK;
}

static gotrace_status check_text(gotrace_encoder *encoder, gt_draft *draft)
{
    size_t most = encoder->format->most_text;
    if (draft->row->layout == GT_LAYOUT_EXPERIMENT)
        most = GT_V2_MAX_BATCH;
    if (draft->data_size > most && !draft->upgraded)
        return REFUSE(GOTRACE_E_LIMIT, "has %zu bytes of data; format 1.%u allows %zu", draft->data_size,
                      encoder->format->format.version, most);
    draft->lossy |= draft->data_size > most;
    draft->data_size = GT_MIN(draft->data_size, most);
    return GOTRACE_OK;
}

/* Returns false if the id is known to be taken. */
static bool claim_id(gt_string_ids *ids, uint64_t id)
{
    if (id / 8 >= sizeof ids->small) {
        uint64_t *slot = &ids->large[id * UINT64_C(0x9e3779b97f4a7c15) >> 56];
        bool unused = *slot != id;
        *slot = id;
        return unused;
    }
    size_t index = (size_t)(id / 8);
    if (index >= ids->small_used) {
        memset(ids->small + ids->small_used, 0, index + 1 - ids->small_used);
        ids->small_used = index + 1;
    }
    uint8_t bit = (uint8_t)(1U << id % 8);
    bool unused = !(ids->small[index] & bit);
    ids->small[index] |= bit;
    return unused;
}

/* This is the last thing that can refuse a v1 String, so the id may be claimed here. */
static gotrace_status check_v1_string(gotrace_encoder *encoder, const gt_draft *draft)
{
    if (draft->args[0] == 0 || draft->data_size == 0)
        return REFUSE(GOTRACE_E_MISUSE, "%s, which format 1.%u does not allow",
                      draft->data_size ? "has the reserved id 0" : "is empty",
                      encoder->format->format.version);
    if (!claim_id(&encoder->string_ids, draft->args[0]))
        return REFUSE(GOTRACE_E_MISUSE, "has the id %" PRIu64 ", which is taken", draft->args[0]);
    return GOTRACE_OK;
}

gotrace_status gt_draft_check(gotrace_encoder *encoder, gt_draft *draft)
{
    const gt_row *row = draft->row;
    if (row->layout == GT_LAYOUT_REGION) {
        uint64_t mode = draft->args[gt_row_find(row, GOTRACE_FIELD_MODE)];
        if (mode > 1)
            return REFUSE(GOTRACE_E_MISUSE, "has mode %" PRIu64 ", neither begin (0) nor end (1)", mode);
    }
    if (row->layout == GT_LAYOUT_EXPERIMENT && draft->args[0] > UINT8_MAX)
        return REFUSE(GOTRACE_E_LIMIT, "is of experiment %" PRIu64 "; the format allows %d", draft->args[0],
                      UINT8_MAX);
    if (row->layout != GT_LAYOUT_STACK && !has_text(row))
        return GOTRACE_OK;
    if (!draft->data && draft->data_size)
        return REFUSE(GOTRACE_E_MISUSE, "has %zu bytes of data at NULL", draft->data_size);
    if (row->layout == GT_LAYOUT_STACK)
        return check_frames(encoder, draft);
    gotrace_status status = check_text(encoder, draft);
    if (status == GOTRACE_OK && row->layout == GT_LAYOUT_STRING && gt_encoder_is_v1(encoder))
        status = check_v1_string(encoder, draft);
    return status;
}

size_t gt_draft_size(const gt_draft *draft)
{
    size_t text_size = has_text(draft->row) ? varint_size(draft->data_size) + draft->data_size : 0;
    return 1 + args_size(draft) + draft->frames_size + text_size;
}

uint8_t *gt_draft_put(uint8_t *at, const gt_format *format, const gt_draft *draft)
{
    const gt_row *row = draft->row;
    bool stack = row->layout == GT_LAYOUT_STACK;
    uint8_t first_byte = *at++ = gt_row_first_byte(format, row);
    if (format->format.family == 1 && first_byte >> GT_V1_COUNT_SHIFT == GT_V1_LENGTH_FOLLOWS) {
        size_t length = args_size(draft) + draft->frames_size;
        bool padded = stack && (draft->padded || format->pads_stack_lengths);
        at = padded ? gt_varint_put_padded(at, length) : gt_varint_put(at, length);
    }
    for (size_t i = 0; i < row->schema.arg_count; i++)
        at = gt_varint_put(at, draft->args[i]);
    size_t position = 0;
    gotrace_wire_frame frame;
    for (uint64_t left = stack ? draft->args[1] : 0; left && take_frame(draft, &position, &frame); left--)
        at = gt_frame_put(at, format, &frame);
    return at;
}

void gt_draft_write(gotrace_encoder *encoder, const gt_draft *draft)
{
    const gt_row *row = draft->row;
    gt_output_reserve(encoder, GT_MOST_HEAD_SIZE + draft->frames_size);
    /* An event batch's size is filled in when it ends. */
    if (row->layout == GT_LAYOUT_EXPERIMENT || (row->layout == GT_LAYOUT_BATCH && !gt_encoder_is_v1(encoder)))
        encoder->at =
            gt_put_batch_header(encoder->at, row, draft->args, has_text(row) ? draft->data_size : 0);
    else if (has_text(row))
        encoder->at = gt_varint_put(gt_draft_put(encoder->at, encoder->format, draft), draft->data_size);
    else
        encoder->at = gt_draft_put(encoder->at, encoder->format, draft);
    if (has_text(row))
        gt_output_append(encoder, draft->data, draft->data_size);
}
