/* Memory for the layers that allocate: the caller's allocator under a limit, vectors and arenas.
 *
 * A refusal is recorded as the owner's failure right here, so callers only have to unwind. Blocks are listed,
 * and go all at once with their owner, so its parts need no function to free them. */
#ifndef GT_MEMORY_H
#define GT_MEMORY_H

#include "common/failure.h"

typedef struct {
    gotrace_allocator allocator;
    uint64_t limit;
    uint64_t used;
    struct gt_allocation *blocks;
    const void *owner; /* the block that holds this struct, if any */
    gt_failure *failure;
    const uint64_t *offset; /* where in the trace the owner is */
} gt_memory;

/* A NULL allocator and a zero limit are the defaults. Returns false if the allocator is incomplete. */
bool gt_memory_init(gt_memory *memory, const gotrace_allocator *allocator, uint64_t limit,
                    gt_failure *failure, const uint64_t *offset);
/* The same, for an object that will hold its own gt_memory: allocates it, or says why not. The owner then
 * sets `failure` and `offset`. */
void *gt_memory_begin(gt_memory *memory, const gotrace_allocator *allocator, uint64_t limit, uint64_t size,
                      gotrace_status *status);
void *gt_allocate(gt_memory *memory, uint64_t size);
void gt_release(gt_memory *memory, void *block);
/* Releases all blocks but the owner and `kept`, which may be NULL. */
void gt_release_all(gt_memory *memory, const void *kept);
/* Releases all blocks, the owner too. */
void gt_memory_end(gt_memory memory);

/* A growing array; all zeros is an empty one. Its sizes are in bytes. */
typedef struct {
    void *data;
    size_t size;
    size_t capacity;
} gt_vector;

bool gt_vector_grow(gt_memory *memory, gt_vector *vector, size_t more);
/* Appends a copy of `size` bytes, which is not 0. */
bool gt_vector_add(gt_memory *memory, gt_vector *vector, const void *data, size_t size);
void gt_vector_free(gt_memory *memory, gt_vector *vector);

/* Returns room for `more` bytes at the end, without counting them, or NULL. */
static inline void *gt_vector_reserve(gt_memory *memory, gt_vector *vector, size_t more)
{
    if (GT_UNLIKELY(more > vector->capacity - vector->size) && !gt_vector_grow(memory, vector, more))
        return NULL;
    return (char *)vector->data + vector->size;
}

static inline void *gt_vector_append(gt_memory *memory, gt_vector *vector, size_t more)
{
    void *room = gt_vector_reserve(memory, vector, more);
    vector->size += room ? more : 0;
    return room;
}

/* Blocks that never move and all go at once; all zeros is an empty one. */
typedef struct {
    struct gt_chunk *first;
    struct gt_chunk *current;
    size_t used;   /* of the current chunk */
    bool is_tight; /* its chunks hold one block each, and do not grow */
} gt_arena;

/* Aligned for a pointer or a uint64_t. */
void *gt_arena_take(gt_memory *memory, gt_arena *arena, uint64_t size);
void *gt_arena_copy(gt_memory *memory, gt_arena *arena, const void *data, size_t size);
/* Takes all blocks back, and keeps the chunks for the next round. */
void gt_arena_rewind(gt_arena *arena);
void gt_arena_free(gt_memory *memory, gt_arena *arena);

#endif
