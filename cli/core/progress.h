/* A progress bar on standard error. It shows only on a terminal, and only once work has taken a while. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "core/base.h"

/* `total` is 0 if it is not known; `done` is then shown as a number of bytes. */
void progress_show(uint64_t done, uint64_t total);

/* Take the bar off the screen, until the next progress_show. */
void progress_erase(void);

/* Take it off for good. */
void progress_disable(void);

#endif
