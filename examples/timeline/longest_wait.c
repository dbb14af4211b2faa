/* Prints the longest time that one goroutine waited for another, and where each of them was.
 *
 *     longest-wait < trace.out */
#include <gotrace/timeline.h>

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

static void print_stack(const char *title, const gotrace_stack *stack)
{
    puts(title);
    for (size_t i = 0; i < stack->count; i++) {
        gotrace_text function = stack->frames[i].function;
        putchar('\t');
        for (size_t at = 0; at < function.size; at++) /* A trace's texts may hold any bytes. */
            putchar(isprint((unsigned char)function.data[at]) ? function.data[at] : '?');
        printf(":%" PRIu64 "\n", stack->frames[i].line);
    }
}

static gotrace_status print_longest_wait(gotrace_timeline *timeline)
{
    gotrace_span span;
    gotrace_span longest = {0}; /* Its stacks last as long as the timeline. */
    gotrace_status status;
    while ((status = gotrace_timeline_next(timeline, &span)) == GOTRACE_OK)
        if (span.cause != GOTRACE_NONE && span.until - span.from > longest.until - longest.from)
            longest = span;
    if (longest.kind) {
        printf("goroutine %" PRIu64 " waited %.3f ms for goroutine %" PRIu64 "\n", longest.goroutine,
               (double)(longest.until - longest.from) / 1e6, longest.cause);
        print_stack("waiting at", longest.stack);
        print_stack("woken at", longest.cause_stack);
    }
    const gotrace_error *error = gotrace_timeline_error(timeline);
    if (status != GOTRACE_END)
        fprintf(stderr, "at byte %" PRIu64 ": %s\n", error->offset, error->message);
    return status;
}

int main(void)
{
    gotrace_reader *reader = NULL;
    gotrace_timeline *timeline = NULL;
    gotrace_timeline_options options = {.size = sizeof options, .kinds = GOTRACE_SPAN_WAITING};
    gotrace_status status = gotrace_reader_create(&reader, NULL);
    if (status == GOTRACE_OK && (status = gotrace_timeline_create(&timeline, &options)) == GOTRACE_OK) {
        gotrace_reader_from_fd(reader, STDIN_FILENO);
        gotrace_timeline_from_reader(timeline, reader);
        status = print_longest_wait(timeline);
    }
    gotrace_timeline_destroy(timeline);
    gotrace_reader_destroy(reader);
    return status != GOTRACE_END;
}
