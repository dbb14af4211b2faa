/* Which events belong to one task: those that name it or a subtask, and what a goroutine does, or has done to
 * it, while it works for one of these. */
#ifndef CLI_TASK_EVENTS_H
#define CLI_TASK_EVENTS_H

#include "profile/scope.h"

struct task_events {
    struct scope scope;
    gt_map goroutines;
    bool has_any;
};

void task_events_init(struct task_events *task, uint64_t id);
void task_events_free(struct task_events *task);

/* Show it every event, in order from the first. Returns whether this one belongs. */
bool task_events_follow(struct task_events *task, const gotrace_event *event);

#endif
