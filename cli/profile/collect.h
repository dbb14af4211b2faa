/* One pass over a trace. The timeline says how long each goroutine did what; the events add where it was and
 * whom it worked for. */
#ifndef CLI_PROFILE_COLLECT_H
#define CLI_PROFILE_COLLECT_H

#include "core/reading.h"
#include "profile/builder.h"

/* Read all the events into an initialized builder, and set its profile's times. Returns how many CPU samples
 * the trace has. A failure leaves the reading abandoned. */
uint64_t collect(struct reading *reading, struct profile_builder *builder, size_t jobs);

#endif
