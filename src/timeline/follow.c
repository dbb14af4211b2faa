/* Which spans each event opens and closes.
 *
 * The model has checked the events, but they may start anywhere. So an event may be the first to show a
 * goroutine, or may end what was never seen to begin: that has then lasted since the start. */
#include "timeline/spans.h"

#include "common/hash.h"
#include "versions/versions.h"

#include <inttypes.h>
#include <stdio.h>

/* Further than the reader lets an end reach for its region. The bound keeps stray ends cheap. */
#define MOST_CROSSED 64
#define PICKED_AT_ONCE 64

#define TEXT(literal) ((gotrace_text){literal, sizeof(literal) - 1})

static const gotrace_stack *stack_of(gt_spans *spans, const gotrace_event *event, size_t slot)
{
    return event->resolved ? gt_copy_stack(&spans->copies, &event->resolved->stacks[slot]) : &gt_no_stack;
}

static gotrace_text text_of(gt_spans *spans, const gotrace_event *event)
{
    return event->resolved ? gt_copy_text(&spans->copies, event->resolved->texts[0]) : (gotrace_text){0};
}

static gotrace_text innermost_function(const gotrace_stack *stack)
{
    return stack->count ? stack->frames[0].function : (gotrace_text){0};
}

static void set_cause(gotrace_span *span, uint64_t goroutine, const gotrace_stack *stack)
{
    span->cause = goroutine;
    span->cause_stack = stack;
}

static void set_began_before(gt_open_span *open, uint64_t from)
{
    open->span.flags |= GOTRACE_SPAN_FLAG_BEGAN_BEFORE;
    open->span.from = from;
}

/* Goroutines */

static gt_goroutine_spans *add_goroutine(gt_spans *spans, uint64_t id, uint64_t proc)
{
    gt_goroutine_spans *goroutine = gt_map_put(spans->memory, &spans->goroutines, id, sizeof *goroutine);
    if (goroutine && !gt_span_open(spans, &goroutine->life, GOTRACE_SPAN_LIFE, id, proc)) {
        gt_map_remove(&spans->goroutines, goroutine);
        return NULL;
    }
    return goroutine;
}

GT_NOINLINE static gt_goroutine_spans *reveal_goroutine(gt_spans *spans, uint64_t id)
{
    gt_goroutine_spans *goroutine = add_goroutine(spans, id, GOTRACE_NONE);
    if (goroutine)
        set_began_before(&goroutine->life, spans->start);
    return goroutine;
}

/* NULL if memory is refused, here and below. */
GT_HOT_INLINE gt_goroutine_spans *find_goroutine(gt_spans *spans, uint64_t id)
{
    gt_goroutine_spans *goroutine = gt_map_find(&spans->goroutines, id);
    return GT_LIKELY(goroutine) ? goroutine : reveal_goroutine(spans, id);
}

/* The outermost call of any of a goroutine's stacks is the one that it began in. */
GT_HOT_INLINE void learn_function(gt_goroutine_spans *goroutine, const gotrace_stack *stack)
{
    if (GT_UNLIKELY(!goroutine->life.span.function.size) && stack->count)
        goroutine->life.span.function = goroutine->state.span.function =
            stack->frames[stack->count - 1].function;
}

/* For an event that is of no kind that is followed, so that a function is the same for any choice of them. */
static void follow_function(gt_spans *spans, const gotrace_event *event)
{
    gt_goroutine_spans *goroutine = gt_map_find(&spans->goroutines, event->goroutine);
    if (goroutine && !goroutine->life.span.function.size)
        learn_function(goroutine, stack_of(spans, event, 0));
}

/* Gives a span what it has from its goroutine. */
GT_HOT_INLINE void inherit(gt_open_span *open, const gt_goroutine_spans *goroutine)
{
    open->span.function = goroutine->life.span.function;
    open->span.task = goroutine->regions ? goroutine->regions->span.task : 0;
}

/* States */

