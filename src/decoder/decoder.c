/* The decoder's public face: its life, its input, and the choice between a kernel and the careful way. */
#include "decoder/state.h"

#include "common/options.h"

#include <inttypes.h>

#define DEFAULT_RECORD_SIZE (1U << 20)
#define LEAST_RECORD_SIZE 128 /* above GT_RUN_MARGIN, so that kernels check only texts */
#define MOST_RECORD_SIZE (1U << 30)
#define HEADER_START 'g'
#define STRAY_SIZE 64 /* how much of what is no batch is shown */

static gotrace_status settle_options(gotrace_decoder_options *options, const gotrace_decoder_options *given)
{
    gotrace_status status = gt_options_copy(options, sizeof *options, given);
    if (status != GOTRACE_OK)
        return status;
    if (options->max_record_size == 0)
        options->max_record_size = DEFAULT_RECORD_SIZE;
    bool in_range =
        options->max_record_size >= LEAST_RECORD_SIZE && options->max_record_size <= MOST_RECORD_SIZE;
    return in_range ? GOTRACE_OK : GOTRACE_E_MISUSE;
}

size_t gotrace_decoder_size(const gotrace_decoder_options *options)
{
    gotrace_decoder_options settled;
    if (settle_options(&settled, options) != GOTRACE_OK)
        return 0;
    return alignof(gotrace_decoder) - 1 + sizeof(gotrace_decoder) + GT_PULL_SIZE +
           (size_t)settled.max_record_size;
}

gotrace_status gotrace_decoder_init(gotrace_decoder **decoder, void *memory, size_t size,
                                    const gotrace_decoder_options *options)
{
    gotrace_decoder_options settled;
    *decoder = NULL;
    gotrace_status status = settle_options(&settled, options);
    if (status != GOTRACE_OK)
        return status;
    if (!memory || size < gotrace_decoder_size(options))
        return GOTRACE_E_MISUSE;
    if (settled.path > gt_fastest_path())
        return GOTRACE_E_UNSUPPORTED;

    gotrace_decoder *made = (void *)((char *)memory + -(uintptr_t)memory % alignof(gotrace_decoder));
    made->path = settled.path == GOTRACE_PATH_FASTEST ? gt_fastest_path() : (gotrace_path)settled.path;
    made->grammar.max_record_size = (size_t)settled.max_record_size;
    gotrace_decoder_reset(made);
    *decoder = made;
    return GOTRACE_OK;
}

void gt_decoder_seek(gotrace_decoder *decoder, uint64_t offset)
{
    uint8_t *buffers = (uint8_t *)(decoder + 1);
    decoder->input = (gt_input){
        .pull_buffer = buffers,
        .pull_size = GT_PULL_SIZE / 16, /* It grows, unless the bytes ahead are skipped. */
        .carry = buffers + GT_PULL_SIZE,
        .carry_capacity = decoder->grammar.max_record_size,
        .source = decoder->input.source,
    };
    decoder->input.source.position = decoder->run.place.offset = offset;
    decoder->stage = GT_AT_RECORD;
    decoder->ahead_next = decoder->ahead_count = 0;
    decoder->in_events = decoder->generation_open = false;
    decoder->section = GT_SECTION_TOP;
    decoder->batch_end = 0;
    decoder->needed = 0;
    gt_kernel_forget(&decoder->kernel);
    gt_failure_clear(&decoder->failure);
}

void gt_decoder_start(gotrace_decoder *decoder, gt_source source, uint64_t offset)
{
    decoder->input.source = source;
    decoder->run.place = (gt_place){.thread = GOTRACE_NONE};
    decoder->last_batch = (gt_last_batch){0};
    gt_decoder_seek(decoder, offset);
    decoder->stage = GT_AT_HEADER;
}

const gt_grammar *gt_decoder_grammar(const gotrace_decoder *decoder)
{
    return &decoder->grammar;
}

size_t gt_decoder_decode_run(gotrace_decoder *decoder, gt_run *run, gotrace_event *events, size_t capacity)
{
    gt_kernel_forget(&decoder->kernel);
    return decoder->kernel.decode(&decoder->kernel, run, events, capacity);
}

gt_source *gt_decoder_source(gotrace_decoder *decoder)
{
    return &decoder->input.source;
}

void gotrace_decoder_reset(gotrace_decoder *decoder)
{
    gt_decoder_start(decoder, (gt_source){.kind = GT_SOURCE_NONE}, 0);
}

