#include "summary/groups.h"

#include "common/hash.h"
#include "core/text.h"
#include "timeline/wait_reason.h"

#include <inttypes.h>
#include <stdio.h>

gotrace_text reason_or_unknown(gotrace_text reason)
{
    return reason.size ? reason : text_of_string("unknown");
}

static void add_blocked(struct groups *groups, gt_memory *memory, struct group *group, gotrace_text reason,
                        uint64_t time)
{
    /* An odd factor spreads the one address over 64 bits, so that no two pairs meet. */
    uint64_t id = id_of_text(reason) + (uintptr_t)group * UINT64_C(0xd6e8feb86659fd93);
    struct blocked *blocked = record_for(memory, &groups->reasons, id, sizeof *blocked);
    if (!blocked->reason.size) {
        blocked->reason = reason;
        blocked->next = group->reasons;
        group->reasons = blocked;
    }
    blocked->time = saturated_sum(blocked->time, time);
}

static struct group *group_of_function(struct groups *groups, gt_memory *memory, gotrace_text function)
{
    struct group *group = record_for(memory, &groups->by_function, id_of_text(function), sizeof *group);
    group->function = function;
    return group;
}

void groups_add_state(struct groups *groups, gt_memory *memory, struct period period,
                      const gotrace_span *span)
{
    struct group *group = span->function.size
                              ? group_of_function(groups, memory, span->function)
                              : record_for(memory, &groups->by_goroutine, span->goroutine, sizeof *group);
    uint64_t time = time_within(period, span);
    static const uint8_t states[] = {[GOTRACE_SPAN_RUNNING] = STATE_RUNNING,
                                     [GOTRACE_SPAN_RUNNABLE] = STATE_RUNNABLE,
                                     [GOTRACE_SPAN_SYSCALL] = STATE_SYSCALL,
                                     [GOTRACE_SPAN_WAITING] = STATE_BLOCKED};
    uint64_t *sum = &group->times[states[span->kind]];
    *sum = saturated_sum(*sum, time);
    if (span->kind == GOTRACE_SPAN_WAITING)
        add_blocked(groups, memory, group,
                    span->name.size ? span->name : reason_or_unknown(wait_of(span).reason), time);
}

static struct group *group_of_address(struct groups *groups, gt_memory *memory, uint64_t address)
{
    struct {
        struct group group;
        char name[sizeof "0xffffffffffffffff"];
    } *record = record_for(memory, &groups->by_address, address, sizeof *record);
    (void)snprintf(record->name, sizeof record->name, "0x%" PRIx64, address);
    record->group.function = text_of_string(record->name);
    return &record->group;
}

/* Moves the times from before a goroutine's function was known into its group. */
static void adopt(struct groups *groups, gt_memory *memory, struct group *group, struct group *early)
{
    for (size_t state = 0; state < STATE_COUNT; state++)
        group->times[state] = saturated_sum(group->times[state], early->times[state]);
    while (early->reasons) {
        struct blocked *blocked = early->reasons;
        early->reasons = blocked->next;
        add_blocked(groups, memory, group, blocked->reason, blocked->time);
        gt_map_remove(&groups->reasons, blocked);
    }
    gt_map_remove(&groups->by_goroutine, early);
}

struct group *groups_add_life(struct groups *groups, gt_memory *memory, struct period period,
                              const gotrace_span *life)
{
    struct group *group =
        !life->function.size && life->stack->count
            ? group_of_address(groups, memory, life->stack->frames[life->stack->count - 1].pc)
            : group_of_function(groups, memory, life->function);
    struct group *early = gt_map_find(&groups->by_goroutine, life->goroutine);
    if (early)
        adopt(groups, memory, group, early);
    group->count++;
    group->created += begins_within(period, life);
    group->alive += !ends_within(period, life);
    return group;
}

static int by_reason(const void *left, const void *right)
{
    return compare_texts((*(struct blocked *const *)left)->reason, (*(struct blocked *const *)right)->reason);
}

static int by_falling_time(const void *left, const void *right)
{
    int order =
        compare_numbers((*(struct blocked *const *)right)->time, (*(struct blocked *const *)left)->time);
    return order ? order : by_reason(left, right);
}

static void sort_reasons(struct group *group, gt_memory *memory, int (*compare)(const void *, const void *))
{
    gt_vector sorted = {0};
    for (struct blocked *blocked = group->reasons; blocked; blocked = blocked->next)
        *APPEND(memory, &sorted, struct blocked *) = blocked;
    sort_vector(&sorted, sizeof(struct blocked *), compare);
    struct blocked **link = &group->reasons;
    for (size_t i = 0; i < LENGTH(&sorted, struct blocked *); i++) {
        *link = ((struct blocked **)sorted.data)[i];
        link = &(*link)->next;
    }
    *link = NULL;
    gt_vector_free(memory, &sorted);
}

/* A reason that was guessed has another address than the same one from the trace. */
static void join_equal_reasons(struct group *group, gt_memory *memory)
{
    sort_reasons(group, memory, by_reason);
    for (struct blocked *blocked = group->reasons; blocked; blocked = blocked->next)
        while (blocked->next && gt_same_text(blocked->reason, blocked->next->reason)) {
            blocked->time = saturated_sum(blocked->time, blocked->next->time);
            blocked->next = blocked->next->next;
        }
}

static uint64_t busy_time(const struct group *group)
{
    return saturated_sum(group->times[STATE_RUNNING], group->times[STATE_RUNNABLE]);
}

static int by_rank(const void *left, const void *right)
{
    const struct group *a = *(struct group *const *)left;
    const struct group *b = *(struct group *const *)right;
    int order = compare_numbers(b->growth.survivors, a->growth.survivors);
    order = order ? order : compare_numbers(busy_time(b), busy_time(a));
    order = order ? order : compare_numbers(b->count, a->count);
    return order ? order : compare_texts(a->function, b->function);
}

void groups_finish(struct groups *groups, gt_memory *memory)
{
    const gt_map *maps[] = {&groups->by_function, &groups->by_address};
    for (size_t i = 0; i < COUNT(maps); i++)
        GT_EACH (struct group, group, maps[i]) {
            join_equal_reasons(group, memory);
            sort_reasons(group, memory, by_falling_time);
            *APPEND(memory, &groups->ranked, struct group *) = group;
        }
    sort_vector(&groups->ranked, sizeof(struct group *), by_rank);
}
