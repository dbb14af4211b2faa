/* Any text gives a valid trace or a placed error, however it is split into reads. */
#include "written.h"

#include "asm/assemble.h"

struct feed {
    const uint8_t *data;
    size_t size;
    size_t step;
};

static int read_step(void *context, void *buffer, size_t capacity, size_t *size)
{
    struct feed *feed = context;
    *size = MIN(MIN(capacity, feed->step), feed->size);
    if (*size > 0) {
        memcpy(buffer, feed->data, *size);
        feed->data += *size;
        feed->size -= *size;
    }
    return 0;
}

struct attempt {
    gotrace_status status;
    struct written trace;
    struct text_problem problem;
};

static struct attempt attempt(struct feed feed)
{
    struct attempt result = {0};
    struct assembly assembly = {read_step, &feed, written_append, &result.trace, feed.size % 2 == 1};
    result.status = assemble(&assembly, &result.problem);
    if (result.status == GOTRACE_E_CORRUPT)
        REQUIRE(result.problem.line > 0 && result.problem.column > 0 && result.problem.message.size > 0);
    else
        require_valid(result.trace, result.status);
    return result;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct attempt whole = attempt((struct feed){data, size, SIZE_MAX});
    struct attempt split = attempt((struct feed){data, size, 1 + size % 7});
    REQUIRE(whole.status == split.status && whole.trace.size == split.trace.size);
    REQUIRE(whole.trace.size == 0 || memcmp(whole.trace.data, split.trace.data, whole.trace.size) == 0);
    REQUIRE(whole.problem.line == split.problem.line && whole.problem.column == split.problem.column);
    free(whole.trace.data);
    free(split.trace.data);
    text_free(&whole.problem.message);
    text_free(&split.problem.message);
    return 0;
}
