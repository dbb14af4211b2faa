#include "summary/screen.h"

#include "common/hash.h"
#include "summary/columns.h"
#include "summary/findings.h"
#include "timeline/place.h"

enum { GOROUTINES, TASKS, REGIONS, TABLE_COUNT };

static void print_heading(struct text *out, const struct figures *figures)
{
    struct period period = figures->period;
    struct text rest = {0};
    text_format(&rest, ": %s", show_rounded(period.until - period.from).text);
    if (!figures->is_whole)
        text_format(&rest, " from %s", show_duration(period.from - figures->origin).text);
    text_format(&rest, ", written by %s", show_releases(figures->format).text);
    if (figures->utilization.procs > 0)
        text_format(&rest, ", GOMAXPROCS %s", show_count(figures->utilization.procs).text);
    text_shortened(out, text_of_string(figures->name), SCREEN_COLUMNS - MIN(rest.size, SCREEN_COLUMNS - 20));
    text_format(out, "%s\n", text_terminated(&rest));
    text_free(&rest);
    if (figures->is_damaged)
        text_string(out, "The trace is damaged, and this covers the part that can be read.\n");
    if (!figures->is_whole)
        text_string(out,
                    "Times are cut to the range. A task or region counts if it begins and ends there, and is "
                    "otherwise partial.\n");
}

static void add_titles(struct columns *columns, const char *name, const char *const *titles, const char *note)
{
    columns_name(columns, text_of_string(name));
    for (; *titles; titles++)
        columns_figure(columns, *titles);
    columns_note(columns, text_of_string(note));
}

/* Goroutines */

static bool is_folded(const struct group *group, bool shows_all)
{
    return !shows_all && is_runtime_goroutine(group->function) && group->growth.survivors == 0;
}

static void add_group(struct columns *columns, const struct group *group)
{
    columns_name(columns, group->function.size ? group->function : text_of_string("(unknown)"));
    columns_figure(columns, show_count(group->count).text);
    columns_figure(columns, show_count(group->created).text);
    char *alive =
        must_format("%s%s", group->growth.survivors ? "growing: " : "", show_count(group->alive).text);
    columns_figure(columns, alive);
    free(alive);
    for (size_t state = 0; state < STATE_COUNT; state++)
        columns_figure(columns, show_rounded(group->times[state]).text);
    columns_note(columns, group->reasons ? group->reasons->name : (gotrace_text){0});
}

static void print_groups(struct text *out, const struct groups *groups, size_t rows, bool shows_all)
{
    static const char *const titles[] = {"count",    "created", "alive",   "running",
                                         "runnable", "syscall", "blocked", NULL};
    struct columns columns = {0};
    add_titles(&columns, "Goroutines by function", titles, "mostly on");
    uint64_t more_groups = 0;
    uint64_t more = 0;
    uint64_t runtimes = 0;
    for (size_t i = 0; i < groups_count(groups); i++) {
        const struct group *group = groups_at(groups, i);
        if (is_folded(group, shows_all)) {
            runtimes += group->count;
        } else if (rows > 0) {
            add_group(&columns, group);
            rows--;
        } else {
            more_groups++;
            more += group->count;
        }
    }
    text_char(out, '\n');
    columns_print(out, &columns, 2);
    if (more == 0 && runtimes == 0)
        return;
    text_string(out, "  and ");
    if (more > 0)
        text_format(out, "%s more in %s function%s%s", show_count(more).text, show_count(more_groups).text,
                    plural(more_groups), runtimes ? ", and " : "");
    if (runtimes > 0)
        text_format(out, "%s of the runtime's own", show_count(runtimes).text);
    text_string(out, "; --all shows them\n");
}

/* Tasks and regions */

static void add_named(struct columns *columns, const struct named_lengths *named, bool is_task)
{
    const struct percentiles *of = &named->complete;
    columns_name(columns, named->name.size ? named->name : text_of_string("(unknown)"));
    columns_figure(columns, show_count(of->count).text);
    const uint64_t times[] = {of->total, of->p50, of->p90, of->p99, of->max};
    for (size_t i = 0; i < COUNT(times); i++)
        columns_figure(columns, of->count ? show_rounded(times[i]).text : "-");
    columns_figure(columns, show_count(named->partial).text);
    struct text slowest = {0};
    if (is_task && of->count > 0) {
        text_string(&slowest, "--task-id ");
        text_number(&slowest, of->slowest.task);
    }
    columns_note(columns, text_view(&slowest));
    text_free(&slowest);
}

