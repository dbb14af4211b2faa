#include "core/input.h"

#include "core/decompress.h"
#include "core/output.h"
#include "core/progress.h"
#include "core/text.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { CHUNK_SIZE = 64 << 10, TIMEOUT_SECONDS = 2 };

struct input {
    const char *name;
    int fd;
    bool is_file;
    bool ended;
    int error;            /* The first failure of a read. */
    uint64_t file_start;  /* Standard input may stand in the middle of a file. */
    uint64_t file_size;   /* From `file_start`. */
    uint64_t file_offset; /* Of the next read from `fd`, from `file_start`. */
    uint64_t work_done;   /* For the progress bar. */
    uint64_t work_total;
    time_t deadline; /* If not 0, when to stop waiting for a stream. */
    struct decompressor *decompressor;
    bool is_copy;    /* `fd` is a decompressed copy. */
    uint64_t pulled; /* Bytes taken from the stream, after decompression. */
    uint64_t offset; /* Of the next input_read; below `pulled` only within the head. */
    size_t head_size;
    char head[INPUT_HEAD_SIZE];
};

static bool has_timed_out(const struct input *input)
{
    struct pollfd stream = {.fd = input->fd, .events = POLLIN};
    return input->deadline != 0 &&
           (time(NULL) > input->deadline || poll(&stream, 1, TIMEOUT_SECONDS * 1000) == 0);
}

static int read_descriptor(void *context, void *buffer, size_t capacity, size_t *size)
{
    struct input *input = context;
    ssize_t got = 0;
    *size = 0;
    if (!input->is_file && has_timed_out(input))
        return ETIMEDOUT;
    do {
        got = input->is_file
                  ? pread(input->fd, buffer, capacity, (off_t)(input->file_start + input->file_offset))
                  : read(input->fd, buffer, capacity);
    } while (got < 0 && errno == EINTR);
    if (got < 0)
        return errno;
    *size = (size_t)got;
    input->file_offset += *size;
    input->work_done += *size;
    progress_show(input->work_done, input->work_total);
    return 0;
}

/* Takes the stream's next bytes, and keeps those that belong to the head. */
static int pull(struct input *input, void *buffer, size_t capacity, size_t *size)
{
    *size = 0;
    if (input->error != 0 || input->ended || capacity == 0)
        return input->error;
    input->error = input->decompressor && !input->is_copy
                       ? decompressor_read(input->decompressor, buffer, capacity, size)
                       : read_descriptor(input, buffer, capacity, size);
    input->ended = input->error == 0 && *size == 0;
    if (input->pulled == input->head_size) {
        size_t kept = MIN(*size, sizeof input->head - input->head_size);
        memmove(input->head + input->head_size, buffer, kept);
        input->head_size += kept;
    }
    input->pulled += *size;
    return input->error;
}

gotrace_text input_head(struct input *input, size_t wanted)
{
    size_t got = 1;
    while (got > 0 && input->head_size < wanted && input->pulled == input->head_size)
        (void)pull(input, input->head + input->head_size, sizeof input->head - input->head_size, &got);
    return (gotrace_text){input->head, input->head_size};
}

int input_read(void *input, void *buffer, size_t capacity, size_t *size)
{
    struct input *self = input;
    int error = 0;
    if (self->offset < self->pulled) {
        *size = MIN(capacity, (size_t)(self->pulled - self->offset));
        memcpy(buffer, self->head + self->offset, *size);
    } else {
        error = pull(self, buffer, capacity, size);
    }
    self->offset += *size;
    return error;
}

int input_seek(void *input, uint64_t offset)
{
    struct input *self = input;
    self->offset = self->pulled = self->file_offset = offset;
    self->ended = false;
    return 0;
}

/* Returns 0, or an errno value. */
static int open_descriptor(struct input *input, const char *path)
{
    struct stat file;
    input->fd = path ? open(path, O_RDONLY | O_NOCTTY | O_CLOEXEC) : fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    if (input->fd < 0 || fstat(input->fd, &file) != 0)
        return errno;
    off_t start = lseek(input->fd, 0, SEEK_CUR);
    input->is_file = S_ISREG(file.st_mode) && start >= 0 && start < file.st_size;
    if (input->is_file) {
        input->file_start = (uint64_t)start;
        input->work_total = input->file_size = (uint64_t)(file.st_size - start);
    }
    return S_ISDIR(file.st_mode) ? EISDIR : 0;
}

