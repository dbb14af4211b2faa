#include "reader/reading.h"

TEST(the_example_leaves_no_secret_in_the_file)
{
    struct bytes trace = script_trace(
        23,
        RUNNING "UserTaskBegin 4 0 'secret task' 1; UserLog 4 'secret key' 'secret value'; GoBlock 'sleep'");
    struct outcome outcome = run_program((const char *[]){EXAMPLE, NULL}, &trace);
    assert_int_equal(outcome.status, 0);
    for (size_t i = 0; i < outcome.out_size; i++)
        assert_int_not_equal(strncmp(outcome.out + i, "secret", 6), 0);
    struct reading reading = read_trace((struct bytes){(uint8_t *)outcome.out, outcome.out_size}, STRICT);
    assert_clean(&reading);
    assert_contains(story_of(&reading), "GoStatus 1 running; UserTaskBegin 4 0 'task'; GoBlock 'sleep'; |");
    assert_int_equal(find_event(&reading, GOTRACE_EV_USER_TASK_BEGIN, 0)->resolved->stacks[0].count, 1);
    reading_free(&reading);
    outcome_free(&outcome);

    trace.size = 10;
    outcome = run_program((const char *[]){EXAMPLE, NULL}, &trace);
    assert_contains(outcome.err, "ends inside");
    assert_int_equal(outcome.status, 1);
    outcome_free(&outcome);
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_example_leaves_no_secret_in_the_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
