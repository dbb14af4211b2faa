/* The commands that use a second thread give what one thread does. CI runs this under ThreadSanitizer. */
#include "shell.h"

#include "commands/count_records.h"
#include "core/progress.h"
#include "core/thread.h"

#include <poll.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

/* Where this is false, the result is that of one thread, and a comparison shows nothing of the other. */
static bool second_half_counts(const char *file)
{
    struct decoding decoding;
    struct stats stats;
    assert_true(decoding_open(&decoding, file));
    bool counts = count_records(&stats, &decoding);
    (void)decoding_close(&decoding);
    return counts;
}

/* A pipe cannot be split, so it shows what one decoder finds. Returns the JSON. */
static const char *expect_stats_as_from_a_pipe(const char *file, int status, bool is_split)
{
    assert_int_equal(second_half_counts(file), is_split);
    shell(status, "gotrace stats --json - < %s > split 2> split.err", file);
    shell(status, "cat %s | gotrace stats --json - > whole 2> whole.err", file);
    return shell(0, "test -s whole && cmp split whole && cmp split.err whole.err && cat split")->out;
}

static void stats_of_two_halves_are_those_of_the_whole(void **state)
{
    (void)state;
    static const char *const releases[] = {"1.21", "1.23", "1.26"};
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        shell(0, "gotrace gen --seed 1 --events 80000 --to %s -o big", releases[i]);
        expect_stats_as_from_a_pipe("big", 0, true);
    }
    shell(0, "cat big big big > thrice");
    expect_stats_as_from_a_pipe("thrice", 3, false);
    shell(0, "{ cat big; echo stray; } > followed");
    expect_stats_as_from_a_pipe("followed", 3, false);
    for (int quarter = 1; quarter <= 3; quarter += 2) {
        shell(0,
              "cp big holed && dd if=/dev/zero of=holed bs=1000 count=70 conv=notrunc "
              "seek=$(($(wc -c < big) * %d / 4000))",
              quarter);
        expect_stats_as_from_a_pipe("holed", 3, false);
    }
}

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
            fprintf(text, "%sHeapAlloc dt=0 heapalloc_value=9999999999999999999\n",
                    record % 5000 ? "" : "EventBatch gen=1 m=1 time=500\n");
    }
    assert_int_equal(fclose(text), 0);
    shell(0, "gotrace asm big.txt -o big");
}

#define CLOCK                                                                                                \
    "EventBatch gen=1 m=1 time=0\nSync\nFrequency freq=1000\nEventBatch gen=1 m=2 time=500\nProcStop dt=0\n"
#define FIRST_AND_LAST "EventBatch gen=1 m=3 time=100\nProcStop dt=0\nProcStop dt=800\n"
#define END "EndOfGeneration\n"

static void either_half_may_hold_the_clock_or_the_ends_of_time(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{CLOCK, FIRST_AND_LAST END}, {FIRST_AND_LAST, CLOCK END}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assemble_around_filling(cases[i][0], "", cases[i][1]);
        assert_contains(expect_stats_as_from_a_pipe("big", 0, true), "\"duration\":800000000,");
    }
}

static void a_half_cannot_tell_that_the_last_end_is_missing(void **state)
{
    (void)state;
    assemble_around_filling(CLOCK, "", "");
    expect_stats_as_from_a_pipe("big", 3, false);
}

static void a_payload_that_looks_like_a_batch_starts_no_half(void **state)
{
    (void)state;
    char middle[1200];
    snprintf(middle, sizeof middle, "ExperimentalBatch exp=1 gen=1 m=1 time=500\ndata=\"%01000d%s\"\n", 0,
             "\\x01\\x01\\x01\\x01\\x82\\x80\\x80\\x80\\x80\\x80\\x80\\x80\\x80\\x00\\x0b\\x01");
    assemble_around_filling("", middle, END);
    assert_null(strstr(expect_stats_as_from_a_pipe("big", 0, false), "ProcStop"));
}

/* `cut` writes on the thread that reads. */
static void expect_convert_as_cut(const char *file)
{
    shell(0, "gotrace convert %s -o relayed && gotrace cut %s --from 0 -o direct && cmp relayed direct", file,
          file);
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
        SHELL_TEST(stats_of_two_halves_are_those_of_the_whole),
        SHELL_TEST(either_half_may_hold_the_clock_or_the_ends_of_time),
        SHELL_TEST(a_half_cannot_tell_that_the_last_end_is_missing),
        SHELL_TEST(a_payload_that_looks_like_a_batch_starts_no_half),
        SHELL_TEST(convert_writes_what_one_thread_does),
        SHELL_TEST(a_text_larger_than_a_block_gets_through),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
