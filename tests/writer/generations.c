/* Cuts in a stream: between generations, before a trace, and between traces. */
#include "writer/writing.h"

#define IN_EVERY_RANGE                                                                                       \
    RUNNING                                                                                                  \
    "GoStatus 2 none waiting; GCBegin; GCSweepBegin; GCMarkAssistBegin; STWBegin 'why'; "                    \
    "UserTaskBegin 5 0 't'; UserRegionBegin 5 'r'; m2 ProcStatus 1 running; GoStatus 3 none running; "       \
    "GoSyscallBegin; m1 "
#define OUT_OF_EVERY_RANGE                                                                                   \
    "UserRegionEnd 5 'r'; UserTaskEnd 5; STWEnd; GCMarkAssistEnd; GCSweepEnd; GCEnd; GoUnblock 2; m2 "       \
    "GoSyscallEnd"

static void assert_restated(const char *story)
{
    const char *const statuses[] = {"ProcStatus 0 running", "GoStatus 1 running",   "GoStatus 2 waiting",
                                    "ProcStatus 1 syscall", "GoStatus 3 2 syscall", "GCActive",
                                    "GCSweepActive 0",      "GCMarkAssistActive 1"};
    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        assert_contains(story, statuses[i]);
        assert_null(strstr(strstr(story, statuses[i]) + 1, statuses[i]));
    }
}

TEST(a_generation_restates_all_that_runs_on)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing, IN_EVERY_RANGE "|; " OUT_OF_EVERY_RANGE);
    assert_restated(strchr(writing_finish(writing), '|'));
    assert_int_equal(count_of(&writing->reading, GOTRACE_EV_STW_BEGIN), 1);

    /* Go's reader looks the pause's reason up again where it ends. */
    struct records records = decode_all(writing->trace);
    uint64_t reason = number_of(find_event(&writing->reading, GOTRACE_EV_STW_BEGIN, 0), GOTRACE_FIELD_REASON);
    size_t definitions = 0;
    for (const gotrace_event *record = records.items; record < records.items + records.count; record++)
        if (record->type == GOTRACE_EV_STRING && number_of(record, GOTRACE_FIELD_ID) == reason) {
            assert_text(record, GOTRACE_FIELD_DATA, "why");
            definitions++;
        }
    assert_int_equal(definitions, 2);
    free(records.items);
    writing_free(writing);
}

TEST(a_trace_can_start_in_the_middle)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    skip_script(writing, IN_EVERY_RANGE "|; GoCreate 8; ClockSnapshot 7000 50 999999000");
    emit_script(writing, "@5000 " OUT_OF_EVERY_RANGE);
    assert_int_equal(script_play(writing->writer, gotrace_writer_skip, "@9000 HeapAlloc"), GOTRACE_E_MISUSE);
    const char *story = writing_finish(writing);
    assert_restated(story);
    assert_contains(story, "STWBegin 'why'");
    assert_contains(story, "GoStatus 8 runnable");
    assert_int_equal(count_of(&writing->reading, GOTRACE_EV_GO_CREATE), 0);
    assert_in_range(find_event(&writing->reading, GOTRACE_EV_USER_REGION_END, 0)->time, 5000, 5001);

    /* The skipped snapshot was at 150. */
    const gotrace_event *clocks = find_event(&writing->reading, GOTRACE_EV_CLOCK_SNAPSHOT, 0);
    assert_int_equal(number_of(clocks, GOTRACE_FIELD_MONO), 7000 + clocks->time - 150);
    assert_int_equal(number_of(clocks, GOTRACE_FIELD_SEC), 51);
    assert_int_equal(number_of(clocks, GOTRACE_FIELD_NSEC), clocks->time - 150 - 1000);
    writing_free(writing);
}

TEST(the_next_trace_opens_alone)
{
    for (int abandons = 0; abandons < 2; abandons++) {
        struct writing *writing = writing_start((gotrace_writer_options){0});
        emit_script(writing, IN_EVERY_RANGE "|; HeapAlloc 1");
        if (!abandons)
            writing_finish(writing);
        writing_continue(writing);
        assert_restated(writing_finish(writing)); /* With no event, it holds the state alone. */
        writing_continue(writing);
        emit_script(writing, "@5000 " OUT_OF_EVERY_RANGE);
        assert_restated(writing_finish(writing));
        assert_int_equal(count_of(&writing->reading, GOTRACE_EV_STW_END), 1);
        writing_free(writing);
    }
}

TEST(the_streams_own_statuses_are_not_doubled)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing, IN_EVERY_RANGE
                "|; " RUNNING "GCActive; GCSweepActive 0; GCMarkAssistActive 1; "
                "GoStatusStack 2 none waiting 1; ProcStatus 1 abandoned; GoStatus 3 2 syscall");
    const char *second = strchr(writing_finish(writing), '|');
    assert_contains(second, "GoStatusStack 2 waiting");
    assert_null(strstr(second, "GoStatus 2"));
    assert_int_equal(count_of(&writing->reading, GOTRACE_EV_PROC_STATUS), 2 + 2);
    assert_int_equal(count_of(&writing->reading, GOTRACE_EV_GO_STATUS), 3 + 2);
    assert_int_equal(count_of(&writing->reading, GOTRACE_EV_GC_ACTIVE), 1);
    writing_free(writing);
}

