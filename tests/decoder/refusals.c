/* Each lexical rule, broken in a few bytes, and the record limit. */
#include "agree.h"

/* clang-format off */
#define V1_BATCH       "\x41\x00\x10"            /* 3 bytes: proc 0 at tick 16 */
#define V2_BATCH(size) "\x01\x01\x07\x10" size   /* 5 bytes: generation 1, thread 7, at tick 16 */
#define MOST           "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x01"
#define TOO_BIG        "\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02"
#define TOO_LONG       "\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00"
#define FOUR_GIB       "\x80\x80\x80\x80\x10"

static const struct verdict {
    const char *name;
    const uint8_t *data;
    size_t size;
    gotrace_status status;
    unsigned events;
    unsigned offset;
    const char *message;
} verdicts[] = {
    {"nothing", LITERAL(""), GOTRACE_E_NOT_A_TRACE, 0, 0, "empty"},
    {"short text", LITERAL("hi\n"), GOTRACE_E_NOT_A_TRACE, 0, 0, "go 1.N trace"},
    {"dirty padding", LITERAL("go 1.26 trace\0\0x"), GOTRACE_E_NOT_A_TRACE, 0, 0, "go 1.N trace"},
    {"half a header", LITERAL("go 1.2"), GOTRACE_E_TRUNCATED, 0, 0, "header"},
    {"a header alone", LITERAL(HEADER(26)), GOTRACE_E_TRUNCATED, 0, 16, "trace.Stop"},
    {"a v1 header alone", LITERAL(HEADER_5), GOTRACE_E_TRUNCATED, 0, 16, "trace.Stop"},
    {"the next Go", LITERAL(HEADER(27) V2_BATCH("\x00")), GOTRACE_E_UNSUPPORTED, 0, 0, "Go 1.27"},
    {"Go 1.100", LITERAL("go 1.100 trace\0\0"), GOTRACE_E_UNSUPPORTED, 0, 0, "Go 1.100"},
    {"Go 2", LITERAL("go 2.0 trace\0\0\0\0"), GOTRACE_E_UNSUPPORTED, 0, 0, "Go 2.0"},
    {"a release with no format", LITERAL(HEADER(24)), GOTRACE_E_UNSUPPORTED, 0, 0, "1.24"},

    {"v1 type 0", LITERAL(HEADER(21) V1_BATCH "\x00\x00"), GOTRACE_E_CORRUPT, 1, 19, "0x00"},
    {"v1 type 50", LITERAL(HEADER(21) V1_BATCH "\x32\x00"), GOTRACE_E_CORRUPT, 1, 19, "0x32"},
    {"a task before 1.11", LITERAL(HEADER(10) V1_BATCH "\xae\x01\x01\x01"), GOTRACE_E_CORRUPT, 1, 19, "1.10"},
    {"a task in 1.11", LITERAL(HEADER(11) V1_BATCH "\xae\x01\x01\x01"), GOTRACE_END, 2, 23, ""},
    {"both sweep ends of 1.9", LITERAL("go 1.9 trace\0\0\0\0" V1_BATCH "\x0c\x01\x8c\x01\x02\x03"), GOTRACE_END, 3, 25, ""},
    {"the old sweep end in 1.10", LITERAL(HEADER(10) V1_BATCH "\x0c\x01"), GOTRACE_E_CORRUPT, 1, 19, "GCSweepDone"},
    {"a string in 1.5", LITERAL(HEADER_5 "\x25\x01\x01" "a"), GOTRACE_E_CORRUPT, 0, 16, "1.5"},
    {"too many arguments", LITERAL(HEADER(21) V1_BATCH "\x46\x01\x01"), GOTRACE_E_CORRUPT, 1, 19, "ProcStop"},
    {"too few arguments", LITERAL(HEADER(21) V1_BATCH "\x05\x01"), GOTRACE_E_CORRUPT, 1, 19, "ProcStart"},
    {"a length too long", LITERAL(HEADER(21) V1_BATCH "\xcd\x05\x01\x02\x03\x04\x05"), GOTRACE_E_CORRUPT, 1, 19, "length"},
    {"a length too short", LITERAL(HEADER(21) V1_BATCH "\xcd\x03\x01\x02\x03\x04"), GOTRACE_E_CORRUPT, 1, 19, "length"},
    {"a length inside a number", LITERAL(HEADER(21) V1_BATCH "\xcd\x04\x01\x02\x03\x84\x01"), GOTRACE_E_CORRUPT, 1, 19, "length"},
    {"a v1 record of 4 GiB", LITERAL(HEADER(21) "\xcd" FOUR_GIB), GOTRACE_E_CORRUPT, 0, 16, "4294967296"},
    {"a v1 stack of 4 GiB", LITERAL(HEADER(21) "\xc3" FOUR_GIB), GOTRACE_E_CORRUPT, 0, 16, "4294967296"},
    {"a v1 string of 4 GiB", LITERAL(HEADER(21) "\x25\x01" FOUR_GIB), GOTRACE_E_CORRUPT, 0, 16, "4294967296"},
    {"a v1 log of 2^64 bytes", LITERAL(HEADER(21) "\xf0\x04\x01\x00\x00\x00" MOST), GOTRACE_E_CORRUPT, 0, 16, "UserLog"},
    {"1001 frames", LITERAL(HEADER(21) "\xc3\x03\x01\xe9\x07"), GOTRACE_E_CORRUPT, 0, 16, "1001 frames"},
    {"a frame short", LITERAL(HEADER(21) "\xc3\x06\x01\x02\x01\x01\x01\x01"), GOTRACE_E_CORRUPT, 0, 16, "Stack"},
    {"v1 string id 0", LITERAL(HEADER(21) "\x25\x00\x01" "a"), GOTRACE_E_CORRUPT, 0, 16, "id 0"},
    {"an empty v1 string", LITERAL(HEADER(21) "\x25\x01\x00"), GOTRACE_E_CORRUPT, 0, 16, "empty"},
    {"region mode 2", LITERAL(HEADER(21) "\xef\x05\x01\x00\x02\x01\x00"), GOTRACE_E_CORRUPT, 0, 16, "mode 2"},
    {"v1 2^64 - 1", LITERAL(HEADER(21) V1_BATCH "\x06" MOST), GOTRACE_END, 2, 30, ""},
    {"v1 2^64", LITERAL(HEADER(21) V1_BATCH "\x06" TOO_BIG), GOTRACE_E_CORRUPT, 1, 19, "64 bits"},
    {"v1 eleven bytes", LITERAL(HEADER(21) V1_BATCH "\x06" TOO_LONG), GOTRACE_E_CORRUPT, 1, 19, "64 bits"},

    {"an empty batch", LITERAL(HEADER(22) V2_BATCH("\x00")), GOTRACE_END, 1, 21, ""},
    {"an event outside a batch", LITERAL(HEADER(22) "\x0b\x01"), GOTRACE_E_CORRUPT, 0, 16, "batch"},
    {"an event after its batch", LITERAL(HEADER(22) V2_BATCH("\x02") "\x0b\x01\x0b\x01"), GOTRACE_E_CORRUPT, 2, 23, "batch"},
    {"an event across the end", LITERAL(HEADER(22) V2_BATCH("\x03") "\x0b\x01\x0b\x01"), GOTRACE_E_CORRUPT, 2, 23, "past the end"},
    {"a string across the end", LITERAL(HEADER(22) V2_BATCH("\x05") "\x04\x05\x01\x02" "ab"), GOTRACE_E_CORRUPT, 2, 22, "past the end"},
    {"a batch inside a batch", LITERAL(HEADER(22) V2_BATCH("\x05") V2_BATCH("\x00")), GOTRACE_E_CORRUPT, 1, 21, "EventBatch"},
    {"a batch not filled", LITERAL(HEADER(22) V2_BATCH("\x04") "\x0b\x01"), GOTRACE_E_TRUNCATED, 2, 23, "2 bytes"},
    {"text between batches", LITERAL(HEADER(22) V2_BATCH("\x00") "panic: oh no\n"), GOTRACE_E_CORRUPT, 1, 21, "panic: oh no"},
    {"a batch of 64 KiB", LITERAL(HEADER(22) V2_BATCH("\x80\x80\x04")), GOTRACE_E_TRUNCATED, 1, 23, "65536"},
    {"a batch over 64 KiB", LITERAL(HEADER(22) V2_BATCH("\x81\x80\x04")), GOTRACE_E_CORRUPT, 0, 16, "65537"},
    {"a batch of 4 GiB", LITERAL(HEADER(22) V2_BATCH(FOUR_GIB)), GOTRACE_E_CORRUPT, 0, 16, "4294967296"},
    {"an experiment of 4 GiB", LITERAL(HEADER(23) "\x31\x01\x01\x07\x10" FOUR_GIB), GOTRACE_E_CORRUPT, 0, 16, "4294967296"},
    {"a string of 1025 bytes", LITERAL(HEADER(22) V2_BATCH("\x7f") "\x04\x05\x01\x81\x08"), GOTRACE_E_CORRUPT, 2, 22, "1025"},
    {"129 frames", LITERAL(HEADER(22) V2_BATCH("\x7f") "\x02\x03\x01\x81\x01"), GOTRACE_E_CORRUPT, 2, 22, "129 frames"},
    {"an empty v2 string", LITERAL(HEADER(22) V2_BATCH("\x04") "\x04\x05\x01\x00"), GOTRACE_END, 3, 25, ""},
    {"a string among events", LITERAL(HEADER(22) V2_BATCH("\x05") "\x0b\x01\x05\x01\x00"), GOTRACE_E_CORRUPT, 2, 23, "String"},
    {"an event among strings", LITERAL(HEADER(22) V2_BATCH("\x03") "\x04\x0b\x01"), GOTRACE_E_CORRUPT, 2, 22, "string table"},
    {"a string with no table", LITERAL(HEADER(22) V2_BATCH("\x03") "\x05\x01\x00"), GOTRACE_E_CORRUPT, 1, 21, "String"},
    {"two tables in a batch", LITERAL(HEADER(22) V2_BATCH("\x02") "\x04\x02"), GOTRACE_E_CORRUPT, 2, 22, "Stacks"},
    {"a bare frequency in 1.23", LITERAL(HEADER(23) V2_BATCH("\x02") "\x08\x01"), GOTRACE_END, 2, 23, ""},
    {"a bare frequency in 1.25", LITERAL(HEADER(25) V2_BATCH("\x02") "\x08\x01"), GOTRACE_E_CORRUPT, 1, 21, "Frequency"},
    {"a switch in 1.22", LITERAL(HEADER(22) V2_BATCH("\x04") "\x2d\x01\x01\x01"), GOTRACE_E_CORRUPT, 1, 21, "1.22"},
    {"a switch in 1.23", LITERAL(HEADER(23) V2_BATCH("\x04") "\x2d\x01\x01\x01"), GOTRACE_END, 2, 25, ""},
    {"an end of generation in 1.25", LITERAL(HEADER(25) V2_BATCH("\x00") "\x34"), GOTRACE_E_CORRUPT, 1, 21, "0x34"},
    {"no end of generation in 1.26", LITERAL(HEADER(26) V2_BATCH("\x03") "\x32\x08\x01"), GOTRACE_E_TRUNCATED, 3, 24, "generation 1"},
    {"v2 type 200", LITERAL(HEADER(26) V2_BATCH("\x02") "\xc8\x01"), GOTRACE_E_CORRUPT, 1, 21, "0xc8"},
    {"v2 2^64 - 1", LITERAL(HEADER(22) V2_BATCH("\x0b") "\x0b" MOST), GOTRACE_END, 2, 32, ""},
    {"v2 2^64", LITERAL(HEADER(22) V2_BATCH("\x0b") "\x0b" TOO_BIG), GOTRACE_E_CORRUPT, 1, 21, "64 bits"},
    {"v2 eleven bytes", LITERAL(HEADER(22) V2_BATCH("\x0c") "\x0b" TOO_LONG), GOTRACE_E_CORRUPT, 1, 21, "64 bits"},
};
/* clang-format on */

