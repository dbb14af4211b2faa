/* The stream's latest bytes, addressed by their offsets, and the whole generations among them. */
#ifndef GT_WINDOW_H
#define GT_WINDOW_H

#include "common/map.h"

#define GT_BLOCK_SIZE 32768

typedef struct {
    gt_node node; /* the id is the offset of its first byte */
    uint64_t end;
    uint64_t start_time, end_time;
} gt_kept;

/* Blocks are of one size and are used again, so memory neither fragments nor outgrows its peak. */
typedef struct {
    gt_map blocks; /* by offset over GT_BLOCK_SIZE */
    struct gt_block *spare;
    gt_map generations; /* of gt_kept: consecutive, oldest first */
    uint64_t end;
    gt_memory *memory;
} gt_stream_window;

/* `index_memory` is for the list of generations. */
void gt_window_init(gt_stream_window *window, gt_memory *memory, gt_memory *index_memory);
void gt_window_free(gt_stream_window *window);

/* Appends as many bytes as the last block takes, and returns their number: 0 if memory is refused. */
size_t gt_window_append(gt_stream_window *window, const void *data, size_t size);

/* The first piece of the bytes in [start, end), which must be held. */
gotrace_text gt_window_piece(const gt_stream_window *window, uint64_t start, uint64_t end);

/* Gives up the blocks that end by `offset` and hold nothing of a kept generation. */
void gt_window_trim(gt_stream_window *window, uint64_t offset);

static inline gt_kept *gt_window_oldest(const gt_stream_window *window)
{
    return (gt_kept *)window->generations.first;
}

static inline gt_kept *gt_window_newest(const gt_stream_window *window)
{
    return (gt_kept *)window->generations.last;
}

#endif
