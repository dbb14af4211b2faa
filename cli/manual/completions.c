#include "manual/describe.h"

/* The values to offer for an option, each followed by a space. */
static void add_values(struct text *out, const struct option_spec *spec)
{
    for (const char *const *choice = spec->choices; choice && *choice; choice++)
        text_format(out, "%s ", *choice);
}

static void add_command_names(struct text *out)
{
    for (const struct command *const *command = commands; *command; command++)
        text_format(out, "%s ", (*command)->name);
}

/* Within single quotes, for zsh and fish, with a backslash before each of `special`. */
static void add_quoted_part(struct text *out, const char *string, const char *special)
{
    for (; *string; string++) {
        text_string(out, *string == '\'' ? "'\\'" : strchr(special, *string) ? "\\" : "");
        text_char(out, *string);
    }
}

static void add_bash_value_case(struct text *out, const char *command, const struct option_spec *spec)
{
    text_format(out, "    '%s --%s'", command, spec->name);
    if (spec->letter)
        text_format(out, " | '%s -%c'", command, spec->letter);
    if (spec->kind == VALUE_FILE || spec->kind == VALUE_FOLDER) {
        text_format(out, ") compopt -o %s ;;\n", spec->kind == VALUE_FILE ? "default" : "dirnames");
        return;
    }
    text_string(out, ") words='");
    add_values(out, spec);
    text_string(out, "' ;;\n");
}

void describe_for_bash(struct text *out)
{
    text_string(out, "# shellcheck shell=bash\n"
                     "_gotrace() {\n"
                     "    local command=${COMP_WORDS[1]} word=$2 previous=$3 words=\n"
                     "    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}\n"
                     "    ((COMP_CWORD == 1)) && command=\n"
                     "    case \"$command $previous\" in\n"
                     "    ' '*) words='");
    add_command_names(out);
    text_string(out, "help --help --version' ;;\n    'help help') words='");
    add_command_names(out);
    text_string(out, "' ;;\n");
    for (const struct command *const *command = commands; *command; command++) {
        for (const struct option_spec *spec = (*command)->options; spec && spec->name; spec++)
            if (spec->kind != VALUE_NONE)
                add_bash_value_case(out, (*command)->name, spec);
        text_format(out, "    '%s '*) if [[ $word == -* ]]; then words='", (*command)->name);
        for (const struct option_spec *spec = (*command)->options; spec && spec->name; spec++)
            text_format(out, "--%s ", spec->name);
        text_string(out, "--help'; else compopt -o default; fi ;;\n");
    }
    text_string(out, "    esac\n"
                     "    # shellcheck disable=SC2207 # No word holds a space, and bash 3 has no mapfile.\n"
                     "    COMPREPLY=($(compgen -W \"$words\" -- \"$word\"))\n"
                     "}\n"
                     "complete -F _gotrace gotrace\n");
}

static void add_zsh_option(struct text *out, const struct option_spec *spec, bool by_letter)
{
    bool has_value = spec->kind != VALUE_NONE;
    text_format(out, " \\\n        '%s", spec->repeats ? "*" : "");
    if (by_letter)
        text_format(out, "-%c%s[", spec->letter, has_value ? "+" : "");
    else
        text_format(out, "--%s%s[", spec->name, has_value ? "=" : "");
    add_quoted_part(out, spec->help, "[]:\\");
    text_char(out, ']');
    if (has_value) {
        text_char(out, ':');
        add_quoted_part(out, spec->placeholder, ":");
        text_string(out, spec->kind == VALUE_FILE     ? ":_files"
                         : spec->kind == VALUE_FOLDER ? ":_files -/"
                                                      : ":");
    }
    if (spec->choices) {
        text_char(out, '(');
        add_values(out, spec);
        text_char(out, ')');
    }
    text_char(out, '\'');
}

void describe_for_zsh(struct text *out)
{
    text_string(out, "#compdef gotrace\nlocal -a subcommands=(\n");
    for (const struct command *const *command = commands; *command; command++) {
        text_format(out, "    '%s:", (*command)->name);
        add_quoted_part(out, (*command)->summary, "");
        text_string(out, "'\n");
    }
    text_string(out, "    'help:show help'\n"
                     ")\n"
                     "if ((CURRENT == 2)) || [[ $words[2] == help ]]; then\n"
                     "    _describe command subcommands\n"
                     "    return\n"
                     "fi\n"
                     "shift words\n"
                     "((CURRENT--))\n"
                     "case $words[1] in\n");
    for (const struct command *const *command = commands; *command; command++) {
        text_format(out, "%s)\n    _arguments -S '--help[show help]'", (*command)->name);
        for (const struct option_spec *spec = (*command)->options; spec && spec->name; spec++) {
            add_zsh_option(out, spec, false);
            if (spec->letter)
                add_zsh_option(out, spec, true);
        }
        if ((*command)->operand)
            text_format(out, " \\\n        '%s:file:_files'",
                        (*command)->takes_program || (*command)->operand_repeats ? "*" : "");
        text_string(out, "\n    ;;\n");
    }
    text_string(out, "esac\n");
}

static void add_fish_description(struct text *out, const char *description)
{
    text_string(out, " -d '");
    add_quoted_part(out, description, "\\");
    text_string(out, "'\n");
}

static void add_fish_option(struct text *out, const char *command, const struct option_spec *spec)
{
    text_format(out, "complete -c gotrace -n '__fish_seen_subcommand_from %s' -l %s", command, spec->name);
    if (spec->letter)
        text_format(out, " -s %c", spec->letter);
    if (spec->kind == VALUE_FILE) {
        text_string(out, " -r");
    } else if (spec->kind != VALUE_NONE) {
        text_format(out, " -x -a '%s", spec->kind == VALUE_FOLDER ? "(__fish_complete_directories)" : "");
        add_values(out, spec);
        text_char(out, '\'');
    }
    add_fish_description(out, spec->help);
}

void describe_for_fish(struct text *out)
{
    text_string(out, "complete -c gotrace -s h -l help -d 'show help'\n"
                     "complete -c gotrace -n __fish_use_subcommand -l version -d 'show the version'\n"
                     "complete -c gotrace -n __fish_use_subcommand -f -a help -d 'show help'\n");
    for (const struct command *const *command = commands; *command; command++) {
        text_format(out,
                    "complete -c gotrace -n '__fish_use_subcommand; or __fish_seen_subcommand_from help' "
                    "-f -a %s",
                    (*command)->name);
        add_fish_description(out, (*command)->summary);
        for (const struct option_spec *spec = (*command)->options; spec && spec->name; spec++)
            add_fish_option(out, (*command)->name, spec);
    }
}
