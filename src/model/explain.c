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

static void say_turn(gt_line *line, const gt_model *model, const gt_counter *counter, uint64_t seq)
{
    if (counter->generation != model->generation)
        gt_line_print(line, " has no status in this generation");
    else
        gt_line_print(line, " has reached step %" PRIu64 ", and this is step %" PRIu64, counter->value, seq);
}

static void say_goroutine_wait(gt_line *line, const gt_model *model, const gotrace_event *event,
                               unsigned wanted)
{
    uint64_t id = event->args[GT_ARG_SUBJECT];
    const gt_goroutine *target = gt_model_live(model, id);
    gt_line_print(line, "needs goroutine %" PRIu64 " to be %s, but it", id, gt_goroutine_status_name(wanted));
    if (!target)
        gt_line_print(line, " does not exist");
    else if (target->status != wanted)
        gt_line_print(line, " is %s", gt_goroutine_status_name(target->status));
    else
        say_turn(line, model, &target->counter, event->args[GT_ARG_SEQ]);
}

static void say_proc_wait(gt_line *line, const gt_model *model, const gotrace_event *event, unsigned wanted)
{
    uint64_t id = event->args[GT_ARG_SUBJECT];
    const gt_proc *proc = gt_map_find(&model->procs, id);
    unsigned status = proc ? proc->status : 0;
    gt_line_print(line, "needs proc %" PRIu64 " to be %s, but it", id, proc_status_name(wanted));
    if (status == wanted || (wanted == GOTRACE_PROC_SYSCALL && status == GOTRACE_PROC_ABANDONED))
        say_turn(line, model, &proc->counter, event->args[GT_ARG_SEQ]);
    else
        gt_line_print(line, " is %s", proc_status_name(status));
}

static void say_region_mismatch(gt_line *line, const gt_range *open, const gotrace_event *event)
{
    gt_line_print(line, "ends region %s", gt_quote(gt_event_name(event)).text);
    if (open->key != event->args[GT_ARG_SUBJECT])
        gt_line_print(line, " of task %" PRIu64, event->args[GT_ARG_SUBJECT]);
    gt_line_print(line, ", but the innermost open region is %s", gt_quote(gt_range_name(open)).text);
    if (open->key != event->args[GT_ARG_SUBJECT])
        gt_line_print(line, " of task %" PRIu64, open->key);
}

static void say_subject(gt_line *line, const gotrace_event *event)
{
    static const struct {
        gotrace_field field;
        const char *noun;
    } subjects[] = {
        {GOTRACE_FIELD_TARGET, "goroutine"}, {GOTRACE_FIELD_PROC, "proc"}, {GOTRACE_FIELD_TASK, "task"}};
    uint64_t id;
    for (size_t i = 0; i < GT_COUNT(subjects); i++)
        if (gotrace_event_number(event, subjects[i].field, &id))
            gt_line_print(line, "; the event is about %s %" PRIu64, subjects[i].noun, id);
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

static void say_fault(gt_line *line, const gt_model *model, const gt_thread *thread,
                      const gotrace_event *event, gt_fault fault)
{
    uint64_t subject = event->args[GT_ARG_SUBJECT];
    const gt_goroutine *own = thread->goroutine;
    switch (fault) {
    case GT_AWAITS_RUNNABLE:
    case GT_AWAITS_WAITING:
        say_goroutine_wait(line, model, event,
                           fault == GT_AWAITS_RUNNABLE ? GOTRACE_GOROUTINE_RUNNABLE
                                                       : GOTRACE_GOROUTINE_WAITING);
        break;
    case GT_AWAITS_IDLE_PROC:
    case GT_AWAITS_SYSCALL_PROC:
        say_proc_wait(line, model, event,
                      fault == GT_AWAITS_IDLE_PROC ? GOTRACE_PROC_IDLE : GOTRACE_PROC_SYSCALL);
        break;
    case GT_AWAITS_STEAL:
        gt_line_print(line, "needs the thread to lose proc %" PRIu64 " first", thread->proc->node.id);
        break;
    case GT_AWAITS_GC:
        gt_line_print(line, "is step %" PRIu64 " of the collector, which has reached step %" PRIu64,
                      event->args[GT_ARG_LONE_SEQ], model->gc_seq);
        break;
    case GT_NOT_RUNNING:
    case GT_NOT_IN_SYSCALL:
        gt_line_print(line, "needs that goroutine to be %s, but it is %s",
                      gt_goroutine_status_name(fault == GT_NOT_RUNNING ? GOTRACE_GOROUTINE_RUNNING
                                                                       : GOTRACE_GOROUTINE_SYSCALL),
                      gt_goroutine_status_name(own ? own->status : GT_GOROUTINE_GONE));
        break;
    case GT_PROC_NOT_RUNNING:
    case GT_PROC_NOT_IN_SYSCALL:
        gt_line_print(line, "cannot happen while proc %" PRIu64 " is %s", thread->proc->node.id,
                      proc_status_name(thread->proc->status));
        break;
    case GT_SYSCALL_OUT_OF_TURN:
        gt_line_print(line, "is out of turn: proc %" PRIu64, thread->proc->node.id);
        say_turn(line, model, &thread->proc->counter, event->args[GT_ARG_LONE_SEQ]);
        break;
    case GT_PROC_STATUS_DIFFERS:
        gt_line_print(line, "says that proc %" PRIu64 " is %s, but it is %s", subject,
                      proc_status_name(event->args[GT_ARG_PROC_STATUS]),
                      proc_status_name(((const gt_proc *)gt_map_find(&model->procs, subject))->status));
        break;
    case GT_GOROUTINE_STATUS_DIFFERS:
        gt_line_print(line, "says that goroutine %" PRIu64 " is %s, but it is %s", subject,
                      gt_goroutine_status_name(event->args[GT_ARG_GOROUTINE_STATUS]),
                      gt_goroutine_status_name(gt_model_live(model, subject)->status));
        break;
    case GT_REGION_MISMATCH:
        if (own)
            say_region_mismatch(line, own->regions, event);
        break;
    default:
        gt_line_print(line, "%s", plain_faults[plain_faults[fault] ? fault : GT_NOT_AN_EVENT]);
        say_subject(line, event);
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
    gt_line_print(&line, " ");
    say_fault(&line, model, thread, event, fault);
    return explanation;
}
