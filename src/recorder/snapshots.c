/* Which generations are kept, and when they go out as a snapshot. */
#include "recorder/recorder.h"

#include <string.h>

void gt_recorder_deliver(gotrace_recorder *recorder)
{
    gt_pending_snapshot *pending = &recorder->pending;
    const gt_kept *oldest = gt_window_oldest(&recorder->window);
    const gt_kept *newest = gt_window_newest(&recorder->window);
    if (!pending->count)
        return;
    const gotrace_report *reports[GT_COUNT(pending->findings)];
    for (size_t i = 0; i < pending->count; i++)
        reports[i] = &pending->findings[i].report;
    gotrace_text *parts = recorder->parts.data;
    size_t count = 0;
    parts[count++] = (gotrace_text){(const char *)recorder->live.header, GOTRACE_HEADER_SIZE};
    for (uint64_t at = oldest->node.id; at < newest->end; at += parts[count++].size)
        parts[count] = gt_window_piece(&recorder->window, at, newest->end);
    gotrace_snapshot snapshot = {.parts = parts,
                                 .part_count = count,
                                 .reports = reports,
                                 .report_count = pending->count,
                                 .size = GOTRACE_HEADER_SIZE + newest->end - oldest->node.id,
                                 .generations = recorder->window.generations.count,
                                 .start_time = oldest->start_time,
                                 .end_time = newest->end_time};
    pending->count = 0;
    recorder->stats.snapshots++;
    if (recorder->options.on_snapshot)
        recorder->options.on_snapshot(recorder->options.context, &snapshot);
}

void gt_recorder_add_finding(gotrace_recorder *recorder, const gt_finding *finding)
{
    gt_pending_snapshot *pending = &recorder->pending;
    uint64_t unix_offset = recorder->monitor.unix_offset;
    for (size_t i = 0; i < pending->count; i++)
        if (strcmp(pending->findings[i].rule, finding->rule) == 0)
            return;
    if (pending->count == GT_COUNT(pending->findings)) /* only if the rules changed during the wait */
        gt_recorder_deliver(recorder);
    uint64_t since = finding->report.start_time;
    pending->since = pending->count ? GT_MIN(pending->since, since) : since;
    gt_finding *copy = &pending->findings[pending->count++];
    gt_finding_set(copy, finding->report);
    copy->report.wall_time = unix_offset ? copy->report.time + unix_offset : 0;
}

void gt_recorder_add_request(gotrace_recorder *recorder)
{
    const gt_kept *newest = gt_window_newest(&recorder->window);
    gt_finding *request = &recorder->monitor.request;
    if (!request->found || !newest)
        return;
    if (request->report.time == 0 || request->report.time > newest->end_time)
        request->report.start_time = request->report.time = newest->end_time;
    request->found = false;
    gt_recorder_add_finding(recorder, request);
}

void gt_recorder_interrupt(gotrace_recorder *recorder, const gotrace_error *cause)
{
    gt_failure copy; /* the cause may be the reader's, or change in a callback */
    if (cause)
        gt_fail_as(&copy, cause);
    gt_recorder_deliver(recorder);
    gt_map_clear(&recorder->window.generations);
    gt_monitor_interrupt(&recorder->monitor);
    recorder->live.reader_is_current = false;
    if (cause && recorder->options.on_drop)
        recorder->options.on_drop(recorder->options.context, &copy.error);
}

void gt_recorder_forget_stream(gotrace_recorder *recorder, uint64_t offset)
{
    gt_recorder_interrupt(recorder, NULL);
    recorder->live = (gt_live){0};
    gt_monitor_forget_ignored(&recorder->monitor);
    gotrace_reader_reset(recorder->reader);
    gt_decoder_start(recorder->decoder, (gt_source){.kind = GT_SOURCE_NONE}, offset);
}

void gt_recorder_make_room(gotrace_recorder *recorder, uint64_t end)
{
    gt_stream_window *window = &recorder->window;
    end = gt_window_position(window, end);
    for (gt_kept *oldest; (oldest = gt_window_oldest(window)) &&
                          GOTRACE_HEADER_SIZE + end - oldest->node.id > recorder->options.max_size;) {
        const gt_kept *next = (const gt_kept *)oldest->node.next;
        if (!next || next->end_time >= recorder->pending.since)
            gt_recorder_deliver(recorder);
        gt_map_remove(&window->generations, oldest);
    }
}

/* This comes after a snapshot, so that one looks back the whole age from any cause in its last generation. */
void gt_recorder_drop_old(gotrace_recorder *recorder)
{
    gt_stream_window *window = &recorder->window;
    uint64_t age = GT_MAX(recorder->options.max_age, recorder->monitor.spans.overall.greatest);
    uint64_t now = gt_window_newest(window)->end_time;
    while (now - gt_window_oldest(window)->end_time > age)
        gt_map_remove(&window->generations, gt_window_oldest(window));
}
