/* stats, disasm, dump and check. */
#include "story.h"

static void stats_counts_what_was_written(void **state)
{
    (void)state;
    assemble_story();
    const char *json = shell(0, "gotrace stats story --json")->out;
    assert_contains(
        json, "{\"format\":\"1.23\",\"releases\":[\"1.23\",\"1.24\"],\"duration\":1000000,\"events\":31,");
    assert_contains(json, "\"STWBegin\":{\"count\":2,\"bytes\":8}");
    const char *table = shell(0, "gotrace stats story")->out;
    assert_contains(table, "1.23, written by Go 1.23 and 1.24\nduration  1.000ms\nevents    31\n");
}

static void stats_accounts_for_every_byte(void **state)
{
    (void)state;
    struct paths traces = list_testdata(VALID_TRACES);
    for (size_t i = 0; i < traces.count; i++) {
        struct bytes trace = load_file(traces.items[i].text);
        const char *json = shell(0, "gotrace stats --json '%s'", traces.items[i].text)->out;
        uint64_t bytes = 16;
        uint64_t events = 0;
        for (const char *type = json; (type = strstr(type + 1, "{\"count\":"));) {
            events += number_after(type, "\"count\":");
            bytes += number_after(type, "\"bytes\":");
        }
        assert_int_equal(bytes, trace.size);
        assert_int_equal(number_after(json, "\"bytes\":"), trace.size);
        assert_int_equal(number_after(json, "\"events\":"), events);
        free(trace.data);
    }
    free(traces.items);
}

static void disasm_prints_the_text_form(void **state)
{
    (void)state;
    assemble_story();
    assert_string_equal(shell(0, "gotrace disasm story | sed 's/size=.*/size=0/'")->out, story);

    static const char old[] = "go 1.5 trace\0\0\0\0"
                              "\x41\x00\x02\x03"
                              "\xc3\x03\x01\x01\x4d"
                              "\x02\x09\x00";
    save_file("old", old, sizeof old - 1);
    assert_string_equal(shell(0, "gotrace disasm old")->out,
                        "Trace Go1.5\nBatch p=0 seq=2 time=3\n"
                        "Stack id=1 nframes=1\n\tpc=77\nFrequency freq=9 filler=0\n");
    const struct outcome *cut = shell(3, "head -c 24 old | gotrace disasm -");
    assert_string_equal(cut->out, "Trace Go1.5\nBatch p=0 seq=2 time=3\n");
    assert_contains(cut->err, "truncated at byte 20");
    assert_contains(cut->err, "4 of its 24 bytes");
    assert_string_equal(shell(1, "head -c 18 old | gotrace disasm -")->out, "");
    assert_contains(shell(0, "gotrace disasm \"$DATA/go1.20/tour.trace\"")->out, " pad=1\n\tpc=");
}

static void dump_prints_aligned_and_escaped_lines(void **state)
{
    (void)state;
    assemble_story();
    assert_string_equal(
        shell(0, "gotrace dump story --stacks --type GoCreate,GoStatus,UserLog,GoDestroy")->out,
        "  0.000001000  m=7       p=0   g=-       GoStatus             target=1 thread=7 status=running\n"
        "  0.000010000  m=7       p=0   g=1       GoCreate             target=2\n"
        "        main.main  m.go:3\n"
        "      starts in\n"
        "        main.\\awork  m.go:8\n"
        "  0.000100000  m=7       p=0   g=1       UserLog              task=0 key=\"\" "
        "value=\"\\x1b[2J\\n\\xff\"\n"
        "  0.000400000  m=7       p=0   g=2       GoDestroy\n"
        "  0.001000000  m=-       p=-   g=-       GoStatus             target=9 thread=- status=waiting\n");
}

static void dump_prints_json_lines(void **state)
{
    (void)state;
    assemble_story();
    const char *json = shell(0, "gotrace dump story --json")->out;
    assert_contains(
        json, "{\"time\":10000,\"type\":\"GoCreate\",\"m\":7,\"p\":0,\"g\":1,\"target\":2,"
              "\"target_stack\":[{\"pc\":32,\"func\":\"main.\\u0007work\",\"file\":\"m.go\",\"line\":8}],"
              "\"stack\":[{\"pc\":16,\"func\":\"main.main\",\"file\":\"m.go\",\"line\":3}]}\n");
    assert_contains(json, "\"reason\":\"sleep\",\"stack\":[{\"pc\":16,\"func\":\"main.main\",\"file\":\"m."
                          "go\",\"line\":3}]}\n");
    assert_contains(json, "\"key\":\"\",\"value\":\"\\u001b[2J\\n\\ufffd\",\"value_base64\":\"G1sySgr/\"}\n");
    assert_contains(json, "{\"time\":1000000,\"type\":\"GoStatus\",\"target\":9,\"status\":4}\n");
    assert_contains(shell(0, "gotrace dump --json --type GoSyscallEnd \"$DATA/go1.11/tour.trace\"")->out,
                    ",\"invented\":true}\n");
}

