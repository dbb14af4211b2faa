#include "commands/count_records.h"
#include "core/command.h"
#include "core/text.h"
#include "core/thread.h"
#include "core/values.h"

#include <inttypes.h>
#include <stdlib.h>

struct row {
    uint64_t count;
    uint64_t bytes;
    gotrace_type type;
};

static bool find_duration(const struct stats *stats, uint64_t *nanoseconds)
{
    if (stats->frequency == 0 || stats->frequency > INT64_MAX)
        return false;
    uint64_t ticks = stats->last - MIN(stats->first, stats->last);
    double duration = (double)ticks * (1e9 / (double)stats->frequency);
    *nanoseconds = duration < 0x1p64 ? (uint64_t)duration : UINT64_MAX;
    return true;
}

/* The reader's warnings, as far as the records alone can tell. */
static void warn_of_wrong_clock(const struct decoding *decoding, const struct stats *stats)
{
    const char *name = input_name(decoding->input);
    gotrace_status status = gotrace_decoder_error(decoding->decoder)->status;
    uint64_t real = gotrace_format_real_frequency(decoding->format, stats->frequency);
    uint64_t frequencies = stats->counts[GOTRACE_EV_FREQUENCY]; /* A sound v1 trace has one, near its end. */
    bool may_be_stray = decoding->format->family == 1 &&
                        (frequencies > 1 || (frequencies == 1 && status == GOTRACE_E_CORRUPT));
    bool lost_its_strings = status != GOTRACE_OK && stats->counts[GOTRACE_EV_STRING] == 0;
    if (real != stats->frequency && (stats->has_runtime_strings || lost_its_strings))
        say("%s: warning: the clock's frequency, %" PRIu64 ", is %" PRIu64
            " times too high, as Go 1.22.0 wrote "
            "it on Windows; the duration is that much too short, which 'gotrace repair' corrects",
            name, stats->frequency, stats->frequency / real);
    else if (may_be_stray)
        say("%s: warning: the duration rests on a clock frequency of %" PRIu64 ", which may be stray bytes",
            name, stats->frequency);
}

static int by_falling_bytes(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? 1 : -1;
    return (int)a->type - (int)b->type;
}

static size_t sort_rows(const struct stats *stats, struct row rows[GOTRACE_TYPE_LIMIT])
{
    size_t count = 0;
    for (size_t type = 0; type < GOTRACE_TYPE_LIMIT; type++)
        if (stats->counts[type] > 0)
            rows[count++] = (struct row){stats->counts[type], stats->sizes[type], (gotrace_type)type};
    qsort(rows, count, sizeof *rows, by_falling_bytes);
    return count;
}

static void print_table(struct text *out, const struct decoding *decoding, const struct stats *stats)
{
    uint64_t duration = 0;
    text_format(out, "format    1.%u, written by %s\n", decoding->format->version,
                show_releases(decoding->format).text);
    if (find_duration(stats, &duration))
        text_format(out, "duration  %s\n", show_duration(duration).text);
    else
        text_string(out, "duration  unknown: the clock's frequency is missing or invalid\n");
    text_format(out, "events    %s\n", show_count(decoding->total).text);
    text_format(out, "size      %s\n\n", show_size(stats->bytes).text);

    struct row rows[GOTRACE_TYPE_LIMIT];
    text_format(out, "%-20s %13s %6s %14s %6s\n", "type", "count", "%", "bytes", "%");
    for (size_t i = 0, count = sort_rows(stats, rows); i < count; i++) {
        struct row row = rows[i];
        text_format(out, "%-20s %13s %6.1f %14s %6.1f\n", gotrace_type_name(row.type),
                    show_count(row.count).text, 100 * (double)row.count / (double)decoding->total,
                    show_count(row.bytes).text, 100 * (double)row.bytes / (double)stats->bytes);
    }
}

static void print_json(struct text *out, const char *path, const struct decoding *decoding,
                       const struct stats *stats)
{
    const gotrace_format *format = decoding->format;
    uint64_t duration = 0;
    text_format(out, "{\"format\":\"1.%u\",\"releases\":[", format->version);
    for (unsigned release = format->first_release; release <= format->last_release; release++)
        text_format(out, "\"1.%u\"%c", release, release < format->last_release ? ',' : ']');
    if (find_duration(stats, &duration))
        text_format(out, ",\"duration\":%" PRIu64, duration);
    text_format(out, ",\"events\":%" PRIu64 ",\"bytes\":%" PRIu64 ",\"types\":{", decoding->total,
                stats->bytes);

    struct row rows[GOTRACE_TYPE_LIMIT];
    for (size_t i = 0, count = sort_rows(stats, rows); i < count; i++)
        text_format(out, "%s\"%s\":{\"count\":%" PRIu64 ",\"bytes\":%" PRIu64 "}", i ? "," : "",
                    gotrace_type_name(rows[i].type), rows[i].count, rows[i].bytes);
    text_string(out, "},");
    text_json_member(out, "file", text_of_string(path));
    text_string(out, "}\n");
}

static void print_heading(struct text *out, const struct input *input, bool is_first)
{
    text_string(out, is_first ? "file      " : "\nfile      ");
    text_escaped(out, text_of_string(input_name(input)));
    text_char(out, '\n');
}

static int count_file(const struct call *call, struct text *out, void *context)
{
    size_t *tables = context;
    struct decoding decoding;
    if (!decoding_open(&decoding, call->operand))
        return EXIT_FAILED;
    struct stats stats;
    (void)count_records(&stats, &decoding, job_count(call));
    if (decoding.total > 0 && option_given(call, "json")) {
        print_json(out, call->operand, &decoding, &stats);
    } else if (decoding.total > 0) {
        if (call->operand_count > 1)
            print_heading(out, decoding.input, (*tables)++ == 0);
        print_table(out, &decoding, &stats);
    }
    text_flush(out);
    warn_of_wrong_clock(&decoding, &stats);
    return decoding_close(&decoding);
}

static int run(const struct call *call)
{
    size_t tables = 0;
    return for_each_operand(call, count_file, &tables);
}

static const struct option_spec options[] = {
    {.name = "json", .help = "print a line of JSON for each file"},
    OPTION_JOBS,
    {0},
};

static const struct example examples[] = {
    {"gotrace stats trace.out", "See what makes a trace big."},
    {"gotrace stats --json trace.out.gz | jq .events", "Count the records of a compressed trace."},
    {0},
};

const struct command stats_command = {
    .name = "stats",
    .topic = TOPIC_READING,
    .summary = "show a trace's format, duration, and size by event type",
    .description = "Decodes every record, and shows the trace's format, the Go releases that write it, its "
                   "duration, and the count and bytes of each event type. It does not order the events; "
                   "check does that.",
    .operand = "FILE",
    .operand_repeats = true,
    .options = options,
    .examples = examples,
    .run = run,
};
