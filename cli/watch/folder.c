#include "watch/folder.h"

#include "core/output.h"
#include "core/path.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Names sort by time: gotrace-20260102T150405.000000Z-region.trace. */
#define FOUR_DIGITS "[0-9][0-9][0-9][0-9]"
#define OUR_NAMES "gotrace-" FOUR_DIGITS FOUR_DIGITS "T" FOUR_DIGITS "*Z-*[a-z].trace"

gotrace_text report_metric(const gotrace_report *report)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    const char *metric = report->rule + strcspn(report->rule, letters);
    return (gotrace_text){metric, strspn(metric, letters)};
}

char *folder_operand(const char *path)
{
    return must_format("%s%s", *path == '-' ? "./" : "", path);
}

static char *new_path(const struct folder *folder, gotrace_text metric)
{
    for (;;) {
        struct timespec now;
        struct tm parts;
        char stamp[32];
        (void)clock_gettime(CLOCK_REALTIME, &now);
        (void)strftime(stamp, sizeof stamp, "%Y%m%dT%H%M%S", gmtime_r(&now.tv_sec, &parts));
        char *path = must_format("%s/gotrace-%s.%06ldZ-%.*s.trace", folder->path, stamp, now.tv_nsec / 1000,
                                 (int)metric.size, metric.data);
        if (access(path, F_OK) != 0)
            return path;
        free(path);
    }
}

static int is_ours(const struct dirent *entry)
{
    return fnmatch(OUR_NAMES, entry->d_name, 0) == 0;
}

/* The new file counts first, whatever its name: the clock may have been set back. */
static void keep_budget(const struct folder *folder, const char *newest, uint64_t bytes)
{
    struct dirent **entries = NULL;
    uint64_t files = 1;
    int count = scandir(folder->path, &entries, is_ours, alphasort);
    if (count < 0)
        say("cannot list %s: %s", folder->path, strerror(errno));
    while (count-- > 0) {
        char *path = must_format("%s/%s", folder->path, entries[count]->d_name);
        struct stat file;
        if (strcmp(path, newest) != 0 && lstat(path, &file) == 0 && S_ISREG(file.st_mode)) {
            bytes += (uint64_t)file.st_size;
            if ((++files > folder->most_files || bytes > folder->most_bytes) && unlink(path) != 0 &&
                errno != ENOENT)
                say("cannot remove %s: %s", path, strerror(errno));
        }
        free(path);
        free(entries[count]);
    }
    free(entries);
}

char *folder_save(const struct folder *folder, const gotrace_snapshot *snapshot)
{
    if (!make_folder(folder->path)) /* It may have been cleared away since. */
        return NULL;
    char *path = new_path(folder, report_metric(snapshot->reports[0]));
    struct output *output = output_open(path, OUTPUT_BINARY);
    for (size_t i = 0; output && i < snapshot->part_count; i++)
        (void)output_write(output, snapshot->parts[i].data, snapshot->parts[i].size);
    if (!output || output_close(output, EXIT_DONE) != EXIT_DONE) {
        free(path);
        return NULL;
    }
    keep_budget(folder, path, snapshot->size);
    return path;
}
