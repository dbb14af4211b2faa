/* From the reader to the writer: what convert, cut and repair share. */
#ifndef CLI_REWRITING_H
#define CLI_REWRITING_H

#include "core/output.h"
#include "core/reading.h"

#include <gotrace/writer.h>

/* clang-format off */
#define OPTION_TO                                                                         \
    {.name = "to", .kind = VALUE_RELEASE, .placeholder = "1.N",                           \
     .help = "write the format of this Go release, 1.5 or later (default: the latest)"}
/* clang-format on */

struct rewriting {
    struct reading reading;
    gotrace_writer *writer;
    gotrace_writer_options options;
    struct output **outputs; /* The last is being written. */
    size_t output_count;
    size_t jobs;
    bool failed; /* And that was reported. */
};

/* Open the operand, and the first output at `path`. Returns an exit_status; unless it is EXIT_DONE, there
 * is nothing to close. */
int rewriting_open(struct rewriting *rewriting, const struct call *call, gotrace_mode mode, const char *path);

/* Go on in another output, after rewriting_finish. */
void rewriting_continue(struct rewriting *rewriting, const char *path);

/* Have the writer forget the events that it has skipped. */
void rewriting_start_over(struct rewriting *rewriting);

/* Report the failure, if it is one, of a call to the writer. Returns whether all is still well. */
bool rewriting_check(struct rewriting *rewriting, gotrace_status status);

/* Write events, and check the result. */
bool rewriting_write(struct rewriting *rewriting, const gotrace_event *events, size_t count);

/* Write every event that the reader has left, and finish. Returns how many parts have joined. */
size_t rewriting_copy(struct rewriting *rewriting);

/* End the trace in the current output. */
void rewriting_finish(struct rewriting *rewriting);

/* Report all warnings and errors, keep the outputs if they hold a result, and free all. Returns an
 * exit_status. */
int rewriting_close(struct rewriting *rewriting, bool has_output);

/* Its two halves, for a caller with work between them that may fail. Each returns an exit_status. */
int rewriting_close_input(struct rewriting *rewriting, bool has_output);
int rewriting_close_outputs(struct rewriting *rewriting, int status);

#endif
