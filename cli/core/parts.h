/* A file's generations, worked on in parts. Each job takes the next part, reads it with a reader of its own,
 * and joins the result to those before. A part that does not join is read again, by the reader before it.
 * As a rule the parts depend on the file alone, so the result is the same for any number of jobs. */
#ifndef CLI_PARTS_H
#define CLI_PARTS_H

#include "core/reading.h"
#include "core/thread.h"

enum { SLOTS_PER_JOB = 2, MOST_SLOTS = SLOTS_PER_JOB * MOST_JOBS };

/* What a command does with the events. `part` is what `begin` gave, or NULL for the reading's own events. */
struct part_work {
    void *context;
    const gotrace_type *types; /* Those that it wants, or NULL for all. */
    size_t type_count;
    /* For the part that starts at generation `first`. `slot` is below SLOTS_PER_JOB times the jobs, and no
     * other part has it until this one ends. Returns NULL to give the part up. */
    void *(*begin)(void *context, size_t first, size_t slot);
    /* Returns false to give the part up; with NULL that makes the reading `is_abandoned`. */
    bool (*take)(void *context, void *part, const gotrace_event *events, size_t count);
    /* The part follows the events so far, and the reading still stands before it. Returns false to refuse it.
     */
    bool (*join)(void *context, void *part);
    void (*end)(void *context, void *part); /* May be NULL. */
    /* The result is small, and the same for any split. The parts are then fewer, and larger. */
    bool suits_large_parts;
};

/* Whether the trace has generations enough for two parts. */
bool has_parts(const struct reading *reading);

/* Works on a reading from its start, for as long as parts are of use. The rest is left for the caller to
 * read. Returns how many parts have joined. */
size_t run_parts(struct reading *reading, size_t jobs, const struct part_work *work);

#endif
