/* Each row of the rules that order and check v2 traces. Go's reader gives the same verdict on each script. */
#include "reader/rules.h"

#define IN_SYSCALL RUNNING "GoSyscallBegin 1; "
#define ONLY_PROC "m1 ProcStatus 0 running; "
#define NO_PROC RUNNING "ProcStop; "

/* In each of these, an event is stamped before the one that it has to follow. */
TEST(events_wait_for_their_causes)
{
    CHECK_RULES(
        VALID, 26, RULE("m2 ProcStart 0 1; m1 ProcStatus 0 idle", "m1 ProcStatus 0 idle; m2 ProcStart 0; "),
        RULE(ONLY_PROC "m2 ProcStart 0 1; m1 ProcStop", "ProcStop; m2 ProcStart 0; "),
        RULE("ProcStatus 0 idle; m2 ProcStart 0 2; m1 ProcStart 0 1; ProcStop", "ProcStop; m2 ProcStart 0; "),
        RULE(IN_SYSCALL "ProcStatus 1 idle; ProcStart 1 1; m2 ProcSteal 0 2 1",
             "m2 ProcSteal 0 1; m1 ProcStart 1; "),
        RULE("m2 ProcSteal 0 1 9; m1 ProcStatus 0 abandoned", "abandoned; m2 ProcSteal 0 9; "),
        RULE(RUNNING "m2 ProcSteal 0 2 1; m1 GoSyscallBegin 1", "GoSyscallBegin; m2 ProcSteal 0 1; "),
        RULE(IN_SYSCALL "m2 ProcSteal 0 3 1; m1 GoSyscallEnd; GoSyscallBegin 2",
             "GoSyscallEnd; GoSyscallBegin; m2 ProcSteal 0 1; "),
        RULE(RUNNING "m2 ProcStatus 1 running; GoStart 2 1; m1 GoCreate 2", "GoCreate 2; m2 GoStart 2; "),
        RULE(RUNNING "m2 ProcStatus 1 running; GoStart 1 1; m1 GoStop", "GoStop; m2 GoStart 1; "),
        RULE(RUNNING "GoStop; m2 ProcStatus 1 running; GoStart 1 2; m1 GoStart 1 1; GoStop",
             "m1 GoStart 1; GoStop; m2 GoStart 1; "),
        RULE(RUNNING "m2 GoUnblock 1 1; m1 GoBlock", "GoBlock; m2 GoUnblock 1; "),
        RULE("m2 GoUnblock 5 1; m- GoStatus 5 none waiting", "waiting; m2 GoUnblock 5; "),
        RULE(TWO_RUNNING "GoSwitch 1 1; m1 GoBlock", "m1 GoBlock; m2 GoSwitch 1; "),
        RULE(TWO_RUNNING "GoSwitchDestroy 1 1; m1 GoBlock", "m1 GoBlock; m2 GoSwitchDestroy 1; "),
        RULE(IN_SYSCALL "GoSyscallEndBlocked; m2 ProcSteal 0 2 1",
             "m2 ProcSteal 0 1; m1 GoSyscallEndBlocked; "),
        RULE(TWO_RUNNING "GCBegin 1; GCBegin 3; m1 GCEnd 2", "GCBegin; m1 GCEnd; m2 GCBegin; "),
        RULE(TWO_RUNNING "GCBegin 1; GCEnd 2; GCEnd 4; m1 GCBegin 3", "GCEnd; m1 GCBegin; m2 GCEnd; "),
        RULE(TWO_RUNNING "GCBegin 1; |; " TWO_RUNNING "GCEnd 3; m1 GCActive 2", "m1 GCActive; m2 GCEnd; "),
        RULE(TWO_RUNNING "GCBegin 1; |; " TWO_RUNNING "GCActive 4; m1 GCEnd 2; GCBegin 3",
             "m1 GCEnd; GCBegin; m2 GCActive; "),
        /* A count starts with the status in its own generation. */
        RULE("GoStatus 5 none waiting; |; m2 GoUnblock 5 1; m1 GoStatus 5 none waiting",
             "|; GoStatus 5 waiting; m2 GoUnblock 5; "));
}

