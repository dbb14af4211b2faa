/* A program written against release 1.0.0, which calls every function. Each struct that it gives the library
 * ends at an unreadable page. What it expects of testdata/ is what Go's own readers find there. */
#include "support/support.h"

#include <gotrace/gotrace.h>

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#define ZEROED(type) ((type *)(void *)guard_copy(NULL, sizeof(type)).data)
#define GUARDED(type, ...) ((type *)(void *)guard_copy(&(type){__VA_ARGS__}, sizeof(type)).data)
#define OPTIONS(type, ...) GUARDED(type, .size = sizeof(type), __VA_ARGS__)
#define assert_ok(call) assert_int_equal(call, GOTRACE_OK)

#define REQUESTS_V1 "planted/mutex-refreshCache-1.21.trace"
#define REQUESTS_V2 "planted/mutex-refreshCache-1.26.trace"
enum { REQUESTS = 40, RECORDS_V2 = 429, HEADER_SIZE = 16 };

static void assert_text(gotrace_text text, const char *wanted)
{
    assert_int_equal(text.size, strlen(wanted));
    assert_memory_equal(text.data, wanted, text.size);
}

static uint64_t number_of(const gotrace_event *event, gotrace_field field)
{
    uint64_t value = 0;
    assert_true(gotrace_event_number(event, field, &value));
    return value;
}

static gotrace_text text_of(const gotrace_event *event, gotrace_field field)
{
    gotrace_text *text = ZEROED(gotrace_text);
    assert_true(gotrace_event_text(event, field, text));
    return *text;
}

/* Sources, sinks and memory. */

struct buffer {
    uint8_t data[1 << 18];
    size_t size, position;
};

static int append(void *context, const void *data, size_t size)
{
    struct buffer *buffer = context;
    if (size > sizeof buffer->data - buffer->size)
        return ENOSPC;
    memcpy(buffer->data + buffer->size, data, size);
    buffer->size += size;
    return 0;
}

static int take(void *context, void *data, size_t capacity, size_t *size)
{
    struct buffer *buffer = context;
    size_t left = buffer->size - buffer->position;
    *size = left < capacity ? left : capacity;
    memcpy(data, buffer->data + buffer->position, *size);
    buffer->position += *size;
    return 0;
}

static int seek(void *context, uint64_t offset)
{
    struct buffer *buffer = context;
    buffer->position = offset < buffer->size ? (size_t)offset : buffer->size;
    return 0;
}

static struct buffer *load(const char *name)
{
    struct buffer *buffer = ZEROED(struct buffer);
    struct bytes bytes = load_testdata(name);
    assert_int_equal(append(buffer, bytes.data, bytes.size), 0);
    free(bytes.data);
    return buffer;
}

/* A file descriptor at the start of these bytes. */
static int temporary_file(const void *data, size_t size)
{
    FILE *file = tmpfile();
    assert_non_null(file);
    int fd = dup(fileno(file));
    fclose(file);
    assert_int_equal(pwrite(fd, data, size, 0), size);
    return fd;
}

static void assert_file_holds(int fd, const struct buffer *wanted)
{
    struct buffer *got = ZEROED(struct buffer);
    assert_int_equal(pread(fd, got->data, sizeof got->data, 0), wanted->size);
    assert_memory_equal(got->data, wanted->data, wanted->size);
    close(fd);
}

static size_t allocations, bytes_held;

static void *allocate(void *context, size_t size)
{
    allocations++;
    *(size_t *)context += size;
    return malloc(size);
}

static void release(void *context, void *memory, size_t size)
{
    *(size_t *)context -= size;
    free(memory);
}

static const gotrace_allocator *counting_allocator(void)
{
    allocations = bytes_held = 0;
    return GUARDED(gotrace_allocator, allocate, release, &bytes_held);
}

static void assert_all_released(void)
{
    assert_true(allocations > 0);
    assert_int_equal(bytes_held, 0);
}

/* The tests. */