void gotrace_decoder_from_memory(gotrace_decoder *decoder, const void *data, size_t size)
{
    gt_decoder_start(decoder, (gt_source){GT_SOURCE_MEMORY, .data = data, .size = size}, 0);
}

void gotrace_decoder_from_fd(gotrace_decoder *decoder, int fd)
{
    gt_decoder_start(decoder, (gt_source){GT_SOURCE_FD, .fd = fd}, 0);
}

void gotrace_decoder_from_callback(gotrace_decoder *decoder, gotrace_read_fn read, void *context)
{
    gt_decoder_start(decoder, (gt_source){GT_SOURCE_CALLBACK, .read = read, .context = context}, 0);
}

gotrace_status gotrace_decoder_feed(gotrace_decoder *decoder, const void *data, size_t size)
{
    gt_input *input = &decoder->input;
    if (input->at != input->end || input->finished || input->source.kind != GT_SOURCE_NONE || (!data && size))
        return GOTRACE_E_MISUSE;
    gt_kernel_forget(&decoder->kernel);
    input->at = size ? data : NULL;
    input->end = size ? input->at + size : NULL;
    return GOTRACE_OK;
}

void gotrace_decoder_finish(gotrace_decoder *decoder)
{
    decoder->input.finished = true;
}

gotrace_status gt_decoder_peek(gotrace_decoder *decoder, size_t needed, const uint8_t **bytes, size_t *size)
{
    gotrace_status status = GOTRACE_OK;
    while ((*size = gt_input_peek(&decoder->input, needed, bytes)) < needed && status == GOTRACE_OK) {
        gt_kernel_forget(&decoder->kernel);
        status = gt_input_extend(&decoder->input, &decoder->failure);
    }
    return status;
}

static void consume(gotrace_decoder *decoder, size_t size)
{
    gt_input_consume(&decoder->input, size);
    decoder->run.place.offset += size;
    decoder->needed = 0;
}

static gotrace_status read_header(gotrace_decoder *decoder)
{
    const uint8_t *bytes;
    size_t size;
    const gt_format *format;
    gotrace_status status = gt_decoder_peek(decoder, GOTRACE_HEADER_SIZE, &bytes, &size);
    if (status == GOTRACE_OK || status == GOTRACE_END)
        status = gt_header_parse(bytes, size, &format, &decoder->failure);
    if (status != GOTRACE_OK)
        return status;
    consume(decoder, GOTRACE_HEADER_SIZE);
    gt_grammar_init(&decoder->grammar, format, decoder->grammar.max_record_size);
    gt_kernel_init(&decoder->kernel, &decoder->grammar, decoder->path);
    decoder->run.place.proc = format->format.family == 1 ? 0 : GOTRACE_NONE;
    decoder->stage = GT_AT_RECORD;
    return GOTRACE_OK;
}

/* Parses the next record, of which a byte is at hand, without taking it. */
static gotrace_status look_at_record(gotrace_decoder *decoder, gotrace_event *event, gt_place *after,
                                     const uint8_t **bytes)
{
    const uint64_t offset = decoder->run.place.offset;
    const size_t room = offset < decoder->batch_end ? (size_t)(decoder->batch_end - offset) : SIZE_MAX;
    for (;;) {
        size_t size;
        gotrace_status supply = gt_decoder_peek(decoder, GT_MAX(decoder->needed, 1), bytes, &size);
        if (supply != GOTRACE_OK && supply != GOTRACE_END)
            return supply;
        size_t at_hand = size = GT_MIN(size, room);
        *after = decoder->run.place;
        gotrace_status status =
            gt_record_parse(&decoder->grammar, after, *bytes, &size, event, &decoder->failure);
        if (status != GOTRACE_NEED_INPUT)
            return status;
        if (at_hand == room)
            return gt_refuse_overrun(event, &decoder->failure);
        if (supply == GOTRACE_END)
            return gt_fail(&decoder->failure, GOTRACE_E_TRUNCATED, offset,
                           "the input ends inside a %s record", event->schema->wire_name);
        decoder->needed = GT_MIN(size, room);
    }
}

/* Files are opened for appending, or joined by cat. No record of any format looks like a header. */
static gotrace_status refuse_second_trace(gotrace_decoder *decoder, uint8_t first_byte)
{
    const uint8_t *bytes;
    size_t size = 0;
    gotrace_status status = first_byte == HEADER_START
                                ? gt_decoder_peek(decoder, GOTRACE_HEADER_SIZE, &bytes, &size)
                                : GOTRACE_END;
    if (status != GOTRACE_OK || !gt_may_be_header(bytes, size))
        return status == GOTRACE_END ? GOTRACE_OK : status;
    decoder->stage = GT_PAST_TRACE;
    return gt_fail(&decoder->failure, GOTRACE_E_CORRUPT, decoder->run.place.offset,
                   "a second trace begins here; split the file at this byte to read it");
}

