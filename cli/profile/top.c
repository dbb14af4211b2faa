/* A table of functions, with the columns and the order of `go tool pprof -top`. */
#include "core/values.h"
#include "profile/formats.h"

#include <stdlib.h>

/* A function is left out if its cumulative time is under this share of all, as pprof does it. */
enum { SMALL_SHARE = 200 };

struct row {
    const char *name;
    uint64_t flat;
    uint64_t cumulative;
    uint32_t last_sample; /* Plus 1. A recursive function counts once in each. */
};

static int by_flat_then_name(const void *left, const void *right)
{
    const struct row *a = left;
    const struct row *b = right;
    return a->flat != b->flat ? (a->flat < b->flat ? 1 : -1) : strcmp(a->name, b->name);
}

/* `rows` has one for each string. Moves those in use to the front, in order, and returns their number. */
static size_t sort_rows(struct row *rows, const struct dictionary *dictionary)
{
    size_t count = 0;
    for (uint32_t i = 0; i < dictionary->strings.count; i++) {
        rows[i].name = string_at(dictionary, i);
        if (rows[i].cumulative > 0)
            rows[count++] = rows[i];
    }
    qsort(rows, count, sizeof *rows, by_flat_then_name);
    return count;
}

/* Returns the time that has no stack, and so is in no row. */
static uint64_t add_up_functions(struct row *rows, const struct profile *profile)
{
    uint64_t stackless = 0;
    for (uint32_t i = 0; i < profile->samples.count; i++) {
        const struct sample *sample = &profile->samples.items[i];
        struct stack stack = stack_at(profile->dictionary, sample->stack);
        stackless += stack.depth == 0 ? sample->nanoseconds : 0;
        for (size_t depth = 0; depth < stack.depth; depth++) {
            struct row *row = &rows[name_of(profile->dictionary, stack.locations[depth])];
            row->flat += depth == 0 ? sample->nanoseconds : 0;
            row->cumulative += row->last_sample != i + 1 ? sample->nanoseconds : 0;
            row->last_sample = i + 1;
        }
    }
    return stackless;
}

static void print_states(struct text *out, const struct profile *profile)
{
    struct row *rows = must_allocate(profile->dictionary->strings.count, sizeof *rows);
    for (uint32_t i = 0; i < profile->samples.count; i++) {
        struct row *row = &rows[profile->samples.items[i].state];
        row->cumulative = row->flat += profile->samples.items[i].nanoseconds;
    }
    text_format(out, "\n%11s %7s  %s\n", "time", "share", "state");
    for (size_t i = 0, count = sort_rows(rows, profile->dictionary); i < count; i++)
        text_format(out, "%11s %6.2f%%  %s\n", show_duration(rows[i].flat).text,
                    percent(rows[i].flat, profile->nanoseconds), rows[i].name);
    free(rows);
}

static void print_rows(struct text *out, const struct row *rows, size_t count, uint64_t total)
{
    uint64_t sum = 0;
    text_format(out, "\n%11s %7s %7s %11s %7s\n", "flat", "flat%", "sum%", "cum", "cum%");
    for (const struct row *row = rows; row < rows + count; row++) {
        sum += row->flat;
        text_format(out, "%11s %6.2f%% %6.2f%% %11s %6.2f%%  %s\n",
                    row->flat ? show_duration(row->flat).text : "0", percent(row->flat, total),
                    percent(sum, total), show_duration(row->cumulative).text, percent(row->cumulative, total),
                    row->name);
    }
}

bool write_top(struct text *out, struct profile *profile, const struct format_options *options)
{
    struct row *rows = must_allocate(profile->dictionary->strings.count, sizeof *rows);
    uint64_t stackless = add_up_functions(rows, profile);
    uint64_t least = options->shows_all ? 0 : (profile->nanoseconds - stackless) / SMALL_SHARE;
    size_t count = sort_rows(rows, profile->dictionary);
    size_t shown = 0;
    for (size_t i = 0; i < count; i++)
        if (rows[i].cumulative >= least)
            rows[shown++] = rows[i];

    text_format(out, "%s in %s\nTotal: ", profile_terms[profile->type].title,
                text_terminated(&profile->subject));
    profile_describe_total(out, profile);
    text_char(out, '\n');
    if (stackless > 0)
        text_format(out, "Without a stack: %s (%.2f%%)\n", show_duration(stackless).text,
                    percent(stackless, profile->nanoseconds));
    if (profile->caveat.size > 0)
        text_format(out, "%s\n", text_terminated(&profile->caveat));
    if (shown < count)
        text_format(out, "Not shown: %s function%s with cum under %s (see --all)\n",
                    show_count(count - shown).text, plural(count - shown), show_duration(least).text);
    if (has_states(profile->type))
        print_states(out, profile);
    print_rows(out, rows, shown, profile->nanoseconds);
    free(rows);
    return true;
}
