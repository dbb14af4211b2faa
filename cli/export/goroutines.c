/* What goes on the tracks of goroutines: lives, states, wakeups, regions, assists and logs. */
#include "common/hash.h"
#include "export/layout.h"
#include "timeline/wait_reason.h"

#include <inttypes.h>
#include <stdlib.h>

const char *const state_words[STATE_COUNT] = {"running", "waiting for a CPU", "in a syscall", "blocked"};

/* A wakeup or a log. A goroutine gets its row when its first state closes, so these wait for a state. */
struct instant {
    struct item item;
    char *message; /* Of a log, escaped. */
};

struct goroutine {
    gt_node node;
    bool has_row, has_function;
    uint32_t row, name;
    uint64_t flow; /* From the wakeup that its next run follows, or 0. */
    struct instant *instants;
    size_t instant_count, instant_capacity, instants_done;
    struct item *early; /* Regions and assists that closed before it had a row. */
    size_t early_count;
};

void layout_start_goroutines(struct layout *layout)
{
    for (size_t i = 0; i < STATE_COUNT; i++)
        layout->state_names[i] = sheet_name(&layout->sheet, state_words[i], (gotrace_text){0});
    layout->wake_name = sheet_name(&layout->sheet, "wakes", (gotrace_text){0});
    layout->create_name = sheet_name(&layout->sheet, "creates", (gotrace_text){0});
}

static struct goroutine *find_goroutine(struct layout *layout, uint64_t id)
{
    struct goroutine *goroutine = gt_map_find(&layout->goroutines, id);
    return goroutine
               ? goroutine
               : must_have(gt_map_put(&layout->sheet.own.memory, &layout->goroutines, id, sizeof *goroutine));
}

/* The event that wakes a goroutine, and the span that it begins, come to the same id. An id may serve again
 * once its flow has ended, so there are few, and events repeat. A few bits of the time keep apart flows that
 * lack an end. */
static uint64_t flow_id(uint64_t goroutine, uint64_t time)
{
    return goroutine << 4 | time * UINT64_C(0x9e3779b97f4a7c15) >> 61 << 1 | 1;
}

/* Instants */

static void describe_log(struct sheet *sheet, struct instant *instant, const gotrace_event *event,
                         uint64_t task)
{
    struct text message = {0};
    const gotrace_text key = event->resolved->texts[0];
    text_escaped(&message, event->resolved->texts[1]);
    text_terminated(&message);
    instant->message = message.data;
    instant->item.category = CATEGORY_LOG;
    instant->item.name = sheet_name(sheet, key.size ? "log: " : "log", key);
    add_argument(&instant->item, ARGUMENT_MESSAGE, 0);
    if (task)
        add_argument(&instant->item, ARGUMENT_TASK, task);
}

static struct instant *add_instant(struct goroutine *goroutine)
{
    if (goroutine->instant_count == goroutine->instant_capacity)
        goroutine->instants = must_resize(goroutine->instants,
                                          goroutine->instant_capacity = 2 * goroutine->instant_capacity + 1,
                                          sizeof *goroutine->instants);
    return &goroutine->instants[goroutine->instant_count++];
}

void layout_goroutine_event(struct layout *layout, const gotrace_event *event, uint64_t time)
{
    struct sheet *sheet = &layout->sheet;
    struct instant instant = {.item = {.time = time, .type = ITEM_INSTANT, .category = CATEGORY_WAKEUP}};
    const bool is_log = event->type == GOTRACE_EV_USER_LOG;
    uint64_t target = event->goroutine;
    uint64_t task = 0;
    (void)gotrace_event_number(event, is_log ? GOTRACE_FIELD_TASK : GOTRACE_FIELD_TARGET,
                               is_log ? &task : &target);
    if (!extract_has_work(layout->extract, target, task, (struct range){time, time}))
        return;
    if (is_log) {
        describe_log(sheet, &instant, event, task);
    } else {
        instant.item.name = event->type == GOTRACE_EV_GO_CREATE ? layout->create_name : layout->wake_name;
        instant.item.flow = flow_id(target, time);
        add_argument(&instant.item, ARGUMENT_GOROUTINE, target);
    }
    if (event->resolved)
        sheet_add_stack(sheet, &instant.item, &event->resolved->stacks[0]);
    if (event->goroutine != GOTRACE_NONE || instant.message) {
        *add_instant(find_goroutine(layout, event->goroutine)) = instant;
        return;
    }
    instant.item.track = sheet_place(sheet, &layout->wakeups, time, time);
    *sheet_add(sheet, ITEM_INSTANT, CATEGORY_WAKEUP, 0) = instant.item;
}

