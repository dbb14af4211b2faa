/* What counts, for how long and where, on traces small enough to work out. */
#include "profile/story.h"

static const struct bytes *waits_of_every_kind(void)
{
    story_begin(0);
    create(10, 2, "worker", "main>spawn");
    block(20, "chan receive", "main>recv");
    start(30, 2);
    AT(40, GO_SYSCALL_BEGIN, IN("worker>write"));
    AT(47, GO_SYSCALL_END, NOTHING);
    unblock(100, 1, "worker>send");
    block(110, "network", "worker>read");
    start(125, 1);
    AT(130, GO_STOP, GOTRACE_TEXT(REASON, "preempted"), IN("main>spin"));
    start(133, 1);
    unblock(200, 2, "");
    block(210, "select", "main>select");
    start(240, 2);
    block(250, "sleep", "worker>sleep");
    return story_end(1000);
}

static void each_type_takes_its_own_waits(void **state)
{
    (void)state;
    const struct bytes *trace = waits_of_every_kind();
    assert_folded(trace, "--type sync", "main;recv 80\nmain;select 790\n");
    assert_folded(trace, "--type net", "worker;read 90\n");
    assert_folded(trace, "--type syscall", "worker;write 7\n");
    assert_folded(trace, "--type sched", "main;spawn 20\nmain;spin 3\nworker;read 40\nworker;send 25\n");
}

static void go_drops_open_waits_and_those_before_a_first_run(void **state)
{
    (void)state;
    const struct bytes *trace = waits_of_every_kind();
    assert_folded(trace, "--type sync --go-compatible", "main;recv 80\n");
    assert_folded(trace, "--type sched --go-compatible", "[unknown] 40\nmain;spin 3\nworker;send 25\n");
}

static void wall_has_every_moment_of_every_goroutine(void **state)
{
    (void)state;
    assert_folded(waits_of_every_kind(), "--type wall",
                  "main;recv;[chan receive] 80\nmain;recv;[runnable] 25\nmain;recv;[running] 20\n"
                  "main;select;[running] 77\nmain;select;[select] 790\n"
                  "main;spin;[runnable] 3\nmain;spin;[running] 5\n"
                  "worker;[runnable] 20\n"
                  "worker;read;[network] 90\nworker;read;[runnable] 40\nworker;read;[running] 63\n"
                  "worker;sleep;[running] 10\nworker;sleep;[sleep] 750\n"
                  "worker;write;[running] 10\nworker;write;[syscall] 7\n");
}

static void a_range_clips_waits(void **state)
{
    (void)state;
    const struct bytes *trace = waits_of_every_kind();
    assert_folded(trace, "--type sync --from 90ns --until 215ns", "main;recv 10\nmain;select 5\n");
    assert_folded(trace, "--type sync --from 100ns --until 210ns", "");
    assert_folded(trace, "--type sync --from 900ns --until 1h", "main;select 100\n");
    assert_refused(trace, "--from 1s", 1, "its events end at 1.000us, before --from");
    assert_refused(trace, "--from 2s --until 1s", 2, "--until must be later");
}

static void a_goroutine_stuck_all_along_is_placed_by_its_stack(void **state)
{
    (void)state;
    const gotrace_goroutine_status waiting = GOTRACE_GOROUTINE_WAITING;
    story_begin(0);
    reveal(90, 2, waiting, "a>runtime.chanrecv1>runtime.chanrecv>runtime.gopark");
    reveal(91, 3, waiting,
           "b>sync.(*Mutex).Lock>internal/sync.(*Mutex).lockSlow>internal/sync.runtime_SemacquireMutex>"
           "runtime.semacquire1>runtime.goparkunlock>runtime.gopark");
    reveal(92, 4, waiting,
           "c>internal/poll.(*FD).Read>internal/poll.(*pollDesc).wait>internal/poll.runtime_pollWait>"
           "runtime.netpollblock>runtime.gopark");
    reveal(93, 5, waiting, "d>runtime.block>runtime.gopark");
    reveal(94, 6, waiting, "e>time.Sleep>runtime.gopark");
    reveal(95, 7, waiting, "runtime.forcegchelper>runtime.goparkunlock>runtime.gopark");
    reveal(96, 8, GOTRACE_GOROUTINE_SYSCALL, "f>syscall.read");
    reveal(97, 9, GOTRACE_GOROUTINE_RUNNABLE, "g>spin");
    const struct bytes *trace = story_end(100);
    assert_folded(trace, "--type sync",
                  "a;runtime.chanrecv1 100\nb;sync.(*Mutex).Lock 100\nd;runtime.block 100\n");
    assert_folded(trace, "--type net", "c;internal/poll.(*FD).Read 100\n");
    assert_folded(trace, "--type syscall", "f;syscall.read 100\n");
    assert_folded(trace, "--type sched", "g;spin 100\n");
    assert_folded(trace, "--type sync --until 10ns --from 3ns",
                  "a;runtime.chanrecv1 7\nb;sync.(*Mutex).Lock 7\nd;runtime.block 7\n");
    assert_folded(trace, "--type sync --go-compatible", "");
}

