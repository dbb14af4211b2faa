#include "codec.h"

#include <stdio.h>

int append_bytes(void *bytes, const void *data, size_t size)
{
    struct bytes *self = bytes;
    uint8_t *grown = realloc(self->data, self->size + size + 1);
    assert_non_null(grown);
    memcpy(grown + self->size, data, size);
    *self = (struct bytes){grown, self->size + size};
    grown[self->size] = 0;
    return 0;
}

struct encoding *encoding_start(unsigned version, uint32_t flags)
{
    gotrace_encoder_options options = {.size = sizeof options, .version = version, .flags = flags};
    size_t size = gotrace_encoder_size(&options);
    struct encoding *encoding = calloc(1, sizeof *encoding);
    assert_non_null(encoding);
    encoding->version = version;
    encoding->memory = malloc(size + 1);
    assert_non_null(encoding->memory);
    char *misaligned = (char *)memset(encoding->memory, 0xa5, size + 1) + 1;
    assert_int_equal(gotrace_encoder_init(&encoding->encoder, misaligned, size, &options), GOTRACE_OK);
    gotrace_encoder_to_callback(encoding->encoder, append_bytes, &encoding->bytes);
    return encoding;
}

void encoding_free(struct encoding *encoding)
{
    free(encoding->bytes.data);
    free(encoding->memory);
    free(encoding);
}

struct bytes encoding_finish(struct encoding *encoding)
{
    assert_int_equal(gotrace_encoder_finish(encoding->encoder), GOTRACE_OK);
    struct bytes trace = encoding->bytes;
    assert_int_equal(gotrace_encoder_offset(encoding->encoder), trace.size);
    encoding->bytes.data = NULL;
    encoding_free(encoding);

    struct walk walk = walk_trace(trace.data, trace.size);
    if (walk.problem)
        fail_msg("at byte %zu, %s", walk.offset, walk.problem);
    struct records records = decode_all(trace);
    assert_int_equal(records.count, walk.records);
    free(records.items);
    return trace;
}

gotrace_status emit_built(struct encoding *encoding, gotrace_status built)
{
    if (built != GOTRACE_OK)
        fail_msg("%s", encoding->builder.message);
    return gotrace_encoder_emit(encoding->encoder, &encoding->builder.event);
}

struct records decode_all(struct bytes trace)
{
    gotrace_decoder *decoder;
    size_t size = gotrace_decoder_size(NULL);
    void *memory = malloc(size);
    assert_int_equal(gotrace_decoder_init(&decoder, memory, size, NULL), GOTRACE_OK);
    gotrace_decoder_from_memory(decoder, trace.data, trace.size);
    struct records records = {0};
    size_t capacity = 0;
    for (gotrace_event event; gotrace_decoder_next(decoder, &event) == GOTRACE_OK; records.count++) {
        if (records.count == capacity) {
            capacity = 2 * capacity + 16;
            records.items = realloc(records.items, capacity * sizeof event);
            assert_non_null(records.items);
        }
        records.items[records.count] = event;
        assert_true(event.data_size == 0 ||
                    (event.data > trace.data && event.data < trace.data + trace.size));
    }
    if (gotrace_decoder_error(decoder)->status != GOTRACE_OK)
        fail_msg("%s", gotrace_decoder_error(decoder)->message);
    assert_int_equal(gotrace_decoder_version(decoder, &records.version), GOTRACE_OK);
    assert_non_null(records.items);
    free(memory);
    return records;
}

uint64_t number_of(const gotrace_event *event, gotrace_field field)
{
    uint64_t value = 0;
    assert_true(gotrace_event_number(event, field, &value));
    return value;
}

void assert_names(struct records records, const char *names)
{
    char found[1024] = "";
    size_t length = 0;
    for (size_t i = 0; i < records.count && length < sizeof found; i++)
        length += (size_t)snprintf(found + length, sizeof found - length, "%s%s", i ? " " : "",
                                   records.items[i].schema->wire_name);
    assert_string_equal(found, names);
}

uint64_t random_boundary(struct random *random)
{
    uint64_t width = random_below(random, 11);
    if (random_below(random, 3) == 0)
        return random_next(random) >> random_below(random, 64);
    return (width < 10 ? UINT64_C(1) << 7 * width : 0) - random_below(random, 2);
}

static void random_frames(struct random *random, const gotrace_format *format, gotrace_builder *builder)
{
    gotrace_wire_frame frames[1000];
    size_t most = format->family == 1 ? 1000 : 128;
    size_t count = random_below(random, 8) ? (size_t)random_below(random, 6) : most;
    for (size_t i = 0; i < count; i++) {
        frames[i].pc = random_boundary(random);
        frames[i].function_id = random_boundary(random);
        frames[i].file_id = random_boundary(random);
        frames[i].line = random_boundary(random);
    }
    assert_int_equal(GOTRACE_BUILD(builder, format->version, GOTRACE_EV_STACK, GOTRACE_FRAMES(frames, count)),
                     GOTRACE_OK);
}

void random_record(struct random *random, const gotrace_format *format, uint64_t serial,
                   gotrace_builder *builder)
{
    static const uint32_t text_sizes[] = {0, 1, 5, 127, 128, 1024};
    const gotrace_schema *schema = NULL;
    while (!schema)
        schema = gotrace_format_schema_at(format, (size_t)random_below(random, 64));
    gotrace_event *event = &builder->event;
    *event = (gotrace_event){.schema = schema, .type = schema->type};
    if (schema->type == GOTRACE_EV_STACK)
        random_frames(random, format, builder);
    for (size_t i = 0; i < schema->field_count; i++) {
        const gotrace_schema_field *field = &schema->fields[i];
        if (field->storage == GOTRACE_STORAGE_INLINE_TEXT) {
            event->data = builder->frame_bytes;
            event->data_size = text_sizes[random_below(random, COUNT_OF(text_sizes))];
            for (size_t j = 0; j <= event->data_size; j++)
                builder->frame_bytes[j] = (uint8_t)random_next(random);
        } else if (i < schema->arg_count && field->field != GOTRACE_FIELD_FRAMES) {
            event->args[i] = random_boundary(random);
            if (field->field == GOTRACE_FIELD_MODE)
                event->args[i] %= 2;
            /* Go's wire reader takes the experiment for a varint, which it is below 128. */
            if (field->field == GOTRACE_FIELD_EXPERIMENT)
                event->args[i] %= 128;
        }
    }
    if (schema->type == GOTRACE_EV_STRING && format->family == 1) {
        event->args[0] = event->args[0] << 20 | (serial + 1);
        event->data_size += event->data_size == 0;
    }
}