static bool open_state(gt_spans *spans, gt_goroutine_spans *goroutine, uint32_t kind, uint64_t proc)
{
    if (!gt_span_open(spans, &goroutine->state, kind, goroutine->node.id, proc))
        return false;
    goroutine->state.span.function = goroutine->life.span.function;
    return true;
}

GT_NOINLINE static bool reveal_state(gt_spans *spans, gt_goroutine_spans *goroutine, uint32_t kind,
                                     uint64_t proc)
{
    if (!open_state(spans, goroutine, kind,
                    kind & (GOTRACE_SPAN_RUNNING | GOTRACE_SPAN_SYSCALL) ? proc : GOTRACE_NONE))
        return false;
    set_began_before(&goroutine->state, goroutine->life.span.from);
    return true;
}

/* A goroutine that the event shows to be in a state. */
GT_HOT_INLINE gt_goroutine_spans *find_in_state(gt_spans *spans, const gotrace_event *event, uint64_t id,
                                                uint32_t kind)
{
    gt_goroutine_spans *goroutine = find_goroutine(spans, id);
    if (goroutine && GT_UNLIKELY(!goroutine->state.span.kind) &&
        !reveal_state(spans, goroutine, kind, id == event->goroutine ? event->proc : GOTRACE_NONE))
        return NULL;
    return goroutine;
}

/* Yields the goroutine's state, which the event's goroutine ends at this stack. The cause goes into the copy,
 * since copying what has just been stored would stall. */
GT_HOT_INLINE void yield_state_with_cause(gt_spans *spans, const gotrace_event *event,
                                          const gt_goroutine_spans *goroutine, const gotrace_stack *stack)
{
    gotrace_span *closed = gt_span_yield(spans, &goroutine->state, 0);
    if (closed)
        set_cause(closed, event->goroutine, stack);
}

/* Begins a state in the place of the one that was yielded, with the same stack. */
GT_HOT_INLINE gotrace_span *begin_state(gt_spans *spans, gt_goroutine_spans *goroutine, uint32_t kind,
                                        uint64_t proc)
{
    gt_open_span *state = &goroutine->state;
    state->span.kind = kind;
    state->span.flags = goroutine->assists && kind != GOTRACE_SPAN_RUNNING ? GOTRACE_SPAN_FLAG_IN_ASSIST : 0;
    state->span.from = state->span.first_seen = spans->now;
    state->span.proc = proc;
    state->span.name = (gotrace_text){0};
    set_cause(&state->span, GOTRACE_NONE, &gt_no_stack);
    inherit(state, goroutine);
    return &state->span;
}

GT_HOT_INLINE gotrace_span *change_state(gt_spans *spans, gt_goroutine_spans *goroutine, uint32_t kind,
                                         uint64_t proc)
{
    gt_span_yield(spans, &goroutine->state, 0);
    return begin_state(spans, goroutine, kind, proc);
}

GT_HOT_INLINE void start_running(gt_spans *spans, const gotrace_event *event, uint64_t id, uint32_t before)
{
    gt_goroutine_spans *goroutine = find_in_state(spans, event, id, before);
    if (goroutine)
        change_state(spans, goroutine, GOTRACE_SPAN_RUNNING, event->proc);
}

GT_HOT_INLINE void stop_running(gt_spans *spans, const gotrace_event *event, uint32_t kind, gotrace_text name)
{
    gt_goroutine_spans *goroutine = find_in_state(spans, event, event->goroutine, GOTRACE_SPAN_RUNNING);
    if (!goroutine)
        return;
    const gotrace_stack *stack = stack_of(spans, event, 0);
    learn_function(goroutine, stack);
    yield_state_with_cause(spans, event, goroutine, stack);
    gotrace_span *span = begin_state(spans, goroutine, kind, event->proc);
    span->stack = stack;
    span->name = kind == GOTRACE_SPAN_SYSCALL ? innermost_function(stack) : name;
}

