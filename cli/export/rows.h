/* The tracks of goroutines. They are grouped by the function that each began in, and those of a group that do
 * not live at the same time share a row. Tracks are named at the end, when it is known who had them. */
#ifndef CLI_EXPORT_ROWS_H
#define CLI_EXPORT_ROWS_H

#include "export/sheet.h"

struct row {
    uint32_t track;      /* For lives, with their states, wakeups and logs inside. */
    struct lanes extras; /* For regions and assists. */
    struct group *group; /* NULL while its goroutine's function may yet become known. */
    uint32_t lane;       /* In the group. */
    uint64_t first_goroutine, goroutines;
    uint64_t running;
};

/* A zeroed one has none. */
struct rows {
    struct row *all;
    uint32_t count;
    gt_map groups; /* By the address of the function's name. */
};

/* Returns the index of a row that has been free since `from`. */
uint32_t rows_take(struct rows *rows, struct sheet *sheet, uint64_t goroutine, gotrace_text function,
                   uint64_t from);
/* The goroutine's life is over, and this is all that became known of its function. */
void rows_release(struct rows *rows, struct sheet *sheet, uint32_t row, gotrace_text function,
                  uint64_t until);

void rows_describe(const struct rows *rows, struct sheet *sheet);
void rows_free(struct rows *rows);

#endif
