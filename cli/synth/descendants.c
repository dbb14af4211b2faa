#include "synth/descendants.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

/* In /proc/PID/stat, counted from the one after the name. */
enum { PARENT_FIELD = 1, PAGES_FIELD = 21 };

struct process {
    pid_t id, parent;
    uint64_t pages;
};

void descendants_adopt(void)
{
#ifdef __linux__
    (void)prctl(PR_SET_CHILD_SUBREAPER, 1);
    (void)prctl(PR_SET_PDEATHSIG, SIGTERM);
#endif
}

static bool read_process(const char *name, struct process *process)
{
    char line[1024];
    *process = (struct process){.id = (pid_t)strtol(name, NULL, 10)};
    (void)snprintf(line, sizeof line, "/proc/%d/stat", (int)process->id);
    FILE *file = process->id > 0 ? fopen(line, "re") : NULL;
    if (!file)
        return false;
    line[fread(line, 1, sizeof line - 1, file)] = '\0';
    (void)fclose(file);
    const char *at = strrchr(line, ')');
    for (int field = 0; field <= PAGES_FIELD && at && (at = strchr(at + 1, ' ')); field++) {
        if (field == PARENT_FIELD)
            process->parent = (pid_t)strtol(at, NULL, 10);
        if (field == PAGES_FIELD)
            process->pages = strtoull(at, NULL, 10);
    }
    return at;
}

/* The caller frees the list. */
static struct process *list_descendants(size_t *count)
{
    struct process *all = NULL;
    size_t total = 0;
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        all = must_resize(all, total + 1, sizeof *all);
        total += read_process(entry->d_name, &all[total]);
    }
    if (folder)
        (void)closedir(folder);
    /* Each one that is found moves to the front, and has its own children looked for in turn. */
    *count = 0;
    for (size_t searched = 0; searched <= *count; searched++) {
        pid_t parent = searched ? all[searched - 1].id : getpid();
        for (size_t i = *count; i < total; i++) {
            struct process child = all[i];
            if (child.parent != parent)
                continue;
            all[i] = all[*count];
            all[(*count)++] = child;
        }
    }
    return all;
}

uint64_t descendants_memory(void)
{
    size_t count;
    struct process *list = list_descendants(&count);
    uint64_t pages = 0;
    for (size_t i = 0; i < count; i++)
        pages += list[i].pages;
    free(list);
    return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

void descendants_end(void)
{
    for (pid_t ended; (ended = waitpid(-1, NULL, WNOHANG)) >= 0;) {
        if (ended > 0)
            continue;
        size_t count;
        struct process *list = list_descendants(&count);
        bool has_killed = false;
        for (size_t i = 0; i < count; i++)
            has_killed |= kill(list[i].id, SIGKILL) == 0 && list[i].parent == getpid();
        free(list);
        if (!has_killed) /* It has become another user's. */
            return;
        (void)waitpid(-1, NULL, 0);
    }
}
