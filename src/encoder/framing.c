/* Batches, sections and generations: following the caller's, and supplying the rest. */
#include "encoder/batch.h"
#include "encoder/encoder.h"

#include <inttypes.h>

static gotrace_field owner_field(const gotrace_encoder *encoder)
{
    return gt_encoder_is_v1(encoder) ? GOTRACE_FIELD_PROC : GOTRACE_FIELD_THREAD;
}

static uint64_t *argument(gt_draft *draft, gotrace_field field)
{
    return &draft->args[gt_row_find(draft->row, field)];
}

void gt_frame_end_batch(gotrace_encoder *encoder)
{
    if (!encoder->payload)
        return;
    gt_varint_put_padded(encoder->payload - GT_VARINT_MAX, (uint64_t)(encoder->at - encoder->payload));
    encoder->payload = NULL;
    encoder->in_batch = false;
}

static void begin_batch(gotrace_encoder *encoder, gt_draft *batch)
{
    gt_frame_end_batch(encoder);
    if (!gt_encoder_is_v1(encoder))
        gt_output_reserve(encoder, GT_MOST_HEAD_SIZE + GT_V2_MAX_BATCH);
    encoder->batch = encoder->at;
    gt_draft_write(encoder, batch);
    encoder->payload = gt_encoder_is_v1(encoder) ? NULL : encoder->at;
    encoder->in_batch = true;
    encoder->section = GT_SECTION_TOP;
    encoder->ticks = *argument(batch, GOTRACE_FIELD_TICKS);
}

static void supply_batch(gotrace_encoder *encoder, uint64_t owner, uint64_t ticks)
{
    gt_draft batch = {.row = gt_format_row(encoder->format, GOTRACE_EV_EVENT_BATCH)};
    *argument(&batch, owner_field(encoder)) = owner;
    *argument(&batch, GOTRACE_FIELD_TICKS) = ticks;
    if (!gt_encoder_is_v1(encoder))
        *argument(&batch, GOTRACE_FIELD_GENERATION) = encoder->generation;
    begin_batch(encoder, &batch);
}

static void write_bare(gotrace_encoder *encoder, unsigned type)
{
    gt_draft_write(encoder, &(gt_draft){.row = &gt_v2_rows[type]});
}

static void end_generation(gotrace_encoder *encoder)
{
    gt_frame_end_batch(encoder);
    write_bare(encoder, GOTRACE_EV_END_OF_GENERATION);
    encoder->generation_open = false;
    encoder->generation++;
}

/* Takes up the generation that one of the caller's v2 batches states. */
static void enter_generation(gotrace_encoder *encoder, gt_draft *batch)
{
    uint64_t generation = *argument(batch, GOTRACE_FIELD_GENERATION);
    if (generation != encoder->generation && encoder->generation_open && !encoder->verbatim)
        end_generation(encoder);
    encoder->generation = generation;
}

/* Where and when a record wants to stand. */
typedef struct {
    uint64_t owner;
    uint64_t ticks; /* the clock after it */
    bool has_ticks; /* they were stated, and do not follow from `dt` */
    bool runs_back; /* its time is before the clock's, though its own `dt` does not say so */
} placement;

static placement place(const gotrace_encoder *encoder, const gt_draft *draft, const gotrace_event *event)
{
    const gt_row *row = draft->row;
    placement wanted = {.owner = encoder->owner, .ticks = encoder->ticks};
    if (!gt_row_has_dt(row))
        return wanted;
    wanted.ticks += draft->args[encoder->format->dt_index];
    if (row->layout == GT_LAYOUT_SAMPLE)
        return wanted;
    if (event->flags & GOTRACE_KNOWS_TICKS) {
        wanted.runs_back = event->ticks < encoder->ticks && (draft->upgraded || event->ticks != wanted.ticks);
        wanted.ticks = event->ticks;
        wanted.has_ticks = true;
    }
    if (encoder->verbatim)
        wanted.runs_back = false;
    else if (gt_encoder_is_v1(encoder) && event->flags & GOTRACE_KNOWS_PROC)
        wanted.owner = event->proc;
    else if (row->section == GT_SECTION_EVENTS && event->flags & GOTRACE_KNOWS_THREAD)
        wanted.owner = event->thread;
    return wanted;
}

static void set_dt(const gotrace_encoder *encoder, gt_draft *draft, const placement *wanted)
{
    if (gt_row_has_dt(draft->row))
        draft->args[encoder->format->dt_index] = wanted->ticks - encoder->ticks;
}

static void write_placed(gotrace_encoder *encoder, gt_draft *draft, const placement *wanted)
{
    set_dt(encoder, draft, wanted);
    gt_draft_write(encoder, draft);
    encoder->ticks = wanted->ticks;
    encoder->owner = wanted->owner;
}

