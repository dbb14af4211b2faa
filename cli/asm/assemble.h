/* The text form, to a trace. */
#ifndef CLI_ASM_ASSEMBLE_H
#define CLI_ASM_ASSEMBLE_H

#include "asm/scanner.h"

struct assembly {
    gotrace_read_fn read;
    void *read_context;
    gotrace_write_fn write;
    void *write_context;
    bool supplies_framing; /* Otherwise the trace has just the records that the text states. */
};

/* `problem` starts zeroed, and the caller frees its message. The result is one of:
 *   GOTRACE_OK
 *   GOTRACE_E_TRUNCATED  All is written, but readers will find the trace cut short; the message says why.
 *   GOTRACE_E_CORRUPT    The text is wrong or unreadable; see `problem`.
 *   GOTRACE_E_IO         A write failed. */
gotrace_status assemble(const struct assembly *assembly, struct text_problem *problem);

#endif
