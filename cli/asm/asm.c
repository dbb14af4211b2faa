#include "asm/assemble.h"
#include "core/command.h"
#include "core/input.h"
#include "core/output.h"

#include <inttypes.h>

static int report(const struct input *input, gotrace_status status, struct text_problem *problem)
{
    const char *name = input_name(input);
    if (status == GOTRACE_E_IO) /* The output has said why. */
        return EXIT_FAILED;
    if (input_damage(input))
        return fail("%s: %s", name, input_damage(input));
    if (status == GOTRACE_E_CORRUPT)
        return fail("%s:%" PRIu64 ":%" PRIu64 ": %s", name, problem->line, problem->column,
                    text_terminated(&problem->message));
    if (status == GOTRACE_E_TRUNCATED)
        say("%s: warning: %s, so readers will find it cut short", name, text_terminated(&problem->message));
    return EXIT_DONE;
}

static int run(const struct call *call)
{
    struct input *input = input_open(call->operand);
    struct output *output = input ? output_open(option_text(call, "output"), OUTPUT_TRACE) : NULL;
    int status = EXIT_FAILED;
    if (output) {
        struct assembly assembly = {input_read, input, output_write, output, option_given(call, "frame")};
        struct text_problem problem = {0};
        status = report(input, assemble(&assembly, &problem), &problem);
        text_free(&problem.message);
    }
    input_close(input);
    return output_close(output, status);
}

const struct command asm_command = {
    .name = "asm",
    .topic = TOPIC_TESTING,
    .summary = "turn the text form into a trace",
    .description =
        "Reads what disasm prints, Go's own text form and Go's *.test files, and writes just the records "
        "that the text states, whether or not they make sense. The first line names the format, as in "
        "\"Trace Go1.26\"; put one before the output of `go tool trace -d=wire`.\n"
        "The size of each batch is computed, so size= is ignored and may be left out. Blank lines, and "
        "comments from # to the end of a line, are skipped. An error gives its line and column.\n"
        "A record's dt counts from the record before it. If you delete a line, add its dt to the next one, "
        "or the rest of its batch moves to an earlier time.",
    .operand = "FILE",
    .options =
        (const struct option_spec[]){
            OPTION_OUTPUT(true),
            {.name = "frame", .help = "supply the batches, sections and generation ends that the text lacks"},
            {0},
        },
    .examples =
        (const struct example[]){
            {"gotrace asm case.txt -o case.trace", "Write a trace by hand."},
            {"gotrace disasm trace.out | sed /data=/s/secret/hidden/g | gotrace asm - -o edited.trace",
             "Replace a word in every text."},
            {0},
        },
    .run = run,
};