static void names_and_formats(void **state)
{
    (void)state;
    assert_string_equal(gotrace_status_name(GOTRACE_E_TRUNCATED), "truncated");
    assert_true(strtol(gotrace_library_version(), NULL, 10) >= 1);
    assert_string_equal(gotrace_type_name(GOTRACE_EV_GO_BLOCK), "GoBlock");
    assert_string_equal(gotrace_field_name(GOTRACE_FIELD_TARGET_STACK), "target_stack");
    assert_int_equal(gotrace_type_first_format(GOTRACE_EV_GO_SWITCH)->version, 23);

    static const unsigned versions[] = {5, 7, 8, 9, 10, 11, 19, 21, 22, 23, 25, 26};
    for (size_t i = 0; i < COUNT_OF(versions); i++)
        assert_int_equal(gotrace_format_at(i)->version, versions[i]);
    assert_null(gotrace_format_at(1000));

    const gotrace_format *format = gotrace_format_find(24);
    assert_true(format->version == 23 && format->family == 2);
    assert_true(format->first_release == 23 && format->last_release == 24);
    const gotrace_schema *schema = gotrace_format_schema(format, GOTRACE_EV_GO_BLOCK);
    assert_string_equal(schema->wire_name, "GoBlock");
    assert_true(schema->type == GOTRACE_EV_GO_BLOCK && schema->wire_type == 20 &&
                schema->first_version == 22);
    assert_true(schema->arg_count == 3 && schema->field_count == 3);
    const gotrace_schema_field *reason = &schema->fields[1];
    assert_string_equal(reason->wire_name, "reason_string");
    assert_true(reason->field == GOTRACE_FIELD_REASON && reason->storage == GOTRACE_STORAGE_STRING_ID);
    size_t listed = 0;
    for (size_t i = 0; gotrace_format_schema_at(format, i); i++)
        listed += gotrace_format_schema_at(format, i) == schema;
    assert_int_equal(listed, 1);
}

static gotrace_decoder *make_decoder(void)
{
    const gotrace_decoder_options *options =
        OPTIONS(gotrace_decoder_options, .path = GOTRACE_PATH_PORTABLE, .max_record_size = 128);
    size_t size = gotrace_decoder_size(options);
    gotrace_decoder *decoder;
    assert_true(size < gotrace_decoder_size(NULL));
    assert_ok(gotrace_decoder_init(&decoder, guard_copy(NULL, size).data, size, options));
    return decoder;
}

static size_t count_records(gotrace_decoder *decoder, gotrace_status end)
{
    struct run {
        gotrace_event events[7];
    } *run = ZEROED(struct run);
    size_t total = 0, count;
    gotrace_status status;
    while ((status = gotrace_decoder_read(decoder, run->events, COUNT_OF(run->events), &count)) == GOTRACE_OK)
        total += count;
    assert_int_equal(status, end);
    return total;
}

