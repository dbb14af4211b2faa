/* Splits the input into streams. A program that restarts on the same pipe writes a new header, and may have
 * been killed anywhere in its last trace. But a log may hold the bytes of a header too. */
#include "recorder/recorder.h"

#include <string.h>

/* How many of the bytes at hand come before anything that may be a new header. */
static size_t count_plain_bytes(const gotrace_recorder *recorder, size_t size, bool is_last)
{
    const gt_input_state *input = &recorder->input;
    const uint8_t *bytes = recorder->chunk;
    uint64_t searched = GT_MAX(input->searched, input->stream_start + 1);
    size_t at = (size_t)GT_MIN(GT_MAX(searched, input->followed) - input->followed, size);
    for (const uint8_t *found; (found = memchr(bytes + at, 'g', size - at)); at++) {
        at = (size_t)(found - bytes);
        if (gt_may_be_header(found, size - at) && (!is_last || size - at >= GOTRACE_HEADER_SIZE))
            return at;
    }
    return size;
}

static bool has_header_at(const gotrace_recorder *recorder, uint64_t offset)
{
    uint8_t bytes[GOTRACE_HEADER_SIZE];
    return gt_window_copy(&recorder->window, offset, bytes, sizeof bytes) == sizeof bytes &&
           gt_may_be_header(bytes, sizeof bytes);
}

/* A header inside a batch is only text if the batch decodes to its end, and what comes after it follows on.
 * The probe finds that out, while the input waits at the header. */

typedef enum { UNDECIDED, TEXT, HEADER } probe_result;

static probe_result continue_probe(gotrace_recorder *recorder)
{
    gt_probe *probe = &recorder->input.probe;
    uint64_t header_end = recorder->input.followed + GOTRACE_HEADER_SIZE;
    probe->cursor.end = recorder->window.end;
    for (;;) {
        gotrace_event record;
        gotrace_status status = gt_window_cursor_next(&probe->cursor, &record);
        uint64_t at = probe->start + gotrace_decoder_offset(probe->cursor.decoder) - GOTRACE_HEADER_SIZE;
        bool is_past_batch = probe->batch_end && at >= probe->batch_end;
        if (status == GOTRACE_NEED_INPUT && !recorder->input.is_finished)
            return UNDECIDED;
        if (status != GOTRACE_OK)
            return is_past_batch && (at == recorder->window.end || has_header_at(recorder, at)) ? TEXT
                                                                                                : HEADER;
        uint64_t generation;
        if (gotrace_event_number(&record, GOTRACE_FIELD_GENERATION, &generation)) {
            if (probe->batch_end)
                return generation - probe->generation < 2 && record.ticks >= probe->ticks / 2 ? TEXT : HEADER;
            probe->batch_end = at + gt_event_number(&record, GOTRACE_FIELD_SIZE);
            probe->generation = generation;
            probe->ticks = record.ticks;
        }
        if (probe->batch_end < header_end)
            return HEADER;
    }
}

/* Decides whether the header that the input has come to is a real one. */
static probe_result probe_header(gotrace_recorder *recorder)
{
    gt_input_state *input = &recorder->input;
    if (!input->probe.start) {
        uint64_t start = gt_recorder_batch_start(recorder);
        if (!recorder->live.format || start == input->followed)
            return HEADER;
        input->probe = (gt_probe){.start = start,
                                  .cursor = gt_window_cursor_open(&recorder->window, recorder->spare_decoder,
                                                                  recorder->live.header, start, start)};
    }
    probe_result result = continue_probe(recorder);
    if (result == TEXT)
        input->searched = input->probe.batch_end;
    if (result != UNDECIDED)
        input->probe.start = 0;
    return result;
}

/* Makes the stream's failure a break, which the next stream does not inherit. */
static void report_break(gotrace_recorder *recorder, uint64_t offset)
{
    recorder->live.fatal.error.offset = offset;
    gt_recorder_interrupt(recorder, &recorder->live.fatal.error);
    gt_failure_clear(&recorder->live.fatal);
}

static void follow(gotrace_recorder *recorder)
{
    gt_live *live = &recorder->live;
    gt_recorder_follow(recorder);
    /* An earlier stream was readable, so a later one may be: skip this one, and go on. */
    if (recorder->input.stream_start && !live->format && live->fatal.error.status) {
        report_break(recorder, recorder->input.stream_start);
        live->is_unreadable = true;
    }
}

static void end_stream(gotrace_recorder *recorder)
{
    gotrace_decoder_finish(recorder->decoder);
    if (!recorder->live.is_unreadable)
        follow(recorder);
}

static void change_stream(gotrace_recorder *recorder)
{
    gt_input_state *input = &recorder->input;
    end_stream(recorder);
    if (recorder->live.fatal.error.status == GOTRACE_E_TRUNCATED)
        report_break(recorder, input->followed);
    if (recorder->live.fatal.error.status)
        return;
    gt_recorder_forget_stream(recorder, input->followed);
    input->stream_start = input->followed;
}

/* The decoder gets a copy, since a patch moves the window's bytes. */
static void feed_decoder(gotrace_recorder *recorder, size_t size)
{
    recorder->input.followed += size;
    if (recorder->live.is_unreadable) {
        gt_window_trim(&recorder->window, recorder->input.followed);
        return;
    }
    gotrace_decoder_feed(recorder->decoder, recorder->chunk, size);
    follow(recorder);
}

void gt_recorder_advance(gotrace_recorder *recorder)
{
    gt_input_state *input = &recorder->input;
    const gt_stream_window *window = &recorder->window;
    while (!recorder->live.fatal.error.status && input->followed < window->end) {
        if (!input->probe.start) {
            size_t size = gt_window_copy(window, input->followed, recorder->chunk, sizeof recorder->chunk);
            bool is_last = input->is_finished && input->followed + size == window->end;
            size_t plain = count_plain_bytes(recorder, size, is_last);
            if (plain) {
                feed_decoder(recorder, plain);
                continue;
            }
            if (size < GOTRACE_HEADER_SIZE)
                return;
        }
        probe_result result = probe_header(recorder);
        if (result == UNDECIDED)
            return;
        if (result == HEADER)
            change_stream(recorder);
    }
    if (input->is_finished && !recorder->live.fatal.error.status)
        end_stream(recorder);
}
