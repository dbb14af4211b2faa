/* The generator. */
#include "synth.h"

#include <errno.h>
#include <xxhash.h>

/* No runtime writes it, and Go's parser lays it to the wrong goroutine. */
static bool is_in_no_valid_trace(const gotrace_schema *schema)
{
    return strcmp(schema->wire_name, "GoSysExitLocal") == 0;
}

static void traces_are_valid_and_hold_every_stable_record_of_their_format(void **state)
{
    (void)state;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++) {
        bool seen[256] = {0};
        for (uint64_t seed = 1; seed <= 60; seed++) {
            struct bytes trace = generated(format->version, seed, 0);
            assert_int_equal(lexically_valid(trace).version, format->version);
            assert_true(is_valid(trace));
            struct records records = decode_all(trace);
            for (size_t k = 0; k < records.count; k++)
                seen[records.items[k].schema->wire_type] = true;
            free(records.items);
            free(trace.data);
        }
        const gotrace_schema *schema;
        for (size_t k = 0; (schema = gotrace_format_schema_at(format, k)); k++) {
            bool is_stable =
                schema->wire_type < GOTRACE_EV_SPAN && schema->type != GOTRACE_EV_EXPERIMENTAL_BATCH;
            if (seen[schema->wire_type] != (is_stable && !is_in_no_valid_trace(schema)))
                fail_msg("format 1.%u is wrong about %s", format->version, schema->wire_name);
        }
    }
}

static void random_records_are_lexically_valid(void **state)
{
    (void)state;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++) {
        gotrace_generate_options options = {.size = sizeof options,
                                            .version = format->version,
                                            .events = 2000,
                                            .flags = GOTRACE_GENERATE_RECORDS};
        struct bytes trace = {0};
        assert_int_equal(gotrace_generate(i, &options, append_bytes, &trace), GOTRACE_OK);
        struct walk walk = lexically_valid(trace);
        assert_int_equal(walk.version, format->version);
        assert_in_range(walk.records, 2000, format->family == 1 ? 2001 : 4000); /* With the framing. */
        assert_false(is_valid(trace));
        free(trace.data);
    }
}

static void any_length_is_valid(void **state)
{
    (void)state;
    for (uint64_t events = 1; events <= 200; events++) {
        struct bytes trace = generated(gotrace_format_at((size_t)(events % 12))->version, events % 5, events);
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
    assert_int_equal(digest, UINT64_C(0xd7eca6ead39a6642));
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
    gotrace_generate_options later = {.size = sizeof later, .flags = 2};
    assert_int_equal(gotrace_generate(1, &later, refuse_to_write, NULL), GOTRACE_E_UNSUPPORTED);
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
        cmocka_unit_test(traces_are_valid_and_hold_every_stable_record_of_their_format),
        cmocka_unit_test(random_records_are_lexically_valid),
        cmocka_unit_test(any_length_is_valid),
        cmocka_unit_test(a_fuzzers_bytes_make_the_choices),
        cmocka_unit_test(a_seed_gives_the_same_bytes_on_every_machine),
        cmocka_unit_test(failures_are_reported_and_leak_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