struct input *input_open(const char *path)
{
    bool is_dash = strcmp(path, "-") == 0;
    struct input *input = must_allocate(1, sizeof *input);
    input->name = is_dash ? "standard input" : path;
    input->error = open_descriptor(input, is_dash ? NULL : path);
    if (input->error == 0 && isatty(input->fd))
        progress_disable();
    input->decompressor =
        decompressor_create(input_head(input, COMPRESSION_MAGIC_SIZE), read_descriptor, input);
    if (input->decompressor)
        input->pulled = input->head_size = 0;
    if (input->error == 0)
        return input;
    if (input->error == ENOENT && strstr(path, "://"))
        say("%s is a URL; save the trace to a file, or pipe it in: curl URL | gotrace COMMAND -", path);
    else
        say("cannot read %s: %s", input->name, strerror(input->error));
    input_close(input);
    return NULL;
}

void input_close(struct input *input)
{
    if (!input)
        return;
    progress_erase();
    decompressor_destroy(input->decompressor);
    if (input->fd >= 0)
        (void)close(input->fd);
    free(input);
}

const char *input_name(const struct input *input)
{
    return input->name;
}

const char *input_damage(const struct input *input)
{
    return input->decompressor ? decompressor_damage(input->decompressor) : NULL;
}

static bool is_plain_file(const struct input *input)
{
    return input->is_file && (!input->decompressor || input->is_copy);
}

/* Returns the descriptor of an unnamed copy of the stream, or -1 after saying why. */
static int copy_to_temporary_file(struct input *input)
{
    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : "/tmp";
    char *path = must_format("%s/gotrace-XXXXXX", folder);
    int fd = mkstemp(path);
    int error = fd < 0 || unlink(path) != 0 || fcntl(fd, F_SETFD, FD_CLOEXEC) != 0 ? errno : 0;
    free(path);

    char chunk[CHUNK_SIZE];
    size_t size = 0;
    while (error == 0 && input_read(input, chunk, sizeof chunk, &size) == 0 && size > 0)
        error = write_all(fd, chunk, size);
    if (error == 0 && input->error == 0)
        return fd;
    if (error != 0)
        say("%s must be read twice, and cannot be copied to %s: %s; set TMPDIR to another folder",
            input->name, folder, strerror(error));
    else
        say("cannot read %s: %s", input->name, strerror(input->error));
    if (fd >= 0)
        (void)close(fd);
    return -1;
}

bool input_allow_seeking(struct input *input)
{
    if (!is_plain_file(input)) {
        int copy = copy_to_temporary_file(input);
        if (copy < 0)
            return false;
        (void)close(input->fd);
        input->fd = copy;
        input->is_file = input->is_copy = true;
        input->file_start = 0;
        input->file_size = input->pulled;
    }
    input->work_total = input->work_done + 2 * input->file_size;
    return input_seek(input, 0) == 0;
}

void *input_load(struct input *input, size_t *size)
{
    struct text all = {0};
    size_t got = 0;
    while (input_read(input, text_reserve(&all, CHUNK_SIZE), CHUNK_SIZE, &got) == 0 && got > 0)
        all.size += got;
    if (input->error != 0) {
        say("cannot read %s: %s", input->name, strerror(input->error));
        text_free(&all);
    }
    *size = all.size;
    return all.data;
}

bool input_measure(struct input *input, uint64_t *size)
{
    if (is_plain_file(input)) {
        *size = input->file_size;
        return true;
    }
    char chunk[CHUNK_SIZE];
    size_t got = 0;
    input->deadline = time(NULL) + TIMEOUT_SECONDS; /* A live trace never ends. */
    while (input_read(input, chunk, sizeof chunk, &got) == 0 && got > 0)
        continue;
    *size = input->pulled;
    return input->ended;
}

uint64_t input_plain_size(const struct input *input)
{
    return input->is_file && !input->decompressor ? input->file_size : 0;
}

int input_read_at(const struct input *input, uint64_t offset, void *buffer, size_t capacity, size_t *size)
{
    ssize_t got = pread(input->fd, buffer, capacity, (off_t)(input->file_start + offset));
    *size = got < 0 ? 0 : (size_t)got;
    return got < 0 ? errno : 0;
}