static void json_gives_back_bytes_that_are_not_utf8(void **state)
{
    (void)state;
    assert_string_equal(shell(0, "gotrace dump --json \"$DATA/reports/binary-logs-1.26.trace\" | "
                                 "jq -r '.value_base64 // empty' | while read -r value; do "
                                 "echo $value | base64 -d | od -An -tx1; done")
                            ->out,
                        " 83 82 81 fe 00 ff f1 80\n 93 92 91 ff 00 fe f2 90\n");
    assemble_story();
    assert_null(strstr(shell(0, "gotrace dump story --json | grep -v UserLog")->out, "_base64"));
    shell(0, "{ sed 's/data=\".*/data=\"\\\\xff\"/;s/key_string=0/key_string=1/' story.txt; "
             "printf '%%s\\n' 'ExperimentalBatch exp=1 gen=1 m=7 time=3000' 'data=\"\\xff\"'; "
             "} | gotrace asm - -o binary");
    assert_string_equal(shell(0, "gotrace dump binary --json | grep -o '[a-z]*_base64\":\"/w==\"' | "
                                 "cut -d _ -f 1 | sort -u | tr '\\n' ' '")
                            ->out,
                        "data file func key reason value ");
    assert_contains(shell(0, "gotrace check --json binary")->out, "\"reason_base64\":\"/w==\"");
}

static void json_without_stacks_keeps_all_else(void **state)
{
    (void)state;
    shell(0, "gotrace dump --json " TOUR " >full && grep -q '\"target_stack\"' full && "
             "jq -c 'del(.stack, .target_stack)' full >want && "
             "gotrace dump --json --no-stacks " TOUR " | jq -c . | cmp - want");
}

static void dump_filters_combine(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--from 30us --until 70us", "STWBegin STWEnd STWBegin "},
        {"--goroutine 2", "GoCreate GoStart GoDestroy "},
        {"--goroutine 2,9 --from 400us", "GoDestroy GoStatus "},
        {"--type 'gc*' --type GOBLOCK", "GCBegin GCEnd GoBlock "},
        {"--type GoBlock --goroutine 2", ""},
    };
    assemble_story();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            shell(0, "gotrace dump story %s >out && cut -c 42- out | cut -d ' ' -f 1 | tr '\\n' ' '",
                  cases[i][0])
                ->out,
            cases[i][1]);
}

static void check_summarizes(void **state)
{
    (void)state;
    assemble_story();
    assert_string_equal(shell(0, "gotrace check story --strict")->out,
                        "story: ok\n"
                        "  format         1.23, written by Go 1.23 and 1.24\n"
                        "  duration       1.000ms\n"
                        "  events         15\n"
                        "  generations    1\n"
                        "  goroutines     3\n"
                        "  GC cycles      1\n"
                        "  longest pause  30.000us, at 40.000us, for \"long\"\n");
    assert_contains(shell(1, "gotrace check \"$DATA/go1.26/tour.trace\" --max-memory 10k")->err,
                    "--max-memory is too low");
}

static void the_memory_limit_is_not_taken_for_damage(void **state)
{
    (void)state;
    const struct outcome *outcome =
        shell(0, "kib=32; until gotrace dump \"$DATA/go1.26/tour.trace\" --max-memory ${kib}K >/dev/null; do "
                 "[ $? = 1 ] && [ $kib -lt 9000 ] || exit 9; kib=$((kib + 32)); done");
    assert_contains(outcome->err, "; --max-memory raises it\n");
    assert_null(strstr(outcome->err, "repair"));
}

static void check_passes_real_traces_without_a_word(void **state)
{
    (void)state;
    assert_string_equal(
        shell(0, "for f in \"$DATA\"/go1.*/*.trace; do gotrace check \"$f\" || exit; done")->err, "");
}

static void check_warns_of_what_it_mends(void **state)
{
    (void)state;
    static const char *const names[] = {"regions-crossed-1.26", "region-ended-twice-1.21", "clock-skew-1.19",
                                        "missing-stacks-1.25"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct outcome *outcome = shell(0, "gotrace check \"$DATA/damaged/%s.trace\"", names[i]);
        assert_contains(outcome->out, "readable, with ");
        assert_contains(outcome->err, "warning at byte ");
        shell(1, "gotrace check --strict \"$DATA/damaged/%s.trace\"", names[i]);
    }
}

static void damage_is_reported_with_the_bytes_lost(void **state)
{
    (void)state;
    static const char *const routes[] = {"gotrace dump cut", "cat cut | gotrace dump -",
                                         "gzip <cut | gotrace dump -"};
    /* After the whole trace, the start of a batch that belongs to no whole generation. */
    shell(0, "cat \"$DATA/go1.26/tour.trace\" >cut && gotrace dump cut >want && printf '\\1\\2\\3' >>cut");
    for (size_t i = 0; i < COUNT_OF(routes); i++) {
        const char *said = shell(3, "%s >got", routes[i])->err;
        assert_contains(said, "truncated at byte ");
        assert_contains(said, ": 3 of its ");
        assert_contains(said, "gotrace repair");
        shell(0, "cmp want got");
    }
    assert_contains(shell(1, "gotrace check cut")->out, "cut: truncated");
    assert_string_equal(shell(1, "gotrace dump \"$DATA/damaged/cut-first-generation-1.26.trace\"")->out, "");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(stats_counts_what_was_written),
        SHELL_TEST(stats_accounts_for_every_byte),
        SHELL_TEST(disasm_prints_the_text_form),
        SHELL_TEST(dump_prints_aligned_and_escaped_lines),
        SHELL_TEST(dump_prints_json_lines),
        SHELL_TEST(json_gives_back_bytes_that_are_not_utf8),
        SHELL_TEST(json_without_stacks_keeps_all_else),
        SHELL_TEST(dump_filters_combine),
        SHELL_TEST(check_summarizes),
        SHELL_TEST(the_memory_limit_is_not_taken_for_damage),
        SHELL_TEST(check_passes_real_traces_without_a_word),
        SHELL_TEST(check_warns_of_what_it_mends),
        SHELL_TEST(damage_is_reported_with_the_bytes_lost),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