/* Into runnable, or by a switch straight into running. */
GT_HOT_INLINE void wake(gt_spans *spans, const gotrace_event *event, uint32_t kind)
{
    gt_goroutine_spans *goroutine =
        find_in_state(spans, event, event->args[GT_ARG_SUBJECT], GOTRACE_SPAN_WAITING);
    if (!goroutine)
        return;
    const gotrace_stack *stack = stack_of(spans, event, 0);
    if (kind == GOTRACE_SPAN_RUNNING && (goroutine->state.span.flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE))
        goroutine->state.span.name = gt_copy_text(&spans->copies, TEXT("coroutine"));
    yield_state_with_cause(spans, event, goroutine, stack);
    begin_state(spans, goroutine, kind, event->proc);
    if (kind == GOTRACE_SPAN_RUNNABLE)
        set_cause(&goroutine->state.span, event->goroutine, stack);
}

static void end_blocked_syscall(gt_spans *spans, const gotrace_event *event)
{
    gt_goroutine_spans *goroutine = find_in_state(spans, event, event->goroutine, GOTRACE_SPAN_SYSCALL);
    if (goroutine)
        change_state(spans, goroutine, GOTRACE_SPAN_RUNNABLE, GOTRACE_NONE);
}

/* A thread may give up its proc, and take another, while its goroutine runs. */
static void change_proc(gt_spans *spans, const gotrace_event *event, uint64_t proc)
{
    gt_goroutine_spans *goroutine = gt_map_find(&spans->goroutines, event->goroutine);
    if (!goroutine || goroutine->state.span.kind != GOTRACE_SPAN_RUNNING ||
        goroutine->state.span.proc == proc)
        return;
    gotrace_text label = goroutine->state.span.name;
    change_state(spans, goroutine, GOTRACE_SPAN_RUNNING, proc)->name = label;
}

static void label_run(gt_spans *spans, const gotrace_event *event)
{
    gt_goroutine_spans *goroutine = gt_map_find(&spans->goroutines, event->goroutine);
    if (goroutine && goroutine->state.span.kind == GOTRACE_SPAN_RUNNING)
        goroutine->state.span.name = text_of(spans, event);
}

/* For a stack without names, as in format 1.5. */
static gotrace_text name_by_address(gt_spans *spans, const gotrace_stack *stack)
{
    char name[sizeof "0xffffffffffffffff"];
    int size = snprintf(name, sizeof name, "0x%" PRIx64, stack->frames[stack->count - 1].pc);
    return gt_copy_text(&spans->copies, (gotrace_text){name, (size_t)size});
}

static void create(gt_spans *spans, const gotrace_event *event, uint32_t kind)
{
    uint64_t id = event->args[GT_ARG_SUBJECT];
    gt_goroutine_spans *goroutine = gt_map_find(&spans->goroutines, id);
    if (goroutine) /* Only if the caller has left its end out. */
        gt_spans_close_goroutine(spans, goroutine, 0);
    if (!(goroutine = add_goroutine(spans, id, event->proc)))
        return;
    gt_open_span *life = &goroutine->life;
    life->span.stack = stack_of(spans, event, 1);
    learn_function(goroutine, life->span.stack);
    if (!life->span.function.size && life->span.stack->count)
        life->span.function = name_by_address(spans, life->span.stack);
    set_cause(&life->span, event->goroutine, stack_of(spans, event, 0));
    if (!(spans->followed & kind) || !open_state(spans, goroutine, kind, event->proc))
        return;
    gt_open_span *state = &goroutine->state;
    state->span.flags = GOTRACE_SPAN_FLAG_CREATED;
    state->span.stack = life->span.stack;
    if (kind == GOTRACE_SPAN_WAITING)
        state->span.name = gt_copy_text(&spans->copies, TEXT("coroutine"));
    else
        set_cause(&state->span, event->goroutine, life->span.cause_stack);
}

