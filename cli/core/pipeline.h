/* The rest of a reading, worked on by several threads. Each in turn reads a block of events, works on it
 * while the others go on, and finishes when the blocks before are finished. So events stay in the cache of
 * one core, and the result is the same for any number of threads. */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include "core/reading.h"

struct block {
    gotrace_event *events; /* The work may change them. */
    size_t count;
    size_t job; /* Which thread has it, from 0. */
};

/* Returns false to give up, which makes the reading `is_abandoned`. It may do that only in its turn. */
typedef bool block_fn(void *context, const struct block *block);

/* Waits until the blocks before have been finished. Returns false if one of them gave up. */
bool block_await_turn(const struct block *block);

/* For work in two steps that must each go in order. In its turn, this lets the next block have that turn, and
 * block_await_turn then waits for a second one. */
void block_end_turn(const struct block *block);

/* Hands out the events before `until`, counted from the origin. Later ones are left for reading_next. */
void pipeline_run(struct reading *reading, uint64_t until, size_t jobs, block_fn *work, void *context);

#endif
