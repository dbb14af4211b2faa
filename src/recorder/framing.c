/* Follows a stream's batches, hands on each generation that is whole, and goes on after damage. */
#include "recorder/recorder.h"

#include <inttypes.h>

static void drop(gotrace_recorder *recorder, const gotrace_error *cause)
{
    gt_arrival *arrival = &recorder->live.arrival;
    if (arrival->state == GT_ARRIVING) {
        arrival->state = GT_DISCARDING;
        recorder->stats.dropped++;
    }
    gt_recorder_interrupt(recorder, cause);
}

static void close_generation(gotrace_recorder *recorder, uint64_t proof)
{
    if (!gt_recorder_admit(recorder, proof))
        drop(recorder, &recorder->refusal.error);
    recorder->live.arrival.state = GT_BETWEEN;
}

/* For where the input breaks off, or goes wrong. */
static void close_if_whole(gotrace_recorder *recorder)
{
    const gt_live *live = &recorder->live;
    if (live->arrival.state == GT_ARRIVING && gt_outline_may_end(&live->arrival.outline, live->format))
        close_generation(recorder, 0);
}

/* For a batch that is not of the generation at hand. */
static void change_generation(gotrace_recorder *recorder, gt_boundary boundary, const gotrace_event *header)
{
    gt_arrival *arrival = &recorder->live.arrival;
    uint64_t number = gt_event_number(header, GOTRACE_FIELD_GENERATION);
    if (arrival->state == GT_ARRIVING && boundary == GT_NEXT_BATCH)
        close_generation(recorder, gotrace_decoder_offset(recorder->decoder));
    close_if_whole(recorder);
    if (arrival->state == GT_ARRIVING) {
        gt_fail(&recorder->refusal, GOTRACE_E_TRUNCATED, header->offset,
                "generation %" PRIu64 " breaks off, and %" PRIu64 " begins", arrival->outline.number, number);
        drop(recorder, &recorder->refusal.error);
    } else if (number != arrival->outline.number + 1) {
        gt_recorder_interrupt(recorder, NULL);
    }
    *arrival = (gt_arrival){.state = GT_ARRIVING};
}

static void extend_generation(gotrace_recorder *recorder, const gotrace_event *record, uint64_t end)
{
    gt_outline *outline = &recorder->live.arrival.outline;
    uint64_t cap = recorder->options.max_size;
    if (recorder->live.arrival.state != GT_ARRIVING)
        return;
    gt_outline_extend(outline, record, end);
    gt_recorder_make_room(recorder, end);
    if (GOTRACE_HEADER_SIZE + end - outline->start <= cap)
        return;
    gt_fail(&recorder->refusal, GOTRACE_E_LIMIT, outline->start,
            "generation %" PRIu64 " is larger than the cap of %" PRIu64 " bytes", outline->number, cap);
    drop(recorder, &recorder->refusal.error);
}

static void take_record(gotrace_recorder *recorder, const gotrace_event *record)
{
    gt_arrival *arrival = &recorder->live.arrival;
    uint64_t end = gotrace_decoder_offset(recorder->decoder);
    uint64_t size = gt_event_number(record, GOTRACE_FIELD_SIZE);
    gt_failure fault;
    gt_boundary boundary = gt_find_boundary(&arrival->outline, recorder->live.format, record, &fault);
    bool is_marker = record->type == GOTRACE_EV_END_OF_GENERATION;
    if (!is_marker && (boundary != GT_OWN_BATCH || arrival->state == GT_BETWEEN))
        change_generation(recorder, boundary, record);
    arrival->batch_start = record->offset;
    arrival->in_payload = size > 0;
    arrival->section = GT_SECTION_TOP;
    extend_generation(recorder, record, end + size);
    if (is_marker && arrival->state == GT_ARRIVING)
        close_generation(recorder, end);
    else if (is_marker)
        gt_recorder_interrupt(recorder, NULL);
    arrival->state = is_marker ? GT_BETWEEN : arrival->state;
}

static gotrace_status skip_payload(gotrace_recorder *recorder)
{
    gt_arrival *arrival = &recorder->live.arrival;
    const uint8_t *bytes;
    size_t size;
    gotrace_status status;
    while ((status = gt_decoder_take_payload(recorder->decoder, &bytes, &size)) == GOTRACE_OK)
        if (arrival->section == GT_SECTION_TOP)
            arrival->section = gt_batch_section(gt_decoder_grammar(recorder->decoder), *bytes);
    if (status != GOTRACE_END)
        return status;
    arrival->in_payload = false;
    gt_outline_add_section(&arrival->outline, arrival->section);
    return GOTRACE_OK;
}

static gotrace_status take_header(gotrace_recorder *recorder)
{
    gt_live *live = &recorder->live;
    unsigned version;
    gotrace_status status = gotrace_decoder_version(recorder->decoder, &version);
    if (status != GOTRACE_OK)
        return status < 0 ? gt_fail_as(&live->fatal, gotrace_decoder_error(recorder->decoder)) : status;
    const gotrace_format *format = gotrace_format_find(version);
    if (format->family == 1)
        return gt_fail(
            &live->fatal, GOTRACE_E_UNSUPPORTED, 0,
            "a trace in the format of Go 1.%u can be decoded as it arrives, but has no generations "
            "to keep a window of; build the program with Go 1.22 or later",
            version);
    live->format = gt_format_of(format);
    gt_format_header(live->format, live->header);
    return GOTRACE_OK;
}

/* `status` is the decoder's, at the end of input. */
static void meet_end(gotrace_recorder *recorder, gotrace_status status)
{
    gt_live *live = &recorder->live;
    close_if_whole(recorder);
    if (live->arrival.state == GT_ARRIVING) {
        gt_fail(&live->fatal, GOTRACE_E_TRUNCATED, recorder->window.end,
                "the stream ends inside generation %" PRIu64, live->arrival.outline.number);
        recorder->stats.dropped++;
    } else if (status < 0) {
        gt_fail_as(&live->fatal, gotrace_decoder_error(recorder->decoder));
    }
}

uint64_t gt_recorder_batch_start(const gotrace_recorder *recorder)
{
    const gt_arrival *arrival = &recorder->live.arrival;
    return arrival->in_payload ? arrival->batch_start : gotrace_decoder_offset(recorder->decoder);
}

void gt_recorder_follow(gotrace_recorder *recorder)
{
    gt_live *live = &recorder->live;
    if (!live->format && take_header(recorder) != GOTRACE_OK)
        return;
    for (gotrace_status status = GOTRACE_OK; status != GOTRACE_NEED_INPUT;) {
        gotrace_event record;
        if (live->arrival.in_payload)
            status = skip_payload(recorder);
        else if ((status = gotrace_decoder_next(recorder->decoder, &record)) == GOTRACE_OK)
            take_record(recorder, &record);
        if (status == GOTRACE_END || status == GOTRACE_E_TRUNCATED) {
            meet_end(recorder, status);
            return;
        }
        if (status < 0) {
            close_if_whole(recorder);
            drop(recorder, gotrace_decoder_error(recorder->decoder));
            gotrace_decoder_resync(recorder->decoder);
        }
    }
    bool is_arriving = live->arrival.state == GT_ARRIVING;
    gt_window_trim(&recorder->window,
                   is_arriving ? live->arrival.outline.start : gt_recorder_batch_start(recorder));
}
