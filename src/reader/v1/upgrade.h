/* Turns ordered v1 events into the v2 events that the runtime would have written. The common ones are here,
 * for callers that know the type; upgrade.c has the rest.
 *
 * v1 follows procs and v2 follows threads. A proc's events go to the thread that its latest ProcStart names,
 * and a goroutine in a system call stays with the thread that entered it. */
#ifndef GT_V1_UPGRADE_H
#define GT_V1_UPGRADE_H

#include "reader/invent.h"

/* An index into args that always finds 0. */
#define GT_NO_ARG (GOTRACE_MAX_ARGS - 1)

/* How to read one wire type. Its members are indexes into args. */
typedef struct {
    uint8_t seq; /* GT_NO_ARG where the sequence number is implied or global */
    uint8_t label;
    uint8_t successor_args[GOTRACE_MAX_ARGS];
    gotrace_text reason; /* if the type implies one */
} gt_v1_plan;

typedef struct {
    uint64_t id;               /* in the model */
    uint64_t goroutine;        /* GOTRACE_NONE for none */
    gt_thread *thread;         /* the one that ran it last */
    gt_thread *out_of_syscall; /* one that has left a call, and may have taken the proc unannounced */
    gt_thread *spare;
    gt_thread *in_pause; /* the one that began its latest pause */
    bool started, pausing;
} gt_upgrade_proc;

typedef struct {
    gt_delivery *delivery;
    gt_inventor *inventor;
    bool is_strict;
    size_t target_arg;               /* where an event has the goroutine that it is about: after `dt` */
    gt_thread *in_pause;             /* of any proc */
    const gt_upgrade_proc *prologue; /* the proc that is listing the goroutines */
    uint64_t unseen_ticks;           /* of the latest event that nobody wanted */
    gt_v1_plan plans[GT_V1_TYPE_MASK + 1];
} gt_upgrade;

void gt_upgrade_begin(gt_upgrade *upgrade, const gt_format *format);
/* Delivers the end of a goroutine's blocked system call, unless that is done. It is invented unless
 * `recorded`. */
bool gt_upgrade_syscall_exit(gt_upgrade *upgrade, uint64_t id, bool recorded);

/* For the functions below. */

bool gt_upgrade_rare(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event,
                     const gotrace_event *next);
gt_thread *gt_upgrade_find_thread(gt_upgrade *upgrade, gt_upgrade_proc *proc, unsigned type);
bool gt_upgrade_refused(gt_upgrade *upgrade, gt_thread *thread, gt_fault fault);
bool gt_upgrade_restate(gt_upgrade *upgrade, gt_thread *thread, gotrace_type type, uint64_t subject);
bool gt_upgrade_stop_proc_again(gt_upgrade *upgrade, const gt_upgrade_proc *proc);

static inline const gt_v1_plan *gt_v1_plan_of(const gt_upgrade *upgrade, const gotrace_event *event)
{
    return &upgrade->plans[event->schema->wire_type];
}

static inline uint64_t gt_v1_target_of(const gt_upgrade *upgrade, const gotrace_event *event)
{
    return event->args[upgrade->target_arg];
}

static inline bool gt_v1_is_held(const gt_upgrade_proc *proc)
{
    return proc->thread && proc->thread->proc_id == proc->id;
}

/* The thread that is to perform an event of the proc. NULL is a failure. */
GT_HOT_INLINE gt_thread *gt_upgrade_thread_for(gt_upgrade *upgrade, gt_upgrade_proc *proc, unsigned type)
{
    const gt_goroutine *running = GT_LIKELY(gt_v1_is_held(proc)) ? proc->thread->goroutine : NULL;
    bool is_evident = running
                          ? running->status == GOTRACE_GOROUTINE_RUNNING && proc->goroutine != GOTRACE_NONE
                          : type == GOTRACE_EV_GO_START && gt_v1_is_held(proc);
    return GT_LIKELY(is_evident) ? proc->thread : gt_upgrade_find_thread(upgrade, proc, type);
}