static void destroy(gt_spans *spans, const gotrace_event *event, uint32_t kind)
{
    uint64_t id = event->goroutine;
    gt_goroutine_spans *goroutine = spans->followed & kind ? find_in_state(spans, event, id, kind)
                                    : spans->followed & GOTRACE_SPAN_LIFE
                                        ? find_goroutine(spans, id)
                                        : gt_map_find(&spans->goroutines, id);
    if (!goroutine)
        return;
    if (kind == GOTRACE_SPAN_RUNNING)
        set_cause(&goroutine->state.span, event->goroutine, &gt_no_stack);
    gt_spans_close_goroutine(spans, goroutine, 0);
}

static void follow_switch(gt_spans *spans, const gotrace_event *event)
{
    bool follows_states = spans->followed & GOTRACE_SPAN_STATES;
    if (follows_states) /* First, so that a wait ends while its waker still runs, as by any other event. */
        wake(spans, event, GOTRACE_SPAN_RUNNING);
    if (event->type == GOTRACE_EV_GO_SWITCH_DESTROY)
        destroy(spans, event, GOTRACE_SPAN_RUNNING);
    else if (follows_states)
        stop_running(spans, event, GOTRACE_SPAN_WAITING, gt_copy_text(&spans->copies, TEXT("coroutine")));
}

static void follow_status(gt_spans *spans, const gotrace_event *event)
{
    uint64_t status = event->args[GT_ARG_GOROUTINE_STATUS];
    uint32_t kind = status == GOTRACE_GOROUTINE_RUNNING    ? GOTRACE_SPAN_RUNNING
                    : status == GOTRACE_GOROUTINE_RUNNABLE ? GOTRACE_SPAN_RUNNABLE
                    : status == GOTRACE_GOROUTINE_SYSCALL  ? GOTRACE_SPAN_SYSCALL
                                                           : GOTRACE_SPAN_WAITING;
    if (!(spans->followed & (kind | GOTRACE_SPAN_LIFE)))
        return;
    gt_goroutine_spans *goroutine = find_goroutine(spans, event->args[GT_ARG_SUBJECT]);
    if (!goroutine)
        return;
    gotrace_span *state = &goroutine->state.span;
    /* A status may be written by any thread, but the goroutine's own is the one that runs it. */
    bool is_own = kind == GOTRACE_SPAN_RUNNING || event->args[GT_ARG_STATUS_THREAD] == event->thread;
    if ((spans->followed & kind) && !state->kind)
        reveal_state(spans, goroutine, kind, is_own ? event->proc : GOTRACE_NONE);
    /* A stack of one call is all that v1 tells of a goroutine, and a later status may have more. */
    bool lacks_stack = state->kind && state->stack->count <= 1;
    if (!lacks_stack && goroutine->life.span.function.size)
        return;
    const gotrace_stack *stack = stack_of(spans, event, 0);
    learn_function(goroutine, stack);
    if (!lacks_stack || stack->count <= state->stack->count)
        return;
    state->stack = stack;
    if (state->kind == GOTRACE_SPAN_SYSCALL)
        state->name = innermost_function(stack);
}

/* Regions, pauses and assists */

static gt_open_span **list_of(gt_goroutine_spans *goroutine, uint32_t kind)
{
    return kind == GOTRACE_SPAN_REGION  ? &goroutine->regions
           : kind == GOTRACE_SPAN_PAUSE ? &goroutine->pauses
                                        : &goroutine->assists;
}

/* The event begins it, unless it `began_before`. */
static gt_open_span *open_listed(gt_spans *spans, const gotrace_event *event, gt_goroutine_spans *goroutine,
                                 uint32_t kind, bool began_before)
{
    gt_open_span *open = gt_span_push(spans, list_of(goroutine, kind), kind, goroutine->node.id,
                                      began_before ? GOTRACE_NONE : event->proc);
    if (!open)
        return NULL;
    const gotrace_stack *stack = stack_of(spans, event, 0);
    learn_function(goroutine, stack);
    if (kind == GOTRACE_SPAN_REGION)
        open->span.task = event->args[GT_ARG_SUBJECT];
    inherit(open, goroutine);
    open->span.name = text_of(spans, event);
    if (began_before)
        set_began_before(open, goroutine->life.span.from);
    else
        open->span.stack = stack;
    return open;
}

