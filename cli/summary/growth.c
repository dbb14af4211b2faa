#include "summary/growth.h"

#include "common/hash.h"
#include "timeline/place.h"
#include "timeline/wait_reason.h"

enum {
    QUARTERS = 4,
    /* A pool is born at once, and short work is alive only if it was born late. A leak is born throughout. */
    LEAST_QUARTERS = 3,
    LEAST_IN_A_QUARTER = 2,
    LEAST_SURVIVORS = 8,
    /* Long work is born throughout too, but it takes the place of older work. If it lasts long enough to be
     * born in three quarters, half as many older goroutines end after the first, or more. */
    SURVIVORS_FOR_EACH_DEPARTED = 3
};

struct last_wait {
    gt_node node;
    struct wait wait;
};

struct survivor {
    struct group *group;
    uint64_t born;
    const gotrace_stack *created_at;
    struct wait wait; /* Without a reason if it does not wait. */
};

struct departed {
    struct group *group;
    uint64_t ended;
};

void turnover_add_last_state(struct turnover *turnover, gt_memory *memory, const gotrace_span *span)
{
    if (!(span->kind & (GOTRACE_SPAN_WAITING | GOTRACE_SPAN_SYSCALL)))
        return;
    struct last_wait *last = record_for(memory, &turnover->last_waits, span->goroutine, sizeof *last);
    last->wait = span->kind == GOTRACE_SPAN_WAITING ? wait_of(span)
                                                    : (struct wait){text_of_string("syscall"), *span->stack};
    last->wait.reason = reason_or_unknown(last->wait.reason);
}

void turnover_add_life(struct turnover *turnover, gt_memory *memory, struct period period,
                       const gotrace_span *life, struct group *group)
{
    static const struct wait no_wait;
    struct last_wait *last = gt_map_find(&turnover->last_waits, life->goroutine);
    if (begins_within(period, life) && !ends_within(period, life))
        *APPEND(memory, &turnover->survivors, struct survivor) =
            (struct survivor){group, life->from, life->cause_stack, last ? last->wait : no_wait};
    else if (!begins_within(period, life) && ends_within(period, life))
        *APPEND(memory, &turnover->departed, struct departed) = (struct departed){group, life->until};
    if (last)
        gt_map_remove(&turnover->last_waits, last);
}

struct balance {
    gt_node node;
    uint64_t born[QUARTERS];
    uint64_t departed;
};

static size_t quarter_of(struct period period, uint64_t time)
{
    return (size_t)MIN((time - period.from) / ((period.until - period.from) / QUARTERS + 1), QUARTERS - 1);
}

static struct balance *balance_of(gt_map *balances, gt_memory *memory, const struct group *group)
{
    return record_for(memory, balances, (uintptr_t)group, sizeof(struct balance));
}

static bool keeps_growing(const struct balance *balance, uint64_t nameless_departed)
{
    uint64_t survivors = 0;
    size_t quarters = 0;
    for (size_t i = 0; i < QUARTERS; i++) {
        survivors += balance->born[i];
        quarters += balance->born[i] >= LEAST_IN_A_QUARTER;
    }
    return quarters >= LEAST_QUARTERS && survivors >= LEAST_SURVIVORS &&
           survivors > SURVIVORS_FOR_EACH_DEPARTED * (balance->departed + nameless_departed);
}

/* Counts one more at a place, and returns how many that makes. Stacks that show the same line count as one.
 */
static uint64_t count_at_place(gt_map *counts, gt_memory *memory, const struct group *group,
                               const gotrace_stack *stack, gotrace_text reason)
{
    const gotrace_frame *place = place_of(stack);
    uint64_t id = gt_hash(reason.data, reason.size, (uintptr_t)group);
    if (place)
        id = gt_digest_frame(id, place->function.size ? 0 : place->pc, place->line,
                             id_of_text(place->function), id_of_text(place->file));
    struct {
        gt_node node;
        uint64_t count;
    } *record = record_for(memory, counts, id, sizeof *record);
    return ++record->count;
}

static void add_to_growth(gt_map *counts, gt_memory *memory, const struct survivor *survivor)
{
    struct growth *growth = &survivor->group->growth;
    growth->survivors++;
    uint64_t count =
        count_at_place(counts, memory, survivor->group, survivor->created_at, text_of_string(""));
    if (count > growth->created_there) {
        growth->created_there = count;
        growth->created_at = survivor->created_at;
    }
    const struct wait *wait = &survivor->wait;
    count =
        wait->reason.size ? count_at_place(counts, memory, survivor->group, &wait->stack, wait->reason) : 0;
    if (count > growth->waiting_there) {
        growth->waiting_there = count;
        growth->waiting_at = wait->stack;
        growth->wait_reason = wait->reason;
    }
}

void find_growth(const struct turnover *turnover, gt_memory *memory, struct period period)
{
    const struct survivor *survivors = turnover->survivors.data;
    const struct departed *departed = turnover->departed.data;
    size_t survivor_count = LENGTH(&turnover->survivors, struct survivor);
    gt_map balances = {0};
    gt_map counts = {0};
    /* One that ends without ever showing a stack may have been of any group. */
    uint64_t nameless_departed = 0;
    for (size_t i = 0; i < LENGTH(&turnover->departed, struct departed); i++) {
        if (quarter_of(period, departed[i].ended) == 0)
            continue;
        if (departed[i].group->function.size)
            balance_of(&balances, memory, departed[i].group)->departed++;
        else
            nameless_departed++;
    }
    for (size_t i = 0; i < survivor_count; i++)
        balance_of(&balances, memory, survivors[i].group)->born[quarter_of(period, survivors[i].born)]++;
    for (size_t i = 0; i < survivor_count; i++)
        if (keeps_growing(balance_of(&balances, memory, survivors[i].group), nameless_departed))
            add_to_growth(&counts, memory, &survivors[i]);
    gt_map_free(memory, &balances);
    gt_map_free(memory, &counts);
}
