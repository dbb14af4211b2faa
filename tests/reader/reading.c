#include "reader/reading.h"

#include <inttypes.h>
#include <stdio.h>

struct kept {
    struct kept *next;
    size_t used, size;
    char room[];
};

struct reading reading_start(gotrace_reader_options options)
{
    struct reading reading = {0};
    options.size = sizeof options;
    assert_int_equal(gotrace_reader_create(&reading.reader, &options), GOTRACE_OK);
    return reading;
}

static void keep(struct reading *reading, const gotrace_event *event)
{
    if (reading->count == reading->capacity) {
        reading->capacity = 64 + 2 * reading->capacity;
        reading->events = realloc(reading->events, reading->capacity * sizeof *event);
        assert_non_null(reading->events);
    }
    gotrace_event *copy = &reading->events[reading->count++];
    size_t size = gotrace_event_copy(copy, event, NULL, 0);
    struct kept *kept = reading->kept;
    if (!kept || size > kept->size - kept->used) {
        kept = malloc(sizeof *kept + size + 65536);
        assert_non_null(kept);
        *kept = (struct kept){reading->kept, 0, size + 65536};
        reading->kept = kept;
    }
    kept->used += gotrace_event_copy(copy, event, kept->room + kept->used, size);
}

static void check_promises(const struct reading *reading, const gotrace_event *event)
{
    const unsigned context =
        GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD | GOTRACE_KNOWS_PROC | GOTRACE_KNOWS_GOROUTINE;
    assert_int_equal(event->flags & context, context);
    assert_ptr_equal(event->schema, gotrace_format_schema(gotrace_format_find(0), (gotrace_type)event->type));
    if (reading->count == 0)
        return;
    const gotrace_event *before = &reading->events[reading->count - 1];
    assert_true(event->time >= before->time);
    assert_false(event->flags & ~before->flags & GOTRACE_OPENING);
}

void reading_take(struct reading *reading, size_t at_once)
{
    gotrace_event events[300];
    assert_true(at_once <= COUNT_OF(events));
    for (;;) {
        size_t count = 1;
        reading->status = at_once ? gotrace_reader_read(reading->reader, events, at_once, &count)
                                  : gotrace_reader_next(reading->reader, events);
        if (reading->status != GOTRACE_OK)
            return;
        assert_in_range(count, 1, at_once ? at_once : 1);
        for (size_t i = 0; i < count; i++) {
            assert_true(events[i].type != GOTRACE_EV_END_OF_GENERATION || i + 1 == count);
            check_promises(reading, &events[i]);
            keep(reading, &events[i]);
        }
    }
}

void reading_forget(struct reading *reading)
{
    for (struct kept *kept = reading->kept, *next; kept; kept = next) {
        next = kept->next;
        free(kept);
    }
    reading->kept = NULL;
    reading->count = 0;
}

void reading_free(struct reading *reading)
{
    gotrace_reader_destroy(reading->reader);
    reading_forget(reading);
    free(reading->events);
    free(reading->story);
}

bool start_part(gotrace_reader *reader, size_t index)
{
    gotrace_generation first;
    return gotrace_reader_generation(reader, index, &first) == GOTRACE_OK &&
           gotrace_reader_start_part(reader, &first) == GOTRACE_OK;
}

struct reading read_trace(struct bytes trace, gotrace_mode mode)
{
    struct reading reading = reading_start((gotrace_reader_options){.mode = mode});
    gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
    reading_take(&reading, 64);
    return reading;
}

struct reading read_script(unsigned version, const char *script, gotrace_mode mode)
{
    struct bytes trace = script_trace(version, script);
    struct reading reading = read_trace(trace, mode);
    free(trace.data);
    return reading;
}

static void tell_id(FILE *story, const char *lead, uint64_t id)
{
    if (id == GOTRACE_NONE)
        fprintf(story, "%s-", lead);
    else if (id >= 1000000000 && id < 1000001000)
        fprintf(story, "%sx", lead);
    else
        fprintf(story, "%s%" PRIu64, lead, id);
}

static void tell_field(FILE *story, const gotrace_event *event, const gotrace_schema_field *field)
{
    gotrace_text text;
    uint64_t number = 0;
    uint64_t status = GOTRACE_GOROUTINE_SYSCALL;
    gotrace_event_number(event, (gotrace_field)field->field, &number);
    gotrace_event_number(event, GOTRACE_FIELD_STATUS, &status);
    if (gotrace_event_text(event, (gotrace_field)field->field, &text)) {
        if (text.size)
            fprintf(story, " '%.*s'", (int)text.size, text.data);
    } else if (field->field == GOTRACE_FIELD_STATUS) {
        fprintf(story, " %s", status_word(event->type == GOTRACE_EV_PROC_STATUS, status));
    } else if (field->storage == GOTRACE_STORAGE_NUMBER && field->field > GOTRACE_FIELD_TICKS &&
               field->field != GOTRACE_FIELD_SEQ &&
               (field->field != GOTRACE_FIELD_THREAD || status == GOTRACE_GOROUTINE_SYSCALL)) {
        tell_id(story, " ", number);
    }
}

