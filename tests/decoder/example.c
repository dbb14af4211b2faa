/* The example, against what Go's wire reader finds in the same trace. */
#include "support/support.h"

static void the_example_samples_and_counts(void **state)
{
    (void)state;
    struct bytes trace = load_testdata("go1.26/cgo-callbacks.trace");
    struct outcome outcome = run_program((const char *[]){SAMPLE_PROGRAM, NULL}, &trace);
    assert_string_equal(outcome.out,
                        "ProcStop\nProcStart\nProcSteal\nGoStart\nGoStart\nProcStart\nGoStart\nGoStart\nGoUnb"
                        "lock\nProcStop\nGoUnblock\nGoSyscallEnd\nProcStop\nProcSteal\nGoSyscallBegin\nString"
                        "\nString\n713 records, 3 goroutines created\n");
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);

    trace.size = 10;
    outcome = run_program((const char *[]){SAMPLE_PROGRAM, NULL}, &trace);
    assert_contains(outcome.err, "ends inside");
    assert_int_equal(outcome.status, 1);
    outcome_free(&outcome);
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_example_samples_and_counts)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