static void print_lengths(struct text *out, const struct lengths *lengths, size_t rows, bool are_tasks)
{
    static const char *const titles[] = {"count", "total", "p50", "p90", "p99", "max", "partial", NULL};
    size_t names = lengths->by_name.count;
    if (names == 0)
        return;
    struct columns columns = {0};
    add_titles(&columns, are_tasks ? "Tasks by name" : "Regions by name", titles, are_tasks ? "slowest" : "");
    uint64_t more = 0;
    for (size_t i = 0; i < names; i++) {
        const struct named_lengths *named = lengths_at(lengths, i);
        if (i < rows)
            add_named(&columns, named, are_tasks);
        else
            more += named->complete.count + named->partial;
    }
    text_char(out, '\n');
    columns_print(out, &columns, 2);
    if (rows < names)
        text_format(out, "  and %s more under %s name%s; --all shows them\n", show_count(more).text,
                    show_count(names - rows).text, plural(names - rows));
}

/* The collector and the scheduler */

static void add_spent(struct text *out, const struct figures *figures, const struct spent *spent,
                      const char *noun)
{
    text_format(out, "%s %s%s", show_count(spent->count).text, noun, plural(spent->count));
    if (spent->count > 1)
        text_format(out, ", %s in all, the longest", show_rounded(spent->total).text);
    else
        text_string(out, " of");
    text_format(out, " %s at %s", show_rounded(spent->longest).text,
                show_duration(spent->longest_from - figures->origin).text);
}

static void print_collector(struct text *out, const struct figures *figures)
{
    const struct collector *collector = &figures->collector;
    text_format(out, "Garbage collector       %s cycle%s\n", show_count(collector->cycles.count).text,
                plural(collector->cycles.count));
    if (collector->pauses.count > 0) {
        text_string(out, "  stopped everything    in ");
        add_spent(out, figures, &collector->pauses, "pause");
        text_char(out, '\n');
    }
    if (collector->assists.count > 0) {
        text_string(out, "  made goroutines help  in ");
        add_spent(out, figures, &collector->assists, "assist");
        text_char(out, '\n');
    }
    const struct window *windows = figures->utilization.windows;
    if (figures->utilization.is_known && windows[WINDOW_1MS].least < 1)
        text_format(out,
                    "  left the program      %s of the CPU in the worst 1ms, %s in 10ms, %s in 100ms (its "
                    "utilization)\n",
                    show_share(windows[WINDOW_1MS].least).text, show_share(windows[WINDOW_10MS].least).text,
                    show_share(windows[WINDOW_100MS].least).text);
}

static void print_runtime(struct text *out, const struct figures *figures)
{
    text_char(out, '\n');
    print_collector(out, figures);
    const struct spent *others = &figures->collector.other_pauses;
    /* Tracing itself begins with one. */
    if (others->count > gt_text_is(others->longest_name, "start trace")) {
        text_string(out, "Other stops             ");
        add_spent(out, figures, others, "pause");
        text_string(out, ", for \"");
        text_shortened(out, others->longest_name, 20);
        text_string(out, "\"\n");
    }
    const struct percentiles *waits = &figures->scheduling.percentiles;
    if (waits->count > 0)
        text_format(out, "Scheduling latency      p50 %s, p90 %s, p99 %s, max %s, from runnable to running\n",
                    show_rounded(waits->p50).text, show_rounded(waits->p90).text,
                    show_rounded(waits->p99).text, show_rounded(waits->max).text);
}

/* The screen */

static void print_with_rows(struct text *out, const struct figures *figures, const size_t rows[TABLE_COUNT],
                            bool shows_all)
{
    print_heading(out, figures);
    print_findings(out, figures, shows_all);
    print_groups(out, &figures->groups, rows[GOROUTINES], shows_all);
    print_lengths(out, &figures->tasks, rows[TASKS], true);
    print_lengths(out, &figures->regions, rows[REGIONS], false);
    print_runtime(out, figures);
    text_string(out, "\nA group's times are sums. Runnable: ready, but waiting for a CPU.");
    bool has_partial = figures->tasks.by_name.count > 0 || figures->regions.by_name.count > 0;
    text_string(out, has_partial ? " Partial: began earlier, or has not ended.\n" : "\n");
}

static size_t count_lines(const struct figures *figures, const size_t rows[TABLE_COUNT])
{
    struct text trial = {0};
    print_with_rows(&trial, figures, rows, false);
    size_t lines = 0;
    for (size_t i = 0; i < trial.size; i++)
        lines += trial.data[i] == '\n';
    text_free(&trial);
    return lines;
}

/* The tables take turns to gain a row, for as long as all fits. */
void print_screen(struct text *out, const struct figures *figures, bool shows_all)
{
    size_t least = shows_all ? SIZE_MAX : 1;
    size_t rows[TABLE_COUNT] = {least, least, least};
    for (size_t lines = 0, before = SIZE_MAX; !shows_all && lines != before;) {
        before = lines;
        for (size_t table = 0; table < TABLE_COUNT; table++) {
            rows[table]++;
            size_t tried = count_lines(figures, rows);
            rows[table] -= tried > SCREEN_LINES;
            lines = tried > SCREEN_LINES ? lines : tried;
        }
    }
    print_with_rows(out, figures, rows, shows_all);
}
