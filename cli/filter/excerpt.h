/* The events that a selection has kept or made up, on their way to the next stage. */
#ifndef CLI_FILTER_EXCERPT_H
#define CLI_FILTER_EXCERPT_H

#include "commands/editing.h"
#include "filter/arguments.h"

/* More than any one event turns into. */
enum { MOST_EVENTS_FOR_ONE = 16 };

struct excerpt {
    gotrace_event events[EVENTS_AT_ONCE + MOST_EVENTS_FOR_ONE];
    size_t count;
    uint64_t kept, made_up;
};

static inline gotrace_event *excerpt_keep(struct excerpt *excerpt, const gotrace_event *event)
{
    excerpt->kept++;
    excerpt->events[excerpt->count] = *event;
    return &excerpt->events[excerpt->count++];
}

/* `subject` is its first field after `dt`, if it has one. */
static inline gotrace_event *excerpt_make_up(struct excerpt *excerpt, const gotrace_event *cause,
                                             gotrace_type type, uint64_t subject)
{
    excerpt->made_up++;
    excerpt->events[excerpt->count] = event_caused_by(cause, type);
    excerpt->events[excerpt->count].args[ARG_SUBJECT] = subject;
    return &excerpt->events[excerpt->count++];
}

#endif
