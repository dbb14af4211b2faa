#include "timeline/copies.h"

#include "common/hash.h"
#include "generation/tables.h"

typedef struct {
    gt_node node;
    gotrace_text text;
} text_copy;

const gotrace_stack gt_no_stack = {0};

void gt_copies_free(gt_copies *copies)
{
    gt_map_free(copies->memory, &copies->texts);
    gt_map_free(copies->memory, &copies->stacks);
    gt_arena_free(copies->memory, &copies->bytes);
    *copies = (gt_copies){.memory = copies->memory};
}

GT_NOINLINE static gotrace_text find_or_copy_text(gt_copies *copies, gotrace_text text)
{
    const size_t count = copies->texts.count;
    const text_copy *copy =
        gt_map_intern(copies->memory, &copies->texts, &copies->bytes, text, 0, sizeof *copy);
    if (copies->texts.count > count)
        copies->size += sizeof *copy + text.size;
    return copy ? copy->text : (gotrace_text){0};
}

gotrace_text gt_copy_text(gt_copies *copies, gotrace_text text)
{
    if (text.size == 0)
        return (gotrace_text){0};
    gotrace_text *recent = &copies->recent[(text.size + (uint8_t)text.data[0]) % GT_COUNT(copies->recent)];
    if (!gt_same_text(*recent, text))
        *recent = find_or_copy_text(copies, text);
    return *recent;
}

const gotrace_stack *gt_copy_new_stack(gt_copies *copies, const gotrace_stack *stack)
{
    uint64_t digest = gt_stack_digest(stack);
    gt_stack_copy *copy = gt_map_find(&copies->stacks, digest);
    if (copy)
        return &copy->stack;
    size_t size = stack->count * sizeof *stack->frames;
    gotrace_frame *frames = gt_arena_copy(copies->memory, &copies->bytes, stack->frames, size);
    if (!frames || !(copy = gt_map_put(copies->memory, &copies->stacks, digest, sizeof *copy)))
        return &gt_no_stack;
    for (gotrace_frame *frame = frames; frame < frames + stack->count; frame++) {
        frame->function = gt_copy_text(copies, frame->function);
        frame->file = gt_copy_text(copies, frame->file);
    }
    copies->size += sizeof *copy + size;
    copy->stack = (gotrace_stack){frames, stack->count, digest};
    return &copy->stack;
}
