/* Where each span and event goes in Perfetto. */
#ifndef CLI_EXPORT_LAYOUT_H
#define CLI_EXPORT_LAYOUT_H

#include "export/averages.h"
#include "export/extract.h"
#include "export/rows.h"

#define LAYOUT_SPANS                                                                                         \
    (GOTRACE_SPAN_STATES | GOTRACE_SPAN_LIFE | GOTRACE_SPAN_REGION | GOTRACE_SPAN_TASK | GOTRACE_SPAN_GC |   \
     GOTRACE_SPAN_PAUSE | GOTRACE_SPAN_ASSIST)

enum { STATE_COUNT = 4, HEAP_COUNTERS = 2 };

/* It must not move. */
struct layout {
    const struct extract *extract;
    struct sheet sheet;

    /* goroutines.c */
    struct rows rows;
    gt_map goroutines;
    struct lanes wakeups; /* Those that no goroutine made. */
    uint32_t state_names[STATE_COUNT], wake_name, create_name;

    /* layout.c */
    gt_map procs, tasks; /* Their lanes, by id and by the address of a name. */
    struct lanes cycles, pauses, assists;
    struct averages states[STATE_COUNT];
    struct {
        uint32_t track;
        bool is_from_before; /* `bytes` is its value at the range's start, and has not been added. */
        uint64_t bytes;
    } heap[HEAP_COUNTERS];
    uint64_t end; /* Of the latest span. */
};

/* layout.c. Each adds to the sheet's page. */

/* The layout starts zeroed. */
void layout_start(struct layout *layout, const struct extract *extract, struct page *page);
/* Events come before the spans that they close. */
void layout_events(struct layout *layout, const gotrace_event *events, size_t count);
/* A spans_fn, whose context is the layout. */
void layout_spans(void *context, const gotrace_span *spans, size_t count);
void layout_finish(struct layout *layout);
void layout_free(struct layout *layout);

/* goroutines.c */

void layout_start_goroutines(struct layout *layout);
/* A wakeup, a creation or a log, at a time within the range. */
void layout_goroutine_event(struct layout *layout, const gotrace_event *event, uint64_t time);
/* Returns the id of the goroutine's name. */
uint32_t layout_goroutine_state(struct layout *layout, const gotrace_span *span, struct range time);
/* A region or an assist. */
void layout_goroutine_extra(struct layout *layout, const gotrace_span *span, struct range time);
void layout_goroutine_life(struct layout *layout, const gotrace_span *life);
void layout_free_goroutines(struct layout *layout);

static inline size_t state_index(uint32_t kind)
{
    return kind == GOTRACE_SPAN_RUNNING    ? 0
           : kind == GOTRACE_SPAN_RUNNABLE ? 1
           : kind == GOTRACE_SPAN_SYSCALL  ? 2
                                           : 3;
}

extern const char *const state_words[STATE_COUNT];

static inline struct item *add_slice(struct sheet *sheet, enum category category, uint32_t track,
                                     uint32_t name, struct range time)
{
    struct item *item = sheet_add(sheet, ITEM_SLICE, category, track);
    item->name = name;
    item->time = time.from;
    item->until = time.until;
    return item;
}

#endif
