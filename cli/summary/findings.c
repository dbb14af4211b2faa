#include "summary/findings.h"

#include "common/hash.h"
#include "summary/columns.h"
#include "timeline/place.h"

#include <inttypes.h>

enum { MOST_GROWING = 2, NAME_WIDTH = 40, PLACE_WIDTH = 60, REASON_WIDTH = 20 };

/* As long as the runtime lets a goroutine run before another has its turn. */
#define LONG_WAIT_FOR_A_PROC UINT64_C(10000000)
/* The collector aims to leave three quarters. */
#define LOW_UTILIZATION 0.5

static void add_place(struct text *out, const gotrace_stack *stack)
{
    struct text place = {0};
    if (stack->count > 0)
        text_place(&place, place_of(stack));
    else
        text_string(&place, "an unknown place");
    text_shortened(out, text_view(&place), PLACE_WIDTH);
    text_char(out, '\n');
    text_free(&place);
}

static void add_part_of(struct text *out, uint64_t part, uint64_t whole)
{
    text_format(out, "      %s ", part == whole ? "all" : show_count(part).text);
}

static void print_growth(struct text *out, const struct group *group)
{
    const struct growth *growth = &group->growth;
    text_string(out, "  ");
    text_shortened(out, group->function.size ? group->function : text_of_string("An unknown function"),
                   NAME_WIDTH);
    text_format(out, " keeps growing: %s of its %s new goroutines have not ended\n",
                show_count(growth->survivors).text, show_count(group->created).text);
    add_part_of(out, growth->created_there, growth->survivors);
    text_string(out, "created by ");
    add_place(out, growth->created_at);
    if (growth->waiting_there == 0)
        return;
    add_part_of(out, growth->waiting_there, growth->survivors);
    text_string(out, "blocked on ");
    text_shortened(out, growth->wait_reason, REASON_WIDTH);
    text_string(out, " in ");
    add_place(out, &growth->waiting_at);
}

static void print_growing_groups(struct text *out, const struct groups *groups, bool shows_all)
{
    size_t count = 0;
    for (; count < groups_count(groups) && groups_at(groups, count)->growth.survivors > 0; count++)
        if (shows_all || count < MOST_GROWING)
            print_growth(out, groups_at(groups, count));
    if (!shows_all && count > MOST_GROWING)
        text_format(out, "  %s more of the groups keep%s growing; --all describes each\n",
                    show_count(count - MOST_GROWING).text, count - MOST_GROWING == 1 ? "s" : "");
}

static void begin_command(struct text *out, const char *command, const struct figures *figures)
{
    bool looks_like_option = figures->path[0] == '-' && figures->path[1];
    char *path = must_format("%s%s", looks_like_option ? "./" : "", figures->path);
    struct text word = {0};
    text_shell_word(&word, path);
    text_format(out, "      gotrace %s", command);
    text_escaped(out, text_view(&word));
    text_free(&word);
    free(path);
}

static void end_with_range(struct text *out, const struct figures *figures, uint64_t from, uint64_t until)
{
    /* An empty range would be refused. */
    text_format(out, " --from %" PRIu64 "ns --until %" PRIu64 "ns\n", from - figures->origin,
                MAX(until, from + 1) - figures->origin);
}

static void print_command_for_instance(struct text *out, const struct figures *figures,
                                       struct instance instance)
{
    begin_command(out, "explain", figures);
    text_format(out, " --goroutine %" PRIu64, instance.goroutine);
    end_with_range(out, figures, instance.from, instance.until);
}

static void print_slowest(struct text *out, const char *kind, const struct named_lengths *named)
{
    const struct percentiles *complete = &named->complete;
    text_format(out, "  The slowest %s, \"", kind);
    text_shortened(out, named->name, NAME_WIDTH);
    text_format(out, "\", took %s", show_rounded(complete->max).text);
    if (complete->count > 1)
        text_format(out, "; the median for that name is %s", show_rounded(complete->p50).text);
    text_char(out, '\n');
}

