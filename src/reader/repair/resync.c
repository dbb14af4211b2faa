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
    gt_record_cursor cursor = {gt_decoder_grammar(policy->loader->decoder), bytes, size, .section = section};
    for (size_t start = first; start < limit && policy->effort < most_effort; start++) {
        size_t length = 0;
        size_t trusted = size;
        for (cursor.at = start; length < chain && gt_next_record(&cursor);)
            trusted = ++length == untrusted ? cursor.at : trusted;
        if (length == chain || (cursor.at == size && length > untrusted))
            return trusted;
        policy->effort += 1 + cursor.at - start;
    }
    return size;
}
