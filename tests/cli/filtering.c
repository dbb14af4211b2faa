/* filter. */
#include "deeds.h"

#include <inttypes.h>
#include <stdio.h>

#define SHORT_SYSCALLS "\"$DATA/reports/short-syscalls-1.26.trace\""

static bool has_prefix(unsigned type, const char *prefix)
{
    return type != 0 && strncmp(gotrace_type_name(type), prefix, strlen(prefix)) == 0;
}

static void check_dropping(struct random *random, uint64_t slack)
{
    static const char *const prefixes[] = {"CPU",      "STW",        "GCSweep", "GCMarkAssist",
                                           "GC",       "HeapAlloc",  "GoLabel", "UserLog",
                                           "UserTask", "UserRegion", "Heap"};
    const char *one = prefixes[random_below(random, COUNT_OF(prefixes))];
    const char *other = prefixes[random_below(random, COUNT_OF(prefixes))];
    shell(0, "gotrace filter in --drop '%s*,%s*' -o out", one, other);
    struct deeds want = load_deeds("in");
    for (struct deed *deed = want.items; deed < want.items + want.count; deed++)
        deed->type = has_prefix(deed->type, one) || has_prefix(deed->type, other) ? 0 : deed->type;
    assert_same_deeds(want, load_deeds("out"), slack);
}

static void dropping_leaves_all_else_where_it_was(void **state)
{
    (void)state;
    for_each_trace(check_dropping);
}

static void check_short_syscalls(struct random *random, uint64_t slack)
{
    uint64_t least = UINT64_C(1) << random_below(random, 32);
    shell(0, "gotrace filter in --min-syscall %" PRIu64 "ns -o out", least);
    struct deeds want = load_deeds("in");
    struct deed *begin = NULL;
    for (struct deed *deed = want.items; deed < want.items + want.count; deed++) {
        if (deed->type == GOTRACE_EV_GO_SYSCALL_BEGIN)
            begin = deed;
        else if (deed->type == GOTRACE_EV_GO_SYSCALL_END && begin && begin->thread == deed->thread &&
                 deed->time - begin->time < least)
            begin->type = deed->type = 0;
    }
    assert_same_deeds(want, load_deeds("out"), slack);
}

static void short_system_calls_go_and_nothing_else(void **state)
{
    (void)state;
    for_each_trace(check_short_syscalls);
}

static void the_long_calls_stay_among_thousands_of_short_ones(void **state)
{
    (void)state;
    shell(0, "gotrace dump " SHORT_SYSCALLS
             " --type GoSyscallBegin --stacks | grep -c syscall.Nanosleep | grep -x 5");
    assert_contains(shell(0, "gotrace filter " SHORT_SYSCALLS " --min-syscall 1ms -o out")->err, "of 5,00");
    shell(0, "gotrace dump out --type GoSyscallBegin --stacks | grep -c syscall.Nanosleep | grep -x 5");
    /* Two of the writes lost their procs. */
    shell(0, "gotrace dump out --type GoSyscallBegin | wc -l | grep -x ' *7'");
}

static void a_short_call_may_span_generations(void **state)
{
    (void)state;
    static const char text[] = "Trace Go1.23\n"
                               "EventBatch gen=1 m=7 time=1000\n"
                               "ProcStatus dt=0 p=0 pstatus=1\nGoStatus dt=1 g=1 m=7 gstatus=2\n"
                               "GoSyscallBegin dt=9 p_seq=1 stack=0\n"
                               "EventBatch gen=1 m=8 time=1011\n"
                               "ProcStatus dt=0 p=1 pstatus=1\nGoStatus dt=0 g=2 m=8 gstatus=2\n"
                               "UserLog dt=1 task=0 key_string=1 value_string=1 stack=1\n"
                               "EventBatch gen=1 m=8 time=1012\nFrequency freq=1000000\n"
                               "EventBatch gen=1 m=8 time=1012\nStacks\n"
                               "Stack id=1 nframes=1\n\tpc=16 func=1 file=1 line=3\n"
                               "EventBatch gen=1 m=8 time=1012\nStrings\nString id=1\n\tdata=\"first\"\n"
                               "EventBatch gen=2 m=7 time=1013\n"
                               "ProcStatus dt=0 p=0 pstatus=3\nGoStatus dt=0 g=1 m=7 gstatus=3\n"
                               "GoSyscallEnd dt=2\nGoDestroy dt=5\n"
                               "EventBatch gen=2 m=7 time=1020\nFrequency freq=1000000\n"
                               "EventBatch gen=2 m=7 time=1020\nStrings\nString id=1\n\tdata=\"later\"\n";
    save_file("text", text, sizeof text - 1);
    shell(0, "gotrace asm text -o in");
    const char *dump = "-o out && gotrace check --strict out && gotrace dump out --stacks";
    assert_int_equal(
        count_occurrences(shell(0, "gotrace filter in --min-syscall 5us %s", dump)->out, "GoSyscall"), 2);
    const char *shown = shell(0, "gotrace filter in --min-syscall 5001ns %s", dump)->out;
    assert_int_equal(count_occurrences(shown, "yscall"), 0);
    assert_contains(shown, "first  first:3");
    assert_contains(shown, "0.000020000  m=7       p=0   g=1       GoDestroy");
}

