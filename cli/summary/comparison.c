#include "summary/comparison.h"

#include "summary/columns.h"

enum { DURATION, ALIVE, TASKS, SLOWEST, GC_PAUSE, ASSISTS, GC_SHARE, SCHEDULING, FIGURE_COUNT };

/* A figure stands out if it is this many times the median of its column, and not too small to matter. */
enum { ODD_FACTOR = 3, MILLISECOND = 1000000, WHOLE_SHARE = 1000000 };

enum unit { NUMBER, NANOSECONDS, SHARE };

static const struct {
    const char *title;
    enum unit unit;
    uint64_t least_odd;
} kinds[FIGURE_COUNT] = {
    [DURATION] = {"duration", NANOSECONDS, MILLISECOND},
    [ALIVE] = {"alive", NUMBER, 10},
    [TASKS] = {"tasks", NUMBER, 10},
    [SLOWEST] = {"slowest", NANOSECONDS, MILLISECOND},
    [GC_PAUSE] = {"GC pause", NANOSECONDS, MILLISECOND},
    [ASSISTS] = {"assists", NANOSECONDS, MILLISECOND},
    [GC_SHARE] = {"GC CPU", SHARE, WHOLE_SHARE / 4},
    [SCHEDULING] = {"sched p99", NANOSECONDS, MILLISECOND},
};

struct file_row {
    const char *name;
    uint64_t figures[FIGURE_COUNT];
    bool has[FIGURE_COUNT];
    const char *note;
};

void comparison_init(struct comparison *comparison, size_t files)
{
    *comparison = (struct comparison){.rows = must_allocate(files, sizeof(struct file_row))};
}

static void set(struct file_row *row, size_t column, bool has, uint64_t figure)
{
    row->has[column] = has;
    row->figures[column] = figure;
}

static void fill_row(struct file_row *row, const struct figures *figures)
{
    const struct named_lengths *slowest = lengths_slowest(&figures->tasks);
    slowest = slowest ? slowest : lengths_slowest(&figures->regions);
    uint64_t alive = 0;
    for (size_t i = 0; i < groups_count(&figures->groups); i++)
        alive += groups_at(&figures->groups, i)->alive;
    uint64_t tasks = 0;
    for (size_t i = 0; i < figures->tasks.by_name.count; i++)
        tasks += lengths_at(&figures->tasks, i)->complete.count;
    const struct utilization *utilization = &figures->utilization;
    const struct percentiles *waits = &figures->scheduling.percentiles;
    set(row, DURATION, true, figures->period.until - figures->period.from);
    set(row, ALIVE, true, alive);
    set(row, TASKS, true, tasks);
    set(row, SLOWEST, slowest != NULL, slowest ? slowest->complete.max : 0);
    set(row, GC_PAUSE, true, figures->collector.pauses.longest);
    set(row, ASSISTS, true, figures->collector.assists.total);
    set(row, GC_SHARE, utilization->is_known,
        (uint64_t)((1 - utilization->windows[WINDOW_10MS].least) * WHOLE_SHARE));
    set(row, SCHEDULING, waits->count > 0, waits->p99);
}

void comparison_add(struct comparison *comparison, const char *path, const struct figures *figures)
{
    struct file_row *row = &comparison->rows[comparison->count++];
    *row = (struct file_row){.name = figures ? figures->name : path, .note = "failed"};
    if (!figures)
        return;
    fill_row(row, figures);
    if (groups_count(&figures->groups) > 0 && groups_at(&figures->groups, 0)->growth.survivors > 0)
        row->note = figures->is_damaged ? "growing, damaged" : "growing";
    else
        row->note = figures->is_damaged ? "damaged" : "";
}

static int by_value(const void *left, const void *right)
{
    return compare_numbers(*(const uint64_t *)left, *(const uint64_t *)right);
}

/* Of two in the middle, the lower, so that one of two files can stand out. */
static uint64_t median_of(const struct comparison *comparison, size_t column)
{
    uint64_t *figures = must_allocate(comparison->count, sizeof *figures);
    size_t count = 0;
    for (size_t i = 0; i < comparison->count; i++)
        if (comparison->rows[i].has[column])
            figures[count++] = comparison->rows[i].figures[column];
    qsort(figures, count, sizeof *figures, by_value);
    uint64_t median = count ? figures[(count - 1) / 2] : 0;
    free(figures);
    return median;
}

/* Returns whether it stands out. */
static bool add_figure(struct columns *columns, const struct file_row *row, size_t column, uint64_t median)
{
    uint64_t figure = row->figures[column];
    struct shown shown = !row->has[column]              ? (struct shown){"-"}
                         : kinds[column].unit == NUMBER ? show_count(figure)
                         : kinds[column].unit == SHARE  ? show_share((double)figure / WHOLE_SHARE)
                                                        : show_rounded(figure);
    bool is_odd = row->has[column] && figure >= kinds[column].least_odd && figure / ODD_FACTOR >= median;
    if (is_odd)
        text_char(&columns->cells, '*');
    columns_figure(columns, shown.text);
    return is_odd;
}

void comparison_print(struct text *out, const struct comparison *comparison)
{
    struct columns columns = {0};
    uint64_t medians[FIGURE_COUNT];
    columns_name(&columns, text_of_string("file"));
    for (size_t column = 0; column < FIGURE_COUNT; column++) {
        columns_figure(&columns, kinds[column].title);
        medians[column] = median_of(comparison, column);
    }
    columns_note(&columns, (gotrace_text){0});
    bool has_odd = false;
    for (const struct file_row *row = comparison->rows; row < comparison->rows + comparison->count; row++) {
        columns_name(&columns, text_of_string(row->name));
        for (size_t column = 0; column < FIGURE_COUNT; column++)
            has_odd |= add_figure(&columns, row, column, medians[column]);
        columns_note(&columns, text_of_string(row->note));
    }
    columns_print(out, &columns, 0);
    text_string(
        out, "\nalive: goroutines at the end. slowest: task, or else region. GC pause: the longest.\n"
             "GC CPU: the collector's share of the worst 10ms. sched: the wait from runnable to running.\n");
    if (has_odd)
        text_format(out, "A figure with * is at least %d times the median of these files.\n", ODD_FACTOR);
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->rows);
}
