#include "transcript.h"

#include "../../fuzz/fuzz.h"
#include "decoder/decoder.h"

#include <string.h>
#include <xxhash.h>

struct input {
    const uint8_t *data;
    size_t left;
    size_t turn;
    size_t lent; /* The size of the chunk in the window. */
};

static gotrace_status try_decoder(gotrace_decoder **decoder, gotrace_path path, uint64_t max_record_size,
                                  void **memory)
{
    gotrace_decoder_options options = {sizeof options, path, max_record_size};
    size_t size = gotrace_decoder_size(&options);
    *memory = size ? malloc(size) : NULL;
    return gotrace_decoder_init(decoder, *memory, size, &options);
}

size_t runnable_paths(gotrace_path paths[MOST_PATHS])
{
    size_t count = 0;
    for (unsigned path = GOTRACE_PATH_PORTABLE; path <= MOST_PATHS; path++) {
        gotrace_decoder *decoder;
        void *memory;
        if (try_decoder(&decoder, (gotrace_path)path, 128, &memory) == GOTRACE_OK)
            paths[count++] = (gotrace_path)path;
        free(memory);
    }
    REQUIRE(count > 0 && paths[0] == GOTRACE_PATH_PORTABLE);
    return count;
}

gotrace_decoder *make_decoder(gotrace_path path, uint64_t max_record_size, void **memory)
{
    gotrace_decoder *decoder;
    REQUIRE(try_decoder(&decoder, path, max_record_size, memory) == GOTRACE_OK);
    return decoder;
}

/* XXH3's canonical form has one byte order. */
static uint64_t digest_numbers(uint64_t digest, const uint64_t *numbers, size_t count)
{
    XXH64_canonical_t bytes[16];
    for (size_t i = 0; i < count; i++)
        XXH64_canonicalFromHash(&bytes[i], numbers[i]);
    return XXH3_64bits_withSeed(bytes, count * sizeof *bytes, digest);
}

uint64_t digest_event(uint64_t digest, const gotrace_event *event)
{
    REQUIRE(event->schema && !event->resolved && event->time == 0);
    uint64_t kind = (uint64_t)event->schema->first_version << 40 | (uint64_t)event->schema->wire_type << 32 |
                    (uint64_t)event->type << 16 | event->flags;
    const uint64_t numbers[] = {kind,           event->offset,    event->ticks,   event->thread,
                                event->proc,    event->goroutine, event->args[0], event->args[1],
                                event->args[2], event->args[3],   event->args[4], event->args[5]};
    digest = digest_numbers(digest, numbers, sizeof numbers / sizeof *numbers);
    return event->data_size ? XXH3_64bits_withSeed(event->data, event->data_size, digest) : digest;
}

static void supply(gotrace_decoder *decoder, const struct plan *plan, struct input *input)
{
    REQUIRE(plan->chunk_count > 0); /* A source never asks. */
    memset(plan->window_end - input->lent, 0xa5, input->lent);
    size_t wanted = plan->chunk_sizes[input->turn++ % plan->chunk_count];
    input->lent = wanted < input->left ? wanted : input->left;
    if (input->left == 0) {
        gotrace_decoder_finish(decoder);
        return;
    }
    uint8_t *chunk = memcpy(plan->window_end - input->lent, input->data, input->lent);
    REQUIRE(gotrace_decoder_feed(decoder, chunk, input->lent) == GOTRACE_OK);
    input->data += input->lent;
    input->left -= input->lent;
}

static gotrace_status take_events(gotrace_decoder *decoder, size_t capacity, struct transcript *transcript)
{
    /* At the array's end, where a sanitizer sees a write past the capacity. */
    static gotrace_event room[MOST_CAPACITY];
    gotrace_event *events = room + MOST_CAPACITY - (capacity ? capacity : 1);
    size_t count = 0;
    uint64_t offset = gotrace_decoder_offset(decoder);
    gotrace_status status;
    if (capacity) {
        status = gotrace_decoder_read(decoder, events, capacity, &count);
        REQUIRE(count <= capacity && (status == GOTRACE_OK) == (count > 0));
    } else {
        status = gotrace_decoder_next(decoder, events);
        count = status == GOTRACE_OK;
    }
    REQUIRE(count == 0 || events[0].offset == offset || offset == 0 || transcript->resyncs > 0);
    for (size_t i = 0; i < count; i++)
        transcript->digest = digest_event(transcript->digest, &events[i]);
    transcript->events += count;
    return status;
}

