/* Text, built in memory or buffered on its way to an output. */
#ifndef CLI_TEXT_H
#define CLI_TEXT_H

#include "core/base.h"

#include <stdarg.h>
#include <string.h>

/* A zeroed one grows in memory until text_free. For an output, use text_open and text_close. */
struct text {
    char *data;
    size_t size;
    size_t capacity;
    struct output *output;
    void (*flush)(struct text *text); /* Empties it when it is full; NULL in memory. */
    bool failed; /* A write failed: all later text is dropped, so a long loop should stop. */
};

/* Open `path` as output_open does. Returns false after saying why not. */
bool text_open(struct text *text, const char *path);

/* Write out what is buffered. */
void text_flush(struct text *text);

/* Flush, free, and close the output as output_close does. */
int text_close(struct text *text, int status);

void text_free(struct text *text);

void text_make_room(struct text *text, size_t size);

/* Where the next `size` bytes may go. text_commit keeps those that were used. */
static inline char *text_reserve(struct text *text, size_t size)
{
    if (text->capacity - text->size <= size)
        text_make_room(text, size);
    return text->data + text->size;
}

/* Take the reserved bytes up to `end` into the text. */
static inline void text_commit(struct text *text, const char *end)
{
    text->size = (size_t)(end - text->data);
}

static inline void text_bytes(struct text *text, const char *bytes, size_t size)
{
    if (size > 0)
        memcpy(text_reserve(text, size), bytes, size);
    text->size += size;
}

static inline void text_string(struct text *text, const char *string)
{
    text_bytes(text, string, strlen(string));
}

static inline void text_char(struct text *text, char byte)
{
    text_bytes(text, &byte, 1);
}

static inline void text_spaces(struct text *text, size_t count)
{
    memset(text_reserve(text, count), ' ', count);
    text->size += count;
}

/* The contents of a text in memory, until it changes. */
static inline gotrace_text text_view(const struct text *text)
{
    return (gotrace_text){text->data, text->size};
}

static inline gotrace_text text_of_string(const char *string)
{
    return (gotrace_text){string, strlen(string)};
}

static inline const char *text_terminated(struct text *text)
{
    *text_reserve(text, 1) = '\0';
    return text->data;
}

/* Write a number in decimal, and return its end. All of NUMBER_ROOM may be overwritten. */
#define NUMBER_ROOM 24
char *put_number(char *at, uint64_t number);

static inline void text_number(struct text *text, uint64_t number)
{
    text_commit(text, put_number(text_reserve(text, NUMBER_ROOM), number));
}

void text_format(struct text *text, const char *format, ...) PRINTF_LIKE(2, 3);
void text_vformat(struct text *text, const char *format, va_list args) PRINTF_LIKE(2, 0);

/* Three ways to show bytes from a trace. None lets out anything that would steer a terminal. */
void text_escaped(struct text *text, gotrace_text bytes); /* Bare, with Go's escapes for the unprintable. */
void text_quoted(struct text *text, gotrace_text bytes);  /* A Go string literal. */
void text_json(struct text *text, gotrace_text bytes);    /* A JSON string; bad UTF-8 becomes U+FFFD. */

/* A space and a word of a command, in quotes if a shell needs them. Nothing is escaped for a terminal. */
void text_shell_word(struct text *text, const char *word);

/* A member of a JSON object, "KEY":"...". Where the bytes are not UTF-8, "KEY_base64" follows with them all.
 * The key is not escaped. text_json_value is for a caller that has written "KEY": itself. */
void text_json_member(struct text *text, const char *key, gotrace_text bytes);
void text_json_value(struct text *text, const char *key, gotrace_text bytes);

#endif
