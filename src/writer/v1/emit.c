/* One event's way into a v1 trace: checked by the model, then written on its proc. The functions that take a
 * `type` are compiled once for each common one, and once for all others. */
#include "writer/v1/state.h"

#include "versions/known_rows.h"
#include "writer/admit.h"

GT_HOT_INLINE void start(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_proc *proc = gt_v1_proc_of(writer, step.proc);
    gt_v1_goroutine *target = gt_v1_find_goroutine(writer, step.event->args[GT_ARG_SUBJECT]);
    if (GT_LIKELY(target->status == GOTRACE_GOROUTINE_RUNNABLE && proc->started && !proc->goroutine))
        gt_v1_start(writer, proc, target);
    else
        gt_v1_run_on(writer, proc, target, step.thread->node.id);
}

GT_HOT_INLINE void stop_or_block(gotrace_writer *writer, gt_v1_step step, unsigned type)
{
    const bool blocks = type == GOTRACE_EV_GO_BLOCK;
    gt_v1_forms *forms = &writer->v1->forms;
    const gotrace_resolved *resolved = gt_v1_resolved(step.event);
    const gt_v1_form *form =
        &gt_v1_find_reason(blocks ? forms->blocks : forms->stops, resolved->texts[0])->form;
    if (GT_UNLIKELY(!form->row)) {
        form = &forms->of_type[type];
        gt_v1_warn_of(writer, blocks ? GT_V1_LOSS_BLOCK_REASON : GT_V1_LOSS_STOP_REASON, resolved->texts[0]);
    }
    const uint64_t stack = gt_intern_stack(writer, resolved->stacks);
    gt_v1_proc *proc = gt_v1_acting_proc(writer, step);
    if (GT_UNLIKELY(!proc->goroutine))
        return;
    gt_v1_leave(writer, proc,
                !blocks                      ? GOTRACE_GOROUTINE_RUNNABLE
                : form == forms->final_block ? GT_V1_BLOCKED_FOR_GOOD
                                             : GOTRACE_GOROUTINE_WAITING);
    GT_V1_PUT_AS(writer, proc, form, 0, stack);
}

GT_HOT_INLINE void unblock(gotrace_writer *writer, gt_v1_step step)
{
    const uint64_t stack = gt_intern_stack(writer, gt_v1_resolved(step.event)->stacks);
    gt_v1_proc *proc = gt_v1_proc_of(writer, step.proc);
    gt_v1_goroutine *target = gt_v1_find_goroutine(writer, step.event->args[GT_ARG_SUBJECT]);
    if (GT_LIKELY(target->status == GOTRACE_GOROUTINE_WAITING))
        gt_v1_unblock(writer, proc, target, stack);
    else
        gt_v1_make_runnable(writer, proc, target, stack);
}

GT_HOT_INLINE void create(gotrace_writer *writer, gt_v1_step step, unsigned type)
{
    const gotrace_stack *stacks = gt_v1_resolved(step.event)->stacks;
    uint64_t stack = gt_intern_stack(writer, &stacks[0]);
    const uint64_t entry = gt_v1_entry(writer, &stacks[1]);
    gt_v1_proc *proc =
        step.actor == GOTRACE_NONE ? gt_v1_proc_of(writer, step.proc) : gt_v1_acting_proc(writer, step);
    gt_v1_goroutine *created = gt_v1_add_goroutine(writer, step.event->args[GT_ARG_SUBJECT]);
    if (GT_UNLIKELY(!created))
        return;
    /* To Go's viewer, a goroutine that is created within a task begins a region there. */
    if (GT_UNLIKELY(!stack) && proc->goroutine)
        stack = gt_v1_blank_stack(writer);
    GT_V1_PUT(writer, proc, GO_CREATE, 0, created->id, entry, stack);
    if (type == GOTRACE_EV_GO_CREATE_BLOCKED)
        gt_v1_create_as(writer, proc, created, GOTRACE_GOROUTINE_WAITING);
}

