#define _GNU_SOURCE /* memmem */
#include "fuzz/signature.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

enum { TOP_FRAMES = 3, SHELL_SIGNAL_BASE = 128, MOST_SIGNAL = 31 };

#define TRACEBACK "Traceback (most recent call last)"

/* What the first line of a crash has in Go, the sanitizers, Rust, Python, Java and C. */
static const char *const crash_marks[] = {
    "panic: ",     "fatal error: ", "http: panic serving ", "Sanitizer: ", ": runtime error: ",
    "panicked at", TRACEBACK,       "Exception in thread ", "Assertion ",  NULL,
};

static const char *const error_marks[] = {"error", "Error", "ERROR", "fail", "Fail", "FAIL", "fatal", NULL};

/* Frames that only carry a crash out. */
static const char *const passing_frames[] = {
    "runtime.", "panic", "log.",         "net/http.(*conn).serve.func1",
    "__",       "std::", "core::",       "rust_begin",
    "abort",    "raise", "pthread_kill", NULL,
};

static gotrace_text after(gotrace_text text, size_t count)
{
    return (gotrace_text){text.data + count, text.size - count};
}

/* Where the word begins; the text's size if it is not there. */
static size_t find(gotrace_text text, const char *word)
{
    const char *at = text.size ? memmem(text.data, text.size, word, strlen(word)) : NULL;
    return at ? (size_t)(at - text.data) : text.size;
}

static bool starts_with(gotrace_text text, const char *word)
{
    return text.size >= strlen(word) && memcmp(text.data, word, strlen(word)) == 0;
}

static gotrace_text before(gotrace_text text, const char *word)
{
    return (gotrace_text){text.data, find(text, word)};
}

/* Empty if the word is not there. */
static gotrace_text behind(gotrace_text text, const char *word)
{
    return after(text, MIN(find(text, word) + strlen(word), text.size));
}

static gotrace_text take_line(gotrace_text *rest)
{
    gotrace_text line = before(*rest, "\n");
    *rest = behind(*rest, "\n");
    return before(line, "\r");
}

static gotrace_text unindented(gotrace_text line)
{
    while (line.size && (line.data[0] == ' ' || line.data[0] == '\t'))
        line = after(line, 1);
    return line;
}

/* Takes lines up to the first with one of the marks, and returns that; or else an empty one. */
static gotrace_text take_marked_line(gotrace_text *rest, const char *const *marks)
{
    while (rest->size) {
        gotrace_text line = take_line(rest);
        for (const char *const *mark = marks; *mark; mark++)
            if (find(line, *mark) < line.size)
                return line;
    }
    return *rest;
}

static gotrace_text last_unindented_line(gotrace_text rest)
{
    gotrace_text last = {rest.data, 0};
    while (rest.size) {
        gotrace_text line = take_line(&rest);
        if (line.size && unindented(line).size == line.size)
            last = line;
    }
    return last;
}

/* Message */

/* With a digit in it, a run of hexadecimal digits is taken for one number. */
static size_t number_length(gotrace_text text)
{
    size_t length = 0;
    bool has_digit = false;
    for (; length < text.size && (isxdigit((uint8_t)text.data[length]) || text.data[length] == 'x'); length++)
        has_digit |= isdigit((uint8_t)text.data[length]) != 0;
    return has_digit ? length : 0;
}

/* After a letter a single quote is an apostrophe, but for the b of Python's bytes. */
static size_t quoted_length(gotrace_text text, uint8_t previous)
{
    char quote = text.data[0];
    bool opens = quote == '"' || (quote == '\'' && (!isalpha(previous) || previous == 'b'));
    for (size_t at = 1; opens && at < text.size; at += text.data[at] == '\\' ? 2 : 1)
        if (text.data[at] == quote)
            return at + 1;
    return 0;
}

static void set_message(struct signature *signature, gotrace_text line, const char *path)
{
    struct text plain = {0};
    for (size_t length = 0; line.size && plain.size < sizeof signature->message; line = after(line, length)) {
        uint8_t previous = plain.size ? (uint8_t)plain.data[plain.size - 1] : 0;
        bool is_in_word = isalpha(previous);
        bool is_negative = line.data[0] == '-' && !is_in_word;
        if (starts_with(line, path)) {
            length = strlen(path);
            text_string(&plain, "FILE");
        } else if ((length = quoted_length(line, previous))) {
            text_string(&plain, "\"...\"");
        } else if ((!is_in_word || isdigit((uint8_t)line.data[0])) &&
                   (length = number_length(after(line, is_negative)))) {
            length += is_negative;
            text_char(&plain, 'N');
        } else {
            length = 1;
            text_char(&plain, line.data[0]);
        }
    }
    (void)snprintf(signature->message, sizeof signature->message, "%s", text_terminated(&plain));
    text_free(&plain);
}

