/* A recorder that notes all it delivers, and checks that each snapshot opens alone under a strict reader. */
#ifndef TESTS_RECORDING_H
#define TESTS_RECORDING_H

#include "support/support.h"

#include <gotrace/recorder.h>

struct shot {
    struct bytes trace;
    uint64_t generations, start_time, end_time;
    size_t report_count;
    gotrace_report report; /* The first. */
    char rule[256], subject[1025];
};

struct recording {
    gotrace_recorder *recorder;
    const gotrace_recorder_stats *stats;
    struct shot shots[64];
    size_t count;
    size_t drops;
    gotrace_error drop; /* The latest. */
    char drop_message[512];
    size_t mends;
    char mend_message[512];
};

/* The rules end with NULL. */
struct recording *recording_start(gotrace_recorder_options options, const char *const *rules);
void recording_set_rules(struct recording *recording, const char *const *rules);
void recording_feed(struct recording *recording, struct bytes trace, size_t start, size_t end);
/* Starts, feeds the whole trace and finishes. */
struct recording *recording_of(struct bytes trace, gotrace_recorder_options options,
                               const char *const *rules);
void recording_free(struct recording *recording);

#define RULES(...) ((const char *const[]){__VA_ARGS__, NULL})
#define DEFAULTS ((gotrace_recorder_options){0})

/* Where generation `index`, from 0, ends. */
size_t generation_end(struct bytes trace, size_t index);

#endif
