/* `gotrace explain` on small traces whose paths can be worked out by hand, and on the planted ones. */
#include "cli/shell.h"
#include "core/text.h"
#include "reader/script.h"

#define STEPS "jq -r '[.path[] | \"\\(.from)-\\(.until) g\\(.g) \\(.state)\"] | join(\", \")'"
#define MUTEX "\"$DATA/planted/mutex-refreshCache-1.26.trace\""

/* Goroutines 1 and 2 run from the first event on. */
#define START                                                                                                \
    "m1 @0 ProcStatus 0 running; @0 GoStatus 1 none running; @0 ProcsChange 2;"                              \
    "m2 @0 ProcStatus 1 running; @0 GoStatus 2 none running;"

static void save_script(const char *script)
{
    struct bytes trace = script_trace(26, script);
    save_file("t", trace.data, trace.size);
    free(trace.data);
}

static void assert_steps(const char *options, const char *steps)
{
    assert_string_equal(shell(0, "gotrace explain t --json %s >json && " STEPS " json", options)->out, steps);
}

static void a_wait_belongs_to_its_waker(void **state)
{
    (void)state;
    save_script(START "m2 @50 GoBlock 'sleep' 1;"
                      "m1 @100 UserTaskBegin 7 0 'job'; @110 GoBlock 'chan receive' 1;"
                      "m2 @500 GoUnblock 2 1; @520 GoStart 2 2; @530 GoUnblock 1 1 1;"
                      "m1 @560 GoStart 1 2; @600 UserTaskEnd 7");
    assert_steps("", "100-110 g1 running, 110-500 g2 blocked, 500-520 g2 runnable, 520-530 g2 running, "
                     "530-560 g1 runnable, 560-600 g1 running\n");
    /* The waker is known only after the range. */
    assert_steps("--goroutine 1 --from 200ns --until 300ns", "200-300 g2 blocked\n");
    assert_steps("--task-id 7 --until 120ns", "100-110 g1 running, 110-120 g2 blocked\n");
    const char *words = shell(0, "gotrace explain t")->out;
    assert_contains(words, "Task 7 \"job\" took 500ns, from 100ns to 600ns.\n\n"
                           "      390ns   78%  waiting to receive from a channel in main.work (work.go:12),\n"
                           "                   woken by main.work (work.go:12) on goroutine 2,\n"
                           "                   which was asleep in main.work (work.go:12)\n");
}

static void sleep_and_network_are_a_goroutines_own(void **state)
{
    (void)state;
    save_script(START "m1 @100 UserRegionBegin 0 'read'; @110 GoBlock 'network';"
                      "m2 @200 GoUnblock 1 1; m1 @200 GoStart 1 2; @210 GoBlock 'sleep';"
                      "m2 @300 GoUnblock 1 3; m1 @300 GoStart 1 4; @310 UserRegionEnd 0 'read'");
    assert_steps("", "100-110 g1 running, 110-200 g1 blocked, 200-210 g1 running, 210-300 g1 blocked, "
                     "300-310 g1 running\n");
}

static void the_time_before_a_goroutine_is_its_creators(void **state)
{
    (void)state;
    save_script(START "m1 @100 UserTaskBegin 7 0 'job'; @150 GoCreate 3 1 1; @160 GoBlock 'forever';"
                      "@200 GoStart 3 1; @300 UserTaskEnd 7");
    assert_steps("", "100-150 g1 running, 150-200 g3 runnable, 200-300 g3 running\n");
    assert_contains(shell(0, "gotrace explain t")->out,
                    "before goroutine 3 (main.work) was started by main.work (work.go:12) on goroutine 1");
}

static void a_waker_may_be_created_after_the_range(void **state)
{
    (void)state;
    save_script(START
                "m1 @110 GoBlock 'select'; m2 @500 GoCreate 3; m1 @510 GoStart 3 1; @520 GoUnblock 1 1");
    assert_steps("--goroutine 1 --from 200ns --until 300ns", "200-300 g2 running\n");
}