const char *story_of(struct reading *reading)
{
    size_t size;
    free(reading->story);
    FILE *story = open_memstream(&reading->story, &size);
    assert_non_null(story);
    const gotrace_event *before = NULL;
    for (size_t i = 0; i < reading->count; i++) {
        const gotrace_event *event = &reading->events[i];
        if (event->type == GOTRACE_EV_END_OF_GENERATION)
            fputs("|; ", story);
        if (event->type == GOTRACE_EV_END_OF_GENERATION || event->type == GOTRACE_EV_CLOCK_SNAPSHOT)
            continue;
        if (!before || before->thread != event->thread) {
            tell_id(story, "m", event->thread);
            fputs(" ", story);
        }
        fprintf(story, "%s%s", event->flags & GOTRACE_INVENTED ? "+" : "", event->schema->wire_name);
        for (size_t j = 0; j < event->schema->field_count; j++)
            tell_field(story, event, &event->schema->fields[j]);
        fputs("; ", story);
        before = event;
    }
    fclose(story);
    return reading->story;
}

const char *error_of(const struct reading *reading)
{
    return gotrace_reader_error(reading->reader)->message;
}

size_t count_of(const struct reading *reading, gotrace_type type)
{
    size_t count = 0;
    for (size_t i = 0; i < reading->count; i++)
        count += reading->events[i].type == type;
    return count;
}

uint64_t duration_of(const struct reading *reading)
{
    return reading->events[reading->count - 1].time - reading->events[0].time;
}

size_t count_scheduling(const struct reading *reading)
{
    size_t count = 0;
    for (size_t i = 0; i < reading->count; i++) {
        const gotrace_event *event = &reading->events[i];
        count += event->type >= GOTRACE_EV_GO_START && event->type <= GOTRACE_EV_GO_SYSCALL_BEGIN &&
                 !(event->flags & GOTRACE_INVENTED);
    }
    return count;
}

const gotrace_event *find_event(const struct reading *reading, gotrace_type type, size_t skip)
{
    size_t i = 0;
    while (i < reading->count && (reading->events[i].type != type || skip-- > 0))
        i++;
    if (i == reading->count)
        fail_msg("there are too few of %s", gotrace_type_name(type));
    return &reading->events[i];
}

const gotrace_warning *warning_of(const struct reading *reading, gotrace_warning_kind kind)
{
    const gotrace_warning *warning;
    for (size_t i = 0; (warning = gotrace_reader_warning(reading->reader, i)); i++)
        if (warning->kind == kind)
            break;
    return warning;
}

const char *warning_text(const struct reading *reading, gotrace_warning_kind kind)
{
    const gotrace_warning *warning = warning_of(reading, kind);
    assert_non_null(warning);
    return warning->message;
}

void assert_clean(const struct reading *reading)
{
    const gotrace_warning *warning = gotrace_reader_warning(reading->reader, 0);
    if (reading->status != GOTRACE_END || warning)
        fail_msg("%s: %s", gotrace_status_name(reading->status),
                 warning ? warning->message : error_of(reading));
}

void assert_same_events(const struct reading *a, const struct reading *b)
{
    const size_t start = offsetof(gotrace_event, data_size);
    assert_int_equal(a->status, b->status);
    assert_string_equal(error_of(a), error_of(b));
    assert_int_equal(a->count, b->count);
    for (size_t i = 0; i < a->count; i++) {
        const gotrace_event *x = &a->events[i];
        const gotrace_event *y = &b->events[i];
        if (memcmp((const char *)x + start, (const char *)y + start, sizeof *x - start) != 0 ||
            !x->resolved != !y->resolved)
            fail_msg("event %zu, at byte %" PRIu64 ", differs", i, x->offset);
        for (size_t slot = 0; x->resolved && y->resolved && slot < 2; slot++) {
            assert_int_equal(x->resolved->stacks[slot].digest, y->resolved->stacks[slot].digest);
            assert_int_equal(x->resolved->texts[slot].size, y->resolved->texts[slot].size);
            assert_memory_equal(x->resolved->texts[slot].data, y->resolved->texts[slot].data,
                                x->resolved->texts[slot].size);
        }
    }
}

void assert_text(const gotrace_event *event, gotrace_field field, const char *expected)
{
    gotrace_text text = {NULL, 0};
    assert_true(gotrace_event_text(event, field, &text));
    assert_int_equal(text.size, strlen(expected));
    assert_memory_equal(text.data, expected, text.size);
}

struct bytes rewrite(const struct reading *reading, gotrace_writer_options options)
{
    struct bytes trace = {0};
    gotrace_writer *writer;
    options.size = sizeof options;
    assert_int_equal(gotrace_writer_create(&writer, &options), GOTRACE_OK);
    gotrace_writer_to_callback(writer, append_bytes, &trace);
    for (size_t i = 0; i < reading->count; i++)
        if (gotrace_writer_emit(writer, &reading->events[i]) != GOTRACE_OK)
            fail_msg("event %zu is refused: %s", i, gotrace_writer_error(writer)->message);
    assert_int_equal(gotrace_writer_finish(writer), GOTRACE_OK);
    assert_int_equal(gotrace_writer_offset(writer), trace.size);
    gotrace_writer_destroy(writer);
    return trace;
}

void assert_writable(const struct reading *reading)
{
    struct bytes trace = rewrite(reading, (gotrace_writer_options){0});
    struct reading again = read_trace(trace, STRICT);
    assert_clean(&again);
    reading_free(&again);
    free(trace.data);
}
