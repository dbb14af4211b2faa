/* The recorder's public face, and the way of a whole generation: through the reader and the judge, perhaps
 * a patch, into the window, and out in a snapshot. */
#include "recorder/recorder.h"

#include "common/options.h"
#include "reader/reader.h"

#include <inttypes.h>
#include <string.h>

#define DEFAULT_MAX_SIZE (UINT64_C(32) << 20)
#define DEFAULT_MAX_AGE (10 * GT_SECOND)
#define DEFAULT_STATE_MEMORY (UINT64_C(256) << 20)
#define MAX_RECORD_SIZE (GT_V2_MAX_BATCH + 64) /* an experimental batch, with its header */

/* These make a gt_memory the allocator of another. */
static void *allocate_from(void *memory, size_t size)
{
    return gt_allocate(memory, size);
}

static void release_to(void *memory, void *block, size_t size)
{
    gt_release(memory, block, size);
}

static gotrace_status settle_options(gotrace_recorder_options *options, const gotrace_recorder_options *given)
{
    gotrace_status status = gt_options_copy(options, sizeof *options, given);
    options->max_size = options->max_size ? GT_MIN(options->max_size, SIZE_MAX / 4) : DEFAULT_MAX_SIZE;
    options->max_age = options->max_age ? options->max_age : DEFAULT_MAX_AGE;
    options->max_memory =
        options->max_memory ? options->max_memory : (size_t)(options->max_size + DEFAULT_STATE_MEMORY);
    return status == GOTRACE_OK && options->flags ? GOTRACE_E_UNSUPPORTED : status;
}

static gotrace_status make_reader(gotrace_recorder *recorder)
{
    gotrace_allocator base = {allocate_from, release_to, &recorder->base};
    gotrace_allocator working = {allocate_from, release_to, &recorder->working};
    gt_memory_init(&recorder->working, &base, recorder->options.max_memory, &recorder->refusal,
                   &recorder->live.arrival.start);
    gotrace_reader_options options = {.size = sizeof options,
                                      .mode = GOTRACE_MODE_LENIENT,
                                      .max_memory = SIZE_MAX,
                                      .max_record_size = MAX_RECORD_SIZE,
                                      .allocator = &working};
    gotrace_status status = gotrace_reader_create(&recorder->reader, &options);
    return status == GOTRACE_E_NO_MEMORY ? recorder->refusal.error.status : status;
}

gotrace_status gotrace_recorder_create(gotrace_recorder **recorder, const gotrace_recorder_options *options)
{
    gotrace_recorder_options settled;
    *recorder = NULL;
    gotrace_status status = settle_options(&settled, options);
    if (status != GOTRACE_OK)
        return status;
    gt_memory base;
    gt_failure failure;
    const uint64_t offset = 0;
    if (!gt_memory_init(&base, settled.allocator, UINT64_MAX, &failure, &offset))
        return GOTRACE_E_MISUSE;
    gotrace_decoder_options decoding = {.size = sizeof decoding, .max_record_size = MAX_RECORD_SIZE};
    size_t decoder_size = gotrace_decoder_size(&decoding);
    gotrace_recorder *made = gt_allocate(&base, (uint64_t)sizeof *made + 2 * decoder_size);
    if (!made)
        return failure.error.status;
    memset(made, 0, sizeof *made);
    made->size = sizeof *made + 2 * decoder_size;
    made->options = settled;
    made->base = base;
    made->base.failure = &made->refusal;
    made->base.offset = &made->window.end;
    gt_failure_clear(&made->failure);
    gotrace_decoder_init(&made->decoder, made + 1, decoder_size, &decoding);
    gotrace_decoder_init(&made->spare_decoder, (char *)(made + 1) + decoder_size, decoder_size, &decoding);
    gt_patch_notes_init(&made->notes, &made->working);
    gt_window_init(&made->window, &made->base, &made->working);
    gt_judge_init(&made->judge, &made->working);
    status = make_reader(made);
    made->stats.memory = made->base.used;
    if (status == GOTRACE_OK)
        *recorder = made;
    else
        gotrace_recorder_destroy(made);
    return status;
}

void gotrace_recorder_destroy(gotrace_recorder *recorder)
{
    if (!recorder)
        return;
    gotrace_reader_destroy(recorder->reader);
    gt_judge_free(&recorder->judge);
    gt_patch_notes_free(&recorder->notes);
    gt_window_free(&recorder->window);
    gt_vector_free(&recorder->working, &recorder->parts);
    gt_memory base = recorder->base;
    gt_release(&base, recorder, recorder->size);
}