static void a_wait_from_before_the_trace_is_placed_by_how_it_ends(void **state)
{
    (void)state;
    story_begin(0);
    for (uint64_t id = 2; id <= 4; id++)
        reveal(id, id, GOTRACE_GOROUTINE_WAITING, "");
    reveal(5, 5, GOTRACE_GOROUTINE_WAITING, "never.woken");
    reveal(6, 6, GOTRACE_GOROUTINE_WAITING, "runtime.bgsweep");
    unblock(10, 2, "main>runtime.chansend1");
    unblock(20, 3, "");
    unblock(30, 4, "");
    block(40, "sleep", "main>nap");
    start(41, 2);
    block(42, "sleep", "receiver>nap");
    start(43, 3);
    AT(44, GO_SYSCALL_BEGIN, IN("server>net.(*netFD).Read>syscall.read"));
    AT(45, GO_SYSCALL_END, NOTHING);
    AT(46, GO_DESTROY, NOTHING);
    start(47, 4);
    block(48, "sleep", "sleeper>nap");
    const struct bytes *trace = story_end(100);
    assert_folded(trace, "--type sync", "receiver;[unknown] 10\n");
    assert_folded(trace, "--type net", "server;[unknown] 20\n");

    struct outcome outcome = profile_of(trace, "--type sync");
    assert_contains(outcome.out, "Left out: 2 waits from before the trace");
    outcome_free(&outcome);
    outcome = profile_of(trace, "--format folded");
    assert_contains(outcome.out, "never.woken;[unknown];[waiting] 100\n");
    assert_contains(outcome.out, "sleeper;[unknown];[runnable] 17\nsleeper;[unknown];[waiting] 30\n");
    outcome_free(&outcome);
}

static void go_counts_only_the_last_life_of_an_id(void **state)
{
    (void)state;
    story_begin(0);
    block(5, "sleep", "main");
    AT(6, PROC_STOP, NOTHING);
    for (uint64_t life = 1; life <= 2; life++) {
        uint64_t time = 100 * life;
        ON(2, time, GO_CREATE_SYSCALL, TARGET(7));
        ON(2, time + 1, GO_SYSCALL_END_BLOCKED, NOTHING);
        ON(2, time + 2, PROC_START, GOTRACE_NUMBER(PROC, 0));
        ON(2, time + 3, GO_START, TARGET(7));
        ON(2, time + 4, GO_SYSCALL_BEGIN, IN("callback>return"));
        ON(2, time + 4 + 10 * life, GO_DESTROY_SYSCALL, NOTHING);
        ON(3, time + 50, PROC_STEAL, GOTRACE_NUMBER(PROC, 0), GOTRACE_NUMBER(THREAD, 2));
    }
    AT(300, PROC_START, GOTRACE_NUMBER(PROC, 0));
    const struct bytes *trace = story_end(400);
    assert_folded(trace, "--type syscall", "callback;[unknown] 2\ncallback;return 30\n");
    assert_folded(trace, "--type syscall --go-compatible", "callback;return 20\n");
}

static void go_forgets_a_life_that_ended_in_go_too(void **state)
{
    (void)state;
    story_begin(0);
    block(5, "sleep", "main");
    for (uint64_t time = 100; time <= 200; time += 100) {
        ON(2, time, GO_CREATE_SYSCALL, TARGET(7));
        ON(2, time + 1, GO_SYSCALL_END_BLOCKED, NOTHING);
        start(time + 2, 7);
        block(time + 3, "sync", "callback>lock");
        unblock(time + 3 + time / 10, 7, "");
        start(time + 50, 7);
        AT(time + 51, GO_DESTROY, NOTHING);
    }
    assert_folded(story_end(300), "--type sync --go-compatible", "callback;lock 20\n");
}

static void coroutines_take_turns(void **state)
{
    (void)state;
    story_begin(0);
    AT(10, GO_CREATE_BLOCKED, TARGET(2), story_stack(GOTRACE_FIELD_TARGET_STACK, "iterator"),
       IN("main>pull"));
    AT(15, USER_REGION_BEGIN, NAMED("loop"), IN("main>loop"));
    AT(20, GO_SWITCH, TARGET(2));
    AT(50, GO_SWITCH_DESTROY, TARGET(1));
    const struct bytes *trace = story_end(100);
    assert_folded(trace, "--type wall",
                  "iterator;[not started] 10\niterator;[running] 30\n"
                  "main;[coroutine] 30\nmain;[running] 55\nmain;loop;[running] 15\n");
    assert_folded(trace, "--type sched", "");
}

