/* Loads a v2 generation whose bytes may be damaged, looking at every record. */
#include "reader/repair/repair.h"

#include <string.h>

/* What is looked at past a batch: an EndOfGeneration and a header. */
#define LOOKAHEAD (1 + GT_MOST_BATCH_HEADER)

bool gt_policy_begin_generation(gt_policy *policy)
{
    policy->damage = (gt_damage){0};
    policy->inventor->awaits_procs_change = false;
    gt_map_clear(&policy->proc_counts);
    gt_map_clear(&policy->missing_ids[false]);
    gt_map_clear(&policy->missing_ids[true]);
    gt_map oldest = policy->batches_seen[1];
    gt_map_clear(&oldest);
    policy->batches_seen[1] = policy->batches_seen[0];
    policy->batches_seen[0] = oldest;
    return gt_generation_begin(policy->generation);
}

/* Takes the records from the cursor up to the first that is unsound. */
static bool add_sound_records(gt_policy *policy, gt_record_cursor *cursor, gt_section section)
{
    while (!gt_has_failed(policy->context) && gt_next_record(cursor)) {
        gt_failure refusal;
        if (section == GT_SECTION_EVENTS)
            gt_count_event(policy, &cursor->record);
        else if (!gt_generation_add_record(policy->generation, &cursor->record, cursor->record_size,
                                           &refusal) &&
                 !gt_has_failed(policy->context))
            gt_policy_refuse_record(policy, cursor->record.type, refusal.text);
    }
    return !gt_has_failed(policy->context);
}

/* If the batch is `cut` short, that has been reported, and its last record may be a part of one. */
static bool add_records(gt_policy *policy, gt_section section, bool cut, bool is_out_of_step)
{
    const gt_payload *batch = &policy->loader->batch;
    gt_record_cursor cursor = gt_loader_records(policy->loader);
    do {
        const size_t start = cursor.at;
        const uint64_t start_ticks = cursor.place.ticks;
        if (!add_sound_records(policy, &cursor, section))
            return false;
        const size_t bad = cursor.at;
        const bool is_damaged = bad < batch->size || is_out_of_step;
        gt_segment sound = {.bytes = batch->bytes + start,
                            .offset = batch->offset + start,
                            .size = bad - start,
                            .ticks = start_ticks,
                            .last_ticks = cursor.place.ticks,
                            .continues_batch = start > 0,
                            .is_damaged = start > 0 || is_damaged};
        if (section == GT_SECTION_EVENTS &&
            !gt_generation_add_segment(policy->generation, batch->header.thread, sound))
            return false;
        gt_frequency *frequency = gt_latest_frequency(policy->generation);
        if (frequency && frequency->offset >= batch->offset && is_damaged)
            frequency->out_of_place = true;
        cursor.section = section;
        cursor.at = gt_find_sound_records(policy, batch->bytes, batch->size, bad + 1, batch->size, section);
        if (bad < cursor.at && !(cut && cursor.at == batch->size) &&
            !gt_skip_damage(policy, &cursor.fault.error, cursor.at - bad))
            return false;
    } while (cursor.at < batch->size);
    return true;
}

static bool add_batch(gt_policy *policy, bool cut, bool is_out_of_step)
{
    gt_loader *loader = policy->loader;
    const gt_payload *batch = &loader->batch;
    gt_section section = batch->size ? gt_batch_section(gt_decoder_grammar(loader->decoder), *batch->bytes)
                                     : GT_SECTION_EVENTS;
    uint64_t hash =
        gt_hash(batch->bytes, batch->size, gt_hash(batch->header.args, sizeof batch->header.args, 0));
    bool is_repeated = batch->size > 1 && gt_is_repeated_batch(policy, hash, batch->header.offset);
    bool counts = section == GT_SECTION_STRINGS ? !cut : !is_repeated;
    gt_loader_end_batch(loader, counts ? section : GT_SECTION_TOP);
    return is_repeated ? !gt_has_failed(policy->context) : add_records(policy, section, cut, is_out_of_step);
}

/* A batch that has lost bytes swallows the start of the next, which is given back. After one that has gained
 * some, or has a damaged header, come bytes that could pass for anything. */
