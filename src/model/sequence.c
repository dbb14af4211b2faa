/* Sequence numbers, for events that are taken out of turn. */
#include "model/model.h"

/* The counter that the event's sequence number belongs to, or that its status starts; or NULL. */
static gt_counter *counter_of(const gt_model *model, const gt_thread *thread, const gotrace_event *event)
{
    uint64_t id;
    gt_proc *proc = event->type == GOTRACE_EV_GO_SYSCALL_BEGIN ? thread->proc : NULL;
    if (gotrace_event_number(event, GOTRACE_FIELD_PROC, &id))
        proc = gt_model_find_proc(model, id);
    gt_goroutine *goroutine =
        gotrace_event_number(event, GOTRACE_FIELD_TARGET, &id) ? gt_model_live(model, id) : NULL;
    return proc ? &proc->counter : goroutine ? &goroutine->counter : NULL;
}

bool gt_model_is_overtaken(const gt_model *model, const gt_thread *thread, const gotrace_event *event)
{
    const gt_counter *counter = counter_of(model, thread, event);
    uint64_t seq;
    return counter && gotrace_event_number(event, GOTRACE_FIELD_SEQ, &seq) &&
           gt_model_is_stated(model, counter) && seq <= counter->value;
}

void gt_model_catch_up(gt_model *model, const gt_thread *thread, const gotrace_event *event)
{
    gt_counter *counter = counter_of(model, thread, event);
    uint64_t seq = 0;
    bool counts = gotrace_event_number(event, GOTRACE_FIELD_SEQ, &seq);
    if (counter && !gt_model_is_overtaken(model, thread, event) &&
        (counts || !gt_model_is_stated(model, counter)))
        *counter = (gt_counter){seq, model->generation};
    else if (event->type >= GOTRACE_EV_GC_ACTIVE && event->type <= GOTRACE_EV_GC_END)
        model->gc_seq = seq;
}

uint64_t gt_model_count_gc_active(gt_model *model)
{
    return ++model->gc_seq;
}
