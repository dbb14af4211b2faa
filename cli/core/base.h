/* What every file of the command uses: exit statuses, messages and memory. */
#ifndef CLI_BASE_H
#define CLI_BASE_H

#include <gotrace/base.h>

#if defined(__GNUC__)
#define PRINTF_LIKE(format_index, first_index) __attribute__((format(printf, format_index, first_index)))
#else
#define PRINTF_LIKE(format_index, first_index)
#endif

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

static inline uint64_t saturated_sum(uint64_t a, uint64_t b)
{
    return a + b < a ? UINT64_MAX : a + b;
}

/* Events a call: enough to spread its cost, few enough for the first-level cache. */
#define EVENTS_AT_ONCE 64

enum exit_status {
    EXIT_DONE = 0,   /* Perhaps with warnings. */
    EXIT_FAILED = 1, /* Or `check` found a fault. */
    EXIT_USAGE = 2,
    EXIT_PARTIAL = 3 /* The input is damaged, and the output covers the readable part. */
};

static inline bool has_result(int status)
{
    return status == EXIT_DONE || status == EXIT_PARTIAL;
}

/* Print "gotrace: " and one line to standard error. Whatever would steer a terminal is escaped, so the
 * arguments may be file names or any other text. Any thread may call it. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);

/* As `say`, and returns EXIT_FAILED. The parentheses hide the name from cmocka's macro. */
int(fail)(const char *format, ...) PRINTF_LIKE(1, 2);

/* Keep this thread's next message, unescaped, in an empty text as well. NULL ends that. */
struct text;
void copy_next_message(struct text *text);

/* These end the program with a message when memory runs out. Release the results with free(). */
void *must_have(void *memory);                  /* Passes on what is not NULL. */
void *must_allocate(size_t count, size_t size); /* Zeroed. */
void *must_resize(void *memory, size_t count, size_t size);
/* Make room for one more item in an array that has only ever grown by this call. */
void *room_for_one(void *items, size_t count, size_t size);
char *must_format(const char *format, ...) PRINTF_LIKE(1, 2);

#endif
