/* The mutator: the source goes from the decoder to the encoder, patched on the way. */
#include <gotrace/synth.h>

#include "synth/mutate.h"

#include <stdlib.h>
#include <string.h>

/* An edit may change nothing, or not fit; but seldom so many in a row. */
#define MOST_TRIES 200
#define TRIES_AT_FULL_LENGTH 4

/* No record is longer than its trace, so a small one needs less than the decoder's usual limit. */
#define SMALL_SOURCE (1U << 20)
#define LEAST_RECORD_LIMIT 128

static void count_source_records(gt_mutation *m)
{
    gt_mutation_rewind(m);
    for (gotrace_event event; gotrace_decoder_next(m->decoder, &event) == GOTRACE_OK; m->count++)
        m->counts[event.type]++;
    unsigned version = 0;
    if (gotrace_decoder_version(m->decoder, &version) != GOTRACE_OK) {
        size_t formats = 1;
        while (gotrace_format_at(formats))
            formats++;
        version = gotrace_format_at(gt_random_below(&m->rng, formats))->version;
    }
    m->format = gt_format_of(gotrace_format_find(version));
}

/* Records go by their `dt` and their place alone, so that an edit of a batch or a time has its effect.
 * One that the encoder refuses, such as a second v1 String with one id, is left out. */
static void emit(const gt_mutation *m, gotrace_event event)
{
    event.flags &= GOTRACE_PADDED;
    (void)gotrace_encoder_emit(m->encoder, &event);
}

static void emit_inserted(const gt_mutation *m, const gt_record_patch *patch)
{
    for (size_t i = 0; i < patch->repeats * patch->inserted_count; i++)
        emit(m, patch->inserted[i % patch->inserted_count]);
}

static void pass_record(gt_mutation *m, size_t index, gotrace_event *event)
{
    uint64_t *dt = gt_mutation_dt(m, event);
    if (event->type == GOTRACE_EV_EVENT_BATCH)
        m->removed_ticks = 0;
    for (size_t i = 0; i < GT_COUNT(m->patches); i++) {
        const gt_record_patch *patch = &m->patches[i];
        if (index == patch->at)
            emit_inserted(m, patch);
        if (index - patch->at < patch->removed) {
            m->removed_ticks += dt && patch->inserted_count == 0 ? *dt : 0;
            return;
        }
    }
    if (dt) {
        *dt += m->removed_ticks;
        m->removed_ticks = 0;
    }
    emit(m, *event);
}

/* Returns the size, or 0 if it does not fit. */
static size_t write_patched(gt_mutation *m, uint8_t *out, size_t capacity)
{
    gotrace_encoder_to_memory(m->encoder, out, capacity);
    gt_mutation_rewind(m);
    m->removed_ticks = 0;
    if (m->count == 0)
        emit_inserted(m, m->patches);
    gotrace_event event;
    for (size_t i = 0; i < m->count && gotrace_decoder_next(m->decoder, &event) == GOTRACE_OK; i++)
        pass_record(m, i, &event);
    return gotrace_encoder_finish(m->encoder) == GOTRACE_OK ? (size_t)gotrace_encoder_offset(m->encoder) : 0;
}

static size_t try_edits(gt_mutation *m, uint8_t *out, size_t capacity)
{
    size_t overflows = 0;
    for (size_t tries = 0; tries < MOST_TRIES; tries++) {
        gt_mutation_plan(m);
        size_t size = write_patched(m, out, capacity);
        if (size && (size != m->source_size || memcmp(out, m->source, size) != 0))
            return size;
        if (size == 0 && ++overflows >= TRIES_AT_FULL_LENGTH)
            m->count -= (m->count + 3) / 4;
    }
    return 0;
}

size_t gotrace_mutate(uint8_t *data, size_t size, size_t capacity, uint64_t seed)
{
    /* A fuzzer calls this all the time, under a sanitizer that makes it pay for each byte allocated. */
    gotrace_decoder_options decoding = {.size = sizeof decoding};
    if (size < SMALL_SOURCE)
        decoding.max_record_size = GT_MAX(size, LEAST_RECORD_LIMIT);
    size_t decoder_size = gotrace_decoder_size(&decoding);
    size_t encoder_size = gotrace_encoder_size(NULL);
    size_t fixed_size = sizeof(gt_mutation) + decoder_size + encoder_size;
    gt_mutation *m = capacity <= SIZE_MAX - fixed_size ? malloc(fixed_size + capacity) : NULL;
    if (!m)
        return 0;
    uint8_t *decoder_memory = (uint8_t *)(m + 1);
    uint8_t *encoder_memory = decoder_memory + decoder_size;
    uint8_t *out = encoder_memory + encoder_size;

    m->rng = gt_rng_from_seed(seed);
    m->source = data;
    m->source_size = size;
    m->count = 0;
    memset(m->counts, 0, sizeof m->counts);
    gotrace_decoder_init(&m->decoder, decoder_memory, decoder_size, &decoding);
    count_source_records(m);
    gotrace_encoder_options options = {.size = sizeof options, .version = m->format->format.version};
    gotrace_encoder_init(&m->encoder, encoder_memory, encoder_size, &options);

    size_t new_size = try_edits(m, out, capacity);
    if (new_size)
        memcpy(data, out, new_size);
    free(m);
    return new_size;
}
