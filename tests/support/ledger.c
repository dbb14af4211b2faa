#include "support/ledger.h"

#include <stdlib.h>

static void *allocate(void *context, size_t size)
{
    struct ledger *ledger = context;
    if (++ledger->calls == ledger->refused_call)
        return NULL;
    ledger->held += size;
    ledger->peak = ledger->held > ledger->peak ? ledger->held : ledger->peak;
    return malloc(size);
}

static void release(void *context, void *memory, size_t size)
{
    ((struct ledger *)context)->held -= size;
    free(memory);
}

gotrace_allocator ledger_allocator(struct ledger *ledger)
{
    return (gotrace_allocator){allocate, release, ledger};
}
