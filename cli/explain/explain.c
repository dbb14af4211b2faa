#include "explain/telling.h"

#include <stdlib.h>

struct printing {
    struct instances instances;
    bool is_json;
    struct text *stories; /* By rank. */
};

static void print_story(void *context, struct story *story, size_t rank)
{
    struct printing *printing = context;
    story_find_context(story);
    if (!printing->stories)
        printing->stories = must_allocate(printing->instances.chosen.count, sizeof *printing->stories);
    struct text *text = &printing->stories[rank];
    text->size = 0;
    if (printing->is_json)
        print_story_json(text, story);
    else
        print_story_words(text, story, &printing->instances, rank);
}

static bool print_stories(struct text *out, const struct call *call, struct reading *reading,
                          const struct selector *selector)
{
    struct printing printing = {.is_json = option_given(call, "json")};
    const bool is_told = tell_stories(&printing.instances, call, reading, selector, print_story, &printing);
    for (size_t i = 0; printing.stories && i < printing.instances.chosen.count; i++) {
        if (is_told) {
            text_string(out, i > 0 && !printing.is_json ? "\n" : "");
            text_bytes(out, printing.stories[i].data, printing.stories[i].size);
        }
        text_free(&printing.stories[i]);
    }
    free(printing.stories);
    instances_free(&printing.instances);
    return is_told;
}

static int explain(const struct call *call, const struct selector *selector)
{
    struct text out;
    struct reading reading;
    if (!text_open(&out, option_output(call)))
        return EXIT_FAILED;
    if (!reading_open(&reading, call, GOTRACE_MODE_LENIENT))
        return text_close(&out, EXIT_FAILED);
    const bool is_told = print_stories(&out, call, &reading, selector);
    const int status = reading_close(&reading, is_told);
    return text_close(&out, is_told ? status : EXIT_FAILED);
}

static int run(const struct call *call)
{
    struct selector selector;
    const int status = selector_from_options(&selector, call) ? explain(call, &selector) : EXIT_USAGE;
    free(selector.ids.ids);
    return status;
}

static const struct option_spec options[] = {
    {.name = "task", .kind = VALUE_TEXT, .placeholder = "NAME", .help = "the slowest task of this name"},
    {.name = "task-id",
     .kind = VALUE_TEXT,
     .placeholder = "IDS",
     .repeats = true,
     .help = "the task with this id; separate several with commas"},
    {.name = "region", .kind = VALUE_TEXT, .placeholder = "NAME", .help = "the slowest region of this name"},
    {.name = "goroutine",
     .kind = VALUE_TEXT,
     .placeholder = "IDS",
     .repeats = true,
     .help = "the life of this goroutine; separate several with commas"},
    {.name = "slowest",
     .kind = VALUE_NUMBER,
     .placeholder = "N",
     .positive = true,
     .help = "explain this many, first the slowest (default: 1, or every id that is given)"},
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
    .topic = TOPIC_LATENCY,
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