static void each_rule_has_its_verdict(void **state)
{
    (void)state;
    for (const struct verdict *want = verdicts; want < verdicts + COUNT_OF(verdicts); want++) {
        struct transcript got = decode_every_way(want->name, (struct plan){0}, want->data, want->size);
        if (got.status != want->status || got.events != want->events || got.offset != want->offset ||
            !strstr(got.message, want->message))
            fail_msg("%s: %u events, then %s at %u: %s", want->name, (unsigned)got.events,
                     gotrace_status_name(got.status), (unsigned)got.offset, got.message);
    }
}

/* The fast loops run only where plenty of input lies ahead, which the cases above lack. */
static void bad_records_are_found_amid_good_ones(void **state)
{
    (void)state;
    static const struct {
        const uint8_t *start;
        size_t start_size;
        uint8_t proc_stop;
        const uint8_t *bad;
        size_t bad_size;
    } cases[] = {
        {LITERAL(HEADER(21) V1_BATCH), 0x06, LITERAL("\x06" TOO_BIG)},
        {LITERAL(HEADER(21) V1_BATCH), 0x06, LITERAL("\x06" TOO_LONG)},
        {LITERAL(HEADER(21) V1_BATCH), 0x06, LITERAL("\x46\x01\x01")},
        {LITERAL(HEADER(21) V1_BATCH), 0x06, LITERAL("\x32\x01")},
        {LITERAL(HEADER(21) V1_BATCH), 0x06, LITERAL("\xcd\x05\x01\x02\x03\x04\x05")},
        {LITERAL(HEADER(21) V1_BATCH), 0x06, LITERAL("\xcd\x04\x01\x02\x03\x84\x01")},
        {LITERAL(HEADER(21) V1_BATCH), 0x06, LITERAL("\xef\x05\x01\x00\x02\x01\x00")},
        {LITERAL(HEADER(22) V2_BATCH("\x80\x10")), 0x0b, LITERAL("\x0b" TOO_BIG)},
        {LITERAL(HEADER(22) V2_BATCH("\x80\x10")), 0x0b, LITERAL("\x0b" TOO_LONG)},
        {LITERAL(HEADER(22) V2_BATCH("\x80\x10")), 0x0b, LITERAL("\x2d\x01\x01\x01")},
        {LITERAL(HEADER(22) V2_BATCH("\x80\x10")), 0x0b, LITERAL("\x05\x01\x00")},
        {LITERAL(HEADER(23) V2_BATCH("\x80\x10")), 0x0b, LITERAL("\xc8\x01")},
    };
    uint8_t trace[1024];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t good = 1; good < 70; good++) {
            size_t offset = cases[i].start_size + 2 * good;
            memset(trace, cases[i].proc_stop, sizeof trace); /* Type and dt alike. */
            memcpy(trace, cases[i].start, cases[i].start_size);
            memcpy(trace + offset, cases[i].bad, cases[i].bad_size);
            struct plan rules = {.max_record_size = 128};
            struct transcript got = decode_every_way("a bad record", rules, trace, sizeof trace);
            assert_int_equal(got.status, GOTRACE_E_CORRUPT);
            assert_int_equal(got.offset, offset);
            assert_int_equal(got.events, 1 + good);
        }
    }
}

