/* Real traces, damaged here in the ways that files get damaged. */
#include "reader/reading.h"

struct subject {
    struct bytes trace;
    struct reading sound;
    struct records records;
};

static struct subject subject_of(const char *name)
{
    struct bytes trace = load_testdata(name);
    return (struct subject){trace, read_trace(trace, STRICT), decode_all(trace)};
}

static void subject_free(struct subject *subject)
{
    reading_free(&subject->sound);
    free(subject->records.items);
    free(subject->trace.data);
}

struct span {
    size_t start, end;
};

/* The trace with `filling` in the place of a span. */
static struct bytes splice(struct bytes trace, struct span span, const void *filling, size_t size)
{
    struct bytes wounded = {0};
    append_bytes(&wounded, trace.data, span.start);
    append_bytes(&wounded, filling, size);
    append_bytes(&wounded, trace.data + span.end, trace.size - span.end);
    return wounded;
}

static struct span generation_span(const struct subject *subject, uint64_t number)
{
    struct span span = {0, 0};
    for (size_t i = 0; !span.end; i++) {
        const gotrace_event *record = &subject->records.items[i];
        uint64_t generation = 0;
        gotrace_event_number(record, GOTRACE_FIELD_GENERATION, &generation);
        span.start = !span.start && generation == number ? (size_t)record->offset : span.start;
        span.end = generation > number ? (size_t)record->offset : 0;
    }
    return span;
}

/* The largest batch of a thread in generation 2, and where its payload starts. */
static struct span batch_span(const struct subject *subject, size_t *payload)
{
    struct span span = {0, 0};
    *payload = 0;
    for (size_t i = 0; i + 1 < subject->records.count; i++) {
        const gotrace_event *record = &subject->records.items[i];
        if (record->type != GOTRACE_EV_EVENT_BATCH || number_of(record, GOTRACE_FIELD_GENERATION) != 2 ||
            record->thread == GOTRACE_NONE || number_of(record, GOTRACE_FIELD_SIZE) <= span.end - *payload)
            continue;
        *payload = (size_t)record[1].offset;
        span =
            (struct span){(size_t)record->offset, *payload + (size_t)number_of(record, GOTRACE_FIELD_SIZE)};
    }
    return span;
}

/* Events that have a time of their own, as nearly all do unless a wild one has dragged the clock ahead. */
static size_t count_moments(const struct reading *reading)
{
    size_t count = 0;
    for (size_t i = 1; i < reading->count; i++)
        count += reading->events[i].time > reading->events[i - 1].time;
    return count;
}

/* Salvage keeps at least `percent` of the events, at their own times, and no more than there were.
 * Frees `wounded`. */
static void assert_salvaged(const struct subject *subject, struct bytes wounded, size_t percent)
{
    struct reading lenient = read_trace(wounded, LENIENT);
    struct reading salvage = read_trace(wounded, SALVAGE);
    size_t sound = count_scheduling(&subject->sound);
    assert_int_equal(salvage.status, GOTRACE_END);
    assert_non_null(gotrace_reader_warning(salvage.reader, 0));
    assert_in_range(count_scheduling(&salvage), sound * percent / 100, sound);
    assert_in_range(count_moments(&salvage), count_moments(&subject->sound) * percent / 100, SIZE_MAX);
    assert_in_range(duration_of(&salvage), 0, 2 * duration_of(&subject->sound));
    assert_writable(&lenient);
    assert_writable(&salvage);
    reading_free(&lenient);
    reading_free(&salvage);
    free(wounded.data);
}

static const char *const generational[] = {"go1.23/generations.trace", "go1.26/generations.trace"};
static const uint8_t zeros[8192];

TEST(a_lost_batch_or_generation_costs_little_else)
{
    for (size_t i = 0; i < COUNT_OF(generational); i++) {
        struct subject subject = subject_of(generational[i]);
        size_t payload;
        struct span batch = batch_span(&subject, &payload);
        assert_true(batch.end - batch.start <= sizeof zeros);
        /* The batch has under 3% of the file's bytes, and the generation under 12%. */
        assert_salvaged(&subject, splice(subject.trace, batch, "", 0), 95);
        assert_salvaged(&subject, splice(subject.trace, batch, zeros, batch.end - batch.start), 95);
        assert_salvaged(&subject,
                        splice(subject.trace, (struct span){payload, batch.end}, zeros, batch.end - payload),
                        95);
        assert_salvaged(&subject, splice(subject.trace, generation_span(&subject, 2), "", 0), 88);
        subject_free(&subject);
    }
}

