#include "reader/stream.h"

#include <errno.h>
#include <string.h>

/* NULL if they have to be read. */
static const uint8_t *bytes_of(const gt_streams *streams, const gt_segment *segment)
{
    return segment->bytes ? segment->bytes
                          : gt_source_view(gt_decoder_source(streams->decoder), segment->offset,
                                           segment->size + GT_RUN_MARGIN);
}

bool gt_streams_open(gt_streams *streams, const gt_generation *generation)
{
    gt_memory *memory = &streams->context->memory;
    gt_arena_rewind(&streams->memory);
    streams->count = 0;
    if (!(streams->all = gt_arena_take(memory, &streams->memory,
                                       (uint64_t)generation->tracks.count * sizeof *streams->all)))
        return false;
    GT_EACH (const gt_track, track, &generation->tracks) {
        size_t room = 0;
        for (const gt_segment *segment = track->first; segment; segment = segment->next)
            room = bytes_of(streams, segment) ? room : GT_MAX(room, segment->size + GT_RUN_MARGIN);
        gt_stream *stream = &streams->all[streams->count];
        *stream = (gt_stream){.turn.rank = streams->count++, .upcoming = track->first, .id = track->node.id};
        if (!(stream->buffer = gt_arena_take(memory, &streams->memory, room)))
            return false;
    }
    return true;
}

uint64_t gt_stream_remaining(const gt_stream *stream)
{
    uint64_t remaining = stream->at ? (size_t)(stream->end - stream->at) : 0;
    for (const gt_segment *segment = stream->upcoming; segment; segment = segment->next)
        remaining += segment->size;
    return remaining;
}

const uint8_t *gt_read_segment(gt_streams *streams, const gt_segment *segment, uint8_t *buffer)
{
    size_t size = segment->size;
    int problem = gt_source_read_at(gt_decoder_source(streams->decoder), segment->offset, buffer, &size);
    memset(buffer + size, 0, GT_RUN_MARGIN);
    if (!problem && size == segment->size)
        return buffer;
    gt_fail_io(&streams->context->failure, problem ? problem : EIO, segment->offset,
               "read the trace a second time");
    return NULL;
}

bool gt_stream_enter_segment(gt_streams *streams, gt_stream *stream)
{
    const gt_segment *segment = stream->upcoming;
    while (segment && segment->size == 0)
        segment = segment->next;
    if (!segment)
        return false;
    const uint8_t *bytes = bytes_of(streams, segment);
    if (!bytes && !(bytes = gt_read_segment(streams, segment, stream->buffer)))
        return false;
    stream->at = bytes;
    stream->end = bytes + segment->size;
    stream->end_offset = segment->offset + segment->size;
    stream->ticks = segment->ticks;
    stream->seq = segment->seq;
    stream->upcoming = segment->next;
    return true;
}

size_t gt_stream_parse(const gt_streams *streams, const gt_stream *stream, gotrace_event *event)
{
    gt_place place = {gt_stream_offset(stream, stream->at), stream->ticks, GOTRACE_NONE, GOTRACE_NONE};
    gt_section section = GT_SECTION_EVENTS;
    size_t size = (size_t)(stream->end - stream->at);
    gotrace_status status = gt_batch_record_parse(streams->grammar, &section, &place, stream->at, &size,
                                                  event, &streams->context->failure);
    return status == GOTRACE_OK ? size : 0;
}

size_t gt_stream_decode(const gt_streams *streams, gt_stream *stream, gotrace_event *events, size_t capacity)
{
    /* A kernel splits all the bytes that it is shown, so it gets about as many as the events will take. */
    size_t size = GT_MIN((size_t)(stream->end - stream->at), 4 * capacity + GT_RUN_MARGIN);
    gt_run run = {stream->at,
                  stream->at + size,
                  {gt_stream_offset(stream, stream->at), stream->ticks, GOTRACE_NONE, GOTRACE_NONE}};
    size_t count = gt_decoder_decode_run(streams->decoder, &run, events, capacity);
    size = count ? (size_t)(run.at - stream->at) : gt_stream_parse(streams, stream, events);
    count = count ? count : size > 0;
    stream->at += size;
    if (count && (events[count - 1].flags & GOTRACE_KNOWS_TICKS))
        stream->ticks = events[count - 1].ticks;
    return count;
}
