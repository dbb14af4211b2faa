/* What v1 demands of goroutines, procs and the collector, in its own terms. It is inline for the loop in
 * order.c, which alone includes it. */
#ifndef GT_V1_RULES_H
#define GT_V1_RULES_H

#include "reader/v1/order.h"

#include <inttypes.h>

/* What a head can wait for, beside a goroutine's status. */
enum { GT_AWAITS_GC_BEGIN = GOTRACE_GOROUTINE_WAITING + 1, GT_AWAITS_GC_END };

#define GT_ANY_SEQ UINT64_MAX

/* A goroutine as v1 sees it. */
typedef struct {
    gt_node node;
    uint64_t seq;     /* of its next start or wakeup */
    uint64_t blocked; /* the ticks when its system call blocked */
    uint8_t status;   /* runnable, running, waiting or GT_GOROUTINE_GONE */
    bool in_syscall;
} gt_v1_order_goroutine;

/* One event on its way through. */
typedef struct {
    gt_v1_order *order;
    uint64_t proc_id; /* as the trace has it */
    gt_upgrade_proc *proc;
    const gotrace_event *event;
    const gt_v1_plan *plan;
    unsigned type; /* the event's, where the compiler can see it */
    uint64_t target_id;
    gt_v1_order_goroutine *target;
} gt_v1_order_step;

typedef struct {
    unsigned what; /* 0 for nothing */
    uint64_t seq;
} gt_v1_need;

GT_HOT_INLINE gt_v1_need gt_v1_need_of(const gt_v1_order_step *s)
{
    const gt_v1_plan *plan = s->plan;
    uint64_t seq = plan->seq == GT_NO_ARG ? GT_ANY_SEQ : s->event->args[plan->seq];
    switch (s->type) {
    case GOTRACE_EV_GO_START:
        return (gt_v1_need){GOTRACE_GOROUTINE_RUNNABLE, seq};
    case GOTRACE_EV_GO_STATUS:
        return (gt_v1_need){GOTRACE_GOROUTINE_RUNNABLE, 1};
    case GOTRACE_EV_GO_UNBLOCK:
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return (gt_v1_need){GOTRACE_GOROUTINE_WAITING, seq};
    case GOTRACE_EV_GC_BEGIN:
        return (gt_v1_need){GT_AWAITS_GC_BEGIN, seq};
    case GOTRACE_EV_GC_END:
        return (gt_v1_need){GT_AWAITS_GC_END, GT_ANY_SEQ};
    default:
        return (gt_v1_need){0, GT_ANY_SEQ};
    }
}

GT_HOT_INLINE bool gt_v1_is_met(const gt_v1_order_step *s, gt_v1_need wanted)
{
    if (wanted.what >= GT_AWAITS_GC_BEGIN)
        return s->order->gc_running == (wanted.what == GT_AWAITS_GC_END) &&
               (wanted.seq == GT_ANY_SEQ || wanted.seq == s->order->gc_cycles);
    return !wanted.what || (s->target && s->target->status == wanted.what &&
                            (wanted.seq == GT_ANY_SEQ || wanted.seq == s->target->seq));
}

GT_HOT_INLINE bool gt_v1_wake(gt_v1_order *order, unsigned what, uint64_t id, uint64_t seq)
{
    gt_merge *merge = &order->delivery->merge;
    if (GT_LIKELY(!merge->parked))
        return true;
    gt_turn *exact = gt_merge_waiter(merge, gt_wait_key(what, id, seq));
    if (exact && !gt_merge_wake(merge, exact))
        return false;
    gt_turn *any = gt_merge_waiter(merge, gt_wait_key(what, id, GT_ANY_SEQ));
    return !any || gt_merge_wake(merge, any);
}

/* Returns whether the event is believed all the same. */
GT_COLD static bool gt_v1_report(gt_v1_order_step s, bool is_stuck, const char *cause)
{
    gt_message why =
        gt_say("%s on proc %" PRId64 " %s", s.event->schema->wire_name, (int64_t)s.proc_id, cause);
    return gt_policy_report_misfit(s.order->delivery->policy, is_stuck, why.text);
}

