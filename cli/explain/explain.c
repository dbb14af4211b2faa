#include "core/thread.h"
#include "explain/telling.h"

static bool selector_from_options(struct selector *selector, const struct call *call)
{
    static const struct {
        const char *option;
        uint32_t kind;
        bool is_id;
    } ways[] = {{"task", GOTRACE_SPAN_TASK, false},
                {"task-id", GOTRACE_SPAN_TASK, true},
                {"region", GOTRACE_SPAN_REGION, false},
                {"goroutine", GOTRACE_SPAN_LIFE, true}};
    *selector = (struct selector){GOTRACE_SPAN_TASK | GOTRACE_SPAN_REGION,
                                  .count = option_number(call, "slowest", 1)};
    for (size_t i = 0; i < COUNT(ways); i++) {
        if (!option_given(call, ways[i].option))
            continue;
        if (has_selector(selector))
            return !usage_error(call, "give only one of --task, --task-id, --region and --goroutine");
        selector->kinds = ways[i].kind;
        selector->has_id = ways[i].is_id;
        selector->id = option_number(call, ways[i].option, 0);
        selector->name = ways[i].is_id ? NULL : option_text(call, ways[i].option);
    }
    return range_from_options(&selector->range, call);
}

static int run(const struct call *call)
{
    struct selector selector;
    struct text out;
    struct reading reading;
    if (!selector_from_options(&selector, call))
        return EXIT_USAGE;
    if (!text_open(&out, option_output(call)))
        return EXIT_FAILED;
    if (!reading_open(&reading, call, GOTRACE_MODE_LENIENT))
        return text_close(&out, EXIT_FAILED);
    struct instances instances = {0};
    bool is_told = (input_plain_size(reading.input) || input_allow_seeking(reading.input)) &&
                   instances_find(&instances, &reading, &selector, job_count(call)) &&
                   tell_stories(&out, call, &reading, &instances);
    instances_free(&instances);
    int status = reading_close(&reading, is_told);
    return text_close(&out, is_told ? status : EXIT_FAILED);
}

static const struct option_spec options[] = {
    {.name = "task", .kind = VALUE_TEXT, .placeholder = "NAME", .help = "the slowest task of this name"},
    {.name = "task-id", .kind = VALUE_NUMBER, .placeholder = "N", .help = "the task with this id"},
    {.name = "region", .kind = VALUE_TEXT, .placeholder = "NAME", .help = "the slowest region of this name"},
    {.name = "goroutine", .kind = VALUE_NUMBER, .placeholder = "N", .help = "the life of this goroutine"},
    {.name = "slowest",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .positive = true,
     .help = "explain this many, first the slowest (default 1)"},
    OPTIONS_RANGE,
    {.name = "json", .help = "print one JSON object a line, with the whole path"},
    OPTION_OUTPUT(false),
    OPTION_JOBS,
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace explain trace.out", "Say why the slowest task was slow."},
    {"gotrace explain trace.out --task request --slowest 3", "See whether the slow requests have one cause."},
    {"gotrace explain trace.out --goroutine 1 --until 20ms", "Say what held one goroutine up in that time."},
    {0},
};

const struct command explain_command = {
    .name = "explain",
    .summary = "say why a task, a region or a goroutine took so long",
    .description = "Prints the critical path of the slowest task or region, or of a goroutine: where its "
                   "time went, and for each wait, "
                   "what the goroutine that ended the wait was doing meanwhile.\n"
                   "With no choice it takes the slowest task, or else the slowest region. With --from and "
                   "--until, only the "
                   "part of each within that time counts.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
