/* Real traces, sound and damaged, in each mode. */
#include "reader/reading.h"

#include <inttypes.h>
#include <stdio.h>

/* As the script go-facts takes them from Go's readers. */
enum { EVENTS, ACTORS, TARGETS, TEXT_BYTES, FRAMES, DURATION, FACT_COUNT };

static bool is_counted(unsigned type)
{
    return (type >= GOTRACE_EV_GO_START && type <= GOTRACE_EV_GO_UNBLOCK &&
            type != GOTRACE_EV_GO_DESTROY_SYSCALL) ||
           (type >= GOTRACE_EV_GO_LABEL && type <= GOTRACE_EV_USER_LOG) || type == GOTRACE_EV_GC_BEGIN ||
           type == GOTRACE_EV_GC_END || type == GOTRACE_EV_CPU_SAMPLE;
}

/* Other bytes may not survive JSON. */
static size_t ascii_bytes(gotrace_text text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += (unsigned char)text.data[i] < 128;
    return count;
}

static void gather_facts(const struct reading *reading, uint64_t *facts)
{
    uint64_t start = 0;
    for (size_t i = 0; i < reading->count; i++) {
        const gotrace_event *event = &reading->events[i];
        if (!is_counted(event->type) || (event->flags & GOTRACE_INVENTED))
            continue;
        uint64_t target = 0;
        if (event->type != GOTRACE_EV_CPU_SAMPLE)
            gotrace_event_number(event, GOTRACE_FIELD_TARGET, &target);
        start = facts[EVENTS]++ ? start : event->time;
        /* Go's v1 parser gives these no goroutine. */
        bool of_gc = event->type == GOTRACE_EV_GC_BEGIN || event->type == GOTRACE_EV_GC_END;
        facts[ACTORS] += of_gc || event->goroutine == GOTRACE_NONE ? 0 : event->goroutine;
        facts[TARGETS] += target;
        facts[DURATION] = event->time - start;
        if (!event->resolved)
            continue;
        facts[TEXT_BYTES] += ascii_bytes(event->resolved->texts[0]) + ascii_bytes(event->resolved->texts[1]);
        for (size_t j = 0; j < event->resolved->stacks[0].count; j++) {
            const gotrace_frame *frame = &event->resolved->stacks[0].frames[j];
            facts[FRAMES] += frame->line + frame->pc % 65536 + frame->function.size + frame->file.size;
        }
    }
}

static void check_facts(const char *name, const struct reading *reading, char **theirs)
{
    const uint64_t rounding_ns = 25000; /* Go truncates each delta, and parts tied events. */
    uint64_t facts[FACT_COUNT] = {0};
    gather_facts(reading, facts);
    for (int i = 0; i < FACT_COUNT; i++) {
        uint64_t expected = strtoull(*theirs, theirs, 10);
        uint64_t slack = i == DURATION ? rounding_ns : 0;
        if (facts[i] + slack < expected || facts[i] > expected + slack)
            fail_msg("%s: fact %d is %" PRIu64 ", and %" PRIu64 " by Go", name, i, facts[i], expected);
    }
}

TEST(valid_traces_tell_what_go_finds_in_every_mode)
{
    struct bytes table = load_file(GO_FACTS);
    struct paths paths = list_testdata(VALID_TRACES);
    for (size_t i = 0; i < paths.count; i++) {
        const char *name = paths.items[i].text + sizeof TESTDATA;
        char *row = strstr((char *)table.data, name);
        assert_non_null(row);
        row += strlen(name);
        struct bytes trace = load_testdata(name);
        struct reading strict = read_trace(trace, STRICT);
        assert_clean(&strict);
        check_facts(name, &strict, &row);
        assert_int_equal(strict.events[strict.count - 1].type, GOTRACE_EV_END_OF_GENERATION);
        assert_int_equal(gotrace_reader_delivered(strict.reader), trace.size);
        const gotrace_mode others[] = {LENIENT, SALVAGE};
        for (size_t j = 0; j < COUNT_OF(others); j++) {
            struct reading reading = read_trace(trace, others[j]);
            assert_clean(&reading);
            assert_same_events(&reading, &strict);
            reading_free(&reading);
        }
        reading_free(&strict);
        free(trace.data);
    }
    free(paths.items);
    free(table.data);
}

static struct reading read_testdata(const char *name, gotrace_mode mode)
{
    struct bytes trace = load_testdata(name);
    struct reading reading = read_trace(trace, mode);
    free(trace.data);
    return reading;
}

