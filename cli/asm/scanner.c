#include "asm/scanner.h"

#include "common/line.h"

enum {
    CHUNK_SIZE = 64 << 10,
    MOST_LINE_MIB = 16, /* Holds the longest text of any format, with every byte escaped. */
    MOST_SHOWN = 40
};

uint64_t scanner_column(const struct scanner *scanner)
{
    uint64_t column = 1;
    for (const char *at = scanner->line; at != scanner->at; at++)
        column += ((uint8_t)*at & 0xc0) != 0x80;
    return column;
}

bool scanner_refuse(struct scanner *scanner, const char *format, ...)
{
    struct text_problem *problem = scanner->problem;
    if (problem->message.size > 0)
        return false;
    problem->line = MAX(scanner->line_number, 1);
    problem->column = scanner_column(scanner);
    va_list args;
    va_start(args, format);
    text_vformat(&problem->message, format, args);
    va_end(args);
    return false;
}

/* Drops the lines that are done, and reads more. */
static bool refill(struct scanner *scanner)
{
    struct text *buffer = &scanner->buffer;
    if (scanner->next > 0) {
        buffer->size -= scanner->next;
        memmove(buffer->data, buffer->data + scanner->next, buffer->size);
        scanner->next = 0;
    }
    if (buffer->size > (size_t)MOST_LINE_MIB << 20)
        return scanner_refuse(scanner, "the line is longer than %d MiB", MOST_LINE_MIB);
    size_t got = 0;
    int error = scanner->read(scanner->context, text_reserve(buffer, CHUNK_SIZE), CHUNK_SIZE, &got);
    if (error != 0)
        return scanner_refuse(scanner, "cannot read: %s", strerror(error));
    buffer->size += got;
    scanner->input_ended = got == 0;
    return true;
}

/* A line ends in LF, CR or both, or with the input. */
static bool read_line(struct scanner *scanner)
{
    const struct text *buffer = &scanner->buffer;
    scanner->line = scanner->at = scanner->end = "";
    scanner->line_number++;
    for (size_t length = 0;;) {
        size_t available = buffer->size - scanner->next;
        if (length == available && !scanner->input_ended) {
            if (!refill(scanner))
                return false;
            continue;
        }
        if (available == 0)
            return false;
        const char *start = buffer->data + scanner->next;
        bool is_second_half = scanner->after_return && *start == '\n';
        scanner->after_return = false;
        if (is_second_half) {
            scanner->next++;
            continue;
        }
        while (length < available && start[length] != '\n' && start[length] != '\r')
            length++;
        if (length == available && !scanner->input_ended)
            continue;
        scanner->after_return = length < available && start[length] == '\r';
        scanner->next += MIN(length + 1, available);
        scanner->line = scanner->at = start;
        scanner->end = start + length;
        return true;
    }
}

/* The length of the white space character at `at`, or 0. These are Unicode's, and the byte-order mark. */
static size_t space_length(const char *at, const char *end)
{
    if ((uint8_t)*at < 0x80)
        return *at == ' ' || (*at >= '\t' && *at <= '\r');
    uint32_t code = 0;
    size_t length = gt_utf8_decode((gotrace_text){at, (size_t)(end - at)}, &code);
    bool is_space = code == 0x85 || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
                    code == 0x2028 || code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000 ||
                    code == 0xfeff;
    return is_space ? length : 0;
}

bool scanner_skip_space(struct scanner *scanner)
{
    size_t length = 0;
    while (scanner->at < scanner->end && (length = space_length(scanner->at, scanner->end)) > 0)
        scanner->at += length;
    return scanner->at < scanner->end && *scanner->at != '#';
}

bool scanner_next_line(struct scanner *scanner)
{
    while (read_line(scanner))
        if (scanner_skip_space(scanner))
            return true;
    return false;
}

gotrace_text scanner_token(const struct scanner *scanner)
{
    const char *at = scanner->at;
    while (at < scanner->end && *at != '#' && space_length(at, scanner->end) == 0)
        at++;
    return (gotrace_text){scanner->at, (size_t)(at - scanner->at)};
}

bool scanner_take(struct scanner *scanner, const char *word)
{
    const char *at = scanner->at;
    for (; *word; word++, at++)
        if (at == scanner->end || *at != *word)
            return false;
    scanner->at = at;
    return true;
}

bool scanner_take_key(struct scanner *scanner, const char *name)
{
    if (!scanner_skip_space(scanner))
        return false;
    const char *start = scanner->at;
    if (scanner_take(scanner, name) && scanner_skip_space(scanner) && scanner_take(scanner, "=")) {
        (void)scanner_skip_space(scanner);
        return true;
    }
    scanner->at = start;
    return false;
}

bool scanner_take_number(struct scanner *scanner, uint64_t *number)
{
    gotrace_text token = scanner_token(scanner);
    bool valid = token.size > 0;
    *number = 0;
    for (size_t i = 0; valid && i < token.size; i++) {
        unsigned digit = (unsigned)(token.data[i] - '0');
        valid = digit <= 9 && *number <= (UINT64_MAX - digit) / 10;
        *number = *number * 10 + digit;
    }
    if (!valid)
        return scanner_refuse(scanner, "expected a decimal number from 0 to 18446744073709551615, found %s",
                              scanner_found(scanner));
    scanner->at += token.size;
    return true;
}

bool scanner_end_line(struct scanner *scanner)
{
    return !scanner_skip_space(scanner) ||
           scanner_refuse(scanner, "expected the end of the line, found %s", scanner_found(scanner));
}

const char *scanner_found(struct scanner *scanner)
{
    gotrace_text token = scanner_token(scanner);
    if (token.size == 0)
        return scanner->line == scanner->end ? "the end of the text" : "nothing";
    scanner->shown.size = 0;
    text_quoted(&scanner->shown, (gotrace_text){token.data, MIN(token.size, MOST_SHOWN)});
    text_string(&scanner->shown, token.size > MOST_SHOWN ? "..." : "");
    return text_terminated(&scanner->shown);
}

void scanner_free(struct scanner *scanner)
{
    text_free(&scanner->buffer);
    text_free(&scanner->shown);
}
