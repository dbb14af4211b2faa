#include "profile/scope.h"

#include "core/text.h"

#include <stdlib.h>

enum { SUGGESTIONS = 10, LONGEST_SUGGESTION = 80, TASKS_IN_A_WORD = 32 };

static void filter_init(struct name_filter *filter, const struct call *call, const char *option)
{
    const char *name = NULL;
    for (size_t i = 0; (name = option_text_at(call, option, i)); i++)
        table_intern(&filter->names, name, strlen(name));
    filter->option = option;
    filter->wanted = filter->names.count;
    filter->has_matched = must_allocate(filter->wanted + 1, sizeof *filter->has_matched);
}

static bool filter_matches(struct name_filter *filter, const gotrace_event *event)
{
    gotrace_text name = {0};
    if (filter->wanted == 0 || !gotrace_event_text(event, GOTRACE_FIELD_NAME, &name))
        return false;
    for (uint32_t i = 0; i < filter->wanted; i++) {
        const struct table_entry *wanted = &filter->names.entries[i];
        if (wanted->size == name.size && (name.size == 0 || memcmp(wanted->data, name.data, name.size) == 0))
            return filter->matched = filter->has_matched[i] = true;
    }
    if (!filter->matched && filter->names.count <= filter->wanted + SUGGESTIONS)
        table_intern(&filter->names, name.data, name.size);
    return false;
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

void scope_init(struct scope *scope, const struct call *call)
{
    *scope = (struct scope){0};
    filter_init(&scope->tasks, call, "task");
    filter_init(&scope->regions, call, "region");
}

void scope_free(struct scope *scope)
{
    free(scope->tasks.has_matched);
    free(scope->regions.has_matched);
    table_free(&scope->tasks.names);
    table_free(&scope->regions.names);
    map_free(&scope->chosen_tasks);
    map_free(&scope->past_tasks);
    free(scope->periods);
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
    if (!filter_matches(&scope->tasks, event) && !is_subtask) {
        id_map_set(&scope->chosen_tasks, task, 0);
        return;
    }
    if (!is_open(scope, member->period) || (member->is_inherited && !is_subtask)) {
        scope->periods = room_for_one(scope->periods, scope->period_count, sizeof *scope->periods);
        scope->periods[scope->period_count++] = (struct task_period){.end = UINT64_MAX};
        member->period = scope->period_count;
        member->is_inherited = false;
    }
    scope->periods[member->period - 1].open_tasks++;
    id_map_set(&scope->chosen_tasks, task, 2 * member->period + 1);
}

static void begin_region(struct scope *scope, struct membership *member, const gotrace_event *event,
                         uint64_t task)
{
    uint32_t period = period_of(scope, task);
    member->depth++;
    if (member->region_depth == 0 && filter_matches(&scope->regions, event))
        member->region_depth = member->depth;
    if (member->task_depth == 0 && period != 0) {
        member->task_depth = member->depth;
        member->region_period = period;
    }
}

static bool end_region(struct scope *scope, struct membership *member, const gotrace_event *event)
{
    if (member->depth == 0)
        return filter_matches(&scope->regions, event);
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

bool scope_was_found(const struct scope *scope, const char *trace)
{
    return filter_was_found(&scope->tasks, trace) && filter_was_found(&scope->regions, trace);
}
