#include "core/output.h"

#include "core/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct output {
    struct output *next; /* In `unfinished`. */
    char *name;
    char *target;    /* The name with its links followed. */
    char *temporary; /* NULL when writing in place. */
    int fd;
    int error;
    bool replaces;
    bool may_be_on_screen;
};

/* The outputs that have a temporary file. It changes only while signals are held. */
static struct output *volatile unfinished;

static void remove_temporaries(void)
{
    for (const struct output *output = unfinished; output; output = output->next)
        (void)unlink(output->temporary);
}

static void on_signal(int number)
{
    if (number == SIGXFSZ) /* The write fails instead, and is reported. */
        return;
    remove_temporaries();
    (void)signal(number, SIG_DFL);
    (void)raise(number);
}

/* Leaves alone the signals that are ignored, or that a command handles itself. */
static void guard_temporaries(void)
{
    static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGTERM, SIGXCPU, SIGXFSZ};
    static bool guarded;
    if (guarded)
        return;
    guarded = true;
    (void)atexit(remove_temporaries);
    for (size_t i = 0; i < COUNT(signals); i++) {
        struct sigaction action;
        if (sigaction(signals[i], NULL, &action) == 0 && action.sa_handler == SIG_DFL) {
            action.sa_handler = on_signal;
            (void)sigaction(signals[i], &action, NULL);
        }
    }
}

static sigset_t hold_signals(void)
{
    sigset_t all;
    sigset_t before;
    (void)sigfillset(&all);
    (void)sigprocmask(SIG_BLOCK, &all, &before);
    return before;
}

static char *beside(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return must_format("%.*s%s", slash && name[0] != '/' ? (int)(slash + 1 - path) : 0, path, name);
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
        char *next = beside(path, link);
        free(path);
        path = next;
    }
    return path;
}

/* `old` is the file to be replaced, or NULL. Returns 0, or an errno value. */
static int open_temporary(struct output *output, const struct stat *old)
{
    if (old && access(output->name, W_OK) != 0)
        return errno;
    output->replaces = old != NULL;
    output->target = follow_links(output->name);
    char *temporary = beside(output->target, ".gotrace-XXXXXX");
    sigset_t before = hold_signals();
    output->fd = mkstemp(temporary);
    int error = errno;
    if (output->fd >= 0) {
        output->temporary = temporary;
        output->next = unfinished;
        unfinished = output;
    }
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
    if (output->fd < 0) {
        free(temporary);
        return error;
    }
    mode_t mask = umask(0);
    (void)umask(mask);
    mode_t mode = old ? old->st_mode & 0777 : 0666 & ~mask;
    if (old && fchown(output->fd, old->st_uid, old->st_gid) != 0 &&
        fchown(output->fd, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG; /* Another group must not inherit the old one's rights. */
    (void)fchmod(output->fd, mode);
    (void)fcntl(output->fd, F_SETFD, FD_CLOEXEC);
    return 0;
}

static bool is_standard_output(const struct stat *file)
{
    struct stat standard;
    return fstat(STDOUT_FILENO, &standard) == 0 && standard.st_dev == file->st_dev &&
           standard.st_ino == file->st_ino;
}

/* Returns 0, or an errno value. */
static int open_descriptor(struct output *output, bool is_dash)
{
    struct stat file;
    if (!is_dash && stat(output->name, &file) != 0)
        return errno == ENOENT ? open_temporary(output, NULL) : errno;
    if (is_dash || is_standard_output(&file)) /* As /dev/stdout is, even when it leads to a file. */
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    else if (S_ISREG(file.st_mode))
        return open_temporary(output, &file);
    else
        output->fd = open(output->name, O_WRONLY | O_NOCTTY | O_CLOEXEC);
    return output->fd < 0 ? errno : 0;
}

static void note_failure(struct output *output, int error)
{
    if (error == 0 || output->error != 0)
        return;
    output->error = error;
    if (error != EPIPE)
        say("cannot write %s: %s", output->name, strerror(error));
}

struct output *output_open(const char *path, enum output_kind kind)
{
    bool is_dash = strcmp(path, "-") == 0;
    struct output *output = must_allocate(1, sizeof *output);
    output->name = must_format("%s", is_dash ? "standard output" : path);
    output->fd = -1;
    guard_temporaries();
    note_failure(output, open_descriptor(output, is_dash));
    if (output->error == 0 && kind == OUTPUT_BINARY && isatty(output->fd)) {
        say("binary output would garble the terminal; name a file with -o, or redirect it");
        output->error = EINVAL;
    }
    if (output->error != 0) {
        (void)output_close(output, EXIT_FAILED);
        return NULL;
    }
    /* Text on a pipe may reach the screen too, through a pager. */
    output->may_be_on_screen =
        kind == OUTPUT_TEXT && (isatty(output->fd) || lseek(output->fd, 0, SEEK_CUR) < 0);
    return output;
}

int write_all(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t written = write(fd, (const char *)data + done, size - done);
        if (written > 0)
            done += (size_t)written;
        else if (written == 0 || errno != EINTR)
            return written == 0 ? EIO : errno;
    }
    return 0;
}

int output_write(void *output, const void *data, size_t size)
{
    struct output *self = output;
    if (self->may_be_on_screen)
        progress_disable();
    if (self->error == 0)
        note_failure(self, write_all(self->fd, data, size));
    return self->error;
}

static void settle_temporary(struct output *output, bool keep)
{
    sigset_t before = hold_signals();
    if (keep && rename(output->temporary, output->target) != 0)
        note_failure(output, errno);
    if (!keep || output->error != 0)
        (void)unlink(output->temporary);
    struct output *volatile *link = &unfinished;
    while (*link != output)
        link = &(*link)->next;
    *link = output->next;
    (void)sigprocmask(SIG_SETMASK, &before, NULL);
}

int output_seal(struct output *output)
{
    if (output->fd < 0)
        return output->error;
    /* The old file is given up only once the new one is on the disk. */
    if (output->replaces && output->error == 0 && fsync(output->fd) != 0)
        note_failure(output, errno);
    if (close(output->fd) != 0)
        note_failure(output, errno);
    output->fd = -1;
    return output->error;
}

int output_close(struct output *output, int status)
{
    if (!output)
        return status;
    bool keep = has_result(status);
    if (keep)
        (void)output_seal(output);
    else if (output->fd >= 0)
        (void)close(output->fd);
    if (output->temporary)
        settle_temporary(output, keep && output->error == 0);
    status = output->error != 0 ? EXIT_FAILED : status;
    free(output->name);
    free(output->target);
    free(output->temporary);
    free(output);
    return status;
}

int output_save(const char *path, const void *data, size_t size)
{
    struct output *output = output_open(path, OUTPUT_BINARY);
    if (!output)
        return EXIT_FAILED;
    (void)output_write(output, data, size);
    return output_close(output, EXIT_DONE);
}
