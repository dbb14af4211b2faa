/* The reader, in every mode: its stream is in order and resolved, chunks give what the whole does, and a
 * trace that a stricter mode accepts reads the same in the others. */
#include "fuzz.h"

#include <gotrace/reader.h>

#include <string.h>
#include <xxhash.h>

typedef struct {
    gotrace_status status;
    uint64_t digest;
    uint64_t time;
    unsigned version;
} story;

static gotrace_reader *create(gotrace_mode mode)
{
    gotrace_reader_options options = {.size = sizeof options, .mode = mode, .max_memory = 256 << 20};
    gotrace_reader *reader;
    REQUIRE(gotrace_reader_create(&reader, &options) == GOTRACE_OK);
    return reader;
}

static void mix(story *told, const void *data, size_t size)
{
    told->digest = XXH3_64bits_withSeed(data, size, told->digest);
}

/* The ends of each view are enough for the sanitizer, and keep long texts from costing time. */
static void mix_text(story *told, gotrace_text text)
{
    if (text.size)
        told->digest += text.size + (uint8_t)text.data[0] + (uint8_t)text.data[text.size - 1];
}

static void follow(story *told, const gotrace_event *event)
{
    const unsigned knows_all =
        GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD | GOTRACE_KNOWS_PROC | GOTRACE_KNOWS_GOROUTINE;
    REQUIRE((event->flags & knows_all) == knows_all);
    REQUIRE(event->time >= told->time && event->schema->type == event->type);
    told->time = event->time;
    const uint64_t facts[] = {event->type, event->time, event->thread, event->proc, event->goroutine};
    mix(told, facts, sizeof facts);
    mix(told, event->args, sizeof event->args);
    mix_text(told, (gotrace_text){(const char *)event->data, event->data_size});
    for (size_t slot = 0; event->resolved && slot < 2; slot++) {
        const gotrace_stack *stack = &event->resolved->stacks[slot];
        mix_text(told, event->resolved->texts[slot]);
        if (stack->count) {
            mix_text(told, stack->frames[0].function);
            mix_text(told, stack->frames[stack->count - 1].file);
        }
    }
}

static void drain(gotrace_reader *reader, story *told)
{
    gotrace_event events[50];
    size_t count;
    while ((told->status = gotrace_reader_read(reader, events, 50, &count)) == GOTRACE_OK)
        for (size_t i = 0; i < count; i++)
            follow(told, &events[i]);
}

static story pulled(gotrace_mode mode, const uint8_t *data, size_t size)
{
    story told = {0};
    gotrace_reader *reader = create(mode);
    gotrace_reader_from_memory(reader, data, size);
    drain(reader, &told);
    gotrace_reader_version(reader, &told.version);
    REQUIRE(told.status == GOTRACE_END || (told.status < 0 && *gotrace_reader_error(reader)->message));
    REQUIRE(gotrace_reader_delivered(reader) <= size && gotrace_reader_error(reader)->offset <= size);
    gotrace_reader_destroy(reader);
    return told;
}

static story fed(gotrace_mode mode, const uint8_t *data, size_t size, size_t chunk)
{
    story told = {.status = GOTRACE_NEED_INPUT};
    gotrace_reader *reader = create(mode);
    for (size_t done = 0; done < size && told.status == GOTRACE_NEED_INPUT; done += chunk) {
        REQUIRE(gotrace_reader_feed(reader, data + done, chunk < size - done ? chunk : size - done) ==
                GOTRACE_OK);
        drain(reader, &told);
    }
    gotrace_reader_finish(reader);
    drain(reader, &told);
    gotrace_reader_destroy(reader);
    return told;
}

typedef struct {
    const uint8_t *data;
    size_t size, position, chunk;
} file;

static int read_file(void *context, void *buffer, size_t capacity, size_t *size)
{
    file *from = context;
    *size = from->size - from->position < from->chunk ? from->size - from->position : from->chunk;
    *size = *size < capacity ? *size : capacity;
    memcpy(buffer, from->data + from->position, *size);
    from->position += *size;
    return 0;
}

static int seek_file(void *context, uint64_t offset)
{
    file *in = context;
    REQUIRE(offset <= in->size);
    in->position = (size_t)offset;
    return 0;
}

static story read_in_chunks(gotrace_mode mode, const uint8_t *data, size_t size, size_t chunk)
{
    story told = {0};
    file from = {data, size, 0, chunk};
    gotrace_reader *reader = create(mode);
    gotrace_reader_from_callback(reader, read_file, seek_file, &from);
    drain(reader, &told);
    gotrace_reader_destroy(reader);
    return told;
}

/* Joins a part, if the library will, and compares the end with that of one reading. Seeks anywhere, too. */
static void read_apart(gotrace_mode mode, const uint8_t *data, size_t size, size_t first, const story *whole)
{
    gotrace_reader *readers[] = {create(mode), create(mode)};
    gotrace_event event;
    for (size_t i = 0; i < 2; i++) {
        gotrace_reader_from_memory(readers[i], data, size);
        gotrace_reader_want(readers[i], &(gotrace_type){GOTRACE_EV_END_OF_GENERATION}, 1);
    }
    for (size_t i = 0; i < first; i++)
        gotrace_reader_next(readers[0], &event);
    if (gotrace_reader_start_part(readers[1], first) == GOTRACE_OK) {
        gotrace_reader_next(readers[1], &event);
        gotrace_reader *reader = readers[gotrace_reader_join(readers[0], readers[1])];
        story rest = {0};
        drain(reader, &rest);
        REQUIRE(rest.status == whole->status &&
                (rest.status != GOTRACE_END || gotrace_reader_time(reader) == whole->time));
    }
    story sought = {0};
    gotrace_reader_want(readers[0], NULL, 0);
    if (gotrace_reader_seek_time(readers[0], sought.time = whole->time - whole->time / 64 * first) ==
        GOTRACE_OK)
        drain(readers[0], &sought);
    gotrace_reader_destroy(readers[0]);
    gotrace_reader_destroy(readers[1]);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    uint64_t dice = XXH3_64bits(data, size);
    gotrace_mode mode = (gotrace_mode)(dice % 3);
    story told = pulled(mode, data, size);
    if (told.version) {
        story again =
            (told.version >= 22 ? fed : read_in_chunks)(mode, data, size, 1 + (size_t)(dice >> 8) % 300);
        REQUIRE(again.status == told.status && again.digest == told.digest);
    }
    if (told.version >= 22)
        read_apart(mode, data, size, 1 + (size_t)(dice >> 20) % 3, &told);
    if (mode == GOTRACE_MODE_STRICT && told.status == GOTRACE_END) {
        story lenient = pulled(GOTRACE_MODE_LENIENT, data, size);
        REQUIRE(lenient.status == GOTRACE_END ? lenient.digest == told.digest
                                              : lenient.status == GOTRACE_E_TRUNCATED);
    }
    return 0;
}
