/* A consumer with three planted bugs, for gotrace fuzz to find. It refuses an invalid trace cleanly. */
#include <gotrace/reader.h>

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static bool is_huge(uint64_t id)
{
    return id > UINT32_MAX && id != GOTRACE_NONE;
}

/* It has so many ways to strike that nine traces in ten meet it. */
static void first_bug(const gotrace_event *event)
{
    gotrace_stack stack;
    bool has_odd_stack = event->type == GOTRACE_EV_GO_STOP &&
                         gotrace_event_stack(event, GOTRACE_FIELD_STACK, &stack) &&
                         (stack.count == 0 || stack.count > 100);
    if (!has_odd_stack && !is_huge(event->thread) && !is_huge(event->goroutine) && !is_huge(event->proc) &&
        event->time < UINT64_C(2000000000))
        return;
    (void)fprintf(stderr,
                  "panic: runtime error: index out of range [%" PRIu64 "]\n\ngoroutine %d [running]:\n"
                  "main.(*table).add(%p)\n\t/src/table.go:%u +0x1d\nmain.main()\n\t/src/main.go:9 +0x2a\n",
                  event->time, (int)getpid(), (const void *)event, event->type);
    exit(2);
}

static void second_bug(const gotrace_event *event, const char *path)
{
    if (event->type != GOTRACE_EV_GO_SWITCH)
        return;
    (void)fprintf(stderr, "%s: goroutine %" PRIu64 " never blocked\n", path, event->goroutine);
    abort();
}

/* No corner has a part in it. */
static void third_bug(const gotrace_event *event)
{
    if (event->type != GOTRACE_EV_HEAP_GOAL)
        return;
    (void)fprintf(stderr,
                  "Traceback (most recent call last):\n  File \"x.py\", line 1, in <module>\n    main()\n"
                  "  File \"x.py\", line %" PRIu64 ", in plot\n    goals[time]\nKeyError: %" PRIu64 "\n",
                  event->offset, event->time);
    exit(1);
}

int main(int argc, char **argv)
{
    static gotrace_reader *reader; /* So that a leak checker still finds it after a bug. */
    gotrace_reader_options options = {.size = sizeof options, .mode = GOTRACE_MODE_STRICT};
    if (argc != 2 || gotrace_reader_create(&reader, &options) != GOTRACE_OK)
        return 64;
    gotrace_reader_from_fd(reader, open(argv[1], O_RDONLY));
    gotrace_event event;
    gotrace_status status;
    while ((status = gotrace_reader_next(reader, &event)) == GOTRACE_OK) {
        first_bug(&event);
        second_bug(&event, argv[1]);
        third_bug(&event);
    }
    if (status != GOTRACE_END)
        (void)fprintf(stderr, "error: %s\n", gotrace_reader_error(reader)->message);
    gotrace_reader_destroy(reader);
    return status != GOTRACE_END;
}