static void decoding(void **state)
{
    (void)state;
    struct buffer *trace = load(REQUESTS_V2);
    gotrace_decoder *decoder = make_decoder();
    gotrace_event *event = ZEROED(gotrace_event);
    unsigned version;

    gotrace_decoder_from_memory(decoder, trace->data, trace->size);
    assert_ok(gotrace_decoder_version(decoder, &version));
    assert_int_equal(version, 26);
    assert_ok(gotrace_decoder_next(decoder, event));
    assert_true(event->type == GOTRACE_EV_EVENT_BATCH && event->offset == HEADER_SIZE);
    assert_true(event->flags & GOTRACE_KNOWS_TICKS && event->ticks == 15086917792);
    assert_true(event->args[0] == 1 && event->args[1] == GOTRACE_NONE);
    assert_int_equal(number_of(event, GOTRACE_FIELD_SIZE), 24);
    assert_int_equal(count_records(decoder, GOTRACE_END), RECORDS_V2 - 1);
    assert_int_equal(gotrace_decoder_offset(decoder), trace->size);

    int fd = temporary_file(trace->data, trace->size);
    gotrace_decoder_from_fd(decoder, fd);
    assert_int_equal(count_records(decoder, GOTRACE_END), RECORDS_V2);
    close(fd);
    gotrace_decoder_from_callback(decoder, take, trace);
    assert_int_equal(count_records(decoder, GOTRACE_END), RECORDS_V2);

    gotrace_decoder_reset(decoder);
    assert_ok(gotrace_decoder_feed(decoder, trace->data, trace->size));
    size_t early = count_records(decoder, GOTRACE_NEED_INPUT);
    gotrace_decoder_finish(decoder);
    assert_int_equal(early + count_records(decoder, GOTRACE_END), RECORDS_V2);

    /* No record has this type. The first batch, which is lost with it, has four. */
    trace->data[HEADER_SIZE] = 0x7f;
    gotrace_decoder_from_memory(decoder, trace->data, trace->size);
    assert_int_equal(count_records(decoder, GOTRACE_E_CORRUPT), 0);
    const gotrace_error *error = gotrace_decoder_error(decoder);
    assert_true(error->status == GOTRACE_E_CORRUPT && error->offset == HEADER_SIZE && error->message[0]);
    assert_ok(gotrace_decoder_resync(decoder));
    assert_int_equal(count_records(decoder, GOTRACE_END), RECORDS_V2 - 4);
}

static void encode_three_records(gotrace_encoder *encoder)
{
    gotrace_builder *b = ZEROED(gotrace_builder);
    assert_ok(GOTRACE_BUILD(b, 26, GOTRACE_EV_GO_SWITCH));
    assert_int_equal(gotrace_encoder_emit(encoder, &b->event), GOTRACE_E_UNSUPPORTED);
    assert_int_equal(gotrace_encoder_error(encoder)->status, GOTRACE_E_UNSUPPORTED);
    assert_ok(
        GOTRACE_BUILD(b, 21, GOTRACE_EV_EVENT_BATCH, GOTRACE_NUMBER(PROC, 1), GOTRACE_NUMBER(TICKS, 100)));
    assert_ok(gotrace_encoder_emit(encoder, &b->event));
    /* Only a verbatim encoder starts no batch for another proc. */
    assert_ok(GOTRACE_BUILD(b, 21, GOTRACE_EV_HEAP_ALLOC, GOTRACE_NUMBER(DT, 5), GOTRACE_NUMBER(BYTES, 300),
                            GOTRACE_CONTEXT(PROC, 2)));
    assert_ok(gotrace_encoder_emit(encoder, &b->event));
    assert_ok(gotrace_encoder_flush(encoder));
    assert_ok(GOTRACE_BUILD(b, 21, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, 1), GOTRACE_BYTES(DATA, "a\0b", 3)));
    assert_ok(gotrace_encoder_emit(encoder, &b->event));
    assert_ok(gotrace_encoder_finish(encoder));
}

static void encoding(void **state)
{
    (void)state;
    /* A v1 record starts with its type, and in the top two bits its number of arguments less one. */
    static const char wanted[] = "go 1.21 trace\0\0\0\x41\x01\x64\x61\x05\xac\x02\x25\x01\x03"
                                 "a\0b";
    const gotrace_encoder_options *options =
        OPTIONS(gotrace_encoder_options, .version = 21, .flags = GOTRACE_ENCODER_VERBATIM);
    size_t size = gotrace_encoder_size(options);
    gotrace_encoder *encoder;
    assert_ok(gotrace_encoder_init(&encoder, guard_copy(NULL, size).data, size, options));

    struct buffer *out = ZEROED(struct buffer);
    gotrace_encoder_to_callback(encoder, append, out);
    encode_three_records(encoder);
    assert_int_equal(out->size, sizeof wanted - 1);
    assert_memory_equal(out->data, wanted, out->size);

    uint8_t *memory = guard_copy(NULL, out->size).data;
    gotrace_encoder_to_memory(encoder, memory, out->size);
    encode_three_records(encoder);
    assert_int_equal(gotrace_encoder_offset(encoder), out->size);
    assert_memory_equal(memory, wanted, out->size);

    int fd = temporary_file("", 0);
    gotrace_encoder_to_fd(encoder, fd);
    encode_three_records(encoder);
    assert_file_holds(fd, out);
    gotrace_encoder_reset(encoder);
    assert_ok(gotrace_encoder_error(encoder)->status);
}

