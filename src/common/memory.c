#include "common/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_LIMIT (UINT64_C(4) << 30)
#define LEAST_CHUNK ((size_t)256) /* a profile may have a small map for each goroutine */
#define MOST_CHUNK ((size_t)1 << 20)

/* What stands before each block. */
struct gt_allocation {
    _Alignas(max_align_t) struct gt_allocation *previous;
    struct gt_allocation *next;
    size_t size; /* with this header */
};

struct gt_chunk {
    struct gt_chunk *next;
    size_t size;
    uint64_t room[];
};

static void *allocate_from_libc(void *context, size_t size)
{
    (void)context;
    return malloc(size);
}

static void release_to_libc(void *context, void *block, size_t size)
{
    (void)context;
    (void)size;
    free(block);
}

bool gt_memory_init(gt_memory *memory, const gotrace_allocator *allocator, uint64_t limit,
                    gt_failure *failure, const uint64_t *offset)
{
    *memory = (gt_memory){
        .allocator = allocator ? *allocator : (gotrace_allocator){allocate_from_libc, release_to_libc, NULL},
        .limit = GT_MIN(limit ? limit : DEFAULT_LIMIT, SIZE_MAX / 2),
        .failure = failure,
        .offset = offset,
    };
    return memory->allocator.allocate && memory->allocator.release;
}

void *gt_memory_begin(gt_memory *memory, const gotrace_allocator *allocator, uint64_t limit, uint64_t size,
                      gotrace_status *status)
{
    gt_failure failure = {.error.status = GOTRACE_E_MISUSE};
    const uint64_t offset = 0;
    void *owner =
        gt_memory_init(memory, allocator, limit, &failure, &offset) ? gt_allocate(memory, size) : NULL;
    *status = owner ? GOTRACE_OK : failure.error.status;
    memory->owner = owner;
    memory->failure = NULL;
    memory->offset = NULL;
    return owner;
}

void *gt_allocate(gt_memory *memory, uint64_t size)
{
    struct gt_allocation *header;
    if (size > memory->limit || sizeof *header + size > memory->limit - memory->used) {
        gt_fail(memory->failure, GOTRACE_E_LIMIT, *memory->offset,
                "the trace needs more than the memory limit of %" PRIu64 " bytes", memory->limit);
        memory->failure->error.limit = GOTRACE_LIMIT_MEMORY;
        return NULL;
    }
    size += sizeof *header;
    if (!(header = memory->allocator.allocate(memory->allocator.context, (size_t)size))) {
        gt_fail(memory->failure, GOTRACE_E_NO_MEMORY, *memory->offset, "cannot allocate %" PRIu64 " bytes",
                size);
        return NULL;
    }
    *header = (struct gt_allocation){NULL, memory->blocks, (size_t)size};
    if (memory->blocks)
        memory->blocks->previous = header;
    memory->blocks = header;
    memory->used += size;
    return header + 1;
}

void gt_release(gt_memory *memory, void *block)
{
    if (!block)
        return;
    struct gt_allocation *header = (struct gt_allocation *)block - 1;
    *(header->previous ? &header->previous->next : &memory->blocks) = header->next;
    if (header->next)
        header->next->previous = header->previous;
    memory->used -= header->size;
    memory->allocator.release(memory->allocator.context, header, header->size);
}

void gt_release_all(gt_memory *memory, const void *kept)
{
    for (struct gt_allocation *header = memory->blocks, *next; header; header = next) {
        next = header->next;
        if (header + 1 != memory->owner && header + 1 != kept)
            gt_release(memory, header + 1);
    }
}

void gt_memory_end(gt_memory memory)
{
    memory.owner = NULL;
    gt_release_all(&memory, NULL);
}

bool gt_vector_grow(gt_memory *memory, gt_vector *vector, size_t more)
{
    uint64_t capacity = GT_MAX((uint64_t)vector->size + more, 2 * (uint64_t)vector->capacity);
    void *data = gt_allocate(memory, capacity);
    if (!data)
        return false;
    if (vector->size)
        memcpy(data, vector->data, vector->size);
    gt_release(memory, vector->data);
    vector->data = data;
    vector->capacity = (size_t)capacity;
    return true;
}

bool gt_vector_add(gt_memory *memory, gt_vector *vector, const void *data, size_t size)
{
    void *room = gt_vector_append(memory, vector, size);
    return room && memcpy(room, data, size);
}

void gt_vector_free(gt_memory *memory, gt_vector *vector)
{
    gt_release(memory, vector->data);
    *vector = (gt_vector){0};
}

/* Moves on to the next chunk, and replaces it if it is too small. */
static bool next_chunk(gt_memory *memory, gt_arena *arena, uint64_t size)
{
    struct gt_chunk **link = arena->current ? &arena->current->next : &arena->first;
    struct gt_chunk *spare = *link;
    if (!spare || spare->size < size) {
        size_t usual = arena->current ? GT_MIN(2 * arena->current->size, MOST_CHUNK) : LEAST_CHUNK;
        size = arena->is_tight ? size : GT_MAX(size, usual);
        struct gt_chunk *chunk = gt_allocate(memory, sizeof *chunk + size);
        if (!chunk)
            return false;
        chunk->next = spare ? spare->next : NULL;
        chunk->size = (size_t)size;
        gt_release(memory, spare);
        *link = chunk;
    }
    arena->current = *link;
    arena->used = 0;
    return true;
}

void *gt_arena_take(gt_memory *memory, gt_arena *arena, uint64_t size)
{
    size += -size % sizeof(uint64_t);
    if ((!arena->current || size > arena->current->size - arena->used) && !next_chunk(memory, arena, size))
        return NULL;
    void *block = (char *)arena->current->room + arena->used;
    arena->used += (size_t)size;
    return block;
}

void *gt_arena_copy(gt_memory *memory, gt_arena *arena, const void *data, size_t size)
{
    void *copy = gt_arena_take(memory, arena, size);
    return copy && size ? memcpy(copy, data, size) : copy;
}

void gt_arena_rewind(gt_arena *arena)
{
    arena->current = NULL;
}

void gt_arena_free(gt_memory *memory, gt_arena *arena)
{
    for (struct gt_chunk *chunk = arena->first, *next; chunk; chunk = next) {
        next = chunk->next;
        gt_release(memory, chunk);
    }
    *arena = (gt_arena){0};
}
