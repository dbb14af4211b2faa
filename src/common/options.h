/* Options structs that carry their size, so that callers and library may be of different releases. */
#ifndef GT_OPTIONS_H
#define GT_OPTIONS_H

#include <gotrace/base.h>

/* Copies the caller's options (or NULL) to `ours`, with zeros for what the caller lacks.
 * Members that only the caller has must be zero, or the result is GOTRACE_E_UNSUPPORTED. */
gotrace_status gt_options_copy(void *ours, size_t our_size, const void *theirs);

#endif
