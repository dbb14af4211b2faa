/* Finding the corners that a failure needs. */
#ifndef CLI_FUZZ_BLAME_H
#define CLI_FUZZ_BLAME_H

#include "fuzz/samples.h"

/* Runs the program, and says whether it fails in the way at hand. */
typedef bool failure_test(void *context, gotrace_text trace);

/* `failing` is a generated sample that passes the test. Returns false if the failure is too rare to tell. */
bool blame_corners(uint64_t *corners, const struct sample *failing, failure_test *test, void *context);

#endif
