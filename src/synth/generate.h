/* What the two generators behind gotrace_generate share. */
#ifndef GT_GENERATE_H
#define GT_GENERATE_H

#include <gotrace/synth.h>

#include "common/memory.h"
#include "synth/records.h"

typedef struct {
    gt_rng rng;
    const gt_format *format;
    uint64_t events_left;
    uint64_t corners; /* the bits of those that a trace may have */
    gt_memory memory;
    gotrace_write_fn write;
    void *context;
} gt_generator;

static inline bool gt_generator_is_done(const gt_generator *generator)
{
    return generator->events_left == 0 || gt_rng_is_exhausted(&generator->rng);
}

/* run.c */

gotrace_status gt_generate_run(gt_generator *generator);

#endif