GT_HOT_INLINE void gt_upgrade_args(const gt_upgrade *upgrade, const gotrace_event *old,
                                   gt_signature signature, uint64_t *args)
{
    const gt_v1_plan *plan = gt_v1_plan_of(upgrade, old);
#pragma GCC unroll 6
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++)
        args[i] = i >= signature.count         ? 0
                  : i && i == signature.target ? gt_v1_target_of(upgrade, old)
                                               : old->args[plan->successor_args[i]];
}

/* Builds an event's successor in the queue's slot, with its ids alone. */
GT_HOT_INLINE gotrace_event *gt_upgrade_translate(gt_upgrade *upgrade, const gotrace_event *old,
                                                  unsigned type, gt_signature signature)
{
    gotrace_event *event = gt_queue_slot(&upgrade->delivery->queue);
    uint64_t args[GOTRACE_MAX_ARGS];
    gt_upgrade_args(upgrade, old, signature, args);
    gt_event_begin(event, type, 0, args);
    event->offset = old->offset;
    event->ticks = old->ticks;
    return event;
}

/* Lets a thread perform a successor that nobody wants, without building it. Returns false if it has to be. */
GT_HOT_INLINE bool gt_upgrade_unseen(gt_upgrade *upgrade, gt_thread *thread, const gotrace_event *old,
                                     unsigned type, gt_signature signature)
{
    gt_delivery *delivery = upgrade->delivery;
    const gt_tables *tables = delivery->resolver.tables;
    uint64_t args[GOTRACE_MAX_ARGS];
    if (delivery->queue.wanted[type] || type == GOTRACE_EV_PROCS_CHANGE)
        return false;
    gt_upgrade_args(upgrade, old, signature, args);
    if (GT_UNLIKELY(!gt_tables_have(tables, signature, args) ||
                    gt_model_step(&delivery->model, thread, type, args,
                                  gt_first_text(tables, signature, args), GT_ASSIGN_SEQ)))
        return false;
    upgrade->unseen_ticks = old->ticks;
    delivery->queue.counts[type]++;
    return true;
}

/* Such events leave the queue's time behind, which does no harm while ticks only rise. This moves it on. */
GT_HOT_INLINE void gt_upgrade_catch_up(gt_upgrade *upgrade)
{
    gt_queue_advance_time(&upgrade->delivery->queue, upgrade->unseen_ticks);
}

/* Delivers the event in the slot. */
GT_HOT_INLINE bool gt_upgrade_deliver(gt_upgrade *upgrade, gt_thread *thread, unsigned type)
{
    const gotrace_event *event = gt_queue_slot(&upgrade->delivery->queue);
    gt_fault fault = gt_deliver_slot(upgrade->delivery, thread, type, GT_ASSIGN_SEQ);
    if (GT_UNLIKELY(fault))
        return gt_upgrade_refused(upgrade, thread, fault);
    if (type == GOTRACE_EV_PROCS_CHANGE || type == GOTRACE_EV_PROC_START)
        gt_keep_gomaxprocs_above_procs(upgrade->inventor, thread, event);
    return true;
}

GT_HOT_INLINE bool gt_upgrade_seen(gt_upgrade *upgrade, gt_thread *thread, const gotrace_event *old,
                                   unsigned type, gt_signature signature)
{
    gt_delivery *delivery = upgrade->delivery;
    gotrace_event *event = gt_upgrade_translate(upgrade, old, type, signature);
    const gotrace_text *reason = type == GOTRACE_EV_GO_STOP || type == GOTRACE_EV_GO_BLOCK
                                     ? &gt_v1_plan_of(upgrade, old)->reason
                                     : NULL;
    return (GT_LIKELY(gt_resolve(&delivery->resolver, event, signature, reason,
                                 gt_queue_slot_resolved(&delivery->queue))) ||
            gt_policy_missing_ids(delivery->policy, event)) &&
           gt_upgrade_deliver(upgrade, thread, type);
}

/* For an event that has one successor, of its own type. */
GT_HOT_INLINE bool gt_upgrade_alike(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *old,
                                    unsigned type, gt_signature signature)
{
    gt_thread *thread = gt_upgrade_thread_for(upgrade, proc, type);
    return GT_LIKELY(thread) &&
           (gt_upgrade_unseen(upgrade, thread, old, type, signature) ||
            gt_upgrade_seen(upgrade, thread, old, type, signature)) &&
           (GT_LIKELY(proc->started) || gt_upgrade_stop_proc_again(upgrade, proc));
}

