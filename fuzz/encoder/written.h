/* A trace that a fuzz target writes, and the checks that any such trace must pass. */
#ifndef FUZZ_WRITTEN_H
#define FUZZ_WRITTEN_H

#include "../../tests/encoder/walker.h"
#include "fuzz.h"

#include <gotrace/decoder.h>

#include <string.h>

struct written {
    uint8_t *data; /* The caller frees it. */
    size_t size;
};

/* A gotrace_write_fn. */
static inline int written_append(void *written, const void *data, size_t size)
{
    struct written *self = written;
    uint8_t *grown = realloc(self->data, self->size + size);
    REQUIRE(grown);
    memcpy(grown + self->size, data, size);
    *self = (struct written){grown, self->size + size};
    return 0;
}

/* Starts one of two decoders, which are used again for each input. */
static inline gotrace_decoder *start_decoding(size_t which, const uint8_t *data, size_t size)
{
    static char memory[2][2 << 20];
    gotrace_decoder *decoder;
    REQUIRE(gotrace_decoder_init(&decoder, memory[which], sizeof *memory, NULL) == GOTRACE_OK);
    gotrace_decoder_from_memory(decoder, data, size);
    return decoder;
}

/* The walker and the second decoder accept the trace. `finished` is what finishing it returned. */
static inline void require_valid(struct written trace, gotrace_status finished)
{
    struct walk walk = walk_trace(trace.data, trace.size);
    REQUIRE(!walk.problem);
    gotrace_decoder *decoder = start_decoding(1, trace.data, trace.size);
    size_t records = 0;
    for (gotrace_event event; gotrace_decoder_next(decoder, &event) == GOTRACE_OK;)
        records++;
    REQUIRE(records == walk.records);
    REQUIRE(gotrace_decoder_error(decoder)->status == finished);
}

#endif
