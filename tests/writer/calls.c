/* The writer's calls: its numbering and times, refusals, outputs and options. */
#include "writer/writing.h"

#include <errno.h>
#include <unistd.h>

static gotrace_status try_script(struct writing *writing, const char *script)
{
    return script_play(writing->writer, gotrace_writer_emit, script);
}

TEST(sequence_numbers_are_the_writers_own)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing,
                RUNNING "GoBlock; GoUnblock 1 77; GoStart 1 77; GoSyscallBegin 77; m2 ProcSteal 0 77 1; "
                        "m1 GoSyscallEndBlocked; ProcStart 0 77; GoStart 1 77; GCBegin 77; GCEnd 77");
    writing_finish(writing);
    assert_int_equal(number_of(find_event(&writing->reading, GOTRACE_EV_GO_START, 1), GOTRACE_FIELD_SEQ), 3);
    assert_int_equal(number_of(find_event(&writing->reading, GOTRACE_EV_PROC_START, 0), GOTRACE_FIELD_SEQ),
                     3);
    assert_int_equal(number_of(find_event(&writing->reading, GOTRACE_EV_GC_END, 0), GOTRACE_FIELD_SEQ), 2);
    writing_free(writing);
}

TEST(a_tie_between_threads_is_parted)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing,
                TWO_RUNNING "@100 HeapAlloc 1; @100 HeapAlloc 2; m1 @100 HeapAlloc 3; m2 @100 HeapAlloc 4; "
                            "m1 @200 HeapAlloc 5; @0x7fffffffffffff00 HeapAlloc 6");
    assert_contains(writing_finish(writing),
                    "HeapAlloc 1; HeapAlloc 2; m1 HeapAlloc 3; m2 HeapAlloc 4; m1 HeapAlloc 5");
    const uint64_t times[] = {100, 100, 101, 102, 200, 0x7fffffffffffff00};
    for (size_t i = 0; i < COUNT_OF(times); i++)
        assert_int_equal(find_event(&writing->reading, GOTRACE_EV_HEAP_ALLOC, i)->time, times[i]);
    writing_free(writing);
}

TEST(a_sample_is_placed_by_its_context)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing, RUNNING);
    WRITE(writing, 500, GOTRACE_EV_CPU_SAMPLE, GOTRACE_CONTEXT(PROC, 3), GOTRACE_CONTEXT(GOROUTINE, 4));
    WRITE(writing, 600, GOTRACE_EV_CPU_SAMPLE);
    assert_contains(writing_finish(writing), "CPUSample 1 3 4; CPUSample 1 - 0");
    assert_int_equal(find_event(&writing->reading, GOTRACE_EV_CPU_SAMPLE, 0)->time, 500);
    writing_free(writing);
}

TEST(a_refused_event_leaves_no_mark)
{
    static const char *const refusals[][2] = {
        {"@9000 GoStart 7", "needs goroutine 7 to be runnable"},
        {"@9000 GoUnblock 1", "to be blocked, but it is running"},
        {"@9000 m2 GoBlock 'new text' 1", "needs a proc"},
        {"@9000 STWEnd", "has not begun"},
        {"@9000 UserRegionEnd 0 'b'", "innermost open region is \"a\""},
        {"@5 HeapAlloc", "time 5"},
        {"@0x8000000000000000 HeapAlloc", "2^63"},
        {"@9000 Frequency 5", "framing"},
        {"@9000 String 1 'text'", "framing"},
        {"@9000 ExperimentalBatch 256", "larger experiment"},
    };
    const char *before = RUNNING "UserRegionBegin 0 'a'";
    const char *after = "@100 GoBlock 'sleep'";
    struct writing *clean = writing_start((gotrace_writer_options){0});
    emit_script(clean, before);
    emit_script(clean, after);
    const char *story = writing_finish(clean);
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        struct writing *writing = writing_start((gotrace_writer_options){0});
        emit_script(writing, before);
        assert_int_equal(try_script(writing, refusals[i][0]), GOTRACE_E_MISUSE);
        assert_contains(gotrace_writer_error(writing->writer)->message, refusals[i][1]);
        emit_script(writing, after);
        assert_string_equal(writing_finish(writing), story);
        assert_in_range(find_event(&writing->reading, GOTRACE_EV_GO_BLOCK, 0)->time, 100, 101);
        assert_int_equal(writing->trace.size, clean->trace.size);
        writing_free(writing);
    }
    writing_free(clean);
}

