/* Texts and stacks: each once, and cut to what the format holds. */
#include "writer/writing.h"

#include <stdio.h>

static struct writing *start_running(void)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing, RUNNING);
    return writing;
}

static void log_stack(struct writing *writing, const gotrace_frame *frames, size_t count)
{
    WRITE(writing, 100, GOTRACE_EV_USER_LOG, GOTRACE_STACK(STACK, frames, count));
}

static gotrace_stack logged_stack(const struct writing *writing, size_t index)
{
    return find_event(&writing->reading, GOTRACE_EV_USER_LOG, index)->resolved->stacks[0];
}

TEST(each_text_and_stack_is_written_once_a_generation)
{
    struct writing *writing = writing_start((gotrace_writer_options){0});
    emit_script(writing, RUNNING
                "UserLog 0 'a' 'b' 1; UserLog 0 'b' 'work.go' 1; GoLabel 'a'; GoLabel ''; |; GoLabel 'b'");
    assert_contains(writing_finish(writing),
                    "UserLog 0 'a' 'b'; UserLog 0 'b' 'work.go'; GoLabel 'a'; GoLabel; |");
    assert_int_equal(count_records(writing, GOTRACE_EV_STRING), 4 + 1);
    assert_int_equal(count_records(writing, GOTRACE_EV_STACK), 1);
    assert_null(gotrace_writer_warning(writing->writer, 0));
    writing_free(writing);
}

TEST(nothing_is_borrowed_and_ids_are_ignored)
{
    struct writing *writing = start_running();
    char text[] = "a\0\xff";
    gotrace_frame frame = *script_stack;
    for (uint64_t i = 0; i < 2; i++, text[0]++, frame.line++, frame.pc++)
        WRITE(writing, 100, GOTRACE_EV_USER_LOG, GOTRACE_BYTES(VALUE, text, 3),
              GOTRACE_STACK(STACK, &frame, 1), GOTRACE_NUMBER(KEY, 77), GOTRACE_NUMBER(DT, 5000));
    WRITE(writing, 100, GOTRACE_EV_GO_BLOCK, GOTRACE_NUMBER(REASON, 1), GOTRACE_NUMBER(STACK, 1));
    assert_contains(writing_finish(writing), "GoBlock; |");
    for (size_t i = 0; i < 2; i++) {
        const gotrace_event *log = find_event(&writing->reading, GOTRACE_EV_USER_LOG, i);
        assert_text(log, GOTRACE_FIELD_KEY, "");
        assert_memory_equal(log->resolved->texts[1].data, i ? "b\0\xff" : "a\0\xff", 3);
        assert_int_equal(logged_stack(writing, i).frames->line, 12 + i);
        assert_int_equal(log->time, 100);
    }
    writing_free(writing);
}

TEST(a_redacted_stack_is_not_taken_for_its_original)
{
    struct writing *writing = start_running();
    const gotrace_frame redacted = {0x2000, 1, {"hidden", 6}, {"", 0}};
    const gotrace_frame *frames[] = {script_stack, script_stack, &redacted, script_stack, NULL};
    log_stack(writing, NULL, 0);
    for (size_t i = 0; frames[i]; i++) {
        writing->builder.resolved.stacks[0] = (gotrace_stack){frames[i], 1, 99};
        write_built(writing, GOTRACE_OK);
    }
    writing_finish(writing);
    for (size_t i = 0; frames[i]; i++)
        assert_int_equal(logged_stack(writing, i + 1).frames->pc, frames[i]->pc);
    assert_int_equal(count_records(writing, GOTRACE_EV_STACK), 2);
    writing_free(writing);
}

TEST(a_text_keeps_its_start_and_a_name_its_end)
{
    char text[1026];
    memset(text, '.', sizeof text);
    text[0] = '<';
    text[sizeof text - 1] = '>';
    const gotrace_frame frame = {1, 1, {text, sizeof text}, {text, 1024}};
    struct writing *writing = start_running();
    WRITE(writing, 100, GOTRACE_EV_GO_LABEL, GOTRACE_BYTES(LABEL, text, 1024));
    assert_null(gotrace_writer_warning(writing->writer, 0));
    WRITE(writing, 100, GOTRACE_EV_USER_LOG, GOTRACE_BYTES(KEY, text, sizeof text),
          GOTRACE_STACK(STACK, &frame, 1));
    WRITE(writing, 100, GOTRACE_EV_STW_BEGIN, GOTRACE_BYTES(REASON, text, sizeof text));
    writing_finish(writing);
    const gotrace_resolved *log = find_event(&writing->reading, GOTRACE_EV_USER_LOG, 0)->resolved;
    assert_true(log->texts[0].size == 1024 && log->stacks[0].frames->function.size == 1024);
    assert_memory_equal(log->texts[0].data, text, 1024);
    assert_memory_equal(log->stacks[0].frames->function.data, text + 2, 1024);
    assert_contains(writer_warning(writing, GOTRACE_WARNING_SHORTENED), "1026 bytes");
    writing_free(writing);
}

