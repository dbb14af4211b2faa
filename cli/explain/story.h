/* All that is told of one instance: its path, and what went on beside it. */
#ifndef CLI_EXPLAIN_STORY_H
#define CLI_EXPLAIN_STORY_H

#include "explain/path.h"

struct story {
    const struct instance *instance;
    const struct past *past;
    uint64_t origin;
    uint64_t procs; /* GOMAXPROCS, or 0 if the trace does not say. */
    struct path path;
    /* The pauses that overlap the instance, and the regions and assists of goroutines while the path visits
     * them. Each is cut to the instance; they are in order of their start. */
    struct past_span *overlaps;
    size_t overlap_count;
    /* Those of the goroutines while the path visits them, and those of the task. */
    const struct past_log **logs;
    size_t log_count;
};

/* Fills the overlaps and the logs, right after the path was found. */
void story_find_context(struct story *story);
void story_free(struct story *story);

/* Whether it is of a task whose path does not go back to the goroutine that began it. */
bool is_handed_over(const struct story *story);

/* That of a goroutine is its function, which the second pass may know better. */
gotrace_text instance_name(const struct story *story);

/* The time for which goroutines of one function had procs. */
struct holder {
    gotrace_text function;
    bool is_pause; /* The world was stopped; `function` is the reason, and the time is that of all procs. */
    uint64_t time;
};

struct holders {
    struct holder *all; /* First the longest. The caller frees it. */
    size_t count;
    uint64_t total;
};

/* What held the procs during some steps, which are in order of time. */
struct holders find_holders(const struct story *story, const struct step *const *steps, size_t count);

/* json.c, words.c and listing.c */

void print_story_json(struct text *out, const struct story *story);
/* `rank` counts from 0. */
void print_story_words(struct text *out, const struct story *story, const struct instances *instances,
                       size_t rank);
void print_listing(struct text *out, const struct story *story);

#endif
