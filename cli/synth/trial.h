/* Running the user's program on one trace after another. While a trial is open, the signals that ask us
 * to stop only set `interrupted`. */
#ifndef CLI_SYNTH_TRIAL_H
#define CLI_SYNTH_TRIAL_H

#include "core/text.h"

#include <signal.h>

/* How a run ended. */
struct run_result {
    enum { ENDED_BY_EXIT, ENDED_BY_SIGNAL, ENDED_BY_TIMEOUT, ENDED_UNKNOWN } kind;
    int number;   /* The exit status or the signal. */
    bool matches; /* Its output has the text that was asked for, if any was. */
};

struct trial {
    char **words;
    const char *match;
    uint64_t timeout; /* In nanoseconds. */
    char *folder, *trace_path, *log_path;
    sigset_t awaited, old_mask;
    uint64_t runs;
    bool interrupted;
    bool failed; /* The program could not be run, and that was reported. */
};

/* In `program`, {} stands for the trace's path; if no word has it, the path is added at the end.
 * `match` may be NULL. Returns false after saying why; close the trial either way. */
bool trial_open(struct trial *trial, char *const *program, const char *match, uint64_t timeout);

/* ENDED_UNKNOWN comes with `interrupted` or `failed`. */
struct run_result trial_run(struct trial *trial, gotrace_text trace);

/* Whether to give up: the trial has failed, or a signal has come. */
bool trial_is_over(struct trial *trial);

void trial_close(struct trial *trial);

#endif
