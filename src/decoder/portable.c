/* The reference kernel. */
#include "decoder/plain.h"

size_t gt_decode_portable(gt_kernel *kernel, gt_run *run, gotrace_event *events, size_t capacity)
{
    if (run->end - run->at < GT_RUN_MARGIN || !kernel->shapes[*run->at].arg_count)
        return 0;
    const uint8_t *at = run->at;
    const uint8_t *last = run->end - GT_RUN_MARGIN;
    const size_t dt_index = kernel->dt_index;
    gt_place place = run->place;
    gotrace_event *event = events;
    for (; event < events + capacity && at <= last; event++) {
        const uint8_t *next = gt_plain_event(kernel, at, run->end, event);
        if (!next)
            break;
        place.ticks += event->args[dt_index];
        event->offset = place.offset;
        event->ticks = place.ticks;
        event->time = 0;
        event->thread = place.thread;
        event->proc = place.proc;
        event->goroutine = GOTRACE_NONE;
        place.offset += (size_t)(next - at);
        at = next;
    }
    run->at = at;
    run->place = place;
    return (size_t)(event - events);
}
