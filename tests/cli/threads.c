/* The commands that use a second thread give what one thread does. */
#include "shell.h"

/* A pipe cannot be split, so it shows what one decoder finds. */
static void expect_stats_as_from_a_pipe(const char *file, int status)
{
    shell(status, "gotrace stats --json - < %s > split 2> split.err", file);
    shell(status, "cat %s | gotrace stats --json - > whole 2> whole.err", file);
    shell(0, "test -s whole && cmp split whole && cmp split.err whole.err");
}

static void stats_of_two_halves_are_those_of_the_whole(void **state)
{
    (void)state;
    static const char *const releases[] = {"1.21", "1.23", "1.26"};
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        shell(0, "gotrace gen --seed 1 --events 120000 --to %s -o big && test $(wc -c < big) -gt 1100000",
              releases[i]);
        expect_stats_as_from_a_pipe("big", 0);
    }
    shell(0, "head -c $(($(wc -c < big) - 1)) big > unended && cat big big big > thrice");
    expect_stats_as_from_a_pipe("unended", 3);
    expect_stats_as_from_a_pipe("thrice", 3);
    shell(0, "{ head -c 300000 big; head -c 70000 /dev/zero; tail -c +370001 big; } > holed");
    expect_stats_as_from_a_pipe("holed", 3);
}

/* `cut` writes on the thread that reads. */
static void convert_writes_what_one_thread_does(void **state)
{
    (void)state;
    shell(0, "gotrace gen --seed 2 --events 50000 -o big");
    shell(0, "gotrace convert big -o relayed && gotrace cut big --from 0 -o direct && cmp relayed direct");
}

static void a_text_larger_than_a_block_gets_through(void **state)
{
    (void)state;
    shell(0,
          "{ printf '%%s\\n' 'Trace Go1.21' 'Batch p=0 time=1' 'GoCreate dt=1 new_g=1 new_stack=0 stack=0' "
          "'ProcStart dt=1 m=0' 'GoStartLocal dt=1 g=1' 'UserLog dt=1 task=0 key_string=0 stack=0'; "
          "printf 'data=\"'; head -c 300000 /dev/zero | tr '\\0' x; printf '\"\\nFrequency freq=1000\\n'; "
          "} | gotrace asm - -o old");
    assert_contains(shell(0, "gotrace convert old -o new")->err, "300000 bytes");
    assert_int_equal(count_occurrences(shell(0, "gotrace dump new --type UserLog")->out, "x"), 1024);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(stats_of_two_halves_are_those_of_the_whole),
        SHELL_TEST(convert_writes_what_one_thread_does),
        SHELL_TEST(a_text_larger_than_a_block_gets_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
