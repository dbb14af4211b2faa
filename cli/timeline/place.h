/* A stack in a few words, for someone who wants to know which line to look at. */
#ifndef CLI_TIMELINE_PLACE_H
#define CLI_TIMELINE_PLACE_H

#include "core/text.h"

#include <gotrace/event.h>

/* The innermost call outside Go's own library; failing that, outside the runtime and the packages that only
 * wait; or else the innermost that is not runtime.gopark, where all waits end up. NULL for an empty stack. */
const gotrace_frame *place_of(const gotrace_stack *stack);

/* As "main.refresh (cache.go:42)". */
void text_place(struct text *text, const gotrace_frame *frame);

/* Whether a goroutine that began in this function is one of the runtime's own, as Go counts them. */
bool is_system_goroutine(gotrace_text function);

/* One of those, or one that serves the tracer: not the program's. */
bool is_runtime_goroutine(gotrace_text function);

#endif
