#include "synth/corners.h"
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
    if (option_given(call, "list-corners"))
        return corners_list();
    gotrace_generate_options options = {
        .size = sizeof options,
        .version = (uint32_t)option_number(call, "to", 0),
        .events = option_number(call, "events", 0),
        .flags = option_given(call, "records") ? GOTRACE_GENERATE_RECORDS : 0,
    };
    if (!corners_from_option(&options.avoid, call))
        return EXIT_USAGE;
    if (options.avoid && options.flags)
        return usage_error(call, "--records has no corners to avoid");
    return corpus_write(call, gotrace_format_find(options.version), make, &options);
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
    OPTION_AVOID,
    {.name = "list-corners", .suffices = true, .help = "name and describe the corners, and do no more"},
    {.name = "records", .help = "write random records, which are lexically valid and no more"},
    {0},
};

static const struct example examples[] = {
    {"gotrace gen --seed 7 --events 10000 -o odd.trace", "Make one trace."},
    {"gotrace gen --count 500 --events 200 --to 1.22 -o corpus", "Fill a folder, to start a fuzzer from."},
    {"gotrace gen --to 1.19 --avoid all -o plain.trace", "Make one that a real runtime might have written."},
    {0},
};

const struct command gen_command = {
    .name = "gen",
    .topic = TOPIC_TESTING,
    .summary = "make up valid but unusual traces, to test a consumer",
    .description =
        "Runs a model scheduler at random, in any format. Go's reader accepts the result, which has corners "
        "that real programs seldom show: stolen procs, callbacks from C, huge ids, tied times, binary texts "
        "and "
        "more. Each is in about half of all traces, unless it is avoided.",
    .options = options,
    .examples = examples,
    .run = run,
};
