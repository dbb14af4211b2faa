/* `gotrace watch` on standard input, and the example. tests/go/ has it on a real server. */
#include "support/support.h"

#include <glob.h>
#include <stdio.h>

#define EVERY_GENERATION "--when", "goroutines>0,cooldown=0"

static struct path folder;

static int set_up(void **state)
{
    (void)state;
    folder = make_temp_folder();
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    remove_folder(folder.text);
    return 0;
}

static struct outcome run_on(const char *name, const char *const *argv, int status)
{
    struct bytes trace = load_testdata(name);
    struct outcome outcome = run_program(argv, &trace);
    if (outcome.status != status)
        fail_msg("%s: status %d, not %d: %s", name, outcome.status, status, outcome.err);
    free(trace.data);
    return outcome;
}

#define WATCH(name, status, ...)                                                                             \
    run_on(name,                                                                                             \
           (const char *const[]){GOTRACE_COMMAND, "watch", "-", "--dir", folder.text, __VA_ARGS__, NULL},    \
           status)

/* Counts the matching files, hidden ones too if the pattern says so, and adds up their sizes. */
static size_t count_files(const char *pattern, size_t *bytes)
{
    glob_t found;
    size_t count = glob(path_join(folder.text, pattern).text, 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; bytes && i < count; i++) {
        struct bytes file = load_file(found.gl_pathv[i]);
        *bytes += file.size;
        free(file.data);
    }
    globfree(&found);
    return count;
}

static void a_snapshot_gets_a_file_a_line_and_a_run(void **state)
{
    (void)state;
    struct outcome outcome = WATCH("go1.26/generations.trace", 0, "--when", "log:quoted~<script>", "--",
                                   "echo", "$HOME;", "at={}.");
    assert_int_equal(count_files("gotrace-*Z-log.trace", NULL), 1);
    assert_ptr_equal(strchr(outcome.out, '\n'), outcome.out + outcome.out_size - 1);
    assert_contains(outcome.out, "\"generations\":1,");
    assert_contains(outcome.out, "{\"rule\":\"log:quoted~<script>\",\"unit\":\"count\",\"reading\":1,");
    assert_contains(outcome.out, "\"subject\":\"a\\\"b\\\\c\\n\\t<script>\\u0000\\ufffd\"");
    assert_contains(outcome.out, "\"wall_time\":\"20");
    /* The log has the time that `dump` gives it. */
    char file[1024];
    char time[64] = "\"time\":";
    assert_int_equal(sscanf(outcome.out, "{\"file\":\"%1023[^\"]", file), 1);
    assert_int_equal(sscanf(strstr(outcome.out, time), "\"time\":%20[0-9]", time + strlen(time)), 1);
    struct outcome dump = RUN(GOTRACE_COMMAND, "dump", "--json", "--type", "UserLog", file);
    assert_contains(dump.out, time);
    outcome_free(&dump);
    assert_contains(outcome.err, "$HOME; at=/");
    assert_contains(outcome.err, "-log.trace.\n");
    outcome_free(&outcome);
}

static uint64_t number_after(const char *line, const char *key)
{
    assert_contains(line, key);
    return strtoull(strstr(line, key) + strlen(key), NULL, 10);
}

/* Gives the suggested command to a shell, with --json. The folder's name needs quoting. */
static struct outcome paste(const char *rule, const char *expected, struct outcome *watched)
{
    *watched =
        run_on("go1.26/tour.trace",
               (const char *const[]){"sh", "-c", "cd \"$0\" && exec \"$@\"", folder.text, GOTRACE_COMMAND,
                                     "watch", "-", "--dir=-it's $x", "--when", rule, NULL},
               0);
    assert_contains(watched->err, expected);
    char script[2048];
    const char *command = strstr(watched->err, "why: ");
    assert_non_null(command);
    snprintf(script, sizeof script, "gotrace() { \"$0\" \"$@\" --json; }; cd \"$1\" && %s",
             command + strlen("why: "));
    struct outcome outcome = RUN("sh", "-c", script, GOTRACE_COMMAND, folder.text);
    assert_int_equal(outcome.status, 0);
    return outcome;
}

