/* The first lines of a summary: what deserves a closer look, and the command that gives one. */
#ifndef CLI_SUMMARY_FINDINGS_H
#define CLI_SUMMARY_FINDINGS_H

#include "core/text.h"
#include "summary/figures.h"

/* Prints nothing if there are none. Without `shows_all`, only the groups that grow most are described. */
void print_findings(struct text *out, const struct figures *figures, bool shows_all);

#endif
