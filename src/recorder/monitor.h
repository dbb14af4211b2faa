/* The monitor follows ordered events, and says at the end of each generation which rules fire. */
#ifndef GT_MONITOR_H
#define GT_MONITOR_H

#include "common/map.h"
#include "recorder/rule.h"
#include "timeline/spans.h"
#include "versions/versions.h"

#include <gotrace/recorder.h>

#define GT_EVENTS_AT_ONCE 64

/* A report, with the room for its texts. */
typedef struct {
    gotrace_report report;
    bool found;
    char rule[GT_RULE_SIZE];
    char subject[GT_V2_MAX_TEXT];
} gt_finding;

/* A rule in force. */
typedef struct {
    gt_rule rule;
    gt_finding worst; /* in this generation, which may yet turn out to be damaged */
    bool awaits_name; /* the rule has a name, and nothing has matched it yet */
    bool has_fired;
    uint64_t fired_at; /* on the monitor's `elapsed` */
} gt_trigger;

typedef struct {
    double readings[GT_HISTORY]; /* a ring, which takes the latest once that is checked */
    double latest;
    uint64_t count;
    bool is_fresh; /* the latest is of this generation */
} gt_history;

/* What one generation adds up to. Each restates all its goroutines, so little carries over. */
typedef struct {
    int64_t goroutines;
    int64_t running;
    uint64_t running_time; /* modulo 2^64, and less that of the goroutines still running */
    uint64_t peak_heap;
    uint64_t marked_heap;
} gt_totals;

typedef struct {
    gt_totals totals;
    gt_map threads;
    uint64_t recent_threads[256]; /* one more than the id: a cache of `threads` */
    uint64_t heap, procs;
    uint64_t last_duration;
    gt_history histories[GT_LEVEL_COUNT]; /* CPU in busy cores */
} gt_levels;

/* The thresholds of a metric's rules. */
typedef struct {
    uint64_t least, greatest;
} gt_thresholds;

typedef struct {
    gt_spans timeline; /* of the kinds that have a rule */
    gt_memory memory;  /* a part of the monitor's, so that its refusals can be told from others */
    gt_failure refusal;
    gt_thresholds thresholds[GT_METRIC_COUNT];
    gt_thresholds overall;
    uint64_t checked_until;
    size_t kept; /* how many were open after the last forgetting */
} gt_span_rules;

typedef struct {
    gt_memory *memory;
    gt_trigger triggers[GT_MOST_RULES];
    size_t trigger_count;
    gt_finding request;
    gt_levels levels;
    gt_span_rules spans;
    uint32_t metrics;       /* a bit for each metric that has a rule */
    uint32_t awaited_names; /* a bit for each metric with a trigger that awaits its name */
    gt_map ignored;         /* goroutines */
    bool may_ignore[256];   /* by an id's low byte, to spare most events a look into `ignored` */
    bool in_generation;
    uint64_t start_time, end_time; /* of the generation */
    uint64_t unix_offset;          /* the wall clock less the trace's, or 0 */
    /* A clock for cooldowns, which runs on when a new stream starts its own anew. */
    uint64_t elapsed, elapsed_until;
} gt_monitor;

/* monitor.c */

/* Before the first generation, and between two. */
void gt_monitor_set_rules(gt_monitor *monitor, const gt_rule *rules, size_t count);
bool gt_monitor_ignore(gt_monitor *monitor, uint64_t goroutine);
void gt_monitor_forget_ignored(gt_monitor *monitor);
/* Forgets all that was under way, after a break in the stream. */
void gt_monitor_interrupt(gt_monitor *monitor);
/* After an EndOfGeneration, the triggers whose `worst` is found have fired. False if memory is refused. */
bool gt_monitor_follow(gt_monitor *monitor, const gotrace_event *events, size_t count);

/* findings.c */

void gt_monitor_match_name(gt_monitor *monitor, gt_metric metric, gotrace_text name);
void gt_monitor_request(gt_monitor *monitor, gotrace_text label, const gotrace_event *cause);
/* Makes `report` the trigger's finding; its rule and unit are filled in. */
void gt_trigger_set_finding(gt_trigger *trigger, gotrace_report report);
/* Copies the report's texts too. */
void gt_finding_set(gt_finding *finding, gotrace_report report);

/* Takes note that something of the metric has this name. */
static inline void gt_monitor_note_name(gt_monitor *monitor, gt_metric metric, gotrace_text name)
{
    if (GT_UNLIKELY(monitor->awaited_names >> metric & 1))
        gt_monitor_match_name(monitor, metric, name);
}

static inline bool gt_monitor_ignores(const gt_monitor *monitor, uint64_t goroutine)
{
    return GT_UNLIKELY(monitor->may_ignore[goroutine % GT_COUNT(monitor->may_ignore)]) &&
           gt_map_find(&monitor->ignored, goroutine);
}

/* levels.c */

void gt_levels_begin(gt_levels *levels);
bool gt_levels_note_thread(gt_monitor *monitor, uint64_t thread);
/* Follows the rare events that bear on levels. */
bool gt_levels_follow(gt_monitor *monitor, const gotrace_event *event);
void gt_levels_end(gt_monitor *monitor);
/* The generation's CPU use in percent, against the rule's cores; 0 if it has no reading. */
double gt_levels_cpu(const gt_levels *levels, const gt_rule *rule);

static inline bool gt_levels_knows_thread(const gt_levels *levels, uint64_t thread)
{
    return levels->recent_threads[thread % GT_COUNT(levels->recent_threads)] == thread + 1;
}

/* spans.c */

void gt_span_rules_set_rules(gt_monitor *monitor);
void gt_span_rules_interrupt(gt_monitor *monitor);
/* False if memory is refused. */
bool gt_span_rules_follow(gt_monitor *monitor, const gotrace_event *events, size_t count);

#endif
