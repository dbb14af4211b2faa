/* What the reader and the writer ask of their allocator, and how they take a refusal. */
#include "reader/reading.h"
#include "support/ledger.h"

#include <stdio.h>

static int discard(void *context, const void *data, size_t size)
{
    (void)context, (void)data, (void)size;
    return 0;
}

static gotrace_status pump(gotrace_reader *reader, gotrace_writer *writer)
{
    gotrace_event event;
    gotrace_status status;
    gotrace_writer_to_callback(writer, discard, NULL);
    while ((status = gotrace_reader_next(reader, &event)) == GOTRACE_OK)
        if ((status = gotrace_writer_emit(writer, &event)) != GOTRACE_OK)
            break;
    if (status == GOTRACE_END)
        status = gotrace_writer_finish(writer);
    if (gotrace_reader_error(reader)->status == status && status < 0)
        assert_int_equal(gotrace_reader_next(reader, &event), status);
    else if (status < 0)
        assert_int_equal(gotrace_writer_finish(writer), status);
    return status;
}

/* Salvages a trace into a writer. Both use the ledger, which must balance. */
static gotrace_status convert(struct bytes trace, struct ledger *ledger, uint64_t generation_size)
{
    const gotrace_allocator allocator = ledger_allocator(ledger);
    gotrace_reader_options reading = {.size = sizeof reading, .mode = SALVAGE, .allocator = &allocator};
    gotrace_writer_options writing = {
        .size = sizeof writing, .generation_size = generation_size, .allocator = &allocator};
    gotrace_reader *reader = NULL;
    gotrace_writer *writer = NULL;
    gotrace_status status = gotrace_reader_create(&reader, &reading);
    if (status == GOTRACE_OK && (status = gotrace_writer_create(&writer, &writing)) == GOTRACE_OK) {
        gotrace_reader_from_memory(reader, trace.data, trace.size);
        status = pump(reader, writer);
    }
    gotrace_writer_destroy(writer);
    gotrace_reader_destroy(reader);
    assert_int_equal(ledger->held, 0);
    return status;
}

static void refuse_each_allocation(struct bytes trace)
{
    struct ledger granted = {0};
    assert_int_equal(convert(trace, &granted, 0), GOTRACE_OK);
    for (size_t call = 1; call <= granted.calls; call++) {
        struct ledger ledger = {.refused_call = call};
        gotrace_status status = convert(trace, &ledger, 0);
        if (status != GOTRACE_E_NO_MEMORY)
            fail_msg("refusing allocation %zu of %zu gives: %s", call, granted.calls,
                     gotrace_status_name(status));
    }
    free(trace.data);
}

TEST(every_refused_allocation_is_reported_and_nothing_leaks)
{
    const char *const names[] = {"go1.5/busy.trace",
                                 "go1.19/tour.trace",
                                 "go1.26/allocfree.trace",
                                 "go1.26/flight-recorder.trace",
                                 "damaged/cgo-callbacks-1.21.trace",
                                 "damaged/regions-crossed-1.26.trace",
                                 "damaged/cut-first-generation-1.26.trace"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        refuse_each_allocation(load_testdata(names[i]));
    refuse_each_allocation(
        script_trace(26, "HeapAlloc; GoStart 3 4; STWEnd; String 0xffffffff 'far'; |; "
                         "m2 GoUnblock 9 9; GoSyscallEnd; m3 ProcSteal 5 5 5; CPUSample 9 1 1 1 1"));
    refuse_each_allocation(
        script_trace(21, "p3 HeapAlloc; Gomaxprocs; GoStart 3 4; GoSysExit 8 8 5; UserLog 0 'k' 0 'v'"));
}

TEST(the_reader_stays_within_its_limit)
{
    struct bytes trace = load_testdata("go1.26/tour.trace");
    size_t refusals = 0;
    for (size_t limit = 1 << 20; limit; limit += 1 << 15) {
        struct ledger ledger = {0};
        const gotrace_allocator allocator = ledger_allocator(&ledger);
        gotrace_reader_options options = {
            .size = sizeof options, .max_memory = limit, .allocator = &allocator};
        struct reading reading = {0};
        if (gotrace_reader_create(&reading.reader, &options) == GOTRACE_E_LIMIT)
            continue;
        gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
        reading_take(&reading, 64);
        assert_true(ledger.peak <= limit);
        bool done = reading.status == GOTRACE_END;
        assert_true(done ||
                    (reading.status == GOTRACE_E_LIMIT && strstr(error_of(&reading), "memory limit")));
        assert_int_equal(gotrace_reader_error(reading.reader)->limit,
                         done ? GOTRACE_LIMIT_OTHER : GOTRACE_LIMIT_MEMORY);
        reading_free(&reading);
        if (done)
            break;
        refusals++;
    }
    assert_true(refusals > 0);
    free(trace.data);
}

/* Many goroutines are created, and then a stack is first used. */
static struct bytes growing_trace(unsigned version)
{
    char script[16000];
    int size = sprintf(script, "%s", version < 22 ? RUNNING_V1 : RUNNING);
    for (int id = 2; id < 900; id++)
        size += sprintf(script + size, "GoCreate %d; ", id);
    (void)sprintf(script + size, "%s", version < 22 ? "GoSleep 1" : "GoBlock 'sleep' 1");
    return script_trace(version, script);
}

/* Refuses an allocation after those of the first event. Returns false if the reading needs fewer. */
static bool refuse_amid_events(struct bytes trace, const struct reading *whole, size_t call)
{
    struct ledger ledger = {0};
    const gotrace_allocator allocator = ledger_allocator(&ledger);
    struct reading rest = reading_start((gotrace_reader_options){.allocator = &allocator});
    gotrace_reader_from_memory(rest.reader, trace.data, trace.size);
    assert_int_equal(gotrace_reader_next(rest.reader, &(gotrace_event){0}), GOTRACE_OK);
    ledger.refused_call = ledger.calls + call;
    reading_take(&rest, 64);
    const bool is_refused = rest.status == GOTRACE_E_NO_MEMORY;
    if (is_refused)
        assert_int_equal(gotrace_reader_error(rest.reader)->offset, whole->events[1 + rest.count].offset);
    reading_free(&rest);
    return is_refused;
}

TEST(a_refusal_has_the_offset_of_the_event_that_needed_the_memory)
{
    const unsigned versions[] = {21, 26};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct bytes trace = growing_trace(versions[i]);
        struct reading whole = read_trace(trace, LENIENT);
        size_t refusals = 0;
        while (refuse_amid_events(trace, &whole, refusals + 1))
            refusals++;
        assert_true(refusals > 1);
        reading_free(&whole);
        free(trace.data);
    }
}

