#include "timeline/spans.h"

/* Trimming costs time for each open span, and waits for this many bytes of copies to pay for it. */
#define BYTES_WORTH_A_SPAN 64
#define BYTES_WORTH_TRIMMING (64 << 10)

void gt_spans_init(gt_spans *spans, gt_memory *memory, uint32_t kinds)
{
    /* A state says what region and assist it lies in, and so does all else of a goroutine. */
    uint32_t needed = kinds & GOTRACE_SPAN_STATES ? GOTRACE_SPAN_STATES | GOTRACE_SPAN_ASSIST : 0;
    *spans = (gt_spans){.memory = memory,
                        .kinds = kinds,
                        .followed = kinds | needed | GOTRACE_SPAN_LIFE | GOTRACE_SPAN_REGION,
                        .copies.memory = memory};
}

void gt_spans_follow_only(gt_spans *spans, uint32_t kinds)
{
    spans->kinds = spans->followed = kinds;
}

void gt_spans_free(gt_spans *spans)
{
    gt_memory *memory = spans->memory;
    gt_map_free(memory, &spans->goroutines);
    gt_map_free(memory, &spans->tasks);
    gt_map_free(memory, &spans->sweeps);
    gt_arena_free(memory, &spans->listed);
    gt_vector_free(memory, &spans->open);
    gt_vector_free(memory, &spans->closed);
    gt_copies_free(&spans->copies);
    *spans = (gt_spans){
        .memory = memory, .kinds = spans->kinds, .followed = spans->followed, .copies.memory = memory};
}

static gt_open_span **open_at(const gt_spans *spans, size_t position)
{
    return (gt_open_span **)spans->open.data + position;
}

bool gt_span_open(gt_spans *spans, gt_open_span *open, uint32_t kind, uint64_t goroutine, uint64_t proc)
{
    open->position = gt_spans_open_count(spans);
    if (!gt_vector_append(spans->memory, &spans->open, sizeof(gt_open_span *)))
        return false;
    *open_at(spans, open->position) = open;
    open->span = (gotrace_span){.kind = kind,
                                .from = spans->now,
                                .first_seen = spans->now,
                                .goroutine = goroutine,
                                .proc = proc,
                                .cause = GOTRACE_NONE,
                                .stack = &gt_no_stack,
                                .cause_stack = &gt_no_stack};
    return true;
}

gt_open_span *gt_span_push(gt_spans *spans, gt_open_span **list, uint32_t kind, uint64_t goroutine,
                           uint64_t proc)
{
    gt_open_span *open = spans->spare;
    if (open)
        spans->spare = open->outer;
    else
        open = gt_arena_take(spans->memory, &spans->listed, sizeof *open);
    if (!open || !gt_span_open(spans, open, kind, goroutine, proc))
        return NULL;
    open->outer = *list;
    *list = open;
    return open;
}

static void drop(gt_spans *spans, gt_open_span *open)
{
    if (!open->span.kind)
        return;
    open->span.kind = 0;
    spans->open.size -= sizeof(gt_open_span *);
    gt_open_span *last = *open_at(spans, gt_spans_open_count(spans));
    last->position = open->position;
    *open_at(spans, open->position) = last;
}

static void drop_listed(gt_spans *spans, gt_open_span **link)
{
    gt_open_span *open = *link;
    drop(spans, open);
    *link = open->outer;
    open->outer = spans->spare;
    spans->spare = open;
}

void gt_span_close(gt_spans *spans, gt_open_span *open, uint32_t flags)
{
    gt_span_yield(spans, open, flags);
    drop(spans, open);
}

void gt_span_pop(gt_spans *spans, gt_open_span **link, uint32_t flags)
{
    gt_span_yield(spans, *link, flags);
    drop_listed(spans, link);
}

