/* Prints the type of every 40th record of a trace from any Go release, and counts the goroutines created.
 *
 *     sample < trace.out */
#include <gotrace/decoder.h>

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    static char memory[2 << 20]; /* At least gotrace_decoder_size(NULL). The decoder needs no other. */
    gotrace_decoder *decoder;
    if (gotrace_decoder_init(&decoder, memory, sizeof memory, NULL) != GOTRACE_OK)
        return 1;
    gotrace_decoder_from_fd(decoder, STDIN_FILENO);

    uint64_t records = 0;
    uint64_t goroutines = 0;
    gotrace_event event;
    while (gotrace_decoder_next(decoder, &event) == GOTRACE_OK) {
        if (++records % 40 == 0)
            puts(gotrace_type_name(event.type));
        if (event.type == GOTRACE_EV_GO_CREATE)
            goroutines++;
    }
    printf("%" PRIu64 " records, %" PRIu64 " goroutines created\n", records, goroutines);

    const gotrace_error *error = gotrace_decoder_error(decoder);
    if (error->status != GOTRACE_OK)
        fprintf(stderr, "at byte %" PRIu64 ": %s\n", error->offset, error->message);
    return error->status != GOTRACE_OK;
}
