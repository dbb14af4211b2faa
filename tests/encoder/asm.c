/* The asm command. */
#include "codec.h"

#include <dirent.h>

#define HEAD "Trace Go1.22\nEventBatch gen=1 m=2 time=3\n"
#define STRING HEAD "Strings\nString id=1\n"

static struct outcome assemble_with(const char *text, const char *option)
{
    struct bytes input = {0};
    append_bytes(&input, text, strlen(text));
    struct outcome outcome =
        run_program((const char *const[]){GOTRACE_COMMAND, "asm", "-", "-o", "-", option, NULL}, &input);
    free(input.data);
    return outcome;
}

static struct bytes assemble(const char *text)
{
    struct outcome outcome = assemble_with(text, NULL);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    struct bytes trace = {0};
    append_bytes(&trace, outcome.out, outcome.out_size);
    outcome_free(&outcome);
    return trace;
}

static void assert_assembles_to(const char *text, struct bytes expected)
{
    struct bytes trace = assemble(text);
    assert_int_equal(trace.size, expected.size);
    assert_true(memcmp(trace.data, expected.data, trace.size) == 0);
    free(trace.data);
}

static void disasm_then_asm_gives_every_trace_back(void **state)
{
    (void)state;
    struct paths paths = list_testdata(VALID_TRACES);
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes trace = load_file(paths.items[i].text);
        struct outcome text = RUN(GOTRACE_COMMAND, "disasm", paths.items[i].text);
        assert_assembles_to(text.out, trace);
        outcome_free(&text);
        free(trace.data);
    }
    free(paths.items);
}

static void the_ways_that_people_type_it_agree(void **state)
{
    (void)state;
    static const char *const texts[] = {
        HEAD "ProcStop dt=4",
        "Trace Go1.22\nEventBatch gen=1 m=2 time=3 size=77777777\nProcStop dt=004\n",
        "\xef\xbb\xbfTrace Go1.22\r\nEventBatch gen=1 m=2 time=3\r\n\r\nProcStop dt=4\r\n",
        "Trace Go1.22\rEventBatch gen=1 m=2 time=3\rProcStop dt=4\r",
        "# a case\n\n Trace\tGo1.22 # old\nEventBatch gen=1\xc2\xa0m=2 time=3# none\n  # so\n\tProcStop dt = "
        "4 \n",
        "-- expect --\nFAILURE \"no # proc\"\n-- trace --\n" HEAD "ProcStop dt=4\n",
    };
    uint8_t expected[] = "go 1.22 trace\0\0\0\1\1\2\3\x82\x80\x80\x80\x80\x80\x80\x80\x80\0\x0b\4";
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_assembles_to(texts[i], (struct bytes){expected, sizeof expected - 1});
}

static void both_forms_of_a_record_are_kept(void **state)
{
    (void)state;
    uint8_t expected[] = "go 1.9 trace\0\0\0\0\x0c\1\x8c\2\3\4";
    assert_assembles_to("Trace Go1.9\nGCSweepDone dt=1\nGCSweepDone dt=2 swept_value=3 reclaimed_value=4",
                        (struct bytes){expected, sizeof expected - 1});
}

static void texts_are_go_literals(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {STRING "data=\"\\a\\b\\f\\n\\r\\t\\v\\\\\\\" #'\"", "\a\b\f\n\r\t\v\\\" #'"},
        {STRING "data=\"\\xfF\\101\\u00e9\\u20AC\\U0001f600\\u0041\xc3\xa9\" # six",
         "\xff"
         "A\xc3\xa9\xe2\x82\xac\xf0\x9f\x98\x80"
         "A\xc3\xa9"},
        {STRING "data=`\\n\"\xff`", "\\n\"\xff"},
        {STRING "data='\\''", "'"},
        {STRING "data=\"\"", ""},
        {STRING, ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes trace = assemble(cases[i][0]);
        struct records records = decode_all(trace);
        assert_names(records, "EventBatch Strings String");
        assert_int_equal(records.items[2].data_size, strlen(cases[i][1]));
        assert_memory_equal(records.items[2].data, cases[i][1], strlen(cases[i][1]));
        free(records.items);
        free(trace.data);
    }
}

