#include "core/turns.h"

#include <sched.h>

/* Waking a thread takes as long as many a turn, so one that waits first looks again for a while. */
enum { LOOKS = 400 };

void await_turn(struct turns *turns, uint64_t own)
{
    for (int i = 0; i < LOOKS && turns->now != own; i++)
        (void)sched_yield();
    if (turns->now == own)
        return;
    (void)pthread_mutex_lock(&turns->lock);
    turns->sleepers++;
    while (turns->now != own)
        (void)pthread_cond_wait(&turns->changed, &turns->lock);
    turns->sleepers--;
    (void)pthread_mutex_unlock(&turns->lock);
}

void end_turn(struct turns *turns)
{
    turns->now++;
    if (turns->sleepers == 0)
        return;
    (void)pthread_mutex_lock(&turns->lock);
    (void)pthread_cond_broadcast(&turns->changed);
    (void)pthread_mutex_unlock(&turns->lock);
}
