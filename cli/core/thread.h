#ifndef CLI_THREAD_H
#define CLI_THREAD_H

#include "core/base.h"

#include <pthread.h>

/* Ends the command if the system refuses, as must_allocate does. */
pthread_t must_start_thread(void *(*run)(void *), void *context);

#endif
