/* Options structs that carry their size, so that callers and library may be of different releases. */
#ifndef GT_OPTIONS_H
#define GT_OPTIONS_H

#include "common/compiler.h"

#include <gotrace/base.h>

#include <string.h>

/* Copies the caller's options (or NULL) to `ours`, with zeros for what the caller lacks.
 * Members that only the caller has must be zero, or the result is GOTRACE_E_UNSUPPORTED. */
static inline gotrace_status gt_options_copy(void *ours, size_t our_size, const void *theirs)
{
    memset(ours, 0, our_size);
    if (!theirs)
        return GOTRACE_OK;
    uint32_t their_size;
    memcpy(&their_size, theirs, sizeof their_size);
    if (their_size < sizeof their_size)
        return GOTRACE_E_MISUSE;
    for (size_t i = our_size; i < their_size; i++)
        if (((const uint8_t *)theirs)[i] != 0)
            return GOTRACE_E_UNSUPPORTED;
    memcpy(ours, theirs, GT_MIN(our_size, their_size));
    return GOTRACE_OK;
}

#endif
