/* Where results go. A file is written beside its target and renamed, so that a failure or a signal leaves
 * the old one whole. Standard output ("-"), devices and FIFOs are written in place. A name that ends in .gz
 * or .zst gets that compression. Small writes are slow; core/text.h gathers them. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "core/base.h"

struct output;

/* All but text are refused on a terminal. */
enum output_kind {
    OUTPUT_TEXT,
    OUTPUT_SECRET, /* Text that only its owner may read. */
    OUTPUT_BINARY,
    OUTPUT_GZIP, /* Compressed even if its name does not ask for that. */
    OUTPUT_TRACE /* The only kind that may replace an input. */
};

/* Name the command's inputs ("-" is standard input), to keep outputs off them. The paths are not copied. */
void output_protect(const char *const *inputs, size_t count);

/* Returns NULL after saying why. The path is copied. */
struct output *output_open(const char *path, enum output_kind kind);

/* Whether two open outputs lead to one file or pipe, under whatever names. */
bool outputs_collide(const struct output *one, const struct output *other);

/* For a library that writes a file by its name: the one that will take the target's place. NULL if the output
 * is written in place, or compressed. */
const char *output_temporary_path(const struct output *output);

/* A gotrace_write_fn. It reports the first failure itself, a closed pipe aside, and then repeats it. */
int output_write(void *output, const void *data, size_t size);

/* End the writing, to close the output later along with others. Returns 0, or an errno value. */
int output_seal(struct output *output);

/* Seal it and put it in place. A signal, or a failed status for output_close, still brings the old file
 * back. Returns 0, or an errno value. */
int output_place(struct output *output);

/* Keep the output if `status` is EXIT_DONE or EXIT_PARTIAL, otherwise discard it; then free it. Returns
 * `status`, or EXIT_FAILED if writing failed. NULL is allowed. */
int output_close(struct output *output, int status);

/* Write all the bytes to a descriptor. Returns 0, or an errno value. */
int write_all(int fd, const void *data, size_t size);

#endif
