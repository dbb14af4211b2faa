/* The second pass over a v1 trace: merges its procs by time, but never an event before its goroutine is
 * ready for it, and checks the rules that only v1 has. */
#include "reader/v1.h"

#include <inttypes.h>

/* What a head can wait for, beside a goroutine's status. */
enum { AWAITS_GC_BEGIN = GOTRACE_GOROUTINE_WAITING + 1, AWAITS_GC_END };

#define ANY_SEQ UINT64_MAX

/* One event on its way through. */
typedef struct {
    gotrace_reader *reader;
    gt_v1 *v1;
    gt_v1_proc *proc;
    const gotrace_event *event;
    unsigned type; /* the event's, where the compiler can see it */
    uint64_t target_id;
    gt_v1_goroutine *target;
} step;

typedef struct {
    unsigned what; /* 0 for nothing */
    uint64_t seq;
} need;

GT_HOT_INLINE need need_of(const step *s)
{
    const gt_v1_plan *plan = gt_v1_plan_of(s->v1, s->event);
    uint64_t seq = plan->seq == GT_NO_ARG ? ANY_SEQ : s->event->args[plan->seq];
    switch (s->type) {
    case GOTRACE_EV_GO_START:
        return (need){GOTRACE_GOROUTINE_RUNNABLE, seq};
    case GOTRACE_EV_GO_STATUS:
        return (need){GOTRACE_GOROUTINE_RUNNABLE, 1};
    case GOTRACE_EV_GO_UNBLOCK:
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return (need){GOTRACE_GOROUTINE_WAITING, seq};
    case GOTRACE_EV_GC_BEGIN:
        return (need){AWAITS_GC_BEGIN, seq};
    case GOTRACE_EV_GC_END:
        return (need){AWAITS_GC_END, ANY_SEQ};
    default:
        return (need){0, ANY_SEQ};
    }
}

GT_HOT_INLINE bool is_met(const step *s, need wanted)
{
    if (wanted.what >= AWAITS_GC_BEGIN)
        return s->v1->gc_running == (wanted.what == AWAITS_GC_END) &&
               (wanted.seq == ANY_SEQ || wanted.seq == s->v1->gc_cycles);
    return !wanted.what || (s->target && s->target->status == wanted.what &&
                            (wanted.seq == ANY_SEQ || wanted.seq == s->target->seq));
}

GT_HOT_INLINE bool wake(gotrace_reader *reader, unsigned what, uint64_t id, uint64_t seq)
{
    gt_merge *merge = &reader->merge;
    if (GT_LIKELY(!merge->parked))
        return true;
    gt_stream *exact = gt_merge_waiter(merge, gt_wait_key(what, id, seq));
    if (exact && !gt_merge_wake(merge, exact))
        return false;
    gt_stream *any = gt_merge_waiter(merge, gt_wait_key(what, id, ANY_SEQ));
    return !any || gt_merge_wake(merge, any);
}

/* Fails. In salvage the event is believed instead, and what that takes is reported. */
GT_COLD static bool complain(const step *s, const char *lead, const char *cause)
{
    gotrace_reader *reader = s->reader;
    const char *name = s->event->schema->wire_name;
    int64_t proc = (int64_t)reader->merge.current->node.id;
    if (gt_is_salvaging(reader))
        GT_WARN(&reader->warnings, GOTRACE_WARNING_MISFIT, 0, s->event->offset,
                "an event does not fit those before it: %s on proc %" PRId64 " %s", name, proc, cause);
    else
        gt_fail(&reader->failure, GOTRACE_E_CORRUPT, s->event->offset, "%s%s on proc %" PRId64 " %s", lead,
                name, proc, cause);
    return reader->repairs = reader->stand_ins.covers_procs = gt_is_salvaging(reader);
}

