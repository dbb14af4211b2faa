/* The text form as lines and tokens, read as a stream. */
#ifndef CLI_ASM_SCANNER_H
#define CLI_ASM_SCANNER_H

#include "core/text.h"

/* What is wrong with the text, and where. Both count from 1; columns count characters. */
struct text_problem {
    uint64_t line;
    uint64_t column;
    struct text message; /* Empty while nothing is wrong. */
};

/* Set `read`, `context` and `problem`, and zero the rest. */
struct scanner {
    gotrace_read_fn read;
    void *context;
    struct text_problem *problem;
    struct text buffer;
    size_t next; /* Where in `buffer` the next line starts. */
    bool input_ended;
    bool after_return; /* The last line ended in CR, so an LF may follow. */
    uint64_t line_number;
    const char *line, *at, *end; /* The current line, and the first byte of it that is not taken. */
    struct text shown;
};

/* Move to the first token of the next line that has one. Returns false at the end, or with a problem. */
bool scanner_next_line(struct scanner *scanner);

/* Skip white space and a comment. Returns whether a token follows on this line. */
bool scanner_skip_space(struct scanner *scanner);

/* The token that starts here, without taking it. */
gotrace_text scanner_token(const struct scanner *scanner);

/* Take `word` if the text goes on with it. */
bool scanner_take(struct scanner *scanner, const char *word);

/* Take `name=` if it is the next thing on the line. */
bool scanner_take_key(struct scanner *scanner, const char *name);

/* These return false with a problem. */
bool scanner_take_number(struct scanner *scanner, uint64_t *number);
bool scanner_take_literal(struct scanner *scanner, struct text *bytes); /* A Go string or rune literal. */
bool scanner_end_line(struct scanner *scanner);

/* The next token in quotes, or words for its absence, to be used in one message. */
const char *scanner_found(struct scanner *scanner);

uint64_t scanner_column(const struct scanner *scanner);

/* Record a problem at the current place, unless there is one already. Returns false. */
bool scanner_refuse(struct scanner *scanner, const char *format, ...) PRINTF_LIKE(2, 3);

void scanner_free(struct scanner *scanner);

#endif
