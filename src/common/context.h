/* What all parts of one reader share. A function of theirs that returns false, or NULL, has left its cause
 * in `failure`, unless it says otherwise. */
#ifndef GT_CONTEXT_H
#define GT_CONTEXT_H

#include "common/memory.h"
#include "common/warnings.h"

typedef struct {
    gt_memory memory;
    uint64_t offset; /* of the record at hand */
    gt_failure failure;
    gt_warnings warnings;
} gt_context;

static inline bool gt_has_failed(const gt_context *context)
{
    return context->failure.error.status != GOTRACE_OK;
}

#endif
