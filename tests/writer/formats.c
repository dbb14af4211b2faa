/* What each target format makes of the events that it lacks. */
#include "writer/writing.h"

static const struct target {
    unsigned release, version;
    size_t snapshots, ends;
} targets[] = {{22, 22, 0, 0}, {23, 23, 0, 0}, {24, 23, 0, 0}, {25, 25, 2, 0}, {26, 26, 2, 2}, {0, 26, 2, 2}};

TEST(each_format_has_its_own_framing)
{
    for (const struct target *target = targets; target < targets + COUNT_OF(targets); target++) {
        struct writing *writing = writing_start((gotrace_writer_options){.version = target->release});
        unsigned version = 0;
        emit_script(writing, RUNNING "GoLabel 'a'; |; GoLabel 'b'");
        assert_string_equal(writing_finish(writing),
                            "m1 ProcStatus 0 running; GoStatus 1 running; GoLabel 'a'; |; "
                            "ProcStatus 0 running; GoStatus 1 running; GoLabel 'b'; |; ");
        gotrace_reader_version(writing->reading.reader, &version);
        assert_int_equal(version, target->version);
        assert_int_equal(count_records(writing, GOTRACE_EV_CLOCK_SNAPSHOT), target->snapshots);
        assert_int_equal(count_records(writing, GOTRACE_EV_END_OF_GENERATION), target->ends);
        writing_free(writing);
    }
}

TEST(format_22_spells_out_what_it_lacks)
{
    static const struct {
        const char *script, *kept, *spelled;
        gotrace_warning_kind warning;
    } cases[] = {
        {RUNNING "GoStatus 2 none waiting; GoSwitch 2; GoStop; GoStart 2", "GoSwitch 2; GoStop",
         "GoUnblock 2; GoBlock; GoStart 2; GoStop; GoStart 2", GOTRACE_WARNING_REWRITTEN},
        {RUNNING "GoStatus 2 none waiting; GoSwitchDestroy 2", "GoSwitchDestroy 2",
         "GoUnblock 2; GoDestroy; GoStart 2", GOTRACE_WARNING_REWRITTEN},
        {RUNNING "GoCreateBlocked 2; GoUnblock 2; GoStop; GoStart 1", "GoCreateBlocked 2",
         "GoCreate 2; GoStop; GoStart 2; GoBlock; GoStart 1; GoUnblock 2", GOTRACE_WARNING_REWRITTEN},
        {"ProcStatus 0 running; GoCreateBlocked 2", "GoCreateBlocked 2", "GoCreate 2; GoStart 2; GoBlock; |",
         GOTRACE_WARNING_REWRITTEN},
        {"GoStatusStack 2 none waiting 1", "GoStatusStack 2 waiting", "GoStatus 2 waiting",
         GOTRACE_WARNING_REWRITTEN},
        {RUNNING "SpanFree 4", "SpanFree 4", "GoStatus 1 running; |", GOTRACE_WARNING_DROPPED},
        {RUNNING "ExperimentalBatch 1 0 0 0 'data'", "ExperimentalBatch 1 1 1 'data'",
         "GoStatus 1 running; |", GOTRACE_WARNING_DROPPED},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        bool lacks = i % 2;
        struct writing *writing = writing_start((gotrace_writer_options){.version = lacks ? 22 : 23});
        emit_script(writing, cases[i / 2].script);
        const char *story = writing_finish(writing);
        assert_contains(story, lacks ? cases[i / 2].spelled : cases[i / 2].kept);
        if (lacks)
            assert_contains(writer_warning(writing, cases[i / 2].warning), "format 1.22 has no");
        else
            assert_null(gotrace_writer_warning(writing->writer, 0));
        writing_free(writing);
    }
}

TEST(experiment_0_would_read_as_events)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing, RUNNING "ExperimentalBatch 0 0 0 0 'data'");
    writing_finish(writing);
    assert_int_equal(count_records(writing, GOTRACE_EV_EXPERIMENTAL_BATCH), 0);
    assert_contains(writer_warning(writing, GOTRACE_WARNING_DROPPED), "experiment 0");
    writing_free(writing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_has_its_own_framing),
        cmocka_unit_test(format_22_spells_out_what_it_lacks),
        cmocka_unit_test(experiment_0_would_read_as_events),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
