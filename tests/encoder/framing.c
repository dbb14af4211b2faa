/* The framing that the encoder supplies, and what it refuses. */
#include "codec.h"

#define PADDED(size) size "\x80\x80\x80\x80\x80\x80\x80\x80\x00"
#define ASSERT_BYTES(trace, literal)                                                                         \
    do {                                                                                                     \
        assert_int_equal((trace).size, sizeof(literal) - 1);                                                 \
        assert_memory_equal((trace).data, literal, sizeof(literal) - 1);                                     \
    } while (0)

static const char filler[1000001];

/* A finished trace with its records. */
struct result {
    struct bytes trace;
    struct records records;
    const gotrace_event *at;
};

static struct result finish(struct encoding *encoding, const char *names)
{
    struct result result = {.trace = encoding_finish(encoding)};
    result.records = decode_all(result.trace);
    result.at = result.records.items;
    if (names)
        assert_names(result.records, names);
    return result;
}

static void release(struct result result)
{
    free(result.records.items);
    free(result.trace.data);
}

static void writes_the_bytes_that_the_formats_describe(void **state)
{
    (void)state;
    struct encoding *e = encoding_start(0, 0);
    EMIT(e, GOTRACE_EV_GO_START, GOTRACE_NUMBER(TARGET, 300), GOTRACE_NUMBER(SEQ, 1),
         GOTRACE_CONTEXT(TICKS, 9), GOTRACE_CONTEXT(THREAD, 7));
    struct result r = finish(e, NULL);
    ASSERT_BYTES(r.trace, "go 1.26 trace\0\0\0\x01\x01\x07\x09" PADDED("\x85") "\x10\x00\xac\x02\x01");
    release(r);

    e = encoding_start(5, 0);
    EMIT(e, GOTRACE_EV_GO_CREATE, GOTRACE_NUMBER(DSEQ, 1), GOTRACE_NUMBER(DT, 2), GOTRACE_NUMBER(TARGET, 3),
         GOTRACE_NUMBER(PC, 128), GOTRACE_CONTEXT(PROC, 4));
    EMIT(e, GOTRACE_EV_STACK, GOTRACE_NUMBER(ID, 1), GOTRACE_FRAMES(&(gotrace_wire_frame){.pc = 9}, 1));
    r = finish(e, NULL);
    ASSERT_BYTES(r.trace,
                 "go 1.5 trace\0\0\0\0\x41\x04\x00\x00\xcd\x06\x01\x02\x03\x80\x01\x00\xc3\x03\x01\x01\x09");
    release(r);
}

static void stacks_are_padded_as_the_runtime_does_and_otherwise_minimal(void **state)
{
    (void)state;
    for (unsigned version = 19; version <= 21; version++) {
        struct encoding *e = encoding_start(version, 0);
        assert_int_equal(GOTRACE_BUILD(&e->builder, version, GOTRACE_EV_STACK, GOTRACE_NUMBER(FRAMES, 1)), 0);
        e->builder.event.data = (const uint8_t *)"\x81\x80\x00\x02\x03\x04";
        e->builder.event.data_size = 6;
        e->builder.event.flags = version == 20 ? GOTRACE_PADDED : 0;
        assert_int_equal(emit_built(e, GOTRACE_OK), GOTRACE_OK);
        struct result r = finish(e, "Stack");
        struct bytes record = {r.trace.data + 16, r.trace.size - 16};
        if (version == 19)
            ASSERT_BYTES(record, "\xc3\x06\x00\x01\x01\x02\x03\x04");
        else
            ASSERT_BYTES(record, "\xc3" PADDED("\x86") "\x00\x01\x01\x02\x03\x04");
        release(r);
    }
}

static void sections_get_batches_and_the_thread_resumes(void **state)
{
    (void)state;
    struct encoding *e = encoding_start(26, 0);
    EMIT(e, GOTRACE_EV_EVENT_BATCH, GOTRACE_NUMBER(GENERATION, 4), GOTRACE_NUMBER(THREAD, 8),
         GOTRACE_NUMBER(TICKS, 100), GOTRACE_NUMBER(SIZE, 999999));
    EMIT(e, GOTRACE_EV_PROC_STOP, GOTRACE_NUMBER(DT, 5));
    EMIT(e, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, 1));
    EMIT(e, GOTRACE_EV_STACK);
    EMIT(e, GOTRACE_EV_CPU_SAMPLE);
    EMIT(e, GOTRACE_EV_PROC_STOP, GOTRACE_NUMBER(DT, 2));
    struct result r = finish(e, "EventBatch ProcStop EventBatch Strings String EventBatch Stacks Stack "
                                "EventBatch CPUSamples CPUSample EventBatch ProcStop");
    assert_int_equal(r.at[2].thread, GOTRACE_NONE);
    assert_int_equal(number_of(&r.at[11], GOTRACE_FIELD_GENERATION), 4);
    assert_int_equal(r.at[12].thread, 8);
    assert_int_equal(r.at[12].ticks, 107);
    release(r);
}