static void begin_listed(gt_spans *spans, const gotrace_event *event, uint32_t kind)
{
    gt_goroutine_spans *goroutine = find_goroutine(spans, event->goroutine);
    if (goroutine)
        open_listed(spans, event, goroutine, kind, false);
}

/* The end names none, and is for the oldest. */
static void end_pause_or_assist(gt_spans *spans, const gotrace_event *event, uint32_t kind)
{
    gt_goroutine_spans *goroutine = find_goroutine(spans, event->goroutine);
    gt_open_span **link = goroutine ? list_of(goroutine, kind) : NULL;
    if (!link || (!*link && !open_listed(spans, event, goroutine, kind, true)))
        return;
    for (size_t depth = 1; (*link)->outer && depth < MOST_CROSSED; depth++)
        link = &(*link)->outer;
    gt_span_pop(spans, link, 0);
}

static void state_assist(gt_spans *spans, const gotrace_event *event)
{
    gt_goroutine_spans *goroutine = find_goroutine(spans, event->args[GT_ARG_SUBJECT]);
    if (!goroutine || goroutine->assists || !open_listed(spans, event, goroutine, GOTRACE_SPAN_ASSIST, true))
        return;
    if (goroutine->state.span.kind != GOTRACE_SPAN_RUNNING)
        goroutine->state.span.flags |= GOTRACE_SPAN_FLAG_IN_ASSIST;
}

static void end_region(gt_spans *spans, const gotrace_event *event)
{
    gt_goroutine_spans *goroutine = find_goroutine(spans, event->goroutine);
    if (!goroutine)
        return;
    gotrace_text name = event->resolved ? event->resolved->texts[0] : (gotrace_text){0};
    gt_open_span **link = &goroutine->regions;
    size_t depth = 0;
    for (; *link && depth < MOST_CROSSED; link = &(*link)->outer, depth++)
        if ((*link)->span.task == event->args[GT_ARG_SUBJECT] && gt_same_text((*link)->span.name, name))
            break;
    if (!*link || depth == MOST_CROSSED) {
        link = &goroutine->regions;
        if (!open_listed(spans, event, goroutine, GOTRACE_SPAN_REGION, true))
            return;
    }
    set_cause(&(*link)->span, event->goroutine, stack_of(spans, event, 0));
    gt_span_pop(spans, link, 0);
}

/* Tasks, sweeps and the collector's cycles, which no goroutine owns */

/* Opens a span that the event's goroutine begins, or else one that began before. One that is open stays. */
static bool open_unowned(gt_spans *spans, const gotrace_event *event, gt_open_span *open, uint32_t kind,
                         bool begins)
{
    if (open->span.kind)
        return true;
    if (!gt_span_open(spans, open, kind, begins ? event->goroutine : GOTRACE_NONE,
                      begins ? event->proc : GOTRACE_NONE))
        return false;
    if (!begins) {
        set_began_before(open, spans->start);
        return true;
    }
    open->span.stack = stack_of(spans, event, 0);
    open->span.name = text_of(spans, event);
    gt_goroutine_spans *goroutine = gt_map_find(&spans->goroutines, event->goroutine);
    if (goroutine) {
        learn_function(goroutine, open->span.stack);
        inherit(open, goroutine);
    }
    return true;
}

static gt_keyed_span *open_keyed(gt_spans *spans, const gotrace_event *event, gt_map *map, uint64_t id,
                                 uint32_t kind, bool begins)
{
    gt_keyed_span *keyed = gt_map_find_or_put(spans->memory, map, id, sizeof *keyed);
    return keyed && open_unowned(spans, event, &keyed->open, kind, begins) ? keyed : NULL;
}

