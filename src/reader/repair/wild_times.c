/* Wild times, for salvage. One damaged byte can stamp an event minutes late, and since times never
 * decrease, all that follows would be flattened onto that instant. So before a generation is ordered, each
 * time is held against those that other batches bear out, and the segments are corrected. */
#include "reader/repair/repair.h"

#include <inttypes.h>

/* The stretch that a generation's events must lie in, in ticks. */
typedef struct {
    uint64_t usual;   /* half of the bytes are in batches that begin no later */
    uint64_t far;     /* a distance from that at which a batch needs another's support */
    uint64_t opening; /* 0 if it is not known */
    uint64_t first;
    uint64_t last; /* UINT64_MAX if it is not known */
    uint64_t slack;
    bool suspects_all; /* v1: damage may have left no mark on a segment */
} time_bounds;

static bool is_long_after(const time_bounds *bounds, uint64_t ticks, uint64_t other)
{
    return ticks > other && ticks - other > bounds->slack;
}

static void warn_of_wild_time(gt_policy *policy, uint64_t offset)
{
    GT_POLICY_WARN(policy, CLOCK_SKEW, 1, offset,
                   "a time lies far from those of the batches around it, and was moved among them");
}

/* Whether most segments start on the right side of a bound, which could itself be damaged. */
static bool most_agree(const gt_policy *policy, uint64_t bound, bool is_upper)
{
    int64_t votes = 0;
    GT_EACH (const gt_track, track, &policy->generation->tracks)
        for (const gt_segment *segment = track->first; segment; segment = segment->next)
            votes += segment->continues_batch ? 0 : (segment->ticks < bound) == is_upper ? 1 : -1;
    return votes > 0;
}

/* Sets `usual`, and marks the batches that lie far from it and from each other. Stray bytes mostly read as
 * small numbers, so two early batches are no support for each other. */
static bool mark_lone_batches(gt_policy *policy, time_bounds *bounds)
{
    gt_heap by_time = {0};
    gt_memory *memory = &policy->context->memory;
    size_t batches = 0;
    GT_EACH (gt_track, track, &policy->generation->tracks)
        for (gt_segment *segment = track->first; segment; segment = segment->next)
            if (!segment->continues_batch &&
                !gt_heap_push(memory, &by_time, (gt_heap_entry){segment->ticks, batches++, segment}))
                return false;
    gt_heap_entry *sorted = gt_heap_sort(&by_time);
    /* A batch counts for its bytes only up to a point, since a stray header may head many. */
    const size_t most_weight = 256;
    uint64_t weight = 0;
    for (size_t i = 0; i < batches; i++)
        weight += GT_MIN(((const gt_segment *)sorted[i].item)->size + 1, most_weight);
    for (size_t i = 0, below = 0; below * 2 <= weight && i < batches; i++) {
        below += GT_MIN(((const gt_segment *)sorted[i].item)->size + 1, most_weight);
        bounds->usual = sorted[i].key;
    }
    for (size_t i = 0; i < batches; i++) {
        uint64_t ticks = sorted[i].key;
        bool supported = (i > 0 && ticks - sorted[i - 1].key <= bounds->far) ||
                         (i + 1 < batches && sorted[i + 1].key - ticks <= bounds->far);
        ((gt_segment *)sorted[i].item)->has_wild_time =
            GT_DISTANCE(ticks, bounds->usual) > bounds->far && (!supported || ticks < bounds->usual / 2);
    }
    gt_vector_free(memory, &by_time.entries);
    return true;
}

static const gt_segment *next_batch(const gt_segment *segment)
{
    do
        segment = segment->next;
    while (segment && (segment->continues_batch || segment->has_wild_time));
    return segment;
}

/* Marks the batches that lie outside the generation's own clock records, or out of their track's order. */
static void mark_misplaced_batches(gt_policy *policy, time_bounds *bounds)
{
    GT_EACH (const gt_track, track, &policy->generation->tracks) {
        uint64_t previous = bounds->opening;
        for (gt_segment *segment = track->first; segment; segment = segment->next) {
            if (segment->continues_batch || segment->has_wild_time)
                continue;
            /* Of two that are out of order, the wrong one is that which does not fit those before. */
            const gt_segment *next = next_batch(segment);
            segment->has_wild_time = is_long_after(bounds, segment->ticks, bounds->last) ||
                                     is_long_after(bounds, previous, segment->ticks) ||
                                     (next && previous && next->ticks >= previous &&
                                      is_long_after(bounds, segment->ticks, next->ticks));
            previous = segment->has_wild_time ? previous : segment->ticks;
            bounds->first = segment->has_wild_time ? bounds->first : GT_MIN(bounds->first, segment->ticks);
        }
    }
    bounds->first = GT_MIN(bounds->first, bounds->last);
}

