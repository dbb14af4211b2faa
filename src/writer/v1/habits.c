/* What old runtimes did, and a writer has no need to. Only the generator of traces asks for it. */
#include "writer/v1/state.h"

static gt_v1_recent *recent_of(gotrace_writer *writer, const gt_v1_goroutine *goroutine)
{
    return &writer->v1->recent[goroutine->id % GT_V1_RECENT_SLOTS];
}

const gt_v1_form *gt_v1_nearest_form(gotrace_writer *writer, const gt_v1_proc *proc,
                                     const gt_v1_goroutine *goroutine, unsigned type)
{
    const gt_v1_forms *forms = &writer->v1->forms;
    gt_v1_recent *recent = recent_of(writer, goroutine);
    const bool follows = recent->id == goroutine->id && recent->next_seq == goroutine->seq;
    const bool is_local = follows && recent->proc == proc && forms->local[type].row;
    recent->id = goroutine->id;
    recent->next_seq = goroutine->seq + 1;
    recent->proc = proc;
    return is_local ? &forms->local[type] : &forms->of_type[type];
}

bool gt_v1_defer_exit(gotrace_writer *writer, const gt_v1_goroutine *goroutine)
{
    gt_v1_exit *exit = &recent_of(writer, goroutine)->exit;
    if (!(writer->habits & GT_HABIT_LATE_EXITS) || goroutine->status != GOTRACE_GOROUTINE_SYSCALL || exit->id)
        return false;
    writer->time = GT_MAX(writer->time + 1, writer->stream_time);
    *exit = (gt_v1_exit){goroutine->id, writer->time, ++writer->v1->seq};
    writer->time++;
    return true;
}

gt_v1_exit gt_v1_take_exit(gotrace_writer *writer, const gt_v1_goroutine *goroutine)
{
    gt_v1_exit *deferred = &recent_of(writer, goroutine)->exit;
    if (deferred->id != goroutine->id)
        return (gt_v1_exit){goroutine->id, 0, writer->v1->seq + 1};
    const gt_v1_exit exit = *deferred;
    deferred->id = 0;
    return exit;
}

void gt_writer_call_futile(gotrace_writer *writer, uint64_t goroutine)
{
    const gt_v1_goroutine *known = gt_v1_find_goroutine(writer, goroutine);
    if (known && known->proc)
        GT_V1_PUT(writer, known->proc, FUTILE_WAKEUP, 0);
}

void gt_writer_name_timer(gotrace_writer *writer, uint64_t goroutine)
{
    const gt_v1_goroutine *known = gt_v1_find_goroutine(writer, goroutine);
    if (known)
        writer->v1->timer = known->id;
}
