/* The tracks of the whole program: procs, the collector, counters and tasks. */
#include "export/layout.h"

#include <inttypes.h>

struct named_lanes {
    gt_node node;
    gotrace_text name;
    struct lanes lanes;
};

static const struct {
    gotrace_type type;
    const char *name;
} heap_counters[HEAP_COUNTERS] = {{GOTRACE_EV_HEAP_ALLOC, "CPU and memory: heap"},
                                  {GOTRACE_EV_HEAP_GOAL, "CPU and memory: heap goal"}};

static uint32_t add_track(struct sheet *sheet, const char *name, enum track_type type)
{
    text_string(&sheet->scratch, name);
    sheet_describe(sheet, ++sheet->track_count, 0, type);
    return sheet->track_count;
}

void layout_start(struct layout *layout, const struct extract *extract, struct page *page)
{
    layout->extract = extract;
    sheet_init(&layout->sheet);
    layout->sheet.page = page;
    pack_start(&page->packets);
    layout_start_goroutines(layout);
    for (size_t i = 0; i < HEAP_COUNTERS; i++)
        layout->heap[i].track = add_track(&layout->sheet, heap_counters[i].name, TRACK_OF_BYTES);
}

/* Events */

static void add_count(struct sheet *sheet, uint32_t track, uint64_t time, double value)
{
    struct item *item = sheet_add(sheet, ITEM_COUNTER, CATEGORY_GC, track);
    item->time = time;
    item->value = value;
}

static void add_heap_from_before(struct layout *layout, size_t counter)
{
    if (layout->heap[counter].is_from_before)
        add_count(&layout->sheet, layout->heap[counter].track, layout->extract->range.from,
                  (double)layout->heap[counter].bytes);
    layout->heap[counter].is_from_before = false;
}

static void add_heap(struct layout *layout, const gotrace_event *event, uint64_t time)
{
    const size_t counter = event->type != heap_counters[0].type;
    uint64_t bytes = 0;
    (void)gotrace_event_number(event, GOTRACE_FIELD_BYTES, &bytes);
    if (time < layout->extract->range.from) {
        layout->heap[counter].is_from_before = true;
        layout->heap[counter].bytes = bytes;
        return;
    }
    add_heap_from_before(layout, counter);
    add_count(&layout->sheet, layout->heap[counter].track, time, (double)bytes);
}

void layout_events(struct layout *layout, const gotrace_event *events, size_t count)
{
    const struct range range = layout->extract->range;
    for (const gotrace_event *event = events; event < events + count; event++) {
        const uint64_t time = event->time - layout->extract->reading->origin;
        if (time >= range.until)
            return;
        switch (event->type) {
        case GOTRACE_EV_HEAP_ALLOC:
        case GOTRACE_EV_HEAP_GOAL:
            add_heap(layout, event, time);
            break;
        case GOTRACE_EV_GO_UNBLOCK:
        case GOTRACE_EV_GO_CREATE:
        case GOTRACE_EV_GO_SWITCH:
        case GOTRACE_EV_GO_SWITCH_DESTROY:
        case GOTRACE_EV_USER_LOG:
            if (time >= range.from)
                layout_goroutine_event(layout, event, time);
            break;
        default:
            break;
        }
    }
}

/* Spans */

static struct named_lanes *find_lanes(struct layout *layout, gt_map *map, uint64_t key)
{
    return must_have(gt_map_find_or_put(&layout->sheet.own.memory, map, key, sizeof(struct named_lanes)));
}

static void add_state(struct layout *layout, const gotrace_span *span, struct range time)
{
    const uint32_t name = layout_goroutine_state(layout, span, time);
    if (span->kind != GOTRACE_SPAN_RUNNING || span->proc == GOTRACE_NONE)
        return;
    struct lanes *lanes = &find_lanes(layout, &layout->procs, span->proc)->lanes;
    add_slice(&layout->sheet, CATEGORY_PROC, sheet_place(&layout->sheet, lanes, time.from, time.until), name,
              time);
}

static void add_task(struct layout *layout, const gotrace_span *span, struct range time)
{
    struct sheet *sheet = &layout->sheet;
    struct named_lanes *tasks = find_lanes(layout, &layout->tasks, (uintptr_t)span->name.data);
    tasks->name = span->name;
    const uint32_t name = sheet_name(sheet, span->name.size ? "" : "(no name)", span->name);
    struct item *item =
        add_slice(sheet, CATEGORY_TASK, sheet_place(sheet, &tasks->lanes, time.from, time.until), name, time);
    add_argument(item, ARGUMENT_TASK, span->task);
    if (span->parent)
        add_argument(item, ARGUMENT_PARENT, span->parent);
    if (!lies_within(extract_period(layout->extract), span))
        add_argument(item, ARGUMENT_PARTIAL, 1);
    sheet_add_stack(sheet, item, span->stack);
}