static gotrace_status take_payload(gt_policy *policy)
{
    gotrace_decoder *decoder = policy->loader->decoder;
    gt_payload *batch = &policy->loader->batch;
    const uint8_t *ahead;
    size_t size;
    gotrace_status status = gt_loader_copy_payload(policy->loader);
    if (status != GOTRACE_END)
        return status;
    status = gt_decoder_peek(decoder, LOOKAHEAD, &ahead, &size);
    if (status != GOTRACE_OK && status != GOTRACE_END)
        return status;
    uint8_t *next = batch->bytes + batch->size;
    if ((size = GT_MIN(size, LOOKAHEAD)))
        memcpy(next, ahead, size);
    bool in_step = gt_decoder_may_follow(decoder, next, size);
    size_t kept = in_step ? batch->size
                          : gt_decoder_find_header(decoder, batch->bytes, batch->size + size, batch->size);
    bool cut = kept < batch->size && gt_decoder_take_back(decoder, batch->bytes + kept, batch->size - kept);
    if (cut) {
        gt_failure fault;
        gt_fail(&fault, GOTRACE_E_CORRUPT, batch->header.offset,
                "a batch is %zu bytes shorter than it claims", batch->size - kept);
        gt_skip_damage(policy, &fault.error, 0);
        batch->size = kept;
    }
    if (!add_batch(policy, cut, !in_step) || in_step || cut || status == GOTRACE_END)
        return GOTRACE_OK;
    const gt_row *row = gt_decoder_grammar(decoder)->rows[next[0]];
    bool ends = next[0] == GOTRACE_EV_END_OF_GENERATION && policy->generation->outline.ends_with_strings;
    return row && row->section == GT_SECTION_TOP && !ends ? gt_decoder_refuse(decoder, next, size)
                                                          : GOTRACE_OK;
}

/* Bytes that were skipped after a generation's last batch cost it nothing. */
static void end_skipping(gt_policy *policy, uint64_t offset)
{
    bool lacked_events = policy->damage.lacks_events;
    gt_end_skipping(policy, offset);
    policy->damage.lacks_events &= lacked_events || !gt_outline_looks_whole(&policy->generation->outline);
}

/* An odd number amid a generation is taken for damage, unless the next batch has it too. After just one
 * batch, that one's may be the damaged number. Returns whether the generation ends before the batch. */
static bool meet_odd_number(gt_policy *policy, uint64_t number, const gotrace_error *fault)
{
    gt_outline *outline = &policy->generation->outline;
    gt_damage *damage = &policy->damage;
    bool is_whole = gt_outline_looks_whole(outline);
    bool ends = outline->number &&
                (is_whole || number == outline->number + 1 || (number && number == damage->odd_number));
    damage->odd_number = number;
    if (!ends && number && damage->batches == 1)
        outline->number = number;
    bool lacked_events = damage->lacks_events;
    gt_skip_damage(policy, fault, 0);
    damage->lacks_events = lacked_events || (ends && !is_whole);
    return ends;
}

/* Returns whether the generation is over. */
static bool take_header(gt_policy *policy)
{
    gt_loader *loader = policy->loader;
    const gotrace_event *record = &loader->batch.header;
    gt_failure fault;
    end_skipping(policy, record->offset);
    gt_boundary boundary =
        gt_find_boundary(&policy->generation->outline, policy->generation->format, record, &fault);
    if (boundary == GT_STRAY_RECORD && record->type == GOTRACE_EV_END_OF_GENERATION) {
        policy->context->offset = record->offset;
        gt_policy_refuse_record(policy, record->type, fault.text);
        gt_loader_drop_header(loader);
        return false;
    }
    if (boundary == GT_NEXT_BATCH ||
        (boundary == GT_STRAY_RECORD &&
         meet_odd_number(policy, gt_event_number(record, GOTRACE_FIELD_GENERATION), &fault.error)))
        return true;
    policy->damage.batches++;
    return gt_loader_accept_header(loader) && boundary == GT_END_MARKER;
}

gotrace_status gt_salvage_v2(gt_policy *policy)
{
    gt_loader *loader = policy->loader;
    while (!gt_has_failed(policy->context)) {
        bool in_payload = loader->stage == GT_IN_PAYLOAD;
        gotrace_status status = in_payload ? take_payload(policy) : gt_loader_read_header(loader);
        if (gt_has_failed(policy->context))
            break;
        if (status == GOTRACE_END) {
            policy->damage.is_end_reported = policy->is_skipping;
            end_skipping(policy, gotrace_decoder_offset(loader->decoder));
        }
        if (status > 0)
            return status;
        if (status < 0 && gt_begin_skipping(policy, gotrace_decoder_error(loader->decoder)) &&
            loader->stage == GT_IN_PAYLOAD)
            add_batch(policy, true, false);
        if (status < 0 || in_payload || !take_header(policy))
            continue;
        if (gt_has_anything(policy->generation))
            return GOTRACE_OK;
        gt_policy_begin_generation(policy);
    }
    return policy->context->failure.error.status;
}
