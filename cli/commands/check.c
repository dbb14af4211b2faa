#include "core/reading.h"
#include "core/text.h"
#include "core/values.h"

struct summary {
    uint64_t generations;
    uint64_t goroutines;
    uint64_t gc_cycles;
    bool in_pause;
    uint64_t pause_start;
    struct text pause_reason;
    uint64_t longest_pause;
    uint64_t longest_start;
    struct text longest_reason; /* Empty until a pause has ended. */
};

static void begin_pause(struct summary *summary, const gotrace_event *event)
{
    gotrace_text reason = {0};
    (void)gotrace_event_text(event, GOTRACE_FIELD_REASON, &reason);
    summary->in_pause = true;
    summary->pause_start = event->time;
    summary->pause_reason.size = 0;
    text_quoted(&summary->pause_reason, reason);
}

static void end_pause(struct summary *summary, const gotrace_event *event)
{
    uint64_t length = event->time - summary->pause_start;
    if (summary->in_pause && (length > summary->longest_pause || summary->longest_reason.size == 0)) {
        summary->longest_pause = length;
        summary->longest_start = summary->pause_start;
        summary->longest_reason.size = 0;
        text_bytes(&summary->longest_reason, summary->pause_reason.data, summary->pause_reason.size);
    }
    summary->in_pause = false;
}

static void note(struct summary *summary, const gotrace_event *event)
{
    switch (event->type) {
    case GOTRACE_EV_GO_STATUS:
    case GOTRACE_EV_GO_STATUS_STACK:
        summary->goroutines += summary->generations == 0; /* Later ones restate what is known. */
        break;
    case GOTRACE_EV_GC_ACTIVE:
        summary->gc_cycles += summary->gc_cycles == 0;
        break;
    case GOTRACE_EV_GC_BEGIN:
        summary->gc_cycles++;
        break;
    case GOTRACE_EV_STW_BEGIN:
        begin_pause(summary, event);
        break;
    case GOTRACE_EV_STW_END:
        end_pause(summary, event);
        break;
    default:
        summary->generations++;
    }
}

/* The common events take no branch that depends on their type, which the processor could not predict. */
static void summarize(struct summary *summary, struct reading *reading)
{
    enum { CREATES = 1, NOTED = 2 };
    static const uint8_t roles[GOTRACE_TYPE_LIMIT] = {
        [GOTRACE_EV_GO_CREATE] = CREATES,
        [GOTRACE_EV_GO_CREATE_BLOCKED] = CREATES,
        [GOTRACE_EV_GO_CREATE_SYSCALL] = CREATES,
        [GOTRACE_EV_GO_STATUS] = NOTED,
        [GOTRACE_EV_GO_STATUS_STACK] = NOTED,
        [GOTRACE_EV_GC_ACTIVE] = NOTED,
        [GOTRACE_EV_GC_BEGIN] = NOTED,
        [GOTRACE_EV_STW_BEGIN] = NOTED,
        [GOTRACE_EV_STW_END] = NOTED,
        [GOTRACE_EV_END_OF_GENERATION] = NOTED,
    };
    uint64_t created = 0;
    while (reading_fill(reading)) {
        for (const gotrace_event *event = reading->events, *end = event + reading->count; event != end;
             event++) {
            unsigned role = roles[event->type];
            created += role & CREATES;
            if (role & NOTED)
                note(summary, event);
        }
    }
    summary->goroutines += created;
}

static void print_summary(struct text *out, const struct reading *reading, struct summary *summary)
{
    text_format(out, "  format         1.%u, written by %s\n", reading->format->version,
                show_releases(reading->format).text);
    if (reading->total == 0)
        return;
    text_format(out, "  duration       %s\n", show_duration(reading->latest - reading->origin).text);
    text_format(out, "  events         %s\n", show_count(reading->total).text);
    text_format(out, "  generations    %s\n", show_count(summary->generations).text);
    text_format(out, "  goroutines     %s\n", show_count(summary->goroutines).text);
    text_format(out, "  GC cycles      %s\n", show_count(summary->gc_cycles).text);
    if (summary->longest_reason.size == 0)
        text_string(out, "  longest pause  none\n");
    else
        text_format(out, "  longest pause  %s, at %s, for %s\n", show_duration(summary->longest_pause).text,
                    show_duration(summary->longest_start - reading->origin).text,
                    text_terminated(&summary->longest_reason));
}

static void print_verdict(struct text *out, const struct reading *reading)
{
    const char *name = input_name(reading->input);
    gotrace_status status = gotrace_reader_error(reading->reader)->status;
    uint64_t warnings = 0;
    const gotrace_warning *warning = NULL;
    for (size_t i = 0; (warning = gotrace_reader_warning(reading->reader, i)); i++)
        warnings += warning->count;

    text_escaped(out, (gotrace_text){name, strlen(name)});
    if (status != GOTRACE_OK || input_damage(reading->input))
        text_format(out, ": %s%s\n", status == GOTRACE_OK ? "damaged" : gotrace_status_name(status),
                    reading->total > 0 ? "; up to the fault:" : "");
    else if (warnings > 0)
        text_format(out, ": readable, with %s warning%s; 'gotrace repair' mends it for Go's tools\n",
                    show_count(warnings).text, plural(warnings));
    else
        text_string(out, ": ok\n");
}

static int run(const struct call *call)
{
    struct text out;
    struct reading reading;
    if (!text_open(&out, "-"))
        return EXIT_FAILED;
    if (!reading_open(&reading, call,
                      option_given(call, "strict") ? GOTRACE_MODE_STRICT : GOTRACE_MODE_LENIENT))
        return text_close(&out, EXIT_FAILED);
    struct summary summary = {0};
    summarize(&summary, &reading);
    print_verdict(&out, &reading);
    print_summary(&out, &reading, &summary);
    text_flush(&out);
    text_free(&summary.pause_reason);
    text_free(&summary.longest_reason);
    return text_close(&out, reading_close(&reading, false));
}

static const struct option_spec options[] = {
    {.name = "strict", .help = "mend nothing: fail wherever Go's own reader would"},
    OPTION_MAX_MEMORY,
    {0},
};

static const struct example examples[] = {
    {"gotrace check trace.out", "Learn whether a trace is sound, or what is wrong with it."},
    {"gotrace check --strict trace.out || gotrace repair trace.out -o fixed.trace",
     "Repair a trace if Go would refuse it."},
    {0},
};

const struct command check_command = {
    .name = "check",
    .summary = "check a trace, and explain each fault",
    .description = "Orders every event and checks it against a model of Go's scheduler, then prints a "
                   "verdict and a short summary. A flaw that costs no scheduler event (a misused region, a "
                   "missing stack, clock skew) is a warning. Any other is a fault, and the exit status is 1.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