/* Frames */

static gotrace_text without_arguments(gotrace_text call)
{
    while (call.size && call.data[--call.size] != '(')
        continue;
    return call;
}

/* The function that a line of a stack dump names, or nothing. */
static gotrace_text function_in(gotrace_text line, gotrace_text next_line)
{
    gotrace_text words = unindented(line);
    if (starts_with(words, "#")) /* #0 0x4011 in parse file.c:7 */
        return before(behind(words, " in "), " ");
    if (starts_with(words, "File \"")) /* File "x.py", line 7, in parse */
        return behind(words, ", in ");
    if (starts_with(words, "at ")) /* at Reader.parse(Reader.java:7) */
        return before(before(behind(words, "at "), "("), ":");
    if (words.size == line.size && starts_with(next_line, "\t")) /* main.parse(0xc000) */
        return without_arguments(line);
    return (gotrace_text){line.data, 0};
}

static bool is_passing(gotrace_text function)
{
    for (const char *const *start = passing_frames; *start; start++)
        if (starts_with(function, *start))
            return true;
    return function.size == 0;
}

static void set_frames(struct signature *signature, gotrace_text rest, bool is_innermost_last)
{
    gotrace_text top[TOP_FRAMES];
    size_t count = 0;
    while (rest.size && (count < TOP_FRAMES || is_innermost_last)) {
        gotrace_text line = take_line(&rest);
        if (line.size == 0 && count > 0 && !is_innermost_last) /* The next stack is another thread's. */
            break;
        gotrace_text function = function_in(line, rest);
        if (is_passing(function))
            continue;
        if (is_innermost_last)
            memmove(top + 1, top, MIN(count, TOP_FRAMES - 1) * sizeof *top);
        top[is_innermost_last ? 0 : count] = function;
        count = MIN(count + 1, TOP_FRAMES);
    }
    struct text frames = {0};
    for (size_t i = 0; i < count; i++) {
        text_string(&frames, i ? ", " : "");
        text_bytes(&frames, top[i].data, top[i].size);
    }
    (void)snprintf(signature->frames, sizeof signature->frames, "%s", text_terminated(&frames));
    text_free(&frames);
}

/* The whole */

static bool read_crash(struct signature *signature, gotrace_text output, const char *path)
{
    gotrace_text line = take_marked_line(&output, crash_marks);
    if (line.size == 0)
        return false;
    bool is_python = starts_with(line, TRACEBACK);
    set_message(signature, is_python ? last_unindented_line(output) : line, path);
    set_frames(signature, output, is_python);
    return true;
}

static gotrace_text complaint_in(gotrace_text errors, gotrace_text other)
{
    gotrace_text rest = errors.size ? errors : other;
    gotrace_text line = take_marked_line(&rest, error_marks);
    return line.size ? line : last_unindented_line(errors);
}

static gotrace_text view_of(const struct text *text)
{
    return text->size ? text_view(text) : text_of_string("");
}

struct signature signature_of(struct run_result result, const struct text output[RUN_STREAMS],
                              const char *path)
{
    struct signature signature = {0};
    gotrace_text errors = view_of(&output[RUN_STDERR]);
    gotrace_text other = view_of(&output[RUN_STDOUT]);
    bool exits = result.kind == ENDED_BY_EXIT;
    bool is_signalled = result.kind == ENDED_BY_SIGNAL;
    /* What a program had printed when it was stopped, or struck, says nothing of why. */
    signature.is_crash = !(exits || is_signalled) || read_crash(&signature, errors, path) ||
                         read_crash(&signature, other, path);
    if (!signature.is_crash && (exits || result.number == SIGABRT))
        set_message(&signature, complaint_in(errors, other), path);
    signature.is_crash |= is_signalled || (result.number > SHELL_SIGNAL_BASE &&
                                           result.number <= SHELL_SIGNAL_BASE + MOST_SIGNAL);

    uint64_t key =
        XXH64(signature.message, strlen(signature.message), (uint64_t)result.number << 8 | result.kind);
    signature.key = XXH64(signature.frames, strlen(signature.frames), key) | 1;
    const char *kind = result.kind == ENDED_BY_TIMEOUT  ? "hang"
                       : result.kind == ENDED_BY_MEMORY ? "memory"
                       : signature.is_crash             ? "crash"
                                                        : "error";
    (void)snprintf(signature.name, sizeof signature.name, "%s-%08" PRIx64, kind, signature.key >> 32);
    return signature;
}
