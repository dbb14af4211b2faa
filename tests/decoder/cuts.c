/* A file cut at any byte yields every whole record, and then says where it was cut. */
#include "agree.h"

/* What holds when the input stops just after a record. */
struct boundary {
    uint64_t offset;
    uint64_t digest;
    bool could_be_the_end;
};

/* Returns the boundaries, from the end of the header to that of the file. */
static struct boundary *find_boundaries(struct bytes trace)
{
    void *memory;
    unsigned version = 0;
    gotrace_decoder *decoder = make_decoder(GOTRACE_PATH_PORTABLE, 0, &memory);
    gotrace_decoder_from_memory(decoder, trace.data, trace.size);
    assert_int_equal(gotrace_decoder_version(decoder, &version), GOTRACE_OK);

    struct boundary *boundaries = calloc(trace.size, sizeof *boundaries);
    assert_non_null(boundaries);
    struct boundary *last = boundaries;
    last->offset = HEADER_SIZE;
    uint64_t batch_end = 0;
    for (gotrace_event event; gotrace_decoder_next(decoder, &event) == GOTRACE_OK; last++) {
        assert_int_equal(event.offset, last->offset);
        uint64_t end = gotrace_decoder_offset(decoder);
        uint64_t size;
        if (gotrace_event_number(&event, GOTRACE_FIELD_SIZE, &size))
            batch_end = end + size;
        bool closed = version >= 26 ? event.type == GOTRACE_EV_END_OF_GENERATION : end >= batch_end;
        last[1] = (struct boundary){end, digest_event(last->digest, &event), closed};
    }
    assert_int_equal(last->offset, trace.size);
    free(memory);
    return boundaries;
}

/* Cuts at every byte up to `dense`, and at some 40 places from there on. */
static void check_cuts(const char *path, size_t dense)
{
    struct bytes trace = load_file(path);
    struct boundary *boundaries = find_boundaries(trace);
    struct guarded window = guard_copy(NULL, trace.size);
    struct random random = {trace.size};
    gotrace_path paths[MOST_PATHS];
    size_t path_count = runnable_paths(paths);

    size_t whole = 0;
    for (size_t cut = 1; cut < trace.size;) {
        while (boundaries[whole + 1].offset <= cut)
            whole++;
        const struct boundary *last = &boundaries[whole];
        gotrace_status want =
            last->offset == cut && last->could_be_the_end ? GOTRACE_END : GOTRACE_E_TRUNCATED;
        const uint8_t *data = memcpy(window.data + trace.size - cut, trace.data, cut);
        for (size_t i = 0; i < path_count; i++) {
            struct plan plan = {.path = paths[i], .max_record_size = 4096, .capacity = cut % 2 * 64};
            struct transcript got = transcribe(&plan, data, cut);
            if (got.events != whole || got.digest != last->digest || got.status != want ||
                got.offset != (cut < HEADER_SIZE ? 0 : last->offset))
                fail_msg("%s cut at %zu: %s: %s", path, cut, gotrace_status_name(got.status), got.message);
        }
        cut += 1 + (cut < dense ? 0 : (size_t)random_below(&random, trace.size / 20));
    }
    guard_free(&window);
    free(boundaries);
    free(trace.data);
}

static void small_traces_cut_at_every_byte(void **state)
{
    (void)state;
    check_cuts(TESTDATA "/damaged/region-ended-twice-1.21.trace", SIZE_MAX); /* Its framing is sound. */
    check_cuts(TESTDATA "/go1.22/cgo-callbacks.trace", SIZE_MAX);
    check_cuts(TESTDATA "/go1.26/cgo-callbacks.trace", SIZE_MAX);
    check_cuts(TESTDATA "/go1.26/allocfree.trace", 2000);
}

static void every_release_cut_at_its_first_bytes_and_beyond(void **state)
{
    (void)state;
    struct paths paths = list_testdata("go1.*/tour.trace");
    for (size_t i = 0; i < paths.count; i++)
        check_cuts(paths.items[i].text, 600);
    free(paths.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(small_traces_cut_at_every_byte),
        cmocka_unit_test(every_release_cut_at_its_first_bytes_and_beyond),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
