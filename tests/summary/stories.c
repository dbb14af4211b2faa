/* Traces small enough to work out by hand. */
#include "profile/story.h"

#include <stdio.h>

#define MS UINT64_C(1000000)

/* The output has each text up to a NULL, in this order. */
static void assert_shown(const struct bytes *trace, const char *options, const char *const *parts)
{
    struct outcome outcome = command_on("summary", trace, options);
    assert_string_equal(outcome.err, "");
    assert_int_equal(outcome.status, 0);
    for (const char *rest = outcome.out; *parts; parts++)
        if (!(rest = strstr(rest, *parts)))
            fail_msg("%s\nis not, or not next, in\n%s", *parts, outcome.out);
    outcome_free(&outcome);
}

#define SHOWS(trace, options, ...) assert_shown(trace, options, (const char *const[]){__VA_ARGS__, NULL})

static bool mentions(const struct bytes *trace, const char *options, const char *part)
{
    struct outcome outcome = command_on("summary", trace, options);
    assert_int_equal(outcome.status, 0);
    bool is_there = strstr(outcome.out, part) != NULL;
    outcome_free(&outcome);
    return is_there;
}

static void time_goes_to_the_function_that_a_goroutine_began_in(void **state)
{
    (void)state;
    story_begin(1);
    create(100, 2, "main.work", "main.main");
    block(200, "select", "main.main");
    start(250, 2);
    call(300, 50, "main.work>syscall.read");
    unblock(400, 1, "main.work");
    AT(500, GO_DESTROY, NOTHING);
    start(600, 1);
    reveal(700, 3, GOTRACE_GOROUTINE_WAITING, "main.main>runtime.selectgo>runtime.gopark");
    reveal(701, 4, GOTRACE_GOROUTINE_WAITING, "runtime.bgsweep>runtime.gopark");
    reveal(702, 5, GOTRACE_GOROUTINE_WAITING, "");
    const struct bytes *trace = story_end(1000);

    /* Goroutine 1 shows its function only when it blocks. The reason of 3 is guessed, and adds to that of 1.
     */
    SHOWS(trace, "--json", "{\"file\":\"-\",\"from\":0,\"duration\":1000,",
          "{\"function\":\"main.main\",\"runtime\":false,\"count\":2,\"created\":0,\"alive\":2,"
          "\"running\":600,\"runnable\":200,\"syscall\":0,\"blocked\":{\"select\":1200}}",
          "{\"function\":\"main.work\",\"runtime\":false,\"count\":1,\"created\":1,\"alive\":0,"
          "\"running\":200,\"runnable\":150,\"syscall\":50,\"blocked\":{}}",
          "{\"function\":\"\",", "\"blocked\":{\"unknown\":1000}}", "\"runtime.bgsweep\",\"runtime\":true",
          "\"scheduling\":{\"count\":2,\"total\":350,\"p50\":150,\"p90\":200,\"p99\":200,\"max\":200,"
          "\"slowest\":{\"from\":400,\"until\":600,\"g\":1}}}\n");
    /* Those that the trace names only after the range are there too. */
    SHOWS(trace, "--json --from 220ns --until 320ns", "\"from\":220,\"duration\":100,",
          "\"main.work\",\"runtime\":false,\"count\":1,\"created\":0,\"alive\":1,",
          "\"running\":50,\"runnable\":30,\"syscall\":20,", "\"main.main\",\"runtime\":false,\"count\":2,",
          "{\"select\":200}", "\"scheduling\":{\"count\":0,");
    SHOWS(trace, "", "standard input: 1.00us,",
          "  main.main                 2        0      2    600ns     200ns        0   1.20us  select\n",
          "  (unknown)", "  and 1 of the runtime's own; --all shows them\n");
    assert_false(mentions(trace, "", "bgsweep"));
    SHOWS(trace, "--all", "  runtime.bgsweep", "GC background sweeper wait\n\n");
}

static void a_function_is_named_by_any_stack_of_the_generation(void **state)
{
    (void)state;
    story_begin(1);
    AT(100, USER_LOG, TASK(0));
    AT(800, GC_SWEEP_BEGIN, IN("main.late>runtime.mallocgc"));
    AT(900, GC_SWEEP_END, NOTHING);
    const struct bytes *trace = story_end(1000);
    SHOWS(trace, "--json", "{\"function\":\"main.late\"", "\"running\":1000,");
    SHOWS(trace, "--json --until 50ns", "{\"function\":\"main.late\"", "\"running\":50,");
}

static void task(uint64_t from, uint64_t until, uint64_t id, const char *name)
{
    AT(from, USER_TASK_BEGIN, TASK(id), NAMED(name));
    AT(until, USER_TASK_END, TASK(id));
}

