/* The careful way to decode: one record of any kind, from bytes that may end anywhere. */
#include "decoder/decoder.h"

#include "common/varint.h"

#include <inttypes.h>
#include <string.h>

/* The first problem stops a parser: after it, every step does nothing. */
typedef struct {
    const gt_grammar *grammar;
    const uint8_t *start, *at, *end;
    size_t needed;
    gotrace_status status;
    gotrace_event *event;
    gt_failure *failure;
} parser;

#define REFUSE(p, code, format, ...)                                                                         \
    ((p)->status = gt_fail((p)->failure, code, (p)->event->offset, "%s record " format,                      \
                           (p)->event->schema->wire_name, __VA_ARGS__))

/* Makes sure that `more` bytes are at hand. The limit comes first, so a split changes nothing. */
static bool reserve(parser *p, uint64_t more)
{
    size_t used = (size_t)(p->at - p->start);
    if (p->status != GOTRACE_OK)
        return false;
    if (more > p->grammar->max_record_size - used) {
        REFUSE(p, GOTRACE_E_LIMIT, "is longer than the limit of %zu bytes", p->grammar->max_record_size);
    } else if (more > (size_t)(p->end - p->at)) {
        p->needed = used + (size_t)more;
        p->status = GOTRACE_NEED_INPUT;
    }
    return p->status == GOTRACE_OK;
}

GT_NOINLINE static uint64_t take_long_varint(parser *p)
{
    uint64_t value = 0;
    gt_varint_result result = p->status == GOTRACE_OK ? gt_varint_get(&p->at, p->end, &value) : GT_VARINT_OK;
    if (result == GT_VARINT_OVERFLOW)
        REFUSE(p, GOTRACE_E_CORRUPT, "holds a number of more than %d bits", 64);
    else if (result == GT_VARINT_CUT)
        reserve(p, (uint64_t)(p->end - p->at) + 1);
    return value;
}

GT_HOT_INLINE uint64_t take_varint(parser *p)
{
    bool is_one_byte = p->status == GOTRACE_OK && p->at < p->end && *p->at < 0x80;
    return is_one_byte ? *p->at++ : take_long_varint(p);
}

static void take_args(parser *p, size_t first)
{
    for (size_t i = first; i < p->event->schema->arg_count; i++)
        p->event->args[i] = take_varint(p);
}

static void take_text(parser *p, uint64_t most)
{
    uint64_t length = take_varint(p);
    if (p->status == GOTRACE_OK && length > most)
        REFUSE(p, GOTRACE_E_CORRUPT, "claims %" PRIu64 " bytes; the format allows %" PRIu64, length, most);
    if (!reserve(p, length))
        return;
    p->event->data = p->at;
    p->event->data_size = (uint32_t)length;
    p->at += length;
}

/* Passes `count` varints with no branch on their widths, if all are at hand and too short to overflow. */
static bool pass_varints(parser *p, uint64_t count)
{
    const uint8_t *at = p->at;
    unsigned continued = 0; /* a bit for each of the latest bytes */
    const unsigned too_many = (1U << (GT_VARINT_MAX - 1)) - 1;
    for (; count; at++) {
        if (at == p->end || (continued & too_many) == too_many)
            return false;
        continued = continued * 2 + (*at >> 7);
        count -= *at < 0x80;
    }
    p->at = at;
    return true;
}

static void take_frames(parser *p, uint64_t most)
{
    uint64_t count = p->event->args[1];
    if (p->status == GOTRACE_OK && count > most)
        REFUSE(p, GOTRACE_E_CORRUPT, "claims %" PRIu64 " frames; the format allows %" PRIu64, count, most);
    const uint8_t *frames = p->at;
    uint64_t left = count * p->grammar->format->frame_args;
    if (p->status == GOTRACE_OK && !pass_varints(p, left))
        for (; left && reserve(p, left); left--)
            take_varint(p);
    p->event->data = frames;
    p->event->data_size = (uint32_t)(p->at - frames);
}

static void parse_v2(parser *p, const gt_row *row)
{
    bool experiment = row->layout == GT_LAYOUT_EXPERIMENT;
    if (experiment && reserve(p, 1))
        p->event->args[0] = *p->at++;
    take_args(p, experiment ? 1 : 0);
    if (experiment)
        take_text(p, GT_V2_MAX_BATCH);
    else if (row->layout == GT_LAYOUT_STRING)
        take_text(p, GT_V2_MAX_TEXT);
    else if (row->layout == GT_LAYOUT_STACK)
        take_frames(p, GT_V2_MAX_FRAMES);
    else if (row->layout == GT_LAYOUT_BATCH && p->status == GOTRACE_OK && p->event->args[3] > GT_V2_MAX_BATCH)
        REFUSE(p, GOTRACE_E_CORRUPT, "claims %" PRIu64 " bytes; the format allows %d", p->event->args[3],
               GT_V2_MAX_BATCH);
}

/* The values stand behind their length in bytes, and must fill it exactly. */
static void take_v1_sized(parser *p, const gt_row *row)
{
    uint64_t length = take_varint(p);
    if (row->layout == GT_LAYOUT_STACK && p->at - p->start == 1 + GT_VARINT_MAX)
        p->event->flags |= GOTRACE_PADDED;
    uint64_t values = row->schema.arg_count + (row->layout == GT_LAYOUT_STACK ? 4U * GT_V1_MAX_FRAMES : 0);
    if (p->status == GOTRACE_OK && length > values * GT_VARINT_MAX)
        REFUSE(p, GOTRACE_E_CORRUPT, "claims %" PRIu64 " bytes, more than its arguments can fill", length);
    if (!reserve(p, length))
        return;
    const uint8_t *end = p->end;
    p->end = p->at + length;
    take_args(p, 0);
    if (row->layout == GT_LAYOUT_STACK)
        take_frames(p, GT_V1_MAX_FRAMES);
    if (p->status == GOTRACE_NEED_INPUT || (p->status == GOTRACE_OK && p->at != p->end))
        REFUSE(p, GOTRACE_E_CORRUPT, "has a length of %" PRIu64 " bytes, which does not fit its arguments",
               length);
    p->end = end;
}

