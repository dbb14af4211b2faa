#include "common/source.h"

#include "common/compiler.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static int read_fd(int fd, uint8_t *buffer, size_t capacity, size_t *size)
{
    ssize_t got;
    do
        got = read(fd, buffer, GT_IO_SIZE(capacity));
    while (got < 0 && errno == EINTR);
    *size = got < 0 ? 0 : (size_t)got;
    return got < 0 ? errno : 0;
}

int gt_source_borrow(gt_source *source, uint8_t *buffer, size_t capacity, const uint8_t **chunk, size_t *size)
{
    int problem = source->cursor == source->position ? 0 : gt_source_seek(source, source->position);
    *chunk = buffer;
    *size = 0;
    if (problem)
        return problem;
    if (source->kind == GT_SOURCE_FD) {
        problem = read_fd(source->fd, buffer, capacity, size);
    } else if (source->kind == GT_SOURCE_CALLBACK) {
        problem = source->read(source->context, buffer, capacity, size);
        if (!problem && *size > capacity)
            problem = EOVERFLOW;
    } else if (source->position < source->size) {
        *chunk = source->data + source->position;
        *size = GT_MIN(capacity, source->size - (size_t)source->position);
    }
    if (problem)
        *size = 0;
    source->cursor = source->position += *size;
    return problem;
}

int gt_source_seek(gt_source *source, uint64_t position)
{
    int problem = 0;
    if (source->kind == GT_SOURCE_FD)
        problem = lseek(source->fd, (off_t)position - (off_t)source->cursor, SEEK_CUR) < 0 ? errno : 0;
    else if (source->kind != GT_SOURCE_MEMORY)
        problem = source->seek ? source->seek(source->context, position) : ESPIPE;
    if (!problem)
        source->cursor = source->position = position;
    return problem;
}

int gt_source_read_at(gt_source *source, uint64_t position, uint8_t *buffer, size_t *size)
{
    const uint64_t next = source->position;
    int problem = 0;
    source->position = position;
    for (size_t left = *size, got = 1; left && got; left -= got, buffer += got) {
        const uint8_t *chunk;
        problem = gt_source_borrow(source, buffer, left, &chunk, &got);
        if (chunk != buffer)
            memcpy(buffer, chunk, got);
    }
    *size = (size_t)(source->position - position);
    source->position = next;
    return problem;
}
