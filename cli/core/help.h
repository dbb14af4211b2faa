/* Help, and the parts of it that the manual page shares. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "core/command.h"
#include "core/text.h"

/* What holds for every command, as paragraphs. */
extern const char help_conventions[];

bool help_is_asked(const char *word);

/* Print the help of a command, or with NULL the overview. Returns an exit_status. */
int help_print(const struct command *command);

void help_synopsis(struct text *text, const struct command *command);
void help_option_forms(struct text *text, const struct option_spec *spec); /* -o, --output OUT */
void help_choices(struct text *text, const char *const *choices);          /* a, b or c */

#endif
