/* A Go release that adds arguments takes new rows, and no other change. release.sed makes up one. */
#include "support/support.h"

#include <gotrace/gotrace.h>

enum { ROOM = 1 << 20, DEPTH = 300 };

/* What the GoBlock events of a trace add up to. */
struct blocks {
    uint64_t count, depths, frames, reason_bytes;
};

static int append(void *context, const void *data, size_t size)
{
    struct bytes *bytes = context;
    assert_true(bytes->size + size <= ROOM);
    memcpy(bytes->data + bytes->size, data, size);
    bytes->size += size;
    return 0;
}

static void add_block(struct blocks *blocks, const gotrace_event *event)
{
    uint64_t depth = 0;
    gotrace_stack stack = {0};
    gotrace_text reason = {0};
    assert_true(gotrace_event_number(event, GOTRACE_FIELD_BYTES, &depth));
    assert_true(gotrace_event_stack(event, GOTRACE_FIELD_STACK, &stack));
    assert_true(gotrace_event_text(event, GOTRACE_FIELD_REASON, &reason));
    *blocks = (struct blocks){blocks->count + 1, blocks->depths + depth, blocks->frames + stack.count,
                              blocks->reason_bytes + reason.size};
}

/* Reads `*trace`, and replaces it by one of `version`, in which each GoBlock was given a DEPTH. */
static struct blocks rewrite(struct bytes *trace, unsigned version, bool *warns)
{
    struct bytes written = {malloc(ROOM), 0};
    struct blocks blocks = {0};
    gotrace_reader *reader;
    gotrace_writer *writer;
    gotrace_reader_options strict = {.size = sizeof strict, .mode = GOTRACE_MODE_STRICT};
    gotrace_writer_options options = {.size = sizeof options, .version = version};
    assert_int_equal(gotrace_reader_create(&reader, &strict), GOTRACE_OK);
    assert_int_equal(gotrace_writer_create(&writer, &options), GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace->data, trace->size);
    gotrace_writer_to_callback(writer, append, &written);
    gotrace_event event;
    gotrace_status status;
    while ((status = gotrace_reader_next(reader, &event)) == GOTRACE_OK) {
        if (event.type == GOTRACE_EV_GO_BLOCK) {
            add_block(&blocks, &event);
            event.args[2] = DEPTH;
        }
        assert_int_equal(gotrace_writer_emit(writer, &event), GOTRACE_OK);
    }
    assert_int_equal(status, GOTRACE_END);
    assert_int_equal(gotrace_writer_finish(writer), GOTRACE_OK);
    const gotrace_warning *warning = gotrace_writer_warning(writer, 0);
    *warns = warning && strstr(warning->message, "fewer arguments");
    gotrace_writer_destroy(writer);
    gotrace_reader_destroy(reader);
    free(trace->data);
    *trace = written;
    return blocks;
}

static void old_traces_gain_the_argument_and_lose_it_again(void **state)
{
    (void)state;
    const char *const names[] = {"go1.21/tour.trace", "go1.26/tour.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct bytes trace = load_testdata(names[i]);
        bool warns;
        struct blocks old = rewrite(&trace, 99, &warns);
        assert_true(old.count > 100 && old.frames > old.count && old.depths == 0 && !warns);
        assert_memory_equal(trace.data, "go 1.99 trace", 13);

        struct blocks new = rewrite(&trace, 26, &warns);
        assert_true(new.depths == DEPTH *old.count &&warns);
        new.depths = 0;
        assert_memory_equal(&new, &old, sizeof old);

        struct blocks old_again = rewrite(&trace, 99, &warns);
        assert_memory_equal(&old_again, &old, sizeof old);
        free(trace.data);
    }
}

/* Decodes a real trace of format 1.26, and encodes each record in `version`. */
static struct bytes reencode(struct bytes trace, unsigned version, size_t *blocks)
{
    struct bytes written = {malloc(ROOM), 0};
    gotrace_encoder_options options = {.size = sizeof options, .version = version};
    void *memory[] = {malloc(gotrace_decoder_size(NULL)), malloc(gotrace_encoder_size(&options))};
    gotrace_decoder *decoder;
    gotrace_encoder *encoder;
    assert_int_equal(gotrace_decoder_init(&decoder, memory[0], gotrace_decoder_size(NULL), NULL), GOTRACE_OK);
    assert_int_equal(gotrace_encoder_init(&encoder, memory[1], gotrace_encoder_size(&options), &options),
                     GOTRACE_OK);
    gotrace_decoder_from_memory(decoder, trace.data, trace.size);
    gotrace_encoder_to_callback(encoder, append, &written);
    gotrace_event event;
    for (*blocks = 0; gotrace_decoder_next(decoder, &event) == GOTRACE_OK;
         *blocks += event.type == GOTRACE_EV_GO_BLOCK)
        assert_int_equal(gotrace_encoder_emit(encoder, &event), GOTRACE_OK);
    assert_int_equal(gotrace_decoder_error(decoder)->status, GOTRACE_OK);
    assert_int_equal(gotrace_encoder_finish(encoder), GOTRACE_OK);
    free(memory[0]);
    free(memory[1]);
    return written;
}

static void records_keep_the_layout_of_their_format(void **state)
{
    (void)state;
    struct bytes trace = load_testdata("go1.26/tour.trace");
    size_t blocks;
    struct bytes same = reencode(trace, 26, &blocks);
    assert_int_equal(same.size, trace.size);
    assert_memory_equal(same.data, trace.data, trace.size);
    struct bytes upgraded = reencode(trace, 99, &blocks);
    bool warns;
    assert_int_equal(rewrite(&upgraded, 99, &warns).count, blocks);
    free(upgraded.data);
    free(same.data);
    free(trace.data);
}

static void generated_traces_are_valid_in_both(void **state)
{
    (void)state;
    uint64_t blocks[2] = {0, 0};
    for (unsigned seed = 0; seed < 10; seed++) {
        struct bytes trace = {malloc(ROOM), 0};
        gotrace_generate_options options = {.size = sizeof options, .version = seed % 2 ? 26 : 99};
        bool warns;
        assert_int_equal(gotrace_generate(seed, &options, append, &trace), GOTRACE_OK);
        blocks[seed % 2] += rewrite(&trace, 99, &warns).count;
        free(trace.data);
    }
    assert_true(blocks[0] > 0 && blocks[1] > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(old_traces_gain_the_argument_and_lose_it_again),
        cmocka_unit_test(records_keep_the_layout_of_their_format),
        cmocka_unit_test(generated_traces_are_valid_in_both),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
