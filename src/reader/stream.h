/* Cursors on a generation's tracks: one stream of records for each thread (v2) or proc (v1). */
#ifndef GT_STREAM_H
#define GT_STREAM_H

#include "generation/generation.h"
#include "reader/merge.h"

typedef struct {
    gt_turn turn;            /* first, so that the merge's choice leads here */
    const uint8_t *at, *end; /* the rest of the segment, with GT_RUN_MARGIN more to read */
    uint64_t end_offset;
    uint64_t ticks, seq; /* at `at` */
    const gt_segment *upcoming;
    uint64_t id;
    void *owner;     /* the order's data for it */
    uint8_t *buffer; /* for segments that were left in the source */
} gt_stream;

typedef struct {
    gt_stream *all;
    size_t count;
    gt_arena memory;
    const gt_grammar *grammar;
    gotrace_decoder *decoder;
    gt_context *context;
} gt_streams;

/* Makes a stream for each track, in their order. None has entered a segment yet. */
bool gt_streams_open(gt_streams *streams, const gt_generation *generation);
/* The bytes of all that a stream has not passed. */
uint64_t gt_stream_remaining(const gt_stream *stream);

/* Reads one that was left in the source into a buffer with GT_RUN_MARGIN to spare, and returns that. */
const uint8_t *gt_read_segment(gt_streams *streams, const gt_segment *segment, uint8_t *buffer);

/* At the end of a segment, enters the next that is not empty. Returns false after the last, too. */
bool gt_stream_enter_segment(gt_streams *streams, gt_stream *stream);
/* Decodes the record at `at`, and stays before it. Returns its size, or 0. */
size_t gt_stream_parse(const gt_streams *streams, const gt_stream *stream, gotrace_event *event);
/* Decodes at least one record, and moves past those. Returns their number, or 0. */
size_t gt_stream_decode(const gt_streams *streams, gt_stream *stream, gotrace_event *events, size_t capacity);

static inline gt_stream *gt_stream_of(gt_turn *turn)
{
    return (gt_stream *)turn;
}

GT_HOT_INLINE uint64_t gt_stream_offset(const gt_stream *stream, const uint8_t *at)
{
    return stream->end_offset - (size_t)(stream->end - at);
}

#endif
