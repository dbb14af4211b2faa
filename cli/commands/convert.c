#include "commands/rewriting.h"

static int run(const struct call *call)
{
    struct rewriting rewriting;
    int status = rewriting_open(&rewriting, call, GOTRACE_MODE_LENIENT, option_text(call, "output"));
    if (status != EXIT_DONE)
        return status;
    rewriting_copy(&rewriting);
    return rewriting_close(&rewriting, rewriting.reading.total > 0);
}

static const struct option_spec options[] = {
    OPTION_OUTPUT(true), OPTION_TO, OPTION_JOBS, OPTION_MAX_MEMORY, {0}};

static const struct example examples[] = {
    {"gotrace convert old.trace -o new.trace && go tool trace new.trace",
     "Open a trace that Go no longer reads."},
    {"gotrace convert trace.out --to 1.22 -o for-1.22.trace", "Serve a tool that lags behind Go."},
    {"gotrace convert trace.out --to 1.21 -o for-1.21.trace", "Serve one that reads only the old formats."},
    {0},
};

const struct command convert_command = {
    .name = "convert",
    .topic = TOPIC_REWRITING,
    .summary = "write a trace in the latest format, or in another",
    .description = "Writes a trace of any format as a valid one in the latest format, or in that of another "
                   "release from Go 1.5 on. Warnings say what the target could not hold. Of a damaged "
                   "trace it writes the readable part, and the exit status is 3.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