static void deliver(gotrace_recorder *recorder)
{
    gt_owed *owed = &recorder->owed;
    const gt_kept *oldest = gt_window_oldest(&recorder->window);
    const gt_kept *newest = gt_window_newest(&recorder->window);
    if (!owed->count)
        return;
    const gotrace_report *reports[GT_COUNT(owed->findings)];
    for (size_t i = 0; i < owed->count; i++)
        reports[i] = &owed->findings[i].report;
    gotrace_text *parts = recorder->parts.data;
    size_t count = 0;
    parts[count++] = (gotrace_text){(const char *)recorder->live.header, GT_HEADER_SIZE};
    for (uint64_t at = oldest->node.id; at < newest->end; at += parts[count++].size)
        parts[count] = gt_window_piece(&recorder->window, at, newest->end);
    gotrace_snapshot snapshot = {.parts = parts,
                                 .part_count = count,
                                 .reports = reports,
                                 .report_count = owed->count,
                                 .size = GT_HEADER_SIZE + newest->end - oldest->node.id,
                                 .generations = recorder->window.generations.count,
                                 .start_time = oldest->start_time,
                                 .end_time = newest->end_time};
    owed->count = 0;
    recorder->stats.snapshots++;
    if (recorder->options.on_snapshot)
        recorder->options.on_snapshot(recorder->options.context, &snapshot);
}

static void owe(gotrace_recorder *recorder, const gt_finding *finding)
{
    gt_owed *owed = &recorder->owed;
    uint64_t unix_offset = recorder->judge.unix_offset;
    for (size_t i = 0; i < owed->count; i++)
        if (strcmp(owed->findings[i].rule, finding->rule) == 0)
            return;
    if (owed->count == GT_COUNT(owed->findings)) /* only if the rules changed during the wait */
        deliver(recorder);
    owed->since = owed->count ? GT_MIN(owed->since, finding->since) : finding->since;
    owed->first_time = owed->count ? owed->first_time : finding->report.time;
    gt_finding *copy = &owed->findings[owed->count++];
    gt_finding_copy(copy, finding);
    copy->report.wall_time = unix_offset ? copy->report.time + unix_offset : 0;
}

static void take_request(gotrace_recorder *recorder, const gt_kept *generation)
{
    gt_finding *request = &recorder->judge.request;
    if (!request->found)
        return;
    if (request->report.time == 0 || request->report.time > generation->end_time)
        request->since = request->report.time = generation->end_time;
    request->found = false;
    owe(recorder, request);
}

void gt_recorder_interrupt(gotrace_recorder *recorder)
{
    deliver(recorder);
    gt_map_clear(&recorder->window.generations);
    gt_judge_interrupt(&recorder->judge);
    recorder->live.reader_is_current = false;
}

void gt_recorder_forget_stream(gotrace_recorder *recorder)
{
    gt_recorder_interrupt(recorder);
    recorder->live = (gt_live){0};
    gt_judge_forget_ignored(&recorder->judge);
    gotrace_reader_reset(recorder->reader);
    gotrace_decoder_reset(recorder->decoder);
}

void gt_recorder_make_room(gotrace_recorder *recorder, uint64_t end)
{
    gt_stream_window *window = &recorder->window;
    end = gt_window_position(window, end);
    for (gt_kept *oldest; (oldest = gt_window_oldest(window)) &&
                          GT_HEADER_SIZE + end - oldest->node.id > recorder->options.max_size;) {
        const gt_kept *next = (const gt_kept *)oldest->node.next;
        if (!next || next->end_time >= recorder->owed.since)
            deliver(recorder);
        gt_map_remove(&window->generations, oldest);
    }
}

/* This comes after a snapshot, so that one looks back the whole age from any cause in its last generation. */
static void forget_old(gotrace_recorder *recorder)
{
    gt_stream_window *window = &recorder->window;
    uint64_t longest = gt_spans_longest_threshold(&recorder->judge.spans);
    uint64_t age = GT_MAX(recorder->options.max_age, longest);
    uint64_t now = gt_window_newest(window)->end_time;
    while (now - gt_window_oldest(window)->end_time > age)
        gt_map_remove(&window->generations, gt_window_oldest(window));
}

/* Generations overlap a little, and the reader lifts the first times of one to the end of the last. At the
 * head of a snapshot they stay as they are. */
