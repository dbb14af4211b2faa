#include "reader/v1/order.h"

#include "reader/v1/index.h"
#include "reader/waits.h"
#include "versions/known_rows.h"

#include <inttypes.h>
#include <string.h>

/* What a head can wait for, beside a goroutine's status. */
enum { AWAITS_GC_BEGIN = GOTRACE_GOROUTINE_WAITING + 1, AWAITS_GC_END };

#define ANY_SEQ UINT64_MAX

/* A goroutine as v1 sees it. */
typedef struct {
    gt_node node;
    uint64_t seq;     /* of its next start or wakeup */
    uint64_t blocked; /* the ticks when its system call blocked */
    uint8_t status;   /* runnable, running, waiting or GT_GOROUTINE_GONE */
    bool in_syscall;
} v1_goroutine;

/* A stream's proc, and its next events, decoded. */
typedef struct {
    gt_v1_proc proc;
    bool pausing;
    const gotrace_event *head, *end; /* NULL after the last */
    size_t capacity;
    gotrace_event events[]; /* the first keeps the head before, until that has been upgraded */
} v1_stream;

/* One event on its way through. */
typedef struct {
    gt_v1_order *order;
    const gt_stream *stream;
    gt_v1_proc *proc;
    const gotrace_event *event;
    unsigned type; /* the event's, where the compiler can see it */
    uint64_t target_id;
    v1_goroutine *target;
} step;

typedef struct {
    unsigned what; /* 0 for nothing */
    uint64_t seq;
} need;

GT_HOT_INLINE need need_of(const step *s)
{
    const gt_v1_plan *plan = gt_v1_plan_of(&s->order->upgrade, s->event);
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
        return s->order->gc_running == (wanted.what == AWAITS_GC_END) &&
               (wanted.seq == ANY_SEQ || wanted.seq == s->order->gc_cycles);
    return !wanted.what || (s->target && s->target->status == wanted.what &&
                            (wanted.seq == ANY_SEQ || wanted.seq == s->target->seq));
}

GT_HOT_INLINE bool wake(gt_v1_order *order, unsigned what, uint64_t id, uint64_t seq)
{
    gt_merge *merge = &order->delivery->merge;
    if (GT_LIKELY(!merge->parked))
        return true;
    gt_turn *exact = gt_merge_waiter(merge, gt_wait_key(what, id, seq));
    if (exact && !gt_merge_wake(merge, exact))
        return false;
    gt_turn *any = gt_merge_waiter(merge, gt_wait_key(what, id, ANY_SEQ));
    return !any || gt_merge_wake(merge, any);
}

/* Returns whether the event is believed all the same. */
GT_COLD static bool report(step s, bool is_stuck, const char *cause)
{
    gt_explanation why;
    gt_line line = {why.text, sizeof why.text, 0};
    gt_line_print(&line, "%s on proc %" PRId64 " %s", s.event->schema->wire_name, (int64_t)s.stream->id,
                  cause);
    return gt_policy_v1_misfit(s.order->delivery->policy, is_stuck, why.text);
}

GT_COLD static bool report_need(step stuck, need wanted)
{
    const step *s = &stuck;
    gt_explanation why;
    gt_line line = {why.text, sizeof why.text, 0};
    if (wanted.what >= AWAITS_GC_BEGIN)
        gt_line_print(&line, "does not fit the collector, which has begun %" PRIu64 " cycles and is %s",
                      s->order->gc_cycles, s->order->gc_running ? "running" : "not running");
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
    return report(*s, true, why.text);
}

GT_HOT_INLINE bool set_status(const step *s, v1_goroutine *goroutine, unsigned status)
{
    goroutine->status = (uint8_t)status;
    return wake(s->order, status, goroutine->node.id, goroutine->seq);
}

/* A start or a wakeup: the events that a goroutine's sequence number counts. */
GT_HOT_INLINE bool count_target(step *s, need wanted, unsigned status)
{
    if (!s->target && !(s->target = gt_map_add(&s->order->goroutines, s->target_id)))
        return false;
    s->target->seq = (wanted.seq == ANY_SEQ ? s->target->seq : GT_MAX(wanted.seq, s->target->seq)) + 1;
    s->target->in_syscall = false;
    return set_status(s, s->target, status);
}

