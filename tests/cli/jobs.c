/* Any number of jobs gives the same bytes. The command makes a part of each generation here, and CI runs it
 * under ThreadSanitizer. */
#include "shell.h"

#include "commands/check_totals.h"
#include "commands/rewriting.h"
#include "explain/rereading.h"

#include <inttypes.h>

/* Output, messages and exit status, for each command on the file "in". */
static void expect_the_same_for_any_jobs(void)
{
    shell(0, "for command in 'check --json' 'check --strict' dump 'dump --json --from 2ms --until 70ms' "
             "'convert -o -' 'explain --json --slowest 3' "
             "'repair -o -' 'cut --from 1ms -o -' 'cut --max-size 60kB -o part'; do for jobs in 1 2 7; do "
             "gotrace $command in --jobs $jobs >$jobs.out 2>$jobs.err; echo $? >>$jobs.err; "
             "cat part* >>$jobs.out 2>/dev/null; rm -f part*; "
             "cmp 1.out $jobs.out && cmp 1.err $jobs.err && test $(tail -n 1 $jobs.err) -le 3 || exit; done; "
             "done");
}

static void sound_traces(void **state)
{
    (void)state;
    static const char *const names[] = {"1.5/tour", "1.21/tour", "1.22/generations", "1.26/generations",
                                        "1.26/allocfree"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        shell(0, "cat \"$DATA/go%s.trace\" >in", names[i]);
        expect_the_same_for_any_jobs();
    }
    const char *summary = shell(0, "gotrace gen --seed 2 --events 30000 -o in && gotrace check in")->out;
    assert_true(number_after(summary, "generations ") > 7);
    expect_the_same_for_any_jobs();
}

static void damaged_traces(void **state)
{
    (void)state;
    struct paths paths = list_testdata("damaged/*-1.2[1356].trace");
    for (size_t i = 0; i < paths.count; i++) {
        shell(0, "cat '%s' >in", paths.items[i].text);
        expect_the_same_for_any_jobs();
    }
    free(paths.items);
}

static void mutated_traces(void **state)
{
    (void)state;
    for (int seed = 1; seed <= 8; seed++) {
        shell(0, "gotrace mutate \"$DATA/go1.%d/generations.trace\" --seed %d -o in", seed % 2 ? 23 : 25,
              seed);
        expect_the_same_for_any_jobs();
    }
}

/* With two jobs the second pass sets out early. Whether it passes the time too soon is chance. */
static void explain_tells_the_same_of_any_time_in_a_v1_trace(void **state)
{
    (void)state;
    shell(0, "gotrace gen --to 1.21 --seed 4 --events 100000 -o in && gzip -k in");
    const uint64_t end = number_after(shell(0, "gotrace stats --json in")->out, "\"duration\":");
    for (uint64_t tenth = 0; tenth < 10; tenth += 3)
        shell(0,
              "set -- --json --slowest 5 --from %" PRIu64 "ns && gotrace explain in \"$@\" --jobs 1 >one && "
              "test -s one && for file in in in.gz; do gotrace explain $file \"$@\" --jobs 2 | cmp - one || "
              "exit; done",
              end / 10 * tenth);
}

/* Otherwise the comparisons above would show nothing of the other threads. */
static void the_parts_that_are_read_are_used(void **state)
{
    (void)state;
    const struct command command = {.options = (const struct option_spec[]){{0}}};
    struct path path = path_join(TESTDATA, "go1.25/generations.trace");
    const struct call call = {.command = &command, .operand = path.text};
    struct reading reading;
    struct totals totals;
    assert_true(reading_open(&reading, &call, GOTRACE_MODE_STRICT));
    /* A part is about a sixth of what is left, and at least one generation. The first needs no join. */
    assert_in_range(totals_collect(&totals, &reading, 3), 5, 9);
    assert_int_equal(totals.generations, 10);
    totals_free(&totals);
    assert_int_equal(reading_close(&reading, false), EXIT_DONE);

    for (unsigned mode = GOTRACE_MODE_LENIENT; mode <= GOTRACE_MODE_SALVAGE; mode++) {
        struct rewriting rewriting;
        assert_int_equal(rewriting_open(&rewriting, &call, (gotrace_mode)mode, "out"), EXIT_DONE);
        assert_int_equal(rewriting_copy(&rewriting), 9);
        assert_int_equal(rewriting_close(&rewriting, true), EXIT_DONE);
        shell(0, "gotrace check --strict out");
    }
}

/* However soon it is recalled, it has read a block by then. */
static void a_second_pass_that_set_out_early_goes_on_unless_it_went_too_far(void **state)
{
    (void)state;
    shell(0, "gotrace gen --to 1.21 --seed 4 --events 20000 -o in");
    const struct command command = {.options = (const struct option_spec[]){{0}}};
    const struct call call = {.command = &command, .operand = "in"};
    for (int is_late = 0; is_late <= 1; is_late++) {
        struct reading first;
        struct rereading second;
        assert_true(reading_open(&first, &call, GOTRACE_MODE_LENIENT));
        assert_true(rereading_open(&second, &first, 2));
        assert_true(reading_find_origin(&first));
        assert_true(rereading_go_before(&second, is_late ? UINT64_MAX : first.origin, true, NULL, NULL));
        assert_int_equal(second.reading.total > EVENTS_AT_ONCE, is_late);
        rereading_close(&second);
        assert_int_equal(reading_close(&first, false), EXIT_DONE);
    }
}

static void parts_give_the_messages_of_a_pipe(void **state)
{
    (void)state;
    for (int seed = 0; seed <= 8; seed++)
        shell(0,
              "cat \"$DATA/go1.25/generations.trace\" >in; test %d = 0 || gotrace mutate in --seed %d -o in; "
              "for command in 'check --json' 'convert --to 1.22 -o out' 'repair -o out'; do "
              "gotrace $command - <in >1.out 2>&1; cat in | gotrace $command - >2.out 2>&1; cmp 1.out 2.out "
              "|| exit; done",
              seed, seed);
}

static void a_failed_output_hides_how_far_the_reader_got(void **state)
{
    (void)state;
    shell(0, "gotrace gen --seed 2 --events 30000 -o big && head -c -50 big >in && for jobs in 1 7; do "
             "(ulimit -f 8; gotrace dump in --jobs $jobs -o out 2>$jobs.err; test $? = 1) || exit; done; cmp "
             "1.err 7.err");
    assert_int_equal(count_occurrences(shell(0, "cat 7.err")->out, "\n"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(sound_traces),
        SHELL_TEST(damaged_traces),
        SHELL_TEST(mutated_traces),
        SHELL_TEST(explain_tells_the_same_of_any_time_in_a_v1_trace),
        SHELL_TEST(the_parts_that_are_read_are_used),
        SHELL_TEST(a_second_pass_that_set_out_early_goes_on_unless_it_went_too_far),
        SHELL_TEST(parts_give_the_messages_of_a_pipe),
        SHELL_TEST(a_failed_output_hides_how_far_the_reader_got),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
