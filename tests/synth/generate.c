/* The generator. */
#include "synth.h"

#include <errno.h>
#include <xxhash.h>

enum corner {
    STOLEN_FROM_SELF,
    ABANDONED_PROC,
    HUGE_GOROUTINE,
    HUGE_THREAD,
    EMPTY_STACK,
    LONGEST_STACK,
    EMPTY_TEXT,
    BINARY_TEXT,
    LONGEST_TEXT,
    TIED_THREADS,
    REGION_OPEN_AT_START,
    REGION_OPEN_AT_END,
    GC_OPEN_AT_START,
    GC_ACROSS_GENERATIONS,
    PAUSE_ACROSS_GENERATIONS,
    THREAD_ID_REUSED,
    CORNERS
};

struct sightings {
    bool types[GOTRACE_TYPE_LIMIT];
    bool corners[CORNERS];
};

/* What is known of one trace so far. */
struct story {
    gotrace_event previous;
    long open_regions;
    bool paused;
    bool past_first_generation;
    uint64_t ended_callback_thread;
};

static void note_contents(bool *seen, const gotrace_event *event)
{
    gotrace_stack stack;
    gotrace_text text;
    if (gotrace_event_stack(event, GOTRACE_FIELD_STACK, &stack)) {
        seen[EMPTY_STACK] |= stack.count == 0;
        seen[LONGEST_STACK] |= stack.count == 128;
    }
    if (gotrace_event_text(event, GOTRACE_FIELD_NAME, &text)) {
        seen[EMPTY_TEXT] |= text.size == 0;
        seen[BINARY_TEXT] |= text.size > 0 && memchr(text.data, 0, text.size);
        seen[LONGEST_TEXT] |= text.size == 1024;
    }
    seen[HUGE_GOROUTINE] |= event->goroutine > INT64_MAX && event->goroutine != GOTRACE_NONE;
    seen[HUGE_THREAD] |= event->thread > INT64_MAX && event->thread != GOTRACE_NONE;
}

static void note_event(bool *seen, struct story *story, const gotrace_event *event)
{
    unsigned type = event->type;
    note_contents(seen, event);
    seen[STOLEN_FROM_SELF] |=
        type == GOTRACE_EV_PROC_STEAL && number_of(event, GOTRACE_FIELD_THREAD) == event->thread;
    seen[ABANDONED_PROC] |= type == GOTRACE_EV_GO_DESTROY_SYSCALL && event->proc != GOTRACE_NONE;
    seen[TIED_THREADS] |= type == GOTRACE_EV_HEAP_ALLOC && story->previous.type == GOTRACE_EV_USER_LOG &&
                          event->time == story->previous.time && event->thread != story->previous.thread;
    story->open_regions += (type == GOTRACE_EV_USER_REGION_BEGIN) - (type == GOTRACE_EV_USER_REGION_END);
    seen[REGION_OPEN_AT_START] |= story->open_regions < 0;
    seen[story->past_first_generation ? GC_ACROSS_GENERATIONS : GC_OPEN_AT_START] |=
        type == GOTRACE_EV_GC_ACTIVE;
    seen[PAUSE_ACROSS_GENERATIONS] |= story->paused && story->previous.type == GOTRACE_EV_END_OF_GENERATION;
    seen[THREAD_ID_REUSED] |=
        type == GOTRACE_EV_GO_CREATE_SYSCALL && event->thread == story->ended_callback_thread;
    if (type == GOTRACE_EV_GO_DESTROY_SYSCALL)
        story->ended_callback_thread = event->thread;
    story->paused = type == GOTRACE_EV_STW_BEGIN || (story->paused && type != GOTRACE_EV_STW_END);
    story->past_first_generation |= type == GOTRACE_EV_END_OF_GENERATION;
    story->previous = *event;
}

static void note_trace(struct sightings *seen, struct bytes trace)
{
    struct records records = decode_all(trace);
    for (size_t i = 0; i < records.count; i++)
        seen->types[records.items[i].type] = true;
    free(records.items);
    struct story story = {.ended_callback_thread = GOTRACE_NONE};
    gotrace_reader *reader = strict_reader(trace);
    for (gotrace_event event; gotrace_reader_next(reader, &event) == GOTRACE_OK;)
        note_event(seen->corners, &story, &event);
    assert_string_equal(gotrace_reader_error(reader)->message, "");
    seen->corners[REGION_OPEN_AT_END] |= story.open_regions > 0;
    gotrace_reader_destroy(reader);
}

