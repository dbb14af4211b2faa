#include "fuzz/case.h"

#include "core/output.h"
#include "core/program.h"
#include "core/values.h"

#include <stdlib.h>

char *case_path(const struct call *call, const struct signature *signature, const char *extension)
{
    const char *folder = option_text(call, "output");
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    /* No program is to take it for an option. */
    return must_format("%s%s%s%s%s", folder[0] == '-' ? "./" : "", folder, slash, signature->name, extension);
}

/* Only its line breaks and tabs stay what they are. */
static void add_output(struct text *text, const char *title, const struct text *output)
{
    if (output->size > 0)
        text_format(text, "\n%s:\n\n", title);
    size_t start = 0;
    for (size_t at = 0; at < output->size; at++) {
        bool is_layout = output->data[at] == '\n' || output->data[at] == '\t';
        if (!is_layout && at + 1 < output->size)
            continue;
        text_escaped(text, (gotrace_text){output->data + start, at + !is_layout - start});
        text_char(text, (char)(is_layout ? output->data[at] : '\n'));
        start = at + 1;
    }
}

static void describe(struct text *text, const struct failure_case *failure, char *const *program,
                     const char *path)
{
    text_format(text, "The program %s on this trace of %s record%s (%s), which is %s.\n", failure->ending,
                show_count(failure->info.records).text, plural(failure->info.records),
                show_size(failure->info.size).text, failure->info.soundness == VALID ? "valid" : "not valid");
    if (failure->cause)
        text_format(text, "It %s.\n", failure->cause);
    text_string(text, "\nTo repeat it:\n\n   ");
    char **words = program_words(program, path);
    for (char **word = words; *word; word++)
        text_shell_word(text, *word);
    program_words_free(words);
    text_char(text, '\n');
    add_output(text, "Standard error", &failure->verdict.output[RUN_STDERR]);
    add_output(text, "Standard output", &failure->verdict.output[RUN_STDOUT]);
}

static bool save(const char *path, enum output_kind kind, const struct text *contents)
{
    struct output *output = output_open(path, kind);
    if (output)
        (void)output_write(output, contents->data, contents->size);
    return output && output_close(output, EXIT_DONE) == EXIT_DONE;
}

bool case_save(const struct failure_case *failure, const struct call *call)
{
    char *trace_path = case_path(call, &failure->verdict.signature, ".trace");
    char *text_path = case_path(call, &failure->verdict.signature, ".txt");
    struct text text = {0};
    describe(&text, failure, call->program, trace_path);
    bool is_saved = save(trace_path, OUTPUT_TRACE, &failure->trace) && save(text_path, OUTPUT_TEXT, &text);
    text_free(&text);
    free(trace_path);
    free(text_path);
    return is_saved;
}

void case_free(struct failure_case *failure)
{
    text_free(&failure->trace);
    verdict_free(&failure->verdict);
    free(failure->ending);
    free(failure->cause);
}
