/* One line of text for people, built in a fixed buffer with snprintf's rules. */
#ifndef GT_LINE_H
#define GT_LINE_H

#include "common/compiler.h"

#include <gotrace/base.h>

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
