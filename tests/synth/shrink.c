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

static void put_text(const char *text)
{
    struct bytes input = {(uint8_t *)strdup(text), strlen(text)};
    struct outcome outcome =
        run_program((const char *const[]){GOTRACE_COMMAND, "asm", "-", "-o", in.text, NULL}, &input);
    assert_string_equal(outcome.err, "");
    outcome_free(&outcome);
    free(input.data);
}

static void assert_result(const char *text)
{
    struct outcome outcome = RUN(GOTRACE_COMMAND, "disasm", out.text);
    assert_string_equal(outcome.out, text);
    outcome_free(&outcome);
}

/* A real trace, and after its end one more goroutine, whose region outlasts its task. */
static void put_billing_fault(const char *version)
{
    struct outcome real = RUN(GOTRACE_COMMAND, "disasm", TESTDATA "/go1.21/tour.trace");
    static const char more[] = "Batch p=40 time=1000000000000000\n"
                               "ProcStart dt=1 m=999\n"
                               "GoCreate dt=1 new_g=9999 new_stack=0 stack=0\n"
                               "GoStartLocal dt=1 g=9999\n"
                               "UserTaskCreate dt=1 task=9999 parent_task=0 name_string=1 stack=0\n"
                               "UserRegion dt=1 task=9999 mode=0 name_string=1 stack=0\n"
                               "UserTaskEnd dt=1 task=9999 stack=0\n"
                               "UserRegion dt=1 task=9999 mode=1 name_string=1 stack=0\n";
    struct bytes text = {0};
    append_bytes(&text, real.out, real.out_size);
    append_bytes(&text, more, sizeof more);
    put_text((const char *)text.data);
    free(text.data);
    outcome_free(&real);
    struct outcome outcome = RUN(GOTRACE_COMMAND, "convert", "--to", version, in.text, "-o", out.text);
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);
    put_input(load_file(out.text));
}

static void the_example_shrinks_to_its_four_events_in_both_families(void **state)
{
    (void)state;
    /* Beside them, a batch and the frequency. */
    put_billing_fault("1.19");
    assert_int_equal(shrunk(SHRINK("--", BILLING), "signal 6", 19, true), 4 + 2);
    /* Two batches, two statuses, three records of the clock, and the end of the generation. */
    put_billing_fault("1.26");
    assert_int_equal(shrunk(SHRINK("--", BILLING), "signal 6", 26, true), 4 + 8);
    struct outcome outcome = RUN(BILLING, out.text);
    assert_int_equal(outcome.status, 128 + SIGABRT);
    outcome_free(&outcome);
}

static void a_senseless_trace_shrinks_by_records_and_values(void **state)
{
    (void)state;
    put_text("Trace Go1.19\n"
             "Batch p=7 time=9000\n"
             "GoStart dt=10 g=44 g_seq=900\n"
             "GoEnd dt=10\n"
             "GoEnd dt=10\n"
             "UserLog dt=10 task=77 key_string=5 stack=6\n\tdata=\"text\"\n");
    shrunk(SHRINK("--", self, "has,GoStart,UserLog"), "not valid", 19, false);
    assert_result("Trace Go1.19\n"
                  "Batch p=0 time=1\n"
                  "GoStart dt=1 g=1 g_seq=1\n"
                  "UserLog dt=1 task=1 key_string=0 stack=0\n\tdata=\"\"\n");
}

/* The bounds allow a batch for each record that is needed, and the frequency. */
static void shapes_that_the_writer_would_change_shrink_as_records(void **state)
{
    (void)state;
    static const struct {
        const char *trace, *mode;
        unsigned version;
        size_t needed;
    } cases[] = {
        {"go1.5/tour.trace", "has,late-exit", 5, 4}, /* It is created, starts, blocks and exits. */
        {"go1.19/busy.trace", "has,late-exit", 19, 4},
        {"go1.11/busy.trace", "has,GoUnblockLocal", 11, 4}, /* The same, and is woken. */
        {"go1.7/busy.trace", "has,GoStartLocal,ProcStop,GCDone", 7, 6},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        put_input(load_testdata(cases[i].trace));
        assert_in_range(shrunk(SHRINK("--", self, cases[i].mode), "is valid", cases[i].version, true), 5,
                        2 * cases[i].needed + 1);
    }
}

