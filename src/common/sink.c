#include "common/sink.h"

#include "common/compiler.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

/* Writes some of `*size` bytes, and sets that to how many; or returns an errno value. */
static int write_some(const gt_sink *sink, const uint8_t *data, size_t *size)
{
    if (sink->kind == GT_SINK_CALLBACK)
        return sink->write(sink->context, data, *size);
    if (sink->kind == GT_SINK_FD) {
        ssize_t done;
        do
            done = write(sink->fd, data, GT_IO_SIZE(*size));
        while (done < 0 && errno == EINTR);
        *size = (size_t)done;
        return done < 0 ? errno : done == 0 ? EIO : 0;
    }
    if (sink->kind == GT_SINK_NONE)
        return EBADF;
    if (*size > sink->size - sink->written)
        return ENOSPC;
    memcpy(sink->memory + sink->written, data, *size);
    return 0;
}

gotrace_status gt_sink_write(gt_sink *sink, const void *data, size_t size, gt_failure *failure)
{
    for (size_t done = 0; done < size;) {
        size_t step = size - done;
        int problem = write_some(sink, (const uint8_t *)data + done, &step);
        if (problem)
            return gt_fail_io(failure, problem, sink->written, "write the trace");
        done += step;
        sink->written += step;
    }
    return GOTRACE_OK;
}
