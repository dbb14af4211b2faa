/* What the layers that allocate ask of the decoder, beyond the public API. */
#ifndef GT_DECODER_H
#define GT_DECODER_H

#include <gotrace/decoder.h>

#include "common/failure.h"
#include "common/source.h"
#include "versions/versions.h"

/* Kernels may look this far from a record's start: a first byte, a length and six longest varints. */
#define GT_RUN_MARGIN 64

/* What a batch's header and earlier records say about the next one. */
typedef struct {
    uint64_t offset;
    uint64_t ticks;
    uint64_t thread;
    uint64_t proc;
} gt_place;

typedef struct {
    const uint8_t *at, *end;
    gt_place place;
} gt_run;

/* record.c */

/* Decodes the record at `bytes`, of which there is at least one, and moves `place` past it.
 * With GOTRACE_OK *size is the record's; with GOTRACE_NEED_INPUT it is the least that might hold it. */
gotrace_status gt_record_parse(const gt_grammar *grammar, gt_place *place, const uint8_t *bytes, size_t *size,
                               gotrace_event *event, gt_failure *failure);

/* The flags of a format's timed events. */
static inline uint16_t gt_timed_flags(const gt_format *format)
{
    return GOTRACE_KNOWS_TICKS | (format->format.family == 1 ? GOTRACE_KNOWS_PROC : GOTRACE_KNOWS_THREAD);
}

/* header.c */

/* Whether the bytes start with a header or, if they are fewer than one has, are the start of one. */
bool gt_may_be_header(const uint8_t *bytes, size_t size);
/* With fewer than GOTRACE_HEADER_SIZE bytes, the input has ended. */
gotrace_status gt_header_parse(const uint8_t *bytes, size_t size, const gt_format **format,
                               gt_failure *failure);

/* framing.c */

/* gt_record_parse for a record of a batch that is all in memory, where `*size` bytes of it remain. */
gotrace_status gt_batch_record_parse(const gt_grammar *grammar, gt_section *section, gt_place *place,
                                     const uint8_t *bytes, size_t *size, gotrace_event *event,
                                     gt_failure *failure);
/* The section of the v2 batch whose payload starts with this byte. */
gt_section gt_batch_section(const gt_grammar *grammar, uint8_t first_byte);
/* Where a likely batch header starts in the first `limit` of some bytes, or `limit`. */
size_t gt_decoder_find_header(const gotrace_decoder *decoder, const uint8_t *bytes, size_t size,
                              size_t limit);
/* Whether these bytes, as many as a header has unless the input ends, may follow the v2 batch just taken. */
bool gt_decoder_may_follow(const gotrace_decoder *decoder, const uint8_t *bytes, size_t size);
/* Fails on the bytes that come next, at the top level of a v2 trace, and says what they look like. */
gotrace_status gt_decoder_refuse(gotrace_decoder *decoder, const uint8_t *bytes, size_t size);

/* decoder.c */

/* It holds once the header is read. */
const gt_grammar *gt_decoder_grammar(const gotrace_decoder *decoder);
/* Lends the decoder's kernel to other bytes of its trace. Returns how many plain events it has decoded. */
size_t gt_decoder_decode_run(gotrace_decoder *decoder, gt_run *run, gotrace_event *events, size_t capacity);

gt_source *gt_decoder_source(gotrace_decoder *decoder);

/* Forgets all, to read a trace from `source`, or with none to be fed one. Its header is at `offset`. */
void gt_decoder_start(gotrace_decoder *decoder, gt_source source, uint64_t offset);
/* Drops the input and any error, to go on at a batch of a source that can seek, or in v1 inside one. */
void gt_decoder_seek(gotrace_decoder *decoder, uint64_t offset);

/* Takes the next piece of the current v2 batch's payload, undecoded. GOTRACE_END after the last. */
gotrace_status gt_decoder_take_payload(gotrace_decoder *decoder, const uint8_t **bytes, size_t *size);
/* Passes the rest of it, by seeking where that saves reading. The source must be able to. */
gotrace_status gt_decoder_skip_payload(gotrace_decoder *decoder);

/* Points at the next `needed` bytes or more, without taking them. With GOTRACE_END there are fewer. */
gotrace_status gt_decoder_peek(gotrace_decoder *decoder, size_t needed, const uint8_t **bytes, size_t *size);

/* Ends the v2 batch that was just taken before its last `size` bytes, which come next again. */
bool gt_decoder_take_back(gotrace_decoder *decoder, const uint8_t *bytes, size_t size);
/* Whether the failure was met at a record, and not in search of a batch or past the trace. */
bool gt_decoder_failed_at_record(const gotrace_decoder *decoder);

/* v1: may pass plain events and short logs, up to one of `stop_type`, where that is faster than decoding
 * them. Returns where that ends, or NULL if this path and format never can. */
const gt_place *gt_decoder_skim(gotrace_decoder *decoder, unsigned stop_type, size_t most_bytes);

#endif