static gotrace_status discard_the_rest(gotrace_decoder *decoder)
{
    const uint8_t *bytes;
    size_t size;
    gotrace_status status;
    while ((status = gt_decoder_peek(decoder, 1, &bytes, &size)) == GOTRACE_OK)
        consume(decoder, size);
    return status;
}

static gotrace_status seek_batch(gotrace_decoder *decoder)
{
    const gt_format *format = decoder->grammar.format;
    uint8_t first_byte = gt_row_first_byte(format, gt_format_row(format, GOTRACE_EV_EVENT_BATCH));
    for (;; consume(decoder, 1)) {
        const uint8_t *bytes;
        size_t size;
        gotrace_status status = gt_decoder_peek(decoder, 1, &bytes, &size);
        if (status != GOTRACE_OK)
            return status;
        size_t passed = 0;
        while (passed + 1 < size && bytes[passed] != first_byte && bytes[passed] != HEADER_START)
            passed++;
        uint8_t found = bytes[passed];
        if (passed)
            consume(decoder, passed);
        if (found != first_byte) {
            if ((status = refuse_second_trace(decoder, found)) != GOTRACE_OK)
                return status;
            continue;
        }
        gotrace_event event;
        gt_place after;
        status = look_at_record(decoder, &event, &after, &bytes);
        if (status == GOTRACE_NEED_INPUT || status == GOTRACE_E_IO)
            return status;
        gt_failure_clear(&decoder->failure);
        if (status == GOTRACE_OK && gt_batch_is_plausible(&decoder->last_batch, &event, bytes,
                                                          (size_t)(after.offset - event.offset))) {
            decoder->stage = GT_AT_RECORD;
            return GOTRACE_OK;
        }
    }
}

static gotrace_status judge_end(gotrace_decoder *decoder)
{
    uint64_t offset = decoder->run.place.offset;
    if (offset == GOTRACE_HEADER_SIZE)
        return gt_fail(&decoder->failure, GOTRACE_E_TRUNCATED, offset,
                       "the trace has a header and no events; call trace.Stop before the program exits");
    if (offset < decoder->batch_end)
        return gt_fail(&decoder->failure, GOTRACE_E_TRUNCATED, offset,
                       "the input ends %" PRIu64 " bytes before the end of a batch",
                       decoder->batch_end - offset);
    if (decoder->generation_open)
        return gt_fail(&decoder->failure, GOTRACE_E_TRUNCATED, offset,
                       "the input ends before the end of generation %" PRIu64,
                       decoder->last_batch.generation);
    return GOTRACE_END;
}

/* Checks the next record's first byte against the place where it stands. */
static gotrace_status admit_v2(gotrace_decoder *decoder, uint8_t first_byte, gt_section *section)
{
    uint64_t offset = decoder->run.place.offset;
    if (offset < decoder->batch_end)
        return gt_section_admit(&decoder->grammar, section, first_byte, offset, &decoder->failure);
    *section = GT_SECTION_TOP;
    const gt_row *row = decoder->grammar.rows[first_byte];
    if (row && row->section == GT_SECTION_TOP)
        return GOTRACE_OK;
    const uint8_t *bytes;
    size_t size;
    gotrace_status status = gt_decoder_peek(decoder, STRAY_SIZE, &bytes, &size);
    if (status != GOTRACE_OK && status != GOTRACE_END)
        return status;
    return gt_decoder_refuse(decoder, bytes, GT_MIN(size, STRAY_SIZE));
}

/* Follows the framing that a record opens or closes. */
static void follow_framing(gotrace_decoder *decoder, const gotrace_event *event, const uint8_t *bytes,
                           size_t size)
{
    const gt_format *format = decoder->grammar.format;
    if (event->type == GOTRACE_EV_EVENT_BATCH) {
        decoder->batch_end = decoder->run.place.offset + gt_event_number(event, GOTRACE_FIELD_SIZE);
        gt_last_batch note = gt_batch_note(event, bytes, size);
        if (note.padded || !decoder->last_batch.padded) /* Among padded ones, another may be damage. */
            decoder->last_batch = note;
    } else if (event->type == GOTRACE_EV_SYNC || event->type == GOTRACE_EV_END_OF_GENERATION) {
        decoder->generation_open = format->ends_generations && event->type == GOTRACE_EV_SYNC;
    }
    decoder->in_events = format->format.family == 1 || decoder->section == GT_SECTION_EVENTS;
}