static void a_goroutine_that_a_timer_made_leaves_the_wait_its_own(void **state)
{
    (void)state;
    save_script(START "m1 @100 UserTaskBegin 7 0 'job'; @110 GoBlock 'select';"
                      "@200 GoCreate 3; @210 GoStart 3 1; @220 GoUnblock 1 1; @230 GoDestroy;"
                      "@240 GoStart 1 2; @250 UserTaskEnd 7");
    assert_steps("", "100-110 g1 running, 110-200 g1 blocked, 200-210 g3 runnable, 210-220 g3 running, "
                     "220-240 g1 runnable, 240-250 g1 running\n");
    assert_contains(shell(0, "gotrace explain t")->out,
                    "90ns   60%  waiting in a select, until a timer fired\n");
}

static void a_task_may_outlast_its_goroutine_or_change_hands(void **state)
{
    (void)state;
    save_script(
        START
        "m1 @100 UserTaskBegin 1 0 'forgotten'; @100 UserTaskBegin 2 0 'handed'; @100 UserTaskBegin 3 0 "
        "'timed';"
        "@110 GoDestroy; m2 @200 UserTaskEnd 2; m1 @300 GoCreate 3; @300 GoStart 3 1; @310 UserTaskEnd 3");
    assert_steps("--task-id 1", "100-110 g1 running, 110-310 g1 absent\n");
    assert_contains(shell(0, "gotrace explain t --task-id 1")->out,
                    "200ns   95%  left open, after the end of goroutine 1\n");
    assert_contains(shell(0, "gotrace explain t --task-id 3")->out,
                    "200ns   95%  waiting for a timer, or a call from C, to start goroutine 3\n");
    const char *words = shell(0, "gotrace explain t --task-id 2")->out;
    assert_contains(words, "Goroutine 1 began it and handed it on. This is the path of goroutine 2,");
    assert_contains(words, "--goroutine 1 --from 100ns --until 200ns\n");
}

/* Of the 50,000 goroutines that come and go while goroutine 1 waits, one leads to its waker. */
static void a_long_wait_past_the_range_keeps_only_its_wakers(void **state)
{
    (void)state;
    struct text script = {0};
    text_string(&script,
                START "m1 @10 GoBlock 'select'; m2 @100 GoCreate 3; m1 GoStart 3 1; GoCreate 4; GoDestroy;");
    for (unsigned id = 10; id < 50010; id++)
        text_format(&script, "GoCreate %u; GoStart %u 1; GoDestroy;", id, id);
    text_string(&script, "GoStart 4 1; GoUnblock 1 1");
    save_script(text_terminated(&script));
    text_free(&script);
    assert_steps("--goroutine 1 --from 20ns --until 30ns --max-memory 4MiB", "20-30 g2 running\n");
}

static void a_state_from_many_generations_before_keeps_its_reason(void **state)
{
    (void)state;
#define NEXT(time)                                                                                           \
    "|; m1 @" #time " ProcStatus 0 running; @" #time " GoStatus 1 none running; @" #time                     \
    " GoStatus 2 none waiting;"
    save_script(START "m2 @50 GoBlock 'sleep' 1; @60 ProcStop;" NEXT(100) NEXT(200) NEXT(300) NEXT(
        400) "@410 UserTaskBegin 7 0 'job'; @420 GoBlock 'sync'; @500 GoUnblock 2 1; @500 GoStart 2 2;"
             "@500 GoUnblock 1 1; @500 GoDestroy; @500 GoStart 1 2; @510 UserTaskEnd 7");
    assert_string_equal(
        shell(0, "gotrace explain t --json | jq -c '.path[1] | [.g, .for, .reason, .stack[0].line]'")->out,
        "[2,1,\"sleep\",12]\n");
}

