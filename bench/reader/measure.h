/* What it costs to read a trace from a file, alone or into a writer that discards its output. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "support/support.h"

#include <gotrace/gotrace.h>

struct cost {
    uint64_t events;
    double ns_per_event; /* CPU time, the best of several rounds. */
    size_t peak_bytes;   /* From the allocator. */
};

struct cost measure(const char *name, int fd, gotrace_mode mode, bool writes);

/* The main function of a benchmark whose arguments are traces. */
int measure_files(int argc, char **argv, bool writes);

#endif
