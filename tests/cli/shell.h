/* The built command, run as users run it: from a line of sh, in an empty folder.
 *
 * In that line `gotrace` is the command, and $DATA is testdata/. */
#ifndef TESTS_CLI_SHELL_H
#define TESTS_CLI_SHELL_H

#include "support/support.h"

#define SHELL_TEST(function) cmocka_unit_test_setup_teardown(function, enter_folder, leave_folder)

#define TOUR "\"$DATA/go1.26/tour.trace\""

int enter_folder(void **state);
int leave_folder(void **state);

/* Run a line, made as by printf, and assert its exit status. The outcome lasts until the next call. */
const struct outcome *shell(int status, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* The number that follows `key`, which must be in the text. */
uint64_t number_after(const char *text, const char *key);

size_t count_occurrences(const char *text, const char *part);

/* A pseudo-terminal: what is written to `device`, or to ptsname(screen), can be read from `screen`. */
struct terminal {
    int screen;
    int device;
};

struct terminal open_terminal(void); /* It skips the test if the system has none. */
void close_terminal(struct terminal terminal);

#endif
