/* Where output goes: memory, a file descriptor or the caller's function. */
#ifndef GT_SINK_H
#define GT_SINK_H

#include "common/failure.h"

typedef struct {
    enum { GT_SINK_NONE, GT_SINK_MEMORY, GT_SINK_FD, GT_SINK_CALLBACK } kind;
    uint64_t written;
    uint8_t *memory;
    size_t size;
    int fd;
    gotrace_write_fn write;
    void *context;
} gt_sink;

/* Writes all of the data, or records why not. */
gotrace_status gt_sink_write(gt_sink *sink, const void *data, size_t size, gt_failure *failure);

#endif
