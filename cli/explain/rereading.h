/* The reading and the timeline of the second pass, and how they get to the instances.
 *
 * A v2 trace is sought in. A v1 trace has to be followed from its start, so that begins on another core
 * during the first pass, and is of use unless it has passed the instances by then. */
#ifndef CLI_EXPLAIN_REREADING_H
#define CLI_EXPLAIN_REREADING_H

#include "timeline/following.h"

#include <pthread.h>
#include <stdatomic.h>

/* It must not move. */
struct rereading {
    struct reading reading;
    struct following following;
    uint64_t procs;  /* GOMAXPROCS, or 0 while that is not known. */
    bool has_sought; /* The trace's start was passed over. */

    struct reading *first;
    struct spare_reader own;
    pthread_t thread;
    bool is_under_way, has_failed; /* Of that thread. */
    atomic_bool is_recalled;
};

/* Before the first pass, whose input it makes able to seek. Returns false after saying why it cannot. */
bool rereading_open(struct rereading *rereading, struct reading *first, size_t jobs);

/* Makes it stand before a time, with the spans from there on going to `take`. Returns false after saying why
 * it cannot. */
bool rereading_go_before(struct rereading *rereading, uint64_t time, bool may_seek, spans_fn *take,
                         void *context);

/* Notes GOMAXPROCS as it is at `until`, or as it is first told. */
void rereading_note_procs(struct rereading *rereading, const gotrace_event *events, size_t count,
                          uint64_t until);

/* Leaves the first reading with the failure that is to be reported, if either has one. */
void rereading_close(struct rereading *rereading);

#endif
