/* Points events at their texts and frames. A stack is decoded when the first event that is wanted has it. */
#ifndef GT_RESOLVE_H
#define GT_RESOLVE_H

#include "generation/tables.h"

/* Events with one stack nearly always have one text too, which the first settles. All like it share this. */
typedef struct {
    gt_node node;
    uint64_t text_id;
    const gotrace_text *implied;
    gotrace_resolved resolved;
} gt_shared;

typedef struct {
    const gt_tables *tables;
    gt_map shared; /* by the stack's id */
    gt_arena memory;
    gt_signature signatures[GT_V2_TYPE_LIMIT];
} gt_resolver;

void gt_resolver_init(gt_resolver *resolver, const gt_tables *tables);
/* For when the tables are those of another generation. */
void gt_resolver_clear(gt_resolver *resolver);

/* Fills `resolved` for an event of the latest format, if that has texts or stacks, and points the event at
 * it. `implied` takes the place of the first text, unless it is NULL. Returns false after a failure, or if an
 * id is missing; that one reads as empty. */
bool gt_resolve_into(gt_resolver *resolver, gotrace_event *event, const gotrace_text *implied,
                     gotrace_resolved *resolved);

/* The same, where the event may be pointed at something else, which lasts for the generation. */
GT_HOT_INLINE bool gt_resolve(gt_resolver *resolver, gotrace_event *event, gt_signature signature,
                              const gotrace_text *implied, gotrace_resolved *resolved)
{
    if (!signature.texts[0] && !signature.stacks[0])
        return true;
    if (signature.stacks[0] && !signature.stacks[1] && !signature.texts[1]) {
        const gt_shared *shared = gt_map_find(&resolver->shared, event->args[signature.stacks[0]]);
        uint64_t text_id = signature.texts[0] ? event->args[signature.texts[0]] : 0;
        if (GT_LIKELY(shared && shared->text_id == text_id && shared->implied == implied)) {
            event->resolved = &shared->resolved;
            return true;
        }
    }
    return gt_resolve_into(resolver, event, implied, resolved);
}

#endif