static void errors_give_line_column_and_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", ":1:1: expected a first line"},
        {"EventBatch gen=1", ":1:1: expected a first line that names the format, such as \"Trace Go1.26\""},
        {"go 1.22 trace", ":1:1: this is a binary trace"},
        {"\xff\xfeT", ":1:1: the text looks like UTF-16"},
        {"Trace 1.22", ":1:7: expected a release"},
        {"Trace Go1.27", ":1:7: this gotrace knows"},
        {"Trace Go1.0", ":1:7: this gotrace knows"},
        {"-- expect --\nSUCCESS\n", "not followed by"},
        {HEAD "GoSwitch dt=1", ":3:1: expected the name of a record of format 1.22, found \"GoSwitch\""},
        {HEAD "\x1b[2J", ":3:1: expected the name of a record of format 1.22, found \"\\x1b[2J\""},
        {HEAD "\r\n\r\nGoStart dt=1 g_seq=1", ":5:14: expected \"g=\" of GoStart"},
        {HEAD "GoStart dt=1", ":3:13: expected \"g=\" of GoStart, found nothing"},
        {HEAD "ProcStop\xc2\xa0"
              "dt=-1",
         ":3:13: expected a decimal number"},
        {HEAD "ProcStop dt=18446744073709551616", ":3:13: expected a decimal number"},
        {HEAD "ProcStop dt=1 g=2", ":3:15: expected the end of the line"},
        {HEAD "Stacks\nStack id=1 nframes=1\n", ":5:1: expected \"pc=\" of a frame"},
        {HEAD "Stacks\nStack id=1 nframes=99999999999\n", "no format allows"},
        {STRING "data=abc", ":5:6: expected a text"},
        {STRING "data=\"abc", ":5:6: this quote is not closed"},
        {STRING "data='ab'", ":5:6: single quotes"},
        {STRING "data=\"a\\'\"", ":5:8: this is not one of Go's escapes"},
        {STRING "data=\"\\400\"", ":5:7: this is not"},
        {STRING "data=\"\\ud800\"", ":5:7: this is not"},
        {STRING "data=\"\\x4", ":5:7: this is not"},
        {STRING "data=\"\xe9\"", ":5:7: this byte is not UTF-8"},
        {"Trace Go1.22\n  ProcStop dt=1\n\n", ":2:3: ProcStop record stands outside any batch"},
        {HEAD "String id=1\ndata=\"a\"\n", ":3:1: String record needs a batch that starts with Strings"},
        {"Trace Go1.21\nString id=0\ndata=\"a\"\n", ":2:1: String record has the reserved id 0"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = assemble_with(cases[i][0], NULL);
        assert_contains(outcome.err, cases[i][1]);
        assert_int_equal(outcome.status, 1);
        assert_int_equal(outcome.out_size, 0);
        outcome_free(&outcome);
    }
}

static void an_endless_line_is_refused(void **state)
{
    (void)state;
    size_t size = 17 << 20;
    char *text = calloc(size + 1, 1);
    assert_non_null(text);
    struct outcome outcome = assemble_with(memset(text, 'x', size), NULL);
    assert_contains(outcome.err, ":1:1: the line is longer than");
    outcome_free(&outcome);
    free(text);
}

static void framing_is_supplied_only_on_request(void **state)
{
    (void)state;
    const char *unended = "Trace Go1.26\nEventBatch gen=1 m=2 time=3\nSync\n";
    struct outcome outcome = assemble_with(unended, NULL);
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "warning: generation 1 has no EndOfGeneration");
    assert_int_equal(walk_trace((uint8_t *)outcome.out, outcome.out_size).records, 2);
    outcome_free(&outcome);

    outcome = assemble_with("Trace Go1.26\nFrequency freq=1\nProcStop dt=1\n", "--frame");
    struct records records = decode_all((struct bytes){(uint8_t *)outcome.out, outcome.out_size});
    assert_names(records, "EventBatch Sync Frequency EventBatch ProcStop EndOfGeneration");
    free(records.items);
    outcome_free(&outcome);
}

static size_t count_files(const char *path)
{
    size_t count = 0;
    DIR *folder = opendir(path);
    assert_non_null(folder);
    while (readdir(folder))
        count++;
    closedir(folder);
    return count - 2;
}

static void bad_text_leaves_no_file_and_the_old_one_whole(void **state)
{
    (void)state;
    struct path folder = make_temp_folder();
    struct path text = path_join(folder.text, "case.txt");
    struct path out = path_join(folder.text, "case.trace");
    struct bytes lines = {0};
    append_bytes(&lines, "Trace Go1.21\n", 13);
    for (int i = 0; i < 20000; i++) /* More than the encoder holds back. */
        append_bytes(&lines, "ProcStop dt=999999999999999999\n", 31);
    append_bytes(&lines, "oops\n", 5);
    save_file(text.text, lines.data, lines.size);
    for (size_t exists = 0; exists <= 1; exists++) {
        if (exists)
            save_file(out.text, "old", 3);
        struct outcome outcome = RUN(GOTRACE_COMMAND, "asm", text.text, "-o", out.text);
        assert_int_equal(outcome.status, 1);
        assert_contains(outcome.err, "case.txt:20002:1: ");
        assert_int_equal(count_files(folder.text), 1 + exists);
        outcome_free(&outcome);
    }
    struct bytes old = load_file(out.text);
    assert_string_equal(old.data, "old");
    free(old.data);
    free(lines.data);
    remove_folder(folder.text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(disasm_then_asm_gives_every_trace_back),
        cmocka_unit_test(the_ways_that_people_type_it_agree),
        cmocka_unit_test(both_forms_of_a_record_are_kept),
        cmocka_unit_test(texts_are_go_literals),
        cmocka_unit_test(errors_give_line_column_and_cause),
        cmocka_unit_test(an_endless_line_is_refused),
        cmocka_unit_test(framing_is_supplied_only_on_request),
        cmocka_unit_test(bad_text_leaves_no_file_and_the_old_one_whole),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
