#ifndef CLI_SYNTH_MUTATE_H
#define CLI_SYNTH_MUTATE_H

#include "core/text.h"

/* Edits a trace in memory. Returns false after saying why not. */
bool mutate_trace(struct text *trace, uint64_t edits, uint64_t seed);

#endif
