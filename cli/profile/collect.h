/* One pass over a trace, following each goroutine from state to state. */
#ifndef CLI_PROFILE_COLLECT_H
#define CLI_PROFILE_COLLECT_H

#include "core/reading.h"
#include "profile/ledger.h"

/* Read all the events into an open ledger, and set its profile's times. Returns how many CPU samples
 * the trace has. */
uint64_t collect(struct reading *reading, struct ledger *ledger);

#endif
