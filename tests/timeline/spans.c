/* Each kind, flag and field, on small traces. A script's first event is its clock at time 0, and RUNNING
 * states goroutine 1 at 20. */
#include "common/line.h"
#include "reader/reading.h"

#include <inttypes.h>

#define KIND(name) GOTRACE_SPAN_##name

static void tell_id(gt_line *line, const char *label, uint64_t id, uint64_t none)
{
    if (id != none)
        gt_line_print(line, " %s%" PRIu64, label, id);
}

/* Leaves out what is empty. Of the function and the stacks, which can only be script_stack's, a word tells.
 */
static void tell(gt_line *line, const gotrace_span *span)
{
    static const char *const kinds[] = {"running", "runnable", "syscall", "waiting", "life", "region",
                                        "task",    "gc",       "pause",   "assist",  "sweep"};
    static const char *const flags[] = {"before", "open", "abandoned", "created", "in-assist"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (span->kind == 1U << i)
            gt_line_print(line, "%s %" PRIu64 "-%" PRIu64, kinds[i], span->from, span->until);
    tell_id(line, "seen@", span->first_seen, span->from);
    tell_id(line, "g", span->goroutine, GOTRACE_NONE);
    tell_id(line, "p", span->proc, GOTRACE_NONE);
    tell_id(line, "task", span->task, 0);
    tell_id(line, "parent", span->parent, 0);
    tell_id(line, "by", span->cause, GOTRACE_NONE);
    if (span->name.size)
        gt_line_print(line, " '%.*s'", (int)span->name.size, span->name.data);
    gt_line_print(line, "%s%s%s", span->function.size ? " function" : "", span->stack->count ? " stack" : "",
                  span->cause_stack->count ? " cause-stack" : "");
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (span->flags >> i & 1)
            gt_line_print(line, " %s", flags[i]);
    gt_line_print(line, "\n");
}

/* With a `start`, the reader seeks to that time. */
static void assert_spans_from(unsigned version, const char *script, uint64_t start, uint32_t kinds,
                              const char *expected)
{
    struct bytes trace = script_trace(version, script);
    gotrace_reader *reader;
    gotrace_timeline *timeline;
    gotrace_timeline_options options = {.size = sizeof options, .kinds = kinds};
    assert_int_equal(gotrace_reader_create(&reader, NULL), GOTRACE_OK);
    assert_int_equal(gotrace_timeline_create(&timeline, &options), GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace.data, trace.size);
    assert_true(!start || gotrace_reader_seek_time(reader, start) == GOTRACE_OK);
    gotrace_timeline_from_reader(timeline, reader);
    char told[4096] = "";
    gt_line line = {told, sizeof told, 0};
    for (gotrace_span span; gotrace_timeline_next(timeline, &span) == GOTRACE_OK;)
        tell(&line, &span);
    assert_string_equal(gotrace_timeline_error(timeline)->message, "");
    assert_string_equal(told, expected);
    gotrace_timeline_destroy(timeline);
    gotrace_reader_destroy(reader);
    free(trace.data);
}

static void assert_spans(const char *script, uint32_t kinds, const char *expected)
{
    assert_spans_from(26, script, 0, kinds, expected);
}

TEST(a_life_from_creation_to_end)
{
    assert_spans(RUNNING "GoCreate 2 1 1; GoBlock 'sleep' 1; GoStart 2 1; GoStop 'preempted' 1; GoStart 2 2; "
                         "GoUnblock 1 1 1; GoDestroy; @100 HeapGoal",
                 0,
                 "running 0-40 seen@20 g1 p0 by1 function cause-stack before\n"
                 "runnable 30-50 g2 p0 by1 function stack cause-stack created\n"
                 "running 50-60 g2 p0 by2 function stack cause-stack\n"
                 "runnable 60-70 g2 p0 'preempted' function stack\n"
                 "waiting 40-80 g1 p0 by2 'sleep' function stack cause-stack\n"
                 "running 70-90 g2 p0 by2 function stack\n"
                 "life 30-90 g2 p0 by1 function stack cause-stack\n"
                 "runnable 80-100 g1 p0 by2 function stack cause-stack open\n"
                 "life 0-100 seen@20 g1 function before open\n");
}

TEST(a_wait_that_no_goroutine_ends)
{
    assert_spans(RUNNING "GoBlock 'network'; GoUnblock 1 1; GoStart 1 2", KIND(WAITING) | KIND(RUNNABLE),
                 "waiting 30-40 g1 p0 'network'\n"
                 "runnable 40-50 g1 p0\n");
}

TEST(system_calls)
{
    assert_spans(RUNNING "GoSyscallBegin 1 1; GoSyscallEnd; GoSyscallBegin 2; m2 ProcSteal 0 3 1; "
                         "m1 GoSyscallEndBlocked; @100 m2 ProcStart 0 4; GoStart 1 1",
                 KIND(SYSCALL) | KIND(RUNNABLE),
                 "syscall 30-40 g1 p0 'main.work' function stack\n"
                 "syscall 50-70 g1 p0 function\n"
                 "runnable 70-110 g1 function\n");
    assert_spans(RUNNING "m2 GoCreateSyscall 2; GoDestroySyscall; GoCreateSyscall 2; @90 GoDestroySyscall",
                 KIND(SYSCALL) | KIND(LIFE),
                 "syscall 30-40 g2 created\n"
                 "life 30-40 g2\n"
                 "syscall 50-90 g2 created\n"
                 "life 50-90 g2\n"
                 "life 0-90 seen@20 g1 before open\n");
}

TEST(a_function_with_no_name_is_its_address)
{
    struct bytes trace = load_testdata("go1.5/tour.trace");
    gotrace_reader *reader;
    gotrace_timeline *timeline;
    assert_int_equal(gotrace_reader_create(&reader, NULL), GOTRACE_OK);
    assert_int_equal(gotrace_timeline_create(&timeline, NULL), GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace.data, trace.size);
    gotrace_timeline_from_reader(timeline, reader);
    gotrace_span span;
    do
        assert_int_equal(gotrace_timeline_next(timeline, &span), GOTRACE_OK);
    while (!(span.flags & GOTRACE_SPAN_FLAG_CREATED));
    char name[32] = "";
    gt_line_print(&(gt_line){name, sizeof name, 0}, "0x%" PRIx64, span.stack->frames[0].pc);
    assert_int_equal(span.function.size, strlen(name));
    assert_memory_equal(span.function.data, name, strlen(name));
    gotrace_timeline_destroy(timeline);
    gotrace_reader_destroy(reader);
    free(trace.data);
}

TEST(coroutines)
{
    assert_spans(RUNNING "GoCreateBlocked 2; GoSwitch 2 1; GoSwitchDestroy 1 1; HeapGoal",
                 GOTRACE_SPAN_STATES,
                 "waiting 30-40 g2 p0 by1 'coroutine' created\n"
                 "running 0-40 seen@20 g1 p0 by1 before\n"
                 "waiting 40-50 g1 p0 by2 'coroutine'\n"
                 "running 40-50 g2 p0 by2\n"
                 "running 50-60 g1 p0 open\n");
}

TEST(a_label_stays_when_the_proc_changes)
{
    assert_spans(RUNNING
                 "ProcStatus 1 idle; GoLabel 'GC (idle)'; ProcStop; ProcStart 1 1; GoBlock; GoUnblock 1 1; "
                 "GoStart 1 2; HeapGoal",
                 KIND(RUNNING),
                 "running 0-50 seen@20 g1 p0 'GC (idle)' before\n"
                 "running 50-60 g1 'GC (idle)'\n"
                 "running 60-70 g1 p1 by1 'GC (idle)'\n"
                 "running 90-100 g1 p1 open\n");
}

TEST(statuses_reveal_and_never_split)
{
    assert_spans(RUNNING
                 "GoStatus 2 none waiting; GoStatus 3 none runnable; GoStatusStack 4 7 syscall 1; |; " RUNNING
                 "GoStatusStack 2 none waiting 1; @200 HeapGoal",
                 GOTRACE_SPAN_STATES,
                 "running 0-200 seen@20 g1 p0 before open\n"
                 "waiting 0-200 seen@30 g2 function stack before open\n"
                 "runnable 0-200 seen@40 g3 before open\n"
                 "syscall 0-200 seen@50 g4 'main.work' function stack before open\n");
}

TEST(regions_nest_cross_and_are_left_open)
{
    assert_spans(RUNNING
                 "UserRegionEnd 5 'old' 1; UserRegionBegin 6 'a' 1; UserRegionBegin 7 'b'; "
                 "UserRegionEnd 6 'a'; UserRegionBegin 7 'b'; UserRegionEnd 7 'b' 1; GoStop; GoStart 1 1; "
                 "GoDestroy",
                 KIND(REGION) | KIND(RUNNABLE),
                 "region 0-30 seen@30 g1 task5 by1 'old' function cause-stack before\n"
                 "region 40-60 g1 p0 task6 by1 'a' function stack\n"
                 "region 70-80 g1 p0 task7 by1 'b' function cause-stack\n"
                 "runnable 90-100 g1 p0 task7 function\n"
                 "region 50-110 g1 p0 task7 'b' function abandoned\n");
    assert_spans(RUNNING "UserRegionBegin 0 'a'; UserRegionBegin 0 'b'; HeapGoal", KIND(REGION),
                 "region 40-50 g1 p0 'b' open\n"
                 "region 30-50 g1 p0 'a' open\n");
}

TEST(tasks_belong_to_no_goroutine)
{
    assert_spans(TWO_RUNNING
                 "UserTaskBegin 8 7 'child' 1; UserTaskBegin 9 0 'leak'; GoDestroy; m1 UserTaskEnd 8 1; "
                 "UserTaskEnd 7",
                 KIND(TASK),
                 "task 50-80 g2 p1 task8 parent7 by1 'child' function stack cause-stack\n"
                 "task 0-90 seen@90 task7 by1 before\n"
                 "task 60-90 g2 p1 task9 'leak' function open\n");
}

TEST(the_collector)
{
    assert_spans(RUNNING "GCActive 1; GCSweepActive 0; GCEnd 2; GCSweepEnd; GCBegin 3 1; STWBegin 'a' 1; "
                         "STWBegin 'b'; STWEnd; GCSweepBegin 1; GCEnd 4; GoDestroy; HeapGoal",
                 KIND(GC) | KIND(SWEEP) | KIND(PAUSE),
                 "gc 0-50 seen@30 before\n"
                 "sweep 0-60 seen@40 p0 before\n"
                 "pause 80-100 g1 p0 'a' function stack\n"
                 "gc 70-120 g1 p0 function stack\n"
                 "pause 90-130 g1 p0 'b' function abandoned\n"
                 "sweep 110-140 g1 p0 function stack open\n");
}

TEST(assists_mark_the_states_within_them)
{
    assert_spans(RUNNING
                 "GoStatus 2 none waiting; GCMarkAssistActive 2; GCMarkAssistBegin 1; GoStop; GoStart 1 1; "
                 "GCMarkAssistEnd; GoStop; HeapGoal",
                 KIND(ASSIST) | GOTRACE_SPAN_STATES,
                 "running 0-60 seen@20 g1 p0 by1 function before\n"
                 "runnable 60-70 g1 p0 function in-assist\n"
                 "assist 50-80 g1 p0 function stack\n"
                 "running 70-90 g1 p0 by1 function\n"
                 "runnable 90-100 g1 p0 function open\n"
                 "waiting 0-100 seen@30 g2 before open in-assist\n"
                 "assist 0-100 seen@40 g2 before open\n");
}

TEST(a_function_is_found_whatever_the_kinds)
{
    assert_spans(RUNNING "GoBlock 'sleep' 1", KIND(LIFE), "life 0-30 seen@20 g1 function before open\n");
}

TEST(after_a_seek_all_began_before)
{
    assert_spans_from(26,
                      RUNNING
                      "GoCreate 2; GCBegin 1; STWBegin 'a'; GCMarkAssistBegin; @100 HeapGoal; STWEnd; "
                      "GCMarkAssistEnd; GCEnd 2; GoDestroy; GoStart 2 1",
                      100, 0,
                      "pause 100-110 seen@110 g1 before\n"
                      "assist 100-120 seen@120 g1 before\n"
                      "gc 100-130 seen@130 before\n"
                      "running 100-140 seen@140 g1 p0 by1 before\n"
                      "life 100-140 seen@110 g1 before\n"
                      "runnable 100-150 seen@150 g2 before\n"
                      "running 150-150 g2 p0 open\n"
                      "life 100-150 seen@150 g2 before open\n");
}

TEST(an_old_trace_has_the_same_spans)
{
    assert_spans_from(21, RUNNING_V1 "GoBlockRecv 1; GoUnblock 1 2; GoStart 1 3; GoEnd", 0, KIND(WAITING),
                      "waiting 40-50 g1 p0 'chan receive' function stack\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_life_from_creation_to_end),
        cmocka_unit_test(a_wait_that_no_goroutine_ends),
        cmocka_unit_test(system_calls),
        cmocka_unit_test(a_function_with_no_name_is_its_address),
        cmocka_unit_test(coroutines),
        cmocka_unit_test(a_label_stays_when_the_proc_changes),
        cmocka_unit_test(statuses_reveal_and_never_split),
        cmocka_unit_test(regions_nest_cross_and_are_left_open),
        cmocka_unit_test(tasks_belong_to_no_goroutine),
        cmocka_unit_test(the_collector),
        cmocka_unit_test(assists_mark_the_states_within_them),
        cmocka_unit_test(a_function_is_found_whatever_the_kinds),
        cmocka_unit_test(after_a_seek_all_began_before),
        cmocka_unit_test(an_old_trace_has_the_same_spans),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