GT_HOT_INLINE void destroy(gotrace_writer *writer, gt_v1_step step)
{
    gt_v1_proc *proc = gt_v1_acting_proc(writer, step);
    if (GT_UNLIKELY(!proc->goroutine))
        return;
    gt_v1_leave(writer, proc, GT_GOROUTINE_GONE);
    GT_V1_PUT(writer, proc, GO_DESTROY, 0);
}

GT_HOT_INLINE void begin_syscall(gotrace_writer *writer, gt_v1_step step)
{
    const uint64_t stack = gt_intern_stack(writer, gt_v1_resolved(step.event)->stacks);
    GT_V1_PUT(writer, gt_v1_acting_proc(writer, step), GO_SYSCALL_BEGIN, 0, stack);
}

/* A reader takes such a call to last 1 ns. One that began before the trace does have a record for its end. */
GT_HOT_INLINE void end_syscall(gotrace_writer *writer, gt_v1_step step)
{
    if (step.event->time > gt_v1_acting_proc(writer, step)->time + 1)
        gt_v1_warn(writer, GT_V1_LOSS_SYSCALL_END);
}

GT_HOT_INLINE void put_event(gotrace_writer *writer, gt_v1_step step, unsigned type)
{
    switch (type) {
    case GOTRACE_EV_GO_START:
        start(writer, step);
        break;
    case GOTRACE_EV_GO_STOP:
    case GOTRACE_EV_GO_BLOCK:
        stop_or_block(writer, step, type);
        break;
    case GOTRACE_EV_GO_UNBLOCK:
        unblock(writer, step);
        break;
    case GOTRACE_EV_GO_CREATE:
    case GOTRACE_EV_GO_CREATE_BLOCKED:
        create(writer, step, type);
        break;
    case GOTRACE_EV_GO_DESTROY:
        destroy(writer, step);
        break;
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        begin_syscall(writer, step);
        break;
    case GOTRACE_EV_GO_SYSCALL_END:
        end_syscall(writer, step);
        break;
    case GOTRACE_EV_HEAP_ALLOC:
        GT_V1_PUT(writer, gt_v1_proc_of(writer, step.proc), HEAP_ALLOC, 0, step.event->args[GT_ARG_BYTES]);
        break;
    default:
        gt_v1_downgrade(writer, step);
    }
}

/* A prologue gives the function that each goroutine began in. This notes it from an event that the model has
 * taken: from a creation, or else from the first stack that is the goroutine's own. */
GT_HOT_INLINE void note_entry(gotrace_writer *writer, const gt_goroutine *actor, const gotrace_event *event,
                              unsigned type, gt_signature signature)
{
    if (!signature.stacks[0] || !event->resolved)
        return;
    const gotrace_stack *stacks = event->resolved->stacks;
    if (type == GOTRACE_EV_GO_STATUS_STACK) {
        gt_v1_keep_entry(writer, event->args[GT_ARG_SUBJECT], stacks);
        return;
    }
    if (signature.stacks[1])
        gt_set_wait_stack(writer, gt_model_live(&writer->model, event->args[GT_ARG_SUBJECT]), &stacks[1]);
    if (GT_UNLIKELY(actor && !actor->owner) && stacks->count)
        gt_v1_keep_entry(writer, actor->node.id, stacks);
}

GT_HOT_INLINE gotrace_status take_thread_event(gotrace_writer *writer, const gotrace_event *event,
                                               unsigned type, gt_signature signature, bool writes)
{
    gt_thread *thread = writer->author;
    if (GT_UNLIKELY(!thread || thread->node.id != event->thread) &&
        !(thread = writer->author = gt_model_thread(&writer->model, event->thread)))
        return gt_writer_outcome(writer);
    const gt_goroutine *actor = thread->goroutine;
    const bool lives = actor && actor->status != GT_GOROUTINE_GONE;
    const gt_v1_step step = {event, thread, thread->proc, lives ? actor->node.id : GOTRACE_NONE,
                             type == GOTRACE_EV_GO_DESTROY_SYSCALL && lives && actor->regions};
    const bool is_news = !gt_is_status_or_active(type) || !gt_is_redundant(writer, thread, event);
    uint64_t args[GOTRACE_MAX_ARGS];
    gt_fault fault =
        is_news ? gt_apply(writer, thread, event, type, signature.count, args, GT_ASSIGN_SEQ) : GT_FINE;
    if (GT_UNLIKELY(fault))
        return gt_refuse_for(writer, thread, event, fault);
    writer->stream_time = event->time;
    if (type == GOTRACE_EV_PROCS_CHANGE)
        writer->procs = event->args[GT_ARG_PROCS];
    note_entry(writer, actor, event, type, signature);
    if (writes && is_news)
        put_event(writer, step, type);
    return gt_writer_outcome(writer);
}