static void the_suggested_command_explains_what_fired(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"task>0", "' --task-id "}, {"region>0", "' --goroutine "}, {"block:sync>0", "' --goroutine "}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome watched;
        struct outcome explained = paste(cases[i][0], cases[i][1], &watched);
        assert_int_equal(number_after(explained.out, "\"from\":"),
                         number_after(watched.out, "\"start_time\":"));
        assert_int_equal(number_after(explained.out, "\"until\":"), number_after(watched.out, "\"time\":"));
        assert_true(i > 0 ||
                    number_after(watched.out, "\"task\":") == number_after(watched.err, "--task-id "));
        outcome_free(&watched);
        outcome_free(&explained);
    }
    struct outcome outcome = WATCH("go1.26/tour.trace", 0, EVERY_GENERATION);
    assert_contains(outcome.err, "to see why: gotrace summary /");
    outcome_free(&outcome);
}

static void with_no_anomaly_nothing_is_written(void **state)
{
    (void)state;
    struct outcome outcome = WATCH("go1.22/generations.trace", 0, "--when", "stw>1s", "--", "false");
    assert_string_equal(outcome.out, "");
    assert_string_equal(outcome.err, "");
    assert_int_equal(count_files("*", NULL), 0);
    outcome_free(&outcome);
}

