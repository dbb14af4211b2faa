#include "core/decompress.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>

struct decompressor {
    gotrace_read_fn read;
    void *context;
    ZSTD_DCtx *zstd; /* NULL for gzip. */
    z_stream gzip;
    ZSTD_inBuffer in;
    char *damage;
    bool in_member;
    bool ended;
    uint8_t buffer[64 << 10];
};

static bool is_zstd(const uint8_t *bytes)
{
    uint32_t magic = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    return magic == ZSTD_MAGICNUMBER || (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

struct decompressor *decompressor_create(gotrace_text head, gotrace_read_fn read, void *context)
{
    enum { GZIP_WRAPPER = 16 };
    if (head.size < COMPRESSION_MAGIC_SIZE)
        return NULL;
    bool gzip = memcmp(head.data, "\x1f\x8b", 2) == 0;
    if (!gzip && !is_zstd((const uint8_t *)head.data))
        return NULL;
    struct decompressor *self = must_allocate(1, sizeof *self);
    self->read = read;
    self->context = context;
    self->in = (ZSTD_inBuffer){.src = memcpy(self->buffer, head.data, head.size), .size = head.size};
    self->zstd = gzip ? NULL : ZSTD_createDCtx();
    if (gzip ? inflateInit2(&self->gzip, MAX_WBITS + GZIP_WRAPPER) != Z_OK : !self->zstd)
        exit(fail("out of memory"));
    return self;
}

void decompressor_destroy(struct decompressor *decompressor)
{
    if (!decompressor)
        return;
    if (decompressor->zstd)
        (void)ZSTD_freeDCtx(decompressor->zstd);
    else
        (void)inflateEnd(&decompressor->gzip);
    free(decompressor->damage);
    free(decompressor);
}

static void step_gzip(struct decompressor *self, ZSTD_outBuffer *out)
{
    while (!self->in_member && self->in.pos < self->in.size && self->buffer[self->in.pos] == 0)
        self->in.pos++; /* gzip allows padding after a member. */
    if (!self->in_member && self->in.pos == self->in.size)
        return;
    z_stream *stream = &self->gzip;
    stream->next_in = self->buffer + self->in.pos;
    stream->avail_in = (uInt)(self->in.size - self->in.pos);
    stream->next_out = out->dst;
    stream->avail_out = (uInt)out->size;
    int result = inflate(stream, Z_NO_FLUSH);
    self->in.pos = self->in.size - stream->avail_in;
    out->pos = out->size - stream->avail_out;
    self->in_member = result != Z_STREAM_END;
    if (result == Z_STREAM_END)
        (void)inflateReset(stream);
    else if (result != Z_OK && result != Z_BUF_ERROR)
        self->damage =
            must_format("the gzip stream is damaged (%s)", stream->msg ? stream->msg : zError(result));
}

static void step_zstd(struct decompressor *self, ZSTD_outBuffer *out)
{
    if (!self->in_member && self->in.pos == self->in.size)
        return;
    size_t result = ZSTD_decompressStream(self->zstd, out, &self->in);
    self->in_member = result != 0;
    if (ZSTD_isError(result))
        self->damage = must_format("the zstd stream is unreadable (%s)", ZSTD_getErrorName(result));
}

static int refill(struct decompressor *self)
{
    self->in.pos = self->in.size = 0;
    int error = self->read(self->context, self->buffer, sizeof self->buffer, &self->in.size);
    self->ended = error == 0 && self->in.size == 0;
    if (self->ended && self->in_member)
        self->damage = must_format("the %s stream is cut short", self->zstd ? "zstd" : "gzip");
    return error;
}

int decompressor_read(struct decompressor *decompressor, void *buffer, size_t capacity, size_t *size)
{
    ZSTD_outBuffer out = {.dst = buffer, .size = MIN(capacity, INT_MAX)};
    int error = 0;
    while (out.pos == 0 && error == 0 && !decompressor->ended && !decompressor->damage) {
        (decompressor->zstd ? step_zstd : step_gzip)(decompressor, &out);
        if (out.pos == 0 && !decompressor->damage && decompressor->in.pos == decompressor->in.size)
            error = refill(decompressor);
    }
    *size = out.pos;
    return error;
}

const char *decompressor_damage(const struct decompressor *decompressor)
{
    return decompressor->damage;
}
