/* The decoder's options, memory, sources and order of calls. */
#include "agree.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* A batch and two ProcStops. */
#define SMALL_TRACE HEADER(22) "\x01\x01\x07\x10\x04\x0b\x01\x0b\x02"

static void *decoder_memory;

static int set_up(void **state)
{
    *state = make_decoder(GOTRACE_PATH_FASTEST, 0, &decoder_memory);
    return 0;
}

static int tear_down(void **state)
{
    (void)state;
    free(decoder_memory);
    return 0;
}

static gotrace_status next(gotrace_decoder *decoder)
{
    gotrace_event event;
    return gotrace_decoder_next(decoder, &event);
}

static gotrace_status init_with(const void *options)
{
    gotrace_decoder *decoder;
    return gotrace_decoder_init(&decoder, decoder_memory, gotrace_decoder_size(NULL), options);
}

static void options_are_checked(void **state)
{
    (void)state;
    gotrace_decoder_options options = {.size = sizeof options};
    assert_int_equal(gotrace_decoder_size(&options), gotrace_decoder_size(NULL));
    assert_in_range(gotrace_decoder_size(NULL), 1 << 20, (1 << 20) + 200000);

    static const uint64_t out_of_range[] = {1, 127, (1 << 30) + 1, UINT64_C(1) << 32, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(out_of_range); i++) {
        options.max_record_size = out_of_range[i];
        assert_int_equal(gotrace_decoder_size(&options), 0);
        assert_int_equal(init_with(&options), GOTRACE_E_MISUSE);
    }
    options.max_record_size = 1 << 30;
    assert_true(gotrace_decoder_size(&options) > 1 << 30);
    assert_int_equal(init_with(&options), GOTRACE_E_MISUSE);

    assert_int_equal(init_with(&(gotrace_decoder_options){.size = 0}), GOTRACE_E_MISUSE);
    assert_int_equal(init_with(&(gotrace_decoder_options){sizeof options, 99, 0}), GOTRACE_E_UNSUPPORTED);
}

/* Or the tests that compare paths would pass one over in silence. */
static void each_path_runs_where_the_processor_has_its_instructions(void **state)
{
    (void)state;
    size_t want = 1;
#if defined(__x86_64__) && defined(__GNUC__)
    want += (size_t)(__builtin_cpu_supports("avx2") != 0) + (__builtin_cpu_supports("avx512vbmi2") != 0);
#endif
    gotrace_path paths[MOST_PATHS];
    assert_int_equal(runnable_paths(paths), want);
    if (want < GOTRACE_PATH_AVX512)
        print_message("skipped: this processor runs only %zu of the %d paths\n", want, GOTRACE_PATH_AVX512);
}

static void options_of_other_releases_are_read_by_their_size(void **state)
{
    (void)state;
    const uint32_t older[2] = {sizeof older, GOTRACE_PATH_PORTABLE};
    struct guarded guarded = guard_copy(older, sizeof older);
    assert_int_equal(init_with(guarded.data), GOTRACE_OK);
    guard_free(&guarded);

    struct {
        gotrace_decoder_options known;
        uint64_t unknown;
    } newer = {{.size = sizeof newer}, 0};
    assert_int_equal(init_with(&newer), GOTRACE_OK);
    newer.unknown = 1;
    assert_int_equal(init_with(&newer), GOTRACE_E_UNSUPPORTED);
}

static void memory_of_any_alignment_and_content_serves(void **state)
{
    (void)state;
    gotrace_decoder_options options = {.size = sizeof options, .max_record_size = 204};
    const uint8_t trace[HEADER_SIZE + 204] = HEADER(21) "\x25\x01\xc8\x01"; /* It fills the limit. */
    size_t size = gotrace_decoder_size(&options);
    for (size_t slack = 0; slack <= 64; slack++) {
        struct guarded memory = guard_copy(NULL, size + slack);
        memset(memory.data, 0xee, size + slack);
        gotrace_decoder *decoder;
        assert_int_equal(gotrace_decoder_init(&decoder, NULL, size, &options), GOTRACE_E_MISUSE);
        assert_int_equal(gotrace_decoder_init(&decoder, memory.data, size - 1, &options), GOTRACE_E_MISUSE);
        assert_int_equal(gotrace_decoder_init(&decoder, memory.data, size, &options), GOTRACE_OK);
        for (size_t i = 0; i < sizeof trace; i++) {
            assert_int_equal(next(decoder), GOTRACE_NEED_INPUT);
            assert_int_equal(gotrace_decoder_feed(decoder, trace + i, 1), GOTRACE_OK);
        }
        assert_int_equal(next(decoder), GOTRACE_OK);
        for (size_t i = 0; i < slack; i++)
            assert_int_equal(memory.data[size + i], 0xee);
        guard_free(&memory);
    }
}

