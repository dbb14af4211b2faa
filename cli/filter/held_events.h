/* Events that wait, in their order, beyond the call that brought them. */
#ifndef CLI_FILTER_HELD_EVENTS_H
#define CLI_FILTER_HELD_EVENTS_H

#include "core/base.h"

#include <gotrace/event.h>

/* A zeroed one is empty. */
struct held_events {
    gotrace_event *events; /* Those from `first` to `end` are held. */
    struct held_copy *copies;
    size_t first, end, capacity;
    size_t lasting; /* Those before this one borrow nothing. */
    uint64_t size;  /* In bytes. */
};

/* Add one. It goes on borrowing the frames that last for its generation. */
void held_events_add(struct held_events *held, const gotrace_event *event);

/* Copy those too. */
void held_events_outlast_generation(struct held_events *held);

/* Let go of the first `count`. */
void held_events_release(struct held_events *held, size_t count);

void held_events_free(struct held_events *held);

#endif
