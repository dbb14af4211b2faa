/* Each row of the rules that order and check v1 traces, and each trap on the way to the latest format. */
#include "reader/rules.h"

#define BLOCKED_IN_SYSCALL RUNNING_V1 "GoSysCall 1; GoSysBlock; ProcStop; "

/* Stamps can tie, and then only the rules give the order. */
TEST(events_wait_for_their_causes)
{
    CHECK_RULES(
        VALID, 21,
        RULE(RUNNING_V1 "p1 ProcStart 2; @90 GoStart 2 1; p0 @90 GoCreate 2", "GoCreate 2; m2 GoStart 2"),
        RULE(RUNNING_V1 "p1 ProcStart 2; @90 GoStart 1 2; p0 @90 GoSched", "'runtime.Gosched'; m2 GoStart 1"),
        RULE(RUNNING_V1 "p1 ProcStart 2; @90 GoStartLocal 1; p0 @90 GoPreempt", "'preempted'; m2 GoStart 1"),
        RULE(TWO_RUNNING_V1 "@90 GoUnblock 1 2; p0 @90 GoSleep", "m1 GoBlock 'sleep'; m2 GoUnblock 1"),
        RULE(TWO_RUNNING_V1 "@90 GoUnblockLocal 1; p0 @90 GoSleep", "m1 GoBlock 'sleep'; m2 GoUnblock 1"),
        RULE(RUNNING_V1 "GoSched; p1 ProcStart 2; @90 GoStart 1 3; p0 @90 GoStart 1 2; @90 GoSched",
             "m1 GoStart 1; GoStop 'runtime.Gosched'; m2 GoStart 1"),
        RULE(RUNNING_V1 "GoSysCall; p1 ProcStart 2; @90 GoSysExit 1 2; p0 @90 GoSysBlock",
             "m1 ProcStop; GoSyscallEndBlocked"),
        RULE(TWO_RUNNING_V1 "@90 GCStart 1; p0 @90 GCStart 0; @90 GCDone", "m1 GCBegin; GCEnd; m2 GCBegin"),
        /* Format 1.5 has one sequence for all. */
        RULE_IN(5,
                "p0 GoCreate 1; ProcStart 1; GoStart 1; p1 ProcStart 2; p0 @90 HeapAlloc 1; "
                "p1 @90 HeapAlloc 2; p0 @90 HeapAlloc 3",
                "m1 HeapAlloc 1; m2 HeapAlloc 2; m1 HeapAlloc 3"));
}

TEST(a_broken_rule_is_explained)
{
    CHECK_RULES(
        BROKEN, 21, RULE(RUNNING_V1 "GoCreate 1", "id is taken"),
        RULE(RUNNING_V1 "GoWaiting 1", "needs goroutine 1 to be runnable, but it is running"),
        RULE(RUNNING_V1 "GoInSyscall 7", "needs goroutine 7 to be runnable, but it does not exist"),
        RULE(RUNNING_V1 "GoSleep; GoStart 1 2", "needs goroutine 1 to be runnable, but it is blocked"),
        RULE(RUNNING_V1 "GoSched; GoStart 1 5", "this is step 5"),
        RULE(RUNNING_V1 "GoSleep; GoStartLocal 1", "to be runnable"),
        RULE(RUNNING_V1 "GoCreate 2; GoStart 2 1", "second goroutine"),
        RULE(RUNNING_V1 "GoUnblock 1 2", "to be blocked, but it is running"),
        RULE(RUNNING_V1 "GoSleep; GoUnblock 1 9", "this is step 9"),
        RULE(RUNNING_V1 "GoSched; GoUnblockLocal 1", "to be blocked, but it is runnable"),
        RULE(RUNNING_V1 "GoSysExit 1 2", "to be blocked"),
        RULE(RUNNING_V1 "GoEnd; GoSched", "the proc runs none"),
        RULE(RUNNING_V1 "GoEnd; GoSleep", "the proc runs none"),
        RULE(RUNNING_V1 "GoEnd; GoEnd", "the proc runs none"),
        RULE(RUNNING_V1 "GoEnd; GoSysCall", "the proc runs none"),
        RULE(RUNNING_V1 "GoEnd; GoSysBlock", "the proc runs none"),
        RULE(RUNNING_V1 "GCStart 1", "has begun 0 cycles"),
        RULE(RUNNING_V1 "GCStart 0; GCStart 1", "is running"), RULE(RUNNING_V1 "GCDone", "is not running"),
        RULE(RUNNING_V1 "GoEnd; ProcStart 1", "a proc that is running"),
        RULE(RUNNING_V1 "p1 ProcStop", "a proc that is not running"),
        RULE(RUNNING_V1 "ProcStop", "still runs a goroutine"),
        RULE(RUNNING_V1 "GCSweepStart; GCSweepStart", "already begun"),
        RULE(RUNNING_V1 "GCSweepDone", "has not begun"), RULE(RUNNING_V1 "STWDone", "has not begun"),
        RULE(RUNNING_V1 "GCMarkAssistStart; GCMarkAssistStart", "already begun"),
        RULE(RUNNING_V1 "UserTaskCreate 4 0 'a'; UserTaskCreate 4 0 'b'", "task 4"),
        RULE_IN(5, "p0 GoCreate 1; ProcStart 1; GoStart 2", "needs goroutine 2 to be runnable"));
}

