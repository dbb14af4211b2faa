/* The decoder's state, and the few things that the reader asks of it beyond the public API. */
#ifndef GT_DECODER_H
#define GT_DECODER_H

#include "common/source.h"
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

/* Puts bytes that were consumed in front again. Returns false if there is no room. */
bool gt_input_put_back(gt_input *input, const uint8_t *bytes, size_t size);

/* header.c */

bool gt_is_header(const uint8_t *bytes, size_t size);
/* With fewer than GT_HEADER_SIZE bytes, the input has ended. */
gotrace_status gt_header_parse(const uint8_t *bytes, size_t size, const gt_format **format,
                               gt_failure *failure);

/* framing.c */

/* Checks that a v2 record may stand in `*section`, which a batch's first record sets. */
gotrace_status gt_section_admit(const gt_grammar *grammar, gt_section *section, uint8_t first_byte,
                                uint64_t offset, gt_failure *failure);
/* Explains the bytes at the top level of a v2 trace, which start no batch. */
gotrace_status gt_refuse_stray(const uint8_t *bytes, size_t size, uint64_t offset, gt_failure *failure);
gotrace_status gt_refuse_overrun(const gotrace_event *event, gt_failure *failure);
/* gt_record_parse for a record of a batch that is all in memory, where `*size` bytes of it remain. */
gotrace_status gt_batch_record_parse(const gt_grammar *grammar, gt_section *section, gt_place *place,
                                     const uint8_t *bytes, size_t *size, gotrace_event *event,
                                     gt_failure *failure);
gt_last_batch gt_batch_note(const gotrace_event *batch, const uint8_t *header, size_t size);
bool gt_batch_is_plausible(const gt_last_batch *last, const gotrace_event *batch, const uint8_t *header,
                           size_t size);

/* decoder.c */

/* Drops the input and any error, to be fed the same trace from a batch at `offset`. */
void gt_decoder_resume(gotrace_decoder *decoder, uint64_t offset);

/* Takes the next piece of the current v2 batch's payload, undecoded. GOTRACE_END after the last. */
gotrace_status gt_decoder_take_payload(gotrace_decoder *decoder, const uint8_t **bytes, size_t *size);

/* Points at the next `needed` bytes or more, without taking them. With GOTRACE_END there are fewer. */
gotrace_status gt_decoder_peek(gotrace_decoder *decoder, size_t needed, const uint8_t **bytes, size_t *size);

/* Ends the v2 batch that was just taken before its last `size` bytes, which come next again. */
bool gt_decoder_take_back(gotrace_decoder *decoder, const uint8_t *bytes, size_t size);

/* v1: may pass plain events, up to one of `stop_type`, where that is faster than decoding them. It leaves
 * their end and ticks in `run.place`, and returns false if this path and format never can. */
bool gt_decoder_skim(gotrace_decoder *decoder, unsigned stop_type, size_t most_bytes);

#endif
