/* Numbers of every width, in every argument of every timed record, and texts of any bytes, come out as they
 * went in. */
#include "agree.h"

#include <stdio.h>

#define EVENT_COUNT 700 /* They fit a v2 batch, however wide. */

struct builder {
    uint8_t *at;
    struct random random;
    unsigned wide_odds; /* One number in so many may be wide, and fewer are padded. */
};

static uint64_t random_number(struct builder *builder)
{
    struct random *random = &builder->random;
    /* Mostly narrow, as in real traces, so that the fast loops meet the wide ones in their stride. */
    unsigned bits = (unsigned)random_below(random, random_below(random, builder->wide_odds) ? 15 : 64);
    uint64_t power = UINT64_C(1) << bits;
    const uint64_t choices[] = {power, power - 1, power + (power - 1), power + random_below(random, power)};
    return choices[random_below(random, COUNT_OF(choices))];
}

static void put_number(struct builder *builder, uint64_t value, size_t least_width)
{
    for (size_t width = 1; value >= 0x80 || width < least_width; width++, value >>= 7)
        *builder->at++ = (uint8_t)(value | 0x80);
    *builder->at++ = (uint8_t)value;
}

static bool is_timed(const gotrace_schema *schema)
{
    return schema->arg_count > 0 &&
           (schema->fields[0].field == GOTRACE_FIELD_DT || schema->fields[0].field == GOTRACE_FIELD_DSEQ) &&
           schema->type != GOTRACE_EV_CPU_SAMPLE && schema->type != GOTRACE_EV_CLOCK_SNAPSHOT;
}

/* Some are ASCII, some end inside what looks like a varint, and some are longer than a kernel's window. */
static void put_text(struct builder *builder, gotrace_event *event)
{
    struct random *random = &builder->random;
    event->data_size = (uint32_t)random_below(random, UINT64_C(1) << random_below(random, 12));
    put_number(builder, event->data_size, (size_t)random_below(random, 3));
    event->data = builder->at;
    for (uint64_t i = 0, limit = random_below(random, 2) ? 0x80 : 0x100; i < event->data_size; i++)
        *builder->at++ = (uint8_t)random_below(random, limit);
}

static void put_event(struct builder *builder, const gotrace_format *format, gotrace_event *event)
{
    do
        event->schema = gotrace_format_schema_at(format, (size_t)random_below(&builder->random, 64));
    while (!event->schema || !is_timed(event->schema));
    const gotrace_schema *schema = event->schema;
    event->type = schema->type;

    size_t dt_index = format->version == 5;
    size_t count = format->family == 1 ? schema->arg_count - dt_index - 1 : 0;
    *builder->at++ = (uint8_t)(schema->wire_type | (count < 3 ? count : 3) << 6);
    uint8_t *length = count >= 3 ? builder->at++ : NULL;
    for (size_t i = 0; i < schema->arg_count; i++) {
        event->args[i] = random_number(builder);
        if (schema->fields[i].field == GOTRACE_FIELD_MODE) {
            event->args[i] %= 2;
            event->type = event->args[i] ? GOTRACE_EV_USER_REGION_END : GOTRACE_EV_USER_REGION_BEGIN;
        }
        size_t padding = (size_t)random_below(&builder->random, UINT64_C(50) * builder->wide_odds);
        put_number(builder, event->args[i], padding <= 10 ? padding : 0);
    }
    if (length)
        *length = (uint8_t)(builder->at - length - 1);
    if (schema->fields[schema->field_count - 1].storage == GOTRACE_STORAGE_INLINE_TEXT)
        put_text(builder, event);
    event->ticks += event->args[dt_index];
}

/* Each record is skimmed, but for those near the end and at a stop. */
static void check_that_skims_work(const uint8_t *trace, size_t size)
{
    gotrace_path paths[MOST_PATHS];
    for (size_t i = runnable_paths(paths); i-- > 1;)
        assert_in_range(check_skims(paths[i], trace, size, GOTRACE_EV_GO_START, SIZE_MAX),
                        EVENT_COUNT * 3 / 4, EVENT_COUNT);
}

