/* Level rules, on scenes with one generation a second. */
#include "recorder/scene.h"

#include <stdio.h>

/* Lists the seconds at whose end a rule fired, such as "3 7". */
static void assert_fires(struct bytes trace, const char *rule, const char *expected)
{
    char fired[256] = "";
    struct recording *recording = recording_of(trace, DEFAULTS, RULES(rule));
    for (size_t i = 0; i < recording->count; i++)
        snprintf(fired + strlen(fired), sizeof fired - strlen(fired), "%s%d", i ? " " : "",
                 (int)((recording->shots[i].report.time - SCENE_START + MS) / (1000 * MS)));
    if (strcmp(fired, expected) != 0)
        fail_msg("%s fired at \"%s\", not \"%s\"", rule, fired, expected);
    assert_int_equal(recording->drops, 0);
    recording_free(recording);
}

/* The readings end with 0. */
static struct bytes heap_scene(const uint64_t *readings)
{
    struct scene *scene = scene_begin();
    for (uint64_t i = 0; readings[i]; i++) {
        AT(scene, 1000 * i + 1, HEAP_ALLOC, GOTRACE_NUMBER(BYTES, readings[i]));
        AT(scene, 1000 * i + 2, HEAP_ALLOC, GOTRACE_NUMBER(BYTES, 1));
        scene_turn(scene, 1000 * i + 1000);
    }
    return scene_end(scene);
}

static void thresholds_and_bounds(void **state)
{
    (void)state;
    struct bytes trace = heap_scene((const uint64_t[]){100, 200, 300, 400, 500, 100, 0});
    assert_fires(trace, "heap>300,cooldown=0", "4 5");
    assert_fires(trace, "heap>500", "");
    assert_fires(trace, "heap>100,min=400,cooldown=0", "4 5");
    assert_fires(trace, "heap>100,max=400,cooldown=0", "2 3");
    assert_fires(trace, "heap>100,warmup=3,cooldown=0", "4 5");
    assert_fires(trace, "heap>35%,limit=1kB,min=45%", "5");
    assert_fires(trace, "heap>50", "1");
    assert_fires(trace, "heap>50,cooldown=1.5s", "1 3 5");
    free(trace.data);
}

static void a_rise_is_over_the_ten_readings_before(void **state)
{
    (void)state;
    struct bytes trace =
        heap_scene((const uint64_t[]){9000, 100, 100, 900, 100, 100, 100, 100, 100, 100, 100, 225, 0});
    /* Seconds 2 to 11 average 180. The spike at 4 falls in the warm-up, and under the average. */
    assert_fires(trace, "heap>+25%", "12");
    assert_fires(trace, "heap>+26%", "");
    assert_fires(trace, "heap>+25%,min=226", "");
    assert_fires(trace, "heap>+25%,warmup=0,abs=800,cooldown=0", "1 4 12");
    assert_fires(trace, "heap>+25%,abs=800", "12");
    struct recording *recording = recording_of(trace, DEFAULTS, RULES("heap>+20%"));
    const gotrace_report *report = &recording->shots[0].report;
    assert_string_equal(recording->shots[0].rule, "heap>+20%");
    assert_string_equal(report->unit, "bytes");
    assert_near(report->reading, 225, 0);
    assert_near(report->average, 180, 0);
    assert_near(report->threshold, 216, 0);
    assert_int_equal(report->goroutine, GOTRACE_NONE);
    recording_free(recording);
    free(trace.data);
}

static void the_heap_after_gc_is_read_only_when_there_was_one(void **state)
{
    (void)state;
    struct scene *scene = scene_begin();
    for (uint64_t i = 0; i < 6; i++) {
        AT(scene, 1000 * i + 1, HEAP_ALLOC, GOTRACE_NUMBER(BYTES, 9000));
        if (i % 2) {
            AT(scene, 1000 * i + 2, GC_BEGIN, NOTHING);
            AT(scene, 1000 * i + 3, HEAP_ALLOC, GOTRACE_NUMBER(BYTES, i == 5 ? 200 : 100));
            AT(scene, 1000 * i + 4, GC_END, NOTHING);
            AT(scene, 1000 * i + 5, HEAP_ALLOC, GOTRACE_NUMBER(BYTES, 8000));
        }
        scene_turn(scene, 1000 * i + 1000);
    }
    struct bytes trace = scene_end(scene);
    assert_fires(trace, "gcheap>99,cooldown=0", "2 4 6");
    assert_fires(trace, "gcheap>+100%,warmup=2", "6");
    assert_fires(trace, "gcheap>+100%,warmup=3", "");
    assert_fires(trace, "gcheap>200", "");
    free(trace.data);
}

