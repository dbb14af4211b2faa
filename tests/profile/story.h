/* Small traces, told event by event, and the command run on them. One is under way at a time. */
#ifndef TESTS_PROFILE_STORY_H
#define TESTS_PROFILE_STORY_H

#include "support/support.h"

#include <gotrace/encoder.h>

/* A trace in which, from time 0, thread 1 holds proc 0 and runs goroutine 1. Its wall clock then reads
 * `unix_seconds`; with 0 it has none. */
void story_begin(uint64_t unix_seconds);

/* Ends the trace with an event at `time`. It lasts until the next story_begin. */
const struct bytes *story_end(uint64_t time);

void story_tell(uint64_t time, uint64_t thread, gotrace_type type, const gotrace_value *values);

/* A stack from names between '>', outermost first. A name that starts with 0x is an address without one. */
gotrace_value story_stack(gotrace_field field, const char *names);

#define ON(thread, time, type, ...)                                                                          \
    story_tell(time, thread, GOTRACE_EV_##type, (const gotrace_value[]){__VA_ARGS__, {0}})
#define AT(time, type, ...) ON(1, time, type, __VA_ARGS__)
#define NOTHING GOTRACE_NUMBER(DT, 0)
#define TARGET(id) GOTRACE_NUMBER(TARGET, id)
#define TASK(id) GOTRACE_NUMBER(TASK, id)
#define NAMED(name) GOTRACE_TEXT(NAME, name)
#define IN(names) story_stack(GOTRACE_FIELD_STACK, names)

/* What goroutines do on thread 1. */
void create(uint64_t time, uint64_t id, const char *entry, const char *stack);
void start(uint64_t time, uint64_t id);
void block(uint64_t time, const char *reason, const char *stack);
void unblock(uint64_t time, uint64_t id, const char *stack);
void call(uint64_t time, uint64_t length, const char *stack); /* Into the system. */
void sample(uint64_t time, uint64_t id, const char *stack);

/* The status of a goroutine from before the trace. */
void reveal(uint64_t time, uint64_t id, gotrace_goroutine_status status, const char *stack);

/* Run `gotrace COMMAND -` on a trace. `options` are words between spaces. */
struct outcome command_on(const char *command, const struct bytes *trace, const char *options);
struct outcome profile_of(const struct bytes *trace, const char *options);

void assert_folded(const struct bytes *trace, const char *options, const char *wanted);
void assert_refused(const struct bytes *trace, const char *options, int status, const char *message);

#endif
