/* The spans that are open, and those that have closed and wait to be taken. The public object and the
 * recorder each hold one of these. When memory is refused it stays whole, but has missed something: see
 * gt_spans_have_failed. */
#ifndef GT_TIMELINE_SPANS_H
#define GT_TIMELINE_SPANS_H

#include "timeline/copies.h"

#include <gotrace/timeline.h>

#define GT_ALL_SPANS (2 * GOTRACE_SPAN_SWEEP - 1)

typedef struct gt_open_span {
    gotrace_span span;          /* with no kind, it is not open */
    size_t position;            /* in `open` */
    struct gt_open_span *outer; /* the next in a goroutine's list, or among the spare ones */
} gt_open_span;

/* A task by its id, or a sweep by its proc. */
typedef struct {
    gt_node node;
    gt_open_span open;
} gt_keyed_span;

typedef struct {
    gt_node node;
    gt_open_span state, life;
    gt_open_span *regions, *pauses, *assists; /* the latest first */
} gt_goroutine_spans;

typedef struct {
    gt_memory *memory;
    uint32_t kinds;    /* those that are yielded */
    uint32_t followed; /* those, and the ones that they need */
    uint64_t shortest; /* one that closes sooner after it was first seen is not yielded */
    bool has_begun;
    uint64_t start, now; /* the times of the first event and the latest */
    gt_map goroutines, tasks, sweeps;
    gt_open_span cycle;
    gt_open_span *spare;
    gt_arena listed;  /* of the spans in goroutines' lists */
    gt_vector open;   /* of gt_open_span pointers */
    gt_vector closed; /* of gotrace_span; its owner empties it */
    gt_copies copies;
    uint64_t copied_at_trim;
} gt_spans;

/* spans.c */

void gt_spans_init(gt_spans *spans, gt_memory *memory, uint32_t kinds);
/* From now on, follows no events but those of these kinds. Spans then have their own times, name and stack,
 * but not what other kinds would tell. Those of other kinds go stale, and must be forgotten before they are
 * chosen. */
void gt_spans_follow_only(gt_spans *spans, uint32_t kinds);
/* Forgets all but the kinds. */
void gt_spans_free(gt_spans *spans);
/* Opens a span at the present time, in a zeroed record. Returns false if memory is refused. */
bool gt_span_open(gt_spans *spans, gt_open_span *open, uint32_t kind, uint64_t goroutine, uint64_t proc);
/* The same at the head of a list; NULL if memory is refused. */
gt_open_span *gt_span_push(gt_spans *spans, gt_open_span **list, uint32_t kind, uint64_t goroutine,
                           uint64_t proc);
/* Yields a span that is open, and closes it. */
void gt_span_close(gt_spans *spans, gt_open_span *open, uint32_t flags);
/* The same, and takes it off its list. */
void gt_span_pop(gt_spans *spans, gt_open_span **link, uint32_t flags);
void gt_span_close_keyed(gt_spans *spans, gt_map *map, gt_keyed_span *keyed, uint32_t flags);
/* Closes all that is the goroutine's, with GOTRACE_SPAN_FLAG_OPEN or with no flag, and forgets it. */
void gt_spans_close_goroutine(gt_spans *spans, gt_goroutine_spans *goroutine, uint32_t flags);
/* Closes a few of those that the trace has left open. Returns false once there are none. */
bool gt_spans_close_some(gt_spans *spans);

bool gt_spans_next_open(const gt_spans *spans, size_t *position, gotrace_span *span);
/* Drops the open tasks and spans of goroutines that are not to be kept, and the goroutines that are left with
 * none, whose lives close. Their later events are those of spans that began before. */
void gt_spans_forget(gt_spans *spans, bool (*keeps)(const void *context, const gotrace_span *span),
                     const void *context);
/* While `closed` is empty. */
void gt_spans_trim(gt_spans *spans);

static inline size_t gt_spans_open_count(const gt_spans *spans)
{
    return spans->open.size / sizeof(gt_open_span *);
}

static inline bool gt_spans_have_failed(const gt_spans *spans)
{
    return spans->memory->failure->error.status != GOTRACE_OK;
}

/* A span as it would be if it ended now. */
static inline void gt_span_fill(const gt_spans *spans, const gt_open_span *open, uint32_t flags,
                                gotrace_span *span)
{
    *span = open->span;
    span->until = spans->now;
    span->flags |= flags;
}

/* Returns the closed span, or NULL if it is not yielded. */
static inline gotrace_span *gt_span_yield(gt_spans *spans, const gt_open_span *open, uint32_t flags)
{
    gotrace_span *span = NULL;
    if ((open->span.kind & spans->kinds) && spans->now - open->span.first_seen >= spans->shortest &&
        (span = gt_vector_append(spans->memory, &spans->closed, sizeof *span)))
        gt_span_fill(spans, open, flags, span);
    return span;
}

/* follow.c */

/* The events are the reader's, or have been checked to be like them. */
void gt_spans_follow(gt_spans *spans, const gotrace_event *events, size_t count);
bool gt_spans_need(const gt_spans *spans, unsigned type);

#endif
