/* A part of a trace, followed without the generations before it, and joined to them afterwards.
 *
 * Its first statuses say what existed, and the join checks that against the truth. It is cautious: where the
 * part may have taken an event that the whole would refuse or hold back, there is no join. */
#include "model/step.h"

#include "common/hash.h"

/* The end of a region that may have begun before the part. */
typedef struct {
    uint64_t goroutine;
    uint64_t task;
    gotrace_text name;
    bool is_crossed; /* a later region was open */
} early_end;

/* A copy of those that a goroutine had before the part, and that the part has not ended. */
typedef struct {
    gt_node node;
    gt_range *regions;
} old_regions;

typedef struct gt_part {
    uint64_t facts; /* the sum of all that its statuses revealed */
    bool is_unsure;
    unsigned first_gc_type; /* 0 for none */
    uint64_t first_gc_seq;
    uint64_t least_task, most_task; /* that began in it */
    gt_map ended_tasks;             /* that did not */
    gt_vector early_ends;
    gt_map old_regions;
} gt_part;

bool gt_part_begin(gt_model *model)
{
    const gt_part blank = {.least_task = UINT64_MAX};
    return (model->part = gt_arena_copy(model->memory, &model->ranges, &blank, sizeof blank));
}

/* `type` is that of the event that states it. */
static uint64_t fact(unsigned type, uint64_t id, unsigned status, const gt_thread *holder)
{
    const uint64_t words[] = {id, status, holder ? holder->node.id : GOTRACE_NONE};
    return gt_hash(words, sizeof words, type);
}

/* In the whole trace, a thread has held from the start what a status binds to it. */
static bool has_acted(const gt_thread *holder)
{
    return holder && holder->seen == GT_SEEN_ACTING;
}

static gt_fault step_goroutine_status(const gt_step *s, gt_part *part)
{
    const gt_goroutine *known = gt_model_live(s->model, gt_step_subject(s));
    const gt_thread *holder = known ? known->holder : NULL;
    gt_fault fault = gt_step_rare(s);
    gt_goroutine *goroutine = fault ? NULL : gt_model_live(s->model, gt_step_subject(s));
    if (goroutine && !known) {
        goroutine->is_from_before = true;
        part->facts += fact(GOTRACE_EV_GO_STATUS, goroutine->node.id, goroutine->status, goroutine->holder);
    }
    part->is_unsure |= goroutine && (known ? goroutine->holder != holder : has_acted(goroutine->holder));
    return fault;
}

static gt_fault step_proc_status(const gt_step *s, gt_part *part)
{
    bool is_known = gt_model_find_proc(s->model, gt_step_subject(s));
    gt_fault fault = gt_step_rare(s);
    gt_proc *proc = fault || is_known ? NULL : gt_model_find_proc(s->model, gt_step_subject(s));
    if (proc && !(proc->has_unknown_holder = proc->status == GOTRACE_PROC_ABANDONED))
        part->facts += fact(s->type, proc->node.id, proc->status, proc->holder);
    part->is_unsure |= proc && has_acted(proc->holder);
    return fault;
}

/* A thief states a proc as abandoned, and names its holder only when it takes it. */
static void note_steal(const gt_step *s, gt_part *part)
{
    gt_proc *proc = gt_model_find_proc(s->model, gt_step_subject(s));
    const gt_thread *victim =
        proc->has_unknown_holder ? gt_model_thread(s->model, s->args[GT_ARG_VICTIM]) : NULL;
    if (victim)
        part->facts += fact(GOTRACE_EV_PROC_STATUS, proc->node.id, GOTRACE_PROC_SYSCALL, victim);
    part->is_unsure |= has_acted(victim);
    proc->has_unknown_holder = false;
}

static void note_active(const gt_step *s, gt_part *part)
{
    const gt_goroutine *goroutine = gt_model_live(s->model, gt_step_subject(s));
    const gt_proc *proc = gt_model_find_proc(s->model, gt_step_subject(s));
    part->facts += fact(s->type, gt_step_subject(s), 0, NULL);
    if (s->type == GOTRACE_EV_GC_SWEEP_ACTIVE)
        part->is_unsure |=
            proc->counter.value || has_acted(proc->holder) || proc->status == GOTRACE_PROC_IDLE;
    else
        part->is_unsure |=
            goroutine->counter.value || has_acted(goroutine->holder) || !goroutine->is_from_before;
}

static bool note_early_end(const gt_step *s, gt_part *part, bool is_crossed)
{
    gt_memory *memory = s->model->memory;
    const char *name = gt_arena_copy(memory, &s->model->ranges, s->name->data, s->name->size);
    const early_end end = {s->thread->goroutine_id, gt_step_subject(s), {name, s->name->size}, is_crossed};
    return name && gt_vector_add(memory, &part->early_ends, &end, sizeof end);
}

