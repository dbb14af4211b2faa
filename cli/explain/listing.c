/* The longest steps of a path in order of time, with the regions, pauses and logs among them. */
#include "core/values.h"
#include "explain/causes.h"
#include "explain/phrases.h"
#include "explain/story.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_STEPS = 8, MOST_OVERLAPS = 6, MOST_LOGS = 6 };

/* It has one of the three pointers. */
struct row {
    uint64_t from, length, goroutine;
    const struct past_span *overlap;
    const struct past_log *log;
    const struct step *step;
};

/* The rows of one kind, first the longest. There is room for one more than `most`. */
struct pick {
    struct row *rows;
    size_t most, picked, seen;
};

static void offer(struct pick *pick, struct row row, uint64_t least_length)
{
    pick->seen++;
    if (row.length < least_length)
        return;
    size_t at = pick->picked;
    for (; at > 0 && pick->rows[at - 1].length < row.length; at--)
        pick->rows[at] = pick->rows[at - 1];
    pick->rows[at] = row;
    pick->picked = MIN(pick->picked + 1, pick->most);
}

static int compare_rows(const void *one, const void *other)
{
    const struct row *a = one;
    const struct row *b = other;
    const uintptr_t keys[][2] = {{(uintptr_t)a->step, (uintptr_t)b->step},
                                 {(uintptr_t)a->log, (uintptr_t)b->log},
                                 {(uintptr_t)a->overlap, (uintptr_t)b->overlap}};
    if (a->from != b->from)
        return a->from < b->from ? -1 : 1;
    for (size_t i = 0; i < COUNT(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static void print_row(struct text *out, const struct story *story, const struct row *row)
{
    text_format(out, "%11s %11s %10" PRIu64 "  ", show_duration(row->from - story->instance->from).text,
                row->log ? "" : show_duration(row->length).text, row->goroutine);
    if (row->step) {
        phrase_step(out, &story->path, row->step);
    } else if (row->log) {
        text_string(out, "log ");
        phrase_quoted(out, row->log->key);
        text_char(out, ' ');
        phrase_quoted(out, row->log->value);
    } else {
        text_string(out, row->overlap->kind == GOTRACE_SPAN_REGION ? "region "
                                                                   : "pause of the whole program, for ");
        phrase_quoted(out, row->overlap->name);
    }
    text_char(out, '\n');
}

static void print_left_out(struct text *out, const struct pick *steps, const struct pick *overlaps,
                           const struct pick *logs)
{
    const struct {
        size_t count;
        const char *one, *many;
    } parts[] = {{steps->seen - steps->picked, "shorter step", "shorter steps"},
                 {overlaps->seen - overlaps->picked, "region or pause", "regions or pauses"},
                 {logs->seen - logs->picked, "log", "logs"}};
    bool has_any = false;
    for (size_t i = 0; i < COUNT(parts); i++) {
        if (parts[i].count > 0)
            text_format(out, "%s%s %s", has_any ? ", " : "Left out: ", show_count(parts[i].count).text,
                        parts[i].count == 1 ? parts[i].one : parts[i].many);
        has_any |= parts[i].count > 0;
    }
    text_string(out, has_any ? ". --json has all.\n" : "");
}

static void print_collector(struct text *out, const struct story *story)
{
    uint64_t pauses = 0;
    uint64_t paused = 0;
    uint64_t assisting = 0;
    for (size_t i = 0; i < story->overlap_count; i++)
        if (story->overlaps[i].kind == GOTRACE_SPAN_PAUSE) {
            pauses++;
            paused += story->overlaps[i].until - story->overlaps[i].from;
        }
    for (size_t i = 0; i < story->path.step_count; i++) {
        const struct step step = told_step(&story->path, &story->path.steps[i]);
        assisting += step.is_in_assist ? step.until - step.from : 0;
    }
    if (pauses > 0)
        text_format(out, "The whole program stood still for %s of this time, in %s pause%s.\n",
                    show_duration(paused).text, show_count(pauses).text, plural(pauses));
    if (assisting > 0)
        text_format(
            out, "For %s of the path, a goroutine that allocated had to help the garbage collector first.\n",
            show_duration(assisting).text);
}

/* Whether a region is of the goroutine that is explained, or holds a step that is listed. */
static bool is_in_sight(const struct story *story, const struct pick *steps, const struct past_span *region)
{
    for (const struct row *row = steps->rows; row < steps->rows + steps->picked; row++)
        if (row->goroutine == region->track->node.id && row->from < region->until &&
            region->from < row->from + row->length)
            return true;
    return region->track == story->path.visits->track;
}

void print_listing(struct text *out, const struct story *story)
{
    const uint64_t least = instance_length(story->instance) / 1000;
    struct row rows[MOST_STEPS + MOST_OVERLAPS + MOST_LOGS + 1];
    struct pick steps = {rows, .most = MOST_STEPS};
    for (size_t i = 0; i < story->path.step_count; i++) {
        const struct step *step = &story->path.steps[i];
        offer(&steps,
              (struct row){step->from, step->until - step->from,
                           story->path.visits[step->visit].track->node.id, .step = step},
              least);
    }
    struct pick overlaps = {steps.rows + steps.picked, .most = MOST_OVERLAPS};
    for (size_t i = 0; i < story->overlap_count; i++) {
        const struct past_span *span = &story->overlaps[i];
        const struct row row = {span->from, span->until - span->from, span->track->node.id, .overlap = span};
        if (span->kind == GOTRACE_SPAN_PAUSE)
            offer(&overlaps, row, least);
        else if (span->kind == GOTRACE_SPAN_REGION)
            offer(&overlaps, row, is_in_sight(story, &steps, span) ? 0 : UINT64_MAX);
    }
    struct pick logs = {overlaps.rows + overlaps.picked, .most = MOST_LOGS};
    for (size_t i = 0; i < story->log_count; i++)
        offer(&logs, (struct row){story->logs[i]->time, 0, story->logs[i]->goroutine, .log = story->logs[i]},
              0);

    const size_t count = steps.picked + overlaps.picked + logs.picked;
    qsort(rows, count, sizeof *rows, compare_rows);
    text_char(out, '\n');
    if (count > 0)
        text_format(out, "%11s %11s %10s\n", "after", "for", "goroutine");
    for (size_t i = 0; i < count; i++)
        print_row(out, story, &rows[i]);
    print_left_out(out, &steps, &overlaps, &logs);
    print_collector(out, story);
}