static void follow_task(gt_spans *spans, const gotrace_event *event, bool begins)
{
    uint64_t id = event->args[GT_ARG_SUBJECT];
    gt_keyed_span *task = open_keyed(spans, event, &spans->tasks, id, GOTRACE_SPAN_TASK, begins);
    if (!task)
        return;
    task->open.span.task = id;
    if (begins) {
        task->open.span.parent = event->args[GT_ARG_PARENT];
        return;
    }
    set_cause(&task->open.span, event->goroutine, stack_of(spans, event, 0));
    gt_span_close_keyed(spans, &spans->tasks, task, 0);
}

static void follow_sweep(gt_spans *spans, const gotrace_event *event)
{
    uint64_t proc = event->type == GOTRACE_EV_GC_SWEEP_ACTIVE ? event->args[GT_ARG_SUBJECT] : event->proc;
    gt_keyed_span *sweep = open_keyed(spans, event, &spans->sweeps, proc, GOTRACE_SPAN_SWEEP,
                                      event->type == GOTRACE_EV_GC_SWEEP_BEGIN);
    if (!sweep)
        return;
    sweep->open.span.proc = proc;
    if (event->type == GOTRACE_EV_GC_SWEEP_END)
        gt_span_close_keyed(spans, &spans->sweeps, sweep, 0);
}

static void follow_cycle(gt_spans *spans, const gotrace_event *event)
{
    open_unowned(spans, event, &spans->cycle, GOTRACE_SPAN_GC, event->type == GOTRACE_EV_GC_BEGIN);
    if (event->type == GOTRACE_EV_GC_END)
        gt_span_close(spans, &spans->cycle, 0);
}

/* Beside the kinds: the event's stack may show the function that its goroutine began in. */
#define SHOWS_FUNCTION (GT_ALL_SPANS + 1)
#define ENDS_GOROUTINE                                                                                       \
    (GOTRACE_SPAN_LIFE | GOTRACE_SPAN_STATES | GOTRACE_SPAN_REGION | GOTRACE_SPAN_PAUSE | GOTRACE_SPAN_ASSIST)