static const struct damage {
    const char *name;
    gotrace_status strict, lenient;
    gotrace_warning_kind warning; /* Of salvage, and of lenient if that goes on. */
    const char *cause;            /* In that warning, and in lenient's error. */
} damages[] = {
    {"cgo-callbacks-1.21", GOTRACE_E_CORRUPT, GOTRACE_E_CORRUPT, GOTRACE_WARNING_MISFIT, "goroutine"},
    {"clock-skew-1.19", GOTRACE_E_CORRUPT, GOTRACE_END, GOTRACE_WARNING_CLOCK_SKEW, "clock skew"},
    {"cut-1.23", GOTRACE_E_TRUNCATED, GOTRACE_E_TRUNCATED, GOTRACE_WARNING_SKIPPED, "ends"},
    {"cut-first-generation-1.26", GOTRACE_E_TRUNCATED, GOTRACE_E_TRUNCATED, GOTRACE_WARNING_SKIPPED, "ends"},
    {"huge-log-1.21", GOTRACE_E_CORRUPT, GOTRACE_E_CORRUPT, GOTRACE_WARNING_SKIPPED, "false length"},
    {"killed-1.21", GOTRACE_E_TRUNCATED, GOTRACE_E_TRUNCATED, GOTRACE_WARNING_FREQUENCY, "frequency"},
    {"killed-1.22", GOTRACE_END, GOTRACE_END, 0, NULL},
    {"killed-1.26", GOTRACE_E_TRUNCATED, GOTRACE_E_TRUNCATED, GOTRACE_WARNING_SKIPPED, "trace.Stop"},
    {"missing-stacks-1.25", GOTRACE_E_CORRUPT, GOTRACE_END, GOTRACE_WARNING_MISSING_ID, "stack"},
    {"negative-frequency-1.11", GOTRACE_E_CORRUPT, GOTRACE_E_CORRUPT, GOTRACE_WARNING_FREQUENCY, "negative"},
    {"region-ended-twice-1.21", GOTRACE_E_CORRUPT, GOTRACE_END, GOTRACE_WARNING_REGION, ".go:"},
    {"regions-crossed-1.26", GOTRACE_E_CORRUPT, GOTRACE_END, GOTRACE_WARNING_REGION, ".go:"},
    {"stray-text-1.26", GOTRACE_E_CORRUPT, GOTRACE_E_CORRUPT, GOTRACE_WARNING_SKIPPED, "looks like text"},
};

TEST(each_mode_meets_each_damaged_trace)
{
    struct paths paths = list_testdata(DAMAGED_TRACES);
    assert_int_equal(paths.count, COUNT_OF(damages));
    for (size_t i = 0; i < paths.count; i++) {
        const struct damage *damage = &damages[i];
        assert_contains(paths.items[i].text, damage->name);
        struct bytes trace = load_file(paths.items[i].text);
        struct reading strict = read_trace(trace, STRICT);
        struct reading lenient = read_trace(trace, LENIENT);
        struct reading salvage = read_trace(trace, SALVAGE);
        if (strict.status != damage->strict || lenient.status != damage->lenient ||
            salvage.status != GOTRACE_END)
            fail_msg("%s: the modes end with %d, %d and %d", damage->name, strict.status, lenient.status,
                     salvage.status);
        if (damage->cause) {
            assert_contains(warning_text(&salvage, damage->warning), damage->cause);
            assert_contains(lenient.status < 0 ? error_of(&lenient) : warning_text(&lenient, damage->warning),
                            damage->cause);
        }
        if (lenient.status < 0) {
            assert_true(gotrace_reader_delivered(lenient.reader) < trace.size);
            assert_true(count_scheduling(&salvage) > count_scheduling(&lenient));
        } else {
            assert_same_events(&lenient, &salvage);
        }
        struct reading *readings[] = {&strict, &lenient, &salvage, NULL};
        for (struct reading **reading = readings; *reading; reading++) {
            assert_writable(*reading);
            reading_free(*reading);
        }
        free(trace.data);
    }
    free(paths.items);
}

TEST(mending_loses_no_event_of_the_original)
{
    const char *const pairs[][2] = {
        {"damaged/clock-skew-1.19.trace", "go1.19/tour.trace"},
        {"damaged/missing-stacks-1.25.trace", "go1.25/generations.trace"},
        {"damaged/negative-frequency-1.11.trace", "go1.11/busy.trace"},
        {"damaged/stray-text-1.26.trace", "go1.26/generations.trace"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        struct reading mended = read_testdata(pairs[i][0], SALVAGE);
        struct reading original = read_testdata(pairs[i][1], STRICT);
        assert_int_equal(count_scheduling(&mended), count_scheduling(&original));
        reading_free(&mended);
        reading_free(&original);
    }
}

TEST(a_cut_trace_gives_its_whole_generations)
{
    struct reading cut = read_testdata("damaged/cut-1.23.trace", LENIENT);
    struct reading whole = read_testdata("go1.23/generations.trace", LENIENT);
    const gotrace_event *last = &cut.events[cut.count - 1];
    assert_int_equal(last->type, GOTRACE_EV_END_OF_GENERATION);
    assert_int_equal(whole.events[cut.count - 1].offset, last->offset);
    assert_int_equal(gotrace_reader_delivered(cut.reader), last->offset);
    size_t generations = count_of(&cut, GOTRACE_EV_END_OF_GENERATION);
    assert_true(find_event(&whole, GOTRACE_EV_END_OF_GENERATION, generations)->offset >
                gotrace_reader_error(cut.reader)->offset);
    reading_free(&cut);
    reading_free(&whole);
}

TEST(other_files_are_refused_in_every_mode)
{
    struct paths paths = list_testdata("not-traces/*");
    for (size_t i = 0; i < 3 * paths.count; i++) {
        struct bytes file = load_file(paths.items[i / 3].text);
        struct reading reading = read_trace(file, (gotrace_mode)(i % 3));
        assert_true(reading.status < 0 && reading.count == 0 && *error_of(&reading));
        reading_free(&reading);
        free(file.data);
    }
    free(paths.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(valid_traces_tell_what_go_finds_in_every_mode),
        cmocka_unit_test(each_mode_meets_each_damaged_trace),
        cmocka_unit_test(mending_loses_no_event_of_the_original),
        cmocka_unit_test(a_cut_trace_gives_its_whole_generations),
        cmocka_unit_test(other_files_are_refused_in_every_mode),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
