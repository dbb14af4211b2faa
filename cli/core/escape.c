/* Bytes from a trace, as text that stays text. */
#include "core/text.h"

size_t utf8_decode(gotrace_text bytes, uint32_t *code)
{
    if (bytes.size == 0)
        return 0;
    *code = (uint8_t)bytes.data[0];
    if (*code < 0x80)
        return 1;
    size_t length = 0;
    while (*code & (0x80U >> length))
        length++;
    if (length < 2 || length > 4 || length > bytes.size)
        return 0;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        uint32_t payload = (uint8_t)bytes.data[i] ^ 0x80U;
        if (payload > 0x3f)
            return 0;
        *code = *code << 6 | payload;
    }
    size_t shortest = 1U + (*code >= 0x80) + (*code >= 0x800) + (*code >= 0x10000);
    return length == shortest && *code <= 0x10ffff && *code >> 11 != 0xd800 >> 11 ? length : 0;
}

bool is_printable(uint32_t code)
{
    /* Unicode's controls, separators, format, private and non-characters, and its empty planes. The
     * gaps among assigned characters are not listed: a terminal shows those as a box. */
    static const uint32_t hidden[][2] = {
        {0x0000, 0x001f},   {0x007f, 0x00a0},   {0x00ad, 0x00ad},   {0x0600, 0x0605},      {0x061c, 0x061c},
        {0x06dd, 0x06dd},   {0x070f, 0x070f},   {0x0890, 0x0891},   {0x08e2, 0x08e2},      {0x1680, 0x1680},
        {0x180e, 0x180e},   {0x2000, 0x200f},   {0x2028, 0x202f},   {0x205f, 0x206f},      {0x3000, 0x3000},
        {0xd800, 0xf8ff},   {0xfdd0, 0xfdef},   {0xfeff, 0xfeff},   {0xffef, 0xfffb},      {0xfffe, 0xffff},
        {0x110bd, 0x110bd}, {0x110cd, 0x110cd}, {0x13430, 0x1343f}, {0x1bca0, 0x1bca3},    {0x1d173, 0x1d17a},
        {0x1fbfa, 0x1ffff}, {0x2fa1e, 0x2ffff}, {0x323b0, 0xe00ff}, {0xe01f0, UINT32_MAX},
    };
    size_t i = 0;
    while (code > hidden[i][1])
        i++;
    return code < hidden[i][0];
}

/* Spells a character or, with `valid` false, a byte that is not UTF-8. */
typedef void escape_fn(struct text *text, uint32_t code, bool valid);

static void escape_for_go(struct text *text, uint32_t code, bool valid)
{
    if (code >= '\a' && code <= '\r')
        text_format(text, "\\%c", "abtnvfr"[code - '\a']);
    else if (!valid || code < 0x80)
        text_format(text, "\\x%02x", (unsigned)code);
    else if (code <= 0xffff)
        text_format(text, "\\u%04x", (unsigned)code);
    else
        text_format(text, "\\U%08x", (unsigned)code);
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
        } else if ((length = utf8_decode(bytes, &code)) == 0) {
            escape(text, (uint8_t)bytes.data[length++], false);
            is_utf8 = false;
        } else if (!is_printable(code)) {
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
