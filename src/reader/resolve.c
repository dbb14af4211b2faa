#include "reader/resolve.h"

void gt_resolver_init(gt_resolver *resolver, const gt_tables *tables)
{
    *resolver = (gt_resolver){.tables = tables};
    for (size_t type = 0; type < GT_V2_TYPE_LIMIT; type++)
        resolver->signatures[type] = gt_row_signature(&gt_v2_rows[type]);
}

void gt_resolver_clear(gt_resolver *resolver)
{
    gt_map_clear(&resolver->shared);
    gt_arena_rewind(&resolver->memory);
}

/* Decodes a stack. NULL if it is missing, too. */
static gt_shared *add_shared(gt_resolver *resolver, uint64_t id)
{
    gt_memory *memory = resolver->tables->memory;
    const gt_stack *stack = gt_find_stack(resolver->tables, id);
    gotrace_frame *frames =
        stack ? gt_arena_take(memory, &resolver->memory, (uint64_t)stack->frame_count * sizeof *frames)
              : NULL;
    gt_shared *added = frames ? gt_map_put(memory, &resolver->shared, id, sizeof *added) : NULL;
    if (added)
        added->resolved.stacks[0] = gt_tables_decode_stack(resolver->tables, stack, frames);
    return added;
}

bool gt_resolve_into(gt_resolver *resolver, gotrace_event *event, const gotrace_text *implied,
                     gotrace_resolved *resolved)
{
    const gt_signature signature = resolver->signatures[event->type];
    if (!signature.texts[0] && !signature.stacks[0])
        return true;
    bool complete = true;
    for (size_t slot = 0; slot < 2; slot++) {
        const gt_string *string =
            gt_find_string(resolver->tables, signature.texts[slot] ? event->args[signature.texts[slot]] : 0);
        resolved->texts[slot] = implied && slot == 0 ? *implied
                                : string             ? string->text
                                                     : (gotrace_text){NULL, 0};
        complete = complete && string;
    }
    for (size_t slot = 0; slot < 2; slot++) {
        uint64_t id = signature.stacks[slot] ? event->args[signature.stacks[slot]] : 0;
        gt_shared *shared = gt_map_find(&resolver->shared, id);
        if (GT_UNLIKELY(!shared) && (shared = add_shared(resolver, id)) && complete && id && slot == 0 &&
            signature.texts[0]) {
            shared->resolved.texts[0] = resolved->texts[0];
            shared->text_id = event->args[signature.texts[0]];
            shared->implied = implied;
        }
        resolved->stacks[slot] = shared ? shared->resolved.stacks[0] : (gotrace_stack){0};
        complete = complete && shared;
    }
    event->resolved = resolved;
    return complete;
}
