/* A reading's events, followed by a timeline whose spans go to one function. */
#ifndef CLI_TIMELINE_FOLLOWING_H
#define CLI_TIMELINE_FOLLOWING_H

#include "core/reading.h"
#include "core/text.h"

#include <gotrace/timeline.h>
#include <stdatomic.h>

/* What a kind is called in JSON and SQL. */
const char *kind_name(uint32_t kind);

/* Times are the library's, and not yet counted from the reading's origin. */
typedef void spans_fn(void *context, const gotrace_span *spans, size_t count);

struct following {
    gotrace_timeline *timeline;
    struct reading *reading;
    uint32_t kinds;
    spans_fn *take;
    void *context;
    struct text *store;           /* While this is set, spans are added to it instead, to be taken later. */
    atomic_bool takes_only_tasks; /* Once this is set, a skim may leave out the events of other kinds. */
};

/* With `kinds` of 0, all. The timeline obeys --max-memory. Each of these returns false after saying why it
 * cannot go on; the reading is then abandoned. */
bool following_open(struct following *following, struct reading *reading, uint32_t kinds, spans_fn *take,
                    void *context);
/* Hands over every span that the events close. */
bool following_feed(struct following *following, const gotrace_event *events, size_t count);
/* Hands over those that are still open. */
bool following_finish(struct following *following);

/* Adds the types that the timeline needs to `count` others, in room for GOTRACE_TYPE_LIMIT. Returns their
 * number. */
size_t following_types(const struct following *following, gotrace_type *types, size_t count);

/* Feeds it the whole reading, but only the events that it needs, which threads read ahead if they can. It
 * suits kinds with few events. Texts last only while their spans are handed over, and unless lives are among
 * the kinds, stacks and functions may be left out. */
bool following_skim(struct following *following, size_t jobs);

/* The spans' texts and stacks go with it. */
void following_close(struct following *following);

#endif