static void building_a_stack_record(void **state)
{
    (void)state;
    gotrace_builder *b = ZEROED(gotrace_builder);
    const gotrace_wire_frame *given = GUARDED(gotrace_wire_frame, 77, 1, 2, 12);
    const gotrace_value values[] = {
        GOTRACE_NUMBER(ID, 9), GOTRACE_FRAMES(given, 1), {GOTRACE_VALUE_END, 0, 0, NULL}};
    assert_ok(gotrace_event_build(b, 26, GOTRACE_EV_STACK, values));
    gotrace_wire_frame *frame = ZEROED(gotrace_wire_frame);
    size_t position = 0;
    assert_true(gotrace_event_next_frame(&b->event, &position, frame));
    assert_memory_equal(frame, given, sizeof *frame);
    assert_false(gotrace_event_next_frame(&b->event, &position, frame));
}

static gotrace_reader *make_reader(const gotrace_reader_options *options)
{
    gotrace_reader *reader;
    assert_ok(gotrace_reader_create(&reader, options));
    return reader;
}

static size_t count_events(gotrace_reader *reader, gotrace_type type, gotrace_status end)
{
    struct run {
        gotrace_event events[7];
    } *run = ZEROED(struct run);
    size_t total = 0, count;
    gotrace_status status;
    while ((status = gotrace_reader_read(reader, run->events, COUNT_OF(run->events), &count)) == GOTRACE_OK)
        for (size_t i = 0; i < count; i++)
            total += run->events[i].type == type;
    assert_int_equal(status, end);
    return total;
}

static const gotrace_event *next_of_type(gotrace_reader *reader, gotrace_type type)
{
    gotrace_event *event = ZEROED(gotrace_event);
    while (event->type != type)
        assert_ok(gotrace_reader_next(reader, event));
    return event;
}

static void reading(void **state)
{
    (void)state;
    struct buffer *v1 = load(REQUESTS_V1), *v2 = load(REQUESTS_V2);
    gotrace_reader *reader = make_reader(
        OPTIONS(gotrace_reader_options, .mode = GOTRACE_MODE_STRICT, .allocator = counting_allocator()));
    unsigned version;

    gotrace_reader_from_memory(reader, v2->data, v2->size);
    assert_ok(gotrace_reader_version(reader, &version));
    assert_int_equal(version, 26);
    const gotrace_event *lent = next_of_type(reader, GOTRACE_EV_USER_TASK_BEGIN);
    gotrace_event *task = ZEROED(gotrace_event);
    size_t size = gotrace_event_copy(task, lent, NULL, 0);
    assert_int_equal(gotrace_event_copy(task, lent, guard_copy(NULL, size).data, size), size);
    assert_int_equal(count_events(reader, GOTRACE_EV_USER_TASK_BEGIN, GOTRACE_END), REQUESTS - 1);
    assert_int_equal(gotrace_reader_delivered(reader), v2->size);
    assert_null(gotrace_reader_warning(reader, 0));

    int fd = temporary_file(v1->data, v1->size);
    gotrace_reader_from_fd(reader, fd);
    assert_int_equal(count_events(reader, GOTRACE_EV_USER_TASK_BEGIN, GOTRACE_END), REQUESTS);
    close(fd);
    gotrace_reader_from_callback(reader, take, seek, v1);
    assert_int_equal(count_events(reader, GOTRACE_EV_USER_TASK_BEGIN, GOTRACE_END), REQUESTS);

    gotrace_reader_reset(reader);
    assert_ok(gotrace_reader_feed(reader, v2->data, v2->size));
    size_t early = count_events(reader, GOTRACE_EV_USER_TASK_BEGIN, GOTRACE_NEED_INPUT);
    gotrace_reader_finish(reader);
    assert_int_equal(early + count_events(reader, GOTRACE_EV_USER_TASK_BEGIN, GOTRACE_END), REQUESTS);
    gotrace_reader_destroy(reader);
    assert_all_released();

    assert_true(task->time == 965562810048 && task->thread == 2715 && task->proc == 0 &&
                task->goroutine == 1);
    assert_int_equal(number_of(task, GOTRACE_FIELD_TASK), 1);
    assert_text(text_of(task, GOTRACE_FIELD_NAME), "request");
    assert_text(task->resolved->texts[0], "request");
    gotrace_stack *stack = ZEROED(gotrace_stack);
    assert_true(gotrace_event_stack(task, GOTRACE_FIELD_STACK, stack));
    assert_true(stack->count == 1 && stack->frames[0].pc == 4945774 && stack->frames[0].line == 182);
    assert_text(stack->frames[0].function, "main.main");
    assert_text(stack->frames[0].file, "planted/main.go");
    char line[500];
    size = gotrace_event_describe(task, line, sizeof line);
    assert_int_equal(size, strlen(line));
    assert_contains(line, "UserTaskBegin");
}

