#include "synth/corpus.h"

#include <gotrace/synth.h>

static int make(void *options, uint64_t seed, struct output *output)
{
    gotrace_status status = gotrace_generate(seed, options, output_write, output);
    if (status == GOTRACE_OK)
        return EXIT_DONE;
    return status == GOTRACE_E_IO ? EXIT_FAILED
                                  : fail("cannot make a trace: %s", gotrace_status_name(status));
}

static int run(const struct call *call)
{
    gotrace_generate_options options = {
        .size = sizeof options,
        .version = (uint32_t)option_number(call, "to", 0),
        .events = option_number(call, "events", 0),
    };
    const gotrace_format *format = gotrace_format_find(options.version);
    int status = corpus_write(call, format, make, &options);
    if (status == EXIT_DONE && format->family == 1)
        say("warning: in format 1.%u the records are lexically valid, and no more; they tell no story that a "
            "scheduler could",
            format->version);
    return status;
}

static const struct option_spec options[] = {
    OPTIONS_CORPUS,
    {.name = "events",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .positive = true,
     .help = "how many events to make up; framing, tables and restated statuses come on top (default 1000)"},
    {.name = "to",
     .kind = VALUE_RELEASE,
     .placeholder = "1.N",
     .help = "write the format of this Go release (default: the latest)"},
    {0},
};

static const struct example examples[] = {
    {"gotrace gen --seed 7 --events 10000 -o odd.trace", "Make one trace."},
    {"gotrace gen --count 500 --events 200 --to 1.22 -o corpus", "Fill a folder, to start a fuzzer from."},
    {0},
};

const struct command gen_command = {
    .name = "gen",
    .summary = "make up valid but unusual traces, to test a consumer",
    .description =
        "Runs a model scheduler at random. Go's reader accepts the result, which has what real "
        "programs seldom show: stolen procs, callbacks from C, coroutine switches, reused and huge "
        "ids, ranges open at either end, tied times, and empty, binary or longest texts and stacks.\n"
        "For the formats before Go 1.22 it writes random records, which are lexically valid and no more.",
    .options = options,
    .examples = examples,
    .run = run,
};