GT_COLD static bool complain_of_need(const step *s, need wanted)
{
    gt_explanation why;
    gt_line line = {why.text, sizeof why.text, 0};
    if (wanted.what >= AWAITS_GC_BEGIN)
        gt_line_print(&line, "does not fit the collector, which has begun %" PRIu64 " cycles and is %s",
                      s->v1->gc_cycles, s->v1->gc_running ? "running" : "not running");
    else
        gt_line_print(&line, "needs goroutine %" PRIu64 " to be %s, but it ", s->target_id,
                      gt_goroutine_status_name(wanted.what));
    if (wanted.what < AWAITS_GC_BEGIN && !s->target)
        gt_line_print(&line, "does not exist");
    else if (wanted.what < AWAITS_GC_BEGIN && s->target->status != wanted.what)
        gt_line_print(&line, "is %s", gt_goroutine_status_name(s->target->status));
    else if (wanted.what < AWAITS_GC_BEGIN)
        gt_line_print(&line, "is stuck before step %" PRIu64 ", and this is step %" PRIu64, s->target->seq,
                      wanted.seq);
    return complain(s, "no proc can go on: ", why.text);
}

GT_HOT_INLINE bool set_status(const step *s, gt_v1_goroutine *goroutine, unsigned status)
{
    goroutine->status = (uint8_t)status;
    return wake(s->reader, status, goroutine->node.id, goroutine->seq);
}

/* A start or a wakeup: the events that a goroutine's sequence number counts. */
GT_HOT_INLINE bool count_target(step *s, need wanted, unsigned status)
{
    if (!s->target && !(s->target = gt_map_add(&s->v1->goroutines, s->target_id)))
        return false;
    s->target->seq = (wanted.seq == ANY_SEQ ? s->target->seq : GT_MAX(wanted.seq, s->target->seq)) + 1;
    s->target->in_syscall = false;
    return set_status(s, s->target, status);
}

static void block_in_syscall(const step *s, gt_v1_goroutine *goroutine)
{
    goroutine->in_syscall = true;
    goroutine->blocked = s->event->ticks;
}

static bool create(step *s)
{
    bool reuses = s->target && (s->target->status != GT_GOROUTINE_GONE || gt_is_strict(s->reader));
    if (reuses && !complain(s, "", "creates a goroutine whose id is taken"))
        return false;
    if (!s->target && !(s->target = gt_map_add(&s->v1->goroutines, s->target_id)))
        return false;
    s->target->seq = 1;
    s->target->in_syscall = false;
    return set_status(s, s->target, GOTRACE_GOROUTINE_RUNNABLE);
}

/* The proc's goroutine leaves it. */
GT_HOT_INLINE bool leave(const step *s, unsigned status)
{
    if (s->proc->goroutine == GOTRACE_NONE)
        return complain(s, "", "needs a goroutine, but the proc runs none");
    gt_v1_goroutine *goroutine = gt_map_find(&s->v1->goroutines, s->proc->goroutine);
    if (!goroutine)
        return true;
    if (s->type == GOTRACE_EV_GO_SYS_BLOCK)
        block_in_syscall(s, goroutine);
    /* Only a strict reader has to remember which ids were used. */
    if (status != GT_GOROUTINE_GONE || gt_is_strict(s->reader))
        return set_status(s, goroutine, status);
    gt_map_remove(&s->v1->goroutines, goroutine);
    return true;
}

static bool alternate(const step *s, bool *state, bool begins, const char *twice, const char *unbegun)
{
    bool fits = *state != begins;
    *state = begins;
    return fits || complain(s, "", begins ? twice : unbegun);
}

static bool check_true_exit(const step *s)
{
    uint64_t ticks = 0;
    gotrace_event_number(s->event, GOTRACE_FIELD_TICKS, &ticks);
    if (ticks && s->target && s->target->in_syscall && ticks < s->target->blocked)
        gt_report_skew(s->reader, s->reader->merge.current, s->event->offset, s->target->blocked - ticks);
    return !gt_has_failed(s->reader);
}

static bool step_gc(const step *s, need wanted)
{
    gt_v1 *v1 = s->v1;
    v1->gc_running = wanted.what == AWAITS_GC_BEGIN;
    if (v1->gc_running)
        v1->gc_cycles = (wanted.seq == ANY_SEQ ? v1->gc_cycles : wanted.seq) + 1;
    return wake(s->reader, v1->gc_running ? AWAITS_GC_END : AWAITS_GC_BEGIN, 0, v1->gc_cycles);
}