static void frame_v1(gotrace_encoder *encoder, gt_draft *draft, const placement *wanted)
{
    if (gt_row_has_dt(draft->row) && !encoder->verbatim &&
        (!encoder->in_batch || wanted->owner != encoder->owner))
        supply_batch(encoder, wanted->owner, wanted->has_ticks ? wanted->ticks : encoder->ticks);
    write_placed(encoder, draft, wanted);
}

/* Why a v2 record cannot go into the open batch, or NULL. */
static const char *need_for_batch(const gotrace_encoder *encoder, const gt_draft *draft,
                                  const placement *wanted)
{
    if (!encoder->in_batch)
        return "stands outside any batch";
    if (encoder->section != GT_SECTION_TOP && draft->row->layout == GT_LAYOUT_MARKER)
        return "must be the first of its batch";
    if (encoder->section != GT_SECTION_TOP && encoder->section != draft->row->section)
        return "cannot share a batch with the records before it";
    if (wanted->owner != encoder->owner || wanted->runs_back)
        return "is of another thread or time than its batch";
    if (!gt_batch_has_room((size_t)(encoder->at - encoder->payload), gt_draft_size(draft)))
        return "does not fit in the 65536 bytes of its batch";
    return NULL;
}

static gotrace_status frame_v2(gotrace_encoder *encoder, gt_draft *draft, const placement *wanted)
{
    const char *name = draft->row->schema.wire_name;
    gt_section section = (gt_section)draft->row->section;
    set_dt(encoder, draft, wanted);
    const char *need = need_for_batch(encoder, draft, wanted);
    if (need && encoder->verbatim)
        return gt_fail(&encoder->failure, GOTRACE_E_MISUSE, draft->offset, "%s record %s", name, need);
    if (need)
        supply_batch(encoder, section == GT_SECTION_EVENTS ? wanted->owner : GOTRACE_NONE,
                     wanted->has_ticks ? wanted->ticks : encoder->ticks);
    unsigned marker = gt_section_marker(encoder->format, section);
    if (encoder->section == GT_SECTION_TOP && draft->row->layout != GT_LAYOUT_MARKER && marker) {
        if (encoder->verbatim)
            return gt_fail(&encoder->failure, GOTRACE_E_MISUSE, draft->offset,
                           "%s record needs a batch that starts with %s", name, gotrace_type_name(marker));
        write_bare(encoder, marker);
    }
    encoder->section = section;
    encoder->generation_open |= section == GT_SECTION_SYNC && encoder->format->ends_generations;
    write_placed(encoder, draft, wanted);
    return GOTRACE_OK;
}

gotrace_status gt_frame_record(gotrace_encoder *encoder, gt_draft *draft, const gotrace_event *event)
{
    const gt_row *row = draft->row;
    if (row->layout == GT_LAYOUT_BATCH) {
        if (!gt_encoder_is_v1(encoder))
            enter_generation(encoder, draft);
        begin_batch(encoder, draft);
        encoder->owner = *argument(draft, owner_field(encoder));
    } else if (row->layout == GT_LAYOUT_EXPERIMENT) {
        enter_generation(encoder, draft);
        gt_frame_end_batch(encoder);
        gt_draft_write(encoder, draft);
    } else if (row->schema.type == GOTRACE_EV_END_OF_GENERATION) {
        end_generation(encoder);
    } else {
        placement wanted = place(encoder, draft, event);
        if (!gt_encoder_is_v1(encoder))
            return frame_v2(encoder, draft, &wanted);
        frame_v1(encoder, draft, &wanted);
    }
    return GOTRACE_OK;
}

gotrace_status gt_frame_end_trace(gotrace_encoder *encoder)
{
    uint64_t size = gotrace_encoder_offset(encoder);
    if (!encoder->verbatim && size == GOTRACE_HEADER_SIZE)
        supply_batch(encoder, encoder->owner, encoder->ticks);
    if (!encoder->verbatim && encoder->generation_open)
        end_generation(encoder);
    gt_frame_end_batch(encoder);
    gt_output_drain(encoder);
    if (encoder->failure.error.status == GOTRACE_E_IO)
        return GOTRACE_E_IO;
    if (encoder->verbatim && size == GOTRACE_HEADER_SIZE)
        return gt_fail(&encoder->failure, GOTRACE_E_TRUNCATED, size, "the trace has a header and no record");
    if (encoder->generation_open)
        return gt_fail(&encoder->failure, GOTRACE_E_TRUNCATED, size,
                       "generation %" PRIu64 " has no EndOfGeneration", encoder->generation);
    return GOTRACE_OK;
}
