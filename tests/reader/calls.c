/* The reader's calls: its sources, options, limits and warnings. */
#include "reader/reading.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static struct reading read_pushed(struct bytes trace, gotrace_mode mode, size_t most, struct random *random)
{
    struct reading reading = reading_start((gotrace_reader_options){.mode = mode});
    reading_take(&reading, 0);
    for (size_t done = 0, size; reading.status == GOTRACE_NEED_INPUT; done += size) {
        size = 1 + (size_t)random_below(random, most);
        size = size < trace.size - done ? size : trace.size - done;
        uint8_t *chunk = malloc(size + !size);
        assert_non_null(chunk);
        assert_int_equal(gotrace_reader_feed(reading.reader, memcpy(chunk, trace.data + done, size), size),
                         GOTRACE_OK);
        if (done + size == trace.size)
            gotrace_reader_finish(reading.reader);
        reading_take(&reading, (size_t)random_below(random, 300));
        memset(chunk, 0xff, size);
        free(chunk);
    }
    return reading;
}

TEST(any_chunking_gives_what_pulling_does)
{
    const char *const names[] = {"go1.22/busy.trace", "go1.25/generations.trace", "go1.26/allocfree.trace",
                                 "damaged/cut-1.23.trace", "damaged/stray-text-1.26.trace"};
    const size_t chunks[] = {1, 100, 100000};
    struct random random = {1};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct bytes trace = load_testdata(names[i]);
        gotrace_mode mode = i % 2 ? LENIENT : SALVAGE;
        struct reading pulled = read_trace(trace, mode);
        for (size_t j = 0; j < COUNT_OF(chunks); j++) {
            struct reading pushed = read_pushed(trace, mode, chunks[j], &random);
            assert_same_events(&pushed, &pulled);
            assert_int_equal(gotrace_reader_delivered(pushed.reader),
                             gotrace_reader_delivered(pulled.reader));
            reading_free(&pushed);
        }
        reading_free(&pulled);
        free(trace.data);
    }
}

TEST(a_generation_is_delivered_before_the_input_ends)
{
    struct bytes trace = script_trace(26, RUNNING "|; " RUNNING);
    struct reading reading = reading_start((gotrace_reader_options){0});
    unsigned version = 0;
    assert_int_equal(gotrace_reader_version(reading.reader, &version), GOTRACE_NEED_INPUT);
    assert_int_equal(gotrace_reader_feed(reading.reader, trace.data, trace.size), GOTRACE_OK);
    assert_int_equal(gotrace_reader_feed(reading.reader, trace.data, 1), GOTRACE_E_MISUSE);
    assert_int_equal(gotrace_reader_version(reading.reader, &version), GOTRACE_OK);
    assert_int_equal(version, 26);
    reading_take(&reading, 0);
    assert_int_equal(reading.status, GOTRACE_NEED_INPUT);
    assert_int_equal(count_of(&reading, GOTRACE_EV_END_OF_GENERATION), 2);
    assert_int_equal(reading.events[0].type, GOTRACE_EV_CLOCK_SNAPSHOT);
    assert_true(find_event(&reading, GOTRACE_EV_GO_STATUS, 0)->flags & GOTRACE_OPENING);
    assert_false(find_event(&reading, GOTRACE_EV_GO_STATUS, 1)->flags & GOTRACE_OPENING);
    gotrace_reader_finish(reading.reader);
    assert_int_equal(gotrace_reader_feed(reading.reader, trace.data, 1), GOTRACE_E_MISUSE);
    reading_take(&reading, 1);
    assert_clean(&reading);
    reading_free(&reading);
    free(trace.data);
}

/* Gives short reads, and fails at one call. */
struct source {
    struct bytes trace;
    size_t position;
    size_t calls, failing_call;
};

static int read_source(void *context, void *buffer, size_t capacity, size_t *size)
{
    struct source *source = context;
    size_t left = source->trace.size - source->position;
    *size = capacity < 4000 ? capacity : 4000;
    *size = left < *size ? left : *size;
    memcpy(buffer, source->trace.data + source->position, *size);
    source->position += *size;
    return ++source->calls == source->failing_call ? ENXIO : 0;
}

