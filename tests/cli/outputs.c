/* Outputs that must spare their input, compressed outputs, and pieces that come all or not at all. */
#include "shell.h"

#include <signal.h>

static void only_a_trace_may_replace_its_input(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "dump", "dump --json", "disasm", "profile", "profile --format pprof", "profile --format otlp",
    };
    static const char *const names[] = {
        "in -o in",       "in -o \"$PWD/./in\"", "in -o soft",           "soft -o in",
        "in -o hard",     "- -o in <in",         "/dev/stdin -o in <in", "in -o /dev/stdout >>in",
        "in -o - >>hard", "- -o - <in 1<>in",
    };
    shell(0, "cat " TOUR " >trace && touch in && ln -s in soft && ln in hard");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        for (size_t j = 0; j < COUNT_OF(names); j++) {
            const struct outcome *outcome = shell(1, "cat trace >in && gotrace %s %s", commands[i], names[j]);
            assert_contains(outcome->err, "the same file as the input");
            assert_int_equal(count_occurrences(outcome->err, "\n"), 1);
            shell(0, "cmp trace in && ! ls .gotrace-*");
        }
    }
    static const char *const rewriters[] = {"convert", "repair", "cut --from 1ms", "mutate"};
    for (size_t i = 0; i < COUNT_OF(rewriters); i++)
        shell(
            0,
            "set -- %s in; cat trace >in && gotrace \"$@\" -o want && gotrace \"$@\" -o soft && cmp want in",
            rewriters[i]);
    shell(0, "gotrace disasm trace >in && gotrace asm in -o in && cmp trace in");
    shell(0, "gotrace gen --events 5 -o in && gotrace shrink in -o in -- false");
}

static void nothing_is_appended_to_an_input(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "check in",        "check other in",           "stats --json - <in",           "dump in",
        "convert in -o -", "mutate in -o /dev/stdout", "cut in --max-size 40k -o part"};
    shell(0, "cat " TOUR " >in && cp in other");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(shell(1, "gotrace %s >>in", commands[i])->err, "the same file as the input");
        assert_string_equal(shell(0, "cmp in " TOUR " && ls -A")->out, "in\nother\n");
    }
    assert_contains(shell(1, "gotrace dump /dev/null -o /dev/null")->err, "empty");
}

/* gzip's and zstd's own programs are the judges. */
static const char *const compressions[][2] = {{"gz", "gzip -d"}, {"zst", "zstd -d"}};

static void the_name_of_any_output_picks_its_compression(void **state)
{
    (void)state;
    static const char *const commands[][2] = {
        {"convert in", "a.trace"},
        {"repair in", "a.trace"},
        {"cut in --from 1ms", "a"},
        {"asm text", "a.trace"},
        {"gen --events 30000", "a.trace"}, /* Many times the compressor's buffer. */
        {"mutate in", "a.trace"},
        {"dump in --json", "a.jsonl"},
        {"dump in --from 1h", "empty"},
        {"disasm in", "a.txt"},
        {"profile in", "a"},
        {"profile in", "a.svg"},
        {"profile in", "a.folded"},
        {"profile in", "a.otlp.pb"},
    };
    shell(0, "cat " TOUR " >in && gotrace disasm in >text && gotrace gen --events 5 -o small && "
             "gotrace shrink small -o shrunk -- false");
    for (size_t j = 0; j < COUNT_OF(compressions); j++) {
        const char *ending = compressions[j][0];
        const char *unpack = compressions[j][1];
        for (size_t i = 0; i < COUNT_OF(commands); i++)
            shell(0,
                  "set -- %s; a=%s; b=$a.%s; gotrace \"$@\" -o $a && gotrace \"$@\" -o $b && %s <$b >got && "
                  "cmp $a got && ! cmp $a $b",
                  commands[i][0], commands[i][1], ending, unpack);
        shell(0, "b=b.%s; gotrace shrink small -o $b -- false && %s <$b | cmp - shrunk", ending, unpack);
        shell(0, "b=b.%s; gotrace convert in -o $b && gotrace convert $b -o $b && gotrace check $b", ending);
        assert_contains(shell(1, "ulimit -f 8 && gotrace convert in -o full.%s", ending)->err,
                        "cannot write");
    }
    shell(0, "gotrace convert in -o A.GZ && gzip -t <A.GZ && ! ls full.* && ! ls .gotrace-*");
    shell(0, "mkdir d.gz && gotrace disasm in -o d.gz/a && cmp text d.gz/a");
}

