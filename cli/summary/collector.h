/* What the garbage collector did, and what else stopped the world. */
#ifndef CLI_SUMMARY_COLLECTOR_H
#define CLI_SUMMARY_COLLECTOR_H

#include "timeline/period.h"

/* Spans that overlap the period, and their time within it. */
struct spent {
    uint64_t count, total;
    uint64_t longest, longest_from;
    gotrace_text longest_name;
};

/* All zeros is a new one. */
struct collector {
    struct spent cycles, pauses, other_pauses, assists;
};

void collector_add(struct collector *collector, struct period period, const gotrace_span *span);

#endif
