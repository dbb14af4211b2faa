/* The search for a smaller trace on which the program fails as before. */
#ifndef CLI_SYNTH_REDUCE_H
#define CLI_SYNTH_REDUCE_H

#include "synth/edit.h"
#include "synth/trial.h"

struct reduction {
    struct editor editor;
    struct trial *trial;
    bool (*fails_alike)(void *context, gotrace_text trace); /* Runs the trial's program on a candidate. */
    void *context;
    struct text best;
    struct trace_info info; /* Of `best`. */
};

/* Makes `best` smaller and then its values simpler, or stops when the trial is over. It gets no less sound.
 */
void reduce(struct reduction *reduction);

#endif
