/* What salvage supplies, for each kind of event that a trace can lose. */
#include "reader/rules.h"

#define IN_SYSCALL RUNNING "GoSyscallBegin 1; "

TEST(lost_events_of_goroutines_are_supplied)
{
    CHECK_RULES(SALVAGED, 26, RULE(RUNNING "GoStop; GoStart 2 1", "+GoStatus 2 runnable; m1 GoStart 2"),
                RULE(RUNNING "GoUnblock 2 1", "+GoStatus 2 waiting; m1 GoUnblock 2"),
                RULE(RUNNING "|; " RUNNING "GoStop; GoStart 2 1", "+GoCreate 2; m1 GoStart 2"),
                RULE(RUNNING "|; " RUNNING "GoUnblock 2 1", "+GoCreateBlocked 2; m1 GoUnblock 2"),
                RULE(RUNNING "GoBlock; GoStart 1 2", "+GoUnblock 1; m1 GoStart 1"),
                RULE(RUNNING "GoStop; GoUnblock 1 2", "+GoStart 1; +GoBlock; m1 GoUnblock 1"),
                RULE(RUNNING "m2 GoUnblock 1 1", "+GoBlock; m2 GoUnblock 1"),
                RULE(RUNNING "m2 ProcStatus 1 running; GoStart 1 1", "m1 +GoStop; m2 GoStart 1"),
                RULE(RUNNING "GoCreate 2; GoStart 2 1", "GoCreate 2; +GoBlock; GoStart 2"),
                RULE(TWO_RUNNING "GoCreate 1", "m1 +GoDestroy; m2 GoCreate 1"),
                RULE("ProcStatus 0 running; UserLog 0 'k' 'v'", "+GoStart x; UserLog 0 'k' 'v'"),
                RULE(RUNNING "GoSwitch 2 1; GoStop", "+GoStatus 2 waiting; m1 GoSwitch 2; GoStop"));
}

TEST(lost_events_of_procs_are_supplied)
{
    CHECK_RULES(
        SALVAGED, 26, RULE("ProcStart 0 1", "+ProcStatus 0 idle; m1 ProcStart 0"),
        RULE(RUNNING "m2 ProcStart 0 1", "+ProcStop; m2 ProcStart 0"),
        RULE(RUNNING "ProcStatus 1 idle; ProcStart 1 1", "+ProcStop; ProcStart 1"),
        RULE("HeapAlloc 1", "+ProcStart 0; +GoCreate x; +GoStart x; +ProcsChange 1; +GoDestroy; HeapAlloc 1"),
        RULE("ProcStatus 0 abandoned; ProcStart 0 2", "+ProcSteal 0 -; m1 ProcStart 0"),
        RULE("ProcSteal 0 1 2", "+ProcStatus 0 abandoned; m1 ProcSteal 0 2"),
        RULE(IN_SYSCALL "m2 ProcSteal 0 2 3", "GoSyscallBegin; m2 ProcSteal 0 1"),
        RULE("m- ProcStatus 0 running; m1 ProcStart 0 1", "+ProcStop; m1 ProcStart 0"));
}

TEST(lost_events_of_system_calls_are_supplied)
{
    CHECK_RULES(SALVAGED, 26, RULE(RUNNING "GoSyscallEnd", "+GoSyscallBegin; GoSyscallEnd"),
                RULE(RUNNING "m2 ProcSteal 0 2 1", "+GoSyscallBegin; m2 ProcSteal 0 1"),
                RULE(IN_SYSCALL "GoBlock", "+GoSyscallEnd; GoBlock"),
                RULE(IN_SYSCALL "GoSyscallEndBlocked", "+ProcStop; GoSyscallEndBlocked"),
                RULE(IN_SYSCALL "ProcStop; m2 ProcStatus 1 running; GoStart 1 1",
                     "+GoSyscallEndBlocked; m2 GoStart 1"),
                RULE("GoDestroySyscall", "+GoCreateSyscall x; GoDestroySyscall"));
}

TEST(lost_ends_of_ranges_are_supplied)
{
    CHECK_RULES(SALVAGED, 26, RULE(RUNNING "STWEnd", "+STWBegin; STWEnd"),
                RULE(RUNNING "STWBegin 'a'; STWBegin 'a'", "+STWEnd; STWBegin 'a'"),
                RULE(RUNNING "GCEnd 2", "+GCBegin; GCEnd"),
                RULE(RUNNING "GCBegin 1; GCBegin 3", "+GCEnd; GCBegin"),
                RULE(RUNNING "GCSweepEnd", "+GCSweepBegin; GCSweepEnd"),
                RULE(RUNNING "GCSweepBegin; GCSweepBegin", "+GCSweepEnd 0 0; GCSweepBegin"),
                RULE(RUNNING "GCMarkAssistEnd", "+GCMarkAssistBegin; GCMarkAssistEnd"),
                RULE(RUNNING "GCMarkAssistBegin; GCMarkAssistBegin", "+GCMarkAssistEnd; GCMarkAssistBegin"),
                RULE(RUNNING "UserTaskBegin 4; UserTaskBegin 4", "+UserTaskEnd 4; UserTaskBegin 4"));
}

