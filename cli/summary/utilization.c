#include "summary/utilization.h"

#include "common/hash.h"

const uint64_t window_lengths[WINDOW_COUNT] = {1000000, 10000000, 100000000};

/* The share that is all procs. Times any window's length, it fits 64 bits. */
#define ALL_PROCS (UINT64_C(1) << 32)

struct change {
    uint64_t procs; /* Or 0. */
    int busy_procs, pauses;
};

struct step {
    uint64_t time;
    uint64_t share; /* The collector's, from then on. */
    uint64_t
        taken; /* Its share times nanoseconds, up to then. It may wrap, since only differences are used. */
};

bool is_collectors_pause(const gotrace_span *pause)
{
    for (size_t at = 1; at < pause->name.size; at++)
        if (pause->name.data[at - 1] == 'G' && pause->name.data[at] == 'C')
            return true;
    return false;
}

/* Ties go by position, so of several values of GOMAXPROCS at one time, the last holds. */
static void add_change(struct utilization *utilization, gt_memory *memory, uint64_t time,
                       struct change change)
{
    gt_heap_entry entry = {.key = time, .rank = LENGTH(&utilization->changes, struct change)};
    if (!gt_heap_push(memory, &utilization->by_time, entry))
        must_have(NULL);
    *APPEND(memory, &utilization->changes, struct change) = change;
}

void utilization_add(struct utilization *utilization, gt_memory *memory, struct period period,
                     const gotrace_span *span)
{
    int busy = 0;
    int pauses = 0;
    if (span->kind == GOTRACE_SPAN_PAUSE)
        pauses = is_collectors_pause(span);
    else if (span->kind == GOTRACE_SPAN_RUNNING)
        busy = gt_text_starts_with(span->name, "GC ") && !gt_text_is(span->name, "GC (idle)");
    else /* An assist holds a proc, except in the states that lie within it. */
        busy = span->kind == GOTRACE_SPAN_ASSIST ? 1 : -1;
    uint64_t from = MAX(span->from, MAX(period.from, utilization->settled));
    uint64_t until = MIN(span->until, period.until);
    if (from >= until || (!busy && !pauses))
        return;
    add_change(utilization, memory, from, (struct change){.busy_procs = busy, .pauses = pauses});
    add_change(utilization, memory, until, (struct change){.busy_procs = -busy, .pauses = -pauses});
}

void utilization_set_procs(struct utilization *utilization, gt_memory *memory, struct period period,
                           uint64_t time, uint64_t procs)
{
    if (time < period.until)
        add_change(utilization, memory, MAX(time, period.from), (struct change){.procs = procs});
}

/* `time` lies within the step. */
static uint64_t taken_until(const struct step *step, uint64_t time)
{
    return step->taken + step->share * (time - step->time);
}

static void try_window(struct window *window, uint64_t from, uint64_t taken)
{
    if (taken <= window->most_taken)
        return;
    window->most_taken = taken;
    window->from = from;
}

/* The worst window begins or ends at a step. This tries those that end in the last one, or at its end. */
static void slide(struct window *window, uint64_t length, const struct step *steps, size_t count,
                  uint64_t end)
{
    const struct step *last = &steps[count - 1];
    for (; window->step < count && end - steps[window->step].time >= length; window->step++) {
        const struct step *first = &steps[window->step];
        try_window(window, first->time, taken_until(last, first->time + length) - first->taken);
    }
    if (window->step > 0)
        try_window(window, end - length,
                   taken_until(last, end) - taken_until(&steps[window->step - 1], end - length));
}

static void add_step(struct utilization *utilization, gt_memory *memory, uint64_t time, uint64_t share)
{
    struct step *steps = utilization->steps.data;
    size_t count = LENGTH(&utilization->steps, struct step);
    if (count > 0 && steps[count - 1].time == time) {
        steps[count - 1].share = share;
        return;
    }
    if (count == 0)
        utilization->start = time;
    for (size_t i = 0; i < WINDOW_COUNT; i++) {
        if (count > 0)
            slide(&utilization->windows[i], window_lengths[i], steps, count, time);
        else
            utilization->windows[i].from = time;
    }
    struct step step = {time, share, count > 0 ? taken_until(&steps[count - 1], time) : 0};
    *APPEND(memory, &utilization->steps, struct step) = step;
}

static uint64_t collectors_share(const struct utilization *utilization)
{
    uint64_t busy = (uint64_t)MAX(utilization->busy_procs, 0);
    return utilization->pauses > 0 || busy >= utilization->procs ? ALL_PROCS
                                                                 : busy * ALL_PROCS / utilization->procs;
}

/* Steps move up once as many are behind the longest window as are left. */
static void drop_old_steps(struct utilization *utilization)
{
    size_t old = MAX(utilization->windows[WINDOW_COUNT - 1].step, 1) - 1;
    struct step *steps = utilization->steps.data;
    if (2 * old <= LENGTH(&utilization->steps, struct step))
        return;
    utilization->steps.size -= old * sizeof *steps;
    memcpy(steps, steps + old, utilization->steps.size);
    for (size_t i = 0; i < WINDOW_COUNT; i++)
        utilization->windows[i].step -= old;
}

void utilization_settle(struct utilization *utilization, gt_memory *memory, uint64_t now)
{
    gt_heap *by_time = &utilization->by_time;
    for (const gt_heap_entry *next; (next = gt_heap_top(by_time)); gt_heap_pop(by_time)) {
        const struct change *change = (const struct change *)utilization->changes.data + next->rank;
        utilization->procs = change->procs ? change->procs : utilization->procs;
        utilization->busy_procs += change->busy_procs;
        utilization->pauses += change->pauses;
        if (utilization->procs)
            add_step(utilization, memory, next->key, collectors_share(utilization));
    }
    utilization->changes.size = 0;
    utilization->settled = now;
    drop_old_steps(utilization);
}

void utilization_finish(struct utilization *utilization, gt_memory *memory, uint64_t end)
{
    utilization_settle(utilization, memory, end);
    utilization->is_known = utilization->steps.size > 0 && end > utilization->start;
    if (!utilization->is_known)
        return;
    add_step(utilization, memory, end, 0);
    const struct step *steps = utilization->steps.data;
    for (size_t i = 0; i < WINDOW_COUNT; i++) {
        struct window *window = &utilization->windows[i];
        uint64_t length = MIN(window_lengths[i], end - utilization->start);
        if (length < window_lengths[i]) /* As in Go, a window that does not fit shrinks to all there is. */
            window->most_taken = steps[LENGTH(&utilization->steps, struct step) - 1].taken;
        window->least = 1 - (double)window->most_taken / (double)(length * ALL_PROCS);
    }
}
