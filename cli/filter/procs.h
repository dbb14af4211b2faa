/* Procs in a trace that shows only some goroutines. A proc whose goroutine is in an unseen system call seems
 * to run on, and then to stop rather than be stolen. Sweeps are seen whole or not at all. */
#ifndef CLI_FILTER_PROCS_H
#define CLI_FILTER_PROCS_H

#include "core/map.h"
#include "filter/excerpt.h"

/* Follow an event about a proc, a system call or a sweep, and add to the excerpt what stands for it.
 * `is_seen` says whether its goroutine is shown. `procs` starts zeroed. */
void procs_follow(gt_map *procs, struct excerpt *excerpt, const gotrace_event *event, bool is_seen);

#endif