static void note_ending(gotrace_decoder *decoder, struct transcript *transcript)
{
    const gotrace_error *error = gotrace_decoder_error(decoder);
    gotrace_event event;
    REQUIRE(gotrace_decoder_next(decoder, &event) == transcript->status);
    REQUIRE(error->status == (transcript->status < 0 ? transcript->status : GOTRACE_OK));
    REQUIRE(transcript->status == GOTRACE_END || error->message[0] != '\0');
    for (const char *at = error->message; *at; at++)
        REQUIRE((uint8_t)*at >= ' ' && *at != 0x7f);
    transcript->offset = transcript->status < 0 ? error->offset : gotrace_decoder_offset(decoder);
    snprintf(transcript->message, sizeof transcript->message, "%s", error->message);
}

static struct transcript follow(gotrace_decoder *decoder, const struct plan *plan, struct input *input)
{
    struct transcript transcript = {0};
    for (size_t turn = 0;; turn++) {
        transcript.status =
            take_events(decoder, plan->alternate && turn % 2 ? 0 : plan->capacity, &transcript);
        if (transcript.status == GOTRACE_NEED_INPUT) {
            supply(decoder, plan, input);
        } else if (transcript.status != GOTRACE_OK) {
            note_ending(decoder, &transcript);
            if (!plan->resync || gotrace_decoder_resync(decoder) != GOTRACE_OK)
                return transcript;
            transcript.resyncs++;
            transcript.digest = digest_numbers(transcript.digest, &transcript.offset, 1);
            transcript.digest =
                XXH3_64bits_withSeed(transcript.message, strlen(transcript.message), transcript.digest);
        }
    }
}

struct transcript transcribe(const struct plan *plan, const uint8_t *data, size_t size)
{
    void *memory;
    gotrace_decoder *decoder = make_decoder(plan->path, plan->max_record_size, &memory);
    if (plan->chunk_count == 0)
        gotrace_decoder_from_memory(decoder, data, size);
    struct transcript transcript = follow(decoder, plan, &(struct input){.data = data, .left = size});
    free(memory);
    return transcript;
}

struct transcript transcribe_source(gotrace_decoder *decoder)
{
    return follow(decoder, &(struct plan){0}, &(struct input){0});
}

/* Takes the events that a skim has passed, and returns their number. */
static uint64_t catch_up(gotrace_decoder *reference, const gt_place *place, unsigned stop_type)
{
    uint64_t count = 0;
    gotrace_event event;
    for (; gotrace_decoder_offset(reference) < place->offset; count++) {
        REQUIRE(gotrace_decoder_next(reference, &event) == GOTRACE_OK);
        REQUIRE(event.type != stop_type && event.schema->fields[0].field == GOTRACE_FIELD_DT);
    }
    REQUIRE(gotrace_decoder_offset(reference) == place->offset &&
            (count == 0 || event.ticks == place->ticks));
    return count;
}

uint64_t check_skims(gotrace_path path, const uint8_t *data, size_t size, unsigned stop_type,
                     size_t most_bytes)
{
    void *memory[2];
    gotrace_decoder *reference = make_decoder(GOTRACE_PATH_PORTABLE, 1 << 17, &memory[0]);
    gotrace_decoder *decoder = make_decoder(path, 1 << 17, &memory[1]);
    gotrace_decoder_from_memory(reference, data, size);
    gotrace_decoder_from_memory(decoder, data, size);
    uint64_t passed = 0;
    for (;;) {
        gotrace_event got;
        gotrace_event want;
        size_t count;
        gotrace_status status = gotrace_decoder_read(decoder, &got, 1, &count);
        REQUIRE(status == gotrace_decoder_next(reference, &want));
        if (status != GOTRACE_OK)
            break;
        REQUIRE(digest_event(0, &got) == digest_event(0, &want));
        bool is_v1 = gt_decoder_grammar(decoder)->format->format.family == 1;
        const gt_place *place = is_v1 ? gt_decoder_skim(decoder, stop_type, most_bytes) : NULL;
        if (!place)
            break;
        passed += catch_up(reference, place, stop_type);
    }
    free(memory[0]);
    free(memory[1]);
    return passed;
}

bool transcripts_agree(const struct transcript *a, const struct transcript *b)
{
    return a->events == b->events && a->digest == b->digest && a->status == b->status &&
           a->offset == b->offset && strcmp(a->message, b->message) == 0;
}
