/* Paths and folders. */
#ifndef CLI_PATH_H
#define CLI_PATH_H

#include <stdbool.h>

/* What follows the last slash. */
const char *path_name(const char *path);

/* The name from its last dot, or else its empty end. The dot of a hidden file does not count. */
const char *path_extension(const char *path);

/* Makes it, and those above it, if need be. Returns false after saying why it cannot be written. */
bool make_folder(const char *folder);

#endif
