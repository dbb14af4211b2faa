#include "explain/causes.h"

#include "common/hash.h"
#include "timeline/place.h"

#include <stdlib.h>

struct known_place {
    gt_node node;
    const gotrace_frame *frame;
};

struct grouping {
    struct own_memory own;
    gt_map places;  /* By the address of a stack. */
    gt_map numbers; /* Of causes, plus 1, by the hash of what makes them one. */
};

struct step told_step(const struct path *path, const struct step *step)
{
    const struct visit *visit = &path->visits[path->visits[step->visit].first_for_collector];
    if (!visit->wait)
        return *step;
    return (struct step){step->from,         step->until,   visit->wait,
                         visit->wait->stack, visit->parent, visit->wait->flags & GOTRACE_SPAN_FLAG_IN_ASSIST};
}

static const gotrace_frame *find_place(struct grouping *grouping, const gotrace_stack *stack)
{
    static const gotrace_frame nowhere;
    struct known_place *known = must_have(
        gt_map_find_or_put(&grouping->own.memory, &grouping->places, (uintptr_t)stack, sizeof *known));
    if (!known->frame)
        known->frame = stack->count ? place_of(stack) : &nowhere;
    return known->frame;
}

/* Equal texts have one address. A goroutine may be preempted at any line, so there only the function counts.
 */
static uint64_t hash_step(struct grouping *grouping, const struct path *path, const struct step *step)
{
    const struct visit *first = &path->visits[path->visits[step->visit].first];
    const uint32_t kind = step->span ? step->span->kind : 0;
    const bool is_assist = step->is_in_assist && kind != GOTRACE_SPAN_RUNNABLE;
    const bool has_line = is_assist || (kind & (GOTRACE_SPAN_WAITING | GOTRACE_SPAN_SYSCALL));
    const gotrace_frame *place = find_place(grouping, step->stack);
    const gotrace_frame *wait = first->wait ? find_place(grouping, first->wait->stack) : NULL;
    const uint64_t facts[] = {
        step->visit != 0,
        wait ? (uintptr_t)wait->function.data : 0,
        wait ? wait->line : 0,
        is_assist ? GOTRACE_SPAN_ASSIST : kind,
        step->span && has_line && !is_assist ? (uintptr_t)step->span->name.data : 0,
        place->function.size ? (uintptr_t)place->function.data : place->pc,
        has_line ? place->line : 0,
    };
    return gt_hash(facts, sizeof facts, 0);
}

static int compare_causes(const void *one, const void *other)
{
    const struct cause *a = one;
    const struct cause *b = other;
    return a->time != b->time ? (a->time < b->time ? 1 : -1)
                              : (a->number > b->number) - (a->number < b->number);
}

void causes_find(struct causes *causes, const struct path *path)
{
    struct grouping grouping = {0};
    own_memory_init(&grouping.own);
    *causes = (struct causes){.of_steps = must_allocate(path->step_count + 1, sizeof *causes->of_steps)};
    for (size_t i = 0; i < path->step_count; i++) {
        const struct step step = told_step(path, &path->steps[i]);
        struct id_record *record = must_have(gt_map_find_or_put(
            &grouping.own.memory, &grouping.numbers, hash_step(&grouping, path, &step), sizeof *record));
        if (record->value == 0) {
            causes->all = room_for_one(causes->all, causes->count, sizeof *causes->all);
            causes->all[causes->count] = (struct cause){.number = (uint32_t)causes->count};
            record->value = (uint32_t)++causes->count;
        }
        struct cause *cause = &causes->all[record->value - 1];
        causes->of_steps[i] = cause->number;
        cause->time += step.until - step.from;
        cause->step_count++;
        if (step.until - step.from > cause->example.until - cause->example.from)
            cause->example = step;
    }
    gt_memory_end(grouping.own.memory);
    if (causes->count > 0)
        qsort(causes->all, causes->count, sizeof *causes->all, compare_causes);
}

void causes_free(struct causes *causes)
{
    free(causes->all);
    free(causes->of_steps);
}

const struct step **cause_steps(const struct causes *causes, const struct cause *cause,
                                const struct path *path)
{
    const struct step **steps = must_allocate(cause->step_count, sizeof(struct step *));
    for (size_t i = 0, count = 0; i < path->step_count; i++)
        if (causes->of_steps[i] == cause->number)
            steps[count++] = &path->steps[i];
    return steps;
}
