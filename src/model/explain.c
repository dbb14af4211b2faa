/* Faults in the user's terms. */
#include "model/model.h"

#include "common/hash.h"

#include <inttypes.h>

const char *gt_goroutine_status_name(uint64_t status)
{
    static const char *const names[] = {"gone", "runnable", "running", "in a system call", "blocked"};
    return names[status];
}

static const char *proc_status_name(uint64_t status)
{
    static const char *const names[] = {"unknown", "running", "idle", "in a system call", "abandoned"};
    return names[status];
}

static gt_message say_turn(const gt_model *model, const gt_counter *counter, uint64_t seq)
{
    if (!gt_model_is_stated(model, counter))
        return gt_say("has no status in this generation");
    return gt_say("has reached step %" PRIu64 ", and this is step %" PRIu64, counter->value, seq);
}

static gt_message say_goroutine_wait(const gt_model *model, const uint64_t *args, unsigned wanted)
{
    const gt_goroutine *target = gt_model_live(model, args[GT_ARG_SUBJECT]);
    gt_message truth = !target                    ? gt_say("does not exist")
                       : target->status != wanted ? gt_say("is %s", gt_goroutine_status_name(target->status))
                                                  : say_turn(model, &target->counter, args[GT_ARG_SEQ]);
    return gt_say("needs goroutine %" PRIu64 " to be %s, but it %s", args[GT_ARG_SUBJECT],
                  gt_goroutine_status_name(wanted), truth.text);
}

static gt_message say_proc_wait(const gt_model *model, const uint64_t *args, unsigned wanted)
{
    const gt_proc *proc = gt_model_find_proc(model, args[GT_ARG_SUBJECT]);
    unsigned status = proc ? proc->status : 0;
    bool fits = status == wanted || (wanted == GOTRACE_PROC_SYSCALL && status == GOTRACE_PROC_ABANDONED);
    gt_message truth =
        fits ? say_turn(model, &proc->counter, args[GT_ARG_SEQ]) : gt_say("is %s", proc_status_name(status));
    return gt_say("needs proc %" PRIu64 " to be %s, but it %s", args[GT_ARG_SUBJECT],
                  proc_status_name(wanted), truth.text);
}

static gt_message say_region_mismatch(const gt_range *open, uint64_t task, gotrace_text name)
{
    if (open->key == task)
        return gt_say("ends region %s, but the innermost open region is %s", gt_quote(name).text,
                      gt_quote(gt_range_name(open)).text);
    return gt_say("ends region %s of task %" PRIu64 ", but the innermost open region is %s of task %" PRIu64,
                  gt_quote(name).text, task, gt_quote(gt_range_name(open)).text, open->key);
}

/* No event of a thread has more than one subject. */
static gt_message say_with_subject(const char *fault, const gotrace_event *event)
{
    uint64_t id;
    const char *noun = gotrace_event_number(event, GOTRACE_FIELD_TARGET, &id) ? "goroutine"
                       : gotrace_event_number(event, GOTRACE_FIELD_PROC, &id) ? "proc"
                       : gotrace_event_number(event, GOTRACE_FIELD_TASK, &id) ? "task"
                                                                              : NULL;
    return noun ? gt_say("%s; the event is about %s %" PRIu64, fault, noun, id) : gt_say("%s", fault);
}

/* The faults that need no details but the event's subject. */
static const char *const plain_faults[GT_FAILED + 1] = {
    [GT_LACKS_THREAD] = "needs a thread, but has none",
    [GT_LACKS_PROC] = "needs a proc, but the thread holds none",
    [GT_LACKS_GOROUTINE] = "needs a goroutine, but the thread runs none",
    [GT_HAS_GOROUTINE] = "brings a second goroutine to the thread",
    [GT_NO_SUCH_STATUS] = "gives a status that does not exist",
    [GT_NEVER_CREATED] = "reveals a goroutine that was never created, after the first generation",
    [GT_WRONG_SYSCALL_THREAD] = "puts a goroutine in a system call on a thread that does not hold it",
    [GT_WRONG_VICTIM] = "takes a proc from a thread that does not hold it",
    [GT_RIVAL_HOLDER] = "names a new holder for what another thread still holds",
    [GT_ALREADY_EXISTS] = "creates a goroutine that already exists",
    [GT_GC_ALREADY_KNOWN] = "says that a GC cycle began before the trace, after other GC events",
    [GT_GC_NOT_RUNNING] = "needs a GC cycle, but none is under way",
    [GT_UNKNOWN_SUBJECT] = "is about a goroutine or proc that has had no status",
    [GT_ALREADY_OPEN] = "begins what has already begun",
    [GT_NOT_OPEN] = "continues or ends what has not begun",
    [GT_NOT_AN_EVENT] = "is not an event that a thread can perform",
};

