/* The framing of v2 batches, for the encoder and the writer alike. */
#ifndef GT_ENCODER_BATCH_H
#define GT_ENCODER_BATCH_H

#include "common/varint.h"
#include "versions/versions.h"

/* Writes the header of an EventBatch or ExperimentalBatch, from the arguments before its size. It ends with
 * that, in GT_VARINT_MAX bytes as the runtime's do, so that it can be filled in later. Returns its end. */
static inline uint8_t *gt_put_batch_header(uint8_t *at, const gt_row *row, const uint64_t *args,
                                           uint64_t size)
{
    *at++ = row->schema.wire_type;
    for (size_t i = 0; i < row->schema.arg_count && row->schema.fields[i].field != GOTRACE_FIELD_SIZE; i++) {
        if (row->schema.fields[i].field == GOTRACE_FIELD_EXPERIMENT)
            *at++ = (uint8_t)args[i];
        else
            at = gt_varint_put(at, args[i]);
    }
    return gt_varint_put_padded(at, size);
}

/* The type of the record that a batch of this section opens with, or 0 if none does. */
static inline unsigned gt_section_marker(const gt_format *format, unsigned section)
{
    static const uint8_t markers[] = {
        [GT_SECTION_STACKS] = GOTRACE_EV_STACKS,
        [GT_SECTION_STRINGS] = GOTRACE_EV_STRINGS,
        [GT_SECTION_SAMPLES] = GOTRACE_EV_CPU_SAMPLES,
        [GT_SECTION_SYNC] = GOTRACE_EV_SYNC,
    };
    return gt_format_has(format, &gt_v2_rows[markers[section]]) ? markers[section] : 0;
}

static inline bool gt_batch_has_room(size_t used, size_t more)
{
    return used + more <= GT_V2_MAX_BATCH;
}

#endif
