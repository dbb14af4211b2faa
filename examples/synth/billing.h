/* A small trace consumer with a planted bug, to show fuzzing and shrinking on; see docs/fuzzing.md. */
#ifndef BILLING_H
#define BILLING_H

#include <gotrace/reader.h>

struct bill {
    uint64_t tasks;   /* That both began and ended. */
    uint64_t regions; /* That were billed to a task. */
    uint64_t nanoseconds;
};

/* Adds up the time that tasks spent in regions. Returns GOTRACE_END, or the reader's failure. */
gotrace_status bill_regions(gotrace_reader *reader, struct bill *bill);

#endif
