/* The shrink command. With arguments, this program is the consumer that fails: MODE TRACE. */
#include "synth.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static const char *self;
static struct path folder, in, out;

static uint64_t number_or_zero(const gotrace_event *record, gotrace_field field)
{
    uint64_t number = 0;
    (void)gotrace_event_number(record, field, &number);
    return number;
}

/* `what` is a record's name in the text form, or one of these shapes. */
static bool is(const gotrace_event *record, const char *what)
{
    uint64_t ticks = number_or_zero(record, GOTRACE_FIELD_TICKS);
    if (strcmp(what, "late-exit") == 0)
        return record->type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED && ticks && ticks < record->ticks;
    if (strcmp(what, "padded") == 0)
        return record->flags & GOTRACE_PADDED;
    if (strcmp(what, "deep") == 0)
        return number_or_zero(record, GOTRACE_FIELD_FRAMES) >= 3;
    if (strcmp(what, "markup") == 0)
        return record->type == GOTRACE_EV_STRING && memchr(record->data, '<', record->data_size);
    if (strcmp(what, "long") == 0)
        return record->type == GOTRACE_EV_STRING && record->data_size >= 11;
    if (strcmp(what, "huge-task") == 0)
        return number_or_zero(record, GOTRACE_FIELD_TASK) > UINT32_MAX;
    if (strcmp(what, "slow-end") == 0)
        return record->type == GOTRACE_EV_USER_TASK_END && number_or_zero(record, GOTRACE_FIELD_DT) >= 5000;
    return strcmp(record->schema->wire_name, what) == 0;
}

static bool has(const char *path, const char *what)
{
    static char memory[2 << 20];
    gotrace_decoder *decoder;
    struct bytes trace = load_file(path);
    gotrace_decoder_init(&decoder, memory, sizeof memory, NULL);
    gotrace_decoder_from_memory(decoder, trace.data, trace.size);
    bool found = false;
    for (gotrace_event event; !found && gotrace_decoder_next(decoder, &event) == GOTRACE_OK;)
        found = is(&event, what);
    free(trace.data);
    return found;
}

/* The mode "has,A,B" fails on a trace that has both. */
static int consume(char *mode, const char *path)
{
    path += strncmp(path, "--in=", 5) == 0 ? 5 : 0;
    if (strncmp(mode, "has,", 4) == 0) {
        for (const char *what = strtok(mode + 4, ","); what; what = strtok(NULL, ","))
            if (!has(path, what))
                return 0;
        return 1;
    }
    if (strcmp(mode, "steal") == 0) /* It fails in another way on most of what is left of a trace. */
        return has(path, "ProcSteal") ? 7 : 8;
    if (strcmp(mode, "log") == 0) {
        puts(has(path, "UserLog") ? "panic: a log" : "panic: another");
        return 2;
    }
    if (strcmp(mode, "interrupt") == 0 && !has(path, "EndOfGeneration"))
        return 0;
    if (strcmp(mode, "interrupt") == 0 && !has(path, "Stack"))
        kill(getppid(), SIGTERM);
    if (strcmp(mode, "hang") == 0)
        pause();
    return 1;
}

static int set_up(void **state)
{
    (void)state;
    folder = make_temp_folder();
    in = path_join(folder.text, "in.trace");
    out = path_join(folder.text, "out.trace");
    struct path scratch = path_join(folder.text, ".");
    return setenv("TMPDIR", scratch.text, 1);
}

static int tear_down(void **state)
{
    (void)state;
    (void)unlink(in.text);
    (void)unlink(out.text);
    unsetenv("TMPDIR");
    return rmdir(folder.text); /* It fails if the command has left a file behind. */
}

static void put_input(struct bytes trace)
{
    save_file(in.text, trace.data, trace.size);
    free(trace.data);
}

#define SHRINK(...) RUN(GOTRACE_COMMAND, "shrink", in.text, "-o", out.text, __VA_ARGS__)

