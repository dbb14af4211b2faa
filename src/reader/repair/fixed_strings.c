/* A generation that is cut short has lost its string table. But the runtime starts each table with the
 * same fixed texts, so salvage can take the reasons and labels from the generation before. */
#include "reader/repair/repair.h"

#include <inttypes.h>
#include <string.h>

static void remember(gt_fixed_strings *fixed, const gt_tables *tables)
{
    fixed->count = 0;
    for (size_t i = 0; i < GT_COUNT(fixed->texts); i++) {
        const gt_string *string = gt_find_string(tables, i + 1);
        if (!string || string->text.size > sizeof fixed->texts[i] ||
            (i == 0 && !gt_text_is(string->text, GT_V2_FIRST_FIXED_TEXT)))
            return;
        fixed->sizes[i] = (uint8_t)string->text.size;
        memcpy(fixed->texts[i], string->text.data, string->text.size);
        if (gt_text_is(string->text, GT_V2_LAST_FIXED_TEXT)) {
            fixed->count = i + 1;
            return;
        }
    }
}

bool gt_carry_fixed_strings(gt_policy *policy)
{
    gt_fixed_strings *fixed = &policy->fixed_strings;
    const gt_generation *generation = policy->generation;
    if (generation->outline.has_strings) {
        remember(fixed, &generation->tables);
        return true;
    }
    for (size_t i = 0; i < fixed->count && policy->damage.lacks_events; i++) {
        if (gt_find_string(&policy->generation->tables, i + 1))
            continue;
        gotrace_event record = gt_event_of_type(GOTRACE_EV_STRING);
        record.args[0] = i + 1;
        record.data = (const uint8_t *)fixed->texts[i];
        record.data_size = fixed->sizes[i];
        if (!gt_tables_define(&policy->generation->tables, &record, generation->format,
                              &policy->context->failure))
            return false;
        GT_POLICY_WARN(policy, INVENTED, record.type, generation->outline.end,
                       "generation %" PRIu64
                       " has lost its strings; the runtime's fixed ones were taken from an earlier one",
                       generation->outline.number);
    }
    return true;
}