gotrace_status gt_v1_skip(gotrace_writer *writer, const gotrace_event *event)
{
    return take_thread_event(writer, event, event->type, writer->signatures[event->type], false);
}

static gotrace_status write_side_event(gotrace_writer *writer, const gotrace_event *event)
{
    writer->stream_time = event->time;
    if (event->type == GOTRACE_EV_END_OF_GENERATION)
        gt_model_next_generation(&writer->model);
    else if (event->type == GOTRACE_EV_CPU_SAMPLE && GT_V1_FORM(writer, CPU_SAMPLE)->row)
        gt_v1_put_sample(writer, event);
    else
        gt_v1_warn(writer, event->type);
    return gt_writer_outcome(writer);
}

GT_NOINLINE static gotrace_status write_any_event(gotrace_writer *writer, const gotrace_event *event)
{
    const gt_signature signature = writer->signatures[event->type];
    if (gt_writer_is_broken(writer))
        return gt_writer_outcome(writer);
    return signature.is_of_thread ? take_thread_event(writer, event, event->type, signature, true)
                                  : write_side_event(writer, event);
}

/* The event may yet be refused, and must then leave no mark. */
GT_NOINLINE static gotrace_status begin_trace_with(gotrace_writer *writer, const gotrace_event *event)
{
    if (writer->sink.kind == GT_SINK_NONE)
        return gt_refuse(writer, event, "has no output to go to");
    if (event->type == GOTRACE_EV_END_OF_GENERATION)
        return GOTRACE_OK;
    gt_v1_begin_trace(writer, event->time);
    gotrace_status status = write_any_event(writer, event);
    if (status == GOTRACE_E_MISUSE && writer->sink.written == 0) {
        gt_v1_leave_trace(writer);
        gt_leave_trace(writer);
    }
    return status;
}

GT_HOT_INLINE gotrace_status emit_as(gotrace_writer *writer, const gotrace_event *event, unsigned type,
                                     gt_signature signature, bool is_common)
{
    gotrace_status status = gt_admit(writer, event, type, signature);
    if (GT_UNLIKELY(status))
        return status;
    if (GT_UNLIKELY(!writer->under_way))
        return begin_trace_with(writer, event);
    if (GT_UNLIKELY(writer->v1->held.size >= writer->v1->most_held)) {
        gt_v1_release_host(writer, (event->flags & GOTRACE_OPENING) && gt_model_is_opening(&writer->model));
        return write_any_event(writer, event);
    }
    return is_common ? take_thread_event(writer, event, type, signature, true)
                     : write_any_event(writer, event);
}

GT_HOT_INLINE gotrace_status emit(gotrace_writer *writer, const gotrace_event *event)
{
    switch (event->type) {
#define CASE(type)                                                                                           \
    case type:                                                                                               \
        return emit_as(writer, event, type, gt_known_signature(type), true);
        GT_COMMON_TYPES(CASE)
#undef CASE
    default:
        return emit_as(writer, event, event->type, writer->signatures[event->type % GT_V2_TYPE_LIMIT], false);
    }
}

gotrace_status gt_v1_write(gotrace_writer *writer, const gotrace_event *events, size_t count, size_t *taken)
{
    gotrace_status status = count ? gt_writer_outcome(writer) : GOTRACE_OK;
    const gotrace_event *event = events;
    while (status == GOTRACE_OK && event < events + count && (status = emit(writer, event)) == GOTRACE_OK)
        event++;
    *taken = (size_t)(event - events);
    return status;
}
