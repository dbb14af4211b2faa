#include "core/identify.h"

#include "common/line.h"

#define HOW_TO_RECORD "record one with 'go test -trace', runtime/trace or /debug/pprof/trace"
#define REENCODED                                                                                            \
    ", as PowerShell's > does, and cannot be restored; record it again and let the program write the file "  \
    "(curl -o FILE)"
#define UNPACK ", not a trace; unpack it first"

/* clang-format off */
#define SIGN(offset, bytes, answer) {offset, {bytes, sizeof(bytes) - 1}, answer}
/* clang-format on */

static const struct signature {
    size_t offset;
    gotrace_text bytes;
    const char *answer;
} signatures[] = {
    SIGN(0, "\xff\xfeg\0o\0 \0", "this trace was re-encoded as UTF-16 text by a shell" REENCODED),
    SIGN(0, "\xfe\xff\0g\0o\0 ", "this trace was re-encoded as UTF-16 text by a shell" REENCODED),
    SIGN(0, "g\0o\0 \0", "this trace was re-encoded as UTF-16 text by a shell" REENCODED),
    SIGN(0, "\xef\xbb\xbfgo 1.", "this trace was re-encoded as UTF-8 text by a shell" REENCODED),
    SIGN(0, "\xff\xfe", "this is UTF-16 text, not a trace; " HOW_TO_RECORD),
    SIGN(0, "Trace Go1.", "this is the text form of a trace; 'gotrace asm' turns it into one"),
    SIGN(0, "-- expect --",
         "this is a Go test with the text form of a trace; 'gotrace asm' turns it into one"),
    SIGN(0, "HTTP/", "this is an HTTP response with its headers; save the body alone (curl without -i)"),
    SIGN(0, "\177ELF", "this is a program, not a trace; name the file that it wrote"),
    SIGN(0, "\xcf\xfa\xed\xfe", "this is a program, not a trace; name the file that it wrote"),
    SIGN(0, "\x1f\x8b", "this is gzip data, compressed twice or cut short" UNPACK),
    SIGN(0, "\x28\xb5\x2f\xfd", "this is zstd data, compressed twice" UNPACK),
    SIGN(0, "\3757zXZ", "this is xz data" UNPACK),
    SIGN(0, "BZh", "this is bzip2 data" UNPACK),
    SIGN(0, "PK\3\4", "this is a zip archive" UNPACK),
    SIGN(257, "ustar", "this is a tar archive" UNPACK),
};

static bool has_at(gotrace_text head, size_t offset, gotrace_text bytes)
{
    return head.size >= offset + bytes.size && memcmp(head.data + offset, bytes.data, bytes.size) == 0;
}

/* A profile has no magic number, but Go starts one with its time or a ValueType: a short message in
 * field 1 (sample_type) or 11 (period_type), whose own first field is a number. */
static bool is_pprof(gotrace_text head)
{
    enum { TIME_NANOS = 9 << 3, SAMPLE_TYPE = 1 << 3 | 2, PERIOD_TYPE = 11 << 3 | 2, TYPE = 1 << 3 };
    const uint8_t *bytes = (const uint8_t *)head.data;
    size_t at = 0;
    if (head.size < 16)
        return false;
    if (bytes[0] == TIME_NANOS)
        for (at = 2; at < 11 && bytes[at - 1] >= 0x80;)
            at++;
    return (bytes[at] == SAMPLE_TYPE || bytes[at] == PERIOD_TYPE) && bytes[at + 1] <= 8 &&
           bytes[at + 2] == TYPE;
}

/* The length of the text that `head` starts with. */
static size_t text_length(gotrace_text head)
{
    size_t at = 0;
    for (;;) {
        uint32_t code = 0;
        size_t length = gt_utf8_decode((gotrace_text){head.data + at, head.size - at}, &code);
        if (length == 0 || (code < ' ' && code != '\033' && (code < '\t' || code > '\r')))
            return at;
        at += length;
    }
}

static void quote_first_line(struct text *answer, gotrace_text text)
{
    enum { LONGEST = 100 };
    while (text.size > 1 && (text.data[0] == '\n' || text.data[0] == '\r'))
        text = (gotrace_text){text.data + 1, text.size - 1};
    size_t length = 0;
    while (length < text.size && text.data[length] != '\n' && text.data[length] != '\r' &&
           (length < LONGEST || (text.data[length] & 0xc0) == 0x80))
        length++;
    text_quoted(answer, (gotrace_text){text.data, length});
    text_string(answer, length >= LONGEST ? "..." : "");
}

static size_t find_header(gotrace_text head)
{
    static const gotrace_text start = {"go 1.", 5};
    static const gotrace_text end = {" trace\0", 7};
    for (size_t at = 1; at < head.size; at++)
        if (has_at(head, at, start) && (has_at(head, at + 6, end) || has_at(head, at + 7, end)))
            return at;
    return 0;
}

void identify(struct text *answer, gotrace_text head)
{
    for (size_t i = 0; i < COUNT(signatures); i++) {
        if (has_at(head, signatures[i].offset, signatures[i].bytes)) {
            text_string(answer, signatures[i].answer);
            return;
        }
    }
    size_t header = find_header(head);
    if (head.size == 0) {
        text_string(answer, "this is empty; check that the program calls trace.Start, and trace.Stop before "
                            "it exits or closes the file");
    } else if (is_pprof(head)) {
        text_string(answer, "this is a pprof profile, not an execution trace; open it with 'go tool pprof', "
                            "or " HOW_TO_RECORD);
    } else if (header > 0) {
        text_format(answer, "the trace starts only at byte %zu, after ", header);
        quote_first_line(answer, (gotrace_text){head.data, header});
        text_format(answer, "; drop that with 'tail -c +%zu'", header + 1);
    } else if (text_length(head) + 3 >= head.size && text_length(head) > 0) { /* A character may be split. */
        text_string(answer, "this is text, not a trace: ");
        quote_first_line(answer, head);
        text_string(answer, "; check the command that saved it");
    } else {
        text_string(answer, "this is not a Go execution trace: it starts with ");
        text_quoted(answer, (gotrace_text){head.data, MIN(head.size, 16)});
        text_string(answer, " in place of \"go 1.N trace\"; " HOW_TO_RECORD);
    }
}
