#include "recorder/recording.h"

#include <gotrace/reader.h>

#include <stdio.h>

static gotrace_reader *read_strictly(struct bytes trace)
{
    gotrace_reader *reader;
    gotrace_reader_options options = {.size = sizeof options, .mode = GOTRACE_MODE_STRICT};
    assert_int_equal(gotrace_reader_create(&reader, &options), GOTRACE_OK);
    gotrace_reader_from_memory(reader, trace.data, trace.size);
    return reader;
}

size_t generation_end(struct bytes trace, size_t index)
{
    gotrace_reader *reader = read_strictly(trace);
    gotrace_event event;
    do
        assert_int_equal(gotrace_reader_next(reader, &event), GOTRACE_OK);
    while (event.type != GOTRACE_EV_END_OF_GENERATION || index-- > 0);
    gotrace_reader_destroy(reader);
    return (size_t)event.offset + !(event.flags & GOTRACE_INVENTED);
}

static void on_snapshot(void *context, const gotrace_snapshot *snapshot)
{
    struct recording *recording = context;
    assert_true(recording->count < COUNT_OF(recording->shots));
    struct shot *shot = &recording->shots[recording->count++];
    const gotrace_report *report = snapshot->reports[0];
    *shot = (struct shot){.trace = {malloc((size_t)snapshot->size), 0},
                          .generations = snapshot->generations,
                          .start_time = snapshot->start_time,
                          .end_time = snapshot->end_time,
                          .report_count = snapshot->report_count,
                          .report = *report};
    snprintf(shot->rule, sizeof shot->rule, "%s", report->rule);
    snprintf(shot->subject, sizeof shot->subject, "%.*s", (int)report->subject.size, report->subject.data);
    for (size_t i = 0; i < snapshot->part_count; shot->trace.size += snapshot->parts[i++].size)
        memcpy(shot->trace.data + shot->trace.size, snapshot->parts[i].data, snapshot->parts[i].size);
    assert_int_equal(shot->trace.size, snapshot->size);
    assert_int_equal(generation_end(shot->trace, (size_t)snapshot->generations - 1), snapshot->size);
    gotrace_reader *reader = read_strictly(shot->trace);
    gotrace_event first;
    assert_int_equal(gotrace_reader_next(reader, &first), GOTRACE_OK);
    assert_int_equal(first.time, snapshot->start_time);
    /* Go's reader lets a CPU sample lack its stack, but its viewer panics. */
    for (gotrace_event event; gotrace_reader_next(reader, &event) == GOTRACE_OK;)
        continue;
    const gotrace_warning *warning;
    for (size_t i = 0; (warning = gotrace_reader_warning(reader, i)); i++)
        assert_int_not_equal(warning->kind, GOTRACE_WARNING_MISSING_ID);
    gotrace_reader_destroy(reader);
    assert_in_range(report->time, snapshot->start_time, snapshot->end_time);
}

static void on_drop(void *context, const gotrace_error *cause)
{
    struct recording *recording = context;
    recording->drops++;
    recording->drop = *cause;
    snprintf(recording->drop_message, sizeof recording->drop_message, "%s", cause->message);
}

static void on_mend(void *context, const gotrace_warning *flaw)
{
    struct recording *recording = context;
    recording->mends++;
    snprintf(recording->mend_message, sizeof recording->mend_message, "%s", flaw->message);
}

void recording_set_rules(struct recording *recording, const char *const *rules)
{
    size_t count = 0;
    while (rules && rules[count])
        count++;
    if (gotrace_recorder_set_rules(recording->recorder, rules, count) != GOTRACE_OK)
        fail_msg("%s", gotrace_recorder_error(recording->recorder)->message);
}

struct recording *recording_start(gotrace_recorder_options options, const char *const *rules)
{
    struct recording *recording = calloc(1, sizeof *recording);
    assert_non_null(recording);
    options.size = sizeof options;
    options.context = recording;
    options.on_snapshot = on_snapshot;
    options.on_drop = on_drop;
    options.on_mend = on_mend;
    assert_int_equal(gotrace_recorder_create(&recording->recorder, &options), GOTRACE_OK);
    recording->stats = gotrace_recorder_statistics(recording->recorder);
    recording_set_rules(recording, rules);
    return recording;
}

void recording_feed(struct recording *recording, struct bytes trace, size_t start, size_t end)
{
    assert_int_equal(gotrace_recorder_feed(recording->recorder, trace.data + start, end - start), GOTRACE_OK);
}

struct recording *recording_of(struct bytes trace, gotrace_recorder_options options, const char *const *rules)
{
    struct recording *recording = recording_start(options, rules);
    recording_feed(recording, trace, 0, trace.size);
    assert_int_equal(gotrace_recorder_finish(recording->recorder), GOTRACE_OK);
    return recording;
}

void recording_free(struct recording *recording)
{
    gotrace_recorder_destroy(recording->recorder);
    for (size_t i = 0; i < recording->count; i++)
        free(recording->shots[i].trace.data);
    free(recording);
}
