/* The encoder's life and outputs, and the test of the walker that judges it. */
#include "codec.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static void options_are_checked(void **state)
{
    (void)state;
    static const gotrace_encoder_options unsupported[] = {
        {sizeof *unsupported, 4, 0}, {sizeof *unsupported, 27, 0}, {sizeof *unsupported, 0, 2}};
    size_t size = gotrace_encoder_size(NULL);
    void *memory = malloc(size);
    gotrace_encoder *encoder;
    for (size_t i = 0; i < COUNT_OF(unsupported); i++) {
        assert_int_equal(gotrace_encoder_size(&unsupported[i]), 0);
        assert_int_equal(gotrace_encoder_init(&encoder, memory, size, &unsupported[i]),
                         GOTRACE_E_UNSUPPORTED);
    }
    assert_int_equal(gotrace_encoder_init(&encoder, memory, size - 1, NULL), GOTRACE_E_MISUSE);
    assert_null(encoder);
    assert_int_equal(gotrace_encoder_init(&encoder, memory, size, NULL), GOTRACE_OK);
    assert_int_equal(gotrace_encoder_finish(encoder), GOTRACE_E_MISUSE);
    assert_contains(gotrace_encoder_error(encoder)->message, "no output");
    free(memory);

    struct bytes trace = encoding_finish(encoding_start(24, 0));
    assert_string_equal(trace.data, "go 1.23 trace");
    free(trace.data);
}

static gotrace_status write_some(struct encoding *e)
{
    EMIT(e, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, 1), GOTRACE_TEXT(DATA, "one"));
    EMIT(e, GOTRACE_EV_PROC_STOP, GOTRACE_NUMBER(DT, 1));
    return gotrace_encoder_finish(e->encoder);
}

static void all_outputs_get_the_same_bytes(void **state)
{
    (void)state;
    struct path folder = make_temp_folder();
    struct path path = path_join(folder.text, "out.trace");
    for (unsigned version = 21; version <= 22; version++) {
        struct encoding *e = encoding_start(version, 0);
        assert_int_equal(write_some(e), GOTRACE_OK);
        assert_int_equal(TRY_EMIT(e, GOTRACE_EV_PROC_STOP), GOTRACE_E_MISUSE);
        assert_contains(gotrace_encoder_error(e->encoder)->message, "finished");

        struct guarded exact = guard_copy(NULL, e->bytes.size);
        gotrace_encoder_to_memory(e->encoder, exact.data + 1, e->bytes.size - 1);
        assert_int_equal(write_some(e), GOTRACE_E_IO);
        assert_int_equal(gotrace_encoder_error(e->encoder)->system_error, ENOSPC);
        gotrace_encoder_to_memory(e->encoder, exact.data, e->bytes.size);
        assert_int_equal(write_some(e), GOTRACE_OK);
        assert_memory_equal(exact.data, e->bytes.data, e->bytes.size);
        guard_free(&exact);

        int fd = open(path.text, O_WRONLY | O_CREAT | O_TRUNC, 0600);
        gotrace_encoder_to_fd(e->encoder, fd);
        assert_int_equal(write_some(e), GOTRACE_OK);
        close(fd);
        struct bytes file = load_file(path.text);
        assert_int_equal(file.size, e->bytes.size);
        assert_memory_equal(file.data, e->bytes.data, file.size);
        free(file.data);
        encoding_free(e);
    }
    remove_folder(folder.text);
}

static void a_flush_leaves_a_whole_trace(void **state)
{
    (void)state;
    struct encoding *e = encoding_start(0, 0);
    for (uint64_t i = 1; i <= 3; i++) {
        EMIT(e, GOTRACE_EV_PROC_STOP, GOTRACE_NUMBER(DT, 5));
        assert_int_equal(gotrace_encoder_flush(e->encoder), GOTRACE_OK);
        assert_int_equal(gotrace_encoder_offset(e->encoder), e->bytes.size);
        struct records records = decode_all(e->bytes);
        assert_int_equal(records.count, 2 * i);
        assert_int_equal(records.items[records.count - 1].ticks, 5 * i);
        free(records.items);
    }
    encoding_free(e);
}