TEST(a_wait_with_no_end_is_explained)
{
    CHECK_RULES(BROKEN, 26, RULE("ProcStart 0 1", "needs proc 0 to be idle"),
                RULE(ONLY_PROC "m2 ProcStart 0 1", "needs proc 0 to be idle, but it is running"),
                RULE("ProcStatus 0 idle; ProcStart 0 2", "has reached step 0, and this is step 2"),
                RULE("ProcStatus 0 idle; |; ProcStart 0 1", "has no status in this generation"),
                RULE(ONLY_PROC "ProcStatus 1 idle; ProcStart 1 1", "lose proc 0"),
                RULE(ONLY_PROC "m2 ProcSteal 0 1 1", "needs proc 0 to be in a system call"),
                RULE("ProcStatus 0 abandoned; ProcSteal 0 7 1", "this is step 7"),
                RULE(ONLY_PROC "GoStart 7 1", "needs goroutine 7 to be runnable, but it does not exist"),
                RULE(RUNNING "GoBlock; GoStart 1 1", "needs goroutine 1 to be runnable, but it is blocked"),
                RULE(RUNNING "GoUnblock 1 1", "needs goroutine 1 to be blocked, but it is running"),
                RULE(RUNNING "GoBlock; GoUnblock 1 2", "this is step 2"),
                RULE(RUNNING "GoSwitch 2 1", "needs goroutine 2 to be blocked"),
                RULE(IN_SYSCALL "GoSyscallEndBlocked", "lose proc 0"),
                RULE(RUNNING "GCBegin 1; GCEnd 3", "step 3 of the collector"));
}

TEST(procs_follow_their_rules)
{
    CHECK_RULES(
        VALID, 26, RULE(IN_SYSCALL "ProcStop; GoSyscallEndBlocked", "ProcStop; GoSyscallEndBlocked"),
        RULE(NO_PROC "ProcStart 0 1; GoStop", "ProcStart 0; GoStop"),
        RULE(IN_SYSCALL "ProcSteal 0 2 1; GoSyscallEndBlocked", "ProcSteal 0 1; GoSyscallEndBlocked"),
        RULE(IN_SYSCALL "|; m2 ProcStatus 0 abandoned; ProcSteal 0 1 1; m1 GoSyscallEndBlocked",
             "m2 ProcStatus 0 abandoned; ProcSteal 0 1; m1 GoSyscallEndBlocked"),
        RULE("ProcStatus 0 syscall; GoStatus 1 1 syscall; GoSyscallEnd", "GoSyscallEnd"),
        RULE(RUNNING "|; m2 ProcStatus 1 idle; ProcStart 1 1", "|; m2 ProcStatus 1 idle; ProcStart 1"));
    CHECK_RULES(
        BROKEN, 26, RULE(ONLY_PROC "ProcStatus 0 idle", "says that proc 0 is idle, but it is running"),
        RULE(ONLY_PROC "ProcStatus 0 abandoned", "says that proc 0 is abandoned"),
        RULE("ProcStatus 0 5", "status that does not exist"),
        RULE("m- ProcStatus 0 idle; ProcStart 0 1", "needs a thread"), RULE("ProcStop", "needs a proc"),
        RULE(ONLY_PROC "m2 ProcStatus 0 running; ProcStop; m1 ProcStop", "proc 0"),
        RULE(IN_SYSCALL "m2 ProcSteal 0 2 3", "from a thread that does not hold it"),
        RULE(IN_SYSCALL "m- ProcSteal 0 2 1", "needs a thread"));
}

