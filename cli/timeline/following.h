/* A reading's events, followed by a timeline whose spans go to one function. */
#ifndef CLI_TIMELINE_FOLLOWING_H
#define CLI_TIMELINE_FOLLOWING_H

#include "core/reading.h"

#include <gotrace/timeline.h>

/* Times are the library's, and not yet counted from the reading's origin. */
typedef void spans_fn(void *context, const gotrace_span *spans, size_t count);

struct following {
    gotrace_timeline *timeline;
    struct reading *reading;
    spans_fn *take;
    void *context;
};

/* With `kinds` of 0, all. The timeline obeys --max-memory. Each of these returns false after saying why it
 * cannot go on; the reading is then abandoned. */
bool following_open(struct following *following, struct reading *reading, uint32_t kinds, spans_fn *take,
                    void *context);
/* Hands over every span that the events close. */
bool following_feed(struct following *following, const gotrace_event *events, size_t count);
/* Hands over those that are still open. */
bool following_finish(struct following *following);

/* The spans' texts and stacks go with it. */
void following_close(struct following *following);

#endif