/* Those that a selection may leave out or make up, even for a chosen goroutine. */
static bool is_about_others(unsigned type)
{
    return has_prefix(type, "Proc") || has_prefix(type, "GoSwitch") || has_prefix(type, "UserTask") ||
           has_prefix(type, "GCSweep") || type == GOTRACE_EV_GC_BEGIN || type == GOTRACE_EV_GC_END;
}

static bool is_among(uint64_t id, const uint64_t *ids, size_t count)
{
    while (count > 0 && ids[count - 1] != id)
        count--;
    return count > 0;
}

/* Returns how many deeds are those of other goroutines. */
static size_t expect_only(struct deeds deeds, const uint64_t *ids, size_t count)
{
    size_t others = 0;
    for (struct deed *deed = deeds.items; deed < deeds.items + deeds.count; deed++) {
        bool has_target = deed->target != GOTRACE_NONE && deed->type != GOTRACE_EV_CPU_SAMPLE;
        bool is_chosen = is_among(has_target ? deed->target : deed->goroutine, ids, count);
        others += !is_chosen && deed->type != 0 && !has_prefix(deed->type, "Proc") &&
                  deed->type != GOTRACE_EV_GC_SWEEP_END;
        /* A sample may be stamped before its goroutine's creation. */
        deed->type =
            is_chosen && !is_about_others(deed->type) && deed->type != GOTRACE_EV_CPU_SAMPLE ? deed->type : 0;
    }
    return others;
}

/* The half of a switch is spelled out, at the same time and on the same thread. */
static void overlook_half(struct deeds deeds, const struct deed *of_switch, uint64_t slack)
{
    for (struct deed *deed = deeds.items; deed < deeds.items + deeds.count; deed++)
        if (deed->thread == of_switch->thread && deed->time + slack - of_switch->time <= 2 * slack &&
            !has_prefix(deed->type, "GoSwitch"))
            deed->type = 0;
}

static void check_goroutines(struct random *random, uint64_t slack)
{
    struct deeds want = load_deeds("in");
    uint64_t ids[3];
    for (size_t count = 0; count < COUNT_OF(ids);) {
        const struct deed *deed = &want.items[random_below(random, want.count)];
        if (deed->goroutine != GOTRACE_NONE && deed->type != GOTRACE_EV_CPU_SAMPLE)
            ids[count++] = deed->goroutine;
    }
    shell(0, "gotrace filter in --goroutine %" PRIu64 ",%" PRIu64 " --goroutine %" PRIu64 " -o out", ids[0],
          ids[1], ids[2]);
    struct deeds got = load_deeds("out");

    for (const struct deed *deed = want.items; deed < want.items + want.count; deed++) {
        if (has_prefix(deed->type, "GoSwitch") &&
            is_among(deed->goroutine, ids, COUNT_OF(ids)) != is_among(deed->target, ids, COUNT_OF(ids))) {
            overlook_half(want, deed, slack);
            overlook_half(got, deed, slack);
        }
    }
    (void)expect_only(want, ids, COUNT_OF(ids));
    /* One goroutine may be made up to give GOMAXPROCS: it is created, starts and ends. */
    assert_in_range(expect_only(got, ids, COUNT_OF(ids)), 0, 3);
    assert_same_deeds(want, got, slack);
}

static void chosen_goroutines_keep_their_stories(void **state)
{
    (void)state;
    for_each_trace(check_goroutines);
}

static void a_goroutine_that_never_runs_still_gives_gomaxprocs(void **state)
{
    (void)state;
    shell(0, "gotrace dump " TOUR " --goroutine 2 --type GoStart | wc -l | grep -x ' *0'");
    assert_contains(
        shell(0, "gotrace filter " TOUR " --goroutine 2 -o - | gotrace dump - --type ProcsChange")->out,
        "procs=4");
}

#define TOTAL "--format folded | awk '{ sum += $NF } END { printf \"%%.0f\", sum }'"

