/* Building events by type and named fields. */
#include "codec.h"

static gotrace_builder b;

#define ASSERT_BUILDS(name, ...)                                                                             \
    do {                                                                                                     \
        assert_int_equal(GOTRACE_BUILD(&b, __VA_ARGS__), GOTRACE_OK);                                        \
        assert_string_equal(b.event.schema->wire_name, name);                                                \
        assert_string_equal(b.message, "");                                                                  \
    } while (0)

#define ASSERT_FAILS(status, cause, ...)                                                                     \
    do {                                                                                                     \
        assert_int_equal(GOTRACE_BUILD(&b, __VA_ARGS__), status);                                            \
        assert_contains(b.message, cause);                                                                   \
        assert_true((b.event.schema == NULL) == ((status) < 0));                                             \
    } while (0)

static void one_line_serves_every_format(void **state)
{
    (void)state;
    const gotrace_format *format;
    for (size_t i = 0; (format = gotrace_format_at(i)); i++) {
        ASSERT_BUILDS(format->family == 1 ? "GoBlockSend" : "GoBlock", format->version, GOTRACE_EV_GO_BLOCK,
                      GOTRACE_TEXT(REASON, "chan send"), GOTRACE_NUMBER(REASON, 4), GOTRACE_NUMBER(STACK, 9));
        gotrace_text reason;
        assert_true(gotrace_event_text(&b.event, GOTRACE_FIELD_REASON, &reason));
        assert_int_equal(reason.size, 9);
        assert_memory_equal(reason.data, "chan send", 9);
        assert_int_equal(number_of(&b.event, GOTRACE_FIELD_STACK), 9);
    }
}

static void the_fields_choose_the_v1_record(void **state)
{
    (void)state;
    ASSERT_BUILDS("GoStartLocal", 21, GOTRACE_EV_GO_START, GOTRACE_NUMBER(TARGET, 1));
    ASSERT_BUILDS("GoStart", 21, GOTRACE_EV_GO_START, GOTRACE_NUMBER(TARGET, 1), GOTRACE_NUMBER(SEQ, 0));
    ASSERT_BUILDS("GoStartLabel", 21, GOTRACE_EV_GO_START, GOTRACE_NUMBER(LABEL, 1));
    ASSERT_BUILDS("GoBlock", 21, GOTRACE_EV_GO_BLOCK);
    ASSERT_BUILDS("GoStop", 21, GOTRACE_EV_GO_BLOCK, GOTRACE_TEXT(REASON, "forever"));
    ASSERT_BUILDS("GoPreempt", 5, GOTRACE_EV_GO_STOP, GOTRACE_TEXT(REASON, "preempted"));
    ASSERT_BUILDS("GoInSyscall", 7, GOTRACE_EV_GO_STATUS, GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_SYSCALL));
    ASSERT_BUILDS("GCSweepDone", 9, GOTRACE_EV_GC_SWEEP_END);
    assert_int_equal(number_of(&b.event, GOTRACE_FIELD_SWEPT), 0);
    ASSERT_BUILDS("UserRegion", 11, GOTRACE_EV_USER_REGION_END);
    assert_int_equal(b.event.type, GOTRACE_EV_USER_REGION_END);
    assert_int_equal(number_of(&b.event, GOTRACE_FIELD_MODE), 1);
    ASSERT_BUILDS("STWStart", 19, GOTRACE_EV_STW_BEGIN, GOTRACE_TEXT(REASON, "GC sweep termination"));
    assert_int_equal(number_of(&b.event, GOTRACE_FIELD_KIND), 1);
    ASSERT_BUILDS("STWStart", 21, GOTRACE_EV_STW_BEGIN, GOTRACE_TEXT(REASON, "GC sweep termination"));
    assert_int_equal(number_of(&b.event, GOTRACE_FIELD_KIND), 2);
}

