/* What check advises, its JSON, and many files for check and stats. */
#include "story.h"

#define ADVICE "'gotrace repair' mends it for Go's tools"

#define SAMPLE_WITHOUT_STACK                                                                                 \
    "$a EventBatch gen=1 m=7 time=3000\\nCPUSamples\\nCPUSample time=1005 m=7 p=0 g=1 stack=9"
#define START_BEFORE_CREATION                                                                                \
    "s/dt=9 /dt=900 /;s/^GoStart /EventBatch gen=1 m=8 time=1001\\nProcStatus dt=0 p=1 pstatus=1\\n&/"
#define BLOCK_WITHOUT_STACK "/^GoBlock/s/stack=1/stack=9/"

static void expect_advice(const char *file, bool go_refuses)
{
    const char *verdict = shell(0, "gotrace check %s", file)->out;
    assert_contains(verdict, "readable, with ");
    assert_int_equal(count_occurrences(verdict, "repair"), go_refuses);
    assert_int_equal(count_occurrences(verdict, ADVICE), go_refuses);
    assert_int_equal(count_occurrences(shell(0, "gotrace check --json %s", file)->out, "\"go_refuses\":true"),
                     go_refuses);
}

/* The verdicts are those of Go 1.26's reader. */
static void repair_is_advised_only_where_go_refuses(void **state)
{
    (void)state;
    static const struct {
        const char *edit;
        bool go_refuses;
    } cases[] = {
        {START_BEFORE_CREATION, false},
        {SAMPLE_WITHOUT_STACK, false},
        {BLOCK_WITHOUT_STACK, true},
        {BLOCK_WITHOUT_STACK ";" SAMPLE_WITHOUT_STACK, true},
        {"s/func=5/func=55/", true},
        {"s/Go1.23/Go1.25/;s/^Frequency/Sync\\n&/", true}, /* No ClockSnapshot. */
    };
    assemble_story();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell(0, "sed '%s' story.txt | gotrace asm - -o flawed", cases[i].edit);
        expect_advice("flawed", cases[i].go_refuses);
    }
    shell(0, "gotrace disasm \"$DATA/go1.21/tour.trace\" | sed '/^GoSleep/s/stack=.*/stack=99999/' | "
             "gotrace asm - -o old && cp \"$DATA\"/damaged/* .");
    expect_advice("old", false);
    static const char *const refused[] = {"regions-crossed-1.26.trace", "region-ended-twice-1.21.trace",
                                          "clock-skew-1.19.trace", "missing-stacks-1.25.trace"};
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        expect_advice(refused[i], true);
}

static void a_wrong_clock_is_repaired_for_its_own_sake(void **state)
{
    (void)state;
    shell(0, "cp \"$DATA/reports/windows-clock-1.22.trace\" in");
    assert_contains(shell(0, "gotrace check in")->out, " warnings; 'gotrace repair' corrects its clock\n");
    assert_string_equal(shell(0, "gotrace check --json in | jq -c '[.go_refuses, .warnings[].kind]'")->out,
                        "[null,\"wrong_clock\"]\n");
}

static void stats_warns_of_a_wrong_clock(void **state)
{
    (void)state;
    shell(0, "cp \"$DATA/reports/windows-clock-1.22.trace\" in");
    assert_contains(shell(0, "gotrace stats in")->err, "256 times too high");
    assert_contains(shell(0, "gotrace stats --json - <in")->err, "256 times too high");
    assert_contains(shell(3, "head -c 55 in | gotrace stats -")->err, "256 times too high");
    assert_contains(shell(3, "gotrace stats \"$DATA/reports/junk-frequency-1.19.trace\"")->err,
                    "frequency of 266, which may be stray bytes");
    /* Another writer's clock may well be that fast. */
    shell(0, "gotrace repair in --to 1.22 -o repaired && gotrace convert in --to 1.22 -o converted && "
             "gotrace disasm in | sed 's/Not worker/other/' | gotrace asm - -o foreign");
    assert_string_equal(shell(0, "gotrace check repaired converted foreign")->err, "");
    assert_string_equal(shell(0, "gotrace stats repaired converted foreign \"$DATA\"/go1.*/*.trace")->err,
                        "");
}

static void the_advice_agrees_with_strict_mode(void **state)
{
    (void)state;
    shell(0, "for release in 1.21 1.26; do "
             "gotrace mutate \"$DATA/go$release/tour.trace\" --count 100 -o m || exit; done");
    shell(1, "gotrace check m/* >verdicts");
    shell(0, "grep readable verdicts | grep mends | cut -d : -f 1 >advised && test -s advised && "
             "grep readable verdicts | grep -v mends | cut -d : -f 1 >spared && test -s spared");
    shell(0, "gotrace check --strict $(cat spared)");
    assert_null(strstr(shell(1, "gotrace check --strict --json $(cat advised)")->out, "\"verdict\":\"ok\""));
}