TEST(a_refused_event_opens_nothing_at_its_time)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    assert_int_equal(try_script(writing, "@9000 GoStart 7"), GOTRACE_E_MISUSE);
    skip_script(writing, RUNNING);
    emit_script(writing, "@100 HeapAlloc; |");
    assert_int_equal(try_script(writing, "@9000 GoStart 7"), GOTRACE_E_MISUSE);
    emit_script(writing, "@200 HeapAlloc");
    writing_finish(writing);
    assert_int_equal(find_event(&writing->reading, GOTRACE_EV_HEAP_ALLOC, 0)->time, 100);
    assert_int_equal(find_event(&writing->reading, GOTRACE_EV_HEAP_ALLOC, 1)->time, 200);
    writing_free(writing);
}

TEST(only_events_of_the_latest_format_are_taken)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    gotrace_event *event = &writing->builder.event;
    GOTRACE_BUILD(&writing->builder, 21, GOTRACE_EV_PROC_STOP);
    event->offset = 1234;
    assert_int_equal(gotrace_writer_emit(writing->writer, event), GOTRACE_E_MISUSE);
    assert_contains(gotrace_writer_error(writing->writer)->message, "latest format");
    assert_int_equal(gotrace_writer_error(writing->writer)->offset, 1234);
    const uint16_t types[] = {0, 100, GOTRACE_EV_GO_START, UINT16_MAX};
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        *event = (gotrace_event){.type = types[i]};
        assert_int_equal(gotrace_writer_emit(writing->writer, event), GOTRACE_E_MISUSE);
        assert_int_equal(gotrace_writer_skip(writing->writer, event), GOTRACE_E_MISUSE);
    }
    assert_string_equal(writing_finish(writing), "|; ");
    writing_free(writing);
}

TEST(a_finish_or_reset_takes_the_output_away)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing, RUNNING "ExperimentalBatch 0");
    writing_finish(writing);
    assert_int_equal(try_script(writing, "@100 HeapAlloc"), GOTRACE_E_MISUSE);
    assert_contains(gotrace_writer_error(writing->writer)->message, "no output");
    gotrace_writer_reset(writing->writer);
    assert_int_equal(gotrace_writer_error(writing->writer)->status, GOTRACE_OK);
    assert_null(gotrace_writer_warning(writing->writer, 0));
    assert_int_equal(gotrace_writer_finish(writing->writer), GOTRACE_E_MISUSE);
    writing_continue(writing);
    emit_script(writing, "GoStatus 1 none waiting");
    assert_string_equal(writing_finish(writing), "m1 GoStatus 1 waiting; |; ");
    writing_free(writing);
}

static gotrace_status write_story(gotrace_writer *writer)
{
    gotrace_status status = script_play(writer, gotrace_writer_emit, RUNNING "GoLabel 'a'; |; GoBlock 'b' 1");
    return status == GOTRACE_OK ? gotrace_writer_finish(writer) : status;
}

TEST(every_output_gets_the_same_bytes)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    assert_int_equal(write_story(writing->writer), GOTRACE_OK);
    struct bytes expected = writing->trace;

    struct guarded memory = guard_copy(NULL, expected.size);
    for (size_t lack = expected.size + 1; lack-- > 0;) {
        gotrace_writer_reset(writing->writer);
        gotrace_writer_to_memory(writing->writer, memory.data + lack, expected.size - lack);
        assert_int_equal(write_story(writing->writer), lack ? GOTRACE_E_IO : GOTRACE_OK);
    }
    assert_memory_equal(memory.data, expected.data, expected.size);

    int ends[2];
    assert_int_equal(pipe(ends), 0);
    gotrace_writer_reset(writing->writer);
    gotrace_writer_to_fd(writing->writer, ends[1]);
    assert_int_equal(write_story(writing->writer), GOTRACE_OK);
    assert_int_equal(close(ends[1]), 0);
    assert_int_equal(read(ends[0], memset(memory.data, 0, expected.size), expected.size), expected.size);
    assert_memory_equal(memory.data, expected.data, expected.size);
    close(ends[0]);
    guard_free(&memory);
    writing_free(writing);
}

