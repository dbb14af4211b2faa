/* What the names in a stack tell of a wait that began before the trace, and so has no recorded reason.
 * Reasons are spelled as GoBlock spells them; NULL means that the stack does not tell. */
#ifndef CLI_TIMELINE_WAIT_REASON_H
#define CLI_TIMELINE_WAIT_REASON_H

#include <gotrace/timeline.h>

struct wait {
    gotrace_text reason; /* Empty if nothing tells. */
    gotrace_stack stack; /* It borrows the span's frames, and has no digest if some are left out. */
};

/* Why and where a goroutine waited, as a GoBlock would have told: the span's own name and stack, or for a
 * wait from before the trace a guess from its stack, failing which from its waker's. */
struct wait wait_of(const gotrace_span *span);

/* For a span of any kind. */
static inline gotrace_text name_or_guess(const gotrace_span *span)
{
    return span->kind == GOTRACE_SPAN_WAITING && span->name.size == 0 ? wait_of(span).reason : span->name;
}

/* From the stack of the waiting goroutine. It also takes from `stack` the runtime's innermost calls,
 * which a GoBlock at the same place would not show. */
const char *guess_reason_from_own_stack(gotrace_stack *stack);

/* From the stack of the goroutine that ended the wait. */
const char *guess_reason_from_waker(const gotrace_stack *stack);

/* From the first stack that the goroutine showed afterwards. */
const char *guess_reason_from_next_stack(const gotrace_stack *stack);

#endif
