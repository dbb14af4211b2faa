#include "core/base.h"

#include "core/progress.h"

#include <stdlib.h>

void *must_have(void *memory)
{
    if (memory)
        return memory;
    static const char line[] = "gotrace: out of memory\n";
    progress_print_line(line, sizeof line - 1); /* `say` needs memory itself. */
    exit(EXIT_FAILED);
}

void *must_allocate(size_t count, size_t size)
{
    return must_have(calloc(MAX(count, 1), MAX(size, 1)));
}

void *must_resize(void *memory, size_t count, size_t size)
{
    bool overflows = size && count > SIZE_MAX / size;
    return must_have(overflows ? NULL : realloc(memory, MAX(count * size, 1)));
}

void *room_for_one(void *items, size_t count, size_t size)
{
    if (count >= INT32_MAX) /* Indices have 32 bits, and OTLP's are signed. Memory runs out long before. */
        return must_have(NULL);
    bool is_full = (count & (count - 1)) == 0;
    return is_full ? must_resize(items, MAX(2 * count, 1), size) : items;
}
