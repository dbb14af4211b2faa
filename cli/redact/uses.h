/* What a text is for in a trace. */
#ifndef CLI_REDACT_USES_H
#define CLI_REDACT_USES_H

#include "core/base.h"

#include <gotrace/format.h>

enum use {
    USE_FUNCTION,
    USE_FILE,
    USE_TASK,
    USE_REGION,
    USE_KEY,
    USE_VALUE,
    USE_REASON,
    USE_LABEL,
    USE_EXPERIMENT,
    USE_OTHER, /* A field that a later format brings. */
    USE_COUNT
};

enum use use_of_field(unsigned type, unsigned field);

/* Such as "function". */
const char *use_name(enum use use);

#endif
