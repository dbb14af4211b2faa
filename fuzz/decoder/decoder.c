/* However a trace is split, every path gives the same events and the same errors.
 *
 * The last bytes of the input pick the chunk sizes and the options. They stay part of the trace, so that
 * a real file is a good seed as it is. */
#include "fuzz.h"
#include "transcript.h"

#include <string.h>

#define CHUNK_COUNT 4

/* Whatever the decoder yields can be described, copied and walked. */
static void use_events(const uint8_t *data, size_t size)
{
    void *memory;
    gotrace_decoder *decoder = make_decoder(GOTRACE_PATH_FASTEST, 4096, &memory);
    gotrace_decoder_from_memory(decoder, data, size);
    gotrace_event event;
    for (int left = 64; left > 0 && gotrace_decoder_next(decoder, &event) == GOTRACE_OK; left--) {
        char room[4096];
        gotrace_event_describe(&event, room, sizeof room);
        REQUIRE(!strpbrk(room, "\n\r\x1b"));

        gotrace_event copy;
        REQUIRE(gotrace_event_copy(&copy, &event, room, sizeof room) <= sizeof room);
        REQUIRE(digest_event(0, &copy) == digest_event(0, &event));

        uint64_t frames = 0;
        gotrace_wire_frame frame;
        gotrace_event_number(&copy, GOTRACE_FIELD_FRAMES, &frames);
        for (size_t position = 0; gotrace_event_next_frame(&copy, &position, &frame);)
            frames--;
        REQUIRE(frames == 0);
    }
    free(memory);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint8_t choices[CHUNK_COUNT + 2] = {0};
    for (size_t i = 0; i < sizeof choices && i < size; i++)
        choices[i] = data[size - 1 - i];
    size_t chunk_sizes[CHUNK_COUNT];
    for (size_t i = 0; i < CHUNK_COUNT; i++)
        chunk_sizes[i] = (size_t)(1 + choices[i] % 64) << (choices[i] / 64 * 2);
    size_t capacity = choices[CHUNK_COUNT];
    uint8_t flags = choices[CHUNK_COUNT + 1];

    const struct plan reference = {
        .path = GOTRACE_PATH_PORTABLE,
        .max_record_size = flags & 1 ? 128 : 1 << 17,
        .resync = !(flags & 2),
    };
    struct transcript want = transcribe(&reference, data, size);
    REQUIRE(want.offset <= size);

    static gotrace_path paths[MOST_PATHS];
    static size_t path_count;
    static uint8_t window[64 << 6];
    if (path_count == 0)
        path_count = runnable_paths(paths);
    for (size_t i = 0; i < 2 * path_count; i++) {
        struct plan plan = reference;
        plan.path = paths[i / 2];
        plan.capacity = i % 2 == (flags >> 2 & 1U) ? capacity : 0;
        plan.alternate = flags & 8;
        plan.chunk_sizes = chunk_sizes;
        plan.chunk_count = i % 2 * CHUNK_COUNT;
        plan.window_end = window + sizeof window;
        struct transcript got = transcribe(&plan, data, size);
        REQUIRE(transcripts_agree(&got, &want));
    }
    for (size_t i = 1; i < path_count; i++)
        check_skims(paths[i], data, size, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, chunk_sizes[0]);
    use_events(data, size);
    return 0;
}
