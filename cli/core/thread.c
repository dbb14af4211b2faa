#define _GNU_SOURCE /* NOLINT: for the cores that taskset or a container allows */
#include "core/thread.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

pthread_t must_start_thread(void *(*run)(void *), void *context)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, context);
    if (error != 0)
        exit(fail("cannot start a thread: %s", strerror(error)));
    return thread;
}

static uint64_t count_cores(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return (uint64_t)CPU_COUNT(&allowed);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (uint64_t)online : 1;
}

size_t job_count(const struct call *call)
{
    uint64_t jobs = option_number(call, "jobs", count_cores());
    return (size_t)MIN(jobs, MOST_JOBS);
}
