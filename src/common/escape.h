/* Which characters are safe to show, and how Go's strconv.Quote spells the others. */
#ifndef GT_ESCAPE_H
#define GT_ESCAPE_H

#include <gotrace/base.h>

/* The length of the well-formed UTF-8 character that starts `bytes`, or 0 if there is none. */
size_t gt_utf8_decode(gotrace_text bytes, uint32_t *code);

/* Whether a character shows as itself: it is no control, format or private one, nor a space but ' '. */
bool gt_is_printable(uint32_t code);

typedef struct {
    char text[sizeof "\\U0010ffff"];
} gt_escaped;

/* The escape for a character or, with `is_utf8` false, for a byte that is part of none. */
gt_escaped gt_escape(uint32_t code, bool is_utf8);

#endif
