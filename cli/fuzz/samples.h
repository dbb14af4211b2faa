/* The traces that a search feeds to the program. */
#ifndef CLI_FUZZ_SAMPLES_H
#define CLI_FUZZ_SAMPLES_H

#include "core/command.h"
#include "fuzz/board.h"

#include <gotrace/synth.h>

/* What the command line says they are made from. */
struct sources {
    uint64_t seed;
    uint64_t avoid;
    bool mutates;
    uint32_t *versions;
    size_t version_count;
    struct seed_trace {
        struct text trace;
        uint32_t version;
        bool is_valid;
    } * traces;
    size_t trace_count;
};

struct sample {
    struct text trace;
    bool is_valid;
    bool is_generated; /* From the two below, and unchanged since. */
    uint64_t seed;
    gotrace_generate_options options; /* Its version holds for any sample. */
};

/* Returns an exit_status. Close them either way. */
int sources_open(struct sources *sources, const struct call *call);
void sources_close(struct sources *sources);

/* These return false after saying why. */

/* The sample of one run. The seed traces come first, as they are. */
bool sample_choose(struct sample *sample, const struct sources *sources, const struct board *board,
                   uint64_t run);
/* Makes the trace anew from the seed and the options. */
bool sample_generate(struct sample *sample);

/* A number that has nothing in common with those for other steps. */
uint64_t seed_at(uint64_t seed, uint64_t step);

#endif
