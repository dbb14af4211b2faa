/* An error together with the room for its message. */
#ifndef GT_FAILURE_H
#define GT_FAILURE_H

#include "common/compiler.h"

#include <gotrace/base.h>

#define GT_MESSAGE_SIZE 512

typedef struct {
    gotrace_error error;
    char text[GT_MESSAGE_SIZE];
} gt_failure;

void gt_failure_clear(gt_failure *failure);

/* Each of these records a failure and returns its status. Text from a trace must go through gt_quote. */
GT_COLD GT_PRINTF(4, 5) gotrace_status
    gt_fail(gt_failure *failure, gotrace_status status, uint64_t offset, const char *format, ...);
GT_COLD gotrace_status gt_fail_io(gt_failure *failure, int system_error, uint64_t offset, const char *action);
GT_COLD gotrace_status gt_fail_as(gt_failure *failure, const gotrace_error *cause);

#endif
