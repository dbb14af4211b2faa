/* All that a reader makes of a trace, kept for a test to look at. */
#ifndef TESTS_READING_H
#define TESTS_READING_H

#include "reader/script.h"

#define STRICT GOTRACE_MODE_STRICT
#define LENIENT GOTRACE_MODE_LENIENT
#define SALVAGE GOTRACE_MODE_SALVAGE

#define TEST(name) static void name(void **state __attribute__((unused)))

struct reading {
    gotrace_reader *reader; /* For its error and warnings. */
    gotrace_status status;
    gotrace_event *events;
    size_t count, capacity;
    struct kept *kept; /* What the events borrow. */
    char *story;
};

/* A reader with no input yet. */
struct reading reading_start(gotrace_reader_options options);
/* Takes events for as long as there are any, `at_once` a call or with 0 by gotrace_reader_next, and checks
 * what the reader promises of each. */
void reading_take(struct reading *reading, size_t at_once);
/* Drops the events that were taken. */
void reading_forget(struct reading *reading);
void reading_free(struct reading *reading);

/* Lists the generation, and starts a part there. Returns whether both worked. */
bool start_part(gotrace_reader *reader, size_t index);

struct reading read_trace(struct bytes trace, gotrace_mode mode);
struct reading read_script(unsigned version, const char *script, gotrace_mode mode);

/* The events as a script, without times, stacks, sequence numbers and clocks. An invented event has a +
 * before it, and an invented id is x. */
const char *story_of(struct reading *reading);
const char *error_of(const struct reading *reading);

uint64_t duration_of(const struct reading *reading);
size_t count_of(const struct reading *reading, gotrace_type type);
/* The events that change a goroutine's state, but for those that were invented. */
size_t count_scheduling(const struct reading *reading);
/* The event of a type that has `skip` others before it. There must be one. */
const gotrace_event *find_event(const struct reading *reading, gotrace_type type, size_t skip);
/* The first warning of a kind, or NULL. */
const gotrace_warning *warning_of(const struct reading *reading, gotrace_warning_kind kind);
/* The message of a warning that must be there. */
const char *warning_text(const struct reading *reading, gotrace_warning_kind kind);

/* The trace was read to its end, with no warning. */
void assert_clean(const struct reading *reading);
void assert_same_events(const struct reading *a, const struct reading *b);
void assert_text(const gotrace_event *event, gotrace_field field, const char *expected);

/* The writer's trace of all the events, none of which it may refuse. The caller frees its data. */
struct bytes rewrite(const struct reading *reading, gotrace_writer_options options);
/* The strict reader accepts that trace. */
void assert_writable(const struct reading *reading);

#endif
