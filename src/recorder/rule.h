/* A rule, and the text that spells it. */
#ifndef GT_RULE_H
#define GT_RULE_H

#include "common/failure.h"
#include "common/quantity.h"
#include "versions/versions.h"

#define GT_MOST_RULES 64
#define GT_RULE_SIZE 256
#define GT_HISTORY 10 /* readings in an average */

typedef enum {
    /* Levels: one reading a generation. */
    GT_GOROUTINES,
    GT_HEAP,
    GT_GC_HEAP,
    GT_CPU,
    GT_THREADS,
    /* Spans: a duration each. */
    GT_PAUSE,
    GT_SCHED,
    GT_SYSCALL,
    GT_BLOCK,
    GT_ASSIST,
    GT_REGION,
    GT_TASK,

    GT_LOG,
    GT_METRIC_COUNT
} gt_metric;

#define GT_LEVEL_COUNT GT_PAUSE
#define GT_METRIC_BIT(metric) (1U << (metric))

/* A piece of a rule's text, in which * stands for anything and a backslash quotes the next byte. */
typedef struct {
    uint8_t start, size; /* with no size, it matches all */
} gt_pattern;

/* Levels and durations are in the metric's unit. A bound that was not given is infinite. */
typedef struct {
    char text[GT_RULE_SIZE];
    gt_metric metric;
    gt_pattern name, message;
    double above;
    double rise; /* percent over the average */
    double min, max;
    double cpu_max;
    double cores; /* 0 for GOMAXPROCS */
    double warmup;
    double cooldown;
} gt_rule;

/* rule.c */

gotrace_status gt_rule_parse(gt_rule *rule, const char *text, gt_failure *failure);
bool gt_rule_matches_name(const gt_rule *rule, gotrace_text name);
bool gt_rule_matches_message(const gt_rule *rule, gotrace_text message);
/* Whether two rules are about the same metric, name and message. */
bool gt_rule_is_like(const gt_rule *a, const gt_rule *b);
const char *gt_metric_unit_name(gt_metric metric);

/* cgroup.c */

/* This process's memory limit, or 0 if it has none. `root` is put before each path. */
uint64_t gt_cgroup_memory_limit(const char *root);

#endif
