/* The quick way, for most events: timed records that are numbers alone, and that go on where the last
 * one stopped. It writes what the careful way would, and leaves all else to that. */
#include "encoder/encoder.h"

/* Writes `args` with the time and context of `event`. Returns false, having done nothing, if it cannot. */
GT_HOT_INLINE bool put_plain(gotrace_encoder *encoder, const gt_plain_record *plain, const uint64_t *args,
                             const gotrace_event *event)
{
    size_t dt_index = encoder->format->dt_index;
    uint64_t owner = encoder->knows_owner == GOTRACE_KNOWS_PROC ? event->proc : event->thread;
    uint64_t dt = event->flags & GOTRACE_KNOWS_TICKS ? event->ticks - encoder->ticks : args[dt_index];
    uint64_t ticks = encoder->ticks + dt;
    if (GT_UNLIKELY(ticks < dt || (event->flags & encoder->knows_owner && owner != encoder->owner) ||
                    (plain->mode_index && args[plain->mode_index] > 1)))
        return false;

    size_t count = plain->arg_count - dt_index;
    uint8_t *record = encoder->at;
    uint8_t *first = record + 1 + plain->has_length;
    uint8_t *at = first;
    record[0] = plain->first_byte;
    if (GT_UNLIKELY(dt_index))
        at = gt_varint_put_short(at, *args++);
    at = gt_varint_put_short(at, dt);
#pragma GCC unroll 6
    for (size_t i = 1; i < GOTRACE_MAX_ARGS; i++) {
        if (i == count)
            break;
        at = gt_varint_put_short(at, args[i]);
    }
    if (plain->has_length)
        record[1] = (uint8_t)(at - first); /* six numbers are below 128 bytes */
    encoder->at = at;
    encoder->ticks = ticks;
    return true;
}

GT_NOINLINE static gotrace_status emit_foreign(gotrace_encoder *encoder, const gotrace_event *event)
{
    const gt_row *old = gt_row_of(event->schema);
    gt_plain_upgrade *plan = &encoder->upgrades[old->schema.wire_type % GT_COUNT(encoder->upgrades)];
    if (plan->old != event->schema)
        *plan = gt_upgrade_plan(old, encoder->format);
    if (!plan->row)
        return gt_emit_carefully(encoder, event);
    uint64_t args[GOTRACE_MAX_ARGS];
#pragma GCC unroll 6
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++)
        args[i] = (event->args[plan->sources[i]] & plan->masks[i]) | plan->constants[i];
    if (!put_plain(encoder, &encoder->plain[plan->row->schema.wire_type], args, event))
        return gt_emit_carefully(encoder, event);
    return plan->lossy ? GOTRACE_LOSSY : GOTRACE_OK;
}

gotrace_status gotrace_encoder_emit(gotrace_encoder *encoder, const gotrace_event *event)
{
    if (GT_UNLIKELY(!event->schema || event->resolved || encoder->at >= encoder->plain_end))
        return gt_emit_carefully(encoder, event);
    const gt_plain_record *plain = &encoder->plain[event->schema->wire_type];
    if (GT_UNLIKELY(plain->schema != event->schema))
        return emit_foreign(encoder, event);
    return put_plain(encoder, plain, event->args, event) ? GOTRACE_OK : gt_emit_carefully(encoder, event);
}
