#include "synth/history.h"

#include "core/map.h"

#include <stdlib.h>

#define NO_ITEM SIZE_MAX

struct step {
    struct record *record;
    uint64_t when;
    size_t goroutine, turn; /* Those that it has to go with, each counted from 0; or NO_ITEM. */
};

static int compare_steps(const void *left, const void *right)
{
    const struct step *a = left;
    const struct step *b = right;
    if (a->when != b->when)
        return a->when < b->when ? -1 : 1;
    return (a->record > b->record) - (a->record < b->record);
}

/* These take a goroutine's next sequence number, whether or not they show it. */
static bool is_counted(unsigned type)
{
    return type == GOTRACE_EV_GO_STATUS || type == GOTRACE_EV_GO_START || type == GOTRACE_EV_GO_UNBLOCK ||
           type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED;
}

static bool leaves_proc(unsigned type)
{
    return type == GOTRACE_EV_GO_STOP || type == GOTRACE_EV_GO_BLOCK || type == GOTRACE_EV_GO_SYS_BLOCK ||
           type == GOTRACE_EV_GO_DESTROY;
}

/* All else can stay without the goroutine that did it, even a creation or a wakeup. */
static bool needs_goroutine(unsigned type)
{
    return leaves_proc(type) || type == GOTRACE_EV_GO_SYSCALL_BEGIN || type == GOTRACE_EV_FUTILE_WAKEUP ||
           type == GOTRACE_EV_GC_MARK_ASSIST_BEGIN || type == GOTRACE_EV_GC_MARK_ASSIST_END ||
           (type >= GOTRACE_EV_USER_TASK_BEGIN && type <= GOTRACE_EV_USER_LOG);
}

struct goroutine {
    gt_node node;
    size_t item, turn;
};

/* The types that begin a range of no goroutine. Each is followed by the type that ends it. */
static const unsigned range_types[] = {GOTRACE_EV_PROC_START, GOTRACE_EV_GC_SWEEP_BEGIN, GOTRACE_EV_STW_BEGIN,
                                       GOTRACE_EV_GC_BEGIN};

struct proc {
    gt_node node;
    struct goroutine *running;
    struct step *begun[COUNT(range_types)];
};

/* A range may end on another proc, and is then the latest of its type. */
static void assign_range(struct history *history, struct step *step, struct proc *proc, struct proc **latest)
{
    for (size_t i = 0; i < COUNT(range_types); i++) {
        struct proc *owner = proc->begun[i] ? proc : latest[i];
        if (step->record->event.type == range_types[i]) {
            step->turn = history->turns++;
            proc->begun[i] = step;
            latest[i] = proc;
        } else if (step->record->event.type == range_types[i] + 1 && owner && owner->begun[i]) {
            step->turn = owner->begun[i]->turn;
            owner->begun[i] = NULL;
        }
    }
}

static void assign_steps(struct history *history)
{
    struct own_memory own;
    gt_map goroutines = {0};
    gt_map procs = {0};
    struct proc *latest[COUNT(range_types)] = {0};
    own_memory_init(&own);
    for (struct step *step = history->steps; step < history->steps + history->count; step++) {
        unsigned type = step->record->event.type;
        struct proc *proc =
            must_have(gt_map_find_or_put(&own.memory, &procs, step->record->event.proc, sizeof *proc));
        struct goroutine *goroutine = needs_goroutine(type) ? proc->running : NULL;
        if (type == GOTRACE_EV_GO_CREATE || is_counted(type))
            goroutine = must_have(gt_map_find_or_put(&own.memory, &goroutines,
                                                     *record_number(step->record, GOTRACE_FIELD_TARGET),
                                                     sizeof *goroutine));
        if (!goroutine) {
            assign_range(history, step, proc, latest);
            continue;
        }
        if (type == GOTRACE_EV_GO_CREATE)
            *goroutine = (struct goroutine){goroutine->node, history->goroutines++, NO_ITEM};
        if (type == GOTRACE_EV_GO_START || type == GOTRACE_EV_GO_STATUS)
            goroutine->turn = history->turns++;
        if (type == GOTRACE_EV_GO_START || leaves_proc(type))
            proc->running = leaves_proc(type) ? NULL : goroutine;
        step->goroutine = goroutine->item;
        step->turn = goroutine->turn;
    }
    gt_memory_end(own.memory);
}