static int seek_source(void *context, uint64_t offset)
{
    struct source *source = context;
    source->position = (size_t)offset;
    /* The first seek asks whether seeking is possible at all. */
    return offset > 4000 && ++source->calls == source->failing_call ? ENXIO : 0;
}

static struct reading read_from(struct source *source, gotrace_seek_fn seek, gotrace_mode mode)
{
    struct reading reading = reading_start((gotrace_reader_options){.mode = mode});
    gotrace_reader_from_callback(reading.reader, read_source, seek, source);
    reading_take(&reading, 0);
    return reading;
}

TEST(every_source_gives_the_same_events)
{
    const char *const names[] = {"go1.5/busy.trace", "go1.21/tour.trace", "go1.26/tour.trace",
                                 "damaged/huge-log-1.21.trace", "damaged/killed-1.21.trace"};
    struct path folder = make_temp_folder();
    struct path path = path_join(folder.text, "trace");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct source source = {.trace = load_testdata(names[i])};
        struct reading from_memory = read_trace(source.trace, SALVAGE);
        struct reading from_callback = read_from(&source, seek_source, SALVAGE);
        assert_same_events(&from_callback, &from_memory);

        /* A file descriptor is read from where it stands. */
        int fd = open(path.text, O_RDWR | O_CREAT | O_TRUNC, 0600);
        assert_int_equal(write(fd, "prefix", 6), 6);
        assert_int_equal(write(fd, source.trace.data, source.trace.size), source.trace.size);
        assert_int_equal(lseek(fd, 6, SEEK_SET), 6);
        struct reading from_fd = reading_start((gotrace_reader_options){.mode = SALVAGE});
        gotrace_reader_from_fd(from_fd.reader, fd);
        reading_take(&from_fd, 7);
        assert_same_events(&from_fd, &from_memory);
        assert_int_equal(close(fd), 0);

        reading_free(&from_fd);
        reading_free(&from_callback);
        reading_free(&from_memory);
        free(source.trace.data);
    }
    remove_folder(folder.text);
}

TEST(v1_needs_a_source_that_can_seek)
{
    struct source source = {.trace = script_trace(21, RUNNING_V1)};
    struct random random = {1};
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], source.trace.data, source.trace.size), source.trace.size);
    close(ends[1]);
    struct reading readings[] = {read_from(&source, NULL, LENIENT),
                                 read_pushed(source.trace, SALVAGE, 50, &random),
                                 reading_start((gotrace_reader_options){0})};
    gotrace_reader_from_fd(readings[2].reader, ends[0]);
    reading_take(&readings[2], 0);
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        unsigned version = 0;
        assert_int_equal(readings[i].status, GOTRACE_E_UNSUPPORTED);
        assert_contains(error_of(&readings[i]), "seek");
        assert_int_equal(gotrace_reader_version(readings[i].reader, &version), GOTRACE_OK);
        assert_int_equal(version, 21);
        reading_free(&readings[i]);
    }
    close(ends[0]);
    free(source.trace.data);
}

TEST(a_failing_source_stops_even_salvage)
{
    const char *const names[] = {"go1.21/busy.trace", "go1.26/flight-recorder.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct bytes trace = load_testdata(names[i]);
        for (size_t call = 1, calls = 1; call <= calls; call++) {
            struct source source = {.trace = trace, .failing_call = call};
            struct reading reading = read_from(&source, seek_source, SALVAGE);
            gotrace_event event;
            calls = source.calls < call ? 0 : call + 1;
            assert_int_equal(reading.status, calls ? GOTRACE_E_IO : GOTRACE_END);
            assert_int_equal(gotrace_reader_error(reading.reader)->system_error, calls ? ENXIO : 0);
            assert_int_equal(gotrace_reader_next(reading.reader, &event), reading.status);
            reading_free(&reading);
        }
        free(trace.data);
    }
}

