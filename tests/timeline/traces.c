/* The properties, on real and generated traces of every format, whole, damaged and after a seek. */
#include "properties.h"
#include "reader/reading.h"
#include "synth/synth.h"

#define ALL_KINDS (2 * GOTRACE_SPAN_SWEEP - 1)

static gotrace_reader *open_trace(struct bytes trace, gotrace_mode mode)
{
    gotrace_reader *reader;
    gotrace_reader_options options = {.size = sizeof options, .mode = mode};
    assert_int_equal(gotrace_reader_create(&reader, &options), GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace.data, trace.size);
    return reader;
}

/* Destroys the reader, and returns the kinds that were seen. */
static uint32_t check(gotrace_reader *reader, const char *name, uint64_t seed, bool is_midway)
{
    struct verdict verdict = check_timeline(reader, seed, is_midway);
    if (verdict.broken)
        fail_msg("%s, seed %llu: %s", name, (unsigned long long)seed, verdict.broken);
    gotrace_reader_destroy(reader);
    return verdict.kinds;
}

static uint32_t check_files(const char *pattern, gotrace_mode mode)
{
    uint32_t kinds = 0;
    struct paths paths = list_testdata(pattern);
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes trace = load_file(paths.items[i].text);
        for (uint64_t seed = 4 * i; seed < 4 * i + 4; seed++)
            kinds |= check(open_trace(trace, mode), paths.items[i].text, seed, false);
        free(trace.data);
    }
    free(paths.items);
    return kinds;
}

TEST(real_traces)
{
    assert_int_equal(check_files(VALID_TRACES, STRICT), ALL_KINDS);
}

TEST(real_damage)
{
    assert_int_not_equal(check_files(DAMAGED_TRACES, LENIENT), 0);
    assert_int_not_equal(check_files(DAMAGED_TRACES, SALVAGE), 0);
}

TEST(generated_traces_whole_and_mutated)
{
    uint32_t whole = 0;
    uint32_t salvaged = 0;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++)
        for (uint64_t seed = 100 * i; seed < 100 * i + 25; seed++) {
            struct bytes trace = generated(format->version, seed, 800);
            whole |= check(open_trace(trace, STRICT), "generated", seed, false);
            for (uint64_t edit = 0; edit < 4; edit++) {
                trace.size = gotrace_mutate(trace.data, trace.size, trace.size, 4 * seed + edit);
                salvaged |= check(open_trace(trace, SALVAGE), "mutated", 4 * seed + edit, false);
            }
            free(trace.data);
        }
    assert_int_equal(whole, ALL_KINDS);
    assert_int_equal(salvaged, ALL_KINDS);
}

static uint32_t check_seeks(struct bytes trace, uint64_t seed)
{
    struct reading whole = read_trace(trace, STRICT);
    uint64_t time = whole.events[random_below(&(struct random){seed}, whole.count)].time;
    size_t last = count_of(&whole, GOTRACE_EV_END_OF_GENERATION) - 1;
    reading_free(&whole);
    gotrace_reader *reader = open_trace(trace, STRICT);
    assert_int_equal(gotrace_reader_seek_generation(reader, last), GOTRACE_OK);
    check(reader, "from a generation", seed, false);
    reader = open_trace(trace, STRICT);
    assert_int_equal(gotrace_reader_seek_time(reader, time), GOTRACE_OK);
    return check(reader, "from a time", seed, true);
}

TEST(after_a_seek)
{
    uint32_t kinds = 0;
    struct bytes real = load_testdata("go1.26/generations.trace");
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct bytes trace = generated(seed % 2 ? 22 : 26, seed, 800);
        kinds |= check_seeks(seed < 10 ? real : trace, seed);
        free(trace.data);
    }
    free(real.data);
    assert_int_equal(kinds, ALL_KINDS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_traces),
        cmocka_unit_test(real_damage),
        cmocka_unit_test(generated_traces_whole_and_mutated),
        cmocka_unit_test(after_a_seek),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