TEST(statuses_follow_their_rules)
{
    CHECK_RULES(
        VALID, 26, RULE("m- GoStatus 1 7 syscall; m7 GoSyscallEndBlocked", "m7 GoSyscallEndBlocked"),
        RULE(IN_SYSCALL "|; m- GoStatus 1 1 syscall", "|; m- GoStatus 1 1 syscall"),
        RULE(IN_SYSCALL "|; GoStatus 1 1 syscall", "|; GoStatus 1 1 syscall"),
        RULE("GoStatusStack 1 none waiting 1; GoUnblock 1 1", "GoStatusStack 1 waiting; GoUnblock 1"));
    CHECK_RULES(
        BROKEN, 26,
        RULE(RUNNING "GoStatus 1 none waiting", "says that goroutine 1 is blocked, but it is running"),
        RULE("GoStatus 1 none 5", "status that does not exist"),
        RULE(RUNNING "|; GoStatus 2 none waiting", "never created"),
        RULE(RUNNING "|; GoStatusStack 2 none waiting 1", "never created"),
        RULE("GoStatus 1 none syscall", "thread that does not hold it"),
        RULE(RUNNING "m2 GoStatus 2 1 syscall", "thread that does not hold it"),
        RULE(IN_SYSCALL "|; m2 GoStatus 1 2 syscall", "thread that does not hold it"));
}

TEST(goroutines_follow_their_rules)
{
    CHECK_RULES(
        VALID, 26, RULE(ONLY_PROC "GoCreate 2; GoStart 2 1; GoDestroy; GoCreate 2", "GoDestroy; GoCreate 2"),
        RULE(RUNNING "GoCreateBlocked 2; GoSwitch 2 1; GoSwitchDestroy 1 1; GoCreate 2",
             "GoSwitch 2; GoSwitchDestroy 1; GoCreate 2"),
        RULE("GoCreateSyscall 2; GoDestroySyscall; GoCreateSyscall 2", "GoDestroySyscall; GoCreateSyscall 2"),
        RULE(IN_SYSCALL "GoDestroySyscall; m2 ProcSteal 0 2 9", "GoDestroySyscall; m2 ProcSteal 0 9"));
    CHECK_RULES(
        BROKEN, 26, RULE("GoCreate 2", "needs a proc"), RULE("GoCreateBlocked 2", "needs a proc"),
        RULE(RUNNING "GoCreate 1", "already exists"), RULE(RUNNING "GoCreateBlocked 1", "already exists"),
        RULE(IN_SYSCALL "GoCreate 2", "to be running, but it is in a system call"),
        RULE("m- GoCreateSyscall 2", "needs a thread"), RULE(RUNNING "GoCreateSyscall 2", "second goroutine"),
        RULE(RUNNING "m2 GoCreateSyscall 1", "already exists"),
        RULE("GoStatus 2 none runnable; GoStart 2 1", "needs a proc"),
        RULE(RUNNING "GoCreate 2; GoStart 2 1", "second goroutine"),
        RULE(ONLY_PROC "GoStop", "needs a goroutine"), RULE(NO_PROC "GoBlock", "needs a proc"),
        RULE(IN_SYSCALL "GoStop", "to be running"), RULE(IN_SYSCALL "GoBlock", "to be running"),
        RULE(IN_SYSCALL "GoDestroy", "to be running"), RULE(ONLY_PROC "GoSwitch 2 1", "needs a goroutine"),
        RULE(IN_SYSCALL "GoSwitchDestroy 2 1", "to be running"));
}

TEST(system_calls_follow_their_rules)
{
    CHECK_RULES(BROKEN, 26, RULE(ONLY_PROC "GoSyscallBegin 1", "needs a goroutine"),
                RULE(IN_SYSCALL "GoSyscallBegin 2", "to be running"),
                RULE(RUNNING "GoSyscallBegin 2", "out of turn"),
                RULE(RUNNING "GoSyscallEnd", "to be in a system call, but it is running"),
                RULE(IN_SYSCALL "ProcStop; GoSyscallEnd", "needs a proc"),
                RULE(IN_SYSCALL "ProcStop; ProcStart 0 2; GoSyscallEnd", "while proc 0 is running"),
                RULE("GoSyscallEndBlocked", "needs a goroutine"),
                RULE(RUNNING "GoSyscallEndBlocked", "to be in a system call"),
                RULE("GoDestroySyscall", "needs a goroutine"),
                RULE(RUNNING "GoDestroySyscall", "to be in a system call"),
                RULE(IN_SYSCALL "ProcStop; ProcStart 0 2; GoDestroySyscall", "while proc 0 is running"));
}