/* Gives the kind of the first warning, or 0. */
static int read_with(const gotrace_reader_options *options, const char *name, gotrace_status end)
{
    struct buffer *trace = load(name);
    gotrace_reader *reader = make_reader(options);
    gotrace_reader_from_memory(reader, trace->data, trace->size);
    count_events(reader, GOTRACE_EV_GO_START, end);
    assert_int_equal(gotrace_reader_error(reader)->status, end == GOTRACE_END ? GOTRACE_OK : end);
    const gotrace_warning *warning = gotrace_reader_warning(reader, 0);
    assert_true(!warning || (warning->count > 0 && warning->offset <= trace->size && warning->message[0]));
    int kind = warning ? (int)warning->kind : 0;
    gotrace_reader_destroy(reader);
    return kind;
}

#define READING(...) OPTIONS(gotrace_reader_options, __VA_ARGS__)

static void each_option_of_the_reader_counts(void **state)
{
    (void)state;
    const char *crossed = "damaged/regions-crossed-1.26.trace",
               *no_clock = "damaged/negative-frequency-1.11.trace";
    assert_int_equal(read_with(NULL, crossed, GOTRACE_END), GOTRACE_WARNING_REGION);
    read_with(READING(.mode = GOTRACE_MODE_STRICT), crossed, GOTRACE_E_CORRUPT);
    read_with(NULL, "damaged/cut-1.23.trace", GOTRACE_E_TRUNCATED);
    assert_true(read_with(READING(.mode = GOTRACE_MODE_SALVAGE), "damaged/cut-1.23.trace", GOTRACE_END));
    read_with(NULL, no_clock, GOTRACE_E_CORRUPT);
    assert_int_equal(read_with(READING(.frequency = 40625000), no_clock, GOTRACE_END),
                     GOTRACE_WARNING_FREQUENCY);
    read_with(READING(.max_record_size = 128), "go1.21/long-region.trace", GOTRACE_E_LIMIT);
    read_with(READING(.max_threads = 1), "go1.26/tour.trace", GOTRACE_E_LIMIT);
    read_with(READING(.max_procs = 1), "go1.26/tour.trace", GOTRACE_E_LIMIT);
    gotrace_reader *reader;
    assert_int_equal(gotrace_reader_create(&reader, READING(.max_memory = 1)), GOTRACE_E_LIMIT);
}

#define ON_THREAD_3(time) GOTRACE_CONTEXT(TIME, time), GOTRACE_CONTEXT(THREAD, 3)

