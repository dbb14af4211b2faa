#include "watch/announce.h"

#include "common/hash.h"
#include "watch/folder.h"

#include <inttypes.h>
#include <stdlib.h>
#include <time.h>

#define SECOND UINT64_C(1000000000)

/* As `dump` counts in the snapshot. What the cap has pushed out of it is at 0. */
static uint64_t time_in(const gotrace_snapshot *snapshot, uint64_t time)
{
    return time - MIN(snapshot->start_time, time);
}

static void add_string(struct text *line, char before, const char *key, const char *string)
{
    text_char(line, before);
    text_json_member(line, key, (gotrace_text){string, strlen(string)});
}

static void add_quantity(struct text *line, const char *key, double value)
{
    text_format(line, ",\"%s\":%.2f", key, value);
    if (memcmp(line->data + line->size - 3, ".00", 3) == 0)
        line->size -= 3;
}

static void add_report(struct text *line, const gotrace_report *report, const gotrace_snapshot *snapshot)
{
    add_string(line, '{', "rule", report->rule);
    add_string(line, ',', "unit", report->unit);
    add_quantity(line, "reading", report->reading);
    add_quantity(line, "average", report->average);
    add_quantity(line, "threshold", report->threshold);
    text_format(line, ",\"start_time\":%" PRIu64 ",\"time\":%" PRIu64, time_in(snapshot, report->start_time),
                time_in(snapshot, report->time));
    time_t seconds = (time_t)(report->wall_time / SECOND);
    struct tm parts;
    char stamp[32];
    if (report->wall_time && gmtime_r(&seconds, &parts) && strftime(stamp, sizeof stamp, "%FT%T", &parts))
        text_format(line, ",\"wall_time\":\"%s.%09" PRIu64 "Z\"", stamp, report->wall_time % SECOND);
    if (report->goroutine != GOTRACE_NONE)
        text_format(line, ",\"g\":%" PRIu64, report->goroutine);
    if (report->task)
        text_format(line, ",\"task\":%" PRIu64, report->task);
    if (report->subject.size > 0) {
        text_char(line, ',');
        text_json_member(line, "subject", report->subject);
    }
    text_string(line, report->open ? ",\"open\":true}" : "}");
}

static void write_json(struct text *lines, const gotrace_snapshot *snapshot, const char *path)
{
    struct text line = {0};
    add_string(&line, '{', "file", path);
    text_format(&line, ",\"bytes\":%" PRIu64 ",\"generations\":%" PRIu64 ",\"duration\":%" PRIu64,
                snapshot->size, snapshot->generations, snapshot->end_time - snapshot->start_time);
    for (size_t i = 0; i < snapshot->report_count; i++) {
        text_string(&line, i == 0 ? ",\"reports\":[" : ",");
        add_report(&line, snapshot->reports[i], snapshot);
    }
    text_string(&line, "]}\n");
    text_bytes(lines, line.data, line.size);
    text_flush(lines);
    text_free(&line);
}

static void add_time_option(struct text *command, const char *name, uint64_t time)
{
    text_format(command, " --%s %" PRIu64 ".%09" PRIu64 "s", name, time / SECOND, time % SECOND);
}

/* A region is explained by its own range, which its task may far exceed. */
static void suggest_command(const gotrace_report *report, const gotrace_snapshot *snapshot, const char *path)
{
    bool has_lasted = strcmp(report->unit, "ns") == 0;
    bool is_region = gt_text_is(report_metric(report), "region");
    bool by_task = report->task && !is_region;
    struct text command = {0};
    text_string(&command, by_task || has_lasted ? "gotrace explain" : "gotrace summary");
    text_shell_word(&command, path);
    if (by_task) {
        text_format(&command, " --task-id %" PRIu64, report->task);
    } else if (has_lasted) {
        text_format(&command, " --goroutine %" PRIu64, report->goroutine);
        add_time_option(&command, "from", time_in(snapshot, report->start_time));
        add_time_option(&command, "until", time_in(snapshot, report->time));
    }
    say("a snapshot for %s; to see why: %s", report->rule, text_terminated(&command));
    text_free(&command);
}

void announce_snapshot(struct text *lines, const gotrace_snapshot *snapshot, const char *path)
{
    write_json(lines, snapshot, path);
    char *operand = folder_operand(path);
    for (size_t i = 0; i < snapshot->report_count; i++)
        suggest_command(snapshot->reports[i], snapshot, operand);
    free(operand);
}
