/* A command's operand, read as wire records. It is used as core/reading.h is. */
#ifndef CLI_DECODING_H
#define CLI_DECODING_H

#include "core/input.h"

#include <gotrace/decoder.h>

struct decoding {
    _Alignas(64) gotrace_event events[EVENTS_AT_ONCE];
    size_t count; /* Of `events`. */
    struct input *input;
    gotrace_decoder *decoder;
    void *memory;
    const gotrace_format *format;
    uint64_t total; /* Records so far, with all of `events`. */
};

/* Returns false after saying why. */
bool decoding_open(struct decoding *decoding, const char *path);

/* Take the next `events`. Returns false at the end, or at a failure. */
bool decoding_fill(struct decoding *decoding);

/* Report any failure, and free all. Returns an exit_status: EXIT_PARTIAL if there were records before it. */
int decoding_close(struct decoding *decoding);

#endif
