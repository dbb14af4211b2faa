/* Reading an event's fields, copying it and describing it. */
#include "agree.h"

/* The last event of a trace. It borrows from the trace alone, which is in one piece. */
static gotrace_event last_event(const uint8_t *trace, size_t size)
{
    void *memory;
    gotrace_decoder *decoder = make_decoder(GOTRACE_PATH_FASTEST, 0, &memory);
    gotrace_event last = {0};
    gotrace_decoder_from_memory(decoder, trace, size);
    for (gotrace_event event; gotrace_decoder_next(decoder, &event) == GOTRACE_OK;)
        last = event;
    assert_int_equal(gotrace_decoder_offset(decoder), size);
    free(memory);
    return last;
}

static gotrace_event latest_event(gotrace_type type, const gotrace_resolved *resolved)
{
    return (gotrace_event){
        .schema = gotrace_format_schema(gotrace_format_find(0), type),
        .resolved = resolved,
        .type = (uint16_t)type,
        .thread = GOTRACE_NONE,
        .proc = GOTRACE_NONE,
        .goroutine = GOTRACE_NONE,
    };
}

static uint64_t number(const gotrace_event *event, gotrace_field field)
{
    uint64_t value = 0;
    assert_true(gotrace_event_number(event, field, &value));
    return value;
}

static void assert_text(const gotrace_event *event, gotrace_field field, const char *want)
{
    gotrace_text text;
    assert_true(gotrace_event_text(event, field, &text));
    assert_int_equal(text.size, strlen(want));
    assert_memory_equal(text.data, want, text.size);
}

static void a_field_that_a_format_lacks_is_absent(void **state)
{
    (void)state;
    gotrace_event old = last_event(LITERAL(HEADER_5 "\x41\x02\x00\x10\x4e\x01\x05\x2a"));
    gotrace_event new = last_event(LITERAL(HEADER(22) "\x01\x01\x07\x10\x04\x10\x05\x2a\x03"));
    assert_int_equal(old.type, GOTRACE_EV_GO_START);
    assert_int_equal(new.type, GOTRACE_EV_GO_START);
    assert_int_equal(number(&old, GOTRACE_FIELD_TARGET), 42);
    assert_int_equal(number(&new, GOTRACE_FIELD_TARGET), 42);
    assert_int_equal(number(&new, GOTRACE_FIELD_SEQ), 3);
    uint64_t untouched = 99;
    assert_false(gotrace_event_number(&old, GOTRACE_FIELD_SEQ, &untouched));
    assert_int_equal(untouched, 99);
}

static void a_text_is_implied_inline_or_an_id(void **state)
{
    (void)state;
    gotrace_text text;
    gotrace_stack stack;
    uint64_t value;
    gotrace_event event = last_event(LITERAL(HEADER(21) "\x56\x01\x09"));
    assert_text(&event, GOTRACE_FIELD_REASON, "chan send");
    assert_false(gotrace_event_number(&event, GOTRACE_FIELD_REASON, &value));
    assert_false(gotrace_event_stack(&event, GOTRACE_FIELD_STACK, &stack));
    assert_int_equal(number(&event, GOTRACE_FIELD_STACK), 9);

    event = last_event(LITERAL(HEADER(21) "\xf0\x04\x01\x02\x03\x04\x02hi"));
    assert_text(&event, GOTRACE_FIELD_VALUE, "hi");
    assert_false(gotrace_event_text(&event, GOTRACE_FIELD_KEY, &text));
    assert_false(gotrace_event_text(&event, GOTRACE_FIELD_TASK, &text));
    assert_false(gotrace_event_text(&event, GOTRACE_FIELD_NAME, &text));
    assert_int_equal(number(&event, GOTRACE_FIELD_KEY), 3);
}

static void old_records_speak_the_latest_vocabulary(void **state)
{
    (void)state;
    gotrace_event event = last_event(LITERAL(HEADER(19) "\x49\x01\x01"));
    assert_text(&event, GOTRACE_FIELD_REASON, "GC sweep termination");
    event = last_event(LITERAL(HEADER(21) "\x49\x01\x01"));
    assert_text(&event, GOTRACE_FIELD_REASON, "GC mark termination");
    event = last_event(LITERAL(HEADER(21) "\x49\x01\x7f"));
    assert_text(&event, GOTRACE_FIELD_REASON, "unknown");

    event = last_event(LITERAL(HEADER(21) "\x60\x01\x05"));
    assert_int_equal(event.type, GOTRACE_EV_GO_STATUS);
    assert_int_equal(number(&event, GOTRACE_FIELD_STATUS), GOTRACE_GOROUTINE_SYSCALL);
    assert_int_equal(last_event(LITERAL(HEADER(21) "\xef\x05\x01\x00\x01\x01\x00")).type,
                     GOTRACE_EV_USER_REGION_END);
}

