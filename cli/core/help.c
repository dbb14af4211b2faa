#include "core/help.h"

#include <string.h>

enum { WIDTH = 80, COMMAND_COLUMN = 12, OPTION_COLUMN = 24 };

const char help_conventions[] =
    "Options may come before or after the file, and - is standard input or output. Input may be compressed "
    "with gzip or zstd. An output named *.gz or *.zst is compressed. Times count from the trace's first "
    "event.\n"
    "The exit status is 0 when done, perhaps with warnings; 1 on failure, or when check finds a fault; 2 for "
    "wrong usage; and 3 when the input is damaged and the output covers the readable part. Of many files the "
    "worst counts, and 1 is worse than 3.";

bool help_is_asked(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-help") == 0 || strcmp(word, "-h") == 0;
}

void help_choices(struct text *text, const char *const *choices)
{
    for (size_t i = 0; choices[i]; i++)
        text_format(text, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
}

void help_option_forms(struct text *text, const struct option_spec *spec)
{
    if (spec->letter)
        text_format(text, "-%c, ", spec->letter);
    text_format(text, "--%s", spec->name);
    if (spec->kind != VALUE_NONE)
        text_format(text, " %s", spec->placeholder);
}

void help_synopsis(struct text *text, const struct command *command)
{
    bool has_optional = false;
    text_format(text, "gotrace %s", command->name);
    if (command->operand)
        text_format(text, command->operand_is_optional ? " [%s%s]" : " %s%s", command->operand,
                    command->operand_repeats ? "..." : "");
    for (const struct option_spec *spec = command->options; spec && spec->name; spec++) {
        if (!spec->required)
            has_optional = true;
        else if (spec->letter)
            text_format(text, " -%c %s", spec->letter, spec->placeholder);
        else
            text_format(text, " --%s %s%s", spec->name, spec->placeholder, spec->repeats ? "..." : "");
    }
    text_string(text, has_optional ? " [OPTION...]" : "");
    if (command->takes_program)
        text_string(text, command->program_is_optional ? " [-- CMD [ARG...]]" : " -- CMD [ARG...]");
}

/* Fills lines from column `indent`, where the text already stands. */
static void wrap(struct text *text, const char *words, size_t indent)
{
    size_t column = indent;
    while (*words) {
        size_t length = strcspn(words, " \n");
        if (column > indent && column + 1 + length > WIDTH) {
            text_char(text, '\n');
            text_spaces(text, indent);
            column = indent;
        }
        size_t gap = column > indent;
        text_spaces(text, gap);
        text_bytes(text, words, length);
        column += gap + length;
        words += length;
        if (*words == '\n') {
            text_string(text, "\n\n");
            text_spaces(text, indent);
            column = indent;
        }
        words += *words != '\0';
    }
    text_char(text, '\n');
}

static void print_entry(struct text *text, const char *term, const char *meaning, size_t column)
{
    size_t used = 2 + strlen(term);
    text_format(text, "  %s", term);
    if (used + 2 > column) {
        text_char(text, '\n');
        used = 0;
    }
    text_spaces(text, column - used);
    wrap(text, meaning, column);
}

static void print_command(struct text *text, const struct command *command)
{
    text_string(text, "Usage: ");
    help_synopsis(text, command);
    text_string(text, "\n\n");
    wrap(text, command->description ? command->description : command->summary, 0);
    text_string(text, "\nOptions:\n");
    for (const struct option_spec *spec = command->options; spec && spec->name; spec++) {
        struct text forms = {0};
        help_option_forms(&forms, spec);
        print_entry(text, text_terminated(&forms), spec->help, OPTION_COLUMN);
        text_free(&forms);
    }
    print_entry(text, "-h, --help", "show this help", OPTION_COLUMN);
    text_string(text, command->examples ? "\nExamples:\n" : "");
    for (const struct example *example = command->examples; example && example->line; example++) {
        text_format(text, "  %s\n      ", example->line);
        wrap(text, example->purpose, 6);
    }
}

static void print_overview(struct text *text)
{
    static const char *const headings[TOPIC_COUNT] = {
        [TOPIC_READING] = "See what a trace holds",
        [TOPIC_LATENCY] = "Find out why it was slow",
        [TOPIC_REWRITING] = "Convert, rescue or share a trace",
        [TOPIC_RECORDING] = "Record a live program",
        [TOPIC_TESTING] = "Test a tool that reads traces",
    };
    text_format(text, "gotrace reads and writes the execution traces of Go 1.%u to 1.%u.\n\n",
                gotrace_format_at(0)->first_release, gotrace_format_find(0)->last_release);
    text_string(text, "Usage: gotrace COMMAND [FILE] [OPTION...]\n"
                      "       gotrace help COMMAND\n"
                      "       gotrace --version\n");
    for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
        text_format(text, "\n%s:\n", headings[topic]);
        for (const struct command *const *command = commands; *command; command++)
            if ((*command)->topic == topic)
                print_entry(text, (*command)->name, (*command)->summary, COMMAND_COLUMN);
    }
    text_string(text, "\nExamples:\n"
                      "  gotrace check trace.out\n"
                      "  gotrace dump trace.out --goroutine 42 --stacks\n"
                      "  gotrace cut trace.out --from 1.5s --until 2s -o slice.trace\n\n");
    wrap(text, help_conventions, 0);
}

int help_print(const struct command *command)
{
    struct text text;
    if (!text_open(&text, "-"))
        return EXIT_FAILED;
    if (command)
        print_command(&text, command);
    else
        print_overview(&text);
    return text_close(&text, EXIT_DONE);
}