/* Goroutine 7 spends 6000 ns in the region "work", and logs a text that is too long for the format. */
static void write_scene(gotrace_writer *writer)
{
    static const char value[2000] = "";
    gotrace_builder *b = ZEROED(gotrace_builder);
    const gotrace_frame *frame = GUARDED(gotrace_frame, 77, 12, {"main.f", 6}, {"f.go", 4});
    assert_ok(GOTRACE_BUILD(b, 0, GOTRACE_EV_PROC_STATUS, ON_THREAD_3(1000), GOTRACE_NUMBER(PROC, 0),
                            GOTRACE_NUMBER(STATUS, GOTRACE_PROC_RUNNING)));
    assert_ok(gotrace_writer_skip(writer, &b->event));
    assert_ok(GOTRACE_BUILD(b, 0, GOTRACE_EV_GO_STATUS, ON_THREAD_3(2000), GOTRACE_NUMBER(TARGET, 7),
                            GOTRACE_NUMBER(THREAD, 3), GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_RUNNING)));
    assert_ok(gotrace_writer_skip(writer, &b->event));
    assert_ok(GOTRACE_BUILD(b, 0, GOTRACE_EV_USER_REGION_BEGIN, ON_THREAD_3(3000), GOTRACE_TEXT(NAME, "work"),
                            GOTRACE_STACK(STACK, frame, 1)));
    assert_ok(gotrace_writer_emit(writer, &b->event));
    assert_ok(GOTRACE_BUILD(b, 0, GOTRACE_EV_GO_SYSCALL_END, ON_THREAD_3(4000))); /* None has begun. */
    assert_int_equal(gotrace_writer_emit(writer, &b->event), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_writer_error(writer)->status, GOTRACE_E_MISUSE);
    assert_ok(GOTRACE_BUILD(b, 0, GOTRACE_EV_USER_LOG, ON_THREAD_3(5000), GOTRACE_TEXT(KEY, "note"),
                            GOTRACE_BYTES(VALUE, value, sizeof value)));
    assert_ok(gotrace_writer_emit(writer, &b->event));
    assert_ok(GOTRACE_BUILD(b, 0, GOTRACE_EV_USER_REGION_END, ON_THREAD_3(9000), GOTRACE_TEXT(NAME, "work")));
    assert_ok(gotrace_writer_emit(writer, &b->event));
    assert_ok(gotrace_writer_finish(writer));
}

static struct buffer *written_scene(void)
{
    struct buffer *scene = ZEROED(struct buffer);
    gotrace_writer *writer;
    assert_ok(gotrace_writer_create(&writer, OPTIONS(gotrace_writer_options, .version = 24,
                                                     .allocator = counting_allocator(), .max_memory = 1 << 26,
                                                     .generation_size = 1 << 20)));
    gotrace_writer_to_callback(writer, append, scene);
    write_scene(writer);
    assert_int_equal(gotrace_writer_offset(writer), scene->size);
    assert_int_equal(gotrace_writer_warning(writer, 0)->kind, GOTRACE_WARNING_SHORTENED);

    gotrace_writer_reset(writer);
    assert_null(gotrace_writer_warning(writer, 0));
    uint8_t *memory = guard_copy(NULL, scene->size).data;
    gotrace_writer_to_memory(writer, memory, scene->size);
    write_scene(writer);
    assert_memory_equal(memory, scene->data, scene->size);

    gotrace_writer_reset(writer);
    int fd = temporary_file("", 0);
    gotrace_writer_to_fd(writer, fd);
    write_scene(writer);
    assert_file_holds(fd, scene);
    gotrace_writer_destroy(writer);
    assert_all_released();
    return scene;
}

static void writing(void **state)
{
    (void)state;
    struct buffer *scene = written_scene();
    assert_memory_equal(scene->data, "go 1.23 trace", 13);
    gotrace_reader *reader = make_reader(READING(.mode = GOTRACE_MODE_STRICT));
    gotrace_reader_from_memory(reader, scene->data, scene->size);
    const gotrace_event *begin = next_of_type(reader, GOTRACE_EV_USER_REGION_BEGIN);
    assert_true(begin->thread == 3 && begin->proc == 0 && begin->goroutine == 7);
    assert_text(begin->resolved->stacks[0].frames[0].function, "main.f");
    assert_int_equal(text_of(next_of_type(reader, GOTRACE_EV_USER_LOG), GOTRACE_FIELD_VALUE).size, 1024);
    assert_int_equal(next_of_type(reader, GOTRACE_EV_USER_REGION_END)->time - begin->time, 6000);
    gotrace_reader_destroy(reader);

    gotrace_writer *writer;
    assert_int_equal(gotrace_writer_create(&writer, OPTIONS(gotrace_writer_options, .max_memory = 1)),
                     GOTRACE_E_LIMIT);
}

