/* The buffer between records and the sink. */
#include "encoder/encoder.h"

#include <string.h>

static size_t room(const gotrace_encoder *encoder)
{
    return (size_t)(encoder->buffer + sizeof encoder->buffer - encoder->at);
}

static void write_out(gotrace_encoder *encoder, const uint8_t *data, size_t size)
{
    if (encoder->failure.error.status != GOTRACE_E_IO)
        (void)gt_sink_write(&encoder->sink, data, size, &encoder->failure);
}

void gt_output_drain(gotrace_encoder *encoder)
{
    const uint8_t *kept = encoder->payload ? encoder->batch : encoder->at;
    size_t done = (size_t)(kept - encoder->buffer);
    write_out(encoder, encoder->buffer, done);
    memmove(encoder->buffer, kept, (size_t)(encoder->at - kept));
    encoder->at -= done;
    if (encoder->payload) {
        encoder->batch -= done;
        encoder->payload -= done;
    }
}

void gt_output_reserve(gotrace_encoder *encoder, size_t size)
{
    if (!encoder->payload && size > room(encoder))
        gt_output_drain(encoder);
}

void gt_output_append(gotrace_encoder *encoder, const uint8_t *data, size_t size)
{
    gt_output_reserve(encoder, size);
    if (size > room(encoder)) {
        write_out(encoder, data, size);
    } else if (size) {
        memcpy(encoder->at, data, size);
        encoder->at += size;
    }
}

uint64_t gotrace_encoder_offset(const gotrace_encoder *encoder)
{
    return encoder->sink.written + (uint64_t)(encoder->at - encoder->buffer);
}
