/* Generations that are read apart and joined, against reading them in one. */
#include "reader/reading.h"
#include "synth/synth.h"

#include <stdio.h>

/* Returns false at the end, or at a failure. */
static bool read_generation(gotrace_reader *reader)
{
    gotrace_event event;
    gotrace_status status;
    do
        status = gotrace_reader_next(reader, &event);
    while (status == GOTRACE_OK && event.type != GOTRACE_EV_END_OF_GENERATION);
    return status == GOTRACE_OK;
}

static gotrace_reader *reader_of(struct bytes trace, gotrace_mode mode)
{
    gotrace_reader *reader = reading_start((gotrace_reader_options){.mode = mode}).reader;
    gotrace_reader_from_memory(reader, trace.data, trace.size);
    return reader;
}

static void assert_same_outcome(const gotrace_reader *a, const gotrace_reader *b)
{
    assert_string_equal(gotrace_reader_error(a)->message, gotrace_reader_error(b)->message);
    assert_int_equal(gotrace_reader_delivered(a), gotrace_reader_delivered(b));
    assert_int_equal(gotrace_reader_time(a), gotrace_reader_time(b));
    for (unsigned type = 0; type <= GOTRACE_EV_END_OF_GENERATION; type++)
        assert_int_equal(gotrace_reader_count(a, (gotrace_type)type),
                         gotrace_reader_count(b, (gotrace_type)type));
    for (size_t i = 0; gotrace_reader_warning(a, i) || gotrace_reader_warning(b, i); i++) {
        const gotrace_warning *x = gotrace_reader_warning(a, i);
        const gotrace_warning *y = gotrace_reader_warning(b, i);
        assert_true(x && y && x->count == y->count && x->offset == y->offset);
        assert_string_equal(x->message, y->message);
    }
}

struct joins {
    size_t made, refused;
};

/* Reads every `length` generations as a part, and must end as one reader does. Frees the trace. */
static struct joins read_in_parts(struct bytes trace, gotrace_mode mode, size_t length)
{
    struct joins joins = {0, 0};
    gotrace_reader *one = reader_of(trace, mode);
    gotrace_reader *whole = reader_of(trace, mode);
    bool goes_on = read_generation(whole);
    for (size_t first = 1; goes_on; first += length) {
        gotrace_reader *part = reader_of(trace, mode);
        bool is_listed = start_part(part, first);
        for (size_t i = 0; is_listed && i < length; i++)
            goes_on = read_generation(part);
        bool is_joined = is_listed && gotrace_reader_join(whole, part);
        joins = (struct joins){joins.made + is_joined, joins.refused + (is_listed && !is_joined)};
        gotrace_reader_destroy(is_joined ? whole : part);
        whole = is_joined ? part : whole;
        for (size_t i = 0; !is_joined && i < length; i++)
            goes_on = read_generation(whole);
    }
    while (read_generation(one))
        continue;
    assert_same_outcome(one, whole);
    gotrace_reader_destroy(one);
    gotrace_reader_destroy(whole);
    free(trace.data);
    return joins;
}

TEST(the_generations_of_real_traces_join)
{
    struct paths paths = list_testdata("go1.*/generations.trace");
    for (size_t i = 0; i < 4 * paths.count; i++) {
        struct joins joins =
            read_in_parts(load_file(paths.items[i / 4].text), i & 2 ? SALVAGE : STRICT, 1 + i % 2);
        assert_true(joins.made > 0 && joins.refused == 0);
    }
    free(paths.items);
}

TEST(generated_and_mutated_traces_end_as_in_one_reading)
{
    struct joins all = {0, 0};
    for (unsigned seed = 0; seed < 900; seed++) {
        struct bytes trace = generated(22 + seed % 5, seed / 5, 300);
        if (seed % 5)
            trace.size = gotrace_mutate(trace.data, trace.size, trace.size, seed);
        struct joins joins = read_in_parts(trace,
                                           seed >= 600 ? SALVAGE
                                           : seed % 2  ? STRICT
                                                       : LENIENT,
                                           1 + seed % 3 / 2);
        all = (struct joins){all.made + joins.made, all.refused + joins.refused};
    }
    assert_true(all.made > 200 && all.refused > 40);
}

#define AGAIN "|; " RUNNING
#define IN_SYSCALL RUNNING "GoSyscallBegin 1; |; "

