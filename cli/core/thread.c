#include "core/thread.h"

#include <stdlib.h>
#include <string.h>

pthread_t must_start_thread(void *(*run)(void *), void *context)
{
    pthread_t thread;
    int error = pthread_create(&thread, NULL, run, context);
    if (error != 0)
        exit(fail("cannot start a thread: %s", strerror(error)));
    return thread;
}
