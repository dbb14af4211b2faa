/* What the v1 formats make of each event, and how a v1 trace opens, ends and keeps to its bounds. */
#include "writer/writing.h"

#include <stdio.h>

static const unsigned old_formats[] = {5, 7, 8, 9, 10, 11, 19, 21};

static struct writing *start(unsigned version, uint64_t generation_size)
{
    return writing_start((gotrace_writer_options){.version = version, .generation_size = generation_size});
}

/* The file's timed records, batch by batch, in the words of a script but without stacks and times. */
static const char *records_of(const struct writing *writing)
{
    static char text[4096];
    struct records records = decode_all(writing->trace);
    FILE *out = fmemopen(text, sizeof text, "w");
    assert_non_null(out);
    for (const gotrace_event *record = records.items; record < records.items + records.count; record++) {
        uint64_t number = 0;
        if (record->type == GOTRACE_EV_EVENT_BATCH)
            fprintf(out, "p%d ", record->proc == GOTRACE_NONE ? -1 : (int)record->proc);
        if (!gotrace_event_number(record, GOTRACE_FIELD_DT, &number))
            continue;
        fputs(record->schema->wire_name, out);
        if (gotrace_event_number(record, GOTRACE_FIELD_TARGET, &number) ||
            gotrace_event_number(record, GOTRACE_FIELD_KIND, &number) ||
            gotrace_event_number(record, GOTRACE_FIELD_PROCS, &number))
            fprintf(out, " %llu", (unsigned long long)number);
        fputs("; ", out);
    }
    assert_int_equal(fclose(out), 0);
    free(records.items);
    return text;
}

static uint64_t warned(const struct writing *writing, const char *part)
{
    const gotrace_warning *warning;
    for (size_t i = 0; (warning = gotrace_writer_warning(writing->writer, i)); i++)
        if (strstr(warning->message, part))
            return warning->count;
    return 0;
}

#define OPEN RUNNING "ProcsChange 2; "
#define OPENED "p0 GoCreate 1; p0 ProcStart; GoStart 1; Gomaxprocs 2; "

