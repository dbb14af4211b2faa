#include "core/decoding.h"

#include "core/report.h"

#include <stdlib.h>

bool decoding_open(struct decoding *decoding, const char *path)
{
    *decoding = (struct decoding){.input = input_open(path)};
    decoding->format = decoding->input ? input_format(decoding->input) : NULL;
    if (!decoding->format) {
        input_close(decoding->input);
        return false;
    }
    size_t size = gotrace_decoder_size(NULL);
    decoding->memory = must_resize(NULL, size, 1);
    (void)gotrace_decoder_init(&decoding->decoder, decoding->memory, size, NULL);
    gotrace_decoder_from_callback(decoding->decoder, input_read, decoding->input);
    return true;
}

bool decoding_fill(struct decoding *decoding)
{
    (void)gotrace_decoder_read(decoding->decoder, decoding->events, EVENTS_AT_ONCE, &decoding->count);
    decoding->total += decoding->count;
    return decoding->count > 0;
}

int decoding_close(struct decoding *decoding)
{
    int status = report_outcome(decoding->input, gotrace_decoder_error(decoding->decoder),
                                gotrace_decoder_offset(decoding->decoder), decoding->total > 0);
    free(decoding->memory);
    input_close(decoding->input);
    return status;
}