/* The latest time that a batch's header gives, or that two tracks reach. */
static uint64_t latest_supported_time(const gt_policy *policy, const time_bounds *bounds)
{
    uint64_t highest = 0;
    uint64_t second = 0;
    uint64_t latest_start = 0;
    GT_EACH (const gt_track, track, &policy->generation->tracks) {
        uint64_t end = 0;
        for (const gt_segment *segment = track->first, *batch = segment; segment; segment = segment->next) {
            batch = segment->continues_batch ? batch : segment;
            if (batch->has_wild_time)
                continue;
            bool is_damaged = segment->is_damaged || bounds->suspects_all;
            end = GT_MAX(end, is_damaged ? batch->ticks : segment->last_ticks);
            if (segment->last_ticks - batch->ticks <= bounds->far)
                end = GT_MAX(end, segment->last_ticks);
            latest_start = GT_MAX(latest_start, is_damaged ? batch->ticks : GT_MAX(batch->ticks, end));
        }
        second = GT_MAX(second, GT_MIN(highest, end));
        highest = GT_MAX(highest, end);
    }
    return GT_MAX(latest_start, second ? second : highest);
}

/* Ends the segment before each event with a wild `dt`, and goes on in one whose clock is set back by that.
 * Adds what it takes to `*taken_back`, and returns the last part. NULL is a failure. */
static gt_segment *remove_wild_steps(gt_policy *policy, const time_bounds *bounds, gt_segment *segment,
                                     uint64_t latest, uint64_t *taken_back)
{
    gt_memory *memory = &policy->context->memory;
    uint8_t *buffer = segment->bytes ? NULL : gt_allocate(memory, segment->size + GT_RUN_MARGIN);
    const uint8_t *bytes = buffer ? gt_read_segment(policy->streams, segment, buffer) : segment->bytes;
    const gt_segment whole = *segment;
    gt_record_cursor cursor = {policy->streams->grammar, bytes, whole.size, whole.offset,
                               .place.ticks = whole.ticks};
    const gotrace_event *event = &cursor.record;
    uint64_t seq = whole.seq;
    for (uint64_t before = whole.ticks; bytes && segment && gt_next_record(&cursor);
         before = cursor.place.ticks) {
        uint64_t dt = cursor.place.ticks - before;
        /* A v1 counter may step back a little. */
        bool is_wild = dt > INT64_MAX
                           ? -dt > bounds->far
                           : dt > bounds->slack && is_long_after(bounds, cursor.place.ticks, latest);
        gt_segment *rest = is_wild ? gt_generation_take(policy->generation, sizeof *rest) : NULL;
        if (rest) {
            size_t at = cursor.at - cursor.record_size;
            warn_of_wild_time(policy, event->offset);
            *rest = (gt_segment){.next = whole.next,
                                 .bytes = whole.bytes ? whole.bytes + at : NULL,
                                 .offset = event->offset,
                                 .ticks = before - dt,
                                 .seq = seq,
                                 .size = whole.size - at};
            segment->size = (size_t)(event->offset - segment->offset);
            segment->next = rest;
            cursor.place.ticks = before;
            *taken_back += dt;
        }
        segment = is_wild ? rest : segment;
        seq += gt_row_has_dt(gt_row_of(event->schema)) ? event->args[0] : 0;
    }
    gt_release(memory, buffer);
    if (segment)
        segment->last_ticks = cursor.place.ticks;
    return bytes ? segment : NULL;
}

static bool correct_track(gt_policy *policy, const time_bounds *bounds, gt_track *track)
{
    uint64_t reached = bounds->first;
    uint64_t taken_back = 0;
    uint64_t latest = 0;
    for (gt_segment *segment = track->first; segment; segment = segment->next) {
        if (!segment->continues_batch) {
            const gt_segment *next = next_batch(segment);
            latest = next ? next->ticks : bounds->last;
            taken_back = segment->has_wild_time ? segment->ticks - reached : 0;
            if (segment->has_wild_time)
                warn_of_wild_time(policy, segment->offset);
        }
        segment->ticks -= taken_back;
        segment->last_ticks -= taken_back;
        if ((segment->is_damaged || bounds->suspects_all ||
             is_long_after(bounds, segment->last_ticks, latest)) &&
            !(segment = remove_wild_steps(policy, bounds, segment, latest, &taken_back)))
            return false;
        reached = segment->last_ticks;
    }
    return true;
}

