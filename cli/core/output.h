/* Where results go. A file is written beside its target and renamed, so that a failure or a signal leaves
 * the old one whole. Standard output ("-"), devices and FIFOs are written in place. Writes are not
 * buffered; core/text.h does that. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "core/base.h"

struct output;

enum output_kind {
    OUTPUT_TEXT,
    OUTPUT_BINARY /* Refused on a terminal. */
};

/* Returns NULL after saying why. The path is copied. */
struct output *output_open(const char *path, enum output_kind kind);

/* A gotrace_write_fn. It reports the first failure itself, a closed pipe aside, and then repeats it. */
int output_write(void *output, const void *data, size_t size);

/* End the writing, to close the output later along with others. Returns 0, or an errno value. */
int output_seal(struct output *output);

/* Keep the output if `status` is EXIT_DONE or EXIT_PARTIAL, otherwise discard it; then free it. Returns
 * `status`, or EXIT_FAILED if writing failed. NULL is allowed. */
int output_close(struct output *output, int status);

/* Open, write and close a binary output. Returns an exit_status. */
int output_save(const char *path, const void *data, size_t size);

/* Write all the bytes to a descriptor. Returns 0, or an errno value. */
int write_all(int fd, const void *data, size_t size);

#endif
