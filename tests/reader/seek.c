/* Listing generations, starting at one or at a time, and choosing types: all against reading from the start.
 */
#include "reader/reading.h"
#include "synth/synth.h"

struct file {
    struct bytes bytes;
    uint64_t position;
    uint64_t bytes_read;
};

static int read_file(void *context, void *buffer, size_t capacity, size_t *size)
{
    struct file *file = context;
    size_t left = file->position < file->bytes.size ? file->bytes.size - (size_t)file->position : 0;
    if ((*size = left < capacity ? left : capacity))
        memcpy(buffer, file->bytes.data + file->position, *size);
    file->position += *size;
    file->bytes_read += *size;
    return 0;
}

static int seek_file(void *context, uint64_t offset)
{
    ((struct file *)context)->position = offset;
    return 0;
}

static struct reading open_file(struct file *file, gotrace_mode mode)
{
    struct reading reading = reading_start((gotrace_reader_options){.mode = mode});
    file->position = 0;
    gotrace_reader_from_callback(reading.reader, read_file, seek_file, file);
    return reading;
}

/* Takes the rest, which must be the events of `whole` from `first` on. The first generation is an opening. */
static void assert_rest(struct reading *reading, const struct reading *whole, size_t first)
{
    struct reading rest = *whole;
    rest.events += first;
    rest.count -= first;
    reading_forget(reading);
    reading_take(reading, 50);
    for (size_t i = 0; i < reading->count && i < rest.count; i++)
        reading->events[i].flags &= rest.events[i].flags | (uint16_t)~GOTRACE_OPENING;
    assert_same_events(reading, &rest);
}

/* Returns the number of generations. */
static size_t assert_seeks_alike(struct bytes trace, struct random *random)
{
    struct file file = {.bytes = trace};
    struct reading whole = read_trace(trace, STRICT);
    struct reading reading = open_file(&file, STRICT);
    size_t count = 0;
    assert_clean(&whole);
    for (size_t first = 0; first < whole.count; count++) {
        assert_int_equal(gotrace_reader_seek_generation(reading.reader, count), GOTRACE_OK);
        gotrace_event opening;
        assert_int_equal(gotrace_reader_next(reading.reader, &opening), GOTRACE_OK);
        assert_true(opening.offset == whole.events[first].offset && (opening.flags & GOTRACE_OPENING));
        assert_rest(&reading, &whole, first + 1);
        while (whole.events[first++].type != GOTRACE_EV_END_OF_GENERATION)
            continue;
        /* Generations overlap at their ends. */
        uint64_t end = whole.events[first - 1].time;
        const uint64_t times[] = {end - 1, end, end + 1,
                                  whole.events[random_below(random, whole.count)].time};
        for (const uint64_t *time = times; time < times + COUNT_OF(times); time++) {
            size_t next = 0;
            while (next < whole.count && whole.events[next].time < *time)
                next++;
            assert_int_equal(gotrace_reader_seek_time(reading.reader, *time), GOTRACE_OK);
            assert_rest(&reading, &whole, next);
        }
    }
    assert_int_equal(gotrace_reader_seek_generation(reading.reader, count), GOTRACE_END);
    reading_free(&reading);
    reading_free(&whole);
    return count;
}

TEST(seeking_gives_the_events_of_reading_from_the_start)
{
    struct random random = {13};
    struct paths paths = list_testdata("go1.2[256]/[gf]*.trace");
    size_t generations = 0;
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes trace = load_file(paths.items[i].text);
        generations += assert_seeks_alike(trace, &random);
        free(trace.data);
    }
    assert_true(generations > 2 * paths.count);
    free(paths.items);
    generations = 0;
    for (unsigned seed = 0; seed < 40; seed++) {
        struct bytes trace = generated(22 + seed % 5, seed, 600);
        generations += assert_seeks_alike(trace, &random);
        free(trace.data);
    }
    assert_true(generations > 60);
}