/* Go's parser refuses the exit from a call that never blocked, which would be one record less. */
static void an_exit_keeps_its_call_and_gets_a_new_sequence_number(void **state)
{
    (void)state;
    put_text("Trace Go1.21\n"
             "Batch p=3 time=1000\n"
             "GoCreate dt=0 new_g=50 new_stack=0 stack=0\n"
             "GoWaiting dt=10 g=50\n"
             "GoUnblock dt=10 g=50 g_seq=2 stack=0\n"
             "GoStart dt=10 g=50 g_seq=3\n"
             "GoSched dt=10 stack=0\n"
             "GoStart dt=10 g=50 g_seq=4\n"
             "GoSysCall dt=10 stack=0\n"
             "GoSysBlock dt=10\n"
             "GoSysExit dt=100 g=50 g_seq=5 time=1100\n"
             "Frequency freq=1000\n");
    shrunk(SHRINK("--", self, "has,late-exit"), "is valid", 21, true);
    assert_result("Trace Go1.21\n"
                  "Batch p=0 time=1\n"
                  "GoCreate dt=0 new_g=1 new_stack=0 stack=0\n"
                  "GoStart dt=1 g=1 g_seq=1\n"
                  "GoSysBlock dt=1\n"
                  "GoSysExit dt=2 g=1 g_seq=2 time=4\n"
                  "Frequency freq=1000\n");
}

/* Go's parser takes out the wakeup with it, and would else lose the goroutine's first start. */
static void a_futile_wakeup_keeps_its_unblocking(void **state)
{
    (void)state;
    put_text("Trace Go1.7\n"
             "Batch p=0 time=1000\n"
             "GoCreate dt=0 new_g=9 new_stack=0 stack=0\n"
             "GoWaiting dt=10 g=9\n"
             "GoUnblockLocal dt=10 g=9 stack=0\n"
             "GoStartLocal dt=10 g=9\n"
             "FutileWakeup dt=10\n"
             "GoBlockSend dt=10 stack=0\n"
             "GoUnblock dt=10 g=9 g_seq=4 stack=0\n"
             "Frequency freq=1000\n");
    assert_int_equal(shrunk(SHRINK("--", self, "has,FutileWakeup,GoBlockSend"), "is valid", 7, true), 8);
    assert_true(has(out.text, "GoUnblockLocal"));
}

/* Go's parser refuses a trace without one. */
static void a_v1_trace_keeps_an_event(void **state)
{
    (void)state;
    put_input(load_testdata("go1.21/busy.trace"));
    assert_int_equal(shrunk(SHRINK("--", self, "has,padded"), "is valid", 21, true), 4);
    assert_true(has(out.text, "padded"));
}

static void only_the_id_and_the_gap_that_matter_stay_large(void **state)
{
    (void)state;
    put_text("Trace Go1.22\n"
             "EventBatch gen=90 m=70000000000 time=800000 size=0\n"
             "ProcStatus dt=300 p=33 pstatus=1\n"
             "GoStatus dt=300 g=60000000000 m=70000000000 gstatus=2\n"
             "HeapAlloc dt=300 heapalloc_value=123456789\n"
             "UserTaskBegin dt=300 task=50000000000 parent_task=40000 name_string=0 stack=0\n"
             "UserTaskEnd dt=6000 task=30000 stack=0\n"
             "EventBatch gen=90 m=18446744073709551615 time=800000 size=0\n"
             "Frequency freq=1000000000\n");
    shrunk(SHRINK("--", self, "has,HeapAlloc,huge-task,slow-end"), "is valid", 22, true);
    struct outcome outcome = RUN(GOTRACE_COMMAND, "disasm", out.text);
    assert_contains(outcome.out, "EventBatch gen=1 m=1 ");
    assert_contains(outcome.out, " p=0 pstatus=1\n");
    assert_contains(outcome.out, " g=1 m=1 gstatus=2\n");
    assert_contains(outcome.out, " heapalloc_value=1\n"
                                 "UserTaskBegin dt=1 task=50000000000 parent_task=2 name_string=0 stack=0\n"
                                 "UserTaskEnd dt=6000 task=1 stack=0\n");
    outcome_free(&outcome);
}

