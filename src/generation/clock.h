/* Ticks to nanoseconds, with no division and no floating point, good to 1 ns for centuries. */
#ifndef GT_CLOCK_H
#define GT_CLOCK_H

#include "versions/versions.h"

/* Times stop here, where Go's signed ones would wrap. */
#define GT_LAST_TIME ((uint64_t)INT64_MAX)

typedef struct {
    uint64_t whole;    /* ns in a tick, */
    uint64_t fraction; /* and 2^-64ths of one */
    uint64_t origin;   /* the time of tick 0 */
    uint64_t last_tick;
} gt_clock;

/* Moves all times on by `ns`. */
static inline void gt_clock_advance(gt_clock *clock, uint64_t ns)
{
    clock->origin = GT_MIN(clock->origin + ns, GT_LAST_TIME);
    clock->last_tick = (GT_LAST_TIME - clock->origin) / (clock->whole + (clock->fraction != 0));
}

/* The frequency is from 1 to INT64_MAX. */
static inline void gt_clock_set_frequency(gt_clock *clock, uint64_t frequency)
{
    *clock = (gt_clock){.whole = GT_NS_PER_SECOND / frequency, .origin = clock->origin};
    uint64_t rest = GT_NS_PER_SECOND % frequency;
    for (int bit = 0; bit < 64; bit++) {
        rest *= 2;
        clock->fraction = clock->fraction * 2 + (rest >= frequency);
        rest -= rest >= frequency ? frequency : 0;
    }
    clock->fraction += rest != 0; /* upwards, so that a whole second is not a nanosecond short */
    gt_clock_advance(clock, 0);
}

static inline uint64_t gt_high_product(uint64_t a, uint64_t b)
{
#ifdef __SIZEOF_INT128__
    return (uint64_t)(__extension__(unsigned __int128) a * b >> 64);
#else
    uint64_t low = (a & UINT32_MAX) * (b & UINT32_MAX);
    uint64_t middle = (a >> 32) * (b & UINT32_MAX) + (low >> 32);
    uint64_t other_middle = (a & UINT32_MAX) * (b >> 32) + (middle & UINT32_MAX);
    return (a >> 32) * (b >> 32) + (middle >> 32) + (other_middle >> 32);
#endif
}

static inline uint64_t gt_clock_span(const gt_clock *clock, uint64_t ticks)
{
    ticks = GT_MIN(ticks, clock->last_tick);
    return ticks * clock->whole + gt_high_product(ticks, clock->fraction);
}

static inline uint64_t gt_clock_time(const gt_clock *clock, uint64_t ticks)
{
    return clock->origin + gt_clock_span(clock, ticks);
}

/* Changes a ClockSnapshot's arguments from what the clocks read at time `from` to what they read at `to`. */
static inline void gt_snapshot_move(uint64_t *args, uint64_t from, uint64_t to)
{
    if (from == to)
        return;
    uint64_t seconds = GT_DISTANCE(from, to) / GT_NS_PER_SECOND;
    uint64_t rest = GT_DISTANCE(from, to) % GT_NS_PER_SECOND;
    uint64_t nsec = args[GT_ARG_NSEC] + (to > from ? rest : GT_NS_PER_SECOND - rest);
    args[GT_ARG_MONO] += to - from;
    args[GT_ARG_SEC] += (to > from ? seconds : -seconds - 1) + nsec / GT_NS_PER_SECOND;
    args[GT_ARG_NSEC] = nsec % GT_NS_PER_SECOND;
}

#endif
