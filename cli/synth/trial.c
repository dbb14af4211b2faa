#define _GNU_SOURCE /* memmem, environ */
#include "synth/trial.h"

#include "core/clock.h"
#include "core/output.h"
#include "core/program.h"
#include "core/values.h"
#include "synth/descendants.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CHUNK_SIZE = 64 << 10 };

#define DEFAULT_TIMEOUT (10 * SECOND)
#define MEMORY_INTERVAL (50 * MILLISECOND)

bool trial_open(struct trial *trial, const struct call *call, uint64_t most_memory)
{
    *trial = (struct trial){.match = option_text(call, "match"),
                            .timeout = option_number(call, "timeout", DEFAULT_TIMEOUT),
                            .most_memory = most_memory};
    stops_hold(&trial->stops);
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
    for (int stream = 0; stream < RUN_STREAMS; stream++)
        trial->log_paths[stream] = trial->match || most_memory ? must_format("%s/output-%d", folder, stream)
                                                               : must_format("/dev/null");
    trial->words = program_words(call->program, trial->trace_path);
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
    for (int stream = 0; stream < RUN_STREAMS; stream++)
        (void)posix_spawn_file_actions_addopen(&files, STDOUT_FILENO + stream, trial->log_paths[stream],
                                               O_WRONLY | O_CREAT | O_TRUNC, 0600);
    (void)posix_spawnattr_init(&attributes);
    (void)posix_spawnattr_setsigmask(&attributes, &trial->stops.old_mask);
    (void)posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK);
    int error = posix_spawnp(child, trial->words[0], &files, &attributes, trial->words, environ);
    (void)posix_spawnattr_destroy(&attributes);
    (void)posix_spawn_file_actions_destroy(&files);
    return error;
}

bool trial_is_over(struct trial *trial)
{
    trial->interrupted = stops_poll(&trial->stops);
    return trial->interrupted || trial->failed;
}

static uint64_t log_size(const struct trial *trial, enum run_stream stream)
{
    struct stat file;
    return stat(trial->log_paths[stream], &file) == 0 ? (uint64_t)file.st_size : 0;
}

/* A limit on the address space would not do, since Go and the sanitizers reserve far more than they use. */
static bool takes_too_much(const struct trial *trial)
{
    return trial->most_memory &&
           descendants_memory() + log_size(trial, RUN_STDOUT) + log_size(trial, RUN_STDERR) >
               trial->most_memory;
}

/* Leaves the child unreaped, so that its group's id cannot pass to another process. */
static struct run_result await_end(struct trial *trial, pid_t child)
{
    const uint64_t start = monotonic_time();
    for (;;) {
        siginfo_t end = {0};
        uint64_t spent = monotonic_time() - start;
        if (waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) == 0 && end.si_pid != 0)
            return (struct run_result){.kind = end.si_code == CLD_EXITED ? ENDED_BY_EXIT : ENDED_BY_SIGNAL,
                                       .number = end.si_status,
                                       .duration = spent};
        if ((trial->interrupted = trial->stops.signal))
            return (struct run_result){.kind = ENDED_UNKNOWN};
        if (spent >= trial->timeout)
            return (struct run_result){.kind = ENDED_BY_TIMEOUT};
        if (spent >= MEMORY_INTERVAL && takes_too_much(trial))
            return (struct run_result){.kind = ENDED_BY_MEMORY};
        (void)stops_await(&trial->stops, MIN(trial->timeout - spent, MEMORY_INTERVAL));
    }
}

static bool log_matches(const struct trial *trial, enum run_stream stream)
{
    size_t length = strlen(trial->match);
    char *window = must_allocate(CHUNK_SIZE + length, 1);
    int fd = open(trial->log_paths[stream], O_RDONLY | O_CLOEXEC);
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
    (void)kill(-child, SIGKILL);
    (void)kill(child, SIGKILL);
    (void)waitpid(child, NULL, 0);
    if (trial->most_memory)
        descendants_end();
    result.matches = !trial->match || log_matches(trial, RUN_STDOUT) || log_matches(trial, RUN_STDERR);
    return result;
}

static void add_part(struct text *text, int fd, uint64_t offset, size_t size)
{
    ssize_t got = pread(fd, text_reserve(text, size), size, (off_t)offset);
    text->size += (size_t)MAX(got, 0);
}

void trial_output(const struct trial *trial, enum run_stream stream, size_t most, struct text *text)
{
    uint64_t size = log_size(trial, stream);
    int fd = open(trial->log_paths[stream], O_RDONLY | O_CLOEXEC);
    text->size = 0;
    if (fd < 0)
        return;
    add_part(text, fd, 0, size > most ? most / 2 : (size_t)size);
    if (size > most) {
        text_string(text, "\n...\n");
        add_part(text, fd, size - most / 2, most / 2);
    }
    (void)close(fd);
}

char *trial_describe(const struct trial *trial, struct run_result result)
{
    if (result.kind == ENDED_BY_TIMEOUT)
        return must_format("runs for more than %s", show_duration(trial->timeout).text);
    if (result.kind == ENDED_BY_MEMORY)
        return must_format("takes more than %s of memory and output", show_size(trial->most_memory).text);
    if (result.kind == ENDED_BY_SIGNAL)
        return must_format("ends by signal %d (%s)", result.number, strsignal(result.number));
    return must_format("exits with status %d", result.number);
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
    for (int stream = 0; stream < RUN_STREAMS; stream++)
        free(trial->log_paths[stream]);
    (void)trial_is_over(trial);
    stops_release(&trial->stops);
}
