/* Bytes from a trace, as text that stays text. */
#include "core/text.h"

#include "common/line.h"

/* Spells a character or, with `valid` false, a byte that is not UTF-8. */
typedef void escape_fn(struct text *text, uint32_t code, bool valid);

static void escape_for_go(struct text *text, uint32_t code, bool valid)
{
    text_string(text, gt_escape(code, valid).text);
}

static void escape_for_json(struct text *text, uint32_t code, bool valid)
{
    if (!valid)
        text_string(text, "\\ufffd");
    else if (code == '\t' || code == '\n' || code == '\r')
        escape_for_go(text, code, valid);
    else if (code <= 0xffff)
        text_format(text, "\\u%04x", (unsigned)code);
    else
        text_format(text, "\\u%04x\\u%04x", 0xd7c0 + (unsigned)(code >> 10),
                    0xdc00 + (unsigned)(code & 0x3ff));
}

static bool is_plain_ascii(char byte)
{
    return byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\';
}

/* Returns whether the bytes are UTF-8. */
static bool add_escaped(struct text *text, gotrace_text bytes, bool in_quotes, escape_fn *escape)
{
    bool is_utf8 = true;
    while (bytes.size > 0) {
        uint32_t code = 0;
        size_t length = 0;
        while (length < bytes.size && is_plain_ascii(bytes.data[length]))
            length++;
        if (length > 0) {
            text_bytes(text, bytes.data, length);
        } else if ((length = gt_utf8_decode(bytes, &code)) == 0) {
            escape(text, (uint8_t)bytes.data[length++], false);
            is_utf8 = false;
        } else if (!gt_is_printable(code)) {
            escape(text, code, true);
        } else {
            if (in_quotes && (code == '"' || code == '\\'))
                text_char(text, '\\');
            text_bytes(text, bytes.data, length);
        }
        bytes = (gotrace_text){bytes.data + length, bytes.size - length};
    }
    return is_utf8;
}

void text_escaped(struct text *text, gotrace_text bytes)
{
    add_escaped(text, bytes, false, escape_for_go);
}

void text_quoted(struct text *text, gotrace_text bytes)
{
    text_char(text, '"');
    add_escaped(text, bytes, true, escape_for_go);
    text_char(text, '"');
}

void text_json(struct text *text, gotrace_text bytes)
{
    text_char(text, '"');
    add_escaped(text, bytes, true, escape_for_json);
    text_char(text, '"');
}

static void add_base64(struct text *text, gotrace_text bytes)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=";
    enum { PADDING = 64 };
    for (size_t at = 0; at < bytes.size; at += 3) {
        size_t count = MIN(bytes.size - at, 3);
        uint32_t bits = 0;
        for (size_t i = 0; i < count; i++)
            bits |= (uint32_t)(uint8_t)bytes.data[at + i] << (16 - 8 * i);
        for (size_t i = 0; i < 4; i++)
            text_char(text, digits[i <= count ? bits >> (18 - 6 * i) & 63 : PADDING]);
    }
}

void text_json_value(struct text *text, const char *key, gotrace_text bytes)
{
    text_char(text, '"');
    if (!add_escaped(text, bytes, true, escape_for_json)) {
        text_format(text, "\",\"%s_base64\":\"", key);
        add_base64(text, bytes);
    }
    text_char(text, '"');
}

void text_json_member(struct text *text, const char *key, gotrace_text bytes)
{
    text_char(text, '"');
    text_string(text, key);
    text_string(text, "\":");
    text_json_value(text, key, bytes);
}

void text_shell_word(struct text *text, const char *word)
{
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-+=.,:/@%";
    const char *quote = *word && word[strspn(word, plain)] == '\0' ? "" : "'";
    text_format(text, " %s", quote);
    for (; *word; word++)
        text_bytes(text, *word == '\'' ? "'\\''" : word, *word == '\'' ? 4 : 1);
    text_string(text, quote);
}
