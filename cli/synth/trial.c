#define _GNU_SOURCE /* memmem, environ */
#include "synth/trial.h"

#include "core/clock.h"
#include "core/output.h"
#include "core/program.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { BILLION = 1000000000, CHUNK_SIZE = 64 << 10 };

/* A signal that was ignored when we started, as under nohup, stays so. */
static void hold_signals(struct trial *trial)
{
    static const int stops[] = {SIGHUP, SIGINT, SIGTERM};
    (void)signal(SIGCHLD, SIG_DFL);
    (void)sigemptyset(&trial->awaited);
    (void)sigaddset(&trial->awaited, SIGCHLD);
    for (size_t i = 0; i < COUNT(stops); i++) {
        struct sigaction action;
        if (sigaction(stops[i], NULL, &action) == 0 && action.sa_handler != SIG_IGN)
            (void)sigaddset(&trial->awaited, stops[i]);
    }
    (void)sigprocmask(SIG_BLOCK, &trial->awaited, &trial->old_mask);
}

bool trial_open(struct trial *trial, char *const *program, const char *match, uint64_t timeout)
{
    *trial = (struct trial){.match = match, .timeout = timeout};
    hold_signals(trial);
    (void)setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}); /* The program is meant to crash, many times. */
    const char *parent = getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    char *folder = must_format("%s/gotrace-XXXXXX", parent);
    if (!mkdtemp(folder)) {
        say("cannot make a folder in %s: %s; set TMPDIR to another", parent, strerror(errno));
        free(folder);
        return false;
    }
    trial->folder = folder;
    trial->trace_path = must_format("%s/candidate.trace", folder);
    trial->log_path = match ? must_format("%s/output", folder) : must_format("/dev/null");
    trial->words = program_words(program, trial->trace_path);
    return true;
}

/* Returns 0, or an errno value. */
static int save(const char *path, gotrace_text trace)
{
    (void)unlink(path); /* The program may have replaced it. */
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (fd < 0)
        return errno;
    int error = write_all(fd, trace.data, trace.size);
    return close(fd) != 0 && error == 0 ? errno : error;
}

/* It gets a process group of its own, so that whatever it starts can be ended with it. */
static int start(const struct trial *trial, pid_t *child)
{
    posix_spawn_file_actions_t files;
    posix_spawnattr_t attributes;
    (void)posix_spawn_file_actions_init(&files);
    (void)posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    (void)posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, trial->log_path,
                                           O_WRONLY | O_CREAT | O_TRUNC, 0600);
    (void)posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setsigmask(&attributes, &trial->old_mask);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, trial->words[0], &files, &attributes, trial->words, environ);
    (void)posix_spawnattr_destroy(&attributes);
    (void)posix_spawn_file_actions_destroy(&files);
    return error;
}

/* Sleeps until a signal comes, for at most a second. Returns whether one did. */
static bool await_signal(struct trial *trial, uint64_t nanoseconds)
{
    struct timespec most = {.tv_nsec = (long)MIN(nanoseconds, BILLION - 1)};
    int number = sigtimedwait(&trial->awaited, NULL, &most);
    trial->interrupted |= number > 0 && number != SIGCHLD;
    return number > 0;
}

bool trial_is_over(struct trial *trial)
{
    while (await_signal(trial, 0))
        continue;
    return trial->interrupted || trial->failed;
}

static struct run_result await_end(struct trial *trial, pid_t child)
{
    /* The child is reaped last, so that its group's id cannot have passed to another process. */
    siginfo_t end = {0};
    uint64_t start = monotonic_time();
    uint64_t spent = 0;
    while (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid == 0 &&
           !trial->interrupted && (spent = monotonic_time() - start) < trial->timeout)
        (void)await_signal(trial, trial->timeout - spent);
    (void)kill(-child, SIGKILL);
    (void)kill(child, SIGKILL);
    (void)waitpid(child, NULL, 0);
    if (end.si_pid == 0)
        return (struct run_result){.kind = trial->interrupted ? ENDED_UNKNOWN : ENDED_BY_TIMEOUT};
    return (struct run_result){.kind = end.si_code == CLD_EXITED ? ENDED_BY_EXIT : ENDED_BY_SIGNAL,
                               .number = end.si_status};
}

static bool log_matches(const struct trial *trial)
{
    size_t length = strlen(trial->match);
    char *window = must_allocate(CHUNK_SIZE + length, 1);
    int fd = open(trial->log_path, O_RDONLY | O_CLOEXEC);
    bool found = length == 0;
    ssize_t got = 0;
    for (off_t at = 0; fd >= 0 && !found && (got = pread(fd, window, CHUNK_SIZE + length, at)) > 0;
         at += CHUNK_SIZE)
        found = memmem(window, (size_t)got, trial->match, length) != NULL;
    if (fd >= 0)
        (void)close(fd);
    free(window);
    return found;
}

struct run_result trial_run(struct trial *trial, gotrace_text trace)
{
    pid_t child = 0;
    int error = save(trial->trace_path, trace);
    if (error != 0)
        say("cannot write %s: %s", trial->trace_path, strerror(error));
    else if ((error = start(trial, &child)) != 0)
        say("cannot run %s: %s", trial->words[0], strerror(error));
    if (error != 0) {
        trial->failed = true;
        return (struct run_result){.kind = ENDED_UNKNOWN};
    }
    trial->runs++;
    struct run_result result = await_end(trial, child);
    result.matches = !trial->match || log_matches(trial);
    return result;
}

static int remove_entry(const char *path, const struct stat *file, int kind, struct FTW *place)
{
    (void)file, (void)kind, (void)place;
    (void)remove(path);
    return 0;
}

void trial_close(struct trial *trial)
{
    if (trial->folder) /* The program may have put files of its own beside the trace. */
        (void)nftw(trial->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    program_words_free(trial->words);
    free(trial->folder);
    free(trial->trace_path);
    free(trial->log_path);
    (void)trial_is_over(trial);
    (void)sigprocmask(SIG_SETMASK, &trial->old_mask, NULL);
}
