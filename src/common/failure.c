#include "common/failure.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#ifdef _WIN32
#define strerror_r(number, text, size) strerror_s(text, size, number)
#endif

void gt_failure_clear(gt_failure *failure)
{
    failure->text[0] = '\0';
    failure->error = (gotrace_error){.status = GOTRACE_OK, .message = failure->text};
}

gotrace_status gt_fail(gt_failure *failure, gotrace_status status, uint64_t offset, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    (void)vsnprintf(failure->text, sizeof failure->text, format, args);
    va_end(args);
    failure->error = (gotrace_error){.status = status, .offset = offset, .message = failure->text};
    return status;
}

gotrace_status gt_fail_io(gt_failure *failure, int system_error, uint64_t offset, const char *action)
{
    char cause[128];
    if (strerror_r(system_error, cause, sizeof cause) != 0)
        (void)snprintf(cause, sizeof cause, "error %d", system_error);
    gt_fail(failure, GOTRACE_E_IO, offset, "cannot %s: %s", action, cause);
    failure->error.system_error = system_error;
    return GOTRACE_E_IO;
}

gotrace_status gt_fail_as(gt_failure *failure, const gotrace_error *cause)
{
    gt_fail(failure, cause->status, cause->offset, "%s", cause->message);
    failure->error.system_error = cause->system_error;
    failure->error.limit = cause->limit;
    return cause->status;
}

const char *gotrace_status_name(gotrace_status status)
{
    switch (status) {
    case GOTRACE_OK:
        return "ok";
    case GOTRACE_NEED_INPUT:
        return "needs input";
    case GOTRACE_END:
        return "end";
    case GOTRACE_LOSSY:
        return "lossy";
    case GOTRACE_E_TRUNCATED:
        return "truncated";
    case GOTRACE_E_CORRUPT:
        return "corrupt";
    case GOTRACE_E_UNSUPPORTED:
        return "unsupported";
    case GOTRACE_E_NOT_A_TRACE:
        return "not a trace";
    case GOTRACE_E_LIMIT:
        return "over a limit";
    case GOTRACE_E_NO_MEMORY:
        return "out of memory";
    case GOTRACE_E_IO:
        return "I/O error";
    case GOTRACE_E_MISUSE:
        return "misuse";
    }
    return "unknown status";
}
