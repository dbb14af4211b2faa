/* The folder of snapshots, and its budget. Only files that are named as ours are counted or removed. */
#ifndef CLI_WATCH_FOLDER_H
#define CLI_WATCH_FOLDER_H

#include "core/base.h"

#include <gotrace/recorder.h>

struct folder {
    const char *path;
    uint64_t most_files;
    uint64_t most_bytes;
};

/* Write a snapshot, then remove the oldest until the budget holds. Returns its path, which the caller frees,
 * or NULL after saying why not. */
char *folder_save(const struct folder *folder, const gotrace_snapshot *snapshot);

#endif