/* The count in the first byte says how many values follow, and they must be the type's own. */
static void take_v1_counted(parser *p, const gt_row *row, unsigned count)
{
    take_args(p, 0);
    uint64_t expected = row->schema.arg_count;
    bool stack = row->layout == GT_LAYOUT_STACK;
    if (stack && p->status == GOTRACE_OK)
        expected += GT_MIN(p->event->args[1], GT_V1_MAX_FRAMES) * p->grammar->format->frame_args;
    if (count != expected && (!stack || p->status == GOTRACE_OK))
        REFUSE(p, GOTRACE_E_CORRUPT, "has %u arguments instead of %" PRIu64, count, expected);
    if (stack)
        take_frames(p, GT_V1_MAX_FRAMES);
}

static void parse_v1(parser *p, const gt_row *row)
{
    gotrace_event *event = p->event;
    unsigned count = *p->start >> GT_V1_COUNT_SHIFT;
    if (row->layout == GT_LAYOUT_STRING)
        take_args(p, 0);
    else if (count == GT_V1_LENGTH_FOLLOWS)
        take_v1_sized(p, row);
    else
        take_v1_counted(p, row, count + p->grammar->format->uncounted_args);
    if (row->layout == GT_LAYOUT_STRING || row->layout == GT_LAYOUT_LOG)
        take_text(p, GT_V1_MAX_TEXT);
    if (p->status != GOTRACE_OK)
        return;
    if (row->layout == GT_LAYOUT_STRING && (event->args[0] == 0 || event->data_size == 0))
        REFUSE(p, GOTRACE_E_CORRUPT, "%s", event->data_size ? "has the reserved id 0" : "is empty");
    if (row->layout == GT_LAYOUT_REGION) {
        uint64_t mode = event->args[gt_row_find(row, GOTRACE_FIELD_MODE)];
        if (mode > 1)
            REFUSE(p, GOTRACE_E_CORRUPT, "has mode %" PRIu64 ", neither begin (0) nor end (1)", mode);
        event->type = mode ? GOTRACE_EV_USER_REGION_END : GOTRACE_EV_USER_REGION_BEGIN;
    }
}

/* For the records that say when and where they happened. */
static void take_own_context(gotrace_event *event)
{
    uint64_t goroutine;
    gotrace_event_number(event, GOTRACE_FIELD_TICKS, &event->ticks);
    event->flags |= GOTRACE_KNOWS_TICKS;
    if (gotrace_event_number(event, GOTRACE_FIELD_THREAD, &event->thread))
        event->flags |= GOTRACE_KNOWS_THREAD;
    if (gotrace_event_number(event, GOTRACE_FIELD_PROC, &event->proc))
        event->flags |= GOTRACE_KNOWS_PROC;
    if (gotrace_event_number(event, GOTRACE_FIELD_TARGET, &goroutine)) {
        event->goroutine = goroutine ? goroutine : GOTRACE_NONE;
        event->flags |= GOTRACE_KNOWS_GOROUTINE;
    }
}

static void place_event(const gt_format *format, const gt_row *row, gt_place *place, gotrace_event *event)
{
    if (gt_row_has_dt(row))
        place->ticks += event->args[format->dt_index];
    if (row->layout == GT_LAYOUT_SAMPLE || row->layout == GT_LAYOUT_EXPERIMENT) {
        take_own_context(event);
    } else if (row->layout == GT_LAYOUT_BATCH) {
        take_own_context(event);
        *place = (gt_place){place->offset, event->ticks, event->thread, event->proc};
    } else if (gt_row_has_dt(row)) {
        event->flags |= gt_timed_flags(format);
        event->ticks = place->ticks;
        event->thread = place->thread;
        event->proc = place->proc;
    }
}

/* Member by member, since GCC clears or copies a blank struct with a string instruction that is far slower.
 */
static void begin_event(gotrace_event *event, const gt_row *row, uint64_t offset)
{
    event->schema = &row->schema;
    event->resolved = NULL;
    event->data = NULL;
    event->data_size = 0;
    event->type = row->schema.type;
    event->flags = 0;
    memset(event->args, 0, sizeof event->args);
    event->offset = offset;
    event->ticks = event->time = 0;
    event->thread = event->proc = event->goroutine = GOTRACE_NONE;
}

gotrace_status gt_record_parse(const gt_grammar *grammar, gt_place *place, const uint8_t *bytes, size_t *size,
                               gotrace_event *event, gt_failure *failure)
{
    const gotrace_format *format = &grammar->format->format;
    const gt_row *row = grammar->rows[bytes[0]];
    if (!row)
        return gt_fail(failure, GOTRACE_E_CORRUPT, place->offset,
                       "byte 0x%02x starts no record of format 1.%u", bytes[0], format->version);
    begin_event(event, row, place->offset);
    const uint8_t *end = bytes + GT_MIN(*size, grammar->max_record_size);
    parser p = {grammar, bytes, bytes + 1, end, 0, GOTRACE_OK, event, failure};
    if (format->family == 1)
        parse_v1(&p, row);
    else
        parse_v2(&p, row);
    *size = p.status == GOTRACE_OK ? (size_t)(p.at - bytes) : p.needed;
    if (p.status == GOTRACE_OK) {
        place_event(grammar->format, row, place, event);
        place->offset += *size;
    }
    return p.status;
}
