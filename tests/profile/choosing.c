/* Goroutines, slow tasks and regions, and one task's events, on traces small enough to work out. */
#include "profile/story.h"

#include <stdio.h>

static void begin_task(uint64_t time, uint64_t id, uint64_t parent, const char *name)
{
    AT(time, USER_TASK_BEGIN, TASK(id), GOTRACE_NUMBER(PARENT, parent), NAMED(name), IN("main"));
}

static void end_task(uint64_t time, uint64_t id)
{
    AT(time, USER_TASK_END, TASK(id), IN("main"));
}

static void begin_region(uint64_t time, uint64_t task, const char *name)
{
    AT(time, USER_REGION_BEGIN, TASK(task), NAMED(name), IN("main"));
}

static void end_region(uint64_t time, uint64_t task, const char *name)
{
    AT(time, USER_REGION_END, TASK(task), NAMED(name), IN("main"));
}

static void only_the_listed_goroutines_count(void **state)
{
    (void)state;
    story_begin(0);
    reveal(2, 3, GOTRACE_GOROUTINE_WAITING, "stuck");
    create(10, 2, "worker", "main>spawn");
    sample(15, 1, "main>hash");
    block(20, "chan receive", "main>recv");
    start(30, 2);
    sample(35, 2, "worker>sort");
    unblock(50, 1, "worker>send");
    block(60, "select", "worker>idle");
    const struct bytes *trace = story_end(100);
    assert_folded(trace, "--type sync --goroutine 2", "worker;idle 40\n");
    assert_folded(trace, "--type sync --goroutine 1,2", "main;recv 30\nworker;idle 40\n");
    assert_folded(trace, "--type sched --goroutine 1", "worker;send 50\n");
    assert_folded(trace, "--type cpu --goroutine 2 --goroutine 3", "worker;sort 10000000\n");
    assert_folded(trace, "--goroutine 3", "stuck;[unknown];[waiting] 100\n");
    assert_refused(trace, "--goroutine 9", 1, "has no goroutine 9");
    assert_refused(trace, "--goroutine main", 2, "--goroutine takes ids");

    struct outcome outcome = profile_of(trace, "--type sync --goroutine 2,9");
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.err, "warning: it has no goroutine 9");
    assert_null(strstr(outcome.out, "Left out"));
    outcome_free(&outcome);
    outcome = profile_of(trace, "--type sync --goroutine 3");
    assert_contains(outcome.out, "Left out: 1 wait");
    outcome_free(&outcome);
}

/* Tasks of 10, 50, 30 and 20 ns, of which the last is still open, and the second has a subtask of 6. */
static const struct bytes *tasks_of_several_lengths(void)
{
    story_begin(0);
    begin_task(10, 1, 0, "request");
    call(11, 1, "fast");
    end_task(20, 1);
    begin_task(20, 2, 0, "request");
    begin_region(21, 2, "query");
    call(22, 2, "slow>query");
    end_region(25, 2, "query");
    begin_task(30, 3, 2, "lookup");
    call(31, 3, "slow>lookup");
    end_task(36, 3);
    end_task(70, 2);
    begin_task(100, 1, 0, "batch");
    call(101, 4, "batch");
    end_task(130, 1);
    end_task(170, 2);
    begin_task(180, 4, 0, "request");
    call(181, 5, "unfinished");
    return story_end(200);
}

static void slow_tasks_are_chosen_with_their_subtasks(void **state)
{
    (void)state;
    const struct bytes *trace = tasks_of_several_lengths();
    const char *slow = "slow;lookup 3\nslow;query 2\n";
    assert_folded(trace, "--type syscall --task request --slower-than 20ns", slow);
    assert_folded(trace, "--type syscall --task request --slower-than 19ns",
                  "slow;lookup 3\nslow;query 2\nunfinished 5\n");
    assert_folded(trace, "--type syscall --task request --slower-than 0",
                  "fast 1\nslow;lookup 3\nslow;query 2\nunfinished 5\n");
    assert_folded(trace, "--type syscall --task lookup --slower-than 6ns", "");
    assert_folded(trace, "--type syscall --task request --region query --slower-than 20ns", "slow;query 2\n");
    assert_folded(trace, "--type syscall --task request --slower-than 20ns --until 30ns", "slow;query 2\n");
    assert_refused(trace, "--task other --slower-than 1ns", 1, "no task named \"other\"; it has \"request\"");
}

