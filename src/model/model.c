/* The life of the model's objects. */
#include "model/model.h"

#include <inttypes.h>

void gt_model_init(gt_model *model, gt_memory *memory, uint64_t max_threads, uint64_t max_procs)
{
    *model = (gt_model){
        .no_thread = {.node.id = GOTRACE_NONE, .proc_id = GOTRACE_NONE, .goroutine_id = GOTRACE_NONE},
        .generation = 1,
        .first_generation = 1,
        .max_threads = max_threads,
        .max_procs = max_procs,
        .memory = memory,
    };
}

void gt_model_next_generation(gt_model *model)
{
    model->generation++;
}

void gt_model_begin_opening(gt_model *model)
{
    model->first_generation = model->generation;
}

/* What a trace opens with must not depend on how much came before. */
void gt_model_begin_trace(gt_model *model)
{
    gt_model_begin_opening(model);
    model->gc_seq = 0;
    model->gc = model->gc == GT_GC_RUNNING ? GT_GC_RUNNING : GT_GC_UNKNOWN;
    GT_EACH (gt_thread, thread, &model->threads)
        if (!thread->proc && !thread->goroutine)
            gt_map_remove(&model->threads, thread);
    gt_map_sort(&model->goroutines);
    gt_map_sort(&model->procs);
    gt_map_sort(&model->threads);
}

void gt_model_start_midway(gt_model *model)
{
    model->starts_midway = true;
}

static void *find_or_add(gt_memory *memory, gt_map *map, uint64_t id, size_t size, uint64_t limit,
                         const char *things)
{
    if (map->count < limit || gt_map_find(map, id))
        return gt_map_find_or_put(memory, map, id, size);
    gt_fail(memory->failure, GOTRACE_E_LIMIT, *memory->offset,
            "the trace has more %s than the limit of %" PRIu64, things, limit);
    return NULL;
}

gt_thread *gt_model_add_thread(gt_model *model, uint64_t id)
{
    if (id == GOTRACE_NONE)
        return &model->no_thread;
    gt_thread *thread =
        find_or_add(model->memory, &model->threads, id, sizeof *thread, model->max_threads, "threads");
    if (thread)
        thread->proc_id = thread->goroutine_id = GOTRACE_NONE;
    return thread;
}

gt_proc *gt_model_proc(gt_model *model, uint64_t id)
{
    return find_or_add(model->memory, &model->procs, id, sizeof(gt_proc), model->max_procs, "procs");
}

uint64_t gt_model_spare_id(const gt_model *model, uint64_t *used)
{
    for (;;) {
        uint64_t id = GT_FIRST_SPARE_ID + (*used)++;
        if (!gt_map_find(&model->threads, id) && !gt_map_find(&model->goroutines, id))
            return id;
    }
}

uint64_t gt_model_spare_proc_id(const gt_model *model, uint64_t least)
{
    while (gt_map_find(&model->procs, least))
        least++;
    return least;
}

void gt_goroutine_end(gt_model *model, gt_goroutine *goroutine)
{
    while (goroutine->regions)
        gt_range_close(model, &goroutine->regions);
    for (; goroutine->pauses; model->open_pauses--)
        gt_range_close(model, &goroutine->pauses);
    goroutine->assisting = false;
    goroutine->status = GT_GOROUTINE_GONE;
    if (goroutine->holders == 0)
        gt_map_remove(&model->goroutines, goroutine);
}
