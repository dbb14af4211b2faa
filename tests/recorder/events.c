/* Rules on durations and logs, and requests. */
#include "recorder/scene.h"

#include <stdio.h>

/* Lists each report as its subject and reading (a duration in ms), with "+" if it was open. */
static void assert_reports(struct bytes trace, const char *rule, const char *expected)
{
    char seen[1024] = "";
    struct recording *recording = recording_of(trace, DEFAULTS, RULES(rule));
    for (const struct shot *shot = recording->shots; shot < recording->shots + recording->count; shot++)
        snprintf(seen + strlen(seen), sizeof seen - strlen(seen), "%s%s=%.0f%s", *seen ? " " : "",
                 shot->subject, shot->report.reading / (strcmp(shot->report.unit, "ns") == 0 ? 1e6 : 1),
                 shot->report.open ? "+" : "");
    if (strcmp(seen, expected) != 0)
        fail_msg("%s gave \"%s\", not \"%s\"", rule, seen, expected);
    assert_int_equal(recording->drops, 0);
    recording_free(recording);
}

static void regions_nest_and_fire_once(void **state)
{
    (void)state;
    struct scene *scene = scene_begin();
    AT(scene, 100, USER_REGION_BEGIN, GOTRACE_TEXT(NAME, "outer"));
    AT(scene, 200, USER_REGION_BEGIN, GOTRACE_TEXT(NAME, "inner"));
    AT(scene, 250, USER_REGION_END, GOTRACE_TEXT(NAME, "inner"));
    AT(scene, 300, USER_REGION_BEGIN, GOTRACE_TEXT(NAME, "inner"));
    AT(scene, 380, USER_REGION_END, GOTRACE_TEXT(NAME, "inner"));
    AT(scene, 990, USER_REGION_BEGIN, GOTRACE_TEXT(NAME, "a,b>c"));
    scene_turn(scene, 1000);
    scene_turn(scene, 2000);
    scene_turn(scene, 3000);
    AT(scene, 3100, USER_REGION_END, GOTRACE_TEXT(NAME, "a,b>c"));
    AT(scene, 3200, GO_DESTROY, NOTHING);
    scene_turn(scene, 9000);
    struct bytes trace = scene_end(scene);
    assert_reports(trace, "region:inner>40ms,cooldown=0", "inner=80");
    assert_reports(trace, "region:inner>81ms", "");
    assert_reports(trace, "region:inn>1ms", "");
    assert_reports(trace, "region:*n*r>1ms", "inner=80");
    assert_reports(trace, "region:outer>500ms,cooldown=0", "outer=900+");
    assert_reports(trace, "region:outer>3s", "outer=3100");
    assert_reports(trace, "region>3.2s", "");
    assert_reports(trace, "region:a\\,b\\>c>2.1s", "a,b>c=2110");
    assert_reports(trace, "region>500ms,cooldown=0", "outer=900+ a,b>c=1010+");

    /* The window reaches back to the start of what a rule measures. */
    struct recording *recording =
        recording_of(trace, (gotrace_recorder_options){.max_age = 1}, RULES("region:outer>3s", "region>3s"));
    assert_int_equal(recording->count, 1);
    assert_int_equal(recording->shots[0].report_count, 2);
    assert_true(recording->shots[0].start_time <= SCENE_START);
    assert_int_equal(recording->shots[0].report.goroutine, 1);
    recording_free(recording);
    free(trace.data);
}

static void tasks_overlap(void **state)
{
    (void)state;
    struct scene *scene = scene_begin();
    AT(scene, 100, USER_TASK_BEGIN, GOTRACE_NUMBER(TASK, 1), GOTRACE_TEXT(NAME, "first"));
    AT(scene, 200, USER_TASK_BEGIN, GOTRACE_NUMBER(TASK, 2), GOTRACE_TEXT(NAME, "endless"));
    AT(scene, 400, USER_TASK_END, GOTRACE_NUMBER(TASK, 1));
    AT(scene, 500, USER_TASK_END, GOTRACE_NUMBER(TASK, 77));
    for (uint64_t time = 1000; time <= 4000; time += 1000)
        scene_turn(scene, time);
    struct bytes trace = scene_end(scene);
    assert_reports(trace, "task:first>299ms", "first=300");
    assert_reports(trace, "task>2s,cooldown=0", "endless=2800+");
    assert_reports(trace, "task>4s", "");
    free(trace.data);
}