GT_HOT_INLINE void block_in_syscall(const step *s, v1_goroutine *goroutine)
{
    goroutine->in_syscall = true;
    goroutine->blocked = s->event->ticks;
}

GT_HOT_INLINE bool create(step *s)
{
    bool reuses = s->target && (s->target->status != GT_GOROUTINE_GONE || s->order->upgrade.is_strict);
    if (reuses && !report(*s, false, "creates a goroutine whose id is taken"))
        return false;
    if (!s->target && !(s->target = gt_map_add(&s->order->goroutines, s->target_id)))
        return false;
    s->target->seq = 1;
    s->target->in_syscall = false;
    return set_status(s, s->target, GOTRACE_GOROUTINE_RUNNABLE);
}

/* The proc's goroutine leaves it. */
GT_HOT_INLINE bool leave(const step *s, unsigned status)
{
    if (s->proc->goroutine == GOTRACE_NONE)
        return report(*s, false, "needs a goroutine, but the proc runs none");
    v1_goroutine *goroutine = gt_map_find(&s->order->goroutines, s->proc->goroutine);
    if (!goroutine)
        return true;
    if (s->type == GOTRACE_EV_GO_SYS_BLOCK)
        block_in_syscall(s, goroutine);
    /* Only a strict reader has to remember which ids were used. */
    if (status != GT_GOROUTINE_GONE || s->order->upgrade.is_strict)
        return set_status(s, goroutine, status);
    gt_map_remove(&s->order->goroutines, goroutine);
    return true;
}

static bool alternate(const step *s, bool *state, bool begins, const char *twice, const char *unbegun)
{
    bool fits = *state != begins;
    *state = begins;
    return fits || report(*s, false, begins ? twice : unbegun);
}

static bool check_true_exit(const step *s)
{
    uint64_t ticks = 0;
    gotrace_event_number(s->event, GOTRACE_FIELD_TICKS, &ticks);
    return !ticks || !s->target || !s->target->in_syscall || ticks >= s->target->blocked ||
           gt_policy_clock_skew(s->order->delivery->policy, s->stream->id, s->event->offset,
                                s->target->blocked - ticks);
}

static bool step_gc(const step *s, need wanted)
{
    gt_v1_order *order = s->order;
    order->gc_running = wanted.what == AWAITS_GC_BEGIN;
    if (order->gc_running)
        order->gc_cycles = (wanted.seq == ANY_SEQ ? order->gc_cycles : wanted.seq) + 1;
    return wake(s->order, order->gc_running ? AWAITS_GC_END : AWAITS_GC_BEGIN, 0, order->gc_cycles);
}

/* Checks an event, and follows it in v1's own terms. */
GT_HOT_INLINE bool follow(step *s, need wanted)
{
    unsigned type = s->type;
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
                report(*s, false, "brings a second goroutine to the proc")) &&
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
               report(*s, false, "needs a goroutine, but the proc runs none");
    case GOTRACE_EV_GC_BEGIN:
    case GOTRACE_EV_GC_END:
        return step_gc(s, wanted);
    case GOTRACE_EV_PROC_START:
    case GOTRACE_EV_PROC_STOP:
        return alternate(s, &s->proc->started, type == GOTRACE_EV_PROC_START, "starts a proc that is running",
                         "stops a proc that is not running") &&
               (s->proc->started || s->proc->goroutine == GOTRACE_NONE ||
                report(*s, false, "stops a proc that still runs a goroutine"));
    case GOTRACE_EV_STW_BEGIN:
    case GOTRACE_EV_STW_END:
        /* Skewed clocks can make the pauses of two procs overlap. */
        if (!s->order->upgrade.is_strict)
            return true;
        return alternate(s,
                         s->order->format->pauses_per_proc ? &((v1_stream *)s->stream->owner)->pausing
                                                           : &s->order->pausing,
                         type == GOTRACE_EV_STW_BEGIN, "begins a pause during another",
                         "ends a pause that has not begun");
    default:
        return true;
    }
}