static void region(uint64_t from, uint64_t until, const char *name)
{
    AT(from, USER_REGION_BEGIN, TASK(0), NAMED(name));
    AT(until, USER_REGION_END, TASK(0), NAMED(name));
}

static void tasks_count_if_both_ends_are_seen(void **state)
{
    (void)state;
    story_begin(1);
    AT(50, USER_TASK_END, TASK(77));
    for (uint64_t i = 1; i <= 10; i++) /* They last 10, 20 and so on, but the fourth 500. */
        task(1000 * i, 1000 * i + (i == 4 ? 500 : 10 * i), i, "get");
    AT(11000, USER_TASK_BEGIN, TASK(11), NAMED("get"));
    const struct bytes *trace = story_end(12000);

    SHOWS(trace, "--json",
          "\"tasks\":[{\"name\":\"get\",\"count\":10,\"total\":1010,\"p50\":60,\"p90\":100,\"p99\":500,"
          "\"max\":500,"
          "\"slowest\":{\"from\":4000,\"until\":4500,\"g\":1,\"task\":4},\"partial\":1},"
          "{\"name\":\"\",\"count\":0,\"total\":0,\"p50\":0,\"p90\":0,\"p99\":0,\"max\":0,\"partial\":1}],"
          "\"regions\":[]");
    SHOWS(trace, "",
          "Where to look\n"
          "  The slowest task, \"get\", took 500ns; the median for that name is 60ns\n"
          "      gotrace explain - --task-id 4\n"
          "  A task, \"get\", has not ended after 1.00us\n"
          "      gotrace explain - --task-id 11\n\n");
    /* A range has its start and not its end. */
    SHOWS(trace, "--json --from 2000ns --until 4500ns", "\"get\",\"count\":2,\"total\":50,",
          "\"partial\":1}]");
    SHOWS(trace, "--json --from 2001ns --until 4501ns", "\"get\",\"count\":2,\"total\":530,",
          "\"partial\":1}]");
    SHOWS(trace, "--from 5us", "A task or region counts if it begins and ends there", "--task-id 10\n");
}

/* As in a snapshot that was taken when a slow request ended. */
static void a_slow_task_from_before_is_pointed_out(void **state)
{
    (void)state;
    story_begin(1);
    AT(100, USER_TASK_BEGIN, TASK(1), NAMED("get"));
    task(400, 450, 2, "get");
    AT(500, USER_TASK_END, TASK(77));
    AT(800, USER_TASK_END, TASK(1));
    const struct bytes *trace = story_end(1000);

    assert_false(mentions(trace, "", "began earlier, and"));
    SHOWS(trace, "--until 700ns",
          "took 50ns\n      gotrace explain - --task-id 2\n"
          "  A task began earlier, and takes at least 500ns\n      gotrace explain - --task-id 77\n"
          "  A task, \"get\", has not ended after 600ns\n      gotrace explain - --task-id 1\n\n");
    SHOWS(trace, "--from 200ns",
          "  A task, \"get\", began earlier, and takes at least 600ns\n      gotrace explain - --task-id "
          "1\n\n");
    SHOWS(trace, "--from 600ns --until 700ns",
          "Where to look\n  A task, \"get\", began earlier, and takes at least 100ns\n");
}

static void a_region_is_named_in_a_way_that_can_be_pasted(void **state)
{
    (void)state;
    static const char by_time[] = "gotrace explain - --goroutine 1 --from 100ns --until 300ns\n";
    static const char *const cases[][2] = {
        {"plain", "gotrace explain - --region plain\n"},
        {"it's $(a) b", "gotrace explain - --region 'it'\\''s $(a) b'\n"},
        {"--json", by_time},
        {"", by_time},
        {"\x1b[2J\n\xff", by_time},
        {"a name that is too long to be shown in full", by_time},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        story_begin(1);
        region(100, 300, cases[i][0]);
        const struct bytes *trace = story_end(1000);
        SHOWS(trace, "", cases[i][1]);
        SHOWS(trace, "--from 50ns", by_time);
        assert_false(mentions(trace, "--all", "\x1b") || mentions(trace, "--json", "\x1b"));
    }
}

static void a_region_that_its_goroutine_abandons_is_partial(void **state)
{
    (void)state;
    story_begin(1);
    AT(100, USER_REGION_BEGIN, TASK(0), NAMED("left"));
    create(150, 2, "main.next", "main.main");
    AT(200, GO_DESTROY, NOTHING);
    start(300, 2);
    SHOWS(story_end(1000), "--json", "\"regions\":[{\"name\":\"left\",\"count\":0,", "\"partial\":1}]");
}

