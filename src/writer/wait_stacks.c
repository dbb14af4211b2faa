/* Where each goroutine blocked or entered its system call, kept for the statuses of later generations and
 * traces. The stream's own frames do not last that long, so each distinct stack is copied once.
 * v1 has no place for them, and keeps here where each goroutine began. */
#include "writer/state.h"

#include "generation/tables.h"

typedef struct {
    gt_node node;
    gotrace_stack stack;
    void *copy;
    size_t size;
    bool in_use;
} wait_stack;

static bool waits(const gt_goroutine *goroutine)
{
    return goroutine->status == GOTRACE_GOROUTINE_WAITING || goroutine->status == GOTRACE_GOROUTINE_SYSCALL;
}

const gotrace_stack *gt_kept_stack(const gt_goroutine *goroutine)
{
    const wait_stack *kept = goroutine->owner;
    return kept ? &kept->stack : NULL;
}

const gotrace_stack *gt_wait_stack(const gt_goroutine *goroutine)
{
    return waits(goroutine) ? gt_kept_stack(goroutine) : NULL;
}

void gt_drop_unused_wait_stacks(gotrace_writer *writer)
{
    gt_wait_stacks *stacks = &writer->wait_stacks;
    GT_EACH (gt_goroutine, goroutine, gt_model_goroutines(&writer->model)) {
        wait_stack *kept = goroutine->owner =
            waits(goroutine) || gt_writes_v1(writer) ? goroutine->owner : NULL;
        if (kept)
            kept->in_use = true;
    }
    GT_EACH (wait_stack, kept, &stacks->copies) {
        if (kept->in_use) {
            kept->in_use = false;
            continue;
        }
        stacks->size -= kept->size;
        gt_release(&writer->memory, kept->copy);
        gt_map_remove(&stacks->copies, kept);
    }
}

GT_NOINLINE static wait_stack *copy_stack(gotrace_writer *writer, const gotrace_stack *stack, uint64_t key)
{
    const size_t negligible = 1024;
    gt_wait_stacks *stacks = &writer->wait_stacks;
    if (stacks->copies.count > negligible + 2 * gt_model_goroutines(&writer->model)->count)
        gt_drop_unused_wait_stacks(writer);
    const gotrace_event original = {.resolved = &(gotrace_resolved){.stacks = {*stack}}};
    gotrace_event copy;
    size_t size = gotrace_event_copy(&copy, &original, NULL, 0);
    void *room = gt_allocate(&writer->memory, size);
    wait_stack *kept = room ? gt_map_put(&writer->memory, &stacks->copies, key, sizeof *kept) : NULL;
    if (!kept) {
        gt_release(&writer->memory, room);
        return NULL;
    }
    gotrace_event_copy(&copy, &original, room, size);
    *kept = (wait_stack){kept->node, copy.resolved->stacks[0], room, size, false};
    kept->stack.digest = key | 1;
    stacks->size += size;
    return kept;
}

void gt_set_new_wait_stack(gotrace_writer *writer, gt_goroutine *goroutine, const gotrace_stack *stack)
{
    goroutine->owner = NULL;
    if (!stack || stack->count == 0)
        return;
    uint64_t key = gt_stack_digest(stack);
    wait_stack *kept = gt_map_find(&writer->wait_stacks.copies, key);
    goroutine->owner = GT_LIKELY(kept) ? kept : copy_stack(writer, stack, key);
}