void gt_span_close_keyed(gt_spans *spans, gt_map *map, gt_keyed_span *keyed, uint32_t flags)
{
    gt_span_close(spans, &keyed->open, flags);
    gt_map_remove(map, keyed);
}

void gt_spans_close_goroutine(gt_spans *spans, gt_goroutine_spans *goroutine, uint32_t flags)
{
    gt_span_close(spans, &goroutine->state, flags);
    gt_open_span **lists[] = {&goroutine->assists, &goroutine->pauses, &goroutine->regions};
    for (size_t i = 0; i < GT_COUNT(lists); i++)
        while (*lists[i])
            gt_span_pop(spans, lists[i], flags ? flags : GOTRACE_SPAN_FLAG_ABANDONED);
    gt_span_close(spans, &goroutine->life, flags);
    gt_map_remove(&spans->goroutines, goroutine);
}

bool gt_spans_close_some(gt_spans *spans)
{
    gt_map *keyed = spans->sweeps.first ? &spans->sweeps : &spans->tasks;
    if (spans->cycle.span.kind)
        gt_span_close(spans, &spans->cycle, GOTRACE_SPAN_FLAG_OPEN);
    else if (keyed->first)
        gt_span_close_keyed(spans, keyed, (gt_keyed_span *)keyed->first, GOTRACE_SPAN_FLAG_OPEN);
    else if (spans->goroutines.first)
        gt_spans_close_goroutine(spans, (gt_goroutine_spans *)spans->goroutines.first,
                                 GOTRACE_SPAN_FLAG_OPEN);
    else
        return false;
    return true;
}

bool gt_spans_next_open(const gt_spans *spans, size_t *position, gotrace_span *span)
{
    while (*position < gt_spans_open_count(spans)) {
        const gt_open_span *open = *open_at(spans, (*position)++);
        if (open->span.kind & spans->kinds) {
            gt_span_fill(spans, open, GOTRACE_SPAN_FLAG_OPEN, span);
            return true;
        }
    }
    return false;
}

void gt_spans_forget(gt_spans *spans, bool (*keeps)(const void *context, const gotrace_span *span),
                     const void *context)
{
    GT_EACH (gt_keyed_span, task, &spans->tasks)
        if (!keeps(context, &task->open.span)) {
            drop(spans, &task->open);
            gt_map_remove(&spans->tasks, task);
        }
    GT_EACH (gt_goroutine_spans, goroutine, &spans->goroutines) {
        if (goroutine->state.span.kind && !keeps(context, &goroutine->state.span))
            drop(spans, &goroutine->state);
        gt_open_span **lists[] = {&goroutine->assists, &goroutine->pauses, &goroutine->regions};
        for (size_t i = 0; i < GT_COUNT(lists); i++)
            for (gt_open_span **link = lists[i]; *link;)
                if (keeps(context, &(*link)->span))
                    link = &(*link)->outer;
                else
                    drop_listed(spans, link);
        if (!goroutine->state.span.kind && !goroutine->assists && !goroutine->pauses && !goroutine->regions)
            gt_spans_close_goroutine(spans, goroutine, 0);
    }
}

void gt_spans_trim(gt_spans *spans)
{
    if (spans->copies.size < 2 * spans->copied_at_trim +
                                 BYTES_WORTH_A_SPAN * (uint64_t)gt_spans_open_count(spans) +
                                 BYTES_WORTH_TRIMMING)
        return;
    gt_copies kept = {.memory = spans->memory};
    for (size_t i = 0; i < gt_spans_open_count(spans); i++) {
        gotrace_span *span = &(*open_at(spans, i))->span;
        span->name = gt_copy_text(&kept, span->name);
        span->function = gt_copy_text(&kept, span->function);
        span->stack = gt_copy_stack(&kept, span->stack);
        span->cause_stack = gt_copy_stack(&kept, span->cause_stack);
    }
    gt_copies_free(&spans->copies);
    spans->copies = kept;
    spans->copied_at_trim = kept.size;
}