static void add_collector(struct layout *layout, const gotrace_span *span, struct range time)
{
    struct sheet *sheet = &layout->sheet;
    const bool is_pause = span->kind == GOTRACE_SPAN_PAUSE;
    const bool is_cycle = span->kind == GOTRACE_SPAN_GC;
    struct lanes *lanes = is_pause ? &layout->pauses : is_cycle ? &layout->cycles : &layout->assists;
    const uint32_t name = sheet_name(sheet, is_pause ? "pause: " : is_cycle ? "GC" : "GC assist", span->name);
    struct item *item =
        add_slice(sheet, CATEGORY_GC, sheet_place(sheet, lanes, time.from, time.until), name, time);
    if (span->goroutine != GOTRACE_NONE)
        add_argument(item, ARGUMENT_GOROUTINE, span->goroutine);
    sheet_add_stack(sheet, item, span->stack);
}

static void add_span(struct layout *layout, const gotrace_span *span)
{
    const struct range time = extract_time(layout->extract, span);
    const bool is_task = span->kind == GOTRACE_SPAN_TASK;
    layout->end = time.until;
    if (span->kind & GOTRACE_SPAN_STATES)
        averages_add(&layout->states[state_index(span->kind)], time.from - layout->extract->range.from,
                     time.until - layout->extract->range.from);
    if (span->kind & (GOTRACE_SPAN_GC | GOTRACE_SPAN_PAUSE)) {
        add_collector(layout, span, time);
    } else if (!extract_has_work(layout->extract,
                                 is_task && layout->extract->tasks.count ? GOTRACE_NONE : span->goroutine,
                                 span->task, time)) {
        return;
    } else if (span->kind & GOTRACE_SPAN_STATES) {
        add_state(layout, span, time);
    } else if (is_task) {
        add_task(layout, span, time);
    } else {
        layout_goroutine_extra(layout, span, time);
        if (span->kind == GOTRACE_SPAN_ASSIST)
            add_collector(layout, span, time);
    }
}

void layout_spans(void *context, const gotrace_span *spans, size_t count)
{
    struct layout *layout = context;
    const struct period period = extract_period(layout->extract);
    for (const gotrace_span *span = spans; span < spans + count; span++)
        if (span->kind == GOTRACE_SPAN_LIFE)
            layout_goroutine_life(layout, span);
        else if (overlaps(period, span))
            add_span(layout, span);
}

/* The end */

struct counter {
    struct layout *layout;
    uint32_t track;
};

static void add_average(void *context, uint64_t time, double average)
{
    const struct counter *counter = context;
    add_count(&counter->layout->sheet, counter->track, counter->layout->extract->range.from + time, average);
}

static void add_state_counters(struct layout *layout)
{
    const uint64_t from = layout->extract->range.from;
    for (size_t i = 0; i < STATE_COUNT; i++) {
        text_string(&layout->sheet.scratch, "CPU demand: goroutines ");
        struct counter counter = {layout, add_track(&layout->sheet, state_words[i], TRACK_OF_COUNTS)};
        averages_list(&layout->states[i], MAX(layout->end, from) - from, add_average, &counter);
    }
}

static void describe_lanes(struct sheet *sheet, const char *name, const struct lanes *lanes, uint32_t parent)
{
    text_string(&sheet->scratch, name);
    sheet_describe_lanes(sheet, lanes, parent);
}

/* Perfetto folds every track into a closed group, but those whose name starts with "CPU ". It sorts all by
 * name. */
static void describe_tracks(struct layout *layout)
{
    struct sheet *sheet = &layout->sheet;
    int digits = 1;
    for (size_t rest = layout->procs.count - MIN(layout->procs.count, 1); rest >= 10; rest /= 10)
        digits++;
    GT_EACH (const struct named_lanes, proc, &layout->procs) {
        text_format(&sheet->scratch, "CPU (proc %0*" PRIu64 ")", digits, proc->node.id);
        sheet_describe_lanes(sheet, &proc->lanes, 0);
    }
    describe_lanes(sheet, "CPU for GC: cycles", &layout->cycles, 0);
    describe_lanes(sheet, "CPU for GC: pauses", &layout->pauses, 0);
    describe_lanes(sheet, "GC assists", &layout->assists,
                   add_track(sheet, "Assists to the collector", TRACK_OF_SLICES));
    describe_lanes(sheet, "wakeups", &layout->wakeups,
                   add_track(sheet, "Runtime: timers and the network", TRACK_OF_SLICES));
    const uint32_t tasks = add_track(sheet, "All tasks", TRACK_OF_SLICES);
    GT_EACH (const struct named_lanes, named, &layout->tasks) {
        text_escaped(&sheet->scratch, named->name.size ? named->name : text_of_string("(no name)"));
        sheet_describe_lanes(sheet, &named->lanes, tasks);
    }
    rows_describe(&layout->rows, sheet);
}

void layout_finish(struct layout *layout)
{
    for (size_t i = 0; i < HEAP_COUNTERS && layout->end > 0; i++)
        add_heap_from_before(layout, i);
    add_state_counters(layout);
    describe_tracks(layout);
}

void layout_free(struct layout *layout)
{
    GT_EACH (struct named_lanes, proc, &layout->procs)
        lanes_free(&proc->lanes);
    GT_EACH (struct named_lanes, named, &layout->tasks)
        lanes_free(&named->lanes);
    lanes_free(&layout->cycles);
    lanes_free(&layout->pauses);
    lanes_free(&layout->assists);
    layout_free_goroutines(layout);
    sheet_free(&layout->sheet);
}
