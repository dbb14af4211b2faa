/* Pauses, scheduling delays, system calls, regions and tasks: things that last.
 *
 * A span counts for a rule in the one generation in which it passes the threshold, ended or not. */
#include "recorder/monitor.h"

#include "common/hash.h"

typedef struct span {
    gt_node node;
    uint64_t since;
    uint64_t goroutine;
    gotrace_text name;  /* in the reader's tables, which last for a generation, and after that a copy */
    uint64_t task;      /* of a region */
    struct span *outer; /* the region around this one */
} span;

static gt_span_set *set_of(gt_monitor *monitor, gt_metric metric)
{
    return &monitor->spans.sets[metric - GT_PAUSE];
}

void gt_span_rules_interrupt(gt_monitor *monitor)
{
    gt_span_rules *spans = &monitor->spans;
    for (size_t i = 0; i < GT_COUNT(spans->sets); i++)
        gt_map_free(monitor->memory, &spans->sets[i].open);
    gt_map_free(monitor->memory, &spans->outer_regions);
    memset(spans->delays, 0, sizeof spans->delays);
    spans->checked_until = 0;
}

void gt_span_rules_set_rules(gt_monitor *monitor)
{
    monitor->spans.longest_threshold = 0;
    for (gt_metric metric = GT_PAUSE; metric < GT_LOG; metric++) {
        gt_span_set *set = set_of(monitor, metric);
        *set = (gt_span_set){.open = set->open, .least = UINT64_MAX};
        for (size_t i = 0; i < monitor->trigger_count; i++) {
            const gt_rule *rule = &monitor->triggers[i].rule;
            if (rule->metric != metric)
                continue;
            set->is_watched = true;
            set->least = GT_MIN(set->least, (uint64_t)rule->above);
            set->greatest = GT_MAX(set->greatest, (uint64_t)rule->above);
        }
        monitor->spans.longest_threshold = GT_MAX(monitor->spans.longest_threshold, set->greatest);
        if (!set->is_watched)
            gt_map_free(monitor->memory, &set->open);
    }
    if (!set_of(monitor, GT_REGION)->is_watched)
        gt_map_free(monitor->memory, &monitor->spans.outer_regions);
}

GT_NOINLINE static void check_span_rules(gt_monitor *monitor, gt_metric metric, const span *it, uint64_t now,
                                         bool open)
{
    double duration = (double)(now - it->since);
    double checked = (double)(GT_MAX(monitor->spans.checked_until, it->since) - it->since);
    for (gt_trigger *trigger = monitor->triggers; trigger < monitor->triggers + monitor->trigger_count;
         trigger++) {
        const gt_rule *rule = &trigger->rule;
        if (rule->metric != metric || duration <= rule->above || checked > rule->above ||
            (trigger->worst.found && duration <= trigger->worst.report.reading) ||
            !gt_rule_matches_name(rule, it->name))
            continue;
        gt_trigger_set_finding(trigger,
                               (gotrace_report){.reading = duration,
                                                .threshold = rule->above,
                                                .time = now,
                                                .goroutine = it->goroutine,
                                                .subject = it->name,
                                                .open = open},
                               it->since);
    }
}

static bool begin_span(gt_monitor *monitor, gt_metric metric, uint64_t id, uint64_t time, uint64_t goroutine,
                       gotrace_text name)
{
    gt_span_set *set = set_of(monitor, metric);
    if (!set->is_watched)
        return true;
    gt_monitor_note_name(monitor, metric, name);
    if (gt_map_find(&set->open, id))
        return true; /* a status has restated it */
    span *it = gt_map_put(monitor->memory, &set->open, id, sizeof *it);
    if (!it)
        return false;
    it->since = time;
    it->goroutine = goroutine;
    it->name = name;
    return true;
}

/* Copies all but the place in a map. */
static void move_span(span *to, const span *from)
{
    gt_node node = to->node;
    *to = *from;
    to->node = node;
}

/* `inner` is the region inside this one, or NULL. */
static void close_span(gt_monitor *monitor, gt_metric metric, span *it, span *inner, uint64_t time)
{
    gt_span_set *set = set_of(monitor, metric);
    if (GT_UNLIKELY(time - it->since > set->least))
        check_span_rules(monitor, metric, it, time, false);
    span *outer = it->outer;
    if (inner) {
        inner->outer = outer;
        gt_map_remove(&monitor->spans.outer_regions, it);
    } else if (outer) {
        move_span(it, outer);
        gt_map_remove(&monitor->spans.outer_regions, outer);
    } else {
        gt_map_remove(&set->open, it);
    }
}

