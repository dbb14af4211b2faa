/* What it costs to read a trace from a file, alone, into a writer that discards its output, or into a
 * timeline of all kinds. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include "support/support.h"

#include <gotrace/gotrace.h>

enum consumer { NO_CONSUMER, WRITER, TIMELINE };

struct cost {
    uint64_t events;
    double ns_per_event; /* CPU time, the best of several rounds. */
    size_t peak_bytes;   /* From the allocator. */
};

struct cost measure(const char *name, int fd, gotrace_mode mode, enum consumer consumer);

/* The main function of a benchmark whose arguments are traces. */
int measure_files(int argc, char **argv, enum consumer consumer);

#endif
