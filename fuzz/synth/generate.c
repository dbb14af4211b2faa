/* Any bytes make a valid trace, which the strict reader accepts. */
#include "encoder/written.h"

#include <gotrace/reader.h>
#include <gotrace/synth.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const uint8_t versions[] = {26, 25, 23, 22, 21, 11, 7, 5};
    if (size == 0)
        return 0;
    gotrace_generate_options options = {.size = sizeof options,
                                        .version = versions[data[0] % sizeof versions]};
    struct written trace = {0};
    REQUIRE(gotrace_generate_from_bytes(data + 1, size - 1, &options, written_append, &trace) == GOTRACE_OK);
    require_valid(trace, GOTRACE_OK);

    gotrace_reader *reader;
    gotrace_reader_options strict = {.size = sizeof strict, .mode = GOTRACE_MODE_STRICT};
    REQUIRE(gotrace_reader_create(&reader, &strict) == GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace.data, trace.size);
    for (gotrace_event event; gotrace_reader_next(reader, &event) == GOTRACE_OK;)
        continue;
    REQUIRE(gotrace_reader_error(reader)->status == GOTRACE_OK);
    gotrace_reader_destroy(reader);
    free(trace.data);
    return 0;
}
