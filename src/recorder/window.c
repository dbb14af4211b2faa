#include "recorder/window.h"

#include <string.h>

typedef struct {
    gt_node node;
    char bytes[GT_BLOCK_SIZE];
} block;

void gt_window_reset(gt_stream_window *window)
{
    gt_map_free(window->working, &window->generations);
    gt_map_free(window->memory, &window->blocks);
    window->end = window->shift = 0;
}

/* A position's byte, which must have a block. */
static char *byte_at(const gt_stream_window *window, uint64_t position)
{
    block *held = gt_map_find(&window->blocks, position / GT_BLOCK_SIZE);
    return held->bytes + position % GT_BLOCK_SIZE;
}

static bool add_block(gt_stream_window *window, uint64_t index)
{
    window->blocks.records.is_tight = true; /* A chunk of many would be memory beyond the cap. */
    return gt_map_put(window->memory, &window->blocks, index, sizeof(block));
}

size_t gt_window_append(gt_stream_window *window, const void *data, size_t size)
{
    uint64_t end = gt_window_position(window, window->end);
    size_t used = (size_t)(end % GT_BLOCK_SIZE);
    if (!used && !add_block(window, end / GT_BLOCK_SIZE))
        return 0;
    size = GT_MIN(size, GT_BLOCK_SIZE - used);
    memcpy(byte_at(window, end), data, size);
    window->end += size;
    return size;
}

gotrace_text gt_window_piece(const gt_stream_window *window, uint64_t start, uint64_t end)
{
    return (gotrace_text){byte_at(window, start),
                          (size_t)GT_MIN(end - start, GT_BLOCK_SIZE - start % GT_BLOCK_SIZE)};
}

size_t gt_window_copy(const gt_stream_window *window, uint64_t offset, void *buffer, size_t capacity)
{
    size_t size = (size_t)GT_MIN(capacity, window->end - offset);
    for (size_t done = 0; done < size;) {
        gotrace_text piece = gt_window_input_piece(window, offset + done, offset + size);
        memcpy((char *)buffer + done, piece.data, piece.size);
        done += piece.size;
    }
    return size;
}

/* Adds or removes blocks, until the last one holds the byte before the position `end`. */
static bool set_last_block(gt_stream_window *window, uint64_t end)
{
    uint64_t last = (end - 1) / GT_BLOCK_SIZE;
    while (window->blocks.last->id > last)
        gt_map_remove(&window->blocks, window->blocks.last);
    while (window->blocks.last->id < last)
        if (!add_block(window, window->blocks.last->id + 1))
            return false;
    return true;
}

bool gt_window_replace(gt_stream_window *window, uint64_t start, uint64_t end, gt_vector *bytes)
{
    size_t tail_size = (size_t)(window->end - end);
    void *tail = gt_vector_append(window->working, bytes, tail_size);
    if (!tail)
        return false;
    gt_window_copy(window, end, tail, tail_size);
    uint64_t position = gt_window_position(window, start);
    if (!set_last_block(window, position + bytes->size)) {
        set_last_block(window, gt_window_position(window, window->end));
        return false;
    }
    for (size_t done = 0, size; done < bytes->size; done += size, position += size) {
        size = gt_window_piece(window, position, position + bytes->size - done).size;
        memcpy(byte_at(window, position), (const char *)bytes->data + done, size);
    }
    window->shift = position - window->end;
    return true;
}

void gt_window_trim(gt_stream_window *window, uint64_t offset)
{
    const gt_kept *oldest = gt_window_oldest(window);
    uint64_t needed = (oldest ? oldest->node.id : gt_window_position(window, offset)) / GT_BLOCK_SIZE;
    while (window->blocks.first && window->blocks.first->id < needed)
        gt_map_remove(&window->blocks, window->blocks.first);
}

gt_window_cursor gt_window_cursor_open(const gt_stream_window *window, gotrace_decoder *decoder,
                                       const uint8_t *header, uint64_t at, uint64_t end)
{
    gotrace_decoder_reset(decoder);
    gotrace_decoder_feed(decoder, header, GOTRACE_HEADER_SIZE);
    return (gt_window_cursor){window, decoder, at, end};
}

gotrace_status gt_window_cursor_next(gt_window_cursor *cursor, gotrace_event *record)
{
    gotrace_status status;
    while ((status = gotrace_decoder_next(cursor->decoder, record)) == GOTRACE_NEED_INPUT &&
           cursor->at < cursor->end) {
        gotrace_text piece = gt_window_input_piece(cursor->window, cursor->at, cursor->end);
        gotrace_decoder_feed(cursor->decoder, piece.data, piece.size);
        cursor->at += piece.size;
    }
    return status;
}
