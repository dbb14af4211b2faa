/* Regions that a program has ended out of order. */
#include "reader/repair/repair.h"

/* How deep an end may reach for its region. */
#define MOST_CROSSED 16

static void invent_region_event(gt_policy *policy, gt_thread *thread, gotrace_type type, uint64_t task,
                                gotrace_text name)
{
    gotrace_resolved resolved = {.texts = {name}};
    gotrace_event event = {.resolved = &resolved, .type = (uint16_t)type, .args[GT_ARG_SUBJECT] = task};
    gt_invent_event(policy->inventor, thread, event);
}

/* An end of an outer region: those inside it end with it, and begin again. An end of no open region goes. */
bool gt_renest_regions(gt_policy *policy, gt_thread *thread, const gotrace_event *end)
{
    struct {
        uint64_t task;
        gotrace_text name;
    } inner[MOST_CROSSED + 1];
    const uint64_t task = end->args[GT_ARG_SUBJECT];
    gt_delivery *delivery = policy->delivery;
    size_t depth = 0;
    bool is_open = false;
    for (; depth <= MOST_CROSSED &&
           gt_region_at(thread->goroutine->regions, depth, &inner[depth].task, &inner[depth].name);
         depth++)
        if ((is_open = inner[depth].task == task && gt_same_text(inner[depth].name, gt_event_name(end))))
            break;
    GT_POLICY_WARN(policy, REGION, 0, end->offset, "%s; %s",
                   gt_model_explain(policy->model, thread, end, GT_REGION_MISMATCH).text,
                   is_open ? "that one was ended first and begun again"
                           : "the end was left out, as its region is not open");
    if (!is_open)
        return true;
    policy->inventor->warns = false;
    /* In v2 every text lasts for its generation, which the recorder relies on. */
    gt_arena *names =
        gt_generation_is_v1(policy->generation) ? &delivery->queue.scratch : &delivery->resolver.memory;
    for (size_t i = 0; i < depth; i++) {
        gotrace_text *name = &inner[i].name;
        if (!(name->data = gt_arena_copy(&policy->context->memory, names, name->data, name->size)))
            return false;
        invent_region_event(policy, thread, GOTRACE_EV_USER_REGION_END, inner[i].task, *name);
    }
    gt_deliver(delivery, thread, end, GT_SKIP_SEQ);
    while (depth--)
        invent_region_event(policy, thread, GOTRACE_EV_USER_REGION_BEGIN, inner[depth].task,
                            inner[depth].name);
    return !gt_has_failed(policy->context);
}