static void goroutines_and_threads_count_those_that_do_nothing(void **state)
{
    (void)state;
    struct scene *scene = scene_begin();
    for (uint64_t id = 2; id <= 10; id++)
        AT(scene, 1, GO_CREATE_BLOCKED, GOTRACE_NUMBER(TARGET, id));
    scene_turn(scene, 1000);
    for (uint64_t id = 11; id <= 15; id++)
        AT(scene, 1001, GO_CREATE_SYSCALL, GOTRACE_NUMBER(TARGET, id), GOTRACE_CONTEXT(THREAD, 256 * id + 1));
    scene_turn(scene, 2000);
    scene_turn(scene, 3000);
    AT(scene, 3001, GO_DESTROY_SYSCALL, GOTRACE_CONTEXT(THREAD, 256 * 11 + 1));
    scene_turn(scene, 4000);
    AT(scene, 5000, HEAP_GOAL, NOTHING);
    struct bytes trace = scene_end(scene);
    assert_fires(trace, "goroutines>9,max=11,cooldown=0", "1");
    assert_fires(trace, "goroutines>14,max=16,cooldown=0", "2 3");
    assert_fires(trace, "goroutines>13,max=15,cooldown=0", "4 5");
    assert_fires(trace, "threads>5,max=7,cooldown=0", "2 3 4");
    free(trace.data);
}

/* One goroutine runs for all of the first second, a fifth of the second and three fifths of the third. */
static struct bytes cpu_scene(void)
{
    struct scene *scene = scene_begin();
    AT(scene, 1, HEAP_ALLOC, GOTRACE_NUMBER(BYTES, 100));
    scene_turn(scene, 1000);
    AT(scene, 1200, GO_SYSCALL_BEGIN, NOTHING);
    scene_turn(scene, 2000);
    AT(scene, 2100, GO_SYSCALL_END, NOTHING);
    AT(scene, 2500, GO_STOP, NOTHING);
    AT(scene, 2800, GO_START, GOTRACE_NUMBER(TARGET, 1));
    scene_turn(scene, 3000);
    AT(scene, 3010, HEAP_GOAL, NOTHING); /* Too short to have a reading. */
    return scene_end(scene);
}

static void cpu_counts_against_procs_or_cores_and_guards(void **state)
{
    (void)state;
    struct bytes trace = cpu_scene();
    assert_fires(trace, "cpu>24%,max=26%,cooldown=0", "1");
    assert_fires(trace, "cpu>4%,max=6%,cooldown=0", "2");
    assert_fires(trace, "cpu>14%,max=16%,cooldown=0", "3");
    assert_fires(trace, "cpu>100%,cores=0.5,cooldown=0", "1 3");
    assert_fires(trace, "heap>1,cpumax=20%", "2");
    assert_fires(trace, "heap>1,cpumax=26%", "1");
    assert_fires(trace, "heap>1,cpumax=50%,cores=1", "2");
    free(trace.data);
}

static void an_ignored_goroutine_counts_in_no_level(void **state)
{
    (void)state;
    struct bytes trace = cpu_scene();
    struct recording *recording =
        recording_start(DEFAULTS, RULES("cpu>0%", "goroutines>0", "syscall>0", "sched>0"));
    assert_int_equal(gotrace_recorder_ignore(recording->recorder, 1), GOTRACE_OK);
    recording_feed(recording, trace, 0, trace.size);
    assert_int_equal(recording->count, 0);
    gotrace_recorder_reset(recording->recorder);
    recording_feed(recording, trace, 0, generation_end(trace, 0));
    assert_int_equal(recording->count, 1);
    recording_free(recording);
    free(trace.data);
}

static void averages_and_cooldowns_outlive_rules_and_streams(void **state)
{
    (void)state;
    struct bytes trace = heap_scene((const uint64_t[]){100, 100, 200, 400, 800, 0});
    struct recording *recording = recording_start(DEFAULTS, NULL);
    recording_feed(recording, trace, 0, generation_end(trace, 1));
    recording_set_rules(recording, RULES("heap>+50%,warmup=2"));
    assert_int_equal(gotrace_recorder_set_rules(recording->recorder, RULES("heap>1", "nonsense"), 2),
                     GOTRACE_E_MISUSE);
    recording_feed(recording, trace, generation_end(trace, 1), generation_end(trace, 2));
    assert_int_equal(recording->count, 1);
    assert_near(recording->shots[0].report.average, 100, 0);

    /* It fired 3 s into a stream of 5 s, so 4.5 s are over 3 s into the next. */
    recording_set_rules(recording, RULES("heap>1,cooldown=4.5s"));
    recording_feed(recording, trace, generation_end(trace, 2), trace.size);
    gotrace_recorder_reset(recording->recorder);
    recording_feed(recording, trace, 0, generation_end(trace, 1));
    assert_int_equal(recording->count, 1);
    recording_feed(recording, trace, generation_end(trace, 1), generation_end(trace, 2));
    assert_int_equal(recording->count, 2);
    recording_free(recording);
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(thresholds_and_bounds),
        cmocka_unit_test(a_rise_is_over_the_ten_readings_before),
        cmocka_unit_test(the_heap_after_gc_is_read_only_when_there_was_one),
        cmocka_unit_test(goroutines_and_threads_count_those_that_do_nothing),
        cmocka_unit_test(cpu_counts_against_procs_or_cores_and_guards),
        cmocka_unit_test(an_ignored_goroutine_counts_in_no_level),
        cmocka_unit_test(averages_and_cooldowns_outlive_rules_and_streams),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
