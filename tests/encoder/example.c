/* The example of a trace written by hand. */
#include "codec.h"

static void the_example_writes_a_valid_trace(void **state)
{
    (void)state;
    struct outcome outcome = RUN(EXAMPLE);
    assert_int_equal(outcome.status, 0);
    struct records records = decode_all((struct bytes){(uint8_t *)outcome.out, outcome.out_size});
    assert_names(records, "EventBatch Sync Frequency ClockSnapshot EventBatch Strings String String String "
                          "EventBatch Stacks Stack EventBatch ProcStatus GoStatus GoBlock EndOfGeneration");
    free(records.items);
    outcome_free(&outcome);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_example_writes_a_valid_trace)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
