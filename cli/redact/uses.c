#include "redact/uses.h"

enum use use_of_field(unsigned type, unsigned field)
{
    switch (field) {
    case GOTRACE_FIELD_NAME:
        return type == GOTRACE_EV_USER_TASK_BEGIN ? USE_TASK : USE_REGION;
    case GOTRACE_FIELD_KEY:
        return USE_KEY;
    case GOTRACE_FIELD_VALUE:
        return USE_VALUE;
    case GOTRACE_FIELD_REASON:
        return USE_REASON;
    case GOTRACE_FIELD_LABEL:
        return USE_LABEL;
    default:
        return type == GOTRACE_EV_EXPERIMENTAL_BATCH ? USE_EXPERIMENT : USE_OTHER;
    }
}

const char *use_name(enum use use)
{
    static const char *const names[USE_COUNT] = {"function", "file",   "task",  "region",     "key",
                                                 "value",    "reason", "label", "experiment", "text"};
    return names[use];
}
