/* Which frequency a generation's times are scaled by, when the trace gives none, several or a wrong one. */
#include "reader/repair/repair.h"

#include <inttypes.h>

static bool is_plausible(uint64_t frequency)
{
    return frequency >= 500000 && frequency <= UINT64_C(10000000000);
}

static unsigned weight_of(const gt_frequency *frequency)
{
    return 2U * is_plausible(frequency->value) + !frequency->out_of_place;
}

static void set_aside(gt_policy *policy, const gt_frequency *frequency, const char *why)
{
    GT_POLICY_WARN(policy, WRONG_CLOCK, 0, frequency->offset,
                   "set aside a clock frequency of %" PRIu64 " ticks a second, %s", frequency->value, why);
}

/* With no offset if there is none. */
static gt_frequency likeliest(gt_policy *policy)
{
    const gt_frequency *all = policy->generation->frequencies.data;
    gt_frequency chosen = {0};
    for (size_t i = 0; i < policy->generation->frequencies.size / sizeof *all; i++) {
        /* Go's readers take the last. */
        bool wins = i == 0 || gt_is_strict(policy) || weight_of(&all[i]) >= weight_of(&chosen);
        if (i > 0 && chosen.value != all[i].value)
            set_aside(policy, wins ? &chosen : &all[i], "since the trace gives another that is likelier");
        chosen = wins ? all[i] : chosen;
    }
    return chosen;
}

static gt_message frequency_fault(const gt_policy *policy, const gt_frequency *frequency)
{
    gt_message owner = gt_generation_is_v1(policy->generation)
                           ? gt_say("the trace")
                           : gt_say("generation %" PRIu64, policy->generation->outline.number);
    if (!frequency->offset)
        return gt_say("%s has no clock frequency", owner.text);
    if (frequency->value == 0)
        return gt_say("%s gives its clock a frequency of zero", owner.text);
    if (frequency->value > INT64_MAX)
        return gt_say("%s gives its clock a negative frequency, -%" PRIu64, owner.text, -frequency->value);
    return gt_say("%s gives its clock a frequency of %" PRIu64, owner.text, frequency->value);
}

/* For one that is missing, or not to be used. 0 is a failure. */
static uint64_t substitute(gt_policy *policy, const gt_frequency *stated)
{
    const gotrace_reader_options *options = policy->options;
    uint64_t offset = stated->offset ? stated->offset : policy->generation->outline.end;
    uint64_t frequency = options->override_frequency ? options->override_frequency : options->frequency;
    const char *origin = "as given";
    if (!frequency && !gt_is_salvaging(policy)) {
        gt_fail(&policy->context->failure, stated->offset ? GOTRACE_E_CORRUPT : GOTRACE_E_TRUNCATED, offset,
                "%s%s", frequency_fault(policy, stated).text,
                stated->offset ? "" : ", which comes near its end; was trace.Stop called?");
        return 0;
    }
    if (!frequency) {
        origin = policy->last_frequency ? "as in the generation before" : "which is assumed";
        frequency = gt_generation_is_v1(policy->generation) ? GT_V1_USUAL_FREQUENCY : GT_V2_USUAL_FREQUENCY;
        frequency = policy->last_frequency ? policy->last_frequency : frequency;
    }
    GT_POLICY_WARN(policy, FREQUENCY, 0, offset, "%s; times use %" PRIu64 " ticks a second, %s",
                   frequency_fault(policy, stated).text, frequency, origin);
    return frequency;
}

/* Only the runtime has this fault, and it opens every string table alike. */
static uint64_t correct_windows_clock(gt_policy *policy, const gt_frequency *stated)
{
    const gt_string *first = gt_find_string(&policy->generation->tables, 1);
    uint64_t real = gotrace_format_real_frequency(&policy->generation->format->format, stated->value);
    if (real == stated->value ||
        !(first ? gt_text_is(first->text, GT_V2_FIRST_FIXED_TEXT) : policy->damage.lacks_events))
        return stated->value;
    GT_POLICY_WARN(policy, WRONG_CLOCK, 1, stated->offset,
                   "the clock's frequency, %" PRIu64 ", is %" PRIu64
                   " times too high, as Go 1.22.0 wrote it on Windows; %s",
                   stated->value, stated->value / real,
                   gt_is_salvaging(policy)
                       ? "times were corrected"
                       : "every duration is that much too short, which 'gotrace repair' corrects");
    return gt_is_salvaging(policy) ? real : stated->value;
}

uint64_t gt_choose_frequency(gt_policy *policy)
{
    gt_frequency stated = likeliest(policy);
    bool is_valid = stated.value != 0 && stated.value <= INT64_MAX;
    if (is_valid && policy->damage.has_wrong_bytes && stated.out_of_place) {
        set_aside(policy, &stated, "which stands among damaged bytes");
        stated = (gt_frequency){0};
        is_valid = false;
    }
    return is_valid && !policy->options->override_frequency ? correct_windows_clock(policy, &stated)
                                                            : substitute(policy, &stated);
}
