/* Damaged files, files that are no traces, and going on after a fault. */
#include "agree.h"

static struct transcript decode_file(const char *name, bool resync)
{
    struct bytes file = load_testdata(name);
    struct transcript got = decode_every_way(name, (struct plan){.resync = resync}, file.data, file.size);
    free(file.data);
    return got;
}

static void each_file_has_its_verdict(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        gotrace_status status;
        const char *message;
    } files[] = {
        {"not-traces/empty.out", GOTRACE_E_NOT_A_TRACE, "empty"},
        {"not-traces/error-text.out", GOTRACE_E_NOT_A_TRACE, "go 1.N trace"},
        {"not-traces/pprof.out", GOTRACE_E_NOT_A_TRACE, "go 1.N trace"},
        {"not-traces/utf16.out", GOTRACE_E_NOT_A_TRACE, "go 1.N trace"},
        {"not-traces/header-only.out", GOTRACE_E_TRUNCATED, "trace.Stop"},
        {"not-traces/newer-go.out", GOTRACE_E_UNSUPPORTED, "newer gotrace"},
        {"damaged/cut-1.23.trace", GOTRACE_E_TRUNCATED, "ends"},
        {"damaged/cut-first-generation-1.26.trace", GOTRACE_E_TRUNCATED, "ends"},
        {"damaged/killed-1.26.trace", GOTRACE_E_TRUNCATED, "generation"},
        {"damaged/stray-text-1.26.trace", GOTRACE_E_CORRUPT, "looks like text"},
        {"damaged/huge-log-1.21.trace", GOTRACE_E_CORRUPT, ""},
        /* The faults of these are not lexical. */
        {"damaged/killed-1.21.trace", GOTRACE_END, ""},
        {"damaged/killed-1.22.trace", GOTRACE_END, ""},
        {"damaged/cgo-callbacks-1.21.trace", GOTRACE_END, ""},
        {"damaged/clock-skew-1.19.trace", GOTRACE_END, ""},
        {"damaged/missing-stacks-1.25.trace", GOTRACE_END, ""},
        {"damaged/negative-frequency-1.11.trace", GOTRACE_END, ""},
        {"damaged/region-ended-twice-1.21.trace", GOTRACE_END, ""},
        {"damaged/regions-crossed-1.26.trace", GOTRACE_END, ""},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        struct transcript got = decode_file(files[i].name, false);
        if (got.status != files[i].status || !strstr(got.message, files[i].message))
            fail_msg("%s: %s: %s", files[i].name, gotrace_status_name(got.status), got.message);
    }
}

static void resync_loses_no_event_to_stray_text(void **state)
{
    (void)state;
    struct transcript mended = decode_file("damaged/stray-text-1.26.trace", true);
    assert_int_equal(mended.status, GOTRACE_END);
    assert_int_equal(mended.resyncs, 1);
    assert_int_equal(mended.events, decode_file("go1.26/generations.trace", false).events);
}

static void resync_ends_where_the_input_does(void **state)
{
    (void)state;
    struct transcript cut = decode_file("damaged/cut-1.23.trace", true);
    assert_int_equal(cut.status, GOTRACE_END);
    assert_int_equal(cut.events, decode_file("damaged/cut-1.23.trace", false).events);
}

/* Spoils the first record of the second batch that has any, and expects the rest of the file but that batch.
 */
static void check_resync(gotrace_decoder *decoder, const char *path)
{
    struct bytes trace = load_file(path);
    gotrace_decoder_from_memory(decoder, trace.data, trace.size);
    uint64_t filled_batches = 0;
    uint64_t kept = 0;
    bool after_header = false;
    bool spoiled = false;
    for (gotrace_event event; gotrace_decoder_next(decoder, &event) == GOTRACE_OK;) {
        bool header = event.type == GOTRACE_EV_EVENT_BATCH;
        if (header)
            spoiled = false;
        else if (after_header && ++filled_batches == 2)
            spoiled = true;
        if (spoiled && after_header)
            trace.data[event.offset] = 0;
        after_header = header;
        kept += !spoiled;
    }
    struct transcript got = decode_every_way(path, (struct plan){.resync = true}, trace.data, trace.size);
    if (got.status != GOTRACE_END || got.resyncs != 1 || got.events != kept)
        fail_msg("%s: %u resyncs, %u events of %u", path, (unsigned)got.resyncs, (unsigned)got.events,
                 (unsigned)kept);
    free(trace.data);
}

static void resync_finds_the_very_next_batch_in_every_release(void **state)
{
    (void)state;
    void *memory;
    gotrace_decoder *decoder = make_decoder(GOTRACE_PATH_PORTABLE, 0, &memory);
    struct paths paths = list_testdata("go1.*/tour.trace");
    for (size_t i = 0; i < paths.count; i++)
        check_resync(decoder, paths.items[i].text);
    free(paths.items);
    free(memory);
}

static void random_damage_decodes_alike_in_every_way(void **state)
{
    (void)state;
    struct random random = {1};
    struct paths paths = list_testdata(VALID_TRACES);
    uint64_t resyncs = 0;
    for (size_t i = 0; i < 2 * paths.count; i++) {
        const char *path = paths.items[i / 2].text;
        struct bytes trace = load_file(path);
        size_t size = trace.size < 8000 ? trace.size : 8000;
        for (int spoiled = 0; spoiled < 3; spoiled++) {
            size_t offset = HEADER_SIZE + (size_t)random_below(&random, size - HEADER_SIZE);
            trace.data[offset] = (uint8_t)random_next(&random);
        }
        struct plan rules = {.max_record_size = i % 2 ? 128 : 0, .resync = true};
        struct transcript got = decode_every_way(path, rules, trace.data, size);
        assert_int_equal(got.status, GOTRACE_END);
        resyncs += got.resyncs;
        free(trace.data);
    }
    assert_true(resyncs > paths.count);
    free(paths.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_file_has_its_verdict),
        cmocka_unit_test(resync_loses_no_event_to_stray_text),
        cmocka_unit_test(resync_ends_where_the_input_does),
        cmocka_unit_test(resync_finds_the_very_next_batch_in_every_release),
        cmocka_unit_test(random_damage_decodes_alike_in_every_way),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
