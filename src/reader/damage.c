/* What each mode makes of a fault in the input: a failure, or a warning. */
#include "reader/reader.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

bool gt_skip_damage(gotrace_reader *reader, const gotrace_error *cause, uint64_t size)
{
    if (!gt_is_salvaging(reader) || cause->status == GOTRACE_E_IO) {
        gt_fail_as(&reader->failure, cause);
        return false;
    }
    reader->generation.lossy = true;
    reader->generation.garbled |= cause->status != GOTRACE_E_TRUNCATED;
    if (size)
        GT_WARN(&reader->warnings, GOTRACE_WARNING_SKIPPED, 0, cause->offset, "skipped %" PRIu64 " bytes: %s",
                size, cause->message);
    else
        GT_WARN(&reader->warnings, GOTRACE_WARNING_SKIPPED, 0, cause->offset, "%s", cause->message);
    return true;
}

bool gt_begin_skipping(gotrace_reader *reader, const gotrace_error *cause)
{
    if (!gt_is_salvaging(reader) || cause->status == GOTRACE_E_IO)
        return gt_skip_damage(reader, cause, 0);
    gt_end_skipping(reader, cause->offset);
    gt_fail_as(&reader->postponed, cause);
    reader->skips = true;
    gotrace_decoder_resync(reader->decoder);
    return true;
}

void gt_end_skipping(gotrace_reader *reader, uint64_t offset)
{
    if (reader->skips)
        gt_skip_damage(reader, &reader->postponed.error, offset - reader->postponed.error.offset);
    reader->skips = false;
}

bool gt_refuse_record(gotrace_reader *reader, unsigned type, const char *format, ...)
{
    char cause[GT_MESSAGE_SIZE];
    va_list args;
    va_start(args, format);
    (void)vsnprintf(cause, sizeof cause, format, args);
    va_end(args);
    if (gt_is_salvaging(reader))
        GT_WARN(&reader->warnings, GOTRACE_WARNING_DROPPED, type, reader->offset, "dropped a record: %s",
                cause);
    else
        gt_fail(&reader->failure, GOTRACE_E_CORRUPT, reader->offset, "%s", cause);
    return !gt_has_failed(reader);
}

bool gt_note_batch(gotrace_reader *reader, uint64_t hash, uint64_t offset)
{
    bool repeated =
        gt_map_find(&reader->batches_seen[0], hash) || gt_map_find(&reader->batches_seen[1], hash);
    gt_map_find_or_add(&reader->batches_seen[0], hash);
    reader->generation.garbled |= repeated;
    if (repeated)
        GT_WARN(&reader->warnings, GOTRACE_WARNING_DROPPED, GOTRACE_EV_EVENT_BATCH, offset,
                "dropped a batch that repeats an earlier one");
    return repeated;
}

bool gt_report_missing_id(gotrace_reader *reader, bool of_stack, uint64_t id, const char *user)
{
    const char *what = of_stack ? "stack" : "string";
    /* Go's readers check neither v1 nor CPU samples for this. */
    if (gt_is_strict(reader) && !reader->v1 && user != gt_v2_rows[GOTRACE_EV_CPU_SAMPLE].schema.wire_name)
        gt_fail(&reader->failure, GOTRACE_E_CORRUPT, reader->offset,
                "%s refers to %s %" PRIu64 ", which generation %" PRIu64 " does not define", user, what, id,
                reader->generation.number);
    else
        GT_WARN(&reader->warnings, GOTRACE_WARNING_MISSING_ID, of_stack, reader->offset,
                "%s refers to %s %" PRIu64 ", which is missing from its table and reads as empty", user, what,
                id);
    return !gt_has_failed(reader);
}

bool gt_report_missing_ids(gotrace_reader *reader, const gotrace_event *event)
{
    for (size_t i = 0; i < event->schema->arg_count; i++) {
        unsigned storage = event->schema->fields[i].storage;
        bool of_stack = storage == GOTRACE_STORAGE_STACK_ID;
        const gt_table *table = of_stack ? &reader->tables.stacks : &reader->tables.strings;
        if ((of_stack || storage == GOTRACE_STORAGE_STRING_ID) && !gt_table_find(table, event->args[i]) &&
            !gt_report_missing_id(reader, of_stack, event->args[i], event->schema->wire_name))
            return false;
    }
    return true;
}

void gt_report_skew(gotrace_reader *reader, const gt_stream *stream, uint64_t offset, uint64_t ticks)
{
    const char *owner = reader->v1 ? "proc" : "thread";
    uint64_t skew = gt_clock_span(&reader->clock, ticks);
    if (reader->v1 && gt_is_strict(reader)) {
        gt_fail(&reader->failure, GOTRACE_E_CORRUPT, offset,
                "clock skew: an event of proc %" PRId64 " is stamped %" PRIu64
                " ns before one that precedes it",
                (int64_t)stream->node.id, skew);
    } else if (!reader->generation.lossy && !gt_is_strict(reader)) {
        gt_warning *warning = gt_warning_count(&reader->warnings, GOTRACE_WARNING_CLOCK_SKEW, 0);
        if (warning->warning.count > 1 && skew <= reader->worst_skew)
            return;
        reader->worst_skew = skew;
        gt_warning_say(warning, offset,
                       "clock skew: at worst, an event of %s %" PRId64 " is stamped %" PRIu64
                       ".%03u us before "
                       "one that precedes it; times were lifted to keep the order",
                       owner, (int64_t)stream->node.id, skew / 1000, (unsigned)(skew % 1000));
    }
}
