/* The two generators behind gotrace_generate. */
#ifndef GT_GENERATE_H
#define GT_GENERATE_H

#include <gotrace/synth.h>

#include "common/memory.h"
#include "synth/records.h"

typedef struct {
    gt_dice dice;
    const gt_format *format;
    uint64_t events_left;
    gt_memory memory;
    gotrace_write_fn write;
    void *context;
} gt_commission;

static inline bool gt_commission_is_done(const gt_commission *commission)
{
    return commission->events_left == 0 || gt_dice_are_spent(&commission->dice);
}

/* scheduler.c */

gotrace_status gt_generate_v2(gt_commission *commission);

#endif