/* A bit of a first byte, a length, a mode or a width, in each lane of the kernels' vectors. */
static void check_flipped_bits(uint8_t *trace, size_t start)
{
    const size_t size = start + 400;
    gotrace_path paths[MOST_PATHS];
    size_t path_count = runnable_paths(paths);
    for (size_t bit = 8 * start; bit < 8 * size; bit++) {
        trace[bit / 8] ^= (uint8_t)(1 << bit % 8);
        struct plan plan = {.path = GOTRACE_PATH_PORTABLE, .max_record_size = 4096, .capacity = 64};
        struct transcript want = transcribe(&plan, trace, size);
        for (size_t i = 1; i < path_count; i++) {
            plan.path = paths[i];
            struct transcript got = transcribe(&plan, trace, size);
            assert_agree((const char *)trace, &got, &want);
        }
        trace[bit / 8] ^= (uint8_t)(1 << bit % 8);
    }
}

static void check_format(const gotrace_format *format, uint64_t seed)
{
    static uint8_t trace[65536];
    static const uint8_t v1_batch[] = {0x41, 7, 100, 100};
    static const uint8_t v2_batch[] = {0x01, 1, 7, 100, 0, 0, 0};
    bool v1 = format->family == 1;
    size_t start = HEADER_SIZE + (!v1 ? sizeof v2_batch : format->version == 5 ? 4 : 3);
    memset(trace, 0, HEADER_SIZE);
    snprintf((char *)trace, HEADER_SIZE, "go 1.%u trace", format->version);
    memcpy(trace + HEADER_SIZE, v1 ? v1_batch : v2_batch, start - HEADER_SIZE);

    struct builder builder = {trace + start, {seed}, seed % 2 ? 4 : 100};
    gotrace_event events[1 + EVENT_COUNT] = {{.ticks = 100}};
    for (size_t i = 1; i <= EVENT_COUNT; i++) {
        events[i] = (gotrace_event){
            .flags = GOTRACE_KNOWS_TICKS | (v1 ? GOTRACE_KNOWS_PROC : GOTRACE_KNOWS_THREAD),
            .offset = (uint64_t)(builder.at - trace),
            .ticks = events[i - 1].ticks,
            .thread = v1 ? GOTRACE_NONE : 7,
            .proc = v1 ? 7 : GOTRACE_NONE,
            .goroutine = GOTRACE_NONE,
        };
        put_event(&builder, format, &events[i]);
    }
    size_t size = (size_t)(builder.at - trace);
    if (!v1)
        put_number(&(struct builder){.at = trace + start - 3}, size - start, 3);

    uint64_t digest = transcribe(&(struct plan){0}, trace, start).digest;
    for (size_t i = 1; i <= EVENT_COUNT; i++)
        digest = digest_event(digest, &events[i]);
    struct transcript got = decode_every_way((const char *)trace, (struct plan){0}, trace, size);
    assert_int_equal(got.events, 1 + EVENT_COUNT);
    assert_int_equal(got.digest, digest);
    /* Logs on both sides of the limit. */
    got = decode_every_way((const char *)trace, (struct plan){.max_record_size = 128}, trace, size);
    size_t count = 1;
    while (count <= EVENT_COUNT &&
           (count < EVENT_COUNT ? events[count + 1].offset : size) - events[count].offset <= 128)
        count++;
    assert_int_equal(got.events, count);
    assert_int_equal(got.status, count <= EVENT_COUNT ? GOTRACE_E_LIMIT : GOTRACE_END);
    if (v1 && format->version != 5)
        check_that_skims_work(trace, size);
    if (seed % 100 == 0)
        check_flipped_bits(trace, start);
}

static void every_width_survives_in_every_format(void **state)
{
    (void)state;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++)
        for (uint64_t seed = 0; seed < 8; seed++)
            check_format(format, 100 * i + seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_width_survives_in_every_format)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
