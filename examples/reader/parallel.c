/* Counts the times that goroutines block in a trace from Go 1.22 on, with several threads: parallel FILE */
#include <gotrace/reader.h>

#include <fcntl.h>
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { PARTS = 4 };

struct part {
    gotrace_reader *reader;
    int fd;            /* Each reader needs a place of its own in the file. */
    size_t first, end; /* Generations. */
    gotrace_generation start;
    uint64_t blocks;
    pthread_t thread;
};

static bool open_part(struct part *part, const char *path)
{
    const gotrace_type wanted = GOTRACE_EV_GO_BLOCK;
    if ((part->fd = open(path, O_RDONLY)) < 0 || gotrace_reader_create(&part->reader, NULL) != GOTRACE_OK)
        return false;
    gotrace_reader_from_fd(part->reader, part->fd);
    gotrace_reader_want(part->reader, &wanted, 1);
    return true;
}

static uint64_t count_blocks(gotrace_reader *reader, size_t generations)
{
    uint64_t blocks = 0;
    gotrace_event event;
    while (generations > 0 && gotrace_reader_next(reader, &event) == GOTRACE_OK) {
        blocks += event.type == GOTRACE_EV_GO_BLOCK;
        generations -= event.type == GOTRACE_EV_END_OF_GENERATION;
    }
    return blocks;
}

static void *read_part(void *context)
{
    struct part *part = context;
    if (gotrace_reader_start_part(part->reader, &part->start) == GOTRACE_OK)
        part->blocks = count_blocks(part->reader, part->end - part->first);
    return NULL;
}

int main(int argc, char **argv)
{
    struct part parts[PARTS] = {{0}};
    for (size_t i = 0; i < PARTS; i++)
        if (argc != 2 || !open_part(&parts[i], argv[1]))
            return 2;
    size_t generations = 0;
    for (gotrace_generation found;
         gotrace_reader_generation(parts[0].reader, generations, &found) == GOTRACE_OK;)
        generations++;
    size_t count = generations < PARTS ? generations : PARTS;
    for (size_t i = 0; i < count; i++) {
        parts[i].first = generations * i / count;
        parts[i].end = generations * (i + 1) / count;
        gotrace_reader_generation(parts[0].reader, parts[i].first, &parts[i].start);
    }
    for (size_t i = 0; i < count; i++)
        if (pthread_create(&parts[i].thread, NULL, read_part, &parts[i]) != 0)
            return 2;

    /* `whole` has read all so far. A part that joins takes its place; one that does not is read again. */
    gotrace_reader *whole = parts[0].reader;
    uint64_t blocks = 0;
    for (size_t i = 0; i < count; i++) {
        pthread_join(parts[i].thread, NULL);
        if (i == 0 || gotrace_reader_join(whole, parts[i].reader)) {
            whole = parts[i].reader;
            blocks += parts[i].blocks;
        } else {
            blocks += count_blocks(whole, parts[i].end - parts[i].first);
        }
    }
    blocks += count_blocks(whole, SIZE_MAX); /* What is not listed: a v1 trace, or a damaged end. */

    const gotrace_error *error = gotrace_reader_error(whole);
    bool failed = error->status != GOTRACE_OK;
    if (failed)
        fprintf(stderr, "at byte %" PRIu64 ": %s\n", error->offset, error->message);
    printf("%" PRIu64 "\n", blocks);
    for (size_t i = 0; i < PARTS; i++) {
        gotrace_reader_destroy(parts[i].reader);
        close(parts[i].fd);
    }
    return failed;
}
