/* The one loop that sees every event, and what all rules share: cooldowns and the CPU guard. */
#include "recorder/monitor.h"

#include "common/hash.h"

/* What an event type does, as data: types come in no order that a processor could predict, so the common
 * ones must pass without a branch. */
typedef struct {
    int8_t running; /* its change to the number of running goroutines */
    int8_t alive;
    bool has_target;  /* it is about its target, not about who acts */
    bool is_global;   /* it is about the program, whoever acts */
    bool is_followed; /* by follow_event */
} type_effects;

static const type_effects effects_of[GT_V2_TYPE_LIMIT] = {
    [GOTRACE_EV_GO_CREATE] = {.alive = 1, .has_target = true},
    [GOTRACE_EV_GO_CREATE_BLOCKED] = {.alive = 1, .has_target = true},
    [GOTRACE_EV_GO_CREATE_SYSCALL] = {.alive = 1, .has_target = true},
    [GOTRACE_EV_GO_STATUS] = {.alive = 1, .has_target = true, .is_followed = true},
    [GOTRACE_EV_GO_STATUS_STACK] = {.alive = 1, .has_target = true, .is_followed = true},
    [GOTRACE_EV_GO_START] = {.running = 1, .has_target = true},
    [GOTRACE_EV_GO_STOP] = {.running = -1},
    [GOTRACE_EV_GO_BLOCK] = {.running = -1},
    [GOTRACE_EV_GO_UNBLOCK] = {.has_target = true},
    [GOTRACE_EV_GO_DESTROY] = {.running = -1, .alive = -1},
    [GOTRACE_EV_GO_SWITCH_DESTROY] = {.alive = -1},
    [GOTRACE_EV_GO_DESTROY_SYSCALL] = {.alive = -1},
    [GOTRACE_EV_GO_SYSCALL_BEGIN] = {.running = -1},
    [GOTRACE_EV_GO_SYSCALL_END] = {.running = 1},
    [GOTRACE_EV_STW_BEGIN] = {.is_global = true},
    [GOTRACE_EV_STW_END] = {.is_global = true},
    [GOTRACE_EV_USER_TASK_END] = {.is_global = true},
    [GOTRACE_EV_USER_LOG] = {.is_global = true, .is_followed = true},
    [GOTRACE_EV_HEAP_ALLOC] = {.is_global = true},
    [GOTRACE_EV_GC_END] = {.is_global = true},
    [GOTRACE_EV_PROCS_CHANGE] = {.is_global = true, .is_followed = true},
    [GOTRACE_EV_CLOCK_SNAPSHOT] = {.is_global = true, .is_followed = true},
};

/* The rule that a new one takes its cooldown from: the same rule, or else one like it that is being removed.
 */
static const gt_trigger *find_previous_trigger(const gt_monitor *monitor, const gt_rule *rules, size_t count,
                                               size_t index)
{
    const gt_trigger *found = NULL;
    for (const gt_trigger *old = monitor->triggers; old < monitor->triggers + monitor->trigger_count; old++) {
        if (strcmp(old->rule.text, rules[index].text) == 0)
            return old;
        bool stays = false;
        for (size_t i = 0; i < count; i++)
            stays |= strcmp(old->rule.text, rules[i].text) == 0;
        if (!stays && old->has_fired && gt_rule_is_like(&old->rule, &rules[index]))
            found = old;
    }
    return found;
}

static bool awaits_name(const gt_monitor *monitor, const gt_rule *rule)
{
    for (const gt_trigger *old = monitor->triggers; old < monitor->triggers + monitor->trigger_count; old++)
        if (!old->awaits_name && gt_rule_is_like(&old->rule, rule))
            return false;
    return rule->name.size > 0;
}