static void calls_out_of_order_change_nothing(void **state)
{
    gotrace_decoder *decoder = *state;
    gotrace_event event;
    size_t count = 1;
    assert_int_equal(gotrace_decoder_resync(decoder), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_decoder_feed(decoder, NULL, 1), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_decoder_feed(decoder, NULL, 0), GOTRACE_OK);
    assert_int_equal(gotrace_decoder_feed(decoder, LITERAL(SMALL_TRACE)), GOTRACE_OK);
    assert_int_equal(next(decoder), GOTRACE_OK);
    assert_int_equal(gotrace_decoder_feed(decoder, "x", 1), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_decoder_read(decoder, &event, 0, &count), GOTRACE_E_MISUSE);
    assert_int_equal(count, 0);
    gotrace_decoder_finish(decoder);
    assert_int_equal(next(decoder), GOTRACE_OK);
    assert_int_equal(next(decoder), GOTRACE_OK);
    assert_int_equal(gotrace_decoder_feed(decoder, "x", 1), GOTRACE_E_MISUSE);
    assert_int_equal(next(decoder), GOTRACE_END);
    assert_int_equal(gotrace_decoder_error(decoder)->status, GOTRACE_OK);

    gotrace_decoder_from_memory(decoder, LITERAL(SMALL_TRACE));
    assert_int_equal(gotrace_decoder_feed(decoder, "x", 1), GOTRACE_E_MISUSE);
    assert_int_equal(transcribe_source(decoder).events, 3);
}

static void the_version_needs_the_header_alone(void **state)
{
    gotrace_decoder *decoder = *state;
    const char *trace = HEADER(23) "stray text\n";
    unsigned version = 0;
    assert_int_equal(gotrace_decoder_feed(decoder, trace, 15), GOTRACE_OK);
    assert_int_equal(gotrace_decoder_version(decoder, &version), GOTRACE_NEED_INPUT);
    assert_int_equal(gotrace_decoder_feed(decoder, trace + 15, 12), GOTRACE_OK);
    assert_int_equal(gotrace_decoder_version(decoder, &version), GOTRACE_OK);
    assert_int_equal(version, 23);
    assert_int_equal(gotrace_decoder_offset(decoder), HEADER_SIZE);
    gotrace_decoder_finish(decoder);
    assert_int_equal(next(decoder), GOTRACE_E_CORRUPT);
    assert_int_equal(gotrace_decoder_version(decoder, &version), GOTRACE_OK);
}

static void an_error_stays_until_a_reset(void **state)
{
    gotrace_decoder *decoder = *state;
    unsigned version;
    assert_int_equal(gotrace_decoder_feed(decoder, LITERAL("this is some other file")), GOTRACE_OK);
    assert_int_equal(next(decoder), GOTRACE_E_NOT_A_TRACE);
    assert_int_equal(gotrace_decoder_resync(decoder), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_decoder_version(decoder, &version), GOTRACE_E_NOT_A_TRACE);
    assert_int_equal(next(decoder), GOTRACE_E_NOT_A_TRACE);

    gotrace_decoder_reset(decoder);
    assert_int_equal(gotrace_decoder_error(decoder)->status, GOTRACE_OK);
    assert_int_equal(gotrace_decoder_offset(decoder), 0);
    assert_int_equal(gotrace_decoder_feed(decoder, LITERAL(SMALL_TRACE)), GOTRACE_OK);
    assert_int_equal(next(decoder), GOTRACE_OK);
}