static void a_full_batch_goes_on_in_another_but_not_in_v1(void **state)
{
    (void)state;
    enum { EVENTS = 100000 };
    for (unsigned version = 21; version <= 22; version++) {
        struct encoding *e = encoding_start(version, 0);
        for (size_t i = 0; i < EVENTS; i++)
            EMIT(e, GOTRACE_EV_PROC_STOP, GOTRACE_NUMBER(DT, 3));
        struct result r = finish(e, NULL);
        struct walk walk = walk_trace(r.trace.data, r.trace.size);
        assert_int_equal(walk.batches, version == 21 ? 1 : 4);
        assert_int_equal(walk.largest_batch, version == 21 ? 0 : 65536);
        assert_int_equal(r.at[r.records.count - 1].ticks, 3 * EVENTS);
        release(r);
    }
}

static void a_full_table_repeats_its_marker(void **state)
{
    (void)state;
    struct encoding *e = encoding_start(0, 0);
    for (size_t i = 1; i <= 64; i++)
        EMIT(e, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, i), GOTRACE_BYTES(DATA, filler, 1024));
    struct result r = finish(e, NULL);
    assert_names((struct records){r.records.items + 64, r.records.count - 64, 26},
                 "String EventBatch Strings String");
    release(r);
}

static void another_thread_or_an_earlier_time_starts_a_batch(void **state)
{
    (void)state;
    static const uint64_t places[][2] = {{1, 50}, {1, 60}, {2, 70}, {2, 65}};
    struct encoding *e = encoding_start(0, 0);
    for (size_t i = 0; i < COUNT_OF(places); i++)
        EMIT(e, GOTRACE_EV_PROC_STOP, GOTRACE_CONTEXT(THREAD, places[i][0]),
             GOTRACE_CONTEXT(TICKS, places[i][1]));
    struct result r = finish(e, "EventBatch ProcStop ProcStop EventBatch ProcStop EventBatch ProcStop");
    assert_int_equal(number_of(&r.at[2], GOTRACE_FIELD_DT), 10);
    assert_int_equal(r.at[5].thread, 2);
    assert_int_equal(r.at[5].ticks, 65);
    release(r);
}

static void a_v1_sample_keeps_its_dt(void **state)
{
    (void)state;
    struct encoding *e = encoding_start(21, 0);
    EMIT(e, GOTRACE_EV_CPU_SAMPLE, GOTRACE_NUMBER(DT, 4), GOTRACE_NUMBER(TICKS, 900),
         GOTRACE_CONTEXT(TICKS, 900));
    EMIT(e, GOTRACE_EV_PROC_STOP, GOTRACE_CONTEXT(TICKS, 10));
    struct result r = finish(e, "Batch CPUSample ProcStop");
    assert_int_equal(number_of(&r.at[1], GOTRACE_FIELD_DT), 4);
    assert_int_equal(number_of(&r.at[2], GOTRACE_FIELD_DT), 6);
    release(r);
}