GT_HOT_INLINE bool check_time(const step *s)
{
    gt_v1_order *order = s->order;
    uint64_t ticks = s->event->ticks;
    if (GT_LIKELY(ticks >= order->latest)) {
        order->latest = ticks;
        return true;
    }
    return (order->format->global_sequence && s->type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED) ||
           gt_policy_clock_skew(order->delivery->policy, s->stream->id, s->event->offset,
                                order->latest - ticks);
}

GT_HOT_INLINE void key_head(const gt_v1_order *order, gt_stream *stream, const gotrace_event *head)
{
    stream->turn.ticks = head->ticks;
    stream->turn.key =
        GT_UNLIKELY(order->format->global_sequence) ? stream->seq += head->args[0] : head->ticks;
}

/* Decodes the next events, and passes over the tables' records among them. */
static bool refill(gt_v1_order *order, gt_stream *stream)
{
    v1_stream *own = stream->owner;
    size_t count = 0;
    own->head = own->end = NULL;
    while (count == 0 || !(own->events[1].flags & GOTRACE_KNOWS_TICKS)) {
        if (stream->at == stream->end && !gt_stream_enter_segment(order->streams, stream)) {
            gt_merge_drop_current(&order->delivery->merge);
            return !gt_has_failed(order->delivery->context);
        }
        if (!(count = gt_stream_decode(order->streams, stream, own->events + 1, own->capacity)))
            return false;
    }
    own->head = own->events + 1;
    own->end = own->head + count;
    key_head(order, stream, own->head);
    return true;
}

/* Moves past the head, and returns where that is kept. NULL is a failure. */
GT_HOT_INLINE const gotrace_event *advance(gt_v1_order *order, gt_stream *stream, v1_stream *own,
                                           unsigned type)
{
    const gotrace_event *head = own->head++;
    if (GT_LIKELY(own->head < own->end && type != GOTRACE_EV_USER_LOG)) {
        key_head(order, stream, own->head);
        return head;
    }
    gotrace_event *kept = memcpy(own->events, head, sizeof *head);
    gt_delivery *delivery = order->delivery;
    /* The stream's buffer may be reused before the event is taken. */
    if (kept->data && !(kept->data = gt_arena_copy(&delivery->context->memory, &delivery->queue.scratch,
                                                   kept->data, kept->data_size)))
        return NULL;
    if (own->head == own->end)
        return refill(order, stream) ? kept : NULL;
    key_head(order, stream, own->head);
    return kept;
}

GT_HOT_INLINE bool take_as(gt_v1_order *order, gt_stream *stream, bool is_overdue, unsigned type,
                           gt_signature signature)
{
    gt_delivery *delivery = order->delivery;
    v1_stream *own = stream->owner;
    const gotrace_event *event = own->head;
    delivery->context->offset = event->offset;
    order->upgrade.inventor->ticks = event->ticks;
    order->upgrade.inventor->warns = false;
    uint8_t target_arg = gt_v1_plan_of(&order->upgrade, event)->target;
    step s = {order, stream, &own->proc, event, type, event->args[target_arg], NULL};
    if (signature.target || type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED)
        s.target = gt_map_find(&order->goroutines, s.target_id);
    need wanted = need_of(&s);
    if (GT_UNLIKELY(!is_met(&s, wanted))) {
        /* In format 1.5 the file gives the whole order, so waiting is already a fault. */
        if (!is_overdue && !(order->format->global_sequence && order->upgrade.is_strict)) {
            gt_merge_park(&delivery->merge, gt_wait_key(wanted.what, s.target_id, wanted.seq));
            return false;
        }
        if (!report_need(s, wanted))
            return false;
    }
    return check_time(&s) && follow(&s, wanted) && (event = advance(order, stream, own, type)) &&
           gt_upgrade_event(&order->upgrade, s.proc, event, own->head, type, signature);
}

/* Returns false if the head is parked instead, too. */
GT_HOT_INLINE bool take_head(gt_v1_order *order, gt_stream *stream, bool is_overdue)
{
    unsigned type = ((const v1_stream *)stream->owner)->head->type;
    switch (type) {
#define CASE(type)                                                                                           \
    case type:                                                                                               \
        return take_as(order, stream, is_overdue, type, gt_known_signature(type));
        GT_COMMON_TYPES(CASE)
#undef CASE
    default:
        return take_as(order, stream, is_overdue, type,
                       order->delivery->resolver.signatures[type % GT_V2_TYPE_LIMIT]);
    }
}

