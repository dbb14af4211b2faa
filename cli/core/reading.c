#include "core/reading.h"

#include "core/progress.h"
#include "core/report.h"
#include "core/values.h"

#include <stdlib.h>
#include <string.h>

static bool attach_reader(struct reading *reading, const struct call *call, gotrace_mode mode)
{
    bool reads_twice = reading->format->family == 1;
    reading->options = (gotrace_reader_options){
        .size = sizeof reading->options,
        .mode = mode,
        .max_memory = (size_t)MIN(option_number(call, "max-memory", 0), SIZE_MAX),
        .frequency = option_number(call, "frequency", 0),
        .override_frequency = option_number(call, "override-frequency", 0),
    };
    if (reads_twice && !input_allow_seeking(reading->input))
        return false;
    gotrace_status status = gotrace_reader_create(&reading->reader, &reading->options);
    if (status != GOTRACE_OK) {
        report_no_start(status);
        return false;
    }
    bool can_seek = reads_twice || input_plain_size(reading->input);
    gotrace_reader_from_callback(reading->reader, input_read, can_seek ? input_seek : NULL, reading->input);
    /* Once it is asked for a generation, a reader leaves batches in the file until they are due. */
    (void)gotrace_reader_generation(reading->reader, 0, &(gotrace_generation){0});
    return true;
}

bool reading_open(struct reading *reading, const struct call *call, gotrace_mode mode)
{
    *reading = (struct reading){.input = input_open(call->operand)};
    reading->format = reading->input ? input_format(reading->input) : NULL;
    if (reading->format && attach_reader(reading, call, mode))
        return true;
    input_close(reading->input);
    return false;
}

static size_t read_events(struct reading *reading, gotrace_event *events)
{
    size_t count = 0;
    if (gotrace_reader_read(reading->reader, events, EVENTS_AT_ONCE, &count) != GOTRACE_OK)
        return 0;
    if (reading->total == 0)
        reading->origin = events[0].time;
    reading->latest = events[count - 1].time;
    reading->total += count;
    return count;
}

bool reading_fill(struct reading *reading)
{
    reading->next = 0;
    return (reading->count = read_events(reading, reading->events)) > 0;
}

size_t reading_take(struct reading *reading, gotrace_event *events, uint64_t until)
{
    size_t count = reading->count - reading->next;
    if (count > 0)
        memcpy(events, &reading->events[reading->next], count * sizeof *events);
    else
        count = read_events(reading, events);
    size_t before = count;
    while (before > 0 && events[before - 1].time - reading->origin >= until)
        before--;
    reading->next = 0;
    reading->count = count - before;
    memcpy(reading->events, events + before, reading->count * sizeof *events);
    return before;
}

bool reading_find_origin(struct reading *reading)
{
    return reading->total > 0 || reading_fill(reading);
}

bool reading_has_reached(const struct reading *reading, uint64_t from)
{
    const uint64_t length = reading->latest - reading->origin;
    if (from > length)
        say("%s: --from lies after the last event, which is at %s", input_name(reading->input),
            show_duration(length).text);
    return from <= length;
}

void reading_seek_time(struct reading *reading, uint64_t since_origin)
{
    uint64_t time = reading_find_origin(reading) ? reading->origin + MIN(since_origin, INT64_MAX) : 0;
    if (time > reading->latest && gotrace_reader_seek_time(reading->reader, time) == GOTRACE_OK)
        reading->count = reading->next = 0;
}

size_t reading_generation_at(struct reading *reading, uint64_t since_origin)
{
    size_t index = 0;
    gotrace_generation next;
    for (uint64_t start = 0; gotrace_reader_generation(reading->reader, index + 1, &next) == GOTRACE_OK &&
                             reading_find_origin(reading);
         start = next.time, index++) {
        /* On a busy machine, a generation was seen to run on for an eighth of its length after the next
         * began. */
        const uint64_t overlap = (next.time - MIN(next.time, MAX(start, reading->origin))) / 6;
        if (next.time + overlap >= reading->origin + MIN(since_origin, INT64_MAX))
            break;
    }
    return index;
}

void reading_seek_generation(struct reading *reading, size_t index)
{
    (void)gotrace_reader_seek_generation(reading->reader, index);
    reading->count = reading->next = 0;
}

void reading_rewind(struct reading *reading)
{
    (void)input_seek(reading->input, 0);
    gotrace_reader_want(reading->reader, NULL, 0);
    gotrace_reader_from_callback(reading->reader, input_read, input_seek, reading->input);
    reading->count = reading->next = 0;
    reading->total = 0;
}

void reading_recount(struct reading *reading)
{
    reading->latest = gotrace_reader_time(reading->reader);
    reading->total = 0;
    for (unsigned type = 0; type < GOTRACE_TYPE_LIMIT; type++)
        reading->total += gotrace_reader_count(reading->reader, (gotrace_type)type);
}

struct source {
    const struct input *input;
    uint64_t offset;
    bool shows_progress;
};

static int read_source(void *context, void *buffer, size_t capacity, size_t *size)
{
    struct source *source = context;
    int error = input_read_at(source->input, source->offset, buffer, capacity, size);
    source->offset += *size;
    if (source->shows_progress)
        progress_show(source->offset, input_plain_size(source->input));
    return error;
}

static int seek_source(void *context, uint64_t offset)
{
    ((struct source *)context)->offset = offset;
    return 0;
}

bool spare_reader_prepare(struct spare_reader *spare, const struct reading *reading)
{
    if (!spare->reader && gotrace_reader_create(&spare->reader, &reading->options) != GOTRACE_OK)
        return false;
    if (!spare->source) {
        spare->source = must_allocate(1, sizeof *spare->source);
        spare->source->input = reading->input;
        gotrace_reader_from_callback(spare->reader, read_source, seek_source, spare->source);
    }
    spare->source->shows_progress = false;
    return true;
}

void spare_reader_free(struct spare_reader *spare)
{
    gotrace_reader_destroy(spare->reader);
    free(spare->source);
}

void reading_swap_reader(struct reading *reading, struct spare_reader *spare)
{
    struct spare_reader old = {reading->reader, reading->source};
    reading->reader = spare->reader;
    reading->source = spare->source;
    reading->source->shows_progress = true;
    progress_show(reading->source->offset, input_plain_size(reading->input));
    *spare = old;
}

static int report(struct reading *reading, bool has_output)
{
    const gotrace_warning *warning = NULL;
    for (size_t i = 0; (warning = gotrace_reader_warning(reading->reader, i)); i++)
        report_warning(input_name(reading->input), warning);
    const gotrace_error *error = gotrace_reader_error(reading->reader);
    uint64_t delivered = reading->options.mode == GOTRACE_MODE_SALVAGE
                             ? BEYOND_REPAIR
                             : gotrace_reader_delivered(reading->reader);
    return report_outcome(reading->input, error, delivered, has_output);
}

int reading_close(struct reading *reading, bool has_output)
{
    int status = reading->is_abandoned ? EXIT_FAILED : report(reading, has_output);
    gotrace_reader_destroy(reading->reader);
    free(reading->source);
    input_close(reading->input);
    return status;
}
