/* The window over real streams: its bounds, its breaks, and the calls around it. */
#include "recorder/scene.h"

#define EVERY_GENERATION RULES("goroutines>0,cooldown=0")
#define LIVE_TRACES "go1.*/generations.trace"
#define HEADER_SIZE 16

static void each_trace(const char *pattern, void (*check)(struct bytes))
{
    struct paths paths = list_testdata(pattern);
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes trace = load_file(paths.items[i].text);
        check(trace);
        free(trace.data);
    }
    free(paths.items);
}

/* The shot is generations `first` to `last` of the trace, byte for byte. */
static void assert_holds(const struct shot *shot, struct bytes trace, size_t first, size_t last)
{
    size_t start = first ? generation_end(trace, first - 1) : HEADER_SIZE;
    assert_int_equal(shot->trace.size, HEADER_SIZE + generation_end(trace, last) - start);
    assert_memory_equal(shot->trace.data, trace.data, HEADER_SIZE);
    assert_memory_equal(shot->trace.data + HEADER_SIZE, trace.data + start, shot->trace.size - HEADER_SIZE);
}

static void check_any_split(struct bytes trace)
{
    static const uint64_t longest_chunks[] = {1, 50, 70000};
    for (size_t i = 0; i < COUNT_OF(longest_chunks); i++) {
        struct random random = {i};
        struct recording *recording = recording_start(DEFAULTS, EVERY_GENERATION);
        for (size_t at = 0, end; at < trace.size; at = end) {
            end = at + 1 + (size_t)random_below(&random, longest_chunks[i]);
            end = end < trace.size ? end : trace.size;
            recording_feed(recording, trace, at, end);
        }
        assert_int_equal(gotrace_recorder_finish(recording->recorder), GOTRACE_OK);
        assert_int_equal(recording->count, recording->stats->generations);
        for (size_t last = 0; last < recording->count; last++)
            assert_holds(&recording->shots[last], trace, 0, last);
        assert_int_equal(recording->shots[recording->count - 1].trace.size, trace.size);
        recording_free(recording);
    }
}

static void any_split_gives_the_same_snapshots(void **state)
{
    (void)state;
    each_trace(LIVE_TRACES, check_any_split);
    each_trace("go1.26/[acf]*.trace", check_any_split);
}

static void check_caps(struct bytes trace)
{
    struct recording *all = recording_of(trace, DEFAULTS, EVERY_GENERATION);
    for (uint64_t cap = 1000; cap < trace.size; cap *= 2) {
        struct recording *recording =
            recording_of(trace, (gotrace_recorder_options){.max_size = cap}, EVERY_GENERATION);
        size_t shot = 0;
        for (size_t last = 0; last < all->stats->generations; last++) {
            size_t first = last + 1;
            size_t end = all->shots[last].trace.size;
            while (first &&
                   HEADER_SIZE + end - (first > 1 ? all->shots[first - 2].trace.size : HEADER_SIZE) <= cap)
                first--;
            if (first <= last)
                assert_holds(&recording->shots[shot++], trace, first, last);
        }
        assert_int_equal(recording->count, shot);
        assert_int_equal(recording->stats->dropped, all->stats->generations - shot);
        assert_int_equal(recording->drops, recording->stats->dropped);
        if (recording->drops)
            assert_contains(recording->drop_message, "larger than the cap");
        recording_free(recording);
    }
    recording_free(all);
}

static void the_cap_keeps_all_that_fits(void **state)
{
    (void)state;
    each_trace(LIVE_TRACES, check_caps);
}

/* Generations of a second and some 20 kB, with a log in the middle of the sixth. */
static struct bytes steady_scene(uint64_t seconds)
{
    struct scene *scene = scene_begin();
    for (uint64_t i = 0; i < seconds; i++) {
        for (int j = 0; j < 2000; j++)
            AT(scene, 1000 * i, HEAP_GOAL, GOTRACE_NUMBER(BYTES, UINT64_C(1) << 50));
        if (i == 5)
            AT(scene, 5500, USER_LOG, NOTHING);
        scene_turn(scene, 1000 * i + 1000);
    }
    return scene_end(scene);
}

