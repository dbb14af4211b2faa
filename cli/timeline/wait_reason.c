#include "timeline/wait_reason.h"

#include "timeline/place.h"

/* Patterns match the start of a function's name; a final $ asks for all of it. A call without a name
 * matches "0x", as one does that `convert` has named after its address. */
struct reason_rule {
    const char *pattern;
    const char *reason;
};

static bool matches(const gotrace_frame *frame, const char *pattern)
{
    gotrace_text name = frame->function.size > 0 ? frame->function : text_of_string("0x");
    size_t length = strcspn(pattern, "$");
    return (pattern[length] ? name.size == length : name.size >= length) &&
           memcmp(name.data, pattern, length) == 0;
}

/* The first rule that fits, trying the innermost `depth` calls in turn; or NULL. */
static const struct reason_rule *find_rule(const gotrace_stack *stack, size_t depth,
                                           const struct reason_rule *rules)
{
    for (size_t i = 0; i < MIN(depth, stack->count); i++)
        for (const struct reason_rule *rule = rules; rule->pattern; rule++)
            if (matches(&stack->frames[i], rule->pattern))
                return rule;
    return NULL;
}

const char *guess_reason_from_own_stack(gotrace_stack *stack)
{
    static const struct reason_rule park_functions[] = {
        {"runtime.chanrecv", "chan receive"},
        {"runtime.chansend", "chan send"},
        {"runtime.selectgo", "select"},
        {"runtime.block$", "forever"},
        {"runtime.semacquire", "sync"},
        {"sync.runtime_notifyListWait", "sync.(*Cond).Wait"},
        {"runtime.netpollblock", "network"},
        {"time.Sleep$", "sleep"},
        {"runtime.gcParkAssist", "GC mark assist wait for work"},
        {"runtime.gcWaitOnMark", "wait until GC ends"},
        {"runtime.bgsweep", "GC background sweeper wait"},
        {"runtime.synctest", "synctest"},
        {"internal/synctest.", "synctest"},
        {0},
    };
    /* The stack of a GoBlock, which a cut restates, may start at the caller of one of those. */
    static const struct reason_rule callers[] = {
        {"sync.(*Cond).Wait", "sync.(*Cond).Wait"},
        {"sync.", "sync"},
        {"internal/poll.(*FD).Close", "sync"},
        {"runtime.gcStart$", "sync"},
        {"runtime.gcMarkDone$", "sync"},
        {"runtime.stopTheWorld$", "sync"},
        {"internal/poll.", "network"},
        {"net.", "network"},
        {0},
    };
    static const struct reason_rule hidden_calls[] = {
        {.pattern = "runtime.gopark"},
        {.pattern = "runtime.chanrecv$"},
        {.pattern = "runtime.chansend$"},
        {.pattern = "runtime.semacquire"},
        {.pattern = "runtime.netpollblock"},
        {.pattern = "internal/poll.runtime_"},
        {.pattern = "internal/poll.(*pollDesc)."},
        {.pattern = "internal/sync."},
        {.pattern = "sync.runtime_"},
        {.pattern = "sync.(*Mutex).lockSlow"},
        {0},
    };
    if (stack->count > 0 && matches(stack->frames, "runtime.coroswitch"))
        return "coroutine";
    if (stack->count == 0 || !matches(stack->frames, "runtime.gopark")) {
        const struct reason_rule *caller = find_rule(stack, 1, park_functions);
        caller = caller ? caller : find_rule(stack, 1, callers);
        return caller ? caller->reason : NULL;
    }
    const struct reason_rule *park_function =
        find_rule(stack, 3, park_functions); /* Past gopark and goparkunlock. */
    while (stack->count > 1 && find_rule(stack, 1, hidden_calls))
        *stack = (gotrace_stack){stack->frames + 1, stack->count - 1, 0};
    if (park_function)
        return park_function->reason;
    return is_system_goroutine(stack->frames[stack->count - 1].function) ? "system goroutine wait"
                                                                         : "unspecified";
}

const char *guess_reason_from_waker(const gotrace_stack *stack)
{
    static const struct reason_rule wakers[] = {
        {"runtime.chan", "sync"},
        {"runtime.closechan", "sync"},
        {"runtime.select", "sync"},
        {"internal/poll.runtime_Semrelease", "sync"},
        {"internal/poll.", "network"},
        {"net.(*pollDesc).", "network"},
        {"net.setDeadlineImpl", "network"},
        {"runtime.", NULL},
        {"runtime/", NULL},
        {"time.", NULL},
        {"0x", NULL},
        {"", "sync"}, /* Package sync, or the caller of close(), which has no frame of its own. */
        {0},
    };
    const struct reason_rule *waker = find_rule(stack, 1, wakers);
    return waker ? waker->reason : NULL;
}

/* The poller wakes a goroutine without a stack. That goroutine then repeats the call that would have blocked.
 */
const char *guess_reason_from_next_stack(const gotrace_stack *stack)
{
    static const struct reason_rule retries[] = {
        {"net.(*netFD).Read", "network"},
        {"net.(*netFD).read", "network"},
        {"net.(*netFD).accept", "network"},
        {0},
    };
    const struct reason_rule *retry = find_rule(stack, 8, retries);
    return retry ? retry->reason : NULL;
}

struct wait wait_of(const gotrace_span *span)
{
    struct wait wait = {span->name, *span->stack};
    if (wait.reason.size > 0 && !(span->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE))
        return wait;
    /* A stack of one call is where the goroutine began, which is all that v1 tells of it. */
    const char *reason = wait.stack.count > 1 ? guess_reason_from_own_stack(&wait.stack)
                                              : guess_reason_from_waker(span->cause_stack);
    if (reason)
        wait.reason = text_of_string(reason);
    return wait;
}