TEST(the_collector_follows_its_rules)
{
    CHECK_RULES(
        VALID, 26, RULE("m- GCBegin 41; " RUNNING "GCEnd 42", "GCEnd"),
        RULE("m- GCActive 7; " RUNNING "GCEnd 8", "GCEnd"),
        RULE(RUNNING "STWBegin 'a'; STWBegin 'b'; STWEnd; STWEnd",
             "STWBegin 'a'; STWBegin 'b'; STWEnd; STWEnd"),
        RULE(ONLY_PROC "GCSweepActive 0; GCSweepEnd 8 4", "GCSweepEnd 8 4"),
        RULE(ONLY_PROC "GCSweepBegin; |; " ONLY_PROC "GCSweepActive 0; GCSweepEnd", "GCSweepActive 0"),
        RULE(RUNNING "GCMarkAssistActive 1; GCMarkAssistEnd", "GCMarkAssistEnd"),
        RULE(RUNNING "GCMarkAssistBegin; |; " RUNNING "GCMarkAssistActive 1", "GCMarkAssistActive 1"),
        RULE(RUNNING "GCMarkAssistBegin; |; " RUNNING "GCMarkAssistEnd", "GCMarkAssistEnd"));
    CHECK_RULES(BROKEN, 26, RULE(RUNNING "GCBegin 1; GCBegin 2", "already begun"),
                RULE(RUNNING "GCBegin 1; GCEnd 2; m2 GCBegin 3", "needs a proc"),
                RULE(RUNNING "GCEnd 1", "none is under way"),
                RULE(RUNNING "GCBegin 1; GCEnd 2; GCEnd 3", "none is under way"),
                RULE(ONLY_PROC "GCBegin 1; GCEnd 2", "needs a goroutine"),
                RULE(RUNNING "GCBegin 1; GCActive 2", "after other GC events"),
                RULE(RUNNING "GCBegin 1; GCEnd 2; |; GCActive 3", "none is under way"),
                RULE(RUNNING "GCBegin 1; |; m2 GCActive 2", "needs a proc"),
                RULE(ONLY_PROC "STWBegin 'a'", "needs a goroutine"),
                RULE(RUNNING "STWBegin 'a'; STWBegin 'a'", "already begun"),
                RULE(TWO_RUNNING "STWBegin 'a'; m1 STWEnd", "has not begun"),
                RULE(RUNNING "GCMarkAssistBegin; GCMarkAssistBegin", "already begun"),
                RULE(RUNNING "GCMarkAssistEnd", "has not begun"), RULE("GCSweepBegin", "needs a proc"),
                RULE(ONLY_PROC "GCSweepBegin; GCSweepBegin", "already begun"),
                RULE(TWO_RUNNING "GCSweepBegin; m1 GCSweepEnd", "has not begun"),
                RULE("GCSweepActive 3", "has had no status"),
                RULE("GCMarkAssistActive 3", "has had no status"),
                RULE(RUNNING "GCSweepBegin; GCSweepActive 0", "already begun"),
                RULE(RUNNING "GCMarkAssistBegin; GCMarkAssistActive 1", "already begun"),
                RULE(RUNNING "|; GCSweepActive 0", "has not begun"),
                RULE(RUNNING "|; GCMarkAssistActive 1", "has not begun"));
}

