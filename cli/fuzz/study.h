/* What a job does about a failure: it saves it, lays it to a corner, and shrinks it. */
#ifndef CLI_FUZZ_STUDY_H
#define CLI_FUZZ_STUDY_H

#include "fuzz/runner.h"
#include "fuzz/samples.h"

/* The runner has just failed on the sample. Does what the finding still lacks, unless another job is at it.
 * Returns false after saying why it cannot be saved. */
bool study_failure(struct finding *finding, struct runner *runner, const struct sample *sample,
                   const struct call *call);

#endif
