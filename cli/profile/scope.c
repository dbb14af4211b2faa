#include "profile/scope.h"

#include "common/hash.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SUGGESTIONS = 10, LONGEST_SUGGESTION = 80, TASKS_IN_A_WORD = 32 };
enum { NOT_MET = 1, MET };

static void filter_init(struct name_filter *filter, const struct call *call, const char *option)
{
    const char *name = NULL;
    for (size_t i = 0; (name = option_text_at(call, option, i)); i++)
        table_intern(&filter->names, name, strlen(name));
    filter->option = option;
    filter->wanted = filter->names.count;
    filter->is_on = filter->wanted > 0;
    filter->has_matched = must_allocate(filter->wanted + 1, sizeof *filter->has_matched);
}

/* Its place among the names that are wanted; or else their number. */
static uint32_t place_of_name(const struct name_filter *filter, gotrace_text name)
{
    uint32_t place = 0;
    while (place < filter->wanted && !gt_same_text(table_text(&filter->names, place), name))
        place++;
    return place;
}

bool filter_allows(const struct name_filter *filter, gotrace_text name)
{
    return filter->wanted == 0 || place_of_name(filter, name) < filter->wanted;
}

static bool has_wanted_name(struct name_filter *filter, const gotrace_event *event)
{
    gotrace_text name = {0};
    if (!gotrace_event_text(event, GOTRACE_FIELD_NAME, &name))
        return false;
    uint32_t place = place_of_name(filter, name);
    if (place < filter->wanted)
        return filter->matched = filter->has_matched[place] = true;
    if (!filter->matched && filter->names.count <= filter->wanted + SUGGESTIONS)
        table_intern(&filter->names, name.data, name.size);
    return false;
}

/* Of the instance that the event begins or ends, and that lasts through `time`. */
static bool filter_matches(struct name_filter *filter, const gotrace_event *event, uint64_t owner,
                           uint64_t time)
{
    if (filter->wanted > 0 ? !has_wanted_name(filter, event) : !filter->wants_slow)
        return false;
    return !filter->wants_slow || instances_cover(&filter->slow, owner, time);
}

static void filter_free(struct name_filter *filter)
{
    free(filter->has_matched);
    free(filter->slow.items);
    table_free(&filter->names);
}

static bool filter_was_found(const struct name_filter *filter, const char *trace)
{
    struct text message = {0};
    for (uint32_t i = 0; filter->matched && i < filter->wanted; i++)
        if (!filter->has_matched[i]) {
            text_quoted(&message, table_text(&filter->names, i));
            say("%s: warning: it has no %s named %s", trace, filter->option, text_terminated(&message));
            text_free(&message);
        }
    if (filter->wanted == 0 || filter->matched)
        return true;
    for (uint32_t i = 0; i < MIN(filter->names.count, filter->wanted + SUGGESTIONS); i++) {
        const struct table_entry *name = &filter->names.entries[i];
        if (i > 0)
            text_string(&message, i < filter->wanted ? " or " : i == filter->wanted ? "; it has " : ", ");
        text_quoted(&message, (gotrace_text){name->data, MIN(name->size, LONGEST_SUGGESTION)});
        text_string(&message, name->size > LONGEST_SUGGESTION ? "..." : "");
    }
    if (filter->names.count == filter->wanted)
        text_string(&message, ", nor any other");
    else if (filter->names.count > filter->wanted + SUGGESTIONS)
        text_string(&message, " and more");
    say("%s has no %s named %s", trace, filter->option, text_terminated(&message));
    text_free(&message);
    return false;
}

void scope_init(struct scope *scope, const struct call *call, const struct id_list *goroutines)
{
    *scope = (struct scope){0};
    for (size_t i = 0; i < goroutines->count; i++)
        id_map_set(&scope->listed, goroutines->ids[i], NOT_MET);
    filter_init(&scope->tasks, call, "task");
    filter_init(&scope->regions, call, "region");
}

static uint32_t add_period(struct scope *scope)
{
    scope->periods = room_for_one(scope->periods, scope->period_count, sizeof *scope->periods);
    scope->periods[scope->period_count++] = (struct task_period){.end = UINT64_MAX};
    return scope->period_count;
}

static void open_task(struct scope *scope, uint64_t task, uint32_t period)
{
    scope->periods[period - 1].open_tasks++;
    id_map_set(&scope->chosen_tasks, task, 2 * period + 1);
}

void scope_init_for_task(struct scope *scope, uint64_t id)
{
    *scope = (struct scope){.task_id = id, .tasks.is_on = true};
    open_task(scope, id, add_period(scope));
}

void scope_free(struct scope *scope)
{
    filter_free(&scope->tasks);
    filter_free(&scope->regions);
    map_free(&scope->listed);
    map_free(&scope->chosen_tasks);
    map_free(&scope->past_tasks);
    free(scope->periods);
}

