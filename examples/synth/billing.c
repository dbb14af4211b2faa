/* THE PLANTED BUG: this takes it that a task outlasts its regions. Most do, but Go lets any goroutine end a
 * task at any time, as when a request times out while its worker carries on. */
#include "billing.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_OPEN = 256 };

struct region {
    uint64_t task, goroutine, start;
};

struct books {
    uint64_t tasks[MOST_OPEN];
    struct region regions[MOST_OPEN];
    size_t task_count, region_count;
};

static uint64_t *find_task(struct books *books, uint64_t id)
{
    for (size_t i = 0; i < books->task_count; i++)
        if (books->tasks[i] == id)
            return &books->tasks[i];
    return NULL;
}

static void end_region(struct books *books, const gotrace_event *event, uint64_t task, struct bill *bill)
{
    for (size_t i = books->region_count; i-- > 0;) {
        struct region *region = &books->regions[i];
        if (region->goroutine != event->goroutine || region->task != task)
            continue;
        if (!find_task(books, task)) {
            fprintf(stderr, "billing: a region has no task to bill\n");
            abort();
        }
        bill->regions++;
        bill->nanoseconds += event->time - region->start;
        *region = books->regions[--books->region_count];
        return;
    }
}

gotrace_status bill_regions(gotrace_reader *reader, struct bill *bill)
{
    struct books books = {.task_count = 0};
    gotrace_event event;
    gotrace_status status;
    while ((status = gotrace_reader_next(reader, &event)) == GOTRACE_OK) {
        uint64_t id;
        if (!gotrace_event_number(&event, GOTRACE_FIELD_TASK, &id))
            continue;
        uint64_t *task = find_task(&books, id);
        if (event.type == GOTRACE_EV_USER_TASK_BEGIN && books.task_count < MOST_OPEN) {
            books.tasks[books.task_count++] = id;
        } else if (event.type == GOTRACE_EV_USER_TASK_END && task) {
            *task = books.tasks[--books.task_count];
            bill->tasks++;
        } else if (event.type == GOTRACE_EV_USER_REGION_BEGIN && task && books.region_count < MOST_OPEN) {
            books.regions[books.region_count++] = (struct region){id, event.goroutine, event.time};
        } else if (event.type == GOTRACE_EV_USER_REGION_END) {
            end_region(&books, &event, id, bill);
        }
    }
    return status;
}
