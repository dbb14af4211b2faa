/* Ticks to nanoseconds, frequencies that are lost, and clocks that disagree. */
#include "reader/reading.h"

#include <inttypes.h>
#include <stdio.h>

TEST(times_hold_for_years)
{
    const uint64_t second = 1000000000;
    const uint64_t frequencies[] = {1, 3, 15625000, 40624817, second, 2999999999};
    const uint64_t durations[] = {0, 1, 3 * 86400, 3650 * UINT64_C(86400)};
    for (size_t i = 0; i < COUNT_OF(frequencies) * COUNT_OF(durations); i++) {
        uint64_t frequency = frequencies[i / COUNT_OF(durations)];
        uint64_t seconds = durations[i % COUNT_OF(durations)] + 100;
        uint64_t rest = frequency * 2 / 3;
        char script[200];
        snprintf(script, sizeof script,
                 "%sFrequency %" PRIu64 "; @%" PRIu64 " HeapAlloc; @%" PRIu64 " HeapGoal",
                 i % 2 ? RUNNING_V1 : RUNNING, frequency, seconds * frequency, seconds * frequency + rest);
        struct reading reading = read_script(i % 2 ? 21 : 23, script, STRICT);
        assert_clean(&reading);
        const gotrace_event *event = find_event(&reading, GOTRACE_EV_HEAP_ALLOC, 0);
        assert_int_equal(event->ticks, seconds * frequency);
        assert_int_equal(event->time, seconds * second);
        uint64_t exact = seconds * second + rest * second / frequency;
        assert_in_range(event[1].time, exact, exact + 1);
        reading_free(&reading);
    }
}

TEST(times_stop_short_of_wrapping)
{
    struct reading reading =
        read_script(23, RUNNING "Frequency 1; @0xffffffffffff0000 HeapAlloc; HeapGoal", LENIENT);
    assert_in_range(find_event(&reading, GOTRACE_EV_HEAP_GOAL, 0)->time, INT64_MAX - 1000000000, INT64_MAX);
    assert_writable(&reading);
    reading_free(&reading);
}

TEST(each_generation_has_its_own_frequency)
{
    struct reading reading =
        read_script(23, RUNNING "Frequency 1000; @100 HeapAlloc; |; Frequency 500; @200 HeapAlloc", STRICT);
    assert_int_equal(find_event(&reading, GOTRACE_EV_HEAP_ALLOC, 0)->time, 100000000);
    assert_int_equal(find_event(&reading, GOTRACE_EV_HEAP_ALLOC, 1)->time, 400000000);
    reading_free(&reading);
}

TEST(a_lost_frequency_is_given_borrowed_or_assumed)
{
    const struct {
        const char *script;
        uint64_t given;
        const char *origin;
        uint64_t time;
    } cases[] = {
        {RUNNING "Frequency 0; @100 HeapAlloc", 1000, "1000 ticks a second, as given", 100000000},
        {RUNNING "Frequency 0; @100 HeapAlloc", 0, "15625000 ticks a second, which is assumed", 6400},
        {RUNNING "Frequency 1000; |; @100 HeapAlloc", 0, "as in the generation before", 100000000},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes trace = script_trace(23, cases[i].script);
        struct reading refused = read_trace(trace, LENIENT);
        assert_true(refused.status < 0 && count_of(&refused, GOTRACE_EV_HEAP_ALLOC) == 0);
        struct reading reading = reading_start((gotrace_reader_options){
            .mode = cases[i].given ? LENIENT : SALVAGE, .frequency = cases[i].given});
        gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
        reading_take(&reading, 0);
        assert_contains(warning_text(&reading, GOTRACE_WARNING_FREQUENCY), cases[i].origin);
        assert_int_equal(find_event(&reading, GOTRACE_EV_HEAP_ALLOC, 0)->time, cases[i].time);
        reading_free(&reading);
        reading_free(&refused);
        free(trace.data);
    }
}