static void a_sample_has_its_own_time_and_context(void **state)
{
    (void)state;
    gotrace_event event = last_event(LITERAL(HEADER(22) "\x01\x01\x07\x10\x07\x06\x07\x63\x08\x02\x00\x01"));
    assert_int_equal(event.flags, GOTRACE_KNOWS_TICKS | GOTRACE_KNOWS_THREAD | GOTRACE_KNOWS_PROC |
                                      GOTRACE_KNOWS_GOROUTINE);
    assert_int_equal(event.ticks, 99);
    assert_int_equal(event.thread, 8);
    assert_int_equal(event.proc, 2);
    assert_int_equal(event.goroutine, GOTRACE_NONE);

    /* In v1 its dt still moves the batch's clock, and its proc is not the batch's. */
    event = last_event(LITERAL(HEADER(19) "\x41\x00\x10\xf1\x05\x03\x63\x02\x09\x01\x06\x01"));
    assert_int_equal(event.ticks, 16 + 3 + 1);
    assert_int_equal(event.proc, 0);
}

static void an_experimental_batch_is_opaque_bytes(void **state)
{
    (void)state;
    gotrace_event event = last_event(LITERAL(HEADER(23) "\x31\x81\x02\x07\x10\x03xyz"));
    assert_int_equal(number(&event, GOTRACE_FIELD_EXPERIMENT), 0x81); /* A byte, not a varint. */
    assert_int_equal(number(&event, GOTRACE_FIELD_GENERATION), 2);
    assert_text(&event, GOTRACE_FIELD_DATA, "xyz");
}

static void frames_are_read_in_both_layouts(void **state)
{
    (void)state;
    gotrace_wire_frame frame;
    size_t position = 0;
    gotrace_event event = last_event(LITERAL(HEADER_5 "\xc3\x05\x01\x02\x80\x01\x07"));
    assert_true(gotrace_event_next_frame(&event, &position, &frame));
    assert_memory_equal(&frame, &((gotrace_wire_frame){.pc = 128}), sizeof frame);
    assert_true(gotrace_event_next_frame(&event, &position, &frame));
    assert_int_equal(frame.pc, 7);
    assert_false(gotrace_event_next_frame(&event, &position, &frame));

    position = 0;
    event = last_event(
        LITERAL(HEADER(19) "\xc3\x86\x80\x80\x80\x80\x80\x80\x80\x80\x00\x01\x01\x05\x06\x07\x08"));
    assert_int_equal(event.flags, GOTRACE_PADDED);
    assert_true(gotrace_event_next_frame(&event, &position, &frame));
    assert_memory_equal(&frame, &((gotrace_wire_frame){.pc = 5, .function_id = 6, .file_id = 7, .line = 8}),
                        sizeof frame);
}

static void a_copy_borrows_nothing(void **state)
{
    (void)state;
    for (size_t slack = 0; slack < 16; slack++) {
        char names[] = "keyvaluemain.fmain.go";
        gotrace_frame frames[] = {{1, 2, {names + 8, 6}, {names + 14, 7}}, {.pc = 3}, {.pc = 4}};
        gotrace_resolved resolved = {{{names, 3}, {names + 3, 5}}, {{frames, 2, 77}, {frames + 2, 1, 0}}};
        gotrace_event event = latest_event(GOTRACE_EV_USER_LOG, &resolved);
        gotrace_event copy = {0};
        size_t size = gotrace_event_copy(&copy, &event, NULL, 0);
        struct guarded memory = guard_copy(NULL, size + slack);
        assert_int_equal(gotrace_event_copy(&copy, &event, memory.data, size - 1), size);
        assert_null(copy.schema);
        assert_int_equal(gotrace_event_copy(&copy, &event, memory.data, size), size);
        memset(names, 0, sizeof names);
        memset(frames, 0, sizeof frames);
        memset(&resolved, 0, sizeof resolved);
        memset(memory.data + size, 0xee, slack);

        gotrace_stack stack;
        assert_text(&copy, GOTRACE_FIELD_KEY, "key");
        assert_text(&copy, GOTRACE_FIELD_VALUE, "value");
        assert_true(gotrace_event_stack(&copy, GOTRACE_FIELD_STACK, &stack));
        assert_true(stack.count == 2 && stack.digest == 77 && stack.frames[0].line == 2 &&
                    stack.frames[1].pc == 3);
        assert_memory_equal(stack.frames[0].function.data, "main.f", 6);
        assert_memory_equal(stack.frames[0].file.data, "main.go", 7);
        assert_int_equal(copy.resolved->stacks[1].frames[0].pc, 4);
        guard_free(&memory);
    }
}

