/* What `watch` tells of a snapshot that it has saved. */
#ifndef CLI_WATCH_ANNOUNCE_H
#define CLI_WATCH_ANNOUNCE_H

#include "core/text.h"

#include <gotrace/recorder.h>

/* Writes a line of JSON to `lines`, and says for each report which command looks into it. */
void announce_snapshot(struct text *lines, const gotrace_snapshot *snapshot, const char *path);

#endif