static int fail_to_write(void *calls, const void *data, size_t size)
{
    (void)data, (void)size;
    ++*(int *)calls;
    return ENOSPC;
}

TEST(a_failed_write_lasts_until_a_reset)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    int calls = 0;
    gotrace_writer_to_callback(writing->writer, fail_to_write, &calls);
    assert_int_equal(write_story(writing->writer), GOTRACE_E_IO);
    assert_int_equal(try_script(writing, "@900 HeapAlloc"), GOTRACE_E_IO);
    assert_int_equal(try_script(writing, "@900 GoStart 7"), GOTRACE_E_IO);
    assert_int_equal(script_play(writing->writer, gotrace_writer_skip, "@900 HeapAlloc"), GOTRACE_E_IO);
    assert_int_equal(gotrace_writer_finish(writing->writer), GOTRACE_E_IO);
    writing_continue(writing);
    assert_int_equal(try_script(writing, "@900 HeapAlloc"), GOTRACE_E_IO);
    assert_int_equal(gotrace_writer_error(writing->writer)->system_error, ENOSPC);
    assert_int_equal(calls, 1);

    gotrace_writer_reset(writing->writer);
    writing_continue(writing);
    assert_int_equal(write_story(writing->writer), GOTRACE_OK);
    writing_free(writing);
}

TEST(options_and_the_memory_limit_are_checked)
{
    const gotrace_allocator hollow = {0};
    const uint32_t size = sizeof(gotrace_writer_options);
    const struct {
        gotrace_writer_options options;
        gotrace_status status;
    } cases[] = {
        {{.size = 0}, GOTRACE_E_MISUSE},
        {{.size = size, .version = 4}, GOTRACE_E_UNSUPPORTED},
        {{.size = size, .version = 99}, GOTRACE_E_UNSUPPORTED},
        {{.size = size, .max_memory = 100}, GOTRACE_E_LIMIT},
        {{.size = size, .allocator = &hollow}, GOTRACE_E_MISUSE},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        gotrace_writer *writer;
        assert_int_equal(gotrace_writer_create(&writer, &cases[i].options), cases[i].status);
        assert_null(writer);
    }

    struct writing *writing = writing_start((gotrace_writer_options){.max_memory = 300000});
    gotrace_status status = try_script(writing, RUNNING);
    for (uint64_t id = 2; status == GOTRACE_OK && id < 300000; id++) {
        GOTRACE_BUILD(&writing->builder, 0, GOTRACE_EV_GO_CREATE, GOTRACE_NUMBER(TARGET, id),
                      GOTRACE_CONTEXT(THREAD, 1), GOTRACE_CONTEXT(TIME, 100));
        status = gotrace_writer_emit(writing->writer, &writing->builder.event);
    }
    assert_int_equal(status, GOTRACE_E_LIMIT);
    assert_int_equal(gotrace_writer_finish(writing->writer), GOTRACE_E_LIMIT);
    assert_contains(gotrace_writer_error(writing->writer)->message, "300000");
    assert_int_equal(gotrace_writer_error(writing->writer)->limit, GOTRACE_LIMIT_MEMORY);
    writing_free(writing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sequence_numbers_are_the_writers_own),
        cmocka_unit_test(a_tie_between_threads_is_parted),
        cmocka_unit_test(a_sample_is_placed_by_its_context),
        cmocka_unit_test(a_refused_event_leaves_no_mark),
        cmocka_unit_test(a_refused_event_opens_nothing_at_its_time),
        cmocka_unit_test(only_events_of_the_latest_format_are_taken),
        cmocka_unit_test(a_finish_or_reset_takes_the_output_away),
        cmocka_unit_test(every_output_gets_the_same_bytes),
        cmocka_unit_test(a_failed_write_lasts_until_a_reset),
        cmocka_unit_test(options_and_the_memory_limit_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
