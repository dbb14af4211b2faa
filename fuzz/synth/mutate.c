/* Whatever the source and the room, a mutation fits, is lexically valid, and differs from the source. */
#include "encoder/written.h"

#include <gotrace/synth.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { ROOM_FOR_A_TRACE = 64 };
    uint64_t seed = 0;
    for (size_t i = 0; i < size; i++)
        seed = seed * 31 + data[i];
    size_t capacity = (size_t)(size * (1 + seed % 8) / 4 + seed % 128);
    struct written trace = {malloc((size > capacity ? size : capacity) + 1), 0};
    REQUIRE(trace.data);
    memcpy(trace.data, data, size);
    trace.size = gotrace_mutate(trace.data, size, capacity, seed);
    REQUIRE(trace.size <= capacity && (trace.size > 0 || capacity < ROOM_FOR_A_TRACE));
    if (trace.size > 0) {
        require_valid(trace, GOTRACE_OK);
        REQUIRE(trace.size != size || memcmp(trace.data, data, size) != 0);
    }
    free(trace.data);
    return 0;
}
