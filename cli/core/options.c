/* The command line, checked against a command's table. */
#include "core/command.h"

#include "core/help.h"
#include "core/output.h"
#include "core/text.h"
#include "core/values.h"

#include <stdlib.h>
#include <string.h>

int usage_error(const struct call *call, const char *format, ...)
{
    struct text cause = {0};
    va_list args;
    va_start(args, format);
    text_vformat(&cause, format, args);
    va_end(args);
    say("%s; see 'gotrace %s --help'", text_terminated(&cause), call->command->name);
    text_free(&cause);
    return EXIT_USAGE;
}

static const struct given_option *last_given(const struct call *call, const char *name)
{
    for (size_t i = call->option_count; i-- > 0;)
        if (strcmp(call->options[i].spec->name, name) == 0)
            return &call->options[i];
    return NULL;
}

bool option_given(const struct call *call, const char *name)
{
    return last_given(call, name) != NULL;
}

const char *option_text(const struct call *call, const char *name)
{
    const struct given_option *given = last_given(call, name);
    return given ? given->text : NULL;
}

uint64_t option_number(const struct call *call, const char *name, uint64_t otherwise)
{
    const struct given_option *given = last_given(call, name);
    return given ? given->number : otherwise;
}

const char *option_text_at(const struct call *call, const char *name, size_t index)
{
    for (size_t i = 0; i < call->option_count; i++)
        if (strcmp(call->options[i].spec->name, name) == 0 && index-- == 0)
            return call->options[i].text;
    return NULL;
}

const char *option_output(const struct call *call)
{
    return option_given(call, "output") ? option_text(call, "output") : "-";
}

static bool parse_choice(const char *const *choices, const char *text, uint64_t *index)
{
    for (*index = 0; choices[*index]; ++*index)
        if (strcmp(choices[*index], text) == 0)
            return true;
    return false;
}

static bool parse_release_option(struct given_option *given, struct text *wanted)
{
    const gotrace_format *first = gotrace_format_at(0);
    text_format(wanted, "a Go release from 1.%u to 1.%u", first->first_release,
                gotrace_format_find(0)->last_release);
    return parse_release(given->text, &given->number);
}

/* Returns false after describing, in `wanted`, the values that would do. */
static bool parse_value(struct given_option *given, struct text *wanted)
{
    switch (given->spec->kind) {
    case VALUE_CHOICE:
        help_choices(wanted, given->spec->choices);
        return parse_choice(given->spec->choices, given->text, &given->number);
    case VALUE_NUMBER:
        text_string(wanted, "a whole number below 2^64");
        return parse_number(given->text, &given->number);
    case VALUE_DURATION:
        text_string(wanted, "a duration with its unit, such as 1.5s, 200ms or 1m30s");
        return parse_duration(given->text, &given->number);
    case VALUE_SIZE:
        text_string(wanted, "a size, such as 500kB, 64MiB or 2GB");
        return parse_size(given->text, &given->number);
    case VALUE_RELEASE:
        return parse_release_option(given, wanted);
    case VALUE_FILE:
    case VALUE_FOLDER:
        text_string(wanted, "a path");
        return given->text[0] != '\0';
    default:
        return true;
    }
}

static int check_value(const struct call *call, struct given_option *given)
{
    struct text wanted = {0};
    int status = EXIT_DONE;
    if (!parse_value(given, &wanted))
        status = usage_error(call, "--%s takes %s, not '%s'", given->spec->name, text_terminated(&wanted),
                             given->text);
    else if (given->spec->positive && given->number == 0)
        status = usage_error(call, "--%s must be more than 0", given->spec->name);
    text_free(&wanted);
    return status;
}

/* Finds `--name`, `--name=value`, `-x` or `-xvalue`; also `-name`, as Go's own tools spell it. */
static struct given_option find_option(const struct option_spec *specs, const char *word)
{
    const char *name = word + (word[1] == '-' ? 2 : 1);
    size_t length = strcspn(name, "=");
    for (const struct option_spec *spec = specs; spec && spec->name; spec++)
        if (strlen(spec->name) == length && memcmp(spec->name, name, length) == 0)
            return (struct given_option){.spec = spec, .text = name[length] ? name + length + 1 : NULL};
    for (const struct option_spec *spec = specs; spec && spec->name; spec++)
        if (spec->letter == word[1])
            return (struct given_option){.spec = spec, .text = word[2] ? word + 2 + (word[2] == '=') : NULL};
    return (struct given_option){0};
}

