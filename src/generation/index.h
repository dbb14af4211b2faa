/* The whole generations of a v2 trace that can seek, listed from batch headers as far as they are asked for.
 */
#ifndef GT_INDEX_H
#define GT_INDEX_H

#include "common/context.h"
#include "generation/boundary.h"

typedef struct {
    uint64_t number, start, end;
    uint64_t ticks;     /* of its earliest batch */
    uint64_t frequency; /* as it states it, or 0 */
} gt_index_entry;

/* An empty one has only its decoder. */
typedef struct {
    gotrace_decoder *decoder; /* for its source and grammar */
    gt_failure failure;       /* not the reader's, which may have failed on a later batch */
    gt_vector entries;
    bool is_complete;
    uint64_t window_offset;
    size_t window_size;
    uint8_t window[4096];
} gt_index;

/* The generation at a position, from 0. NULL after a failure, and past the last one before the end of the
 * trace or damage between its batches. The entry lasts until the next call. */
const gt_index_entry *gt_index_find(gt_index *index, gt_context *context, size_t position);

#endif
