/* What the names in a stack tell of a wait that began before the trace, and so has no recorded reason.
 * Reasons are spelled as GoBlock spells them; NULL means that the stack does not tell. */
#ifndef CLI_PROFILE_WAIT_REASON_H
#define CLI_PROFILE_WAIT_REASON_H

#include "profile/model.h"

/* From the stack of the waiting goroutine. It also takes from `stack` the runtime's innermost calls,
 * which a GoBlock at the same place would not show. */
const char *guess_reason_from_own_stack(const struct dictionary *dictionary, struct stack *stack);

/* From the stack of the goroutine that ended the wait. */
const char *guess_reason_from_waker(const struct dictionary *dictionary, struct stack stack);

/* From the first stack that the goroutine showed afterwards. */
const char *guess_reason_from_next_stack(const struct dictionary *dictionary, struct stack stack);

/* Whether the stack is that of one of the runtime's own goroutines. */
bool is_system_goroutine(const struct dictionary *dictionary, struct stack stack);

/* A CPU sample's stack, without the runtime's outermost calls, which no other event shows. */
struct stack without_runtime_roots(const struct dictionary *dictionary, struct stack stack);

#endif
