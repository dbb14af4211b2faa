#include "common/line.h"

#include <stdarg.h>
#include <stdio.h>

gt_message gt_say(const char *format, ...)
{
    gt_message message;
    va_list args;
    va_start(args, format);
    (void)vsnprintf(message.text, sizeof message.text, format, args);
    va_end(args);
    return message;
}

void gt_line_print(gt_line *line, const char *format, ...)
{
    size_t room = line->length < line->size ? line->size - line->length : 0;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(room ? line->buffer + line->length : NULL, room, format, args);
    va_end(args);
    line->length += length > 0 ? (size_t)length : 0;
}

/* Stops once the line is `limit` long. Returns whether it took all of the text. */
static bool escape_up_to(gt_line *line, gotrace_text text, size_t limit)
{
    size_t done = 0;
    while (done < text.size && line->length < limit) {
        const gotrace_text rest = {text.data + done, text.size - done};
        uint32_t code = 0;
        size_t length = gt_utf8_decode(rest, &code);
        if (length && gt_is_printable(code) && code != '"' && code != '\\')
            gt_line_print(line, "%.*s", (int)length, rest.data);
        else
            gt_line_print(line, "%s", gt_escape(length ? code : (uint8_t)rest.data[0], length > 0).text);
        done += length ? length : 1;
    }
    return done == text.size;
}

void gt_line_escape(gt_line *line, gotrace_text text)
{
    escape_up_to(line, text, SIZE_MAX);
}

/* Leaves room in a gt_excerpt for one more escape, an ellipsis and a quote. */
#define EXCERPT_LENGTH 96

gt_excerpt gt_quote(gotrace_text text)
{
    gt_excerpt excerpt;
    gt_line line = {excerpt.text, sizeof excerpt.text, 0};
    gt_line_print(&line, "\"");
    gt_line_print(&line, "%s\"", escape_up_to(&line, text, EXCERPT_LENGTH) ? "" : "...");
    return excerpt;
}

gt_excerpt gt_unquoted_tail(gotrace_text text)
{
    const size_t kept = 80;
    gt_excerpt excerpt;
    gt_line line = {excerpt.text, sizeof excerpt.text, 0};
    gt_line_print(&line, "%s", text.size > kept ? "..." : "");
    if (text.size > kept)
        text = (gotrace_text){text.data + text.size - kept, kept};
    escape_up_to(&line, text, EXCERPT_LENGTH);
    return excerpt;
}
