/* One job's runs of the program, and what came of the latest. */
#ifndef CLI_FUZZ_RUNNER_H
#define CLI_FUZZ_RUNNER_H

#include "fuzz/board.h"

struct verdict {
    struct run_result result;
    struct signature signature;
    struct text output[RUN_STREAMS];
};

struct runner {
    struct trial trial;
    struct board *board;
    struct verdict latest; /* Its signature and output are set only if it failed. */
};

/* Whether the program fails in any way, or with --match prints the text. */
bool runner_fails(struct runner *runner, gotrace_text trace);

bool runner_fails_as(struct runner *runner, gotrace_text trace, uint64_t key);

void verdict_free(struct verdict *verdict);

#endif
