/* A rewriting whose events pass through stages on their way to the writer: what filter and redact share. */
#ifndef CLI_EDITING_H
#define CLI_EDITING_H

#include "commands/rewriting.h"

/* The first member of each stage. Its functions return false after saying why they failed. */
struct stage {
    /* Passes what is to be written on to `next`. It may change the events, which are borrowed for the call.
     */
    bool (*take)(struct stage *stage, gotrace_event *events, size_t count);
    bool (*finish)(struct stage *stage); /* After the last event; or NULL. */
    struct stage *next;
};

static inline bool stage_pass_on(const struct stage *stage, gotrace_event *events, size_t count)
{
    return count == 0 || stage->next->take(stage->next, events, count);
}

/* An event with no fields filled, on the thread and at the time of its cause. */
gotrace_event event_caused_by(const gotrace_event *cause, gotrace_type type);

/* Write every event through the stages, and finish. Commands count time from a trace's first event, so the
 * output begins where the input did, whatever is left out: at `start`, if the stages move it there, or else
 * with 0 at the same time. */
void editing_run(struct rewriting *rewriting, struct stage *const *stages, size_t count, uint64_t start);

#endif