TEST(bytes_inserted_or_deleted_cost_about_a_batch)
{
    for (size_t i = 0; i < COUNT_OF(generational); i++) {
        struct subject subject = subject_of(generational[i]);
        size_t payload;
        struct span batch = batch_span(&subject, &payload);
        size_t middle = (payload + batch.end) / 2;
        assert_salvaged(&subject, splice(subject.trace, (struct span){middle, middle}, "listening\n", 10),
                        94);
        assert_salvaged(&subject, splice(subject.trace, (struct span){middle, middle + 7}, "", 0), 94);
        /* The generation's number, in one batch. */
        assert_salvaged(&subject,
                        splice(subject.trace, (struct span){batch.start + 1, batch.start + 2}, "\0", 1), 94);
        assert_salvaged(&subject,
                        splice(subject.trace, (struct span){batch.start + 1, batch.start + 2}, "\6", 1), 94);
        subject_free(&subject);
    }
}

TEST(garbage_that_looks_like_a_batch_costs_no_generation)
{
    /* The text shifts the end of a batch, and what then stands there reads as a batch of generation 3. */
    struct subject subject = subject_of("go1.26/generations.trace");
    assert_salvaged(&subject, splice(subject.trace, (struct span){38515, 38515}, "hello, world\n", 13), 90);
    subject_free(&subject);
}

TEST(a_repeated_batch_or_generation_is_read_once)
{
    for (size_t i = 0; i < COUNT_OF(generational); i++) {
        struct subject subject = subject_of(generational[i]);
        size_t payload;
        const struct span spans[] = {batch_span(&subject, &payload), generation_span(&subject, 2)};
        for (const struct span *span = spans; span < spans + COUNT_OF(spans); span++)
            assert_salvaged(&subject,
                            splice(subject.trace, (struct span){span->end, span->end},
                                   subject.trace.data + span->start, span->end - span->start),
                            100);
        subject_free(&subject);
    }
}

TEST(a_wild_batch_time_leaves_the_later_times_alone)
{
    for (size_t i = 0; i < COUNT_OF(generational); i++) {
        struct subject subject = subject_of(generational[i]);
        size_t payload;
        batch_span(&subject, &payload);
        size_t top_of_time = payload - 11; /* It comes before the size, which has ten bytes. */
        for (size_t j = 0; j < 2; j++)
            assert_salvaged(
                &subject,
                splice(subject.trace, (struct span){top_of_time, top_of_time + 1}, &"\x7f\x01"[j], 1), 90);
        subject_free(&subject);
    }
}

static const char *const of_each_kind[] = {"go1.5/tour.trace", "go1.21/tour.trace", "go1.23/tour.trace",
                                           "go1.26/tour.trace"};

TEST(trailing_zeros_cost_nothing)
{
    for (size_t i = 0; i < COUNT_OF(of_each_kind); i++) {
        struct subject subject = subject_of(of_each_kind[i]);
        struct span end = {subject.trace.size, subject.trace.size};
        assert_salvaged(&subject, splice(subject.trace, end, zeros, sizeof zeros), 100);
        subject_free(&subject);
    }
}

TEST(a_second_trace_is_not_mixed_into_the_first)
{
    for (size_t i = 0; i < COUNT_OF(of_each_kind); i++) {
        struct subject subject = subject_of(of_each_kind[i]);
        struct span end = {subject.trace.size, subject.trace.size};
        assert_salvaged(&subject, splice(subject.trace, end, subject.trace.data, subject.trace.size), 100);
        subject_free(&subject);
    }
}