static void generations_end_where_the_format_asks(void **state)
{
    (void)state;
    static const struct {
        unsigned version;
        const char *names;
    } cases[] = {
        {23, "EventBatch Frequency EventBatch Frequency"},
        {25, "EventBatch Sync Frequency EventBatch Sync Frequency"},
        {26, "EventBatch Sync Frequency EndOfGeneration EventBatch Sync Frequency EndOfGeneration"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct encoding *e = encoding_start(cases[i].version, 0);
        EMIT(e, GOTRACE_EV_FREQUENCY);
        EMIT(e, GOTRACE_EV_EVENT_BATCH, GOTRACE_NUMBER(GENERATION, 2));
        EMIT(e, GOTRACE_EV_FREQUENCY);
        release(finish(e, cases[i].names));
    }
    struct encoding *e = encoding_start(26, 0);
    EMIT(e, GOTRACE_EV_SYNC);
    EMIT(e, GOTRACE_EV_END_OF_GENERATION);
    EMIT(e, GOTRACE_EV_PROC_STOP);
    struct result r = finish(e, "EventBatch Sync EndOfGeneration EventBatch ProcStop");
    assert_int_equal(number_of(&r.at[3], GOTRACE_FIELD_GENERATION), 2);
    release(r);
}

static void a_trace_with_no_event_is_valid(void **state)
{
    (void)state;
    release(finish(encoding_start(0, 0), "EventBatch"));
    release(finish(encoding_start(11, 0), "Batch"));
}

static void assert_refused(struct encoding *e, gotrace_status got, gotrace_status expected, const char *cause)
{
    assert_int_equal(got, expected);
    assert_int_equal(gotrace_encoder_error(e->encoder)->status, expected);
    assert_contains(gotrace_encoder_error(e->encoder)->message, cause);
}

static void v2_refusals_leave_no_byte(void **state)
{
    (void)state;
    static const gotrace_wire_frame frames[129];
    struct encoding *e = encoding_start(23, 0);
    EMIT(e, GOTRACE_EV_PROC_STOP);
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_STRING, GOTRACE_BYTES(DATA, filler, 1025)), GOTRACE_E_LIMIT,
                   "1024");
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_STACK, GOTRACE_FRAMES(frames, 129)), GOTRACE_E_LIMIT, "128");
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_STACK, GOTRACE_NUMBER(FRAMES, 2)), GOTRACE_E_MISUSE, "2 frames");
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_EXPERIMENTAL_BATCH, GOTRACE_NUMBER(EXPERIMENT, 256)),
                   GOTRACE_E_LIMIT, "255");
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_EXPERIMENTAL_BATCH, GOTRACE_BYTES(DATA, filler, 65537)),
                   GOTRACE_E_LIMIT, "65536");
    assert_refused(e, emit_built(e, GOTRACE_BUILD(&e->builder, 26, GOTRACE_EV_CLOCK_SNAPSHOT)),
                   GOTRACE_E_UNSUPPORTED, "ClockSnapshot record dates from format 1.25");
    assert_refused(e, gotrace_encoder_emit(e->encoder, &(gotrace_event){.offset = 77}), GOTRACE_E_MISUSE,
                   "schema");
    assert_int_equal(gotrace_encoder_error(e->encoder)->offset, 77);
    gotrace_event lost = {.schema = gotrace_format_schema(gotrace_format_find(23), GOTRACE_EV_STRING),
                          .data_size = 1};
    assert_refused(e, gotrace_encoder_emit(e->encoder, &lost), GOTRACE_E_MISUSE, "NULL");
    EMIT(e, GOTRACE_EV_PROC_STOP);
    EMIT(e, GOTRACE_EV_EXPERIMENTAL_BATCH, GOTRACE_NUMBER(EXPERIMENT, 255),
         GOTRACE_BYTES(DATA, filler, 65536));
    release(finish(e, "EventBatch ProcStop ProcStop ExperimentalBatch"));
}

static void v1_refusals_leave_no_byte(void **state)
{
    (void)state;
    struct encoding *e = encoding_start(21, 0);
    EMIT(e, GOTRACE_EV_PROC_STOP);
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_STRING, GOTRACE_TEXT(DATA, "a")), GOTRACE_E_MISUSE, "id 0");
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, 1)), GOTRACE_E_MISUSE, "empty");
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_USER_REGION_BEGIN, GOTRACE_NUMBER(MODE, 2)), GOTRACE_E_MISUSE,
                   "mode 2");
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_USER_LOG, GOTRACE_BYTES(VALUE, filler, 1000001)),
                   GOTRACE_E_LIMIT, "1000000");
    assert_refused(e, emit_built(e, GOTRACE_BUILD(&e->builder, 22, GOTRACE_EV_PROC_STOP)),
                   GOTRACE_E_UNSUPPORTED, "1.22");
    static const uint64_t ids[] = {1, 200000, UINT64_MAX};
    for (size_t i = 0; i < COUNT_OF(ids); i++) {
        EMIT(e, GOTRACE_EV_STRING, GOTRACE_NUMBER(ID, ids[i]), GOTRACE_BYTES(DATA, filler, 1000000));
        assert_refused(e, emit_built(e, GOTRACE_OK), GOTRACE_E_MISUSE, "taken");
    }
    release(finish(e, "Batch ProcStop String String String"));
}