static gt_message say_fault(const gt_model *model, const gt_thread *thread, const gotrace_event *event,
                            gt_fault fault)
{
    const uint64_t *args = event->args;
    const uint64_t subject = args[GT_ARG_SUBJECT];
    switch (fault) {
    case GT_AWAITS_RUNNABLE:
        return say_goroutine_wait(model, args, GOTRACE_GOROUTINE_RUNNABLE);
    case GT_AWAITS_WAITING:
        return say_goroutine_wait(model, args, GOTRACE_GOROUTINE_WAITING);
    case GT_AWAITS_IDLE_PROC:
        return say_proc_wait(model, args, GOTRACE_PROC_IDLE);
    case GT_AWAITS_SYSCALL_PROC:
        return say_proc_wait(model, args, GOTRACE_PROC_SYSCALL);
    case GT_AWAITS_STEAL:
        return gt_say("needs the thread to lose proc %" PRIu64 " first", thread->proc_id);
    case GT_AWAITS_GC:
        return gt_say("is step %" PRIu64 " of the collector, which has reached step %" PRIu64,
                      args[GT_ARG_LONE_SEQ], model->gc_seq);
    case GT_NOT_RUNNING:
    case GT_NOT_IN_SYSCALL:
        return gt_say("needs that goroutine to be %s, but it is %s",
                      gt_goroutine_status_name(fault == GT_NOT_RUNNING ? GOTRACE_GOROUTINE_RUNNING
                                                                       : GOTRACE_GOROUTINE_SYSCALL),
                      gt_goroutine_status_name(thread->goroutine->status));
    case GT_PROC_NOT_RUNNING:
    case GT_PROC_NOT_IN_SYSCALL:
        return gt_say("cannot happen while proc %" PRIu64 " is %s", thread->proc_id,
                      proc_status_name(thread->proc->status));
    case GT_SYSCALL_OUT_OF_TURN:
        return gt_say("is out of turn: proc %" PRIu64 " %s", thread->proc_id,
                      say_turn(model, &thread->proc->counter, args[GT_ARG_LONE_SEQ]).text);
    case GT_PROC_STATUS_DIFFERS:
        return gt_say("says that proc %" PRIu64 " is %s, but it is %s", subject,
                      proc_status_name(args[GT_ARG_PROC_STATUS]),
                      proc_status_name(gt_model_find_proc(model, subject)->status));
    case GT_GOROUTINE_STATUS_DIFFERS:
        return gt_say("says that goroutine %" PRIu64 " is %s, but it is %s", subject,
                      gt_goroutine_status_name(args[GT_ARG_GOROUTINE_STATUS]),
                      gt_goroutine_status_name(gt_model_live(model, subject)->status));
    case GT_REGION_MISMATCH:
        return say_region_mismatch(thread->goroutine->regions, subject, gt_event_name(event));
    default:
        return say_with_subject(plain_faults[plain_faults[fault] ? fault : GT_NOT_AN_EVENT], event);
    }
}

static bool is_runtime(gotrace_text function)
{
    return gt_text_starts_with(function, "runtime.") || gt_text_starts_with(function, "runtime/");
}

/* The innermost call that the user wrote. */
static void say_source_line(gt_line *line, const gotrace_stack *stack)
{
    size_t i = 0;
    while (i + 1 < stack->count && is_runtime(stack->frames[i].function))
        i++;
    if (i < stack->count && stack->frames[i].file.size)
        gt_line_print(line, " at %s:%" PRIu64, gt_unquoted_tail(stack->frames[i].file).text,
                      stack->frames[i].line);
}

gt_message gt_model_explain(const gt_model *model, const gt_thread *thread, const gotrace_event *event,
                            gt_fault fault)
{
    const gt_message cause = say_fault(model, thread, event, fault);
    gt_message explanation;
    gt_line line = {explanation.text, sizeof explanation.text, 0};
    const char *name = gotrace_type_name(event->type);
    gt_line_print(&line, "%s", name ? name : "an unknown type");
    if (thread->goroutine)
        gt_line_print(&line, " by goroutine %" PRIu64, thread->goroutine->node.id);
    if (thread->node.id != GOTRACE_NONE)
        gt_line_print(&line, " on thread %" PRIu64, thread->node.id);
    if (event->resolved)
        say_source_line(&line, &event->resolved->stacks[0]);
    gt_line_print(&line, " %s", cause.text);
    return explanation;
}