/* The kinds that an event may open or close. */
static const uint16_t kinds_of[GT_V2_TYPE_LIMIT] = {
    [GOTRACE_EV_GO_START] = GOTRACE_SPAN_RUNNING | GOTRACE_SPAN_RUNNABLE,
    [GOTRACE_EV_GO_STOP] = GOTRACE_SPAN_RUNNING | GOTRACE_SPAN_RUNNABLE | SHOWS_FUNCTION,
    [GOTRACE_EV_GO_BLOCK] = GOTRACE_SPAN_RUNNING | GOTRACE_SPAN_WAITING | SHOWS_FUNCTION,
    [GOTRACE_EV_GO_UNBLOCK] = GOTRACE_SPAN_WAITING | GOTRACE_SPAN_RUNNABLE,
    [GOTRACE_EV_GO_SYSCALL_BEGIN] = GOTRACE_SPAN_RUNNING | GOTRACE_SPAN_SYSCALL | SHOWS_FUNCTION,
    [GOTRACE_EV_GO_SYSCALL_END] = GOTRACE_SPAN_RUNNING | GOTRACE_SPAN_SYSCALL,
    [GOTRACE_EV_GO_SYSCALL_END_BLOCKED] = GOTRACE_SPAN_SYSCALL | GOTRACE_SPAN_RUNNABLE,
    [GOTRACE_EV_GO_LABEL] = GOTRACE_SPAN_RUNNING,
    [GOTRACE_EV_GO_SWITCH] = GOTRACE_SPAN_RUNNING | GOTRACE_SPAN_WAITING,
    [GOTRACE_EV_PROC_START] = GOTRACE_SPAN_RUNNING,
    [GOTRACE_EV_PROC_STOP] = GOTRACE_SPAN_RUNNING,
    [GOTRACE_EV_GO_CREATE] = GOTRACE_SPAN_LIFE | GOTRACE_SPAN_RUNNABLE,
    [GOTRACE_EV_GO_CREATE_BLOCKED] = GOTRACE_SPAN_LIFE | GOTRACE_SPAN_WAITING,
    [GOTRACE_EV_GO_CREATE_SYSCALL] = GOTRACE_SPAN_LIFE | GOTRACE_SPAN_SYSCALL,
    [GOTRACE_EV_GO_DESTROY] = ENDS_GOROUTINE,
    [GOTRACE_EV_GO_DESTROY_SYSCALL] = ENDS_GOROUTINE,
    [GOTRACE_EV_GO_SWITCH_DESTROY] = ENDS_GOROUTINE,
    [GOTRACE_EV_GO_STATUS] = GOTRACE_SPAN_LIFE | GOTRACE_SPAN_STATES,
    [GOTRACE_EV_GO_STATUS_STACK] = GOTRACE_SPAN_LIFE | GOTRACE_SPAN_STATES,
    [GOTRACE_EV_USER_REGION_BEGIN] = GOTRACE_SPAN_REGION,
    [GOTRACE_EV_USER_REGION_END] = GOTRACE_SPAN_REGION,
    [GOTRACE_EV_USER_TASK_BEGIN] = GOTRACE_SPAN_TASK | SHOWS_FUNCTION,
    [GOTRACE_EV_USER_TASK_END] = GOTRACE_SPAN_TASK,
    [GOTRACE_EV_GC_ACTIVE] = GOTRACE_SPAN_GC,
    [GOTRACE_EV_GC_BEGIN] = GOTRACE_SPAN_GC | SHOWS_FUNCTION,
    [GOTRACE_EV_GC_END] = GOTRACE_SPAN_GC,
    [GOTRACE_EV_STW_BEGIN] = GOTRACE_SPAN_PAUSE | SHOWS_FUNCTION,
    [GOTRACE_EV_STW_END] = GOTRACE_SPAN_PAUSE,
    [GOTRACE_EV_GC_MARK_ASSIST_ACTIVE] = GOTRACE_SPAN_ASSIST,
    [GOTRACE_EV_GC_MARK_ASSIST_BEGIN] = GOTRACE_SPAN_ASSIST | SHOWS_FUNCTION,
    [GOTRACE_EV_GC_MARK_ASSIST_END] = GOTRACE_SPAN_ASSIST,
    [GOTRACE_EV_GC_SWEEP_ACTIVE] = GOTRACE_SPAN_SWEEP,
    [GOTRACE_EV_GC_SWEEP_BEGIN] = GOTRACE_SPAN_SWEEP | SHOWS_FUNCTION,
    [GOTRACE_EV_GC_SWEEP_END] = GOTRACE_SPAN_SWEEP,
};