static gotrace_status decode_carefully(gotrace_decoder *decoder, gotrace_event *event)
{
    const uint8_t *bytes;
    size_t size;
    gotrace_status status = gt_decoder_peek(decoder, 1, &bytes, &size);
    if (status != GOTRACE_OK)
        return status == GOTRACE_END ? judge_end(decoder) : status;
    uint8_t first_byte = *bytes;
    gt_section section = decoder->section;
    gt_place after;
    status = refuse_second_trace(decoder, first_byte);
    if (status == GOTRACE_OK && decoder->grammar.format->format.family == 2)
        status = admit_v2(decoder, first_byte, &section);
    if (status == GOTRACE_OK)
        status = look_at_record(decoder, event, &after, &bytes);
    if (status != GOTRACE_OK)
        return status;
    size = (size_t)(after.offset - event->offset);
    consume(decoder, size);
    decoder->run.place = after;
    decoder->section = section;
    follow_framing(decoder, event, bytes, size);
    return GOTRACE_OK;
}

gotrace_status gt_decoder_take_payload(gotrace_decoder *decoder, const uint8_t **bytes, size_t *size)
{
    if (decoder->run.place.offset >= decoder->batch_end)
        return GOTRACE_END;
    gotrace_status status = gt_decoder_peek(decoder, 1, bytes, size);
    if (status != GOTRACE_OK)
        return status == GOTRACE_END ? judge_end(decoder) : status;
    *size = (size_t)GT_MIN(*size, decoder->batch_end - decoder->run.place.offset);
    consume(decoder, *size);
    return GOTRACE_OK;
}

gotrace_status gt_decoder_skip_payload(gotrace_decoder *decoder)
{
    if (gt_input_jump(&decoder->input, decoder->batch_end))
        decoder->run.place.offset = decoder->batch_end;
    const uint8_t *bytes;
    size_t size;
    gotrace_status status;
    do
        status = gt_decoder_take_payload(decoder, &bytes, &size);
    while (status == GOTRACE_OK);
    return status;
}

bool gt_decoder_failed_at_record(const gotrace_decoder *decoder)
{
    return decoder->stage == GT_AT_RECORD;
}

bool gt_decoder_take_back(gotrace_decoder *decoder, const uint8_t *bytes, size_t size)
{
    if (!gt_input_put_back(&decoder->input, bytes, size))
        return false;
    decoder->batch_end = decoder->run.place.offset -= size;
    return true;
}

GT_HOT_INLINE size_t decode_run(gotrace_decoder *decoder, gotrace_event *events, size_t capacity)
{
    gt_input *input = &decoder->input;
    if (!decoder->in_events || input->carry_end || !input->at)
        return 0;
    gt_run *run = &decoder->run;
    uint64_t left =
        decoder->section == GT_SECTION_EVENTS ? decoder->batch_end - run->place.offset : UINT64_MAX;
    run->at = input->at;
    run->end = input->at + GT_MIN(left, (size_t)(input->end - input->at));
    size_t count = decoder->kernel.decode(&decoder->kernel, run, events, capacity);
    input->at = run->at;
    return count;
}

const gt_place *gt_decoder_skim(gotrace_decoder *decoder, unsigned stop_type, size_t most_bytes)
{
    gt_input *input = &decoder->input;
    if (!decoder->kernel.skim || decoder->kernel.dt_index != 0)
        return NULL;
    if (decoder->in_events && !input->carry_end && input->at) {
        most_bytes = GT_MAX(most_bytes, GT_WIDE_BYTES); /* A run must not end inside the window at hand. */
        decoder->run.at = input->at;
        decoder->run.end = input->at + GT_MIN((size_t)(input->end - input->at), most_bytes);
        decoder->kernel.skim(&decoder->kernel, &decoder->run, stop_type);
        input->at = decoder->run.at;
    }
    return &decoder->run.place;
}

static gotrace_status decode_one(gotrace_decoder *decoder, gotrace_event *event)
{
    gotrace_status status = decoder->failure.error.status;
    if (status == GOTRACE_OK && decoder->stage == GT_AT_HEADER)
        status = read_header(decoder);
    if (status == GOTRACE_OK && decoder->stage == GT_SEEKING_BATCH)
        status = seek_batch(decoder);
    if (status == GOTRACE_OK)
        status =
            decoder->stage == GT_PAST_TRACE ? discard_the_rest(decoder) : decode_carefully(decoder, event);
    if (status < 0)
        decoder->in_events = false;
    return status;
}