static const struct {
    unsigned version;
    const char *skipped, *script, *records, *warning;
    uint64_t count;
} cases[] = {
    {21, "", OPEN "GoBlock 'sleep'; GoUnblock 1; GoStart 1; GoDestroy",
     OPENED "GoSleep; GoUnblock 1; GoStart 1; GoEnd; p0 ", "format", 0},
    {21, "", OPEN "GoBlock 'synctest'; GoUnblock 1; GoStart 1; GoBlock 'other'",
     "GoBlock; GoUnblock 1; GoStart 1; GoBlock; ",
     "to block, which became \"unspecified\", such as \"synctest\"", 2},
    {7, "", OPEN "GoBlock 'GC mark assist wait for work'", "GoBlock; ", "reasons to block", 1},
    {8, "", OPEN "GoBlock 'GC mark assist wait for work'", "GoBlockGC; ", "reasons to block", 0},
    {21, "", OPEN "GoStop 'preempted'; GoStart 1; GoStop 'odd'", "GoPreempt; GoStart 1; GoSched; ",
     "to yield", 1},

    {21, "", OPEN "GoSyscallBegin; GoSyscallEnd; GoDestroy", "GoSysCall; GoEnd; ", "its length", 1},
    {21, "", OPEN "GoSyscallBegin; m2 ProcSteal 0 0 1; m1 GoSyscallEndBlocked",
     "GoSysCall; GoSysBlock; ProcStop; p-1 GoSysExit 1; ", "ProcSteal", 1},
    {5, "", OPEN "GoSyscallBegin; ProcStop; ProcStart 0; GoSyscallEndBlocked; GoStart 1; GoDestroy",
     "GoSysCall; GoSysBlock; ProcStop; ProcStart; GoSysExit 1; GoStart 1; GoEnd; ", "format", 0},
    {21, "", OPEN "GoSyscallBegin", "GoSysCall; GoSysBlock; p0 ", "stopped at the end", 1},
    {21, OPEN "GoSyscallBegin", "@900 m1 GoSyscallEnd; GoDestroy",
     "GoInSyscall 1; p0 ProcStart; GoSysExit 1; GoStart 1; Gomaxprocs 2; GoEnd; ", "format", 0},
    {21, "", OPEN "m2 GoCreateSyscall 5; GoDestroySyscall; GoCreateSyscall 5; GoSyscallEndBlocked",
     "p-1 GoCreate 5; GoInSyscall 5; GoSysExit 5; ", "callback", 1},

    {21, "", OPEN "GoCreateBlocked 2; GoSwitch 2; GoSwitchDestroy 1",
     "GoCreate 2; GoWaiting 2; GoUnblock 2; GoBlock; GoStart 2; GoUnblock 1; GoEnd; GoStart 1; ", "coroutine",
     2},
    {21, "", OPEN "ProcStop; ProcStatus 1 idle; ProcStart 1; GoDestroy",
     "GoSched; ProcStop; p1 ProcStart; GoStart 1; GoEnd; ", "made to yield", 1},
    {8, "", OPEN "GoStop; GoStart 1; GoLabel 'GC (idle)'; GoLabel 'again'; GoDestroy",
     "GoSched; GoStartLabel 1; GoEnd; ", "label", 1},
    {7, "", OPEN "GoStop; GoStart 1; GoLabel 'GC (idle)'; GoDestroy", "GoStart 1; GoEnd; ", "no GoLabel", 1},

    {21, "", OPEN "GoDestroy; GoCreate 1; GoStart 1; GoCreate 0",
     "GoEnd; GoCreate 2000000000; GoStart 2000000000; GoCreate 2000000001; ", "a new one", 2},
    {21, "", OPEN "GoBlock 'forever'; GoUnblock 1",
     "GoStop; GoCreate 2000000000; GoWaiting 2000000000; GoUnblock 2000000000; ", "a new one", 1},
    {21, "", OPEN "m2 ProcStatus 1000005 running; m3 ProcStatus 1 running", "p1 ProcStart; p2 ProcStart; ",
     "proc ids", 2},

    {21, "", OPEN "STWBegin 'read mem stats'; STWEnd; STWBegin 'new'; STWEnd",
     "STWStart 7; STWDone; STWStart 0; STWDone; ", "for a pause, which", 1},
    {19, "", OPEN "STWBegin 'read mem stats'; STWEnd; STWBegin 'GC sweep termination'; STWEnd",
     OPENED "STWStart 1; STWDone; ", "kinds of pause", 1},
    {9, "", OPEN "STWBegin 'GC sweep termination'; STWEnd; STWBegin 'GC mark termination'; STWEnd",
     OPENED "GCScanStart; GCScanDone; ", "kinds of pause", 1},
    {21, "", OPEN "STWBegin 'GOMAXPROCS' 1; STWBegin 'GOMAXPROCS'; STWEnd; HeapAlloc; STWEnd; GoDestroy",
     "STWStart 9; STWDone; HeapAlloc; GoEnd; ", "stack for a pause", 1},
    {21, "", OPEN "STWBegin 'GOMAXPROCS'; GoStop; GoStart 1; GoDestroy",
     "GoSched; GoStart 1; STWDone; GoEnd; ", "ended with that", 1},
    {9, "", OPEN "STWBegin 'GC mark termination'; GoStop; GoStart 1; STWEnd; GoDestroy",
     "GCScanDone; GoSched; GoStart 1; GoEnd; ", "ended with that", 1},
    {8, "", OPEN "GCSweepBegin; GCSweepEnd 8192 1", "GCSweepStart; GCSweepDone; ", "byte counts", 1},
    {8, "", OPEN "GCMarkAssistBegin; GCMarkAssistEnd; GoDestroy", OPENED "GoEnd; ", "no GCMarkAssistBegin",
     1},
    {10, "", OPEN "UserLog; UserLog; GoDestroy", OPENED "GoEnd; ", "no UserLog", 2},
    {21, "", OPEN "SpanFree 4; GoDestroy", OPENED "GoEnd; ", "no SpanFree", 1},
    {5, "", OPEN "GoBlock 'sleep' 1", "GoSleep; ", "no names in stacks, such as \"main.work\"", 1},

    {21, OPEN "GCBegin; GCSweepBegin; GCMarkAssistBegin; STWBegin 'GOMAXPROCS'", "@900 m1 HeapAlloc",
     OPENED "GCStart; GCSweepStart; GCMarkAssistStart; STWStart 9; HeapAlloc; STWDone; GCDone; GCSweepDone; "
            "GoSched; ",
     "open from the start", 4},
    {21, "", OPEN "GCBegin; GCSweepBegin; STWBegin 'GOMAXPROCS'", "STWDone; GCDone; GCSweepDone; GoSched; ",
     "stopped at the end", 4},
    {21, "", OPEN "GoStatus 2 none runnable; GCMarkAssistActive 2; GoDestroy; GoStart 2; GCMarkAssistEnd",
     "GoStart 2; GCMarkAssistStart; GCMarkAssistDone; ", "open from the start", 1},
    {21, "", OPEN "HeapAlloc; m- GoStatus 7 none waiting; GoStatus 8 9 syscall",
     "p0 GoCreate 1; GoCreate 7; GoWaiting 7; GoCreate 8; GoInSyscall 8; p0 ProcStart; ", "a new one", 0},
    {21, "", "", "p-1 Gomaxprocs 1; Gomaxprocs 1; ", "format", 0},
};

