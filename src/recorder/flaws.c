/* Decides by the reader's warnings whether a generation is kept as it is, patched or dropped. */
#include "recorder/recorder.h"

#include <inttypes.h>

/* GT_FLAW_KINDS for what Go's tools accept. A kind that no patch covers must not reach a snapshot. */
static gt_flaw_kind kind_of(const gotrace_warning *warning)
{
    switch (warning->kind) {
    case GOTRACE_WARNING_CLOCK_SKEW:
    case GOTRACE_WARNING_WRONG_CLOCK:
        return GT_FLAW_KINDS;
    case GOTRACE_WARNING_REGION:
        return GT_FLAW_REGION;
    case GOTRACE_WARNING_MISSING_ID:
        return GT_FLAW_MISSING_ID;
    default:
        return GT_FLAW_OTHER;
    }
}

/* A warning of the most severe kind that this generation has added to, or NULL. */
static const gotrace_warning *find_new_flaw(gotrace_recorder *recorder)
{
    const gotrace_warning *worst = NULL;
    for (unsigned kind = 0; kind < GT_FLAW_KINDS; kind++) {
        const gotrace_warning *latest = NULL;
        const gotrace_warning *warning;
        uint64_t count = 0;
        for (size_t i = 0; (warning = gotrace_reader_warning(recorder->reader, i)); i++)
            if (kind_of(warning) == kind) {
                count += warning->count;
                latest = warning;
            }
        worst = count > recorder->live.flaw_counts[kind] ? latest : worst;
        recorder->live.flaw_counts[kind] = count;
    }
    return worst;
}

static gotrace_status apply_patch(gotrace_recorder *recorder, gt_patch *patch, bool is_proved_whole)
{
    const gt_outline *outline = &recorder->live.arrival.outline;
    uint64_t cap = recorder->options.max_size;
    /* Without proof, the tables that are missing may be those that never came. */
    if (patch->lacks_ids && !is_proved_whole)
        return gt_fail(&recorder->refusal, GOTRACE_E_TRUNCATED, outline->end,
                       "generation %" PRIu64 " breaks off before all its strings and stacks",
                       outline->number);
    if (!gt_patch_make(patch))
        return recorder->refusal.error.status;
    if (GOTRACE_HEADER_SIZE + (uint64_t)patch->bytes.size > cap)
        return gt_fail(&recorder->refusal, GOTRACE_E_LIMIT, outline->start,
                       "once mended, generation %" PRIu64 " is larger than the cap of %" PRIu64 " bytes",
                       outline->number, cap);
    gt_recorder_make_room(recorder, outline->start + patch->bytes.size);
    gt_window_trim(&recorder->window, outline->start);
    /* The reader borrows from the window until it asks for more. */
    size_t count;
    gotrace_reader_read(recorder->reader, recorder->events, 1, &count);
    return gt_window_replace(&recorder->window, outline->start, outline->end, &patch->bytes)
               ? GOTRACE_OK
               : GOTRACE_E_NO_MEMORY;
}

gotrace_status gt_recorder_mend(gotrace_recorder *recorder, bool is_proved_whole)
{
    const gt_live *live = &recorder->live;
    const gotrace_warning *found = find_new_flaw(recorder);
    if (!found)
        return GOTRACE_OK;
    gotrace_warning flaw = *found;
    flaw.offset += live->reader_bias;
    if (kind_of(&flaw) == GT_FLAW_OTHER)
        return gt_fail(&recorder->refusal, GOTRACE_E_CORRUPT, flaw.offset, "%s", flaw.message);
    gt_patch patch = {
        .cursor = gt_window_cursor_open(&recorder->window, recorder->spare_decoder, live->header,
                                        live->arrival.outline.start, live->arrival.outline.end),
        .notes = &recorder->notes,
        .reader = recorder->reader,
        .lacks_ids = kind_of(&flaw) == GT_FLAW_MISSING_ID,
    };
    gotrace_status status = apply_patch(recorder, &patch, is_proved_whole);
    gt_vector_free(&recorder->working, &patch.bytes);
    if (status == GOTRACE_OK && recorder->options.on_mend)
        recorder->options.on_mend(recorder->options.context, &flaw);
    return status;
}