GT_HOT_INLINE void follow_event(gt_spans *spans, const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_GO_START:
        start_running(spans, event, event->args[GT_ARG_SUBJECT], GOTRACE_SPAN_RUNNABLE);
        break;
    case GOTRACE_EV_GO_SYSCALL_END:
        start_running(spans, event, event->goroutine, GOTRACE_SPAN_SYSCALL);
        break;
    case GOTRACE_EV_GO_STOP:
        stop_running(spans, event, GOTRACE_SPAN_RUNNABLE, text_of(spans, event));
        break;
    case GOTRACE_EV_GO_BLOCK:
        stop_running(spans, event, GOTRACE_SPAN_WAITING, text_of(spans, event));
        break;
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        stop_running(spans, event, GOTRACE_SPAN_SYSCALL, (gotrace_text){0});
        break;
    case GOTRACE_EV_GO_UNBLOCK:
        wake(spans, event, GOTRACE_SPAN_RUNNABLE);
        break;
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        end_blocked_syscall(spans, event);
        break;
    case GOTRACE_EV_GO_LABEL:
        label_run(spans, event);
        break;
    case GOTRACE_EV_PROC_START:
        change_proc(spans, event, event->args[GT_ARG_SUBJECT]);
        break;
    case GOTRACE_EV_PROC_STOP:
        change_proc(spans, event, GOTRACE_NONE);
        break;
    case GOTRACE_EV_GO_CREATE:
        create(spans, event, GOTRACE_SPAN_RUNNABLE);
        break;
    case GOTRACE_EV_GO_CREATE_BLOCKED:
        create(spans, event, GOTRACE_SPAN_WAITING);
        break;
    case GOTRACE_EV_GO_CREATE_SYSCALL:
        create(spans, event, GOTRACE_SPAN_SYSCALL);
        break;
    case GOTRACE_EV_GO_DESTROY:
        destroy(spans, event, GOTRACE_SPAN_RUNNING);
        break;
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
        destroy(spans, event, GOTRACE_SPAN_SYSCALL);
        break;
    case GOTRACE_EV_GO_SWITCH:
    case GOTRACE_EV_GO_SWITCH_DESTROY:
        follow_switch(spans, event);
        break;
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        follow_status(spans, event);
        break;
    /* To keep regions nested, the reader splits those that cross another's end. They are measured whole. */
    case GOTRACE_EV_USER_REGION_BEGIN:
        if (!(event->flags & GOTRACE_INVENTED))
            begin_listed(spans, event, GOTRACE_SPAN_REGION);
        break;
    case GOTRACE_EV_USER_REGION_END:
        if (!(event->flags & GOTRACE_INVENTED))
            end_region(spans, event);
        break;
    case GOTRACE_EV_STW_BEGIN:
        begin_listed(spans, event, GOTRACE_SPAN_PAUSE);
        break;
    case GOTRACE_EV_STW_END:
        end_pause_or_assist(spans, event, GOTRACE_SPAN_PAUSE);
        break;
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
        begin_listed(spans, event, GOTRACE_SPAN_ASSIST);
        break;
    case GOTRACE_EV_GC_MARK_ASSIST_END:
        end_pause_or_assist(spans, event, GOTRACE_SPAN_ASSIST);
        break;
    case GOTRACE_EV_GC_MARK_ASSIST_ACTIVE:
        state_assist(spans, event);
        break;
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
        follow_task(spans, event, event->type == GOTRACE_EV_USER_TASK_BEGIN);
        break;
    case GOTRACE_EV_GC_SWEEP_ACTIVE:
    case GOTRACE_EV_GC_SWEEP_BEGIN:
    case GOTRACE_EV_GC_SWEEP_END:
        follow_sweep(spans, event);
        break;
    default:
        follow_cycle(spans, event);
    }
}

/* Types come in no order that a processor could predict, so those that matter are picked without a branch. */
static void follow_some(gt_spans *spans, const gotrace_event *events, size_t count)
{
    const uint32_t followed = spans->followed;
    const uint32_t wanted = followed | (followed & GOTRACE_SPAN_LIFE ? SHOWS_FUNCTION : 0);
    uint8_t picked[PICKED_AT_ONCE] = {0};
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        picked[found] = (uint8_t)i;
        found += (kinds_of[events[i].type] & wanted) != 0;
    }
    for (size_t i = 0; i < found; i++) {
        const gotrace_event *event = &events[picked[i]];
        spans->now = event->time;
        if (kinds_of[event->type] & followed)
            follow_event(spans, event);
        else
            follow_function(spans, event);
    }
    spans->now = events[count - 1].time;
}

void gt_spans_follow(gt_spans *spans, const gotrace_event *events, size_t count)
{
    if (count && !spans->has_begun) {
        spans->has_begun = true;
        spans->start = events->time;
    }
    for (size_t done = 0; done < count; done += PICKED_AT_ONCE)
        follow_some(spans, events + done, GT_MIN(count - done, PICKED_AT_ONCE));
}

bool gt_spans_need(const gt_spans *spans, unsigned type)
{
    return type < GT_V2_TYPE_LIMIT && (kinds_of[type] & spans->followed);
}
