/* Rules on things that last, which are the spans of a timeline.
 *
 * A span counts for a rule in the one generation in which it passes the threshold, ended or not. */
#include "recorder/monitor.h"

#include "common/hash.h"

/* Within a generation, spans are forgotten once they have doubled and grown by this many. */
#define SPANS_WORTH_FORGETTING 16384

static const uint32_t kind_of[GT_METRIC_COUNT] = {
    [GT_PAUSE] = GOTRACE_SPAN_PAUSE,     [GT_SCHED] = GOTRACE_SPAN_RUNNABLE,
    [GT_SYSCALL] = GOTRACE_SPAN_SYSCALL, [GT_BLOCK] = GOTRACE_SPAN_WAITING,
    [GT_ASSIST] = GOTRACE_SPAN_ASSIST,   [GT_REGION] = GOTRACE_SPAN_REGION,
    [GT_TASK] = GOTRACE_SPAN_TASK,
};

/* For a span of a kind that has a rule. */
static gt_metric metric_of(const gotrace_span *span)
{
    gt_metric metric = GT_PAUSE;
    while (kind_of[metric] != span->kind)
        metric++;
    return metric;
}

void gt_span_rules_interrupt(gt_monitor *monitor)
{
    gt_spans_free(&monitor->spans.timeline);
    gt_failure_clear(&monitor->spans.refusal);
    monitor->spans.checked_until = 0;
    monitor->spans.kept = 0;
}

static void widen(gt_thresholds *thresholds, uint64_t threshold)
{
    thresholds->least = GT_MIN(thresholds->least, threshold);
    thresholds->greatest = GT_MAX(thresholds->greatest, threshold);
}

/* The last generation has left only spans that had a rule, and so none that is stale. */
void gt_span_rules_set_rules(gt_monitor *monitor)
{
    gt_span_rules *spans = &monitor->spans;
    uint32_t kinds = 0;
    spans->overall = (gt_thresholds){.least = UINT64_MAX};
    for (gt_metric metric = 0; metric < GT_METRIC_COUNT; metric++)
        spans->thresholds[metric] = spans->overall;
    for (size_t i = 0; i < monitor->trigger_count; i++) {
        const gt_rule *rule = &monitor->triggers[i].rule;
        if (!kind_of[rule->metric])
            continue;
        kinds |= kind_of[rule->metric];
        widen(&spans->thresholds[rule->metric], (uint64_t)rule->above);
        widen(&spans->overall, (uint64_t)rule->above);
    }
    gt_spans_follow_only(&spans->timeline, kinds);
    if (!kinds)
        gt_span_rules_interrupt(monitor);
}

/* What is judged */

/* Go waits for signals, for profile samples and for a trace's end on the program's behalf. How many of the
 * runtime's frames lie above these functions differs between releases. */
static bool is_standing_by(const gotrace_stack *stack)
{
    for (size_t i = 0; i < GT_MIN(stack->count, 3); i++)
        if (gt_text_is(stack->frames[i].function, "os/signal.loop") ||
            gt_text_is(stack->frames[i].function, "runtime/pprof.profileWriter") ||
            gt_text_is(stack->frames[i].function, "net/http/pprof.sleep"))
            return true;
    return false;
}

/* The collector's workers and their like wait for most of their lives, with no code of the program's on their
 * stacks. A finalizer or a call from C has some. */
static bool is_all_runtime(const gotrace_stack *stack)
{
    for (size_t i = 0; i < stack->count; i++)
        if (!gt_text_starts_with(stack->frames[i].function, "runtime.") &&
            !gt_text_starts_with(stack->frames[i].function, "runtime/"))
            return false;
    return stack->count > 0;
}

static bool is_the_programs(const gt_monitor *monitor, const gotrace_span *span)
{
    bool is_ignored = gt_monitor_ignores(monitor, span->goroutine);
    switch (span->kind) {
    case GOTRACE_SPAN_PAUSE: /* Any goroutine may happen to start a collection. */
        return gt_text_is(span->name, "GC sweep termination") ||
               gt_text_is(span->name, "GC mark termination") ||
               (!is_ignored && !gt_text_is(span->name, "start trace") &&
                !gt_text_is(span->name, "stop trace"));
    case GOTRACE_SPAN_SYSCALL: /* A thread of C's own is created in one. */
        return !is_ignored && !(span->flags & GOTRACE_SPAN_FLAG_CREATED) && !is_standing_by(span->stack);
    case GOTRACE_SPAN_WAITING:
        return !is_ignored && !is_standing_by(span->stack) && !is_all_runtime(span->stack);
    default:
        return !is_ignored;
    }
}