GT_COLD static gt_message gt_v1_explain_need(gt_v1_order_step s, gt_v1_need wanted)
{
    if (wanted.what >= GT_AWAITS_GC_BEGIN)
        return gt_say("does not fit the collector, which has begun %" PRIu64 " cycles and is %s",
                      s.order->gc_cycles, s.order->gc_running ? "running" : "not running");
    gt_message truth = !s.target ? gt_say("does not exist")
                       : s.target->status != wanted.what
                           ? gt_say("is %s", gt_goroutine_status_name(s.target->status))
                           : gt_say("is stuck before step %" PRIu64 ", and this is step %" PRIu64,
                                    s.target->seq, wanted.seq);
    return gt_say("needs goroutine %" PRIu64 " to be %s, but it %s", s.target_id,
                  gt_goroutine_status_name(wanted.what), truth.text);
}

GT_HOT_INLINE bool gt_v1_set_status(const gt_v1_order_step *s, gt_v1_order_goroutine *goroutine,
                                    unsigned status)
{
    goroutine->status = (uint8_t)status;
    return gt_v1_wake(s->order, status, goroutine->node.id, goroutine->seq);
}

GT_HOT_INLINE bool gt_v1_ensure_target(gt_v1_order_step *s)
{
    return s->target || (s->target = gt_map_put(&s->order->delivery->context->memory, &s->order->goroutines,
                                                s->target_id, sizeof *s->target));
}

/* A start or a wakeup: the events that a goroutine's sequence number counts. */
GT_HOT_INLINE bool gt_v1_count_target(gt_v1_order_step *s, gt_v1_need wanted, unsigned status)
{
    if (!gt_v1_ensure_target(s))
        return false;
    s->target->seq = (wanted.seq == GT_ANY_SEQ ? s->target->seq : GT_MAX(wanted.seq, s->target->seq)) + 1;
    s->target->in_syscall = false;
    return gt_v1_set_status(s, s->target, status);
}

GT_HOT_INLINE void gt_v1_note_blocked_syscall(const gt_v1_order_step *s, gt_v1_order_goroutine *goroutine)
{
    goroutine->in_syscall = true;
    goroutine->blocked = s->event->ticks;
}

GT_HOT_INLINE bool gt_v1_create(gt_v1_order_step *s)
{
    bool reuses = s->target && (s->target->status != GT_GOROUTINE_GONE || s->order->upgrade.is_strict);
    if (reuses && !gt_v1_report(*s, false, "creates a goroutine whose id is taken"))
        return false;
    if (!gt_v1_ensure_target(s))
        return false;
    s->target->seq = 1;
    s->target->in_syscall = false;
    return gt_v1_set_status(s, s->target, GOTRACE_GOROUTINE_RUNNABLE);
}

/* The proc's goroutine leaves it. */
GT_HOT_INLINE bool gt_v1_leave_proc(const gt_v1_order_step *s, unsigned status)
{
    if (s->proc->goroutine == GOTRACE_NONE)
        return gt_v1_report(*s, false, "needs a goroutine, but the proc runs none");
    gt_v1_order_goroutine *goroutine = gt_map_find(&s->order->goroutines, s->proc->goroutine);
    if (!goroutine)
        return true;
    if (s->type == GOTRACE_EV_GO_SYS_BLOCK)
        gt_v1_note_blocked_syscall(s, goroutine);
    /* Only a strict reader has to remember which ids were used. */
    if (status != GT_GOROUTINE_GONE || s->order->upgrade.is_strict)
        return gt_v1_set_status(s, goroutine, status);
    gt_map_remove(&s->order->goroutines, goroutine);
    return true;
}

static inline bool gt_v1_alternate(const gt_v1_order_step *s, bool *state, bool begins, const char *twice,
                                   const char *unbegun)
{
    bool fits = *state != begins;
    *state = begins;
    return fits || gt_v1_report(*s, false, begins ? twice : unbegun);
}

static inline bool gt_v1_check_true_exit(const gt_v1_order_step *s)
{
    uint64_t ticks = gt_event_number(s->event, GOTRACE_FIELD_TICKS);
    return !ticks || !s->target || !s->target->in_syscall || ticks >= s->target->blocked ||
           gt_policy_clock_skew(s->order->delivery->policy, s->proc_id, s->event->offset,
                                s->target->blocked - ticks);
}