TEST(annotations_follow_their_rules)
{
    CHECK_RULES(VALID, 26,
                RULE(RUNNING "UserTaskEnd 4; UserTaskBegin 4 2 't'; UserTaskEnd 4; UserTaskBegin 4 0 'u'",
                     "UserTaskEnd 4; UserTaskBegin 4 2 't'; UserTaskEnd 4; UserTaskBegin 4 0 'u'"),
                RULE(RUNNING "UserRegionEnd 0 'begun before the trace'", "UserRegionEnd 0 'begun"),
                RULE(RUNNING "UserRegionBegin 1 'a'; |; UserRegionEnd 1 'a'", "|; UserRegionEnd 1 'a'"),
                RULE(TWO_RUNNING "UserRegionBegin 0 'a'; m1 UserRegionEnd 0 'b'", "m1 UserRegionEnd 0 'b'"),
                RULE(RUNNING "UserLog 3 'k' 'v'; GoLabel 'l'; ProcsChange 8",
                     "UserLog 3 'k' 'v'; GoLabel 'l'; ProcsChange 8"),
                RULE(ONLY_PROC "HeapAlloc 5; HeapGoal 6", "HeapAlloc 5; HeapGoal 6"),
                RULE("SpanAlloc 1 2 3; HeapObjectFree 4", "SpanAlloc 1 2 3; HeapObjectFree 4"));
    CHECK_RULES(BROKEN, 26, RULE(RUNNING "UserTaskBegin 4; |; UserTaskBegin 4", "task 4"),
                RULE(ONLY_PROC "UserTaskBegin 4", "needs a goroutine"),
                RULE(ONLY_PROC "UserTaskEnd 4", "needs a goroutine"),
                RULE(ONLY_PROC "UserRegionBegin", "needs a goroutine"),
                RULE(NO_PROC "UserRegionEnd", "needs a proc"), RULE(ONLY_PROC "UserLog", "needs a goroutine"),
                RULE(ONLY_PROC "GoLabel", "needs a goroutine"),
                RULE(ONLY_PROC "ProcsChange 1", "needs a goroutine"), RULE("HeapAlloc 1", "needs a proc"),
                RULE("HeapGoal 1", "needs a proc"), RULE("m- SpanFree 1", "needs a thread"));
}

TEST(misused_regions_are_nested_again)
{
    CHECK_RULES(
        MENDED, 26,
        RULE(RUNNING
             "UserRegionBegin 0 'a'; UserRegionBegin 0 'b'; UserRegionBegin 0 'c'; UserRegionEnd 0 'a'",
             "+UserRegionEnd 0 'c'; +UserRegionEnd 0 'b'; UserRegionEnd 0 'a'; "
             "+UserRegionBegin 0 'b'; +UserRegionBegin 0 'c'; |"),
        RULE(RUNNING "UserRegionBegin 0 'a'; UserRegionEnd 0 'b'; UserRegionEnd 0 'a'",
             "UserRegionBegin 0 'a'; UserRegionEnd 0 'a'; |"),
        RULE(RUNNING "UserRegionBegin 1 'a'; UserRegionEnd 2 'a'", "UserRegionBegin 1 'a'; |"));

    struct reading reading = read_script(26, RUNNING "UserRegionBegin 1 'a'; UserRegionEnd 2 'b' 1", LENIENT);
    const char *const facts[] = {"goroutine 1", "work.go:12", "\"b\" of task 2", "\"a\" of task 1"};
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        assert_contains(warning_text(&reading, GOTRACE_WARNING_REGION), facts[i]);
    reading_free(&reading);
}

TEST(tables_are_checked)
{
    CHECK_RULES(MENDED, 26, RULE(RUNNING "GoBlock 'sleep' 9", "GoBlock 'sleep'; |"),
                RULE(RUNNING "GoBlock 9 1", "GoBlock; |"));
    CHECK_RULES(BROKEN, 26, RULE(RUNNING "String 1 'again'", "string 1 is defined twice"),
                RULE(RUNNING "Stack 1", "stack 1 is defined twice"),
                RULE_IN(23, RUNNING "Frequency 5; Frequency 6", "second Frequency"),
                RULE(RUNNING "ClockSnapshot 1 2 3", "second ClockSnapshot"));

    /* Go's reader does not check samples. */
    struct reading reading = read_script(26, RUNNING "CPUSample 25 1 0 1 9", STRICT);
    assert_int_equal(reading.status, GOTRACE_END);
    assert_int_equal(find_event(&reading, GOTRACE_EV_CPU_SAMPLE, 0)->resolved->stacks[0].count, 0);
    reading_free(&reading);
}

