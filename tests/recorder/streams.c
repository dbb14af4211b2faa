/* One trace after another in the same input. */
#include "reader/script.h"
#include "recorder/scene.h"

#define EVERY_GENERATION RULES("goroutines>0,cooldown=0")
#define HEADER_SIZE 16

static const char *const live_traces[] = {"go1.22/generations.trace", "go1.26/generations.trace",
                                          "go1.23/generations.trace", "go1.25/generations.trace"};

static void feed_in_chunks(struct recording *recording, struct bytes trace, size_t end, size_t chunk)
{
    for (size_t at = 0; at < end; at += chunk)
        recording_feed(recording, trace, at, end - at > chunk ? at + chunk : end);
}

static struct bytes join(struct bytes first, size_t first_size, struct bytes second)
{
    struct bytes both = {malloc(first_size + second.size), first_size + second.size};
    memcpy(both.data, first.data, first_size);
    memcpy(both.data + first_size, second.data, second.size);
    return both;
}

static void assert_last_shot_is(const struct recording *recording, struct bytes trace)
{
    assert_true(recording->count > 0);
    assert_int_equal(recording->shots[recording->count - 1].trace.size, trace.size);
    assert_memory_equal(recording->shots[recording->count - 1].trace.data, trace.data, trace.size);
}

static void each_header_starts_a_stream(void **state)
{
    (void)state;
    static const size_t chunks[] = {1, 7, 4096, SIZE_MAX / 2};
    for (size_t i = 0; i < COUNT_OF(live_traces); i++) {
        struct bytes first = load_testdata(live_traces[i]);
        struct bytes second = load_testdata(live_traces[(i + 1) % COUNT_OF(live_traces)]);
        struct bytes twice = join(first, first.size, first);
        struct bytes all = join(twice, twice.size, second);
        struct recording *alone = recording_of(first, DEFAULTS, EVERY_GENERATION);
        struct recording *recording = recording_start(DEFAULTS, EVERY_GENERATION);
        feed_in_chunks(recording, all, all.size, chunks[i]);
        assert_int_equal(gotrace_recorder_finish(recording->recorder), GOTRACE_OK);
        assert_int_equal(recording->drops + recording->stats->dropped, 0);
        assert_last_shot_is(recording, second);
        for (size_t copy = 1; copy <= 2; copy++) {
            struct bytes taken = recording->shots[copy * alone->count - 1].trace;
            assert_int_equal(taken.size, first.size);
            assert_memory_equal(taken.data, first.data, first.size);
        }
        recording_free(recording);
        recording_free(alone);
        free(first.data);
        free(second.data);
        free(twice.data);
        free(all.data);
    }
}

static void check_cut(struct bytes first, size_t cut, struct bytes second, gotrace_recorder_options options)
{
    struct bytes both = join(first, cut, second);
    struct recording *recording = recording_start(options, EVERY_GENERATION);
    feed_in_chunks(recording, both, both.size, cut % 2 ? both.size : 1 + cut % 23);
    assert_int_equal(gotrace_recorder_finish(recording->recorder), GOTRACE_OK);
    assert_last_shot_is(recording, second);
    assert_in_range(recording->drop.offset, 0, cut);
    recording_free(recording);
    free(both.data);
}

static void a_trace_may_be_cut_anywhere(void **state)
{
    (void)state;
    static const char script[] = RUNNING "UserLog 0 'a category' 'a message that is longer than a header'; "
                                         "|; " RUNNING "UserLog 0 'x' 'y' 1";
    for (unsigned version = 23; version <= 26; version += 3) {
        struct bytes first = script_trace(version, script);
        struct bytes second = script_trace(23 + 26 - version, script);
        for (size_t cut = 1; cut <= first.size; cut++)
            check_cut(first, cut, second, DEFAULTS);
        free(first.data);
        free(second.data);
    }
    struct bytes second = load_testdata("go1.25/tour.trace");
    struct bytes small = script_trace(26, RUNNING);
    struct bytes first = load_testdata("go1.26/allocfree.trace");
    struct random random = {1};
    for (int i = 0; i < 100; i++) {
        check_cut(first, 1 + (size_t)random_below(&random, first.size), second, DEFAULTS);
        /* Here the cut comes in a generation that is being discarded. */
        check_cut(first, 1 + (size_t)random_below(&random, first.size), small,
                  (gotrace_recorder_options){.max_size = 1000});
    }
    free(first.data);
    free(second.data);
    free(small.data);
}

