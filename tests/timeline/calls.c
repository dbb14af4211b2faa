/* The timeline's verbs, its failures and its memory. */
#include "reader/reading.h"
#include "support/ledger.h"

#include <inttypes.h>
#include <stdio.h>

static gotrace_timeline *create(gotrace_timeline_options options)
{
    gotrace_timeline *timeline;
    options.size = sizeof options;
    assert_int_equal(gotrace_timeline_create(&timeline, &options), GOTRACE_OK);
    return timeline;
}

#define CREATE(...) create((gotrace_timeline_options){__VA_ARGS__})

struct taken {
    gotrace_status status;
    size_t count, open;
    uint64_t digest;
};

static void take_into(struct taken *taken, gotrace_timeline *timeline, size_t capacity)
{
    gotrace_span spans[64];
    size_t count;
    while ((taken->status = gotrace_timeline_read(timeline, spans, capacity, &count)) == GOTRACE_OK) {
        assert_in_range(count, 1, capacity);
        for (const gotrace_span *span = spans; span < spans + count; span++) {
            taken->count++;
            taken->open += (span->flags & GOTRACE_SPAN_FLAG_OPEN) != 0;
            taken->digest = 31 * taken->digest + span->kind + span->from + span->until + span->stack->digest;
        }
    }
    assert_int_equal(count, 0);
}

static struct taken take(gotrace_timeline *timeline)
{
    struct taken taken = {0};
    take_into(&taken, timeline, 64);
    return taken;
}

static struct taken pull(gotrace_timeline *timeline, struct bytes trace)
{
    struct reading reading = reading_start((gotrace_reader_options){0});
    gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
    gotrace_timeline_from_reader(timeline, reading.reader);
    struct taken taken = take(timeline);
    reading_free(&reading);
    return taken;
}

static void assert_same_taken(struct taken a, struct taken b)
{
    assert_int_equal(a.status, b.status);
    assert_int_equal(a.count, b.count);
    assert_int_equal(a.digest, b.digest);
}

/* An event of goroutine 1, as a reader would yield it. */
static gotrace_event event_at(uint64_t time, gotrace_type type, uint64_t subject,
                              const gotrace_resolved *resolved)
{
    return (gotrace_event){.type = (uint16_t)type,
                           .flags = GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_PROC | GOTRACE_KNOWS_GOROUTINE,
                           .resolved = resolved,
                           .args = {0, subject},
                           .offset = 1000 + time,
                           .time = time,
                           .goroutine = 1};
}

static void feed(gotrace_timeline *timeline, gotrace_event event)
{
    assert_int_equal(gotrace_timeline_feed(timeline, &event, 1), GOTRACE_OK);
}

TEST(options_are_checked)
{
    gotrace_timeline *timeline;
    gotrace_timeline_options options = {.size = sizeof options, .kinds = 2 * GOTRACE_SPAN_SWEEP};
    assert_int_equal(gotrace_timeline_create(&timeline, &options), GOTRACE_E_UNSUPPORTED);
    assert_null(timeline);
    options = (gotrace_timeline_options){.size = sizeof options, .allocator = &(gotrace_allocator){0}};
    assert_int_equal(gotrace_timeline_create(&timeline, &options), GOTRACE_E_MISUSE);
    options = (gotrace_timeline_options){.size = sizeof options, .max_memory = 100};
    assert_int_equal(gotrace_timeline_create(&timeline, &options), GOTRACE_E_LIMIT);
    gotrace_timeline_destroy(timeline);

    assert_int_equal(gotrace_timeline_create(&timeline, NULL), GOTRACE_OK);
    assert_int_equal(take(timeline).status, GOTRACE_NEED_INPUT);
    assert_int_equal(gotrace_timeline_feed(timeline, NULL, 0), GOTRACE_OK);
    gotrace_timeline_finish(timeline);
    assert_same_taken(take(timeline), (struct taken){.status = GOTRACE_END});
    gotrace_timeline_destroy(timeline);
}

