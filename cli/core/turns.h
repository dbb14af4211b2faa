/* Threads that go one after another, by numbers from 0. */
#ifndef CLI_TURNS_H
#define CLI_TURNS_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

struct turns {
    _Alignas(64) _Atomic uint64_t now;
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t changed;
};

/* clang-format off */
#define NEW_TURNS {.lock = PTHREAD_MUTEX_INITIALIZER, .changed = PTHREAD_COND_INITIALIZER}
/* clang-format on */

void await_turn(struct turns *turns, uint64_t own);
void end_turn(struct turns *turns);

#endif
