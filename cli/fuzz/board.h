/* What the jobs of one search share. They are processes, so that each can account for all that its program
 * starts; the board is in memory that all of them map. */
#ifndef CLI_FUZZ_BOARD_H
#define CLI_FUZZ_BOARD_H

#include "fuzz/signature.h"

#include <stdatomic.h>

enum { MOST_FINDINGS = 100 };

struct finding {
    _Atomic uint64_t key; /* 0 while the place is free. */
    _Atomic uint64_t hits;
    _Atomic uint64_t corners; /* Avoiding these keeps it away, as far as is known. */
    atomic_bool is_busy;
    /* These are for the job that has made it busy. */
    struct signature signature;
    bool is_saved, is_valid;
    uint64_t records;
    uint64_t hits_to_explain; /* It is not worth another try before. */
};

struct board {
    _Atomic uint64_t next_run, runs, failures;
    _Atomic uint64_t slowest;      /* Of the runs that ended by themselves, in nanoseconds. */
    _Atomic uint64_t corners;      /* Those of all findings, */
    _Atomic uint64_t slow_corners; /* and of those that take a whole time limit or much memory. */
    atomic_bool is_over;
    struct finding findings[MOST_FINDINGS];
};

/* Returns NULL after saying why. */
struct board *board_open(void);
void board_close(struct board *board);

/* Adds it if it is new. NULL if there is no room for that. */
struct finding *board_find(struct board *board, uint64_t key);

size_t board_count(const struct board *board);

#endif
