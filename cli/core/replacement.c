#include "core/replacement.h"

#include "core/path.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define TEMPORARY_NAME ".gotrace-XXXXXX"

struct replacement {
    struct replacement *next; /* In `unfinished`. */
    char *target;             /* The path with its links followed. */
    char *temporary;
    char *set_aside; /* Where the old file is, if it has been moved. */
    bool is_placed;
};

/* The newest comes first. The list and its members change only while signals are held, and under a lock
 * against a handler on another thread. */
static struct replacement *volatile unfinished;
static atomic_flag is_locked = ATOMIC_FLAG_INIT;

/* Returns false if the old file could not be put back. */
static bool undo(const struct replacement *self)
{
    (void)unlink(self->is_placed ? self->target : self->temporary);
    return !self->set_aside || rename(self->set_aside, self->target) == 0;
}

static void undo_unfinished(void)
{
    for (const struct replacement *replacement = unfinished; replacement; replacement = replacement->next)
        (void)undo(replacement);
    unfinished = NULL;
}

static void on_signal(int number)
{
    if (number == SIGXFSZ) /* The write fails instead, and is reported. */
        return;
    while (atomic_flag_test_and_set(&is_locked))
        continue;
    undo_unfinished();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

static void undo_at_exit(void)
{
    (void)hold_all_signals();
    undo_unfinished();
}

/* Leaves alone the signals that are ignored, or that a command handles itself. */
void replacement_catch_signals(void)
{
    static const int signals[] = {SIGABRT, SIGALRM, SIGHUP,  SIGINT,    SIGPIPE, SIGPROF, SIGQUIT,
                                  SIGTERM, SIGUSR1, SIGUSR2, SIGVTALRM, SIGXCPU, SIGXFSZ};
    static bool guarded;
    if (guarded)
        return;
    guarded = true;
    (void)atexit(undo_at_exit);
    for (size_t i = 0; i < COUNT(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = on_signal;
            (void)sigfillset(&action.sa_mask); /* To undo twice would remove an old file. */
            (void)sigaction(signals[i], &action, NULL);
        }
    }
}

sigset_t hold_all_signals(void)
{
    sigset_t all;
    sigset_t before;
    (void)sigfillset(&all);
    (void)pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

static sigset_t lock_list(void)
{
    sigset_t before = hold_all_signals();
    while (atomic_flag_test_and_set(&is_locked))
        continue;
    return before;
}

static void unlock_list(const sigset_t *before)
{
    atomic_flag_clear(&is_locked);
    (void)pthread_sigmask(SIG_SETMASK, before, NULL);
}

static char *path_beside(const char *path, const char *name)
{
    return must_format("%.*s%s", name[0] == '/' ? 0 : (int)(path_name(path) - path), path, name);
}

/* Unlike realpath, this also follows a link to a file that does not exist yet. */
static char *follow_links(const char *name)
{
    enum { MOST_LINKS = 40 };
    char *path = must_format("%s", name);
    char link[PATH_MAX];
    ssize_t length = 0;
    for (int i = 0; i < MOST_LINKS && (length = readlink(path, link, sizeof link - 1)) > 0; i++) {
        link[length] = '\0';
        char *next = path_beside(path, link);
        free(path);
        path = next;
    }
    return path;
}

static void set_permissions(int fd, const struct stat *old, mode_t most)
{
    mode_t mask = umask(0);
    (void)umask(mask);
    mode_t mode = old ? old->st_mode & 0777 : 0666 & ~mask;
    if (old && fchown(fd, old->st_uid, old->st_gid) != 0 && fchown(fd, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG; /* Another group must not inherit the old one's rights. */
    (void)fchmod(fd, mode & most);
}

static void destroy(struct replacement *self)
{
    free(self->target);
    free(self->temporary);
    free(self->set_aside);
    free(self);
}

int replacement_open(struct replacement **replacement, int *fd, const char *path, const struct stat *old,
                     mode_t most)
{
    if (old && access(path, W_OK) != 0)
        return errno;
    struct replacement *self = must_allocate(1, sizeof *self);
    self->target = follow_links(path);
    self->temporary = path_beside(self->target, TEMPORARY_NAME);
    sigset_t before = lock_list();
    *fd = mkstemp(self->temporary);
    int error = errno;
    if (*fd >= 0) {
        self->next = unfinished;
        unfinished = *replacement = self;
    }
    unlock_list(&before);
    if (*fd < 0) {
        destroy(self);
        return error;
    }
    set_permissions(*fd, old, most);
    (void)fcntl(*fd, F_SETFD, FD_CLOEXEC);
    return 0;
}

const char *replacement_path(const struct replacement *replacement)
{
    return replacement->temporary;
}

bool replacements_collide(const struct replacement *one, const struct replacement *other)
{
    /* The folders are the same if one holds the other's temporary file. */
    char *path = path_beside(one->target, path_name(other->temporary));
    bool collide = strcmp(path_name(one->target), path_name(other->target)) == 0 && access(path, F_OK) == 0;
    free(path);
    return collide;
}

/* It renames, since not every file system has hard links. Returns 0, or an errno value. */
static int set_old_file_aside(struct replacement *self)
{
    struct stat old;
    if (lstat(self->target, &old) != 0)
        return errno == ENOENT ? 0 : errno;
    char *path = path_beside(self->target, TEMPORARY_NAME);
    int fd = mkstemp(path);
    if (fd >= 0 && close(fd) == 0 && rename(self->target, path) == 0) {
        self->set_aside = path;
        return 0;
    }
    int error = S_ISDIR(old.st_mode) ? EISDIR : errno;
    if (fd >= 0)
        (void)unlink(path);
    free(path);
    return error;
}

static int move_to_target(struct replacement *self)
{
    self->is_placed = rename(self->temporary, self->target) == 0;
    return self->is_placed ? 0 : errno;
}

int replacement_place(struct replacement *replacement)
{
    sigset_t before = lock_list();
    int error = set_old_file_aside(replacement);
    if (error == 0)
        error = move_to_target(replacement);
    unlock_list(&before);
    return error;
}

int replacement_close(struct replacement *replacement, bool keep)
{
    sigset_t before = lock_list();
    int error = keep && !replacement->is_placed ? move_to_target(replacement) : 0;
    if (keep && error == 0) {
        if (replacement->set_aside)
            (void)unlink(replacement->set_aside);
    } else if (!undo(replacement)) {
        say("cannot put the older %s back: %s; it is now %s", replacement->target, strerror(errno),
            replacement->set_aside);
    }
    struct replacement *volatile *link = &unfinished;
    while (*link != replacement)
        link = &(*link)->next;
    *link = replacement->next;
    unlock_list(&before);
    destroy(replacement);
    return error;
}
