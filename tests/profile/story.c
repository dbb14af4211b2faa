#include "profile/story.h"

#include <gotrace/writer.h>

#include <stdio.h>
#include <xxhash.h>

enum { ORIGIN = 1000, MOST_FRAMES = 16, MOST_WORDS = 16 };

static gotrace_writer *writer;
static uint8_t memory[1 << 16];

void story_tell(uint64_t time, uint64_t thread, gotrace_type type, const gotrace_value *values)
{
    static gotrace_builder builder;
    assert_int_equal(gotrace_event_build(&builder, 0, type, values), GOTRACE_OK);
    builder.event.time = ORIGIN + time;
    builder.event.thread = thread;
    builder.event.flags |= GOTRACE_KNOWS_TIME | GOTRACE_KNOWS_THREAD;
    if (type == GOTRACE_EV_CPU_SAMPLE) {
        assert_true(gotrace_event_number(&builder.event, GOTRACE_FIELD_TARGET, &builder.event.goroutine));
        builder.event.flags |= GOTRACE_KNOWS_GOROUTINE;
    }
    if (gotrace_writer_emit(writer, &builder.event) != GOTRACE_OK)
        fail_msg("at %u: %s", (unsigned)time, gotrace_writer_error(writer)->message);
}

gotrace_value story_stack(gotrace_field field, const char *names)
{
    static gotrace_frame both[2][MOST_FRAMES];
    gotrace_frame *end = both[field == GOTRACE_FIELD_STACK] + MOST_FRAMES;
    gotrace_frame *first = end;
    while (*names) {
        size_t length = strcspn(names, ">");
        bool is_address = strncmp(names, "0x", 2) == 0;
        *--first = is_address
                       ? (gotrace_frame){.pc = strtoull(names, NULL, 16)}
                       : (gotrace_frame){XXH32(names, length, 0), length, {names, length}, {"a.go", 4}};
        names += length + (names[length] != '\0');
    }
    return (gotrace_value){GOTRACE_VALUE_STACK, field, (uint64_t)(end - first), first};
}

void story_begin(uint64_t unix_seconds)
{
    gotrace_writer_destroy(writer);
    assert_int_equal(gotrace_writer_create(&writer, NULL), GOTRACE_OK);
    gotrace_writer_to_memory(writer, memory, sizeof memory);
    /* Time 0 is that of the clock snapshot, which the writer puts 1 ns before its first event. */
    if (unix_seconds != 0)
        AT(1, CLOCK_SNAPSHOT, GOTRACE_NUMBER(MONO, 2), GOTRACE_NUMBER(NSEC, 1),
           GOTRACE_NUMBER(SEC, unix_seconds));
    AT(1, PROC_STATUS, GOTRACE_NUMBER(PROC, 0), GOTRACE_NUMBER(STATUS, GOTRACE_PROC_RUNNING));
    AT(1, GO_STATUS, TARGET(1), GOTRACE_NUMBER(THREAD, 1), GOTRACE_NUMBER(STATUS, GOTRACE_GOROUTINE_RUNNING));
}

const struct bytes *story_end(uint64_t time)
{
    static struct bytes trace;
    AT(time, HEAP_ALLOC, GOTRACE_NUMBER(BYTES, 1));
    assert_int_equal(gotrace_writer_finish(writer), GOTRACE_OK);
    trace = (struct bytes){memory, (size_t)gotrace_writer_offset(writer)};
    return &trace;
}

void create(uint64_t time, uint64_t id, const char *entry, const char *stack)
{
    AT(time, GO_CREATE, TARGET(id), story_stack(GOTRACE_FIELD_TARGET_STACK, entry), IN(stack));
}

void start(uint64_t time, uint64_t id)
{
    AT(time, GO_START, TARGET(id));
}

void block(uint64_t time, const char *reason, const char *stack)
{
    AT(time, GO_BLOCK, GOTRACE_TEXT(REASON, reason), IN(stack));
}

void unblock(uint64_t time, uint64_t id, const char *stack)
{
    AT(time, GO_UNBLOCK, TARGET(id), IN(stack));
}

void call(uint64_t time, uint64_t length, const char *stack)
{
    AT(time, GO_SYSCALL_BEGIN, IN(stack));
    AT(time + length, GO_SYSCALL_END, NOTHING);
}

void sample(uint64_t time, uint64_t id, const char *stack)
{
    AT(time, CPU_SAMPLE, TARGET(id), IN(stack));
}

void reveal(uint64_t time, uint64_t id, gotrace_goroutine_status status, const char *stack)
{
    uint64_t thread = status == GOTRACE_GOROUTINE_SYSCALL ? 100 + id : GOTRACE_NONE;
    AT(time, GO_STATUS_STACK, TARGET(id), GOTRACE_NUMBER(THREAD, thread), GOTRACE_NUMBER(STATUS, status),
       IN(stack));
}

struct outcome command_on(const char *command, const struct bytes *trace, const char *options)
{
    char line[2048];
    const char *words[MOST_WORDS] = {GOTRACE_COMMAND, command, "-"};
    size_t count = 3;
    (void)snprintf(line, sizeof line, "%s", options);
    for (char *word = strtok(line, " "); word && count + 1 < MOST_WORDS; word = strtok(NULL, " "))
        words[count++] = word;
    return run_program(words, trace);
}

struct outcome profile_of(const struct bytes *trace, const char *options)
{
    return command_on("profile", trace, options);
}

void assert_folded(const struct bytes *trace, const char *options, const char *wanted)
{
    char line[256];
    (void)snprintf(line, sizeof line, "--format folded %s", options);
    struct outcome outcome = profile_of(trace, line);
    if (outcome.status != 0 || strcmp(outcome.out, wanted) != 0)
        fail_msg("%s gave status %d and\n%s%snot\n%s", options, outcome.status, outcome.err, outcome.out,
                 wanted);
    outcome_free(&outcome);
}

void assert_refused(const struct bytes *trace, const char *options, int status, const char *message)
{
    struct outcome outcome = profile_of(trace, options);
    assert_contains(outcome.err, message);
    assert_int_equal(outcome.status, status);
    assert_int_equal(outcome.out_size, 0);
    outcome_free(&outcome);
}