static void pauses_delays_and_system_calls(void **state)
{
    (void)state;
    const gotrace_frame read[] = {{1, 1, {"syscall.read", 12}, {"a.go", 4}}};
    struct scene *scene = scene_begin();
    AT(scene, 10, STW_BEGIN, GOTRACE_TEXT(REASON, "start trace"));
    AT(scene, 90, STW_END, NOTHING);
    AT(scene, 100, STW_BEGIN, GOTRACE_TEXT(REASON, "GC mark termination"));
    AT(scene, 107, STW_END, NOTHING);
    AT(scene, 200, GO_CREATE, GOTRACE_NUMBER(TARGET, 2));
    AT(scene, 210, GO_BLOCK, NOTHING);
    AT(scene, 230, GO_START, GOTRACE_NUMBER(TARGET, 2));
    scene_turn(scene, 1000);
    AT(scene, 1100, GO_SYSCALL_BEGIN, GOTRACE_STACK(STACK, read, 1));
    AT(scene, 1500, GO_SYSCALL_END, NOTHING);
    AT(scene, 1900, GO_UNBLOCK, GOTRACE_NUMBER(TARGET, 1));
    scene_turn(scene, 2000);
    scene_turn(scene, 3000);
    AT(scene, 3100, GO_STOP, NOTHING);
    AT(scene, 3150, GO_START, GOTRACE_NUMBER(TARGET, 1));
    AT(scene, 3200, GO_SYSCALL_BEGIN, NOTHING);
    scene_turn(scene, 4000);
    struct bytes trace = scene_end(scene);
    assert_reports(trace, "stw>5ms", "GC mark termination=7");
    assert_reports(trace, "stw:GC sweep*>5ms", "");
    assert_reports(trace, "sched>20ms,cooldown=0", "=30 =100+ =900+");
    assert_reports(trace, "sched>1.2s", "=1250");
    assert_reports(trace, "syscall>300ms,cooldown=0", "syscall.read=400 =800+");
    assert_reports(trace, "syscall:*.write>1ms", "");
    free(trace.data);
}

static void waits_and_assists(void **state)
{
    (void)state;
    const gotrace_frame idle[] = {{1, 1, {"runtime.gopark", 14}, {"a.go", 4}},
                                  {2, 2, {"runtime.bgsweep", 15}, {"a.go", 4}}};
    const gotrace_frame finalizer[] = {{3, 3, {"main.close", 10}, {"a.go", 4}},
                                       {4, 4, {"runtime.runfinq", 15}, {"a.go", 4}}};
    const gotrace_frame handler[] = {{5, 5, {"net/http/pprof.sleep", 20}, {"a.go", 4}}};
    struct scene *scene = scene_begin();
    AT(scene, 10, GC_MARK_ASSIST_BEGIN, NOTHING);
    AT(scene, 25, GC_MARK_ASSIST_END, NOTHING);
    AT(scene, 30, GO_CREATE, GOTRACE_NUMBER(TARGET, 2));
    AT(scene, 30, GO_CREATE, GOTRACE_NUMBER(TARGET, 3));
    AT(scene, 100, GO_BLOCK, GOTRACE_TEXT(REASON, "sync"), GOTRACE_STACK(STACK, finalizer, 2));
    AT(scene, 110, GO_START, GOTRACE_NUMBER(TARGET, 2));
    AT(scene, 120, GO_BLOCK, GOTRACE_TEXT(REASON, "chan receive"), GOTRACE_STACK(STACK, idle, 2));
    AT(scene, 130, GO_START, GOTRACE_NUMBER(TARGET, 3));
    AT(scene, 140, GO_BLOCK, GOTRACE_TEXT(REASON, "select"), GOTRACE_STACK(STACK, handler, 1));
    AT(scene, 400, GO_UNBLOCK, GOTRACE_NUMBER(TARGET, 1));
    AT(scene, 900, GO_START, GOTRACE_NUMBER(TARGET, 1));
    scene_turn(scene, 1000);
    AT(scene, 1100, GC_MARK_ASSIST_BEGIN, NOTHING);
    AT(scene, 1200, GO_BLOCK, GOTRACE_TEXT(REASON, "chan send"));
    for (uint64_t time = 2000; time <= 4000; time += 1000)
        scene_turn(scene, time);
    struct bytes trace = scene_end(scene);
    assert_reports(trace, "block>200ms,cooldown=0", "sync=300 chan send=800+");
    assert_reports(trace, "block:sync>300ms", "");
    assert_reports(trace, "block:chan *>1s,cooldown=0", "chan send=1800+");
    assert_reports(trace, "assist>10ms,cooldown=0", "=15 =900+");
    assert_reports(trace, "assist>3s", "");
    free(trace.data);
}