TEST(the_list_of_generations_is_that_of_the_batches)
{
    const char *const names[] = {"go1.22/generations.trace", "go1.26/generations.trace",
                                 "go1.26/allocfree.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct file file = {.bytes = load_testdata(names[i])};
        struct records records = decode_all(file.bytes);
        struct reading reading = open_file(&file, LENIENT);
        gotrace_generation generation = {.offset = GOTRACE_HEADER_SIZE};
        size_t index = 0;
        uint64_t earliest = UINT64_MAX;
        for (const gotrace_event *record = records.items; record < records.items + records.count; record++) {
            uint64_t number = generation.number;
            gotrace_event_number(record, GOTRACE_FIELD_GENERATION, &number);
            if (number != generation.number) {
                assert_true(index == 0 || generation.time == earliest * 64); /* Linux counts in 64 ns. */
                assert_int_equal(generation.offset + generation.size, record->offset);
                assert_int_equal(gotrace_reader_generation(reading.reader, index++, &generation), GOTRACE_OK);
                assert_true(generation.number == number && generation.offset == record->offset);
                assert_int_equal(gotrace_generation_of_batch(file.bytes.data + record->offset, 64), number);
                earliest = UINT64_MAX;
            }
            earliest =
                record->type == GOTRACE_EV_EVENT_BATCH && record->ticks < earliest ? record->ticks : earliest;
        }
        assert_int_equal(generation.offset + generation.size, file.bytes.size);
        assert_int_equal(gotrace_reader_generation(reading.reader, index, &generation), GOTRACE_END);
        /* Listing has not moved the reader. */
        struct reading whole = read_trace(file.bytes, LENIENT);
        assert_rest(&reading, &whole, 0);
        reading_free(&whole);

        reading_free(&reading);
        file.bytes.size--;
        reading = open_file(&file, LENIENT);
        assert_int_equal(gotrace_reader_generation(reading.reader, index - 1, &generation), GOTRACE_END);
        reading_free(&reading);
        free(records.items);
        free(file.bytes.data);
    }
    assert_int_equal(gotrace_generation_of_batch("go 1.26 trace\0\0\0", 16), 0);
}

/* Twenty generations, each with 60 kB of events. */
static struct bytes long_trace(void)
{
    struct bytes events = {0};
    struct bytes script = {0};
    for (int i = 0; i < 6000; i++)
        append_bytes(&events, "HeapAlloc 0x100000000000000; ", 29);
    for (int generation = 0; generation < 20; generation++) {
        append_bytes(&script, RUNNING, strlen(RUNNING));
        append_bytes(&script, events.data, events.size);
        append_bytes(&script, "|; ", generation < 19 ? 3 : 0);
    }
    append_bytes(&script, "", 1);
    struct bytes trace = script_trace(26, (const char *)script.data);
    free(script.data);
    free(events.data);
    return trace;
}

TEST(a_seek_reads_little_and_passes_damage)
{
    struct file file = {.bytes = long_trace()};
    struct reading whole = read_trace(file.bytes, STRICT);
    size_t last = (size_t)(find_event(&whole, GOTRACE_EV_END_OF_GENERATION, 18) + 1 - whole.events);
    struct reading reading = open_file(&file, STRICT);
    file.bytes.data[find_event(&whole, GOTRACE_EV_HEAP_ALLOC, 7000)->offset] = 0;
    assert_int_equal(gotrace_reader_seek_generation(reading.reader, 19), GOTRACE_OK);
    assert_rest(&reading, &whole, last);
    assert_in_range(file.bytes_read, 0, file.bytes.size / 4);

    /* The damage is in generation 1. */
    assert_int_equal(gotrace_reader_seek_generation(reading.reader, 1), GOTRACE_OK);
    reading_forget(&reading);
    reading_take(&reading, 50);
    assert_int_equal(reading.status, GOTRACE_E_CORRUPT);
    assert_int_equal(gotrace_reader_seek_generation(reading.reader, 2), GOTRACE_OK);
    reading_forget(&reading);
    reading_take(&reading, 50);
    assert_clean(&reading);
    assert_int_equal(count_of(&reading, GOTRACE_EV_HEAP_ALLOC), 18 * 6000);
    reading_free(&reading);
    reading_free(&whole);
    free(file.bytes.data);
}

