#include "reader/reading.h"

TEST(the_example_ranks_the_longest_blocks)
{
    struct bytes trace = script_trace(
        26, TWO_RUNNING
        "GoStatus 3 none waiting; @1000000 GoBlock 'chan send' 1; m1 @2000000 GoUnblock 3 1; "
        "@3000000 GoUnblock 2 1; @4000000 GoBlock 'sleep'; m2 GoStart 2 2; @9000000 GoSwitch 1 1; "
        "GoBlock 'forever'");
    struct outcome outcome = run_program((const char *[]){EXAMPLE, NULL}, &trace);
    const char *const parts[] = {"5.000 ms: GoBlock", "g=1",       "sleep", "\n2.000 ms: GoBlock", "g=2",
                                 "chan send",         "main.work", "\n"};
    const char *rest = outcome.out;
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        assert_contains(rest, parts[i]);
        rest = strstr(rest, parts[i]) + strlen(parts[i]);
    }
    assert_string_equal(rest, "");
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);

    trace.size--;
    outcome = run_program((const char *[]){EXAMPLE, NULL}, &trace);
    assert_contains(outcome.err, "ends before");
    assert_int_equal(outcome.status, 1);
    outcome_free(&outcome);
    free(trace.data);
}

TEST(the_parallel_example_counts_what_one_reader_does)
{
    const char *const names[] = {"go1.21/tour.trace", "go1.22/generations.trace", "go1.26/generations.trace",
                                 "damaged/cut-1.23.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct path path = path_join(TESTDATA, names[i]);
        struct bytes trace = load_file(path.text);
        struct reading whole = read_trace(trace, LENIENT);
        struct outcome outcome = RUN(PARALLEL, path.text);
        assert_int_equal(strtoull(outcome.out, NULL, 10), count_of(&whole, GOTRACE_EV_GO_BLOCK));
        assert_int_equal(outcome.status, whole.status != GOTRACE_END);
        outcome_free(&outcome);
        reading_free(&whole);
        free(trace.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_ranks_the_longest_blocks),
        cmocka_unit_test(the_parallel_example_counts_what_one_reader_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
