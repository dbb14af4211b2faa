/* Wild times, for salvage. One damaged byte can stamp an event minutes late, and since times never
 * decrease, all that follows would be flattened onto that instant. */
#include "reader/reader.h"

/* Far more than any skew. */
static bool is_long_after(const gotrace_reader *reader, uint64_t ticks, uint64_t other)
{
    return ticks > other && ticks - other > reader->clock.frequency / 10;
}

static void warn_of_wild_time(gotrace_reader *reader, uint64_t offset)
{
    GT_WARN(&reader->warnings, GOTRACE_WARNING_CLOCK_SKEW, 1, offset,
            "a time lies far from those of the batches around it, and was moved among them");
}

/* Whether most segments start on the right side of a bound, which could itself be damaged. */
static bool most_agree(const gotrace_reader *reader, uint64_t bound, bool is_upper)
{
    int64_t votes = 0;
    GT_EACH (const gt_stream, stream, &reader->merge.streams)
        for (const gt_segment *segment = stream->upcoming; segment; segment = segment->next)
            votes += (segment->ticks < bound) == is_upper ? 1 : -1;
    return votes > 0;
}

void gt_doubt_segment_times(gotrace_reader *reader)
{
    /* The runtime takes the snapshot before a generation's first event, and writes stacks after its last. */
    gt_generation *generation = &reader->generation;
    uint64_t opening = most_agree(reader, generation->snapshot.ticks, false) ? generation->snapshot.ticks : 0;
    if (!most_agree(reader, generation->closing_ticks, true))
        generation->closing_ticks = UINT64_MAX;
    uint64_t latest = generation->closing_ticks;
    uint64_t earliest = UINT64_MAX;
    GT_EACH (const gt_stream, stream, &reader->merge.streams) {
        uint64_t previous = opening;
        for (gt_segment *segment = stream->upcoming; segment; segment = segment->next) {
            /* Of two that are out of order, the wrong one is that which does not fit those before. */
            const gt_segment *next = segment->next;
            segment->doubtful = is_long_after(reader, segment->ticks, latest) ||
                                is_long_after(reader, previous, segment->ticks) ||
                                (next && previous && next->ticks >= previous &&
                                 is_long_after(reader, segment->ticks, next->ticks));
            if (segment->doubtful)
                warn_of_wild_time(reader, segment->offset);
            previous = segment->doubtful ? previous : segment->ticks;
            earliest = segment->doubtful ? earliest : GT_MIN(earliest, segment->ticks);
        }
    }
    /* A doubtful segment starts where its stream stands. */
    GT_EACH (gt_stream, stream, &reader->merge.streams)
        stream->run.place.ticks = GT_MIN(earliest, latest);
}

void gt_tame_times(gotrace_reader *reader, gt_stream *stream)
{
    const gt_segment *next = stream->upcoming;
    uint64_t latest = next && !next->doubtful ? next->ticks : reader->generation.closing_ticks;
    uint64_t taken_back = 0;
    for (gotrace_event *event = stream->head; event < stream->end; event++) {
        uint64_t *dt = &event->args[reader->format->dt_index];
        uint64_t before = event->ticks - taken_back - *dt;
        if (is_long_after(reader, before + *dt, latest) && is_long_after(reader, before + *dt, before)) {
            warn_of_wild_time(reader, event->offset);
            taken_back += *dt;
            *dt = 0;
        }
        event->ticks -= taken_back;
    }
    stream->run.place.ticks -= taken_back;
}

void gt_keep_pace(gotrace_reader *reader)
{
    const uint64_t most_overlap = GT_NS_PER_SECOND;
    uint64_t first = UINT64_MAX;
    uint64_t last = 0;
    GT_EACH (const gt_stream, stream, &reader->merge.streams)
        if (stream->head) {
            first = GT_MIN(first, stream->head->ticks);
            last = GT_MAX(last, stream->head->ticks);
        }
    if (first > last || gt_clock_time(&reader->clock, last) + most_overlap >= reader->time)
        return;
    GT_WARN(&reader->warnings, GOTRACE_WARNING_CLOCK_SKEW, 2, reader->delivered,
            "a generation starts long before the last one ended; it and those after it were moved on");
    gt_clock_advance(&reader->clock, reader->time - gt_clock_time(&reader->clock, first));
}
