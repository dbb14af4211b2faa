#include "commands/writer_thread.h"

#include "core/thread.h"

#include <stdlib.h>
#include <string.h>

/* Blocks are large because waking a thread takes as long as writing some hundred events. */
enum { BLOCKS = 4, BLOCK_EVENTS = 2048, BLOCK_ROOM = 192 << 10 };

/* Events, with copies of what they borrow. */
struct block {
    gotrace_event events[BLOCK_EVENTS];
    size_t count;
    char *room;
    size_t used, capacity;
};

struct writer_thread {
    struct block blocks[BLOCKS];
    gotrace_writer *writer;
    pthread_t id;
    pthread_mutex_t lock; /* For all that follows. */
    pthread_cond_t changed;
    uint64_t filled, written; /* Blocks so far. */
    bool closing;
    gotrace_status status;
};

static void *write_blocks(void *context)
{
    struct writer_thread *thread = context;
    (void)pthread_mutex_lock(&thread->lock);
    while (thread->written < thread->filled || !thread->closing) {
        if (thread->written == thread->filled) {
            (void)pthread_cond_wait(&thread->changed, &thread->lock);
            continue;
        }
        const struct block *block = &thread->blocks[thread->written % BLOCKS];
        gotrace_status status = thread->status;
        gotrace_writer *writer = thread->writer;
        (void)pthread_mutex_unlock(&thread->lock);
        for (size_t i = 0; i < block->count && status == GOTRACE_OK; i++)
            status = gotrace_writer_emit(writer, &block->events[i]);
        (void)pthread_mutex_lock(&thread->lock);
        thread->status = status;
        thread->written++;
        (void)pthread_cond_signal(&thread->changed);
    }
    (void)pthread_mutex_unlock(&thread->lock);
    return NULL;
}

struct writer_thread *writer_thread_start(gotrace_writer *writer)
{
    struct writer_thread *thread = must_allocate(1, sizeof *thread);
    for (struct block *block = thread->blocks; block < thread->blocks + BLOCKS; block++) {
        block->room = must_allocate(BLOCK_ROOM, 1);
        block->capacity = BLOCK_ROOM;
    }
    thread->writer = writer;
    (void)pthread_mutex_init(&thread->lock, NULL);
    (void)pthread_cond_init(&thread->changed, NULL);
    thread->id = must_start_thread(write_blocks, thread);
    return thread;
}

static struct block *current_block(struct writer_thread *thread)
{
    return &thread->blocks[thread->filled % BLOCKS];
}

/* Gives the current block to the thread, and waits until at most `backlog` are unwritten. */
static bool submit_block(struct writer_thread *thread, unsigned backlog)
{
    (void)pthread_mutex_lock(&thread->lock);
    thread->filled++;
    (void)pthread_cond_signal(&thread->changed);
    while (thread->filled - thread->written > backlog)
        (void)pthread_cond_wait(&thread->changed, &thread->lock);
    bool is_ok = thread->status == GOTRACE_OK;
    (void)pthread_mutex_unlock(&thread->lock);
    current_block(thread)->count = current_block(thread)->used = 0;
    return is_ok;
}

/* The reader keeps such frames until their generation has ended. */
static bool outlives_call(const gotrace_stack *stack)
{
    return stack->digest || stack->count == 0;
}

/* As gotrace_event_copy, but frames that last stay where they are. `room` is aligned. */
static inline size_t copy_event(gotrace_event *copy, const gotrace_event *event, char *room, size_t size)
{
    const gotrace_resolved *resolved = event->resolved;
    if (event->data ||
        (resolved && !(outlives_call(&resolved->stacks[0]) && outlives_call(&resolved->stacks[1]))))
        return gotrace_event_copy(copy, event, room, size);
    *copy = *event;
    size_t needed = resolved ? sizeof *resolved + resolved->texts[0].size + resolved->texts[1].size : 0;
    if (!resolved || needed > size)
        return needed;
    gotrace_resolved *kept = memcpy(room, resolved, sizeof *resolved);
    copy->resolved = kept;
    room += sizeof *kept;
    for (gotrace_text *text = kept->texts; text < kept->texts + COUNT(kept->texts); room += text++->size)
        if (text->size)
            text->data = memcpy(room, text->data, text->size);
    return needed;
}

bool writer_thread_emit(struct writer_thread *thread, const gotrace_event *events, size_t count)
{
    for (size_t i = 0; i < count;) {
        struct block *block = current_block(thread);
        size_t left = block->capacity - block->used;
        size_t size = copy_event(&block->events[block->count], &events[i], block->room + block->used, left);
        size += -size % sizeof(uint64_t);
        if (size <= left) {
            block->used += size;
            block->count++;
            i++;
        } else if (block->count == 0) {
            block->room = must_resize(block->room, block->capacity = size, 1);
            continue;
        }
        if ((size > left || block->count == BLOCK_EVENTS) && !submit_block(thread, BLOCKS - 1))
            return false;
    }
    return events[count - 1].type != GOTRACE_EV_END_OF_GENERATION || submit_block(thread, 0);
}

gotrace_status writer_thread_finish(struct writer_thread *thread)
{
    submit_block(thread, 0);
    (void)pthread_mutex_lock(&thread->lock);
    thread->closing = true;
    (void)pthread_cond_signal(&thread->changed);
    (void)pthread_mutex_unlock(&thread->lock);
    (void)pthread_join(thread->id, NULL);
    gotrace_status status = thread->status;
    (void)pthread_cond_destroy(&thread->changed);
    (void)pthread_mutex_destroy(&thread->lock);
    for (size_t i = 0; i < BLOCKS; i++)
        free(thread->blocks[i].room);
    free(thread);
    return status;
}