/* A goroutine that is found runnable has been kept from running since then at least. */
static bool is_measured(const gotrace_span *span)
{
    return !(span->flags & GOTRACE_SPAN_FLAG_BEGAN_BEFORE) || span->kind == GOTRACE_SPAN_RUNNABLE;
}

/* How long it had lasted when the last generation ended. */
static uint64_t checked_duration(const gt_monitor *monitor, const gotrace_span *span)
{
    return GT_MAX(monitor->spans.checked_until, span->first_seen) - span->first_seen;
}

/* Regions and delays stay past every threshold: others nest in the first, and the next status would begin the
 * second again. */
static bool may_yet_fire(const void *context, const gotrace_span *span)
{
    const gt_monitor *monitor = context;
    return (span->kind & monitor->spans.timeline.kinds) && is_measured(span) &&
           is_the_programs(monitor, span) &&
           ((span->kind & (GOTRACE_SPAN_REGION | GOTRACE_SPAN_RUNNABLE)) ||
            checked_duration(monitor, span) <= monitor->spans.thresholds[metric_of(span)].greatest);
}

/* Judging */

static void check_rules(gt_monitor *monitor, gt_metric metric, const gotrace_span *span, gotrace_text name)
{
    double duration = (double)(span->until - span->first_seen);
    double checked = (double)checked_duration(monitor, span);
    for (gt_trigger *trigger = monitor->triggers; trigger < monitor->triggers + monitor->trigger_count;
         trigger++) {
        const gt_rule *rule = &trigger->rule;
        if (rule->metric != metric || duration <= rule->above || checked > rule->above ||
            (trigger->worst.found && duration <= trigger->worst.report.reading) ||
            !gt_rule_matches_name(rule, name))
            continue;
        gt_trigger_set_finding(
            trigger, (gotrace_report){.reading = duration,
                                      .threshold = rule->above,
                                      .time = span->until,
                                      .goroutine = span->goroutine,
                                      .subject = name,
                                      .open = span->flags & GOTRACE_SPAN_FLAG_OPEN,
                                      .task = metric == GT_REGION || metric == GT_TASK ? span->task : 0,
                                      .start_time = span->first_seen});
    }
}

static void judge(gt_monitor *monitor, const gotrace_span *span)
{
    gt_metric metric = metric_of(span);
    bool is_long = span->until - span->first_seen > monitor->spans.thresholds[metric].least;
    bool is_awaited = monitor->awaited_names & GT_METRIC_BIT(metric);
    if ((!is_long && !is_awaited) || !is_the_programs(monitor, span))
        return;
    if (is_measured(span) || metric == GT_REGION) /* whose end has its name too */
        gt_monitor_note_name(monitor, metric, span->name);
    if (is_long && is_measured(span))
        check_rules(monitor, metric, span, metric == GT_SCHED ? (gotrace_text){0} : span->name);
}

/* So memory, and the time to list the open spans, follow those that a rule is waiting for. */
static void forget_spent(gt_monitor *monitor)
{
    gt_spans_forget(&monitor->spans.timeline, may_yet_fire, monitor);
    monitor->spans.kept = gt_spans_open_count(&monitor->spans.timeline);
}

static void end_generation(gt_monitor *monitor)
{
    gt_spans *timeline = &monitor->spans.timeline;
    gotrace_span span;
    for (size_t position = 0; gt_spans_next_open(timeline, &position, &span);)
        judge(monitor, &span);
    monitor->spans.checked_until = timeline->now;
    forget_spent(monitor);
    gt_spans_trim(timeline);
}

bool gt_span_rules_follow(gt_monitor *monitor, const gotrace_event *events, size_t count)
{
    gt_spans *timeline = &monitor->spans.timeline;
    if (!timeline->kinds)
        return true;
    bool awaits_name = monitor->awaited_names & ~GT_METRIC_BIT(GT_LOG);
    timeline->shortest = awaits_name ? 0 : monitor->spans.overall.least;
    gt_spans_follow(timeline, events, count);
    const gotrace_span *closed = timeline->closed.data;
    for (size_t i = 0; i < timeline->closed.size / sizeof *closed; i++)
        judge(monitor, &closed[i]);
    timeline->closed.size = 0;
    if (events[count - 1].type == GOTRACE_EV_END_OF_GENERATION)
        end_generation(monitor);
    else if (gt_spans_open_count(timeline) > 2 * monitor->spans.kept + SPANS_WORTH_FORGETTING)
        forget_spent(monitor);
    return !gt_spans_have_failed(timeline);
}