/* Stray bytes that read as a v1 batch have a wild time, and mostly a proc that does not exist. */
static void drop_stray_tracks(gt_policy *policy)
{
    gt_map *tracks = &policy->generation->tracks;
    const size_t count = tracks->count;
    GT_EACH (gt_track, track, tracks) {
        const uint64_t offset = track->first->offset;
        uint64_t size = 0;
        bool is_wild = true;
        for (const gt_segment *segment = track->first; segment; segment = segment->next) {
            size += segment->size;
            is_wild &= segment->continues_batch || segment->has_wild_time;
        }
        if (track->node.id == GOTRACE_NONE || track->node.id < count - 1 ||
            !(is_wild || gt_is_absurd_proc(track->node.id, count, size / 4)))
            continue;
        GT_POLICY_WARN(policy, DROPPED, GOTRACE_EV_PROC_STATUS, offset,
                       "set aside %" PRIu64 " bytes that read as events of proc %" PRIu64
                       ", which nothing else bears out",
                       size, track->node.id);
        gt_map_remove(tracks, track);
    }
}

static void drop_stray_samples(gt_policy *policy, const time_bounds *bounds)
{
    gt_heap_entry *events = gt_heap_sort(&policy->generation->side_events);
    size_t kept = 0;
    for (size_t i = 0; i < gt_heap_count(&policy->generation->side_events); i++) {
        const gotrace_event *event = &((const gt_side_event *)events[i].item)->event;
        bool is_stray = event->type == GOTRACE_EV_CPU_SAMPLE &&
                        (is_long_after(bounds, event->ticks, bounds->last) ||
                         (event->ticks < bounds->first && bounds->first - event->ticks > bounds->far));
        if (is_stray)
            GT_POLICY_WARN(policy, DROPPED, event->type, event->offset,
                           "set aside a CPU sample whose time lies far from all others");
        else
            events[kept++] = events[i];
    }
    policy->generation->side_events.entries.size = kept * sizeof *events;
}

bool gt_correct_wild_times(gt_policy *policy, uint64_t frequency)
{
    gt_generation *generation = policy->generation;
    const bool is_v1 = gt_generation_is_v1(generation);
    const bool has_wrong_bytes = policy->damage.has_wrong_bytes;
    const uint64_t second = frequency;
    time_bounds bounds = {
        .far = GT_MIN(second, UINT64_MAX / 64) * 60, .first = UINT64_MAX, .slack = second / 10};
    bounds.suspects_all = has_wrong_bytes && is_v1;
    if (!generation->tracks.count)
        return true;
    if (has_wrong_bytes && !mark_lone_batches(policy, &bounds))
        return false;
    /* The runtime takes the snapshot before a generation's first event, and writes stacks after its last. */
    bool has_closing = most_agree(policy, generation->stack_table_ticks, true) &&
                       (!has_wrong_bytes || generation->stack_table_ticks / 4 <= bounds.usual + bounds.far);
    bounds.opening = most_agree(policy, generation->snapshot.ticks, false) ? generation->snapshot.ticks : 0;
    bounds.last = has_closing ? generation->stack_table_ticks : UINT64_MAX;
    mark_misplaced_batches(policy, &bounds);
    if (has_wrong_bytes && is_v1)
        drop_stray_tracks(policy);
    if (has_wrong_bytes && !has_closing)
        bounds.last = latest_supported_time(policy, &bounds);
    if (bounds.last != UINT64_MAX && (has_wrong_bytes || is_v1))
        bounds.slack = GT_MIN(bounds.slack,
                              GT_MAX((bounds.last - GT_MIN(bounds.first, bounds.last)) / 8, second / 10000));
    GT_EACH (gt_track, track, &generation->tracks)
        if (!correct_track(policy, &bounds, track))
            return false;
    if (has_wrong_bytes) {
        drop_stray_samples(policy, &bounds);
        if (GT_DISTANCE(generation->snapshot.ticks, bounds.first) > bounds.far)
            generation->snapshot.ticks = bounds.first;
    }
    return true;
}
