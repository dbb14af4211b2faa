/* The points at which reading asks what to do about a fault. The answers depend on the mode, and are in
 * repair/. Those that return bool have warned if they return true, and failed if not. */
#ifndef GT_POLICY_H
#define GT_POLICY_H

#include "model/model.h"

typedef struct gt_policy gt_policy;

/* While loading */

/* Empties the generation, and forgets the damage to the one before. */
bool gt_policy_begin_generation(gt_policy *policy);
/* Goes on loading it. GOTRACE_OK says to order it, GOTRACE_END that the trace is over. */
gotrace_status gt_policy_load(gt_policy *policy);
/* Judges a generation that is about to be closed. Returns the ticks in a second of its clock, or 0. */
uint64_t gt_policy_accept_generation(gt_policy *policy);
/* The heads of its streams lie between these ticks. */
void gt_policy_place_generation(gt_policy *policy, uint64_t first, uint64_t last);

/* While ordering */

/* Whether events of a type have to be screened before they come to the model. */
bool gt_policy_screens(const gt_policy *policy, unsigned type);
/* Returns false if the event is to be left out, too. It may be changed. */
bool gt_policy_screen(gt_policy *policy, gotrace_event *event);
/* A fault that the policy finds in a v2 event, although the model might take it. */
gt_fault gt_policy_find_fault(const gt_policy *policy, const gt_thread *thread, const gotrace_event *event);

/* Whether a head that waits has to go next, because what it waits for is lost. `ready` is the ticks of the
 * head that would go otherwise, or NULL. */
bool gt_policy_stops_waiting(gt_policy *policy, uint64_t waiting, const uint64_t *ready);
/* The record at `offset`, of a thread or proc, is stamped `ticks` before an event that has to precede it. */
bool gt_policy_clock_skew(gt_policy *policy, uint64_t owner, uint64_t offset, uint64_t ticks);

bool gt_policy_bears_missing_ids(const gt_policy *policy);
/* `user` is an event's name, or "a stack". */
bool gt_policy_missing_id(gt_policy *policy, bool of_stack, uint64_t id, const char *user);
bool gt_policy_missing_ids(gt_policy *policy, const gotrace_event *event);

/* The model has refused an event. It may yet be delivered, after others, or be left out. */
bool gt_policy_misfit(gt_policy *policy, gt_thread *thread, const gotrace_event *event, gt_fault fault);
/* The same, where the cause is what v1 does not record. That is no fault of the trace, in any mode. */
bool gt_policy_unrecorded(gt_policy *policy, gt_thread *thread, const gotrace_event *event, gt_fault fault);
/* The event at hand breaks a rule, such as one of v1's own. It is believed if this returns true. */
bool gt_policy_report_misfit(gt_policy *policy, bool is_stuck, const char *cause);
/* The record at hand cannot be used. It is left out if this returns true. */
bool gt_policy_refuse_record(gt_policy *policy, unsigned type, const char *cause);

#endif
