/* Profiles of the traces that real runtimes wrote. */
#include "core/values.h"
#include "profile/story.h"

#include <gotrace/reader.h>

#include <inttypes.h>
#include <stdio.h>

static const char *const wait_types[] = {"sched", "sync", "net", "syscall"};

/* The nanoseconds of the folded lines whose stacks end with `ending`. */
static uint64_t sum_of(const char *folded, const char *ending)
{
    uint64_t sum = 0;
    for (const char *end; (end = strchr(folded, '\n')); folded = end + 1) {
        const char *space = end;
        while (*space != ' ')
            space--;
        size_t size = strlen(ending);
        if ((size_t)(space - folded) >= size && memcmp(space - size, ending, size) == 0)
            sum += strtoull(space, NULL, 10);
    }
    return sum;
}

static uint64_t total_of(const struct bytes *trace, const char *type, const char *more, int status)
{
    char options[128];
    (void)snprintf(options, sizeof options, "--format folded --type %s %s", type, more);
    struct outcome outcome = profile_of(trace, options);
    assert_int_equal(outcome.status, status);
    uint64_t total = sum_of(outcome.out, "");
    outcome_free(&outcome);
    return total;
}

static void go_compatible_has_the_totals_of_go(void **state)
{
    (void)state;
    /* From Go 1.26.3's `go tool trace -pprof`, for each of wait_types. */
    static const struct {
        const char *name;
        uint64_t counts[4];
        uint64_t delays[4];
    } cases[] = {
        {"go1.11/tour.trace", {730, 361, 48, 219}, {28774966, 250293035, 53265978, 227037865}},
        {"go1.16/busy.trace", {1188, 161, 58, 243}, {30672954, 106357772, 66366348, 6334462}},
        {"go1.19/tour.trace", {1312, 386, 55, 310}, {44838934, 312877267, 74173025, 26147021}},
        {"go1.21/tour.trace", {706, 434, 58, 318}, {37049507, 241162821, 34249256, 25443731}},
        {"go1.22/cgo-callbacks.trace", {27, 0, 0, 24}, {1558656, 0, 0, 18479681}},
        {"go1.22/generations.trace", {15184, 431, 52, 287}, {40405888, 606540608, 28059200, 27333054}},
        {"go1.24/tour.trace", {789, 406, 47, 278}, {84512399, 491468036, 23112383, 26939843}},
        {"go1.25/generations.trace", {845, 449, 46, 295}, {112240085, 623088320, 14337216, 26975614}},
        {"go1.26/cgo-callbacks.trace", {28, 0, 0, 27}, {972352, 0, 0, 17040129}},
        {"go1.26/flight-recorder.trace", {150, 5, 0, 5}, {2545856, 40245696, 0, 138240}},
        {"go1.26/generations.trace", {14038, 369, 50, 276}, {90233720, 135702597, 17097921, 108981253}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes trace = load_testdata(cases[i].name);
        for (size_t type = 0; type < COUNT_OF(wait_types); type++) {
            /* Go moves events that tie 1 ns apart. */
            uint64_t wanted = cases[i].delays[type];
            uint64_t slack = 4 * cases[i].counts[type];
            assert_in_range(total_of(&trace, wait_types[type], "--go-compatible", 0) + slack, wanted,
                            wanted + 2 * slack);
            char text[64];
            (void)snprintf(text, sizeof text, "--go-compatible --type %s", wait_types[type]);
            struct outcome outcome = profile_of(&trace, text);
            (void)snprintf(text, sizeof text, " in %s ", show_count(cases[i].counts[type]).text);
            assert_contains(outcome.out, text);
            outcome_free(&outcome);
        }
        free(trace.data);
    }
}

static void gc_has_the_ranges_that_go_sees(void **state)
{
    (void)state;
    static const char *const kinds[] = {"[assist]", "[sweep]", "[pause]"};
    /* The sums of the ranges in Go 1.26.3's `go tool trace -d=parsed`, which moves events that tie. */
    static const struct {
        const char *name;
        uint64_t times[3];
        const char *count;
    } cases[] = {
        {"go1.21/tour.trace", {16622713, 547550, 2317472}, " in 209 "},
        {"go1.22/tour.trace", {6999872, 156732, 6158592}, " in 126 "},
        {"go1.26/tour.trace", {24467392, 406397, 2446592}, " in 165 "},
    };
    const uint64_t slack = 10;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct bytes trace = load_testdata(cases[i].name);
        struct outcome outcome = profile_of(&trace, "--type gc --format folded");
        for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
            assert_in_range(sum_of(outcome.out, kinds[kind]), cases[i].times[kind] - slack,
                            cases[i].times[kind] + slack);
        outcome_free(&outcome);
        outcome = profile_of(&trace, "--type gc");
        assert_contains(outcome.out, cases[i].count);
        outcome_free(&outcome);
        free(trace.data);
    }
}