struct seen {
    size_t logs, drops, snapshots;
    uint64_t generations;  /* Of the latest snapshot, as are these: */
    gotrace_report report; /* Its pointers are stale. */
    char cause[100];
    struct buffer trace;
};

static void note_snapshot(void *context, const gotrace_snapshot *snapshot)
{
    struct seen *seen = context;
    seen->snapshots++;
    seen->generations = snapshot->generations;
    seen->trace.size = 0;
    for (size_t i = 0; i < snapshot->part_count; i++)
        assert_int_equal(append(&seen->trace, snapshot->parts[i].data, snapshot->parts[i].size), 0);
    assert_int_equal(seen->trace.size, snapshot->size);
    assert_int_equal(snapshot->report_count, 1);
    const gotrace_report *report = snapshot->reports[0];
    assert_in_range(report->time, snapshot->start_time, snapshot->end_time);
    seen->report = *report;
    snprintf(seen->cause, sizeof seen->cause, "%s %s %.*s", report->rule, report->unit,
             (int)report->subject.size, report->subject.size ? report->subject.data : "");
}

static void note_events(void *context, const gotrace_event *events, size_t count)
{
    for (size_t i = 0; i < count; i++)
        ((struct seen *)context)->logs += events[i].type == GOTRACE_EV_USER_LOG;
}

static void note_drop(void *context, const gotrace_error *cause)
{
    assert_true(cause->status < 0);
    ((struct seen *)context)->drops++;
}

#define RECORDING(seen, ...)                                                                                 \
    OPTIONS(gotrace_recorder_options, .context = (seen), .on_snapshot = note_snapshot,                       \
            .on_events = note_events, .on_drop = note_drop, __VA_ARGS__)

static void record(gotrace_recorder *recorder, const struct buffer *trace)
{
    assert_ok(gotrace_recorder_feed(recorder, trace->data, trace->size));
    assert_ok(gotrace_recorder_finish(recorder));
    gotrace_recorder_reset(recorder);
}

static void recording(void **state)
{
    (void)state;
    const struct buffer *scene = written_scene();
    struct seen *seen = ZEROED(struct seen);
    gotrace_recorder *recorder;
    assert_ok(gotrace_recorder_create(&recorder, RECORDING(seen, .allocator = counting_allocator())));
    assert_ok(gotrace_recorder_set_rules(recorder, (const char *[]){"region:work>5us,cooldown=0"}, 1));
    assert_int_equal(gotrace_recorder_set_rules(recorder, (const char *[]){"no-such-metric>1"}, 1),
                     GOTRACE_E_MISUSE);
    assert_contains(gotrace_recorder_error(recorder)->message, "no-such-metric");

    assert_ok(gotrace_recorder_ignore(recorder, 7));
    record(recorder, scene);
    assert_true(seen->logs == 1 && seen->snapshots == 0);

    record(recorder, scene);
    assert_true(seen->snapshots == 1 && seen->generations == 1 && seen->trace.size == scene->size);
    assert_memory_equal(seen->trace.data, scene->data, scene->size);
    assert_string_equal(seen->cause, "region:work>5us,cooldown=0 ns work");
    assert_true(seen->report.reading == 6000 && seen->report.threshold == 5000 && seen->report.average == 0);
    assert_true(seen->report.goroutine == 7 && seen->report.wall_time == 0 && !seen->report.open);

    const gotrace_recorder_stats *stats = gotrace_recorder_statistics(recorder);
    assert_true(stats->generations == 2 && stats->dropped == 0 && stats->snapshots == 1 && stats->memory > 0);
    gotrace_recorder_destroy(recorder);
    assert_all_released();
}

