/* Decoding, encoding and decoding again gives the same events; and any format takes them validly. */
#include "written.h"

#include <gotrace/encoder.h>

/* Emits what the input holds before any fault, but for every `gap`th record. Returns how many it took. */
static size_t encode(const uint8_t *data, size_t size, gotrace_encoder_options options, size_t gap,
                     struct written *trace)
{
    static char memory[256 << 10];
    gotrace_encoder *encoder;
    REQUIRE(gotrace_encoder_init(&encoder, memory, sizeof memory, &options) == GOTRACE_OK);
    gotrace_encoder_to_callback(encoder, written_append, trace);
    gotrace_decoder *decoder = start_decoding(0, data, size);
    size_t count = 0;
    for (gotrace_event event; gotrace_decoder_next(decoder, &event) == GOTRACE_OK; count++) {
        uint64_t offset = gotrace_encoder_offset(encoder);
        gotrace_status status = count % gap == gap - 1 ? GOTRACE_OK : gotrace_encoder_emit(encoder, &event);
        REQUIRE(status >= 0 || gotrace_encoder_offset(encoder) == offset);
        /* The decoder cannot know that a v1 String's id is taken. */
        bool is_repeated =
            status == GOTRACE_E_MISUSE && event.type == GOTRACE_EV_STRING && options.version < 22;
        if (options.flags && is_repeated)
            break;
        REQUIRE(status == GOTRACE_OK || is_repeated ||
                (!options.flags && (status == GOTRACE_LOSSY || status == GOTRACE_E_UNSUPPORTED)));
    }
    gotrace_status finished = gotrace_encoder_finish(encoder);
    REQUIRE(finished == GOTRACE_OK || options.flags);
    require_valid(*trace, finished);
    return count;
}

static void require_same(const gotrace_event *a, const gotrace_event *b)
{
    REQUIRE(a->schema == b->schema && a->type == b->type && !((a->flags ^ b->flags) & ~GOTRACE_PADDED));
    REQUIRE(a->ticks == b->ticks && a->thread == b->thread && a->proc == b->proc);
    for (size_t i = 0; i < a->schema->arg_count; i++)
        REQUIRE(a->args[i] == b->args[i] || a->schema->fields[i].field == GOTRACE_FIELD_SIZE);
    if (a->type != GOTRACE_EV_STACK)
        REQUIRE(a->data_size == b->data_size &&
                (!a->data_size || memcmp(a->data, b->data, a->data_size) == 0));
    size_t a_at = 0;
    size_t b_at = 0;
    for (gotrace_wire_frame x, y; gotrace_event_next_frame(a, &a_at, &x);)
        REQUIRE(gotrace_event_next_frame(b, &b_at, &y) && memcmp(&x, &y, sizeof x) == 0);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    gotrace_encoder_options options = {.size = sizeof options, .flags = GOTRACE_ENCODER_VERBATIM};
    unsigned version = 0;
    if (gotrace_decoder_version(start_decoding(0, data, size), &version) != GOTRACE_OK)
        return 0;
    options.version = version;
    struct written same = {0};
    size_t count = encode(data, size, options, SIZE_MAX, &same);
    gotrace_decoder *original = start_decoding(0, data, size);
    gotrace_decoder *again = start_decoding(1, same.data, same.size);
    gotrace_event a;
    gotrace_event b;
    for (size_t i = 0; i < count; i++) {
        REQUIRE(gotrace_decoder_next(original, &a) == GOTRACE_OK &&
                gotrace_decoder_next(again, &b) == GOTRACE_OK);
        require_same(&a, &b);
    }
    REQUIRE(gotrace_decoder_next(again, &b) != GOTRACE_OK);
    free(same.data);

    struct written other = {0};
    options =
        (gotrace_encoder_options){.size = sizeof options, .version = gotrace_format_at(size % 12)->version};
    encode(data, size, options, 2 + data[size - 1], &other);
    free(other.data);
    return 0;
}
