/* Edits that give a number another value wherever it stands. Each returns how many items there were. */
#ifndef CLI_SYNTH_NUMBERS_H
#define CLI_SYNTH_NUMBERS_H

#include "synth/records.h"

/* CLEAR_STACKS or CLEAR_STRINGS. */
size_t numbers_clear(const struct records *records, struct edit edit);

/* LOWER_NUMBERS. In a valid trace, sequence numbers are mostly as low as they can be. */
size_t numbers_lower(const struct records *records, struct edit edit, bool is_valid);

/* CLOSE_GAPS. */
size_t numbers_close_gaps(const struct records *records, struct edit edit);

#endif