TEST(only_the_strict_mind_what_loses_nothing)
{
    CHECK_RULES(
        MENDED, 21,
        RULE(RUNNING_V1 "UserRegion 0 0 'a'; UserRegion 0 0 'b'; UserRegion 0 1 'a'",
             "+UserRegionEnd 0 'b'; UserRegionEnd 0 'a'; +UserRegionBegin 0 'b'"),
        RULE(TWO_RUNNING_V1 "@90 GoUnblock 1 2; p0 @5090 GoSleep", "m1 GoBlock 'sleep'; m2 GoUnblock 1"),
        RULE(RUNNING_V1 "@90 GoSysCall; GoSysBlock; ProcStop; ProcStart 1; GoSysExit 1 2 50",
             "GoSyscallBegin; ProcStop; "),
        RULE_IN(5, "p0 GoCreate 1; ProcStart 1; GoStart 1; @900 GoSleep; p1 @50 ProcStart 2; GoUnblock 1",
                "m2 ProcStart 1; GoUnblock 1"));

    const char *const faults[][2] = {
        {RUNNING_V1 "GoCreate 2; GoEnd; GoStart 2 1; GoCreate 1", "id is taken"},
        {TWO_RUNNING_V1 "STWStart 1; p0 STWStart 2", "during another"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        struct reading strict = read_script(21, faults[i][0], STRICT);
        struct reading lenient = read_script(21, faults[i][0], LENIENT);
        assert_contains(error_of(&strict), faults[i][1]);
        assert_int_equal(lenient.status, GOTRACE_END);
        assert_writable(&lenient);
        reading_free(&strict);
        reading_free(&lenient);
    }
}

TEST(the_vocabulary_is_the_latest)
{
#define LEAVES(record, event) RULE(RUNNING_V1 record, "GoStart 1; " event "; |")
    CHECK_RULES(
        VALID, 21, LEAVES("GoEnd", "GoDestroy"), LEAVES("GoSched", "GoStop 'runtime.Gosched'"),
        LEAVES("GoPreempt", "GoStop 'preempted'"), LEAVES("GoStop", "GoBlock 'forever'"),
        LEAVES("GoSleep", "GoBlock 'sleep'"), LEAVES("GoBlock", "GoBlock 'unspecified'"),
        LEAVES("GoBlockSend", "GoBlock 'chan send'"), LEAVES("GoBlockRecv", "GoBlock 'chan receive'"),
        LEAVES("GoBlockSelect", "GoBlock 'select'"), LEAVES("GoBlockSync", "GoBlock 'sync'"),
        LEAVES("GoBlockCond", "GoBlock 'sync.(*Cond).Wait'"), LEAVES("GoBlockNet", "GoBlock 'network'"),
        LEAVES("GoBlockGC", "GoBlock 'GC mark assist wait for work'"),
        RULE(RUNNING_V1 "Gomaxprocs 4; HeapAlloc 5; HeapGoal 6", "ProcsChange 4; HeapAlloc 5; HeapGoal 6"),
        RULE(RUNNING_V1 "GoSched; GoStartLabel 1 2 'GC (idle)'", "GoStart 1; GoLabel 'GC (idle)'"),
        RULE(RUNNING_V1 "STWStart 9; STWDone", "STWBegin 'GOMAXPROCS'; STWEnd"),
        RULE_IN(19, RUNNING_V1 "STWStart 1; STWDone", "STWBegin 'GC sweep termination'; STWEnd"),
        RULE(RUNNING_V1 "GCSweepStart; GCSweepDone 8 4", "GCSweepBegin; GCSweepEnd 8 4"),
        RULE_IN(8, RUNNING_V1 "GCSweepStart; GCSweepDone", "GCSweepBegin; GCSweepEnd 0 0"),
        RULE(RUNNING_V1
             "UserTaskCreate 4 2 't'; UserRegion 4 0 'r'; UserLog 4 'k' 0 'v'; UserRegion 4 1 'r'; "
             "UserTaskEnd 4",
             "UserTaskBegin 4 2 't'; UserRegionBegin 4 'r'; UserLog 4 'k' 'v'; UserRegionEnd 4 'r'; "
             "UserTaskEnd 4"),
        RULE_IN(11, RUNNING_V1 "FutileWakeup; TimerGoroutine 1", "GoStart 1; |"),
        /* A sample lies in proc 0's batch, but has nothing to do with that proc. */
        RULE(TWO_RUNNING_V1
             "@100 HeapAlloc 1; @200 HeapAlloc 2; p0 CPUSample 150 1 2 1; CPUSample 300 none 0 1",
             "HeapAlloc 1; CPUSample 2 1 2; HeapAlloc 2; m- CPUSample - - 0; |"));
}

TEST(the_prologue_becomes_statuses)
{
    const char *script = "p0 GoCreate 1 1; GoCreate 2; GoWaiting 2; GoCreate 3; GoInSyscall 3; ProcStart 0; "
                         "GoStart 1 1; GoCreate 4; p- GoUnblock 2 2; p0 GoSysExit 3 2";
    struct reading reading = read_script(21, script, STRICT);
    assert_clean(&reading);
    assert_string_equal(story_of(&reading),
                        "m- GoStatusStack 1 runnable; GoStatusStack 2 waiting; mx GoStatusStack 3 x syscall; "
                        "m- +ProcStatus 0 idle; m0 ProcStart 0; GoStart 1; GoCreate 4; m- GoUnblock 2; "
                        "mx GoSyscallEndBlocked; |; ");
    assert_int_equal(reading.events[0].resolved->stacks[0].frames->line, 12);
    assert_true(find_event(&reading, GOTRACE_EV_GO_STATUS_STACK, 2)->flags & GOTRACE_OPENING);
    assert_false(find_event(&reading, GOTRACE_EV_GO_CREATE, 0)->flags & GOTRACE_OPENING);
    assert_int_equal(find_event(&reading, GOTRACE_EV_PROC_STATUS, 0)->offset,
                     find_event(&reading, GOTRACE_EV_PROC_START, 0)->offset);
    assert_writable(&reading);
    reading_free(&reading);
}

TEST(system_calls_get_their_threads)
{
    CHECK_RULES(
        VALID, 21, RULE(RUNNING_V1 "GoSysCall; HeapAlloc 1", "GoSyscallBegin; +GoSyscallEnd; HeapAlloc 1"),
        /* The ProcStop is the monitor's, and the proc is free already. */
        RULE(BLOCKED_IN_SYSCALL, "GoStart 1; GoSyscallBegin; ProcStop; |"),
        RULE(RUNNING_V1 "GoSysCall; HeapAlloc 1; GoSysBlock",
             "+GoSyscallEnd; HeapAlloc 1; +GoSyscallBegin; ProcStop; |"),
        /* The exit belongs to the thread that entered. */
        RULE(BLOCKED_IN_SYSCALL "ProcStart 2; GoSysExit 1 2; GoStart 1 3",
             "m2 ProcStart 0; m1 GoSyscallEndBlocked; m2 GoStart 1"),
        RULE(BLOCKED_IN_SYSCALL "ProcStart 2; GoSysExitLocal 1; GoStartLocal 1",
             "m1 GoSyscallEndBlocked; m2 GoStart 1"),
        /* That thread runs another goroutine before the exit is recorded. */
        RULE(RUNNING_V1 "GoCreate 2; GoSysCall; GoSysBlock; ProcStop; ProcStart 1; GoStart 2 1; GoEnd; "
                        "GoSysExit 1 2; GoStart 1 3",
             "ProcStart 0; +GoSyscallEndBlocked; GoStart 2; GoDestroy; GoStart 1; |"),
        /* It takes its proc back from another call, unannounced. */
        RULE(RUNNING_V1 "GoCreate 2; GoSysCall; GoSysBlock; ProcStop; ProcStart 2; GoStart 2 1; GoSysCall; "
                        "GoSysBlock; GoSysExit 1 2; GoStart 1 3",
             "GoSyscallBegin; ProcStop; m1 GoSyscallEndBlocked; +ProcStart 0; GoStart 1"),
        /* What the proc does while its thread is in the call is not that goroutine's doing. */
        RULE("p0 GoCreate 2; GoWaiting 2; " BLOCKED_IN_SYSCALL "ProcStart 1; GoUnblock 2 2; GoCreate 3",
             "m- GoUnblock 2; +ProcStatus 1 idle; mx +ProcStart 1; GoCreate 3"),
        RULE(RUNNING_V1 "GoCreate 2; GoInSyscall 2; GoSysExit 2 2",
             "mx GoCreateSyscall 2; GoSyscallEndBlocked"),
        RULE(RUNNING_V1 "GoCreate 2; GoWaiting 2; GoUnblock 2 2", "GoCreateBlocked 2; GoUnblock 2"),
        RULE(RUNNING_V1 "GoCreate 2; HeapAlloc 1; GoWaiting 2; GoUnblock 2 2",
             "+GoStart 2; +GoBlock; m1 GoUnblock 2"),
        RULE(RUNNING_V1 "GoCreate 2; HeapAlloc 1; GoInSyscall 2; GoSysExit 2 2",
             "+GoSyscallBegin; +ProcStop; GoSyscallEndBlocked"));
}

TEST(system_calls_end_at_their_true_time)
{
    struct reading reading = read_script(
        21,
        RUNNING_V1
        "@100 GoSysCall; @200 GoSysCall; GoSysBlock; ProcStop; @900 ProcStart 2; GoSysExit 1 2 500",
        STRICT);
    assert_clean(&reading);
    assert_int_equal(find_event(&reading, GOTRACE_EV_GO_SYSCALL_END, 0)->time, 101);
    assert_int_equal(find_event(&reading, GOTRACE_EV_GO_SYSCALL_END_BLOCKED, 0)->time, 500);
    assert_contains(story_of(&reading), "ProcStop; GoSyscallEndBlocked; m2 ProcStart 0; |");
    reading_free(&reading);
}

TEST(events_get_the_context_that_they_need)
{
    CHECK_RULES(VALID, 21,
                RULE_IN(9, RUNNING_V1 "p1 HeapAlloc 5", "mx +ProcStart 1; HeapAlloc 5; +ProcStop; |"),
                RULE_IN(11, RUNNING_V1 "GoSleep; ProcStop; GoUnblock 1 2", "ProcStop; m- GoUnblock 1; |"),
                RULE(RUNNING_V1 "GoEnd; HeapAlloc 5; GCSweepStart; GCSweepDone",
                     "GoDestroy; HeapAlloc 5; GCSweepBegin; GCSweepEnd"),
                RULE(RUNNING_V1 "GoEnd; Gomaxprocs 2", "+GoStart x; ProcsChange 2"),
                RULE_IN(9, RUNNING_V1 "p1 GCScanStart; p0 GCScanStart; p1 GCScanDone; p0 GCScanDone",
                        "GoStart 1; STWBegin 'GC mark termination'; STWEnd; |"),
                /* GOMAXPROCS takes away the proc of the goroutine that stopped the world. */
                RULE("p1 GoCreate 1; ProcStart 1; GoStart 1 1; STWStart 9; GoSched; ProcStop; p0 ProcStart "
                     "1; GoStart 1 2; STWDone",
                     "ProcStart 0; GoStart 1; STWEnd; |"),
                RULE(RUNNING_V1 "GCMarkAssistDone; GCMarkAssistStart; GCMarkAssistDone",
                     "GoStart 1; GCMarkAssistBegin; GCMarkAssistEnd; |"),
                RULE(RUNNING_V1 "UserRegion 0 1 'r'; UserTaskEnd 3; GCStart 0",
                     "UserRegionEnd 0 'r'; UserTaskEnd 3; GCBegin; |"),
                /* One thread cannot run two procs. */
                RULE(RUNNING_V1 "p1 ProcStart 1; HeapAlloc 5", "mx ProcStart 1; HeapAlloc 5"),
                RULE("p0xfffffffffffffffe GoCreate 0xfffffffffffffffd; ProcStart 0xfffffffffffffffc; GoStart "
                     "0xfffffffffffffffd 1",
                     "m18446744073709551612 ProcStart 18446744073709551614; GoStart 18446744073709551613"));
}

TEST(sequence_numbers_are_counted_anew)
{
    struct reading reading = read_script(
        21, BLOCKED_IN_SYSCALL "ProcStart 1; GoSysExit 1 2; GoStart 1 3; GCStart 0; GCDone; GCStart 1",
        STRICT);
    assert_int_equal(number_of(find_event(&reading, GOTRACE_EV_GO_START, 1), GOTRACE_FIELD_SEQ), 2);
    assert_int_equal(number_of(find_event(&reading, GOTRACE_EV_PROC_START, 1), GOTRACE_FIELD_SEQ), 3);
    assert_int_equal(number_of(find_event(&reading, GOTRACE_EV_GC_BEGIN, 1), GOTRACE_FIELD_SEQ), 3);
    reading_free(&reading);
}

TEST(the_first_format_has_bare_addresses)
{
    struct reading reading =
        read_script(5, "p0 GoCreate 1; ProcStart 1; GoStart 1; GoCreate 2 0x4000 1", STRICT);
    const gotrace_stack *stacks = find_event(&reading, GOTRACE_EV_GO_CREATE, 0)->resolved->stacks;
    assert_true(stacks[0].count == 1 && stacks[0].frames->pc == 0x1000 &&
                stacks[0].frames->function.size == 0);
    assert_true(stacks[1].count == 1 && stacks[1].frames->pc == 0x4001);
    reading_free(&reading);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_wait_for_their_causes),
        cmocka_unit_test(a_broken_rule_is_explained),
        cmocka_unit_test(only_the_strict_mind_what_loses_nothing),
        cmocka_unit_test(the_vocabulary_is_the_latest),
        cmocka_unit_test(the_prologue_becomes_statuses),
        cmocka_unit_test(system_calls_get_their_threads),
        cmocka_unit_test(system_calls_end_at_their_true_time),
        cmocka_unit_test(events_get_the_context_that_they_need),
        cmocka_unit_test(sequence_numbers_are_counted_anew),
        cmocka_unit_test(the_first_format_has_bare_addresses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