static void texts_stacks_and_context_are_set_for_the_writer(void **state)
{
    (void)state;
    const gotrace_frame frames[2] = {{.pc = 1}, {.pc = 2}};
    ASSERT_BUILDS("GoCreate", 0, GOTRACE_EV_GO_CREATE, GOTRACE_STACK(TARGET_STACK, frames, 2),
                  GOTRACE_CONTEXT(TIME, 5), GOTRACE_CONTEXT(THREAD, 6), GOTRACE_CONTEXT(GOROUTINE, 7));
    assert_ptr_equal(b.event.resolved->stacks[1].frames, frames);
    assert_int_equal(b.event.resolved->stacks[0].count, 0);
    assert_int_equal(b.event.flags, GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD | GOTRACE_KNOWS_GOROUTINE);
    assert_true(b.event.time == 5 && b.event.thread == 6 && b.event.goroutine == 7);
    assert_int_equal(b.event.proc, GOTRACE_NONE);
    ASSERT_BUILDS("UserLog", 0, GOTRACE_EV_USER_LOG, GOTRACE_BYTES(VALUE, "a\0b", 3),
                  GOTRACE_TEXT(KEY, NULL));
    assert_int_equal(b.event.resolved->texts[1].size, 3);
    assert_int_equal(b.event.resolved->stacks[1].count, 0);
    ASSERT_BUILDS("ProcStop", 0, GOTRACE_EV_PROC_STOP);
    assert_null(b.event.resolved);
}

static void what_cannot_be_built_says_why(void **state)
{
    (void)state;
    static const gotrace_wire_frame frames[1001];
    ASSERT_FAILS(GOTRACE_E_UNSUPPORTED, "Go 1.99", 99, GOTRACE_EV_PROC_STOP);
    ASSERT_FAILS(GOTRACE_E_UNSUPPORTED, "1.22 has no GoSwitch", 22, GOTRACE_EV_GO_SWITCH);
    ASSERT_FAILS(GOTRACE_E_UNSUPPORTED, "1.26 has no GoSysBlock", 0, GOTRACE_EV_GO_SYS_BLOCK);
    ASSERT_FAILS(GOTRACE_E_UNSUPPORTED, "no such type", 21, (gotrace_type)99);
    ASSERT_FAILS(GOTRACE_E_UNSUPPORTED, "`status`", 21, GOTRACE_EV_GO_STATUS,
                 GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_RUNNING));
    ASSERT_FAILS(GOTRACE_E_MISUSE, "`task`", 0, GOTRACE_EV_GO_START, GOTRACE_NUMBER(TASK, 1));
    ASSERT_FAILS(GOTRACE_E_MISUSE, "`target`", 0, GOTRACE_EV_GO_START, GOTRACE_TEXT(TARGET, "1"));
    ASSERT_FAILS(GOTRACE_E_MISUSE, "`frames`", 0, GOTRACE_EV_GO_START, GOTRACE_FRAMES(frames, 1));
    ASSERT_FAILS(GOTRACE_E_MISUSE, "NULL", 0, GOTRACE_EV_STRING, GOTRACE_BYTES(DATA, NULL, 1));
    ASSERT_FAILS(GOTRACE_E_LIMIT, "`frames`", 21, GOTRACE_EV_STACK, GOTRACE_FRAMES(frames, 1001));
    ASSERT_FAILS(GOTRACE_LOSSY, "`seq`", 5, GOTRACE_EV_GO_START, GOTRACE_NUMBER(SEQ, 1));
    ASSERT_FAILS(GOTRACE_LOSSY, "`reason`", 21, GOTRACE_EV_GO_BLOCK, GOTRACE_TEXT(REASON, "synctest"));
    assert_string_equal(b.event.schema->wire_name, "GoBlock");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_line_serves_every_format),
        cmocka_unit_test(the_fields_choose_the_v1_record),
        cmocka_unit_test(texts_stacks_and_context_are_set_for_the_writer),
        cmocka_unit_test(what_cannot_be_built_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