TEST(a_deep_stack_keeps_its_innermost_frames)
{
    gotrace_frame frames[129];
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        frames[i] = (gotrace_frame){UINT64_MAX - i, UINT64_MAX - i, {"f", 1}, {"f.go", 4}};
    struct writing *writing = start_running();
    log_stack(writing, frames, 128);
    assert_null(gotrace_writer_warning(writing->writer, 0));
    log_stack(writing, frames, 129);
    writing_finish(writing);
    gotrace_stack stack = logged_stack(writing, 1);
    assert_true(stack.count == 128 && stack.frames[127].line == frames[127].line);
    assert_contains(writer_warning(writing, GOTRACE_WARNING_SHORTENED), "129 frames");
    writing_free(writing);
}

TEST(a_bare_address_names_its_frame)
{
    const gotrace_frame frame = {.pc = 0x40abc1};
    struct writing *writing = start_running();
    log_stack(writing, &frame, 1);
    writing_finish(writing);
    assert_int_equal(logged_stack(writing, 0).frames->function.size, 8);
    assert_memory_equal(logged_stack(writing, 0).frames->function.data, "0x40abc1", 8);
    assert_contains(writer_warning(writing, GOTRACE_WARNING_BARE_ADDRESS), "0x40abc1");
    writing_free(writing);
}

/* Go's reader keeps one name and line for each address. */
TEST(frames_that_share_an_address_get_one_each)
{
    gotrace_frame frames[20];
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        frames[i] = (gotrace_frame){0x1000, i, {"f", 1}, {"f.go", 4}};
    struct writing *writing = start_running();
    log_stack(writing, frames, COUNT_OF(frames));
    log_stack(writing, &frames[3], 1);
    writing_finish(writing);
    const gotrace_frame *written = logged_stack(writing, 0).frames;
    for (size_t i = 0; i < COUNT_OF(frames); i++) {
        assert_int_equal(written[i].line, i);
        for (size_t j = 0; j < i; j++)
            assert_int_not_equal(written[i].pc, written[j].pc);
    }
    assert_int_equal(written[0].pc, 0x1000);
    assert_int_equal(logged_stack(writing, 1).frames->pc, written[3].pc);
    assert_contains(writer_warning(writing, GOTRACE_WARNING_REWRITTEN), "0x1000");
    writing_free(writing);
}

/* The walker of writing_finish holds each batch to 65,536 bytes. */
TEST(events_and_tables_are_split_into_batches)
{
    enum { LOGS = 12000 };
    struct writing *writing = start_running();
    char value[32];
    for (unsigned i = 0; i < LOGS; i++) {
        const gotrace_frame frame = {0x10000 + i, i, {"f", 1}, {"f.go", 4}};
        snprintf(value, sizeof value, "value %u", i);
        WRITE(writing, 100 + i, GOTRACE_EV_USER_LOG, GOTRACE_TEXT(VALUE, value),
              GOTRACE_STACK(STACK, &frame, 1));
        WRITE(writing, 100 + i, GOTRACE_EV_CPU_SAMPLE, GOTRACE_STACK(STACK, &frame, 1));
    }
    writing_finish(writing);
    assert_true(count_records(writing, GOTRACE_EV_STRINGS) > 1 &&
                count_records(writing, GOTRACE_EV_STACKS) > 1);
    assert_true(count_records(writing, GOTRACE_EV_CPU_SAMPLES) > 1);
    assert_int_equal(count_of(&writing->reading, GOTRACE_EV_CPU_SAMPLE), LOGS);
    const gotrace_event *last = find_event(&writing->reading, GOTRACE_EV_USER_LOG, LOGS - 1);
    assert_text(last, GOTRACE_FIELD_VALUE, value);
    assert_int_equal(last->time, 100 + LOGS - 1);
    assert_int_equal(logged_stack(writing, LOGS - 1).frames->line, LOGS - 1);
    writing_free(writing);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_text_and_stack_is_written_once_a_generation),
        cmocka_unit_test(nothing_is_borrowed_and_ids_are_ignored),
        cmocka_unit_test(a_redacted_stack_is_not_taken_for_its_original),
        cmocka_unit_test(a_text_keeps_its_start_and_a_name_its_end),
        cmocka_unit_test(a_deep_stack_keeps_its_innermost_frames),
        cmocka_unit_test(a_bare_address_names_its_frame),
        cmocka_unit_test(frames_that_share_an_address_get_one_each),
        cmocka_unit_test(events_and_tables_are_split_into_batches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
