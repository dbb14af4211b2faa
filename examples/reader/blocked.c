/* Prints the five longest times that a goroutine was blocked, in a trace from any Go release.
 *
 *     blocked < trace.out */
#include <gotrace/reader.h>

#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct block {
    uint64_t goroutine;
    uint64_t start, duration; /* ns */
    char description[256];    /* Made at once, since an event's texts and stacks are only lent. */
};

enum { SHOWN = 5 };

static int by_goroutine(const void *a, const void *b)
{
    uint64_t x = ((const struct block *)a)->goroutine;
    uint64_t y = ((const struct block *)b)->goroutine;
    return (x > y) - (x < y);
}

static void begin_block(void **blocked, const gotrace_event *event)
{
    struct block *block = malloc(sizeof *block);
    if (!block)
        abort();
    *block = (struct block){.goroutine = event->goroutine, .start = event->time};
    gotrace_event_describe(event, block->description, sizeof block->description);
    if (!tsearch(block, blocked, by_goroutine))
        abort();
}

static void end_block(void **blocked, uint64_t goroutine, uint64_t time, struct block *longest)
{
    struct block **found = tfind(&(struct block){.goroutine = goroutine}, blocked, by_goroutine);
    if (!found)
        return; /* It blocked before the trace began. */
    struct block *block = *found;
    tdelete(block, blocked, by_goroutine);
    block->duration = time - block->start;
    for (size_t i = SHOWN; i-- > 0 && block->duration > longest[i].duration;) {
        if (i + 1 < SHOWN)
            longest[i + 1] = longest[i];
        longest[i] = *block;
    }
    free(block);
}

int main(void)
{
    static void *blocked; /* A tree of the goroutines that are blocked now. */
    struct block longest[SHOWN] = {{0}};
    gotrace_reader *reader;
    if (gotrace_reader_create(&reader, NULL) != GOTRACE_OK)
        return 1;
    gotrace_reader_from_fd(reader, STDIN_FILENO);

    gotrace_event event;
    while (gotrace_reader_next(reader, &event) == GOTRACE_OK) {
        uint64_t target;
        bool wakes = event.type == GOTRACE_EV_GO_UNBLOCK || event.type == GOTRACE_EV_GO_SWITCH ||
                     event.type == GOTRACE_EV_GO_SWITCH_DESTROY;
        if (event.type == GOTRACE_EV_GO_BLOCK)
            begin_block(&blocked, &event);
        else if (wakes && gotrace_event_number(&event, GOTRACE_FIELD_TARGET, &target))
            end_block(&blocked, target, event.time, longest);
    }
    for (size_t i = 0; i < SHOWN && longest[i].duration; i++)
        printf("%.3f ms: %s\n", (double)longest[i].duration / 1e6, longest[i].description);

    const gotrace_error *error = gotrace_reader_error(reader);
    bool failed = error->status != GOTRACE_OK;
    if (failed)
        fprintf(stderr, "at byte %" PRIu64 ": %s\n", error->offset, error->message);
    gotrace_reader_destroy(reader);
    return failed;
}
