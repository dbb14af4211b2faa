/* The part of a trace that --from and --until select. */
#ifndef CLI_RANGE_H
#define CLI_RANGE_H

#include "core/command.h"

/* clang-format off */
#define OPTIONS_RANGE                                                                     \
    {.name = "from", .kind = VALUE_DURATION, .placeholder = "TIME",                       \
     .help = "start this long after the trace's first event, such as 1.5s"},              \
    {.name = "until", .kind = VALUE_DURATION, .placeholder = "TIME",                      \
     .help = "stop just before this time"}
/* clang-format on */

/* In nanoseconds since the first event; `until` is outside it. */
struct range {
    uint64_t from;
    uint64_t until;
};

/* Returns false after a usage error. */
bool range_from_options(struct range *range, const struct call *call);

#endif