static void place_instant(struct sheet *sheet, const struct row *row, struct instant *instant)
{
    instant->item.track = row->track;
    if (instant->message)
        pack_log(&sheet->page->packets, &instant->item, text_of_string(instant->message));
    else
        *sheet_add(sheet, ITEM_INSTANT, CATEGORY_WAKEUP, 0) = instant->item;
}

/* Those up to a time go on the goroutine's row. */
static void settle_instants(struct layout *layout, struct goroutine *goroutine, uint64_t until)
{
    for (; goroutine->instants_done < goroutine->instant_count; goroutine->instants_done++) {
        struct instant *instant = &goroutine->instants[goroutine->instants_done];
        if (instant->item.time > until)
            break;
        place_instant(&layout->sheet, &layout->rows.all[goroutine->row], instant);
        free(instant->message);
    }
    const size_t left = goroutine->instant_count - goroutine->instants_done;
    if (goroutine->instants_done > left) {
        memcpy(goroutine->instants, goroutine->instants + goroutine->instants_done,
               left * sizeof *goroutine->instants);
        goroutine->instant_count = left;
        goroutine->instants_done = 0;
    }
}

/* Spans */

static void name_goroutine(struct sheet *sheet, struct goroutine *goroutine, gotrace_text function)
{
    text_char(&sheet->scratch, 'g');
    text_number(&sheet->scratch, goroutine->node.id);
    text_string(&sheet->scratch, function.size ? " " : "");
    text_escaped(&sheet->scratch, function);
    goroutine->name = sheet_scratch_name(sheet);
    goroutine->has_function = function.size > 0;
}

static void place_extra(struct layout *layout, const struct goroutine *goroutine, struct item item)
{
    item.track = sheet_place(&layout->sheet, &layout->rows.all[goroutine->row].extras, item.time, item.until);
    *sheet_add(&layout->sheet, ITEM_SLICE, CATEGORY_REGION, 0) = item;
}

/* Its life begins here, so that its states lie inside. */
static void give_row(struct layout *layout, struct goroutine *goroutine, gotrace_text function, uint64_t from)
{
    name_goroutine(&layout->sheet, goroutine, function);
    goroutine->has_row = true;
    goroutine->row = rows_take(&layout->rows, &layout->sheet, goroutine->node.id, function, from);
    struct item *life =
        sheet_add(&layout->sheet, ITEM_BEGIN, CATEGORY_GOROUTINE, layout->rows.all[goroutine->row].track);
    life->time = from;
    life->name = goroutine->name;
    for (size_t i = 0; i < goroutine->early_count; i++)
        place_extra(layout, goroutine, goroutine->early[i]);
    goroutine->early_count = 0;
}

static void add_wait(struct layout *layout, struct item *item, const gotrace_span *span)
{
    const gotrace_text reason = name_or_guess(span);
    if (reason.size > 0)
        item->name = sheet_name(&layout->sheet, "blocked: ", reason);
    if (span->cause != GOTRACE_NONE)
        add_argument(item, ARGUMENT_WOKEN_BY, span->cause);
}

static void add_state(struct layout *layout, struct goroutine *goroutine, const gotrace_span *span,
                      struct range time)
{
    struct sheet *sheet = &layout->sheet;
    struct row *row = &layout->rows.all[goroutine->row];
    struct item *item =
        add_slice(sheet, CATEGORY_STATE, row->track, layout->state_names[state_index(span->kind)], time);
    if (span->kind == GOTRACE_SPAN_WAITING)
        add_wait(layout, item, span);
    else if (span->kind != GOTRACE_SPAN_SYSCALL && span->name.size > 0)
        add_argument(item, ARGUMENT_LABEL, sheet_label(sheet, span->name));
    /* After a wait the goroutine stands where it stood, and as it runs, nobody knows. */
    if (span->kind != GOTRACE_SPAN_RUNNING && (span->kind != GOTRACE_SPAN_RUNNABLE || span->name.size > 0))
        sheet_add_stack(sheet, item, span->stack);
    if (span->kind == GOTRACE_SPAN_RUNNING) {
        row->running += time.until - time.from;
        item->flow = goroutine->flow;
    }
}

