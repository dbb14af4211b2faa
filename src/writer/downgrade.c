/* Events that an older format lacks, in those that it has. The model has already taken them. */
#include "writer/state.h"

static void downgrade_switch(gotrace_writer *writer, gt_thread *thread, const gotrace_event *event)
{
    gt_goroutine *target = gt_model_live(&writer->model, event->args[GT_ARG_SUBJECT]);
    GT_PUT(writer, thread, GO_UNBLOCK, target->node.id, target->counter.value, 0);
    if (event->type == GOTRACE_EV_GO_SWITCH)
        GT_PUT(writer, thread, GO_BLOCK, 0, 0);
    else
        GT_PUT(writer, thread, GO_DESTROY, 0);
    GT_PUT(writer, thread, GO_START, target->node.id, ++target->counter.value);
}

/* Only a running goroutine can block, so the new one borrows its creator's thread for an instant. */
static void downgrade_blocked_creation(gotrace_writer *writer, gt_thread *thread, const gotrace_event *event)
{
    gt_goroutine *created = gt_model_live(&writer->model, event->args[GT_ARG_SUBJECT]);
    gt_goroutine *creator = thread->goroutine;
    gt_put_latest(writer, thread, GOTRACE_EV_GO_CREATE, event->args);
    if (creator)
        GT_PUT(writer, thread, GO_STOP, 0, 0);
    GT_PUT(writer, thread, GO_START, created->node.id, ++created->counter.value);
    GT_PUT(writer, thread, GO_BLOCK, 0, 0);
    if (creator)
        GT_PUT(writer, thread, GO_START, creator->node.id, ++creator->counter.value);
}

bool gt_can_downgrade(const gt_thread *thread, const gotrace_event *event)
{
    return event->type != GOTRACE_EV_GO_CREATE_BLOCKED ||
           (event->args[GT_ARG_SUBJECT] != GOTRACE_NONE &&
            (!thread->goroutine || thread->goroutine->status != GT_GOROUTINE_GONE));
}

void gt_downgrade(gotrace_writer *writer, gt_thread *thread, const gotrace_event *event)
{
    if (gt_writes_type(writer, event->type)) {
        GT_WARN(&writer->warnings, GOTRACE_WARNING_REWRITTEN, event->type, writer->offset,
                "format 1.%u gives %s fewer arguments; the others were left out",
                writer->format->format.version, event->schema->wire_name);
        gt_put_latest(writer, thread, event->type, event->args);
        return;
    }
    gotrace_warning_kind kind = GOTRACE_WARNING_REWRITTEN;
    const char *fate;
    if (event->type == GOTRACE_EV_GO_SWITCH || event->type == GOTRACE_EV_GO_SWITCH_DESTROY) {
        fate = "spelled out as a wakeup and a start";
        downgrade_switch(writer, thread, event);
    } else if (event->type == GOTRACE_EV_GO_CREATE_BLOCKED) {
        fate = "spelled out as a creation and a block";
        downgrade_blocked_creation(writer, thread, event);
    } else if (event->type == GOTRACE_EV_GO_STATUS_STACK) {
        fate = "written without its stack";
        gt_put_latest(writer, thread, GOTRACE_EV_GO_STATUS, event->args);
    } else {
        fate = "left out";
        kind = GOTRACE_WARNING_DROPPED;
    }
    GT_WARN(&writer->warnings, kind, event->type, writer->offset, "format 1.%u has no %s; it was %s",
            writer->format->format.version, gt_v2_rows[event->type].schema.wire_name, fate);
}
