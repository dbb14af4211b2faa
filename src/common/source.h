/* Where pulled input comes from: memory, a file descriptor or the caller's functions. */
#ifndef GT_SOURCE_H
#define GT_SOURCE_H

#include <gotrace/base.h>

typedef struct {
    enum { GT_SOURCE_NONE, GT_SOURCE_MEMORY, GT_SOURCE_FD, GT_SOURCE_CALLBACK } kind;
    uint64_t position; /* of the next byte, counted from where the source started */
    uint64_t cursor;   /* where the descriptor or the caller's functions stand */
    const uint8_t *data;
    size_t size;
    int fd;
    gotrace_read_fn read;
    gotrace_seek_fn seek;
    void *context;
} gt_source;

/* These return 0 or an errno value. */

/* Points *chunk at the next bytes, which are in `buffer` unless the source is memory. None at the end. */
int gt_source_borrow(gt_source *source, uint8_t *buffer, size_t capacity, const uint8_t **chunk,
                     size_t *size);

/* ESPIPE if the source cannot seek. */
int gt_source_seek(gt_source *source, uint64_t position);

/* Reads `*size` bytes from `position`, or as many as there are. What gt_source_borrow gives next stays. */
int gt_source_read_at(gt_source *source, uint64_t position, uint8_t *buffer, size_t *size);

/* The bytes at `position`, if the source is memory and has that many; otherwise NULL. */
static inline const uint8_t *gt_source_view(const gt_source *source, uint64_t position, size_t size)
{
    return source->kind == GT_SOURCE_MEMORY && position + size <= source->size ? source->data + position
                                                                               : NULL;
}

#endif