static void assists_pauses_regions_logs_and_holders_are_told(void **state)
{
    (void)state;
    save_script(START
                "m1 @100 UserTaskBegin 7 0 'job'; @110 UserRegionBegin 7 'inner'; @120 UserLog 7 'k' 'mine';"
                "@130 GCMarkAssistBegin 1; @200 GCMarkAssistEnd; @210 UserRegionEnd 7 'inner'; @300 GoStop "
                "'preempted';"
                "m2 @310 UserLog 0 'k' 'other'; @320 UserRegionBegin 0 'other'; @350 STWBegin 'GC mark "
                "termination' 1;"
                "@380 STWEnd; @390 UserLog 7 'k' 'of the task';"
                "m1 @400 GoStart 1 1; @410 UserTaskEnd 7; m2 @420 GoStop 'preempted' 1");
    assert_steps("", "100-130 g1 running, 130-200 g1 running, 200-300 g1 running, 300-400 g1 runnable, "
                     "400-410 g1 running\n");
    assert_string_equal(
        shell(0, "gotrace explain t --json | jq -c '[.path[].assist], .assists, .pauses, .regions, "
                 "[.logs[].value], .cpu_holders'")
            ->out,
        "[null,true,null,null,null]\n"
        "[{\"from\":130,\"until\":200,\"g\":1}]\n"
        "[{\"from\":350,\"until\":380,\"g\":2,\"reason\":\"GC mark termination\"}]\n"
        "[{\"from\":110,\"until\":210,\"g\":1,\"name\":\"inner\"}]\n"
        "[\"mine\",\"of the task\"]\n"
        "[{\"duration\":100,\"function\":\"main.work\"},{\"duration\":30,\"pause\":\"GC mark "
        "termination\"}]\n");
    const char *words = shell(0, "gotrace explain t")->out;
    assert_contains(words,
                    "while main.work had 50% of the CPUs (GOMAXPROCS=2), a pause of the whole program 15%\n");
    assert_contains(words, "70ns   23%  made to help the garbage collector as it allocated in main.work "
                           "(work.go:12), in region \"inner\"");
    assert_contains(words, "stood still for 30ns of this time, in 1 pause.");
}

#define THREE_TASKS                                                                                          \
    START                                                                                                    \
    "m1 @100 UserTaskBegin 1 0 'a'; @110 UserTaskEnd 1; @200 UserTaskBegin 2 0 'b'; @250 UserTaskEnd 2;"     \
    "@300 UserTaskBegin 3 0 'a'; @330 UserTaskEnd 3; @400 UserTaskBegin 4 0 'a';"                            \
    "@410 UserRegionBegin 0 'r'; @900 UserRegionEnd 0 'r'"

static void the_slowest_whole_instance_is_chosen(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "task 2 true\n"},
        {"--task a", "task 3 true\n"},
        {"--task a --slowest 9", "task 3 true\ntask 1 true\n"},
        {"--task a --until 305ns", "task 1 true\n"},
        {"--task a --from 305ns --until 350ns", "task 3 false\n"},
        {"--task-id 4", "task 4 false\n"},
        {"--task-id 1,4", "task 4 false\ntask 1 true\n"},
        {"--from 340ns", "region null true\n"},
        {"--goroutine 2", "goroutine null false\n"},
    };
    save_script(THREE_TASKS);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            shell(0, "gotrace explain t --json %s | jq -r '\"\\(.kind) \\(.task) \\(.whole)\"'", cases[i][0])
                ->out,
            cases[i][1]);
    const char *words = shell(0, "gotrace explain t --task a")->out;
    assert_contains(words, "It is the slowest of 2 with that name, which took 20ns on average.\n");
    assert_contains(
        words,
        "Task 4 \"a\" has not ended when the trace does, and lasts at least 500ns. To see it: --task-id 4\n");
    assert_contains(shell(0, "gotrace explain t")->out, "It is the slowest of 3 tasks.\n");
    assert_string_equal(shell(0, "gotrace explain t --task-id 1,9")->err,
                        "gotrace: t: warning: it has no task 9\n");
}

static void a_wrong_choice_gets_the_right_ones(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"--task c", "t has no task named \"c\"; it has \"a\", \"b\"\n"},
        {"--task-id 9", "t has no task 9; choose one such as 4 (a), 2 (b)\n"},
        {"--task b --until 50ns", "t has no task named \"b\" in that time, only outside it\n"},
        {"--region R", "t has no region named \"R\"; it has \"r\"\n"},
        {"--goroutine 9", "t has no goroutine 9; choose one such as 1\n"},
        {"--until 50ns",
         "t has no task or region in that time, only outside it; with --goroutine, choose one such as 1\n"},
    };
    save_script(THREE_TASKS);
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell(1, "gotrace explain t %s -o out", cases[i][0])->err, cases[i][1]);
    assert_false(file_exists("out"));
    assert_contains(shell(2, "gotrace explain t --task a --goroutine 1")->err,
                    "give --task or --goroutine, not both");
    assert_contains(shell(1, "gotrace explain \"$DATA/go1.7/tour.trace\" --task a")->err, "nor any other");
}

