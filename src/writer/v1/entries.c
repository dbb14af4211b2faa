/* The function that a goroutine began in, by which Go's tools name it. */
#include "writer/v1/state.h"

uint64_t gt_v1_blank_stack(gotrace_writer *writer)
{
    gt_v1_writer *v1 = writer->v1;
    if (!v1->blank_stack)
        v1->blank_stack = gt_intern_new_stack(writer, &(gotrace_stack){&(gotrace_frame){0}, 1, 0});
    return v1->blank_stack;
}

uint64_t gt_v1_entry(gotrace_writer *writer, const gotrace_stack *stack)
{
    const bool is_known = stack && stack->count;
    /* Format 1.5 gives an address, to which readers add 1. */
    if (GT_UNLIKELY(writer->format->frame_args == 1))
        return is_known && stack->frames->pc ? stack->frames->pc - 1 : 0;
    return GT_LIKELY(is_known) ? gt_intern_stack(writer, stack) : gt_v1_blank_stack(writer);
}

void gt_v1_keep_entry(gotrace_writer *writer, uint64_t goroutine, const gotrace_stack *stack)
{
    static const char below_all[] = "runtime.goexit";
    gt_goroutine *in_model = gt_model_live(&writer->model, goroutine);
    if (!in_model || in_model->owner || !stack->count)
        return;
    gotrace_stack entry = {stack->frames + stack->count - 1, 1, 0};
    if (stack->count > 1 &&
        gt_same_text(entry.frames->function, (gotrace_text){below_all, sizeof below_all - 1}))
        entry.frames--;
    gt_set_wait_stack(writer, in_model, &entry);
    const gt_v1_goroutine *in_file = writer->under_way ? gt_v1_find_goroutine(writer, goroutine) : NULL;
    if (in_file && in_file->listing && in_file->status != GT_V1_BETWEEN_CALLBACKS &&
        !writer->v1->has_prologue)
        in_file->listing->entry = gt_v1_entry(writer, &entry);
}