TEST(what_cannot_seek_is_read_as_ever)
{
    const char *const names[] = {"go1.21/tour.trace", "go1.26/generations.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct file file = {.bytes = load_testdata(names[i])};
        struct reading whole = read_trace(file.bytes, LENIENT);
        struct reading reading = reading_start((gotrace_reader_options){0});
        gotrace_generation generation;
        gotrace_reader_from_callback(reading.reader, read_file, i == 0 ? seek_file : NULL, &file);
        assert_int_equal(gotrace_reader_generation(reading.reader, 0, &generation), GOTRACE_E_UNSUPPORTED);
        assert_int_equal(gotrace_reader_seek_generation(reading.reader, 0), GOTRACE_E_UNSUPPORTED);
        assert_int_equal(gotrace_reader_seek_time(reading.reader, 0), GOTRACE_E_UNSUPPORTED);
        assert_rest(&reading, &whole, 0);
        reading_free(&reading);
        reading_free(&whole);
        free(file.bytes.data);
    }
}

static void assert_choice_changes_nothing_else(struct bytes trace, gotrace_mode mode, struct random *random)
{
    gotrace_type types[6];
    bool is_wanted[GOTRACE_TYPE_LIMIT] = {[GOTRACE_EV_END_OF_GENERATION] = true};
    size_t count = (size_t)random_below(random, COUNT_OF(types) + 1);
    for (size_t i = 0; i < count; i++)
        is_wanted[types[i] = (gotrace_type)random_below(random, GOTRACE_EV_END_OF_GENERATION)] = true;
    struct reading whole = read_trace(trace, mode);
    struct reading chosen = reading_start((gotrace_reader_options){.mode = mode});
    gotrace_reader_want(chosen.reader, types, count);
    gotrace_reader_from_memory(chosen.reader, trace.data, trace.size);
    reading_take(&chosen, (size_t)random_below(random, 3) * 40);
    for (unsigned type = 0; type <= GOTRACE_EV_END_OF_GENERATION; type++)
        assert_int_equal(gotrace_reader_count(chosen.reader, (gotrace_type)type),
                         count_of(&whole, (gotrace_type)type));
    assert_int_equal(gotrace_reader_time(chosen.reader), gotrace_reader_time(whole.reader));
    const gotrace_warning *warning;
    for (size_t i = 0; (warning = gotrace_reader_warning(whole.reader, i)); i++) {
        assert_string_equal(gotrace_reader_warning(chosen.reader, i)->message, warning->message);
        assert_int_equal(gotrace_reader_warning(chosen.reader, i)->count, warning->count);
    }
    size_t kept = 0;
    for (size_t i = 0; i < whole.count; i++)
        if (is_wanted[whole.events[i].type])
            whole.events[kept++] = whole.events[i];
    whole.count = kept;
    assert_same_events(&chosen, &whole);
    reading_free(&chosen);
    reading_free(&whole);
}

TEST(unwanted_types_are_checked_and_counted)
{
    struct random random = {14};
    struct paths paths = list_testdata("[gd]*/[tbcmrh]*.trace");
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes trace = load_file(paths.items[i].text);
        assert_choice_changes_nothing_else(trace, (gotrace_mode)(i % 3), &random);
        trace.size = gotrace_mutate(trace.data, trace.size, trace.size, i);
        assert_choice_changes_nothing_else(trace, (gotrace_mode)(i % 3), &random);
        free(trace.data);
    }
    free(paths.items);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(seeking_gives_the_events_of_reading_from_the_start),
        cmocka_unit_test(the_list_of_generations_is_that_of_the_batches),
        cmocka_unit_test(a_seek_reads_little_and_passes_damage),
        cmocka_unit_test(what_cannot_seek_is_read_as_ever),
        cmocka_unit_test(unwanted_types_are_checked_and_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
