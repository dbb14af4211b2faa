/* An allocator that keeps count, and refuses the call whose number, from 1, is `refused_call`. */
#ifndef TESTS_LEDGER_H
#define TESTS_LEDGER_H

#include <gotrace/base.h>

struct ledger {
    size_t calls, refused_call;
    size_t held, peak;
};

gotrace_allocator ledger_allocator(struct ledger *ledger);

#endif
