#include "core/text.h"

#include "core/output.h"

#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_SIZE = 64 << 10 };

bool text_open(struct text *text, const char *path)
{
    *text = (struct text){.output = output_open(path, OUTPUT_TEXT)};
    return text->output != NULL;
}

void text_flush(struct text *text)
{
    if (text->size > 0 && output_write(text->output, text->data, text->size) != 0)
        text->failed = true;
    text->size = 0;
}

int text_close(struct text *text, int status)
{
    text_flush(text);
    status = output_close(text->output, status);
    text_free(text);
    return status;
}

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

void text_make_room(struct text *text, size_t size)
{
    if (text->output)
        text_flush(text);
    if (text->capacity - text->size > size)
        return;
    size_t half = MAX(MAX(text->capacity, size + 1), text->output ? BUFFER_SIZE / 2 : 64);
    text->data = must_resize(text->data, 2, half);
    text->capacity = 2 * half;
}

void text_number(struct text *text, uint64_t number)
{
    static const char pairs[] = "00010203040506070809101112131415161718192021222324252627282930313233"
                                "34353637383940414243444546474849505152535455565758596061626364656667"
                                "6869707172737475767778798081828384858687888990919293949596979899";
    enum { MOST_DIGITS = 20 };
    size_t length = 1;
    for (uint64_t bound = 10; length < MOST_DIGITS && number >= bound; bound *= 10)
        length++;
    char *end = text_reserve(text, MOST_DIGITS) + length;
    text->size += length;
    for (; number >= 10; number /= 100, length -= 2)
        memcpy(end -= 2, &pairs[number % 100 * 2], 2);
    if (length > 0)
        end[-1] = (char)('0' + number);
}

void text_vformat(struct text *text, const char *format, va_list args)
{
    va_list trial;
    va_copy(trial, args);
    int length = vsnprintf(NULL, 0, format, trial);
    va_end(trial);
    if (length <= 0)
        return;
    (void)vsnprintf(text_reserve(text, (size_t)length + 1), (size_t)length + 1, format, args);
    text->size += (size_t)length;
}

void text_format(struct text *text, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    text_vformat(text, format, args);
    va_end(args);
}
