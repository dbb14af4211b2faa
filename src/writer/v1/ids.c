/* The ids that goroutines and procs have in the file. They are the stream's, unless Go's parser would refuse
 * that or its viewer choke on it. */
#include "writer/v1/state.h"

/* Clear of those that the reader makes up. */
#define FIRST_NEW_GOROUTINE_ID (2 * GT_FIRST_SPARE_ID)

/* Go's parser orders the collector's events, and those that need no order, as these two goroutines'. */
#define FIRST_RESERVED_ID (UINT64_MAX - 1)

#define BLOCK_IDS 512

/* The runtime counts ids up, so one that has ended costs little more than a bit. */
typedef struct {
    gt_node node;
    uint8_t used[BLOCK_IDS / 8];
} id_block;

static bool is_used(const id_block *block, uint64_t id)
{
    return block && (block->used[id % BLOCK_IDS / 8] >> id % 8 & 1);
}

/* Returns false if the id is taken. After a failure any will do. */
static bool claim(gt_memory *memory, gt_v1_id_set *set, uint64_t id)
{
    id_block *block = gt_map_find_or_put(memory, &set->blocks, id / BLOCK_IDS, sizeof *block);
    if (is_used(block, id))
        return false;
    if (block)
        block->used[id % BLOCK_IDS / 8] |= (uint8_t)(1U << id % 8);
    return true;
}

static uint64_t claim_spare(gt_memory *memory, gt_v1_id_set *set)
{
    while (!claim(memory, set, set->next_spare))
        set->next_spare++;
    return set->next_spare++;
}

void gt_v1_ids_clear(gt_v1_writer *v1)
{
    gt_map_clear(&v1->goroutines);
    gt_map_clear(&v1->procs);
    gt_map_clear(&v1->goroutine_ids.blocks);
    gt_map_clear(&v1->proc_ids.blocks);
    v1->goroutine_ids.next_spare = FIRST_NEW_GOROUTINE_ID;
    v1->proc_ids.next_spare = 0;
}

void gt_v1_renumber(gotrace_writer *writer, gt_v1_goroutine *goroutine)
{
    gt_v1_id_set *ids = &writer->v1->goroutine_ids;
    uint64_t id = goroutine->node.id;
    if (GT_UNLIKELY(id == 0 || id >= FIRST_RESERVED_ID || !claim(&writer->memory, ids, id))) {
        gt_v1_warn(writer, GT_V1_LOSS_GOROUTINE_ID);
        id = claim_spare(&writer->memory, ids);
    }
    *goroutine = (gt_v1_goroutine){goroutine->node, id, .seq = 1, .status = GOTRACE_GOROUTINE_RUNNABLE};
}

gt_v1_goroutine *gt_v1_add_goroutine(gotrace_writer *writer, uint64_t id)
{
    gt_v1_goroutine *goroutine =
        gt_map_find_or_put(&writer->memory, &writer->v1->goroutines, id, sizeof *goroutine);
    if (goroutine)
        gt_v1_renumber(writer, goroutine);
    return goroutine;
}

bool gt_v1_has_had_goroutine(const gt_v1_writer *v1, uint64_t id)
{
    return is_used(gt_map_find(&v1->goroutine_ids.blocks, id / BLOCK_IDS), id);
}

uint64_t gt_v1_spare_proc_id(gotrace_writer *writer)
{
    return claim_spare(&writer->memory, &writer->v1->proc_ids);
}

/* Go's viewer draws every proc up to the highest, and its parser has uses of its own for large ids. */
gt_v1_proc *gt_v1_add_proc(gotrace_writer *writer, uint64_t id)
{
    gt_v1_writer *v1 = writer->v1;
    gt_v1_proc *proc = gt_map_find(&v1->procs, id);
    if (!proc) {
        if (!(proc = gt_map_put(&writer->memory, &v1->procs, id, sizeof *proc)))
            return &v1->no_proc;
        bool keeps_id = id < GT_MOST_REAL_PROCS && claim(&writer->memory, &v1->proc_ids, id);
        if (!keeps_id)
            gt_v1_warn(writer, GT_V1_LOSS_PROC_ID);
        proc->id = keeps_id ? id : gt_v1_spare_proc_id(writer);
        v1->proc_id_limit = GT_MAX(v1->proc_id_limit, proc->id + 1);
    }
    proc->in_model = gt_model_find_proc(&writer->model, id); /* A CPU sample may name it sooner. */
    return proc;
}
