/* Generations with flaws that the lenient reader mends and Go's refuses. */
#include "reader/script.h"
#include "recorder/scene.h"

#include <gotrace/reader.h>

#include <stdio.h>

#define EVERY_GENERATION RULES("goroutines>0,cooldown=0")
#define NEXT "|; " RUNNING
#define HEADER_SIZE 16

static const unsigned versions[] = {22, 23, 25, 26};

/* Lists a trace's region events, such as "+a@100 -a@300". */
static void assert_regions(struct bytes trace, const char *expected)
{
    char seen[512] = "";
    gotrace_reader *reader;
    assert_int_equal(gotrace_reader_create(&reader, NULL), GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace.data, trace.size);
    for (gotrace_event event; gotrace_reader_next(reader, &event) == GOTRACE_OK;)
        if (event.type == GOTRACE_EV_USER_REGION_BEGIN || event.type == GOTRACE_EV_USER_REGION_END)
            snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s%c%.*s@%u", *seen ? " " : "",
                     event.type == GOTRACE_EV_USER_REGION_END ? '-' : '+', (int)event.resolved->texts[0].size,
                     event.resolved->texts[0].data, (unsigned)event.time);
    assert_null(gotrace_reader_warning(reader, 0));
    gotrace_reader_destroy(reader);
    assert_string_equal(seen, expected);
}

static void crossed_regions_are_measured_whole(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct bytes trace =
            script_trace(versions[i], RUNNING "@100 UserRegionBegin 0 'a'; @200 UserRegionBegin 7 'b'; "
                                              "@500 UserRegionEnd 0 'a'; @900 UserRegionEnd 7 'b'");
        struct recording *recording = recording_of(trace, DEFAULTS, RULES("region:b>600ns"));
        assert_int_equal(recording->count, 1);
        assert_int_equal(recording->shots[0].report.reading, 700);
        assert_int_equal(recording->shots[0].report.time, 900);
        assert_regions(recording->shots[0].trace, "+a@100 +b@200 -b@500 -a@500 +b@500 -b@900");
        assert_int_equal(recording->drops, 0);
        assert_int_equal(recording->mends, 1);
        recording_free(recording);

        recording = recording_of(trace, DEFAULTS, RULES("region:a>399ns", "region:a>400ns"));
        assert_int_equal(recording->shots[0].report_count, 1);
        assert_int_equal(recording->shots[0].report.time, 500);
        recording_free(recording);
        free(trace.data);
    }
}

static void a_second_end_closes_no_other_region(void **state)
{
    (void)state;
    struct bytes trace = script_trace(
        26, RUNNING "@100 UserRegionBegin 0 'a'; @200 UserRegionBegin 0 'b'; @300 UserRegionEnd 0 'b'; "
                    "@400 UserRegionEnd 0 'b'; @900 UserRegionEnd 0 'a'");
    struct recording *recording = recording_of(trace, DEFAULTS, RULES("region:a>1ns"));
    assert_int_equal(recording->shots[0].report.reading, 800);
    assert_regions(recording->shots[0].trace, "+a@100 +b@200 -b@300 -a@900");
    recording_free(recording);
    free(trace.data);
}

static void a_region_from_before_the_window_keeps_its_end(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct bytes trace = script_trace(
            versions[i], RUNNING "@100 UserRegionBegin 0 'a'; " NEXT "@1000 HeapGoal; " NEXT
                                 "@2000 UserRegionBegin 0 'b'; " NEXT "@3000 UserRegionEnd 0 'a'; " NEXT
                                 "@4000 UserRegionEnd 0 'b'; " NEXT "@5000 HeapGoal; " NEXT "@6000 HeapGoal");
        /* Each snapshot has two generations. */
        struct recording *recording =
            recording_of(trace, (gotrace_recorder_options){.max_age = 1}, EVERY_GENERATION);
        assert_int_equal(recording->count, 7);
        assert_regions(recording->shots[3].trace, "+b@2000 -b@3000 -a@3000 +b@3000");
        assert_regions(recording->shots[4].trace, "-b@3000 -a@3000 +b@3000 -b@4000");

        /* With the flaw out of the window, the bytes are the program's again. */
        for (size_t shot = 5; shot < 7; shot++) {
            struct bytes taken = recording->shots[shot].trace;
            size_t size = taken.size - HEADER_SIZE;
            size_t end = trace.size - (shot == 5 ? recording->shots[6].trace.size -
                                                       generation_end(recording->shots[6].trace, 0)
                                                 : 0);
            assert_memory_equal(taken.data + HEADER_SIZE, trace.data + end - size, size);
        }
        recording_free(recording);
        free(trace.data);
    }
}

