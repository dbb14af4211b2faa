#include "recorder/window.h"

#include <string.h>

struct gt_block {
    struct gt_block *next_spare;
    char bytes[GT_BLOCK_SIZE];
};

typedef struct {
    gt_node node;
    struct gt_block *block;
} place;

void gt_window_init(gt_stream_window *window, gt_memory *memory, gt_memory *index_memory)
{
    *window = (gt_stream_window){.memory = memory};
    gt_map_init(&window->blocks, memory, sizeof(place));
    gt_map_init(&window->generations, index_memory, sizeof(gt_kept));
}

void gt_window_free(gt_stream_window *window)
{
    gt_map_free(&window->generations);
    gt_window_trim(window, UINT64_MAX);
    gt_map_free(&window->blocks);
    for (struct gt_block *block = window->spare, *next; block; block = next) {
        next = block->next_spare;
        gt_release(window->memory, block, sizeof *block);
    }
    window->spare = NULL;
    window->end = 0;
}

static place *add_block(gt_stream_window *window, uint64_t index)
{
    if (!window->spare) {
        if (!(window->spare = gt_allocate(window->memory, sizeof *window->spare)))
            return NULL;
        window->spare->next_spare = NULL;
    }
    place *added = gt_map_add(&window->blocks, index);
    if (added) {
        added->block = window->spare;
        window->spare = added->block->next_spare;
    }
    return added;
}

size_t gt_window_append(gt_stream_window *window, const void *data, size_t size)
{
    size_t used = (size_t)(window->end % GT_BLOCK_SIZE);
    place *last = used ? (place *)window->blocks.last : add_block(window, window->end / GT_BLOCK_SIZE);
    if (!last)
        return 0;
    size = GT_MIN(size, GT_BLOCK_SIZE - used);
    memcpy(last->block->bytes + used, data, size);
    window->end += size;
    return size;
}

gotrace_text gt_window_piece(const gt_stream_window *window, uint64_t start, uint64_t end)
{
    const place *found = gt_map_find(&window->blocks, start / GT_BLOCK_SIZE);
    size_t skipped = (size_t)(start % GT_BLOCK_SIZE);
    return (gotrace_text){found->block->bytes + skipped,
                          (size_t)GT_MIN(end - start, GT_BLOCK_SIZE - skipped)};
}

void gt_window_trim(gt_stream_window *window, uint64_t offset)
{
    const gt_kept *oldest = gt_window_oldest(window);
    uint64_t needed = (oldest ? oldest->node.id : offset) / GT_BLOCK_SIZE;
    for (place *first; (first = (place *)window->blocks.first) && first->node.id < needed;) {
        first->block->next_spare = window->spare;
        window->spare = first->block;
        gt_map_remove(&window->blocks, first);
    }
}
