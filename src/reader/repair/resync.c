/* After a bad record, salvage looks for where sound ones go on: a long chain of them is no accident. */
#include "reader/repair/repair.h"

size_t gt_find_sound_records(gt_policy *policy, const uint8_t *bytes, size_t size, size_t first, size_t limit,
                             gt_section section)
{
    /* Short records need a longer chain. One that starts out of step soon falls into it, so its first
     * records are not trusted. */
    const size_t chain = section == GT_SECTION_EVENTS || gt_generation_is_v1(policy->generation) ? 16 : 4;
    const size_t untrusted = chain / 4;
    /* Bytes made to look almost sound would otherwise be parsed over and over. */
    const uint64_t most_effort = 16 * gotrace_decoder_offset(policy->loader->decoder) + (1 << 16);
    for (size_t start = first; start < limit && policy->effort < most_effort; start++) {
        gt_place place = {0};
        gotrace_event record;
        gt_failure failure;
        size_t at = start;
        size_t length = 0;
        size_t trusted = size;
        for (size_t step; length < chain && (step = size - at) &&
                          gt_batch_record_parse(gt_decoder_grammar(policy->loader->decoder), &section, &place,
                                                bytes + at, &step, &record, &failure) == GOTRACE_OK;) {
            at += step;
            trusted = ++length == untrusted ? at : trusted;
        }
        if (length == chain || (at == size && length > untrusted))
            return trusted;
        policy->effort += 1 + at - start;
    }
    return size;
}
