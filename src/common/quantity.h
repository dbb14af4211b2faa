/* Numbers with units, as the command's options and the recorder's rules spell them in any locale. */
#ifndef GT_QUANTITY_H
#define GT_QUANTITY_H

#include <gotrace/base.h>

typedef enum {
    GT_UNIT_COUNT,
    GT_UNIT_BYTES, /* kB, MB, GB and TB count in 1000s; K, M, G, T, and KiB to TiB, in 1024s */
    GT_UNIT_PERCENT,
    GT_UNIT_NS /* Go's syntax, unsigned: 0, 1.5s, 1m30s */
} gt_unit;

typedef struct {
    uint64_t whole; /* exact, but rounded down */
    double real;
} gt_quantity;

/* Reads all of `text`, in either case. Returns false if it is no such quantity, or passes 64 bits. */
bool gt_quantity_parse(gotrace_text text, gt_unit unit, gt_quantity *quantity);

#endif