static void before_and_after(void **state)
{
    (void)state;
    static const struct {
        uint64_t age, after, bytes;
        size_t first, last;
    } cases[] = {
        {0, 0, 0, 0, 5},       {1500, 0, 0, 3, 5},      {1500, 400, 0, 3, 5},
        {1500, 2000, 0, 3, 7}, {1500, 60000, 0, 3, 10}, {0, 60000, 90000, 4, 7},
    };
    struct bytes trace = steady_scene(10);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gotrace_recorder_options options = {
            .max_age = cases[i].age * MS, .after = cases[i].after * MS, .max_size = cases[i].bytes};
        struct recording *recording = recording_of(trace, options, RULES("log"));
        assert_int_equal(recording->count, 1);
        assert_holds(&recording->shots[0], trace, cases[i].first, cases[i].last);
        recording_free(recording);
    }
    free(trace.data);
}

static void memory_stops_growing(void **state)
{
    (void)state;
    enum { CAP = 200000 };
    struct bytes trace = steady_scene(100);
    struct recording *recording = recording_start(
        (gotrace_recorder_options){.max_size = CAP, .max_age = UINT64_MAX}, RULES("sched>1s"));
    recording_feed(recording, trace, 0, generation_end(trace, 1));
    uint64_t early = recording->stats->memory;
    recording_feed(recording, trace, generation_end(trace, 1), trace.size);
    assert_in_range(recording->stats->memory, early, early + CAP + 65536);
    recording_free(recording);
    free(trace.data);
}

/* Feeds the trace without the bytes from `start` to `end`, and expects a window from generation `resumed`. */
static void check_hole(struct bytes trace, size_t start, size_t end, size_t resumed, uint64_t dropped)
{
    struct recording *recording = recording_start(DEFAULTS, EVERY_GENERATION);
    recording_feed(recording, trace, 0, start);
    recording_feed(recording, trace, end, trace.size);
    assert_int_equal(gotrace_recorder_finish(recording->recorder), GOTRACE_OK);
    assert_holds(&recording->shots[0], trace, 0, 0);
    assert_holds(&recording->shots[1], trace, resumed, resumed);
    assert_int_equal(recording->stats->dropped, dropped);
    recording_free(recording);
}

static void check_breaks(struct bytes trace)
{
    size_t second = generation_end(trace, 0);
    size_t third = generation_end(trace, 1);
    check_hole(trace, second, third, 2, 0);

    /* Spoil the record that follows the header of the second generation's first batch. */
    size_t at = second + 1;
    for (int numbers = 0; numbers < 4; at++)
        numbers += trace.data[at] < 0x80;
    struct bytes spoilt = {memcpy(malloc(trace.size), trace.data, trace.size), trace.size};
    spoilt.data[at] = 0x7f;
    struct recording *recording = recording_of(spoilt, DEFAULTS, EVERY_GENERATION);
    assert_holds(&recording->shots[1], trace, 2, 2);
    assert_int_equal(recording->drops, 1);
    assert_in_range(recording->drop.offset, second, third);
    recording_free(recording);
    free(spoilt.data);

    recording = recording_start(DEFAULTS, NULL);
    recording_feed(recording, trace, 0, third + 100);
    gotrace_recorder_request(recording->recorder, "last words", NULL);
    assert_int_equal(gotrace_recorder_finish(recording->recorder), GOTRACE_E_TRUNCATED);
    assert_holds(&recording->shots[0], trace, 0, 1);
    assert_string_equal(recording->shots[0].subject, "last words");
    assert_int_equal(recording->stats->dropped, 1);
    recording_free(recording);
}

static void a_break_starts_a_new_window(void **state)
{
    (void)state;
    each_trace(LIVE_TRACES, check_breaks);
}

static void check_damaged(struct bytes trace)
{
    struct recording *recording = recording_start(DEFAULTS, EVERY_GENERATION);
    gotrace_recorder_feed(recording->recorder, trace.data, trace.size);
    gotrace_status status = gotrace_recorder_finish(recording->recorder);
    bool is_1_22 = memcmp(trace.data, "go 1.22", 7) == 0; /* Killed, it leaves whole generations. */
    assert_true(status < 0 || recording->drops > 0 || recording->mends > 0 || is_1_22);
    recording_free(recording);
}