/* A system call ends at its true time, if its goroutine is indeed in that call by then. */
static void take_late_exit(gt_v1_order *order)
{
    const gt_heap_entry due = *gt_heap_top(order->late_exits);
    const gt_late_exit *exit = due.item;
    const v1_goroutine *goroutine = gt_map_find(&order->goroutines, exit->goroutine);
    gt_heap_pop(order->late_exits);
    if (!goroutine || !goroutine->in_syscall || (exit->seq && exit->seq != goroutine->seq))
        return;
    order->delivery->context->offset = due.rank;
    order->upgrade.inventor->ticks = due.key;
    order->upgrade.inventor->warns = false;
    gt_upgrade_syscall_exit(&order->upgrade, exit->goroutine, true);
}

/* Takes the stream's head, and more for as long as no stream waits and nothing else is due. */
static void take_run(gt_v1_order *order, gt_stream *stream, bool is_overdue, uint64_t due)
{
    gt_delivery *delivery = order->delivery;
    gt_merge *merge = &delivery->merge;
    while (take_head(order, stream, is_overdue) && !merge->parked && delivery->queue.count < GT_QUEUE_FILL &&
           (stream = gt_stream_of(gt_merge_pick(merge))) && stream->turn.ticks <= due)
        is_overdue = false;
}

void gt_v1_order_continue(gt_v1_order *order)
{
    gt_delivery *delivery = order->delivery;
    while (gt_delivery_has_room(delivery)) {
        bool is_overdue;
        gt_stream *stream = gt_next_stream(delivery, &is_overdue);
        uint64_t next_exit = stream ? gt_heap_least_key(order->late_exits) : UINT64_MAX;
        uint64_t due = GT_MIN(next_exit, gt_side_event_due(delivery));
        if (stream && stream->turn.ticks <= due) {
            if (!is_overdue || gt_merge_put_first(&delivery->merge, &stream->turn))
                take_run(order, stream, is_overdue, due);
        } else if (next_exit < gt_side_event_due(delivery)) {
            take_late_exit(order);
        } else if (delivery->side_event_count) {
            gt_deliver_side_event(delivery);
        } else {
            gt_deliver_end(delivery);
        }
    }
}

void gt_v1_order_init(gt_v1_order *order, gt_inventor *inventor, gt_streams *streams, gt_heap *late_exits,
                      bool is_strict)
{
    gt_delivery *delivery = inventor->delivery;
    *order = (gt_v1_order){delivery, streams, late_exits, .upgrade = {delivery, inventor, is_strict}};
    gt_map_init(&order->goroutines, &delivery->context->memory, sizeof(v1_goroutine));
}

bool gt_v1_order_begin(gt_v1_order *order)
{
    gt_delivery *delivery = order->delivery;
    order->format = delivery->generation->format;
    order->upgrade.inventor->procs_to_come = &delivery->generation->tracks;
    gt_upgrade_begin(&order->upgrade, order->format);
    for (size_t i = 0; i < order->streams->count; i++) {
        gt_stream *stream = &order->streams->all[i];
        /* Many short streams must not cost far more than their bytes. */
        size_t capacity = (size_t)GT_MIN(1 + gt_stream_remaining(stream) / 32, 96);
        v1_stream *own = stream->owner = gt_arena_take(&delivery->context->memory, &order->streams->memory,
                                                       sizeof *own + (1 + capacity) * sizeof *own->events);
        if (!own)
            return false;
        *own = (v1_stream){.proc = {.id = stream->id, .goroutine = GOTRACE_NONE}, .capacity = capacity};
        if (!refill(order, stream) || (own->head && !gt_merge_add(&delivery->merge, &stream->turn)))
            return false;
    }
    return !gt_has_failed(delivery->context);
}

uint64_t gt_v1_order_decoded_ahead(const gt_stream *stream)
{
    const v1_stream *own = stream->owner;
    return own->head ? gt_stream_offset(stream, stream->at) - own->head->offset : 0;
}
