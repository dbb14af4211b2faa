/* The command line, and the help made from the command tables. */
#include "shell.h"

#include "core/command.h"

static void options_may_stand_anywhere(void **state)
{
    (void)state;
    shell(0, "cp \"$DATA/go1.26/tour.trace\" t && cp t ./-t && gotrace disasm t >want");
    static const char *const forms[] = {"t -o got",       "-o got t",      "-ogot t",      "t --output got",
                                        "--output=got t", "-output got t", "-o got -- -t", "-o - - <t >got"};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        shell(0, "rm -f got && gotrace disasm %s && cmp want got", forms[i]);
}

static void wrong_usage_is_one_line_and_status_2(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"frobnicate", "'frobnicate' is not a command"},
        {"help frobnicate", "'frobnicate' is not a command"},
        {"stats", "needs a FILE"},
        {"dump a b", "'b' is a second"},
        {"dump a --stacks --no-stacks", "not both"},
        {"dump a --task-id 1 --task-id 2", "only once"},
        {"explain a --task one --task two", "only once"},
        {"stats a --jason", "no option '--jason'"},
        {"stats a --json=1", "takes no value"},
        {"convert a", "needs -o OUT"},
        {"convert a -o", "needs a value"},
        {"convert a -o --to 1.22", "needs a value"},
        {"convert a -o ''", "takes a path"},
        {"convert a -o b --to 1.4", "from 1.5 to"},
        {"convert a -o b --to 7", "a Go release from 1.5 to"},
        {"cut a -o b --to 1.99", "a Go release from 1.5 to"},
        {"repair a -o b --to x", "a Go release from 1.5 to"},
        {"gen -o b --to 1.4", "a Go release from 1.5 to"},
        {"cut a -o b", "--from, --until or --max-size"},
        {"cut a -o b --from 5", "with its unit"},
        {"cut a -o b --from 2s --until 2s", "later than --from"},
        {"cut a -o b --max-size 0", "more than 0"},
        {"cut a -o - --max-size 1M", "several files"},
        {"cut a -o . --max-size 1M", "several files"},
        {"dump a --type GoBlock,GoBlockSend", "'GoBlockSend'"},
        {"dump a --type Stack", "'Stack'"},
        {"dump a --goroutine 1,", "takes ids"},
        {"shrink a -o b", "needs a program"},
        {"shrink a -o b --", "needs a program"},
        {"repair a -o b --frequency -1", "a whole number"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct outcome *outcome = shell(2, "gotrace %s", cases[i][0]);
        assert_contains(outcome->err, cases[i][1]);
        assert_int_equal(count_occurrences(outcome->err, "\n"), 1);
        assert_int_equal(outcome->out_size, 0);
    }
    assert_string_equal(shell(0, "ls -A")->out, "");
    assert_contains(shell(2, "gotrace")->out, "Usage:");
}

static void every_command_has_help_with_examples(void **state)
{
    (void)state;
    assert_contains(shell(0, "gotrace --version")->out, gotrace_library_version());
    for (const struct command *const *command = commands; *command; command++) {
        const char *name = (*command)->name;
        assert_contains(shell(0, "gotrace --help")->out, name);
        const char *help =
            shell(0, "gotrace help %s >a && gotrace %s x -h | cmp - a && cat a", name, name)->out;
        assert_contains(help, "Examples:");
        for (const struct option_spec *spec = (*command)->options; spec && spec->name; spec++) {
            assert_contains(help, spec->name);
            assert_true((spec->kind == VALUE_NONE) == (spec->placeholder == NULL));
        }
    }
}

static void bash_completes_commands_and_options(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"COMP_WORDS=(gotrace rep) COMP_CWORD=1; _gotrace gotrace rep gotrace", "repair\n"},
        {"COMP_WORDS=(gotrace cut --max) COMP_CWORD=2; _gotrace gotrace --max cut",
         "--max-size --max-memory\n"},
        {"COMP_WORDS=(gotrace cut --from --) COMP_CWORD=3; _gotrace gotrace -- --from", "\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(
            shell(0, "bash -c '. \"${GOTRACE%%/*}/manual/gotrace\"; %s; echo \"${COMPREPLY[*]}\"'",
                  cases[i][0])
                ->out,
            cases[i][1]);
}

static void the_manual_page_has_every_command(void **state)
{
    (void)state;
    for (const struct command *const *command = commands; *command; command++)
        shell(0, "grep -x '.SS %s' \"${GOTRACE%%/*}/manual/gotrace.1\"", (*command)->name);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(options_may_stand_anywhere),           SHELL_TEST(wrong_usage_is_one_line_and_status_2),
        SHELL_TEST(every_command_has_help_with_examples), SHELL_TEST(bash_completes_commands_and_options),
        SHELL_TEST(the_manual_page_has_every_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
