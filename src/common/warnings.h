/* A bounded list of warnings: a few of each sort in full, and the rest as a count. */
#ifndef GT_WARNINGS_H
#define GT_WARNINGS_H

#include "common/failure.h"

#define GT_MOST_WARNINGS 64

typedef struct {
    gotrace_warning warning;
    unsigned sort;
    char text[GT_MESSAGE_SIZE];
} gt_warning;

typedef struct {
    size_t count;
    gt_warning list[GT_MOST_WARNINGS];
} gt_warnings;

/* Counts one more case. `sort` tells apart the cases of a kind that deserve their own line, such as by
 * event type. Returns the warning that counts it, which needs gt_warning_say if its count is 1. */
gt_warning *gt_warning_count(gt_warnings *warnings, gotrace_warning_kind kind, unsigned sort);

GT_COLD GT_PRINTF(3, 4) void gt_warning_say(gt_warning *warning, uint64_t offset, const char *format, ...);

/* Counts earlier warnings in. Their messages stand, but for those of `worse_kind`, which may be 0. */
void gt_warnings_prepend(gt_warnings *warnings, const gt_warnings *earlier, unsigned worse_kind);

/* Evaluates the message's arguments only if they are shown. */
#define GT_WARN(warnings, kind, sort, offset, ...)                                                           \
    do {                                                                                                     \
        gt_warning *counted = gt_warning_count(warnings, kind, sort);                                        \
        if (counted->warning.count == 1)                                                                     \
            gt_warning_say(counted, offset, __VA_ARGS__);                                                    \
    } while (0)

static inline const gotrace_warning *gt_warning_at(const gt_warnings *warnings, size_t index)
{
    return index < warnings->count ? &warnings->list[index].warning : NULL;
}

#endif
