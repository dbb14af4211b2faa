#include "export/rows.h"

#include "core/values.h"
#include "timeline/place.h"

#include <inttypes.h>
#include <stdlib.h>

/* A trace with no stacks has goroutines whose function never becomes known. Past this many
 * rows, the next are taken to be so too. */
enum { MOST_UNKNOWN_ROWS = 256 };

struct group {
    gt_node node;
    gotrace_text function;
    struct lanes rows;
    uint64_t running;
    size_t number; /* In order of appearance. */
};

static struct group *find_group(struct rows *rows, struct sheet *sheet, gotrace_text function)
{
    struct group *group = gt_map_find(&rows->groups, (uintptr_t)function.data);
    if (!group) {
        group =
            must_have(gt_map_put(&sheet->own.memory, &rows->groups, (uintptr_t)function.data, sizeof *group));
        group->function = function;
        group->number = rows->groups.count;
    }
    return group;
}

static void join_group(struct rows *rows, uint32_t row, struct group *group)
{
    rows->all[row].group = group;
    rows->all[row].lane = lanes_add(&group->rows, row);
}

uint32_t rows_take(struct rows *rows, struct sheet *sheet, uint64_t goroutine, gotrace_text function,
                   uint64_t from)
{
    struct group *group = find_group(rows, sheet, function);
    const bool is_settled = function.size > 0 || group->rows.count >= MOST_UNKNOWN_ROWS;
    const uint32_t lane = lanes_find(&group->rows, from);
    if (is_settled && lane < group->rows.count) {
        lanes_set_free(&group->rows, lane, LANE_IN_USE);
        rows->all[group->rows.ids[lane]].goroutines++;
        return group->rows.ids[lane];
    }
    rows->all = room_for_one(rows->all, rows->count, sizeof *rows->all);
    rows->all[rows->count] =
        (struct row){++sheet->track_count, .first_goroutine = goroutine, .goroutines = 1};
    if (is_settled)
        join_group(rows, rows->count, group);
    return rows->count++;
}

void rows_release(struct rows *rows, struct sheet *sheet, uint32_t row, gotrace_text function, uint64_t until)
{
    if (!rows->all[row].group)
        join_group(rows, row, find_group(rows, sheet, function));
    struct row *released = &rows->all[row];
    lanes_set_free(&released->group->rows, released->lane, until);
    released->group->running += released->running;
    released->running = 0;
}

/* The program's first, and of each kind the busiest. */
static int compare_groups(const void *one, const void *other)
{
    const struct group *a = *(const struct group *const *)one;
    const struct group *b = *(const struct group *const *)other;
    if (is_runtime_goroutine(a->function) != is_runtime_goroutine(b->function))
        return is_runtime_goroutine(a->function) ? 1 : -1;
    return a->running != b->running ? (a->running < b->running ? 1 : -1)
                                    : (a->number > b->number) - (a->number < b->number);
}

static void name_row(struct text *name, const struct row *row)
{
    text_format(name, "goroutine %" PRIu64, row->first_goroutine);
    if (row->goroutines > 1)
        text_format(name, " and %s more", show_count(row->goroutines - 1).text);
}

static void describe_group(const struct rows *rows, struct sheet *sheet, const struct group *group,
                           int digits, size_t rank)
{
    const uint32_t parent = ++sheet->track_count;
    /* Perfetto sorts groups by name. */
    text_format(&sheet->scratch,
                "%s %0*zu: ", is_runtime_goroutine(group->function) ? "Runtime" : "Goroutines", digits,
                rank + 1);
    text_escaped(&sheet->scratch, group->function.size ? group->function : text_of_string("(unknown)"));
    sheet_describe(sheet, parent, 0, TRACK_OF_SLICES);
    for (uint32_t lane = 0; lane < group->rows.count; lane++) {
        const struct row *row = &rows->all[group->rows.ids[lane]];
        name_row(&sheet->scratch, row);
        sheet_describe(sheet, row->track, parent, TRACK_OF_SLICES);
        name_row(&sheet->scratch, row);
        text_string(&sheet->scratch, ": regions");
        sheet_describe_lanes(sheet, &row->extras, parent);
    }
}

void rows_describe(const struct rows *rows, struct sheet *sheet)
{
    const struct group **groups = must_allocate(rows->groups.count + 1, sizeof(struct group *));
    size_t count = 0;
    GT_EACH (const struct group, group, &rows->groups)
        if (group->rows.count > 0)
            groups[count++] = group;
    qsort((void *)groups, count, sizeof(struct group *), compare_groups);
    int digits = 1;
    for (size_t rest = count; rest >= 10; rest /= 10)
        digits++;
    for (size_t i = 0; i < count; i++)
        describe_group(rows, sheet, groups[i], digits, i);
    free((void *)groups);
}

void rows_free(struct rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++)
        lanes_free(&rows->all[i].extras);
    GT_EACH (struct group, group, &rows->groups)
        lanes_free(&group->rows);
    free(rows->all);
}
