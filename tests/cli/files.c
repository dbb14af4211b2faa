/* Inputs and outputs of every kind, and what a failure leaves behind. */
#include "shell.h"

#include <zstd.h>

/* Writes the file as two zstd frames. */
static void save_zstd(const char *path, struct bytes plain)
{
    size_t half = plain.size / 2;
    size_t capacity = 2 * ZSTD_compressBound(plain.size);
    uint8_t *packed = malloc(capacity);
    assert_non_null(packed);
    size_t size = ZSTD_compress(packed, capacity, plain.data, half, 1);
    size += ZSTD_compress(packed + size, capacity - size, plain.data + half, plain.size - half, 1);
    save_file(path, packed, size);
    free(packed);
    free(plain.data);
}

static void every_route_gives_the_same_events(void **state)
{
    (void)state;
    static const char *const releases[] = {"go1.11", "go1.26"};
    static const char *const routes[] = {
        "gotrace dump - <t",
        "cat t | gotrace dump -",
        "gotrace dump gz",
        "gotrace dump zst",
        "cat zst | gotrace dump -",
        "(head -c 999 t | gzip; tail -c +1000 t | gzip; head -c 9 /dev/zero) | gotrace dump -",
        "(dd bs=1 count=20 2>/dev/null; cat) <gz | gotrace dump -",
        "(echo skipped; cat t) >u && (read -r line; gotrace dump -) <u",
    };
    for (size_t i = 0; i < COUNT_OF(releases); i++) {
        shell(0, "cat \"$DATA/%s/tour.trace\" >t && gzip <t >gz && gotrace dump t >want", releases[i]);
        save_zstd("zst", load_file("t"));
        for (size_t j = 0; j < COUNT_OF(routes); j++)
            shell(0, "export TMPDIR=.; %s >got && cmp want got && ! ls gotrace-*", routes[j]);
    }
    assert_contains(shell(1, "gzip <\"$DATA/go1.5/tour.trace\" | TMPDIR=missing \"$GOTRACE\" check -")->err,
                    "set TMPDIR");
}

static void damaged_compression_is_named(void **state)
{
    (void)state;
    save_zstd("zst", load_testdata("go1.26/tour.trace"));
    shell(0, "gzip <" TOUR " >gz");
    assert_contains(shell(3, "head -c 9000 gz | gotrace stats -")->err, "gzip stream is cut short");
    assert_contains(shell(1, "head -c 12 gz | gotrace stats -")->err, "gzip stream is cut short");
    assert_contains(shell(3, "head -c $(($(wc -c <zst) - 9)) zst | gotrace stats -")->err,
                    "zstd stream is cut short");
    shell(0, "(head -c $(($(wc -c <gz) - 8)) gz; echo 1234567) >bad-sum");
    assert_contains(shell(3, "gotrace stats bad-sum")->err, "gzip stream is damaged");
    assert_contains(shell(1, "gotrace check bad-sum")->out, "damaged");
}

static void what_is_no_trace_is_named_in_one_line(void **state)
{
    (void)state;
    shell(0, "cp \"$DATA\"/not-traces/* . && gotrace disasm " TOUR " >text && (echo hello; cat " TOUR
             ") >late && "
             "gzip <" TOUR " | gzip >twice && printf '\\033[2J\\n' >escape && printf '\\1\\2' >noise");
    static const char *const cases[][2] = {
        {"empty.out", "empty"},
        {"header-only.out", "never stopped"},
        {"newer-go.out", "Go 1.41"},
        {"pprof.out", "go tool pprof"},
        {"error-text.out", "\"Could not enable tracing: tracing is already enabled\""},
        {"utf16.out", "UTF-16"},
        {"text", "gotrace asm"},
        {"late", "tail -c +7"},
        {"twice", "compressed twice"},
        {"escape", "\"\\x1b[2J\""},
        {"noise", "\"\\x01\\x02\""},
        {".", "directory"},
        {"'no\nsuch'", "no\\nsuch"},
    };
    static const char *const commands[] = {
        "stats", "disasm", "dump", "check", "convert -o out", "repair -o out", "cut --from 0 -o out"};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        for (size_t j = 0; j < COUNT_OF(commands); j++) {
            const struct outcome *outcome = shell(1, "gotrace %s %s", commands[j], cases[i][0]);
            assert_contains(outcome->err, cases[i][1]);
            assert_int_equal(count_occurrences(outcome->err, "\n"), 1);
            assert_int_equal(outcome->out_size, 0);
        }
    }
    assert_false(file_exists("out"));
}