TEST(an_event_knows_who_acted_just_before_it)
{
    struct reading reading = read_script(
        26, "m7 ProcStatus 3 idle; ProcStart 3 1; GoCreate 9 1 0; GoStart 9 1; GoBlock 'why' 1", STRICT);
    const gotrace_event *event = find_event(&reading, GOTRACE_EV_PROC_START, 0);
    assert_true(event->thread == 7 && event->proc == GOTRACE_NONE && event->goroutine == GOTRACE_NONE);
    event = find_event(&reading, GOTRACE_EV_GO_START, 0);
    assert_true(event->thread == 7 && event->proc == 3 && event->goroutine == GOTRACE_NONE);
    assert_null(event->resolved);
    event = find_event(&reading, GOTRACE_EV_GO_BLOCK, 0);
    assert_true(event->thread == 7 && event->proc == 3 && event->goroutine == 9 && event->time == 50);

    gotrace_stack stack = {0};
    event = find_event(&reading, GOTRACE_EV_GO_CREATE, 0);
    assert_true(gotrace_event_stack(event, GOTRACE_FIELD_STACK, &stack) && stack.count == 0);
    assert_true(gotrace_event_stack(event, GOTRACE_FIELD_TARGET_STACK, &stack) && stack.count == 1);
    assert_true(stack.digest != 0 && stack.frames->pc == 0x1000 && stack.frames->line == 12);
    assert_memory_equal(stack.frames->function.data, "main.work", 9);
    reading_free(&reading);
}

TEST(samples_and_odd_ids_are_delivered)
{
    CHECK_RULES(
        VALID, 26,
        RULE(RUNNING "@100 HeapAlloc 1; @200 HeapAlloc 2; CPUSample 250 1 0 3 1; CPUSample 150 1 0 1 1",
             "HeapAlloc 1; CPUSample 1 0 1; HeapAlloc 2; CPUSample 1 0 3; |"),
        RULE(RUNNING "GoBlock 'a' 1; GoUnblock 1 1 1; GoStart 1 2; GoBlock 'b' 1",
             "GoBlock 'a'; GoUnblock 1; GoStart 1; GoBlock 'b'"),
        RULE(RUNNING "String 0xfffffffffffffffe 'far'; GoLabel 0xfffffffffffffffe", "GoLabel 'far'"),
        RULE("m0xfffffffffffffffe ProcStatus 0xfffffffffffffffd running; GoCreate 0xfffffffffffffffc; "
             "GoStart 0xfffffffffffffffc 1; UserTaskBegin 0xfffffffffffffffb",
             "m18446744073709551614 ProcStatus 18446744073709551613 running; GoCreate "
             "18446744073709551612; GoStart 18446744073709551612; UserTaskBegin 18446744073709551611"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_wait_for_their_causes),
        cmocka_unit_test(a_wait_with_no_end_is_explained),
        cmocka_unit_test(procs_follow_their_rules),
        cmocka_unit_test(statuses_follow_their_rules),
        cmocka_unit_test(goroutines_follow_their_rules),
        cmocka_unit_test(system_calls_follow_their_rules),
        cmocka_unit_test(the_collector_follows_its_rules),
        cmocka_unit_test(annotations_follow_their_rules),
        cmocka_unit_test(misused_regions_are_nested_again),
        cmocka_unit_test(tables_are_checked),
        cmocka_unit_test(an_event_knows_who_acted_just_before_it),
        cmocka_unit_test(samples_and_odd_ids_are_delivered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
