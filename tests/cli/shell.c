#include "shell.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

static struct path folder;
static struct outcome latest;

int enter_folder(void **state)
{
    (void)state;
    folder = make_temp_folder();
    return chdir(folder.text) | setenv("GOTRACE", GOTRACE_COMMAND, 1) | setenv("DATA", TESTDATA, 1);
}

int leave_folder(void **state)
{
    (void)state;
    outcome_free(&latest);
    latest = (struct outcome){0};
    int result = chdir("/");
    remove_folder(folder.text);
    return result;
}

const struct outcome *shell(int status, const char *format, ...)
{
    char line[4096] = "gotrace() { \"$GOTRACE\" \"$@\"; }; ";
    size_t start = strlen(line);
    va_list args;
    va_start(args, format);
    int length = vsnprintf(line + start, sizeof line - start, format, args);
    va_end(args);
    assert_in_range(length, 1, sizeof line - start - 1);

    outcome_free(&latest);
    latest = RUN("sh", "-c", line);
    if (latest.status != status)
        fail_msg("exit status %d, not %d, of: %s\n%.300s%.1000s", latest.status, status, line + start,
                 latest.out, latest.err);
    return &latest;
}

uint64_t number_after(const char *text, const char *key)
{
    const char *found = strstr(text, key);
    assert_non_null(found);
    return strtoull(found + strlen(key), NULL, 10);
}

size_t count_occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (size_t length = strlen(part); *text; text++)
        count += *text == *part && strncmp(text, part, length) == 0;
    return count;
}

struct terminal open_terminal(void)
{
    struct terminal terminal = {.screen = posix_openpt(O_RDWR | O_NOCTTY)};
    if (terminal.screen < 0)
        skip();
    assert_int_equal(grantpt(terminal.screen) | unlockpt(terminal.screen), 0);
    const char *name = ptsname(terminal.screen);
    assert_non_null(name);
    terminal.device = open(name, O_WRONLY | O_NOCTTY);
    assert_true(terminal.device >= 0);
    return terminal;
}

void close_terminal(struct terminal terminal)
{
    close(terminal.device);
    close(terminal.screen);
}
