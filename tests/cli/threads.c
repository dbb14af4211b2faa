/* The commands that use several threads give what one thread does. CI runs this under ThreadSanitizer. */
#include "shell.h"

#include "commands/count_records.h"
#include "core/progress.h"
#include "core/thread.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* Where this is false, the result is that of one thread, and a comparison shows nothing of the others. */
static bool parts_count(const char *file, size_t jobs)
{
    struct decoding decoding;
    struct stats stats;
    assert_true(decoding_open(&decoding, file));
    bool counts = count_records(&stats, &decoding, jobs);
    (void)decoding_close(&decoding);
    return counts;
}

/* A pipe cannot be split, so it shows what one decoder finds. Returns that: JSON, messages and status. */
static const char *expect_stats_as_from_a_pipe(const char *file)
{
    shell(0, "cat %s | { gotrace stats --json - 2>&1; echo status $?; } > whole", file);
    shell(0,
          "for jobs in 1 2 7; do { gotrace stats --json --jobs $jobs - < %s 2>&1; echo status $?; } | "
          "cmp - whole || exit 1; done",
          file);
    return shell(0, "cat whole")->out;
}

static const char *expect_stats_in_parts(const char *file)
{
    assert_false(parts_count(file, 1));
    assert_true(parts_count(file, 2) && parts_count(file, 7));
    const char *result = expect_stats_as_from_a_pipe(file);
    assert_contains(result, "status 0");
    return result;
}

static void expect_stats_of_damage(const char *file)
{
    assert_false(parts_count(file, 2) || parts_count(file, 7));
    assert_contains(expect_stats_as_from_a_pipe(file), "status 3");
}

static const char *const big_releases[] = {"1.21", "1.23", "1.26"};

/* Leaves in "big" a trace with room for seven parts. The v1 batches of `gen` are too odd to be searched for.
 */
static void generate_big(const char *release)
{
    if (strcmp(release, "1.21") == 0)
        shell(0, "cp \"$DATA/go1.21/tour.trace\" big && "
                 "while test $(wc -c < big) -lt 2000000; do tail -c +17 big > more; cat more >> big; done");
    else
        shell(0, "gotrace gen --seed 3 --events 60000 --to %s -o big", release);
    shell(0, "test $(wc -c < big) -gt $((7 << 18))");
}

static void stats_of_the_parts_are_those_of_the_whole(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(big_releases); i++) {
        generate_big(big_releases[i]);
        expect_stats_in_parts("big");
    }
    shell(0, "cat big big > twice && { cat big; echo stray; } > followed && head -c 1500000 big > short");
    expect_stats_of_damage("twice");
    expect_stats_of_damage("followed");
    expect_stats_of_damage("short");
    /* In the first part, the last, and where two meet. */
    static const int percents[] = {5, 49, 95};
    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        shell(0,
              "cp big holed && dd if=/dev/zero of=holed bs=1000 count=70 conv=notrunc "
              "seek=$(($(wc -c < big) * %d / 100000))",
              percents[i]);
        expect_stats_of_damage("holed");
    }
}

static void stats_of_mutants_are_the_same_for_any_jobs(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(big_releases); i++) {
        generate_big(big_releases[i]);
        for (int seed = 1; seed <= 3; seed++) {
            shell(0, "gotrace mutate big --seed %d -o mutant", seed);
            assert_contains(expect_stats_as_from_a_pipe("mutant"), "\"events\":");
        }
    }
}

#define FILLING "HeapAlloc dt=0 heapalloc_value=9999999999999999999\n"

/* Leaves in "big" a trace with some records around and between two runs of 600 kB, whose ticks are all 500.
 */
static void assemble_around_filling(const char *before, const char *between, const char *after)
{
    const char *const parts[] = {before, between, after};
    FILE *text = fopen("big.txt", "w");
    assert_non_null(text);
    fputs("Trace Go1.26\n", text);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        fputs(parts[i], text);
        for (int record = 0; record < 50000 && i + 1 < COUNT_OF(parts); record++)
            fprintf(text, "%s" FILLING, record % 5000 ? "" : "EventBatch gen=1 m=1 time=500\n");
    }
    assert_int_equal(fclose(text), 0);
    shell(0, "gotrace asm big.txt -o big");
}