static void a_switch_explains_a_wait_from_before_the_trace(void **state)
{
    (void)state;
    story_begin(0);
    reveal(2, 2, GOTRACE_GOROUTINE_WAITING, "iterator");
    AT(20, GO_SWITCH, TARGET(2));
    block(30, "sleep", "iterator>nap");
    assert_folded(story_end(100), "--until 20ns",
                  "[unknown];[running] 20\niterator;[unknown];[coroutine] 20\n");
}

static void a_change_of_procs_does_not_end_a_run(void **state)
{
    (void)state;
    story_begin(0);
    AT(2, PROC_STATUS, GOTRACE_NUMBER(PROC, 1), GOTRACE_NUMBER(STATUS, GOTRACE_PROC_IDLE));
    AT(20, PROC_STOP, NOTHING);
    AT(25, PROC_START, GOTRACE_NUMBER(PROC, 1));
    block(30, "sleep", "main>nap");
    assert_folded(story_end(100), "", "main;nap;[running] 30\nmain;nap;[sleep] 70\n");
}

static void cpu_samples_place_running_time(void **state)
{
    (void)state;
    story_begin(0);
    sample(30, 1, "runtime.goexit>runtime.main>main>hash");
    AT(35, USER_REGION_BEGIN, NAMED("sorting"), IN("main"));
    sample(70, 1, "runtime.goexit>runtime.main>main>sort");
    sample(80, GOTRACE_NONE, "runtime.sysmon");
    block(90, "sleep", "main>nap");
    const struct bytes *trace = story_end(100);
    assert_folded(trace, "--type wall",
                  "main;[running] 5\nmain;hash;[running] 30\nmain;nap;[running] 20\nmain;nap;[sleep] 10\n"
                  "main;sort;[running] 35\n");
    assert_folded(trace, "--type cpu --from 70ns",
                  "runtime.goexit;runtime.main;main;sort 10000000\nruntime.sysmon 10000000\n");
    assert_folded(trace, "--type cpu --until 70ns --cpu-rate 1000",
                  "runtime.goexit;runtime.main;main;hash 1000000\n");
    assert_folded(trace, "--type cpu --region sorting", "runtime.goexit;runtime.main;main;sort 10000000\n");
}

static void regions_nest_and_may_predate_the_trace(void **state)
{
    (void)state;
    story_begin(0);
    call(10, 1, "early");
    AT(20, USER_REGION_END, NAMED("old"), IN("main"));
    call(30, 2, "between");
    AT(40, USER_REGION_BEGIN, NAMED("outer"), IN("main"));
    AT(41, USER_REGION_BEGIN, NAMED("outer"), IN("main"));
    AT(42, USER_REGION_BEGIN, NAMED("inner"), IN("main"));
    call(50, 3, "deep");
    AT(60, USER_REGION_END, NAMED("inner"), IN("main"));
    AT(61, USER_REGION_END, NAMED("outer"), IN("main"));
    call(70, 4, "shallow");
    AT(80, USER_REGION_END, NAMED("outer"), IN("main"));
    call(90, 5, "late");
    const struct bytes *trace = story_end(100);
    assert_folded(trace, "--type syscall --region old", "early 1\n");
    assert_folded(trace, "--type syscall --region old --go-compatible", "early 1\n");
    assert_folded(trace, "--type syscall --region outer", "deep 3\nshallow 4\n");
    assert_folded(trace, "--type syscall --region inner --region old", "deep 3\nearly 1\n");
    assert_folded(trace, "--region inner", "deep;[running] 8\ndeep;[syscall] 3\nmain;[running] 7\n");
    assert_refused(trace, "--region Outer", 1,
                   "no region named \"Outer\"; it has \"old\", \"outer\", \"inner\"");
    assert_refused(trace, "--task outer", 1, "no task named \"outer\", nor any other");
}

