#include "commands/relay.h"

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

struct relay {
    struct block blocks[BLOCKS];
    gotrace_writer *writer;
    pthread_t thread;
    pthread_mutex_t lock; /* For all that follows. */
    pthread_cond_t changed;
    uint64_t filled, written; /* Blocks so far. */
    bool closing;
    gotrace_status status;
};

static void *write_blocks(void *context)
{
    struct relay *relay = context;
    (void)pthread_mutex_lock(&relay->lock);
    while (relay->written < relay->filled || !relay->closing) {
        if (relay->written == relay->filled) {
            (void)pthread_cond_wait(&relay->changed, &relay->lock);
            continue;
        }
        const struct block *block = &relay->blocks[relay->written % BLOCKS];
        gotrace_status status = relay->status;
        gotrace_writer *writer = relay->writer;
        (void)pthread_mutex_unlock(&relay->lock);
        for (size_t i = 0; i < block->count && status == GOTRACE_OK; i++)
            status = gotrace_writer_emit(writer, &block->events[i]);
        (void)pthread_mutex_lock(&relay->lock);
        relay->status = status;
        relay->written++;
        (void)pthread_cond_signal(&relay->changed);
    }
    (void)pthread_mutex_unlock(&relay->lock);
    return NULL;
}

struct relay *relay_open(gotrace_writer *writer)
{
    struct relay *relay = must_allocate(1, sizeof *relay);
    for (struct block *block = relay->blocks; block < relay->blocks + BLOCKS; block++) {
        block->room = must_allocate(BLOCK_ROOM, 1);
        block->capacity = BLOCK_ROOM;
    }
    relay->writer = writer;
    (void)pthread_mutex_init(&relay->lock, NULL);
    (void)pthread_cond_init(&relay->changed, NULL);
    relay->thread = must_start_thread(write_blocks, relay);
    return relay;
}

static struct block *open_block(struct relay *relay)
{
    return &relay->blocks[relay->filled % BLOCKS];
}

/* Hands the open block over, and waits until at most `backlog` are unwritten. */
static bool hand_over(struct relay *relay, unsigned backlog)
{
    (void)pthread_mutex_lock(&relay->lock);
    relay->filled++;
    (void)pthread_cond_signal(&relay->changed);
    while (relay->filled - relay->written > backlog)
        (void)pthread_cond_wait(&relay->changed, &relay->lock);
    bool sound = relay->status == GOTRACE_OK;
    (void)pthread_mutex_unlock(&relay->lock);
    open_block(relay)->count = open_block(relay)->used = 0;
    return sound;
}

/* The reader keeps such frames until their generation has ended. */
static bool lasts(const gotrace_stack *stack)
{
    return stack->digest || stack->count == 0;
}

/* As gotrace_event_copy, but frames that last stay where they are. `room` is aligned. */
static inline size_t copy_event(gotrace_event *copy, const gotrace_event *event, char *room, size_t size)
{
    const gotrace_resolved *resolved = event->resolved;
    if (event->data || (resolved && !(lasts(&resolved->stacks[0]) && lasts(&resolved->stacks[1]))))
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

bool relay_pass(struct relay *relay, const gotrace_event *events, size_t count)
{
    for (size_t i = 0; i < count;) {
        struct block *block = open_block(relay);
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
        if ((size > left || block->count == BLOCK_EVENTS) && !hand_over(relay, BLOCKS - 1))
            return false;
    }
    return events[count - 1].type != GOTRACE_EV_END_OF_GENERATION || hand_over(relay, 0);
}

gotrace_status relay_close(struct relay *relay)
{
    hand_over(relay, 0);
    (void)pthread_mutex_lock(&relay->lock);
    relay->closing = true;
    (void)pthread_cond_signal(&relay->changed);
    (void)pthread_mutex_unlock(&relay->lock);
    (void)pthread_join(relay->thread, NULL);
    gotrace_status status = relay->status;
    (void)pthread_cond_destroy(&relay->changed);
    (void)pthread_mutex_destroy(&relay->lock);
    for (size_t i = 0; i < BLOCKS; i++)
        free(relay->blocks[i].room);
    free(relay);
    return status;
}
