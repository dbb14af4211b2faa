#include "glue.h"

#include <stdlib.h>

/* In input.go and output.go. */
int gotraceRead(uintptr_t handle, void *buffer, size_t capacity, size_t *size);
int gotraceSeek(uintptr_t handle, uint64_t offset);
int gotraceWrite(uintptr_t handle, void *data, size_t size);

/* In worker.go. */
void gotraceOnSnapshot(uintptr_t handle, void *snapshot);
void gotraceOnEvents(uintptr_t handle, void *events, size_t count);
void gotraceOnDrop(uintptr_t handle, void *cause);

gotrace_status glue_stream_create(glue_stream **stream, const gotrace_decoder_options *decoding,
                                  const gotrace_reader_options *reading)
{
    size_t decoder_size = decoding ? gotrace_decoder_size(decoding) : 0;
    glue_stream *made = calloc(1, sizeof *made + decoder_size);
    if (!made)
        return GOTRACE_E_NO_MEMORY;
    made->events = (void *)((char *)made->room + -(uintptr_t)made->room % 64);
    gotrace_status status = decoding ? gotrace_decoder_init(&made->decoder, made + 1, decoder_size, decoding)
                                     : gotrace_reader_create(&made->reader, reading);
    if (status == GOTRACE_OK)
        *stream = made;
    else
        free(made);
    return status;
}

void glue_stream_destroy(glue_stream *stream)
{
    gotrace_reader_destroy(stream->reader);
    free(stream);
}

void glue_stream_feed(glue_stream *stream, size_t size)
{
    if (stream->reader && size)
        gotrace_reader_feed(stream->reader, stream->chunk, size);
    else if (stream->reader)
        gotrace_reader_finish(stream->reader);
    else if (size)
        gotrace_decoder_feed(stream->decoder, stream->chunk, size);
    else
        gotrace_decoder_finish(stream->decoder);
}

/* The decoder yields a table's records one at a time, and each call ends the life of the last one's bytes.
 * Those that find no room for a copy are still good as they are, provided that no call follows. */
static bool keep(glue_stream *stream, gotrace_event *events, size_t count, size_t *used)
{
    for (size_t i = 0; i < count; i++) {
        if (!events[i].data)
            continue;
        gotrace_event borrowed = events[i];
        size_t room = sizeof stream->copies - *used;
        size_t size = gotrace_event_copy(&events[i], &borrowed, stream->copies + *used, room);
        if (size > room)
            return false;
        *used += size;
    }
    return true;
}

gotrace_status glue_stream_take(glue_stream *stream)
{
    const size_t capacity = sizeof stream->room / sizeof *stream->room - 1;
    if (stream->reader)
        return gotrace_reader_read(stream->reader, stream->events, capacity, &stream->count);
    size_t used = 0;
    stream->count = 0;
    for (;;) {
        gotrace_event *events = stream->events + stream->count;
        size_t count;
        gotrace_status status =
            gotrace_decoder_read(stream->decoder, events, capacity - stream->count, &count);
        stream->count += count;
        if (status != GOTRACE_OK || stream->count == capacity || !keep(stream, events, count, &used))
            return status;
    }
}

const gotrace_error *glue_stream_error(const glue_stream *stream)
{
    return stream->reader ? gotrace_reader_error(stream->reader) : gotrace_decoder_error(stream->decoder);
}

static void *as_context(uintptr_t handle)
{
    return (void *)handle; /* NOLINT(performance-no-int-to-ptr): it is only carried */
}

static int on_read(void *handle, void *buffer, size_t capacity, size_t *size)
{
    return gotraceRead((uintptr_t)handle, buffer, capacity, size);
}

static int on_seek(void *handle, uint64_t offset)
{
    return gotraceSeek((uintptr_t)handle, offset);
}

static int on_write(void *handle, const void *data, size_t size)
{
    return gotraceWrite((uintptr_t)handle, (void *)data, size);
}

void glue_reader_from(gotrace_reader *reader, uintptr_t handle, bool can_seek)
{
    gotrace_reader_from_callback(reader, on_read, can_seek ? on_seek : NULL, as_context(handle));
}

void glue_writer_to(gotrace_writer *writer, uintptr_t handle)
{
    gotrace_writer_to_callback(writer, on_write, as_context(handle));
}

gotrace_status glue_generate(uint64_t seed, const void *bytes, size_t size,
                             const gotrace_generate_options *options, uintptr_t handle)
{
    return bytes ? gotrace_generate_from_bytes(bytes, size, options, on_write, as_context(handle))
                 : gotrace_generate(seed, options, on_write, as_context(handle));
}

static void on_snapshot(void *handle, const gotrace_snapshot *snapshot)
{
    gotraceOnSnapshot((uintptr_t)handle, (void *)snapshot);
}

static void on_events(void *handle, const gotrace_event *events, size_t count)
{
    gotraceOnEvents((uintptr_t)handle, (void *)events, count);
}

static void on_drop(void *handle, const gotrace_error *cause)
{
    gotraceOnDrop((uintptr_t)handle, (void *)cause);
}

gotrace_status glue_recorder_create(gotrace_recorder **recorder, gotrace_recorder_options options,
                                    uintptr_t handle, bool wants_events)
{
    options.size = sizeof options;
    options.context = as_context(handle);
    options.on_snapshot = on_snapshot;
    options.on_events = wants_events ? on_events : NULL;
    options.on_drop = on_drop;
    return gotrace_recorder_create(recorder, &options);
}