static void damage_is_reported_and_never_delivered(void **state)
{
    (void)state;
    each_trace(DAMAGED_TRACES, check_damaged);
    each_trace("not-traces/[hnpu]*", check_damaged);
    struct bytes trace = load_testdata("go1.21/tour.trace");
    struct recording *recording = recording_start(DEFAULTS, NULL);
    for (int again = 0; again < 2; again++)
        assert_int_equal(gotrace_recorder_feed(recording->recorder, trace.data, 16), GOTRACE_E_UNSUPPORTED);
    assert_contains(gotrace_recorder_error(recording->recorder)->message, "Go 1.22 or later");
    recording_free(recording);
    free(trace.data);
}

static void ask_at_logs(void *context, const gotrace_event *events, size_t count)
{
    struct recording *recording = context;
    assert_int_equal(gotrace_recorder_feed(recording->recorder, "x", 1), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_recorder_finish(recording->recorder), GOTRACE_E_MISUSE);
    for (size_t i = 0; i < count; i++)
        if (events[i].type == GOTRACE_EV_USER_LOG)
            gotrace_recorder_request(recording->recorder, "mine", &events[i]);
}

static void a_callback_may_ask(void **state)
{
    (void)state;
    struct bytes trace = steady_scene(8);
    struct recording *recording =
        recording_of(trace, (gotrace_recorder_options){.on_events = ask_at_logs}, NULL);
    assert_int_equal(recording->count, 1);
    assert_holds(&recording->shots[0], trace, 0, 5);
    assert_string_equal(recording->shots[0].rule, "request");
    assert_int_equal(recording->shots[0].report.time, SCENE_START + 5500 * MS);
    assert_int_equal(gotrace_recorder_feed(recording->recorder, "x", 1), GOTRACE_E_MISUSE);
    recording_free(recording);
    free(trace.data);
}

struct ration {
    size_t left; /* Allocations before the one that is refused. */
    size_t held;
};

static void *allocate(void *context, size_t size)
{
    struct ration *ration = context;
    if (ration->left-- == 0)
        return NULL;
    ration->held += size;
    return malloc(size);
}

static void release(void *context, void *memory, size_t size)
{
    ((struct ration *)context)->held -= size;
    free(memory);
}

static void check_refusals(struct bytes trace)
{
    struct ration ration = {0};
    gotrace_allocator allocator = {allocate, release, &ration};
    gotrace_recorder_options options = {.size = sizeof options, .allocator = &allocator};
    gotrace_recorder *recorder;
    size_t granted = 0;
    for (; (ration.left = granted, gotrace_recorder_create(&recorder, &options)) != GOTRACE_OK; granted++)
        assert_int_equal(ration.held, 0);
    gotrace_recorder_destroy(recorder);
    for (bool refused = true; refused; granted++) {
        ration.left = granted;
        struct recording *recording =
            recording_start(options, RULES("region>1ms", "sched>1ms,cooldown=0", "task>1s", "syscall>1s"));
        gotrace_status status = gotrace_recorder_feed(recording->recorder, trace.data, trace.size);
        refused = ration.left > granted;
        assert_int_equal(refused,
                         status == GOTRACE_E_NO_MEMORY || recording->drop.status == GOTRACE_E_NO_MEMORY);
        assert_int_equal(recording->stats->memory, ration.held);
        recording_free(recording);
        assert_int_equal(ration.held, 0);
    }
}

static void any_allocation_may_fail(void **state)
{
    (void)state;
    each_trace("go1.26/generations.trace", check_refusals);
    each_trace("damaged/regions-crossed-1.26.trace", check_refusals);
    each_trace("damaged/missing-stacks-1.25.trace", check_refusals);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_split_gives_the_same_snapshots),
        cmocka_unit_test(the_cap_keeps_all_that_fits),
        cmocka_unit_test(before_and_after),
        cmocka_unit_test(memory_stops_growing),
        cmocka_unit_test(a_break_starts_a_new_window),
        cmocka_unit_test(damage_is_reported_and_never_delivered),
        cmocka_unit_test(a_callback_may_ask),
        cmocka_unit_test(any_allocation_may_fail),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
