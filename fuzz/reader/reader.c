/* The reader, in every mode: its stream is in order and resolved, chunks give what the whole does, and a
 * trace that a stricter mode accepts reads the same in the others. */
#include "fuzz.h"

#include <gotrace/reader.h>
#include <gotrace/writer.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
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

static int append(void *context, const void *data, size_t size)
{
    return fwrite(data, 1, size, context) == size ? 0 : EIO;
}

/* A reader, and a writer of its events into memory. */
typedef struct {
    gotrace_reader *reader;
    gotrace_writer *writer;
    FILE *output;
    char *bytes;
    size_t size;
} copy;

static void begin_copy(copy *made, gotrace_mode mode, const uint8_t *data, size_t size, size_t first)
{
    made->reader = create(mode);
    gotrace_reader_from_memory(made->reader, data, size);
    REQUIRE((made->output = open_memstream(&made->bytes, &made->size)));
    REQUIRE(gotrace_writer_create(&made->writer, NULL) == GOTRACE_OK);
    gotrace_writer_to_callback(made->writer, append, made->output);
    REQUIRE(gotrace_writer_start_part(made->writer, first) == GOTRACE_OK);
}

/* Returns whether there were as many, and the writer took them. */
static bool copy_generations(const copy *from, size_t count)
{
    gotrace_event event;
    while (count > 0 && gotrace_reader_next(from->reader, &event) == GOTRACE_OK &&
           gotrace_writer_emit(from->writer, &event) == GOTRACE_OK)
        count -= event.type == GOTRACE_EV_END_OF_GENERATION;
    return count == 0;
}

/* Joins a part, if the library will. The reading must end as one does, and what was written must be valid. */
static void copy_apart(gotrace_mode mode, const uint8_t *data, size_t size, size_t first, const story *whole)
{
    copy before;
    copy after;
    gotrace_generation start;
    begin_copy(&before, mode, data, size, 0);
    begin_copy(&after, mode, data, size, first);
    if (copy_generations(&before, first) &&
        gotrace_reader_generation(before.reader, first, &start) == GOTRACE_OK &&
        gotrace_reader_start_part(after.reader, &start) == GOTRACE_OK && copy_generations(&after, 1) &&
        gotrace_reader_join(before.reader, after.reader)) {
        if (gotrace_writer_join(before.writer, after.writer)) {
            REQUIRE(fflush(after.output) == 0 && append(before.output, after.bytes, after.size) == 0);
            copy_generations(&after, SIZE_MAX);
            REQUIRE(gotrace_writer_error(after.writer)->status == GOTRACE_OK);
            REQUIRE(gotrace_writer_finish(after.writer) == GOTRACE_OK && fflush(before.output) == 0);
            REQUIRE(pulled(GOTRACE_MODE_STRICT, (const uint8_t *)before.bytes, before.size).status ==
                    GOTRACE_END);
        }
        story rest = {0};
        drain(after.reader, &rest);
        REQUIRE(rest.status == whole->status &&
                (rest.status != GOTRACE_END || gotrace_reader_time(after.reader) == whole->time));
    }
    copy *const both[] = {&before, &after};
    for (size_t i = 0; i < 2; i++) {
        gotrace_reader_destroy(both[i]->reader);
        gotrace_writer_destroy(both[i]->writer);
        REQUIRE(fclose(both[i]->output) == 0);
        free(both[i]->bytes);
    }
}

/* Passes some generations unseen, and seeks. */
static void seek_back(gotrace_mode mode, const uint8_t *data, size_t size, size_t first, const story *whole)
{
    gotrace_reader *reader = create(mode);
    gotrace_event event;
    gotrace_reader_from_memory(reader, data, size);
    gotrace_reader_want(reader, &(gotrace_type){GOTRACE_EV_END_OF_GENERATION}, 1);
    for (size_t i = 0; i < first; i++)
        gotrace_reader_next(reader, &event);
    story sought = {0};
    gotrace_reader_want(reader, NULL, 0);
    if (gotrace_reader_seek_time(reader, sought.time = whole->time - whole->time / 64 * first) == GOTRACE_OK)
        drain(reader, &sought);
    gotrace_reader_destroy(reader);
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
        (dice >> 40 & 3 ? copy_apart : seek_back)(mode, data, size, 1 + (size_t)(dice >> 20) % 3, &told);
    if (mode == GOTRACE_MODE_STRICT && told.status == GOTRACE_END) {
        story lenient = pulled(GOTRACE_MODE_LENIENT, data, size);
        REQUIRE(lenient.status == GOTRACE_END ? lenient.digest == told.digest
                                              : lenient.status == GOTRACE_E_TRUNCATED);
    }
    return 0;
}