TEST(skewed_times_are_lifted_by_the_least_and_the_worst_is_told)
{
    const struct {
        unsigned version;
        const char *script;
    } cases[] = {
        {26,
         TWO_RUNNING "GoStatus 3 none waiting; @1000 GoUnblock 1 1; @40000 GoUnblock 4 1; @200000 HeapAlloc; "
                     "m1 @21000 GoBlock; @30000 GoUnblock 3 1; GoStart 3 2; @90000 GoCreateBlocked 4"},
        {21, TWO_RUNNING_V1 "@40000 GoUnblock 1 2; @200000 HeapAlloc; p0 @90000 GoSleep"},
        {5,
         "p0 GoCreate 1; ProcStart 1; GoStart 1; p1 ProcStart 2; p0 @90000 GoSleep; p1 @40000 GoUnblock 1; "
         "@200000 HeapAlloc"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct reading reading = read_script(cases[i].version, cases[i].script, LENIENT);
        const gotrace_event *late = find_event(&reading, GOTRACE_EV_HEAP_ALLOC, 0);
        assert_int_equal(late[-1].type, GOTRACE_EV_GO_UNBLOCK);
        assert_true(late[-1].ticks == 40000 && late[-1].time == 90000 && late->time == 200000);
        assert_contains(warning_text(&reading, GOTRACE_WARNING_CLOCK_SKEW), "50.000 us");
        reading_free(&reading);
    }
}

TEST(unwanted_events_of_v1_move_the_time_on)
{
    const struct {
        unsigned version;
        const char *script;
        uint64_t time; /* of its HeapAlloc */
    } cases[] = {
        {5,
         "p0 GoCreate 1; ProcStart 1; GoStart 1; p1 ProcStart 2; p0 @900 GoSleep; p1 @400 GoUnblock 1; "
         "@500 HeapAlloc; @2000 GoStart 1",
         900},
        {21, RUNNING_V1 "@900 GoSysCall; @900 HeapAlloc; @2000 GoSleep", 901},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes trace = script_trace(cases[i].version, cases[i].script);
        struct reading reading = reading_start((gotrace_reader_options){.mode = LENIENT});
        gotrace_reader_want(reading.reader, &(gotrace_type){GOTRACE_EV_HEAP_ALLOC}, 1);
        gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
        reading_take(&reading, 0);
        assert_int_equal(find_event(&reading, GOTRACE_EV_HEAP_ALLOC, 0)->time, cases[i].time);
        assert_int_equal(gotrace_reader_time(reading.reader), 2000);
        reading_free(&reading);
        free(trace.data);
    }
}

TEST(the_wall_clock_moves_with_its_snapshot)
{
    /* The second snapshot is stamped at 500, and has to follow an event at 3 s. */
    struct reading reading =
        read_script(26, RUNNING "@3000000000 HeapAlloc; @500 |; @3000000001 HeapAlloc", STRICT);
    for (size_t i = 0; i < 2; i++) {
        const gotrace_event *snapshot = find_event(&reading, GOTRACE_EV_CLOCK_SNAPSHOT, i);
        assert_int_equal(snapshot->time, i * UINT64_C(3000000000));
        assert_int_equal(number_of(snapshot, GOTRACE_FIELD_MONO), snapshot->time + 1);
        assert_int_equal(number_of(snapshot, GOTRACE_FIELD_SEC), SCRIPT_WALL_SECONDS + 3 * i);
        assert_int_equal(number_of(snapshot, GOTRACE_FIELD_NSEC), 0);
    }
    reading_free(&reading);
}

TEST(only_the_strict_insist_on_a_snapshot)
{
    struct reading strict = read_script(26, RUNNING "m- Frequency 1000", STRICT);
    struct reading lenient = read_script(26, RUNNING "m- Frequency 1000", LENIENT);
    assert_contains(error_of(&strict), "no ClockSnapshot");
    assert_contains(warning_text(&lenient, GOTRACE_WARNING_SKIPPED), "no wall clock");
    assert_int_equal(count_of(&lenient, GOTRACE_EV_GO_STATUS), 1);
    reading_free(&strict);
    reading_free(&lenient);
}

static struct reading read_report(const char *name, gotrace_mode mode)
{
    struct bytes trace = load_testdata(name);
    struct reading reading = read_trace(trace, mode);
    free(trace.data);
    return reading;
}

TEST(a_stray_frequency_is_set_aside)
{
    /* The first is the second less one block. */
    struct reading wounded = read_report("reports/junk-frequency-1.19.trace", SALVAGE);
    struct reading whole = read_report("go1.19/busy.trace", STRICT);
    assert_in_range(duration_of(&wounded), duration_of(&whole) * 9 / 10, duration_of(&whole) * 11 / 10);
    assert_contains(warning_text(&wounded, GOTRACE_WARNING_WRONG_CLOCK), "frequency of 266 ");
    reading_free(&wounded);
    reading_free(&whole);
}

TEST(the_clock_of_windows_is_told_and_corrected)
{
    struct reading told = read_report("reports/windows-clock-1.22.trace", LENIENT);
    struct reading corrected = read_report("reports/windows-clock-1.22.trace", SALVAGE);
    assert_contains(warning_text(&told, GOTRACE_WARNING_WRONG_CLOCK), "256 times too high");
    assert_int_equal(duration_of(&told) / 100000, 137);
    assert_int_equal((duration_of(&corrected) + 500000) / 1000000, 3514);
    /* The writer counts in nanoseconds, which is as fast as a processor's counter. */
    for (const struct reading *each = &told; each; each = each == &told ? &corrected : NULL) {
        struct bytes trace = rewrite(each, (gotrace_writer_options){.version = 22});
        struct reading again = read_trace(trace, SALVAGE);
        assert_clean(&again);
        reading_free(&again);
        free(trace.data);
    }
    reading_free(&told);
    reading_free(&corrected);
}

TEST(a_fast_clock_of_another_writer_is_believed)
{
    struct reading reading = read_script(22, RUNNING "Frequency 3000000000; @3000000000 HeapAlloc", SALVAGE);
    assert_clean(&reading);
    assert_int_equal(find_event(&reading, GOTRACE_EV_HEAP_ALLOC, 0)->time, 1000000000);
    reading_free(&reading);
}

/* Go's reader takes a batch's time and each `dt` through a double. */
TEST(late_times_are_written_so_that_a_double_holds_them)
{
    const char *const names[] = {"reports/late-clock-1.9.trace", "reports/late-clock-1.26.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct reading reading = read_report(names[i], SALVAGE);
        assert_true(reading.events[reading.count - 1].time > UINT64_C(1) << 53);
        struct bytes trace = rewrite(&reading, (gotrace_writer_options){0});
        struct records records = decode_all(trace);
        for (const gotrace_event *record = records.items; record < records.items + records.count; record++) {
            uint64_t ticks = 0;
            gotrace_event_number(
                record, record->type == GOTRACE_EV_EVENT_BATCH ? GOTRACE_FIELD_TICKS : GOTRACE_FIELD_DT,
                &ticks);
            assert_int_equal((uint64_t)(double)ticks, ticks);
        }
        free(records.items);
        free(trace.data);
        reading_free(&reading);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(times_hold_for_years),
        cmocka_unit_test(times_stop_short_of_wrapping),
        cmocka_unit_test(each_generation_has_its_own_frequency),
        cmocka_unit_test(a_lost_frequency_is_given_borrowed_or_assumed),
        cmocka_unit_test(skewed_times_are_lifted_by_the_least_and_the_worst_is_told),
        cmocka_unit_test(unwanted_events_of_v1_move_the_time_on),
        cmocka_unit_test(the_wall_clock_moves_with_its_snapshot),
        cmocka_unit_test(only_the_strict_insist_on_a_snapshot),
        cmocka_unit_test(a_stray_frequency_is_set_aside),
        cmocka_unit_test(the_clock_of_windows_is_told_and_corrected),
        cmocka_unit_test(a_fast_clock_of_another_writer_is_believed),
        cmocka_unit_test(late_times_are_written_so_that_a_double_holds_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
