#include "summary/columns.h"

#include "common/line.h"

#include <stdio.h>

enum { MOST_COLUMNS = 16, GAP = 2, LEAST_NAME = 22, USUAL_NAME = 32, LEAST_NOTE = 18 };

struct shown show_rounded(uint64_t nanoseconds)
{
    static const char *const units[] = {"ns", "us", "ms", "s"};
    struct shown shown = {"0"};
    double value = (double)nanoseconds;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT(units); unit++)
        value /= 1000;
    int decimals = unit == 0 || value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2;
    if (nanoseconds > 0)
        (void)snprintf(shown.text, sizeof shown.text, "%.*f%s", decimals, value, units[unit]);
    return shown;
}

struct shown show_share(double share)
{
    struct shown shown;
    (void)snprintf(shown.text, sizeof shown.text, "%.0f%%", share < 1 ? MIN(100 * share, 99) : 100);
    return shown;
}

/* Takes a character from text that is escaped, and so UTF-8. Returns the columns that it needs. */
static size_t take_character(gotrace_text *text)
{
    /* The main blocks of Chinese, Japanese, Korean and emoji. */
    static const uint32_t wide[][2] = {{0x2e80, 0xa4cf}, {0xac00, 0xd7a3},   {0xf900, 0xfaff},
                                       {0xff00, 0xff60}, {0x1f300, 0x1faff}, {0x20000, 0x3ffff}};
    uint32_t code = 0;
    size_t size = gt_utf8_decode(*text, &code);
    *text = (gotrace_text){text->data + size, text->size - size};
    for (size_t i = 0; i < COUNT(wide); i++)
        if (code >= wide[i][0] && code <= wide[i][1])
            return 2;
    return 1;
}

static size_t width_of(gotrace_text text)
{
    size_t width = 0;
    while (text.size > 0)
        width += take_character(&text);
    return width;
}

/* Returns the columns that it takes. The end stays, since there a path or a function has its own name. */
static size_t add_within(struct text *out, gotrace_text text, size_t most)
{
    size_t width = width_of(text);
    if (width > most) {
        text_string(out, "...");
        for (width += strlen("..."); width > most;)
            width -= take_character(&text);
    }
    text_bytes(out, text.data, text.size);
    return width;
}

void text_shortened(struct text *text, gotrace_text bytes, size_t width)
{
    struct text escaped = {0};
    text_escaped(&escaped, bytes);
    add_within(text, text_view(&escaped), width);
    text_free(&escaped);
}

void columns_name(struct columns *columns, gotrace_text name)
{
    text_escaped(&columns->cells, name);
    text_char(&columns->cells, '\t');
}

void columns_figure(struct columns *columns, const char *figure)
{
    text_format(&columns->cells, "%s\t", figure);
}

void columns_note(struct columns *columns, gotrace_text note)
{
    text_escaped(&columns->cells, note);
    text_char(&columns->cells, '\n');
}

/* Takes a row's cells, and returns their number. */
static size_t split_row(const char **row, gotrace_text cells[MOST_COLUMNS])
{
    size_t count = 0;
    do {
        cells[count] = (gotrace_text){*row, strcspn(*row, "\t\n")};
        *row += cells[count++].size + 1;
    } while ((*row)[-1] == '\t' && count < MOST_COLUMNS);
    return count;
}

/* Takes columns from a width, as far as it can spare them. Returns how many more are wanted. */
static size_t narrow(size_t *width, size_t least, size_t wanted)
{
    size_t taken = MIN(wanted, MAX(*width, least) - least);
    *width -= taken;
    return wanted - taken;
}

static void fit_screen(size_t *widths, size_t count)
{
    size_t total = GAP * (count - 1);
    for (size_t i = 0; i < count; i++)
        total += widths[i];
    size_t excess = narrow(&widths[0], USUAL_NAME, MAX(total, SCREEN_COLUMNS) - SCREEN_COLUMNS);
    narrow(&widths[0], LEAST_NAME, narrow(&widths[count - 1], LEAST_NOTE, excess));
}

void columns_print(struct text *out, struct columns *columns, size_t indent)
{
    gotrace_text cells[MOST_COLUMNS];
    size_t widths[MOST_COLUMNS] = {0};
    size_t count = 1;
    const char *titles = text_terminated(&columns->cells);
    for (const char *row = titles; *row;) {
        size_t margin = row == titles ? 0 : indent;
        count = split_row(&row, cells);
        for (size_t i = 0; i < count; i++)
            widths[i] = MAX(widths[i], width_of(cells[i]) + (i == 0 ? margin : 0));
    }
    fit_screen(widths, count);
    for (const char *row = titles; *row;) {
        size_t margin = row == titles ? 0 : indent;
        size_t note = split_row(&row, cells) - 1;
        text_spaces(out, margin);
        size_t spaces = widths[0] - margin - add_within(out, cells[0], widths[0] - margin);
        for (size_t i = 1; i <= note; i++) {
            spaces += GAP + (i < note ? widths[i] - cells[i].size : 0);
            if (cells[i].size == 0)
                continue;
            text_spaces(out, spaces);
            add_within(out, cells[i], widths[i]);
            spaces = 0;
        }
        text_char(out, '\n');
    }
    text_free(&columns->cells);
}