/* v1 does not say how long a call took that kept its proc. It ends 1 ns after it began, since any later end
 * would bill the goroutine's own work to it. */
GT_HOT_INLINE void gt_upgrade_end_short_syscall(gt_upgrade *upgrade, gt_thread *thread,
                                                const gotrace_event *begin)
{
    gt_queue *queue = &upgrade->delivery->queue;
    gt_upgrade_catch_up(upgrade);
    queue->time += queue->time < GT_LAST_TIME;
    if (gt_upgrade_unseen(upgrade, thread, begin, GOTRACE_EV_GO_SYSCALL_END, (gt_signature){0}))
        return;
    gt_upgrade_translate(upgrade, begin, GOTRACE_EV_GO_SYSCALL_END, (gt_signature){0})->flags =
        GOTRACE_INVENTED;
    gt_deliver_slot(upgrade->delivery, thread, GOTRACE_EV_GO_SYSCALL_END, GT_ASSIGN_SEQ);
}

/* Delivers the v2 events that a v1 event stands for. `next` is the same proc's next, or NULL. */
GT_HOT_INLINE bool gt_upgrade_event(gt_upgrade *upgrade, gt_upgrade_proc *proc, const gotrace_event *event,
                                    const gotrace_event *next, unsigned type, gt_signature signature)
{
    const gt_v1_plan *plan = gt_v1_plan_of(upgrade, event);
    switch (type) {
    case GOTRACE_EV_GO_START:
        if (!upgrade->prologue)
            upgrade->delivery->queue.flags &= (uint16_t)~GOTRACE_OPENING;
        if (!gt_upgrade_alike(upgrade, proc, event, type, signature))
            return false;
        proc->goroutine = gt_v1_target_of(upgrade, event);
        return GT_LIKELY(plan->label == GT_NO_ARG) ||
               gt_upgrade_restate(upgrade, proc->thread, GOTRACE_EV_GO_LABEL, event->args[plan->label]);
    case GOTRACE_EV_GO_STOP:
    case GOTRACE_EV_GO_BLOCK:
    case GOTRACE_EV_GO_DESTROY:
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        if (GT_UNLIKELY(proc->goroutine == GOTRACE_NONE))
            return gt_policy_refuse_record(
                upgrade->delivery->policy, type,
                gt_say("%s needs a goroutine, but the proc runs none", event->schema->wire_name).text);
        if (!gt_upgrade_alike(upgrade, proc, event, type, signature))
            return false;
        if (type != GOTRACE_EV_GO_SYSCALL_BEGIN)
            proc->goroutine = GOTRACE_NONE;
        else if ((!next || next->type != GOTRACE_EV_GO_SYS_BLOCK) && proc->thread->goroutine &&
                 proc->thread->goroutine->status == GOTRACE_GOROUTINE_SYSCALL)
            gt_upgrade_end_short_syscall(upgrade, proc->thread, event);
        return true;
    case GOTRACE_EV_GO_CREATE: /* Most are what they say. */
        if (!proc->thread || !proc->started || upgrade->delivery->generation->format->global_sequence ||
            (next && next->type == GOTRACE_EV_GO_STATUS))
            return gt_upgrade_rare(upgrade, proc, event, next);
        return gt_upgrade_alike(upgrade, proc, event, type, signature);
    case GOTRACE_EV_GO_UNBLOCK:
    case GOTRACE_EV_HEAP_ALLOC:
    case GOTRACE_EV_GC_SWEEP_BEGIN:
    case GOTRACE_EV_GC_SWEEP_END:
    case GOTRACE_EV_GC_MARK_ASSIST_BEGIN:
    case GOTRACE_EV_USER_TASK_BEGIN:
    case GOTRACE_EV_USER_TASK_END:
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
        return gt_upgrade_alike(upgrade, proc, event, type, signature);
    default:
        return gt_upgrade_rare(upgrade, proc, event, next);
    }
}

#endif