#define CLOCK                                                                                                \
    "EventBatch gen=1 m=1 time=0\nSync\nFrequency freq=1000\nEventBatch gen=1 m=2 time=500\nProcStop dt=0\n"
#define FIRST_AND_LAST "EventBatch gen=1 m=3 time=100\nProcStop dt=0\nProcStop dt=800\n"
#define END "EndOfGeneration\n"

static void any_part_may_hold_the_clock_or_the_ends_of_time(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{CLOCK, FIRST_AND_LAST END}, {FIRST_AND_LAST, CLOCK END}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assemble_around_filling(cases[i][0], "", cases[i][1]);
        assert_contains(expect_stats_in_parts("big"), "\"duration\":800000000,");
    }
}

/* From 500 up to 900, round to 100, and back to 500, all in the middle of one run of the decoder's. */
static void the_duration_covers_ticks_that_wrap_round(void **state)
{
    (void)state;
    assemble_around_filling(
        CLOCK,
        "EventBatch gen=1 m=3 time=500\nProcStop dt=0\nProcStop dt=400\nProcStop "
        "dt=18446744073709550816\nProcStop dt=400\n" FILLING FILLING FILLING FILLING FILLING FILLING FILLING,
        END);
    assert_contains(expect_stats_in_parts("big"), "\"duration\":800000000,");
}

static void a_part_cannot_tell_that_the_last_end_is_missing(void **state)
{
    (void)state;
    assemble_around_filling(CLOCK, "", "");
    expect_stats_of_damage("big");
}

/* Ten payloads, longer than two parts together. Those from `first_false` on end with a false batch. */
static void assemble_with_false_batches(size_t first_false)
{
    static char middle[10 * 60200];
    const char *batch = "\\x01\\x01\\x01\\x01\\x82\\x80\\x80\\x80\\x80\\x80\\x80\\x80\\x80\\x00\\x0b\\x01";
    for (size_t i = 0, size = 0; i < 10; i++)
        size += (size_t)snprintf(middle + size, sizeof middle - size,
                                 "ExperimentalBatch exp=2 gen=1 m=1 time=500\ndata=\"%060000d%s\"\n", 0,
                                 i >= first_false ? batch : "");
    assemble_around_filling("", middle, END);
}

static void a_payload_that_looks_like_a_batch_starts_no_part(void **state)
{
    (void)state;
    /* A search that is misled before its part gets back in step. */
    assemble_with_false_batches(0);
    assert_null(strstr(expect_stats_in_parts("big"), "ProcStop"));
    assemble_with_false_batches(9);
    assert_false(parts_count("big", 7));
    assert_null(strstr(expect_stats_as_from_a_pipe("big"), "ProcStop"));
}

/* `cut` writes on the thread that reads. */
static void expect_convert_as_cut(const char *file)
{
    shell(0,
          "cat %s | gotrace convert - -o relayed && gotrace cut %s --from 0 --jobs 1 -o direct && cmp "
          "relayed direct",
          file, file);
}

#define OLD_OPENING                                                                                          \
    "'Trace Go1.21' 'Batch p=0 time=1' 'GoCreate dt=1 new_g=1 new_stack=0 stack=0' 'ProcStart dt=1 m=0' "    \
    "'GoStartLocal dt=1 g=1'"

static void convert_writes_what_one_thread_does(void **state)
{
    (void)state;
    static const char *const real[] = {"1.5/tour", "1.11/tour", "1.21/tour", "1.25/generations",
                                       "1.26/allocfree"};
    for (size_t i = 0; i < COUNT_OF(real); i++) {
        shell(0, "cat \"$DATA/go%s.trace\" > real", real[i]);
        expect_convert_as_cut("real");
    }
    shell(0, "gotrace gen --seed 2 --events 50000 -o big");
    expect_convert_as_cut("big");
    /* The reader lends these texts from a buffer that it soon fills again. */
    shell(0, "{ printf '%%s\\n' " OLD_OPENING "; "
             "seq -f 'UserLog dt=1 task=0 key_string=0 stack=0@data=\"%%0200g\"' 9000 | tr @ '\\n'; "
             "echo Frequency freq=1000; } | gotrace asm - -o logs");
    expect_convert_as_cut("logs");
    shell(0, "gotrace repair logs -o repaired.gz && gzip -d < repaired.gz | cmp - direct");
}

