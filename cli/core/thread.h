#ifndef CLI_THREAD_H
#define CLI_THREAD_H

#include "core/command.h"

#include <pthread.h>

/* Ends the command if the system refuses, as must_allocate does. */
pthread_t must_start_thread(void *(*run)(void *), void *context);

/* What --jobs says, or else the number of cores that the command may run on; at most MOST_JOBS. */
enum { MOST_JOBS = 256 };
size_t job_count(const struct call *call);

#endif
