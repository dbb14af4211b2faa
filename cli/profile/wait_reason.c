#include "profile/wait_reason.h"

/* Patterns match the start of a function's name; a final $ asks for all of it. */
struct reason_rule {
    const char *pattern;
    const char *reason;
};

static bool matches(const struct dictionary *dictionary, uint32_t location, const char *pattern)
{
    const char *name = string_at(dictionary, name_of(dictionary, location));
    size_t length = strcspn(pattern, "$");
    return strncmp(name, pattern, length) == 0 && (pattern[length] == '\0' || name[length] == '\0');
}

/* The first rule that fits, trying the innermost `depth` calls in turn; or NULL. */
static const struct reason_rule *find_rule(const struct dictionary *dictionary, struct stack stack,
                                           size_t depth, const struct reason_rule *rules)
{
    for (size_t i = 0; i < MIN(depth, stack.depth); i++)
        for (const struct reason_rule *rule = rules; rule->pattern; rule++)
            if (matches(dictionary, stack.locations[i], rule->pattern))
                return rule;
    return NULL;
}

const char *guess_reason_from_own_stack(const struct dictionary *dictionary, struct stack *stack)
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
    if (stack->depth > 0 && matches(dictionary, stack->locations[0], "runtime.coroswitch"))
        return "coroutine";
    if (stack->depth == 0 || !matches(dictionary, stack->locations[0], "runtime.gopark")) {
        const struct reason_rule *caller = find_rule(dictionary, *stack, 1, park_functions);
        caller = caller ? caller : find_rule(dictionary, *stack, 1, callers);
        return caller ? caller->reason : NULL;
    }
    const struct reason_rule *park_function =
        find_rule(dictionary, *stack, 3, park_functions); /* Past gopark and goparkunlock. */
    while (stack->depth > 1 && find_rule(dictionary, *stack, 1, hidden_calls))
        *stack = (struct stack){stack->locations + 1, stack->depth - 1};
    if (park_function)
        return park_function->reason;
    return is_system_goroutine(dictionary, *stack) ? "system goroutine wait" : "unspecified";
}

const char *guess_reason_from_waker(const struct dictionary *dictionary, struct stack stack)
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
    const struct reason_rule *waker = find_rule(dictionary, stack, 1, wakers);
    return waker ? waker->reason : NULL;
}

/* The poller wakes a goroutine without a stack. That goroutine then repeats the call that would have blocked.
 */
const char *guess_reason_from_next_stack(const struct dictionary *dictionary, struct stack stack)
{
    static const struct reason_rule retries[] = {
        {"net.(*netFD).Read", "network"},
        {"net.(*netFD).read", "network"},
        {"net.(*netFD).accept", "network"},
        {0},
    };
    const struct reason_rule *retry = find_rule(dictionary, stack, 8, retries);
    return retry ? retry->reason : NULL;
}

bool is_system_goroutine(const struct dictionary *dictionary, struct stack stack)
{
    uint32_t root = stack.depth > 0 ? stack.locations[stack.depth - 1] : 0;
    return matches(dictionary, root, "runtime.") && !matches(dictionary, root, "runtime.main$");
}

struct stack without_runtime_roots(const struct dictionary *dictionary, struct stack stack)
{
    while (stack.depth > 1 && (matches(dictionary, stack.locations[stack.depth - 1], "runtime.goexit$") ||
                               matches(dictionary, stack.locations[stack.depth - 1], "runtime.main$")))
        stack.depth--;
    return stack;
}
