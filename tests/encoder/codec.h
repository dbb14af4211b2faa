/* An encoder into growing memory and a decoder over memory, for tests. A failure fails the test. */
#ifndef TESTS_CODEC_H
#define TESTS_CODEC_H

#include "encoder/walker.h"
#include "support/support.h"

#include <gotrace/gotrace.h>

/* A gotrace_write_fn that appends to a `struct bytes`. */
int append_bytes(void *bytes, const void *data, size_t size);

struct encoding {
    gotrace_encoder *encoder;
    unsigned version;
    struct bytes bytes; /* What has been written out. */
    gotrace_builder builder;
    void *memory;
};

struct encoding *encoding_start(unsigned version, uint32_t flags);

/* Finishes and frees the encoding, and checks that the walker and the decoder accept the trace. */
struct bytes encoding_finish(struct encoding *encoding);
void encoding_free(struct encoding *encoding);

/* Builds an event, which must succeed, and returns the result of emitting it. */
#define TRY_EMIT(encoding, ...)                                                                              \
    emit_built(encoding, GOTRACE_BUILD(&(encoding)->builder, (encoding)->version, __VA_ARGS__))
#define EMIT(encoding, ...) assert_int_equal(TRY_EMIT(encoding, __VA_ARGS__), GOTRACE_OK)
gotrace_status emit_built(struct encoding *encoding, gotrace_status built);

/* All the records of a trace, which must be valid. They borrow its bytes. */
struct records {
    gotrace_event *items; /* The caller frees it. */
    size_t count;
    unsigned version;
};

struct records decode_all(struct bytes trace);

/* A field that the event must have. */
uint64_t number_of(const gotrace_event *event, gotrace_field field);

/* Checks the records' wire names, given as "EventBatch Strings String". */
void assert_names(struct records records, const char *names);

/* A number at a varint's boundary, or else a random one of a random width. */
uint64_t random_boundary(struct random *random);

/* Fills `builder->event` with a record that is valid in the format, and otherwise random.
 * `serial` makes a v1 String's id unique. */
void random_record(struct random *random, const gotrace_format *format, uint64_t serial,
                   gotrace_builder *builder);

#endif