static void the_collector_takes_pauses_workers_and_assists_that_run(void **state)
{
    (void)state;
    story_begin(1);
    AT(2, PROCS_CHANGE, GOTRACE_NUMBER(PROCS, 2));
    create(3, 2, "runtime.gcBgMarkWorker", "main.main");
    AT(10 * MS, GC_BEGIN, NOTHING);
    AT(11 * MS, STW_BEGIN, GOTRACE_TEXT(REASON, "GC sweep termination"));
    AT(14 * MS, STW_END, NOTHING);
    AT(14 * MS + 1, GC_MARK_ASSIST_BEGIN, NOTHING);
    block(16 * MS + 1, "GC mark assist wait for work", "main.main");
    start(17 * MS, 2);
    AT(17 * MS, GO_LABEL, GOTRACE_TEXT(LABEL, "GC (dedicated)"));
    unblock(20 * MS, 1, "runtime.gcBgMarkWorker");
    block(21 * MS, "system goroutine wait", "runtime.gcBgMarkWorker");
    start(30 * MS, 1);
    AT(30 * MS + 1, GC_MARK_ASSIST_END, NOTHING);
    AT(31 * MS, GC_END, NOTHING);
    AT(40 * MS, STW_BEGIN, GOTRACE_TEXT(REASON, "read mem stats"));
    AT(48 * MS, STW_END, NOTHING);
    const struct bytes *trace = story_end(200 * MS);

    /* Of two procs it takes both for 3 ms and one for 2 and 4, all within 10 ms: 12 of 20, or of 200. */
    SHOWS(trace, "--json", "\"procs\":2,", "\"gc\":{\"cycles\":{\"count\":1,\"total\":21000000,",
          "\"pauses\":{\"count\":1,\"total\":3000000,\"max\":3000000,",
          "\"slowest\":{\"from\":11000000,\"until\":14000000,\"reason\":\"GC sweep termination\"}}",
          "\"assists\":{\"count\":1,\"total\":16000000,",
          "\"mmu\":{\"1ms\":0.0000,\"10ms\":0.4000,\"100ms\":0.9400}}",
          "\"other_pauses\":{\"count\":1,\"total\":8000000,");
    /* From 13 to 18 ms it takes 2, 2 and 1 of 10. */
    SHOWS(trace, "--json --from 13ms --until 18ms", "\"pauses\":{\"count\":1,\"total\":1000000,",
          "\"mmu\":{\"1ms\":0.0000,\"10ms\":0.5000,\"100ms\":0.5000}}");
    SHOWS(trace, "",
          "had to wait 17.0ms for its turn\n      gotrace explain - --goroutine 2 --from 3ns --until "
          "17000000ns\n",
          "For 10ms from 11.000ms, the garbage collector left the program only 40% of the CPU\n"
          "      gotrace profile - --type gc --from 11000000ns --until 21000000ns\n",
          "in 1 pause of 3.00ms at 11.000ms\n", "in 1 assist of 16.0ms",
          "0% of the CPU in the worst 1ms, 40% in 10ms, 94% in 100ms",
          "1 pause of 8.00ms at 40.000ms, for \"read mem stats\"\n");
}

/* Goroutines of main.serve, over 100 steps. */
struct population {
    uint64_t first,
        last;            /* One is born at each step between these; before step 1 that is before the trace. */
    uint64_t lifetime;   /* In steps; 0 for ever. */
    uint64_t leak_every; /* If not 0, each such one stays for ever anyway. */
    bool hides_elders;   /* Those from before the trace never show a stack. */
};

/* So that those from before the trace have steps too. */
enum { BEFORE = 100, STEPS = 100, STEP = 1000 };

/* Goroutine 1 gives way to another, which blocks or ends. */
static void give_a_turn(uint64_t time, uint64_t id, const char *stack)
{
    AT(time, GO_STOP, GOTRACE_TEXT(REASON, "preempted"), IN("main.main"));
    start(time + 1, id);
    if (stack)
        block(time + 2, "chan send", stack);
    else
        AT(time + 2, GO_DESTROY, NOTHING);
    start(time + 3, 1);
}

static const struct bytes *story_of(struct population who)
{
    story_begin(1);
    for (uint64_t born = who.first; born <= BEFORE; born++)
        reveal(2, born + 10, GOTRACE_GOROUTINE_WAITING, who.hides_elders ? "" : "main.serve>main.reply");
    for (uint64_t step = BEFORE + 1; step <= BEFORE + STEPS; step++) {
        uint64_t time = (step - BEFORE) * STEP - STEP / 2;
        if (step >= who.first && step <= who.last) {
            create(time, step + 10, "main.serve",
                   step % 10 == 1 ? "main.main>main.retry" : "main.main>main.accept");
            give_a_turn(time + 1, step + 10,
                        step % 4 ? "main.serve>main.reply>runtime.chansend1" : "main.serve>main.log");
        }
        uint64_t born = step - who.lifetime;
        if (who.lifetime && born >= who.first && born <= who.last &&
            !(who.leak_every && born % who.leak_every == 0)) {
            unblock(time + 10, born + 10, "main.main");
            give_a_turn(time + 11, born + 10, NULL);
        }
    }
    return story_end((uint64_t)STEPS * STEP);
}