TEST(every_way_in_gives_the_same_spans)
{
    struct bytes trace = load_testdata("go1.26/generations.trace");
    gotrace_timeline *timeline = CREATE(0);
    struct taken pulled = pull(timeline, trace);
    assert_int_equal(pulled.status, GOTRACE_END);
    assert_true(pulled.count > pulled.open && pulled.open > 0);

    struct reading whole = read_trace(trace, STRICT);
    struct taken fed = {0};
    gotrace_timeline_reset(timeline);
    assert_int_equal(gotrace_timeline_feed(timeline, whole.events, whole.count), GOTRACE_OK);
    reading_free(&whole);
    gotrace_timeline_finish(timeline);
    take_into(&fed, timeline, 1);
    assert_same_taken(fed, pulled);

    struct reading live = reading_start((gotrace_reader_options){0});
    struct taken chunked = {0};
    gotrace_timeline_from_reader(timeline, live.reader);
    for (size_t at = 0; at < trace.size; at += 1000) {
        gotrace_reader_feed(live.reader, trace.data + at, trace.size - at < 1000 ? trace.size - at : 1000);
        take_into(&chunked, timeline, 7);
        assert_int_equal(chunked.status, GOTRACE_NEED_INPUT);
    }
    gotrace_reader_finish(live.reader);
    take_into(&chunked, timeline, 7);
    assert_same_taken(chunked, pulled);
    reading_free(&live);
    gotrace_timeline_destroy(timeline);
    free(trace.data);
}

TEST(open_spans_come_before_a_readers_failure)
{
    struct bytes trace = script_trace(26, RUNNING "UserRegionBegin 0 'a'; |; " RUNNING "UserRegionEnd 0 'a'");
    trace.size--;
    struct reading alone = read_trace(trace, LENIENT);
    gotrace_timeline *timeline = CREATE(0);
    struct taken taken = pull(timeline, trace);
    assert_int_equal(taken.status, GOTRACE_E_TRUNCATED);
    assert_true(taken.count == 3 && taken.open == 3); /* The life, the run and the region. */
    assert_string_equal(gotrace_timeline_error(timeline)->message, error_of(&alone));
    assert_int_equal(gotrace_timeline_error(timeline)->offset, gotrace_reader_error(alone.reader)->offset);
    assert_same_taken(take(timeline), (struct taken){.status = GOTRACE_E_TRUNCATED});
    gotrace_timeline_destroy(timeline);
    reading_free(&alone);
    free(trace.data);
}

TEST(finishing_stops_the_pulling)
{
    struct bytes trace = load_testdata("go1.26/tour.trace");
    struct reading reading = reading_start((gotrace_reader_options){0});
    gotrace_timeline *timeline = CREATE(0);
    gotrace_span span;
    gotrace_event event;
    gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
    gotrace_timeline_from_reader(timeline, reading.reader);
    assert_int_equal(gotrace_timeline_next(timeline, &span), GOTRACE_OK);
    gotrace_timeline_finish(timeline);
    struct taken rest = take(timeline);
    assert_true(rest.status == GOTRACE_END && rest.open > 0);
    assert_int_equal(gotrace_reader_next(reading.reader, &event), GOTRACE_OK);
    assert_int_equal(gotrace_timeline_feed(timeline, &event, 1), GOTRACE_E_MISUSE);
    gotrace_timeline_destroy(timeline);
    reading_free(&reading);
    free(trace.data);
}

TEST(a_call_out_of_turn_changes_nothing)
{
    gotrace_timeline *timeline = CREATE(0);
    gotrace_event event = event_at(1, GOTRACE_EV_GC_BEGIN, 1, NULL);
    gotrace_span span;
    size_t count;
    feed(timeline, event);
    gotrace_timeline_finish(timeline);
    assert_int_equal(gotrace_timeline_feed(timeline, &event, 1), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_timeline_read(timeline, &span, 0, &count), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_timeline_error(timeline)->status, GOTRACE_OK);
    assert_int_equal(take(timeline).count, 1);

    struct reading reading = reading_start((gotrace_reader_options){0});
    gotrace_timeline_from_reader(timeline, reading.reader);
    assert_int_equal(gotrace_timeline_feed(timeline, &event, 1), GOTRACE_E_MISUSE);
    assert_int_equal(take(timeline).status, GOTRACE_NEED_INPUT);
    reading_free(&reading);
    gotrace_timeline_destroy(timeline);
}

