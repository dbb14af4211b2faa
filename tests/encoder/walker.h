/* A second opinion on a trace's framing. It shares no code or table with the library, and needs libc alone.
 */
#ifndef TESTS_WALKER_H
#define TESTS_WALKER_H

#include <stddef.h>
#include <stdint.h>

struct walk {
    const char *problem; /* NULL if the framing is right. */
    size_t offset;       /* Of the problem. */
    unsigned version;
    size_t records;
    size_t batches; /* Experimental ones aside. */
    size_t generation_ends;
    size_t largest_batch; /* In v2, bytes of records. */
};

/* In v2, checks that each batch's records fill its size exactly, are of one section and are within the
 * format's limits. In v1, that each record is as long as its count or length says. */
struct walk walk_trace(const uint8_t *trace, size_t size);

#endif
