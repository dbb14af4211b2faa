#include "explain/phrases.h"

#include "common/hash.h"
#include "timeline/place.h"

#include <inttypes.h>

enum { LONGEST_QUOTE = 100 };

struct wait_words {
    const char *reason;
    const char *function; /* How one of the innermost calls starts, or NULL for any. */
    const char *words;
    const char *verb; /* For what its waker did, or NULL for "woken". */
};

/* The first that fits. */
static const struct wait_words waits[] = {
    {"sync", "sync.(*WaitGroup)", "waiting for a WaitGroup", "finished"},
    {"sync", "sync.(*Mutex)", "waiting for a lock", "released"},
    {"sync", "sync.(*RWMutex)", "waiting for a lock", "released"},
    {"sync", "internal/poll.", "waiting for its turn at a file or socket", "released"},
    {"sync", "runtime.gc", "waiting for a garbage collection to start or end", NULL},
    {"sync", NULL, "waiting for another goroutine", NULL},
    {"sync.(*Cond).Wait", NULL, "waiting on a condition variable", "signalled"},
    {"chan receive", NULL, "waiting to receive from a channel", NULL},
    {"chan send", NULL, "waiting to send to a channel", NULL},
    {"select", NULL, "waiting in a select", NULL},
    {"network", NULL, "waiting for the network", NULL},
    {"sleep", NULL, "asleep", NULL},
    {"forever", NULL, "blocked for good", NULL},
    {"coroutine", NULL, "waiting for a coroutine", "resumed"},
    {"preempted", NULL, "held for the garbage collector to scan its stack", "resumed"},
    {"GC mark assist wait for work", NULL, "waiting for the garbage collector", NULL},
    {"wait until GC ends", NULL, "waiting for a garbage collection to end", NULL},
    {"system goroutine wait", NULL, "idle", NULL},
    {"unspecified", NULL, "waiting", NULL},
    {"", NULL, "waiting", NULL},
};

static const struct wait_words *words_of(const struct past_span *wait)
{
    for (size_t i = 0; i < COUNT(waits); i++)
        if (gt_text_is(wait->name, waits[i].reason) &&
            (!waits[i].function || is_inside(wait->stack, waits[i].function)))
            return &waits[i];
    return NULL;
}

static void phrase_place(struct text *out, const char *joint, const gotrace_stack *stack)
{
    if (stack->count == 0)
        return;
    text_string(out, joint);
    text_place(out, place_of(stack));
}

void phrase_quoted(struct text *out, gotrace_text text)
{
    text_quoted(out, (gotrace_text){text.data, MIN(text.size, LONGEST_QUOTE)});
    text_string(out, text.size > LONGEST_QUOTE ? "..." : "");
}

void phrase_wait(struct text *out, const struct past_span *wait)
{
    const struct wait_words *words = words_of(wait);
    text_string(out, words ? words->words : "waiting, with the reason ");
    if (!words)
        phrase_quoted(out, wait->name);
    phrase_place(out, " in ", wait->stack);
    if (wait->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE)
        text_string(out, " since before the trace");
}

/* For a wait that is the goroutine's own. With no goroutine to blame, only a timer ends one on a channel. */
static void phrase_own_end(struct text *out, const struct past_span *wait)
{
    if (wait->flags & GOTRACE_SPAN_FLAG_OPEN)
        text_string(out, gt_text_is(wait->name, "forever") ? "" : ", and nothing has woken it");
    else if (is_inside(wait->cause_stack, "context.WithDeadline"))
        text_string(out, ", until a context's deadline passed");
    else if (gt_text_is(wait->name, "select") || gt_text_starts_with(wait->name, "chan "))
        text_string(out, ", until a timer fired");
}

static void phrase_absence(struct text *out, const struct visit *visit, const struct step *step)
{
    const bool has_ended = !visit->life || step->from >= visit->life->until;
    text_string(out, has_ended ? "left open, after the end of "
                               : "waiting for a timer, or a call from C, to start ");
    phrase_goroutine(out, visit->track->node.id, visit_function(visit, step->stack));
}

void phrase_step(struct text *out, const struct path *path, const struct step *step)
{
    const struct past_span *span = step->span;
    if (!span) {
        phrase_absence(out, &path->visits[step->visit], step);
    } else if (span->kind == GOTRACE_SPAN_RUNNABLE) {
        text_string(out, span->flags & GOTRACE_SPAN_FLAG_CREATED ? "waiting for a CPU to start"
                                                                 : "waiting for a CPU");
        phrase_place(out, " in ", step->stack);
    } else if (step->is_in_assist) {
        text_string(out, "made to help the garbage collector");
        phrase_place(out, " as it allocated in ", step->stack);
    } else if (span->kind == GOTRACE_SPAN_WAITING) {
        phrase_wait(out, span);
        phrase_own_end(out, span);
    } else if (span->kind == GOTRACE_SPAN_SYSCALL) {
        text_string(out, gt_text_is(span->name, "runtime.cgocall") ? "in C code" : "in a system call");
        if (span->name.size > 0 && place_of(step->stack) != step->stack->frames) {
            text_string(out, " (");
            text_escaped(out, span->name);
            text_char(out, ')');
        }
        phrase_place(out, " from ", step->stack);
    } else if (gt_text_starts_with(span->name, "GC ")) {
        text_string(out, "running the garbage collector");
    } else {
        text_string(out, "running");
        phrase_place(out, " at or before ", step->stack);
    }
}

void phrase_goroutine(struct text *out, uint64_t id, gotrace_text function)
{
    text_format(out, "goroutine %" PRIu64 "%s", id, function.size ? " (" : "");
    text_escaped(out, function);
    text_string(out, function.size ? ")" : "");
}

void phrase_waking(struct text *out, const struct path *path, const struct visit *visit)
{
    const struct wait_words *words = visit->wait ? words_of(visit->wait) : NULL;
    const gotrace_stack *stack = visit_stack(path, visit);
    text_format(out, "%s by ", !visit->wait ? "started" : words && words->verb ? words->verb : "woken");
    if (stack->count == 0) {
        phrase_goroutine(out, visit->track->node.id, visit_function(visit, stack));
        return;
    }
    text_place(out, place_of(stack));
    text_format(out, " on goroutine %" PRIu64, visit->track->node.id);
}
