/* One copy of each text and stack that a span has, so that spans outlast the reader's generation. */
#ifndef GT_COPIES_H
#define GT_COPIES_H

#include "common/map.h"

#include <gotrace/event.h>

/* All zeros but for `memory` is an empty one. If memory is refused, the copy is an empty text or stack. */
typedef struct {
    gt_memory *memory;
    gt_map texts;            /* by hash */
    gt_map stacks;           /* by digest */
    gotrace_text recent[32]; /* Most texts are a few reasons and names, which this spares their hashing. */
    gt_arena bytes;
    uint64_t size; /* of all copies */
} gt_copies;

typedef struct {
    gt_node node;
    gotrace_stack stack;
} gt_stack_copy;

extern const gotrace_stack gt_no_stack;

void gt_copies_free(gt_copies *copies);
gotrace_text gt_copy_text(gt_copies *copies, gotrace_text text);
/* For gt_copy_stack. */
const gotrace_stack *gt_copy_new_stack(gt_copies *copies, const gotrace_stack *stack);

static inline const gotrace_stack *gt_copy_stack(gt_copies *copies, const gotrace_stack *stack)
{
    if (stack->count == 0)
        return &gt_no_stack;
    const gt_stack_copy *copy = gt_map_find(&copies->stacks, stack->digest);
    return GT_LIKELY(copy) ? &copy->stack : gt_copy_new_stack(copies, stack);
}

#endif
