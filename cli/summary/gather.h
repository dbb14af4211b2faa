/* The one pass over a file that gives its figures. */
#ifndef CLI_SUMMARY_GATHER_H
#define CLI_SUMMARY_GATHER_H

#include "commands/range.h"
#include "summary/figures.h"

/* Reads `call->operand`, and reports its warnings and faults. Returns an exit_status. With a result,
 * `*figures` is the caller's to free, and otherwise NULL. */
int gather_figures(struct figures **figures, const struct call *call, struct range range);

#endif
