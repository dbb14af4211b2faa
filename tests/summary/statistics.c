/* Percentiles and utilization, against the slow and obvious way to find each. */
#include "support/support.h"

#include "summary/columns.h"
#include "summary/histogram.h"
#include "summary/lengths.h"
#include "summary/utilization.h"

static const struct period always = {0, UINT64_MAX};

static int by_value(const void *left, const void *right)
{
    return compare_numbers(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* The first that has at least so many percent at or below it. */
static uint64_t nearest_rank(const uint64_t *sorted, size_t count, size_t percent)
{
    size_t rank = 1;
    while (rank * 100 < count * percent)
        rank++;
    return sorted[rank - 1];
}

static void percentiles_are_exact_and_the_histograms_within_a_percent(void **state)
{
    (void)state;
    struct random random = {17};
    for (int round = 0; round < 300; round++) {
        struct own_memory own;
        own_memory_init(&own);
        struct lengths lengths = {0};
        struct histogram *histogram = must_allocate(1, sizeof *histogram);
        uint64_t sorted[300];
        size_t count = 1 + (size_t)random_below(&random, round % 2 ? COUNT_OF(sorted) : 12);
        uint64_t least_shift = random_below(&random, 64);
        for (size_t i = 0; i < count; i++) {
            sorted[i] = random_next(&random) >> (least_shift + random_below(&random, 64 - least_shift));
            gotrace_span span = {.kind = GOTRACE_SPAN_TASK, .until = sorted[i], .task = sorted[i]};
            lengths_add(&lengths, &own.memory, always, &span);
            histogram_add(histogram, &(const gotrace_span *){&span}, 1);
        }
        lengths_finish(&lengths, &own.memory);
        histogram_finish(histogram);
        qsort(sorted, count, sizeof *sorted, by_value);

        const struct percentiles *exact = &lengths_at(&lengths, 0)->complete;
        const struct percentiles *rough = &histogram->percentiles;
        const uint64_t found[][3] = {{50, exact->p50, rough->p50},
                                     {90, exact->p90, rough->p90},
                                     {99, exact->p99, rough->p99},
                                     {100, exact->max, rough->max}};
        for (size_t i = 0; i < COUNT_OF(found); i++) {
            uint64_t wanted = nearest_rank(sorted, count, (size_t)found[i][0]);
            assert_int_equal(found[i][1], wanted);
            assert_in_range(found[i][2], wanted, saturated_sum(wanted, wanted / 100));
        }
        assert_int_equal(exact->slowest.task, sorted[count - 1]);
        assert_true(exact->total >= exact->max); /* It does not wrap. */
        free(histogram);
        gt_memory_end(own.memory);
    }
}

/* All happens at whole ticks, so the worst window begins at one. */
enum { TICK = 250000, MOST_TICKS = 1500, MOST_SPANS = 120 };

static const struct {
    uint32_t kind;
    const char *name;
    int procs_taken;
} activities[] = {
    {GOTRACE_SPAN_RUNNING, "GC (dedicated)", 1},     {GOTRACE_SPAN_RUNNING, "GC (fractional)", 1},
    {GOTRACE_SPAN_RUNNING, "GC (idle)", 0},          {GOTRACE_SPAN_ASSIST, "", 1},
    {GOTRACE_SPAN_PAUSE, "GC mark termination", 99}, {GOTRACE_SPAN_PAUSE, "read mem stats", 0},
};

struct scene {
    size_t ticks, span_count;
    gotrace_span spans[2 * MOST_SPANS];
    int procs[MOST_TICKS], taken[MOST_TICKS];
};

static void add_span(struct scene *scene, gotrace_span span, size_t from, size_t until, int procs_taken)
{
    span.from = (uint64_t)from * TICK;
    span.until = (uint64_t)until * TICK;
    scene->spans[scene->span_count++] = span;
    for (size_t tick = from; tick < until; tick++)
        scene->taken[tick] += procs_taken;
}

static void make_scene(struct scene *scene, struct random *random)
{
    *scene = (struct scene){.ticks = 2 + (size_t)random_below(random, MOST_TICKS - 1)};
    for (size_t tick = 0; tick < scene->ticks; tick++)
        scene->procs[tick] =
            tick > 0 && random_below(random, 200) ? scene->procs[tick - 1] : 1 + (int)random_below(random, 8);
    for (uint64_t left = random_below(random, MOST_SPANS); left > 0; left--) {
        size_t which = (size_t)random_below(random, COUNT_OF(activities));
        size_t from = (size_t)random_below(random, scene->ticks);
        size_t length = (size_t)random_below(random, activities[which].kind == GOTRACE_SPAN_PAUSE ? 4 : 50);
        size_t until = MIN(from + length, scene->ticks);
        add_span(scene,
                 (gotrace_span){activities[which].kind, .name = text_of_string(activities[which].name)}, from,
                 until, activities[which].procs_taken);
        if (activities[which].kind == GOTRACE_SPAN_ASSIST)
            add_span(scene, (gotrace_span){GOTRACE_SPAN_WAITING, .flags = GOTRACE_SPAN_FLAG_IN_ASSIST},
                     from + (until - from) / 3, from + (until - from) / 2, -1);
    }
}

static double mean_utilization(const struct scene *scene, size_t from, size_t length)
{
    double sum = 0;
    for (size_t tick = from; tick < from + length; tick++)
        sum += 1 - (double)MIN(scene->taken[tick], scene->procs[tick]) / scene->procs[tick];
    return sum / (double)length;
}

/* As a timeline would: each span when it closes, and now and then those that are open. */
static void play(const struct scene *scene, struct utilization *utilization, gt_memory *memory,
                 struct period period, struct random *random)
{
    for (size_t tick = 0; tick <= scene->ticks; tick++) {
        uint64_t now = (uint64_t)tick * TICK;
        bool settles = random_below(random, 40) == 0;
        if (tick < scene->ticks && (tick == 0 || scene->procs[tick] != scene->procs[tick - 1]))
            utilization_set_procs(utilization, memory, period, now, (uint64_t)scene->procs[tick]);
        for (size_t i = 0; i < scene->span_count; i++) {
            gotrace_span span = scene->spans[i];
            bool is_due = span.until == now || (settles && span.from <= now && now < span.until);
            span.until = now;
            if (is_due && may_be_collectors(&span))
                utilization_add(utilization, memory, period, &span);
        }
        if (settles)
            utilization_settle(utilization, memory, now);
    }
    utilization_finish(utilization, memory, period.until);
}

static void utilization_is_that_of_the_worst_window(void **state)
{
    (void)state;
    struct random random = {4};
    static struct scene scene;
    for (int round = 0; round < 200; round++) {
        make_scene(&scene, &random);
        size_t from = round % 2 ? (size_t)random_below(&random, scene.ticks / 2) : 0;
        size_t until = scene.ticks - (round % 2 ? (size_t)random_below(&random, scene.ticks / 2) : 0);
        struct own_memory own;
        own_memory_init(&own);
        struct utilization utilization = {0};
        play(&scene, &utilization, &own.memory,
             (struct period){(uint64_t)from * TICK, (uint64_t)until * TICK}, &random);
        assert_true(utilization.is_known);
        for (size_t i = 0; i < WINDOW_COUNT; i++) {
            size_t length = MIN((size_t)(window_lengths[i] / TICK), until - from);
            double least = 1;
            for (size_t start = from; start + length <= until; start++) {
                double mean = mean_utilization(&scene, start, length);
                least = MIN(least, mean);
            }
            const struct window *window = &utilization.windows[i];
            assert_float_equal(window->least, least, 1e-6);
            assert_float_equal(mean_utilization(&scene, (size_t)(window->from / TICK), length), least, 1e-6);
        }
        gt_memory_end(own.memory);
    }
}

static void utilization_holds_no_more_as_it_goes(void **state)
{
    (void)state;
    struct own_memory own;
    own_memory_init(&own);
    struct utilization utilization = {0};
    utilization_set_procs(&utilization, &own.memory, always, 0, 2);
    const uint64_t assists = 100000;
    uint64_t early = 0;
    for (uint64_t i = 1; i <= assists; i++) {
        gotrace_span span = {GOTRACE_SPAN_ASSIST, .from = (2 * i - 1) * TICK, .until = 2 * i * TICK};
        utilization_add(&utilization, &own.memory, always, &span);
        if (i % 100 == 0)
            utilization_settle(&utilization, &own.memory, span.until);
        early = i == 2000 ? own.memory.used : early;
    }
    assert_int_equal(own.memory.used, early);
    utilization_finish(&utilization, &own.memory, 2 * assists * TICK);
    assert_float_equal(utilization.windows[WINDOW_100MS].least, 0.75, 1e-6);
    gt_memory_end(own.memory);
}

static void figures_are_shown_to_three_digits(void **state)
{
    (void)state;
    static const struct {
        uint64_t nanoseconds;
        const char *shown;
    } cases[] = {
        {0, "0"},         {999, "999ns"},     {1000, "1.00us"},     {9996, "10.0us"},
        {99960, "100us"}, {999600, "1.00ms"}, {60249999, "60.2ms"}, {UINT64_C(7200000000000), "7200s"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(show_rounded(cases[i].nanoseconds).text, cases[i].shown);
    assert_string_equal(show_share(0.9999).text, "99%");
    assert_string_equal(show_share(1).text, "100%");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_exact_and_the_histograms_within_a_percent),
        cmocka_unit_test(utilization_is_that_of_the_worst_window),
        cmocka_unit_test(utilization_holds_no_more_as_it_goes),
        cmocka_unit_test(figures_are_shown_to_three_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