static void missing_names_and_stacks_become_empty(void **state)
{
    (void)state;
    /* Strings 4 and 5 are missing, so they must not be taken for the name of the region that is split. */
    struct bytes trace = script_trace(26, RUNNING "@100 UserRegionBegin 0 4 77; @200 UserRegionBegin 0 'b'; "
                                                  "@300 UserRegionEnd 0 4; UserLog 0 'b' 5 1");
    struct recording *recording = recording_of(trace, DEFAULTS, RULES("log:b"));
    assert_regions(recording->shots[0].trace, "+@100 +b@200 -b@300 -@300 +b@300");
    recording_free(recording);
    free(trace.data);

    /* At the end of a format with no end marker, they more likely mean that the trace was cut short. */
    trace = script_trace(25, RUNNING "UserLog 0 'b' 9");
    recording = recording_of(trace, DEFAULTS, RULES("log:b"));
    assert_int_equal(recording->count, 0);
    assert_int_equal(recording->drop.status, GOTRACE_E_TRUNCATED);
    recording_free(recording);
    free(trace.data);
}

/* Go's reader lets a sample lack its stack, but its viewer panics. */
static void the_missing_stack_of_a_sample_is_supplied(void **state)
{
    (void)state;
    struct bytes trace = script_trace(26, RUNNING "UserLog 0 'x' 'y'; CPUSample 15 1 0 1 77");
    struct recording *recording = recording_of(trace, DEFAULTS, RULES("log"));
    assert_int_equal(recording->count, 1);
    assert_contains(recording->mend_message, "CPUSample refers to stack 77");
    recording_free(recording);
    free(trace.data);
}

static void any_other_flaw_is_damage(void **state)
{
    (void)state;
    struct bytes trace = script_trace(26, "Frequency 1000000000; " RUNNING "UserLog 0 'x' 'y'");
    struct recording *recording = recording_of(trace, DEFAULTS, RULES("log"));
    assert_int_equal(recording->count, 0);
    assert_contains(recording->drop_message, "no ClockSnapshot");
    recording_free(recording);
    free(trace.data);
}

static void a_wrong_clock_is_no_flaw(void **state)
{
    (void)state;
    struct bytes trace = load_testdata("reports/windows-clock-1.22.trace");
    struct recording *recording = recording_of(trace, DEFAULTS, EVERY_GENERATION);
    assert_int_equal(recording->drops + recording->mends, 0);
    assert_int_equal(recording->shots[recording->count - 1].trace.size, trace.size);
    recording_free(recording);
    free(trace.data);
}

