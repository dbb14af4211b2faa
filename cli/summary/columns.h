/* Tables and figures that fit a screen. */
#ifndef CLI_SUMMARY_COLUMNS_H
#define CLI_SUMMARY_COLUMNS_H

#include "core/text.h"
#include "core/values.h"

enum { SCREEN_COLUMNS = 110, SCREEN_LINES = 40 };

/* To three digits: 60.2ms. */
struct shown show_rounded(uint64_t nanoseconds);
/* From 0 to 1, rounded down so that only all is 100%. */
struct shown show_share(double share);

/* Adds bytes from a trace, escaped. If they need more than `width` columns, "..." stands for their start. */
void text_shortened(struct text *text, gotrace_text bytes, size_t width);

/* A row is a name, some figures, and a note. The first row has the titles. All zeros is an empty table. */
struct columns {
    struct text cells; /* Each ends with a tab, and a row with its note and a newline. */
};

void columns_name(struct columns *columns, gotrace_text name);
void columns_figure(struct columns *columns, const char *figure);
void columns_note(struct columns *columns, gotrace_text note);

/* Prints and frees the table, with the names below the title indented. Names and notes are shortened to fit.
 */
void columns_print(struct text *out, struct columns *columns, size_t indent);

#endif
