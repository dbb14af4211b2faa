/* The stage that takes out of events all that a program's authors wrote. */
#ifndef CLI_REDACT_REDACTOR_H
#define CLI_REDACT_REDACTOR_H

#include "commands/editing.h"
#include "redact/stand_ins.h"
#include "redact/standard.h"

/* What can be spared. */
enum kind { KIND_LOGS, KIND_NAMES, KIND_FUNCTIONS, KIND_PATHS, KIND_CLOCK, KIND_COUNT };

/* Unless the clock is kept, the trace begins at this time. The monotonic clock tells how long the machine has
 * been up, and on some systems the date. */
enum { REDACTED_START = 1000 };

struct redactor {
    struct stage stage;
    const struct call *call;
    bool keeps[KIND_COUNT];
    struct library library;
    struct stand_ins stand_ins;
    uint64_t left_out; /* Experimental events and batches. */

    bool has_begun;
    gotrace_event first; /* As it was, for its clocks alone. */
    uint64_t shift;      /* To subtract from times. */

    bool passes[GOTRACE_TYPE_LIMIT];
    uint8_t uses[GOTRACE_TYPE_LIMIT][2]; /* Of each slot for a text. */
    struct own_memory memory;
    gt_map stacks; /* The generation's, redacted, by digest. */
    gt_map frames; /* The same, by address. */
    gt_arena generation_memory;
    gt_arena block_memory;
    struct text name;
};

/* It must not move afterwards. `format` is the input's. */
void redactor_init(struct redactor *redactor, const struct call *call, const bool keeps[KIND_COUNT],
                   const gotrace_format *format);
void redactor_free(struct redactor *redactor);

#endif
