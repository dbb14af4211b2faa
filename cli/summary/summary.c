#include "summary/comparison.h"
#include "summary/gather.h"
#include "summary/json.h"
#include "summary/screen.h"

struct request {
    struct range range;
    struct comparison comparison;
};

static int summarize_file(const struct call *call, struct text *out, void *context)
{
    struct request *request = context;
    struct figures *figures = NULL;
    int status = gather_figures(&figures, call, request->range);
    if (call->operand_count > 1 && !option_given(call, "json")) {
        comparison_add(&request->comparison, call->operand, figures);
        if (request->comparison.count == call->operand_count)
            comparison_print(out, &request->comparison);
    } else if (figures && option_given(call, "json")) {
        print_figures_as_json(out, figures);
    } else if (figures) {
        print_screen(out, figures, option_given(call, "all"));
    }
    if (figures)
        figures_free(figures);
    return status;
}

static int run(const struct call *call)
{
    struct request request;
    if (!range_from_options(&request.range, call))
        return EXIT_USAGE;
    comparison_init(&request.comparison, call->operand_count);
    int status = for_each_operand(call, summarize_file, &request);
    comparison_free(&request.comparison);
    return status;
}

static const struct option_spec options[] = {
    {.name = "all", .help = "show the runtime's own goroutines, and the rows that do not fit one screen"},
    {.name = "json",
     .help = "print a line of JSON for each file, with every row and the times in nanoseconds"},
    OPTIONS_RANGE,
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace summary trace.out", "Learn where to look."},
    {"gotrace summary trace.out traces/*", "Find the odd one among many traces."},
    {"gotrace summary --json trace.out | jq '.tasks[] | {name, p99}'", "Get the tail latency of each task."},
    {0},
};

const struct command summary_command = {
    .name = "summary",
    .topic = TOPIC_LATENCY,
    .summary = "show on one screen where the time went, and where to look",
    .description =
        "Shows goroutines by the function that they began in, with their time by state; tasks and "
        "regions by name, with percentiles; the garbage collector; and scheduling latency. It "
        "begins with the groups of goroutines that keep growing, and with the commands that explain "
        "the slowest task and region.\n"
        "Many files get a row each, in which the figures that stand out are marked.",
    .operand = "FILE",
    .operand_repeats = true,
    .options = options,
    .examples = examples,
    .run = run,
};
