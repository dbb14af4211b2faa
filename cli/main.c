#include "core/command.h"
#include "core/help.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

/* Were standard error closed, an output file would get its number, and then the warnings. Each stand-in is
 * open the wrong way round, so that using it fails as before. */
static void fill_standard_descriptors(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            (void)open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
}

static const struct command *find_command(const char *name)
{
    for (const struct command *const *command = commands; *command; command++)
        if (strcmp((*command)->name, name) == 0)
            return *command;
    say("'%s' is not a command; see 'gotrace --help'", name);
    return NULL;
}

static int print_version(void)
{
    struct text text;
    if (!text_open(&text, "-"))
        return EXIT_FAILED;
    text_format(&text, "gotrace %s\n", gotrace_library_version());
    return text_close(&text, EXIT_DONE);
}

int main(int argc, char **argv)
{
    fill_standard_descriptors();
    if (argc < 2) {
        (void)help_print(NULL);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--version") == 0)
        return print_version();
    bool wants_help = strcmp(argv[1], "help") == 0 || help_is_asked(argv[1]);
    if (wants_help && (argc == 2 || strcmp(argv[2], "help") == 0 || help_is_asked(argv[2])))
        return help_print(NULL);
    const struct command *command = find_command(argv[wants_help ? 2 : 1]);
    if (!command)
        return EXIT_USAGE;
    return wants_help ? help_print(command) : command_run(command, argv + 2);
}
