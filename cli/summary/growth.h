/* Which groups of goroutines keep growing, and where their members come from and wait. */
#ifndef CLI_SUMMARY_GROWTH_H
#define CLI_SUMMARY_GROWTH_H

#include "summary/groups.h"

/* The goroutines that are alive at one end of the period alone. All zeros is an empty one. */
struct turnover {
    gt_map last_waits;   /* By goroutine, from its state at the end until its life comes. */
    gt_vector survivors; /* Created in the period, and alive at its end. */
    gt_vector departed;  /* Alive at its start, and ended in it. */
};

/* It takes the state that a goroutine is in at the period's end. */
void turnover_add_last_state(struct turnover *turnover, gt_memory *memory, const gotrace_span *span);
void turnover_add_life(struct turnover *turnover, gt_memory *memory, struct period period,
                       const gotrace_span *life, struct group *group);

/* Sets the `growth` of each group that keeps growing. `period` ends with the trace, at the latest. */
void find_growth(const struct turnover *turnover, gt_memory *memory, struct period period);

#endif