/* Each round is a goroutine's whole life, and in v2 every 50 are a generation. */
static struct bytes busy_trace(unsigned version, int rounds)
{
    const char *opening = version < 22 ? RUNNING_V1 "GoSleep; " : "ProcStatus 0 running; ";
    const char *round =
        version < 22
            ? "GoCreate 2; GoStart 2 1; UserRegion 0 0 'r'; UserLog 0 'k' 1 'v'; GoSysCall 1; GoEnd; "
            : "GoCreate 2; GoStart 2 1; UserRegionBegin 0 'r'; UserLog 0 'k' 'v' 1; GoDestroy; ";
    struct bytes script = {0};
    append_bytes(&script, opening, strlen(opening));
    for (int i = 1; i <= rounds; i++) {
        append_bytes(&script, round, strlen(round));
        if (version >= 22 && i % 50 == 0)
            append_bytes(&script, "|; ", 3);
    }
    append_bytes(&script, "", 1);
    struct bytes trace = script_trace(version, (const char *)script.data);
    free(script.data);
    return trace;
}

TEST(memory_does_not_follow_the_number_of_events)
{
    const unsigned versions[] = {21, 26};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct ledger ledgers[2] = {{0}, {0}};
        for (int j = 0; j < 2; j++) {
            struct bytes trace = busy_trace(versions[i], j ? 5000 : 500);
            assert_int_equal(convert(trace, &ledgers[j], 4000), GOTRACE_OK);
            free(trace.data);
        }
        /* The writer makes its threads' buffers anew in each generation. */
        assert_true(ledgers[1].calls - ledgers[0].calls < 4500 / 4);
        assert_in_range(ledgers[1].peak, 0, ledgers[0].peak + 65536);
    }
}

TEST(unclosed_regions_of_one_name_cost_little_and_end_in_order)
{
    enum { REGIONS = 20000 };
    struct bytes script = {0};
    append_bytes(&script, RUNNING, strlen(RUNNING));
    for (int i = 0; i < 2 * REGIONS; i++) {
        char statement[40];
        int size = i < REGIONS ? sprintf(statement, "UserRegionBegin %d 1; ", i)
                               : sprintf(statement, "UserRegionEnd %d 1; ", 2 * REGIONS - 1 - i);
        append_bytes(&script, statement, (size_t)size);
    }
    append_bytes(&script, "GoLabel 'name'", 15);
    struct bytes trace = script_trace(26, (const char *)script.data);
    struct ledger ledger = {0};
    const gotrace_allocator allocator = ledger_allocator(&ledger);
    struct reading reading = reading_start((gotrace_reader_options){.mode = STRICT, .allocator = &allocator});
    size_t empty = ledger.peak;
    gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
    reading_take(&reading, 64);
    assert_clean(&reading);
    assert_in_range(ledger.peak - empty, 0, 20 * REGIONS); /* One by one they would take 40 bytes. */
    reading_free(&reading);
    free(trace.data);
    free(script.data);
}

TEST(the_reader_allocates_nothing_for_an_event)
{
    const unsigned versions[] = {21, 26};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        struct bytes trace = busy_trace(versions[i], 2000);
        struct ledger ledger = {0};
        const gotrace_allocator allocator = ledger_allocator(&ledger);
        struct reading reading = reading_start((gotrace_reader_options){.allocator = &allocator});
        gotrace_reader_from_memory(reading.reader, trace.data, trace.size);
        gotrace_event event;
        for (int warming = 0; warming < 1000; warming++)
            assert_int_equal(gotrace_reader_next(reading.reader, &event), GOTRACE_OK);
        size_t calls = ledger.calls;
        reading_take(&reading, 64);
        assert_clean(&reading);
        assert_int_equal(ledger.calls, calls);
        reading_free(&reading);
        free(trace.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_refused_allocation_is_reported_and_nothing_leaks),
        cmocka_unit_test(the_reader_stays_within_its_limit),
        cmocka_unit_test(a_refusal_has_the_offset_of_the_event_that_needed_the_memory),
        cmocka_unit_test(memory_does_not_follow_the_number_of_events),
        cmocka_unit_test(unclosed_regions_of_one_name_cost_little_and_end_in_order),
        cmocka_unit_test(the_reader_allocates_nothing_for_an_event),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
