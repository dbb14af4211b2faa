/* The first pass over a v1 trace whose bytes may be damaged. */
#include "reader/repair/repair.h"

typedef enum { BATCH_IS_EMPTY, BATCH_IS_NEW, BATCH_IS_REPEATED } batch_state;

/* A batch is known by its proc, its time and its first event. */
static batch_state judge_batch(gt_policy *policy, const gotrace_event *first)
{
    const gt_v1_index *index = policy->v1_index;
    const uint64_t facts[] = {index->proc, index->ticks, index->seq, first->type};
    uint64_t hash = gt_hash(first->args, sizeof first->args, gt_hash(facts, sizeof facts, 0));
    return gt_is_repeated_batch(policy, hash, index->batch_offset) ? BATCH_IS_REPEATED : BATCH_IS_NEW;
}

static void add_record(gt_policy *policy, batch_state *batch, const gotrace_event *record)
{
    gt_v1_index *index = policy->v1_index;
    uint64_t end = gotrace_decoder_offset(index->decoder);
    gt_failure refusal;
    if (!gt_v1_check_length(index, record, end, &refusal)) {
        gt_skip_damage(policy, &refusal.error, end - GT_V1_FALSE_EXCESS - record->offset);
        gt_decoder_seek(index->decoder, end - GT_V1_FALSE_EXCESS);
        return;
    }
    if (record->type == GOTRACE_EV_EVENT_BATCH) {
        *batch = BATCH_IS_EMPTY;
    } else if (gt_row_has_dt(gt_row_of(record->schema))) {
        if (*batch == BATCH_IS_EMPTY)
            *batch = judge_batch(policy, record);
        if (*batch == BATCH_IS_REPEATED)
            return;
        gt_count_event(policy, record);
    }
    if (!gt_v1_index_add(index, record, end, &refusal) && !gt_has_failed(policy->context))
        gt_policy_refuse_record(policy, record->type, refusal.text);
}

/* A v1 batch has no size, so a long gap may hide the start of another proc's. Only after a short one are the
 * records known to be of the same batch. */
static void pass_fault(gt_policy *policy)
{
    const size_t short_gap = 256;
    gotrace_decoder *decoder = policy->v1_index->decoder;
    const size_t lookahead = GT_MIN(8192, gt_decoder_grammar(decoder)->max_record_size);
    gt_failure fault;
    gt_fail_as(&fault, gotrace_decoder_error(decoder));
    gt_v1_index_break(policy->v1_index, fault.error.offset, fault.error.status != GOTRACE_E_TRUNCATED);
    const uint8_t *bytes = NULL;
    size_t size = 0;
    if (fault.error.status == GOTRACE_E_CORRUPT && gt_decoder_failed_at_record(decoder))
        gt_decoder_peek(decoder, lookahead, &bytes, &size);
    size = GT_MIN(size, lookahead);
    size_t gap = gt_find_sound_records(policy, bytes, size, 1, GT_MIN(size, short_gap), GT_SECTION_TOP);
    if (gap == size || gt_decoder_find_header(decoder, bytes, size, gap) < gap)
        gt_begin_skipping(policy, gotrace_decoder_error(decoder));
    else if (gt_skip_damage(policy, &fault.error, gap))
        gt_decoder_seek(decoder, fault.error.offset + gap);
}

gotrace_status gt_salvage_v1(gt_policy *policy)
{
    gotrace_decoder *decoder = policy->v1_index->decoder;
    batch_state batch = BATCH_IS_NEW;
    for (gotrace_status status = GOTRACE_OK; status != GOTRACE_END;) {
        gotrace_event record;
        status = gotrace_decoder_next(decoder, &record);
        if (status >= 0)
            gt_end_skipping(policy, status == GOTRACE_OK ? record.offset : gotrace_decoder_offset(decoder));
        if (status == GOTRACE_OK)
            add_record(policy, &batch, &record);
        else if (status < 0)
            pass_fault(policy);
        if (gt_has_failed(policy->context))
            return policy->context->failure.error.status;
    }
    return GOTRACE_END;
}