static void a_task_keeps_its_profile(void **state)
{
    (void)state;
    static const char *const types[] = {"wall", "sync", "sched", "syscall"};
    struct paths traces = list_testdata("planted/*.trace");
    for (size_t i = 0; i < traces.count; i++) {
        shell(0, "gotrace convert '%s' -o in && gotrace filter in --task request -o out",
              traces.items[i].text);
        for (size_t type = 0; type < COUNT_OF(types); type++)
            shell(0,
                  "for t in in out; do gotrace profile $t --task request --type %s " TOTAL
                  " >$t.total; done; "
                  "cmp in.total out.total && { test %zu != 0 || test $(cat out.total) -gt 60000000; }",
                  types[type], type);
        shell(0, "for t in in out; do gotrace dump $t --type 'User*' >$t.txt; done; cmp in.txt out.txt");
        shell(0, "grep -q bystander in && ! grep -q bystander out");
    }
    free(traces.items);
}

static void a_goroutine_is_shown_while_it_works_for_the_task(void **state)
{
    (void)state;
    static const char text[] = "Trace Go1.23\n"
                               "EventBatch gen=1 m=7 time=1000\n"
                               "ProcStatus dt=0 p=0 pstatus=1\nGoStatus dt=0 g=1 m=7 gstatus=2\n"
                               "ProcsChange dt=1 procs_value=1 stack=0\n"
                               "GoCreate dt=1 new_g=2 new_stack=0 stack=0\n"
                               "UserTaskBegin dt=1 task=1 parent_task=0 name_string=1 stack=0\n"
                               "UserTaskBegin dt=1 task=2 parent_task=0 name_string=2 stack=0\n"
                               "UserTaskBegin dt=1 task=3 parent_task=1 name_string=3 stack=0\n"
                               "GoStop dt=1 reason_string=0 stack=0\nGoStart dt=1 g=2 g_seq=1\n"
                               "UserLog dt=1 task=2 key_string=2 value_string=2 stack=0\n"
                               "UserTaskEnd dt=1 task=3 stack=0\n"
                               "HeapAlloc dt=1 heapalloc_value=5\n"
                               "UserTaskEnd dt=1 task=1 stack=0\n"
                               "GoDestroy dt=1\nGoStart dt=1 g=1 g_seq=1\n"
                               "HeapAlloc dt=1 heapalloc_value=6\n"
                               "EventBatch gen=1 m=7 time=1020\nFrequency freq=1000000\n"
                               "EventBatch gen=1 m=7 time=1020\nStrings\nString id=1\n\tdata=\"wanted\"\n"
                               "String id=2\n\tdata=\"other\"\nString id=3\n\tdata=\"part\"\n";
    save_file("text", text, sizeof text - 1);
    shell(0, "gotrace asm text -o in && gotrace filter in --task wanted -o out && ! grep -q other out");
    assert_string_equal(
        shell(0, "gotrace dump out --type 'Go*,User*,Heap*' | awk '{ printf \"%%.0f %%s %%s, \", $1 * 1e6, "
                 "$4, $5 }'")
            ->out,
        "3 g=- GoCreate, 3 g=- GoStart, 3 g=1 UserTaskBegin, 5 g=1 UserTaskBegin, 6 g=1 GoStop, "
        "9 g=- GoCreate, 9 g=- GoStart, 9 g=2 UserTaskEnd, 9 g=2 GoBlock, "
        "11 g=- GoUnblock, 11 g=- GoStart, 11 g=2 UserTaskEnd, 11 g=2 GoBlock, "
        "12 g=- GoUnblock, 12 g=- GoStart, 12 g=2 GoDestroy, 13 g=- GoStart, 13 g=1 GoBlock, ");
}

/* Generated names may be any bytes, so the stand-ins serve. */
static void check_tasks(struct random *random, uint64_t slack)
{
    (void)slack;
    shell(0, "gotrace redact in -o named && gotrace dump named --type UserTaskBegin | "
             "sed -n 's/.*name=\"\\(..*\\)\".*/\\1/p' | sort -u >names");
    size_t count = count_occurrences(shell(0, "cat names")->out, "\n");
    if (count > 0)
        shell(0,
              "name=$(sed -n %zup names) && gotrace filter named --task $name --min-syscall 1us -o out && "
              "gotrace check --strict out && for t in named out; do gotrace dump $t --type UserTaskBegin | "
              "grep -F \\\"$name\\\" | cut -c 1-14 >$t.txt; done && test -s out.txt && cmp named.txt out.txt",
              1 + (size_t)random_below(random, count));
}

