/* Writing gzip and zstd streams. */
#ifndef CLI_COMPRESS_H
#define CLI_COMPRESS_H

#include "core/base.h"

enum compression { COMPRESSION_NONE, COMPRESSION_GZIP, COMPRESSION_ZSTD };

/* What the ending of a path asks for: .gz or .zst, in any case. */
enum compression compression_of_path(const char *path);

/* The length of a path without such an ending. */
size_t length_before_compression(const char *path);

/* Whether a path has this ending before any such, in any case. */
bool path_ends_in(const char *path, const char *ending);

struct compressor;

/* Returns NULL for COMPRESSION_NONE. The compressed bytes go to `write`. */
struct compressor *compressor_create(enum compression compression, gotrace_write_fn write, void *context);
void compressor_destroy(struct compressor *compressor); /* NULL is allowed. */

/* These return 0, or an errno value. */
int compressor_write(struct compressor *compressor, const void *data, size_t size);
int compressor_finish(struct compressor *compressor);

#endif