/* What a goroutine's records have said so far. */
struct past {
    unsigned last_type;
    bool is_in_syscall, was_unblocked;
};

/* Go's parser pairs the exit from a call with its blocking. It also takes out a futile wakeup with the
 * unblocking before it and the blocking after it, and so needs both. */
static bool is_odd(struct past *past, const gotrace_event *record)
{
    unsigned type = record->type;
    uint64_t status = 0;
    (void)gotrace_event_number(record, GOTRACE_FIELD_STATUS, &status);
    bool odd = past->is_in_syscall != (type == GOTRACE_EV_GO_SYSCALL_END_BLOCKED) ||
               (type == GOTRACE_EV_FUTILE_WAKEUP && !past->was_unblocked) ||
               (past->last_type == GOTRACE_EV_FUTILE_WAKEUP && !leaves_proc(type));
    past->last_type = type;
    past->is_in_syscall = type == GOTRACE_EV_GO_SYS_BLOCK || status == GOTRACE_GOROUTINE_SYSCALL;
    past->was_unblocked =
        type == GOTRACE_EV_GO_UNBLOCK || (past->was_unblocked && type != GOTRACE_EV_GO_BLOCK);
    return odd;
}

size_t history_count_oddities(const struct history *history)
{
    struct past *pasts = must_allocate(history->goroutines + 1, sizeof *pasts);
    size_t oddities = history->count == 0; /* Go's parser wants an event. */
    for (const struct step *step = history->steps; step < history->steps + history->count; step++)
        if (step->goroutine < history->goroutines)
            oddities += is_odd(&pasts[step->goroutine], &step->record->event);
    free(pasts);
    return oddities;
}

struct history history_of(const struct records *records)
{
    struct history history = {.steps = must_allocate(records->count + 1, sizeof(struct step))};
    for (struct record *record = records->items; record < records->items + records->count; record++) {
        const uint64_t *seq = record_number(record, GOTRACE_FIELD_DSEQ);
        if (is_on_timeline(&record->event))
            history.steps[history.count++] =
                (struct step){record, seq ? *seq : record->event.ticks, NO_ITEM, NO_ITEM};
    }
    qsort(history.steps, history.count, sizeof *history.steps, compare_steps);
    assign_steps(&history);
    return history;
}

void history_drop(const struct history *history, struct edit edit)
{
    for (const struct step *step = history->steps; step < history->steps + history->count; step++)
        step->record->is_dropped = edit_covers(edit, edit.kind == DROP_TURNS ? step->turn : step->goroutine);
}

void history_renumber(const struct history *history)
{
    /* One for each goroutine, and the last for the collector. */
    uint64_t *gaps = must_allocate(history->goroutines + 1, sizeof *gaps);
    for (const struct step *step = history->steps; step < history->steps + history->count; step++) {
        struct record *record = step->record;
        if (!is_counted(record->event.type) && record->event.type != GOTRACE_EV_GC_BEGIN)
            continue;
        uint64_t *gap = &gaps[MIN(step->goroutine, history->goroutines)];
        uint64_t *seq = record_number(record, GOTRACE_FIELD_SEQ);
        if (record->is_dropped)
            ++*gap;
        else if (seq && !record_number(record, GOTRACE_FIELD_DSEQ)) /* One global sequence may have gaps. */
            *seq -= *gap;
    }
    free(gaps);
}

void history_free(struct history *history)
{
    free(history->steps);
}
