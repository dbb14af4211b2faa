/* What each mode makes of a fault in the input: a failure, or a warning. */
#include "reader/repair/repair.h"

#include <inttypes.h>

bool gt_skip_damage(gt_policy *policy, const gotrace_error *cause, uint64_t size)
{
    if (!gt_is_salvaging(policy) || cause->status == GOTRACE_E_IO) {
        gt_fail_as(&policy->context->failure, cause);
        return false;
    }
    policy->damage.lacks_events = true;
    policy->damage.has_wrong_bytes |= cause->status != GOTRACE_E_TRUNCATED;
    if (size)
        GT_POLICY_WARN(policy, SKIPPED, 0, cause->offset, "skipped %" PRIu64 " bytes: %s", size,
                       cause->message);
    else
        GT_POLICY_WARN(policy, SKIPPED, 0, cause->offset, "%s", cause->message);
    return true;
}

bool gt_begin_skipping(gt_policy *policy, const gotrace_error *cause)
{
    if (!gt_is_salvaging(policy) || cause->status == GOTRACE_E_IO)
        return gt_skip_damage(policy, cause, 0);
    gt_end_skipping(policy, cause->offset);
    gt_fail_as(&policy->skipped, cause);
    policy->is_skipping = true;
    gotrace_decoder_resync(policy->loader->decoder);
    return true;
}

void gt_end_skipping(gt_policy *policy, uint64_t offset)
{
    if (policy->is_skipping)
        gt_skip_damage(policy, &policy->skipped.error, offset - policy->skipped.error.offset);
    policy->is_skipping = false;
}

bool gt_policy_refuse_record(gt_policy *policy, unsigned type, const char *cause)
{
    if (gt_is_salvaging(policy))
        GT_POLICY_WARN(policy, DROPPED, type, policy->context->offset, "dropped a record: %s", cause);
    else
        gt_fail(&policy->context->failure, GOTRACE_E_CORRUPT, policy->context->offset, "%s", cause);
    return !gt_has_failed(policy->context);
}

bool gt_is_repeated_batch(gt_policy *policy, uint64_t hash, uint64_t offset)
{
    bool repeated =
        gt_map_find(&policy->batches_seen[0], hash) || gt_map_find(&policy->batches_seen[1], hash);
    gt_map_find_or_put(&policy->context->memory, &policy->batches_seen[0], hash, sizeof(gt_node));
    policy->damage.has_wrong_bytes |= repeated;
    if (repeated)
        GT_POLICY_WARN(policy, DROPPED, GOTRACE_EV_EVENT_BATCH, offset,
                       "dropped a batch that repeats an earlier one");
    return repeated;
}

bool gt_policy_report_misfit(gt_policy *policy, bool is_stuck, const char *cause)
{
    gt_context *context = policy->context;
    if (gt_is_salvaging(policy))
        GT_POLICY_WARN(policy, MISFIT, 0, context->offset, "an event does not fit those before it: %s",
                       cause);
    else
        gt_fail(&context->failure, GOTRACE_E_CORRUPT, context->offset, "%s%s",
                !is_stuck                                 ? ""
                : gt_generation_is_v1(policy->generation) ? "no proc can go on: "
                                                          : "no thread can go on: ",
                cause);
    return policy->inventor->warns = policy->inventor->raises_gomaxprocs = gt_is_salvaging(policy);
}

bool gt_policy_bears_missing_ids(const gt_policy *policy)
{
    return !gt_is_strict(policy) && !gt_has_failed(policy->context);
}

bool gt_policy_missing_id(gt_policy *policy, bool of_stack, uint64_t id, const char *user)
{
    const char *what = of_stack ? "stack" : "string";
    if (policy->options->mode == GOTRACE_MODE_LENIENT && !gt_generation_is_v1(policy->generation))
        gt_map_find_or_put(&policy->context->memory, &policy->missing_ids[of_stack], id, sizeof(gt_node));
    if (gt_has_failed(policy->context))
        return false;
    /* Go's readers check neither v1 nor CPU samples for this. */
    if (gt_is_strict(policy) && !gt_generation_is_v1(policy->generation) &&
        user != gt_v2_rows[GOTRACE_EV_CPU_SAMPLE].schema.wire_name)
        gt_fail(&policy->context->failure, GOTRACE_E_CORRUPT, policy->context->offset,
                "%s refers to %s %" PRIu64 ", which generation %" PRIu64 " does not define", user, what, id,
                policy->generation->outline.number);
    else
        GT_POLICY_WARN(policy, MISSING_ID, of_stack, policy->context->offset,
                       "%s refers to %s %" PRIu64 ", which is missing from its table and reads as empty",
                       user, what, id);
    return !gt_has_failed(policy->context);
}

bool gt_policy_missing_ids(gt_policy *policy, const gotrace_event *event)
{
    for (size_t i = 0; i < event->schema->arg_count; i++) {
        unsigned storage = event->schema->fields[i].storage;
        bool of_stack = storage == GOTRACE_STORAGE_STACK_ID;
        if ((of_stack || storage == GOTRACE_STORAGE_STRING_ID) &&
            !gt_has_id(&policy->generation->tables, of_stack, event->args[i]) &&
            !gt_policy_missing_id(policy, of_stack, event->args[i], event->schema->wire_name))
            return false;
    }
    return !gt_has_failed(policy->context);
}

bool gt_policy_stops_waiting(gt_policy *policy, uint64_t waiting, const uint64_t *ready)
{
    const uint64_t patience_ns = 200000; /* longer than clocks tend to be skewed */
    const gt_clock *clock = &policy->delivery->queue.clock;
    if (ready && (!policy->damage.lacks_events ||
                  gt_clock_time(clock, *ready) <= gt_clock_time(clock, waiting) + patience_ns))
        return false;
    policy->damage.lacks_events = gt_is_salvaging(policy);
    return true;
}

bool gt_policy_clock_skew(gt_policy *policy, uint64_t owner, uint64_t offset, uint64_t ticks)
{
    bool is_v1 = gt_generation_is_v1(policy->generation);
    uint64_t skew = gt_clock_span(&policy->delivery->queue.clock, ticks);
    if (is_v1 && gt_is_strict(policy)) {
        gt_fail(&policy->context->failure, GOTRACE_E_CORRUPT, offset,
                "clock skew: an event of proc %" PRId64 " is stamped %" PRIu64
                " ns before one that precedes it",
                (int64_t)owner, skew);
        return false;
    }
    if (policy->damage.lacks_events || gt_is_strict(policy))
        return true;
    gt_warning *warning = gt_warning_count(&policy->context->warnings, GOTRACE_WARNING_CLOCK_SKEW, 0);
    if (warning->warning.count > 1 && skew <= policy->worst_skew)
        return true;
    policy->worst_skew = skew;
    gt_warning_say(warning, offset,
                   "clock skew: at worst, an event of %s %" PRId64 " is stamped %" PRIu64 ".%03u us before "
                   "one that precedes it; times were lifted to keep the order",
                   is_v1 ? "proc" : "thread", (int64_t)owner, skew / 1000, (unsigned)(skew % 1000));
    return true;
}