TEST(what_a_format_lacks_becomes_the_nearest_that_it_has)
{
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct writing *writing = start(cases[i].version, 0);
        skip_script(writing, cases[i].skipped);
        emit_script(writing, cases[i].script);
        writing_finish(writing);
        const char *records = records_of(writing);
        assert_contains(records, cases[i].records);
        if (warned(writing, cases[i].warning) != cases[i].count)
            fail_msg("%s: the wrong count of \"%s\"", cases[i].script, cases[i].warning);
        writing_free(writing);
    }
}

static void assert_entry(const struct reading *reading, uint64_t goroutine, const char *function)
{
    const gotrace_event *status = find_event(reading, GOTRACE_EV_GO_STATUS_STACK, (size_t)goroutine - 1);
    assert_int_equal(status->args[1], goroutine);
    assert_int_equal(status->resolved->stacks[0].count, 1);
    assert_int_equal(status->resolved->stacks[0].frames->function.size, strlen(function));
    assert_memory_equal(status->resolved->stacks[0].frames->function.data, function, strlen(function));
}

TEST(a_prologue_names_goroutines_by_their_entry_or_outermost_frame)
{
    static const gotrace_frame frames[] = {{1, 1, {"inner", 5}, {"a", 1}},
                                           {2, 2, {"outer", 5}, {"a", 1}},
                                           {3, 3, {"runtime.goexit", 14}, {"a", 1}}};
    struct writing *writing = start(21, 0);
    skip_script(writing, OPEN "GoCreate 2 1");
    WRITE(writing, 100, GOTRACE_EV_GO_BLOCK, GOTRACE_STACK(STACK, frames, 3));
    WRITE(writing, 110, GOTRACE_EV_GO_STATUS_STACK, GOTRACE_NUMBER(TARGET, 3),
          GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_WAITING), GOTRACE_STACK(STACK, frames, 2));
    assert_int_equal(warned(writing, "only the outermost frame"), 1);
    for (int piece = 0; piece < 2; piece++) {
        writing_finish(writing);
        assert_entry(&writing->reading, 1, "outer");
        assert_entry(&writing->reading, 2, "main.work");
        assert_entry(&writing->reading, 3, "outer");
        writing_continue(writing);
    }
    writing_free(writing);
}

TEST(a_sample_names_only_a_goroutine_that_has_existed)
{
    struct writing *writing = start(19, 0);
    emit_script(writing, OPEN);
    for (uint64_t goroutine = 1; goroutine <= 2; goroutine++)
        WRITE(writing, 100 * goroutine, GOTRACE_EV_CPU_SAMPLE, GOTRACE_CONTEXT(PROC, 0),
              GOTRACE_CONTEXT(GOROUTINE, goroutine));
    writing_finish(writing);
    assert_contains(records_of(writing), "p0 CPUSample 1; CPUSample 0; ");
    assert_int_equal(find_event(&writing->reading, GOTRACE_EV_CPU_SAMPLE, 1)->time, 200);
    assert_int_equal(warned(writing, "CPU sample"), 1);
    writing_free(writing);
}

