#include "fuzz/samples.h"

#include "core/report.h"
#include "core/values.h"
#include "synth/corners.h"
#include "synth/edit.h"
#include "synth/mutate.h"

#include <stdlib.h>
#include <xxhash.h>

/* One run in so many allows the corners that have explained failures, in case there is more to them. */
enum { KNOWN_CORNER_ODDS = 10, SLOW_CORNER_ODDS = 500, MOST_EDITS = 4 };

static bool load_trace(struct seed_trace *seed, const char *path)
{
    struct input *input = input_open(path);
    const gotrace_format *format = input ? input_format(input) : NULL;
    seed->trace.data = format ? input_load(input, &seed->trace.size) : NULL;
    input_close(input);
    if (!seed->trace.data)
        return false;
    seed->version = format->version;
    struct editor editor;
    editor_open(&editor, format);
    seed->is_valid = editor_inspect(&editor, text_view(&seed->trace)).soundness == VALID;
    editor_close(&editor);
    if (!seed->is_valid)
        say("%s: warning: it is not valid, so only a crash or a hang counts on it", path);
    return true;
}

int sources_open(struct sources *sources, const struct call *call)
{
    *sources = (struct sources){
        .seed = option_number(call, "seed", 1),
        .mutates = option_given(call, "mutate"),
        .versions = must_allocate(call->option_count + 1, sizeof *sources->versions),
        .traces = must_allocate(call->operand_count + 1, sizeof *sources->traces),
    };
    uint64_t version = gotrace_format_find(0)->version;
    do {
        const char *release = option_text_at(call, "to", sources->version_count);
        if (release)
            (void)parse_release(release, &version);
        sources->versions[sources->version_count++] = (uint32_t)version;
    } while (option_text_at(call, "to", sources->version_count));
    if (!corners_from_option(&sources->avoid, call))
        return EXIT_USAGE;
    for (; sources->trace_count < call->operand_count; sources->trace_count++)
        if (!load_trace(&sources->traces[sources->trace_count], call->operands[sources->trace_count]))
            return EXIT_FAILED;
    return EXIT_DONE;
}

void sources_close(struct sources *sources)
{
    for (size_t i = 0; i < sources->trace_count; i++)
        text_free(&sources->traces[i].trace);
    free(sources->traces);
    free(sources->versions);
}

uint64_t seed_at(uint64_t seed, uint64_t step)
{
    XXH64_canonical_t bytes; /* In one order on every machine. */
    XXH64_canonicalFromHash(&bytes, step);
    return XXH64(&bytes, sizeof bytes, seed);
}

static int append(void *trace, const void *data, size_t size)
{
    text_bytes(trace, data, size);
    return 0;
}

bool sample_generate(struct sample *sample)
{
    sample->trace.size = 0;
    sample->is_valid = sample->is_generated = true;
    gotrace_status status = gotrace_generate(sample->seed, &sample->options, append, &sample->trace);
    return status == GOTRACE_OK || !fail("cannot make a trace: %s", gotrace_status_name(status));
}

static size_t roll(uint64_t *dice, size_t sides)
{
    *dice = seed_at(*dice, 0);
    return (size_t)(*dice % sides);
}

static void take_trace(struct sample *sample, const struct seed_trace *seed)
{
    sample->trace.size = 0;
    text_bytes(&sample->trace, seed->trace.data, seed->trace.size);
    sample->options.version = seed->version;
    sample->is_valid = seed->is_valid;
    sample->is_generated = false;
}

bool sample_choose(struct sample *sample, const struct sources *sources, const struct board *board,
                   uint64_t run)
{
    /* A short trace can get past a failure that every long one meets. */
    static const uint16_t lengths[] = {20, 50, 100, 200, 500, 1000, 1000, 3000};
    if (run < sources->trace_count) {
        take_trace(sample, &sources->traces[run]);
        return true;
    }
    uint64_t dice = sample->seed = seed_at(sources->seed, run);
    sample->options = (gotrace_generate_options){.size = sizeof sample->options, .avoid = sources->avoid};
    sample->options.version = sources->versions[roll(&dice, sources->version_count)];
    sample->options.events = lengths[roll(&dice, COUNT(lengths))];
    if (roll(&dice, SLOW_CORNER_ODDS) != 0)
        sample->options.avoid |= roll(&dice, KNOWN_CORNER_ODDS) != 0 ? board->corners : board->slow_corners;

    bool mutates = sources->mutates && roll(&dice, 2) == 0;
    if (mutates && sources->trace_count > 0 && roll(&dice, 2) == 0)
        take_trace(sample, &sources->traces[roll(&dice, sources->trace_count)]);
    else if (!sample_generate(sample))
        return false;
    if (!mutates)
        return true;
    sample->is_valid = sample->is_generated = false;
    return mutate_trace(&sample->trace, 1 + roll(&dice, MOST_EDITS), sample->seed);
}
