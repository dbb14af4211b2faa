/* The command that is run on each snapshot: one at a time, and without holding up the stream. */
#ifndef CLI_WATCH_HOOK_H
#define CLI_WATCH_HOOK_H

#include "core/base.h"

#include <sys/types.h>

struct hook {
    char **program; /* NULL if there is none. */
    pid_t child;    /* 0 if none is running. */
    char *waiting[64];
    size_t waiting_count;
};

/* Put a snapshot in line. The path is copied. */
void hook_add(struct hook *hook, const char *path);

/* Notice that a run has ended, and start the next. Returns whether one is under way. */
bool hook_tend(struct hook *hook);

/* Give up the runs that have not started. */
void hook_cancel(struct hook *hook);

#endif