static void a_cut_is_reported_and_costs_only_its_generation(void **state)
{
    (void)state;
    struct bytes trace = load_testdata("go1.26/generations.trace");
    size_t cut = generation_end(trace, 1) + 200;
    struct recording *recording =
        recording_start((gotrace_recorder_options){.after = UINT64_MAX}, RULES("log"));
    recording_feed(recording, trace, 0, cut);
    assert_int_equal(recording->count, 0);
    recording_feed(recording, trace, 0, trace.size);
    assert_int_equal(recording->count, 1); /* What was owed does not wait for the input's end. */
    assert_int_equal(recording->shots[0].generations, 2);
    assert_int_equal(recording->drops, 1);
    assert_int_equal(recording->stats->dropped, 1);
    assert_int_equal(recording->drop.status, GOTRACE_E_TRUNCATED);
    assert_int_equal(recording->drop.offset, cut);
    recording_free(recording);
    free(trace.data);
}

static void an_unsupported_trace_is_passed_over(void **state)
{
    (void)state;
    static const char *const names[] = {"go1.21/tour.trace", "not-traces/newer-go.out"};
    struct bytes trace = load_testdata("go1.26/tour.trace");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct bytes other = load_testdata(names[i]);
        struct recording *recording = recording_start(DEFAULTS, EVERY_GENERATION);
        recording_feed(recording, trace, 0, trace.size);
        size_t count = recording->count;
        recording_feed(recording, other, 0, other.size);
        recording_feed(recording, trace, 0, trace.size);
        assert_int_equal(recording->count, 2 * count);
        assert_int_equal(recording->drops, 1);
        assert_int_equal(recording->drop.status, GOTRACE_E_UNSUPPORTED);
        assert_int_equal(recording->drop.offset, trace.size);
        recording_free(recording);
        free(other.data);
    }
    free(trace.data);
}

/* A program may log what it is sent, and that may be a trace. */
static void a_header_in_a_log_is_text(void **state)
{
    (void)state;
    struct bytes logged = load_testdata("go1.22/tour.trace");
    struct scene *scene = scene_begin();
    AT(scene, 100, USER_LOG, GOTRACE_BYTES(KEY, logged.data, HEADER_SIZE),
       GOTRACE_BYTES(VALUE, logged.data, 1024));
    scene_turn(scene, 1000);
    AT(scene, 1100, USER_LOG, GOTRACE_BYTES(VALUE, logged.data, HEADER_SIZE));
    struct bytes trace = scene_end(scene);
    struct bytes twice = join(trace, trace.size, trace);
    for (size_t chunk = 1; chunk < 2 * twice.size; chunk *= 3) {
        struct recording *recording = recording_start(DEFAULTS, RULES("log,cooldown=0"));
        feed_in_chunks(recording, twice, twice.size, chunk);
        assert_int_equal(gotrace_recorder_finish(recording->recorder), GOTRACE_OK);
        assert_int_equal(recording->count, 4);
        assert_int_equal(recording->drops, 0);
        assert_last_shot_is(recording, trace);
        recording_free(recording);
    }
    free(logged.data);
    free(trace.data);
    free(twice.data);
}

static void ignored_goroutines_are_of_one_stream(void **state)
{
    (void)state;
    struct bytes trace = script_trace(26, RUNNING "UserLog 0 'x' 'y'");
    struct recording *recording = recording_start(DEFAULTS, RULES("log"));
    assert_int_equal(gotrace_recorder_ignore(recording->recorder, 1), GOTRACE_OK);
    for (size_t copies = 0; copies < 3; copies++) {
        recording_feed(recording, trace, 0, trace.size);
        assert_int_equal(recording->count, copies > 0); /* But the cooldown carries on. */
    }
    recording_free(recording);
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_header_starts_a_stream),
        cmocka_unit_test(a_trace_may_be_cut_anywhere),
        cmocka_unit_test(a_cut_is_reported_and_costs_only_its_generation),
        cmocka_unit_test(an_unsupported_trace_is_passed_over),
        cmocka_unit_test(a_header_in_a_log_is_text),
        cmocka_unit_test(ignored_goroutines_are_of_one_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
