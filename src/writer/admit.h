/* Whether an event may be written, which is the same for all formats. */
#ifndef GT_WRITER_ADMIT_H
#define GT_WRITER_ADMIT_H

#include "writer/state.h"

#include <inttypes.h>

static inline gotrace_status gt_refuse(gotrace_writer *writer, const gotrace_event *event, const char *why)
{
    const char *name = gotrace_type_name(event->type);
    return gt_fail(&writer->failure, GOTRACE_E_MISUSE, event->offset, "%s %s", name ? name : "the event",
                   why);
}

static inline gotrace_status gt_writer_outcome(const gotrace_writer *writer)
{
    return gt_writer_is_broken(writer) ? writer->failure.error.status : GOTRACE_OK;
}

/* Checks what needs no model. */
GT_HOT_INLINE gotrace_status gt_admit(gotrace_writer *writer, const gotrace_event *event, unsigned type,
                                      gt_signature signature)
{
    if (GT_UNLIKELY(type >= GT_V2_TYPE_LIMIT || event->schema != &gt_v2_rows[type].schema))
        return gt_refuse(writer, event, "is not of the latest format; the reader's events are");
    if (GT_UNLIKELY((int64_t)event->time < (int64_t)writer->stream_time))
        return gt_fail(&writer->failure, GOTRACE_E_MISUSE, event->offset,
                       "%s has time %" PRIu64 ", which is not from that of the event before, %" PRIu64
                       ", to 2^63",
                       event->schema->wire_name, event->time, writer->stream_time);
    writer->offset = event->offset;
    if (signature.is_of_thread || type == GOTRACE_EV_CPU_SAMPLE || type == GOTRACE_EV_END_OF_GENERATION)
        return GOTRACE_OK;
    if (type == GOTRACE_EV_EXPERIMENTAL_BATCH)
        return event->args[0] > UINT8_MAX || event->data_size > GT_V2_MAX_BATCH
                   ? gt_refuse(writer, event, "has a larger experiment or more data than the format holds")
                   : GOTRACE_OK;
    return type == GOTRACE_EV_CLOCK_SNAPSHOT
               ? GOTRACE_OK
               : gt_refuse(writer, event, "is framing, which the writer makes itself");
}

/* Takes the event through the model, which numbers it in `args`. Those have room for all, and get `count`. */
GT_HOT_INLINE gt_fault gt_apply(gotrace_writer *writer, gt_thread *thread, const gotrace_event *event,
                                unsigned type, size_t count, uint64_t *args, gt_numbering numbering)
{
    const gotrace_text name = gt_event_name(event);
#pragma GCC unroll 6
    for (size_t i = 0; i < GOTRACE_MAX_ARGS; i++)
        if (i < count)
            args[i] = event->args[i];
    /* A pause gets a key of its own, since two with one reason may be open on a goroutine. */
    if (type == GOTRACE_EV_STW_BEGIN)
        args[GT_ARG_PAUSE_KIND] = GT_UNWRITTEN_PAUSE | writer->pause_keys++;
    return gt_model_step(&writer->model, thread, type, args, &name, numbering);
}

GT_COLD static gotrace_status gt_refuse_for(gotrace_writer *writer, const gt_thread *thread,
                                            const gotrace_event *event, gt_fault fault)
{
    return fault == GT_FAILED ? gt_writer_outcome(writer)
                              : gt_fail(&writer->failure, GOTRACE_E_MISUSE, event->offset, "%s",
                                        gt_model_explain(&writer->model, thread, event, fault).text);
}

#endif