static void a_report_has_its_task_and_start(void **state)
{
    (void)state;
    static const struct {
        const char *rule;
        uint64_t task, start;
    } cases[] = {{"task>0", 7, 100}, {"region>0", 7, 200}, {"log:db", 8, 300},
                 {"stw>0", 0, 400},  {"threads>0", 0, 0},  {"stw>1h", 9, 600}}; /* The last is the request. */
    struct scene *scene = scene_begin();
    AT(scene, 100, USER_TASK_BEGIN, GOTRACE_NUMBER(TASK, 7));
    AT(scene, 200, USER_REGION_BEGIN, GOTRACE_NUMBER(TASK, 7));
    AT(scene, 300, USER_LOG, GOTRACE_NUMBER(TASK, 8), GOTRACE_TEXT(KEY, "db"));
    AT(scene, 400, STW_BEGIN, NOTHING);
    AT(scene, 500, STW_END, NOTHING);
    AT(scene, 600, USER_LOG, GOTRACE_NUMBER(TASK, 9), GOTRACE_TEXT(KEY, GOTRACE_REQUEST_CATEGORY));
    struct bytes trace = scene_end(scene);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct recording *recording = recording_of(trace, DEFAULTS, RULES(cases[i].rule));
        assert_int_equal(recording->shots[0].report.task, cases[i].task);
        /* The writer puts a generation's clock just before its first event. */
        assert_near(recording->shots[0].report.start_time, SCENE_START + cases[i].start * MS, 10);
        recording_free(recording);
    }
    free(trace.data);
}

static void logs_match_and_request(void **state)
{
    (void)state;
    struct scene *scene = scene_begin();
    AT(scene, 1, USER_LOG, GOTRACE_TEXT(KEY, "db"), GOTRACE_TEXT(VALUE, "a timeout"));
    AT(scene, 2, USER_LOG, GOTRACE_TEXT(KEY, "db"), GOTRACE_TEXT(VALUE, "2*3"));
    AT(scene, 3, USER_LOG, GOTRACE_TEXT(KEY, ""), GOTRACE_TEXT(VALUE, "timeouts"));
    struct bytes trace = scene_end(scene);
    assert_reports(trace, "log", "a timeout=3");
    assert_reports(trace, "log:db", "a timeout=2");
    assert_reports(trace, "log~timeout", "a timeout=2");
    assert_reports(trace, " log : d* ~ t*out , cooldown = 1s\r\n", "a timeout=1");
    assert_reports(trace, "log~\\*", "2*3=1");
    assert_reports(trace, "log:db~outs", "");
    free(trace.data);

    scene = scene_begin();
    for (uint64_t time = 1000; time <= 2000; time += 1000) {
        AT(scene, time, USER_LOG, GOTRACE_TEXT(KEY, GOTRACE_REQUEST_CATEGORY), GOTRACE_TEXT(VALUE, "now"));
        scene_turn(scene, time);
    }
    trace = scene_end(scene);
    assert_reports(trace, "stw>1s", "now=1 now=1");
    free(trace.data);
}

