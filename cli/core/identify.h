/* What people bring in place of a trace. */
#ifndef CLI_IDENTIFY_H
#define CLI_IDENTIFY_H

#include "core/text.h"

/* Say what an input with these first bytes is, and what to do about it. */
void identify(struct text *answer, gotrace_text head);

#endif
