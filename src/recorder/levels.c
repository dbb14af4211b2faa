/* Goroutines, heap, CPU and threads: one reading a generation, compared with those before it. */
#include "recorder/monitor.h"

#include <string.h>

void gt_levels_begin(gt_levels *levels)
{
    levels->totals = (gt_totals){0};
    memset(levels->recent_threads, 0, sizeof levels->recent_threads);
    gt_map_clear(&levels->threads);
}

bool gt_levels_note_thread(gt_monitor *monitor, uint64_t thread)
{
    gt_levels *levels = &monitor->levels;
    levels->recent_threads[thread % GT_COUNT(levels->recent_threads)] = thread + 1;
    return thread == GOTRACE_NONE ||
           gt_map_find_or_put(monitor->memory, &levels->threads, thread, sizeof(gt_node));
}

bool gt_levels_follow(gt_monitor *monitor, const gotrace_event *event)
{
    gt_levels *levels = &monitor->levels;
    if (event->type == GOTRACE_EV_PROCS_CHANGE) {
        gotrace_event_number(event, GOTRACE_FIELD_PROCS, &levels->procs);
    } else if (event->args[GT_ARG_GOROUTINE_STATUS] == GOTRACE_GOROUTINE_RUNNING) {
        /* A status comes with a goroutine's first event, and says how it has been since the start. */
        levels->totals.running++;
        levels->totals.running_time -= monitor->start_time;
    } else if (event->args[GT_ARG_GOROUTINE_STATUS] == GOTRACE_GOROUTINE_SYSCALL) {
        return gt_levels_note_thread(monitor, event->args[GT_ARG_STATUS_THREAD]);
    }
    return true;
}

static void set_reading(gt_history *history, bool has_reading, double reading)
{
    history->is_fresh = has_reading;
    history->latest = reading;
}

static void take_readings(gt_levels *levels, uint64_t start_time, uint64_t end_time)
{
    const gt_totals *totals = &levels->totals;
    uint64_t duration = end_time - start_time;
    uint64_t running_time = totals->running_time + (uint64_t)totals->running * end_time;
    /* Stopping the trace, or a FlightRecorder, cuts a generation short, and a share of a moment is noise. */
    bool has_cpu = duration > levels->last_duration / 2 && levels->procs && running_time <= INT64_MAX;
    levels->last_duration = duration;
    gt_history *histories = levels->histories;
    set_reading(&histories[GT_GOROUTINES], totals->goroutines > 0, (double)totals->goroutines);
    set_reading(&histories[GT_HEAP], totals->peak_heap > 0, (double)totals->peak_heap);
    set_reading(&histories[GT_GC_HEAP], totals->marked_heap > 0, (double)totals->marked_heap);
    set_reading(&histories[GT_CPU], has_cpu, has_cpu ? (double)running_time / (double)duration : 0);
    set_reading(&histories[GT_THREADS], levels->threads.count > 0, (double)levels->threads.count);
}

/* What turns a history's readings into the rule's unit. */
static double scale(const gt_levels *levels, gt_metric metric, const gt_rule *rule)
{
    return metric != GT_CPU ? 1 : 100 / (rule->cores > 0 ? rule->cores : (double)levels->procs);
}

double gt_levels_cpu(const gt_levels *levels, const gt_rule *rule)
{
    const gt_history *history = &levels->histories[GT_CPU];
    return history->is_fresh ? history->latest * scale(levels, GT_CPU, rule) : 0;
}

static double average_of(const gt_history *history)
{
    size_t count = (size_t)GT_MIN(history->count, GT_HISTORY);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += history->readings[i];
    return count ? sum / (double)count : 0;
}

static void check_level_rule(const gt_monitor *monitor, gt_trigger *trigger)
{
    const gt_rule *rule = &trigger->rule;
    const gt_history *history = &monitor->levels.histories[rule->metric];
    if (!history->is_fresh || (double)history->count < rule->warmup)
        return;
    double factor = scale(&monitor->levels, rule->metric, rule);
    double reading = history->latest * factor;
    double average = average_of(history) * factor;
    double risen = average * (100 + rule->rise) / 100;
    bool is_above = reading > rule->above;
    bool has_risen = average > 0 && reading > average && reading >= risen;
    if (reading >= rule->min && reading < rule->max && (is_above || has_risen))
        gt_trigger_set_finding(trigger, (gotrace_report){.reading = reading,
                                                         .average = average,
                                                         .threshold = is_above ? rule->above : risen,
                                                         .time = monitor->end_time,
                                                         .goroutine = GOTRACE_NONE,
                                                         .start_time = monitor->start_time});
}

void gt_levels_end(gt_monitor *monitor)
{
    take_readings(&monitor->levels, monitor->start_time, monitor->end_time);
    for (size_t i = 0; i < monitor->trigger_count; i++)
        if (monitor->triggers[i].rule.metric < GT_LEVEL_COUNT)
            check_level_rule(monitor, &monitor->triggers[i]);
    for (size_t i = 0; i < GT_LEVEL_COUNT; i++) {
        gt_history *history = &monitor->levels.histories[i];
        if (history->is_fresh)
            history->readings[history->count++ % GT_HISTORY] = history->latest;
    }
}