TEST(whatever_is_read_from_random_wounds_can_be_written)
{
    const char *const names[] = {"go1.5/busy.trace", "go1.9/tour.trace", "go1.21/busy.trace",
                                 "go1.22/cgo-callbacks.trace", "go1.26/flight-recorder.trace"};
    struct random random = {5};
    for (size_t i = 0; i < 8 * COUNT_OF(names); i++) {
        struct bytes trace = load_testdata(names[i % COUNT_OF(names)]);
        struct span span = {.start = 16 + (size_t)random_below(&random, trace.size - 316)};
        span.end = i % 4 ? span.start + (size_t)random_below(&random, 300) : trace.size;
        const uint8_t *filling = trace.data + random_below(&random, trace.size - 300);
        struct bytes wounded = splice(trace, span, filling, i % 2 ? (size_t)random_below(&random, 300) : 0);
        for (unsigned mode = LENIENT; mode <= SALVAGE; mode++) {
            struct reading reading = read_trace(wounded, (gotrace_mode)mode);
            assert_true(reading.status == GOTRACE_END || *error_of(&reading));
            assert_true(gotrace_reader_delivered(reading.reader) <= wounded.size);
            assert_writable(&reading);
            reading_free(&reading);
        }
        free(wounded.data);
        free(trace.data);
    }
}

/* Go's viewer draws every proc up to the highest, and indexes by them an array as long as GOMAXPROCS. */
static void assert_viewable(const struct reading *reading)
{
    uint64_t procs = 0;
    for (const gotrace_event *event = reading->events; event < reading->events + reading->count; event++) {
        gotrace_event_number(event, GOTRACE_FIELD_PROCS, &procs);
        if (event->type != GOTRACE_EV_CPU_SAMPLE && event->proc != GOTRACE_NONE)
            assert_in_range(event->proc, 0, 256);
    }
    assert_in_range(procs, 1, 256);
}

TEST(a_truncated_trace_gets_small_procs_and_a_gomaxprocs)
{
    const char *const names[] = {"go1.21/tour.trace", "go1.22/tour.trace", "go1.26/tour.trace",
                                 "damaged/killed-1.21.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct bytes trace = load_testdata(names[i]);
        for (size_t tenths = 1; tenths <= 10; tenths++) {
            struct reading reading =
                read_trace((struct bytes){trace.data, trace.size * tenths / 10}, SALVAGE);
            assert_viewable(&reading);
            reading_free(&reading);
        }
        free(trace.data);
    }
}

TEST(the_procs_that_release_1_0_made_up_become_small)
{
    struct bytes trace = load_testdata("reports/late-clock-1.26.trace");
    struct reading reading = read_trace(trace, SALVAGE);
    assert_viewable(&reading);
    assert_contains(warning_text(&reading, GOTRACE_WARNING_REWRITTEN), "proc 1000000002 became proc 1");
    assert_writable(&reading);
    reading_free(&reading);
    free(trace.data);
}

TEST(a_block_zeroed_dropped_or_doubled_leaves_clock_and_procs_sane)
{
    const char *const names[] = {"go1.5/busy.trace",  "go1.9/busy.trace",  "go1.19/busy.trace",
                                 "go1.21/tour.trace", "go1.22/busy.trace", "go1.26/generations.trace"};
    const size_t block = 4096;
    struct random random = {12};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct subject subject = subject_of(names[i]);
        for (size_t j = 0; j < 18; j++) {
            size_t start = 16 + (size_t)random_below(&random, subject.trace.size - block - 16);
            struct span span = {start, j % 3 == 2 ? start : start + block};
            struct bytes wounded = splice(subject.trace, span, j % 3 ? subject.trace.data + start : zeros,
                                          j % 3 == 1 ? 0 : block);
            struct reading reading = read_trace(wounded, SALVAGE);
            assert_in_range(duration_of(&reading), 0, 2 * duration_of(&subject.sound));
            assert_viewable(&reading);
            reading_free(&reading);
            free(wounded.data);
        }
        subject_free(&subject);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lost_batch_or_generation_costs_little_else),
        cmocka_unit_test(bytes_inserted_or_deleted_cost_about_a_batch),
        cmocka_unit_test(garbage_that_looks_like_a_batch_costs_no_generation),
        cmocka_unit_test(a_repeated_batch_or_generation_is_read_once),
        cmocka_unit_test(a_wild_batch_time_leaves_the_later_times_alone),
        cmocka_unit_test(trailing_zeros_cost_nothing),
        cmocka_unit_test(a_second_trace_is_not_mixed_into_the_first),
        cmocka_unit_test(whatever_is_read_from_random_wounds_can_be_written),
        cmocka_unit_test(a_truncated_trace_gets_small_procs_and_a_gomaxprocs),
        cmocka_unit_test(the_procs_that_release_1_0_made_up_become_small),
        cmocka_unit_test(a_block_zeroed_dropped_or_doubled_leaves_clock_and_procs_sane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
