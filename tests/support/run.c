#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static _Noreturn void become_program(const char *const *argv, const int input[2], FILE *out, FILE *err)
{
    dup2(input[0], STDIN_FILENO);
    dup2(fileno(out), STDOUT_FILENO);
    dup2(fileno(err), STDERR_FILENO);
    close(input[0]);
    close(input[1]);
    signal(SIGPIPE, SIG_DFL);

    char *const *words;
    memcpy(&words, &argv, sizeof words); /* execvp changes nothing, though its type allows it to. */
    execvp(argv[0], words);
    perror(argv[0]);
    _exit(127);
}

/* The program may stop reading at any point. */
static void offer(int fd, const struct bytes *input)
{
    void (*previous)(int) = signal(SIGPIPE, SIG_IGN);
    for (size_t done = 0; done < input->size;) {
        ssize_t written = write(fd, input->data + done, input->size - done);
        if (written < 0)
            break;
        done += (size_t)written;
    }
    signal(SIGPIPE, previous);
}

static char *take_contents(FILE *file, size_t *size)
{
    assert_int_equal(fseek(file, 0, SEEK_END), 0);
    *size = (size_t)ftell(file);
    rewind(file);
    char *contents = calloc(*size + 1, 1);
    assert_non_null(contents);
    assert_int_equal(fread(contents, 1, *size, file), *size);
    fclose(file);
    return contents;
}

struct outcome run_program(const char *const *argv, const struct bytes *input)
{
    FILE *out = tmpfile();
    FILE *err = tmpfile();
    int input_pipe[2];
    assert_true(out && err);
    assert_int_equal(pipe(input_pipe), 0);

    pid_t child = fork();
    assert_true(child >= 0);
    if (child == 0)
        become_program(argv, input_pipe, out, err);
    close(input_pipe[0]);
    if (input)
        offer(input_pipe[1], input);
    close(input_pipe[1]);

    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    struct outcome outcome = {.status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status)};
    size_t err_size;
    outcome.out = take_contents(out, &outcome.out_size);
    outcome.err = take_contents(err, &err_size);
    return outcome;
}

void outcome_free(struct outcome *outcome)
{
    free(outcome->out);
    free(outcome->err);
}