static void real_flaws_are_judged(void **state)
{
    (void)state;
    static const struct {
        const char *name, *message;
    } cases[] = {{"damaged/regions-crossed-1.26.trace", "region"},
                 {"damaged/missing-stacks-1.25.trace", "missing from its table"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes trace = load_testdata(cases[i].name);
        struct recording *whole = recording_of(trace, DEFAULTS, EVERY_GENERATION);
        assert_int_equal(whole->drops, 0);
        assert_int_equal(whole->shots[whole->count - 1].generations, whole->count);
        assert_contains(whole->mend_message, cases[i].message);

        struct recording *split = recording_start(DEFAULTS, EVERY_GENERATION);
        for (size_t at = 0; at < trace.size; at++)
            recording_feed(split, trace, at, at + 1);
        assert_int_equal(gotrace_recorder_finish(split->recorder), GOTRACE_OK);
        struct bytes last = whole->shots[whole->count - 1].trace;
        assert_int_equal(split->shots[whole->count - 1].trace.size, last.size);
        assert_memory_equal(split->shots[whole->count - 1].trace.data, last.data, last.size);
        recording_free(whole);
        recording_free(split);
        free(trace.data);
    }
}

/* Each generation has some 80 kB of crossed regions, which fill their batches, and a log. */
static struct bytes crowded_trace(int generations)
{
    static const char crossing[] = "UserRegionBegin 0 'a'; UserRegionBegin 0 'b'; UserRegionEnd 0 'a'; "
                                   "UserRegionEnd 0 'b'; ";
    enum { CROSSINGS = 4000 };
    char *script = malloc((size_t)generations * (CROSSINGS + 2) * sizeof crossing);
    char *end = script;
    for (int i = 0; i < generations; i++) {
        end = stpcpy(end, i ? NEXT : RUNNING);
        for (int j = 0; j < CROSSINGS; j++)
            end = stpcpy(end, crossing);
        end = stpcpy(end, "UserLog 0 'x' 'y'; ");
    }
    struct bytes trace = script_trace(26, script);
    free(script);
    return trace;
}

static void the_cap_counts_what_mending_adds(void **state)
{
    (void)state;
    struct bytes trace = crowded_trace(6);
    struct recording *all = recording_of(trace, DEFAULTS, RULES("log,cooldown=0"));
    uint64_t one = all->shots[0].trace.size;
    assert_true(one > trace.size / 6 * 5 / 4);
    for (uint64_t fit = 1; fit <= 3; fit++) {
        uint64_t cap = (fit + 1) * one - 1000;
        struct recording *recording =
            recording_of(trace, (gotrace_recorder_options){.max_size = cap}, RULES("log,cooldown=0"));
        assert_int_equal(recording->count, 6);
        for (size_t i = 0; i < recording->count; i++) {
            assert_in_range(recording->shots[i].trace.size, 1, cap);
            assert_int_equal(recording->shots[i].generations, i < fit ? i + 1 : fit);
        }
        recording_free(recording);
    }

    /* A generation that mending pushes over the cap starts no cooldown. */
    struct recording *recording =
        recording_start((gotrace_recorder_options){.max_size = one - 1}, RULES("log"));
    struct bytes sound = script_trace(26, RUNNING "UserLog 0 'x' 'sound'");
    recording_feed(recording, trace, 0, trace.size);
    assert_contains(recording->drop_message, "once mended");
    recording_feed(recording, sound, 0, sound.size);
    assert_string_equal(recording->shots[0].subject, "sound");
    recording_free(recording);
    recording_free(all);
    free(sound.data);
    free(trace.data);
}

static void memory_stops_growing(void **state)
{
    (void)state;
    struct bytes trace = crowded_trace(20);
    struct recording *recording =
        recording_start((gotrace_recorder_options){.max_size = 300000}, RULES("region>1h"));
    recording_feed(recording, trace, 0, trace.size / 4);
    uint64_t early = recording->stats->memory;
    recording_feed(recording, trace, trace.size / 4, trace.size);
    assert_int_equal(recording->mends, 20);
    assert_in_range(recording->stats->memory, 1, early + 65536);
    recording_free(recording);
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(crossed_regions_are_measured_whole),
        cmocka_unit_test(a_second_end_closes_no_other_region),
        cmocka_unit_test(a_region_from_before_the_window_keeps_its_end),
        cmocka_unit_test(missing_names_and_stacks_become_empty),
        cmocka_unit_test(the_missing_stack_of_a_sample_is_supplied),
        cmocka_unit_test(any_other_flaw_is_damage),
        cmocka_unit_test(a_wrong_clock_is_no_flaw),
        cmocka_unit_test(real_flaws_are_judged),
        cmocka_unit_test(the_cap_counts_what_mending_adds),
        cmocka_unit_test(memory_stops_growing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
