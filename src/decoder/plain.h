/* One plain timed event in portable C: the body of the portable kernel, and the others' way out. */
#ifndef GT_PLAIN_H
#define GT_PLAIN_H

#include "common/varint.h"
#include "decoder/run.h"

#include <string.h>

_Static_assert(offsetof(gotrace_event, flags) == offsetof(gt_event_head, flags) &&
                   sizeof(gt_event_head) <= offsetof(gotrace_event, args),
               "gt_event_head mirrors the start of gotrace_event");

/* Needs ten readable bytes. Returns false if the number overflows. */
GT_HOT_INLINE bool gt_plain_varint(const uint8_t **at, uint64_t *value)
{
    const uint8_t *p = *at;
    if (p[0] < 0x80) {
        *value = p[0];
        *at = p + 1;
    } else if (p[1] < 0x80) {
        *value = p[0] + ((uint32_t)p[1] << 7) - 0x80;
        *at = p + 2;
    } else if (p[2] < 0x80) {
        *value = p[0] + ((uint32_t)p[1] << 7) + ((uint32_t)p[2] << 14) - 0x4080;
        *at = p + 3;
    } else if (GT_LIKELY(p[3] < 0x80)) {
        *value = p[0] + ((uint32_t)p[1] << 7) + ((uint32_t)p[2] << 14) + ((uint32_t)p[3] << 21) - 0x204080;
        *at = p + 4;
    } else {
        return gt_varint_get(at, p + GT_VARINT_MAX, value) == GT_VARINT_OK;
    }
    return true;
}

/* It leaves a byte of the input, since a chunk that is used up may be replaced while events still wait. */
GT_HOT_INLINE const uint8_t *gt_plain_text(const gt_kernel *kernel, const uint8_t *at, const uint8_t *end,
                                           gotrace_event *event)
{
    uint64_t size;
    if (!gt_plain_varint(&at, &size) || size > kernel->max_text || size >= (size_t)(end - at))
        return NULL;
    event->data = at;
    event->data_size = (uint32_t)size;
    return at + size;
}

/* Fills the head and the args from a record that starts GT_RUN_MARGIN bytes or more before `end`.
 * Returns its end, or NULL if it has to go the careful way. */
GT_HOT_INLINE const uint8_t *gt_plain_event(const gt_kernel *kernel, const uint8_t *record,
                                            const uint8_t *end, gotrace_event *event)
{
    const gt_shape *shape = &kernel->shapes[*record];
    const uint8_t *args = record + 1 + shape->has_length;
    const uint8_t *at = args;
    size_t count = shape->arg_count;
    if (GT_UNLIKELY(count == 0))
        return NULL;
    memcpy(event, &shape->head, sizeof shape->head);
    memset(event->args, 0, sizeof event->args);
#ifndef __clang__ /* which cannot unroll this loop, and says so */
#pragma GCC unroll 6
#endif
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++) {
        if (GT_UNLIKELY(!gt_plain_varint(&at, &event->args[i])))
            return NULL;
        if (i + 1 == count)
            break;
    }
    if (GT_UNLIKELY((record[1] ^ (uint32_t)(at - args)) & shape->length_check))
        return NULL;
    if (GT_UNLIKELY(shape->mode_index)) {
        uint64_t mode = event->args[shape->mode_index];
        if (mode > 1)
            return NULL;
        event->type = mode ? GOTRACE_EV_USER_REGION_END : GOTRACE_EV_USER_REGION_BEGIN;
    }
    return GT_UNLIKELY(shape->has_text) ? gt_plain_text(kernel, at, end, event) : at;
}

#endif
