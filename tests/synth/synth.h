/* What the tests of the generator, the mutator and their commands share. */
#ifndef TESTS_SYNTH_H
#define TESTS_SYNTH_H

#include "encoder/codec.h"

static inline struct bytes generated_without(uint64_t corners, unsigned version, uint64_t seed,
                                             uint64_t events)
{
    struct bytes trace = {0};
    gotrace_generate_options options = {
        .size = sizeof options, .version = version, .events = events, .avoid = corners};
    assert_int_equal(gotrace_generate(seed, &options, append_bytes, &trace), GOTRACE_OK);
    return trace;
}

static inline struct bytes generated(unsigned version, uint64_t seed, uint64_t events)
{
    return generated_without(0, version, seed, events);
}

static inline bool same_bytes(struct bytes a, struct bytes b)
{
    return a.size == b.size && memcmp(a.data, b.data, a.size) == 0;
}

/* The caller destroys it. */
static inline gotrace_reader *strict_reader(struct bytes trace)
{
    gotrace_reader *reader;
    gotrace_reader_options options = {.size = sizeof options, .mode = GOTRACE_MODE_STRICT};
    assert_int_equal(gotrace_reader_create(&reader, &options), GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace.data, trace.size);
    return reader;
}

static inline bool is_valid(struct bytes trace)
{
    gotrace_reader *reader = strict_reader(trace);
    gotrace_event event;
    gotrace_status status;
    while ((status = gotrace_reader_next(reader, &event)) == GOTRACE_OK)
        continue;
    gotrace_reader_destroy(reader);
    return status == GOTRACE_END;
}

/* Checks that the walker and the decoder accept the trace. */
static inline struct walk lexically_valid(struct bytes trace)
{
    struct walk walk = walk_trace(trace.data, trace.size);
    assert_null(walk.problem);
    free(decode_all(trace).items);
    return walk;
}

#endif
