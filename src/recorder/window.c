#include "recorder/window.h"

#include "versions/versions.h"

#include <string.h>

struct gt_block {
    struct gt_block *next_spare;
    char bytes[GT_BLOCK_SIZE];
};

typedef struct {
    gt_node node;
    struct gt_block *block;
} block_entry;

void gt_window_reset(gt_stream_window *window)
{
    gt_map_free(window->working, &window->generations);
    window->shift = 0;
    gt_window_trim(window, UINT64_MAX);
    gt_map_free(window->memory, &window->blocks);
    for (struct gt_block *block = window->spare, *next; block; block = next) {
        next = block->next_spare;
        gt_release(window->memory, block);
    }
    window->spare = NULL;
    window->end = 0;
}

static void remove_block(gt_stream_window *window, block_entry *held)
{
    held->block->next_spare = window->spare;
    window->spare = held->block;
    gt_map_remove(&window->blocks, held);
}

static block_entry *add_block(gt_stream_window *window, uint64_t index)
{
    if (!window->spare) {
        if (!(window->spare = gt_allocate(window->memory, sizeof *window->spare)))
            return NULL;
        window->spare->next_spare = NULL;
    }
    block_entry *added = gt_map_put(window->memory, &window->blocks, index, sizeof *added);
    if (added) {
        added->block = window->spare;
        window->spare = added->block->next_spare;
    }
    return added;
}

size_t gt_window_append(gt_stream_window *window, const void *data, size_t size)
{
    uint64_t end = gt_window_position(window, window->end);
    size_t used = (size_t)(end % GT_BLOCK_SIZE);
    block_entry *last = used ? (block_entry *)window->blocks.last : add_block(window, end / GT_BLOCK_SIZE);
    if (!last)
        return 0;
    size = GT_MIN(size, GT_BLOCK_SIZE - used);
    memcpy(last->block->bytes + used, data, size);
    window->end += size;
    return size;
}

gotrace_text gt_window_piece(const gt_stream_window *window, uint64_t start, uint64_t end)
{
    const block_entry *found = gt_map_find(&window->blocks, start / GT_BLOCK_SIZE);
    size_t skipped = (size_t)(start % GT_BLOCK_SIZE);
    return (gotrace_text){found->block->bytes + skipped,
                          (size_t)GT_MIN(end - start, GT_BLOCK_SIZE - skipped)};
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
        remove_block(window, (block_entry *)window->blocks.last);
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
        const block_entry *held = gt_map_find(&window->blocks, position / GT_BLOCK_SIZE);
        size_t skipped = (size_t)(position % GT_BLOCK_SIZE);
        size = GT_MIN(bytes->size - done, GT_BLOCK_SIZE - skipped);
        memcpy(held->block->bytes + skipped, (const char *)bytes->data + done, size);
    }
    window->shift = position - window->end;
    return true;
}

void gt_window_trim(gt_stream_window *window, uint64_t offset)
{
    const gt_kept *oldest = gt_window_oldest(window);
    uint64_t needed = (oldest ? oldest->node.id : gt_window_position(window, offset)) / GT_BLOCK_SIZE;
    for (block_entry *first; (first = (block_entry *)window->blocks.first) && first->node.id < needed;)
        remove_block(window, first);
}

void gt_window_cursor_begin(gt_window_cursor *cursor, const uint8_t *header)
{
    gotrace_decoder_reset(cursor->decoder);
    gotrace_decoder_feed(cursor->decoder, header, GOTRACE_HEADER_SIZE);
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
