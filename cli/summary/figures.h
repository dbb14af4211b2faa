/* All that a summary tells of one file. */
#ifndef CLI_SUMMARY_FIGURES_H
#define CLI_SUMMARY_FIGURES_H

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
    struct period period; /* After figures_finish, it ends with the trace at the latest. */

    struct groups groups;
    struct lengths tasks, regions;
    struct collector collector;
    struct utilization utilization;
    struct histogram scheduling;

    struct turnover turnover;
    struct own_memory own;
    struct following following; /* It owns the texts and stacks. */
};

/* The caller sets the first members, up to `period`. */
struct figures *figures_create(void);
void figures_free(struct figures *figures);

#define FIGURES_SPANS                                                                                        \
    (GOTRACE_SPAN_STATES | GOTRACE_SPAN_LIFE | GOTRACE_SPAN_TASK | GOTRACE_SPAN_REGION | GOTRACE_SPAN_GC |   \
     GOTRACE_SPAN_PAUSE | GOTRACE_SPAN_ASSIST)
void figures_add_spans(struct figures *figures, const gotrace_span *spans, size_t count);
void figures_add_procs_changes(struct figures *figures, const gotrace_event *events, size_t count);

/* Lets go of what is held about the time before `now`. It takes the open spans that may_be_collectors. */
void figures_settle(struct figures *figures, const gotrace_span *open, size_t count, uint64_t now);

void figures_finish(struct figures *figures, uint64_t last_time);

#endif