static void verbatim_adds_no_record(void **state)
{
    (void)state;
    struct encoding *e = encoding_start(26, GOTRACE_ENCODER_VERBATIM);
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_PROC_STOP), GOTRACE_E_MISUSE, "outside any batch");
    EMIT(e, GOTRACE_EV_EVENT_BATCH, GOTRACE_NUMBER(GENERATION, 1));
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_FREQUENCY), GOTRACE_E_MISUSE, "starts with Sync");
    EMIT(e, GOTRACE_EV_SYNC);
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_SYNC), GOTRACE_E_MISUSE, "first of its batch");
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_PROC_STOP), GOTRACE_E_MISUSE, "cannot share");
    EMIT(e, GOTRACE_EV_EVENT_BATCH, GOTRACE_NUMBER(GENERATION, 2));
    for (size_t i = 0; i < 32768; i++) {
        EMIT(e, GOTRACE_EV_PROC_STOP, GOTRACE_CONTEXT(THREAD, i));
        if (i == 100)
            assert_int_equal(gotrace_encoder_flush(e->encoder), GOTRACE_OK);
    }
    assert_refused(e, TRY_EMIT(e, GOTRACE_EV_PROC_STOP), GOTRACE_E_MISUSE, "does not fit");
    assert_refused(e, gotrace_encoder_finish(e->encoder), GOTRACE_E_TRUNCATED, "generation 2");
    struct walk walk = walk_trace(e->bytes.data, e->bytes.size);
    assert_null(walk.problem);
    assert_int_equal(walk.records, 3 + 32768);
    encoding_free(e);

    e = encoding_start(26, GOTRACE_ENCODER_VERBATIM);
    assert_refused(e, gotrace_encoder_finish(e->encoder), GOTRACE_E_TRUNCATED, "no record");
    assert_int_equal(e->bytes.size, 16);
    encoding_free(e);
}

/* Builds for one format, and returns the result of emitting into the encoding's. */
#define EMIT_OF(e, version, ...) emit_built(e, GOTRACE_BUILD(&(e)->builder, version, __VA_ARGS__))

static void what_has_no_place_is_lossy(void **state)
{
    (void)state;
    static const gotrace_wire_frame frames[129];
    struct encoding *e = encoding_start(0, 0);
    assert_int_equal(EMIT_OF(e, 21, GOTRACE_EV_EVENT_BATCH, GOTRACE_NUMBER(PROC, 3)), GOTRACE_OK);
    for (int twice = 0; twice < 2; twice++) /* The first of a batch goes another way than the rest. */
        assert_int_equal(EMIT_OF(e, 21, GOTRACE_EV_GO_BLOCK), GOTRACE_LOSSY);
    assert_int_equal(EMIT_OF(e, 21, GOTRACE_EV_GO_SYS_BLOCK), GOTRACE_LOSSY);
    assert_int_equal(EMIT_OF(e, 21, GOTRACE_EV_GO_START, GOTRACE_NUMBER(LABEL, 1)), GOTRACE_LOSSY);
    assert_int_equal(EMIT_OF(e, 21, GOTRACE_EV_GO_START, GOTRACE_NUMBER(LABEL, 0)), GOTRACE_OK);
    assert_int_equal(EMIT_OF(e, 21, GOTRACE_EV_USER_LOG, GOTRACE_TEXT(VALUE, "v")), GOTRACE_LOSSY);
    assert_int_equal(EMIT_OF(e, 21, GOTRACE_EV_USER_LOG), GOTRACE_OK);
    assert_int_equal(EMIT_OF(e, 26, GOTRACE_EV_GO_LABEL, GOTRACE_TEXT(LABEL, "x")), GOTRACE_LOSSY);
    EMIT(e, GOTRACE_EV_GO_LABEL, GOTRACE_TEXT(LABEL, "x"), GOTRACE_NUMBER(LABEL, 1));
    assert_int_equal(EMIT_OF(e, 21, GOTRACE_EV_STRING, GOTRACE_BYTES(DATA, filler, 1025)), GOTRACE_LOSSY);
    assert_int_equal(EMIT_OF(e, 5, GOTRACE_EV_STACK, GOTRACE_FRAMES(frames, 129)), GOTRACE_LOSSY);
    struct result r = finish(e, "EventBatch GoBlock GoBlock GoStart GoStart UserLog UserLog GoLabel GoLabel "
                                "EventBatch Strings String EventBatch Stacks Stack");
    assert_int_equal(number_of(&r.at[0], GOTRACE_FIELD_GENERATION), 1);
    assert_int_equal(r.at[0].thread, 0);
    release(r);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(writes_the_bytes_that_the_formats_describe),
        cmocka_unit_test(stacks_are_padded_as_the_runtime_does_and_otherwise_minimal),
        cmocka_unit_test(sections_get_batches_and_the_thread_resumes),
        cmocka_unit_test(a_full_batch_goes_on_in_another_but_not_in_v1),
        cmocka_unit_test(a_full_table_repeats_its_marker),
        cmocka_unit_test(another_thread_or_an_earlier_time_starts_a_batch),
        cmocka_unit_test(a_v1_sample_keeps_its_dt),
        cmocka_unit_test(generations_end_where_the_format_asks),
        cmocka_unit_test(a_trace_with_no_event_is_valid),
        cmocka_unit_test(v2_refusals_leave_no_byte),
        cmocka_unit_test(v1_refusals_leave_no_byte),
        cmocka_unit_test(verbatim_adds_no_record),
        cmocka_unit_test(what_has_no_place_is_lossy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
