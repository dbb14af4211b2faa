/* What the writer's entry points do for the formats before 1.22. */
#ifndef GT_V1_WRITER_H
#define GT_V1_WRITER_H

#include "writer/state.h"

/* emit.c */

/* As gotrace_writer_write. */
gotrace_status gt_v1_write(gotrace_writer *writer, const gotrace_event *events, size_t count, size_t *taken);
/* Follows a thread's event that has been admitted. */
gotrace_status gt_v1_skip(gotrace_writer *writer, const gotrace_event *event);

/* trace.c */

void gt_v1_finish(gotrace_writer *writer);
/* Drops what is left of the trace. */
void gt_v1_leave_trace(gotrace_writer *writer);
/* The most that finishing adds, beyond the writer's `pending` bytes. */
uint64_t gt_v1_most_to_finish(const gotrace_writer *writer);

#endif