/* The tour profiles itself, and the profiler's reader waits in a system call for 100 ms at a time. */
static void the_runtimes_own_waits_are_no_system_calls(void **state)
{
    (void)state;
    struct paths paths = list_testdata("go1.2[2-6]/tour.trace");
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes trace = load_file(paths.items[i].text);
        assert_reports(trace, "syscall:runtime*>15ms", "");
        struct recording *recording = recording_of(trace, DEFAULTS, RULES("syscall>20ms"));
        assert_string_equal(recording->shots[0].subject, "syscall.Nanosleep");
        recording_free(recording);
        free(trace.data);
    }
    free(paths.items);
}

static void assert_unmatched(const struct recording *recording, const char *const *expected)
{
    size_t i = 0;
    for (; expected[i]; i++)
        assert_string_equal(gotrace_recorder_unmatched_rule(recording->recorder, i), expected[i]);
    assert_null(gotrace_recorder_unmatched_rule(recording->recorder, i));
}

static void names_that_match_nothing_are_listed(void **state)
{
    (void)state;
    const gotrace_frame frame = {1, 1, {"syscall.read", 12}, {"read.go", 7}};
    struct scene *scene = scene_begin();
    AT(scene, 10, USER_REGION_END, GOTRACE_TEXT(NAME, "checkout"));
    AT(scene, 20, USER_TASK_BEGIN, GOTRACE_NUMBER(TASK, 1), GOTRACE_TEXT(NAME, "order"));
    AT(scene, 30, USER_LOG, GOTRACE_TEXT(KEY, "db"), GOTRACE_TEXT(VALUE, "fine"));
    AT(scene, 40, STW_BEGIN, GOTRACE_TEXT(REASON, "GC mark termination"));
    AT(scene, 50, STW_END, NOTHING);
    AT(scene, 60, GO_SYSCALL_BEGIN, GOTRACE_STACK(STACK, &frame, 1));
    AT(scene, 70, GO_SYSCALL_END, NOTHING);
    scene_turn(scene, 1000);
    AT(scene, 1100, USER_LOG, GOTRACE_TEXT(KEY, "late"));
    struct bytes trace = scene_end(scene);
    struct recording *recording = recording_start(
        DEFAULTS, RULES("region:check*>1h", "region:chekout>1h", "task:order>1h", "task:db>1h",
                        "log:db~timeout", "log:\"db\"", "log:late", "stw:GC*>1h", "stw:gc*>1h",
                        "syscall:syscall.read>1h", "syscall:read>1h", "sched>1h", "log~never"));
    recording_feed(recording, trace, 0, generation_end(trace, 0));
    assert_unmatched(recording, RULES("region:chekout>1h", "task:db>1h", "log:\"db\"", "log:late",
                                      "stw:gc*>1h", "syscall:read>1h"));
    recording_set_rules(recording, RULES("task:order>2h", "log:late", "task:other>1h"));
    recording_feed(recording, trace, generation_end(trace, 0), trace.size);
    assert_unmatched(recording, RULES("task:other>1h"));
    recording_free(recording);
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regions_nest_and_fire_once),
        cmocka_unit_test(tasks_overlap),
        cmocka_unit_test(pauses_delays_and_system_calls),
        cmocka_unit_test(waits_and_assists),
        cmocka_unit_test(a_report_has_its_task_and_start),
        cmocka_unit_test(logs_match_and_request),
        cmocka_unit_test(the_runtimes_own_waits_are_no_system_calls),
        cmocka_unit_test(names_that_match_nothing_are_listed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