TEST(an_event_unlike_the_readers_is_a_failure)
{
    gotrace_event good = event_at(5, GOTRACE_EV_GC_BEGIN, 1, NULL);
    gotrace_event bad[] = {event_at(4, GOTRACE_EV_GC_END, 2, NULL), good, good};
    bad[1].flags = GOTRACE_KNOWS_TICKS;
    bad[2].type = UINT16_MAX;
    gotrace_timeline *timeline = CREATE(0);
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        feed(timeline, good);
        assert_int_equal(gotrace_timeline_feed(timeline, &bad[i], 1), GOTRACE_E_MISUSE);
        assert_int_equal(gotrace_timeline_error(timeline)->offset, bad[i].offset);
        assert_int_equal(gotrace_timeline_feed(timeline, &good, 1), GOTRACE_E_MISUSE);
        assert_int_equal(take(timeline).status, GOTRACE_E_MISUSE);
        gotrace_timeline_reset(timeline);
    }
    gotrace_timeline_destroy(timeline);
}

TEST(open_spans_and_needs_follow_the_kinds)
{
    gotrace_timeline *timelines[] = {CREATE(.kinds = GOTRACE_SPAN_TASK),
                                     CREATE(.kinds = GOTRACE_SPAN_WAITING)};
    for (size_t has_states = 0; has_states < 2; has_states++) {
        gotrace_timeline *timeline = timelines[has_states];
        feed(timeline, event_at(1, GOTRACE_EV_USER_TASK_BEGIN, 7, NULL));
        feed(timeline, event_at(2, GOTRACE_EV_GO_BLOCK, 0, NULL));
        feed(timeline, event_at(9, GOTRACE_EV_HEAP_GOAL, 0, NULL));
        gotrace_span span;
        size_t position = 0;
        assert_true(gotrace_timeline_next_open(timeline, &position, &span));
        assert_true(span.from == 1 + has_states && span.until == 9 && span.flags == GOTRACE_SPAN_FLAG_OPEN);
        assert_false(gotrace_timeline_next_open(timeline, &position, &span));
        assert_int_equal(gotrace_timeline_state(timeline, 1, &span), has_states);
        assert_false(gotrace_timeline_state(timeline, 2, &span));
        assert_int_equal(gotrace_timeline_needs(timeline, GOTRACE_EV_GO_START), has_states);
        assert_int_equal(gotrace_timeline_needs(timeline, GOTRACE_EV_USER_TASK_END), !has_states);
        assert_false(gotrace_timeline_needs(timeline, GOTRACE_EV_HEAP_GOAL));
        assert_false(gotrace_timeline_needs(timeline, UINT16_MAX));
        gotrace_timeline_destroy(timeline);
    }
}

/* A task whose name, and the function of whose stack, is the number. */
static void feed_task(gotrace_timeline *timeline, uint64_t id, uint64_t number, bool ends)
{
    char name[32];
    gotrace_text text = {name, (size_t)snprintf(name, sizeof name, "%" PRIu64, number)};
    gotrace_frame frame = {.function = text};
    gotrace_resolved resolved = {.texts = {text}, .stacks = {{&frame, 1, 0}}};
    feed(timeline, event_at(0, GOTRACE_EV_USER_TASK_BEGIN, id, &resolved));
    if (ends)
        feed(timeline, event_at(0, GOTRACE_EV_USER_TASK_END, id, NULL));
}

TEST(equal_texts_and_stacks_have_one_address)
{
    gotrace_timeline *timeline = CREATE(0);
    gotrace_span spans[3];
    size_t count;
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        feed_task(timeline, i, 10 + i % 2, true);
    assert_int_equal(gotrace_timeline_read(timeline, spans, 3, &count), GOTRACE_OK);
    assert_int_equal(count, 3);
    assert_true(spans[0].name.data == spans[2].name.data && spans[0].stack == spans[2].stack);
    assert_ptr_equal(spans[1].name.data, spans[1].stack->frames[0].function.data);
    assert_memory_equal(spans[0].name.data, "10", 2);
    assert_memory_equal(spans[1].name.data, "11", 2);
    gotrace_timeline_destroy(timeline);
}

TEST(texts_that_differ_in_any_one_byte_stay_apart)
{
    gotrace_timeline *timeline = CREATE(0);
    for (uint64_t ones = 1; ones < UINT64_MAX / 10; ones = 10 * ones + 1)
        for (uint64_t digit = 1; digit <= ones; digit *= 10) {
            gotrace_span spans[2];
            size_t count;
            feed_task(timeline, 1, ones, true);
            feed_task(timeline, 2, ones + digit, true);
            assert_int_equal(gotrace_timeline_read(timeline, spans, 2, &count), GOTRACE_OK);
            assert_int_equal(count, 2);
            assert_memory_not_equal(spans[0].name.data, spans[1].name.data, spans[0].name.size);
        }
    gotrace_timeline_destroy(timeline);
}