TEST(a_cycle_is_restated_once_a_goroutine_runs)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing, RUNNING "GCBegin; GoStop; |; HeapAlloc 1; |; GoStart 1; GCEnd; GCBegin");
    assert_contains(writing_finish(writing), "GoStart 1; GCActive; GCEnd; GCBegin");
    writing_free(writing);
}

static void fill(struct writing *writing, uint64_t from, uint64_t to, uint16_t flags)
{
    for (uint64_t time = from; time < to; time++) {
        GOTRACE_BUILD(&writing->builder, 0, GOTRACE_EV_HEAP_ALLOC, GOTRACE_CONTEXT(THREAD, 1),
                      GOTRACE_CONTEXT(TIME, time));
        writing->builder.event.flags |= flags;
        write_built(writing, GOTRACE_OK);
    }
}

static size_t generations_of(const struct writing *writing)
{
    return count_of(&writing->reading, GOTRACE_EV_END_OF_GENERATION);
}

TEST(generations_end_at_their_size)
{
    struct writing *writing = writing_start((gotrace_writer_options){.generation_size = 3000});
    emit_script(writing, RUNNING);
    fill(writing, 100, 10100, 0); /* Three bytes each. */
    writing_finish(writing);
    assert_in_range(generations_of(writing), 10, 12);
    assert_int_equal(find_event(&writing->reading, GOTRACE_EV_HEAP_ALLOC, 9999)->time, 10099);
    /* Go's tools want all three clocks above zero, and rising. */
    uint64_t before = 0;
    for (size_t i = 0; i < generations_of(writing); i++) {
        const gotrace_event *clocks = find_event(&writing->reading, GOTRACE_EV_CLOCK_SNAPSHOT, i);
        assert_true(clocks->time > before);
        assert_int_equal(number_of(clocks, GOTRACE_FIELD_MONO), clocks->time);
        assert_int_equal(number_of(clocks, GOTRACE_FIELD_NSEC), clocks->time);
        before = clocks->time;
    }
    writing_free(writing);
}

TEST(the_first_generation_lasts_through_the_opening)
{
    struct writing *writing = writing_start((gotrace_writer_options){.generation_size = 1000});
    emit_script(writing, RUNNING);
    fill(writing, 100, 3000, GOTRACE_OPENING);
    GOTRACE_BUILD(&writing->builder, 0, GOTRACE_EV_GO_STATUS, GOTRACE_NUMBER(TARGET, 9),
                  GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_WAITING), GOTRACE_CONTEXT(TIME, 3000));
    writing->builder.event.flags |= GOTRACE_OPENING;
    write_built(writing, GOTRACE_OK);
    emit_script(writing, "@4000 GoUnblock 9");
    assert_int_equal(script_play(writing->writer, gotrace_writer_emit, "@5000 GoStatus 10 none waiting"),
                     GOTRACE_E_MISUSE);
    assert_contains(writing_finish(writing), "GoStatus 9 waiting; |");
    assert_int_equal(generations_of(writing), 2);
    writing_free(writing);
}

TEST(a_generation_runs_on_through_a_pause_but_not_for_ever)
{
    const uint64_t lengths[] = {3000, 100000};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct writing *writing = writing_start((gotrace_writer_options){.generation_size = 1000});
        emit_script(writing, RUNNING "STWBegin 'long'");
        fill(writing, 100, lengths[i], 0);
        emit_script(writing, "@200000 STWEnd; HeapGoal");
        writing_finish(writing);
        bool whole = find_event(&writing->reading, GOTRACE_EV_STW_END, 0) <
                     find_event(&writing->reading, GOTRACE_EV_END_OF_GENERATION, 0);
        assert_true(whole == (i == 0) && generations_of(writing) > 1);
        writing_free(writing);
    }
}

TEST(restating_never_outweighs_the_events)
{
    enum { GOROUTINES = 20000 };
    struct writing *writing = writing_start((gotrace_writer_options){.generation_size = 100});
    emit_script(writing, RUNNING);
    for (uint64_t i = 0; i < GOROUTINES; i++)
        WRITE(writing, 100 + i, GOTRACE_EV_GO_CREATE, GOTRACE_NUMBER(TARGET, UINT64_MAX - 1 - i));
    writing_finish(writing);
    assert_in_range(count_of(&writing->reading, GOTRACE_EV_GO_STATUS), GOROUTINES / 2, 5 * GOROUTINES);
    writing_free(writing);
}

TEST(an_end_of_generation_makes_no_empty_one)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing, "|; " RUNNING "|; |; HeapAlloc; |");
    writing_finish(writing);
    assert_int_equal(generations_of(writing), 2);
    writing_free(writing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_generation_restates_all_that_runs_on),
        cmocka_unit_test(a_trace_can_start_in_the_middle),
        cmocka_unit_test(the_next_trace_opens_alone),
        cmocka_unit_test(the_streams_own_statuses_are_not_doubled),
        cmocka_unit_test(a_cycle_is_restated_once_a_goroutine_runs),
        cmocka_unit_test(generations_end_at_their_size),
        cmocka_unit_test(the_first_generation_lasts_through_the_opening),
        cmocka_unit_test(a_generation_runs_on_through_a_pause_but_not_for_ever),
        cmocka_unit_test(restating_never_outweighs_the_events),
        cmocka_unit_test(an_end_of_generation_makes_no_empty_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