void gt_monitor_set_rules(gt_monitor *monitor, const gt_rule *rules, size_t count)
{
    bool awaits[GT_MOST_RULES];
    bool has_fired[GT_MOST_RULES];
    uint64_t fired_at[GT_MOST_RULES];
    for (size_t i = 0; i < count; i++) {
        const gt_trigger *old = find_previous_trigger(monitor, rules, count, i);
        awaits[i] = awaits_name(monitor, &rules[i]);
        has_fired[i] = old && old->has_fired;
        fired_at[i] = old ? old->fired_at : 0;
    }
    monitor->metrics = 0;
    monitor->awaited_names = 0;
    for (size_t i = 0; i < count; i++) {
        monitor->triggers[i] = (gt_trigger){
            .rule = rules[i], .awaits_name = awaits[i], .has_fired = has_fired[i], .fired_at = fired_at[i]};
        monitor->metrics |= GT_METRIC_BIT(rules[i].metric);
        monitor->awaited_names |= awaits[i] ? GT_METRIC_BIT(rules[i].metric) : 0;
    }
    monitor->trigger_count = count;
    gt_span_rules_set_rules(monitor);
}

bool gt_monitor_ignore(gt_monitor *monitor, uint64_t goroutine)
{
    monitor->may_ignore[goroutine % GT_COUNT(monitor->may_ignore)] = true;
    return goroutine == GOTRACE_NONE ||
           gt_map_find_or_put(monitor->memory, &monitor->ignored, goroutine, sizeof(gt_node));
}

void gt_monitor_forget_ignored(gt_monitor *monitor)
{
    gt_map_clear(&monitor->ignored);
    memset(monitor->may_ignore, 0, sizeof monitor->may_ignore);
}

void gt_monitor_interrupt(gt_monitor *monitor)
{
    monitor->in_generation = false;
    monitor->unix_offset = 0;
    monitor->levels.heap = 0;
    monitor->request.report.time = 0;
    gt_span_rules_interrupt(monitor);
}

static bool is_tracer_goroutine(gotrace_stack start)
{
    gotrace_text function = start.count ? start.frames[0].function : (gotrace_text){0};
    return gt_text_starts_with(function, "runtime") &&
           (gt_text_starts_with(function, "runtime/trace.") ||
            gt_text_starts_with(function, "runtime.traceStartReadCPU") ||
            gt_text_starts_with(function, "runtime.(*traceAdvancerState)"));
}

/* They start with the trace, so only a generation that opens a window is searched. */
static bool ignore_tracer(gt_monitor *monitor, const gotrace_event *events, size_t count)
{
    for (const gotrace_event *event = events; event < events + count; event++)
        if (event->type == GOTRACE_EV_GO_CREATE && is_tracer_goroutine(event->resolved->stacks[1]) &&
            !gt_monitor_ignore(monitor, event->args[GT_ARG_SUBJECT]))
            return false;
    return true;
}

static void follow_log(gt_monitor *monitor, const gotrace_event *event)
{
    gotrace_text category = event->resolved->texts[0];
    gotrace_text message = event->resolved->texts[1];
    gt_monitor_note_name(monitor, GT_LOG, category);
    if (gt_text_is(category, GOTRACE_REQUEST_CATEGORY)) {
        gt_monitor_request(monitor, message, event);
        return;
    }
    if (!(monitor->metrics & GT_METRIC_BIT(GT_LOG)) || gt_monitor_ignores(monitor, event->goroutine))
        return;
    for (gt_trigger *trigger = monitor->triggers; trigger < monitor->triggers + monitor->trigger_count;
         trigger++) {
        if (trigger->rule.metric != GT_LOG || !gt_rule_matches_name(&trigger->rule, category) ||
            !gt_rule_matches_message(&trigger->rule, message))
            continue;
        if (!trigger->worst.found)
            gt_trigger_set_finding(trigger, (gotrace_report){.time = event->time,
                                                             .goroutine = event->goroutine,
                                                             .subject = message,
                                                             .task = event->args[GT_ARG_SUBJECT],
                                                             .start_time = event->time});
        trigger->worst.report.reading++;
    }
}

static bool follow_event(gt_monitor *monitor, const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_USER_LOG:
        follow_log(monitor, event);
        return true;
    case GOTRACE_EV_CLOCK_SNAPSHOT:
        monitor->unix_offset =
            event->args[GT_ARG_SEC] * GT_NS_PER_SECOND + event->args[GT_ARG_NSEC] - event->time;
        return true;
    default:
        return gt_levels_follow(monitor, event);
    }
}