gt_fault gt_part_step(const gt_step *s)
{
    gt_model *model = s->model;
    gt_part *part = model->part;
    const unsigned type = s->type;
    if (type == GOTRACE_EV_GO_STATUS || type == GOTRACE_EV_GO_STATUS_STACK)
        return step_goroutine_status(s, part);
    if (type == GOTRACE_EV_PROC_STATUS)
        return step_proc_status(s, part);

    const gt_goroutine *actor = s->thread->goroutine;
    const bool ends_old_region = type == GOTRACE_EV_USER_REGION_END && actor && actor->is_from_before;
    const bool had_regions = actor && actor->regions;
    const size_t tasks = model->tasks.count;
    const bool was_gc_unknown = model->gc == GT_GC_UNKNOWN;
    gt_fault fault = gt_step_rare(s);
    if (ends_old_region && (fault ? fault == GT_REGION_MISMATCH : !had_regions))
        return note_early_end(s, part, fault != GT_FINE) ? fault : GT_FAILED;
    if (fault)
        return fault;
    if (type == GOTRACE_EV_USER_TASK_END && tasks == model->tasks.count)
        return gt_map_find_or_put(model->memory, &part->ended_tasks, gt_step_subject(s), sizeof(gt_node))
                   ? GT_FINE
                   : GT_FAILED;
    if (type == GOTRACE_EV_USER_TASK_BEGIN) {
        part->least_task = GT_MIN(part->least_task, gt_step_subject(s));
        part->most_task = GT_MAX(part->most_task, gt_step_subject(s));
    } else if (type == GOTRACE_EV_PROC_STEAL) {
        note_steal(s, part);
    } else if (type == GOTRACE_EV_GC_SWEEP_ACTIVE || type == GOTRACE_EV_GC_MARK_ASSIST_ACTIVE) {
        if (gt_model_is_opening(model))
            note_active(s, part);
    } else if (was_gc_unknown && model->gc != GT_GC_UNKNOWN) {
        part->first_gc_type = type;
        part->first_gc_seq = model->gc_seq;
        part->is_unsure |= gt_step_check_context(s) != GT_FINE;
    }
    return GT_FINE;
}

static bool has_facts(const gt_model *model, uint64_t facts)
{
    GT_EACH (const gt_goroutine, goroutine, &model->goroutines) {
        facts -= fact(GOTRACE_EV_GO_STATUS, goroutine->node.id, goroutine->status, goroutine->holder);
        facts -=
            goroutine->assisting ? fact(GOTRACE_EV_GC_MARK_ASSIST_ACTIVE, goroutine->node.id, 0, NULL) : 0;
        facts -= goroutine->holders != (goroutine->holder != NULL);
    }
    GT_EACH (const gt_proc, proc, &model->procs) {
        facts -= fact(GOTRACE_EV_PROC_STATUS, proc->node.id, proc->status, proc->holder);
        facts -= proc->sweeping ? fact(GOTRACE_EV_GC_SWEEP_ACTIVE, proc->node.id, 0, NULL) : 0;
        facts -= proc->holders != (proc->holder != NULL);
    }
    return facts == 0;
}

static bool continues_gc(const gt_model *before, const gt_part *part)
{
    if (!part->first_gc_type || before->gc == GT_GC_UNKNOWN)
        return part->first_gc_type != GOTRACE_EV_GC_ACTIVE;
    return part->first_gc_seq == before->gc_seq + 1 &&
           (before->gc == GT_GC_RUNNING) == (part->first_gc_type == GOTRACE_EV_GC_ACTIVE);
}

static bool continues_ranges(const gt_model *before, gt_model *after)
{
    gt_part *part = after->part;
    GT_EACH (const gt_node, task, &before->tasks)
        if (task->id >= part->least_task && task->id <= part->most_task)
            return false;
    GT_EACH (const gt_goroutine, goroutine, &before->goroutines) {
        if (!goroutine->regions)
            continue;
        old_regions *old =
            gt_map_find_or_put(after->memory, &part->old_regions, goroutine->node.id, sizeof *old);
        if (!old || !gt_ranges_copy(after, goroutine->regions, &old->regions))
            return false;
    }
    for (size_t i = 0; i < part->early_ends.size / sizeof(early_end); i++) {
        const early_end *end = (const early_end *)part->early_ends.data + i;
        old_regions *old = gt_map_find(&part->old_regions, end->goroutine);
        if (old && old->regions &&
            (end->is_crossed || !gt_region_close(after, &old->regions, end->task, end->name)))
            return false;
    }
    return !before->open_pauses;
}

static bool inherit(const gt_model *before, gt_model *after)
{
    GT_EACH (const old_regions, old, &after->part->old_regions) {
        gt_goroutine *goroutine = gt_model_live(after, old->node.id);
        if (!goroutine || !goroutine->is_from_before)
            continue;
        gt_range **link = &goroutine->regions;
        while (*link)
            link = &(*link)->outer;
        *link = old->regions;
    }
    GT_EACH (const gt_thread, old, &before->threads) {
        gt_thread *thread = gt_model_thread(after, old->node.id);
        if (!thread)
            return false;
        thread->seen = GT_MAX(thread->seen, old->seen);
    }
    GT_EACH (const gt_node, task, &before->tasks)
        if (!gt_map_find(&after->part->ended_tasks, task->id) &&
            !gt_map_put(after->memory, &after->tasks, task->id, sizeof *task))
            return false;
    if (after->gc == GT_GC_UNKNOWN) {
        after->gc = before->gc;
        after->gc_seq = before->gc_seq;
    }
    after->part = NULL;
    return true;
}

/* Every join copies what is open, so a program that never ends its tasks or regions would cost time squared.
 */
static bool is_worth_copying(const gt_model *model)
{
    const size_t most = 16384 + 4 * model->goroutines.count;
    size_t count = model->tasks.count;
    GT_EACH (const gt_goroutine, goroutine, &model->goroutines)
        for (const gt_range *range = goroutine->regions; range && count <= most; range = range->outer)
            count++;
    return count <= most;
}

bool gt_part_join(const gt_model *before, gt_model *after)
{
    const gt_part *part = after->part;
    return part && !before->part && !part->is_unsure && has_facts(before, part->facts) &&
           continues_gc(before, part) && is_worth_copying(before) && continues_ranges(before, after) &&
           inherit(before, after);
}
