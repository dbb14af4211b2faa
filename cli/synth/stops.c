#include "synth/stops.h"

#include "core/clock.h"

/* A signal that was ignored when we started, as under nohup, stays so. */
void stops_hold(struct stops *stops)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGTERM};
    stops->signal = 0;
    (void)signal(SIGCHLD, SIG_DFL);
    (void)sigemptyset(&stops->awaited);
    (void)sigaddset(&stops->awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)sigaddset(&stops->awaited, signals[i]);
    }
    (void)sigprocmask(SIG_BLOCK, &stops->awaited, &stops->old_mask);
}

bool stops_await(struct stops *stops, uint64_t nanoseconds)
{
    struct timespec most = {.tv_nsec = (long)MIN(nanoseconds, SECOND - 1)};
    int number = sigtimedwait(&stops->awaited, NULL, &most);
    if (number > 0 && number != SIGCHLD)
        stops->signal = number;
    return number > 0;
}

bool stops_poll(struct stops *stops)
{
    while (stops_await(stops, 0))
        continue;
    return stops->signal;
}

void stops_release(struct stops *stops)
{
    (void)stops_poll(stops);
    (void)sigprocmask(SIG_SETMASK, &stops->old_mask, NULL);
}