TEST(texts_and_stacks_are_cut_only_at_the_limits_of_v1)
{
    enum { MOST_TEXT = 1000000, MOST_FRAMES = 1000 };
    char *text = calloc(MOST_TEXT + 1, 1);
    gotrace_frame *frames = calloc(MOST_FRAMES + 1, sizeof *frames);
    assert_true(text && frames);
    struct writing *writing = start(11, 0);
    emit_script(writing, OPEN);
    const gotrace_resolved resolved = {{{text, MOST_TEXT + 1}, {text, MOST_TEXT + 1}},
                                       {{frames, MOST_FRAMES + 1, 0}}};
    WRITE(writing, 100, GOTRACE_EV_USER_LOG, GOTRACE_NUMBER(TASK, 0));
    gotrace_event log = writing->builder.event;
    log.resolved = &resolved;
    assert_int_equal(gotrace_writer_emit(writing->writer, &log), GOTRACE_OK);
    writing_finish(writing);
    const gotrace_resolved *written = find_event(&writing->reading, GOTRACE_EV_USER_LOG, 1)->resolved;
    assert_int_equal(written->texts[0].size, MOST_TEXT);
    assert_int_equal(written->texts[1].size, MOST_TEXT);
    assert_int_equal(written->stacks[0].count, MOST_FRAMES);
    assert_int_equal(warned(writing, "cut to the 1000000"), 2);
    assert_int_equal(warned(writing, "innermost 1000"), 1);
    writing_free(writing);
    free(frames);
    free(text);
}

TEST(a_refused_event_leaves_no_mark)
{
    struct writing *writings[] = {start(21, 0), start(21, 0)};
    assert_int_equal(gotrace_writer_start_part(writings[0]->writer, 0), GOTRACE_E_MISUSE);
    assert_int_equal(script_play(writings[0]->writer, gotrace_writer_emit, "@5 GoStart 9"), GOTRACE_E_MISUSE);
    for (size_t i = 0; i < 2; i++)
        emit_script(writings[i], OPEN "|");
    static const char *const impossible[] = {"@500 GoStart 1", "@500 m2 GoBlock",
                                             "@500 GoStatus 5 none waiting", "@1 HeapAlloc"};
    for (size_t i = 0; i < COUNT_OF(impossible); i++)
        assert_int_equal(script_play(writings[0]->writer, gotrace_writer_emit, impossible[i]),
                         GOTRACE_E_MISUSE);
    for (size_t i = 0; i < 2; i++) {
        emit_script(writings[i], "@100 m1 GoDestroy");
        writing_finish(writings[i]);
    }
    assert_int_equal(writings[0]->trace.size, writings[1]->trace.size);
    assert_memory_equal(writings[0]->trace.data, writings[1]->trace.data, writings[0]->trace.size);
    writing_free(writings[0]);
    writing_free(writings[1]);
}

/* Goroutines come and go, all in the opening, until the trace is this large; then one is revealed. */
static void emit_long_opening(struct writing *writing, uint64_t size)
{
    static const gotrace_type types[] = {GOTRACE_EV_GO_DESTROY, GOTRACE_EV_GO_CREATE, GOTRACE_EV_GO_START};
    emit_script(writing, OPEN);
    uint64_t time = 1000;
    for (uint64_t id = 2; writing->trace.size < size; id++)
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            const gotrace_event event = {.schema = gotrace_format_schema(gotrace_format_find(0), types[i]),
                                         .type = (uint16_t)types[i],
                                         .flags = GOTRACE_OPENING,
                                         .args = {0, id},
                                         .time = time += 20,
                                         .thread = 1};
            assert_int_equal(gotrace_writer_emit(writing->writer, &event), GOTRACE_OK);
        }
    WRITE(writing, time, GOTRACE_EV_GO_STATUS, GOTRACE_NUMBER(TARGET, 99999999),
          GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_WAITING));
}

TEST(an_opening_of_any_length_streams)
{
    enum { MOST_MEMORY = 512 << 10 };
    struct writing *writing = writing_start(
        (gotrace_writer_options){.version = 21, .generation_size = 20000, .max_memory = MOST_MEMORY});
    emit_long_opening(writing, UINT64_C(3) * MOST_MEMORY);
    assert_contains(writing_finish(writing), "m- GoStatusStack 1 runnable; GoStatusStack 99999999 waiting; ");
    assert_false(find_event(&writing->reading, GOTRACE_EV_GO_CREATE, 0)->flags & GOTRACE_OPENING);
    writing_free(writing);
}

static struct reading read_testdata(const char *name)
{
    struct bytes trace = load_testdata(name);
    struct reading reading = read_trace(trace, STRICT);
    free(trace.data);
    return reading;
}

