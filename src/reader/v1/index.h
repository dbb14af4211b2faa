/* The first pass over a v1 trace, which loads it as one generation: it keeps the tables, the CPU samples and
 * the late exits from system calls, and of all other events only where they are. */
#ifndef GT_V1_INDEX_H
#define GT_V1_INDEX_H

#include "generation/generation.h"

/* A GoSysExit that was recorded after the fact. */
typedef struct {
    uint64_t goroutine;
    uint64_t seq; /* 0 if the record does not give it */
} gt_late_exit;

typedef struct {
    gotrace_decoder *decoder;
    gt_generation *generation;
    gt_heap late_exits;  /* by true time, ranked by offset */
    gt_segment *segment; /* the open one */
    uint64_t proc;
    uint64_t ticks, seq; /* before the next record */
    uint64_t batch_offset;
    bool batch_has_segment;
    unsigned last_type;
} gt_v1_index;

/* Fails if the source cannot seek. */
bool gt_v1_index_begin(gt_v1_index *index);
/* Reads all the rest. GOTRACE_END is its success. */
gotrace_status gt_v1_index_read(gt_v1_index *index);

/* Its steps, for a loader of damaged input. These two say why they refuse a record, which ends at `end`. */

bool gt_v1_check_length(const gt_v1_index *index, const gotrace_event *record, uint64_t end,
                        gt_failure *refusal);
bool gt_v1_index_add(gt_v1_index *index, const gotrace_event *record, uint64_t end, gt_failure *refusal);
/* What comes next does not continue the open segment: the bytes at `offset` are damaged, or the input ends.
 */
void gt_v1_index_break(gt_v1_index *index, uint64_t offset, bool is_damaged);

#endif