TEST(what_crosses_a_boundary_is_checked)
{
    static const struct {
        const char *script;
        size_t joins;
    } cases[] = {
        {RUNNING AGAIN, 1},
        /* Statuses. */
        {RUNNING "GoStatus 2 none waiting; " AGAIN "GoStatus 2 none runnable", 0},
        {RUNNING AGAIN "GoStatus 2 none waiting", 0},
        {RUNNING "GoStatus 2 none waiting; " AGAIN "GoCreate 2", 0},
        {RUNNING "|; m2 ProcStatus 0 running; GoStatus 1 none running", 0},
        {RUNNING "|; ProcStatus 1 idle; ProcStart 1 1; ProcStop; " RUNNING, 0},
        /* A proc that is stolen before its thread says anything. */
        {IN_SYSCALL
         "m2 ProcStatus 0 abandoned; ProcSteal 0 1 1; m1 GoStatus 1 1 syscall; GoSyscallEndBlocked",
         1},
        {IN_SYSCALL "m2 ProcStatus 0 abandoned; ProcSteal 0 1 3; m1 GoStatus 1 1 syscall", 0},
        {IN_SYSCALL "GoStatus 1 1 syscall; GoSyscallEndBlocked; m2 ProcStatus 0 abandoned; ProcSteal 0 1 1",
         0},
        /* The collector. */
        {RUNNING "GCBegin 5; " AGAIN "GCActive 6; " AGAIN "GCActive 7; GCEnd 8", 2},
        {RUNNING "GCBegin 5; GCEnd 6; " AGAIN AGAIN "GCBegin 8", 1},
        {RUNNING "GCBegin 5; GCEnd 6; " AGAIN "GCActive 7", 0},
        {RUNNING "GCMarkAssistBegin; " AGAIN "GCMarkAssistActive 1; GCMarkAssistEnd", 1},
        {RUNNING "GCMarkAssistBegin; " AGAIN "GCMarkAssistBegin; GCMarkAssistEnd; GCMarkAssistActive 1", 0},
        {RUNNING AGAIN "GCSweepActive 0", 0},
        {RUNNING "STWBegin 'a'; " AGAIN "STWBegin 'a'", 0},
        /* Tasks and regions, also across a part that does not touch them. */
        {RUNNING "UserTaskBegin 1; " AGAIN "UserTaskBegin 2; " AGAIN "UserTaskBegin 1", 1},
        {RUNNING "UserTaskBegin 1; " AGAIN "UserTaskEnd 1; " AGAIN "UserTaskBegin 1", 2},
        {RUNNING "UserRegionBegin 1 'a'; UserRegionBegin 2 'a'; UserRegionBegin 3 'a'; " AGAIN
                 "UserRegionEnd 3 'a'; " AGAIN
                 "UserRegionEnd 2 'a'; UserRegionEnd 1 'a'; UserRegionEnd 0 'b'",
         2},
        {RUNNING "UserRegionBegin 0 'a'; " AGAIN "UserRegionBegin 0 'b'; " AGAIN
                 "UserRegionEnd 0 'b'; UserRegionEnd 0 'c'",
         1},
        {RUNNING "UserRegionBegin 0 'a'; " AGAIN "UserRegionBegin 0 'b'; UserRegionEnd 0 'a'", 0},
        /* Warnings of both parts. */
        {RUNNING "HeapAlloc; GoLabel 9; " AGAIN "GoLabel 9; UserRegionBegin 0 'a'; UserRegionEnd 0 'b'", 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (read_in_parts(script_trace(26, cases[i].script), LENIENT, 1).made != cases[i].joins)
            fail_msg("not %zu joins: %s", cases[i].joins, cases[i].script);
}

TEST(only_neighbours_between_generations_join)
{
    struct bytes trace = script_trace(26, RUNNING AGAIN AGAIN);
    for (size_t first = 1; first <= 2; first++)
        for (unsigned mode = LENIENT; mode <= SALVAGE; mode++) {
            gotrace_reader *before = reader_of(trace, (gotrace_mode)mode);
            gotrace_reader *after = reader_of(trace, (gotrace_mode)mode);
            assert_true(start_part(after, first));
            assert_true(read_generation(after));
            assert_false(gotrace_reader_join(before, after));
            assert_true(read_generation(before));
            assert_int_equal(gotrace_reader_join(before, after), first == 1);
            gotrace_reader_destroy(before);
            gotrace_reader_destroy(after);
        }
    free(trace.data);
}

/* Each join would copy them all. */
TEST(parts_stop_joining_behind_very_many_open_tasks)
{
    for (uint64_t tasks = 1000; tasks <= 20000; tasks += 19000) {
        char *script;
        size_t size;
        FILE *text = open_memstream(&script, &size);
        assert_true(fputs(RUNNING, text) >= 0);
        for (uint64_t task = 1; task <= tasks; task++)
            assert_true(fprintf(text, "UserTaskBegin %u; ", (unsigned)task) > 0);
        assert_true(fputs(AGAIN, text) >= 0 && fclose(text) == 0);
        assert_int_equal(read_in_parts(script_trace(26, script), STRICT, 1).made, tasks == 1000);
        free(script);
    }
}

TEST(a_reader_that_has_failed_can_start_a_later_part)
{
    struct bytes trace = script_trace(26, RUNNING "GoSyscallEnd; " AGAIN AGAIN);
    gotrace_reader *reader = reader_of(trace, STRICT);
    assert_false(read_generation(reader));
    assert_true(start_part(reader, 2));
    assert_true(read_generation(reader));
    gotrace_reader_destroy(reader);
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_generations_of_real_traces_join),
        cmocka_unit_test(generated_and_mutated_traces_end_as_in_one_reading),
        cmocka_unit_test(what_crosses_a_boundary_is_checked),
        cmocka_unit_test(only_neighbours_between_generations_join),
        cmocka_unit_test(parts_stop_joining_behind_very_many_open_tasks),
        cmocka_unit_test(a_reader_that_has_failed_can_start_a_later_part),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