bool scope_meet(struct scope *scope, uint64_t id)
{
    if (id_map_get(&scope->listed, id) != 0)
        id_map_set(&scope->listed, id, MET);
    return scope_has_goroutine(scope, id);
}

static bool is_open(const struct scope *scope, uint32_t period)
{
    return period != 0 && scope->periods[period - 1].open_tasks > 0;
}

static void set_past(struct scope *scope, uint64_t task, bool is_past)
{
    uint32_t bits = id_map_get(&scope->past_tasks, task / TASKS_IN_A_WORD);
    uint32_t bit = UINT32_C(1) << task % TASKS_IN_A_WORD;
    id_map_set(&scope->past_tasks, task / TASKS_IN_A_WORD, is_past ? bits | bit : bits & ~bit);
}

/* 0 unless the task is chosen. */
static uint32_t period_of(const struct scope *scope, uint64_t task)
{
    bool is_past = id_map_get(&scope->past_tasks, task / TASKS_IN_A_WORD) >> task % TASKS_IN_A_WORD & 1;
    return is_past ? scope->past_period : id_map_get(&scope->chosen_tasks, task) / 2;
}

bool scope_has_task(const struct scope *scope, uint64_t task)
{
    return period_of(scope, task) != 0;
}

static void end_task(struct scope *scope, uint64_t task, uint64_t now)
{
    uint32_t chosen = id_map_get(&scope->chosen_tasks, task);
    if (chosen % 2 == 0)
        return;
    struct task_period *period = &scope->periods[chosen / 2 - 1];
    bool is_past = --period->open_tasks == 0;
    if (is_past) {
        period->end = now;
        scope->past_period = chosen / 2;
    }
    /* Its regions and subtasks may still come. */
    id_map_set(&scope->chosen_tasks, task, is_past ? 0 : chosen - 1);
    set_past(scope, task, is_past);
}

static void begin_task(struct scope *scope, struct membership *member, const gotrace_event *event,
                       uint64_t task)
{
    uint64_t parent = 0;
    (void)gotrace_event_number(event, GOTRACE_FIELD_PARENT, &parent);
    bool is_subtask = parent != 0 && scope_has_task(scope, parent);
    set_past(scope, task, false);
    bool has_id = task != 0 && task == scope->task_id;
    if (!filter_matches(&scope->tasks, event, task, event->time) && !is_subtask && !has_id) {
        id_map_set(&scope->chosen_tasks, task, 0);
        return;
    }
    if (!is_open(scope, member->period) || (member->is_inherited && !is_subtask)) {
        member->period = add_period(scope);
        member->is_inherited = false;
    }
    open_task(scope, task, member->period);
}

static void begin_region(struct scope *scope, struct membership *member, const gotrace_event *event,
                         uint64_t task)
{
    uint32_t period = period_of(scope, task);
    member->depth++;
    if (member->region_depth == 0 && filter_matches(&scope->regions, event, event->goroutine, event->time))
        member->region_depth = member->depth;
    if (member->task_depth == 0 && period != 0) {
        member->task_depth = member->depth;
        member->region_period = period;
    }
}

static bool end_region(struct scope *scope, struct membership *member, const gotrace_event *event)
{
    if (member->depth == 0)
        return filter_matches(&scope->regions, event, event->goroutine, event->time - 1);
    if (member->region_depth == member->depth)
        member->region_depth = 0;
    if (member->task_depth == member->depth)
        member->task_depth = 0;
    member->depth--;
    return false;
}

bool scope_follow(struct scope *scope, struct membership *member, const gotrace_event *event, uint64_t now)
{
    uint64_t task = 0;
    (void)gotrace_event_number(event, GOTRACE_FIELD_TASK, &task);
    switch (event->type) {
    case GOTRACE_EV_USER_TASK_BEGIN:
        begin_task(scope, member, event, task);
        return false;
    case GOTRACE_EV_USER_TASK_END:
        end_task(scope, task, now);
        return false;
    case GOTRACE_EV_USER_REGION_BEGIN:
        begin_region(scope, member, event, task);
        return false;
    default:
        return end_region(scope, member, event);
    }
}

struct membership scope_inherit(const struct scope *scope, const struct membership *creator)
{
    uint32_t period = creator->task_depth > 0 ? creator->region_period : creator->period;
    return (struct membership){.period = is_open(scope, period) ? period : 0, .is_inherited = true};
}

static bool goroutines_were_found(const gt_map *listed, const char *trace)
{
    bool has_any = listed->count == 0;
    GT_EACH (const struct id_record, goroutine, listed)
        has_any |= goroutine->value == MET;
    GT_EACH (const struct id_record, goroutine, listed)
        if (goroutine->value == NOT_MET)
            say("%s%s has no goroutine %" PRIu64, trace, has_any ? ": warning: it" : "", goroutine->node.id);
    return has_any;
}

bool scope_was_found(const struct scope *scope, const char *trace)
{
    return goroutines_were_found(&scope->listed, trace) && filter_was_found(&scope->tasks, trace) &&
           filter_was_found(&scope->regions, trace);
}
