/* What tells one failure of a program from another: how it ended, its message and its top frames, without the
 * numbers, addresses and quoted texts that differ from trace to trace. */
#ifndef CLI_FUZZ_SIGNATURE_H
#define CLI_FUZZ_SIGNATURE_H

#include "synth/trial.h"

struct signature {
    uint64_t key;  /* Equal for failures that are alike, and never 0. */
    char name[32]; /* For files. */
    char message[160];
    char frames[240]; /* Innermost first, with commas between them. */
    bool is_crash;    /* As opposed to a clean refusal. */
};

/* `output` is what the program printed on each stream. `path`, which is set aside too, is the trace's. */
struct signature signature_of(struct run_result result, const struct text output[RUN_STREAMS],
                              const char *path);

#endif