static uint64_t unlifted_start(const gotrace_reader *reader, const gotrace_event *events, size_t count)
{
    uint64_t start = events->time;
    for (size_t i = 0; i < count; i++)
        if (events[i].ticks && events[i].type != GOTRACE_EV_EXPERIMENTAL_BATCH &&
            events[i].type != GOTRACE_EV_END_OF_GENERATION)
            start = GT_MIN(start, gt_clock_time(&reader->clock, events[i].ticks));
    return start;
}

/* Takes the reader's events until it stops, or a generation is over: then the result is GOTRACE_OK. */
static gotrace_status judge_events(gotrace_recorder *recorder)
{
    gotrace_event *events = recorder->events;
    uint64_t origin = recorder->live.arrival.start - recorder->live.reader_bias;
    size_t count;
    gotrace_status status;
    while ((status = gotrace_reader_read(recorder->reader, events, GT_COUNT(recorder->events), &count)) ==
           GOTRACE_OK) {
        if (!recorder->judge.in_generation)
            recorder->live.arrival.start_time = unlifted_start(recorder->reader, events, count);
        if (!gt_judge_follow(&recorder->judge, events, count) ||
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

static gotrace_status read_generation(gotrace_recorder *recorder, uint64_t proof)
{
    gt_live *live = &recorder->live;
    if (!live->reader_is_current) {
        gotrace_reader_reset(recorder->reader);
        gotrace_reader_feed(recorder->reader, live->header, GT_HEADER_SIZE);
        live->fed = live->arrival.start;
        live->reader_bias = live->fed - GT_HEADER_SIZE;
        live->reader_is_current = true;
        memset(live->flaw_counts, 0, sizeof live->flaw_counts);
    }
    if (!gt_patch_notes_begin(&recorder->notes, live->arrival.end - live->arrival.start))
        return GOTRACE_E_NO_MEMORY;
    uint64_t end = proof ? proof : live->arrival.end;
    gotrace_status status;
    while ((status = judge_events(recorder)) == GOTRACE_NEED_INPUT) {
        if (live->fed == end) {
            gotrace_reader_finish(recorder->reader);
            live->reader_is_current = false;
            continue;
        }
        gotrace_text piece = gt_window_input_piece(&recorder->window, live->fed, end);
        gotrace_reader_feed(recorder->reader, piece.data, piece.size);
        live->fed += piece.size;
    }
    return status;
}

static const gotrace_error *explain(gotrace_recorder *recorder, gotrace_status status)
{
    const gt_live *live = &recorder->live;
    const gotrace_error *fault = gotrace_reader_error(recorder->reader);
    if (status == GOTRACE_END)
        gt_fail(&recorder->refusal, GOTRACE_E_CORRUPT, live->arrival.start,
                "generation %" PRIu64 " has no events", live->arrival.number);
    else if (status != GOTRACE_E_NO_MEMORY)
        gt_fail(&recorder->refusal, status, fault->offset + live->reader_bias, "%s", fault->message);
    return &recorder->refusal.error;
}

const gotrace_error *gt_recorder_admit(gotrace_recorder *recorder, uint64_t proof)
{
    gt_judge *judge = &recorder->judge;
    gt_stream_window *window = &recorder->window;
    if (recorder->has_next_rules)
        gt_judge_set_rules(judge, recorder->next_rules, recorder->next_rule_count);
    recorder->has_next_rules = false;
    gotrace_status status = read_generation(recorder, proof);
    if (status != GOTRACE_OK)
        return explain(recorder, status);
    gt_kept *kept = NULL;
    uint64_t start = gt_window_position(window, recorder->live.arrival.start);
    if (gt_recorder_mend(recorder, proof != 0) &&
        gt_vector_reserve(&recorder->working, &recorder->parts,
                          (window->blocks.count + 1) * sizeof(gotrace_text)))
        kept = gt_map_add(&window->generations, start);
    if (!kept)
        return &recorder->refusal.error;
    *kept = (gt_kept){kept->node, gt_window_position(window, recorder->live.arrival.end),
                      recorder->live.arrival.start_time, judge->end_time};
    recorder->stats.generations++;
    gt_judge_start_cooldowns(judge);

    for (size_t i = 0; i < judge->trigger_count; i++)
        if (judge->triggers[i].worst.found)
            owe(recorder, &judge->triggers[i].worst);
    take_request(recorder, kept);
    if (kept->end_time - recorder->owed.first_time >= recorder->options.after)
        deliver(recorder);
    if (!recorder->owed.count)
        forget_old(recorder);
    return NULL;
}

gotrace_status gotrace_recorder_set_rules(gotrace_recorder *recorder, const char *const *rules, size_t count)
{
    if (count > GT_MOST_RULES)
        return gt_fail(&recorder->failure, GOTRACE_E_MISUSE, 0,
                       "there are %zu rules, and at most %d are allowed", count, GT_MOST_RULES);
    gt_rule parsed[GT_MOST_RULES];
    for (size_t i = 0; i < count; i++)
        if (gt_rule_parse(&parsed[i], rules ? rules[i] : NULL, &recorder->failure) != GOTRACE_OK)
            return GOTRACE_E_MISUSE;
    memcpy(recorder->next_rules, parsed, count * sizeof *parsed);
    recorder->next_rule_count = count;
    recorder->has_next_rules = true;
    return GOTRACE_OK;
}

/* The way into the calls that take input. */
static gotrace_status enter(gotrace_recorder *recorder)
{
    const gt_live *live = &recorder->live;
    if (recorder->is_busy)
        return gt_fail(&recorder->failure, GOTRACE_E_MISUSE, recorder->window.end,
                       "a callback cannot feed or finish its recorder");
    if (live->fatal.error.status)
        return gt_fail_as(&recorder->failure, &live->fatal.error);
    if (recorder->input.is_finished)
        return gt_fail(&recorder->failure, GOTRACE_E_MISUSE, recorder->window.end, "the stream is finished");
    recorder->is_busy = true;
    return GOTRACE_OK;
}

static gotrace_status leave(gotrace_recorder *recorder)
{
    const gt_live *live = &recorder->live;
    if (recorder->input.is_finished || live->fatal.error.status) {
        if (gt_window_newest(&recorder->window))
            take_request(recorder, gt_window_newest(&recorder->window));
        deliver(recorder);
    }
    recorder->is_busy = false;
    recorder->stats.memory = recorder->base.used;
    return live->fatal.error.status ? gt_fail_as(&recorder->failure, &live->fatal.error) : GOTRACE_OK;
}

gotrace_status gotrace_recorder_feed(gotrace_recorder *recorder, const void *data, size_t size)
{
    if (!data && size)
        return gt_fail(&recorder->failure, GOTRACE_E_MISUSE, recorder->window.end, "the chunk is NULL");
    gotrace_status status = enter(recorder);
    if (status != GOTRACE_OK)
        return status;
    for (size_t done = 0, taken; done < size && !recorder->live.fatal.error.status; done += taken) {
        taken = gt_window_append(&recorder->window, (const char *)data + done, size - done);
        if (taken)
            gt_recorder_advance(recorder);
        else
            gt_fail_as(&recorder->live.fatal, &recorder->refusal.error);
    }
    return leave(recorder);
}

gotrace_status gotrace_recorder_finish(gotrace_recorder *recorder)
{
    gotrace_status status = enter(recorder);
    if (status != GOTRACE_OK)
        return status;
    recorder->input.is_finished = true;
    gt_recorder_advance(recorder);
    return leave(recorder);
}

void gotrace_recorder_reset(gotrace_recorder *recorder)
{
    if (recorder->is_busy)
        return;
    recorder->is_busy = true;
    gt_recorder_forget_stream(recorder);
    recorder->is_busy = false;
    recorder->input = (gt_input_state){0};
    gt_window_free(&recorder->window);
    gt_failure_clear(&recorder->failure);
    recorder->stats.memory = recorder->base.used;
}

void gotrace_recorder_request(gotrace_recorder *recorder, const char *label, const gotrace_event *cause)
{
    gt_judge_request(&recorder->judge, (gotrace_text){label, label ? strlen(label) : 0}, cause);
}

gotrace_status gotrace_recorder_ignore(gotrace_recorder *recorder, uint64_t goroutine)
{
    return gt_judge_ignore(&recorder->judge, goroutine)
               ? GOTRACE_OK
               : gt_fail_as(&recorder->failure, &recorder->refusal.error);
}

const char *gotrace_recorder_unmatched_rule(const gotrace_recorder *recorder, size_t index)
{
    const gt_judge *judge = &recorder->judge;
    for (size_t i = 0; i < judge->trigger_count; i++)
        if (judge->triggers[i].awaits_name && index-- == 0)
            return judge->triggers[i].rule.text;
    return NULL;
}

const gotrace_recorder_stats *gotrace_recorder_statistics(const gotrace_recorder *recorder)
{
    return &recorder->stats;
}

const gotrace_error *gotrace_recorder_error(const gotrace_recorder *recorder)
{
    return &recorder->failure.error;
}
