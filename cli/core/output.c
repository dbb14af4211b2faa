#include "core/output.h"

#include "core/compress.h"
#include "core/progress.h"
#include "core/replacement.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct output {
    char *name;
    struct replacement *replacement; /* NULL when writing in place. */
    struct compressor *compressor;   /* Or NULL. */
    int fd;
    int error;
    bool replaces;
    bool may_be_on_screen;
};

static const char *const *protected_inputs;
static size_t protected_count;

void output_protect(const char *const *inputs, size_t count)
{
    protected_inputs = inputs;
    protected_count = count;
}

/* As stat, but "-" is the descriptor `standard`. */
static bool find_file(const char *path, int standard, struct stat *file)
{
    return (strcmp(path, "-") == 0 ? fstat(standard, file) : stat(path, file)) == 0;
}

static bool is_same_file(const struct stat *file, const char *path, int standard)
{
    struct stat other;
    return find_file(path, standard, &other) && other.st_dev == file->st_dev && other.st_ino == file->st_ino;
}

static bool is_standard_output(const struct stat *file)
{
    return is_same_file(file, "-", STDOUT_FILENO);
}

/* Returns false after saying which input would be lost. Even a trace spoils one if it is written in place. */
static bool spares_inputs(const struct output *output, const char *path, enum output_kind kind)
{
    struct stat file;
    if (!find_file(path, STDOUT_FILENO, &file) || !S_ISREG(file.st_mode) ||
        (kind == OUTPUT_TRACE && !is_standard_output(&file)))
        return true;
    for (size_t i = 0; i < protected_count; i++) {
        const char *input = protected_inputs[i];
        if (is_same_file(&file, input, STDIN_FILENO)) {
            say("cannot write %s: it is the same file as the input (%s); name another output", output->name,
                strcmp(input, "-") == 0 ? "standard input" : input);
            return false;
        }
    }
    return true;
}

/* Returns 0, or an errno value. */
static int open_descriptor(struct output *output, const char *path, enum output_kind kind)
{
    mode_t most = kind == OUTPUT_SECRET ? 0600 : 0777;
    struct stat file;
    if (!find_file(path, STDOUT_FILENO, &file))
        return errno == ENOENT ? replacement_open(&output->replacement, &output->fd, path, NULL, most)
                               : errno;
    if (is_standard_output(&file)) /* As /dev/stdout is, even when it leads to a file. */
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    else if ((output->replaces = S_ISREG(file.st_mode)))
        return replacement_open(&output->replacement, &output->fd, path, &file, most);
    else
        output->fd = open(path, O_WRONLY | O_NOCTTY | O_CLOEXEC);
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

static int write_descriptor(void *output, const void *data, size_t size)
{
    return write_all(((const struct output *)output)->fd, data, size);
}

struct output *output_open(const char *path, enum output_kind kind)
{
    enum compression compression = compression_of_path(path);
    if (kind == OUTPUT_GZIP && compression == COMPRESSION_NONE)
        compression = COMPRESSION_GZIP;
    bool is_text = (kind == OUTPUT_TEXT || kind == OUTPUT_SECRET) && compression == COMPRESSION_NONE;
    struct output *output = must_allocate(1, sizeof *output);
    output->name = must_format("%s", strcmp(path, "-") == 0 ? "standard output" : path);
    output->fd = -1;
    replacement_catch_signals();
    if (spares_inputs(output, path, kind))
        note_failure(output, open_descriptor(output, path, kind));
    else
        output->error = EINVAL;
    if (output->error == 0 && !is_text && isatty(output->fd)) {
        say("binary output would garble the terminal; name a file with -o, or redirect it");
        output->error = EINVAL;
    }
    if (output->error != 0) {
        (void)output_close(output, EXIT_FAILED);
        return NULL;
    }
    output->compressor = compressor_create(compression, write_descriptor, output);
    /* Text on a pipe may reach the screen too, through a pager. */
    output->may_be_on_screen = is_text && (isatty(output->fd) || lseek(output->fd, 0, SEEK_CUR) < 0);
    return output;
}

bool outputs_collide(const struct output *one, const struct output *other)
{
    if (one->replacement && other->replacement)
        return replacements_collide(one->replacement, other->replacement);
    struct stat file;
    return fstat(one->fd, &file) == 0 && !S_ISCHR(file.st_mode) && is_same_file(&file, "-", other->fd);
}

const char *output_temporary_path(const struct output *output)
{
    return output->replacement && !output->compressor ? replacement_path(output->replacement) : NULL;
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
        note_failure(self, self->compressor ? compressor_write(self->compressor, data, size)
                                            : write_descriptor(self, data, size));
    return self->error;
}

/* Returns 0, or an errno value. */
static int close_descriptor(struct output *output)
{
    compressor_destroy(output->compressor);
    output->compressor = NULL;
    int error = output->fd >= 0 && close(output->fd) != 0 ? errno : 0;
    output->fd = -1;
    return error;
}

int output_seal(struct output *output)
{
    if (output->fd < 0)
        return output->error;
    if (output->compressor && output->error == 0)
        note_failure(output, compressor_finish(output->compressor));
    /* The old file is given up only once the new one is on the disk. */
    if (output->replaces && output->error == 0 && fsync(output->fd) != 0)
        note_failure(output, errno);
    note_failure(output, close_descriptor(output));
    return output->error;
}

int output_place(struct output *output)
{
    if (output_seal(output) == 0 && output->replacement)
        note_failure(output, replacement_place(output->replacement));
    return output->error;
}

int output_close(struct output *output, int status)
{
    if (!output)
        return status;
    bool keep = has_result(status) && output_seal(output) == 0;
    (void)close_descriptor(output);
    if (output->replacement)
        note_failure(output, replacement_close(output->replacement, keep));
    status = output->error != 0 ? EXIT_FAILED : status;
    free(output->name);
    free(output);
    return status;
}