static void pprof_is_compressed_once(void **state)
{
    (void)state;
    shell(0, "gotrace profile " TOUR " --format pprof | gzip -d >want && grep -q nanoseconds want");
    static const char *const cases[][2] = {
        {"a.pprof", "gzip"}, {"a.pb.gz", "gzip"}, {"a.pprof.gz", "gzip"}, {"a.pprof.zst", "zstd"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        shell(0, "a=%s; gotrace profile " TOUR " -o $a && %s -d <$a | cmp - want", cases[i][0], cases[i][1]);
}

static void compressed_pieces_are_the_plain_ones(void **state)
{
    (void)state;
    shell(0, "gotrace cut " TOUR " --max-size 30kB -o part.trace >plain && test -f part-0002.trace");
    for (size_t i = 0; i < COUNT_OF(compressions); i++)
        shell(0,
              "e=%s; gotrace cut " TOUR " --max-size 30kB -o part.trace.$e >list && "
              "sed \"s/$/.$e/\" plain | cmp - list && "
              "for piece in $(cat plain); do %s <$piece.$e | cmp - $piece || exit; done",
              compressions[i][0], compressions[i][1]);
    assert_contains(shell(0, "gotrace cut " TOUR " --max-size 1M -o bare.gz")->out, "bare-0001.gz\n");
}

/* It makes more than five pieces, in a folder where the first and the fifth have older files. */
#define CUT "\"$GOTRACE\" cut \"$DATA/go1.25/generations.trace\" --max-size 20kB -o d/p"
#define OLDER_FILES "mkdir d && echo one >d/p-0001 && echo five >d/p-0005; "

static void assert_only_the_older_files_are_left(void)
{
    assert_string_equal(shell(0, "ls -A d && cat d/* && rm -r d")->out, "p-0001\np-0005\none\nfive\n");
}

static void pieces_are_taken_back_if_they_cannot_be_listed(void **state)
{
    (void)state;
    assert_contains(shell(1, OLDER_FILES CUT " >&-")->err, "cannot write standard output");
    assert_only_the_older_files_are_left();
    shell(128 + 13, OLDER_FILES "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; " CUT " >&4");
    assert_only_the_older_files_are_left();
    shell(1, OLDER_FILES "trap '' PIPE; exec 3<>pipe 4>pipe 3<&-; " CUT " >&4");
    assert_only_the_older_files_are_left();
    shell(0, OLDER_FILES CUT " >list && ls -A d | sed s,^,d/, | cmp - list && test -f d/p-0006 && "
                             "gotrace check d/*");
}

static void pieces_are_taken_back_if_one_cannot_be_renamed(void **state)
{
    (void)state;
    /* The FIFOs hold the command while a folder takes the name of a piece that it has written. */
    const struct outcome *outcome =
        shell(1, OLDER_FILES "mkfifo d/p-0003 d/p-0004; " CUT " & "
                             "cat d/p-0003 >/dev/null; mkdir d/p-0002; cat d/p-0004 >/dev/null; wait $!");
    assert_contains(outcome->err, "cannot write d/p-0002: Is a directory");
    assert_int_equal(outcome->out_size, 0);
    shell(0, "rm -r d/p-000[234]");
    assert_only_the_older_files_are_left();
}

static void a_signal_takes_the_pieces_back(void **state)
{
    (void)state;
    static const int signals[] = {SIGTERM, SIGALRM};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        /* While they are written, */
        shell(128 + signals[i],
              OLDER_FILES "mkfifo d/p-0003 d/p-0004; " CUT " & "
                          "cat d/p-0003 >/dev/null; kill -%d $!; wait $!",
              signals[i]);
        shell(0, "rm d/p-000[34]");
        assert_only_the_older_files_are_left();
        /* and once they are in place, while a full pipe holds up their list. */
        shell(128 + signals[i],
              OLDER_FILES
              "mkfifo pipe; exec 3<>pipe; dd if=/dev/zero of=pipe oflag=nonblock; rm pipe; " CUT
              " >&3 & until test -f d/p-0006 || ! kill -0 $!; do sleep 0.01; done; kill -%d $!; wait $!",
              signals[i]);
        assert_only_the_older_files_are_left();
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SHELL_TEST(only_a_trace_may_replace_its_input),
        SHELL_TEST(nothing_is_appended_to_an_input),
        SHELL_TEST(the_name_of_any_output_picks_its_compression),
        SHELL_TEST(pprof_is_compressed_once),
        SHELL_TEST(compressed_pieces_are_the_plain_ones),
        SHELL_TEST(pieces_are_taken_back_if_they_cannot_be_listed),
        SHELL_TEST(pieces_are_taken_back_if_one_cannot_be_renamed),
        SHELL_TEST(a_signal_takes_the_pieces_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
