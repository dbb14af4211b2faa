/* The recorder's public functions. */
#include "recorder/recorder.h"

#include "common/options.h"

#include <string.h>

#define DEFAULT_MAX_SIZE (UINT64_C(32) << 20)
#define DEFAULT_MAX_AGE (10 * GT_NS_PER_SECOND)
#define DEFAULT_STATE_MEMORY (UINT64_C(256) << 20)
#define MAX_RECORD_SIZE (GT_V2_MAX_BATCH + 64) /* an experimental batch, with its header */

/* These make a gt_memory the allocator of another. */
static void *allocate_from(void *memory, size_t size)
{
    return gt_allocate(memory, size);
}

static void release_to(void *memory, void *block, size_t size)
{
    (void)size;
    gt_release(memory, block);
}

static gotrace_status apply_defaults(gotrace_recorder_options *options, const gotrace_recorder_options *given)
{
    gotrace_status status = gt_options_copy(options, sizeof *options, given);
    options->max_size = options->max_size ? GT_MIN(options->max_size, SIZE_MAX / 4) : DEFAULT_MAX_SIZE;
    options->max_age = options->max_age ? options->max_age : DEFAULT_MAX_AGE;
    options->max_memory =
        options->max_memory ? options->max_memory : (size_t)(options->max_size + DEFAULT_STATE_MEMORY);
    return status == GOTRACE_OK && options->flags ? GOTRACE_E_UNSUPPORTED : status;
}

/* The monitor and the reader, which share the working memory. */
static gotrace_status make_parts(gotrace_recorder *recorder)
{
    gotrace_allocator base = {allocate_from, release_to, &recorder->base};
    gotrace_allocator working = {allocate_from, release_to, &recorder->working};
    gt_memory_init(&recorder->working, &base, recorder->options.max_memory, &recorder->refusal,
                   &recorder->live.arrival.outline.start);
    gt_span_rules *spans = &recorder->monitor.spans;
    recorder->monitor.memory = &recorder->working;
    gt_memory_init(&spans->memory, &working, UINT64_MAX, &spans->refusal, &recorder->window.end);
    gt_spans_init(&spans->timeline, &spans->memory, 0);
    gt_monitor_set_rules(&recorder->monitor, NULL, 0);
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
    gotrace_status status = apply_defaults(&settled, options);
    if (status != GOTRACE_OK)
        return status;
    gt_memory base;
    gotrace_decoder_options decoding = {.size = sizeof decoding, .max_record_size = MAX_RECORD_SIZE};
    size_t decoder_size = gotrace_decoder_size(&decoding);
    gotrace_recorder *made = gt_memory_begin(&base, settled.allocator, UINT64_MAX,
                                             (uint64_t)sizeof *made + 2 * decoder_size, &status);
    if (!made)
        return status;
    memset(made, 0, sizeof *made);
    made->options = settled;
    made->base = base;
    made->base.failure = &made->refusal;
    made->base.offset = &made->window.end;
    gt_failure_clear(&made->failure);
    gotrace_decoder_init(&made->decoder, made + 1, decoder_size, &decoding);
    gotrace_decoder_init(&made->spare_decoder, (char *)(made + 1) + decoder_size, decoder_size, &decoding);
    made->window = (gt_stream_window){.memory = &made->base, .working = &made->working};
    made->notes.memory = &made->working;
    status = make_parts(made);
    made->stats.memory = made->base.used;
    if (status == GOTRACE_OK)
        *recorder = made;
    else
        gotrace_recorder_destroy(made);
    return status;
}

void gotrace_recorder_destroy(gotrace_recorder *recorder)
{
    if (recorder)
        gt_memory_end(recorder->base);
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
        gt_recorder_add_request(recorder);
        gt_recorder_deliver(recorder);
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
    gt_recorder_forget_stream(recorder, 0);
    recorder->is_busy = false;
    recorder->input = (gt_input_state){0};
    gt_window_reset(&recorder->window);
    gt_failure_clear(&recorder->failure);
    recorder->stats.memory = recorder->base.used;
}

void gotrace_recorder_request(gotrace_recorder *recorder, const char *label, const gotrace_event *cause)
{
    gt_monitor_request(&recorder->monitor, (gotrace_text){label, label ? strlen(label) : 0}, cause);
}

gotrace_status gotrace_recorder_ignore(gotrace_recorder *recorder, uint64_t goroutine)
{
    return gt_monitor_ignore(&recorder->monitor, goroutine)
               ? GOTRACE_OK
               : gt_fail_as(&recorder->failure, &recorder->refusal.error);
}

const char *gotrace_recorder_unmatched_rule(const gotrace_recorder *recorder, size_t index)
{
    const gt_monitor *monitor = &recorder->monitor;
    for (size_t i = 0; i < monitor->trigger_count; i++)
        if (monitor->triggers[i].awaits_name && index-- == 0)
            return monitor->triggers[i].rule.text;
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
