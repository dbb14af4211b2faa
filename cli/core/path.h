/* Taking paths apart. */
#ifndef CLI_PATH_H
#define CLI_PATH_H

/* What follows the last slash. */
const char *path_name(const char *path);

/* The name from its last dot, or else its empty end. The dot of a hidden file does not count. */
const char *path_extension(const char *path);

#endif