static void any_task_gives_a_valid_trace(void **state)
{
    (void)state;
    for_each_trace(check_tasks);
}

static void times_still_count_from_the_first_event(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"go1.26", "1.26"}, {"go1.26", "1.22"}, {"go1.22", "1.26"},
                                           {"go1.23", "1.23"}, {"go1.21", "1.25"}, {"go1.26", "1.21"},
                                           {"go1.21", "1.7"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        shell(0,
              "cp \"$DATA/%s/tour.trace\" in && gotrace filter in --goroutine 1 --to %s -o out && "
              "for t in in out; do gotrace dump $t --goroutine 1 --type GoBlock | head -n 1 | cut -c 1-14 "
              ">$t.txt; "
              "done && test -s in.txt && cmp in.txt out.txt",
              cases[i][0], cases[i][1]);
}

static void it_says_what_it_removed_and_leaves_no_text_of_that(void **state)
{
    (void)state;
    size_t logs = count_occurrences(shell(0, "gotrace dump --type UserLog " TOUR)->out, "\n");
    char said[64];
    (void)snprintf(said, sizeof said, " %zu UserLog", logs);
    assert_contains(
        shell(0, "gotrace filter " TOUR " --drop userlog,UserRegionEnd,UserTaskBegin -o out")->err, said);
    shell(0, "gotrace dump --type 'User*' out | wc -l | grep -x ' *0'");
    shell(1, "gotrace strings out | grep -E '^(unused|task|region|key|value)'");
}

static void one_mistyped_task_of_two_gets_a_warning(void **state)
{
    (void)state;
    const char *said =
        shell(0, "gotrace filter \"$DATA/go1.26/tour.trace\" --task request --task nope -o out")->err;
    assert_int_equal(count_occurrences(said, "warning: it has no task named \"nope\"\n"), 1);
    assert_int_equal(count_occurrences(said, "warning"), 1);
}

static void what_cannot_be_done_is_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "give --drop"},
        {"--drop HeapAlloc,GoStart,ProcStop", "cannot drop ProcStop, GoStart,"},
        {"--drop 'GoSyscall*'", "--min-syscall"},
        {"--drop ClockSnapshot", "cannot drop ClockSnapshot"},
        {"--drop Heap", "'Heap'"},
        {"--min-syscall 20", "with its unit"},
        {"--goroutine main", "takes ids"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(shell(2, "gotrace filter " TOUR " -o out %s", cases[i][0])->err, cases[i][1]);
    assert_contains(shell(1, "gotrace filter " TOUR " -o out --task nothing")->err,
                    "no task named \"nothing\"");
    assert_contains(shell(1, "gotrace filter " TOUR " -o out --goroutine 9999")->err, "no goroutine 9999");
    assert_string_equal(shell(0, "ls -A")->out, "");
    assert_contains(shell(0, "gotrace filter " TOUR " -o out --goroutine 1,9999")->err, "warning");
    shell(3, "gotrace filter \"$DATA/damaged/cut-1.23.trace\" --min-syscall 1s -o out");
    shell(0, "gotrace check --strict out");
}

static void any_jobs_and_any_source_give_the_same_bytes(void **state)
{
    (void)state;
    static const char *const options[] = {"--min-syscall 10ms --drop 'Heap*'", "--goroutine 1,7",
                                          "--task request"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        shell(0,
              "cp \"$DATA/go1.26/generations.trace\" in && gotrace filter in %s --jobs 1 -o one && "
              "gzip <in | gotrace filter - %s --jobs 4 -o - | cmp - one",
              options[i], options[i]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(dropping_leaves_all_else_where_it_was),
        SHELL_TEST(short_system_calls_go_and_nothing_else),
        SHELL_TEST(the_long_calls_stay_among_thousands_of_short_ones),
        SHELL_TEST(a_short_call_may_span_generations),
        SHELL_TEST(chosen_goroutines_keep_their_stories),
        SHELL_TEST(a_goroutine_that_never_runs_still_gives_gomaxprocs),
        SHELL_TEST(a_task_keeps_its_profile),
        SHELL_TEST(a_goroutine_is_shown_while_it_works_for_the_task),
        SHELL_TEST(any_task_gives_a_valid_trace),
        SHELL_TEST(times_still_count_from_the_first_event),
        SHELL_TEST(it_says_what_it_removed_and_leaves_no_text_of_that),
        SHELL_TEST(one_mistyped_task_of_two_gets_a_warning),
        SHELL_TEST(what_cannot_be_done_is_refused),
        SHELL_TEST(any_jobs_and_any_source_give_the_same_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
