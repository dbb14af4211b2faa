/* Running the user's program on one trace after another. While a trial is open, the signals that ask us
 * to stop only set `interrupted`. */
#ifndef CLI_SYNTH_TRIAL_H
#define CLI_SYNTH_TRIAL_H

#include "core/command.h"
#include "core/text.h"
#include "synth/stops.h"

/* clang-format off */
#define OPTION_TIMEOUT                                                                    \
    {.name = "timeout", .kind = VALUE_DURATION, .placeholder = "TIME", .positive = true,  \
     .help = "the time limit for one run of CMD (default 10s)"}
/* clang-format on */

/* How a run ended. */
struct run_result {
    enum { ENDED_BY_EXIT, ENDED_BY_SIGNAL, ENDED_BY_TIMEOUT, ENDED_BY_MEMORY, ENDED_UNKNOWN } kind;
    int number;   /* The exit status or the signal. */
    bool matches; /* Its output has the text that was asked for, if any was. */
    uint64_t duration;
};

enum run_stream { RUN_STDOUT, RUN_STDERR, RUN_STREAMS };

struct trial {
    char **words;
    const char *match;
    uint64_t timeout; /* In nanoseconds. */
    /* For the program, all that it starts, and its output; or 0. With a limit, this process must have called
     * descendants_adopt, and the output is kept. */
    uint64_t most_memory;
    char *folder, *trace_path, *log_paths[RUN_STREAMS];
    struct stops stops;
    uint64_t runs;
    bool interrupted;
    bool failed; /* The program could not be run, and that was reported. */
};

/* Takes the call's program, --match and --timeout. In the program, {} stands for the trace's path; if no word
 * has it, the path is added at the end. Returns false after saying why; close the trial either way. */
bool trial_open(struct trial *trial, const struct call *call, uint64_t most_memory);

/* ENDED_UNKNOWN comes with `interrupted` or `failed`. */
struct run_result trial_run(struct trial *trial, gotrace_text trace);

/* Replaces `text` with what the latest run printed; beyond `most` bytes, with its beginning and its end. */
void trial_output(const struct trial *trial, enum run_stream stream, size_t most, struct text *text);

/* Such as "exits with status 2". The caller frees it. */
char *trial_describe(const struct trial *trial, struct run_result result);

/* Whether to give up: the trial has failed, or a signal has come. */
bool trial_is_over(struct trial *trial);

void trial_close(struct trial *trial);

#endif