static void assert_only_the_old_file_is_left(void)
{
    assert_string_equal(shell(0, "ls -A && cat out")->out, "out\nold\n");
}

static void a_failure_leaves_the_old_output_whole(void **state)
{
    (void)state;
    shell(1, "echo old >out && gotrace convert \"$DATA/damaged/cut-first-generation-1.26.trace\" -o out");
    assert_only_the_old_file_is_left();
    static const char *const commands[] = {"convert", "repair", "disasm", "cut --from 1ms",
                                           "cut --max-size 40k"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct outcome *outcome = shell(1, "ulimit -f 8 && gotrace %s " TOUR " -o out", commands[i]);
        assert_contains(outcome->err, "cannot write out");
        assert_int_equal(count_occurrences(outcome->err, "\n"), 1);
        assert_only_the_old_file_is_left();
    }
    assert_contains(shell(1, "gotrace convert " TOUR " -o missing/out")->err, "cannot write missing/out");
    assert_contains(shell(1, "gotrace convert " TOUR " -o .")->err, "directory");
}

static void a_signal_leaves_the_old_output_whole(void **state)
{
    (void)state;
    /* The output is opened first, so it exists once the FIFO has its reader. */
    shell(128 + 15, "echo old >out && mkfifo in; \"$GOTRACE\" convert in -o out & "
                    "exec 3>in && rm in && ls .gotrace-* && kill $! && wait $!");
    assert_only_the_old_file_is_left();
}

static void a_full_device_is_reported(void **state)
{
    (void)state;
    if (!file_exists("/dev/full"))
        skip();
    static const char *const commands[] = {"stats", "check", "dump", "disasm", "convert -o -"};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_contains(shell(1, "gotrace %s " TOUR " >/dev/full", commands[i])->err, "No space left");
}

static void a_closed_pipe_is_quiet(void **state)
{
    (void)state;
    assert_string_equal(shell(0, "gotrace dump --json " TOUR " | head -n 1")->err, "");
    assert_string_equal(shell(0, "trap '' PIPE; gotrace dump --json " TOUR " | head -n 1")->err, "");
}

static void warnings_stay_out_of_the_file_when_standard_error_is_closed(void **state)
{
    (void)state;
    shell(0, "set -- disasm \"$DATA/damaged/cut-1.23.trace\"; gotrace \"$@\" -o a; gotrace \"$@\" -o b 2>&-; "
             "cmp a b");
}

static void the_target_keeps_its_nature(void **state)
{
    (void)state;
    shell(0, "umask 027 && gotrace convert " TOUR " -o want");
    assert_contains(shell(0, "ls -l want")->out, "-rw-r-----");
    assert_contains(shell(0, "cp " TOUR " same && chmod 604 same && gotrace convert same -o same && "
                             "cmp want same && ls -l same")
                        ->out,
                    "-rw----r--");
    shell(0, "mkdir d && ln -s ../new d/link && gotrace convert " TOUR
             " -o d/link && test -L d/link && cmp want new");
    shell(0, "mkfifo fifo; gotrace convert " TOUR " -o fifo & cmp want fifo && wait $! && test -p fifo");
    shell(0, "echo kept >log && gotrace convert " TOUR
             " -o /dev/stdout >>log && (echo kept; cat want) | cmp - log");
}

static void binary_is_refused_on_a_terminal(void **state)
{
    (void)state;
    struct terminal terminal = open_terminal();
    const char *name = ptsname(terminal.screen);
    assert_contains(shell(1, "gotrace convert " TOUR " -o - >%s", name)->err, "terminal");
    assert_contains(shell(1, "ln -s %s x.gz && gotrace dump --until 1ns " TOUR " -o x.gz", name)->err,
                    "terminal");
    shell(0, "gotrace check " TOUR " >%s", name);
    close_terminal(terminal);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(every_route_gives_the_same_events),
        SHELL_TEST(damaged_compression_is_named),
        SHELL_TEST(what_is_no_trace_is_named_in_one_line),
        SHELL_TEST(a_failure_leaves_the_old_output_whole),
        SHELL_TEST(a_signal_leaves_the_old_output_whole),
        SHELL_TEST(a_full_device_is_reported),
        SHELL_TEST(a_closed_pipe_is_quiet),
        SHELL_TEST(warnings_stay_out_of_the_file_when_standard_error_is_closed),
        SHELL_TEST(the_target_keeps_its_nature),
        SHELL_TEST(binary_is_refused_on_a_terminal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