/* Checks an event, and follows it in v1's own terms. */
GT_HOT_INLINE bool follow(step *s, need wanted)
{
    unsigned type = s->type;
    bool *pausing = s->reader->format->pauses_per_proc ? &s->proc->pausing : &s->v1->pausing;
    uint64_t status = 0;
    switch (type) {
    case GOTRACE_EV_GO_CREATE:
        return create(s);
    case GOTRACE_EV_GO_STATUS:
        if (!count_target(s, wanted, GOTRACE_GOROUTINE_WAITING))
            return false;
        if (gotrace_event_number(s->event, GOTRACE_FIELD_STATUS, &status) &&
            status == GOTRACE_GOROUTINE_SYSCALL)
            block_in_syscall(s, s->target);
        return true;
    case GOTRACE_EV_GO_START:
        return (s->proc->goroutine == GOTRACE_NONE ||
                complain(s, "", "brings a second goroutine to the proc")) &&
               count_target(s, wanted, GOTRACE_GOROUTINE_RUNNING);
    case GOTRACE_EV_GO_UNBLOCK:
        return count_target(s, wanted, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return check_true_exit(s) && count_target(s, wanted, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_STOP:
        return leave(s, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_BLOCK:
    case GOTRACE_EV_GO_SYS_BLOCK:
        return leave(s, GOTRACE_GOROUTINE_WAITING);
    case GOTRACE_EV_GO_DESTROY:
        return leave(s, GT_GOROUTINE_GONE);
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        return s->proc->goroutine != GOTRACE_NONE ||
               complain(s, "", "needs a goroutine, but the proc runs none");
    case GOTRACE_EV_GC_BEGIN:
    case GOTRACE_EV_GC_END:
        return step_gc(s, wanted);
    case GOTRACE_EV_PROC_START:
    case GOTRACE_EV_PROC_STOP:
        return alternate(s, &s->proc->started, type == GOTRACE_EV_PROC_START, "starts a proc that is running",
                         "stops a proc that is not running") &&
               (s->proc->started || s->proc->goroutine == GOTRACE_NONE ||
                complain(s, "", "stops a proc that still runs a goroutine"));
    case GOTRACE_EV_STW_BEGIN:
    case GOTRACE_EV_STW_END:
        /* Skewed clocks can make the pauses of two procs overlap. */
        if (!gt_is_strict(s->reader))
            return true;
        return alternate(s, pausing, type == GOTRACE_EV_STW_BEGIN, "begins a pause during another",
                         "ends a pause that has not begun");
    default:
        return true;
    }
}

static bool check_time(const step *s, const gt_stream *stream)
{
    uint64_t ticks = s->event->ticks;
    if (GT_LIKELY(ticks >= s->v1->latest))
        s->v1->latest = ticks;
    else if (!s->reader->format->global_sequence || s->event->type != GOTRACE_EV_GO_SYSCALL_END_BLOCKED)
        gt_report_skew(s->reader, stream, s->event->offset, s->v1->latest - ticks);
    return !gt_has_failed(s->reader);
}

static gt_v1_proc *add_proc(gotrace_reader *reader, gt_stream *stream)
{
    gt_v1_proc *proc = gt_generation_take(reader, sizeof *proc);
    if (proc)
        *proc = (gt_v1_proc){.id = stream->node.id, .goroutine = GOTRACE_NONE};
    return stream->proc = proc;
}

GT_HOT_INLINE step begin_step(gotrace_reader *reader, gt_v1_proc *proc, const gotrace_event *event,
                              unsigned type)
{
    uint8_t target_arg = gt_v1_plan_of(reader->v1, event)->target;
    step s = {reader, reader->v1, proc, event, type, event->args[target_arg], NULL};
    if (target_arg != GT_NO_ARG)
        s.target = gt_map_find(&s.v1->goroutines, s.target_id);
    return s;
}

/* A short cut for the common events when all is in order: the proc runs on its thread, both agree on the
 * goroutine, and the event has one successor that the model takes. Otherwise it changes nothing, unless
 * memory runs out. */
GT_HOT_INLINE bool take_as(gotrace_reader *reader, const gt_stream *stream, unsigned type)
{
    const gotrace_event *head = stream->head;
    const gt_v1_plan *plan = gt_v1_plan_of(reader->v1, head);
    gt_v1_proc *proc = stream->proc;
    const gt_goroutine *running = proc->thread->goroutine;
    if (GT_UNLIKELY(running ? running->node.id != proc->goroutine : proc->goroutine != GOTRACE_NONE))
        return false;
    if (GT_UNLIKELY((type == GOTRACE_EV_GO_START && plan->label != GT_NO_ARG) ||
                    (type == GOTRACE_EV_GO_SYSCALL_BEGIN &&
                     (head + 1 == stream->end || head[1].type == GOTRACE_EV_GO_SYS_BLOCK))))
        return false;
    step s = begin_step(reader, proc, head, type);
    need wanted = need_of(&s);
    if (type == GOTRACE_EV_GO_CREATE && (s.target || reader->format->global_sequence ||
                                         head + 1 == stream->end || head[1].type == GOTRACE_EV_GO_STATUS))
        return false;
    gotrace_event *event = gt_slot(reader);
    gt_v1_translate(event, head, type, plan);
    const gotrace_text *reason =
        type == GOTRACE_EV_GO_STOP || type == GOTRACE_EV_GO_BLOCK ? &plan->reason : NULL;
    if (GT_UNLIKELY(!is_met(&s, wanted) ||
                    !gt_tables_share(&reader->tables, event, type, reason, gt_slot_resolved(reader)) ||
                    gt_commit(reader, proc->thread, type, GT_ASSIGN_SEQ)))
        return false;
    if (!follow(&s, wanted))
        return false;
    if (type == GOTRACE_EV_GO_START)
        proc->goroutine = s.target_id;
    else if (reason || type == GOTRACE_EV_GO_DESTROY)
        proc->goroutine = GOTRACE_NONE;
    if (type == GOTRACE_EV_GO_SYSCALL_BEGIN)
        gt_v1_end_short_syscall(reader, proc->thread);
    return true;
}

/* v1 has no rules of its own for these, so only the model follows them. */
static bool take_range_event(gotrace_reader *reader, const gt_stream *stream)
{
    const gotrace_event *head = stream->head;
    gt_thread *thread = stream->proc->thread;
    gotrace_event *event = gt_slot(reader);
    reader->offset = head->offset;
    gt_v1_translate(event, head, head->type, gt_v1_plan_of(reader->v1, head));
    return thread->goroutine && thread->goroutine->node.id == stream->proc->goroutine &&
           gt_tables_share(&reader->tables, event, head->type, NULL, gt_slot_resolved(reader)) &&
           !gt_commit(reader, thread, head->type, GT_ASSIGN_SEQ);
}

GT_HOT_INLINE bool take_plainly(gotrace_reader *reader, const gt_stream *stream)
{
#define TAKE(type) take_as(reader, stream, type)
    switch (stream->head->type) {
        GT_COMMON_CASES(TAKE);
    case GOTRACE_EV_GO_CREATE:
        reader->offset = stream->head->offset;
        return TAKE(GOTRACE_EV_GO_CREATE);
    case GOTRACE_EV_GO_DESTROY:
        return TAKE(GOTRACE_EV_GO_DESTROY);
    case GOTRACE_EV_GC_SWEEP_BEGIN:
    case GOTRACE_EV_GC_SWEEP_END:
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
    case GOTRACE_EV_GC_MARK_ASSIST_END:
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
        return take_range_event(reader, stream);
    default:
        return false;
    }
#undef TAKE
}

/* Takes events for as long as the short cut holds and nothing else is due. */
static void take_run(gotrace_reader *reader)
{
    gt_v1 *v1 = reader->v1;
    const uint64_t due = GT_MIN(gt_heap_least_key(&v1->late_exits), gt_heap_least_key(&reader->asides));
    if (reader->merge.parked || (reader->flags & GOTRACE_OPENING))
        return;
    for (gt_stream *stream; (stream = gt_merge_pick(&reader->merge)) && stream->proc &&
                            stream->proc->started && gt_v1_is_held(stream->proc);) {
        const uint64_t limit = gt_heap_least_key(&reader->merge.ready);
        do {
            uint64_t ticks = stream->head->ticks;
            if (GT_UNLIKELY(ticks < v1->latest || ticks > due || !take_plainly(reader, stream)))
                return;
            v1->latest = ticks;
            if (GT_UNLIKELY(!gt_stream_advance(reader, stream) || reader->queue.count >= GT_QUEUE_FILL))
                return;
        } while (stream->head && stream->key <= limit);
    }
}

GT_NOINLINE static bool take_head(gotrace_reader *reader, gt_stream *stream, bool forced)
{
    gotrace_event event = *stream->head;
    reader->offset = event.offset;
    reader->ticks = event.ticks;
    reader->repairs = false;
    if (!stream->proc && !add_proc(reader, stream))
        return false;
    step s = begin_step(reader, stream->proc, &event, event.type);
    need wanted = need_of(&s);
    if (GT_UNLIKELY(!is_met(&s, wanted))) {
        /* In format 1.5 the file gives the whole order, so waiting is already a fault. */
        if (!forced && !(reader->format->global_sequence && gt_is_strict(reader)))
            return gt_merge_park(&reader->merge, gt_wait_key(wanted.what, s.target_id, wanted.seq));
        if (!complain_of_need(&s, wanted))
            return false;
    }
    /* The stream's buffer may be reused before the event is taken. */
    if (event.data &&
        !(event.data = gt_arena_copy(&reader->memory, &reader->queue.scratch, event.data, event.data_size)))
        return false;
    return check_time(&s, stream) && follow(&s, wanted) && gt_stream_advance(reader, stream) &&
           gt_v1_upgrade(reader, s.proc, &event, stream->head);
}

/* A system call ends at its true time, if its goroutine is indeed in that call by then. */
static bool take_late_exit(gotrace_reader *reader)
{
    gt_heap *exits = &reader->v1->late_exits;
    const gt_heap_entry due = *gt_heap_top(exits);
    const gt_late_exit *exit = due.item;
    const gt_v1_goroutine *goroutine = gt_map_find(&reader->v1->goroutines, exit->goroutine);
    gt_heap_pop(exits);
    if (!goroutine || !goroutine->in_syscall || (exit->seq && exit->seq != goroutine->seq))
        return true;
    reader->offset = due.rank;
    reader->ticks = due.key;
    reader->repairs = false;
    return gt_v1_end_syscall(reader, exit->goroutine, true);
}

static bool take_one(gotrace_reader *reader)
{
    gt_merge *merge = &reader->merge;
    gt_stream *stream = gt_merge_pick(merge);
    gt_stream *forced = GT_UNLIKELY(merge->parked) ? gt_stream_to_force(reader, stream) : NULL;
    stream = forced ? forced : stream;
    uint64_t next_exit = gt_heap_least_key(&reader->v1->late_exits);
    uint64_t next_aside = gt_heap_least_key(&reader->asides);
    if (GT_UNLIKELY(!stream))
        return gt_heap_top(&reader->asides) ? gt_deliver_aside(reader) : gt_end_generation(reader);
    if (GT_UNLIKELY(GT_MIN(next_exit, next_aside) < stream->head->ticks))
        return next_exit < next_aside ? take_late_exit(reader) : gt_deliver_aside(reader);
    return (!forced || gt_merge_force(merge, forced)) && take_head(reader, stream, forced);
}

bool gt_v1_order(gotrace_reader *reader)
{
    while (reader->stage == GT_ORDERING && reader->queue.count < GT_QUEUE_FILL && !gt_has_failed(reader)) {
        take_run(reader);
        if (reader->queue.count < GT_QUEUE_FILL && !gt_has_failed(reader))
            take_one(reader);
    }
    return !gt_has_failed(reader);
}