static void texts_and_stacks_are_cut_to_what_matters(void **state)
{
    (void)state;
    put_text("Trace Go1.11\n"
             "Batch p=0 time=1000\n"
             "GoCreate dt=0 new_g=9 new_stack=800 stack=0\n"
             "Frequency freq=1000\n"
             "String id=500\n\tdata=\"main.Map<int>.Get\"\n"
             "String id=600\n\tdata=\"main.go\"\n"
             "Stack id=800 nframes=5\n"
             "\tpc=7000 func=500 file=600 line=70\n"
             "\tpc=6000 func=500 file=600 line=60\n"
             "\tpc=5000 func=500 file=600 line=70\n"
             "\tpc=4000 func=500 file=600 line=40\n"
             "\tpc=3000 func=500 file=600 line=30\n");
    shrunk(SHRINK("--", self, "has,deep,markup"), "is valid", 11, true);
    assert_result("Trace Go1.11\n"
                  "Batch p=0 time=1\n"
                  "GoCreate dt=0 new_g=1 new_stack=1 stack=0\n"
                  "Frequency freq=1000\n"
                  "String id=1\n\tdata=\"<\"\n"
                  "Stack id=1 nframes=3\n"
                  "\tpc=3 func=1 file=0 line=2\n"
                  "\tpc=2 func=1 file=0 line=1\n"
                  "\tpc=1 func=1 file=0 line=2\n");
}

static void a_text_that_must_only_be_there_becomes_a_letter(void **state)
{
    (void)state;
    put_input(load_testdata("go1.26/tour.trace"));
    shrunk(SHRINK("--", self, "has,String"), "is valid", 26, true);
    struct outcome outcome = RUN(GOTRACE_COMMAND, "disasm", out.text);
    assert_contains(outcome.out, "String id=1\n\tdata=\"a\"\n");
    outcome_free(&outcome);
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

/* It is valid once the cut generation is gone. Two batches, two statuses, the frequency and the event stay.
 */
static void a_trace_that_becomes_valid_shrinks_by_events(void **state)
{
    (void)state;
    put_input(load_testdata("damaged/cut-1.23.trace"));
    assert_int_equal(shrunk(SHRINK("--", self, "has,GoBlock"), "is valid", 23, true), 6);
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
    put_input(load_testdata("go1.26/tour.trace"));
    assert_in_range(shrunk(SHRINK("--", self, "interrupt"), "interrupted", 26, true), 1, 5806);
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
        IN_FOLDER(a_real_trace_keeps_its_exit_status_and_stays_valid),
        IN_FOLDER(a_match_tells_failures_apart_in_v1_too),
        IN_FOLDER(the_example_shrinks_to_its_four_events_in_both_families),
        IN_FOLDER(a_senseless_trace_shrinks_by_records_and_values),
        IN_FOLDER(shapes_that_the_writer_would_change_shrink_as_records),
        IN_FOLDER(an_exit_keeps_its_call_and_gets_a_new_sequence_number),
        IN_FOLDER(a_futile_wakeup_keeps_its_unblocking),
        IN_FOLDER(a_v1_trace_keeps_an_event),
        IN_FOLDER(only_the_id_and_the_gap_that_matter_stay_large),
        IN_FOLDER(texts_and_stacks_are_cut_to_what_matters),
        IN_FOLDER(a_text_that_must_only_be_there_becomes_a_letter),
        IN_FOLDER(a_damaged_trace_shrinks_by_bytes),
        IN_FOLDER(a_trace_that_becomes_valid_shrinks_by_events),
        IN_FOLDER(a_hang_is_a_failure_to_keep),
        IN_FOLDER(an_interruption_saves_the_best_so_far),
        IN_FOLDER(without_a_failure_nothing_is_written),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