static void without_a_name_any_slow_task_will_do(void **state)
{
    (void)state;
    const struct bytes *trace = tasks_of_several_lengths();
    assert_folded(trace, "--type syscall --slower-than 20ns", "batch 4\nslow;lookup 3\nslow;query 2\n");
    struct outcome outcome = profile_of(trace, "--slower-than 20ns");
    assert_contains(outcome.out, "2 of 5 tasks took longer than 20ns; the slowest took 50ns\n");
    outcome_free(&outcome);
    outcome = profile_of(trace, "--slower-than 1s --format folded");
    assert_int_equal(outcome.status, 0);
    assert_int_equal(outcome.out_size, 0);
    assert_contains(outcome.err,
                    "the profile is empty. 0 of 5 tasks took longer than 1.000s; the slowest took 50ns");
    outcome_free(&outcome);

    story_begin(0);
    assert_refused(story_end(10), "--slower-than 1ns", 1, "has no task or region");
}

static void slow_regions_may_nest_and_predate_the_trace(void **state)
{
    (void)state;
    story_begin(0);
    call(2, 1, "oldest");
    end_region(5, 0, "step");
    call(10, 2, "old");
    end_region(25, 0, "job");
    begin_region(25, 0, "step");
    begin_region(26, 0, "step");
    end_region(27, 0, "step");
    call(30, 3, "slow");
    end_region(65, 0, "step");
    begin_region(65, 0, "step");
    call(66, 4, "fast");
    end_region(75, 0, "step");
    const struct bytes *trace = story_end(100);
    assert_folded(trace, "--type syscall --region step --slower-than 10ns", "slow 3\n");
    assert_folded(trace, "--type syscall --region step --slower-than 4ns", "fast 4\noldest 1\nslow 3\n");
    assert_folded(trace, "--type syscall --slower-than 24ns", "old 2\noldest 1\nslow 3\n");
    assert_folded(trace, "--type syscall --slower-than 25ns", "slow 3\n");
}

/* The times of the events that `dump` prints, which are under a microsecond. */
static void assert_dumped(const struct bytes *trace, const char *options, const char *wanted)
{
    char times[256] = "";
    struct outcome outcome = command_on("dump", trace, options);
    assert_int_equal(outcome.status, 0);
    for (const char *line = outcome.out; *line; line = strchr(line, '\n') + 1)
        (void)snprintf(times + strlen(times), sizeof times - strlen(times), " %lu",
                       strtoul(strchr(line, '.') + 1, NULL, 10));
    assert_string_equal(times + (times[0] == ' '), wanted);
    outcome_free(&outcome);
}

static void dump_follows_a_task_across_goroutines(void **state)
{
    (void)state;
    story_begin(0);
    create(5, 2, "pool", "main");
    begin_task(10, 1, 0, "request");
    create(11, 3, "child", "main");
    block(12, "select", "main>await");
    start(20, 2);
    call(21, 1, "pool>idle");
    begin_region(23, 1, "job");
    call(24, 1, "pool>job");
    end_region(26, 1, "job");
    begin_task(30, 2, 0, "request");
    end_task(31, 2);
    AT(32, USER_LOG, TASK(1), GOTRACE_TEXT(KEY, "from"), GOTRACE_TEXT(VALUE, "outside"), IN("pool"));
    begin_task(33, 3, 1, "query");
    end_task(34, 3);
    unblock(35, 1, "pool>send");
    block(36, "chan receive", "pool>idle");
    start(40, 3);
    block(41, "sleep", "child>nap");
    start(50, 1);
    end_task(51, 1);
    unblock(52, 3, "main");
    const struct bytes *trace = story_end(100);
    assert_dumped(trace, "--task-id 1", "10 11 12 23 24 25 26 32 33 34 35 40 41 50 51");
    assert_dumped(trace, "--task-id 2", "30 31");
    assert_dumped(trace, "--task-id 3", "33 34");
    assert_dumped(trace, "--task-id 1 --type GoStart", "40 50");
    assert_dumped(trace, "--task-id 1 --goroutine 3", "11 40 41");
    assert_dumped(trace, "--task-id 1 --from 35ns --until 50ns", "35 40 41");

    struct outcome outcome = command_on("dump", trace, "--task-id 4");
    assert_int_equal(outcome.out_size, 0);
    assert_contains(outcome.err, "warning: it has no task 4");
    outcome_free(&outcome);
}

static void dump_finds_a_task_from_before_the_trace(void **state)
{
    (void)state;
    story_begin(0);
    call(5, 1, "other");
    begin_region(10, 7, "job");
    create(11, 2, "child", "main");
    end_region(12, 7, "job");
    block(13, "sleep", "main");
    start(20, 2);
    begin_task(21, 8, 7, "query");
    end_task(22, 8);
    end_task(23, 7);
    call(30, 1, "late");
    assert_dumped(story_end(100), "--task-id 7", "10 11 12 20 21 22 23");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_listed_goroutines_count),
        cmocka_unit_test(slow_tasks_are_chosen_with_their_subtasks),
        cmocka_unit_test(without_a_name_any_slow_task_will_do),
        cmocka_unit_test(slow_regions_may_nest_and_predate_the_trace),
        cmocka_unit_test(dump_follows_a_task_across_goroutines),
        cmocka_unit_test(dump_finds_a_task_from_before_the_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
