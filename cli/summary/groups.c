#include "summary/groups.h"

#include "common/hash.h"
#include "core/text.h"
#include "timeline/wait_reason.h"

gotrace_text reason_or_unknown(gotrace_text reason)
{
    return reason.size ? reason : text_of_string("unknown");
}

static struct group *group_of_function(struct groups *groups, gt_memory *memory, gotrace_text function)
{
    struct group *group = record_for(memory, &groups->by_function, id_of_text(function), sizeof *group);
    group->function = function;
    return group;
}

static void add_time(struct groups *groups, gt_memory *memory, struct group *group, struct state_time more)
{
    const void *owner = group->function.size ? (const void *)group->function.data : group;
    struct state_time *state =
        record_for(memory, &groups->state_times, id_of_state(owner, more.kind, more.name), sizeof *state);
    if (!state->kind) {
        *state = (struct state_time){state->node, more.kind, more.name, .next = group->states};
        group->states = state;
    }
    state->time = saturated_sum(state->time, more.time);
}

void groups_add_new_state(struct groups *groups, gt_memory *memory, const gotrace_span *span, uint64_t time)
{
    struct group *group = span->function.size
                              ? group_of_function(groups, memory, span->function)
                              : record_for(memory, &groups->by_goroutine, span->goroutine, sizeof *group);
    gotrace_text name =
        span->kind == GOTRACE_SPAN_WAITING ? reason_or_unknown(wait_of(span).reason) : span->name;
    add_time(groups, memory, group, (struct state_time){.kind = span->kind, .name = name, .time = time});
}

/* Moves the times from before a goroutine's function was known into its group. */
static void adopt(struct groups *groups, gt_memory *memory, struct group *group, struct group *early)
{
    while (early->states) {
        struct state_time *state = early->states;
        early->states = state->next;
        add_time(groups, memory, group, *state);
        gt_map_remove(&groups->state_times, state);
    }
    gt_map_remove(&groups->by_goroutine, early);
}

struct group *groups_add_life(struct groups *groups, gt_memory *memory, struct period period,
                              const gotrace_span *life)
{
    struct group *group = group_of_function(groups, memory, life->function);
    struct group *early = gt_map_find(&groups->by_goroutine, life->goroutine);
    if (early)
        adopt(groups, memory, group, early);
    group->count++;
    group->created += begins_within(period, life);
    group->alive += !ends_within(period, life);
    return group;
}

static void add_up_states(struct group *group)
{
    while (group->states) {
        struct state_time *state = group->states;
        group->states = state->next;
        uint64_t *sum = &group->times[state->kind == GOTRACE_SPAN_RUNNING    ? STATE_RUNNING
                                      : state->kind == GOTRACE_SPAN_RUNNABLE ? STATE_RUNNABLE
                                      : state->kind == GOTRACE_SPAN_SYSCALL  ? STATE_SYSCALL
                                                                             : STATE_BLOCKED];
        *sum = saturated_sum(*sum, state->time);
        if (state->kind == GOTRACE_SPAN_WAITING) {
            state->next = group->reasons;
            group->reasons = state;
        }
    }
}

static int by_reason(const void *left, const void *right)
{
    return compare_texts((*(struct state_time *const *)left)->name,
                         (*(struct state_time *const *)right)->name);
}

static int by_falling_time(const void *left, const void *right)
{
    int order = compare_numbers((*(struct state_time *const *)right)->time,
                                (*(struct state_time *const *)left)->time);
    return order ? order : by_reason(left, right);
}

static void sort_reasons(struct group *group, gt_memory *memory, int (*compare)(const void *, const void *))
{
    gt_vector sorted = {0};
    for (struct state_time *wait = group->reasons; wait; wait = wait->next)
        *APPEND(memory, &sorted, struct state_time *) = wait;
    sort_vector(&sorted, sizeof(struct state_time *), compare);
    struct state_time **link = &group->reasons;
    for (size_t i = 0; i < LENGTH(&sorted, struct state_time *); i++) {
        *link = ((struct state_time **)sorted.data)[i];
        link = &(*link)->next;
    }
    *link = NULL;
    gt_vector_free(memory, &sorted);
}

/* A reason that was guessed has another address than the same one from the trace. */
static void join_equal_reasons(struct group *group, gt_memory *memory)
{
    sort_reasons(group, memory, by_reason);
    for (struct state_time *wait = group->reasons; wait; wait = wait->next)
        while (wait->next && gt_same_text(wait->name, wait->next->name)) {
            wait->time = saturated_sum(wait->time, wait->next->time);
            wait->next = wait->next->next;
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
    GT_EACH (struct group, group, &groups->by_function) {
        add_up_states(group);
        join_equal_reasons(group, memory);
        sort_reasons(group, memory, by_falling_time);
        *APPEND(memory, &groups->ranked, struct group *) = group;
    }
    sort_vector(&groups->ranked, sizeof(struct group *), by_rank);
}
