/* All that a summary tells of one file, gathered in one pass over its spans. */
#ifndef CLI_SUMMARY_FIGURES_H
#define CLI_SUMMARY_FIGURES_H

#include "commands/range.h"
#include "summary/collector.h"
#include "summary/growth.h"
#include "summary/histogram.h"
#include "summary/lengths.h"
#include "summary/utilization.h"
#include "timeline/following.h"

struct figures {
    const char *path; /* As it was given. */
    const char *name; /* For people. */
    const gotrace_format *format;
    bool is_damaged;
    bool is_whole;        /* The range leaves nothing out. */
    uint64_t origin;      /* The time of the trace's first event. */
    struct period period; /* Once they are gathered, it ends with the trace at the latest. */

    struct groups groups;
    struct lengths tasks, regions;
    struct collector collector;
    struct utilization utilization;
    struct histogram scheduling;

    struct turnover turnover;
    struct own_memory own;
    struct following following; /* It owns the texts and stacks. */
};

/* Reads `call->operand`, and reports its warnings and faults. Returns an exit_status. With a result,
 * `*figures` is the caller's to free, and otherwise NULL. */
int figures_gather(struct figures **figures, const struct call *call, struct range range);
void figures_free(struct figures *figures);

#endif
