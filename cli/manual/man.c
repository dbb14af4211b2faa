#include "manual/describe.h"

/* Adds lines of roff that print as `prose`; `paragraph` is the request that a newline in it stands for. */
static void add_prose(struct text *out, const char *prose, const char *paragraph)
{
    static const char *const spellings[UINT8_MAX + 1] = {
        ['-'] = "\\-",   ['\\'] = "\\e",  ['\''] = "\\(aq", ['`'] = "\\(ga",
        ['"'] = "\\(dq", ['^'] = "\\(ha", ['~'] = "\\(ti",
    };
    text_string(out, "\\&"); /* Keeps a leading full stop from starting a request. */
    for (; *prose; prose++) {
        if (*prose == '\n')
            text_format(out, "\n%s\n\\&", paragraph);
        else if (spellings[(uint8_t)*prose])
            text_string(out, spellings[(uint8_t)*prose]);
        else
            text_char(out, *prose);
    }
    text_char(out, '\n');
}

/* Adds `term` in bold, and empties it. */
static void add_term(struct text *out, const char *request, struct text *term)
{
    text_format(out, "%s\n.B ", request);
    add_prose(out, text_terminated(term), "");
    text_free(term);
}

static void add_command(struct text *out, const struct command *command)
{
    struct text term = {0};
    text_format(out, ".SS %s\n", command->name);
    help_synopsis(&term, command);
    add_term(out, ".PP", &term);
    text_string(out, ".PP\n");
    add_prose(out, command->description ? command->description : command->summary, ".PP");
    for (const struct option_spec *spec = command->options; spec && spec->name; spec++) {
        help_option_forms(&term, spec);
        add_term(out, ".TP", &term);
        add_prose(out, spec->help, ".IP");
    }
    text_string(out, command->examples ? ".PP\nExamples:\n" : "");
    for (const struct example *example = command->examples; example && example->line; example++) {
        text_string(out, ".TP\n");
        add_prose(out, example->line, ".br");
        add_prose(out, example->purpose, ".IP");
    }
}

void describe_for_man(struct text *out)
{
    text_format(out, ".TH GOTRACE 1 \"\" \"gotrace %s\" \"User Commands\"\n", gotrace_library_version());
    text_string(out, ".nh\n.ad l\n"
                     ".SH NAME\ngotrace \\- read, check, convert and repair Go execution traces\n"
                     ".SH SYNOPSIS\n"
                     "\\fBgotrace\\fR \\fICOMMAND\\fR [\\fIFILE\\fR] [\\fIOPTION\\fR...]\n.br\n"
                     "\\fBgotrace help\\fR [\\fICOMMAND\\fR]\n.br\n"
                     "\\fBgotrace\\fR [\\fICOMMAND\\fR] \\fB\\-h\\fR | \\fB\\-\\-help\\fR\n.br\n"
                     "\\fBgotrace \\-\\-version\\fR\n"
                     ".SH DESCRIPTION\n");
    text_format(out, "gotrace reads and writes the execution traces of Go 1.%u to 1.%u.\n",
                gotrace_format_at(0)->first_release, gotrace_format_find(0)->last_release);
    for (const struct command *const *command = commands; *command; command++) {
        text_format(out, ".TP 10\n.B %s\n", (*command)->name);
        add_prose(out, (*command)->summary, ".IP");
    }
    text_string(out, ".PP\n");
    add_prose(out, help_conventions, ".SH EXIT STATUS");
    text_string(out, ".SH COMMANDS\n");
    for (const struct command *const *command = commands; *command; command++)
        add_command(out, *command);
    text_string(
        out,
        ".SH ENVIRONMENT\n.TP\n.B TMPDIR\n"
        "Where a piped or compressed trace is copied if it must be read twice: one from before "
        "Go 1.22, or any for explain, cut \\-\\-max\\-size, profile \\-\\-slower\\-than or an export of some "
        "work. The default is /tmp.\n"
        ".TP\n.BR http_proxy \", \" https_proxy \", \" no_proxy\nThe proxy through which watch connects.\n"
        ".SH SEE ALSO\n.BR go (1)\n");
}
