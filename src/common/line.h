/* Text for people: escapes, and lines. */
#ifndef GT_LINE_H
#define GT_LINE_H

#include "common/failure.h"

/* escape.c */

/* The length of the well-formed UTF-8 character that starts `bytes`, or 0 if there is none. */
size_t gt_utf8_decode(gotrace_text bytes, uint32_t *code);

/* Whether a character shows as itself: it is no control, format or private one, nor a space but ' '. */
bool gt_is_printable(uint32_t code);

typedef struct {
    char text[sizeof "\\U0010ffff"];
} gt_escaped;

/* The escape for a character or, with `is_utf8` false, for a byte that is part of none. */
gt_escaped gt_escape(uint32_t code, bool is_utf8);

/* line.c */

typedef struct {
    char text[GT_MESSAGE_SIZE];
} gt_message;

GT_COLD GT_PRINTF(1, 2) gt_message gt_say(const char *format, ...);

/* One line, built in a fixed buffer with snprintf's rules. */
typedef struct {
    char *buffer;
    size_t size;
    size_t length; /* of the whole line, which may be more than fits */
} gt_line;

GT_PRINTF(2, 3) void gt_line_print(gt_line *line, const char *format, ...);

/* Appends text as it would stand between the quotes of a Go string. */
void gt_line_escape(gt_line *line, gotrace_text text);

/* Text from a trace, made fit for a message: escaped, shortened and perhaps in quotes. */
typedef struct {
    char text[112];
} gt_excerpt;

gt_excerpt gt_quote(gotrace_text text);
gt_excerpt gt_unquoted_tail(gotrace_text text);

#endif
