#include "common/line.h"

#include <stdarg.h>
#include <stdio.h>

void gt_line_print(gt_line *line, const char *format, ...)
{
    size_t room = line->length < line->size ? line->size - line->length : 0;
    va_list args;
    va_start(args, format);
    int length = vsnprintf(room ? line->buffer + line->length : NULL, room, format, args);
    va_end(args);
    line->length += length > 0 ? (size_t)length : 0;
}

/* Returns the length of the well-formed UTF-8 character at `at`, or 0. */
static size_t get_character(const uint8_t *at, size_t size, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    size_t length = at[0] < 0x80 ? 1 : at[0] < 0xc0 ? 0 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    if (length == 0 || length > size || at[0] >= 0xf8)
        return 0;
    *code = length == 1 ? at[0] : at[0] & (0x7fU >> length);
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3fU);
    }
    bool surrogate = *code >= 0xd800 && *code < 0xe000;
    return *code >= least[length] && *code <= 0x10ffff && !surrogate ? length : 0;
}

/* C1 controls, and the characters that hide, break or reorder a line. */
static bool steers_display(uint32_t code)
{
    return (code >= 0x80 && code < 0xa0) || code == 0x61c || (code >= 0x200b && code <= 0x200f) ||
           (code >= 0x2028 && code <= 0x202e) || (code >= 0x2060 && code <= 0x206f) || code == 0xfeff;
}

/* Returns how many bytes of the text it took. */
static size_t escape_character(gt_line *line, const char *text, size_t size)
{
    uint32_t code = 0;
    size_t length = get_character((const uint8_t *)text, size, &code);
    if (length && (code == '"' || code == '\\'))
        gt_line_print(line, "\\%c", text[0]);
    else if (length && (code == '\n' || code == '\t' || code == '\r'))
        gt_line_print(line, "\\%c", code == '\n' ? 'n' : code == '\t' ? 't' : 'r');
    else if (!length || code < 0x20 || code == 0x7f)
        gt_line_print(line, "\\x%02x", (uint8_t)text[0]);
    else if (steers_display(code))
        gt_line_print(line, "\\u%04x", (unsigned)code);
    else
        gt_line_print(line, "%.*s", (int)length, text);
    return length ? length : 1;
}

/* Stops once the line is `limit` long. Returns whether it took all of the text. */
static bool escape_up_to(gt_line *line, gotrace_text text, size_t limit)
{
    size_t done = 0;
    while (done < text.size && line->length < limit)
        done += escape_character(line, text.data + done, text.size - done);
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
