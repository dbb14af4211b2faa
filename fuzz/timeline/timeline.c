/* The timeline has the properties of tests/timeline, whatever the reader yields and wherever it starts. */
#include "fuzz.h"
#include "properties.h"

#include <xxhash.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t dice = XXH3_64bits(data, size);
    gotrace_reader_options options = {.size = sizeof options,
                                      .mode = dice % 4 ? GOTRACE_MODE_SALVAGE : GOTRACE_MODE_LENIENT,
                                      .max_memory = 64 << 20};
    gotrace_reader *reader;
    REQUIRE(gotrace_reader_create(&reader, &options) == GOTRACE_OK);
    gotrace_reader_from_memory(reader, data, size);
    size_t passed = dice >> 8 & 3 ? 0 : (size_t)(dice >> 16) % 500;
    gotrace_event event;
    for (size_t i = 0; i < passed; i++)
        gotrace_reader_next(reader, &event);
    struct verdict verdict = check_timeline(reader, dice, passed > 0);
    if (verdict.broken)
        fuzz_fail(__FILE__, __LINE__, verdict.broken);
    gotrace_reader_destroy(reader);
    return 0;
}
