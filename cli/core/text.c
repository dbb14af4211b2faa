#include "core/text.h"

#include <stdio.h>
#include <stdlib.h>

enum { BUFFER_SIZE = 64 << 10 };

void text_free(struct text *text)
{
    free(text->data);
    *text = (struct text){0};
}

void text_make_room(struct text *text, size_t size)
{
    if (text->flush)
        text->flush(text);
    if (text->capacity - text->size > size)
        return;
    size_t half = MAX(MAX(text->capacity, size + 1), text->flush ? BUFFER_SIZE / 2 : 64);
    text->data = must_resize(text->data, 2, half);
    text->capacity = 2 * half;
}

/* clang-format off */
#define TEN(p)     p "0", p "1", p "2", p "3", p "4", p "5", p "6", p "7", p "8", p "9"
#define HUNDRED(p) TEN(p "0"), TEN(p "1"), TEN(p "2"), TEN(p "3"), TEN(p "4"), \
                   TEN(p "5"), TEN(p "6"), TEN(p "7"), TEN(p "8"), TEN(p "9")

/* "000" to "999", with room to copy four bytes from any digit. */
static const char triples[1000][8] = {
    HUNDRED("0"), HUNDRED("1"), HUNDRED("2"), HUNDRED("3"), HUNDRED("4"),
    HUNDRED("5"), HUNDRED("6"), HUNDRED("7"), HUNDRED("8"), HUNDRED("9"),
};
/* clang-format on */

char *put_number(char *at, uint64_t number)
{
    size_t groups[6];
    size_t count = 0;
    for (; number >= 1000; number /= 1000)
        groups[count++] = (size_t)(number % 1000);
    size_t zeros = (size_t)(number < 10) + (number < 100);
    memcpy(at, triples[number] + zeros, 4);
    for (at += 3 - zeros; count > 0; at += 3)
        memcpy(at, triples[groups[--count]], 4);
    return at;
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

char *must_format(const char *format, ...)
{
    struct text text = {0};
    va_list args;
    va_start(args, format);
    text_vformat(&text, format, args);
    va_end(args);
    text_char(&text, '\0');
    return text.data;
}