static void print_command_for_task(struct text *out, const struct figures *figures, struct instance task)
{
    begin_command(out, "explain", figures);
    text_format(out, " --task-id %" PRIu64 "\n", task.task);
}

/* If it has taken longer than `slowest`. One that began before the trace has no name. */
static void print_partial_task(struct text *out, const struct figures *figures,
                               const struct longest_partial *task, uint64_t slowest, const char *words)
{
    const uint64_t length = task->instance.until - task->instance.from;
    if (length <= slowest)
        return;
    text_string(out, task->name.size ? "  A task, \"" : "  A task");
    text_shortened(out, task->name, NAME_WIDTH);
    text_format(out, "%s %s %s\n", task->name.size ? "\"," : "", words, show_rounded(length).text);
    print_command_for_task(out, figures, task->instance);
}

static void print_slowest_tasks(struct text *out, const struct figures *figures)
{
    const struct named_lengths *named = lengths_slowest(&figures->tasks);
    if (named) {
        print_slowest(out, "task", named);
        print_command_for_task(out, figures, named->complete.slowest);
    }
    /* A trace is often taken because a request hangs. */
    const uint64_t slowest = named ? named->complete.max : 0;
    print_partial_task(out, figures, &figures->tasks.earlier, slowest, "began earlier, and takes at least");
    print_partial_task(out, figures, &figures->tasks.unfinished, slowest, "has not ended after");
}

static void print_slowest_region(struct text *out, const struct figures *figures)
{
    const struct named_lengths *named = lengths_slowest(&figures->regions);
    if (!named)
        return;
    print_slowest(out, "region", named);
    struct text shown = {0};
    text_shortened(&shown, named->name, NAME_WIDTH);
    /* The name finds the slowest of the whole trace, if it can be typed as it is shown. */
    if (figures->is_whole && shown.size > 0 && shown.data[0] != '-' &&
        gt_same_text(text_view(&shown), named->name)) {
        begin_command(out, "explain", figures);
        text_string(out, " --region");
        text_shell_word(out, text_terminated(&shown));
        text_char(out, '\n');
    } else {
        print_command_for_instance(out, figures, named->complete.slowest);
    }
    text_free(&shown);
}

static void print_long_wait_for_a_proc(struct text *out, const struct figures *figures)
{
    const struct percentiles *waits = &figures->scheduling.percentiles;
    if (waits->max < LONG_WAIT_FOR_A_PROC)
        return;
    text_format(out, "  A goroutine that was ready to run had to wait %s for its turn\n",
                show_rounded(waits->max).text);
    print_command_for_instance(out, figures, waits->slowest);
}

static void print_busy_collector(struct text *out, const struct figures *figures)
{
    const struct utilization *utilization = &figures->utilization;
    const struct window *window = &utilization->windows[WINDOW_10MS];
    uint64_t length = window_lengths[WINDOW_10MS];
    if (!utilization->is_known || window->least >= LOW_UTILIZATION ||
        figures->period.until - window->from < length)
        return;
    text_format(out, "  For 10ms from %s, the garbage collector left the program only %s of the CPU\n",
                show_duration(window->from - figures->origin).text, show_share(window->least).text);
    begin_command(out, "profile", figures);
    text_string(out, " --type gc");
    end_with_range(out, figures, window->from, window->from + length);
}

void print_findings(struct text *out, const struct figures *figures, bool shows_all)
{
    struct text findings = {0};
    print_growing_groups(&findings, &figures->groups, shows_all);
    print_slowest_tasks(&findings, figures);
    print_slowest_region(&findings, figures);
    print_long_wait_for_a_proc(&findings, figures);
    print_busy_collector(&findings, figures);
    if (findings.size > 0)
        text_string(out, "\nWhere to look\n");
    text_bytes(out, findings.data, findings.size);
    text_free(&findings);
}