static void json_has_the_verdict_and_the_figures(void **state)
{
    (void)state;
    assemble_story();
    assert_string_equal(shell(0, "gotrace check --json story")->out,
                        "{\"file\":\"story\",\"verdict\":\"ok\",\"format\":\"1.23\",\"duration\":1000000,"
                        "\"events\":15,\"generations\":1,\"goroutines\":3,\"gc_cycles\":1,\"longest_pause\":"
                        "{\"duration\":30000,\"time\":40000,\"reason\":\"long\"},\"warnings\":[]}\n");
}

static void json_has_a_line_for_every_file(void **state)
{
    (void)state;
    assemble_story();
    shell(0, "sed 's/stack=1$/stack=9/' story.txt | gotrace asm - -o flawed && head -c 18 story >short && "
             "sed 's/^GoStart .*/&\\n&/' story.txt | gotrace asm - -o wrong && "
             "gzip <story >gz && (head -c $(($(wc -c <gz) - 8)) gz; echo 1234567) >bad-sum");
    shell(1, "gotrace check --json missing flawed short wrong bad-sum story.txt - <story >lines");
    assert_string_equal(
        shell(0, "jq -c '[.file, .verdict, (.warnings | map([.kind, .count])), (.error | keys?)]' lines")
            ->out,
        "[\"missing\",\"failed\",[],[\"message\"]]\n"
        "[\"flawed\",\"readable\",[[\"missing_id\",2]]]\n"
        "[\"short\",\"truncated\",[],[\"message\",\"offset\"]]\n"
        "[\"wrong\",\"corrupt\",[],[\"message\",\"offset\"]]\n"
        "[\"bad-sum\",\"bad_compression\",[],[\"message\"]]\n"
        "[\"story.txt\",\"failed\",[],[\"message\"]]\n"
        "[\"-\",\"ok\",[]]\n");
    const char *messages = shell(0, "jq -r '(.error // .warnings[]).message' lines")->out;
    assert_contains(messages, "No such file");
    assert_contains(messages, "refers to stack 9");
    assert_contains(messages, "gzip stream is damaged");
    assert_contains(messages, "gotrace asm");
}

static void many_files_give_what_each_does_alone(void **state)
{
    (void)state;
    static const char *const commands[] = {"check", "check --json", "stats --json"};
    shell(0, "cp " TOUR " a && cp \"$DATA/damaged/cut-1.23.trace\" b && cp \"$DATA/go1.5/tour.trace\" c");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell(0, "for file in a missing b c; do gotrace %s $file; done >want 2>&1", commands[i]);
        shell(1, "gotrace %s a missing b c >got 2>&1", commands[i]);
        shell(0, "cmp want got");
    }
    shell(0, "{ echo 'file      a'; gotrace stats a; echo; echo 'file      c'; gotrace stats c; } >want");
    shell(1, "gotrace stats missing a c >got");
    shell(0, "cmp want got");
    assert_string_equal(shell(0, "gotrace stats --json a c | jq -r .file")->out, "a\nc\n");
    assert_int_equal(count_occurrences(shell(1, "gotrace check a missing >&-")->err, "\n"), 1);
}

static void the_worst_status_is_the_most_severe(void **state)
{
    (void)state;
    shell(0, "cp " TOUR " good && cp \"$DATA/damaged/cut-1.23.trace\" part");
    shell(0, "gotrace stats good good && gotrace check good good");
    shell(3, "gotrace stats good part good");
    shell(1, "gotrace stats part missing good");
    shell(1, "gotrace stats missing part");
    shell(1, "gotrace check part good");
}

static void a_file_name_stays_text(void **state)
{
    (void)state;
    shell(0, "mkdir d && cp " TOUR " \"d/$(printf '\\033\\377')\"");
    assert_contains(shell(0, "gotrace stats d/* d/*")->out, "file      d/\\x1b\\xff\n");
    static const char member[] = "\"file\":\"d/\\u001b\\ufffd\",\"file_base64\":\"ZC8b/w==\"";
    assert_contains(shell(0, "gotrace stats --json d/*")->out, member);
    assert_contains(shell(0, "gotrace check --json d/*")->out, member);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(repair_is_advised_only_where_go_refuses),
        SHELL_TEST(a_wrong_clock_is_repaired_for_its_own_sake),
        SHELL_TEST(stats_warns_of_a_wrong_clock),
        SHELL_TEST(the_advice_agrees_with_strict_mode),
        SHELL_TEST(json_has_the_verdict_and_the_figures),
        SHELL_TEST(json_has_a_line_for_every_file),
        SHELL_TEST(many_files_give_what_each_does_alone),
        SHELL_TEST(the_worst_status_is_the_most_severe),
        SHELL_TEST(a_file_name_stays_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
