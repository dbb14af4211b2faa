/* gzip and zstd streams, of one or more members. */
#ifndef CLI_DECOMPRESS_H
#define CLI_DECOMPRESS_H

#include "core/base.h"

#define COMPRESSION_MAGIC_SIZE 4

struct decompressor;

/* Returns NULL unless `head`, the stream's first bytes, are gzip or zstd. The rest comes from `read`. */
struct decompressor *decompressor_create(gotrace_text head, gotrace_read_fn read, void *context);
void decompressor_destroy(struct decompressor *decompressor);

/* As a gotrace_read_fn. A damaged stream ends where its damage starts. */
int decompressor_read(struct decompressor *decompressor, void *buffer, size_t capacity, size_t *size);

/* Why the stream ended early, or NULL. */
const char *decompressor_damage(const struct decompressor *decompressor);

#endif
