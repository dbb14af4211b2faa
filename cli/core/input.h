/* Where traces come from: a file, a pipe or standard input ("-"), decompressed if it is gzip or zstd.
 * Reading draws the progress bar. */
#ifndef CLI_INPUT_H
#define CLI_INPUT_H

#include "core/base.h"

struct input;

/* Returns NULL after saying why. The path must outlast the input. */
struct input *input_open(const char *path);

/* NULL is allowed. */
void input_close(struct input *input);

/* The path, or "standard input". */
const char *input_name(const struct input *input);

/* A gotrace_read_fn. It returns what a pipe has, without waiting to fill the buffer. */
int input_read(void *input, void *buffer, size_t capacity, size_t *size);

/* A gotrace_seek_fn, after input_allow_seeking. */
int input_seek(void *input, uint64_t offset);

/* Prepare to be read twice, copying to an unnamed temporary file what cannot seek. Call it before the
 * first input_read. Returns false after saying why. */
bool input_allow_seeking(struct input *input);

/* Read all the rest into memory, which the caller frees. Returns NULL after saying why. */
void *input_load(struct input *input, size_t *size);

/* The first bytes, however much has been read: `wanted` of them, or more, but at most INPUT_HEAD_SIZE. */
#define INPUT_HEAD_SIZE 512
gotrace_text input_head(struct input *input, size_t wanted);

/* The size after decompression. A stream is read to its end for that; false if it does not end soon. */
bool input_measure(struct input *input, uint64_t *size);

/* The size of a regular, uncompressed file; otherwise 0. */
uint64_t input_plain_size(const struct input *input);

/* Read from anywhere in such a file, on any thread, without moving on. Returns 0, or an errno value. */
int input_read_at(const struct input *input, uint64_t offset, void *buffer, size_t capacity, size_t *size);

/* Why decompression ended the input early, or NULL. */
const char *input_damage(const struct input *input);

#endif