/* Asks for a snapshot when `fed` bytes of a trace of three generations are in. */
static void request_at(size_t fed, const gotrace_recorder_options *options)
{
    const struct buffer *trace = load("go1.26/generations.trace");
    fed = fed < trace->size ? fed : trace->size - 1;
    gotrace_recorder *recorder;
    assert_ok(gotrace_recorder_create(&recorder, options));
    assert_ok(gotrace_recorder_feed(recorder, trace->data, fed));
    gotrace_recorder_request(recorder, "why", NULL);
    assert_ok(gotrace_recorder_feed(recorder, trace->data + fed, trace->size - fed));
    assert_ok(gotrace_recorder_finish(recorder));
    gotrace_recorder_destroy(recorder);
}

static void each_option_of_the_recorder_counts(void **state)
{
    (void)state;
    struct seen *seen = ZEROED(struct seen);
    request_at(0, RECORDING(seen, .after = 0));
    assert_int_equal(seen->generations, 1);
    assert_string_equal(seen->cause, "request count why");
    request_at(0, RECORDING(seen, .after = 1000000000));
    assert_int_equal(seen->generations, 3);
    request_at(SIZE_MAX, RECORDING(seen, .max_age = 0));
    assert_int_equal(seen->generations, 3);
    request_at(SIZE_MAX, RECORDING(seen, .max_age = 1));
    assert_true(seen->generations < 3 && seen->drops == 0);
    request_at(0, RECORDING(seen, .max_size = 1000));
    assert_true(seen->snapshots == 4 && seen->drops == 3);
    gotrace_recorder *recorder;
    assert_int_equal(gotrace_recorder_create(&recorder, RECORDING(seen, .max_memory = 1)), GOTRACE_E_LIMIT);
}

static void assert_sound(const struct buffer *trace)
{
    assert_memory_equal(trace->data, "go 1.25 trace", 13);
    gotrace_reader *reader = make_reader(READING(.mode = GOTRACE_MODE_STRICT));
    gotrace_reader_from_memory(reader, trace->data, trace->size);
    assert_true(count_events(reader, GOTRACE_EV_END_OF_GENERATION, GOTRACE_END) > 0);
    gotrace_reader_destroy(reader);
}

static void generating_and_mutating(void **state)
{
    (void)state;
    const gotrace_generate_options *options =
        OPTIONS(gotrace_generate_options, .version = 25, .events = 100, .allocator = counting_allocator(),
                .max_memory = 1 << 26);
    struct buffer *first = ZEROED(struct buffer), *second = ZEROED(struct buffer);
    assert_ok(gotrace_generate(7, options, append, first));
    assert_sound(first);
    assert_ok(gotrace_generate_from_bytes(first->data, first->size, options, append, second));
    assert_sound(second);
    assert_all_released();

    *second = *first;
    second->size = gotrace_mutate(second->data, second->size, sizeof second->data, 7);
    assert_true(second->size != first->size || memcmp(second->data, first->data, first->size) != 0);
    gotrace_decoder *decoder;
    size_t size = gotrace_decoder_size(NULL);
    assert_ok(gotrace_decoder_init(&decoder, guard_copy(NULL, size).data, size, NULL));
    gotrace_decoder_from_memory(decoder, second->data, second->size);
    assert_true(count_records(decoder, GOTRACE_END) > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_and_formats),
        cmocka_unit_test(decoding),
        cmocka_unit_test(encoding),
        cmocka_unit_test(building_a_stack_record),
        cmocka_unit_test(reading),
        cmocka_unit_test(each_option_of_the_reader_counts),
        cmocka_unit_test(writing),
        cmocka_unit_test(recording),
        cmocka_unit_test(each_option_of_the_recorder_counts),
        cmocka_unit_test(generating_and_mutating),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
