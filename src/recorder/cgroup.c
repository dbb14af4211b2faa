/* The memory limit that Linux's control groups put on this process. */
#include "recorder/rule.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATH_SIZE 4096
#define UNLIMITED (UINT64_C(1) << 60) /* version 1 spells "none" as a number near 2^63 */

static uint64_t read_limit(const char *path)
{
    char line[32];
    FILE *file = fopen(path, "re");
    if (!file)
        return UNLIMITED;
    uint64_t limit = fgets(line, sizeof line, file) ? strtoull(line, NULL, 10) : 0;
    (void)fclose(file);
    return limit ? limit : UNLIMITED;
}

/* A group is bound by all those above it. In a container, only the topmost may be visible. */
static uint64_t least_above(const char *root, const char *mount, char *group, const char *name)
{
    uint64_t least = UNLIMITED;
    for (;;) {
        char path[2 * PATH_SIZE];
        (void)snprintf(path, sizeof path, "%s/sys/fs/cgroup%s%s/%s", root, mount, group, name);
        uint64_t limit = read_limit(path);
        least = GT_MIN(least, limit);
        char *slash = strrchr(group, '/');
        if (!slash)
            return least;
        *slash = '\0';
    }
}

uint64_t gt_cgroup_memory_limit(const char *root)
{
    char line[PATH_SIZE];
    (void)snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *groups = fopen(line, "re");
    if (!groups)
        return 0;
    uint64_t least = UNLIMITED;
    while (fgets(line, sizeof line, groups)) {
        line[strcspn(line, "\n")] = '\0';
        char *first_version = strstr(line, ":memory:");
        uint64_t limit = UNLIMITED;
        if (strncmp(line, "0::", 3) == 0)
            limit = least_above(root, "", line + 3, "memory.max");
        else if (first_version)
            limit = least_above(root, "/memory", first_version + strlen(":memory:"), "memory.limit_in_bytes");
        least = GT_MIN(least, limit);
    }
    (void)fclose(groups);
    return least < UNLIMITED ? least : 0;
}
