/* A trace as a list of what was done, to compare what a command wrote with what it read. Statuses and framing
 * are left out, since the writer makes its own. */
#ifndef TESTS_CLI_DEEDS_H
#define TESTS_CLI_DEEDS_H

#include "shell.h"

#include <gotrace/event.h>

struct deed {
    uint64_t time; /* Since the trace's first event. */
    uint64_t thread, goroutine;
    uint64_t target;  /* Or GOTRACE_NONE. */
    uint64_t numbers; /* A hash of its fields, but for sequence numbers and ticks. */
    uint64_t words;   /* A hash of its texts and frames. */
    size_t position;
    unsigned type; /* Set it to 0 for one that is not expected. */
};

struct deeds {
    struct deed *items; /* Thread by thread, each in order. */
    size_t count;
};

/* The trace must be strictly valid. */
struct deeds load_deeds(const char *path);

/* The same deeds, each at most `slack` ns later. It frees both. */
void assert_same_deeds(struct deeds want, struct deeds got, uint64_t slack);

/* Call `check` with each of some real and generated traces in the file "in". Each comes as it is, where the
 * writer will lift tied times by up to `slack`; and converted, where it has no ties and nothing may move. */
void for_each_trace(void (*check)(struct random *random, uint64_t slack));

#endif
