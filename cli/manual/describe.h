/* The command tables, in the languages of man and of the shells. */
#ifndef CLI_DESCRIBE_H
#define CLI_DESCRIBE_H

#include "core/help.h"

void describe_for_man(struct text *out);
void describe_for_bash(struct text *out);
void describe_for_zsh(struct text *out);
void describe_for_fish(struct text *out);

#endif