/* Returns whether there was such a span. */
static bool end_span(gt_monitor *monitor, gt_metric metric, uint64_t id, uint64_t time)
{
    span *it = gt_map_find(&set_of(monitor, metric)->open, id);
    if (it)
        close_span(monitor, metric, it, NULL, time);
    return it;
}

static bool begin_region(gt_monitor *monitor, const gotrace_event *event)
{
    gt_span_rules *spans = &monitor->spans;
    gt_map *open = &set_of(monitor, GT_REGION)->open;
    span region = {.since = event->time,
                   .goroutine = event->goroutine,
                   .name = event->resolved->texts[0],
                   .task = event->args[GT_ARG_SUBJECT]};
    span *it = gt_map_find(open, event->goroutine);
    if (it) {
        if (!(region.outer =
                  gt_map_put(monitor->memory, &spans->outer_regions, spans->outer_count++, sizeof *it)))
            return false;
        move_span(region.outer, it);
    } else if (!(it = gt_map_put(monitor->memory, open, event->goroutine, sizeof *it))) {
        return false;
    }
    move_span(it, &region);
    return true;
}

/* The one that ends need not be the innermost. */
static void end_region(gt_monitor *monitor, const gotrace_event *event)
{
    span *inner = NULL;
    for (span *it = gt_map_find(&set_of(monitor, GT_REGION)->open, event->goroutine); it;
         inner = it, it = it->outer)
        if (it->task == event->args[GT_ARG_SUBJECT] && gt_same_text(it->name, event->resolved->texts[0])) {
            close_span(monitor, GT_REGION, it, inner, event->time);
            return;
        }
}

/* To keep regions nested, the reader splits those that cross the end of another. They are measured whole. */
static bool follow_region(gt_monitor *monitor, const gotrace_event *event)
{
    if (event->flags & GOTRACE_INVENTED)
        return true;
    gt_monitor_note_name(monitor, GT_REGION, event->resolved->texts[0]);
    if (event->type == GOTRACE_EV_USER_REGION_BEGIN)
        return begin_region(monitor, event);
    end_region(monitor, event);
    return true;
}

static bool begin_delay(gt_monitor *monitor, uint64_t goroutine, uint64_t time)
{
    return begin_span(monitor, GT_SCHED, goroutine, time, goroutine, (gotrace_text){0});
}

static bool begin_short_delay(gt_monitor *monitor, uint64_t goroutine, uint64_t time)
{
    size_t slot = goroutine % GT_COUNT(monitor->spans.delays);
    if (GT_UNLIKELY(monitor->spans.delays[slot].since || !time))
        return begin_delay(monitor, goroutine, time);
    monitor->spans.delays[slot].goroutine = goroutine;
    monitor->spans.delays[slot].since = time;
    return true;
}

static void end_delay(gt_monitor *monitor, uint64_t goroutine, uint64_t time)
{
    size_t slot = goroutine % GT_COUNT(monitor->spans.delays);
    uint64_t since = monitor->spans.delays[slot].since;
    if (GT_UNLIKELY(!since || monitor->spans.delays[slot].goroutine != goroutine)) {
        end_span(monitor, GT_SCHED, goroutine, time);
        return;
    }
    monitor->spans.delays[slot].since = 0;
    if (GT_UNLIKELY(time - since > set_of(monitor, GT_SCHED)->least))
        check_span_rules(monitor, GT_SCHED, &(span){.since = since, .goroutine = goroutine}, time, false);
}

/* The runtime waits for signals and for profile samples in what it calls a system call. How many of its own
 * frames lie above these functions differs between releases. */
static bool is_runtime_waiting(gotrace_stack stack)
{
    for (size_t i = 0; i < GT_MIN(stack.count, 3); i++)
        if (gt_text_is(stack.frames[i].function, "os/signal.loop") ||
            gt_text_is(stack.frames[i].function, "runtime/pprof.profileWriter"))
            return true;
    return false;
}

static bool begin_syscall(gt_monitor *monitor, const gotrace_event *event)
{
    gotrace_stack stack = event->resolved->stacks[0];
    gotrace_text function = stack.count ? stack.frames[0].function : (gotrace_text){0};
    return is_runtime_waiting(stack) ||
           begin_span(monitor, GT_SYSCALL, event->goroutine, event->time, event->goroutine, function);
}

