#include "watch/hook.h"

#include "core/program.h"
#include "watch/folder.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

extern char **environ;

void hook_add(struct hook *hook, const char *path)
{
    if (!hook->program)
        return;
    if (hook->waiting_count == COUNT(hook->waiting))
        say("%s is too slow, and will not be run on %s", hook->program[0], path);
    else
        hook->waiting[hook->waiting_count++] = folder_operand(path);
    (void)hook_tend(hook);
}

/* A job that the program leaves running would hold the server's connection or the trace's pipe open. A new
 * descriptor gets the lowest free number, so none of ours is beyond these. */
static void hide_descriptors(void)
{
    for (int fd = STDERR_FILENO + 1; fd < 1024; fd++)
        (void)fcntl(fd, F_SETFD, FD_CLOEXEC);
}

/* Standard input may be the trace, and standard output is for JSON lines, so the program gets neither. */
static void start(struct hook *hook, const char *path)
{
    char **words = program_words(hook->program, path);
    posix_spawn_file_actions_t actions;
    (void)posix_spawn_file_actions_init(&actions);
    (void)posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    (void)posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    /* libcurl ignores SIGPIPE while it runs, and so does a service under systemd. */
    sigset_t defaults;
    (void)sigemptyset(&defaults);
    (void)sigaddset(&defaults, SIGPIPE);
    posix_spawnattr_t attributes;
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setsigdefault(&attributes, &defaults);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    hide_descriptors();
    int error = posix_spawnp(&hook->child, words[0], &actions, &attributes, words, environ);
    if (error != 0) {
        hook->child = 0;
        say("cannot run %s: %s", words[0], strerror(error));
    }
    (void)posix_spawnattr_destroy(&attributes);
    (void)posix_spawn_file_actions_destroy(&actions);
    program_words_free(words);
}

bool hook_tend(struct hook *hook)
{
    int status = 0;
    if (hook->child && waitpid(hook->child, &status, WNOHANG) == 0)
        return true;
    hook->child = 0;
    if (WIFSIGNALED(status))
        say("%s was ended by signal %d", hook->program[0], WTERMSIG(status));
    else if (WEXITSTATUS(status) != 0)
        say("%s exited with status %d", hook->program[0], WEXITSTATUS(status));
    while (!hook->child && hook->waiting_count > 0) {
        char *path = hook->waiting[0];
        memmove(hook->waiting, hook->waiting + 1, --hook->waiting_count * sizeof *hook->waiting);
        if (access(path, F_OK) == 0)
            start(hook, path);
        else
            say("%s was removed before %s could be run on it", path, hook->program[0]);
        free(path);
    }
    return hook->child != 0;
}

void hook_cancel(struct hook *hook)
{
    for (size_t i = 0; i < hook->waiting_count; i++) {
        say("%s was not run on %s", hook->program[0], hook->waiting[i]);
        free(hook->waiting[i]);
    }
    hook->waiting_count = 0;
}