/* Leaves `*words` at the last word that it took. */
static int take_option(struct call *call, char ***words)
{
    const char *word = **words;
    struct given_option given = find_option(call->command->options, word);
    if (!given.spec)
        return usage_error(call, "%s has no option '%s'", call->command->name, word);
    if (given.spec->kind == VALUE_NONE && given.text)
        return usage_error(call, "--%s takes no value", given.spec->name);
    if (given.spec->kind != VALUE_NONE && !given.text) {
        given.text = (*words)[1];
        if (!given.text || strncmp(given.text, "--", 2) == 0)
            return usage_error(call, "%s needs a value (%s)", word, given.spec->placeholder);
        ++*words;
    }
    int status = given.text ? check_value(call, &given) : EXIT_DONE;
    call->options = must_resize(call->options, call->option_count + 1, sizeof given);
    call->options[call->option_count++] = given;
    return status;
}

static int take_operand(struct call *call, const char *word)
{
    const struct command *command = call->command;
    if (!command->operand)
        return usage_error(call, "%s takes only options, not '%s'", command->name, word);
    if (call->operand && !command->operand_repeats)
        return usage_error(call, "%s takes one %s, and '%s' is a second", command->name, command->operand,
                           word);
    call->operands = must_resize(call->operands, call->operand_count + 1, sizeof word);
    call->operands[call->operand_count++] = word;
    call->operand = call->operands[0];
    return EXIT_DONE;
}

static int check_complete(const struct call *call)
{
    const struct command *command = call->command;
    for (size_t i = 0; i < call->option_count; i++)
        if (call->options[i].spec->suffices)
            return EXIT_DONE;
    if (command->operand && !command->operand_is_optional && !call->operand)
        return usage_error(call, "%s needs a %s", command->name, command->operand);
    for (const struct option_spec *spec = command->options; spec && spec->name; spec++) {
        if (!spec->required || option_given(call, spec->name))
            continue;
        if (spec->letter)
            return usage_error(call, "%s needs -%c %s", command->name, spec->letter, spec->placeholder);
        return usage_error(call, "%s needs --%s %s", command->name, spec->name, spec->placeholder);
    }
    if (call->program ? !call->program[0] : command->takes_program && !command->program_is_optional)
        return usage_error(call, "%s needs a program to run, after --", command->name);
    return EXIT_DONE;
}

static int parse(struct call *call, char **words)
{
    bool options_ended = false;
    int status = EXIT_DONE;
    for (; *words && !call->program && status == EXIT_DONE; words++) {
        if (options_ended || (*words)[0] != '-' || (*words)[1] == '\0')
            status = take_operand(call, *words);
        else if (strcmp(*words, "--") != 0)
            status = take_option(call, &words);
        else if (call->command->takes_program)
            call->program = words + 1;
        else
            options_ended = true;
    }
    return status == EXIT_DONE ? check_complete(call) : status;
}

int command_run(const struct command *command, char **words)
{
    for (char **word = words; *word && strcmp(*word, "--") != 0; word++)
        if (help_is_asked(*word))
            return help_print(command);
    struct call call = {.command = command};
    int status = parse(&call, words);
    output_protect(call.operands, call.operand_count);
    if (status == EXIT_DONE)
        status = command->run(&call);
    output_protect(NULL, 0);
    free(call.operands);
    free(call.options);
    return status;
}

bool is_within_limit(const struct call *call, uint64_t bytes)
{
    uint64_t limit = option_number(call, "max-memory", UINT64_C(4) << 30);
    if (bytes > limit)
        say("%s needs more than the memory limit of %s for this trace; --max-memory raises it",
            call->command->name, show_size(limit).text);
    return bytes <= limit;
}