static void a_task_takes_in_subtasks_regions_and_children(void **state)
{
    (void)state;
    story_begin(0);
    create(1, 2, "pool", "main");
    call(5, 1, "main>before");
    AT(10, USER_TASK_BEGIN, TASK(1), NAMED("request"), IN("main"));
    create(11, 3, "child", "main");
    block(20, "select", "main>await");

    start(21, 3);
    block(30, "chan send", "child>leak");

    start(31, 2);
    call(32, 2, "pool>idle");
    AT(40, USER_REGION_BEGIN, TASK(1), NAMED("job"), IN("pool"));
    call(41, 3, "pool>job");
    AT(45, USER_REGION_END, TASK(1), NAMED("job"), IN("pool"));
    AT(50, USER_TASK_BEGIN, TASK(2), GOTRACE_NUMBER(PARENT, 1), NAMED("query"), IN("pool"));
    call(51, 4, "pool>query");
    AT(60, USER_TASK_END, TASK(2), IN("pool"));
    call(61, 5, "pool>idle");
    AT(70, USER_TASK_END, TASK(1), IN("pool"));
    AT(71, USER_TASK_END, TASK(1), IN("pool"));
    const struct bytes *trace = story_end(100);
    assert_folded(trace, "--type syscall --task request", "pool;job 3\npool;query 4\n");
    assert_folded(trace, "--type sync --task request", "child;leak 40\nmain;await 50\n");
    assert_folded(trace, "--type syscall --task query", "pool;query 4\n");
    assert_folded(trace, "--type syscall --task request --region job", "pool;job 3\n");
}

static void gc_has_assists_sweeps_and_pauses_whole(void **state)
{
    (void)state;
    story_begin(0);
    reveal(2, 2, GOTRACE_GOROUTINE_WAITING, "old>runtime.gcParkAssist>runtime.gopark");
    AT(3, GC_MARK_ASSIST_ACTIVE, TARGET(2));
    AT(10, STW_BEGIN, GOTRACE_TEXT(REASON, "GC sweep termination"), IN("main>start"));
    AT(13, STW_END, NOTHING);
    AT(15, USER_REGION_BEGIN, NAMED("load"), IN("main"));
    AT(20, GC_MARK_ASSIST_BEGIN, IN("main>grow"));
    block(25, "GC mark assist wait for work", "main>grow>park");
    unblock(35, 1, "");
    start(38, 1);
    AT(40, GC_MARK_ASSIST_END, NOTHING);
    AT(45, USER_REGION_END, NAMED("load"), IN("main"));
    AT(50, GC_SWEEP_BEGIN, IN("main>allocate"));
    AT(54, GC_SWEEP_END, GOTRACE_NUMBER(SWEPT, 1));
    AT(60, STW_BEGIN, GOTRACE_TEXT(REASON, "GC mark termination"), IN(""));
    AT(62, STW_END, NOTHING);
    AT(90, GC_MARK_ASSIST_BEGIN, IN("main>grow"));
    const struct bytes *trace = story_end(100);
    assert_folded(trace, "--type gc",
                  "main;[pause] 2\nmain;allocate;[sweep] 4\nmain;grow;[assist] 30\nmain;start;[pause] 3\n"
                  "old;[assist] 100\n");
    assert_folded(trace, "--type gc --region load", "main;grow;[assist] 20\n");
    assert_folded(trace, "--type gc --goroutine 1 --from 30ns --until 52ns",
                  "main;allocate;[sweep] 2\nmain;grow;[assist] 10\n");
    assert_refused(trace, "--type gc --go-compatible", 2, "goes only with");
}

static void a_total_past_64_bits_is_refused(void **state)
{
    (void)state;
    story_begin(0);
    for (uint64_t id = 2; id < 12; id++)
        reveal(id, id, GOTRACE_GOROUTINE_WAITING, "a>runtime.block>runtime.gopark");
    const struct bytes *trace = story_end(UINT64_C(1) << 61);
    assert_refused(trace, "--type sync", 1, "over 292 years");
    assert_folded(trace, "--type sync --until 1s", "a;runtime.block 10000000000\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_type_takes_its_own_waits),
        cmocka_unit_test(go_drops_open_waits_and_those_before_a_first_run),
        cmocka_unit_test(wall_has_every_moment_of_every_goroutine),
        cmocka_unit_test(a_range_clips_waits),
        cmocka_unit_test(a_goroutine_stuck_all_along_is_placed_by_its_stack),
        cmocka_unit_test(a_wait_from_before_the_trace_is_placed_by_how_it_ends),
        cmocka_unit_test(go_counts_only_the_last_life_of_an_id),
        cmocka_unit_test(go_forgets_a_life_that_ended_in_go_too),
        cmocka_unit_test(coroutines_take_turns),
        cmocka_unit_test(a_switch_explains_a_wait_from_before_the_trace),
        cmocka_unit_test(a_change_of_procs_does_not_end_a_run),
        cmocka_unit_test(cpu_samples_place_running_time),
        cmocka_unit_test(regions_nest_and_may_predate_the_trace),
        cmocka_unit_test(a_task_takes_in_subtasks_regions_and_children),
        cmocka_unit_test(gc_has_assists_sweeps_and_pauses_whole),
        cmocka_unit_test(a_total_past_64_bits_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