struct lives {
    uint64_t duration;
    uint64_t total; /* Of all goroutines. */
    uint64_t cpu_samples;
};

/* Counts heads, and follows no goroutine. An old one adds the time before its status too. */
static struct lives lives_of(const struct bytes *trace)
{
    struct lives lives = {0};
    gotrace_reader *reader = NULL;
    assert_int_equal(gotrace_reader_create(&reader, NULL), GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace->data, trace->size);
    uint64_t origin = GOTRACE_NONE;
    uint64_t alive = 0;
    bool is_first_generation = true;
    for (gotrace_event event; gotrace_reader_next(reader, &event) == GOTRACE_OK;) {
        origin = MIN(origin, event.time);
        lives.total += alive * (event.time - origin - lives.duration);
        lives.duration = event.time - origin;
        gotrace_type type = event.type;
        bool is_old =
            is_first_generation && (type == GOTRACE_EV_GO_STATUS || type == GOTRACE_EV_GO_STATUS_STACK);
        lives.total += is_old ? lives.duration : 0;
        alive += is_old || type == GOTRACE_EV_GO_CREATE || type == GOTRACE_EV_GO_CREATE_BLOCKED ||
                 type == GOTRACE_EV_GO_CREATE_SYSCALL;
        alive -= type == GOTRACE_EV_GO_DESTROY || type == GOTRACE_EV_GO_DESTROY_SYSCALL ||
                 type == GOTRACE_EV_GO_SWITCH_DESTROY;
        lives.cpu_samples += type == GOTRACE_EV_CPU_SAMPLE;
        is_first_generation = is_first_generation && type != GOTRACE_EV_END_OF_GENERATION;
    }
    gotrace_reader_destroy(reader);
    return lives;
}

static void check_totals(const struct bytes *trace)
{
    struct lives lives = lives_of(trace);
    struct outcome wall = profile_of(trace, "--format folded");
    assert_int_equal(sum_of(wall.out, ""), lives.total);
    assert_int_equal(sum_of(wall.out, "[runnable]"), total_of(trace, "sched", "", 0));
    assert_int_equal(sum_of(wall.out, "[network]"), total_of(trace, "net", "", 0));
    assert_int_equal(sum_of(wall.out, "[syscall]"), total_of(trace, "syscall", "", 0));
    outcome_free(&wall);
    assert_int_equal(total_of(trace, "cpu", "", lives.cpu_samples == 0), lives.cpu_samples * 10000000);

    char before[64];
    char after[64];
    (void)snprintf(before, sizeof before, "--until %" PRIu64 "ns", lives.duration / 3);
    (void)snprintf(after, sizeof after, "--from %" PRIu64 "ns", lives.duration / 3);
    assert_int_equal(total_of(trace, "sync", before, 0) + total_of(trace, "sync", after, 0),
                     total_of(trace, "sync", "", 0));
}

static void totals_add_up_in_every_format(void **state)
{
    (void)state;
    struct paths paths = list_testdata(VALID_TRACES);
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes trace = load_file(paths.items[i].text);
        check_totals(&trace);
        free(trace.data);
    }
    free(paths.items);
}

static void a_damaged_trace_gives_its_readable_part(void **state)
{
    (void)state;
    struct bytes trace = load_testdata("damaged/cut-1.23.trace");
    assert_true(lives_of(&trace).total > 0);
    assert_int_equal(total_of(&trace, "wall", "", 3), lives_of(&trace).total);
    free(trace.data);

    trace = load_testdata("damaged/cut-first-generation-1.26.trace");
    assert_refused(&trace, "", 1, "repair");
    free(trace.data);
}

static void an_old_trace_is_told_which_go_has_cpu_samples(void **state)
{
    (void)state;
    struct bytes trace = load_testdata("go1.16/tour.trace");
    assert_refused(&trace, "--type cpu", 1, "from Go 1.19 on");
    free(trace.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(go_compatible_has_the_totals_of_go),
        cmocka_unit_test(gc_has_the_ranges_that_go_sees),
        cmocka_unit_test(totals_add_up_in_every_format),
        cmocka_unit_test(a_damaged_trace_gives_its_readable_part),
        cmocka_unit_test(an_old_trace_is_told_which_go_has_cpu_samples),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