TEST(delivered_bytes_rise_to_the_size)
{
    const char *const names[] = {"go1.21/tour.trace", "go1.26/generations.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct bytes trace = load_testdata(names[i]);
        struct reading reading = reading_start((gotrace_reader_options){0});
        gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
        uint64_t delivered = gotrace_reader_delivered(reading.reader);
        size_t rises = 0;
        assert_int_equal(delivered, 0);
        for (gotrace_event event; gotrace_reader_next(reading.reader, &event) == GOTRACE_OK;) {
            uint64_t now = gotrace_reader_delivered(reading.reader);
            assert_in_range(now, delivered, trace.size);
            rises += now > delivered;
            delivered = now;
        }
        assert_true(rises > 20);
        assert_int_equal(gotrace_reader_delivered(reading.reader), trace.size);
        reading_free(&reading);
        free(trace.data);
    }
}

TEST(a_fault_has_an_offset_and_lasts_until_a_reset)
{
    struct bytes trace = script_trace(26, RUNNING "UserLog 0 'k' 'v' 7; GoSyscallEnd; GoDestroy");
    struct records records = decode_all(trace);
    const gotrace_event *culprit = records.items;
    while (culprit->type != GOTRACE_EV_GO_SYSCALL_END)
        culprit++;
    struct reading reading = read_trace(trace, LENIENT);
    assert_int_equal(reading.events[reading.count - 1].type, GOTRACE_EV_USER_LOG);
    assert_int_equal(gotrace_reader_error(reading.reader)->offset, culprit->offset);
    /* The last two events have two bytes each. */
    assert_int_equal(gotrace_reader_delivered(reading.reader), trace.size - 4);

    gotrace_event event;
    size_t count = 9;
    assert_int_equal(gotrace_reader_read(reading.reader, &event, 1, &count), GOTRACE_E_CORRUPT);
    assert_int_equal(count, 0);
    assert_non_null(gotrace_reader_warning(reading.reader, 0));
    gotrace_reader_reset(reading.reader);
    assert_int_equal(gotrace_reader_error(reading.reader)->status, GOTRACE_OK);
    assert_null(gotrace_reader_warning(reading.reader, 0));
    assert_int_equal(gotrace_reader_next(reading.reader, &event), GOTRACE_NEED_INPUT);
    assert_int_equal(gotrace_reader_read(reading.reader, &event, 0, &count), GOTRACE_E_MISUSE);
    reading_free(&reading);
    free(records.items);
    free(trace.data);
}

TEST(one_reader_serves_many_traces)
{
    const char *const names[] = {"damaged/cgo-callbacks-1.21.trace",
                                 "damaged/cut-first-generation-1.26.trace", "go1.7/tour.trace",
                                 "go1.22/cgo-callbacks.trace"};
    struct reading reused = reading_start((gotrace_reader_options){.mode = SALVAGE});
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct bytes trace = load_testdata(names[i]);
        struct reading fresh = read_trace(trace, SALVAGE);
        gotrace_reader_from_memory(reused.reader, trace.data, trace.size);
        assert_int_equal(gotrace_reader_feed(reused.reader, trace.data, 1), GOTRACE_E_MISUSE);
        reused.count = 0;
        reading_take(&reused, 1);
        assert_same_events(&reused, &fresh);
        reading_free(&fresh);
        free(trace.data);
    }
    reading_free(&reused);
}

static gotrace_status try_options(const void *options)
{
    gotrace_reader *reader;
    gotrace_status status = gotrace_reader_create(&reader, options);
    assert_true(!reader == (status != GOTRACE_OK));
    gotrace_reader_destroy(reader);
    return status;
}

#define TRY_OPTIONS(...)                                                                                     \
    try_options(&(gotrace_reader_options){.size = sizeof(gotrace_reader_options), __VA_ARGS__})