static void assert_all_has_ended(const struct writing *writing)
{
    static const gotrace_type pairs[][2] = {{GOTRACE_EV_GC_BEGIN, GOTRACE_EV_GC_END},
                                            {GOTRACE_EV_STW_BEGIN, GOTRACE_EV_STW_END},
                                            {GOTRACE_EV_GC_SWEEP_BEGIN, GOTRACE_EV_GC_SWEEP_END}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        assert_int_equal(count_records(writing, pairs[i][0]), count_records(writing, pairs[i][1]));
    assert_int_equal(
        count_records(writing, GOTRACE_EV_GO_START),
        count_records(writing, GOTRACE_EV_GO_STOP) + count_records(writing, GOTRACE_EV_GO_BLOCK) +
            count_records(writing, GOTRACE_EV_GO_DESTROY) + count_records(writing, GOTRACE_EV_GO_SYS_BLOCK));
}

static void assert_pieces(const struct reading *original, struct writing *writing, struct random *random)
{
    const gotrace_event *end = original->events + original->count;
    for (const gotrace_event *event = original->events; event < end; writing_continue(writing)) {
        for (uint64_t gap = random_below(random, 100); gap && event < end; gap--)
            assert_int_equal(gotrace_writer_skip(writing->writer, event++), GOTRACE_OK);
        uint64_t bound = UINT64_MAX;
        size_t calls = 0;
        for (uint64_t length = 1 + random_below(random, 400) % (1 + random_below(random, 800));
             length && event < end; length--) {
            bound = gotrace_writer_offset(writing->writer) + allowance(event);
            calls += event->type == GOTRACE_EV_GO_SYSCALL_BEGIN;
            assert_int_equal(gotrace_writer_emit(writing->writer, event++), GOTRACE_OK);
        }
        writing_finish(writing);
        assert_in_range(writing->trace.size, 1, bound);
        assert_int_equal(count_records(writing, GOTRACE_EV_GO_SYSCALL_BEGIN), calls);
        assert_all_has_ended(writing);
    }
}

TEST(pieces_open_alone_and_keep_to_their_bound)
{
    static const char *const names[] = {"go1.5/tour.trace",           "go1.21/busy.trace",
                                        "go1.26/busy.trace",          "go1.26/tour.trace",
                                        "go1.26/cgo-callbacks.trace", "go1.26/flight-recorder.trace"};
    struct random random = {5};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct reading original = read_testdata(names[i]);
        for (size_t j = 0; j < COUNT_OF(old_formats); j++) {
            struct writing *writing = start(old_formats[j], (i + j) % 2 ? 0 : 1 + random_below(&random, 200));
            assert_pieces(&original, writing, &random);
            writing_free(writing);
        }
        reading_free(&original);
    }
}

static int discard(void *context, const void *data, size_t size)
{
    (void)context, (void)data, (void)size;
    return 0;
}

TEST(memory_may_run_out_anywhere)
{
    struct reading original = read_testdata("go1.26/tour.trace");
    gotrace_status status = GOTRACE_E_LIMIT;
    size_t failures = 0;
    for (size_t limit = 1000; status != GOTRACE_OK; limit += 1500) {
        const gotrace_writer_options options = {.size = sizeof options, .version = 21, .max_memory = limit};
        gotrace_writer *writer;
        size_t taken;
        if (gotrace_writer_create(&writer, &options) != GOTRACE_OK)
            continue;
        gotrace_writer_to_callback(writer, discard, NULL);
        gotrace_writer_write(writer, original.events, original.count, &taken);
        gotrace_writer_offset(writer);
        status = gotrace_writer_finish(writer);
        assert_true(status == GOTRACE_OK ? taken == original.count : status == GOTRACE_E_LIMIT);
        failures += status != GOTRACE_OK;
        gotrace_writer_destroy(writer);
    }
    assert_true(failures > 50);
    reading_free(&original);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_format_lacks_becomes_the_nearest_that_it_has),
        cmocka_unit_test(a_prologue_names_goroutines_by_their_entry_or_outermost_frame),
        cmocka_unit_test(a_sample_names_only_a_goroutine_that_has_existed),
        cmocka_unit_test(texts_and_stacks_are_cut_only_at_the_limits_of_v1),
        cmocka_unit_test(a_refused_event_leaves_no_mark),
        cmocka_unit_test(an_opening_of_any_length_streams),
        cmocka_unit_test(pieces_open_alone_and_keep_to_their_bound),
        cmocka_unit_test(memory_may_run_out_anywhere),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
