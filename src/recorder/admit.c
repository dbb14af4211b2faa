/* The way of a whole generation: through the reader and the rules, perhaps a patch, and into the window. */
#include "recorder/recorder.h"

#include "reader/reader.h"

#include <inttypes.h>
#include <string.h>

/* Generations overlap a little, and the reader lifts the first times of one to the end of the last. At the
 * head of a snapshot they stay as they are. */
static uint64_t unlifted_start(const gotrace_reader *reader, const gotrace_event *events, size_t count)
{
    uint64_t start = events->time;
    for (size_t i = 0; i < count; i++)
        if (events[i].ticks && events[i].type != GOTRACE_EV_EXPERIMENTAL_BATCH &&
            events[i].type != GOTRACE_EV_END_OF_GENERATION)
            start = GT_MIN(start, gt_reader_time_of(reader, events[i].ticks));
    return start;
}

/* Takes the reader's events until it stops, or a generation is over: then the result is GOTRACE_OK. */
static gotrace_status monitor_events(gotrace_recorder *recorder)
{
    gotrace_event *events = recorder->events;
    uint64_t origin = recorder->live.arrival.outline.start - recorder->live.reader_bias;
    size_t count;
    gotrace_status status;
    while ((status = gotrace_reader_read(recorder->reader, events, GT_COUNT(recorder->events), &count)) ==
           GOTRACE_OK) {
        if (!recorder->monitor.in_generation)
            recorder->live.arrival.start_time = unlifted_start(recorder->reader, events, count);
        if (!gt_monitor_follow(&recorder->monitor, events, count) ||
            !gt_patch_notes_take(&recorder->notes, events, count, origin))
            return GOTRACE_E_NO_MEMORY;
        if (recorder->options.on_events) {
            for (size_t i = 0; recorder->live.reader_bias && i < count; i++)
                events[i].offset += recorder->live.reader_bias;
            recorder->options.on_events(recorder->options.context, events, count);
        }
        if (events[count - 1].type == GOTRACE_EV_END_OF_GENERATION)
            break;
    }
    return status;
}

static bool read_generation(gotrace_recorder *recorder, uint64_t proof)
{
    gt_live *live = &recorder->live;
    if (!live->reader_is_current) {
        gotrace_reader_reset(recorder->reader);
        gotrace_reader_feed(recorder->reader, live->header, GOTRACE_HEADER_SIZE);
        live->fed = live->arrival.outline.start;
        live->reader_bias = live->fed - GOTRACE_HEADER_SIZE;
        live->reader_is_current = true;
        memset(live->flaw_counts, 0, sizeof live->flaw_counts);
    }
    if (!gt_patch_notes_begin(&recorder->notes, live->arrival.outline.end - live->arrival.outline.start))
        return false;
    uint64_t end = proof ? proof : live->arrival.outline.end;
    gotrace_status status;
    while ((status = monitor_events(recorder)) == GOTRACE_NEED_INPUT) {
        if (live->fed == end) {
            gotrace_reader_finish(recorder->reader);
            live->reader_is_current = false;
            continue;
        }
        gotrace_text piece = gt_window_input_piece(&recorder->window, live->fed, end);
        gotrace_reader_feed(recorder->reader, piece.data, piece.size);
        live->fed += piece.size;
    }
    const gotrace_error *fault = gotrace_reader_error(recorder->reader);
    if (status == GOTRACE_END)
        gt_fail(&recorder->refusal, GOTRACE_E_CORRUPT, live->arrival.outline.start,
                "generation %" PRIu64 " has no events", live->arrival.outline.number);
    else if (status != GOTRACE_OK && status != GOTRACE_E_NO_MEMORY)
        gt_fail(&recorder->refusal, status, fault->offset + live->reader_bias, "%s", fault->message);
    return status == GOTRACE_OK;
}

bool gt_recorder_admit(gotrace_recorder *recorder, uint64_t proof)
{
    gt_monitor *monitor = &recorder->monitor;
    gt_stream_window *window = &recorder->window;
    if (recorder->has_next_rules)
        gt_monitor_set_rules(monitor, recorder->next_rules, recorder->next_rule_count);
    recorder->has_next_rules = false;
    uint64_t start = gt_window_position(window, recorder->live.arrival.outline.start);
    if (!read_generation(recorder, proof) || gt_recorder_mend(recorder, proof != 0) != GOTRACE_OK ||
        !gt_vector_reserve(&recorder->working, &recorder->parts,
                           (window->blocks.count + 1) * sizeof(gotrace_text)))
        return false;
    gt_kept *kept = gt_map_put(&recorder->working, &window->generations, start, sizeof *kept);
    if (!kept)
        return false;
    *kept = (gt_kept){kept->node, gt_window_position(window, recorder->live.arrival.outline.end),
                      recorder->live.arrival.start_time, monitor->end_time};
    recorder->stats.generations++;

    /* Cooldowns start only now that it is sure that the generation is kept. */
    for (size_t i = 0; i < monitor->trigger_count; i++) {
        gt_trigger *trigger = &monitor->triggers[i];
        if (trigger->worst.found) {
            trigger->has_fired = true;
            trigger->fired_at = monitor->elapsed;
            gt_recorder_add_finding(recorder, &trigger->worst);
        }
    }
    gt_recorder_add_request(recorder);
    if (kept->end_time - recorder->pending.findings[0].report.time >= recorder->options.after)
        gt_recorder_deliver(recorder);
    if (!recorder->pending.count)
        gt_recorder_drop_old(recorder);
    return true;
}