TEST(options_are_checked)
{
    const gotrace_allocator hollow = {0};
    assert_int_equal(try_options(NULL), GOTRACE_OK);
    assert_int_equal(try_options(&(gotrace_reader_options){.size = 0}), GOTRACE_E_MISUSE);
    assert_int_equal(TRY_OPTIONS(.mode = 3), GOTRACE_E_UNSUPPORTED);
    assert_int_equal(TRY_OPTIONS(.max_record_size = 1), GOTRACE_E_MISUSE);
    assert_int_equal(TRY_OPTIONS(.frequency = UINT64_MAX), GOTRACE_E_MISUSE);
    assert_int_equal(TRY_OPTIONS(.allocator = &hollow), GOTRACE_E_MISUSE);
    assert_int_equal(TRY_OPTIONS(.max_memory = 1000), GOTRACE_E_LIMIT);
    /* Callers from before and after this release. */
    assert_int_equal(try_options(&(gotrace_reader_options){.size = 8, .max_memory = 1}), GOTRACE_OK);
    struct {
        gotrace_reader_options known;
        uint64_t unknown;
    } later = {{.size = sizeof later}, 0};
    assert_int_equal(try_options(&later), GOTRACE_OK);
    later.unknown = 1;
    assert_int_equal(try_options(&later), GOTRACE_E_UNSUPPORTED);
}

static void assert_limit(struct bytes trace, gotrace_reader_options options, const char *cause)
{
    struct reading reading = reading_start(options);
    gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
    reading_take(&reading, 64);
    assert_int_equal(reading.status, cause ? GOTRACE_E_LIMIT : GOTRACE_END);
    assert_contains(error_of(&reading), cause ? cause : "");
    assert_int_equal(gotrace_reader_error(reading.reader)->limit, GOTRACE_LIMIT_OTHER);
    reading_free(&reading);
}

TEST(limits_hold_to_the_unit)
{
    struct bytes traces[] = {script_trace(26, TWO_RUNNING "m3 ProcStatus 2 running"),
                             script_trace(21, TWO_RUNNING_V1 "p2 ProcStart 3")};
    for (size_t i = 0; i < COUNT_OF(traces); i++) {
        assert_limit(traces[i], (gotrace_reader_options){.max_threads = 3, .max_procs = 3}, NULL);
        for (uint64_t limit = 1; limit < 3; limit++) {
            assert_limit(traces[i], (gotrace_reader_options){.max_threads = limit}, "more threads");
            assert_limit(traces[i], (gotrace_reader_options){.max_procs = limit, .mode = SALVAGE},
                         "more procs");
        }
        free(traces[i].data);
    }
    struct bytes trace = load_testdata("go1.21/long-region.trace");
    assert_limit(trace, (gotrace_reader_options){.max_record_size = 10000}, "10000");
    free(trace.data);
}

TEST(warnings_of_a_kind_are_counted)
{
    const char misuse[] = "UserRegionEnd 0 'b'; GoLabel 99; ";
    struct bytes script = {0};
    append_bytes(&script, RUNNING "UserRegionBegin 0 'a'; ", strlen(RUNNING "UserRegionBegin 0 'a'; "));
    for (int i = 0; i < 1000; i++)
        append_bytes(&script, misuse, sizeof misuse - 1);
    append_bytes(&script, "", 1);
    struct reading reading = read_script(26, (const char *)script.data, LENIENT);
    uint64_t cases[2] = {0, 0};
    size_t lines = 0;
    for (const gotrace_warning *warning; (warning = gotrace_reader_warning(reading.reader, lines)); lines++)
        cases[warning->kind == GOTRACE_WARNING_REGION] += warning->count;
    assert_in_range(lines, 2, 10);
    assert_true(cases[0] == 1000 && cases[1] == 1000);
    assert_int_equal(gotrace_reader_warning(reading.reader, 0)->kind, GOTRACE_WARNING_REGION);
    reading_free(&reading);
    free(script.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_chunking_gives_what_pulling_does),
        cmocka_unit_test(a_generation_is_delivered_before_the_input_ends),
        cmocka_unit_test(every_source_gives_the_same_events),
        cmocka_unit_test(v1_needs_a_source_that_can_seek),
        cmocka_unit_test(a_failing_source_stops_even_salvage),
        cmocka_unit_test(delivered_bytes_rise_to_the_size),
        cmocka_unit_test(a_fault_has_an_offset_and_lasts_until_a_reset),
        cmocka_unit_test(one_reader_serves_many_traces),
        cmocka_unit_test(options_are_checked),
        cmocka_unit_test(limits_hold_to_the_unit),
        cmocka_unit_test(warnings_of_a_kind_are_counted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
