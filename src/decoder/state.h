/* The decoder's state, and how its parts call each other. */
#ifndef GT_DECODER_STATE_H
#define GT_DECODER_STATE_H

#include "decoder/run.h"

#define GT_PULL_SIZE 65536

/* The caller's chunk, preceded by the bytes that were carried over from earlier ones. */
typedef struct {
    const uint8_t *at, *end;
    uint8_t *carry;
    size_t carry_capacity;
    size_t carry_start; /* the carried bytes are [start, end) */
    size_t carry_end;
    size_t carry_top; /* [end, top) is a copy of the chunk's next bytes */
    bool finished;
    gt_source source;
    uint8_t *pull_buffer;
    size_t pull_size;
} gt_input;

/* What tells a batch's header from bytes that only look like one. */
typedef struct {
    uint64_t generation;
    uint64_t ticks;
    bool padded;
    bool known;
} gt_last_batch;

struct gotrace_decoder {
    gt_kernel kernel;
    alignas(64) gotrace_event ahead[32]; /* decoded for gotrace_decoder_next, and not yet taken */
    size_t ahead_next, ahead_count;
    gt_input input;
    gt_run run; /* kernels work on it where it is, since a copy stalls on their latest stores */
    enum { GT_AT_HEADER, GT_AT_RECORD, GT_SEEKING_BATCH, GT_PAST_TRACE } stage;
    bool in_events;       /* a kernel may run */
    bool generation_open; /* a Sync has come, and the EndOfGeneration that the format owes has not */
    gt_section section;   /* inside a v2 batch; GT_SECTION_TOP until its first record */
    uint64_t batch_end;   /* offset; not above the current one between batches */
    size_t needed;        /* bytes that the last try found too few */
    gt_last_batch last_batch;
    gt_grammar grammar;
    gotrace_path path;
    gt_failure failure;
};

/* input.c */

/* Points at the next bytes: `needed` or more if there are as many, otherwise all. */
size_t gt_input_peek(gt_input *input, size_t needed, const uint8_t **bytes);
void gt_input_consume(gt_input *input, size_t size);
/* For when the bytes at hand are too few: keeps them, and gets more if it can.
 * GOTRACE_OK says to look again, GOTRACE_END that these are the last. */
gotrace_status gt_input_extend(gt_input *input, gt_failure *failure);

/* Goes on at `offset` of a source that can seek, without reading what lies between. Returns false, and
 * changes nothing, if that is at hand anyway or the source ends before it. */
bool gt_input_jump(gt_input *input, uint64_t offset);

/* Puts bytes that were consumed in front again. Returns false if there is no room. */
bool gt_input_put_back(gt_input *input, const uint8_t *bytes, size_t size);

/* framing.c */

/* Checks that a v2 record may stand in `*section`, which a batch's first record sets. */
gotrace_status gt_section_admit(const gt_grammar *grammar, gt_section *section, uint8_t first_byte,
                                uint64_t offset, gt_failure *failure);
gotrace_status gt_refuse_overrun(const gotrace_event *event, gt_failure *failure);
gt_last_batch gt_batch_note(const gotrace_event *batch, const uint8_t *header, size_t size);
bool gt_batch_is_plausible(const gt_last_batch *last, const gotrace_event *batch, const uint8_t *header,
                           size_t size);

#endif
