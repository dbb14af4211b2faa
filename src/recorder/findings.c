/* What the rules have found: the report of each that fires, and the names that have matched. */
#include "recorder/monitor.h"

#include <string.h>

void gt_finding_set(gt_finding *finding, gotrace_report report)
{
    report.subject.size = GT_MIN(report.subject.size, sizeof finding->subject);
    if (report.subject.size)
        memcpy(finding->subject, report.subject.data, report.subject.size);
    memcpy(finding->rule, report.rule, strlen(report.rule) + 1);
    report.subject.data = finding->subject;
    report.rule = finding->rule;
    finding->report = report;
    finding->found = true;
}

void gt_trigger_set_finding(gt_trigger *trigger, gotrace_report report)
{
    report.rule = trigger->rule.text;
    report.unit = gt_metric_unit_name(trigger->rule.metric);
    gt_finding_set(&trigger->worst, report);
}

/* A time of 0 stands for the end of the generation that takes the request. */
void gt_monitor_request(gt_monitor *monitor, gotrace_text label, const gotrace_event *cause)
{
    gotrace_report report = {.rule = "request",
                             .unit = "count",
                             .reading = 1,
                             .time = cause ? cause->time : 0,
                             .goroutine = cause ? cause->goroutine : GOTRACE_NONE,
                             .subject = label,
                             .task = cause && cause->type == GOTRACE_EV_USER_LOG ? cause->args[GT_ARG_SUBJECT]
                                                                                 : 0,
                             .start_time = cause ? cause->time : 0};
    if (!monitor->request.found)
        gt_finding_set(&monitor->request, report);
}

void gt_monitor_match_name(gt_monitor *monitor, gt_metric metric, gotrace_text name)
{
    monitor->awaited_names &= ~GT_METRIC_BIT(metric);
    for (gt_trigger *trigger = monitor->triggers; trigger < monitor->triggers + monitor->trigger_count;
         trigger++) {
        if (trigger->rule.metric != metric || !trigger->awaits_name)
            continue;
        trigger->awaits_name = !gt_rule_matches_name(&trigger->rule, name);
        monitor->awaited_names |= trigger->awaits_name ? GT_METRIC_BIT(metric) : 0;
    }
}
