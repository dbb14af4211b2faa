#include "synth/mutate.h"

#include "core/input.h"
#include "core/report.h"
#include "synth/corpus.h"

#include <gotrace/decoder.h>
#include <gotrace/synth.h>

#include <stdlib.h>
#include <string.h>

enum { ROOM_TO_GROW = 1 << 20 };

struct source {
    uint8_t *data;
    size_t size;
    uint64_t edits;
};

bool mutate_trace(struct text *trace, uint64_t edits, uint64_t seed)
{
    for (uint64_t i = 0; i < edits; i++) {
        /* Padding the size of every batch can triple a trace of empty ones. */
        size_t capacity = 3 * (trace->size + ROOM_TO_GROW);
        (void)text_reserve(trace, capacity - trace->size);
        trace->size = gotrace_mutate((uint8_t *)trace->data, trace->size, capacity, seed + (i << 32));
        if (trace->size == 0)
            return !fail("out of memory");
    }
    return true;
}

static int make(void *context, uint64_t seed, struct output *output)
{
    const struct source *source = context;
    struct text trace = {0};
    text_bytes(&trace, (const char *)source->data, source->size);
    bool is_made = mutate_trace(&trace, source->edits, seed);
    (void)output_write(output, trace.data, trace.size);
    text_free(&trace);
    return is_made ? EXIT_DONE : EXIT_FAILED;
}

/* Reports any damage, beyond which the mutator cannot see. Returns an exit_status. */
static int inspect(struct input *input, const struct source *source)
{
    gotrace_decoder *decoder;
    size_t size = gotrace_decoder_size(NULL);
    void *memory = must_allocate(size, 1);
    (void)gotrace_decoder_init(&decoder, memory, size, NULL);
    gotrace_decoder_from_memory(decoder, source->data, source->size);
    bool has_records = false;
    for (gotrace_event event; gotrace_decoder_next(decoder, &event) == GOTRACE_OK;)
        has_records = true;
    int status =
        report_outcome(input, gotrace_decoder_error(decoder), gotrace_decoder_offset(decoder), has_records);
    free(memory);
    return status;
}

static int run(const struct call *call)
{
    struct input *input = input_open(call->operand);
    const gotrace_format *format = input ? input_format(input) : NULL;
    struct source source = {.edits = option_number(call, "edits", 1)};
    source.data = format ? input_load(input, &source.size) : NULL;
    int status = source.data ? inspect(input, &source) : EXIT_FAILED;
    input_close(input);
    int written = status == EXIT_FAILED ? status : corpus_write(call, format, make, &source);
    free(source.data);
    return written == EXIT_DONE ? status : written;
}

static const struct option_spec options[] = {
    OPTIONS_CORPUS,
    {.name = "edits",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .positive = true,
     .help = "how many edits to make in each trace (default 1)"},
    {0},
};

static const struct example examples[] = {
    {"gotrace mutate trace.out --seed 7 -o odd.trace", "Make one edit."},
    {"gotrace mutate trace.out --count 100 --edits 5 -o cases", "Fill a folder with near misses."},
    {0},
};

const struct command mutate_command = {
    .name = "mutate",
    .topic = TOPIC_TESTING,
    .summary = "change a trace's events at random, to test a consumer",
    .description =
        "Drops, repeats, swaps, splices, inserts or retypes records, or sets a number, text or stack "
        "to a boundary value. The result is of the same format and lexically valid, so it gets past "
        "a consumer's parser; it need not make sense. Of a damaged trace it uses the readable part, "
        "and the exit status is 3.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
