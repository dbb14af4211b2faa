#include "core/compress.h"

#include "core/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

static const char *const endings[] = {
    [COMPRESSION_NONE] = "",
    [COMPRESSION_GZIP] = ".gz",
    [COMPRESSION_ZSTD] = ".zst",
};

enum compression compression_of_path(const char *path)
{
    const char *ending = path_extension(path);
    for (size_t i = 0; i < COUNT(endings); i++)
        if (strcasecmp(ending, endings[i]) == 0)
            return (enum compression)i;
    return COMPRESSION_NONE;
}

size_t length_before_compression(const char *path)
{
    return strlen(path) - strlen(endings[compression_of_path(path)]);
}

bool path_ends_in(const char *path, const char *ending)
{
    const size_t length = length_before_compression(path);
    return length >= strlen(ending) &&
           strncasecmp(path + length - strlen(ending), ending, strlen(ending)) == 0;
}

struct compressor {
    gotrace_write_fn write;
    void *context;
    ZSTD_CCtx *zstd; /* NULL for gzip. */
    z_stream gzip;
    uint8_t buffer[64 << 10];
};

struct compressor *compressor_create(enum compression compression, gotrace_write_fn write, void *context)
{
    enum { GZIP_WRAPPER = 16, MEMORY_LEVEL = 8 };
    if (compression == COMPRESSION_NONE)
        return NULL;
    struct compressor *self = must_allocate(1, sizeof *self);
    self->write = write;
    self->context = context;
    bool ready = false;
    if (compression == COMPRESSION_GZIP)
        ready = deflateInit2(&self->gzip, Z_DEFAULT_COMPRESSION, Z_DEFLATED, MAX_WBITS + GZIP_WRAPPER,
                             MEMORY_LEVEL, Z_DEFAULT_STRATEGY) == Z_OK;
    else if ((self->zstd = ZSTD_createCCtx()))
        ready = !ZSTD_isError(ZSTD_CCtx_setParameter(self->zstd, ZSTD_c_checksumFlag, 1));
    if (!ready)
        exit(fail("out of memory"));
    return self;
}

void compressor_destroy(struct compressor *compressor)
{
    if (!compressor)
        return;
    if (compressor->zstd)
        (void)ZSTD_freeCCtx(compressor->zstd);
    else
        (void)deflateEnd(&compressor->gzip);
    free(compressor);
}

/* Once it is set up, deflate cannot fail. */
static void step_gzip(z_stream *stream, ZSTD_outBuffer *out, ZSTD_inBuffer *in, bool is_last)
{
    uInt offered = (uInt)MIN(in->size - in->pos, INT_MAX);
    stream->next_in = (const uint8_t *)in->src + in->pos;
    stream->avail_in = offered;
    stream->next_out = out->dst;
    stream->avail_out = (uInt)out->size;
    (void)deflate(stream, is_last ? Z_FINISH : Z_NO_FLUSH);
    in->pos += offered - stream->avail_in;
    out->pos = out->size - stream->avail_out;
}

static int compress_bytes(struct compressor *self, ZSTD_inBuffer in, bool is_last)
{
    int error = 0;
    for (bool has_more = true; has_more && error == 0;) {
        ZSTD_outBuffer out = {.dst = self->buffer, .size = sizeof self->buffer};
        size_t owed = 0;
        if (self->zstd)
            owed = ZSTD_compressStream2(self->zstd, &out, &in, is_last ? ZSTD_e_end : ZSTD_e_continue);
        else
            step_gzip(&self->gzip, &out, &in, is_last);
        if (ZSTD_isError(owed)) /* It allocates as it goes. */
            return ENOMEM;
        /* Another call after its end would make zstd start a second frame. */
        has_more = in.pos < in.size || (is_last && (self->zstd ? owed > 0 : out.pos == out.size));
        error = self->write(self->context, out.dst, out.pos);
    }
    return error;
}

int compressor_write(struct compressor *compressor, const void *data, size_t size)
{
    return size > 0 ? compress_bytes(compressor, (ZSTD_inBuffer){.src = data, .size = size}, false) : 0;
}

int compressor_finish(struct compressor *compressor)
{
    return compress_bytes(compressor, (ZSTD_inBuffer){.src = ""}, true);
}
