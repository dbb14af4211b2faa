#include "agree.h"

#include <inttypes.h>

static void print_transcript(const char *label, const struct transcript *transcript)
{
    print_error("%s: %" PRIu64 " events, digest %016" PRIx64 ", then %s at %" PRIu64 ": %s\n", label,
                transcript->events, transcript->digest, gotrace_status_name(transcript->status),
                transcript->offset, transcript->message);
}

void assert_agree(const char *name, const struct transcript *got, const struct transcript *want)
{
    if (transcripts_agree(got, want))
        return;
    print_transcript("got", got);
    print_transcript("want", want);
    fail_msg("%s decodes in two ways", name);
}

struct transcript decode_every_way(const char *name, struct plan rules, const uint8_t *data, size_t size)
{
    struct random random = {size};
    size_t mixed[61];
    for (size_t i = 0; i < COUNT_OF(mixed); i++)
        mixed[i] = (size_t)random_below(&random, UINT64_C(2) << random_below(&random, 13));
    const struct plan ways[] = {
        {.capacity = 0},
        {.capacity = 64},
        {.capacity = 0, .chunk_sizes = &(size_t){1}, .chunk_count = 1},
        {.capacity = MOST_CAPACITY, .chunk_sizes = &(size_t){SIZE_MAX}, .chunk_count = 1},
        {.capacity = 0, .chunk_sizes = mixed, .chunk_count = COUNT_OF(mixed)},
        {.capacity = 7, .alternate = true, .chunk_sizes = mixed + 1, .chunk_count = COUNT_OF(mixed) - 1},
    };

    struct guarded whole = guard_copy(data, size);
    struct guarded window = guard_copy(NULL, size);
    gotrace_path paths[MOST_PATHS];
    size_t path_count = runnable_paths(paths);
    struct transcript want = {0};
    for (size_t i = 0; i < path_count * COUNT_OF(ways); i++) {
        struct plan plan = ways[i % COUNT_OF(ways)];
        plan.path = paths[i / COUNT_OF(ways)];
        plan.max_record_size = rules.max_record_size;
        plan.resync = rules.resync;
        plan.window_end = window.data + size;
        struct transcript got = transcribe(&plan, whole.data, size);
        if (i == 0)
            want = got;
        if (!transcripts_agree(&got, &want))
            print_error("path %d, way %zu\n", plan.path, i % COUNT_OF(ways));
        assert_agree(name, &got, &want);
    }
    for (size_t i = 1; i < path_count; i++)
        check_skims(paths[i], whole.data, size, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, size % 4096);
    guard_free(&whole);
    guard_free(&window);
    return want;
}
