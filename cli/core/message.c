#include "core/base.h"

#include "core/progress.h"
#include "core/text.h"

static _Thread_local struct text *copy;

void copy_next_message(struct text *text)
{
    copy = text;
}

PRINTF_LIKE(1, 0) static void say_list(const char *format, va_list args)
{
    struct text raw = {0};
    struct text line = {0};
    text_vformat(&raw, format, args);
    text_string(&line, "gotrace: ");
    text_escaped(&line, text_view(&raw));
    text_char(&line, '\n');
    progress_print_line(line.data, line.size);
    if (copy && copy->size == 0)
        text_bytes(copy, raw.data, raw.size);
    text_free(&raw);
    text_free(&line);
}

void say(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say_list(format, args);
    va_end(args);
}

int fail(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    say_list(format, args);
    va_end(args);
    return EXIT_FAILED;
}
