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

/* A copy of a snapshot's path that no command takes for an option. The caller frees it. */
char *folder_operand(const char *path);

/* The word that a report's rule starts with, as in a snapshot's name. */
gotrace_text report_metric(const gotrace_report *report);

#endif