static void v2_traces_are_valid_and_reach_every_type_and_corner(void **state)
{
    (void)state;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++) {
        if (format->family == 1)
            continue;
        struct sightings seen = {0};
        for (uint64_t seed = 1; seed <= 100; seed++) {
            struct bytes trace = generated(format->version, seed, 0);
            assert_int_equal(lexically_valid(trace).version, format->version);
            note_trace(&seen, trace);
            free(trace.data);
        }
        for (gotrace_type type = 1; type <= GOTRACE_EV_END_OF_GENERATION; type++)
            assert_int_equal(seen.types[type],
                             gotrace_format_schema(format, type) && type != GOTRACE_EV_EXPERIMENTAL_BATCH);
        for (size_t corner = 0; corner < CORNERS; corner++)
            if (!seen.corners[corner])
                fail_msg("format 1.%u never reaches corner %zu", format->version, corner);
    }
}

static void v1_traces_are_lexically_valid(void **state)
{
    (void)state;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i))->family == 1; i++) {
        struct bytes trace = generated(format->version, i, 2000);
        struct walk walk = lexically_valid(trace);
        assert_int_equal(walk.version, format->version);
        assert_in_range(walk.records, 2000, 2001);
        free(trace.data);
    }
}

static void any_length_is_valid(void **state)
{
    (void)state;
    for (uint64_t events = 1; events <= 200; events++) {
        struct bytes trace = generated(0, events % 5, events);
        assert_true(is_valid(trace));
        free(trace.data);
    }
}

static void a_fuzzers_bytes_make_the_choices(void **state)
{
    (void)state;
    uint8_t bytes[3000];
    struct random random = {1};
    for (size_t size = 0; size <= sizeof bytes; size += 1 + size / 8) {
        for (int fill = -1; fill <= 255; fill += fill == 0 ? 255 : 1) { /* Random, zeros and ones. */
            for (size_t i = 0; i < size; i++)
                bytes[i] = (uint8_t)(fill < 0 ? random_next(&random) : (uint64_t)fill);
            struct bytes trace = {0};
            struct guarded input = guard_copy(bytes, size);
            assert_int_equal(gotrace_generate_from_bytes(input.data, size, NULL, append_bytes, &trace),
                             GOTRACE_OK);
            assert_true(is_valid(trace));
            assert_true(fill >= 0 || lexically_valid(trace).records >= size / 30);
            guard_free(&input);
            free(trace.data);
        }
    }
}

/* The digest pins the bytes across compilers, word sizes and byte orders. A change that is meant to alter
 * what the generator or the writer makes needs a new one. */
static void a_seed_gives_the_same_bytes_on_every_machine(void **state)
{
    (void)state;
    uint64_t digest = 0;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++) {
        for (uint64_t seed = 1; seed <= 5; seed++) {
            struct bytes trace = generated(format->version, seed << 31, 0);
            digest = XXH3_64bits_withSeed(trace.data, trace.size, digest);
            trace.size = gotrace_mutate(trace.data, trace.size, trace.size, seed);
            digest = XXH3_64bits_withSeed(trace.data, trace.size, digest);
            free(trace.data);
        }
    }
    assert_int_equal(digest, UINT64_C(0x93274620041d8205));
}

static int refuse_to_write(void *context, const void *data, size_t size)
{
    (void)context, (void)data, (void)size;
    return EIO;
}

static void *allocate_some(void *left, size_t size)
{
    return (*(size_t *)left)-- == 0 ? NULL : test_malloc(size);
}

static void release(void *left, void *memory, size_t size)
{
    (void)left, (void)size;
    test_free(memory);
}

static void failures_are_reported_and_leak_nothing(void **state)
{
    (void)state;
    gotrace_generate_options options = {.size = sizeof options, .version = 27, .events = 100};
    assert_int_equal(gotrace_generate(1, &options, refuse_to_write, NULL), GOTRACE_E_UNSUPPORTED);
    assert_int_equal(gotrace_generate(1, NULL, NULL, NULL), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_generate_from_bytes(NULL, 1, NULL, refuse_to_write, NULL), GOTRACE_E_MISUSE);
    for (options.version = 21; options.version <= 22; options.version++) {
        size_t left = SIZE_MAX;
        options.allocator = &(gotrace_allocator){allocate_some, release, &left};
        assert_int_equal(gotrace_generate(1, &options, refuse_to_write, NULL), GOTRACE_E_IO);
        gotrace_status status = GOTRACE_E_NO_MEMORY;
        for (size_t allowed = 0; status == GOTRACE_E_NO_MEMORY; allowed++) {
            left = allowed;
            status = gotrace_generate(1, &options, refuse_to_write, NULL);
        }
        assert_int_equal(status, GOTRACE_E_IO);
        options.max_memory = 1000;
        assert_int_equal(gotrace_generate(1, &options, refuse_to_write, NULL), GOTRACE_E_LIMIT);
        options.max_memory = 0;
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(v2_traces_are_valid_and_reach_every_type_and_corner),
        cmocka_unit_test(v1_traces_are_lexically_valid),
        cmocka_unit_test(any_length_is_valid),
        cmocka_unit_test(a_fuzzers_bytes_make_the_choices),
        cmocka_unit_test(a_seed_gives_the_same_bytes_on_every_machine),
        cmocka_unit_test(failures_are_reported_and_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
