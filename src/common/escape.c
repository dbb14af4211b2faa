/* Which characters are safe to show, and how Go's strconv.Quote spells the others. */
#include "common/line.h"

#include <stdio.h>

size_t gt_utf8_decode(gotrace_text bytes, uint32_t *code)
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

bool gt_is_printable(uint32_t code)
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

gt_escaped gt_escape(uint32_t code, bool is_utf8)
{
    gt_escaped escaped = {{'\\'}};
    if (code == '"' || code == '\\')
        escaped.text[1] = (char)code;
    else if (code >= '\a' && code <= '\r')
        escaped.text[1] = "abtnvfr"[code - '\a'];
    else if (!is_utf8 || code < 0x80)
        (void)snprintf(escaped.text, sizeof escaped.text, "\\x%02x", (unsigned)code);
    else
        (void)snprintf(escaped.text, sizeof escaped.text, code <= 0xffff ? "\\u%04x" : "\\U%08x",
                       (unsigned)code);
    return escaped;
}