static void a_leak_is_marked_with_its_commonest_places(void **state)
{
    (void)state;
    const struct bytes *trace = story_of((struct population){BEFORE + 1, BEFORE + STEPS, .lifetime = 0});
    SHOWS(trace, "",
          "\n\nWhere to look\n"
          "  main.serve keeps growing: 100 of its 100 new goroutines have not ended\n"
          "      90 created by main.accept (a.go:11)\n"
          "      75 blocked on chan send in main.reply (a.go:10)\n",
          "  main.serve  ", "growing: 100");
    SHOWS(trace, "--json",
          "\"growing\":{\"count\":100,\"creation\":{\"count\":90,\"stack\":[{\"pc\":", "\"main.accept\"",
          "]},\"wait\":{\"count\":75,\"reason\":\"chan send\",\"stack\":[{\"pc\":", "\"runtime.chansend1\"",
          "]}}}");
    SHOWS(trace, "--from 20us --until 60us", "keeps growing: 40 of its 40 new", "30 blocked on chan send");
}

static void only_what_keeps_growing_is_marked(void **state)
{
    (void)state;
    enum { END = BEFORE + STEPS };
    static const struct {
        const char *what;
        struct population who;
        bool grows;
    } cases[] = {
        {"a pool that fills at the start", {BEFORE + 1, BEFORE + 40, .lifetime = 0}, false},
        {"a burst at the end", {END - 40, END, .lifetime = 0}, false},
        {"short requests", {BEFORE - 9, END, .lifetime = 10}, false},
        {"long requests", {BEFORE - 59, END, .lifetime = 60}, false},
        {"long requests whose elders have no name",
         {BEFORE - 59, END, .lifetime = 60, .hides_elders = true},
         false},
        {"requests as long as the trace", {1, END, .lifetime = 100}, false},
        {"a few that stay", {BEFORE + 1, END, .lifetime = 1, .leak_every = 20}, false},
        {"a leak that began long before", {1, END, .lifetime = 0}, true},
        {"a leak that begins late", {BEFORE + 40, END, .lifetime = 0}, true},
        {"one request in five", {BEFORE - 19, END, .lifetime = 20, .leak_every = 5}, true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (mentions(story_of(cases[i].who), "", "growing") != cases[i].grows)
            fail_msg("%s is %smarked", cases[i].what, cases[i].grows ? "not " : "");
}

static void what_does_not_fit_is_counted(void **state)
{
    (void)state;
    story_begin(1);
    for (unsigned i = 1; i <= 60; i++) {
        char name[200];
        uint64_t time = (uint64_t)i * 1000;
        (void)snprintf(name, sizeof name, "example.com/%0150d.f%u", 0, i);
        create(time, i + 1, name, "main.main");
        task(time + 1, time + 1 + i, i, name);
        region(time + 100, time + 100 + i, name);
    }
    const struct bytes *trace = story_end(100000);
    /* 40 lines less 6 at the top, 2 for the collector, 2 for the legend and 3 for each table, leave 20 rows.
     */
    SHOWS(trace, "", "  and 54 more in 54 functions; --all shows them\n", "  ...0000", "0.f60 ",
          "  and 53 more under 53 names; --all shows them\n",
          "  and 54 more under 54 names; --all shows them\n");
    assert_false(mentions(trace, "--all", "more"));
}

static void a_range_past_the_end_is_refused(void **state)
{
    (void)state;
    story_begin(1);
    struct outcome outcome = command_on("summary", story_end(1000), "--from 2us");
    assert_int_equal(outcome.status, 1);
    assert_int_equal(outcome.out_size, 0);
    assert_contains(outcome.err, "after the last event, which is at 1.000us");
    outcome_free(&outcome);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(time_goes_to_the_function_that_a_goroutine_began_in),
        cmocka_unit_test(a_function_is_named_by_any_stack_of_the_generation),
        cmocka_unit_test(tasks_count_if_both_ends_are_seen),
        cmocka_unit_test(a_slow_task_from_before_is_pointed_out),
        cmocka_unit_test(a_region_is_named_in_a_way_that_can_be_pasted),
        cmocka_unit_test(a_region_that_its_goroutine_abandons_is_partial),
        cmocka_unit_test(the_collector_takes_pauses_workers_and_assists_that_run),
        cmocka_unit_test(a_leak_is_marked_with_its_commonest_places),
        cmocka_unit_test(only_what_keeps_growing_is_marked),
        cmocka_unit_test(what_does_not_fit_is_counted),
        cmocka_unit_test(a_range_past_the_end_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