static void begin_generation(gt_monitor *monitor, uint64_t time)
{
    monitor->in_generation = true;
    monitor->start_time = time;
    gt_levels_begin(&monitor->levels);
    for (size_t i = 0; i < monitor->trigger_count; i++)
        monitor->triggers[i].worst.found = false;
}

static void end_generation(gt_monitor *monitor)
{
    monitor->in_generation = false;
    gt_levels_end(monitor);
    bool carries_on = monitor->elapsed_until && monitor->elapsed_until <= monitor->start_time;
    monitor->elapsed += monitor->end_time - (carries_on ? monitor->elapsed_until : monitor->start_time);
    monitor->elapsed_until = monitor->end_time;
    for (gt_trigger *trigger = monitor->triggers; trigger < monitor->triggers + monitor->trigger_count;
         trigger++) {
        const gt_rule *rule = &trigger->rule;
        bool is_cooling =
            trigger->has_fired && (double)(monitor->elapsed - trigger->fired_at) < rule->cooldown;
        trigger->worst.found &= !is_cooling && gt_levels_cpu(&monitor->levels, rule) < rule->cpu_max;
    }
}

static uint64_t select_without_branch(bool condition, uint64_t if_so, uint64_t otherwise)
{
    return otherwise ^ ((if_so ^ otherwise) & (0 - (uint64_t)condition));
}

/* Adds the events to the totals, and lists those that follow_event must see. Returns how many those are. */
static size_t add_to_totals(gt_monitor *monitor, const gotrace_event *events, size_t count,
                            uint8_t *to_follow)
{
    gt_levels *levels = &monitor->levels;
    gt_totals totals = levels->totals;
    uint64_t heap = levels->heap;
    size_t found = 0;
    for (const gotrace_event *event = events; event < events + count; event++) {
        const type_effects *type = &effects_of[event->type];
        uint64_t subject = event->args[GT_ARG_SUBJECT];
        if (gt_monitor_ignores(monitor, select_without_branch(type->has_target, subject, event->goroutine)) &&
            !type->is_global)
            continue;
        totals.goroutines += type->alive;
        totals.running += type->running;
        totals.running_time -= (uint64_t)type->running * event->time;
        heap = select_without_branch(event->type == GOTRACE_EV_HEAP_ALLOC, subject, heap);
        totals.peak_heap = GT_MAX(totals.peak_heap, heap);
        if (GT_UNLIKELY(event->type == GOTRACE_EV_GC_END))
            totals.marked_heap = heap; /* the collector has just set the heap to what it marked */
        to_follow[found] = (uint8_t)(event - events);
        found += type->is_followed | !gt_levels_knows_thread(levels, event->thread);
    }
    levels->totals = totals;
    levels->heap = heap;
    return found;
}

bool gt_monitor_follow(gt_monitor *monitor, const gotrace_event *events, size_t count)
{
    if (!monitor->in_generation)
        begin_generation(monitor, events->time);
    if ((events->flags & GOTRACE_OPENING) && !ignore_tracer(monitor, events, count))
        return false;
    uint8_t to_follow[GT_EVENTS_AT_ONCE] = {0};
    size_t found = add_to_totals(monitor, events, count, to_follow);
    for (size_t i = 0; i < found; i++) {
        const gotrace_event *event = &events[to_follow[i]];
        if (!gt_levels_knows_thread(&monitor->levels, event->thread) &&
            !gt_levels_note_thread(monitor, event->thread))
            return false;
        if (effects_of[event->type].is_followed && !follow_event(monitor, event))
            return false;
    }
    if (!gt_span_rules_follow(monitor, events, count))
        return false;
    const gotrace_event *last = &events[count - 1];
    monitor->end_time = last->time;
    if (last->type == GOTRACE_EV_END_OF_GENERATION)
        end_generation(monitor);
    return true;
}
