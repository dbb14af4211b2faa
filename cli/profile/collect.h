/* One pass over a trace, following each goroutine from state to state. */
#ifndef CLI_PROFILE_COLLECT_H
#define CLI_PROFILE_COLLECT_H

#include "core/reading.h"
#include "profile/builder.h"

/* Read all the events into an initialized builder, and set its profile's times. Returns how many CPU samples
 * the trace has. */
uint64_t collect(struct reading *reading, struct profile_builder *builder);

#endif
