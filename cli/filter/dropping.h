/* The stage for --drop, which leaves out events by their type. */
#ifndef CLI_FILTER_DROPPING_H
#define CLI_FILTER_DROPPING_H

#include "commands/editing.h"

struct dropping {
    struct stage stage;
    bool types[GOTRACE_TYPE_LIMIT];
    uint64_t removed[GOTRACE_TYPE_LIMIT];
};

/* Returns false after a usage error. */
bool dropping_init(struct dropping *dropping, const struct call *call);

#endif
