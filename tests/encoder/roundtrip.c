/* What is encoded decodes as it was: real traces, random records, and both in newer formats. */
#include "codec.h"

static struct bytes encode_all(struct records records, unsigned version, uint32_t flags)
{
    struct encoding *encoding = encoding_start(version, flags);
    for (size_t i = 0; i < records.count; i++) {
        gotrace_status status = gotrace_encoder_emit(encoding->encoder, &records.items[i]);
        assert_true(status == GOTRACE_OK ||
                    (status == GOTRACE_LOSSY && records.version < 22 && version > 21));
    }
    return encoding_finish(encoding);
}

static void for_each_trace(void (*check)(struct bytes trace, struct records records))
{
    struct paths paths = list_testdata(VALID_TRACES);
    for (size_t i = 0; i < paths.count; i++) {
        struct bytes trace = load_file(paths.items[i].text);
        struct records records = decode_all(trace);
        check(trace, records);
        free(records.items);
        free(trace.data);
    }
    free(paths.items);
}

static void check_exact(struct bytes trace, struct records records)
{
    for (uint32_t flags = 0; flags <= GOTRACE_ENCODER_VERBATIM; flags++) {
        struct bytes again = encode_all(records, records.version, flags);
        assert_int_equal(again.size, trace.size);
        assert_true(memcmp(again.data, trace.data, trace.size) == 0);
        free(again.data);
    }
}

static void real_traces_come_back_byte_for_byte(void **state)
{
    (void)state;
    for_each_trace(check_exact);
}

static bool is_framing(const gotrace_event *event)
{
    return event->type == GOTRACE_EV_EVENT_BATCH || event->type == GOTRACE_EV_END_OF_GENERATION ||
           event->schema->field_count == 0;
}

/* The next record that is not framing, or NULL. */
static const gotrace_event *next_content(struct records records, size_t *index)
{
    while (*index < records.count)
        if (!is_framing(&records.items[(*index)++]))
            return &records.items[*index - 1];
    return NULL;
}

static void assert_same_frames(const gotrace_event *was, const gotrace_event *is)
{
    size_t was_at = 0;
    size_t is_at = 0;
    for (gotrace_wire_frame a, b; gotrace_event_next_frame(is, &is_at, &b);) {
        assert_true(gotrace_event_next_frame(was, &was_at, &a));
        assert_memory_equal(&a, &b, sizeof a);
    }
}

/* Each field of the new record is the old one's, or 0 if that lacks it. */
static void assert_carried_over(const gotrace_event *was, const gotrace_event *is, bool to_v2)
{
    assert_int_equal(was->type, is->type);
    for (size_t i = 0; i < is->schema->field_count; i++) {
        gotrace_field field = (gotrace_field)is->schema->fields[i].field;
        uint64_t number = 0;
        gotrace_text a;
        gotrace_text b;
        if (gotrace_event_text(is, field, &b)) {
            assert_true(gotrace_event_text(was, field, &a));
            assert_int_equal(b.size, to_v2 && is->type == GOTRACE_EV_STRING && a.size > 1024 ? 1024 : a.size);
            assert_memory_equal(a.data, b.data, b.size);
        } else if (field != GOTRACE_FIELD_DT && (field != GOTRACE_FIELD_KIND || was->schema == is->schema)) {
            (void)gotrace_event_number(was, field, &number);
            bool is_cut = to_v2 && field == GOTRACE_FIELD_FRAMES && number > 128;
            assert_int_equal(number_of(is, field), is_cut ? 128 : number);
        }
    }
    if (was->flags & GOTRACE_KNOWS_TICKS)
        assert_int_equal(was->ticks, is->ticks);
    assert_same_frames(was, is);
}

static void assert_same_content(struct records old, struct bytes trace)
{
    struct records new = decode_all(trace);
    const gotrace_format *format = gotrace_format_find(new.version);
    size_t old_index = 0;
    size_t new_index = 0;
    for (const gotrace_event *was; (was = next_content(old, &old_index));) {
        if (!gotrace_format_schema(format, (gotrace_type)was->type))
            continue;
        const gotrace_event *is = next_content(new, &new_index);
        assert_non_null(is);
        assert_carried_over(was, is, format->family == 2);
        if (old.version >= 22 && was->type != GOTRACE_EV_CLOCK_SNAPSHOT)
            assert_int_equal(was->thread, is->thread);
        if (format->family == 1)
            assert_int_equal(was->proc, is->proc);
    }
    assert_null(next_content(new, &new_index));
    free(new.items);
    free(trace.data);
}

static void check_newer_formats(struct bytes trace, struct records records)
{
    (void)trace;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++)
        if (format->version > records.version)
            assert_same_content(records, encode_all(records, format->version, 0));
}

static void real_traces_go_into_every_newer_format(void **state)
{
    (void)state;
    for_each_trace(check_newer_formats);
}

static void check_without_framing(struct bytes trace, struct records records)
{
    (void)trace;
    size_t kept = 0;
    for (size_t i = 0; i < records.count; i++)
        if (!is_framing(&records.items[i]) && i % 7 != 0)
            records.items[kept++] = records.items[i];
    records.count = kept;
    assert_same_content(records, encode_all(records, records.version, 0));
}

static void dropping_events_and_all_framing_moves_nothing(void **state)
{
    (void)state;
    for_each_trace(check_without_framing);
}

static void assert_same_record(const gotrace_event *given, const gotrace_event *found)
{
    assert_non_null(found);
    assert_ptr_equal(given->schema, found->schema);
    assert_memory_equal(given->args, found->args, sizeof given->args);
    assert_int_equal(given->data_size, found->data_size);
    assert_memory_equal(given->data, found->data, given->data_size);
}

static void check_random_records(const gotrace_format *format, uint64_t seed)
{
    enum { RECORDS = 1500 };
    struct encoding *encoding = encoding_start(format->version, 0);
    struct random random = {seed};
    for (size_t i = 0; i < RECORDS; i++) {
        random_record(&random, format, i, &encoding->builder);
        assert_int_equal(emit_built(encoding, GOTRACE_OK), GOTRACE_OK);
    }
    struct bytes trace = encoding_finish(encoding);
    struct records records = decode_all(trace);

    static gotrace_builder builder;
    size_t index = 0;
    random = (struct random){seed};
    for (size_t i = 0; i < RECORDS; i++) {
        random_record(&random, format, i, &builder);
        if (!is_framing(&builder.event))
            assert_same_record(&builder.event, next_content(records, &index));
    }
    assert_null(next_content(records, &index));
    check_exact(trace, records);
    check_newer_formats(trace, records);
    free(records.items);
    free(trace.data);
}

static void random_records_come_back_in_every_format(void **state)
{
    (void)state;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++)
        for (uint64_t seed = 1; seed <= 5; seed++)
            check_random_records(format, seed);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(real_traces_come_back_byte_for_byte),
        cmocka_unit_test(real_traces_go_into_every_newer_format),
        cmocka_unit_test(dropping_events_and_all_framing_moves_nothing),
        cmocka_unit_test(random_records_come_back_in_every_format),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
