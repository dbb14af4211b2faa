/* Turns a stream's segments into events, a few at a time. */
#include "reader/reader.h"

#include <inttypes.h>

/* A kernel runs best on a window of its own; this many bytes fill a stream's events about once. */
#define MOST_EVENTS 96
#define STRIDE (384 + GT_RUN_MARGIN)

/* How long a head may wait for an event that is perhaps lost: longer than clocks tend to be skewed. */
#define PATIENCE_NS 200000

gt_segment *gt_stream_extend(gotrace_reader *reader, uint64_t id, gt_segment segment)
{
    gt_map *streams = &reader->merge.streams;
    gt_stream *stream = gt_map_find(streams, id);
    uint64_t limit = reader->v1 ? reader->options.max_procs : reader->options.max_threads;
    if (!stream && streams->count > limit) { /* One stream is that of no thread or proc. */
        gt_fail(&reader->failure, GOTRACE_E_LIMIT, segment.offset,
                "the trace has more %s than the limit of %" PRIu64, reader->v1 ? "procs" : "threads", limit);
        return NULL;
    }
    gt_segment *added = gt_generation_take(reader, sizeof *added);
    if (!added || (!stream && !(stream = gt_map_add(streams, id))))
        return NULL;
    *added = segment;
    *(stream->last ? &stream->last->next : &stream->upcoming) = added;
    stream->last = added;
    return added;
}

const uint8_t *gt_segment_bytes(gotrace_reader *reader, const gt_segment *segment, uint8_t *buffer)
{
    if (segment->bytes || !buffer)
        return segment->bytes;
    int problem = gt_source_read_at(&reader->decoder->input.source, segment->offset, buffer, segment->size);
    if (problem)
        gt_fail_io(&reader->failure, problem, segment->offset, "read the trace a second time");
    return problem ? NULL : buffer;
}

static bool enter_segment(gotrace_reader *reader, gt_stream *stream)
{
    const gt_segment *segment = stream->upcoming;
    const uint8_t *bytes = gt_segment_bytes(reader, segment, stream->buffer);
    if (!bytes)
        return false;
    stream->upcoming = segment->next;
    stream->key = segment->seq;
    stream->run =
        (gt_run){bytes, bytes + segment->size, {segment->offset, segment->ticks, GOTRACE_NONE, GOTRACE_NONE}};
    return true;
}

/* Decodes a record that no kernel takes. Sets *count to 1 if it is an event of the stream. */
static bool decode_carefully(gotrace_reader *reader, gt_stream *stream, size_t *count)
{
    const gt_grammar *grammar = &reader->decoder->grammar;
    gt_run *run = &stream->run;
    gt_section section = GT_SECTION_EVENTS;
    size_t size = (size_t)(run->end - run->at);
    /* Salvage has left the unsound records out already. */
    if (gt_batch_record_parse(grammar, &section, &run->place, run->at, &size, stream->events,
                              &reader->failure) < 0)
        return false;
    run->at += size;
    const gt_row *row = gt_row_of(stream->events->schema);
    *count = gt_row_has_dt(row) && row->layout != GT_LAYOUT_SAMPLE;
    return true;
}

bool gt_stream_refill(gotrace_reader *reader, gt_stream *stream)
{
    gt_kernel *kernel = &reader->decoder->kernel;
    gt_run *run = &stream->run;
    size_t count = 0;
    stream->head = stream->end = NULL;
    while (count == 0) {
        if (run->at == run->end && !stream->upcoming) {
            reader->merge.current = NULL;
            return true;
        }
        if (run->at == run->end && !enter_segment(reader, stream))
            return false;
        const uint8_t *end = run->end;
        run->end = run->at + GT_MIN(end - run->at, STRIDE);
        gt_kernel_forget(kernel);
        count = kernel->decode(kernel, run, stream->events, stream->capacity);
        run->end = end;
        if (count == 0 && run->at < end && !decode_carefully(reader, stream, &count))
            return false;
    }
    stream->head = stream->events;
    stream->end = stream->events + count;
    gt_stream_key_head(reader, stream, stream->head);
    return true;
}

static bool open_stream(gotrace_reader *reader, gt_stream *stream)
{
    const size_t bytes_per_slot = 32; /* keeps many short streams from costing far more than their bytes */
    uint64_t total = 0;
    size_t buffer_size = 0;
    for (const gt_segment *segment = stream->upcoming; segment; segment = segment->next) {
        total += segment->size;
        buffer_size = segment->bytes ? buffer_size : GT_MAX(buffer_size, segment->size);
    }
    stream->capacity = (size_t)GT_MIN(1 + total / bytes_per_slot, MOST_EVENTS);
    stream->events = gt_generation_take(reader, stream->capacity * sizeof *stream->events);
    stream->buffer = gt_generation_take(reader, buffer_size);
    if (!stream->events || !stream->buffer || !gt_stream_refill(reader, stream))
        return false;
    return !stream->head || gt_merge_add(&reader->merge, stream);
}

bool gt_streams_open(gotrace_reader *reader)
{
    uint64_t rank = 0;
    if (gt_is_salvaging(reader) && !gt_correct_wild_times(reader))
        return false;
    GT_EACH (gt_stream, stream, &reader->merge.streams) {
        stream->rank = rank++;
        if (!open_stream(reader, stream))
            return false;
    }
    return true;
}

uint64_t gt_stream_remaining(const gt_stream *stream)
{
    uint64_t remaining = stream->run.at ? (size_t)(stream->run.end - stream->run.at) : 0;
    if (stream->head)
        remaining += stream->run.place.offset - stream->head->offset;
    for (const gt_segment *segment = stream->upcoming; segment; segment = segment->next)
        remaining += segment->size;
    return remaining;
}

gt_stream *gt_stream_to_force(gotrace_reader *reader, const gt_stream *ready)
{
    if (ready && !reader->generation.lossy)
        return NULL;
    gt_stream *parked = gt_merge_longest_parked(&reader->merge);
    const gt_clock *clock = &reader->clock;
    bool overdue = !ready || gt_clock_time(clock, ready->head->ticks) >
                                 gt_clock_time(clock, parked->head->ticks) + PATIENCE_NS;
    if (overdue && gt_is_salvaging(reader))
        reader->generation.lossy = true;
    return overdue ? parked : NULL;
}