static void a_text_larger_than_a_block_gets_through(void **state)
{
    (void)state;
    shell(0, "{ printf '%%s\\n' " OLD_OPENING " 'UserLog dt=1 task=0 key_string=0 stack=0'; "
             "printf 'data=\"'; head -c 300000 /dev/zero | tr '\\0' x; printf '\"\\nFrequency freq=1000\\n'; "
             "} | gotrace asm - -o old");
    assert_contains(shell(0, "gotrace convert old -o new")->err, "300000 bytes");
    assert_int_equal(count_occurrences(shell(0, "gotrace dump new --type UserLog")->out, "x"), 1024);
}

/* Reads from a terminal until `part` has come. */
static void read_until(int terminal, char *screen, size_t capacity, const char *part)
{
    size_t start = strlen(screen);
    for (size_t size = start; !strstr(screen + start, part) && size + 1 < capacity;) {
        ssize_t got = read(terminal, screen + size, capacity - size - 1);
        if (got <= 0)
            return;
        size += (size_t)got;
    }
}

static void *show_progress(void *done)
{
    for (; !atomic_load((atomic_bool *)done); (void)poll(NULL, 0, 1))
        progress_show(1, 2);
    return NULL;
}

static void a_message_never_lands_on_the_bar_of_another_thread(void **state)
{
    (void)state;
    static char screen[1 << 16];
    struct terminal terminal = open_terminal();
    int standard_error = dup(STDERR_FILENO);
    atomic_bool done = false;
    dup2(terminal.device, STDERR_FILENO);
    pthread_t thread = must_start_thread(show_progress, &done);
    for (int i = 0; i < 3; i++) {
        read_until(terminal.screen, screen, sizeof screen, "50%");
        say("hello");
    }
    progress_disable();
    say("the end");
    read_until(terminal.screen, screen, sizeof screen, "the end");
    atomic_store(&done, true);
    pthread_join(thread, NULL);
    dup2(standard_error, STDERR_FILENO);
    close(standard_error);
    close_terminal(terminal);
    assert_int_equal(count_occurrences(screen, "gotrace: hello\r\n"), 3);
    assert_true(count_occurrences(screen, "     \rgotrace: ") >= 3);
    assert_null(strstr(screen, "%\rgotrace: "));
}

/* The pause lets the reading thread draw its bar. */
static void the_writing_thread_reports_its_failure_on_a_terminal(void **state)
{
    (void)state;
    static char screen[1 << 16];
    struct terminal terminal = open_terminal();
    shell(1,
          "gotrace gen --seed 2 --events 50000 -o big && ulimit -f 8 && "
          "{ head -c 100 big; sleep 0.7; tail -c +101 big; } | gotrace convert - -o out 2> %s",
          ptsname(terminal.screen));
    assert_int_equal(write(terminal.device, "the end", 7), 7);
    read_until(terminal.screen, screen, sizeof screen, "the end");
    close_terminal(terminal);
    assert_int_equal(count_occurrences(screen, "gotrace: cannot write out: "), 1);
    assert_false(file_exists("out"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        /* First, since the bar looks only once whether it has a terminal. */
        cmocka_unit_test(a_message_never_lands_on_the_bar_of_another_thread),
        SHELL_TEST(the_writing_thread_reports_its_failure_on_a_terminal),
        SHELL_TEST(stats_of_the_parts_are_those_of_the_whole),
        SHELL_TEST(stats_of_mutants_are_the_same_for_any_jobs),
        SHELL_TEST(the_duration_covers_ticks_that_wrap_round),
        SHELL_TEST(any_part_may_hold_the_clock_or_the_ends_of_time),
        SHELL_TEST(a_part_cannot_tell_that_the_last_end_is_missing),
        SHELL_TEST(a_payload_that_looks_like_a_batch_starts_no_part),
        SHELL_TEST(convert_writes_what_one_thread_does),
        SHELL_TEST(a_text_larger_than_a_block_gets_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