/* A kernel is only fast in bulk, so single events are served from a run decoded ahead. */
GT_NOINLINE static gotrace_status look_ahead(gotrace_decoder *decoder, gotrace_event *event)
{
    decoder->ahead_next = 0;
    decoder->ahead_count = decode_run(decoder, decoder->ahead, GT_COUNT(decoder->ahead));
    if (decoder->ahead_count == 0)
        return decode_one(decoder, event);
    *event = decoder->ahead[decoder->ahead_next++];
    return GOTRACE_OK;
}

gotrace_status gotrace_decoder_next(gotrace_decoder *decoder, gotrace_event *event)
{
    if (GT_UNLIKELY(decoder->ahead_next == decoder->ahead_count))
        return look_ahead(decoder, event);
    *event = decoder->ahead[decoder->ahead_next++];
    return GOTRACE_OK;
}

/* Takes the sound records that follow in a v2 table, as far as they lie in the chunk. */
static size_t decode_table(gotrace_decoder *decoder, gotrace_event *events, size_t capacity)
{
    gt_input *input = &decoder->input;
    gt_place *place = &decoder->run.place;
    if ((decoder->section != GT_SECTION_STRINGS && decoder->section != GT_SECTION_STACKS) || input->carry_end)
        return 0;
    gt_failure unused; /* The careful way meets it again. */
    size_t count = 0;
    for (; count < capacity && input->at != input->end && place->offset < decoder->batch_end; count++) {
        size_t size = (size_t)GT_MIN(decoder->batch_end - place->offset, (size_t)(input->end - input->at));
        if (gt_batch_record_parse(&decoder->grammar, &decoder->section, place, input->at, &size,
                                  &events[count], &unused) != GOTRACE_OK)
            break;
        input->at += size;
    }
    return count;
}

gotrace_status gotrace_decoder_read(gotrace_decoder *decoder, gotrace_event *events, size_t capacity,
                                    size_t *count)
{
    *count = 0;
    if (capacity == 0)
        return GOTRACE_E_MISUSE;
    while (*count < capacity && decoder->ahead_next < decoder->ahead_count)
        events[(*count)++] = decoder->ahead[decoder->ahead_next++];
    if (*count == 0)
        *count = decode_run(decoder, events, capacity);
    if (*count)
        return GOTRACE_OK;
    gotrace_status status = decode_one(decoder, events);
    /* A run takes no input and writes no carried byte, so the first event's view stays good. */
    if (status == GOTRACE_OK)
        *count = 1 + (decoder->in_events ? decode_run(decoder, events + 1, capacity - 1)
                                         : decode_table(decoder, events + 1, capacity - 1));
    return status;
}

gotrace_status gotrace_decoder_version(gotrace_decoder *decoder, unsigned *version)
{
    gotrace_status status = GOTRACE_OK;
    if (decoder->stage == GT_AT_HEADER)
        status = decoder->failure.error.status ? decoder->failure.error.status : read_header(decoder);
    if (status == GOTRACE_OK)
        *version = decoder->grammar.format->format.version;
    return status;
}

uint64_t gotrace_decoder_offset(const gotrace_decoder *decoder)
{
    bool ahead = decoder->ahead_next < decoder->ahead_count;
    return ahead ? decoder->ahead[decoder->ahead_next].offset : decoder->run.place.offset;
}

const gotrace_error *gotrace_decoder_error(const gotrace_decoder *decoder)
{
    return &decoder->failure.error;
}

gotrace_status gotrace_decoder_resync(gotrace_decoder *decoder)
{
    gotrace_status status = decoder->failure.error.status;
    if (status == GOTRACE_OK || status == GOTRACE_E_IO || decoder->stage == GT_AT_HEADER)
        return GOTRACE_E_MISUSE;
    /* Inside a v2 batch, the refused byte may itself start the next one. Elsewhere it cannot, since it
     * is no batch or a bad one, so the search makes progress either way. */
    gt_failure_clear(&decoder->failure);
    gt_kernel_forget(&decoder->kernel);
    if (decoder->stage != GT_PAST_TRACE)
        decoder->stage = GT_SEEKING_BATCH;
    decoder->batch_end = 0;
    decoder->needed = 0;
    decoder->generation_open = false;
    return GOTRACE_OK;
}
