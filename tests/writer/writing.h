/* A writer into growing memory, and what the strict reader finds there. */
#ifndef TESTS_WRITING_H
#define TESTS_WRITING_H

#include "reader/reading.h"

struct writing {
    gotrace_writer *writer;
    struct bytes trace;
    struct reading reading; /* After a finish. */
    gotrace_builder builder;
};

struct writing *writing_start(gotrace_writer_options options);
/* Directs the writer to a new trace. */
void writing_continue(struct writing *writing);
/* Finishes the trace, which must be valid, and returns its story. */
const char *writing_finish(struct writing *writing);
void writing_free(struct writing *writing);

/* None of a script's events may be refused. */
void emit_script(struct writing *writing, const char *script);
void skip_script(struct writing *writing, const char *script);

/* Emits an event of thread 1, which must succeed. */
#define WRITE(writing, time, ...)                                                                            \
    write_built(writing, GOTRACE_BUILD(&(writing)->builder, 0, __VA_ARGS__, GOTRACE_CONTEXT(THREAD, 1),      \
                                       GOTRACE_CONTEXT(TIME, time)))
void write_built(struct writing *writing, gotrace_status built);

/* What the header allows a trace to grow by. */
uint64_t allowance(const gotrace_event *event);
/* The records of a type in the file. */
size_t count_records(const struct writing *writing, gotrace_type type);
/* The message of the first warning of a kind, or "". */
const char *writer_warning(const struct writing *writing, gotrace_warning_kind kind);

#endif
