/* Many files in one table, a row each. */
#ifndef CLI_SUMMARY_COMPARISON_H
#define CLI_SUMMARY_COMPARISON_H

#include "core/text.h"
#include "summary/figures.h"

struct comparison {
    struct file_row *rows;
    size_t count;
};

/* Makes room for so many files. */
void comparison_init(struct comparison *comparison, size_t files);
/* `figures` is NULL for a file that gave none. The path is not copied. */
void comparison_add(struct comparison *comparison, const char *path, const struct figures *figures);
void comparison_print(struct text *out, const struct comparison *comparison);
void comparison_free(struct comparison *comparison);

#endif