/* Any goroutine may happen to start a collection, so those pauses are the program's whoever it was. */
static bool begin_pause(gt_monitor *monitor, const gotrace_event *event)
{
    gotrace_text reason = event->resolved->texts[0];
    bool is_collection =
        gt_text_is(reason, "GC sweep termination") || gt_text_is(reason, "GC mark termination");
    if (gt_text_is(reason, "start trace") || gt_text_is(reason, "stop trace") ||
        (!is_collection && gt_monitor_ignores(monitor, event->goroutine)))
        return true;
    return begin_span(monitor, GT_PAUSE, event->goroutine, event->time, event->goroutine, reason);
}

bool gt_span_rules_follow(gt_monitor *monitor, const gotrace_event *event)
{
    uint64_t subject = event->args[GT_ARG_SUBJECT];
    uint64_t goroutine = event->goroutine;
    uint64_t time = event->time;
    switch (event->type) {
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        return event->args[GT_ARG_GOROUTINE_STATUS] != GOTRACE_GOROUTINE_RUNNABLE ||
               begin_delay(monitor, subject, time);
    case GOTRACE_EV_GO_CREATE:
    case GOTRACE_EV_GO_UNBLOCK:
        return begin_short_delay(monitor, subject, time);
    case GOTRACE_EV_GO_STOP:
        return begin_short_delay(monitor, goroutine, time);
    case GOTRACE_EV_GO_START:
        end_delay(monitor, subject, time);
        return true;
    case GOTRACE_EV_GO_SYSCALL_BEGIN:
        return begin_syscall(monitor, event);
    case GOTRACE_EV_GO_SYSCALL_END:
    case GOTRACE_EV_GO_SYSCALL_END_BLOCKED:
        end_span(monitor, GT_SYSCALL, goroutine, time);
        return event->type == GOTRACE_EV_GO_SYSCALL_END || begin_delay(monitor, goroutine, time);
    case GOTRACE_EV_GO_DESTROY:
    case GOTRACE_EV_GO_DESTROY_SYSCALL:
    case GOTRACE_EV_GO_SWITCH_DESTROY:
        end_span(monitor, GT_SYSCALL, goroutine, time);
        while (end_span(monitor, GT_REGION, goroutine, time))
            continue;
        return true;
    case GOTRACE_EV_STW_BEGIN:
        return begin_pause(monitor, event);
    case GOTRACE_EV_STW_END:
        end_span(monitor, GT_PAUSE, goroutine, time);
        return true;
    case GOTRACE_EV_USER_REGION_BEGIN:
    case GOTRACE_EV_USER_REGION_END:
        return follow_region(monitor, event);
    case GOTRACE_EV_USER_TASK_BEGIN:
        return begin_span(monitor, GT_TASK, subject, time, goroutine, event->resolved->texts[0]);
    case GOTRACE_EV_USER_TASK_END:
        end_span(monitor, GT_TASK, subject, time);
        return true;
    default:
        return true;
    }
}

/* Checks the spans that are still open, and forgets those that can fire no more. Regions stay, since others
 * nest in them, and so do delays, which the next status would otherwise begin again. */
static bool check_open_spans(gt_monitor *monitor, gt_metric metric, gt_map *open, gt_arena *names)
{
    const gt_span_set *set = set_of(monitor, metric);
    GT_EACH (span, it, open) {
        uint64_t duration = monitor->end_time - it->since;
        bool is_ignored = metric != GT_PAUSE && gt_monitor_ignores(monitor, it->goroutine);
        if (duration > set->least && !is_ignored)
            check_span_rules(monitor, metric, it, monitor->end_time, true);
        if (duration > set->greatest && metric != GT_REGION && metric != GT_SCHED)
            gt_map_remove(open, it);
        else if (it->name.size &&
                 !(it->name.data = gt_arena_copy(monitor->memory, names, it->name.data, it->name.size)))
            return false;
    }
    return true;
}

bool gt_span_rules_end(gt_monitor *monitor)
{
    gt_span_rules *spans = &monitor->spans;
    for (size_t i = 0; i < GT_COUNT(spans->delays); i++)
        if (spans->delays[i].since &&
            !begin_delay(monitor, spans->delays[i].goroutine, spans->delays[i].since))
            return false;
    memset(spans->delays, 0, sizeof spans->delays);
    gt_arena *names = &spans->names[++spans->turn % 2];
    gt_arena_rewind(names);
    bool kept = check_open_spans(monitor, GT_REGION, &spans->outer_regions, names);
    for (gt_metric metric = GT_PAUSE; kept && metric < GT_LOG; metric++)
        kept = check_open_spans(monitor, metric, &set_of(monitor, metric)->open, names);
    spans->checked_until = monitor->end_time;
    return kept;
}
