#include "reader/reading.h"

TEST(the_example_names_the_longest_wait_and_who_ended_it)
{
    struct bytes trace =
        script_trace(26, TWO_RUNNING "@1000000 GoBlock 'sync' 1; m1 @6000000 GoUnblock 2 1 1; "
                                     "GoBlock 'sleep'; @90000000 GoUnblock 1 1");
    struct outcome outcome = run_program((const char *[]){EXAMPLE, NULL}, &trace);
    assert_string_equal(outcome.out, "goroutine 2 waited 5.000 ms for goroutine 1\n"
                                     "waiting at\n\tmain.work:12\nwoken at\n\tmain.work:12\n");
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);

    trace.size--;
    outcome = run_program((const char *[]){EXAMPLE, NULL}, &trace);
    assert_contains(outcome.err, "ends before");
    assert_int_equal(outcome.status, 1);
    outcome_free(&outcome);
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_example_names_the_longest_wait_and_who_ended_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
