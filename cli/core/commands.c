/* The build defines COMMANDS as X(stats) X(dump) and so on. */
#include "core/command.h"

#define X(name) extern const struct command name##_command;
COMMANDS
#undef X

#define X(name) &name##_command,
const struct command *const commands[] = {COMMANDS NULL};