static void texts_stay_texts(void **state)
{
    (void)state;
    save_script(
        START
        "m1 @100 UserTaskBegin 7 0 '\x1b[2J'; @110 UserRegionBegin 7 '\xff\"'; @120 UserLog 7 '\a' '\r';"
        "@130 GoBlock '\x1b]0'; m2 @200 GoUnblock 1 1; m1 @210 GoStart 1 2; @300 UserTaskEnd 7");
    assert_null(strpbrk(shell(0, "gotrace explain t")->out, "\x1b\xff\a\r"));
    assert_null(strpbrk(shell(1, "gotrace explain t --task-id 8")->err, "\x1b\xff\a\r"));
    assert_string_equal(shell(0, "gotrace explain t --json | jq -c '[.name, .regions[0].name_base64]'")->out,
                        "[\"\\u001b[2J\",\"/yI=\"]\n");
}

static void a_wait_in_the_runtime_is_placed_at_the_caller_of_gopark(void **state)
{
    (void)state;
    assert_contains(shell(0, "gotrace explain \"$DATA/go1.26/busy.trace\" --task-id 3")->out,
                    "idle in runtime.gcBgMarkWorker (mgc.go:");
}

/* testdata/README.md says what is planted. */
static void planted_causes_lead(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"mutex-refreshCache-1.21", "which was asleep in main.refreshCache"},
        {"mutex-refreshCache-1.26", "which was asleep in main.refreshCache"},
        {"pipeline-readDisk-1.21", "from main.readDisk"},
        {"pipeline-readDisk-1.26", "from main.readDisk"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *words =
            shell(0, "gotrace explain \"$DATA/planted/%s.trace\" | head -n 8", cases[i][0])->out;
        assert_contains(words, "Task 24 \"request\" took 6");
        assert_contains(words, "It is the slowest of 40");
        assert_contains(words, cases[i][1]);
    }
}

static void any_source_gives_the_same(void **state)
{
    (void)state;
    shell(0,
          "for f in go1.26/generations go1.21/tour; do gotrace explain \"$DATA/$f.trace\" --slowest 3 >a && "
          "gzip <\"$DATA/$f.trace\" | gotrace explain - --slowest 3 >b && cmp a b || exit 1; done");
}

static void damage_and_limits_are_reported(void **state)
{
    (void)state;
    const struct outcome *outcome =
        shell(3, "gotrace explain \"$DATA/damaged/cut-1.23.trace\" --goroutine 1");
    assert_contains(outcome->out, "Goroutine 1 ");
    assert_int_equal(count_occurrences(outcome->err, "truncated at byte"), 1);
    assert_int_equal(
        count_occurrences(shell(0, "gotrace explain \"$DATA/damaged/regions-crossed-1.26.trace\"")->err,
                          "warning"),
        1);
    assert_contains(shell(1, "gotrace explain " MUTEX " --max-memory 1kB")->err, "--max-memory");
    assert_contains(shell(1, "gotrace explain \"$DATA/not-traces/pprof.out\"")->err, "pprof");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(a_wait_belongs_to_its_waker),
        SHELL_TEST(sleep_and_network_are_a_goroutines_own),
        SHELL_TEST(the_time_before_a_goroutine_is_its_creators),
        SHELL_TEST(a_waker_may_be_created_after_the_range),
        SHELL_TEST(a_goroutine_that_a_timer_made_leaves_the_wait_its_own),
        SHELL_TEST(a_task_may_outlast_its_goroutine_or_change_hands),
        SHELL_TEST(a_long_wait_past_the_range_keeps_only_its_wakers),
        SHELL_TEST(a_state_from_many_generations_before_keeps_its_reason),
        SHELL_TEST(assists_pauses_regions_logs_and_holders_are_told),
        SHELL_TEST(the_slowest_whole_instance_is_chosen),
        SHELL_TEST(a_wrong_choice_gets_the_right_ones),
        SHELL_TEST(texts_stay_texts),
        SHELL_TEST(a_wait_in_the_runtime_is_placed_at_the_caller_of_gopark),
        SHELL_TEST(planted_causes_lead),
        SHELL_TEST(any_source_gives_the_same),
        SHELL_TEST(damage_and_limits_are_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