void layout_goroutine_extra(struct layout *layout, const gotrace_span *span, struct range time)
{
    struct goroutine *goroutine = find_goroutine(layout, span->goroutine);
    const bool is_region = span->kind == GOTRACE_SPAN_REGION;
    struct item item = {time.from, time.until,
                        .name = sheet_name(&layout->sheet, is_region ? "" : "GC assist", span->name),
                        .type = ITEM_SLICE, .category = is_region ? CATEGORY_REGION : CATEGORY_ASSIST};
    if (span->task)
        add_argument(&item, ARGUMENT_TASK, span->task);
    if (!lies_within(extract_period(layout->extract), span))
        add_argument(&item, ARGUMENT_PARTIAL, 1);
    sheet_add_stack(&layout->sheet, &item, span->stack);
    if (goroutine->has_row) {
        place_extra(layout, goroutine, item);
        return;
    }
    goroutine->early = room_for_one(goroutine->early, goroutine->early_count, sizeof item);
    goroutine->early[goroutine->early_count++] = item;
}

uint32_t layout_goroutine_state(struct layout *layout, const gotrace_span *span, struct range time)
{
    struct goroutine *goroutine = find_goroutine(layout, span->goroutine);
    if (!goroutine->has_row)
        give_row(layout, goroutine, span->function, time.from);
    else if (!goroutine->has_function && span->function.size > 0)
        name_goroutine(&layout->sheet, goroutine, span->function);
    if (time.from < time.until || span->kind == GOTRACE_SPAN_RUNNING)
        add_state(layout, goroutine, span, time);
    /* A wait ends at the wakeup, and a new goroutine's first state begins at its creation. */
    if (span->kind != GOTRACE_SPAN_RUNNABLE || (span->flags & GOTRACE_SPAN_FLAG_CREATED))
        goroutine->flow = span->kind == GOTRACE_SPAN_WAITING    ? flow_id(span->goroutine, time.until)
                          : span->kind == GOTRACE_SPAN_RUNNABLE ? flow_id(span->goroutine, time.from)
                                                                : 0;
    settle_instants(layout, goroutine, time.until);
    return goroutine->name;
}

static void free_goroutine(struct goroutine *goroutine)
{
    for (size_t i = goroutine->instants_done; i < goroutine->instant_count; i++)
        free(goroutine->instants[i].message);
    free(goroutine->instants);
    free(goroutine->early);
}

void layout_goroutine_life(struct layout *layout, const gotrace_span *life)
{
    struct goroutine *goroutine = gt_map_find(&layout->goroutines, life->goroutine);
    const struct extract *extract = layout->extract;
    const uint64_t until = MIN(life->until - extract->reading->origin, extract->range.until);
    if (!goroutine)
        return;
    /* Of a goroutine that only helped with the chosen work, there may be no more than a region or a log. */
    const bool has_log = goroutine->instants_done < goroutine->instant_count &&
                         goroutine->instants[goroutine->instants_done].item.time <= until;
    if (!goroutine->has_row && (goroutine->early_count > 0 || has_log))
        give_row(layout, goroutine, life->function, extract_time(extract, life).from);
    settle_instants(layout, goroutine, until);
    if (goroutine->has_row) {
        sheet_add(&layout->sheet, ITEM_END, CATEGORY_GOROUTINE, layout->rows.all[goroutine->row].track)
            ->until = until;
        rows_release(&layout->rows, &layout->sheet, goroutine->row, life->function, until);
    }
    goroutine->has_row = false;
    goroutine->flow = 0;
    /* Any that are left are of a later goroutine with this id. */
    if (goroutine->instants_done == goroutine->instant_count) {
        free_goroutine(goroutine);
        gt_map_remove(&layout->goroutines, goroutine);
    }
}

void layout_free_goroutines(struct layout *layout)
{
    GT_EACH (struct goroutine, goroutine, &layout->goroutines)
        free_goroutine(goroutine);
    lanes_free(&layout->wakeups);
    rows_free(&layout->rows);
}