/* After so many tasks, under as many `names` in turn. One stays open throughout, and must keep what it has.
 */
static struct ledger cost_of_tasks(size_t tasks, size_t names, bool trims)
{
    struct ledger ledger = {0};
    gotrace_allocator allocator = ledger_allocator(&ledger);
    gotrace_timeline *timeline = CREATE(.allocator = &allocator);
    gotrace_span span;
    feed_task(timeline, 0, 1234567, false);
    for (size_t i = 1; i <= tasks; i++) {
        feed_task(timeline, i, i % names, true);
        if (trims) /* Too early: the span is not taken. */
            gotrace_timeline_trim(timeline);
        assert_int_equal(gotrace_timeline_next(timeline, &span), GOTRACE_OK);
        assert_int_equal(span.name.data[span.name.size - 1], '0' + i % names % 10);
        if (trims)
            gotrace_timeline_trim(timeline);
    }
    assert_true(gotrace_timeline_next_open(timeline, &(size_t){0}, &span));
    assert_memory_equal(span.name.data, "1234567", 7);
    assert_ptr_equal(span.stack->frames[0].function.data, span.name.data);
    gotrace_timeline_destroy(timeline);
    assert_int_equal(ledger.held, 0);
    return ledger;
}

TEST(trimming_keeps_memory_flat)
{
    size_t early = cost_of_tasks(5000, SIZE_MAX, true).peak;
    assert_in_range(cost_of_tasks(50000, SIZE_MAX, true).peak, early, early + early / 8);
    assert_true(cost_of_tasks(50000, SIZE_MAX, false).peak > 10 * early);
    assert_int_equal(cost_of_tasks(50000, 10, true).calls, cost_of_tasks(50, 10, false).calls);
}

/* Each round has a span of every kind, in a goroutine of its own. */
static size_t allocations_for(uint64_t rounds)
{
    static const gotrace_type round[] = {GOTRACE_EV_GO_CREATE,        GOTRACE_EV_GO_START,
                                         GOTRACE_EV_USER_TASK_BEGIN,  GOTRACE_EV_USER_REGION_BEGIN,
                                         GOTRACE_EV_GC_BEGIN,         GOTRACE_EV_STW_BEGIN,
                                         GOTRACE_EV_STW_END,          GOTRACE_EV_GC_MARK_ASSIST_BEGIN,
                                         GOTRACE_EV_GO_BLOCK,         GOTRACE_EV_GO_UNBLOCK,
                                         GOTRACE_EV_GO_START,         GOTRACE_EV_GC_MARK_ASSIST_END,
                                         GOTRACE_EV_GC_END,           GOTRACE_EV_GC_SWEEP_BEGIN,
                                         GOTRACE_EV_GC_SWEEP_END,     GOTRACE_EV_USER_TASK_END,
                                         GOTRACE_EV_GO_SYSCALL_BEGIN, GOTRACE_EV_GO_DESTROY_SYSCALL};
    const gotrace_resolved resolved = {.texts = {{"name", 4}}, .stacks = {{script_stack, 1, 0}}};
    struct ledger ledger = {0};
    gotrace_allocator allocator = ledger_allocator(&ledger);
    gotrace_timeline *timeline = CREATE(.allocator = &allocator);
    for (uint64_t id = 1; id <= rounds; id++) {
        for (size_t i = 0; i < COUNT_OF(round); i++) {
            gotrace_event event = event_at(id, round[i], id, &resolved);
            event.goroutine = id;
            feed(timeline, event);
        }
        assert_int_equal(take(timeline).count, 13); /* Two each of running and runnable. */
    }
    gotrace_timeline_destroy(timeline);
    return ledger.calls;
}

TEST(no_event_costs_an_allocation)
{
    assert_int_equal(allocations_for(5000), allocations_for(1));
}

