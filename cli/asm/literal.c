/* Go's literals for text: "interpreted", `raw` and 'r'. */
#include "asm/scanner.h"

#include "common/line.h"

static void put_utf8(struct text *bytes, uint32_t code)
{
    static const uint8_t leads[] = {0, 0xc0, 0xe0, 0xf0};
    unsigned more = (unsigned)((code >= 0x80) + (code >= 0x800) + (code >= 0x10000));
    text_char(bytes, (char)(leads[more] | code >> 6 * more));
    while (more-- > 0)
        text_char(bytes, (char)(0x80 | (code >> 6 * more & 0x3f)));
}

static bool take_digits(struct scanner *scanner, unsigned count, unsigned base, uint32_t *value)
{
    static const char digits[] = "0123456789abcdefABCDEF";
    for (*value = 0; count > 0; count--, scanner->at++) {
        const char *found =
            scanner->at < scanner->end ? memchr(digits, *scanner->at, sizeof digits - 1) : NULL;
        unsigned digit = found ? (unsigned)(found - digits) : base;
        digit -= found && digit >= 16 ? 6 : 0;
        if (digit >= base)
            return false;
        *value = *value * base + digit;
    }
    return true;
}

/* Takes what follows a backslash. */
static bool take_escape(struct scanner *scanner, char quote, struct text *bytes)
{
    static const char letters[] = "abfnrtv\\";
    static const char meanings[] = "\a\b\f\n\r\t\v\\";
    if (scanner->at == scanner->end)
        return false;
    const char *letter = memchr(letters, *scanner->at, sizeof letters - 1);
    if (letter || *scanner->at == quote) {
        text_bytes(bytes, letter ? &meanings[letter - letters] : scanner->at, 1);
        scanner->at++;
        return true;
    }
    uint32_t value = 0;
    unsigned code_digits = scanner_take(scanner, "u") ? 4 : scanner_take(scanner, "U") ? 8 : 0;
    if (code_digits > 0) {
        if (!take_digits(scanner, code_digits, 16, &value) || value > 0x10ffff || value >> 11 == 0xd800 >> 11)
            return false;
        put_utf8(bytes, value);
        return true;
    }
    bool is_hex = scanner_take(scanner, "x");
    if (!take_digits(scanner, is_hex ? 2 : 3, is_hex ? 16 : 8, &value) || value > UINT8_MAX)
        return false;
    text_char(bytes, (char)value);
    return true;
}

static bool take_character(struct scanner *scanner, char quote, struct text *bytes)
{
    const char *start = scanner->at;
    if (quote != '`' && scanner_take(scanner, "\\")) {
        if (take_escape(scanner, quote, bytes))
            return true;
        scanner->at = start;
        return scanner_refuse(scanner,
                              "this is not one of Go's escapes, such as \\n, \\\\, \\x1b or \\u00e9");
    }
    uint32_t code = 0;
    size_t length =
        quote == '`' ? 1 : gt_utf8_decode((gotrace_text){start, (size_t)(scanner->end - start)}, &code);
    if (length == 0)
        return scanner_refuse(scanner, "this byte is not UTF-8; save the text as UTF-8, or write \\x%02x",
                              (uint8_t)*start);
    text_bytes(bytes, start, length);
    scanner->at += length;
    return true;
}

bool scanner_take_literal(struct scanner *scanner, struct text *bytes)
{
    const char *start = scanner->at;
    if (!scanner_take(scanner, "\"") && !scanner_take(scanner, "`") && !scanner_take(scanner, "'"))
        return scanner_refuse(scanner, "expected a text in straight quotes, found %s",
                              scanner_found(scanner));
    size_t characters = 0;
    for (; scanner->at < scanner->end && *scanner->at != *start; characters++)
        if (!take_character(scanner, *start, bytes))
            return false;
    bool is_closed = scanner->at < scanner->end;
    if (is_closed && (*start != '\'' || characters <= 1)) {
        scanner->at++;
        return true;
    }
    scanner->at = start;
    return scanner_refuse(scanner, "%s",
                          is_closed ? "single quotes hold one character; use double quotes"
                                    : "this quote is not closed on its line");
}
