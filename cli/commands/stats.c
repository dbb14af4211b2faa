#include "commands/tally.h"
#include "core/command.h"
#include "core/text.h"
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

static void print_json(struct text *out, const struct decoding *decoding, const struct stats *stats)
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
    text_string(out, "}}\n");
}

static int run(const struct call *call)
{
    struct text out;
    struct decoding decoding;
    if (!text_open(&out, "-"))
        return EXIT_FAILED;
    if (!decoding_open(&decoding, call->operand))
        return text_close(&out, EXIT_FAILED);
    struct stats stats;
    tally(&stats, &decoding);
    if (decoding.total > 0)
        (option_given(call, "json") ? print_json : print_table)(&out, &decoding, &stats);
    text_flush(&out);
    return text_close(&out, decoding_close(&decoding));
}

static const struct option_spec options[] = {
    {.name = "json", .help = "print one JSON object"},
    {0},
};

static const struct example examples[] = {
    {"gotrace stats trace.out", "See what makes a trace big."},
    {"gotrace stats --json trace.out.gz | jq .events", "Count the records of a compressed trace."},
    {0},
};

const struct command stats_command = {
    .name = "stats",
    .summary = "show a trace's format, duration, and size by event type",
    .description = "Decodes every record, and shows the trace's format, the Go releases that write it, its "
                   "duration, and the count and bytes of each event type. It does not order the events; "
                   "check does that.",
    .operand = "FILE",
    .options = options,
    .examples = examples,
    .run = run,
};