static void a_copy_keeps_inline_bytes_and_may_replace_its_original(void **state)
{
    (void)state;
    uint8_t trace[] = HEADER(21) "\x25\x01\x02hi";
    char memory[2];
    gotrace_event event = last_event(trace, sizeof trace - 1);
    assert_int_equal(gotrace_event_copy(&event, &event, memory, sizeof memory), 2);
    memset(trace, 0, sizeof trace);
    assert_text(&event, GOTRACE_FIELD_DATA, "hi");

    gotrace_event plain = latest_event(GOTRACE_EV_PROC_STOP, NULL);
    assert_int_equal(gotrace_event_copy(&event, &plain, NULL, 0), 0);
    assert_int_equal(event.type, GOTRACE_EV_PROC_STOP);
}

/* Also into every buffer that is too small. */
static void assert_description(const gotrace_event *event, const char *want)
{
    size_t length = strlen(want);
    assert_int_equal(gotrace_event_describe(event, NULL, 0), length);
    for (size_t size = length + 1; size > 0; size--) {
        struct guarded buffer = guard_copy(NULL, size);
        assert_int_equal(gotrace_event_describe(event, (char *)buffer.data, size), length);
        assert_memory_equal(buffer.data, want, size - 1);
        assert_int_equal(buffer.data[size - 1], '\0');
        guard_free(&buffer);
    }
}

static void a_description_has_type_context_and_fields(void **state)
{
    (void)state;
    gotrace_event event = last_event(LITERAL(HEADER(21) "\x41\x03\x10\x56\x01\x09"));
    assert_description(&event, "GoBlock p=3 dt=1 stack=9 reason=\"chan send\"");

    const gotrace_frame frames[] = {{.function = {"main.f", 6}}, {.pc = 1}, {.pc = 0xabc}};
    gotrace_resolved resolved = {.stacks = {{frames, 2, 0}, {frames + 2, 1, 0}}};
    event = latest_event(GOTRACE_EV_GO_CREATE, &resolved);
    event.flags = GOTRACE_KNOWS_TIME | GOTRACE_INVENTED;
    event.time = 1500;
    event.thread = 0;
    event.goroutine = 1;
    event.args[1] = 2;
    assert_description(&event,
                       "GoCreate time=1500 m=0 g=1 target=2 target_stack=0xabc stack=main.f(+1) (invented)");
}

static void a_description_keeps_text_from_steering_a_terminal(void **state)
{
    (void)state;
    static const char text[] =
        "\"\\\n\x1b[0m\0\x7f \xc3\xa9 \xc2\x9b \xe2\x80\xa8 \xff\xc0\x80\xed\xa0\x80\xe2\x82";
    gotrace_resolved resolved = {.texts = {{text, sizeof text - 1}}};
    gotrace_event event = latest_event(GOTRACE_EV_GO_BLOCK, &resolved);
    assert_description(&event, "GoBlock dt=0 reason=\"\\\"\\\\\\n\\x1b[0m\\x00\\x7f \xc3\xa9 \\u009b \\u2028 "
                               "\\xff\\xc0\\x80\\xed\\xa0\\x80\\xe2\\x82\" stack=none");

    /* As Go's strconv.Quote has them. */
    static const char rare[] = "\a\v\xc2\xa0\xf3\xa0\x80\x81";
    resolved.texts[0] = (gotrace_text){rare, sizeof rare - 1};
    assert_description(&event, "GoBlock dt=0 reason=\"\\a\\v\\u00a0\\U000e0001\" stack=none");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_field_that_a_format_lacks_is_absent),
        cmocka_unit_test(a_text_is_implied_inline_or_an_id),
        cmocka_unit_test(old_records_speak_the_latest_vocabulary),
        cmocka_unit_test(a_sample_has_its_own_time_and_context),
        cmocka_unit_test(an_experimental_batch_is_opaque_bytes),
        cmocka_unit_test(frames_are_read_in_both_layouts),
        cmocka_unit_test(a_copy_borrows_nothing),
        cmocka_unit_test(a_copy_keeps_inline_bytes_and_may_replace_its_original),
        cmocka_unit_test(a_description_has_type_context_and_fields),
        cmocka_unit_test(a_description_keeps_text_from_steering_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