static int fail_second_call(void *calls, const void *data, size_t size)
{
    (void)data, (void)size;
    return ++*(int *)calls == 2 ? EPIPE : 0;
}

static void a_failed_write_is_sticky_until_a_reset(void **state)
{
    (void)state;
    for (unsigned version = 21; version <= 22; version++) {
        int calls = 0;
        struct encoding *e = encoding_start(version, 0);
        gotrace_encoder_to_callback(e->encoder, fail_second_call, &calls);
        gotrace_status status = GOTRACE_OK;
        while (calls < 2 && status == GOTRACE_OK)
            status = TRY_EMIT(e, GOTRACE_EV_HEAP_ALLOC, GOTRACE_NUMBER(BYTES, UINT64_MAX));
        assert_int_equal(status, GOTRACE_E_IO);
        assert_int_equal(TRY_EMIT(e, GOTRACE_EV_PROC_STOP), GOTRACE_E_IO);
        assert_int_equal(gotrace_encoder_emit(e->encoder, &(gotrace_event){0}), GOTRACE_E_IO);
        assert_int_equal(gotrace_encoder_flush(e->encoder), GOTRACE_E_IO);
        assert_int_equal(gotrace_encoder_finish(e->encoder), GOTRACE_E_IO);
        assert_int_equal(gotrace_encoder_error(e->encoder)->system_error, EPIPE);
        assert_int_equal(calls, 2);
        gotrace_encoder_reset(e->encoder);
        assert_int_equal(gotrace_encoder_error(e->encoder)->status, GOTRACE_OK);
        encoding_free(e);
    }
}

static void a_short_write_is_reported_with_its_offset(void **state)
{
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(fcntl(ends[1], F_SETFL, O_NONBLOCK), 0);
    struct encoding *e = encoding_start(21, 0);
    gotrace_encoder_to_fd(e->encoder, ends[1]);
    while (TRY_EMIT(e, GOTRACE_EV_PROC_STOP) == GOTRACE_OK)
        continue;
    close(ends[1]);
    uint64_t arrived = 0;
    char chunk[4096];
    for (ssize_t got; (got = read(ends[0], chunk, sizeof chunk)) > 0;)
        arrived += (uint64_t)got;
    close(ends[0]);
    assert_int_equal(gotrace_encoder_error(e->encoder)->system_error, EAGAIN);
    assert_int_equal(gotrace_encoder_error(e->encoder)->offset, arrived);
    encoding_free(e);
}

static void the_walker_finds_wrong_framing(void **state)
{
    (void)state;
#define CASE(bytes, problem)                                                                                 \
    {                                                                                                        \
        bytes, sizeof(bytes) - 1, problem                                                                    \
    }
    static const struct {
        const char *bytes;
        size_t size;
        const char *problem;
    } cases[] = {
        CASE("go 1.22 trace\0\0\0\1\1\1\1\1\x0b\1", "runs past"),
        CASE("go 1.22 trace\0\0\0\1\1\1\1\3\x0b\1", "too large"),
        CASE("go 1.22 trace\0\0\0\1\1\1\1\0\x0b\1", "outside"),
        CASE("go 1.22 trace\0\0\0\1\1\1\1\3\4\x0b\1", "section"),
        CASE("go 1.22 trace\0\0\0\1\1\1\1\3\5\1\0", "section"),
        CASE("go 1.25 trace\0\0\0\1\1\1\1\2\x08\1", "section"),
        CASE("go 1.25 trace\0\0\0\x34", "outside"),
        CASE("go 1.21 trace\0\0\0\xc3\2\1\x80\1", "runs past"),
        CASE("go 1.21 trace", "no header"),
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct walk walk = walk_trace((const uint8_t *)cases[i].bytes, cases[i].size);
        assert_non_null(walk.problem);
        assert_contains(walk.problem, cases[i].problem);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_are_checked),
        cmocka_unit_test(all_outputs_get_the_same_bytes),
        cmocka_unit_test(a_flush_leaves_a_whole_trace),
        cmocka_unit_test(a_failed_write_is_sticky_until_a_reset),
        cmocka_unit_test(a_short_write_is_reported_with_its_offset),
        cmocka_unit_test(the_walker_finds_wrong_framing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