TEST(a_later_generation_is_believed)
{
    CHECK_RULES(SALVAGED, 26, RULE(RUNNING "|; GoStatus 1 none waiting", "+GoBlock; GoStatus 1 waiting"),
                RULE(RUNNING "|; ProcStatus 0 idle", "+ProcStop; ProcStatus 0 idle"),
                RULE(RUNNING "|; GoStatus 1 1 syscall", "+GoSyscallBegin; GoStatus 1 1 syscall"),
                RULE("ProcStatus 0 idle; |; ProcStatus 0 running",
                     "+ProcsChange 1; +GoDestroy; ProcStatus 0 running"),
                RULE(RUNNING "|; GoStatus 2 none runnable", "+GoCreate 2; m1 GoStatus 2 runnable"),
                RULE(RUNNING "|; m- GoStatus 2 5 syscall", "m5 +GoCreateSyscall 2; m- GoStatus 2 5 syscall"),
                /* After a loss, a status moves what another thread still holds. */
                RULE(RUNNING "GCSweepEnd; |; m2 ProcStatus 0 running; GoStatus 1 none running; GoStop",
                     "m2 +GoStart 1; GoStatus 1 running; GoStop; |"));
}

TEST(a_gap_in_a_count_costs_no_event)
{
    CHECK_RULES(
        SALVAGED, 26,
        RULE(RUNNING "GoStop; GoStart 1 7; GoStop; GoStart 1 8", "GoStop; GoStart 1; GoStop; GoStart 1; |"),
        RULE(RUNNING "GoSyscallBegin 5; GoSyscallEnd; GoSyscallBegin 6",
             "GoSyscallBegin; GoSyscallEnd; GoSyscallBegin; |"),
        /* A wakeup that its goroutine has gone past is of no more use. */
        RULE(RUNNING "GoBlock; GoUnblock 1 1; GoStart 1 2; m2 GoUnblock 1 1", "GoStart 1; |"));
}

TEST(v1_is_mended_too)
{
    CHECK_RULES(SALVAGED, 21, RULE(RUNNING_V1 "GoSleep; GoStart 1 3", "+GoUnblock 1; m1 GoStart 1"),
                RULE(RUNNING_V1 "GoEnd; GoStart 2 1", "+GoCreate 2; m1 GoStart 2"),
                RULE(RUNNING_V1 "GoCreate 2; GoStart 2 1", "+GoBlock; GoStart 2"),
                RULE(RUNNING_V1 "ProcStop", "+GoBlock; ProcStop"),
                RULE(RUNNING_V1 "GCDone", "+GCBegin; GCEnd"),
                RULE(RUNNING_V1 "GoEnd; GoSleep; HeapAlloc 1", "GoDestroy; HeapAlloc 1"));
}

TEST(a_supplied_event_has_the_place_of_its_cause)
{
    struct reading reading = read_script(26, RUNNING "@500 GCMarkAssistEnd", SALVAGE);
    const gotrace_event *supplied = find_event(&reading, GOTRACE_EV_GC_MARK_ASSIST_BEGIN, 0);
    assert_int_equal(supplied->offset, supplied[1].offset);
    assert_int_equal(supplied->time, 500);
    assert_contains(warning_text(&reading, GOTRACE_WARNING_INVENTED), "GCMarkAssistBegin for goroutine 1");
    assert_int_equal(warning_of(&reading, GOTRACE_WARNING_INVENTED)->offset, supplied->offset);
    reading_free(&reading);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lost_events_of_goroutines_are_supplied),
        cmocka_unit_test(lost_events_of_procs_are_supplied),
        cmocka_unit_test(lost_events_of_system_calls_are_supplied),
        cmocka_unit_test(lost_ends_of_ranges_are_supplied),
        cmocka_unit_test(a_later_generation_is_believed),
        cmocka_unit_test(a_gap_in_a_count_costs_no_event),
        cmocka_unit_test(v1_is_mended_too),
        cmocka_unit_test(a_supplied_event_has_the_place_of_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