static void the_record_limit_is_exact_however_the_input_is_split(void **state)
{
    (void)state;
    /* A String record of 4 + 200 bytes. */
    const uint8_t trace[HEADER_SIZE + 204] = HEADER(21) "\x25\x01\xc8\x01";
    struct transcript got =
        decode_every_way("fits", (struct plan){.max_record_size = 204}, trace, sizeof trace);
    assert_int_equal(got.status, GOTRACE_END);
    for (size_t size = HEADER_SIZE + 4; size <= sizeof trace; size += 100) {
        got = decode_every_way("too long", (struct plan){.max_record_size = 203}, trace, size);
        assert_int_equal(got.status, GOTRACE_E_LIMIT);
        assert_int_equal(got.offset, HEADER_SIZE);
        assert_contains(got.message, "203");
    }
}

static void the_longest_string_that_go_reads_fits_the_default_limit(void **state)
{
    (void)state;
    static const char start[] = HEADER(21) "\x25\x01\xc0\x84\x3d";
    size_t size = sizeof start - 1 + 1000000;
    uint8_t *trace = calloc(size, 1);
    assert_non_null(trace);
    memcpy(trace, start, sizeof start);
    struct transcript got = decode_every_way("a million bytes", (struct plan){0}, trace, size);
    assert_int_equal(got.status, GOTRACE_END);
    assert_int_equal(got.events, 1);
    free(trace);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rule_has_its_verdict),
        cmocka_unit_test(bad_records_are_found_amid_good_ones),
        cmocka_unit_test(the_record_limit_is_exact_however_the_input_is_split),
        cmocka_unit_test(the_longest_string_that_go_reads_fits_the_default_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
