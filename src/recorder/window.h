/* The input's latest bytes, and the whole generations among them.
 *
 * A byte is held at a position, which is its offset in the input until a patch changes a generation's size.
 * Kept generations are addressed by positions, and all that comes after them by offsets. */
#ifndef GT_WINDOW_H
#define GT_WINDOW_H

#include "common/map.h"

#include <gotrace/decoder.h>

#define GT_BLOCK_SIZE 32768

typedef struct {
    gt_node node; /* the id is the position of its first byte */
    uint64_t end;
    uint64_t start_time, end_time;
} gt_kept;

/* Blocks are of one size and are used again, so memory neither fragments nor outgrows its peak. */
typedef struct {
    gt_map blocks;      /* by position over GT_BLOCK_SIZE */
    gt_map generations; /* of gt_kept: consecutive, oldest first */
    uint64_t end;       /* an offset */
    uint64_t shift;     /* positions less offsets, modulo 2^64 */
    gt_memory *memory;  /* for blocks */
    gt_memory *working; /* for all else */
} gt_stream_window;

void gt_window_reset(gt_stream_window *window);

/* Appends as many bytes as the last block takes, and returns their number: 0 if memory is refused. */
size_t gt_window_append(gt_stream_window *window, const void *data, size_t size);

/* The first piece of the bytes at the positions [start, end), which must be held. */
gotrace_text gt_window_piece(const gt_stream_window *window, uint64_t start, uint64_t end);

/* Copies the bytes from `offset` on, and returns how many there were. */
size_t gt_window_copy(const gt_stream_window *window, uint64_t offset, void *buffer, size_t capacity);

/* Puts `bytes` in place of the offsets [start, end), and uses the vector up. After false, memory was refused
 * and nothing has changed. */
bool gt_window_replace(gt_stream_window *window, uint64_t start, uint64_t end, gt_vector *bytes);

/* Gives up the blocks that end by `offset` and hold nothing of a kept generation. */
void gt_window_trim(gt_stream_window *window, uint64_t offset);

/* Decodes the offsets [at, end), where a batch starts, as if they followed a header. */
typedef struct {
    const gt_stream_window *window;
    gotrace_decoder *decoder;
    uint64_t at, end;
} gt_window_cursor;

gt_window_cursor gt_window_cursor_open(const gt_stream_window *window, gotrace_decoder *decoder,
                                       const uint8_t *header, uint64_t at, uint64_t end);
/* As gotrace_decoder_next. At `end`, the result is GOTRACE_NEED_INPUT. */
gotrace_status gt_window_cursor_next(gt_window_cursor *cursor, gotrace_event *record);

static inline uint64_t gt_window_position(const gt_stream_window *window, uint64_t offset)
{
    return offset + window->shift;
}

/* As gt_window_piece, for offsets. */
static inline gotrace_text gt_window_input_piece(const gt_stream_window *window, uint64_t start, uint64_t end)
{
    return gt_window_piece(window, gt_window_position(window, start), gt_window_position(window, end));
}

static inline gt_kept *gt_window_oldest(const gt_stream_window *window)
{
    return (gt_kept *)window->generations.first;
}

static inline gt_kept *gt_window_newest(const gt_stream_window *window)
{
    return (gt_kept *)window->generations.last;
}

#endif
