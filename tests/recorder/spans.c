/* Which spans the recorder measures, and which it holds on to. */
#include "reader/reading.h"
#include "recorder/recorder.h"
#include "recorder/scene.h"

/* Feeds one generation under these rules. */
static void feed_under(struct recording *recording, struct bytes trace, size_t index,
                       const char *const *rules)
{
    recording_set_rules(recording, rules);
    recording_feed(recording, trace, index ? generation_end(trace, index - 1) : 0,
                   generation_end(trace, index));
}

static void assert_only_report(struct recording *recording, const char *rule, uint64_t from, uint64_t until)
{
    assert_int_equal(recording->count, 1);
    assert_int_equal(recording->shots[0].report_count, 1);
    assert_string_equal(recording->shots[0].rule, rule);
    assert_int_equal(recording->shots[0].report.start_time, from);
    assert_int_equal(recording->shots[0].report.time, until);
    assert_near(recording->shots[0].report.reading, (double)(until - from), 0);
    recording_free(recording);
}

/* In the first generation a task begins, goroutine 2 becomes runnable and 1 blocks. The third ends all that.
 */
#define RESTATED "m1 ProcStatus 0 running; GoStatus 1 none waiting; "
static const char three_generations[] =
    RUNNING "@100 UserTaskBegin 1 0 'a'; @200 GoCreate 2; @300 GoBlock 'sync'; @1000 HeapGoal; |; " RESTATED
            "@1500 GoStatus 2 none runnable; @2000 HeapGoal; |; " RESTATED
            "GoStatus 2 none runnable; @2600 GoStart 2 1; @2700 GoUnblock 1 1; GoStop; GoStart 1 2; "
            "@2800 UserTaskEnd 1";

static struct recording *under_changing_rules(const char *const *first, const char *const *second,
                                              const char *const *third)
{
    struct bytes trace = script_trace(26, three_generations);
    struct recording *recording = recording_start(DEFAULTS, NULL);
    feed_under(recording, trace, 0, first);
    feed_under(recording, trace, 1, second);
    feed_under(recording, trace, 2, third);
    free(trace.data);
    return recording;
}

TEST(spans_last_while_their_metric_has_a_rule)
{
    assert_only_report(under_changing_rules(RULES("task:b>1s", "sched>1s"), RULES("block>1s", "task>1h"),
                                            RULES("task:a>2us", "block>2us", "sched>2us")),
                       "task:a>2us", 100, 2800);
    assert_only_report(under_changing_rules(RULES("block>1s", "task>1s"), RULES("block>1s", "log"),
                                            RULES("block>2us", "task>2us")),
                       "block>2us", 300, 2700);
    assert_only_report(
        under_changing_rules(RULES("sched>1s"), RULES("sched>1s", "syscall>1s"), RULES("sched>2us")),
        "sched>2us", 200, 2600);
}

TEST(a_delay_alone_is_measured_from_its_status)
{
    const char *const *late = RULES("sched>1us", "block>100ns", "task>100ns");
    assert_only_report(under_changing_rules(RULES("syscall>1s"), late, late), "sched>1us", 1500, 2600);
    assert_only_report(under_changing_rules(NULL, late, late), "sched>1us", 1500, 2600);

    struct bytes trace = script_trace(26, three_generations);
    struct recording *recording = recording_start(DEFAULTS, late);
    recording_feed(recording, trace, 0, GOTRACE_HEADER_SIZE);
    recording_feed(recording, trace, generation_end(trace, 0), trace.size);
    assert_only_report(recording, "sched>1us", 1500, 2600);
    free(trace.data);
}

TEST(an_ignored_goroutine_still_ends_anothers_wait)
{
    struct bytes trace =
        script_trace(26, RUNNING "GoCreateBlocked 2; GoSwitch 2 1; @1000 GoSwitch 1 1; @9000 HeapGoal");
    struct recording *recording = recording_start(DEFAULTS, RULES("block>500ns"));
    assert_int_equal(gotrace_recorder_ignore(recording->recorder, 2), GOTRACE_OK);
    recording_feed(recording, trace, 0, trace.size);
    assert_only_report(recording, "block>500ns", 40, 1000);
    free(trace.data);
}

/* Each generation of 100 ms leaves tasks that never end, and goroutines that wait for ever. */
static struct bytes leaking_scene(uint64_t generations, uint64_t leaks)
{
    struct scene *scene = scene_begin();
    for (uint64_t id = 2, time = 0; time < 100 * generations; scene_turn(scene, time += 100)) {
        AT(scene, time + 1, GO_STOP, NOTHING);
        for (uint64_t i = 0; i < leaks; i++, id++) {
            AT(scene, time + 1, GO_CREATE, GOTRACE_NUMBER(TARGET, id));
            AT(scene, time + 1, GO_START, GOTRACE_NUMBER(TARGET, id));
            AT(scene, time + 1, USER_TASK_BEGIN, GOTRACE_NUMBER(TASK, id));
            AT(scene, time + 1, GO_BLOCK, NOTHING);
        }
        AT(scene, time + 1, GO_START, GOTRACE_NUMBER(TARGET, 1));
    }
    return scene_end(scene);
}

/* Returns the memory that it then has. */
static uint64_t assert_open_after(struct bytes trace, const char *const *rules, size_t open)
{
    struct recording *recording = recording_of(trace, DEFAULTS, rules);
    const gt_spans *timeline = &recording->recorder->monitor.spans.timeline;
    size_t lives = timeline->goroutines.count;
    assert_in_range(lives, 0, open);
    assert_int_equal(gt_spans_open_count(timeline) - lives, open);
    assert_int_equal(recording->drops, 0);
    uint64_t memory = recording->stats->memory;
    recording_free(recording);
    return memory;
}

/* Those that are held are also those that each generation's end looks at. */
TEST(only_spans_that_may_yet_fire_are_held)
{
    struct bytes trace = leaking_scene(20, 50);
    assert_open_after(trace, RULES("sched>1h", "syscall>1h", "stw>1h", "region>1h", "assist>1h"), 0);
    assert_open_after(trace, RULES("task>150ms"), 50);
    assert_open_after(trace, RULES("block>150ms", "block>250ms"), 100);
    assert_open_after(trace, RULES("task>1h"), 1000);
    free(trace.data);
}

TEST(a_crowd_of_goroutines_costs_nothing_for_each)
{
    enum { CROWD = 60000 };
    struct bytes trace = leaking_scene(1, CROWD);
    uint64_t without = assert_open_after(trace, RULES("goroutines>1000000"), 0);
    assert_int_equal(assert_open_after(trace, RULES("stw>1h", "region>1h", "syscall>1h"), 0), without);
    assert_true(assert_open_after(trace, RULES("sched>1h"), 0) - without <
                CROWD * sizeof(gt_goroutine_spans) / 4);
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_last_while_their_metric_has_a_rule),
        cmocka_unit_test(a_delay_alone_is_measured_from_its_status),
        cmocka_unit_test(an_ignored_goroutine_still_ends_anothers_wait),
        cmocka_unit_test(only_spans_that_may_yet_fire_are_held),
        cmocka_unit_test(a_crowd_of_goroutines_costs_nothing_for_each),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
