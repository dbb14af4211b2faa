/* Salvage learns here, before it orders anything, whether events are lost: a goroutine then has
 * fewer events than its highest sequence number. Finding out only once every stream is stuck would hold
 * the waiting ones back, and their times with them. */
#include "reader/repair/repair.h"

void gt_count_event(gt_policy *policy, const gotrace_event *event)
{
    gt_memory *memory = &policy->context->memory;
    uint64_t id;
    uint64_t seq = 0;
    policy->inventor->awaits_procs_change |= event->type == GOTRACE_EV_PROCS_CHANGE;
    gt_event_count *proc;
    if (gotrace_event_number(event, GOTRACE_FIELD_PROC, &id) &&
        (proc = gt_map_find_or_put(memory, &policy->proc_counts, id, sizeof *proc)))
        proc->count++;
    /* v1 counts a goroutine's status too, and leaves the number out where it is the obvious one. */
    bool counts = gotrace_event_number(event, GOTRACE_FIELD_SEQ, &seq) ||
                  (gt_generation_is_v1(policy->generation) && event->type != GOTRACE_EV_GO_CREATE);
    if (!gt_generation_is_v1(policy->generation) && event->type >= GOTRACE_EV_GC_ACTIVE &&
        event->type <= GOTRACE_EV_GC_END) {
        policy->damage.gc_events++;
        policy->damage.highest_gc_seq = GT_MAX(policy->damage.highest_gc_seq, seq);
    }
    if (!counts || policy->generation->format->global_sequence ||
        !gotrace_event_number(event, GOTRACE_FIELD_TARGET, &id))
        return;
    gt_event_count *found = gt_map_find_or_put(memory, &policy->goroutine_counts, id, sizeof *found);
    if (found) {
        /* A v1 batch has no size that would show a stretch of it to come twice. */
        if (gt_generation_is_v1(policy->generation) && seq && event->type == GOTRACE_EV_GO_START) {
            policy->damage.has_wrong_bytes |= found->last_proc == event->proc && seq <= found->last_seq;
            found->last_proc = event->proc;
            found->last_seq = seq;
        }
        found->count++;
        found->highest_seq = GT_MAX(found->highest_seq, seq);
    }
}

void gt_find_lost_events(gt_policy *policy)
{
    gt_generation *generation = policy->generation;
    /* The collector's count, and the generations', run on from one generation to the next. */
    policy->damage.lacks_events |=
        gt_model_gc(policy->model) != GT_GC_UNKNOWN &&
        policy->damage.highest_gc_seq > gt_model_gc_seq(policy->model) + policy->damage.gc_events;
    policy->damage.lacks_events |=
        policy->last_number && generation->outline.number != policy->last_number + 1;
    GT_EACH (const gt_event_count, each, &policy->goroutine_counts)
        policy->damage.lacks_events |= each->count < each->highest_seq;
    gt_map_clear(&policy->goroutine_counts);
    /* A v1 trace that has its tables is not cut short, so what it lacks was in its middle. */
    policy->damage.has_wrong_bytes |= gt_generation_is_v1(policy->generation) &&
                                      policy->damage.lacks_events && generation->tables.stacks.count > 1;
    policy->inventor->raises_gomaxprocs |= policy->damage.lacks_events || policy->damage.has_wrong_bytes;
}
