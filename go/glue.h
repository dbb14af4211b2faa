/* What Go cannot do well for itself: gather many events in one call, and name its callbacks. */
#ifndef GOTRACE_GO_GLUE_H
#define GOTRACE_GO_GLUE_H

#include "gotrace.h"

/* A decoder or a reader, with room for its input and its events. C may keep no pointer into Go's memory. */
typedef struct {
    gotrace_decoder *decoder;
    gotrace_reader *reader;
    size_t count;
    gotrace_event *events; /* In `room`, where each fills two cache lines and touches no third. */
    gotrace_event room[256 + 1];
    uint8_t chunk[65536];
    uint8_t copies[65536];
} glue_stream;

/* One of the options is NULL, and the other says what to make. */
gotrace_status glue_stream_create(glue_stream **stream, const gotrace_decoder_options *decoding,
                                  const gotrace_reader_options *reading);
void glue_stream_destroy(glue_stream *stream);
/* Feeds the first bytes of `chunk`, or with none, finishes. */
void glue_stream_feed(glue_stream *stream, size_t size);
/* Fills `events` and `count`. Only with GOTRACE_OK is there more to take. */
gotrace_status glue_stream_take(glue_stream *stream);
const gotrace_error *glue_stream_error(const glue_stream *stream);

/* A `handle` is a cgo.Handle: of an input, of an output, or of a recorder's worker. */
void glue_reader_from(gotrace_reader *reader, uintptr_t handle, bool can_seek);
void glue_writer_to(gotrace_writer *writer, uintptr_t handle);
/* From `bytes`, or if that is NULL from `seed`. */
gotrace_status glue_generate(uint64_t seed, const void *bytes, size_t size,
                             const gotrace_generate_options *options, uintptr_t handle);
gotrace_status glue_recorder_create(gotrace_recorder **recorder, gotrace_recorder_options options,
                                    uintptr_t handle, bool wants_events);

#endif
