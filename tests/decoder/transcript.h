/* Decodes an input in a chosen way and sums the result up, for the tests and the fuzz target to compare. */
#ifndef TESTS_TRANSCRIPT_H
#define TESTS_TRANSCRIPT_H

#include <gotrace/decoder.h>

#define MOST_PATHS 8
#define MOST_CAPACITY 256

struct plan {
    gotrace_path path;
    uint64_t max_record_size;
    size_t capacity;           /* Events for each gotrace_decoder_read; 0 for gotrace_decoder_next. */
    const size_t *chunk_sizes; /* Used in turn. With none, the input is pulled from memory. */
    size_t chunk_count;
    uint8_t *window_end; /* Each chunk is copied to just before this, and wiped when it is used up. */
    bool alternate;      /* Call gotrace_decoder_next between the reads. */
    bool resync;         /* Go on after errors. */
};

struct transcript {
    uint64_t events;
    uint64_t digest; /* Of the events, and of the errors that were skipped. */
    uint64_t resyncs;
    gotrace_status status;
    uint64_t offset; /* Of the error, or of the end. */
    char message[512];
};

/* The paths that this processor runs, the portable one first. Returns how many. */
size_t runnable_paths(gotrace_path paths[MOST_PATHS]);

/* The caller frees `*memory`. */
gotrace_decoder *make_decoder(gotrace_path path, uint64_t max_record_size, void **memory);

/* Adds all that an event says to a digest, in the same way on every machine. */
uint64_t digest_event(uint64_t digest, const gotrace_event *event);

struct transcript transcribe(const struct plan *plan, const uint8_t *data, size_t size);

/* The same, for a decoder that has its source. */
struct transcript transcribe_source(gotrace_decoder *decoder);

/* Requires that skims on a path pass only plain events, none of `stop_type`, and leave the portable path's
 * place. Returns how many they have passed. */
uint64_t check_skims(gotrace_path path, const uint8_t *data, size_t size, unsigned stop_type,
                     size_t most_bytes);

bool transcripts_agree(const struct transcript *a, const struct transcript *b);

#endif