static inline bool gt_v1_step_gc(const gt_v1_order_step *s, gt_v1_need wanted)
{
    gt_v1_order *order = s->order;
    order->gc_running = wanted.what == GT_AWAITS_GC_BEGIN;
    if (order->gc_running)
        order->gc_cycles = (wanted.seq == GT_ANY_SEQ ? order->gc_cycles : wanted.seq) + 1;
    return gt_v1_wake(s->order, order->gc_running ? GT_AWAITS_GC_END : GT_AWAITS_GC_BEGIN, 0,
                      order->gc_cycles);
}

/* Checks an event, and follows it in v1's own terms. */
GT_HOT_INLINE bool gt_v1_follow(gt_v1_order_step *s, gt_v1_need wanted)
{
    unsigned type = s->type;
    switch (type) {
    case GOTRACE_EV_GO_CREATE:
        return gt_v1_create(s);
    case GOTRACE_EV_GO_STATUS:
        if (!gt_v1_count_target(s, wanted, GOTRACE_GOROUTINE_WAITING))
            return false;
        if (gt_event_number(s->event, GOTRACE_FIELD_STATUS) == GOTRACE_GOROUTINE_SYSCALL)
            gt_v1_note_blocked_syscall(s, s->target);
        return true;
    case GOTRACE_EV_GO_START:
        return (s->proc->goroutine == GOTRACE_NONE ||
                gt_v1_report(*s, false, "brings a second goroutine to the proc")) &&
               gt_v1_count_target(s, wanted, GOTRACE_GOROUTINE_RUNNING);
    case GOTRACE_EV_GO_UNBLOCK:
        return gt_v1_count_target(s, wanted, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        return gt_v1_check_true_exit(s) && gt_v1_count_target(s, wanted, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_STOP:
        return gt_v1_leave_proc(s, GOTRACE_GOROUTINE_RUNNABLE);
    case GOTRACE_EV_GO_BLOCK:
    case GOTRACE_EV_GO_SYS_BLOCK:
        return gt_v1_leave_proc(s, GOTRACE_GOROUTINE_WAITING);
    case GOTRACE_EV_GO_DESTROY:
        return gt_v1_leave_proc(s, GT_GOROUTINE_GONE);
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        return s->proc->goroutine != GOTRACE_NONE ||
               gt_v1_report(*s, false, "needs a goroutine, but the proc runs none");
    case GOTRACE_EV_GC_BEGIN:
    case GOTRACE_EV_GC_END:
        return gt_v1_step_gc(s, wanted);
    case GOTRACE_EV_PROC_START:
    case GOTRACE_EV_PROC_STOP:
        return gt_v1_alternate(s, &s->proc->started, type == GOTRACE_EV_PROC_START,
                               "starts a proc that is running", "stops a proc that is not running") &&
               (s->proc->started || s->proc->goroutine == GOTRACE_NONE ||
                gt_v1_report(*s, false, "stops a proc that still runs a goroutine"));
    case GOTRACE_EV_STW_BEGIN:
    case GOTRACE_EV_STW_END:
        /* Skewed clocks can make the pauses of two procs overlap. */
        if (!s->order->upgrade.is_strict)
            return true;
        return gt_v1_alternate(s, s->order->format->pauses_per_proc ? &s->proc->pausing : &s->order->pausing,
                               type == GOTRACE_EV_STW_BEGIN, "begins a pause during another",
                               "ends a pause that has not begun");
    default:
        return true;
    }
}

GT_HOT_INLINE bool gt_v1_check_time(const gt_v1_order_step *s)
{
    gt_v1_order *order = s->order;
    uint64_t ticks = s->event->ticks;
    if (GT_LIKELY(ticks >= order->latest)) {
        order->latest = ticks;
        return true;
    }
    gt_upgrade_catch_up(&order->upgrade);
    return (order->format->global_sequence && s->type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED) ||
           gt_policy_clock_skew(order->delivery->policy, s->proc_id, s->event->offset, order->latest - ticks);
}

#endif