TEST(a_caller_that_lags_behind_holds_no_more)
{
    gotrace_timeline *timeline = CREATE(.max_memory = 64 << 10);
    gotrace_span span;
    for (uint64_t id = 0; id < 5000; id++) {
        feed_task(timeline, id, 0, true);
        if (id >= 10)
            assert_true(gotrace_timeline_next(timeline, &span) == GOTRACE_OK && span.task == id - 10);
    }
    gotrace_timeline_destroy(timeline);
}

TEST(the_limit_holds_until_a_reset)
{
    struct ledger ledger = {0};
    gotrace_allocator allocator = ledger_allocator(&ledger);
    gotrace_timeline *timeline = CREATE(.allocator = &allocator, .max_memory = 64 << 10);
    size_t empty = ledger.held;
    gotrace_event event = event_at(0, GOTRACE_EV_USER_TASK_BEGIN, 0, NULL);
    while (gotrace_timeline_feed(timeline, &event, 1) == GOTRACE_OK)
        assert_true(++event.args[1] < 1000);
    assert_int_equal(take(timeline).status, GOTRACE_E_LIMIT);
    assert_int_equal(gotrace_timeline_error(timeline)->limit, GOTRACE_LIMIT_MEMORY);
    assert_int_equal(gotrace_timeline_error(timeline)->offset, event.offset);
    assert_true(ledger.peak <= 64 << 10);
    gotrace_timeline_reset(timeline);
    assert_int_equal(ledger.held, empty);
    feed(timeline, event);
    gotrace_timeline_destroy(timeline);
}

TEST(any_allocation_may_fail)
{
    struct bytes trace = load_testdata("go1.26/tour.trace");
    gotrace_timeline *timeline = CREATE(0);
    struct taken whole = pull(timeline, trace);
    gotrace_timeline_destroy(timeline);
    bool was_refused = true;
    for (size_t call = 1; was_refused; call++) {
        struct ledger ledger = {.refused_call = call};
        gotrace_allocator allocator = ledger_allocator(&ledger);
        gotrace_timeline_options options = {.size = sizeof options, .allocator = &allocator};
        gotrace_status status = gotrace_timeline_create(&timeline, &options);
        status = timeline ? pull(timeline, trace).status : status;
        was_refused = ledger.calls >= call;
        assert_int_equal(status, was_refused ? GOTRACE_E_NO_MEMORY : GOTRACE_END);
        if (timeline && was_refused) /* It is as good as new. */
            assert_same_taken(pull(timeline, trace), whole);
        gotrace_timeline_destroy(timeline);
        assert_int_equal(ledger.held, 0);
    }
    free(trace.data);
}

TEST(a_refusal_while_trimming_is_a_failure)
{
    bool was_refused = true;
    for (size_t call = 1; was_refused; call++) {
        struct ledger ledger = {0};
        gotrace_allocator allocator = ledger_allocator(&ledger);
        gotrace_timeline *timeline = CREATE(.allocator = &allocator);
        for (size_t i = 0; i < 2000; i++)
            feed_task(timeline, i, i, i >= 10);
        take(timeline);
        ledger.refused_call = ledger.calls + call;
        gotrace_timeline_trim(timeline);
        was_refused = ledger.calls >= ledger.refused_call;
        assert_true(was_refused || call > 1);
        assert_int_equal(take(timeline).status, was_refused ? GOTRACE_E_NO_MEMORY : GOTRACE_NEED_INPUT);
        gotrace_timeline_destroy(timeline);
        assert_int_equal(ledger.held, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_are_checked),
        cmocka_unit_test(every_way_in_gives_the_same_spans),
        cmocka_unit_test(open_spans_come_before_a_readers_failure),
        cmocka_unit_test(finishing_stops_the_pulling),
        cmocka_unit_test(a_call_out_of_turn_changes_nothing),
        cmocka_unit_test(an_event_unlike_the_readers_is_a_failure),
        cmocka_unit_test(open_spans_and_needs_follow_the_kinds),
        cmocka_unit_test(equal_texts_and_stacks_have_one_address),
        cmocka_unit_test(texts_that_differ_in_any_one_byte_stay_apart),
        cmocka_unit_test(trimming_keeps_memory_flat),
        cmocka_unit_test(no_event_costs_an_allocation),
        cmocka_unit_test(a_caller_that_lags_behind_holds_no_more),
        cmocka_unit_test(the_limit_holds_until_a_reset),
        cmocka_unit_test(any_allocation_may_fail),
        cmocka_unit_test(a_refusal_while_trimming_is_a_failure),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
