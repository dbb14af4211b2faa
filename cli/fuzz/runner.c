#include "fuzz/runner.h"

/* A Go panic may be followed by the stacks of all goroutines. */
static const size_t most_output[RUN_STREAMS] = {[RUN_STDOUT] = 16 << 10, [RUN_STDERR] = 1 << 20};

bool runner_fails(struct runner *runner, gotrace_text trace)
{
    struct trial *trial = &runner->trial;
    struct verdict *latest = &runner->latest;
    if (trial_is_over(trial))
        return false;
    struct run_result result = latest->result = trial_run(trial, trace);
    if (result.kind <= ENDED_BY_SIGNAL && result.duration > runner->board->slowest)
        runner->board->slowest = result.duration;
    bool succeeds = result.kind == ENDED_BY_EXIT && result.number == 0;
    if (result.kind == ENDED_UNKNOWN || (trial->match ? !result.matches : succeeds))
        return false;
    for (enum run_stream stream = 0; stream < RUN_STREAMS; stream++)
        trial_output(trial, stream, most_output[stream], &latest->output[stream]);
    latest->signature = signature_of(result, latest->output, trial->trace_path);
    return true;
}

bool runner_fails_as(struct runner *runner, gotrace_text trace, uint64_t key)
{
    return runner_fails(runner, trace) && runner->latest.signature.key == key;
}

void verdict_free(struct verdict *verdict)
{
    for (enum run_stream stream = 0; stream < RUN_STREAMS; stream++)
        text_free(&verdict->output[stream]);
}
