/* The clocks of a ClockSnapshot, which hold for one moment of the trace. */
#ifndef GT_SNAPSHOT_H
#define GT_SNAPSHOT_H

#include "model/model.h"

/* Changes a snapshot's arguments from what the clocks read at time `from` to what they read at `to`. */
static inline void gt_snapshot_move(uint64_t *args, uint64_t from, uint64_t to)
{
    if (from == to)
        return;
    uint64_t distance = to > from ? to - from : from - to;
    uint64_t seconds = distance / GT_NS_PER_SECOND;
    uint64_t rest = distance % GT_NS_PER_SECOND;
    uint64_t nsec = args[GT_ARG_NSEC] + (to > from ? rest : GT_NS_PER_SECOND - rest);
    args[GT_ARG_MONO] += to - from;
    args[GT_ARG_SEC] += (to > from ? seconds : -seconds - 1) + nsec / GT_NS_PER_SECOND;
    args[GT_ARG_NSEC] = nsec % GT_NS_PER_SECOND;
}

#endif
