/* The memory limit that Linux's control groups put on this process. */
#include "recorder/rule.h"

#ifdef __linux__

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PATH_SIZE 4096
#define UNLIMITED (UINT64_C(1) << 60) /* version 1 spells "none" as a number near 2^63 */

static FILE *open_in(const char *folder, const char *name)
{
    char path[PATH_SIZE];
    int length = snprintf(path, sizeof path, "%s/%s", folder, name);
    return length < PATH_SIZE ? fopen(path, "re") : NULL;
}

/* Lowers `*least` to the number that follows `key` at the start of a line. */
static void read_limit(const char *folder, const char *name, const char *key, uint64_t *least)
{
    FILE *file = open_in(folder, name);
    if (!file)
        return;
    uint64_t limit = 0;
    for (char line[128]; !limit && fgets(line, sizeof line, file);)
        if (strncmp(line, key, strlen(key)) == 0)
            limit = strtoull(line + strlen(key), NULL, 10);
    (void)fclose(file);
    *least = limit ? GT_MIN(*least, limit) : *least;
}

static bool lists_memory(const char *list)
{
    for (const char *at = list; (at = strstr(at, "memory")); at++)
        if ((at == list || at[-1] == ',') && strchr(",", at[strlen("memory")]))
            return true;
    return false;
}

/* The kernel writes a space in a path as \040. */
static char *unescape(char *path)
{
    char *to = path;
    for (const char *from = path; *from; to++) {
        bool is_escape = *from == '\\' && strspn(from + 1, "01234567") >= 3;
        if (is_escape)
            *to = (char)((from[1] - '0') * 64 + (from[2] - '0') * 8 + (from[3] - '0'));
        else
            *to = *from;
        from += is_escape ? 4 : 1;
    }
    *to = '\0';
    return path;
}

/* Cuts off the text up to a separator, or all of it. */
static char *take_field(char **rest, const char *separators)
{
    char *field = *rest;
    char *end = field + strcspn(field, separators);
    *rest = *end ? end + 1 : end;
    *end = '\0';
    return field;
}

/* The group's path from the top of a mount, or NULL if that is not above it. */
static const char *path_below(const char *top, const char *group)
{
    size_t length = strcmp(top, "/") == 0 ? 0 : strlen(top);
    if (strncmp(group, top, length) == 0 && strchr("/", group[length]))
        return strncmp(group + length, "/../", 4) == 0 ? NULL : group + length;
    /* A mount from outside the process's namespace starts above it, by a way that has no names. */
    return strncmp(top, "/..", 3) == 0 && !top[strspn(top, "/.")] ? "" : NULL;
}

/* Reads the group at `below` a mount's `point`, and all above it, since it is bound by those too. */
static void read_groups(const char *root, const char *point, const char *below, bool is_v1, uint64_t *least)
{
    char folder[PATH_SIZE];
    if (snprintf(folder, sizeof folder, "%s%s%s", root, point, below) >= PATH_SIZE)
        return;
    char *path = folder + strlen(folder) - strlen(below);
    for (;;) {
        read_limit(folder, is_v1 ? "memory.limit_in_bytes" : "memory.max", "", least);
        if (is_v1) /* It also tells of the groups above, which a container cannot see. */
            read_limit(folder, "memory.stat", "hierarchical_memory_limit ", least);
        char *slash = strrchr(path, '/');
        if (!slash)
            return;
        *slash = '\0';
    }
}

static void read_mounts(const char *root, const char *group, bool is_v1, uint64_t *least)
{
    FILE *mounts = open_in(root, "proc/self/mountinfo");
    if (!mounts)
        return;
    char *line = NULL;
    /* ID PARENT DEVICE ROOT POINT OPTIONS [TAG...] - TYPE SOURCE OPTIONS */
    for (size_t capacity = 0; getline(&line, &capacity, mounts) > 0;) {
        char *rest = line;
        for (int skipped = 0; skipped < 3; skipped++)
            take_field(&rest, " ");
        const char *below = path_below(unescape(take_field(&rest, " ")), group);
        const char *point = unescape(take_field(&rest, " "));
        while (*rest && strcmp(take_field(&rest, " "), "-") != 0)
            continue;
        const char *type = take_field(&rest, " ");
        take_field(&rest, " ");
        if (below && strcmp(type, is_v1 ? "cgroup" : "cgroup2") == 0 &&
            (!is_v1 || lists_memory(take_field(&rest, " \n"))))
            read_groups(root, point, below, is_v1, least);
    }
    free(line);
    (void)fclose(mounts);
}

uint64_t gt_cgroup_memory_limit(const char *root)
{
    FILE *groups = open_in(root, "proc/self/cgroup");
    if (!groups)
        return 0;
    uint64_t least = UNLIMITED;
    /* ID:CONTROLLERS:GROUP, where version 2 lists no controller. */
    for (char line[PATH_SIZE]; fgets(line, sizeof line, groups);) {
        char *rest = line;
        take_field(&rest, ":");
        const char *controllers = take_field(&rest, ":");
        bool is_v1 = *controllers != '\0';
        if (!is_v1 || lists_memory(controllers))
            read_mounts(root, take_field(&rest, "\n"), is_v1, &least);
    }
    (void)fclose(groups);
    return least < UNLIMITED ? least : 0;
}

#else

uint64_t gt_cgroup_memory_limit(const char *root)
{
    (void)root;
    return 0;
}

#endif
