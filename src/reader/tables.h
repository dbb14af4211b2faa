/* The strings and stacks that ids stand for: of one v2 generation, or of a whole v1 trace. */
#ifndef GT_TABLES_H
#define GT_TABLES_H

#include "common/map.h"
#include "versions/versions.h"

#include <gotrace/event.h>

/* The runtime counts ids from 1, so nearly all fit an array that is a few times their number. */
typedef struct {
    gt_vector small; /* of pointers, by id */
    gt_map large;
    size_t count;
} gt_table;

typedef struct {
    gotrace_text text;
    uint64_t hash; /* 0 until a frame needs it */
} gt_string;

typedef struct gt_stack {
    /* The stack, as stacks[0]. Events with this stack nearly always have the same text too, so the first
     * to come settles texts[0], and all those like it share this struct. */
    gotrace_resolved resolved;
    struct gt_stack *next;
    uint64_t offset;
    /* The record, until its frames are resolved. */
    const gotrace_schema *schema;
    const uint8_t *data;
    uint32_t data_size;
} gt_stack;

typedef struct {
    gt_table strings, stacks;
    gt_stack *first_stack, *last_stack;
    gt_string no_string;
    gt_stack no_stack;
    gt_references references[GT_V2_ROW_COUNT]; /* by type */
} gt_tables;

/* What stands in texts[0] until then: no real text has this address. */
static inline gotrace_text gt_unsettled_text(const gt_stack *stack)
{
    return (gotrace_text){(const char *)stack, 0};
}

void *gt_table_find_large(const gt_table *table, uint64_t id);

static inline void *gt_table_find(const gt_table *table, uint64_t id)
{
    void *const *small = table->small.data;
    void *entry = id < table->small.size / sizeof *small ? small[id] : NULL;
    return GT_LIKELY(entry) ? entry : gt_table_find_large(table, id);
}

/* Fills in the texts and stacks of an event of the latest format, if it has any. Returns false if an id
 * is missing; that one reads as empty. */
bool gt_tables_resolve(const gt_tables *tables, gotrace_event *event, gotrace_resolved *resolved);

/* The same, but faster, where the event may point at something other than `resolved`. A text that the
 * event implies takes the place of its first. */
GT_HOT_INLINE bool gt_tables_share(const gt_tables *tables, gotrace_event *event, unsigned type,
                                   const gotrace_text *implied, gotrace_resolved *resolved)
{
    gt_references references = tables->references[type];
    if (!references.texts[0] && !references.stacks[0])
        return true;
    const gt_string *string = references.texts[0] && !implied
                                  ? gt_table_find(&tables->strings, event->args[references.texts[0]])
                                  : &tables->no_string;
    gt_stack *stack =
        references.stacks[0] ? gt_table_find(&tables->stacks, event->args[references.stacks[0]]) : NULL;
    if (GT_LIKELY(string && stack && !references.texts[1] && !references.stacks[1])) {
        gotrace_text text = implied ? *implied : string->text;
        event->resolved = &stack->resolved;
        if (GT_LIKELY(stack->resolved.texts[0].data == text.data))
            return true;
        if (stack->resolved.texts[0].data == gt_unsettled_text(stack).data) {
            stack->resolved.texts[0] = text;
            return true;
        }
    }
    bool complete = gt_tables_resolve(tables, event, resolved);
    if (implied)
        resolved->texts[0] = *implied;
    return complete;
}

#endif
