/* What --task, --task-id, --region, --goroutine, --slowest, --from and --until ask for. */
#ifndef CLI_EXPLAIN_SELECTOR_H
#define CLI_EXPLAIN_SELECTOR_H

#include "commands/lists.h"
#include "commands/range.h"

#include <gotrace/timeline.h>

struct selector {
    uint32_t kinds;     /* One kind of span, or with no selector both tasks and regions. */
    const char *name;   /* Or NULL. */
    struct id_list ids; /* Of tasks or goroutines, or none. */
    struct range range;
    uint64_t count;     /* Of the slowest. */
    bool takes_partial; /* Those with an end outside the trace compete with the others. */
};

/* Returns false after a usage error. Either way, the caller frees the ids. */
bool selector_from_options(struct selector *selector, const struct call *call);

bool selects(const struct selector *selector, const gotrace_span *span);

static inline bool has_selector(const struct selector *selector)
{
    return selector->name || selector->ids.count > 0;
}

static inline bool has_range(const struct selector *selector)
{
    return selector->range.from > 0 || selector->range.until < UINT64_MAX;
}

#endif
