#include "summary/json.h"

#include "commands/printer.h"
#include "timeline/place.h"

#include <inttypes.h>

/* A member that is not its object's first. */
static void add_number(struct text *out, const char *key, uint64_t number)
{
    text_format(out, ",\"%s\":%" PRIu64, key, number);
}

static void add_growth(struct text *out, const struct growth *growth)
{
    text_format(out, ",\"growing\":{\"count\":%" PRIu64 ",\"creation\":{\"count\":%" PRIu64 ",\"stack\":",
                growth->survivors, growth->created_there);
    render_json_stack(out, growth->created_at);
    if (growth->waiting_there > 0) {
        text_format(out, "},\"wait\":{\"count\":%" PRIu64 ",", growth->waiting_there);
        text_json_member(out, "reason", growth->wait_reason);
        text_string(out, ",\"stack\":");
        render_json_stack(out, &growth->waiting_at);
    }
    text_string(out, "}}");
}

static void add_group(struct text *out, const struct group *group)
{
    text_json_member(out, "function", group->function);
    text_format(out, ",\"runtime\":%s", is_runtime_goroutine(group->function) ? "true" : "false");
    add_number(out, "count", group->count);
    add_number(out, "created", group->created);
    add_number(out, "alive", group->alive);
    add_number(out, "running", group->times[STATE_RUNNING]);
    add_number(out, "runnable", group->times[STATE_RUNNABLE]);
    add_number(out, "syscall", group->times[STATE_SYSCALL]);
    text_string(out, ",\"blocked\":{");
    for (const struct state_time *wait = group->reasons; wait; wait = wait->next) {
        text_json(out, wait->name);
        text_format(out, ":%" PRIu64 "%s", wait->time, wait->next ? "," : "");
    }
    text_char(out, '}');
    if (group->growth.survivors > 0)
        add_growth(out, &group->growth);
}

static void add_percentiles(struct text *out, const struct figures *figures, const struct percentiles *of,
                            bool are_tasks)
{
    text_format(out, "\"count\":%" PRIu64, of->count);
    add_number(out, "total", of->total);
    add_number(out, "p50", of->p50);
    add_number(out, "p90", of->p90);
    add_number(out, "p99", of->p99);
    add_number(out, "max", of->max);
    if (of->count == 0)
        return;
    text_format(out, ",\"slowest\":{\"from\":%" PRIu64, of->slowest.from - figures->origin);
    add_number(out, "until", of->slowest.until - figures->origin);
    if (of->slowest.goroutine != GOTRACE_NONE)
        add_number(out, "g", of->slowest.goroutine);
    if (are_tasks || of->slowest.task != 0)
        add_number(out, "task", of->slowest.task);
    text_char(out, '}');
}

static void add_lengths(struct text *out, const char *key, const struct figures *figures,
                        const struct lengths *lengths)
{
    text_format(out, ",\"%s\":[", key);
    for (size_t i = 0; i < lengths->by_name.count; i++) {
        const struct named_lengths *named = lengths_at(lengths, i);
        text_string(out, i ? ",{" : "{");
        text_json_member(out, "name", named->name);
        text_char(out, ',');
        add_percentiles(out, figures, &named->complete, lengths == &figures->tasks);
        add_number(out, "partial", named->partial);
        text_char(out, '}');
    }
    text_char(out, ']');
}

static void add_spent(struct text *out, const char *key, const struct figures *figures,
                      const struct spent *spent)
{
    text_format(out, "\"%s\":{\"count\":%" PRIu64, key, spent->count);
    add_number(out, "total", spent->total);
    add_number(out, "max", spent->longest);
    if (spent->count > 0) {
        text_format(out, ",\"slowest\":{\"from\":%" PRIu64, spent->longest_from - figures->origin);
        add_number(out, "until", spent->longest_from + spent->longest - figures->origin);
        if (spent->longest_name.size > 0) {
            text_char(out, ',');
            text_json_member(out, "reason", spent->longest_name);
        }
        text_char(out, '}');
    }
    text_char(out, '}');
}

static void add_collector(struct text *out, const struct figures *figures)
{
    const struct collector *collector = &figures->collector;
    const struct {
        const char *key;
        const struct spent *spent;
    } members[] = {
        {"cycles", &collector->cycles}, {"pauses", &collector->pauses}, {"assists", &collector->assists}};
    for (size_t i = 0; i < COUNT(members); i++) {
        text_string(out, i ? "," : ",\"gc\":{");
        add_spent(out, members[i].key, figures, members[i].spent);
    }
    if (figures->utilization.is_known) {
        for (size_t i = 0; i < WINDOW_COUNT; i++)
            text_format(out, "%s\"%" PRIu64 "ms\":%.4f", i ? "," : ",\"mmu\":{", window_lengths[i] / 1000000,
                        figures->utilization.windows[i].least);
        text_char(out, '}');
    }
    text_string(out, "},");
    add_spent(out, "other_pauses", figures, &collector->other_pauses);
}

void print_figures_as_json(struct text *out, const struct figures *figures)
{
    text_char(out, '{');
    text_json_member(out, "file", text_of_string(figures->path));
    if (figures->is_damaged)
        text_string(out, ",\"damaged\":true");
    add_number(out, "from", figures->period.from - figures->origin);
    add_number(out, "duration", figures->period.until - figures->period.from);
    if (figures->utilization.procs > 0)
        add_number(out, "procs", figures->utilization.procs);
    text_string(out, ",\"goroutines\":[");
    for (size_t i = 0; i < groups_count(&figures->groups); i++) {
        text_string(out, i ? ",{" : "{");
        add_group(out, groups_at(&figures->groups, i));
        text_char(out, '}');
    }
    text_char(out, ']');
    add_lengths(out, "tasks", figures, &figures->tasks);
    add_lengths(out, "regions", figures, &figures->regions);
    add_collector(out, figures);
    text_string(out, ",\"scheduling\":{");
    add_percentiles(out, figures, &figures->scheduling.percentiles, false);
    text_string(out, "}}\n");
}
