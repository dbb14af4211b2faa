/* What to say when a trace has nothing of what was asked for. */
#ifndef CLI_EXPLAIN_CHOICES_H
#define CLI_EXPLAIN_CHOICES_H

#include "explain/instances.h"

enum { MOST_CHOICES = 8 };

/* The longest tasks, regions or goroutines that were not asked for, one of each name. It starts zeroed. */
struct choices {
    struct choice {
        struct text name;
        uint64_t id, length;
    } longest[MOST_CHOICES]; /* First the longest. */
    size_t count;
    bool is_outside_range; /* What was asked for is in the trace. */
};

void choices_note(struct choices *choices, const gotrace_span *span);
void choices_say(const struct choices *choices, const struct selector *selector, const char *trace);
void choices_free(struct choices *choices);

#endif
