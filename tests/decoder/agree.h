/* What the decoder's tests share. */
#ifndef TESTS_AGREE_H
#define TESTS_AGREE_H

#include "support/support.h"
#include "transcript.h"

#define HEADER_5 "go 1.5 trace\0\0\0\0"
#define HEADER(minor) "go 1." #minor " trace\0\0\0"
#define HEADER_SIZE 16

/* A string literal as a pointer and a size. */
#define LITERAL(text) (const uint8_t *)(text), sizeof(text) - 1

void assert_agree(const char *name, const struct transcript *got, const struct transcript *want);

/* Decodes on every path; whole, bytewise and in random chunks; one event and many at a time; and always
 * from bytes that end at a guard page. All must agree. Of `rules`, the limit and `resync` count. */
struct transcript decode_every_way(const char *name, struct plan rules, const uint8_t *data, size_t size);

#endif
