/* The runtime states a goroutine when something first happens to it, or else as late as the end of the first
 * generation. Such a status has been true since the trace began, so a cut before it needs it as well. */
#ifndef CLI_OPENING_H
#define CLI_OPENING_H

#include "core/map.h"

#include <gotrace/event.h>

/* Zero it, and show it events marked GOTRACE_OPENING in their order. */
struct opening {
    gt_map goroutines; /* Those that were created or stated. */
    uint64_t revealed; /* The goroutine of the latest such status. */
};

/* Whether the event is the first status of a goroutine that was not created before, or belongs to one. */
bool opening_is_first_status(struct opening *opening, const gotrace_event *event);

void opening_free(struct opening *opening);

#endif
