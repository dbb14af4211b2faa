/* The signals that ask us to stop, held back so that we can clean up first. The end of a child is awaited
 * with them. */
#ifndef CLI_SYNTH_STOPS_H
#define CLI_SYNTH_STOPS_H

#include "core/base.h"

#include <signal.h>

struct stops {
    sigset_t awaited, old_mask;
    int signal; /* The latest that came, or 0. */
};

void stops_hold(struct stops *stops);

/* Sleeps until a signal comes or a child ends, for at most a second. Returns whether either did. */
bool stops_await(struct stops *stops, uint64_t nanoseconds);

/* Whether one has come by now. */
bool stops_poll(struct stops *stops);

void stops_release(struct stops *stops);

#endif
