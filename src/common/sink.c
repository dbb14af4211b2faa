#include "common/sink.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int write_fd(gt_sink *sink, const uint8_t *data, size_t size)
{
    while (size) {
        ssize_t done = write(sink->fd, data, size);
        if (done < 0 && errno == EINTR)
            continue;
        if (done <= 0)
            return done < 0 ? errno : EIO;
        data += done;
        size -= (size_t)done;
        sink->written += (size_t)done;
    }
    return 0;
}

static int write_all(gt_sink *sink, const void *data, size_t size)
{
    int problem = 0;
    switch (sink->kind) {
    case GT_SINK_NONE:
        return EBADF;
    case GT_SINK_FD:
        return write_fd(sink, data, size);
    case GT_SINK_CALLBACK:
        problem = sink->write(sink->context, data, size);
        break;
    case GT_SINK_MEMORY:
        if (size > sink->size - sink->written)
            return ENOSPC;
        memcpy(sink->memory + sink->written, data, size);
        break;
    }
    sink->written += problem ? 0 : size;
    return problem;
}

gotrace_status gt_sink_write(gt_sink *sink, const void *data, size_t size, gt_failure *failure)
{
    int problem = size ? write_all(sink, data, size) : 0;
    return problem ? gt_fail_io(failure, problem, sink->written, "write the trace") : GOTRACE_OK;
}