/* Checks the outcome and the result, and returns how many records that has. */
static size_t shrunk(struct outcome outcome, const char *said, unsigned version, bool valid)
{
    assert_contains(outcome.err, said);
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);
    struct bytes trace = load_file(out.text);
    struct walk walk = lexically_valid(trace);
    assert_int_equal(walk.version, version);
    assert_true(!valid || is_valid(trace));
    free(trace.data);
    return walk.records;
}

static void the_example_shrinks_from_ten_thousand_events_to_under_thirty(void **state)
{
    (void)state;
    put_input(generated(26, 1, 10000));
    assert_in_range(shrunk(SHRINK("--", BILLING), "signal 6", 26, true), 8, 29);
    struct outcome outcome = RUN(BILLING, out.text);
    assert_int_equal(outcome.status, 128 + SIGABRT);
    outcome_free(&outcome);
}

static void a_real_trace_keeps_its_exit_status_and_stays_valid(void **state)
{
    (void)state;
    put_input(load_testdata("go1.22/busy.trace"));
    assert_in_range(shrunk(SHRINK("--", self, "steal", "--in={}"), "status 7", 22, true), 4, 15);
    assert_true(has(out.text, "ProcSteal"));
}

static void a_match_tells_failures_apart_in_v1_too(void **state)
{
    (void)state;
    put_input(load_testdata("go1.21/tour.trace"));
    assert_in_range(shrunk(SHRINK("--match", "a log", "--", self, "log"), "is valid", 21, true), 3, 29);
    assert_true(has(out.text, "UserLog"));
}

static void a_senseless_trace_shrinks_by_records(void **state)
{
    (void)state;
    put_input(generated(19, 1, 3000));
    assert_in_range(shrunk(SHRINK("--match", "a log", "--", self, "log"), "from 3,00", 19, false), 1, 2);
}

static void a_damaged_trace_shrinks_by_bytes(void **state)
{
    (void)state;
    put_input(load_testdata("damaged/stray-text-1.26.trace"));
    struct outcome outcome = SHRINK("--match", "looks like text", "--", GOTRACE_COMMAND, "stats");
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);
    struct bytes trace = load_file(out.text);
    assert_in_range(trace.size, 17, 100);
    free(trace.data);
}

static void a_hang_is_a_failure_to_keep(void **state)
{
    (void)state;
    put_input(generated(25, 1, 100));
    assert_in_range(
        shrunk(SHRINK("--timeout", "20ms", "--", self, "hang"), "runs for more than 20", 25, true), 1, 5);
}

static void an_interruption_saves_the_best_so_far(void **state)
{
    (void)state;
    put_input(generated(26, 1, 1000));
    assert_in_range(shrunk(SHRINK("--", self, "interrupt"), "interrupted", 26, true), 1, 999);
}

static void without_a_failure_nothing_is_written(void **state)
{
    (void)state;
    put_input(load_testdata("go1.26/tour.trace"));
    struct outcome outcomes[] = {
        SHRINK("--", BILLING),
        SHRINK("--match", "never", "--", self, "log"),
        SHRINK("--", "false; true"),
    };
    const char *causes[] = {"succeeds on this trace", "does not print", "cannot run false; true"};
    for (size_t i = 0; i < COUNT_OF(outcomes); i++) {
        assert_contains(outcomes[i].err, causes[i]);
        assert_int_equal(outcomes[i].status, 1);
        outcome_free(&outcomes[i]);
    }
    assert_false(file_exists(out.text));
}

#define IN_FOLDER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(int argc, char **argv)
{
    if (argc == 3)
        return consume(argv[1], argv[2]);
    self = argv[0];
    const struct CMUnitTest tests[] = {
        IN_FOLDER(the_example_shrinks_from_ten_thousand_events_to_under_thirty),
        IN_FOLDER(a_real_trace_keeps_its_exit_status_and_stays_valid),
        IN_FOLDER(a_match_tells_failures_apart_in_v1_too),
        IN_FOLDER(a_senseless_trace_shrinks_by_records),
        IN_FOLDER(a_damaged_trace_shrinks_by_bytes),
        IN_FOLDER(a_hang_is_a_failure_to_keep),
        IN_FOLDER(an_interruption_saves_the_best_so_far),
        IN_FOLDER(without_a_failure_nothing_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
