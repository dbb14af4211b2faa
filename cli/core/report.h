/* Telling the user how reading a trace went. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "core/input.h"

#include <gotrace/format.h>

/* The format of an input, from its header, before anything is read. Returns NULL after saying what the
 * input is instead. */
const gotrace_format *input_format(struct input *input);

/* In place of a number of bytes delivered: there is no more to be had, so `repair` is not advised. */
#define BEYOND_REPAIR UINT64_MAX

/* Report the error of the decoder or reader that read `input`, if it has one, and any damage to the
 * compression. `delivered` is how many bytes its events stood for. Returns an exit_status: for damage,
 * EXIT_PARTIAL if `has_output`. */
int report_outcome(struct input *input, const gotrace_error *error, uint64_t delivered, bool has_output);

/* Why a reader or a timeline could not be made. */
void report_no_start(gotrace_status status);
void report_error(const char *name, const gotrace_error *error);
void report_warning(const char *name, const gotrace_warning *warning);

#endif
