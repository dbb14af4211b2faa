/* A progress bar on standard error. It shows only on a terminal, and only once work has taken a while.
 * Any thread may call these. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "core/base.h"

/* `total` is 0 if it is not known; `done` is then shown as a number of bytes. */
void progress_show(uint64_t done, uint64_t total);

/* Take the bar off the screen, until the next progress_show. */
void progress_erase(void);

/* Take it off, and write a whole line to standard error. */
void progress_print_line(const char *line, size_t size);

/* Take it off for good. */
void progress_disable(void);

#endif