static void the_budget_removes_only_old_snapshots(void **state)
{
    (void)state;
    const char *const others[] = {"mine.trace", "gotrace-notes.trace"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        save_file(path_join(folder.text, others[i]).text, "x", 1);
    save_file(path_join(folder.text, "gotrace-19990101T000000.000000Z-stw.trace").text, "x", 1);
    struct outcome outcome = WATCH("go1.25/generations.trace", 0, EVERY_GENERATION, "--keep", "2");
    assert_int_equal(count_files("*Z-goroutines.trace", NULL), 2);
    assert_int_equal(count_files("*", NULL), 2 + COUNT_OF(others));
    char last[1024];
    assert_int_equal(sscanf(strrchr(outcome.out, '/') + 1, "%1023[^\"]", last), 1);
    assert_true(file_exists(path_join(folder.text, last).text));
    outcome_free(&outcome);

    size_t bytes = 0;
    outcome = WATCH("go1.25/generations.trace", 0, EVERY_GENERATION, "--keep-size", "60kB");
    assert_true(count_files("*Z-*.trace", &bytes) > 0);
    assert_in_range(bytes, 1, 60000);
    outcome_free(&outcome);
}

static void text_that_is_not_utf8_keeps_its_bytes(void **state)
{
    (void)state;
    struct outcome outcome = WATCH("reports/binary-logs-1.26.trace", 0, "--when", "log~\x83\x82");
    assert_contains(outcome.out, "\"rule_base64\":\"bG9nfoOC\"");
    assert_contains(outcome.out, "\"subject_base64\":\"g4KB/gD/8YA=\"");
    outcome_free(&outcome);
}

static void names_that_match_nothing_are_named(void **state)
{
    (void)state;
    struct outcome outcome = WATCH("go1.26/tour.trace", 0, "--when", "log:quoted", "--when", "log:qouted",
                                   "--when", "log:'quoted'");
    assert_string_equal(strchr(outcome.err, '\n') + 1, /* after the snapshot's */
                        "gotrace: in 1 generation, nothing has matched the name in the rule log:qouted\n"
                        "gotrace: in 1 generation, nothing has matched the name in the rule log:'quoted'; "
                        "quotes count as part of a name\n");
    outcome_free(&outcome);
}

static void crossed_regions_are_judged_and_shown(void **state)
{
    (void)state;
    struct outcome outcome = WATCH("damaged/regions-crossed-1.26.trace", 0, "--when", "region>0");
    assert_int_equal(count_files("*Z-region.trace", NULL), 1);
    assert_contains(outcome.err, "snapshots are mended");
    outcome_free(&outcome);
}

static void each_trace_on_a_pipe_is_watched(void **state)
{
    (void)state;
    struct outcome outcome = run_on(
        "go1.26/tour.trace",
        (const char *const[]){"sh", "-c", "cd \"$0\" && cat >t && cat t t t | \"$@\"", folder.text,
                              GOTRACE_COMMAND, "watch", "-", "--dir", ".", "--when", "log,cooldown=0", NULL},
        0);
    assert_int_equal(count_files("*Z-log.trace", NULL), 3);
    outcome_free(&outcome);
}

static void bad_input_is_explained(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        int status;
        const char *message;
    } cases[] = {
        {"go1.21/tour.trace", 1, "Go 1.22 or later"},
        {"not-traces/empty.out", 1, "empty"},
        {"not-traces/error-text.out", 1, "this is text"},
        {"not-traces/newer-go.out", 1, "newer gotrace"},
        {"damaged/cut-first-generation-1.26.trace", 1, "ends inside generation"},
        {"damaged/cut-1.23.trace", 3, "ends inside generation"},
        {"damaged/stray-text-1.26.trace", 3, "looks like text"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = WATCH(cases[i].name, cases[i].status, "--when", "stw>1s");
        assert_contains(outcome.err, cases[i].message);
        outcome_free(&outcome);
    }
    struct outcome outcome = WATCH("go1.26/tour.trace", 2, "--when", "stw>5");
    assert_contains(outcome.err, "\"5\" is not a duration");
    outcome_free(&outcome);
    outcome = WATCH("go1.26/tour.trace", 2, "--when", "log", "--header", "A: b");
    assert_contains(outcome.err, "--header is for a URL");
    outcome_free(&outcome);
    outcome = WATCH("go1.26/tour.trace", 0, "--when", "log", "--max-size", "1kB");
    assert_contains(outcome.err, "raise --max-size");
    outcome_free(&outcome);
    outcome = WATCH("go1.26/tour.trace", 0, "--when", "log", "--", "./no-such-program");
    assert_contains(outcome.err, "cannot run ./no-such-program");
    outcome_free(&outcome);
}

static void a_failed_write_leaves_no_file(void **state)
{
    (void)state;
    struct outcome outcome =
        run_on("go1.26/generations.trace",
               (const char *const[]){"sh", "-c", "ulimit -f 8 && exec \"$@\"", "sh", GOTRACE_COMMAND, "watch",
                                     "-", "--dir", folder.text, "--when", "log", NULL},
               1);
    assert_contains(outcome.err, "the snapshot for log is lost");
    assert_string_equal(outcome.out, "");
    assert_int_equal(count_files("*", NULL) + count_files(".gotrace*", NULL), 0);
    outcome_free(&outcome);
}

static void the_example_finds_the_tours_stuck_goroutine(void **state)
{
    (void)state;
    struct path path = path_join(folder.text, "out.trace");
    struct outcome outcome =
        run_on("go1.26/generations.trace", (const char *const[]){EXAMPLE, path.text, NULL}, 0);
    assert_contains(outcome.out, "blocked for ever");
    outcome_free(&outcome);
    outcome = RUN(GOTRACE_COMMAND, "disasm", path.text);
    assert_int_equal(outcome.status, 0);
    outcome_free(&outcome);
}

#define IN_A_FOLDER(test) cmocka_unit_test_setup_teardown(test, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_A_FOLDER(a_snapshot_gets_a_file_a_line_and_a_run),
        IN_A_FOLDER(the_suggested_command_explains_what_fired),
        IN_A_FOLDER(with_no_anomaly_nothing_is_written),
        IN_A_FOLDER(the_budget_removes_only_old_snapshots),
        IN_A_FOLDER(text_that_is_not_utf8_keeps_its_bytes),
        IN_A_FOLDER(names_that_match_nothing_are_named),
        IN_A_FOLDER(crossed_regions_are_judged_and_shown),
        IN_A_FOLDER(each_trace_on_a_pipe_is_watched),
        IN_A_FOLDER(bad_input_is_explained),
        IN_A_FOLDER(a_failed_write_leaves_no_file),
        IN_A_FOLDER(the_example_finds_the_tours_stuck_goroutine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