static void a_huge_length_is_refused_without_waiting_for_its_bytes(void **state)
{
    gotrace_decoder *decoder = *state;
    assert_int_equal(gotrace_decoder_feed(decoder, LITERAL(HEADER(21) "\x25\x01\x80\x80\x80\x80\x10")),
                     GOTRACE_OK);
    assert_int_equal(next(decoder), GOTRACE_E_CORRUPT);
}

static void an_event_comes_as_soon_as_its_last_byte(void **state)
{
    gotrace_decoder *decoder = *state;
    static const char trace[] = SMALL_TRACE;
    for (size_t fed = 1; fed < sizeof trace; fed++) {
        assert_int_equal(gotrace_decoder_feed(decoder, trace + fed - 1, 1), GOTRACE_OK);
        if (fed == 21 || fed == 23 || fed == 25)
            assert_int_equal(next(decoder), GOTRACE_OK);
        assert_int_equal(next(decoder), GOTRACE_NEED_INPUT);
    }
}

struct dribble {
    struct bytes trace;
    size_t done;
    size_t fails_at;
    struct random random;
};

static int read_dribble(void *context, void *buffer, size_t capacity, size_t *size)
{
    struct dribble *dribble = context;
    if (dribble->done == dribble->fails_at)
        return EIO;
    size_t left =
        (dribble->fails_at < dribble->trace.size ? dribble->fails_at : dribble->trace.size) - dribble->done;
    *size = 1 + (size_t)random_below(&dribble->random, capacity < 3000 ? capacity : 3000);
    *size = *size < left ? *size : left;
    memcpy(buffer, dribble->trace.data + dribble->done, *size);
    dribble->done += *size;
    return 0;
}

/* One decoder serves them all, so nothing may be left over from the trace before. */
static void every_source_gives_the_same(void **state)
{
    gotrace_decoder *decoder = *state;
    struct paths paths = list_testdata("*/*.trace");
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i].text;
        struct dribble dribble = {load_file(path), 0, SIZE_MAX, {i}};
        struct transcript want = transcribe(&(struct plan){0}, dribble.trace.data, dribble.trace.size);

        gotrace_decoder_from_callback(decoder, read_dribble, &dribble);
        struct transcript got = transcribe_source(decoder);
        assert_agree(path, &got, &want);

        int fd = open(path, O_RDONLY);
        gotrace_decoder_from_fd(decoder, fd);
        got = transcribe_source(decoder);
        assert_agree(path, &got, &want);
        assert_int_equal(close(fd), 0);
        free(dribble.trace.data);
    }
    free(paths.items);
}

static void a_failed_read_comes_after_the_events_before_it(void **state)
{
    gotrace_decoder *decoder = *state;
    struct dribble dribble = {load_testdata("go1.26/tour.trace"), 0, 10000, {0}};
    gotrace_decoder_from_callback(decoder, read_dribble, &dribble);
    struct transcript got = transcribe_source(decoder);
    assert_int_equal(got.status, GOTRACE_E_IO);
    assert_int_equal(got.offset, dribble.fails_at);
    assert_int_equal(got.digest, transcribe(&(struct plan){0}, dribble.trace.data, dribble.fails_at).digest);
    assert_int_equal(gotrace_decoder_error(decoder)->system_error, EIO);
    assert_int_equal(gotrace_decoder_resync(decoder), GOTRACE_E_MISUSE);
    free(dribble.trace.data);

    gotrace_decoder_from_fd(decoder, -1);
    assert_int_equal(next(decoder), GOTRACE_E_IO);
    assert_int_equal(gotrace_decoder_error(decoder)->system_error, EBADF);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(options_are_checked),
        TEST(each_path_runs_where_the_processor_has_its_instructions),
        TEST(options_of_other_releases_are_read_by_their_size),
        TEST(memory_of_any_alignment_and_content_serves),
        TEST(calls_out_of_order_change_nothing),
        TEST(the_version_needs_the_header_alone),
        TEST(an_error_stays_until_a_reset),
        TEST(a_huge_length_is_refused_without_waiting_for_its_bytes),
        TEST(an_event_comes_as_soon_as_its_last_byte),
        TEST(every_source_gives_the_same),
        TEST(a_failed_read_comes_after_the_events_before_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
